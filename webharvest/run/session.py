"""The beginning and end of a run: taking the site's lock, resuming, and recording how it went."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from webharvest.errors import HarvestError
from webharvest.rows import Row
from webharvest.run.accounts import Account, joint_account
from webharvest.run.ending import GONE, Ending, complaints, gaps_of
from webharvest.run.harvester import Harvester
from webharvest.run.job import Batch, Failure, Job
from webharvest.run.omissions import LIST_ENDED
from webharvest.run.summary import Summary, table_summaries
from webharvest.run.wording import wording_of
from webharvest.store import models, runs, workers
from webharvest.store.copies import Copy
from webharvest.store.database import Database
from webharvest.store.ledger import Entry, Ledger, State
from webharvest.store.locks import LockHeld
from webharvest.store.models import Origin
from webharvest.store.runs import Outcome, Run
from webharvest.store.schema import digest
from webharvest.store.workers import Activity

RESUME_WITHIN = timedelta(days=3)
"""Of a run's start or interruption. After that, the pages that it did are too old to pass for fresh."""
_COPIES_KEPT_FOR = 5  # runs that do not meet the page


@contextmanager
def sole_run(database: Database, site: str) -> Iterator[None]:
    """Keep other runs of the site out, be they lone or shared by workers."""
    with ExitStack() as held:
        try:
            held.enter_context(database.lock(f"the site {site}"))
        except LockHeld:
            raise turned_away(database, site) from None
        if workers.any_alive(database, site):
            raise turned_away(database, site, "Let it finish, or join its workers with WEBHARVEST_REDIS.")
        yield


def turned_away(database: Database, site: str, advice: str = "Let it finish.") -> HarvestError:
    """Record a run that found the site taken as skipped."""
    database.transact(lambda connection: runs.skip(connection, site, datetime.now(UTC)))
    return HarvestError(f"Another run of {site} is writing to {database.safe_url}. {advice}")


