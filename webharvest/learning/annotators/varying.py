"""What differs between a template's pages, or between a list's records, is data. A slot is one place of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from math import sqrt
from statistics import fmean, median
from typing import TypeAlias
from urllib.parse import unquote

from webharvest.document.labels import label_of
from webharvest.document.page import Element
from webharvest.document.text import outwards
from webharvest.document.tree import neighbours_of
from webharvest.document.vocabulary import words
from webharvest.learning.annotators.cells import Cell, Form, Mention
from webharvest.learning.annotators.names import given_names, header
from webharvest.learning.annotators.outline import MOST, PROSE, length
from webharvest.learning.annotators.record import Record
from webharvest.learning.examples.passages import letters
from webharvest.learning.groups import spread
from webharvest.learning.markup.destinations import leads_home, leads_nowhere
from webharvest.learning.markup.regions import common_ancestor
from webharvest.learning.markup.steps import BARE, steps
from webharvest.urls import host_of

_Key: TypeAlias = tuple[Hashable, ...]
_Look: TypeAlias = frozenset[str]

_MIN_COVERAGE = 0.2
_MAX_CELLS = 1200  # of a record
ENOUGH_PAGES = 6
_ANCHORS = 3
_NEAR = 2  # values
_LONG_ITEM = 25  # links that are longer on average are teasers


@dataclass(frozen=True, eq=False)
class Slot:
    values: Mapping[Record, Mention]
    records: int
    looseness: float
    """How far it rests on positions, which slide, rather than on a label or a name."""
    is_labelled: bool

    @property
    def coverage(self) -> float:
        return len(self.values) / self.records

    @cached_property
    def sample(self) -> list[Mention]:
        return spread(list(self.values.values()), 8)

    @cached_property
    def texts(self) -> list[str]:
        return [value.text for value in self.values.values()]

    @cached_property
    def size(self) -> float:
        return fmean(map(length, self.texts))

    @cached_property
    def names(self) -> list[str]:
        return list(given_names(self.sample))

    @cached_property
    def worth(self) -> float:
        """Most records have it, it varies, the page names it, it stands near the title, and it is no call to act."""
        cells = [(record, value.cell) for record, value in self.values.items() if value.cell]
        is_named = bool(self.names) or cells[0][1].anchor.tag == "h1"
        reach = 200 if self.is_labelled else 30 if is_named else 15
        distance = median(record.distance(cell) * record.region.is_page for record, cell in cells)
        aside = fmean(cell.anchor in record.outline.sidebars for record, cell in cells)
        whole = 1.25 if self.sample[0].many else 1 + min(self.size, 2 * PROSE) / (10 * PROSE)
        variety = min(1, 0.4 * is_named + (len(set(self.texts)) - 1) / min(8, max(2, self.records - 1)))
        naming = 1 if self.is_labelled else 0.85 if is_named else 0.6
        action = fmean(
            self.size < PROSE and bool(words("action").match(each.label or each.text)) for each in self.sample
        )
        presence = self.coverage * (1 if self.is_labelled else sqrt(self.coverage))
        return presence * sqrt(variety) * naming * whole * (1 - aside / 2) * (1 - action) / (1 + distance / reach)

    @property
    def varies(self) -> bool:
        """Any two pages differ in many places by chance, so among a few only what the page names is a field."""
        is_proven = self.records >= ENOUGH_PAGES or self.names or not next(iter(self.values)).region.is_page
        return bool(is_proven) and len(set(map(_stem, self.texts))) >= min(2, self.records)

    @property
    def is_beside_body(self) -> bool:
        """An article's facts stand in its own box, above its text or at its foot. The rest is about other pages."""

        def is_beside(record: Record, cell: Cell) -> bool:
            outline, title, body = record.outline, record.cell_of("title"), record.cell_of("body")
            if title is None or body is None:
                return True
            if any(each.find("img") is not None for each in cell.around[1:]) and cell.size > PROSE / 2:  # a caption
                return False
            if common_ancestor([title.anchor, body.anchor]) not in outwards(cell.anchor):
                return not _is_linked(cell) and record.distance(cell) <= _NEAR
            if cell.start < body.end or (self.records >= ENOUGH_PAGES and self.coverage >= MOST):
                return True
            is_tabled = any(each.tag in ("dl", "tr") for each in outwards(cell.anchor, 2))
            return not _is_linked(cell) and (is_tabled or outline.steps_between(body.end, cell.start) <= _NEAR)

        pairs = [(record, value.cell) for record, value in self.values.items() if value.cell]
        return 2 * sum(is_beside(*pair) for pair in pairs) > len(pairs)


