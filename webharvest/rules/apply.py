"""The steps of a rule on a page: gate, region, path, source, expression."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from math import inf
from time import thread_time
from typing import NamedTuple

from webharvest.document.page import Element, Page
from webharvest.document.roles import is_hidden, is_masked
from webharvest.document.state import code_of, state_tree
from webharvest.document.text import BLOCKS, Node, holder, joined_text, outwards, text_of
from webharvest.document.visibility import hides, is_understudy, stands_for_folded
from webharvest.rows import FieldType
from webharvest.rules.expression import spans
from webharvest.rules.rule import BROWSER, FieldRule, Rule
from webharvest.rules.sources import strings_of, wording
from webharvest.rules.subpages import has_ending
from webharvest.rules.threads import Thread
from webharvest.rules.xpath import evaluate, select
from webharvest.values.links import read_link
from webharvest.values.money import currencies_near, find_amount

# Nodes that nest in one another each offer the same text again, up to 2048 times over.
_SECONDS_FOR_SOURCES = 2
_SOURCES_A_CHECK = 8
_PRICE_DEPTH = 3  # how far inside its block a price may lie
_RANGE_PARTS = 8  # elements
_RANGE_TAIL = 40  # characters
_LINE_ENDS = BLOCKS | {"meta", "script", "td", "th"}


class Source(NamedTuple):
    """A string that a field's expression runs on, and the nodes that it was read from."""

    string: str
    nodes: Sequence[Node]
    left_out: Collection[Element] = ()


class Hit(NamedTuple):
    """A value as the page words it, and its place in its source."""

    text: str
    source: Source
    start: int
    end: int


def root_of(rule: Rule, page: Page) -> Element:
    return page.root if rule.parser == BROWSER else page.libxml2_root


def admits(rule: Rule, page: Page) -> bool:
    return (not rule.subpage or has_ending(page, rule.subpage)) and bool(evaluate(rule.gate, root_of(rule, page)))


def regions(rule: Rule, page: Page, parent: Element | None = None) -> list[Element]:
    """`parent` is the region of the record that the rule's records belong to."""
    tops = [root_of(rule, page) if parent is None else parent]
    if rule.json:
        tops = [tree for node in select(rule.json, tops[0]) if (tree := state_tree(code_of(node))) is not None]
    if not rule.is_list:
        return tops[:1]
    return [node for top in tops for node in select(rule.region, top) if not isinstance(node, str)]


def read_address(rule: Rule, region: Element, page: Page) -> str | None:
    for node in select(rule.address, region) if rule.address else ():
        href = node if isinstance(node, str) else node.get("href", "")
        if href.strip():
            return read_link(href, page)
    return None


def read_field(field: FieldRule, region: Element, page: Page) -> str | list[str] | None:
    """The value as the page words it; None if the region has none, also for a list."""
    try:
        return worded(field, hits(field, region))
    except TimeoutError:
        return None


def worded(field: FieldRule, found: Sequence[Hit]) -> str | list[str] | None:
    if not found:
        return None
    return [hit.text for hit in found] if field.many else found[0].text


def hits(field: FieldRule, region: Element, thread: Thread | None = None) -> list[Hit]:
    """Each value of a list, or else the first one. Raises TimeoutError if the expression had to be given up."""
    found = islice(hits_in(field, sources(field, region, thread)), None if field.many else 1)
    return list(map(with_high_end, found) if field.convention.ranges else found)


def with_high_end(price: Hit) -> Hit:
    """A rule may read only the low end of a range. The rest of it then follows on the same line."""
    node = price.source.nodes[0]
    around = outwards(node, _PRICE_DEPTH)
    inline = len(list(takewhile(lambda element: element.tag not in _LINE_ENDS, around)))
    texts = (text_of(box) for box in around[not isinstance(node, str) : inline + 1] if len(box) <= _RANGE_PARTS)
    for text in chain([price.source.string], texts):
        rest = text.partition(price.text)[2].partition("\n")[0]
        amount = find_amount(price.text + rest) if len(rest) < _RANGE_TAIL and any(map(str.isdigit, rest)) else None
        # In "£20 - 250 g" no second price follows.
        if amount and amount.high and (not amount.words or currencies_near(rest)):
            return price._replace(text=price.text + rest)
    return price