class Session:
    def __init__(self, database: Database, job: Job) -> None:
        self.job = job
        self._database = database
        self._ledger = Ledger(job.site)
        self._digests = digest(job.scope), digest(wording_of(job.teaching))
        self._told = Account()
        with ExitStack() as self._locks:
            self._enter()
            self.harvester = self._new_harvester()
            self._locks = self._locks.pop_all()
        self._journal = self.harvester.journal

    def progress(self) -> tuple[list[str], list[Entry]]:
        """For resuming: the URLs that the run has finished with, and those that it has yet to fetch or try again."""
        with self._database.read() as connection:
            finished = self._ledger.of_run(connection, self.run.id, State.HELD, State.DONE, State.FAILED)
            return [entry.url for entry in finished], list(self._ledger.of_run(connection, self.run.id, State.QUEUED))

    def missed(self, ending: Ending, uncommitted: Mapping[str, Failure]) -> list[str]:
        """If the run has gaps, the pages with rows that it has not met, and that were not gone before it."""
        with self._database.read() as connection:
            known = self._ledger.entries(connection, uncommitted)
            troubled = list(self._ledger.troubled(connection, self.run.id)) + [
                replace(
                    known.get(url, Entry(url, self.run.id, State.FAILED)), status=failure.status, cause=failure.cause
                )
                for url, failure in uncommitted.items()
            ]
            missed = self._ledger.missed(connection, self.run.id) if gaps_of(ending, troubled) else ()
            return [entry.url for entry in missed if entry.status not in GONE]

    def copy_of(self, url: str) -> Copy | None:
        """Safe to call from any thread."""
        with self._database.read() as connection:
            return self._journal.copies.get(connection, url)

    def take(self, batch: Batch, so_far: Ending) -> list[Row]:
        """The gaps are stored first: a page that is done is not read again for the links that it left out."""
        self._tell(so_far)
        return self.harvester.take(batch)

    def release(self, was_stopped: bool) -> list[Row]:
        """At the end: the rows of every page that is still held."""
        return [] if was_stopped and self.harvester.awaits_examples else self.harvester.release(final=True)

    def abandon(self) -> None:
        """Leave the run as a kill would, for the next to resume."""
        self._locks.close()

    def end(self, ending: Ending) -> Summary | None:
        with self._locks:
            self._tell(ending)
            return self._database.transact(lambda connection: self._end(connection, ending))

    def _enter(self) -> None:
        self._locks.enter_context(sole_run(self._database, self.job.site))
        self.run, self.earlier, self.is_resumed = self._database.transact(self._begin)
        self._worker = self._database.transact(lambda c: workers.add(c, self.job.site, Activity.ALONE))

    def _new_harvester(self) -> Harvester:
        return Harvester(self._database, self.job, self.run.id, self._samples_since())

    def _latest(self, connection: sa.Connection) -> list[Run]:
        return runs.latest(connection, self.job.site, _COPIES_KEPT_FOR + 1)

    def _begin(self, connection: sa.Connection) -> tuple[Run, list[Run], bool]:
        now, site, earlier = datetime.now(UTC), self.job.site, self._latest(connection)
        last, inherited = earlier[0] if earlier else None, joint_account(connection, site).lasting()
        workers.clear(connection, site)
        if last and (last.scope, last.teaching) == self._digests and self._may_resume(connection, last, now):
            runs.reopen(connection, last)
            self._ledger.queue_failed(connection, last.id, but_statuses=GONE)
            workers.set_account(connection, workers.add(connection, site, Activity.ALONE), asdict(inherited))
            return last, earlier[1:], True
        if last and last.outcome is Outcome.RUNNING:  # and killed, since we hold its lock
            runs.end(connection, last, Outcome.INTERRUPTED, last.summary, now)
        return runs.begin(connection, site, *self._digests, now), earlier, False

    def _may_resume(self, connection: sa.Connection, run: Run, now: datetime) -> bool:
        if not self.job.resume or self.job.relearn or not run.outcome.is_unfinished:
            return False
        model = models.load(connection, self.job.site)
        is_provisional = model and model.taught and model.taught.origin is Origin.PROVISIONAL
        return not is_provisional and now - (run.finished or run.started) < RESUME_WITHIN

    def _samples_since(self) -> int:
        """Stored pages are samples of the site back to its last complete run."""
        complete = (run for run in self.earlier if run.outcome is Outcome.COMPLETE)
        return next(complete, self.earlier[-1] if self.earlier else self.run).id

    def _tell(self, ending: Ending) -> None:
        account = Account(
            gaps=sorted(ending.gaps),
            left_out=ending.left_out,
            unparsed=dict(self._journal.unparsed),
            errors=ending.errors,
            **asdict(self.harvester.notes),
        )
        if account != self._told:
            self._database.transact(lambda connection: workers.set_account(connection, self._worker, asdict(account)))
            self._told = account

    def _end(self, connection: sa.Connection, ending: Ending) -> Summary:
        ledger, account, now = self._ledger, joint_account(connection, self.job.site), datetime.now(UTC)
        troubled = list(ledger.troubled(connection, self.run.id))
        templates = ledger.census(connection, self.run.id)
        rows = ledger.rows_read(connection, self.run.id)
        errors = [*account.errors, *account.breaks.values()]
        if not errors and not ending.interrupted:
            errors = complaints(self.job, rows, templates.total(), troubled)
        gaps = gaps_of(replace(ending, gaps=account.gaps), troubled)
        outcome = ending.outcome(errors, gaps)
        self._journal.rows.settle(connection, self.run.id, now, ledger.redirects(connection, self.run.id))
        if not errors:
            self._mark_gone(connection, troubled, outcome, now)
        if outcome is Outcome.COMPLETE and len(self.earlier) >= _COPIES_KEPT_FOR:
            examples = [example.page for example in self.job.teaching.examples]
            self._journal.copies.drop_unseen(connection, self.earlier[_COPIES_KEPT_FOR - 1].id, keep=examples)
        causes = (entry.cause for entry in troubled if entry.state is State.FAILED)
        summary = Summary(
            pages=templates.total(),
            rows=rows,
            templates=dict(templates.most_common()),
            tables=table_summaries(connection, self.run),
            unparsed=dict(account.unparsed),
            failed=dict(Counter(cause for cause in causes if cause and cause not in (LIST_ENDED, *account.left_out))),
            left_out=dict(account.left_out),
            gaps=gaps,
            rules_version=len(self.harvester.model.versions) or None,
            repairs=list(account.repairs),
            warnings=list(account.warnings),
            errors=errors,
        )
        runs.end(connection, self.run, outcome, summary.to_json(), now)
        if not outcome.is_unfinished:
            workers.clear(connection, self.job.site)
        return summary

    def _mark_gone(self, connection: sa.Connection, troubled: Sequence[Entry], outcome: Outcome, now: datetime) -> None:
        rows, run = self._journal.rows, self.run
        rows.mark_gone(connection, run.id, now, [entry.url for entry in troubled if entry.status in GONE])
        if outcome is Outcome.COMPLETE:
            rows.mark_unseen_gone(connection, run.id, now, seen_in=runs.with_scope_of(connection, run))
