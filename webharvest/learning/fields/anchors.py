"""The ancestors of a node under which a path may look for it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from webharvest.document.page import Element
from webharvest.learning.annotation import Region
from webharvest.learning.markup.regions import route
from webharvest.learning.markup.selection import holds
from webharvest.learning.markup.steps import BARE, PathStep, steps
from webharvest.rules.rule import FieldRule
from webharvest.rules.xpath import select

_MAX_ANCHORS = 5


def anchors_in(line: Sequence[Element]) -> list[tuple[int, PathStep]]:
    """The names of the nearest ancestors that have any; above those, of the heading's block and the nearest id."""
    anchors: list[tuple[int, PathStep]] = []
    count = 0
    block = heading_block(line)
    for depth in range(len(line) - 2, 0, -1):
        names = [step for step in steps(line[depth]) if step.traits != BARE or depth == len(line) - 2][:2]
        count += bool(names)
        if depth == block:
            anchors += [(depth, step) for step in names]
            continue
        if count > _MAX_ANCHORS:
            names = [step for step in names if step.is_named and "[@id=" in step.xpath]
        anchors += [(depth, step) for step in names]
        if count > _MAX_ANCHORS and names:
            break
    return anchors


def heading_block(line: Sequence[Element]) -> int | None:
    """The depth of the nearest ancestor that holds the page's heading too. Related items lie outside it."""
    heading = line[0].find(".//h1")
    around = set() if heading is None else set(heading.iterancestors())
    return max((depth for depth, element in enumerate(line) if element in around), default=None)


def before_next_post(rule: FieldRule, node: Element, regions: Iterable[Region]) -> FieldRule:
    """A page may go on with further posts, each in a block like the one that holds the heading and this node."""
    line = route(None, node)
    depth = heading_block(line)
    if depth is None or depth < 2 or " | " in rule.path or rule.path == ".":
        return rule
    block = steps(line[depth])[0]
    is_later = f"ancestor::{block.xpath}[preceding::{block.xpath}[.//h1]]"
    if not block.is_named or holds(is_later, node):
        return rule
    narrowed = f"{rule.path}[not({is_later})]"
    roots = (region.element for region in regions if region.is_page)
    going_on = [root for root in roots if select(f"{rule.path}[{is_later}]", root)]
    return replace(rule, path=narrowed) if going_on and all(select(narrowed, root) for root in going_on) else rule
