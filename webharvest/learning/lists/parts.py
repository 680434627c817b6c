"""Paths from a record's first element to its later siblings, its column, and the headings that it shares."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from webharvest.document.grid import column_of
from webharvest.document.page import Element
from webharvest.document.text import STOPS, text_of
from webharvest.learning.annotation import Annotation, Location
from webharvest.learning.examples.locate import places_of
from webharvest.learning.lists.listings import element_before, is_figure
from webharvest.learning.markup.grids import MAX_SPAN
from webharvest.learning.markup.regions import common_ancestor, route, within
from webharvest.learning.markup.selection import elements, holds, predicates, record_step, telling
from webharvest.learning.markup.steps import literal
from webharvest.rules.xpath import select

_NEXT = "following-sibling::*[1]"
_TEXT = "node()[1]/self::text()"
_LABEL = re.compile(r"\w+(?: \w+)? ?[:：]")
_TWO_WORDS = re.compile(r"\w+ \w+ ")
_FEW = 3


def hop_to(parts: Sequence[Element], offset: int, heads: Sequence[Element]) -> str:
    """An XPath from a head to its own part like `parts`, the first of which lies `offset` siblings after its head.

    It never passes the next head, so a record that lacks the part takes nothing from its neighbour.
    """
    known = set(heads)
    tails = [_tail(head, known) for head in heads]
    later = [part for tail in tails for part in tail]
    is_head = _test(heads, later)
    is_part = _test(parts, [], record_step(parts, []))
    alike = [part for part in later if holds(f"self::{is_part}", part)]
    tests = template_tests(alike, len(heads)) if parts[0].tag == "p" else []
    labels = [test for test in tests if all(holds(test, part) for part in parts)]
    if labels and not all(holds(labels[0], part) for part in alike):
        is_part += f"[{labels[0]}]"
    elif all(map(text_of, parts)) and any(not text_of(part) and part.tag == "p" for part in alike):  # a picture's
        is_part += "[normalize-space()]"
    guard = f"[not(self::{is_head})]" if any(holds(f"self::{is_part}", head) for head in heads) else ""
    after = (part for head in heads for part in islice(head.itersiblings(), MAX_SPAN) if part not in known)
    guard += "[not(is-pager())]" * any(holds(f"self::{is_part}[is-pager()]", part) for part in after)
    places = [[place for place, part in enumerate(tail, 1) if holds(f"self::{is_part}", part)] for tail in tails]
    before = islice(parts[0].itersiblings(preceding=True), offset - 1)
    is_first = parts[0].tag == "p" and not any(holds(f"self::{is_part}", part) for part in before)
    if (is_first or all(len(found) <= 1 for found in places)) and {found[0] for found in places if found} != {1}:
        return f"following-sibling::*[self::{is_head} or self::{is_part}][1]/self::{is_part}{guard}"
    return f"{_NEXT}[not(self::{is_head})]/" * (offset - 1) + f"{_NEXT}/self::{is_part}{guard}"


def template_tests(paragraphs: Iterable[Element], records: int) -> list[str]:
    """For the lines that many records have, whole or by their opening: "Read more", "Price: £3", "Posted by Ann"."""

    def test_for(text: str) -> str:
        opening = _LABEL.match(text) or (not text.endswith(STOPS) and _TWO_WORDS.match(text))
        return f"starts-with(normalize-space(), {literal(opening[0])})" if opening else text_test(text)

    counts = Counter(map(test_for, filter(None, map(text_of, paragraphs))))
    return [test for test, count in counts.items() if count >= max(_FEW, records / 2)]


def text_test(text: str) -> str:
    return f"normalize-space()={literal(text)}"


def hop_to_text(text: str, parts: Sequence[Element], heads: Sequence[Element]) -> str:
    """An XPath from a head to the bare text after one of its record's parts, or else just before itself."""
    before = element_before(text)
    if before is None or before not in parts:
        return f"preceding-sibling::{_TEXT}"
    offset = parts.index(before)
    return f"{hop_to([before], offset, heads)}/following-sibling::{_TEXT}" if offset else f"following-sibling::{_TEXT}"


def hop_up(location: Location, head: Element, heads: Sequence[Element]) -> str:
    """An XPath from a head to the nearest earlier block like the one that holds a location."""
    top = common_ancestor([location.node, head])
    block, (start, *below) = route(top, location.node)[0], route(top, head)
    step = heading_step(block, heads)
    if not below and is_figure(location):  # it is this record's alone, and the next one may have none
        return f"preceding-sibling::*[{top.index(start) - top.index(block)}]/self::{step}"
    return "../" * len(below) + f"preceding-sibling::{step}[1]"


def heading_step(block: Element, heads: Sequence[Element]) -> str:
    """What tells a block that heads records from its siblings that are or hold records."""
    holding = {above for head in heads for above in route(None, head)}
    return _test([block], [sibling for sibling in block.itersiblings() if sibling in holding])


def _tail(head: Element, heads: set[Element]) -> list[Element]:
    tail: list[Element] = []
    for sibling in islice(head.itersiblings(), 2 * MAX_SPAN):
        if sibling in heads:
            return tail
        tail.append(sibling)
    return tail[:1]  # what else follows the last record may be a pager


def _test(wanted: Sequence[Element], others: Sequence[Element], step: str = "") -> str:
    step = step or record_step(wanted, [])
    return step + predicates(telling(wanted, [other for other in others if holds(f"self::{step}", other)]))


def own_column(head: Element, heads: Sequence[Element]) -> list[Element]:
    """The other cells of a record's column, if its table has a record in each column and no further rows of them."""
    cells = [cell for cell in column_of(head) if cell is not head] if head.tag in ("td", "th") else []
    return cells if cells and set(cells).isdisjoint(heads) else []


def hop_in_column(location: Location, head: Element, heads: Sequence[Element]) -> str:
    """An XPath from a head to the cell of its column that holds a location, by its row's label if it has one."""
    cell = next((cell for cell in own_column(head, heads) if within(location.node, cell)), None)
    if cell is None:
        return ""
    [label] = select("normalize-space(../*[1])", cell)
    is_labelled = label and elements("../*", head)[0] not in heads
    test = f"normalize-space(../*[1])={literal(str(label))}" if is_labelled else column_of(head).index(cell) + 1
    return f"column()[{test}]"


def hop_down(annotations: Sequence[Annotation]) -> str:
    """An XPath from the first of a record's cells, which stand under one another, to the one that holds a field."""
    places = ((place, each.record.elements) for each in annotations for place in places_of(each)[:1])
    rows = next((rows for place, cells in places for rows, cell in enumerate(cells) if within(place.node, cell)), 0)
    return f"below({rows})" if rows else ""
