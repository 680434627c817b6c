"""Alignment: the cells of many regions that one XPath, or one label, picks out."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from webharvest.document.page import Element
from webharvest.learning.discovery.cells import OPENING_LABEL, Cell, Form
from webharvest.learning.discovery.survey import Outline, Survey
from webharvest.learning.markup.steps import GENERATED, UNNAMED, Step, literal, steps, tag_test

Hooks: TypeAlias = Mapping[Element, Sequence[Step]]
"""The ways to name each element."""

# What a path costs beyond its steps' own costs.
_CHILD = 0.12
_POSITION = 0.2
_CROWDED = 0.35  # the name fits others too, and only coming first tells the cell

_ANCHORS = 3
_MAX_CHAIN = 24
_PATHS = 3  # for the same cells, in case the best proves wrong when it is run
_ADDRESS_START = re.compile(r"(?:\w+://)?[^/?]*(?:/[^/?]*/|[^?]*\?\w+=)")
_UNNAMING = frozenset({"href", "src", "title", "alt", "style", "onclick"})


class Key(NamedTuple):
    """A path, or the label from which one can be made."""

    path: str
    form: Form
    label: str = ""


@dataclass(frozen=True, eq=False)
class Slot:
    """A place that many regions have, and what each of them holds there."""

    key: Key
    cells: Mapping[int, Cell]
    regions: int
    cost: float

    @property
    def coverage(self) -> float:
        return len(self.cells) / self.regions

    @property
    def is_named(self) -> bool:
        """Whether a label, a class or an attribute finds it, and not its tag or its position."""
        return bool(self.key.label) or self.key.path.endswith(("')]", "']"))

    @cached_property
    def places(self) -> frozenset[tuple[int, int, int]]:
        """Each cell's region and range of pieces."""
        return frozenset((index, cell.start, cell.end) for index, cell in self.cells.items())

    @cached_property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells.values()]

    @cached_property
    def variety(self) -> float:
        return len(set(self.texts)) / len(self.texts)

    @cached_property
    def size(self) -> float:
        return sum(cell.size for cell in self.cells.values()) / len(self.cells)

    @cached_property
    def is_value(self) -> bool:
        return 2 * sum(cell.form is Form.CONTAINER for cell in self.cells.values()) < len(self.cells)

    @cached_property
    def _labels(self) -> Counter[str]:
        return Counter(cell.label for cell in self.cells.values())

    @property
    def label(self) -> str:
        label, count = self._labels.most_common(1)[0]
        return self.key.label or (label if count >= 0.7 * len(self.cells) else "")

    @property
    def mixes_labels(self) -> bool:
        """The third row of a table of specifications is not the same field on every page."""
        labels = [count for label, count in self._labels.items() if label]
        return not self.key.label and len(labels) > 1 and sum(labels) > len(self.cells) / 4

    @cached_property
    def sample(self) -> list[Cell]:
        """A few cells from all over the slot, for tests that are too slow to run on each."""
        cells = list(self.cells.values())
        return cells[:: max(1, len(cells) // 8)]


class Alignment:
    def __init__(self, surveys: Sequence[Survey]) -> None:
        self._finders = [_Finder(each.outline, hooks) for each, hooks in zip(surveys, _hooks(surveys), strict=True)]

    def slots(self, cells: Iterable[tuple[int, Cell]], enough: float) -> list[Slot]:
        """Each cell is entered under several keys. A key that `enough` regions have is a slot. Slots may overlap."""
        found: dict[Key, dict[int, Cell]] = defaultdict(dict)
        costs: dict[Key, float] = defaultdict(float)
        for index, cell in cells:
            for key, cost in _keys(cell, self._finders[index]):
                if found[key].setdefault(index, cell) is cell:
                    costs[key] += cost
        regions = len(self._finders)
        slots = [Slot(key, held, regions, costs[key] / len(held)) for key, held in found.items() if len(held) >= enough]
        slots.sort(key=lambda slot: (round(slot.cost, 2), len(slot.key.path), slot.key.path))
        same: dict[tuple[Cell, ...], list[Slot]] = defaultdict(list)
        for slot in slots:
            same[*slot.cells.values()].append(slot)
        return [slot for slot in slots if slot in same[*slot.cells.values()][:_PATHS]]


def _keys(cell: Cell, finder: "_Finder") -> Iterator[tuple[Key, float]]:
    form = Form.VALUE if cell.form is Form.CONTAINER else cell.form
    is_text = isinstance(cell.nodes[0], str)
    if cell.label:
        yield Key("", form, cell.label), 0
    if form is Form.VALUE and cell.end - cell.start == 1 and (label := OPENING_LABEL.match(cell.text)):
        yield Key(f".//text()[starts-with(normalize-space(), {literal(label[0])})]", form, label[0]), 0.05
    for path in finder.paths(cell.anchor):
        yield Key(path.xpath + cell.step, form), path.cost + _CHILD * is_text


def _hooks(surveys: Sequence[Survey]) -> list[Hooks]:
    """The best few names of each element, among those that say what it is or that other regions use too."""
    known: dict[tuple[object, ...], list[Step]] = {}
    looks, counts = [], Counter[str]()
    for survey in surveys:
        look_of = {}
        for element in survey.outline.elements:
            look = look_of[element] = _look(element)
            if look not in known:
                known[look] = steps(element)
        counts.update({step.xpath for look in set(look_of.values()) for step in known[look]})
        looks.append(look_of)
    enough = min(len(surveys), 2)
    common = {
        look: [step for step in found if step.is_named or counts[step.xpath] >= enough] for look, found in known.items()
    }
    return [{element: common[look] for element, look in look_of.items()} for look_of in looks]


def _look(element: Element) -> tuple[object, ...]:
    """Equal for elements that have the same names. Of an address, only the start names anything."""
    start = _ADDRESS_START.match(element.get("href", "")) if element.tag == "a" else None
    return element.tag, start and start[0], *(item for item in element.items() if item[0] not in _UNNAMING)


class _Finder:
    """Paths whose first match in one region is a given element, found without running any."""

    def __init__(self, outline: Outline, hooks: Hooks) -> None:
        self._outline, self._hooks = outline, hooks
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, element in enumerate(outline.elements):
            for step in hooks[element]:
                self._holders[step.xpath].append(place)
        self._scopes: dict[Element, list[tuple[Element, Step]]] = {}
        self._chains: dict[Element, list[tuple[Step, int]]] = {}
        self._paths: dict[Element, list[Step]] = {}
        self._steps: dict[Element, Step] = {}
        for offset, top in enumerate(outline.region.elements):
            start = Step(f"following-sibling::*[{offset}]" if offset else ".", UNNAMED * outline.region.is_page)
            self._scopes[top], self._chains[top], self._paths[top] = (
                [(top, start._replace(cost=0))],
                [(start, 0)],
                [start],
            )

    def paths(self, element: Element) -> list[Step]:
        line = []
        while element not in self._paths:
            line.append(element)
            element = element.getparent()  # type: ignore[assignment]
        for child in reversed(line):
            self._descend(element, child)
            element = child
        return self._paths[element]

    def _descend(self, parent: Element, child: Element) -> None:
        """An element is found by name within the region or a named ancestor, or by position from either."""
        scopes = self._scopes[parent]
        named = [path for scope in scopes for path in self._by_name(child, *scope)]
        step = self._by_position(parent, child)
        chains = [
            (Step(path.xpath + step.xpath, path.cost + step.cost), steps + 1)
            for path, steps in self._chains[parent]
            if steps < _MAX_CHAIN
        ]
        self._paths[child] = named + [path for path, _ in chains]
        # In a list, an optional link or badge often comes before the title.
        if not self._outline.region.is_page and next(child.itersiblings(child.tag), None) is None:
            last = Step(f"/{tag_test(child)}[last()]", _CHILD + _POSITION)
            self._paths[child] += [Step(a.xpath + last.xpath, a.cost + last.cost) for a, _ in self._chains[parent][:1]]
        best = sorted((path for path in named if path.xpath.count("//") <= 2), key=lambda path: path.cost)
        anchors = [path for path in best if path.xpath.count("//") == 1 and path.cost <= GENERATED][:1]
        self._scopes[child] = [scopes[0], *[*scopes[1:], *((child, path) for path in anchors)][-_ANCHORS:]]
        self._chains[child] = sorted([*chains, *((path, 0) for path in best[:2])], key=lambda chain: chain[0].cost)[:3]

    def _by_name(self, element: Element, scope: Element, above: Step) -> Iterator[Step]:
        extents = self._outline.extents
        _, _, first, last = extents[scope]
        place, offered = extents[element].first, 0
        for step in self._hooks[element]:
            holders = self._holders[step.xpath]
            index = bisect_right(holders, first)
            if holders[index] == place:
                is_crowded = index + 1 < len(holders) and holders[index + 1] < last
                yield Step(f"{above.xpath}//{step.xpath}", above.cost + step.cost + _CROWDED * is_crowded)
                if (offered := offered + 1) == 3:
                    return

    def _by_position(self, parent: Element, child: Element) -> Step:
        if child not in self._steps:
            seen = Counter[str]()
            for sibling in parent:
                seen[sibling.tag] += 1
                position = seen[sibling.tag]
                self._steps[sibling] = Step(f"/{tag_test(sibling)}[{position}]", _CHILD + _POSITION * (position > 1))
        return self._steps[child]
