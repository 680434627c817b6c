"""At which level above an example's values the page repeats itself: that element is the example's record."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from math import sqrt

from webharvest.document.grid import columns_of
from webharvest.document.page import Element, Page
from webharvest.document.text import HEADINGS, is_sentence, outwards
from webharvest.learning.annotation import Location, Region
from webharvest.learning.examples.locate import DISTINCT, locate
from webharvest.learning.lists.listings import (
    NAMING,
    ExamplePage,
    Listing,
    element_before,
    holder_of,
    is_bare,
    is_figure,
)
from webharvest.learning.lists.paragraphs import with_one_paragraph
from webharvest.learning.lists.parts import heading_step, own_column
from webharvest.learning.lists.peers import completed, heads_among
from webharvest.learning.markup.grids import MAX_SPAN, cell_records
from webharvest.learning.markup.kinship import resemblance, shape
from webharvest.learning.markup.regions import common_ancestor, route, same_cells
from webharvest.learning.markup.selection import elements
from webharvest.learning.markup.strays import headings
from webharvest.learning.teaching import Example
from webharvest.rules.xpath import select
from webharvest.values.dates import dates_in

_ANCHORS = 8  # the places of an example's rarest value that are looked into
_REACH = 2 * MAX_SPAN  # how many siblings away a value of the same record may stand
_SIBLINGS_READ = 60
_NEARLY_ALL = 0.95
_ALIKE = 0.6
_LEVELS = 4  # from a value up to its record
_CARDS = frozenset({"article", "div", "li", "section", "tr"})
_CELLS = frozenset({"b", "div", "font", "p", "span", "td", "th"})


def listings(example: Example, source: ExamplePage, others: Sequence[Page]) -> list[Listing]:
    """A reading for each place where the example's most telling value stands."""
    example = with_one_paragraph(example, source)
    located = [locations for _, value in source.values(example) if (locations := _in_body(source.locations(value)))]
    if not located:
        return []
    shown = [found for locations in located if (found := [location for location in locations if location.shown])]
    telling = sorted(shown or located, key=_telling, reverse=True)
    placed = _listings(example, source, located, telling[0][0], others)
    # The most telling value may be a heading that several records share, or stand in a part that looks like a record.
    if len(telling) > 1 and len(example.fields) > 1:
        most = max((len(listing.found) for listing in placed), default=0)
        second = _listings(example, source, located, telling[1][0], others)
        if any(location.text_node for location in telling[0]) and all(len(each.records) < 2 for each in placed):
            most -= 1  # a bare text leads to no record, though it may be a part of one
        placed += [other for other in second if other.shared or len(other.found) > most]
    # A group is no record, though it holds all the values, if several of them repeat together inside it.
    grouped = list(filter(_is_grouped, placed))
    return [found for found in placed if not any(_is_group_of(found, inner) for inner in grouped)]


def _is_group_of(outer: Listing, inner: Listing) -> bool:
    """As a box, or as a heading that several of the others follow."""
    is_heading = inner.head in outer.parts[1:] and len(inner.records) >= 2 * len(outer.records)
    return is_heading or outer.head in inner.head.iterancestors()


def _listings(
    example: Example,
    source: ExamplePage,
    located: Sequence[Sequence[Location]],
    first: Location,
    others: Sequence[Page],
) -> list[Listing]:
    # Where a title is cut short in the text, an attribute may have it whole.
    locations = [
        location for found in located if first in found for location in found if location.shown or location.attribute
    ] or [first]
    holders = [
        {above for location in found if location.whole for above in route(None, location.node)} for found in located
    ]

    def distance(location: Location) -> int:
        """From the other values."""
        way = route(None, location.node)
        return sum(above not in holding for holding in holders if holding for above in way)

    ranked = sorted(
        locations, key=lambda location: (not location.shown, not location.whole, distance(location), not location.exact)
    )
    anchors = {holder_of(location): location for location in reversed(ranked)}
    chosen = [location for location in ranked if anchors[holder_of(location)] is location][:_ANCHORS]
    return [_listing(example, source, anchor, others) for anchor in chosen]


