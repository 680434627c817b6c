"""From page to row: a page's rows go out at once if its template is known and sound, and otherwise it is held."""

import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from webharvest.drift.comparison import Comparison
from webharvest.rows import Row
from webharvest.run.history import History, Past
from webharvest.run.job import Batch, Job, Visit
from webharvest.run.journal import Journal
from webharvest.run.notes import Notes
from webharvest.run.readings import Reading, Readings
from webharvest.run.shelf import Shelf
from webharvest.run.study import Study
from webharvest.run.tutor import Tutor
from webharvest.run.verdict import Verdict
from webharvest.store import models
from webharvest.store.copies import Copy
from webharvest.store.database import Database
from webharvest.store.ledger import Entry, State
from webharvest.store.models import Model
from webharvest.templates import Templates

_FIRST_HURRY = 4
_HURRY = 20
"""Times `learn_after` held pages, at which templates are studied however few their pages."""
_REHEARSE_AFTER = 5  # seconds
LOCK_WAIT = 600  # seconds, for another worker's round


class Harvester:
    """Not safe for threads: call it from one at a time."""

    def __init__(self, database: Database, job: Job, run: int, previous_run: int) -> None:
        self.notes = Notes()
        self.journal = Journal(database, job, run)
        self.model = Model(Templates(job.measure))
        self.held = 0
        self._database = database
        self._job = job
        self._run = run
        self._shelf = Shelf(database, job.site)
        self._tutor = Tutor(job, run, self.notes)
        self._study = Study(database, job, run, previous_run, self._shelf, self._tutor)
        self._history = History(database, self.journal, run)
        self._readings = Readings(self._shelf)
        self._outlines: set[tuple[str, frozenset[tuple[str, str]]]] = set()
        self._next_round = job.learn_after
        self._last_released: Collection[str] = ()
        self._rehearsal = time.monotonic() + _REHEARSE_AFTER if job.teaching.examples else None
        self._open()

    @property
    def awaits_examples(self) -> bool:
        return self._is_due and self._study.example_entries(final=False) is None

    def take(self, batch: Batch) -> list[Row]:
        """Commit the batch, and return the rows that may go. They are stored when a later batch brings them back."""
        self.journal.enter(batch)
        visits = {visit.page.name: visit for visit in batch.visits if visit.page.name not in self.journal}
        pasts = self._history.pasts(visits) if visits and self._history.is_binding else {}
        rows = [row for name, visit in visits.items() for row in self._route(visit, pasts.get(name))]
        self.journal.commit()
        if self.held >= self._next_round and self._is_round_stored:
            rows += self.release(final=False)
        elif self._rehearsal and time.monotonic() > self._rehearsal:
            self._rehearse()
        return rows

    def release(self, final: bool) -> list[Row]:
        """Study the held pages, and return the rows of those that may go: if `final`, of all that are not withheld."""
        with self._database.lock(f"the rules of {self._job.site}", LOCK_WAIT):
            self._reload()
            with self._database.read() as connection:
                entries = self.journal.ledger.of_run(connection, self._run, State.HELD)
                names = sorted(entry.url for entry in entries if entry.url not in self.journal)
                self._history.take_stock(connection)
            model, held = self._study.cluster(self.model, names)
            pasts = self._history.pasts(held)
            verdict = self._settle(model, held, pasts, final)
            self._save(verdict.model)
        rows = [row for name, doubt in verdict.cleared.items() for row in self._let_go(name, held[name], doubt)]
        for name, cause in verdict.withheld.items():
            self.journal.withhold(name, cause)
            self._shelf.forget(name)
        self.journal.commit()
        self._readings.clear()
        self._last_released = verdict.cleared
        self.held = len(held) - len(verdict.cleared) - len(verdict.withheld)
        self._next_round = self._round_after(self.held)
        return rows

    @property
    def _is_round_stored(self) -> bool:
        """Until then its pages are neither held nor done, and a new round would lack samples of their templates."""
        return not any(name in self.journal for name in self._last_released)

    def _round_after(self, held: int) -> int:
        return held + max(self._job.learn_after, held // 2)

    def _route(self, visit: Visit, past: Past | None) -> list[Row]:
        page, template = visit.page, self.model.templates.assign(visit.signature)
        if template in self.model.studied and not self._is_due:
            reading = Reading.of(page, self.model)
            if self._is_as_expected(template, reading, past):
                copy = None if visit.is_stored else Copy.of(page, visit.validators)
                self.journal.release(self._done(page.name, template, reading), copy, past is None)
                return reading.rows
        self.journal.hold(Copy.of(page, visit.validators), past is None)
        self._shelf.keep(page)
        self._study.signatures[page.name] = visit.signature
        self.held += 1
        return []

    def _is_as_expected(self, template: str, reading: Reading, past: Past | None) -> bool:
        if not self._history.is_binding:
            # A page that fills other fields than its template's have, or none, may be of a kind that no gate has seen.
            return (template, reading.outline) in self._outlines if reading.rows else template not in self._ruled
        if past is None:
            return False
        if not reading.rows:
            return not past.entry.row_count and template == past.entry.template
        return bool(past.rows) and Comparison("", template, past.rows, reading.rows).agrees

    def _settle(self, model: Model, held: Mapping[str, str], pasts: Mapping[str, Past], final: bool) -> Verdict:
        hurry = final or len(held) >= _HURRY * self._job.learn_after
        if self._tutor.is_due(model):
            entries = self._study.example_entries(final)
            if entries is not None:
                first_hurry = final or len(held) >= _FIRST_HURRY * self._job.learn_after
                model = self._study.first_lesson(model, held, entries, first_hurry)
            if self._tutor.is_due(model):
                return Verdict(model)
            self._history.follow(model)
        elif not self._history.is_binding:
            model = self._study.later_lesson(model, held, set(held.values()), hurry)
        if self._history.is_binding and held:
            return self._reviewed(model, held, pasts, hurry)
        return Verdict(model, cleared={name: None for name, template in held.items() if template in model.studied})

    def _reviewed(self, model: Model, held: Mapping[str, str], pasts: Mapping[str, Past], hurry: bool) -> Verdict:
        from webharvest.run.review import Review  # which brings the whole learner with it

        sizes, known = Counter(held.values()), Counter(held[name] for name in pasts)
        redesigned = {template for template, count in known.items() if 2 * count >= sizes[template]}
        # Discovery would take a redesigned template for a new kind of record, so that is left to the review.
        new = sizes.keys() - model.studied - (set() if self._job.teaching else redesigned)
        unseen = (name for name, template in held.items() if name not in pasts and template in self._ruled)
        new |= {held[name] for name in unseen if not self._readings.of(name, model).rows}
        model = self._study.later_lesson(model, held, new, hurry, redesigned)
        ready = {name: template for name, template in held.items() if template in model.studied | redesigned}
        review = Review(self._history, self._shelf, self._readings, self._tutor, self.notes)
        verdict = review.verdict(model, ready, pasts, hurry)
        verdict.model = replace(verdict.model, studied=verdict.model.studied | {held[name] for name in verdict.cleared})
        return verdict

    def _let_go(self, name: str, template: str, doubt: str | None) -> list[Row]:
        reading = self._readings.of(name, self.model)
        self.journal.release(replace(self._done(name, template, reading), cause=doubt))
        self._shelf.forget(name)
        self._outlines.add((template, reading.outline))
        return reading.rows

    def _done(self, name: str, template: str, reading: Reading) -> Entry:
        run, count = self._run, len(reading.rows)
        return Entry(name, run, State.DONE, done_in=run, template=template, size=reading.size, row_count=count)

    def _rehearse(self) -> None:
        if not self._is_due:
            self._rehearsal = None
        elif (entries := self._study.example_entries(final=False)) is not None:
            self._rehearsal = None
            self._study.trial_lesson(self.model, entries)

    def _open(self) -> None:
        with self._database.lock(f"the rules of {self._job.site}", LOCK_WAIT):
            self._use(self.model)
            self._reload()
            model = self.model
            if model.templates.measure != self._job.measure:
                self._database.transact(self.journal.ledger.forget_templates)
                templates = Templates(self._job.measure, issued=model.templates.issued)
                model = replace(model, templates=templates, studied=frozenset())
            self._save(self._tutor.pin(model))
        with self._database.read() as connection:
            self.held = self.journal.ledger.count(connection, self._run, State.HELD)

    def _reload(self) -> None:
        with self._database.read() as connection:
            if models.revision(connection, self._job.site) != self.model.revision:
                self._use(models.load(connection, self._job.site) or self.model)

    def _save(self, model: Model) -> None:
        if model != self.model:
            model = replace(model, revision=model.revision + 1)
            self._database.transact(lambda connection: models.save(connection, self._job.site, model))
            self._use(model)

    def _use(self, model: Model) -> None:
        self.model = model
        self._is_due = self._tutor.is_due(model)
        self._ruled = model.version.rules.templates if model.version else frozenset()
        self._history.follow(model)
