"""A page's main list among its runs of look-alikes, and whether the page is there for it or has a subject."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import log, log1p
from statistics import fmean, quantiles
from typing import TypeVar

from webharvest.document.page import Element
from webharvest.document.roles import any_named, is_pager
from webharvest.document.text import HEADINGS, text_of
from webharvest.learning.annotation import Region
from webharvest.learning.annotators.cells import EMPHASIS
from webharvest.learning.annotators.names import field_called
from webharvest.learning.annotators.outline import MOST, PROSE, Outline, length
from webharvest.learning.annotators.prose import running_prose
from webharvest.learning.annotators.record import Record
from webharvest.learning.examples.passages import letters
from webharvest.learning.markup.destinations import headlines_of
from webharvest.learning.markup.grids import Group
from webharvest.learning.markup.regions import common_ancestor, repeated_groups, same_cells
from webharvest.learning.markup.steps import classes_of
from webharvest.learning.markup.strays import headings
from webharvest.learning.weights import Evidence, cost
from webharvest.rules.apply import outermost

_T = TypeVar("_T")

_MAX_RUNS = 40
_MAX_RECORDS = 60  # of a run, that are looked into
_FEW = 4  # blocks
_CROWD = 25  # pieces of text
_TELLING = "count alike linked one_heading table_row paragraphs template_text aside".split()
_PROSE_TAGS = frozenset({"p", "blockquote", "option", *HEADINGS})


class SiblingRun:
    """Look-alikes that have text of their own."""

    def __init__(self, outline: Outline, group: Group) -> None:
        self.outline, self.span, self._downward = outline, group.span, group.downward
        heads = [head for head in group.heads if outline.data_in(head) or (group.downward and head in outline.extents)]
        heads = [head for head in heads if head not in (heads[0], heads[-1]) or not is_pager(head)]  # it may be a row
        if group.span > 1:  # a heading such as a year does not open a record
            heads = [head for head in heads if outline.data_in(head) > 16 or list(head.iter("a"))]
        texts = {head: tuple(piece.text for piece in outline.pieces_in(head)[:30]) for head in heads}
        counts = Counter(texts.values())
        self.heads = heads = [head for head in heads if counts[texts[head]] <= 3 or group.span > 1]  # no placeholders
        self.size = sum(outline.data_between(*stretch) for head in heads for stretch in self.stretches(head))

    @property
    def regions(self) -> list[Region]:
        headers = headings(self.heads)
        records = [head for head in self.heads if head not in headers] or self.heads
        return list(map(self._region, records))

    @property
    def peers(self) -> list[Element]:
        """The first elements of all its records, also of those past the end of a long page's outline."""
        heads = [region.element for region in self.regions]
        groups = repeated_groups(self.outline.region.element) if self.outline.is_cut else ()
        whole = next((group.heads for group in groups if group.span == self.span and heads[0] in group.heads), ())
        return [*heads, *(head for head in whole if head not in self.outline.extents)]

    @cached_property
    def places(self) -> set[int]:
        return {place for head in self.heads for stretch in self.stretches(head) for place in range(*stretch)}

    def stretches(self, head: Element) -> list[tuple[int, int]]:
        """The ranges of a record's pieces, with the bare text between its siblings."""
        ranges = [self.outline.extents[part][:2] for part in self.parts(head)]
        return ranges if self._downward else [(ranges[0][0], ranges[-1][1])]

    def parts(self, head: Element) -> list[Element]:
        parts = [head] if self.span == 1 else self._region(head).elements
        return [part for part in parts if part in self.outline.extents]

    def _region(self, head: Element) -> Region:
        return Region(self.outline.region.page, head, self.span, self._downward)

    @cached_property
    def evidence(self) -> Evidence:
        """Records are many, have text and a link of their own, have several parts, and are built alike."""
        outline, heads = self.outline, self.heads[:_MAX_RECORDS]
        insides = [[inner for part in self.parts(head) for inner in outline.inside(part)] for head in heads]
        pieces = ([outline.pieces[start:end] for start, end in self.stretches(head)] for head in heads)
        texts = _own([{piece.text for some in stretches for piece in some} for stretches in pieces])
        data = [[length(text) for text in own if outline.is_data(text)] for own in texts]
        links = _own([{inner.get("href") for inner in inside if inner.tag == "a"} for inside in insides])
        titles = [sum(inner.tag in HEADINGS for inner in inside) for inside in insides]
        likeness = _likeness(insides)
        first = heads[0]
        are_headlines = self.span > 1 and all(headlines_of(head, outline.region.page) for head in heads)
        return {
            "count": log(min(len(self.heads), 30)),
            "pair": len(heads) == 2,
            "share": self.size / outline.data_in(outline.region.element),
            "own_text": log1p(fmean(min(sum(sizes), 400) for sizes in data)),
            "parts": fmean(min(len(sizes), 4) for sizes in data) / 4,
            "crowded": fmean(len(sizes) > _CROWD for sizes in data),
            "alike": fmean(likeness),
            "least_alike": min(likeness),
            "linked": fmean(map(bool, links)),
            "long_link": fmean(
                any(inner.tag == "a" and inner.get("href") in own and outline.data_in(inner) > 15 for inner in inside)
                for inside, own in zip(insides, links, strict=True)
            ),
            "one_heading": fmean(count == 1 for count in titles),
            "pictured": fmean(any(inner.tag == "img" for inner in inside) for inside in insides),
            "template_text": fmean(len(own & outline.constant) > len(own) / 4 for own in texts),
            "named": any_named([first], "entry"),
            "table_row": first.tag == "tr" and len(first) > 2,
            "paragraphs": first.tag in _PROSE_TAGS and not are_headlines,
            "wide": self.span > 1,
            "aside": fmean(head in outline.sidebars or head in outline.related for head in heads),
            "late": outline.extents[first].start / len(outline.pieces),
        }


