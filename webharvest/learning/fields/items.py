"""Candidates for a list whose items are not one run of like nodes: they share a text, or are the lines of a block."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from webharvest.document.page import Element
from webharvest.document.text import BLOCKS, outwards, text_of
from webharvest.learning.annotation import Annotation, Location
from webharvest.learning.examples.locate import locate
from webharvest.learning.examples.passages import letters
from webharvest.learning.groups import spread
from webharvest.learning.markup.regions import common_ancestor, route
from webharvest.learning.markup.steps import steps

_PROBES = 4
_MAX_EXCLUSIONS = 4


def item_places(annotation: Annotation) -> Iterator[Location]:
    """The first item may be a heading, unlike the rest. So a later one suggests rules too, and so does their block."""
    yield from annotation.places
    if len(annotation.values) < 2:
        return
    probes = [locate(value, annotation.record) for value in spread(annotation.values[:0:-1], _PROBES)]
    yield from (replace(location, exact=True) for location in probes[len(probes) // 2])
    shown = [nodes for locations in probes if (nodes := [location.node for location in locations if location.shown])]
    blocks = (_block(location.node, shown) for location in annotation.places[:_PROBES] if location.shown)
    for block in dict.fromkeys(blocks):
        # With one group of items in the example, the block that would hold several is further out.
        is_group = block.tag in ("ol", "ul") and block not in annotation.record.elements
        for holder in outwards(block, int(is_group)):
            head, is_lines, _ = (text := text_of(holder)).partition("\n")
            if is_lines and holder.tag not in ("body", "html"):
                yield Location(holder, "text", text, 0, len(head), exact=True, lines=True)


def foreign_parts(block: Element, values: Sequence[object]) -> tuple[str, ...]:
    """XPaths to the parts of a block that show no item, by names that no part with an item has."""
    items = [item for value in values if (item := letters(str(value)))]
    parts = {part: text for part in block.iterdescendants(*BLOCKS) if (text := letters(text_of(part)))}
    wanted = {part for part, text in parts.items() if any(item in text or text in item for item in items)}
    in_use = {step.xpath for part in wanted for step in steps(part)}
    found: dict[Element, str] = {}
    for part in parts:
        if part not in wanted and found.keys().isdisjoint(part.iterancestors()):
            names = (step.xpath for step in steps(part) if step.xpath not in in_use and "@id=" not in step.xpath)
            if name := next(names, None):
                found[part] = f".//{name}"
    return tuple(dict.fromkeys(found.values()))[:_MAX_EXCLUSIONS]


def _block(first: Element, others: Sequence[Sequence[Element]]) -> Element:
    """The innermost element that holds the first item and one place of each other."""
    around = (max((common_ancestor([first, node]) for node in nodes), key=_depth) for nodes in others)
    return min(around, key=_depth, default=first)


def _depth(element: Element) -> int:
    return len(route(None, element))
