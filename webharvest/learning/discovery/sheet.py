"""The columns taken so far from one layout's slots. No text is taken twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from webharvest.document.text import Node, holder
from webharvest.learning.annotation import Region
from webharvest.learning.discovery.cells import INNER_LABEL, OPENING_LABEL, Cell, Form, cells_of
from webharvest.learning.discovery.slots import Alignment, Slot
from webharvest.learning.discovery.survey import Survey
from webharvest.learning.examples.passages import letters
from webharvest.learning.fields.cuts import escape
from webharvest.learning.fields.paths import paths_to
from webharvest.rules.apply import Hit, hits
from webharvest.rules.rule import Concept, FieldRule
from webharvest.values.dates import find_date

MOST = 0.85
"""The share of the regions in which something must be so for it to be so of the layout."""

_MIN_COVERAGE = 0.2
_OVERLAP = 0.3
_COMPARED = 1500  # characters of a value
_TRIED_PATHS = 6
_SEPARATORS = ":：|·•,;>»›/#–—-"


@dataclass(frozen=True)
class Finding:
    """A column, by the index of each region that has a value."""

    rule: FieldRule
    values: Mapping[int, str]
    cells: Mapping[int, Cell]

    @property
    def name(self) -> str:
        return self.rule.name

    def named(self, name: str) -> "Finding":
        return replace(self, rule=replace(self.rule, concept=replace(self.rule.concept, name=name)))

    @cached_property
    def _gists(self) -> dict[int, str]:
        return {index: _gist(value) for index, value in self.values.items()}

    def repeats(self, other: "Finding") -> bool:
        """Whether it says nothing, or only a shortened form of what the other says."""
        pairs = ((gist, other._gists.get(index, "")) for index, gist in self._gists.items())
        same = sum(ours == theirs or (len(ours) > 24 and ours[:-3][:100] in theirs) for ours, theirs in pairs)
        return same >= MOST * len(self.values)

    def only_rewords(self, other: "Finding") -> bool:
        """Whether it is the other's value in a fixed sentence, such as `Reviews of …`."""
        pairs = ((gist, other._gists.get(index, "")) for index, gist in self._gists.items())
        frames = [ours.replace(theirs, "") for ours, theirs in pairs if theirs and theirs in ours]
        return len(frames) >= MOST * len(self.values) and len(set(frames)) <= len(frames) / 3


