"""On a recrawl, no page overwrites its stored rows until the rules have been found sound on its template."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from webharvest.document.obstacles import Obstacle, obstacle
from webharvest.drift.comparison import Comparison
from webharvest.drift.diagnosis import Drift, Sound, Symptom, diagnose
from webharvest.drift.gating import intruders, outcasts, regated
from webharvest.drift.repair import repair
from webharvest.learning.groups import SAMPLE_SIZE
from webharvest.run.history import History, Past
from webharvest.run.notes import Notes
from webharvest.run.readings import Readings
from webharvest.run.shelf import Shelf
from webharvest.run.study import ENOUGH_PAGES
from webharvest.run.tutor import Tutor
from webharvest.run.verdict import Verdict
from webharvest.store.models import Model, Origin

_SHRUNK = 0.8
_PAGES_IN_USE = 5


class Review:
    def __init__(self, history: History, shelf: Shelf, readings: Readings, tutor: Tutor, notes: Notes) -> None:
        self._history = history
        self._shelf = shelf
        self._tutor = tutor
        self._notes = notes
        self._readings = readings

    def verdict(self, model: Model, held: Mapping[str, str], pasts: Mapping[str, Past], hurry: bool) -> Verdict:
        known = self._history.done_now() + Counter(held[name] for name in pasts if name in held)
        ready = {name: template for name, template in held.items() if hurry or known[template] >= ENOUGH_PAGES}
        blocked = {name for name in ready if not self._readings.of(name, model).rows and self._is_blocked(name)}
        ready = {name: template for name, template in ready.items() if name not in blocked}
        # A gate alone is the smaller repair. New rules, in turn, have gates that earlier runs can check.
        model, _ = self._guarded(model, ready, pasts)
        model = self._mended(model, ready, held, pasts)
        model, undecided = self._guarded(model, ready, pasts)
        if hurry and undecided:
            self._notes.warn(f"Pages such as {min(undecided)} gave no row before, and now do. Check their rows.")
        ready = {name: template for name, template in ready.items() if hurry or name not in undecided}
        verdict = Verdict(model, withheld=dict.fromkeys(blocked, "blocked"))
        for name, template in ready.items():
            if template in self._notes.broken:
                verdict.withheld[name] = self._notes.broken[template]
            else:
                verdict.cleared[name] = self._doubt(model, name, template, pasts.get(name))
        return verdict

    def _mended(
        self, model: Model, ready: Mapping[str, str], held: Mapping[str, str], pasts: Mapping[str, Past]
    ) -> Model:
        tried: set[tuple[str, str]] = set()
        sound = Sound(self._history.done_now(with_rows=True), self._done_pages(SAMPLE_SIZE))
        while model.version:
            comparisons = [each for each in self._compared(model, ready, pasts) if each.stored]
            drifts = diagnose(model.version.rules, comparisons, sound, self._shelf.load)
            drift = next((drift for drift in drifts if (drift.table, drift.template) not in tried), None)
            if drift is None:
                break
            tried.add((drift.table, drift.template))
            model = self._treated(model, drift, held)
        return model

    def _guarded(self, model: Model, ready: Mapping[str, str], pasts: Mapping[str, Past]) -> tuple[Model, set[str]]:
        """The model with its gates mended, and the intruders that still give rows."""
        assert model.version
        if not self._tutor.may_repair:
            return model, set()
        comparisons, rules, load = self._compared(model, ready, pasts), model.version.rules, self._shelf.load
        fruitful = [each for each in comparisons if each.stored]
        barren = [each for each in comparisons if self._history.was_barren(pasts[each.page])]
        let_in = outcasts(rules, fruitful, load)
        if not let_in and not any(each.fresh for each in barren):
            return model, set()
        done = self._done_pages(SAMPLE_SIZE)
        put_out = intruders(barren, fruitful + [each for each in done if each.stored], self._history.done_now(True))
        if not let_in and not put_out:
            return model, set()
        rest = [*done, *(each for each in comparisons if bool(each.stored) == bool(each.fresh))]
        if (mended := regated(rules, let_in, put_out, rest, load)) != rules:
            note = f"gates, for pages such as {(let_in + put_out)[0].page}"
            model = self._tutor.adopt(model, mended, Origin.EXTENDED, note)
        return model, {each.page for each in put_out if self._readings.of(each.page, model).rows}

    def _compared(self, model: Model, ready: Mapping[str, str], pasts: Mapping[str, Past]) -> list[Comparison]:
        return [
            Comparison(name, template, past.rows, self._readings.of(name, model).rows, past.entry.template)
            for name, template in ready.items()
            if (past := pasts.get(name)) and template not in self._notes.broken
        ]

    def _treated(self, model: Model, drift: Drift, held: Mapping[str, str]) -> Model:
        assert model.version
        if Symptom.EMPTY in drift.symptoms.values():
            self._break(drift, "no_record", f"{Symptom.EMPTY.value}. See {drift.pages[0].page}, and crawl again later")
            return model
        if not drift.is_certain and self._history.were_overruled(drift.pages[0].stored):
            return model
        groups = self._shelf.groups(held, self._history.run, favoured=model.version.rules.templates)
        others = [group for group in groups if group.template != drift.template]
        in_use = [each for each in self._done_pages(_PAGES_IN_USE) if each.within(drift.table, drift.listed).stored]
        result = repair(model.version.rules, drift, others, in_use)
        if result.rules and self._tutor.may_repair:
            what = f"{', '.join(drift.symptoms)} of {drift.table} on template {drift.template}"
            model = self._tutor.adopt(model, result.rules, Origin.REPAIRED, what)
            self._notes.repaired(f"The site has changed. Version {len(model.versions)} of the rules repairs {what}.")
            # The new gates have been tried on this run's templates only.
            return replace(
                model, studied=frozenset(group.template for group in groups) & (model.studied | {drift.template})
            )
        if result.rules or drift.is_certain:
            self._break(drift, "broken_rule", self._advice(drift, result.failing))
        return model

    def _done_pages(self, count: int) -> list[Comparison]:
        """Some pages of each template that this run has already let through."""
        pasts = self._history.samples_now(count)
        return [Comparison(name, past.entry.template or "", past.rows, past.rows) for name, past in pasts.items()]

    def _advice(self, drift: Drift, failing: Sequence[str]) -> str:
        names = list(failing or drift.symptoms)
        symptom = drift.symptoms.get(names[0]) or next(iter(drift.symptoms.values()))
        remedy = "Edit the pinned rules" if not self._tutor.may_repair else "Teach it again with an example"
        return f"{', '.join(names)} broke: {symptom.value}. {remedy}, from a page such as {drift.pages[0].page}"

    def _break(self, drift: Drift, cause: str, message: str) -> None:
        self._notes.broken[drift.template] = cause
        self._notes.breaks.setdefault(drift.table, f"In {drift.table}, {message}. The stored rows are unchanged.")

    def _is_blocked(self, name: str) -> bool:
        page = self._shelf.load(name)
        return page is not None and obstacle(page) is Obstacle.BLOCKED

    def _doubt(self, model: Model, name: str, template: str, past: Past | None) -> str | None:
        """An error page in the site's own frame hides what the page listed. Only a second run shows it to be meant."""
        if past is None or self._readings.of(name, model).rows:
            return None
        if past.entry.row_count:
            return "no_record"
        has_shrunk = self._readings.of(name, model).size < _SHRUNK * (past.entry.size or 0)
        return "shrunk" if has_shrunk and template != past.entry.template else None
