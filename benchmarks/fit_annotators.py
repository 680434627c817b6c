"""Fits the weights of the annotators' decisions, and scores each on sites left out of the fit.

    python -m benchmarks.fit_annotators [DECISION ...]

Later decisions go by what earlier ones found, so they are fitted in order. The `strangers` suite is never read.
Each page counts twice, once with hashes for its classes and ids, so that no decision rests on telling names alone.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import corpus
from benchmarks.fitting import Choice, Option, cross_validate, fit, save
from benchmarks.redesigns import rename
from webharvest.document.page import Page
from webharvest.document.text import joined_text
from webharvest.learning import weights
from webharvest.learning.annotation import Region
from webharvest.learning.annotators import bylines, lists, prices, prose, titles
from webharvest.learning.annotators.cells import Mention
from webharvest.learning.annotators.outline import Outline, compared
from webharvest.learning.annotators.record import Offers, Record
from webharvest.learning.examples.passages import letters
from webharvest.learning.groups import spread
from webharvest.values.dates import dates_in

_PAGES_COMPARED = 6
_PAGES_A_SITE = 3
_ENTRIES_A_LIST = 8
_LIST_WEIGHT = 2  # the corpus has four subjects to each list, and the web far fewer
_STIFFNESS = 0.6
_BODY_STIFFNESS = 0.3  # any stiffer, and a long text outweighs a short one that is named for the body
_SAME_FIELD = {"name": "title", "model": "title", "time": "date", "date_posted": "date", "authors": "author"}

Reader = Callable[[Sequence[Page]], list[Record]]


@dataclass
class Labelled:
    """A page with a subject and its `fields`, or a list and its `rows`."""

    site: str
    page: Record
    fields: Mapping[str, Any] = field(default_factory=dict)
    rows: Sequence[Mapping[str, Any]] = ()


def labelled() -> list[Labelled]:
    return [*_read_by(_records), *_read_by(_nameless_records)]


@cache
def _read_by(read: Reader) -> list[Labelled]:
    saved = ("training", "oneshot", "shops", "details", "articles", "lists", "tables")
    found = [each for suite in saved for case in corpus.cases(suite) for each in _saved(case, read)]
    return found + [each for case in corpus.cases("apps") for each in _recorded(case, read)]


def _saved(case: Path, read: Reader) -> Iterator[Labelled]:
    rows = defaultdict(list)
    for name, fields in corpus.scorer().truth_of(case):
        rows[name].append(_plain(fields))
    names = [*list(rows)[:_PAGES_COMPARED], *corpus.page_names(case)]
    pages = read([corpus.page(case, name) for name in list(dict.fromkeys(names))[:_PAGES_COMPARED]])
    site = case.name.split("-")[1] if case.name.startswith("search-") else case.name
    for page in [page for page in pages if page.region.page.name in rows][:_PAGES_A_SITE]:
        [first, *_] = truth = rows[page.region.page.name]
        if case.parent.name in ("lists", "tables"):
            yield Labelled(site, page, rows=truth)
        elif case.parent.name == "training" and not case.name.startswith("product"):
            lacking = ["price", *["date", "author"] * case.name.startswith("article")]
            yield Labelled(site, page, dict.fromkeys(lacking) | first)
        else:
            yield Labelled(site, page, first)


def _recorded(case: Path, read: Reader) -> Iterator[Labelled]:
    """An application's records, and the pages that list several of them."""
    score = corpus.scorer()
    answers, site = score.Replay(case).answers, case.name.split("-")[0]
    truth = {score.Replay.key(path): _plain(fields) for path, fields in score.truth_of(case)}

    def page(key: tuple[str, ...]) -> Page:
        address = "http://app.example" + answers[key]["path"]
        return Page(address, answers[key]["body"].replace("__ORIGIN__", "http://app.example"), address)

    keys = {page(key).name: key for key in spread([key for key in truth if key in answers], _PAGES_COMPARED)}
    for record in read([page(key) for key in keys.values()])[:_PAGES_A_SITE]:
        yield Labelled(site, record, {"price": None} | truth[keys[record.region.page.name]])
    others = [key for key, answer in answers.items() if key not in truth and "<html" in answer["body"][:500]]
    listing = []
    for each in map(page, spread(others, 8 * _PAGES_A_SITE)):
        linked = {"".join(map(str, link.itertext())).strip() for link in each.root.iter("a", "h2", "h3")}
        rows = [{"title": fields["title"]} for fields in truth.values() if fields["title"] in linked]
        heading = letters(" ".join(map(str, each.root.xpath("//title/text() | //h1/text()"))))  # type: ignore[arg-type]
        if len(rows) > 5 and not any(letters(fields["title"]) in heading for fields in truth.values()):
            listing.append(Labelled(site, read([each])[0], rows=rows))
    yield from spread(listing, _PAGES_A_SITE)


