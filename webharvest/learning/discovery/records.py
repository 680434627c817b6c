"""The main list of a template's pages, among all the runs of look-alikes that they have."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import pow
from statistics import fmean, quantiles
from typing import TypeVar

from webharvest.document.page import Element
from webharvest.document.text import HEADINGS
from webharvest.learning.annotation import Region
from webharvest.learning.discovery.cells import EMPHASIS, PROSE
from webharvest.learning.discovery.sheet import MOST
from webharvest.learning.discovery.survey import Survey, length
from webharvest.learning.markup.regions import Group, common_ancestor, repeated_groups
from webharvest.learning.markup.selection import elements, place_of, predicates, region_path
from webharvest.learning.markup.steps import classes_of
from webharvest.learning.markup.strays import advert_marks, headings
from webharvest.rules.apply import outermost

T = TypeVar("T")

_PAGES = 5
_HEADING = 16
_MAX_ELEMENTS = 400
_MAX_PARTS = 30
_LEAST_WEIGHT = 3
_LONG_RECORD = 400
_PROSE_TAGS = frozenset({"p", "blockquote", "option", *HEADINGS})


@dataclass(frozen=True)
class MainList:
    path: str
    span: int

    def regions(self, survey: Survey) -> list[Region]:
        page = survey.outline.region.page
        return [Region(page, head, self.span) for head in elements(self.path, page.root)]


def main_list(surveys: Sequence[Survey]) -> MainList | None:
    """The best run of the longest pages. A page that lists one record has no run, but the path finds that too."""
    by_length = sorted(surveys, key=lambda survey: -len(survey.outline.pieces))
    chosen = by_length[:: max(1, len(surveys) // _PAGES)][:_PAGES]
    bests = [best for survey in chosen if (best := _best_run(survey))]
    if not bests:
        return None
    votes = Counter[object]()
    for weight, group in bests:
        votes[_kind(group)] += round(weight)
    groups = [group for _, group in bests if _kind(group) == votes.most_common(1)[0][0]]
    heads = [head for group in groups for head in group.heads]
    headers = headings(heads)
    records = [head for head in heads if head not in headers] or heads
    path = region_path(records, [survey.outline.region.page for survey in chosen])
    return MainList(path + predicates(f"not({mark})" for mark in advert_marks(records)), groups[0].span)


def _kind(group: Group) -> object:
    return group.heads[0].tag, group.span, place_of(group.heads[0])[:2]


def _best_run(survey: Survey) -> tuple[float, Group] | None:
    groups = repeated_groups(survey.outline.region.element)
    weighed = [(weight, group) for group in groups if (weight := weigh(group, survey)) >= _LEAST_WEIGHT]
    if not weighed:
        return None
    weight, best = max(weighed, key=lambda pair: pair[0])
    wider = [(weigh(group, survey), group) for group in _scattered(best, survey)]
    return max([(weight * 1.05, best), *wider], key=lambda pair: pair[0])


def _scattered(group: Group, survey: Survey) -> Iterator[Group]:
    """The run with its like from other depths, as where some results stand together in a shelf."""
    if group.span > 1:
        return
    outline, home = survey.outline, common_ancestor(group.heads)
    cores = (
        inner
        for head in group.heads
        if head in outline.extents
        for inner in outline.inside(head)[:4]
        if survey.data_in(inner) == survey.data_in(head)
    )
    names = Counter((core.tag, name) for core in cores for name in classes_of(core)[:2])
    for (tag, name), count in names.most_common(3):
        found = [
            element
            for element in home.iterdescendants(tag)
            if name in classes_of(element) and element in outline.extents
        ]
        if 2 * count > len(group.heads) and count < len(found) == len(outermost(found)):
            likeness = _likeness([outline.inside(element) for element in found])
            if quantiles(likeness, n=5)[0] > MOST:  # adverts borrow the records' class, but not their build
                yield Group(tuple(found))


def weigh(group: Group, survey: Survey) -> float:
    """Records are many, have text and a link of their own, have several parts, and are built alike."""
    outline = survey.outline
    records = _records(group, survey)
    if len(records) < 2:
        return 0
    texts = [{piece.text for part in record for piece in outline.pieces_in(part)} for record in records]
    kept = [index for index, own in enumerate(_own(texts)) if any(map(survey.is_data, own))]  # not placeholders
    records, texts = [records[index] for index in kept], [texts[index] for index in kept]
    if len(records) < 2:
        return 0
    insides = [[inner for part in record for inner in outline.inside(part)] for record in records]
    links = [{inner.get("href") for inner in inside if inner.tag == "a"} - {None} for inside in insides]
    likenesses = _likeness(insides)
    is_chance = fmean(likenesses) < 0.4 + 0.9 / len(records)  # any few blocks look a little alike
    if is_chance or _is_text_or_form(records, links):
        return 0
    owns = zip(_own(texts), _own(links), insides, likenesses, strict=True)
    total = sum(_substance(survey, own, len(linked), inside) * likeness**2 for own, linked, inside, likeness in owns)
    aside = fmean(record[0] in outline.sidebars for record in records)
    lateness = outline.extents[records[0][0]].start / len(outline.pieces)
    return total * (1 - 0.8 * aside) * (1 - 0.3 * lateness) * (1 if group.span == 1 else 0.85)


def _substance(survey: Survey, own: set[str], links: int, inside: Sequence[Element]) -> float:
    """What one record adds to its run, given the texts and the number of links that are its alone."""
    data = [text for text in own if survey.is_data(text)]
    size = sum(map(length, data))
    headings = [inner for inner in inside if inner.tag in HEADINGS]
    # The sections of a page, or the rows of its specifications, each have wording that every page repeats.
    is_section = len(own & survey.constant) > len(own) / 4
    # So large a block is a menu or a table, unless it is a whole post under its linked title.
    is_block = len(inside) > _MAX_ELEMENTS or (len(data) > _MAX_PARTS and max(map(length, data)) < PROSE)
    if is_section or (is_block and not any(heading.find(".//a") is not None for heading in headings[:1])):
        return 0
    parts = min(4, len(data) + any(inner.tag == "img" for inner in inside)) / 4
    return pow(min(_LONG_RECORD, size), 0.75) * parts * (1 if links else 0.4) * (1.3 if headings else 1)


def _is_text_or_form(records: Sequence[Sequence[Element]], links: Sequence[set[str | None]]) -> bool:
    """Paragraphs, sections under headings and groups of inputs repeat too, but seldom have a link each."""
    head = records[0][0]
    is_linked = sum(map(bool, links)) >= MOST * len(records)
    return not is_linked and (head.tag in _PROSE_TAGS or head.find(".//input") is not None)


def _records(group: Group, survey: Survey) -> list[Sequence[Element]]:
    """The elements of each record that has any data. A heading such as a year does not open a record."""
    outline = survey.outline
    heads = [head for head in group.heads if head in outline.extents and survey.data_in(head)]
    if group.span == 1:
        return [[head] for head in heads]
    heads = [head for head in heads if survey.data_in(head) > _HEADING or head.find(".//a") is not None]
    wide = (Region(outline.region.page, head, group.span).elements for head in heads)
    return [[part for part in parts if part in outline.extents] for parts in wide]


def _own(sets: Sequence[set[T]]) -> list[set[T]]:
    """Of each set, what most of the others do not have."""
    counts = Counter(item for items in sets for item in items)
    return [{item for item in items if counts[item] < max(2, len(sets) / 2)} for items in sets]


def _likeness(insides: Sequence[Sequence[Element]]) -> list[float]:
    """For each record, how well its kinds of element agree with those that most of the records have."""
    builds = [{_look(inner) for inner in inside[1:] if inner.tag not in EMPHASIS} | {()} for inside in insides]
    counts = Counter(kind for build in builds for kind in build)
    usual = {kind for kind, count in counts.items() if 2 * count > len(builds)}
    return [2 * len(build & usual) / (len(build) + len(usual)) for build in builds]


def _look(element: Element) -> tuple[str, ...]:
    classes = element.get("class", "").split()
    return (element.tag, classes[0]) if classes else (element.tag, element.getparent().tag)  # type: ignore[union-attr]
