"""The ancestors of a node under which a path may look for it."""

from collections.abc import Sequence

from webharvest.document.page import Element
from webharvest.learning.markup.steps import UNNAMED, Step, steps

_MAX_ANCHORS = 5


def anchors_in(line: Sequence[Element]) -> list[tuple[int, Step]]:
    """The names of the nearest ancestors that have any; above those, of the heading's block and the nearest id."""
    anchors: list[tuple[int, Step]] = []
    count = 0
    block = heading_block(line)
    for depth in range(len(line) - 2, 0, -1):
        names = [step for step in steps(line[depth]) if step.cost != UNNAMED or depth == len(line) - 2][:2]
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
