"""Records that lie inside one another, as replies do, or results whose tags were never closed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, takewhile

from webharvest.document.page import Element
from webharvest.document.text import BLOCKS, Node, holder, outwards

_NEVER_REPLIES = ("option", "tr")
_INDENT = re.compile(r"(?:(?:margin|padding)-(?:left|inline-start)|--(?:depth|level|indent))\s*:\s*(\d{1,4}(?:\.\d+)?)")
_INDENT_CLASS = re.compile(
    r"(?<!\S)(?:(?:\S*[-_])?(?:depth|indent|nest(?:ed|ing)?)|(?:(?:comment|reply)[-_]+)?level|m[ls])"
    r"[-_]?(\d{1,3})(?!\S)"
)
_REPLY_CLASS = re.compile(r"(?<!\S)(?!has|no|with|can)(?:\S*[-_])?(?:reply|child|nested|indented)(?!\S)")
_INDENT_ATTRIBUTES = ("data-depth", "data-level", "data-indent", "depth", "indent", "aria-level")
_SPACERS = 6  # the first elements of a record, one of which may push the rest aside


class Thread:
    """Each node belongs to the innermost record that holds it."""

    def __init__(self, records: Sequence[Element]) -> None:
        """They come in document order."""
        self._owners: dict[Element, Element] = {}
        self._depths: dict[Element, int] = {}
        self._inner: dict[Element, set[Element]] = defaultdict(set)
        for record, outer in outer_records(records):
            self._depths[record] = 0 if outer is None else self._depths[outer] + 1
            if outer is not None:
                self._inner[outer].add(record)
        for record in (record for record, depth in self._depths.items() if not depth and record in self._inner):
            for element in record.iter():
                self._owners[element] = element if element in self._depths else self._owners[element.getparent()]  # type: ignore[index]

    def inside(self, record: Element) -> Collection[Element]:
        """The records that lie directly in it."""
        return self._inner.get(record, ())

    def own(self, nodes: Iterable[Node], record: Element) -> list[Node]:
        depth = self._depths.get(record, 0)
        owners = ((node, self._owners.get(holder(node))) for node in nodes)  # type: ignore[arg-type]
        return [node for node, owner in owners if owner is None or self._depths[owner] <= depth]


def outer_records(records: Sequence[Element]) -> Iterator[tuple[Element, Element | None]]:
    """Each record, with the nearest other one that holds it."""
    nearest: dict[Element, Element | None] = {record: record for record in records}
    for record in records:
        way = []
        above = record.getparent()
        while above is not None and above not in nearest:
            way.append(above)
            above = above.getparent()
        outer = None if above is None else nearest[above]
        nearest.update(dict.fromkeys(way, outer))
        yield record, outer


def answered(records: Sequence[Element]) -> list[int | None]:
    """For each record, the index of the one that it answers: the last before it that it is set in or indented under."""
    indents = list(map(indent_of, records))
    depths: dict[Element | None, int] = {None: 0}
    answers: list[int | None] = []
    open_ones: list[int] = []

    def is_reply(index: int, earlier: int) -> bool:
        levels = _depth(records[index], depths) - _depth(records[earlier], depths)
        return _is_under(records[index], records[earlier], levels) if levels else indents[index] > indents[earlier]

    for index in range(len(records)):
        while open_ones and not is_reply(index, open_ones[-1]):
            open_ones.pop()
        answers.append(open_ones[-1] if open_ones else None)
        open_ones.append(index)
    return answers


def indent_of(record: Element) -> float:
    """How far a flat list sets a record in, by a class, a style or an attribute, in any unit."""
    if record.tag not in BLOCKS:  # buttons in a row have margins too
        return 0
    outer = outwards(record, 1)
    classes = " ".join(element.get("class", "") for element in outer)
    sizes = [*_INDENT_CLASS.findall(classes), len(_REPLY_CLASS.findall(classes))]
    spacers = takewhile(lambda inner: not (inner.text or "").strip(), islice(record.iter(), 1, _SPACERS))
    for element in (element for element in (*outer, *spacers) if element.attrib):
        sizes += _INDENT.findall(element.get("style", ""))
        sizes += (size for name in _INDENT_ATTRIBUTES if (size := element.get(name, "")).isdecimal())
    return sum(map(float, sizes))


def _is_under(record: Element, earlier: Element, levels: int) -> bool:
    above: Element | None = record
    for _ in range(levels + 1):
        above = None if above is None else above.getparent()
    return levels > 0 and record.tag not in _NEVER_REPLIES and above is earlier.getparent()


def _depth(element: Element, depths: dict[Element | None, int]) -> int:
    way = []
    above: Element | None = element
    while above is not None and above not in depths:
        way.append(above)
        above = above.getparent()
    depths.update((each, depths[above] + steps) for steps, each in enumerate(reversed(way), 1))
    return depths[element]
