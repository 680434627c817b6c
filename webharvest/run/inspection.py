"""The questions that one page can answer by itself: is it a record's page, and did the rules read the right places?"""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from webharvest.document.obstacles import Obstacle, breaks_off, stand_in
from webharvest.document.page import Page
from webharvest.drift.extraction import Extraction
from webharvest.run.cache import PageCache
from webharvest.run.causes import CONTRADICTED
from webharvest.run.session import Session
from webharvest.run.trainer import Trainer
from webharvest.store.ledger import Entry, State
from webharvest.store.models import Origin
from webharvest.store.partial import for_store

if TYPE_CHECKING:
    from webharvest.drift.comparison import Assessment, Comparison


class Inspector:
    def __init__(self, session: Session, trainer: Trainer, cache: PageCache) -> None:
        self.session = session
        self.trainer = trainer
        self.cache = cache
        self.moved_from: dict[str, str] = {}
        """The pages that take over the past of another."""

    def pasts(self, names: Collection[str]) -> dict[str, Entry]:
        """Of the pages that were done before. What was read before the latest teaching is no evidence."""
        taught = self.trainer.model.taught
        with self.session.database.read() as connection:
            entries = self.session.ledger.entries(connection, (self.moved_from.get(name, name) for name in names))
        pasts = {name: entry for name in names if (entry := entries.get(self.moved_from.get(name, name)))}
        return {name: e for name, e in pasts.items() if (e.rules_version or 0) >= (taught.number if taught else 1)}

    def inspect(self, page: Page, past: Entry | None) -> "Inspection":
        return Inspection(self, page, past)

    def last_extraction(self, past: Entry) -> Extraction:
        """From the page's stored copy. Where the copies have outgrown their bound, its stored rows stand in."""
        assert past.rules_version
        if not past.row_count:
            return Extraction(None, ())
        if page := self.cache.last_done(past.url):
            return Extraction.of(self.trainer.model.versions[past.rules_version - 1].rules, page)
        with self.session.database.read() as connection:
            return Extraction.stored(self.session.rows.on_pages(connection, [past.url]).get(past.url, ()))


class Inspection:
    """One page under the current rules. Each answer is worked out when it is first asked for."""

    def __init__(self, inspector: Inspector, page: Page, past: Entry | None) -> None:
        self.page = page
        self.past = past
        self.extraction = Extraction.of(inspector.trainer.rules, page)
        self._inspector = inspector
        self._model = inspector.trainer.model

    @property
    def is_unchanged(self) -> bool:
        return self.past is not None and self.past.fingerprint == self.extraction.fingerprint

    @property
    def has_changed(self) -> bool:
        """Whether it had rows, and now reads otherwise."""
        return self.past is not None and bool(self.past.row_count) and not self.is_unchanged

    @cached_property
    def obstacle(self) -> str | None:
        """The cause, if the page is a block page or its like."""
        records = self.extraction.records
        kind = self._beside_record() if any(record.is_full for record in records) else stand_in(self.page)
        is_locked = any(record.is_locked for record in records)
        if kind is None and (is_locked or (self.has_changed and self.comparison.is_walled)):
            kind = Obstacle.LOGIN
        return kind.cause if kind else None

    def _beside_record(self) -> Obstacle | None:
        """A record may have any title. But a notice, as for a missing page of a wiki, has a heading and a text too."""
        if self.has_changed:
            kind = stand_in(self.page)
            return None if kind is None or any(pair.is_recognised for pair in self.comparison.pairs) else kind
        is_bare = not (self.past and self.past.row_count) and len(self.extraction.outline) <= 2
        is_missing = is_bare and self.page.is_unlisted and stand_in(self.page) is Obstacle.NOT_FOUND
        return Obstacle.NOT_FOUND if is_missing else None

    @property
    def contested(self) -> frozenset[tuple[str, str]]:
        """Of a page that has come since the rules were learned. Any other was there for the learner, or has a past."""
        taught = self._model.taught
        has_come = self.past is None and taught is not None and taught.run != self._inspector.session.run.id
        return self.extraction.contested if has_come else frozenset()

    @cached_property
    def is_cut(self) -> bool | None:
        """None if only the site's other pages can tell."""
        if not breaks_off(self.page):
            return self.has_changed and self.comparison.is_cut
        earlier = self.past and self._inspector.cache.last_done(self.past.url)
        return not breaks_off(earlier) if earlier else None

    @cached_property
    def comparison(self) -> "Comparison":
        from webharvest.drift.comparison import Comparison  # which brings the learner's text search with it

        before, repair = self.extraction, self._inspector.trainer.model.latest(Origin.REPAIRED)
        # A page that a repair has made read as before shows where the new rules are right.
        if self.past and (not self.is_unchanged or (repair and repair.number > (self.past.rules_version or 0))):
            before = self._inspector.last_extraction(self.past)
        return Comparison(self._inspector.trainer.rules, before, self.page, self.extraction)

    @cached_property
    def assessment(self) -> "Assessment":
        """Rules that the user has pinned or restored since may read what they like, as long as they find something."""
        assessment, chosen = self.comparison.assess(), self._model.latest(Origin.PINNED, Origin.RESTORED)
        if self.past and chosen and (self.past.rules_version or 0) < chosen.number:
            empty = {field for field, _ in assessment.doubts if not self.extraction.has(field.kind, field.name)}
            return replace(assessment, doubts=frozenset(each for each in assessment.doubts if each[0] in empty))
        return assessment

    def entry(self, template: str) -> Entry:
        """The ledger's, for when its rows are stored."""
        run, extraction = self._inspector.session.run.id, self.extraction
        for match in (record.match for record in extraction.records if record.match and not record.parent):
            for_store(match, self.page, self._inspector.trainer.rules).rules_version = len(self._model.versions)
        return Entry(
            self.page.name,
            run,
            State.DONE,
            cause=CONTRADICTED if extraction.is_contradicted else None,
            done_in=run,
            template=template,
            rules_version=len(self._model.versions),
            fingerprint=extraction.fingerprint,
            row_count=len(extraction.rows),
            removed=self.comparison.removed if self.has_changed else 0,
        )