def _with_shared(listing: Listing) -> Listing:
    """With the values that the record lacks, if they stand in a heading above it or in a cell of its row or column."""
    source, head = listing.source, listing.head
    # A word in a class, as in `category-food`, gives way to the heading that a reader sees.
    own = {name for name, location in listing.found if _is_meant(location)} or set(dict(listing.found))
    records = set(listing.records) - {head} - headings(listing.records)
    cells, way = {*columns_of(head).values(), *own_column(head, listing.records)}, route(None, head)
    shared = []
    for name, value in source.values(listing.example) if records else ():
        above = [
            location
            for location in (() if name in own else source.locations(value))
            if location.shown
            and (location.whole or len(location.value) >= DISTINCT)
            and (
                not cells.isdisjoint(route(None, location.node)) or _is_above(route(None, location.node), way, records)
            )
        ]
        if above:
            shared.append(
                (name, max(above, key=lambda location: len(set(route(None, location.node)) & {*way, *cells})))
            )
    kept = [each for each in listing.found if each[0] not in dict(shared)]
    if any(_is_message(location, listing, len(dict(kept))) for _, location in shared):
        return listing  # the example is that message, and its writer is named again below it
    return replace(listing, found=(*kept, *shared), shared=frozenset(dict(shared)))


def _is_message(location: Location, listing: Listing, own_fields: int) -> bool:
    """Unlike a list's introduction, it stands in a block like the records, or they have nothing but a name."""
    around = list(outwards(location.node))
    if not is_sentence(location.value) or any(each.tag in (*HEADINGS, "td", "th") for each in around[:2]):
        return False
    look = shape(listing.head)
    return own_fields < 2 or any(resemblance(look, shape(each)) > _ALIKE for each in around[:_LEVELS])


def _is_meant(location: Location) -> bool:
    """Unlike a word, a date is not in a tooltip by chance."""
    return location.shown or location.whole or (location.worded and any(dates_in(location.value, "")))


def _is_grouped(listing: Listing) -> bool:
    own = {location.node for name, location in listing.found if name not in listing.shared}
    names = dict(listing.found).keys() - listing.shared
    # A card may say its details twice, once for small screens.
    sizes = set(Counter(record.getparent() for record in listing.records).values())
    # The paragraphs of one text follow each other, with none of a record's later parts between them.
    paragraphs = (each for each in listing.records if each.tag == "p" or (each.tag == "div" and not len(each)))
    adjacent = {each.getnext() for each in paragraphs if listing.parts[1:]}
    is_repeated = not sizes <= {2} and adjacent.isdisjoint(listing.records)
    return listing.is_complete and min(len(own), len(names)) > len(listing.shared) > 0 and is_repeated


def _is_above(way: Sequence[Element], way_to_head: Sequence[Element], records: set[Element]) -> bool:
    """Whether a way leads to the last block of its kind before the record, and that block holds no record."""
    fork = next(((one, other) for one, other in zip(way, way_to_head, strict=False) if one is not other), None)
    if fork is None or same_cells(*fork) or not records.isdisjoint(fork[0].iter()):
        return False
    step = heading_step(fork[0], [*records, way_to_head[-1]])
    return select(f"preceding-sibling::{step}[1]", fork[1]) == [fork[0]]


def _in_body(locations: Sequence[Location]) -> list[Location]:
    """And not in a quotation, if it shows anywhere else: a reply may quote all of a message."""
    found = [location for location in locations if next(location.node.iterancestors("body"), None) is not None]
    unquoted = [location for location in found if all(above.tag != "blockquote" for above in outwards(location.node))]
    return unquoted if any(location.shown for location in unquoted) else found


def _telling(locations: Sequence[Location]) -> float:
    """A title tells where a record is; a price or a tag, which others share, does not. Nor has each a summary."""
    is_name = any(each.whole and NAMING & {above.tag for above in outwards(each.node, 2)} for each in locations)
    return min(len(locations[0].value) * (1 + is_name), 20 + is_name) / sqrt(len({each.node for each in locations}))


