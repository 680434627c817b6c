"""Relearns a rule from the values that are known to stand on its pages, and tries it on pages that it read before."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from webharvest.drift.changes import FieldChange, Symptom, as_taught, is_long, is_shown
from webharvest.drift.comparison import Comparison, Field, Pair
from webharvest.drift.diagnosis import Diagnosis
from webharvest.drift.extraction import Extraction, RecordKind
from webharvest.drift.gating import shutting_out
from webharvest.errors import HarvestError
from webharvest.learning.examples.diagnosis import ExampleNotFound
from webharvest.learning.gates.learn import OPEN
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Example, Placement, Teaching, Typed
from webharvest.rows import FieldType, Row
from webharvest.rules import FieldRule, Rule, RuleSet

_EXAMPLES = 8
_RECORDS_A_PAGE = 4


class Attempt(NamedTuple):
    rules: RuleSet
    doubted: int
    """How many of the pages it leaves in doubt."""
    symptoms: dict[Field, Symptom]


@dataclass(frozen=True)
class Repair:
    """Of one table's rules, on one template."""

    rules: RuleSet
    kind: RecordKind
    template: str
    drifted: Sequence[Comparison]
    broken: Collection[str]
    """The fields that are in doubt there. The others keep their rules."""
    sound: Mapping[str, Sequence[Comparison]]
    """By template, pages that the rules read rightly. They must give the same rows afterwards."""
    others: Sequence[PageGroup]
    """The site's other templates, as they are now."""
    retired: Collection[str]
    """The templates that these pages had, and that no page has any more."""
    may_drop_fields: bool
    """A discovered column that the new design does not show is no reason to give up the table."""

    @cached_property
    def as_it_is(self) -> Attempt:
        return self._judged(self.rules)

    def best(self) -> Attempt:
        """One rule for the template's changed and unchanged pages, if there is one, or else one for the changed."""
        best = self.as_it_is
        unchanged = [each for each in self.sound.get(self.template, ()) if self._rows(each.now)]
        for pages in [[*self.drifted, *unchanged], self.drifted] if unchanged else [self.drifted]:
            if best.doubted and (new := self._learned(pages)):
                mended = self._merged(new)
                if all(self._reads_alike(each, mended) for each in self._in_use):
                    best = min(best, self._judged(mended), key=lambda each: (each.doubted, len(each.symptoms)))
        if best.doubted and 0 < len(best.symptoms) < len(self.as_it_is.symptoms):
            # Records that are found again show more of the fields that are still missed.
            drifted, broken = [each.under(best.rules) for each in self.drifted], {field.name for field in best.symptoms}
            return replace(self, rules=best.rules, drifted=drifted, broken=broken).best()
        return best

    def _learned(self, pages: Sequence[Comparison]) -> list[Rule]:
        fields = self.kind.fields(self.rules)
        examples = _examples(pages, self.kind, fields)
        groups = [PageGroup(self.template, [each.page for each in pages], len(pages)), *self.others]
        types = {self.kind.table: {field.name: field.concept.type for field in fields}}
        while examples:
            try:
                learned = learn(groups, Teaching(tuple(examples), types=types), tolerant=True).rules.rules
                return [self._completed(rule, fields) for rule in learned if rule.is_list == self.kind.is_list]
            except ExampleNotFound as error:  # the field keeps its rule, and the trial judges that like the rest
                fewer = [replace(e, fields={k: v for k, v in e.fields.items() if k != error.field}) for e in examples]
                examples = [example for example in fewer if any(example.fields.values())] if fewer != examples else []
            except HarvestError:
                break
        return []

    def _completed(self, rule: Rule, fields: Sequence[FieldRule]) -> Rule:
        """A rule that still reads the right value is never replaced."""
        learned = {field.name: field for field in rule.fields if field.sample}
        in_use = [record.match.rule for each in self.drifted for record in each.now.records if record.match]
        kept = next((old for old in in_use if (old.table, old.region) == (rule.table, rule.region)), None)
        right = {field.name: field for field in kept.fields if field.name not in self.broken} if kept else {}
        completed = []
        for field in fields:
            if field.name in right:
                completed.append(right[field.name])
            elif field.name in learned:
                completed.append(self._or_as_before(learned[field.name], field) if kept else learned[field.name])
            elif not (self.may_drop_fields and field.concept.type is not FieldType.MONEY and self._is_gone(field)):
                completed.append(replace(field, required=False))
        return replace(rule, fields=tuple(completed))

    def _or_as_before(self, new: FieldRule, old: FieldRule) -> FieldRule:
        """A sale's markup goes when the sale does, so a price's old path stays where it is merely idle."""
        is_idle = not any(each.now.has(self.kind, old.name) for each in self.drifted)
        is_alike = (new.concept, new.source, new.exclude) == (old.concept, old.source, old.exclude)
        types = {field.concept.type for field in self.kind.fields(self.rules) if field.name in self.broken}
        is_price = types == {FieldType.MONEY} and " | " not in old.path
        return replace(new, path=f"{new.path} | {old.path}") if is_price and is_idle and is_alike else new

    def _is_gone(self, field: FieldRule) -> bool:
        """Whether the pages had it, and its rule finds nothing on them even without a gate."""
        opened = RuleSet((Rule(self.kind.table, (replace(field, required=True),)),))
        had = any(record.values(field.name) for each in self.drifted for record in each.before.records)
        return had and (self.kind.is_list or not any(Extraction.of(opened, each.page).rows for each in self.drifted))

    def _merged(self, new: Sequence[Rule]) -> RuleSet:
        """The new rules take over their pages. An old one stays for those that it alone reads rightly."""
        right, alone = [each.page for each in self.drifted], RuleSet(tuple(new))
        sound = [(template, each) for template, pages in self.sound.items() for each in pages]
        differing = [(template, each) for template, each in sound if not self._reads_alike(each, alone)]
        new = [shutting_out(rule, [each.page for _, each in differing], right) for rule in new]
        needed = {template for template, each in differing if self._rows(each.now)}
        replaced = {self.template, *self.retired} - needed
        taken = " or ".join(dict.fromkeys(rule.gate for rule in new))
        fire = {record.match.rule for each in self.drifted for record in each.now.records if record.match}
        kept = []
        for rule in self.rules.rules:
            templates = tuple(template for template in rule.templates if template not in replaced)
            if (rule.table, rule.is_list) != self.kind:
                kept.append(rule)
            elif templates or (needed and any(rule in _rules_of(each) for _, each in differing)):
                gate = f"({rule.gate}) and not({taken})" if rule in fire and taken != OPEN else rule.gate
                kept.append(replace(rule, gate=gate, templates=templates))
        return RuleSet((*new, *kept))

    def _judged(self, rules: RuleSet) -> Attempt:
        assessment = [each.under(rules).assess() for each in self.drifted]
        diagnosis = Diagnosis(assessment, [(each.under(rules).assess(), 1) for each in self._in_use])
        found = [{f: s for f, s in diagnosis.symptoms(each).items() if f.kind == self.kind} for each in assessment]
        doubted = sum(bool(symptoms) or each.lacks_record for symptoms, each in zip(found, assessment, strict=True))
        return Attempt(rules, doubted, {field: symptom for symptoms in found for field, symptom in symptoms.items()})

    @cached_property
    def _in_use(self) -> list[Comparison]:
        return [each for pages in self.sound.values() for each in pages if self._rows(each.now)]

    def _reads_alike(self, comparison: Comparison, rules: RuleSet) -> bool:
        before, now = self._rows(comparison.now), self._rows(Extraction.of(rules, comparison.page))
        return list(map(_filled, before)) == list(map(_filled, now))

    def _rows(self, extraction: Extraction) -> list[Row]:
        return [record.row for record in extraction.records if record.kind == self.kind]


