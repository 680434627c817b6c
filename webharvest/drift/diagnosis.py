"""Weighs the doubts of each page against what the others show. The order of the pages does not matter."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from webharvest.drift.changes import Doubt, Symptom
from webharvest.drift.comparison import Assessment, Field
from webharvest.drift.extraction import RecordKind
from webharvest.drift.places import Place

_NEARLY_ALL = 0.8
_FEW = 6
"""Records, below which a field that is lost on all of them may be chance."""


class Diagnosis:
    def __init__(
        self,
        held: Collection[Assessment],
        sound: Sequence[tuple[Assessment, float]] = (),
        broken: Collection[tuple[str, str]] = (),
    ) -> None:
        """`sound` samples the pages that have passed, each with the number that it stands for.

        `broken` are the fields, with their tables, that the run has already given up on.
        """
        self._broken = broken
        self._confirmed: defaultdict[Field, Counter[Place]] = defaultdict(Counter)
        self._missed: defaultdict[Field, Counter[Place]] = defaultdict(Counter)
        self._filled: defaultdict[Field, float] = defaultdict(float)
        self._pages: defaultdict[RecordKind, float] = defaultdict(float)
        self._lost: defaultdict[Field, list[int]] = defaultdict(list)
        self._padded: defaultdict[tuple[Field, Doubt], list[int]] = defaultdict(list)
        self._found_again: defaultdict[Field, Counter[Place]] = defaultdict(Counter)
        for assessment, weight in [*((each, 1.0) for each in held), *sound]:
            self._add(assessment, weight)
        self._standing = cache(self._balance)

    def symptoms(self, assessment: Assessment) -> dict[Field, Symptom]:
        """What keeps the page's rows from being stored."""
        found = [(field, doubt.symptom) for field, doubt in assessment.doubts if self._holds(field, doubt, assessment)]
        return dict(sorted(found, key=lambda each: (each[0], each[1].name)))

    def pages_of(self, kind: RecordKind) -> float:
        return self._pages[kind]

    def _add(self, assessment: Assessment, weight: float) -> None:
        for kind in {field.kind for field in assessment.filled}:
            self._pages[kind] += weight
        if assessment.lacks_record:
            return
        for field in assessment.filled:
            self._filled[field] += weight
        for field, place in assessment.confirmed:
            (self._found_again if assessment.is_rearranged else self._confirmed)[field][place] += 1
        for field, doubt in assessment.doubts:
            if doubt.symptom is Symptom.MISSED and doubt.place:
                self._missed[field][doubt.place] += 1
            elif doubt.symptom is Symptom.PADDED:
                self._padded[field, doubt].append(assessment.records if field.kind.is_repeated else 1)
        for field in {field for field, doubt in assessment.doubts if doubt.is_null}:
            self._lost[field].append(assessment.records)

    def _holds(self, field: Field, doubt: Doubt, assessment: Assessment) -> bool:
        if doubt.symptom is Symptom.LOST:
            # On a page that is laid out anew, a null means something only if the rule works on others like it.
            return self._is_dead(field) or (assessment.is_rearranged and not self._found_again[field])
        if doubt.symptom is Symptom.PADDED:
            padded = self._padded[field, doubt]
            return self._is_broken(field) or (2 * len(padded) > self._filled[field] and sum(padded) >= _FEW)
        if doubt.symptom is Symptom.GAINED:
            return self._is_broken(field) or (doubt.place is not None and self._standing(field, doubt.place) < 0)
        return doubt.place is None or self._standing(field, doubt.place) <= 0

    def _balance(self, field: Field, place: Place) -> int:
        """How much more often the rule, where it reads at such a place, gives the known value than passes it over.

        A page that is laid out as before speaks only for its very place: the doubted page has been held against that.
        """
        right = self._confirmed[field][place]
        right += sum(count for known, count in self._found_again[field].items() if place.is_like(known))
        return right - sum(count for known, count in self._missed[field].items() if place.is_like(known))

    def _is_broken(self, field: Field) -> bool:
        return (field.kind.table, str(field)) in self._broken

    def _is_dead(self, field: Field) -> bool:
        """Judged on the whole table: sold-out products may have a template to themselves, and no price."""
        lost, filled = self._lost[field], self._filled[field]
        was_usual = 2 * filled >= self._pages[field.kind]
        return self._is_broken(field) or (was_usual and len(lost) >= _NEARLY_ALL * filled and sum(lost) >= _FEW)