def _plain(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {_SAME_FIELD.get(name, name): value for name, value in fields.items()}


def _records(pages: Sequence[Page]) -> list[Record]:
    return [Record(outline) for outline in compared(Outline(Region.of(page)) for page in pages)]


def _nameless_records(pages: Sequence[Page]) -> list[Record]:
    for page in pages:
        rename(page.root)
    return _records(pages)


def merit(name: str, mention: Mention, truth: Any) -> float:
    score, values = corpus.scorer(), truth if isinstance(truth, list) else [truth]
    if name == "date":
        given, wanted = ({day for *_, days in dates_in(text) for day in days} for text in (mention.text, values[0]))
        return float(bool(given & wanted))
    if name == "price":
        return float(
            any(
                f"{prices.amount_of(mention):.2f}" == f"{float(str(v).strip('$').replace(',', '')):.2f}" for v in values
            )
        )
    if name == "body" and mention.cell:
        pieces = mention.cell.outline.pieces[mention.cell.start : mention.cell.end]
        return float(score.credit(name, "".join(piece.text for piece in pieces), truth))
    if name == "author":
        return float(score.credit(name, mention.text, truth))
    return max(float(score.credit(name, mention.text, value)) for value in values)


def _choice(site: str, name: str, offers: Offers, truth: Any) -> Choice:
    """To give no value is right where the record has none, and better than a wrong one."""
    options = [Option(evidence, merit(name, mention, truth) if truth else 0) for mention, evidence in offers.items()]
    return Choice(site, [Option({}, 0.3 * (name != "title") if truth else 1), *options])


def _of_pages(name: str, offers: Callable[[Record], Offers]) -> Callable[[], list[Choice]]:
    def is_known(each: Labelled) -> bool:
        """Labels leave out many an author whom the page declares."""
        return name in each.fields and bool(each.fields[name] or name != "author" or not each.page.declared.all(name))

    return lambda: [_choice(e.site, name, offers(e.page), e.fields[name]) for e in labelled() if is_known(e)]


def _descriptions() -> list[Choice]:
    """A product's description has no label, but many a page declares the one that it shows.

    No page tells that it has none, so pages without their classes would teach that any paragraph will do.
    """
    choices = []
    for each in (each for each in _read_by(_records) if "price" in each.page.fields and not each.rows):
        for declared in each.page.declared.subject.get("description", [])[:1]:
            choice = _choice(each.site, "body", prose.bodies(each.page), declared.text)
            choices += [choice] * any(option.merit > 0.8 for option in choice.options)
    return choices


def _run_merit(run: lists.SiblingRun, rows: Sequence[Mapping[str, Any]]) -> float:
    """The F-measure of its records, each of which should hold one row whole."""
    texts = [letters(joined_text(region.elements)) for region in run.regions]
    wanted = [[letters(str(value))[:40] for value in row.values() if isinstance(value, str)] for row in rows]
    hits = sum(any(all(value in text for value in row) for row in wanted) for text in texts)
    return 2 * min(hits, len(rows)) / (len(texts) + len(rows))


def _lists() -> list[Choice]:
    offered = ((each, lists.runs(each.page.outline)) for each in labelled() if each.rows)
    return [
        Choice(each.site, [Option(run.evidence, _run_merit(run, each.rows)) for run in runs])
        for each, runs in offered
        if runs
    ]


def _entry_titles() -> list[Choice]:
    choices = []
    for each in (each for each in labelled() if each.rows and "title" in each.rows[0]):
        for entry in _entries(each):
            choice = _choice(each.site, "title", titles.entry_titles(entry), [row["title"] for row in each.rows])
            choices += [choice] * any(option.merit for option in choice.options)
    return choices


def _summaries() -> list[Choice]:
    choices = []
    for each in (each for each in labelled() if each.rows and {"title", "snippet"} <= each.rows[0].keys()):
        snippets = {letters(row["title"]): row["snippet"] for row in each.rows}
        for entry in _entries(each):
            if (title := titles.title_of(entry)) and letters(title.text) in snippets:
                entry.fields["title"] = title
                snippet = snippets[letters(title.text)]
                choices.append(_choice(each.site, "snippet", prose.summaries(entry), snippet))
    return choices


def _entries(each: Labelled) -> list[Record]:
    run = max(lists.runs(each.page.outline), key=lambda run: _run_merit(run, each.rows), default=None)
    return list(map(Record, spread(compared(map(Outline, run.regions if run else ())), _ENTRIES_A_LIST)))


def _purposes() -> list[Choice]:
    found = ((each, lists.main_run(each.page.outline)) for each in labelled())
    return [
        Choice(each.site, [Option({}, not each.rows), Option(lists.purpose(each.page, main), bool(each.rows))])
        for each, main in found
        for _ in range(_LIST_WEIGHT if each.rows else 1)
        if main
    ]


DECISIONS: dict[str, tuple[Callable[[], list[Choice]], Callable[[Record], Mention | None] | None]] = {
    "title": (_of_pages("title", titles.titles), titles.title_of),
    "price": (_of_pages("price", prices.prices), prices.price_of),
    "date": (_of_pages("date", bylines.dates), bylines.date_of),
    "author": (_of_pages("author", bylines.authors), bylines.author_of),
    "body": (_of_pages("body", prose.bodies), None),
    "description": (_descriptions, prose.body_of),
    "list": (_lists, None),
    "entry_title": (_entry_titles, None),
    "summary": (_summaries, None),
    "purpose": (_purposes, None),
}


def main(wanted: Sequence[str]) -> None:
    for decision, (choices_of, annotator) in DECISIONS.items():
        if decision in wanted or not wanted:
            choices = choices_of()
            prior = weights.weights("body") if decision == "description" else None  # it has few labels of its own
            sites = len({choice.site for choice in choices})
            stiffness = _BODY_STIFFNESS if decision == "body" else _STIFFNESS
            left_out = cross_validate(choices, prior, stiffness=stiffness)
            fitted_on = f"Fitted by benchmarks/fit_annotators.py on {len(choices)} choices of {sites} sites"
            remark = f"{fitted_on}; {left_out:.3f} on sites left out"
            save(decision, fit(choices, prior, stiffness=stiffness), remark)
            weights.weights.cache_clear()
            print(decision, remark, flush=True)
        for each in labelled() if annotator else ():
            if annotator and (mention := annotator(each.page)):
                each.page.fields["body" if decision == "description" else decision] = mention


if __name__ == "__main__":
    main(sys.argv[1:])