class Sheet:
    def __init__(self, surveys: Sequence[Survey]) -> None:
        self.surveys = surveys
        self.regions: list[Region] = [survey.outline.region for survey in surveys]
        self.cells = [list(cells_of(survey)) for survey in surveys]
        self.alignment = Alignment(surveys)
        indexed = ((index, cell) for index, cells in enumerate(self.cells) for cell in cells)
        self.slots = self.alignment.slots(indexed, max(min(2, len(surveys) - 1), _MIN_COVERAGE * len(surveys)))
        self.findings: list[Finding] = []
        self._taken: dict[int, set[int]] = defaultdict(set)

    @property
    def is_list(self) -> bool:
        return not self.regions[0].is_page

    def get(self, *names: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.name in names), None)

    def is_free(self, slot: Slot) -> bool:
        cells = slot.cells.items()
        taken = sum(not self._taken[index].isdisjoint(range(cell.start, cell.end)) for index, cell in cells)
        return taken <= _OVERLAP * len(cells)

    def claim(self, cells: Mapping[int, Cell]) -> None:
        for index, cell in cells.items():
            self._taken[index].update(range(cell.start, cell.end))

    def release(self, cells: Mapping[int, Cell]) -> None:
        for index, cell in cells.items():
            self._taken[index].difference_update(range(cell.start, cell.end))
        for finding in self.findings:
            if finding.cells is not cells:
                self.claim(finding.cells)

    def add(self, finding: Finding | None) -> bool:
        if finding is None or not finding.values:
            return False
        self.claim(finding.cells)
        self.findings.append(finding)
        return True

    def read(self, rule: FieldRule, cells: Mapping[int, Cell] | None = None) -> Finding:
        found = (_hits(rule, region) for region in self.regions)
        values = {index: ", ".join(hit.text for hit in some) for index, some in enumerate(found) if some}
        return Finding(rule, values, cells or {})

    def first(self, name: str, slots: Iterable[Slot]) -> Finding | None:
        """From the first of the slots that a rule can read."""
        return next(filter(None, (self.finding(name, slot) for slot in slots)), None)

    def finding(self, name: str, slot: Slot) -> Finding | None:
        """Alignment only predicts what a path selects, so the rule is run before it is believed."""
        source = "image" if slot.key.form is Form.IMAGE else "text"
        concept = Concept(name) if source == "image" else _trimming(name, slot.texts)
        for path in _paths(slot):
            rule = FieldRule(concept, path, source, many=slot.key.form is Form.ITEMS)
            if (finding := self.verified(rule, slot.cells)) is not None:
                return finding
        return None

    def verified(self, rule: FieldRule, cells: Mapping[int, Cell]) -> Finding | None:
        """None if the rule misses the cells, or lands among related items or furniture where there is no cell."""
        values, faults = {}, 0
        for index, survey in enumerate(self.surveys):
            found, cell = _hits(rule, survey.outline.region), cells.get(index)
            if cell is not None:
                faults += not found or not _is_at(found[0].source.nodes[0], cell)
                faults += bool(found) and rule.many and len(found) != len(cell.nodes)
            elif found:
                element = holder(found[0].source.nodes[0])
                faults += 2 * (element in survey.outline.strips or element in survey.outline.furniture)
            if faults > (1 - MOST) * len(cells):
                return None
            if found:
                values[index] = ", ".join(hit.text for hit in found)
        return Finding(rule, values, cells)

    def split(self, finding: Finding) -> list[Finding]:
        """`A quote. Author: Ann Source: Post` is three fields where most values have those labels, which name them."""
        values = finding.values.values()
        counts = Counter(label for text in values for label in dict.fromkeys(INNER_LABEL.findall(text)))
        if finding.rule.many or len(values) < 2 or max(counts.values(), default=0) < MOST * len(values):
            return [finding]
        labels = {label: escape(label) for label, count in counts.items() if count >= max(2, len(values) / 4)}
        first = replace(finding.rule.concept, follow=rf"\s*(?:(?:{'|'.join(labels.values())}).*)?$")
        concepts = [first, *(replace(first, name=label, lead=rf"{mark}\s*") for label, mark in labels.items())]
        parts = (self.read(replace(finding.rule, concept=concept), finding.cells) for concept in concepts)
        return [part for part in parts if part.values]


def _hits(rule: FieldRule, region: Region) -> list[Hit]:
    try:
        return hits(rule, region.element)
    except TimeoutError:
        return []


def _gist(value: str) -> str:
    """What two wordings of one value have in common."""
    dated = find_date(value, "") if 6 <= len(value) < 40 and re.search(r"\d{4}", value) else None
    return str(min(dated.readings.values())) if dated else letters(value[:_COMPARED])


def _last(texts: Sequence[str]) -> str:
    return texts[-1] if texts else ""


def _usual(texts: Iterable[str]) -> str:
    counts = Counter(texts)
    return next((text for text, count in counts.most_common(1) if count >= MOST * counts.total()), "")


def _trimming(name: str, texts: Sequence[str]) -> Concept:
    """Without the label or the separators that the values have at their ends."""
    label = _usual(match[0] if (match := OPENING_LABEL.match(text)) else "" for text in texts if len(text) < 999)
    first, last = (_usual(text[end] for text in texts if text) for end in (0, -1))
    lead = follow = ""
    if label and (len(texts) > 1 or len(texts[0]) < 80):
        lead = rf"^(?:{escape(label)})?+\s*"
    elif first and first in _SEPARATORS and not (first == "-" and texts[0][1:2].isdigit()):
        lead = rf"^{escape(first)}?+\s*"
    if last and last in f"({_SEPARATORS}" and not _usual(_last(INNER_LABEL.findall(text)) for text in texts):
        follow = rf"\s*{escape(last)}?$"
    return Concept(name, lead=lead, follow=follow)


def _paths(slot: Slot) -> Iterator[str]:
    if slot.key.path:
        yield slot.key.path.removeprefix("./") if not slot.key.path.startswith(".//") else slot.key.path
        return
    cell = max(slot.sample, key=lambda cell: len(cell.nodes))
    paths = paths_to(cell.nodes[0], cell.survey.outline.region, many=slot.key.form is Form.ITEMS)
    yield from [path.xpath for path in paths if path.label][:_TRIED_PATHS]


def _is_at(node: Node, cell: Cell) -> bool:
    element = holder(node)
    return element is cell.element or (cell.form is not Form.IMAGE and element in cell.wrappers)