def runs(outline: Outline) -> list[SiblingRun]:
    groups = repeated_groups(outline.region.element, outline.extents)
    found = sorted((SiblingRun(outline, group) for group in groups), key=lambda run: -run.size)
    found = [run for run in found if sum(head not in outline.boilerplate for head in run.heads) > 1]
    others = (_are_facts, _are_cells, _are_groups, _is_one_text, _is_frame)
    found = [run for run in found if not any(is_other(run) for is_other in others)][:_MAX_RUNS]
    wider = {group.heads: group for run in found[: _MAX_RUNS // 2] for group in _scattered(run)}
    found += (SiblingRun(outline, group) for group in wider.values())
    found = [run for run in found if run.heads]
    cards = [run for run in found if _are_cards(run.evidence)]
    return [run for run in found if not any(_holds(run, inner) for inner in cards)]


def main_run(outline: Outline) -> SiblingRun | None:
    return min(runs(outline), key=lambda run: cost("list", run.evidence), default=None)


def purpose(page: Record, run: SiblingRun) -> Evidence:
    """For the page being there for its list. A category has a title too, but a subject has more outside the list."""
    outline, listed = page.outline, run.places
    prose = running_prose(page)
    unlisted = sum(
        prose[place + 1] - prose[place] for place in range(page.origin, len(outline.pieces)) if place not in listed
    )
    title = page.cell_of("title")
    head = letters(page.region.element.findtext(".//title", ""))
    facts = {
        cell.label or cell.own_label
        for cell in page.lines(PROSE)
        if cell.size and cell.start not in listed and cell.anchor not in outline.foreign and page.distance(cell) < 60
    }

    are_declared = any(inner.get("itemscope") is not None for inner in outline.inside(run.heads[0])[:3])

    def has(field: str) -> bool:
        cell = page.cell_of(field)
        if cell is None:
            return field in page.fields and not are_declared
        return cell.start not in listed and page.distance(cell) < 20

    return {
        "bias": 1,
        **{name: run.evidence[name] for name in _TELLING},
        "query": any(len(query) > 1 and query in head for query in map(letters, _typed_in(page.region.element))),
        "many_h1": sum(element.tag == "h1" for element in outline.elements) > 2,
        "replies": fmean(head in outline.replies for head in run.heads[1:] or run.heads),
        "has_title": title is not None and title.start in listed and page.is_headed,
        "fixed_title": title is not None and not title.size,
        "headline": title is not None and any(each.tag == "h1" for each in title.around) and page.is_headed,
        "declared": bool(page.declared.kind) and not are_declared,
        "declared_article": page.declared.is_article,
        "price": has("price"),
        "date": has("date"),
        "facts": log1p(len(facts - {""})),
        "prose": log1p(unlisted / PROSE),
    }


def _are_facts(run: SiblingRun) -> bool:
    """A table with a row that is headed `Author` or `Price` is about one thing."""
    headed = (row for row in run.heads[:_MAX_RECORDS] if [cell.tag for cell in islice(row, 2)] == ["th", "td"])
    return any(field_called(text_of(row[0])) for row in headed)


def _are_cells(run: SiblingRun) -> bool:
    """A cell with one value is a part of its row, though a table has more cells than rows."""
    return run.span == 1 and all(head.tag == "td" and run.outline.count(head) < 2 for head in run.heads)


def _are_groups(run: SiblingRun) -> bool:
    """The sections of a table, in which like rows follow a heading."""
    sections = (head for head in run.heads[:_MAX_RECORDS] if head.tag == "tbody" and len(head) > 2)
    return any(len(head[0]) == 1 and same_cells(head[1], head[2]) for head in sections)


def _is_one_text(run: SiblingRun) -> bool:
    """With no classes to part them, a text's box looks like those of its byline and its tags."""
    texts = [head for head in run.heads[:_MAX_RECORDS] if head.find("p") is not None]
    return len(texts) == 1 and run.outline.data_in(texts[0]) > run.size / 2


def _are_cards(evidence: Evidence) -> bool:
    """Unlike the cells of a record, they are built alike, and each has a picture or a heading, and its own link."""
    is_headed = max(evidence["pictured"], evidence["one_heading"]) > MOST
    return is_headed and min(evidence["alike"], evidence["linked"]) > MOST


def _holds(rows: SiblingRun, cards: SiblingRun) -> bool:
    """Whether the one is only the rows of a grid, or its shelves."""
    if 2 * len(cards.heads) < 3 * len(rows.heads) or cards.size < MOST * rows.size:
        return False
    return len(cards.places & rows.places) > MOST * len(cards.places)


def _is_frame(run: SiblingRun) -> bool:
    """A page's header, content and footer, or its columns: unlike blocks, of which one has far more parts."""
    heads = run.heads[:_MAX_RECORDS]
    counts = [sum(map(run.outline.count, run.parts(head))) for head in heads]
    if max(counts) <= max(_CROWD, 3 * min(counts)) or all(
        headlines_of(each, run.outline.region.page) for each in heads
    ):
        return False
    return run.evidence["least_alike"] < MOST if len(heads) <= _FEW else run.evidence["alike"] < 0.5


def _typed_in(root: Element) -> Iterator[str]:
    """A page of results shows its query in the search box."""
    return (box.get("value", "") for box in root.iter("input") if box.get("type", "text") in ("text", "search"))


def _scattered(run: SiblingRun) -> Iterator[Group]:
    """The run with its like from other depths, as where some results stand together in a shelf."""
    if run.span > 1:
        return
    outline, heads = run.outline, run.heads
    cores = (
        inner for head in heads for inner in outline.inside(head)[:4] if outline.data_in(inner) == outline.data_in(head)
    )
    names = Counter((core.tag, name) for core in cores for name in classes_of(core)[:2])
    for (tag, name), count in names.most_common(3):
        found = [
            each for each in outline.inside(common_ancestor(heads)) if each.tag == tag and name in classes_of(each)
        ]
        if len(heads) < 2 * count and count < len(found) == len(outermost(found)):
            likeness = _likeness([outline.inside(element) for element in found])
            if quantiles(likeness, n=5)[0] > MOST:  # adverts borrow the records' class, but not their build
                yield Group(tuple(found))


def _own(sets: Sequence[set[_T]]) -> list[set[_T]]:
    """Of each set, what most of the others do not have."""
    counts = Counter(item for items in sets for item in items)
    return [{item for item in items if counts[item] < max(2, len(sets) / 2)} for items in sets]


def _likeness(insides: Sequence[Sequence[Element]]) -> list[float]:
    """For each record, how well its kinds of element agree with those that most of the records have."""
    builds = [{_look(inner) for inner in inside[1:150] if inner.tag not in EMPHASIS} | {()} for inside in insides]
    counts = Counter(kind for build in builds for kind in build)
    usual = {kind for kind, count in counts.items() if 2 * count > len(builds)}
    return [2 * len(build & usual) / (len(build) + len(usual)) for build in builds]


def _look(element: Element) -> tuple[str, ...]:
    classes = classes_of(element)
    return (element.tag, classes[0]) if classes else (element.tag, element.getparent().tag)  # type: ignore[union-attr]
