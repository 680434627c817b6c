"""Running candidate rules on the annotations and on the unlabelled regions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import islice, tee
from typing import NamedTuple

from webharvest.document.page import Element
from webharvest.document.text import Node, holder
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.examples.locate import is_shown
from webharvest.learning.examples.matching import Matcher, matcher_for
from webharvest.learning.examples.passages import letters
from webharvest.learning.markup.naming import affinity
from webharvest.learning.markup.selection import holds
from webharvest.rules.apply import Hit, Source, hits_in, sources_of
from webharvest.rules.rule import FieldRule
from webharvest.values.dates import dates_in

_MAX_MATCHES = 3
"""More than one match is already a fault in a single value, so there is no need to read them all."""
MAX_NODES = 30
_MAX_VALUES = 500
_GAP = 4  # characters
_LONGEST_DATE = 60  # characters, with its wording


class Readout(NamedTuple):
    """What a rule finds in one region: all its matches, although a single value is only the first."""

    region: Region
    texts: tuple[str, ...]
    nodes: tuple[Node, ...]
    """The one that gave each text."""
    flanks: tuple[str, str] = ("", "")
    """What the first text was cut from on either side: a mark, any word, or nothing."""

    @property
    def node(self) -> Node | None:
        return self.nodes[0] if self.nodes else None


@dataclass(frozen=True)
class Trial:
    rule: FieldRule
    taught: Sequence[Readout]
    errors: Sequence[float]
    """For each annotation, from 0 if the rule gives its value to 1 if it does not."""
    error: float
    """Their mean, by confidence."""
    untaught: Sequence[Readout] = ()


class Bench:
    """Many candidates share a path, so each path is evaluated once in each region."""

    def __init__(
        self, annotations: Sequence[Annotation], unlabelled: Sequence[Region], claims: Iterable[Readout] = ()
    ) -> None:
        """`claims` are what the record's other fields are known to read."""
        self._claims = defaultdict[tuple[Region, Element | None], list[str]](list)
        for claim in (claim for claim in claims if claim.texts):
            self._claims[claim.region, holder(claim.nodes[0])].append(claim.texts[0])
        self.annotations = annotations
        self.unlabelled = unlabelled
        self._matchers = [
            [matcher_for(value, annotation.record.page) for value in annotation.values] for annotation in annotations
        ]
        self._total = sum(annotation.confidence for annotation in annotations)
        self.many = any(annotation.many for annotation in annotations)
        self.is_guess = all(each.confidence < 1 and (each.places or not each.values) for each in annotations)
        """An annotator has pointed at the values, and may have pointed at no field at all."""
        self.teaches_absence = not all(annotation.values for annotation in annotations)
        self.teaches_names = _are_names(annotations)
        self.teaches_amounts = _are_amounts(annotations)
        self.teaches_dates = _are_dates(annotations)
        self._shown: dict[tuple[str, Region], bool] = {}
        self._passed: dict[tuple[str, Element], bool] = {}
        self._sources: dict[tuple[str, str, tuple[str, ...], Region], Iterator[Source]] = {}

    def narrowed(self, annotations: Sequence[Annotation], unlabelled: Sequence[Region]) -> "Bench":
        """A bench for some of the regions, which shares what this one has read."""
        bench = Bench(annotations, unlabelled)
        bench._sources, bench._shown, bench._claims = self._sources, self._shown, self._claims
        return bench

    def read(self, rule: FieldRule, region: Region) -> Readout:
        key = rule.path, rule.source, rule.exclude, region
        if key not in self._sources:
            nodes = region.select(rule.path)[: _MAX_VALUES if rule.many else MAX_NODES]
            self._sources[key] = sources_of(rule, nodes)
        self._sources[key], sources = tee(self._sources[key])  # each is read once, and only if it is needed
        try:
            found = list(islice(hits_in(rule, sources), _MAX_VALUES if rule.many else _MAX_MATCHES))
        except TimeoutError:
            found = []
        texts, origins = tuple(hit.text for hit in found), tuple(hit.source.nodes[0] for hit in found)
        return Readout(region, texts, origins, *map(_flanks, found[:1]))

    def passes(self, test: str, node: Node) -> bool:
        """Whether a node's element has the role that an XPath function tests for."""
        element = holder(node)
        if element is not None and (test, element) not in self._passed:
            self._passed[test, element] = holds(test, element)
        return element is not None and self._passed[test, element]

    @cached_property
    def teaches_messages(self) -> bool:
        return self.annotations[0].is_message

    def is_claimed(self, reading: Readout) -> bool:
        """Whether it holds another field's value, which moves up where a record lacks this one."""
        inside = (part for node in reading.nodes[:1] if (top := holder(node)) is not None for part in top.iter())
        claims = (text for part in islice(inside, MAX_NODES) for text in self._claims.get((reading.region, part), ()))
        return bool(self._claims) and any(text in reading.texts[0] for text in claims)

    def shows(self, text: str, region: Region) -> bool:
        if (text, region) not in self._shown:
            self._shown[text, region] = is_shown(text, region)
        return self._shown[text, region]

    def on_annotations(self, rule: FieldRule, allowed: float) -> Trial | None:
        """None as soon as the error is above what is allowed."""
        readings, errors, mean = [], [], 0.0
        for annotation, (reading, error) in zip(self.annotations, self.marked(rule), strict=True):
            readings.append(reading)
            errors.append(error)
            mean += error * annotation.confidence / self._total
            if round(mean - allowed, 6) > 0:
                return None
        return Trial(rule, readings, errors, mean)

    def gives(self, rule: FieldRule, region: Region) -> bool:
        """Whether the rule reads anything of what is annotated in one region."""
        texts = self.read(rule, region).texts[: None if rule.many else 1]
        pairs = zip(self.annotations, self._matchers, strict=True)
        return any(_error(matchers, texts) < 1 for each, matchers in pairs if each.record == region and matchers)

    def on_unlabelled(self, trial: Trial) -> Trial:
        return replace(trial, untaught=[self.read(trial.rule, region) for region in self.unlabelled])

    def marked(self, rule: FieldRule) -> Iterator[tuple[Readout, float]]:
        for annotation, matchers in zip(self.annotations, self._matchers, strict=True):
            reading = self.read(rule, annotation.record)
            yield reading, _error(matchers, reading.texts if rule.many else reading.texts[:1])


