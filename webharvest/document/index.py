"""The text of a region, indexed once for all the values that are looked for in it."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from lxml import etree

from webharvest.document.page import Element
from webharvest.document.visibility import is_unseen


class ShownText:
    """The text nodes, run together, so that a value is found across any markup that cuts it."""

    def __init__(self, elements: Sequence[Element]) -> None:
        pieces = [piece for top in elements for piece in _pieces(top)]
        self.pieces = [text for text, _ in pieces]
        self.text = "".join(self.pieces)
        self._holders = [holder for _, holder in pieces]
        self._starts = [0, *accumulate(map(len, self.pieces))]

    def around(self, start: int, end: int) -> Element | None:
        """The innermost element that holds all of a stretch of the text."""
        first, last = (self._holders[bisect_right(self._starts, offset) - 1] for offset in (start, end - 1))
        if first is last:
            return first
        above = {first, *first.iterancestors()}
        return next((element for element in (last, *last.iterancestors()) if element in above), None)


def _pieces(region: Element) -> list[tuple[str, Element]]:
    """An unseen part comes after the text that it interrupts. It may hold a value of its own."""
    pieces = []
    tops = [region]
    for top in tops:
        pieces += [("\n", top)] * (top is not region)
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                if element.tail and element is not top:
                    pieces.append((element.tail, element.getparent()))
            elif element.tag in ("script", "style"):
                walk.skip_subtree()
            elif element is not top and is_unseen(element):
                tops.append(element)
                walk.skip_subtree()
            elif element.text:
                pieces.append((element.text, element))
    return pieces
