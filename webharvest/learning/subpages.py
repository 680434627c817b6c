"""Pages that go on with a record's children, as `/kettle/reviews/` does where `/kettle/` shows the first three."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product, starmap
from typing import TYPE_CHECKING, NamedTuple, Self

from webharvest.document.page import Page
from webharvest.document.text import line_of, one_line
from webharvest.document.tree import Element
from webharvest.document.vocabulary import names
from webharvest.learning.examples.passages import letters
from webharvest.learning.gates.learn import OPEN
from webharvest.learning.gates.repeats import headline
from webharvest.learning.groups import Follow, PageGroup
from webharvest.learning.teaching import Example, Typed
from webharvest.rows import DATES, NUMBERS, child_table
from webharvest.rules.apply import admits
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule
from webharvest.rules.subpages import (
    bare,
    ending_beyond,
    has_ending,
    link_back,
    name_field,
    own_subpages,
    subpage_at,
    worded_links,
)
from webharvest.shapes import shape_of
from webharvest.urls import is_within

if TYPE_CHECKING:
    from webharvest.learning.annotators.messages import FoundChildren

_PROBES = 12  # pages
_EXAMPLES = 3  # pages, and children of each
_OPENING = 20  # letters

_Children = Mapping[Page, Sequence[Mapping[str, Typed]]]


class _Lead(NamedTuple):
    url: str
    shape: str
    words: set[str]

    @classmethod
    def of(cls, url: str, text: str = "") -> Self:
        return cls(url, shape_of(bare(url)), set(re.findall(r"\w+", f"{bare(url)} {text}".casefold())))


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
    return [record for _, record in _subjects(pages.values(), own) if admits(rule, record)]


def look_alikes(groups: Sequence[PageGroup]) -> list[Page]:
    """Pages of reviews under their record's own heading, which discovery would take for the records themselves."""

    def is_of_reviews(page: Page) -> bool:
        return bool(names("review").search(shape_of(bare(page.url or page.base_url))))

    suspects = {page: shape_of(bare(page.base_url)) for group in groups for page in group.pages if is_of_reviews(page)}
    shapes = {
        suspects[page]
        for page, record in _subjects({shape: page for page, shape in suspects.items()}.values(), groups)
        if not is_of_reviews(record) and headline(page) == headline(record) != ""
        if any(has_ending(page, end) for _, end in _ways_on(record))
    }
    return [page for page, shape in suspects.items() if shape in shapes]


def linked_by(pages: Iterable[Page], rule: Rule, end: str, follow: Follow) -> dict[Page, str]:
    """Some subpages that these records link to, each with its record's name, or with none if they do not show it."""
    links = ((page, url) for page in pages for url, each in dict(_ways_on(page)).items() if each == end)
    named, nameless = {}, {}
    for page, url in islice(links, _PROBES):
        hits = next((found.get(name_field(rule)) for _, found in records(rule, page)), None)
        if hits and (subpage := follow(url)):
            if _is_about(subpage, hits[0].text, rule):
                named[subpage] = hits[0].text
            elif subpage_at(url, end) in own_subpages(page, end) and _may_be_part(subpage, url, page, rule):
                nameless[subpage] = ""
    return named or nameless


def without_subpages(pages: Sequence[Page]) -> list[Page]:
    """Those below a record's, nor what lies below those, as the page of one review does."""
    below = ({end for url, end in _ways_on(page) if _is_below(url, page.base_url)} for page in pages)
    counts = Counter(end for own in below for end in own)
    # What one page alone has below it is a section of the site.
    ends = {end for end, count in counts.items() if count > 1 or names("review", "comments").search(end)}
    return [page for page in pages if ends.isdisjoint(_path(page.url or page.base_url).split("/")[2:])]


def for_subpage(rule: Rule, end: str) -> Rule:
    """The address is its gate, and a name that the rule reads is required. With no `end`, it stays as it is."""
    fields = tuple(replace(field, required=field.required or field.name == name_field(rule)) for field in rule.fields)
    return replace(rule, subpage=end, gate=OPEN, fields=fields) if end else rule


def examples_on(subpages: Mapping[Page, str], rule: Rule, pages: Sequence[Page]) -> list[Example]:
    """The children on the subpages, under the names that the rule has for those of the records' own pages."""
    for child, found in _readings(rule, list(subpages), pages):
        if found:
            table = child_table(rule.table, child.table)
            return [
                Example(
                    page.name,
                    rule.table,
                    {name_field(rule): subpages[page]} if subpages[page] else {},
                    children={child.table: tuple(Example(page.name, table, each) for each in found[page][:_EXAMPLES])},
                )
                for page in sorted(found, key=lambda page: len(found[page]) < 2)[:_EXAMPLES]
            ]
    return []


def _readings(rule: Rule, subpages: Sequence[Page], pages: Sequence[Page]) -> Iterator[tuple[Rule, _Children]]:
    """Each child rule with what the subpages have of its kind: first as plain messages, then by the rule itself."""
    from webharvest.learning.annotators.messages import messages  # most sites have no such pages

    shown = [(child, [p for p in pages if next(records(child, p, p.root), None)]) for child in rule.children]
    if further := messages(subpages):
        for child, own in shown:
            if known := messages(own[:_PROBES]):
                yield child, _renamed(child, further, known)
    for child, own in shown:
        yield child, _read_alike(child, subpages, own)


