"""The beginning and end of a run: taking the site's lock, resuming, and recording how it went."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from webharvest.errors import HarvestError
from webharvest.run.ending import COPIES_KEPT_FOR, Ending
from webharvest.run.events import Event, is_error
from webharvest.run.gone import GONE
from webharvest.run.job import Job
from webharvest.run.stats import RunStats
from webharvest.run.summary import Summary
from webharvest.run.wording import wording_of
from webharvest.store import models, runs, workers
from webharvest.store.copies import Copies, Copy
from webharvest.store.database import Database, DatabaseFailed
from webharvest.store.ledger import Entry, Ledger, State
from webharvest.store.locks import LockHeld
from webharvest.store.models import Origin
from webharvest.store.rows import RowStore
from webharvest.store.runs import Outcome, Run
from webharvest.store.schema import digest
from webharvest.store.workers import Activity

logger = logging.getLogger(__name__)

RESUME_WITHIN = timedelta(days=3)
"""Of a run's start or interruption. After that, the pages that it did are too old to pass for fresh."""
LOCK_WAIT = 600  # seconds, for another worker's round
_GLANCE = 0.5  # seconds: whoever asks whether a run is under way takes its lock for a moment


@contextmanager
def sole_run(database: Database, site: str) -> Iterator[None]:
    """Keep other runs of the site out, be they lone or shared by workers."""
    with ExitStack() as held:
        try:
            held.enter_context(database.lock(f"the site {site}", _GLANCE))
        except LockHeld:
            raise turned_away(database, site) from None
        if workers.any_alive(database, site):
            raise turned_away(database, site, "Let it finish, or join its workers with WEBHARVEST_REDIS.")
        yield


def run_under_way(database: Database, site: str) -> Run | None:
    """Whoever started it. One that was killed is not."""
    with database.read() as connection:
        run = next((run for run in runs.latest(connection, site) if run.outcome is Outcome.RUNNING), None)
    if run is None or workers.any_alive(database, site):
        return run
    try:
        with database.lock(f"the site {site}"):
            return None
    except LockHeld:
        return run


def turned_away(database: Database, site: str, advice: str = "Let it finish.") -> HarvestError:
    """Record a run that found the site taken as skipped."""
    database.transact(lambda connection: runs.skip(connection, site, datetime.now(UTC)))
    return HarvestError(f"Another run of {site} is writing to {database.safe_url}. {advice}")


