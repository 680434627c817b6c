"""Pages that go on with a record's children, as `/kettle/reviews/` does where `/kettle/` shows the first three."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from webharvest.document.page import Page
from webharvest.document.text import line_of, one_line
from webharvest.learning.examples.passages import letters
from webharvest.learning.gates.learn import OPEN
from webharvest.learning.groups import Follow, PageGroup
from webharvest.learning.teaching import Example, Typed
from webharvest.rows import NUMBERS, FieldType, child_table
from webharvest.rules.apply import admits
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule
from webharvest.rules.subpages import bare, ending_beyond, link_back, name_field, worded_links
from webharvest.shapes import shape_of

if TYPE_CHECKING:
    from webharvest.learning.annotators.messages import FoundChildren

_PROBES = 12  # pages
_EXAMPLES = 3  # pages, and children of each
_OPENING = 20  # letters


def endings(pages: Sequence[Page]) -> set[str]:
    """Of the links that are each one record's own: they lie below it, or it has just one, which no other has."""
    found, targets = set(), defaultdict[str, dict[str, set[str]]](dict)
    for page in pages:
        for url, end in _ways_on(page):
            targets[end].setdefault(bare(page.base_url), set()).add(bare(url))
            if _is_below(url, page.base_url):
                found.add(end)
    for end, by_record in targets.items():
        links = [link for own in by_record.values() for link in own]
        if ("*" in end or "=" in end) and len(set(links)) == len(links) == len(by_record):
            found.add(end)
    return found


def named_by(others: Iterable[PageGroup], own: Sequence[PageGroup], rule: Rule) -> list[Page]:
    """The records that pages of the other templates may be about. A sample may have none of the few with subpages."""
    pages = {(group.template, shape_of(page.name)): page for group in others for page in group.pages}
    addresses = {url: _words(bare(url)) for group in own for url in sorted(group.urls())} if pages else {}
    urls = dict.fromkeys(url for page in pages.values() for url in _ways_back(page, addresses))
    return [record for url in urls if (record := own[0].follow(url)) and admits(rule, record)]


def linked_by(pages: Iterable[Page], rule: Rule, end: str, follow: Follow) -> dict[Page, str]:
    """Some subpages that these records link to, each with its record's name."""
    links = ((page, url) for page in pages for url, each in dict(_ways_on(page)).items() if each == end)
    found = {}
    for page, url in islice(links, _PROBES):
        hits = next((found.get(name_field(rule)) for _, found in records(rule, page)), None)
        if hits and (subpage := follow(url)) and _is_about(subpage, hits[0].text, rule):
            found[subpage] = hits[0].text
    return found


def without_subpages(pages: Sequence[Page]) -> list[Page]:
    """Those below a record's, nor what lies below those, as the page of one review does."""
    ends = {end for page in pages for url, end in _ways_on(page) if _is_below(url, page.base_url)}
    return [page for page in pages if ends.isdisjoint(_path(page.url or page.base_url).split("/")[2:])]


def for_subpage(rule: Rule, end: str) -> Rule:
    """The address is its gate, and a page that does not name its record has none. With no `end`, it stays as it is."""
    fields = tuple(replace(field, required=field.required or field.name == name_field(rule)) for field in rule.fields)
    return replace(rule, subpage=end, gate=OPEN, fields=fields) if end else rule


def examples_on(subpages: Mapping[Page, str], rule: Rule, pages: Sequence[Page]) -> list[Example]:
    """The messages of the subpages, under the names that the rule has for those of the records' own pages."""
    from webharvest.learning.annotators.messages import messages  # most sites have no such pages

    further, field = messages(list(subpages)), name_field(rule)
    for child in rule.children if further else ():
        known = messages([page for page in pages if next(records(child, page, page.root), None)][:_PROBES])
        names = _counterparts(child, known.on) if further and known and _are_alike(further, known) else {}
        # Without all of its texts and dates, a child could not be told to be the one that the record's page shows.
        if further and names and all(each.name in names or each.concept.type in NUMBERS for each in child.fields):
            table = child_table(rule.table, child.table)
            return [
                Example(page.name, rule.table, {field: subpages[page]}, children={child.table: children})
                for page in sorted(further.on, key=lambda page: len(further.on[page]) < 2)[:_EXAMPLES]
                if (children := tuple(_renamed(page, table, each, names) for each in further.on[page][:_EXAMPLES]))
            ]
    return []


def _are_alike(one: "FoundChildren", other: "FoundChildren") -> bool:
    """A product's questions are built like its reviews, but have another name and other texts."""
    ours, theirs = ({_opening(m["text"]) for found in each.on.values() for m in found} for each in (one, other))
    return one.name == other.name or not ours.isdisjoint(theirs)


def _opening(value: object) -> str:
    return letters(str(value))[:_OPENING]


def _renamed(page: Page, table: str, values: Mapping[str, Typed], names: Mapping[str, str]) -> Example:
    return Example(page.name, table, {ours: values[theirs] for ours, theirs in names.items() if theirs in values})


def _is_about(page: Page, name: str, rule: Rule) -> bool:
    """A page that the rule reads may be another record, which names this one only among its related ones."""
    return name in _heading(page) or (not admits(rule, page) and link_back(page, name) is not None)


def _heading(page: Page) -> str:
    return " ".join([one_line(page.root.findtext(".//title") or ""), *map(line_of, page.root.iter("h1"))])


def _ways_back(page: Page, addresses: Mapping[str, set[str]]) -> Iterator[str]:
    """Of its links, and of the records' addresses, the one that has most words of its own address and heading."""
    own = page.url or page.base_url
    said = _words(f"{bare(own)} {_heading(page)}")
    links = {url: _words(f"{bare(url)} {text}") for url, text in worded_links(page) if ending_beyond(own, url)}
    for choices in (links, addresses):
        ranked = ((len(said & words), -len(words), url) for url, words in choices.items() if url != own)
        count, _, best = max(ranked, default=(0, 0, ""))
        yield from [best] if count else []


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _ways_on(page: Page) -> Iterator[tuple[str, str]]:
    """Each link, with its ending."""
    return ((url, end) for url, _ in worded_links(page) if (end := ending_beyond(url, page.base_url)))


def _is_below(url: str, record: str) -> bool:
    return _path(url).rpartition("/")[0] == _path(record)


def _path(url: str) -> str:
    return bare(url).partition("?")[0]


def _counterparts(child: Rule, annotated: Mapping[Page, Sequence[Mapping[str, Typed]]]) -> dict[str, str]:
    """For each of the rule's fields, the annotator's name for it."""
    dates = {field.name for field in child.fields if field.concept.type in (FieldType.DATE, FieldType.DATETIME)}
    votes, total = Counter[tuple[str, str]](), 0
    for page, found in annotated.items():
        for (_, hits), values in zip(records(child, page, page.root), found, strict=False):
            total += 1
            read = {name: _opening(each[0].text) for name, each in hits.items() if each}
            votes.update(
                (ours, theirs)
                for ours, text in read.items()
                for theirs, value in values.items()
                if (theirs == "date" if ours in dates else text == _opening(value))
            )
    return {ours: theirs for (ours, theirs), count in reversed(votes.most_common()) if 2 * count > total}