def hits_in(field: FieldRule, sources: Iterable[Source]) -> Iterator[Hit]:
    deadline = inf
    for count, source in enumerate(sources, 1):
        if count % _SOURCES_A_CHECK == 0:
            deadline = min(deadline, thread_time() + _SECONDS_FOR_SOURCES)
            if thread_time() > deadline:
                raise TimeoutError
        for start, end in spans(field.concept, source.string):
            if (text := wording(source.string[start:end], field.source)) and not is_masked(text):
                yield Hit(text, source, start, end)


def sources(field: FieldRule, region: Element, thread: Thread | None = None) -> Iterator[Source]:
    nodes = select(field.path, region)
    if thread and (inner := thread.inside(region)):
        return sources_of(field, thread.own(nodes, region), inner)
    return sources_of(field, nodes)


def sources_of(field: FieldRule, nodes: Sequence[Node], others: Collection[Element] = ()) -> Iterator[Source]:
    """`others` are records of their own, whose text is no part of these nodes'."""
    if field.join:
        groups: Iterable[Sequence[Node]] = [outermost(nodes)] if nodes else []
    else:
        in_order = nodes if field.many or field.unseen or field.source != "text" else _in_sight(field, nodes)
        groups = ([node] for node in in_order)
    for group in groups:
        left_out = excluded(field, group).union(others) if field.exclude else others
        strings = _strings(field, group, left_out)
        yield from (Source(string, group, left_out) for string in (["\n\n".join(strings)] if field.join else strings))


def excluded(field: FieldRule, nodes: Sequence[Node]) -> set[Element]:
    elements = [node for node in nodes if not isinstance(node, str)]
    parts = (part for path in field.exclude for element in elements for part in select(path, element))
    return {part for part in parts if not isinstance(part, str)}


def outermost(nodes: Sequence[Node]) -> list[Node]:
    """Without the elements that lie inside another of the nodes, whose text would be read twice."""
    covered = {node: True for node in nodes if not isinstance(node, str)}

    def is_inside(element: Element) -> bool:
        unknown = list(takewhile(lambda ancestor: ancestor not in covered, element.iterancestors()))
        above = (unknown[-1] if unknown else element).getparent()
        inside = above is not None and covered[above]
        covered.update(dict.fromkeys(unknown, inside))
        return inside

    return [node for node in nodes if isinstance(node, str) or not is_inside(node)]


def _in_sight(field: FieldRule, nodes: Sequence[Node]) -> Iterator[Node]:
    """A node that is hidden comes last, and not at all if another shows in its place."""
    if field.concept.type is FieldType.MONEY:
        # A shop keeps each variant's prices in a block, and shows one of the blocks.
        nodes = [node for node in nodes if not any(map(is_understudy, outwards(node, _PRICE_DEPTH)[1:]))]
    hidden = []
    for node in nodes:
        if len(nodes) > 1 and not isinstance(node, str) and stands_for_folded(node):
            continue
        if not (is_hidden(node) if len(nodes) > 1 else not isinstance(node, str) and hides(node)):
            yield node
        elif (element := holder(node)) is not None and not is_understudy(element):
            hidden.append(node)
    yield from hidden


def _strings(field: FieldRule, nodes: Sequence[Node], left_out: Collection[Element]) -> list[str]:
    if field.source == "text" and (field.join or left_out or field.unseen):
        return [joined_text([node for node in nodes if node not in left_out], left_out, unseen=field.unseen)]
    return [string for node in nodes for string in strings_of(node, field.source)]
