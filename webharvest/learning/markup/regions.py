"""The runs of look-alike siblings on a page, each of which may be a list of records."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from itertools import islice, pairwise, starmap
from typing import TypeAlias

from webharvest.document.page import Element
from webharvest.document.text import UNSHOWN
from webharvest.learning.markup.grids import MAX_SPAN, Group, cell_records
from webharvest.learning.markup.steps import STATES, classes_of, is_generated

Look: TypeAlias = tuple[str, str]
"""A tag, and the class that an element has in common with most of its siblings."""

_COMPARED = 8  # pairs of siblings
_NO_RECORDS = UNSHOWN | {"br", "code", "hr", "img", "input", "link", "meta", "pre", "select", "svg"}


def repeated_groups(root: Element, among: Container[Element] | None = None) -> list[Group]:
    """Every group of two or more records, outer ones first. `among` are the elements to look at, if not all.

    Siblings that take turns come both ways: as one group of wide records, and as a group for each kind.
    """
    groups = []
    places = [[root]]
    for parents in places:
        kinds: dict[Look, list[Element]] = defaultdict(list)
        wide: dict[tuple[str, int, bool], list[Element]] = defaultdict(list)
        repeated = set()
        for parent in parents:
            if group := (in_cells := cell_records(parent)) or taking_turns(parent):
                wide[group.heads[0].tag, group.span, group.downward] += group.heads
            if in_cells:
                continue  # its rows only lay them out
            children = [child for child in parent if child.tag not in _NO_RECORDS and (not among or child in among)]
            kind_of = _without_stripes(children, _kinds(children))
            for child, kind in zip(children, kind_of, strict=True):
                kinds[kind].append(child)
            repeated |= {kind for kind, count in Counter(kind_of).items() if count > 1}
        groups += [Group(tuple(heads), span, downward) for (_, span, downward), heads in wide.items()]
        groups += [Group(tuple(members)) for kind, members in kinds.items() if kind in repeated]
        places += kinds.values()
    return groups


def taking_turns(parent: Element) -> Group | None:
    """The records that cover several children each, if the children's looks come round at a fixed period."""
    siblings = [child for child in parent if child.tag not in UNSHOWN and child.tag != "hr"]
    if len(siblings) < 4:
        return None
    looks = defaultdict(list)
    for place, (sibling, kind) in enumerate(zip(siblings, _kinds(siblings), strict=True)):
        looks[kind, _build(sibling) if sibling.tag == "tr" else ()].append(place)
    # A paragraph before the list and one after it may look like the records' own, which then outnumber the rest.
    sizes = Counter(len(places) for places in looks.values() if places[1:])
    surplus = {size for size, count in sizes.items() if count == 1 and max(sizes[size - 1], sizes[size - 2]) > 1}
    for places in sorted(looks.values(), key=lambda places: len(places) in surplus):
        gaps = Counter(after - before for before, after in pairwise(places))
        span, count = gaps.most_common(1)[0] if gaps else (0, 0)
        regular = 1 < span <= MAX_SPAN and count >= 0.7 * gaps.total() and len(places) * span >= 0.6 * len(siblings)
        if regular and siblings[places[0]].tag not in _NO_RECORDS:
            striped = sum(_same_inside(siblings[place], siblings[place + 1]) for place in places[:-1])
            return None if 2 * striped >= len(places) else Group(tuple(siblings[place] for place in places), span)
    return None


def shared_classes(elements: Sequence[Element]) -> list[str]:
    """The classes that all the elements have; those that a person chose come first."""
    shared = set(classes_of(elements[0])).intersection(*map(classes_of, elements[1:]))
    return sorted((name for name in dict.fromkeys(classes_of(elements[0])) if name in shared), key=is_generated)


def route(top: Element | None, element: Element) -> list[Element]:
    """The elements on the way down from `top`, which is left out, to `element`. None starts above the root."""
    way = []
    node: Element | None = element
    while node is not None and node is not top:
        way.append(node)
        node = node.getparent()
    return way[::-1]


def within(node: Element, top: Element) -> bool:
    return node is top or top in node.iterancestors()


def common_ancestor(elements: Sequence[Element]) -> Element:
    """The innermost element that is or holds each of them."""
    way = route(None, elements[0])
    depths = {element: depth for depth, element in enumerate(way)}
    depth = len(way) - 1
    for element in elements[1:]:
        depth = min(depth, next(depths[above] for above in (element, *element.iterancestors()) if above in depths))
    return way[depth]


def homes_of(records: Sequence[Element]) -> dict[Element, list[Element]]:
    """For each page, the element that holds all its records, and those records.

    A grid with a single row has the same home as one with several.
    """
    by_page = defaultdict(list)
    for record in records:
        by_page[record.getroottree().getroot()].append(record)
    homes = {common_ancestor([_above(record, 1) for record in found]): found for found in by_page.values()}
    heights = {home: min(len(route(home, record)) for record in found) for home, found in homes.items()}
    return {_above(home, max(heights.values()) - heights[home]): found for home, found in homes.items()}


def _above(element: Element, levels: int) -> Element:
    return [element, *islice(element.iterancestors(), levels)][-1]


def _kinds(siblings: Sequence[Element]) -> list[Look]:
    named = [[(each.tag, name) for name in classes_of(each) if name not in STATES] for each in siblings]
    counts = Counter(look for looks in named for look in set(looks))
    return [
        max(looks, key=counts.__getitem__, default=(each.tag, "")) for each, looks in zip(siblings, named, strict=True)
    ]


def _without_stripes(siblings: Sequence[Element], kinds: Sequence[Look]) -> list[Look]:
    """Two kinds that alternate and are built alike, as `row1` and `row2` are, are one."""
    counts, turns = Counter(kinds), defaultdict(list)
    for pair, looks in zip(pairwise(siblings), pairwise(kinds), strict=True):
        turns[min(looks), max(looks)].append(pair)
    merged = {
        other: one
        for (one, other), pairs in turns.items()
        if one != other and len(pairs) >= max(3, (counts[one] + counts[other]) / 2)
        if 2 * sum(starmap(_same_inside, pairs[:_COMPARED])) >= len(pairs[:_COMPARED])
    }
    return [merged.get(kind, kind) for kind in kinds]


def same_cells(one: Element, other: Element) -> bool:
    """Whether they are rows with the same columns, of which there are more than a label and its value."""
    spans = [[(cell.tag, cell.get("colspan", "1")) for cell in row] for row in (one, other)]
    return one.tag == other.tag == "tr" and len(one) > 2 and spans[0] == spans[1]


def _same_inside(one: Element, other: Element) -> bool:
    """As the odd and the even rows of a striped table are."""
    if same_cells(one, other) and [cell.get("class") for cell in one] == [cell.get("class") for cell in other]:
        return True
    insides = [
        {(node.tag, node.get("class"), node.get("colspan")) for node in top.iterdescendants()} for top in (one, other)
    ]
    overlap = 3 * len(insides[0] & insides[1]) >= 2 * len(insides[0] | insides[1])
    return one.tag == other.tag and len(one) == len(other) and overlap


def _build(row: Element) -> tuple[object, ...]:
    """Table rows often have no classes, and differ only in their cells."""
    return (*row.attrib, *((cell.tag, cell.get("class"), cell.get("colspan")) for cell in row))