def _listing(example: Example, source: ExamplePage, anchor: Location, others: Sequence[Page]) -> Listing:
    """The innermost repeated element that holds the most of the example's values; else the example on its own."""
    if in_grid := _in_grid(example, source, anchor, others):
        return _with_shared(in_grid)
    levels = list(_levels(example, source, anchor, others))
    wholes = [inner for inner, outer in zip(levels, [*levels[1:], None], strict=False) if not _is_cell(inner, outer)]
    if wholes:
        grouped = filter(_is_grouped, map(_with_shared, wholes[:-1]))
        return completed(next(grouped, None) or _with_shared(max(wholes, key=lambda listing: len(listing.found))))
    nearest = [
        (name, max(locations, key=lambda location: len(route(None, common_ancestor([anchor.node, location.node])))))
        for name, value in source.values(example)
        if (locations := _in_body(source.locations(value)))
    ]
    inner = common_ancestor([holder_of(location) for _, location in nearest])
    named = (above for above in route(None, inner)[:1:-1][:3] if above.tag in _CARDS and source.kinship.names(above))
    head = next(named, inner)
    return Listing(example, source, anchor, (head,), tuple(nearest), (head,))


def _in_grid(example: Example, source: ExamplePage, anchor: Location, others: Sequence[Page]) -> Listing | None:
    """Where a table only lays its records out, they are neither its rows nor its cells."""
    cell = next((each for each in outwards(anchor.node) if each.tag == "td"), None)
    way = [] if cell is None else route(None, cell)[1:-2]
    group = cell_records(way[-1]) if way else None
    if group is None:
        return None
    regions = (Region(source.page, head, group.span, group.downward) for head in group.heads)
    if (region := next((each for each in regions if cell in each.elements), None)) is None:
        return None
    found = tuple((name, location) for name, value in source.values(example) for location in locate(value, region)[:1])
    groups = filter(None, map(cell_records, source.kinship.follow(way, (page.root for page in (source.page, *others)))))
    records = tuple(head for each in groups if replace(each, heads=group.heads) == group for head in each.heads)
    return Listing(example, source, anchor, region.elements, found, records, downward=group.downward)


def _levels(example: Example, source: ExamplePage, anchor: Location, others: Sequence[Page]) -> Iterator[Listing]:
    """From the anchor outward, each ancestor that has siblings with the anchor's like in them."""
    way = route(None, holder_of(anchor))
    kin = source.kinship.follow(way[1:], (page.root for page in (source.page, *others)))
    taken: set[Element] = set()
    for head in way[:1:-1]:
        if head.tag == "tr" and not _are_siblings(kin):  # the example may be the one row in bold
            kin = [*kin, *(row for row in elements("../tr", head) if same_cells(head, row) and row not in kin)]
        if _are_siblings(kin):
            parts, found = _gather(example, source, head, anchor, taken, kin)
            listing = Listing(example, source, anchor, parts, found, ())
            records = heads_among(listing, [_back(record, parts.index(head), parts[0].tag) for record in kin])
            if _are_siblings(records):
                yield replace(listing, records=tuple(records))
                if not _is_simple(listing):
                    taken |= set(kin) - set(parts)
        kin = list(dict.fromkeys(parent for record in kin if (parent := record.getparent()) is not None))


def _are_siblings(records: Sequence[Element]) -> bool:
    """Whether most have a sibling among the others, on the pages that have several.

    One title with two links makes no list of links.
    """
    pages = Counter(record.getroottree().getroot() for record in records)
    families = Counter(record.getparent() for record in records)
    together = sum(count for count in families.values() if count > 1)
    return together > 0 and 2 * together >= sum(count for count in pages.values() if count > 1)


def _is_flat(head: Element, kin: Sequence[Element]) -> bool:
    """Whether its like are the page's one long run, and not a few parts of each of many records."""
    root = head.getroottree().getroot()
    families = Counter(record.getparent() for record in kin if record.getroottree().getroot() is root)
    return families[head.getparent()] > max(2, len(families))


