"""The second stage: the rules, and the pages that wait for them.

A page that can show by itself that its rows are right is checked at once. Any other is held, and a round judges the
held pages together. Rules change in rounds alone, and those wait until nothing is left to fetch, so a page's rows do
not depend on when it arrived.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from webharvest.document.obstacles import breaks_off
from webharvest.learning.groups import PageGroup, sample
from webharvest.rules import extract
from webharvest.run.cache import PageCache
from webharvest.run.clusterer import Clusterer
from webharvest.run.extension import PageProfile
from webharvest.run.inspection import Inspection, Inspector
from webharvest.run.round import ENOUGH_PAGES, Round
from webharvest.run.session import LOCK_WAIT, Session
from webharvest.run.states import Checked, Clustered, Held, Recorded, Refused
from webharvest.run.trainer import Trainer
from webharvest.store import models
from webharvest.store.copies import Copy
from webharvest.store.ledger import Entry, State
from webharvest.store.models import Model, Origin
from webharvest.templates import Signature, Templates

_REHEARSE_AFTER = 5  # seconds
_GLIMPSE = 100  # pages, within which a crawl that is cut short has seen too little of the site
_ROUND = 2000  # pages that are judged at once, for the sake of memory
_ROUNDS = 20  # into which a far larger number is divided


class Checker:
    """Not safe for threads: call it from one at a time."""

    def __init__(self, session: Session, clusterer: Clusterer) -> None:
        self.held = 0
        self.has_backlog = False
        """Whether the last round left pages out for being too many, or held some anew."""
        self._session = session
        self._job = job = session.job
        self._clusterer = clusterer
        self._saved = Model(clusterer.templates)
        self._cache = PageCache(session.database, job.site, session.samples_since)
        self.trainer = Trainer(session, self._saved)
        self._inspector = Inspector(session, self.trainer, self._cache)
        self._signatures: dict[str, Signature] = {}
        self._profiles: set[PageProfile] = set()
        self._left_over = 0
        self._has_had_a_round = False
        self._rehearsal = time.monotonic() + _REHEARSE_AFTER if job.teaching.examples else None
        self._open()

    @property
    def awaits_examples(self) -> bool:
        return self.trainer.is_due and self.trainer.example_entries(final=False) is None

    def take(self, pages: Sequence[Clustered]) -> list[Checked | Held | Refused]:
        self._reload()
        self._rehearse()
        pasts = self._inspector.pasts([each.fetched.page.name for each in pages])
        states = [self._route(each, pasts.get(each.fetched.page.name)) for each in pages]
        self.held += sum(isinstance(state, Held) for state in states)
        return states

    def is_round_due(self) -> bool:
        if (enough := self._job.learn_after) is None:
            return False
        with self._session.database.read() as connection:
            self.held = self._session.ledger.count(connection, self._session.run.id, State.HELD)
        self._left_over = min(self._left_over, self.held)  # another worker may have had a round
        return self.held >= self._left_over + max(enough, self._left_over // 2)

    def likely_records(self) -> list[str]:
        """Some of the held pages that would give rows in a round now. Nothing is adopted."""
        from webharvest.learning.learner import grouped, learn

        self._reload()
        groups = grouped(sample(self._held_names(), size=_ROUND), self._cache.latest, (), self._clusterer.measure)
        rules = learn(groups, self._job.teaching).rules if self.trainer.is_due else self.trainer.rules
        return [page.name for group in groups for page in group.pages if extract(rules, page)]

    def settle(self, final: bool) -> list[Recorded]:
        """A round. Unless it is `final`, the pages of a template that has too few stay held."""
        session = self._session
        with session.database.lock(f"the rules of {self._job.site}", LOCK_WAIT):
            self._reload()
            waiting = self._held_names()
            examples = [example.page for example in self._job.teaching.examples]
            names = sample(waiting, examples, self._left_over + max(_ROUND, len(waiting) // _ROUNDS))
            self.has_backlog = len(names) < len(waiting)
            final = final and not self.has_backlog
            held = self._clusterer.refit(self._signed(names))
            if was_due := bool(held) and self.trainer.is_due:
                self._learn(held, final)
            states = Round(self._inspector, held, final, self._profiles).settle(was_due) if held else []
            self._save()
        settled = {state.url for state in states if not isinstance(state, Held)}
        self.has_backlog |= any(isinstance(state, Held) for state in states)
        for name in settled | (self._signatures.keys() - set(waiting)):
            self._cache.forget(name)
            self._signatures.pop(name, None)
        self.held, self._left_over = len(set(waiting) - settled), len(set(names) - settled)
        self._has_had_a_round = True
        return states

    def _held_names(self) -> list[str]:
        with self._session.database.read() as connection:
            return [entry.url for entry in self._session.ledger.of_run(connection, self._session.run.id, State.HELD)]

    def _route(self, clustered: Clustered, past: Entry | None) -> Checked | Held | Refused:
        fetched, page = clustered.fetched, clustered.fetched.page
        template = clustered.template or self._clusterer.templates.assign(clustered.signature)  # they may have grown
        if fetched.may_be_cut and breaks_off(page):
            return Refused(page.name, "truncated")
        if template in self.trainer.model.studied and not self.trainer.is_due:
            inspection = self._inspector.inspect(page, past)
            if self._speaks_for_itself(inspection, template):
                self._profiles.add(PageProfile.of(page.name, template, inspection.extraction.outline))
                copy = None if fetched.is_stored else Copy.of(page, fetched.validators)
                return Checked(inspection.entry(template), inspection.extraction.rows, copy, is_new=past is None)
        self._cache.keep(page)
        if len(self._signatures) < 2 * _ROUND:
            self._signatures[page.name] = clustered.signature
        return Held(Copy.of(page, fetched.validators))

    def _speaks_for_itself(self, inspection: Inspection, template: str) -> bool:
        past, extraction = inspection.past, inspection.extraction
        if inspection.is_cut or (inspection.is_cut is None and not inspection.is_unchanged):
            return False
        if inspection.is_unchanged and extraction.rows:
            return True
        if inspection.obstacle:
            return False
        if past is None:
            # A new page may be redesigned like the rest, or of a kind that no gate has seen.
            is_usual = PageProfile.of(inspection.page.name, template, extraction.outline) in self._profiles
            return self._has_had_a_round and is_usual and not inspection.contested
        if not past.row_count or not extraction.rows:
            return inspection.is_unchanged
        comparison = inspection.comparison
        return not (comparison.doubts or comparison.lacks_record or comparison.new_tables)

    def _learn(self, held: Mapping[str, str], final: bool) -> None:
        """From the start, once the example pages are here."""
        if (entries := self.trainer.example_entries(final)) is None:
            return
        examples = {entry.url for entry in entries.values()}
        # An example page that has gone since the last run lives on as its stored copy.
        stored = self._signed(examples - held.keys())
        placed = {name: self._clusterer.templates.assign(each) or name for name, each in stored.items()} | dict(held)
        self.trainer.check_examples(entries, placed)
        taught = {placed[name] for name in examples if name in placed}
        groups = self._cache.groups(placed, taught, examples, vetted=True)
        groups = [group for group in groups if final or group.size >= ENOUGH_PAGES or group.template in taught]
        is_scant = any(group.size < ENOUGH_PAGES for group in groups if group.template in taught or not taught)
        if groups and (final or not is_scant or len(held) >= _GLIMPSE):
            is_provisional = is_scant and len(held) < _GLIMPSE and self._is_cut_short()
            self.trainer.learn(groups, entries, Origin.PROVISIONAL if is_provisional else Origin.LEARNED)

    def _rehearse(self) -> None:
        """Learn from the example pages alone, only so that a mistake in them ends a slow crawl early."""
        is_time = self._rehearsal and time.monotonic() > self._rehearsal and self.trainer.is_due
        if is_time and (entries := self.trainer.example_entries(final=False)) is not None:
            self._rehearsal = None
            pages = list(filter(None, map(self._cache.latest, sorted({entry.url for entry in entries.values()}))))
            self.trainer.check_examples(entries, [page.name for page in pages])
            self.trainer.draft([PageGroup(page.name, [page], 1) for page in pages], entries)

    def _is_cut_short(self) -> bool:
        with self._session.database.read() as connection:
            return self._session.ledger.count(connection, self._session.run.id, State.QUEUED) > 0

    def _signed(self, names: Iterable[str]) -> dict[str, Signature]:
        """Of the pages that are stored. Some were held by another worker, or before a kill."""
        signatures = {}
        for name in names:
            if signature := self._signatures.get(name):
                signatures[name] = signature
            elif page := self._cache.latest(name):
                self._cache.keep(page)
                signatures[name] = self._clusterer.measure.signature(page)
        return signatures

    def _open(self) -> None:
        with self._session.database.lock(f"the rules of {self._job.site}", LOCK_WAIT):
            self._reload()
            if self._clusterer.templates.measure != self._clusterer.measure:
                self._session.database.transact(self._session.ledger.forget_templates)
                self._clusterer.templates = Templates(self._clusterer.measure, issued=self._saved.templates.issued)
                self.trainer.model = replace(self._saved, studied=frozenset())
            self.trainer.pin()
            self._save()

    def _reload(self) -> None:
        """Take over what earlier runs, or other workers, have learned."""
        with self._session.database.read() as connection:
            if models.revision(connection, self._job.site) != self._saved.revision:
                self._saved = self.trainer.model = models.load(connection, self._job.site) or self._saved
                self._clusterer.templates = self._saved.templates

    def _save(self) -> None:
        model = replace(self.trainer.model, templates=self._clusterer.templates)
        if model != self._saved:
            model = replace(model, revision=model.revision + 1)
            self._session.database.transact(lambda connection: models.save(connection, self._job.site, model))
            self._saved = self.trainer.model = model