class Session:
    """One process's part in a run."""

    def __init__(self, database: Database, job: Job) -> None:
        self.job = job
        self.database = database
        self.ledger, self.copies, self.rows = Ledger(job.site), Copies(job.site), RowStore(job.site, job.keys)
        self._digests = digest(job.scope), digest(wording_of(job.teaching))
        self._events: list[Event] = []
        self._saved = RunStats()
        with ExitStack() as self._locks:
            self._enter()
            self._locks = self._locks.pop_all()

    @property
    def samples_since(self) -> int:
        """Stored pages are samples of the site back to its last complete run."""
        complete = (run for run in self.earlier if run.outcome is Outcome.COMPLETE)
        return next(complete, self.earlier[-1] if self.earlier else self.run).id

    def progress(self) -> tuple[list[str], list[Entry]]:
        """For resuming: the URLs that the run has finished with, and those that it has yet to fetch or try again."""
        with self.database.read() as connection:
            finished = self.ledger.of_run(connection, self.run.id, *(set(State) - {State.QUEUED}))
            return [entry.url for entry in finished], list(self.ledger.of_run(connection, self.run.id, State.QUEUED))

    def pages_of_unseen_rows(self) -> Iterator[str]:
        """Those that can say whether the rows are gone, or their children and their texts' further parts."""
        with self.database.read() as connection:
            yield from self.rows.unread_parts(connection, self.run.id)
            for row in self.rows.unseen(connection, self.run.id):
                yield row.page
                if row.listed and row.address and "#" not in row.address:
                    yield row.address

    def pages_in_doubt(self) -> list[Entry]:
        with self.database.read() as connection:
            return list(self.ledger.entries(connection, self.rows.pages_in_doubt(connection, self.run.id)).values())

    def join_records(self, crawlers: RunStats, is_last: bool = True) -> None:
        """For reading whole records before the run's end, which does so too."""
        self.save_stats(crawlers)
        self.database.transact(lambda c: Ending(c, self.job, self.run, self.earlier).join_records(is_last))

    def copy_of(self, url: str) -> Copy | None:
        """Safe to call from any thread."""
        with self.database.read() as connection:
            return self.copies.get(connection, url)

    def is_asked_to_stop(self) -> bool:
        with suppress(DatabaseFailed), self.database.read() as connection:  # the next write will say so
            return runs.is_asked_to_stop(connection, self.run.id)
        return False

    def tell(self, event: Event) -> None:
        if event not in self._events:
            self._events.append(event)
            if not is_error(event):  # which is told when it has failed the run
                logger.warning("%s", event)

    def save_stats(self, crawlers: RunStats) -> None:
        """With what the crawler knows. Save before pages are written: one that is done is not read again."""
        if (stats := crawlers + RunStats(events=self._events)) != self._saved:
            self.database.transact(lambda connection: workers.set_stats(connection, self._worker, stats.to_json()))
            self._saved = stats

    def stats(self) -> RunStats:
        """Of the whole run so far."""
        with self.database.read() as connection:
            return RunStats.of_site(connection, self.job.site) + RunStats(events=self._events)

    def begin_round(self, final: bool) -> bool:
        """Whether it falls to this process to judge the held pages."""
        return True

    def end_round(self) -> None:
        """The rows that the round has released are stored."""

    def abandon(self) -> None:
        """Leave the run as a kill would, for the next to resume."""
        self._locks.close()

    def end(self, crawlers: RunStats, interrupted: bool) -> Summary | None:
        with self._locks:
            self.save_stats(crawlers)
            summary = self.database.transact(lambda c: Ending(c, self.job, self.run, self.earlier).record(interrupted))
            if self.job.alerter and (troubles := self.job.alerter.deliver(self.database)):
                summary = replace(summary, warnings=[*summary.warnings, *troubles])
                self.database.transact(lambda connection: runs.amend(connection, self.run, summary.to_json()))
        for warning in summary.warnings:
            if warning not in map(str, self._events):
                logger.warning("%s", warning)
        return summary

    def _enter(self) -> None:
        self._locks.enter_context(sole_run(self.database, self.job.site))
        self.run, self.earlier, self.is_resumed = self.database.transact(self._begin)
        self._worker = self.database.transact(lambda c: workers.add(c, self.job.site, Activity.ALONE))

    def _latest(self, connection: sa.Connection) -> list[Run]:
        return runs.latest(connection, self.job.site, COPIES_KEPT_FOR + 1)

    def _begin(self, connection: sa.Connection) -> tuple[Run, list[Run], bool]:
        now, site, earlier = datetime.now(UTC), self.job.site, self._latest(connection)
        last, told = earlier[0] if earlier else None, RunStats.of_site(connection, site)
        is_same = last and (last.scope, last.teaching) == self._digests and "stopped" not in told.gaps  # in mid-page
        workers.clear(connection, site)
        if last and is_same and self._may_resume(connection, last, now):
            runs.reopen(connection, last)
            self.ledger.queue_failed(connection, last.id, but_statuses=GONE)
            workers.set_stats(connection, workers.add(connection, site, Activity.ALONE), told.lasting().to_json())
            return last, earlier[1:], True
        if last:
            self.copies.drop_held(connection, [e.url for e in self.ledger.of_run(connection, last.id, State.HELD)])
        if last and last.outcome is Outcome.RUNNING:  # and killed, since we hold its lock
            runs.end(connection, last, Outcome.INTERRUPTED, last.summary, now)
        return runs.begin(connection, site, *self._digests, now), earlier, False

    def _may_resume(self, connection: sa.Connection, run: Run, now: datetime) -> bool:
        if not self.job.resume or self.job.relearn or not run.outcome.is_unfinished:
            return False
        model = models.load(connection, self.job.site)
        is_provisional = model and model.taught and model.taught.origin is Origin.PROVISIONAL
        return not is_provisional and now - (run.finished or run.started) < RESUME_WITHIN
