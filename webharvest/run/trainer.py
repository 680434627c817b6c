"""Keeps a site's rules up to date with its site file, and with the templates that a run meets.

The learner is imported when it is needed, which on most runs is never.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from webharvest.errors import HarvestError
from webharvest.learning.groups import PageGroup
from webharvest.learning.learned import Learned
from webharvest.learning.teaching import Teaching
from webharvest.rules import RuleSet, file
from webharvest.run.events import Advised
from webharvest.run.session import Session
from webharvest.run.wording import known_fields, wording_of
from webharvest.store.ledger import Entry, State
from webharvest.store.models import Model, Origin, Version

_PINNED = json.dumps({"pinned": True})


class Trainer:
    def __init__(self, session: Session, model: Model) -> None:
        self.model = model
        self._session = session
        self._job = job = session.job
        self._wording = wording_of(job.teaching) if job.pinned is None else _PINNED

    @property
    def rules(self) -> RuleSet:
        return self.model.version.rules if self.model.version else RuleSet()

    @property
    def is_pinned(self) -> bool:
        return self._job.pinned is not None

    @property
    def is_due(self) -> bool:
        """Whether the rules must be learned from the start."""
        version, taught = self.model.version, self.model.taught
        if self.is_pinned:
            return False
        if version is None or version.teaching != self._wording:
            return True
        if taught is None or taught.run == self._session.run.id:
            return False
        return self._job.relearn or taught.origin is Origin.PROVISIONAL

    def pin(self) -> None:
        pinned, version = self._job.pinned, self.model.version
        if pinned is not None and not (version and (version.teaching, version.text) == (_PINNED, file.dumps(pinned))):
            self.adopt(pinned, Origin.PINNED, "from the site's rules file")

    def example_entries(self, final: bool) -> dict[str, Entry] | None:
        """Where each example's URL has led. None while one is still to be fetched."""
        asked, ledger = {example.page for example in self._job.teaching.examples}, self._session.ledger
        with self._session.database.read() as connection:
            entries = ledger.entries(connection, asked)
            targets = ledger.entries(connection, filter(None, (entry.leads_to for entry in entries.values())))
        entries = {url: targets.get(entry.leads_to or "", entry) for url, entry in entries.items()}
        ended = {url for url, e in entries.items() if e.run == self._session.run.id and e.state is not State.QUEUED}
        return entries if final or ended == asked else None

    def check_examples(self, entries: Mapping[str, Entry], stored: Collection[str]) -> None:
        """An example page that cannot be had is an error, unless the rules have learned from it before."""
        earlier = self.model.version.teaching if self.model.version else "{}"
        for example in self._job.teaching.examples:
            entry = entries.get(example.page)
            is_known = len(known_fields(example, earlier)) == len(example.fields)
            if is_known or (entry and entry.url in stored):
                continue
            if entry is None:
                advice = "Name a page that the spider requests, by the same URL."
                raise HarvestError(f"The crawl never visited the example page {example.page}. {advice}")
            cause = entry.cause.replace("_", " ") if entry.cause else "the crawl ended first"
            raise HarvestError(f"The example page {example.page} could not be fetched: {cause}.")

    def draft(self, groups: Sequence[PageGroup], entries: Mapping[str, Entry]) -> Learned:
        """What these pages teach, with nothing adopted."""
        from webharvest.learning.learner import learn

        return learn(groups, self._teaching(groups, entries))

    def learn(self, groups: Sequence[PageGroup], entries: Mapping[str, Entry], origin: Origin) -> None:
        note = "from the site file's teaching" if self._job.teaching else "with no examples"
        self.adopt(self._advised(self.draft(groups, entries)), origin, note)
        self.model = replace(self.model, studied=frozenset(group.template for group in groups))

    def extend(self, rules: RuleSet, groups: Sequence[PageGroup], new: Collection[str]) -> None:
        from webharvest.learning.learner import extend

        if (rules := self._advised(extend(rules, groups, new, self._job.teaching))) != self.rules:
            self.adopt(rules, Origin.EXTENDED, f"for {', '.join(sorted(new))}")

    def widen(self, groups: Sequence[PageGroup], entries: Mapping[str, Entry]) -> None:
        """Learn from the examples again, beside newer pages."""
        from webharvest.learning.widening import widened

        with suppress(HarvestError):  # the examples may be long gone
            pages = [page for group in groups for page in group.pages]
            if (rules := widened(self.rules, self.draft(groups, entries).rules, pages)) != self.rules:
                self.adopt(rules, Origin.EXTENDED, "for pages on which a field was missed")

    def adopt(self, rules: RuleSet, origin: Origin, note: str) -> None:
        number, run = len(self.model.versions) + 1, self._session.run.id
        version = Version(number, origin, note, run, datetime.now(UTC), self._wording, file.dumps(rules))
        self.model = replace(self.model, versions=(*self.model.versions, version))

    def _teaching(self, groups: Sequence[PageGroup], entries: Mapping[str, Entry]) -> Teaching:
        """The teaching for the pages as they are now, under the names that redirects gave them."""
        from webharvest.run.stale import refreshed

        teaching, version = self._job.teaching, self.model.version
        if version and teaching.examples:
            pages = {page.name: page for group in groups for page in group.pages}
            pages |= {asked: pages[entry.url] for asked, entry in entries.items() if entry.url in pages}
            teaching = refreshed(teaching, version.teaching, version.rules, pages)
            if not teaching.examples:
                raise HarvestError("None of the examples stands on its page any more. Give a current one.")
        examples = (replace(e, page=entries[e.page].url) if e.page in entries else e for e in teaching.examples)
        return replace(teaching, examples=tuple(examples))

    def _advised(self, learned: Learned) -> RuleSet:
        for advice in learned.advice:
            self._session.tell(Advised(advice))
        return learned.rules