def is_evident(annotations: Sequence[Annotation]) -> bool:
    """A title, an amount or a date shows what it is, while any text may stand where another field's would."""
    return _are_names(annotations) or _are_amounts(annotations) or _are_dates(annotations)


def _are_names(annotations: Sequence[Annotation]) -> bool:
    return any(affinity(annotation.field, "title") for annotation in annotations)


def _are_amounts(annotations: Sequence[Annotation]) -> bool:
    """A book may be called 1984, and the next one is still no number."""
    matchers = (matcher_for(value, each.record.page) for each in annotations for value in each.values)
    return not _are_names(annotations) and all(each.amounts for each in matchers)


def _are_dates(annotations: Sequence[Annotation]) -> bool:
    return all(_is_date(each) for each in annotations if each.values)


def _flanks(hit: Hit) -> tuple[str, str]:
    def flank(outwards: str) -> str:
        nearest = outwards.lstrip(" \xa0")[:1].strip()
        return "word" if nearest.isalnum() else nearest

    text = hit.source.string
    return flank(text[max(0, hit.start - _GAP) : hit.start][::-1]), flank(text[hit.end : hit.end + _GAP])


def _is_date(annotation: Annotation) -> bool:
    """A title may hold a date too, among more words."""
    value, language = annotation.values[0], annotation.record.page.language
    dates = dates_in(value, language) if isinstance(value, str) and len(value) < _LONGEST_DATE else ()
    return isinstance(value, date) or any(2 * (end - start) > len(str(value)) for start, end, _ in dates)


def _error(matchers: Sequence[Matcher], texts: Sequence[str]) -> float:
    """Order does not count. A user may have listed only some items, so a surplus one counts for half."""
    if not matchers or not texts:
        return float(bool(matchers or texts))
    if len(matchers) == len(texts) == 1:
        return float(not matchers[0].matches(texts[0]))
    left = Counter(map(letters, texts))
    hits = 0
    for matcher in matchers:
        key = matcher.key
        if not left[key] and matcher.has_spellings:
            key = next((letters(text) for text in texts if matcher.matches(text)), key)
        hits += left[key] > 0
        left[key] -= left[key] > 0
    return 1 - hits / (len(matchers) + (len(texts) - hits) / 2)
