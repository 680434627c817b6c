"""A round of study: cluster the held pages, learn what they teach, and say which may go."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from webharvest.learning.groups import PageGroup
from webharvest.run.job import Job
from webharvest.run.shelf import Shelf
from webharvest.run.tutor import Tutor
from webharvest.store.database import Database
from webharvest.store.ledger import Entry, Ledger, State
from webharvest.store.models import Model, Origin
from webharvest.templates import Signature

ENOUGH_PAGES = 10
"""Of a template, to learn its rules or to judge them, while more may come."""
_NEW_IN_FULL = 10  # of a round's new templates get full samples, however many the site has


class Study:
    def __init__(self, database: Database, job: Job, run: int, since_run: int, shelf: Shelf, tutor: Tutor) -> None:
        """Pages done in `since_run` or later are samples of their templates."""
        self._database = database
        self._job = job
        self._run = run
        self._since_run = since_run
        self._shelf = shelf
        self._tutor = tutor
        self._ledger = Ledger(job.site)
        self.signatures: dict[str, Signature] = {}
        """Of the held pages that have had their part in fitting the templates, or are to have it."""
        self._fitted: set[str] = set()

    def cluster(self, model: Model, held: list[str]) -> tuple[Model, dict[str, str]]:
        """The model with its templates refitted if a page is like none of them, and each page's template."""
        signatures = {name: signature for name in held if (signature := self._signature(name))}
        self.signatures = signatures
        templates = model.templates
        unfitted = signatures.keys() - self._fitted
        if not all(map(templates.assign, signatures.values())):
            templates = templates.extended(s for n, s in signatures.items() if n in unfitted or not templates.assign(s))
            self._fitted = set(signatures)
        placed = {name: template for name, s in signatures.items() if (template := templates.assign(s))}
        return replace(model, templates=templates), placed

    def example_entries(self, final: bool) -> dict[str, Entry] | None:
        """Where each example's URL has led. None while one is still to be fetched."""
        asked = {example.page for example in self._job.teaching.examples}
        with self._database.read() as connection:
            entries = self._ledger.entries(connection, asked)
            targets = self._ledger.entries(connection, filter(None, (entry.leads_to for entry in entries.values())))
        entries = {url: targets.get(entry.leads_to or "", entry) for url, entry in entries.items()}
        ended = {url for url, entry in entries.items() if entry.run == self._run and entry.state is not State.QUEUED}
        return entries if final or ended == asked else None

    def first_lesson(self, model: Model, held: Mapping[str, str], entries: Mapping[str, Entry], hurry: bool) -> Model:
        """Learn from the start, unless there are too few pages yet to check the examples' rules on."""
        examples = {entry.url for entry in entries.values()}
        # An example page that has gone since the last run lives on as its stored copy.
        stored = {name: signature for name in examples - held.keys() if (signature := self._signature(name))}
        placed = {name: model.templates.assign(signature) or name for name, signature in stored.items()} | dict(held)
        self._tutor.check_examples(model, entries, placed)
        taught = {placed[name] for name in examples if name in placed}
        groups = self._shelf.groups(placed, self._since_run, taught, examples)
        ripe = [group for group in groups if _is_ripe(group, hurry)]
        if not ripe or not taught <= {group.template for group in ripe}:
            return model
        is_scant = any(group.size < ENOUGH_PAGES for group in ripe if group.template in taught or not taught)
        is_provisional = is_scant and len(held) < self._job.learn_after and self._is_cut_short()
        return self._tutor.learn(model, ripe, entries, Origin.PROVISIONAL if is_provisional else Origin.LEARNED)

    def trial_lesson(self, model: Model, entries: Mapping[str, Entry]) -> None:
        """Learn from the example pages alone, only so that a mistake in them ends a slow crawl early."""
        pages = list(filter(None, map(self._shelf.load, sorted({entry.url for entry in entries.values()}))))
        self._tutor.check_examples(model, entries, [page.name for page in pages])
        self._tutor.rehearse(model, [PageGroup(page.name, [page], 1) for page in pages], entries)

    def later_lesson(
        self, model: Model, held: Mapping[str, str], new: set[str], hurry: bool, under_review: Collection[str] = ()
    ) -> Model:
        """Extend the rules to those of the templates `new` that have pages enough."""
        if not new:
            return model
        assert model.version
        largest = Counter(template for template in held.values() if template in new).most_common(_NEW_IN_FULL)
        groups = self._shelf.groups(held, self._since_run, model.version.rules.templates.union(dict(largest)))
        groups = [group for group in groups if group.template in model.studied or _is_ripe(group, hurry)]
        ripe = new & {group.template for group in groups}
        return self._tutor.extend(model, groups, ripe, under_review) if ripe else model

    def _is_cut_short(self) -> bool:
        with self._database.read() as connection:
            return self._ledger.count(connection, self._run, State.QUEUED) > 0

    def _signature(self, name: str) -> Signature | None:
        if name in self.signatures:
            return self.signatures[name]
        page = self._shelf.load(name)
        return self._job.measure.signature(page) if page else None


def _is_ripe(group: PageGroup, hurry: bool) -> bool:
    return hurry or group.size >= ENOUGH_PAGES