def _examples(pages: Sequence[Comparison], kind: RecordKind, fields: Sequence[FieldRule]) -> list[Example]:
    """Those records are taken first that show the fields with the fewest examples so far."""
    pairs = [
        (each.page.name, pair)
        for each in pages
        for pair in [pair for pair in each.pairs if pair.before.kind == kind and (pair.now or pair.is_unread)][
            :_RECORDS_A_PAGE
        ]
    ]
    placements = {field.name: _placement(field, [pair for _, pair in pairs]) for field in fields}
    rest = [(page, values) for page, pair in pairs if any((values := _taught(pair, placements)).values())]
    served: Counter[str] = Counter()
    examples: list[Example] = []
    while rest and len(examples) < _EXAMPLES:
        worth = [sum(4.0 ** -served[name] for name in values if values[name]) for _, values in rest]
        page, values = rest.pop(worth.index(max(worth)))
        examples.append(Example(page, kind.table, values, placements))
        served.update(name for name in values if values[name])
    return examples


def _placement(field: FieldRule, pairs: Sequence[Pair]) -> Placement:
    """A value may also stand in a hidden copy that the site never updates, or in a text that has been edited."""
    changes = [change for pair in pairs if (change := pair.changes.get(field.name)) and change.expected]
    found = [_stands(change, Placement(True, field.concept.type is FieldType.TEXT)) for change in changes]
    shown = is_shown(field) and 2 * sum(_stands(change, Placement(True)) for change in changes) > len(changes)
    return Placement(shown, shown and field.concept.type is FieldType.TEXT and 2 * sum(found) > len(changes))


def _stands(change: FieldChange, placement: Placement) -> bool:
    if is_long(change.expected[0], change.before.field):
        return not placement.whole
    spots = change.now.spots(change.expected[0])
    return any(spot.shown >= placement.shown and (spot.whole and spot.exact) >= placement.whole for spot in spots)


def _taught(pair: Pair, placements: Mapping[str, Placement]) -> dict[str, Typed | tuple[Typed, ...]]:
    taught: dict[str, Typed | tuple[Typed, ...]] = {}
    is_unchanged = all(change.expected == change.before.values for change in pair.changes.values())
    for name, change in pair.changes.items():
        field = change.before.field
        if change.expected and _stands(change, placements[name]):
            values = tuple(as_taught(value, field) for value in change.expected)
            taught[name] = values if field.many else values[0]
        elif is_unchanged and not change.now.values and not change.before.values and not pair.before.hit(name):
            taught[name] = () if field.many else ""
    return taught


def _rules_of(comparison: Comparison) -> set[Rule]:
    return {record.match.rule for record in comparison.now.records if record.match}


def _filled(row: Row) -> dict[str, object]:
    return {name: value for name, value in row.items() if value is not None}