def slots_of(records: Sequence[Record]) -> list[Slot]:
    """Each value is entered under several keys, and a key that enough records have is a slot. Slots may overlap.

    One record has nothing to be compared with, so only its labels tell its values.
    """
    cells = {record: _candidates(record) for record in records}
    enough = max(min(2, len(records) - 1), _MIN_COVERAGE * len(records))
    counts = Counter(name for some in cells.values() for name in {part.name for cell in some for part in _parts(cell)})
    labels = {name for name, count in counts.items() if count >= enough}
    found: dict[_Key, dict[Record, Mention]] = defaultdict(dict)
    looseness: dict[_Key, float] = defaultdict(float)
    for record in records:
        routes = _Routes(record)
        for cell in cells[record]:
            parts = cell.parts(labels) if _parts(cell) else [cell.whole]
            keys: list[tuple[Mention, _Key, float]] = []
            labelled = (part for part in parts if part.label and not _is_signpost(cell, part.text))
            keys += [(part, ("label", _stem(part.label), part.many), 0.0) for part in labelled]
            keys += [(cell.whole, ("label", header(cell), False), 0.0)] * _is_table_cell(cell)
            if len(records) > 1 and parts and cell.form is not Form.CONTAINER:
                keys += [(parts[0], key, cost) for key, cost in routes.keys(cell)]
            for value, key, cost in keys:
                is_first = found[key].setdefault(record, value) is value
                looseness[key] += cost if is_first else 0.1  # only coming first tells it from another
    looks = {cell: _look(cell) for some in cells.values() for cell in some}
    beside = defaultdict[_Look, set[str]](set)
    for some in cells.values():
        shown = {looks[cell] for cell in some}
        names = set[str]().union(*shown)
        for look in shown:
            beside[look] |= names
    found = {key: each if key[0] == "label" else _without_slides(each, looks, beside) for key, each in found.items()}
    slots = [
        Slot(values, len(records), min(2, looseness[key] / len(values)), key[0] == "label")
        for key, values in found.items()
        if len(values) >= enough
    ]
    slots.sort(key=lambda slot: (slot.is_labelled, -slot.looseness))
    distinct = {tuple((each.cell, each.name) for each in slot.values.values()): slot for slot in slots}
    return list(filter(_is_one_field, distinct.values()))


def _without_slides(
    values: dict[Record, Mention], looks: Mapping[Cell, _Look], beside: Mapping[_Look, set[str]]
) -> dict[Record, Mention]:
    """Where a record lacks a field, its position holds the next one, which others show beside it under another name."""
    cells = {record: value.cell for record, value in values.items() if value.cell}
    [(own, _)] = Counter(looks[cell] for cell in cells.values()).most_common(1)
    usual = next(cell for cell in cells.values() if looks[cell] == own)
    others = beside[own] - own - {box.get("class") for box in usual.anchor.iterancestors()}
    return {record: values[record] for record, cell in cells.items() if others.isdisjoint(looks[cell])}


def _look(cell: Cell) -> _Look:
    """The names of the elements that hold its text or first item, and of the nearest box around them that has one."""
    boxes = (each for each in cell.wrappers[-1].iterancestors() if each.get("class"))
    items = [each for each in cell.nodes[:1] if not isinstance(each, str)]
    around = (*items, cell.anchor, *cell.wrappers, *islice(boxes, 1))
    return frozenset(filter(None, (each.get(name) for each in around for name in ("itemprop", "class"))))


def _candidates(record: Record) -> list[Cell]:
    own = (cell for cell in record.cells if cell.is_own and (cell.form is not Form.CONTAINER or _is_table_cell(cell)))
    # What else a thread's first message shows, such as `Posts: 39`, is about its writer.
    apart = record.outline.variants | record.outline.opening
    own = (cell for cell in own if cell.anchor not in apart)
    cells = [cell for cell in own if cell.size or (cell.form is Form.VALUE and (cell.own_label or cell.label))]
    cells = [cell for cell in cells if not _is_label(cell)]
    return sorted(sorted(cells, key=record.distance)[:_MAX_CELLS], key=lambda cell: cell.start)


def _is_label(cell: Cell) -> bool:
    """In a list, a name may stand before a colon, as a speaker's does."""
    after = cell.outline.pieces[cell.end : cell.end + 1] if cell.outline.region.is_page else ()
    has_colon = cell.text.endswith((":", "：")) or any(each.text in (":", "：") for each in after)
    return has_colon or cell.anchor.tag in ("button", "label")


def _parts(cell: Cell) -> list[Mention]:
    """None unless it has a label inside. Reading every cell's text for that would be slow."""
    pieces = cell.outline.pieces[cell.start : cell.end]
    return cell.parts() if cell.size < 6 * PROSE and any(":" in p.text or "：" in p.text for p in pieces) else []


def _stem(label: str) -> str:
    """`Author:` becomes `Authors:` on a page with two."""
    return re.sub(r"s?\W*$", "", label.casefold())


def _is_table_cell(cell: Cell) -> bool:
    is_cell = cell.nodes[0] is cell.anchor and cell.anchor.getparent() is cell.outline.region.element
    return is_cell and cell.end - cell.start < 4 and bool(header(cell))