def _gather(
    example: Example,
    source: ExamplePage,
    element: Element,
    anchor: Location,
    taken: set[Element],
    kin: Sequence[Element],
) -> tuple[tuple[Element, ...], tuple[tuple[str, Location], ...]]:
    """The example's values in an element or, failing that, in the nearest siblings; and the siblings so covered."""
    before = list(islice(element.itersiblings(preceding=True), _REACH))
    row = [*reversed(before), element, *islice(element.itersiblings(), _REACH)]
    offsets = {sibling: place - len(before) for place, sibling in enumerate(row)}
    found, covered, onward = [], [0], False
    given = source.values(example)
    is_single = not any(anchor in source.locations(v) and isinstance(example.fields[n], tuple | list) for n, v in given)
    for name, value in given:
        onward |= any(location is anchor for location in source.locations(value))
        near: list[tuple[float, Location]] = [
            (offsets[top], location)
            for location in source.locations_near(value, row)
            for top in (location.node, *location.node.iterancestors())
            if top in offsets
            and taken.isdisjoint(route(top, location.node))
            and not _is_neighbours(location, top, element, anchor)
            and not (offsets[top] < 0 and is_single and _is_rarer(location, top, element, source, kin))
        ]
        if _is_flat(element, kin) and not any(offset == 0 for offset, _ in near):
            near += _between(source.locations(value), element, offsets)
        if near:
            # Fields are mostly typed in the page's order, which settles a tie between the rows above and below.
            # One of several values, such as a tag, may also be a word of the record's text.
            many = isinstance(example.fields[name], tuple | list)
            near.sort(key=lambda at: not at[1].worded)
            offset, location = min(near, key=lambda at: (many and not at[1].whole, abs(at[0]), (at[0] < 0) == onward))
            found.append((name, location))
            covered.append(int(offset))
    return tuple(row[len(before) + min(covered) : len(before) + max(covered) + 1]), tuple(found)


def _is_rarer(
    location: Location, sibling: Element, element: Element, source: ExamplePage, kin: Sequence[Element]
) -> bool:
    """Whether an earlier sibling cannot open each record: it heads several, or has a figure that some lack."""
    if element.tag == "tr" and not set(outwards(location.node)).isdisjoint(columns_of(element).values()):
        return True  # its cell reaches down
    parents = dict.fromkeys(parent for each in (element, *kin) if (parent := each.getparent()) is not None)
    others = [(other, shape(other)) for other in islice(chain.from_iterable(parents), _SIBLINGS_READ)]

    def count(model: Element, rival: Element) -> int:
        ours, theirs = shape(model), shape(rival)
        alike = (look for other, look in others if source.kinship.alike(model, other))
        return sum(model.tag != rival.tag or resemblance(look, ours) > resemblance(look, theirs) for look in alike)

    share = count(sibling, element) / max(count(element, sibling), 1)
    return 0 < share <= (_NEARLY_ALL if is_figure(location) else 2 / 3)


def _between(
    locations: Sequence[Location], element: Element, offsets: Mapping[Element, int]
) -> Iterator[tuple[float, Location]]:
    """The locations in bare text, each half a place after the sibling that it follows."""
    for location in locations:
        if location.text_node is not None and is_bare(location, element):
            before = element_before(location.text_node)
            if before is None or before in offsets:
                yield (min(offsets.values()) - 1 if before is None else offsets[before]) + 0.5, location


def _is_neighbours(location: Location, sibling: Element, element: Element, anchor: Location) -> bool:
    """Whether a value in a sibling belongs to another record, whose price happens to be the one that was typed."""
    if sibling is element or sibling.tag != element.tag:
        return False
    slot = [step.tag for step in route(sibling, location.node)], _places(sibling, location.node)
    anchors = [step.tag for step in route(element, anchor.node)], _places(element, anchor.node)
    return slot != anchors and len(element) == len(sibling) and resemblance(shape(element), shape(sibling)) > _ALIKE


def _places(top: Element, node: Element) -> list[int]:
    way = route(top, node)
    return [parent.index(child) for parent, child in zip([top, *way], way, strict=False)]


def _back(element: Element, offset: int, tag: str) -> Element:
    """The first part of the record in which the element is a later one."""
    earlier = list(islice(element.itersiblings(preceding=True), offset))
    return next((part for part in reversed(earlier) if part.tag == tag), element)


def _is_simple(listing: Listing) -> bool:
    return listing.head.tag in _CELLS and (len(listing.parts) > 1 or len(listing.head.findall(".//*")) < 3)


def _is_cell(inner: Listing, outer: Listing | None) -> bool:
    """The cells of a row look like a list of their own, but every row has as many of them."""
    if outer is None or not _is_simple(inner):
        return inner.head.tag in ("td", "th") and len(inner.parts) > 2  # of a table's only row
    widths = Counter(Counter(record.getparent() for record in inner.records).values())
    return inner.head.tag in ("td", "th") or max(widths.values()) >= 0.6 * widths.total()
