"""On a recrawl: which held pages may overwrite their rows, once the rules are repaired where they can be."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice

from webharvest.document.page import Page
from webharvest.drift.changes import Symptom
from webharvest.drift.comparison import Comparison, Field
from webharvest.drift.diagnosis import Diagnosis
from webharvest.drift.extraction import Extraction, RecordKind
from webharvest.drift.gating import is_intruder, shutting_out
from webharvest.drift.repair import Proposal, Repair
from webharvest.learning.groups import SAMPLE_SIZE, sample
from webharvest.rows import Row
from webharvest.rules import Rule, RuleSet
from webharvest.run.causes import BROKEN_RULE, NO_RECORD
from webharvest.run.events import Advised, Repaired, RuleBroke
from webharvest.run.held import HeldPages
from webharvest.run.states import Refused
from webharvest.store.models import Origin
from webharvest.urls import view_of_record

_GRAVE = 0.1
"""The share of a table's pages that cannot be read, from which the run fails."""
_TRIES = 3  # on one template, whose pages may have changed in more ways than one
_ROWLESS_SAMPLE = 5


class Review:
    def __init__(self, pages: HeldPages, refused: Collection[str]) -> None:
        self._pages = pages
        self._inspector = inspector = pages.inspector
        self._session, self._trainer, self._cache = inspector.session, inspector.trainer, inspector.cache
        self._held = {
            name: t for name, t in pages.templates.items() if name not in refused and not pages[name].obstacle
        }
        had_rows = [name for name in self._held if name in pages.pasts and pages.pasts[name].row_count]
        orphans = self._orphans(had_rows)
        self._known = [name for name in had_rows if name not in orphans]
        self._breaks = [event for event in self._session.stats().events if isinstance(event, RuleBroke)]
        self._has_repaired = self._has_repaired_children = False
        self._unmended: dict[tuple[RecordKind, str], dict[Field, Symptom]] = {}

    def refusals(self) -> dict[str, Refused]:
        self._repair()
        self._shut_out_intruders()
        diagnosis = self._diagnosis()
        symptoms = self._symptoms(diagnosis)
        for kind in sorted({field.kind.top for found in symptoms.values() for field in found}):
            self._break(
                kind, {n: found for n, found in symptoms.items() if any(f.kind.top == kind for f in found)}, diagnosis
            )
        # A new page has no earlier values to check, so it shares the fate of its template.
        broken = {template for event in self._breaks if event.is_grave for template in event.templates}
        new = [name for name, template in self._held.items() if name not in self._pages.pasts and template in broken]
        strangers = [name for name in self._known if (found := self._pages[name].assessment) and found.lacks_record]
        refused = [Refused(name, BROKEN_RULE, rows=self._sound_part(name, found)) for name, found in symptoms.items()]
        refused += [*(Refused(name, BROKEN_RULE) for name in new), *(Refused(name, NO_RECORD) for name in strangers)]
        return {each.url: each for each in refused}

    def outdated(self) -> Iterator[str]:
        """The pages that passed before a repair of children, and show more now: their first ones, say."""
        if not self._has_repaired_children:
            return
        sizes = self._cache.sizes({})
        for template in self._done:
            done = self._all_done(template, sizes[template])
            yield from (each.page.name for each in done if each.now.fingerprint != each.before.fingerprint)

    def _orphans(self, names: Iterable[str]) -> set[str]:
        """An index's last page, with its one entry, passes for a record's later page. No record has taken it."""
        later = {name: self._pages.pasts[name].url for name in names if view_of_record(name, "").part > 1}
        with self._session.database.read() as connection:
            stored = self._session.rows.on_pages(connection, later.values())
        return {name for name, url in later.items() if url not in stored}

    def _sound_part(self, name: str, misread: Collection[Field]) -> list[Row]:
        """A price is still followed when the brand can no longer be found. A row without its key would be a new one."""
        result, keys = self._pages[name], self._session.job.keys
        if not (result.assessment and result.assessment.is_recognised):
            return []
        rows = []
        for row in (row for row in result.rows if row.address or not row.listed):
            columns = {field.column for field in misread if field.kind.table == row.table.name}
            rows += [row.without(columns)] if columns.isdisjoint(keys.get(row.table.name, ())) else []
        return rows

    def _repair(self) -> None:
        """The largest drift first, since its rule may read the others too."""
        tries: Counter[tuple[RecordKind, str]] = Counter()
        while not self._trainer.is_pinned:
            symptoms = self._symptoms(self._diagnosis())
            drifts: defaultdict[tuple[RecordKind, str], dict[str, set[Field]]] = defaultdict(dict)
            for name, found in symptoms.items():
                for field in found:
                    drifts[field.kind.top, self._held[name]].setdefault(name, set()).add(field)
            untried = [key for key in sorted(drifts) if tries[key] < _TRIES and key not in self._unmended]
            if not untried:
                return
            key = max(untried, key=lambda key: len(drifts[key]))
            tries[key] += 1
            self._mend(*key, drifts[key], symptoms.keys())

    def _mend(
        self, kind: RecordKind, template: str, drifted: Mapping[str, set[Field]], doubted: Collection[str]
    ) -> None:
        rules, broken = self._trainer.rules, set[Field]().union(*drifted.values())
        sound = self._sound_pages(but=doubted)
        groups = self._cache.groups(self._held, rules.templates | {template})
        in_use = {each for each, pages in sound.items() if any(page.now.rows for page in pages)}
        repair = Repair(
            rules,
            kind,
            template,
            drifted=self._comparisons(sample(drifted)),
            broken=broken,
            sound=sound,
            others=[group for group in groups if group.template != template and group.template in self._present],
            retired={self._pages.pasts[name].template or "" for name in drifted} - in_use,
            may_drop_fields=not self._session.job.teaching,
        )
        best = self._tried_on_all(repair)
        if best.cost >= repair.as_it_is.cost:
            self._unmended[kind, template] = best.symptoms
            return
        fields = list(map(str, sorted(broken - best.symptoms.keys() or broken)))
        self._trainer.adopt(best.rules, Origin.REPAIRED, f"{', '.join(fields)} of {kind.table} on template {template}")
        self._has_repaired = True
        self._has_repaired_children |= any(field.kind.path for field in broken)
        self._session.tell(Repaired(len(self._trainer.model.versions), kind.table, template, fields))
        if dropped := [str(f) for f in sorted(broken) if f.name not in {own.name for own in f.kind.fields(best.rules)}]:
            self._session.tell(
                Advised(f"The pages no longer show {', '.join(dropped)} of {kind.table}. Its values stay.")
            )
        # The new gates have been tried on this run's templates only.
        self._trainer.model = replace(
            self._trainer.model, studied=self._trainer.model.studied & self._present | {template}
        )

    def _tried_on_all(self, repair: Repair) -> Proposal:
        """A gate may fit the sample by chance. The pages that it would misread join the sample for the next try."""
        for _ in range(_TRIES):
            if (best := repair.best()).cost >= repair.as_it_is.cost:
                return best
            sound, sizes = dict(repair.sound), self._cache.sizes({})
            for template in self._done:
                misread = (
                    each for each in self._all_done(template, sizes[template]) if repair.upsets(each, best.rules)
                )
                if found := list(islice(misread, SAMPLE_SIZE)):
                    sound[template] = [*sound[template], *found]
            if sound == repair.sound:
                return best
            repair = replace(repair, sound=sound)
        return repair.as_it_is

    def _all_done(self, template: str, size: int) -> Iterator[Comparison]:
        names = self._cache.done_names(template, size, self._session.run.id)
        return (each for name in names for each in self._comparisons([name]))

    def _intruders(self) -> dict[str, Collection[str]]:
        """The pages that have come to give rows which they should not, each with the tables of those."""
        pages, pasts = self._pages, self._pages.pasts
        rowless = [name for name in self._held if name in pasts and not pasts[name].row_count]
        gained = [name for name in rowless if pages[name].rows]
        if gained and not self._has_repaired:  # after a repair it is the rule that has changed, and not the page
            votes = self._done + Counter(self._held[name] for name in self._known)
            votes.subtract(self._held[name] for name in rowless)
            gained = [n for n in gained if is_intruder(pages[n].rows, self._held[n], self._usual_rows, votes)]
        others = {name: found.new_tables for name in self._known if (found := pages[name].assessment)}
        every = {name: {row.table.name for row in pages[name].rows} for name in gained}
        return {name: tables for name, tables in (every | others).items() if tables}

    @cached_property
    def _usual_rows(self) -> list[Row]:
        names = sample([*self._known, *(name for template in self._done for name in self._done_sample(template))])
        return [row for each in self._comparisons(names) for row in each.before.rows]

    def _shut_out_intruders(self) -> None:
        if self._trainer.is_pinned or not (intruders := self._intruders()):
            return
        sound = [each for found in self._sound_pages(but=()).values() for each in found]
        by_template = defaultdict(list)
        for name in intruders:
            by_template[self._held[name]].append(name)
        wrong = self._load(name for names in by_template.values() for name in sample(names))

        def gated(rule: Rule) -> Rule:
            right = [each.page for each in sound if any(row.table.name == rule.table for row in each.now.rows)]
            return shutting_out(rule, [page for page in wrong if rule.table in intruders[page.name]], right)

        if (rules := RuleSet(tuple(map(gated, self._trainer.rules.rules)))) != self._trainer.rules:
            self._trainer.adopt(rules, Origin.EXTENDED, f"gates, for pages such as {min(intruders)}")
        for name, tables in intruders.items():
            if left := [row.table.name for row in self._pages[name].rows if row.table.name in tables]:
                self._session.tell(Advised(f"Pages such as {name} gave {left[0]} no row before, and now do. Check it."))
                break

    def _break(self, kind: RecordKind, symptoms: Mapping[str, Mapping[Field, Symptom]], diagnosis: Diagnosis) -> None:
        templates = sorted({self._held[name] for name in symptoms})
        # The best repair that was tried tells which of the fields are really at fault.
        tried = (self._unmended.get((kind, template), {}) for template in templates)
        failing = {field: symptom for found in tried for field, symptom in found.items()} or {
            field: symptom for found in symptoms.values() for field, symptom in found.items() if field.kind.top == kind
        }
        is_grave = len(symptoms) >= _GRAVE * diagnosis.pages_of(kind)
        fields, symptom = list(map(str, sorted(failing))), failing[min(failing)].value
        event = RuleBroke(kind.table, templates, fields, symptom, min(symptoms), self._trainer.is_pinned, is_grave)
        # A large site has many rounds, and each meets the same break on other pages.
        if not any(replace(told, page=event.page, symptom=symptom) == event for told in self._breaks):
            self._breaks.append(event)
            self._session.tell(event)

    def _diagnosis(self) -> Diagnosis:
        held = [found for name in self._known if (found := self._pages[name].assessment)]
        sound = []
        if any(each.doubts for each in held):
            for template, count in self._done.items():
                samples = [each.assess() for each in self._comparisons(self._done_sample(template)) if each.now.rows]
                sound += [(each, count / len(samples)) for each in samples]
        grave = (event for event in self._breaks if event.is_grave)
        return Diagnosis(held, sound, {(event.table, name) for event in grave for name in event.fields})

    def _symptoms(self, diagnosis: Diagnosis) -> dict[str, dict[Field, Symptom]]:
        found = ((name, self._pages[name].assessment) for name in self._known)
        doubted = {name: diagnosis.symptoms(each) for name, each in found if each and not each.lacks_record}
        return {name: symptoms for name, symptoms in doubted.items() if symptoms}

    def _sound_pages(self, but: Collection[str]) -> dict[str, list[Comparison]]:
        """By template, some of the pages that were visited before and are in no doubt. Less what intruders give."""
        names: defaultdict[str, list[str]] = defaultdict(list)
        for name, template in self._held.items():
            result = self._pages[name]
            is_stranger = result.assessment is not None and result.assessment.lacks_record
            if name in self._pages.pasts and name not in but and not is_stranger:
                names[template].append(name)
        fruitful = self._done.keys() | {self._held[name] for name in self._known}
        sizes = {each: SAMPLE_SIZE if each in fruitful else _ROWLESS_SAMPLE for each in sorted(self._present)}
        chosen = {each: sample([*names[each], *self._done_sample(each)], size=size) for each, size in sizes.items()}
        found, intruders = {t: self._comparisons(some) for t, some in chosen.items()}, self._intruders()
        for each in (each for some in found.values() for each in some if each.page.name in intruders):
            tables = intruders[each.page.name]
            each.now = Extraction(each.page, [record for record in each.now.records if record.kind.table not in tables])
        return found

    @cached_property
    def _done(self) -> Counter[str]:
        """By template, how many pages with rows the run has let through."""
        with self._session.database.read() as connection:
            return self._session.ledger.census(connection, self._session.run.id, with_rows=True)

    @cached_property
    def _present(self) -> frozenset[str]:
        """The templates that this run has met."""
        with self._session.database.read() as connection:
            return frozenset(self._session.ledger.census(connection, self._session.run.id)).union(self._held.values())

    def _done_sample(self, template: str) -> list[str]:
        return self._cache.done_names(template, since_run=self._session.run.id)

    def _comparisons(self, names: Collection[str]) -> list[Comparison]:
        pasts = self._inspector.pasts(names)
        return [self._inspector.inspect(page, pasts.get(page.name)).comparison for page in self._load(names)]

    def _load(self, names: Iterable[str]) -> list[Page]:
        return list(filter(None, map(self._cache.latest, names)))
