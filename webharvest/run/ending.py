"""The end of a run, in one transaction: its gone rows, its outcome and its summary."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import sqlalchemy as sa

from webharvest.run import health
from webharvest.run.causes import CHOSEN_PAGES, REDIRECTED, SITEMAP
from webharvest.run.events import Advised, Event, Failed, is_error
from webharvest.run.gone import PERMANENT, Absences, outage_began
from webharvest.run.job import Job
from webharvest.run.omissions import LIST_ENDED, TRAPS
from webharvest.run.stats import RunStats
from webharvest.run.summary import Summary, table_summaries
from webharvest.store import changes, models, runs, workers
from webharvest.store.children import settled_but_for
from webharvest.store.copies import Copies
from webharvest.store.ledger import Entry, Ledger, State
from webharvest.store.rows import RowStore, Unseen
from webharvest.store.runs import Outcome, Run

COPIES_KEPT_FOR = 5  # runs that do not meet the page
_CHANGES_TOLD = 10
_HIDE_NO_PART = (SITEMAP, "long_url", *TRAPS)
"""Gaps that may hide a record, but not the further pages to which one links."""


class Ending:
    def __init__(self, connection: sa.Connection, job: Job, run: Run, earlier: Sequence[Run]) -> None:
        self._connection = connection
        self._job = job
        self._run = run
        self._earlier = earlier
        self._now = datetime.now(UTC)
        self._ledger, self._rows = Ledger(job.site), RowStore(job.site, job.keys)
        self._stats = RunStats.of_site(connection, job.site)
        self._templates = self._ledger.census(connection, run.id)
        self._record_pages = self._ledger.census(connection, run.id, with_rows=True).total()
        self._troubled = {entry.url: entry for entry in self._ledger.troubled(connection, run.id)}
        self._redirects = list(self._ledger.of_run(connection, run.id, State.REDIRECTED))
        for entry in self._redirects:
            # A page that redirects to a wall is behind it.
            if (target := self._troubled.get(entry.leads_to or "")) and target.state is State.FAILED:
                self._troubled[entry.url] = replace(entry, cause=target.cause, status=target.status)
        troubled, record_pages = list(self._troubled.values()), self._ledger.with_rows(connection)
        self._failures = health.Failures(troubled, record_pages, outage_began(earlier))

    def join_records(self, is_last: bool) -> None:
        """Ahead of the end, for reading them whole. For the last worker, children go as they would then."""
        gaps, _, unread = self._survey(interrupted=True)
        is_done = is_last and not self._ledger.count(self._connection, self._run.id, State.QUEUED)
        self._gather(gaps, unread, is_done and not any(map(is_error, self._stats.events)), may_go_on=True)

    def record(self, interrupted: bool) -> Summary:
        connection, run = self._connection, self._run
        gaps, gone, unread = self._survey(interrupted)
        events = list(self._stats.events)
        if not interrupted and not any(map(is_error, events)):
            pages = self._templates.total()
            events += list(health.complaints(self._failures, unread, pages, self._record_pages)) or self._if_empty(gone)
        outcome = _outcome(any(map(is_error, events)), interrupted, bool(gaps))
        gone = [] if outcome is Outcome.FAILED else gone
        self._rows.mark_gone(connection, run.id, self._now, gone)
        self._gather(gaps, unread, outcome in (Outcome.COMPLETE, Outcome.PARTIAL), outcome.is_unfinished)
        if outcome is Outcome.COMPLETE:
            self._tidy()

        summary = replace(self._summary(unread, {row.page for row in gone}), gaps=sorted(gaps))
        if outcome is not Outcome.FAILED:
            events += health.doubts(summary.tables, self._failures.troubled)
        if self._job.alerter:
            events += map(Advised, self._job.alerter.doubts(connection))
        summary = summary.telling(events)
        runs.end(connection, run, outcome, summary.to_json(), self._now)
        if not outcome.is_unfinished:
            if self._job.alerter:
                self._job.alerter.enter(connection, run.id)
            workers.clear(connection, run.site)
        return summary

    def _survey(self, interrupted: bool) -> tuple[set[str], list[Unseen], list[Entry]]:
        """Join the rows. Gives the run's gaps, the rows that are gone, and the pages that could not say so."""
        connection, run = self._connection, self._run
        targets = {entry.url: entry.leads_to for entry in self._redirects if entry.leads_to}
        temporary = {entry.url for entry in self._redirects if entry.status not in PERMANENT}
        self._rows.settle(connection, run.id, self._now, targets, temporary)
        if not interrupted:
            self._rows.drop_orphans(connection, run.id, self._now)
        gaps = self._failures.gaps(self._stats.gaps)
        if not gaps and self._ledger.count(connection, run.id, State.QUEUED):
            gaps.add("unfinished")
        absences = Absences(run, self._earlier, partial(self._ledger.entries, connection), bool(gaps))
        absences.weigh(self._rows.unseen(connection, run.id), self._record_pages)
        gone = absences.gone(set(runs.with_scope_of(connection, run)), is_one_page=self._record_pages == 1)
        unread = [self._troubled.get(url) or replace(entry, cause=REDIRECTED) for url, entry in absences.unread.items()]
        return gaps | {entry.cause or "" for entry in unread}, gone, unread

    def _gather(self, gaps: set[str], unread: Sequence[Entry], is_done: bool, may_go_on: bool) -> None:
        failed = [*self._failures.hiding, *unread]
        harmless = {*_HIDE_NO_PART, *(entry.cause for entry in failed), *([CHOSEN_PAGES] * self._job.is_search)}
        is_settled = None
        if is_done and gaps <= harmless:
            read = (entry.url for entry in self._ledger.of_run(self._connection, self._run.id, State.DONE))
            is_settled = settled_but_for((entry.url for entry in failed), read if self._job.is_search else None)
        self._rows.gather_children(self._connection, self._run.id, self._now, is_settled, may_go_on)

    def _if_empty(self, gone: Sequence[object]) -> Iterator[Event]:
        if not (self._record_pages or gone or self._job.only_new) and (self._job.teaching or self._job.pinned):
            advice = "`webharvest explain URL` shows why a page gave none."
            yield Failed(f"No row was found on {self._templates.total()} pages. {advice}")

    def _tidy(self) -> None:
        """After a run that has seen the whole site."""
        self._rows.follow_lists(self._connection, self._run.id, self._now)
        if len(self._earlier) >= COPIES_KEPT_FOR:
            examples = [example.page for example in self._job.teaching.examples]
            Copies(self._run.site).drop_unseen(self._connection, self._earlier[COPIES_KEPT_FOR - 1].id, keep=examples)

    def _summary(self, unread: Sequence[Entry], gone: Collection[str]) -> Summary:
        """A page that has said that its record is gone has not failed."""
        connection, stats = self._connection, self._stats
        redirected = sum(entry.cause == REDIRECTED for entry in unread)
        causes = (e.cause for e in self._troubled.values() if e.state is not State.DONE and e.url not in gone)
        failed = Counter(cause for cause in causes if cause and cause not in (LIST_ENDED, *stats.left_out))
        return Summary(
            pages=self._templates.total(),
            rows=self._rows.count_met(connection, self._run.id),
            templates=dict(self._templates.most_common()),
            tables=table_summaries(connection, self._run),
            changes=list(map(str, changes.of_runs(connection, self._run.site, [self._run.id], _CHANGES_TOLD))),
            change_count=changes.count(connection, self._run.site, self._run.id),
            unparsed=dict(stats.unparsed),
            failed=dict((failed + Counter({REDIRECTED: redirected})).most_common()),
            left_out=dict(stats.left_out),
            rules_version=models.latest_version(connection, self._run.site) or None,
        )


def _outcome(has_errors: bool, interrupted: bool, has_gaps: bool) -> Outcome:
    if has_errors:
        return Outcome.FAILED
    if interrupted:
        return Outcome.INTERRUPTED
    return Outcome.PARTIAL if has_gaps else Outcome.COMPLETE