def _renamed(child: Rule, further: "FoundChildren", known: "FoundChildren") -> _Children:
    """The further messages, in whatever markup, if they are like the known ones."""
    renaming = _counterparts(child, known.on) if _are_alike(further, known) else {}
    # Without all of its texts and dates, a child could not be told to be the one that the record's page shows.
    if not renaming or not all(each.name in renaming or each.concept.type in NUMBERS for each in child.fields):
        return {}
    return {
        page: [{ours: each[theirs] for ours, theirs in renaming.items() if theirs in each} for each in found]
        for page, found in further.on.items()
    }


def _read_alike(child: Rule, subpages: Sequence[Page], pages: Sequence[Page]) -> _Children:
    """With whatever fields, if their own rule finds some of the records' children there, and more."""

    def read(page: Page) -> list[dict[str, Typed]]:
        found = (hits.items() for _, hits in records(child, page, page.root))
        return [{name: hits[0].text for name, hits in each if hits} for each in found]

    further = {page: found for page in subpages if (found := read(page))}
    ours, theirs = (
        {tuple(map(_opening, each.values())) for found in shown for each in found}
        for shown in (map(read, pages if further else ()), further.values())
    )
    return further if ours & theirs and theirs - ours else {}


def _are_alike(one: "FoundChildren", other: "FoundChildren") -> bool:
    """A product's questions are built like its reviews, but have another name and other texts."""
    ours, theirs = ({_opening(m["text"]) for found in each.on.values() for m in found} for each in (one, other))
    return one.name == other.name or not ours.isdisjoint(theirs)


def _opening(value: object) -> str:
    return letters(str(value))[:_OPENING]


def _is_about(page: Page, name: str, rule: Rule) -> bool:
    """A page that the rule reads may be another record, which names this one only among its related ones."""
    return name in _heading(page) or (not admits(rule, page) and link_back(page, name) is not None)


def _may_be_part(page: Page, url: str, record: Page, rule: Rule) -> bool:
    """With no name to go by, its address or the link to it must say whose or what it is, or else its children must."""
    if admits(rule, page) and next(records(rule, page), None):
        return False
    address = bare(page.url or page.base_url)
    links = [link for link in record.root.iterfind(".//a[@href]") if record.absolute(link.get("href", "")) == url]
    return bool(
        is_within(bare(record.url or record.base_url), address)
        or names("review", "comments").search(" ".join([shape_of(address), *map(line_of, links)]))
        or any(_stands_by_children(link, record, rule) for link in links)
        or _repeats_children(page, record, rule)
    )


def _stands_by_children(link: Element, record: Page, rule: Rule) -> bool:
    """In or right after their box, as "More" does. A link within a child is about that one, or about its writer."""
    regions = [region for child in rule.children for region, _ in records(child, record, record.root)]
    around = {link, *link.iterancestors()}
    boxes = {box for region in regions[-1:] if (box := region.getparent()) is not None}
    return around.isdisjoint(regions) and any(box in around or box.getnext() in around for box in boxes)


def _repeats_children(page: Page, record: Page, rule: Rule) -> bool:
    """All of them, and more than one: a writer's page has that writer's."""
    found = (hits for child in rule.children for _, hits in records(child, record, record.root))
    texts = [_opening(max((each[0].text for each in hits.values() if each), key=len)) for hits in found]
    shown = letters(line_of(page.root))
    return len(texts) > 1 and all(text in shown for text in texts)


def _heading(page: Page) -> str:
    return f"{one_line(page.root.findtext('.//title') or '')} {headline(page)}"


def _subjects(pages: Collection[Page], groups: Sequence[PageGroup]) -> Iterator[tuple[Page, Page]]:
    """What each page may be about: the link, and the groups' address, with most words of its address and heading."""
    addresses = [_Lead.of(url) for group in groups for url in group.urls()] if pages else []
    for page in pages if groups else ():
        own = _Lead.of(page.url or page.base_url, _heading(page))
        for leads in (starmap(_Lead.of, worded_links(page)), addresses):
            others = (each for each in leads if each.shape != own.shape and not each.words.isdisjoint(own.words))
            best = max(others, key=lambda each: (len(each.words & own.words), -len(each.words), each.url), default=None)
            if best and (subject := groups[0].follow(best.url)):
                yield page, subject


def _ways_on(page: Page) -> Iterator[tuple[str, str]]:
    """Each link, with its ending."""
    return ((url, end) for url, _ in worded_links(page) if (end := ending_beyond(url, page.base_url)))


def _is_below(url: str, record: str) -> bool:
    return _path(url).rpartition("/")[0] == _path(record)


def _path(url: str) -> str:
    return bare(url).partition("?")[0]


def _counterparts(child: Rule, annotated: _Children) -> dict[str, str]:
    """For each of the rule's fields, the annotator's name for it. A title may be its text's first words."""
    dates = {field.name for field in child.fields if field.concept.type in DATES}
    votes, equal, total = Counter[tuple[str, str]](), Counter[tuple[str, str]](), 0
    for page, found in annotated.items():
        for (_, hits), values in zip(records(child, page, page.root), found, strict=False):
            total += 1
            read = {name: each[0].text for name, each in hits.items() if each}
            for (ours, text), (theirs, value) in product(read.items(), values.items()):
                votes[ours, theirs] += theirs == "date" if ours in dates else _opening(text) == _opening(value)
                equal[ours, theirs] += letters(text) == letters(str(value))
    usual = (pair for pair, count in votes.items() if 2 * count > total)
    return dict(sorted(usual, key=lambda pair: (equal[pair], votes[pair])))