def _is_one_field(slot: Slot) -> bool:
    values = list(slot.values.values())
    if 4 * sum(_is_signpost(value.cell, value.text) for value in slot.sample if value.cell) > len(slot.sample):
        return False
    if values[0].many:
        counts, are_links = {len(value.locations) for value in values}, values[0].locations[0].node.tag == "a"
        # Three lines on every page are three fields.
        if max(counts) < 2 or (len(counts) == 1 and not slot.is_labelled and len(values) > 3):
            return False
        if slot.size > _LONG_ITEM * fmean(len(value.locations) for value in values) * (
            1 + (slot.is_labelled and are_links)
        ):
            return False
    # The third row of a table of specifications is not the same field on every page.
    labels = Counter(_stem(label) for value in values if (label := value.label or _caption(value)))
    mixes_labels = len(labels) > 1 and labels.total() > len(values) / 4
    return slot.is_labelled or not (mixes_labels or _counts_rows(slot))


def _caption(value: Mention) -> str:
    """The other text in its box, where a page has a row of such boxes of two."""
    if value.cell is None or not value.cell.outline.region.is_page:
        return ""
    outline = value.cell.outline
    for box in outwards(value.cell.wrappers[-1], 1):
        alike = (each for each in neighbours_of(box) if each.tag == box.tag)
        if outline.count(box) == 2 and any(each.attrib == box.attrib and outline.count(each) == 2 for each in alike):
            return next((piece.text for piece in outline.pieces_in(box) if piece.text != value.text), "")
    return ""


def _is_signpost(cell: Cell, text: str) -> bool:
    """Whether it is the page's address, a link to a part of it, or a neighbour's name. `Parent:` labels a field."""
    if not cell.outline.region.is_page:
        return False
    page, first = cell.outline.region.page, text.partition(" ")[0]
    here = page.base_url
    path = letters(re.sub(r"^https?://[^/]*|\.\w+$", "", first)) if re.search(r"\w[/:][^\W\d]", first) else ""
    if path and (path in letters(unquote(here)) or "" != host_of(first) == host_of(here)):
        return True
    links = _links_around(cell)
    if links and cell.own_label:  # a headline with a colon
        return True
    # Other pages would show that a button or the first crumb is the same on all.
    if not cell.outline.others and any(leads_nowhere(each) or leads_home(each, page) for each in links):
        return True
    targets = (page.absolute(each.get("href", "")) or "" for each in links)
    leads_within = any(re.match(rf"{re.escape(here.rstrip('/'))}[/#]", target) for target in targets)
    if leads_within and not cell.label and any(map(str.isalpha, text)):
        return True
    if not any(map(cell.outline.leads_on, links)):
        return False
    label = label_of(cell.nodes[0])
    return not (label and label.marked) or bool(words("next_page", "next_post", "previous").search(label.text))


def _links_around(cell: Cell) -> list[Element]:
    around = cell.nodes if cell.form is Form.ITEMS else cell.around[: len(cell.wrappers) + 1]
    return [each for each in around if not isinstance(each, str) and each.tag == "a"]


def _is_linked(cell: Cell) -> bool:
    return bool(_links_around(cell)) or any(
        piece.holder.tag == "a" for piece in cell.outline.pieces[cell.start : cell.end]
    )


def _counts_rows(slot: Slot) -> bool:
    """A row's number changes with every record that is added above it. Under a table's header it is a rank."""
    numbers = [int(text) for text in (text.strip(".#") for text in slot.texts) if text.isdecimal() and len(text) < 7]
    steps = Counter(after - before for before, after in pairwise(numbers))
    is_run = len(numbers) > 3 and any(0 < step < 4 and count >= 0.7 * len(numbers) for step, count in steps.items())
    return is_run and not next(iter(slot.values)).region.is_page


class _Routes:
    """Where an element stands: the way down to it from the region's top, and from its nearest named ancestors."""

    def __init__(self, record: Record) -> None:
        self._tops = {top: offset for offset, top in enumerate(record.region.elements)}
        self._places: dict[Element, int] = {}

    def keys(self, cell: Cell) -> Iterator[tuple[_Key, float]]:
        element, anchors = cell.anchor, 0
        nth = (
            sum(
                piece.holder is element
                for piece in cell.outline.pieces[cell.outline.extents[element].start : cell.start]
            )
            if isinstance(cell.nodes[0], str)
            else -1
        )
        way: tuple[Hashable, ...] = (cell.form, nth)
        own, cost = _hooks(element), 0.2 * (nth >= 0)
        while element not in self._tops:
            hooks = _hooks(element) if anchors < _ANCHORS else []
            for hook in hooks:
                yield (hook, way), cost
                if anchors and own:
                    yield from (((hook, name, cell.form, nth), 0.15) for name in own[:2])
            anchors += bool(hooks)
            position = self._place(element)
            way, cost = (*way, (element.tag, position)), cost + 0.1 + 0.2 * bool(position)
            element = element.getparent()  # type: ignore[assignment]
        yield (self._tops[element], way), cost + 0.1

    def _place(self, element: Element) -> int:
        """Its position among the siblings of its tag."""
        if element not in self._places:
            parent = element.getparent()
            alike = [element] if parent is None else list(parent.iterchildren(element.tag))
            self._places |= {each: place for place, each in enumerate(alike)}
        return self._places[element]


def _hooks(element: Element) -> list[str]:
    """Whatever may name an element on other pages too."""
    return [step.xpath for step in steps(element) if step.traits != BARE or element.tag in ("h2", "h3", "cite")]
