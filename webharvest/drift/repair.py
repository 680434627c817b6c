"""Relearns a rule from the values that are known to stand on its pages, and tries it on pages that it read before."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from webharvest.drift.changes import Symptom
from webharvest.drift.comparison import Comparison, Field
from webharvest.drift.diagnosis import Diagnosis
from webharvest.drift.examples import examples_of, table_of, with_shifted, without
from webharvest.drift.extraction import Extraction, RecordKind
from webharvest.drift.gating import gated_like, shutting_out
from webharvest.drift.inserts import exclusion_of
from webharvest.errors import HarvestError
from webharvest.learning.examples.diagnosis import ExampleNotFound
from webharvest.learning.gates.learn import OPEN
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.subpages import for_subpage
from webharvest.learning.teaching import Teaching
from webharvest.rows import FieldType, Row
from webharvest.rules import FieldRule, Rule, RuleSet
from webharvest.rules.apply import admits

_ODD_PAGES = 2  # whose examples are left out, before a field is blamed


class Proposal(NamedTuple):
    rules: RuleSet
    doubted: int
    """How many of the pages it leaves in doubt."""
    symptoms: dict[Field, Symptom]

    @property
    def cost(self) -> tuple[int, int]:
        return self.doubted, len(self.symptoms)


@dataclass(frozen=True)
class Repair:
    """Of one table's rules, on one template."""

    rules: RuleSet
    kind: RecordKind
    template: str
    drifted: Sequence[Comparison]
    broken: Collection[Field]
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
    def as_it_is(self) -> Proposal:
        return self._judged(self.rules)

    def best(self) -> Proposal:
        """One rule for the template's changed and unchanged pages, if there is one, or else one for the changed."""
        best = next(chain(self._with_wider_gates(), self._without_inserts()), self.as_it_is)
        unchanged = [each for each in self.sound.get(self.template, ()) if self._rows(each.now)]
        for pages in [[*self.drifted, *unchanged], self.drifted] if unchanged else [self.drifted]:
            if best.doubted and (new := self._learned(pages)):
                mended = self._merged(self._without_misreadings(self._with_old_cuts(new)))
                if all(self._reads_alike(each, mended) for each in self._in_use):
                    best = min(best, self._judged(mended), key=lambda each: each.cost)
        if best.doubted and 0 < len(best.symptoms) < len(self.as_it_is.symptoms):
            # Records that are found again show more of the fields that are still missed.
            drifted, broken = [each.under(best.rules) for each in self.drifted], best.symptoms.keys()
            return replace(self, rules=best.rules, drifted=drifted, broken=broken).best()
        return best

    def upsets(self, sound: Comparison, rules: RuleSet) -> bool:
        """Whether the rules change the rows of a page that was read rightly."""
        return bool(self._rows(sound.now)) and not self._reads_alike(sound, rules)

    def _with_wider_gates(self) -> Iterator[Proposal]:
        """A rule whose gate has come to shut its records out may still read all of them rightly."""
        pages = [each.page for each in self.drifted]
        sound = [each for some in self.sound.values() for each in some]
        rowless = [each.page for each in sound if not each.now.rows]
        for old in self.kind.rules(self.rules):
            if all(admits(old, page) for page in pages):
                continue
            own = [each.page for each in sound if old in _rules_of(each)]
            new = shutting_out(gated_like(old, [old], pages), rowless, pages + own)
            new = replace(new, templates=tuple(dict.fromkeys([*old.templates, self.template])))
            rules = RuleSet(tuple(new if rule is old else rule for rule in self.rules.rules))
            if not (proposal := self._judged(rules)).doubted and not any(self.upsets(each, rules) for each in sound):
                yield proposal

    def _without_inserts(self) -> Iterator[Proposal]:
        """An element that most of the texts have gained need only be left out."""
        found = Counter(doubt for each in self.drifted for doubt in each.doubts if doubt[1].symptom is Symptom.PADDED)
        usual = [(field, doubt.place) for (field, doubt), count in found.items() if 2 * count > len(self.drifted)]

        def trimmed(field: Field, own: FieldRule) -> FieldRule:
            paths = {path for at, place in usual if at == field and place and (path := exclusion_of(place))}
            return replace(own, exclude=(*own.exclude, *sorted(paths)))

        rules = RuleSet(tuple(_edited(self.rules.rules, trimmed)))
        is_harmless = rules != self.rules and not any(self.upsets(each, rules) for each in self._in_use)
        if is_harmless and not (proposal := self._judged(rules)).doubted:
            yield proposal

    def _learned(self, pages: Sequence[Comparison]) -> list[Rule]:
        examples = tuple(examples_of(with_shifted(pages) if self.kind.is_list else pages, self.kind))
        groups = [PageGroup(self.template, [each.page for each in pages], len(pages)), *self.others]
        kinds = {record.kind for each in pages for record in each.before.records if record.kind.top == self.kind}
        types = {table_of(kind): {f.name: f.concept.type for f in kind.fields(self.rules)} for kind in kinds}
        pardons = _ODD_PAGES
        while examples:
            try:
                learned = learn(groups, Teaching(examples, types=types), tolerant=True).rules.rules
                own = (rule for rule in learned if rule.is_list == self.kind.is_list and not rule.subpage)
                whole = (self._completed(self._as_strict(rule, pages), self.kind) for rule in own)
                return [for_subpage(rule, self.kind.subpage) for rule in whole]
            except ExampleNotFound as error:
                others = tuple(each for each in examples if each.page != error.page)
                if others and (pardons := pardons - 1) >= 0:
                    examples = others
                else:  # the field keeps its rule, and the trial judges that like the rest
                    examples = () if (fewer := without(error.field, examples)) == examples else fewer
            except HarvestError:
                break
        return []

    def _with_old_cuts(self, new: Sequence[Rule]) -> list[Rule]:
        """The examples may all lack what a field was cut from, as "Small" lacks the surcharge of "Large (+$4)"."""

        def recut(field: Field, own: FieldRule) -> FieldRule:
            return replace(own, concept=self._old(field, own).concept) if own.concept.takes_all else own

        def confirmed(rules: Sequence[Rule]) -> Counter[Field]:
            pairs = (pair for each in self.drifted for pair in each.under(RuleSet(tuple(rules))).pairs)
            return Counter(Field(p.before.kind, name) for p in pairs for name, c in p.changes.items() if c.is_confirmed)

        others = _edited(new, recut)
        better = confirmed(others) - confirmed(new) if others != new else ()
        return _edited(new, lambda field, own: recut(field, own) if field in better else own)

    def _without_misreadings(self, new: Sequence[Rule]) -> list[Rule]:
        """A field that is right on no page keeps its old rule. The new one would fill the rows that had no value."""
        seen = [each.under(RuleSet(tuple(new))).assess() for each in self.drifted]
        wrong = {field for each in seen for field, doubt in each.doubts if doubt.symptom is not Symptom.GAINED}
        wrong -= {field for each in seen for field, _ in each.confirmed}
        return _edited(
            new, lambda field, own: replace(self._old(field, own), required=False) if field in wrong else own
        )

    def _old(self, field: Field, default: FieldRule) -> FieldRule:
        return next((old for old in field.kind.fields(self.rules) if old.name == field.name), default)

    def _as_strict(self, rule: Rule, pages: Sequence[Comparison]) -> Rule:
        """The old gate keeps out look-alikes that this run may not have fetched."""
        records = (record for each in pages for record in each.before.records if record.kind == self.kind)
        olds = dict.fromkeys(record.match.rule for record in records if record.match)
        admitted = [each.page for each in pages if admits(rule, each.page)]
        return gated_like(rule, [rule, *olds], admitted) if admitted else rule

    def _completed(self, rule: Rule, kind: RecordKind) -> Rule:
        """A rule that still reads the right value is never replaced."""
        learned = {field.name: field for field in rule.fields if field.sample}
        in_use = (r.match.rule for each in self.drifted for r in each.now.records if r.match and r.kind == kind)
        kept = next((old for old in in_use if (old.region, old.json) == (rule.region, rule.json)), None)
        right = {f.name: f for f in kept.fields if Field(kind, f.name) not in self.broken} if kept else {}
        fields = []
        for field in kind.fields(self.rules):
            if field.name in right:
                fields.append(right[field.name])
            elif field.name in learned:
                fields.append(self._or_as_before(learned[field.name], field, kind) if kept else learned[field.name])
            elif not (
                self.may_drop_fields and field.concept.type is not FieldType.MONEY and self._is_gone(field, kind)
            ):
                fields.append(replace(field, required=False))
        return replace(rule, fields=tuple(fields), children=tuple(self._children(rule, kept, kind)))

    def _children(self, new: Rule, kept: Rule | None, kind: RecordKind) -> Iterator[Rule]:
        olds = kept.children if kept else [child for rule in kind.rules(self.rules) for child in rule.children]
        for name in dict.fromkeys(old.table for old in olds):
            below = kind.child(name)
            is_broken = any(field.kind.path[: len(below.path)] == below.path for field in self.broken)
            learned = [self._completed(child, below) for child in new.children if child.table == name]
            yield from learned if learned and (is_broken or not kept) else (old for old in olds if old.table == name)

    def _or_as_before(self, new: FieldRule, old: FieldRule, kind: RecordKind) -> FieldRule:
        """A sale's markup goes when the sale does, so a price's old path stays where it is merely idle."""
        is_idle = not any(r.hit(old.name) for each in self.drifted for r in each.now.records if r.kind == kind)
        is_alike = (new.concept, new.source, new.exclude) == (old.concept, old.source, old.exclude)
        types = {field.concept.type for field in kind.fields(self.rules) if Field(kind, field.name) in self.broken}
        is_price = types == {FieldType.MONEY} and " | " not in old.path
        return replace(new, path=f"{new.path} | {old.path}") if is_price and is_idle and is_alike else new

    def _is_gone(self, field: FieldRule, kind: RecordKind) -> bool:
        """Whether the pages had it and do not show its values, and its rule finds nothing even without a gate."""
        opened = RuleSet((Rule(self.kind.table, (replace(field, required=True),)),))
        had = any(each.before.has(kind, field.name) for each in self.drifted)
        pairs = (pair for each in self.drifted for pair in each.pairs if pair.before.kind == kind)
        changes = [change for pair in pairs if (change := pair.changes.get(field.name)) and change.before.values]
        if 2 * sum(bool(change.expected) for change in changes) > len(changes):
            return False
        if kind.is_repeated:
            return had and not any(each.now.has(kind, field.name) for each in self.drifted)
        return had and not any(Extraction.of(opened, each.page).rows for each in self.drifted)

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
            if RecordKind.of(rule) != self.kind:
                kept.append(rule)
            elif templates or (needed and any(rule in _rules_of(each) for _, each in differing)):
                gate = f"({rule.gate}) and not({taken})" if rule in fire and taken != OPEN else rule.gate
                kept.append(replace(rule, gate=gate, templates=templates))
        return RuleSet((*new, *kept))

    def _judged(self, rules: RuleSet) -> Proposal:
        assessments = [each.under(rules).assess() for each in self.drifted]
        diagnosis = Diagnosis(assessments, [(each.under(rules).assess(), 1) for each in self._in_use])
        found = [{f: s for f, s in diagnosis.symptoms(each).items() if f.kind.top == self.kind} for each in assessments]
        doubted = sum(bool(symptoms) or each.lacks_record for symptoms, each in zip(found, assessments, strict=True))
        return Proposal(rules, doubted, {field: symptom for symptoms in found for field, symptom in symptoms.items()})

    @cached_property
    def _in_use(self) -> list[Comparison]:
        return [each for pages in self.sound.values() for each in pages if self._rows(each.now)]

    def _reads_alike(self, comparison: Comparison, rules: RuleSet) -> bool:
        before, now = self._rows(comparison.now), self._rows(Extraction.of(rules, comparison.page))
        if len(before) != len(now):
            return False
        # Children that a page had none of may have come in the new design. A sequel was not asked for its fields.
        was_sequel = any(row.is_sequel for row in comparison.before.rows)
        mended = {field.column for field in self.broken if field.kind.path or was_sequel}
        gained = ({name for name in mended if not row.get(name)} for row in before)
        return all(_filled(old, but) == _filled(new, but) for old, new, but in zip(before, now, gained, strict=True))

    def _rows(self, extraction: Extraction) -> list[Row]:
        return [record.row for record in extraction.records if record.kind == self.kind]


def _edited(
    rules: Sequence[Rule], edit: Callable[[Field, FieldRule], FieldRule], parent: RecordKind | None = None
) -> list[Rule]:
    """With each field replaced, the children's too."""
    kinds = (parent.child(rule.table) if parent else RecordKind.of(rule) for rule in rules)
    return [
        replace(
            rule,
            fields=tuple(edit(Field(kind, own.name), own) for own in rule.fields),
            children=tuple(_edited(rule.children, edit, kind)),
        )
        for rule, kind in zip(rules, kinds, strict=True)
    ]


def _rules_of(comparison: Comparison) -> set[Rule]:
    return {record.match.rule for record in comparison.now.records if record.match}


def _filled(row: Row, but: Collection[str]) -> dict[str, object]:
    return {name: value for name, value in row.items() if value is not None and name not in but}
