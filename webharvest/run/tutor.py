"""Brings a site's rules up to date with its site file, and with the templates that a run meets.

The learner is imported when it is needed, which on most runs is never.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from webharvest.errors import HarvestError
from webharvest.learning.groups import PageGroup
from webharvest.learning.learned import Learned
from webharvest.learning.teaching import Teaching
from webharvest.rules import RuleSet, file
from webharvest.run.job import Job
from webharvest.run.notes import Notes
from webharvest.run.wording import known_fields, wording_of
from webharvest.store.ledger import Entry
from webharvest.store.models import Model, Origin, Version

_PINNED = json.dumps({"pinned": True})


class Tutor:
    def __init__(self, job: Job, run: int, notes: Notes) -> None:
        self._job = job
        self._run = run
        self._notes = notes
        self._wording = wording_of(job.teaching) if job.pinned is None else _PINNED

    @property
    def may_repair(self) -> bool:
        return self._job.pinned is None

    def is_due(self, model: Model) -> bool:
        """Whether the rules must be learned from the start."""
        version = model.version
        if self._job.pinned is not None:
            return False
        if version is None or version.teaching != self._wording:
            return True
        if model.taught is None or model.taught.run == self._run:
            return False
        return self._job.relearn or model.taught.origin is Origin.PROVISIONAL

    def pin(self, model: Model) -> Model:
        pinned, version = self._job.pinned, model.version
        if pinned is None or (version and (version.teaching, version.text) == (_PINNED, file.dumps(pinned))):
            return model
        return self.adopt(model, pinned, Origin.PINNED, "from the site's rules file")

    def check_examples(self, model: Model, entries: Mapping[str, Entry], stored: Collection[str]) -> None:
        """An example page that cannot be had is an error, unless the rules have learned from it before."""
        earlier = model.version.teaching if model.version else "{}"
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

    def learn(self, model: Model, groups: Sequence[PageGroup], entries: Mapping[str, Entry], origin: Origin) -> Model:
        learned = self._lesson(model, groups, entries)
        note = "from the site file's teaching" if self._job.teaching else "with no examples"
        model = self.adopt(model, self._noted(learned), origin, note)
        return replace(model, studied=frozenset(group.template for group in groups))

    def rehearse(self, model: Model, groups: Sequence[PageGroup], entries: Mapping[str, Entry]) -> None:
        self._lesson(model, groups, entries)

    def extend(
        self, model: Model, groups: Sequence[PageGroup], new: Collection[str], under_review: Collection[str]
    ) -> Model:
        """The user is not asked to teach a template that is `under_review`, since repair may yet do that."""
        from webharvest.learning.learner import extend

        assert model.version
        if self._job.pinned is None:
            learned = extend(model.version.rules, groups, new, self._job.teaching)
            untaught = tuple(each for each in learned.untaught if each.template not in under_review)
            rules = self._noted(replace(learned, untaught=untaught))
            if rules != model.version.rules:
                model = self.adopt(model, rules, Origin.EXTENDED, f"for {', '.join(sorted(new))}")
        return replace(model, studied=model.studied | set(new))

    def adopt(self, model: Model, rules: RuleSet, origin: Origin, note: str) -> Model:
        number = len(model.versions) + 1
        version = Version(number, origin, note, self._run, datetime.now(UTC), self._wording, file.dumps(rules))
        return replace(model, versions=(*model.versions, version))

    def _lesson(self, model: Model, groups: Sequence[PageGroup], entries: Mapping[str, Entry]) -> Learned:
        from webharvest.learning.learner import learn

        return learn(groups, self._teaching(model, groups, entries))

    def _teaching(self, model: Model, groups: Sequence[PageGroup], entries: Mapping[str, Entry]) -> Teaching:
        """The teaching for the pages as they are now, under the names that redirects gave them."""
        from webharvest.run.stale import refreshed

        teaching = self._job.teaching
        if model.version and teaching.examples:
            pages = {page.name: page for group in groups for page in group.pages}
            pages |= {asked: pages[entry.url] for asked, entry in entries.items() if entry.url in pages}
            teaching = refreshed(teaching, model.version.teaching, model.version.rules, pages)
            if not teaching.examples:
                raise HarvestError("None of the examples stands on its page any more. Give a current one.")
        examples = (replace(e, page=entries[e.page].url) if e.page in entries else e for e in teaching.examples)
        return replace(teaching, examples=tuple(examples))

    def _noted(self, learned: Learned) -> RuleSet:
        for advice in learned.advice:
            self._notes.warn(advice)
        return learned.rules
