"""One run, shared by several workers. They meet in the database alone, and none of them leads.

A worker with nothing to fetch commits all that it knows and asks for its next step. When every living worker has done
so, the ledger is the whole truth: a URL that is still queued there was lost with a worker or with the shared queue.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

import sqlalchemy as sa

from webharvest.run.events import Failed
from webharvest.run.job import Job
from webharvest.run.session import LOCK_WAIT, Session, sole_run, turned_away
from webharvest.run.stats import RunStats
from webharvest.run.summary import Summary
from webharvest.store import runs, workers
from webharvest.store.database import Database
from webharvest.store.ledger import Entry, State
from webharvest.store.locks import LockHeld
from webharvest.store.runs import Outcome, Run
from webharvest.store.workers import Activity

logger = logging.getLogger(__name__)

_REQUEUES = 3
"""How often a worker queues one URL again. A page that a component drops unannounced must not keep the run open."""
_LOOK = 10  # seconds: whoever checks a lifeline that is not held takes it for a moment


class NextStep(Enum):
    FETCH = auto()
    WAIT = auto()
    SEED = auto()
    """Request the start URLs and read the sitemaps, which no worker has yet seen through."""
    REQUEUE = auto()
    """Request what `take_lost` returns."""
    ASK_UNSEEN = auto()
    """Request the pages of the rows that the run has not seen."""
    CLOSE = auto()


class SharedSession(Session):
    def __init__(self, database: Database, job: Job) -> None:
        self._lifeline = ExitStack()
        self._round = ExitStack()
        self._is_in_round = False
        self._so_far = RunStats()
        self._has_seeded = self._has_asked_unseen = self._has_the_turn = False
        self._lost: list[Entry] = []
        self._requeues: Counter[int] = Counter()
        super().__init__(database, job)

    def save_stats(self, crawlers: RunStats) -> None:
        self._stay_alive()
        self._so_far = crawlers
        super().save_stats(crawlers)

    def begin_round(self, final: bool) -> bool:
        """A round keeps other workers out until its rows are stored, so that no page is released twice."""
        if final and not self._is_last:
            return False
        if not self._is_in_round:
            try:
                self._round.enter_context(self.database.lock(f"the held pages of {self.job.site}", LOCK_WAIT * final))
            except LockHeld:
                if final:
                    raise
                return False  # while one worker learns, the others go on fetching
            self._is_in_round = True
        return True

    def end_round(self) -> None:
        self._round.close()
        self._is_in_round = False

    def next_step(self, has_requests: Callable[[], bool]) -> NextStep:
        """For a worker that is idle, and stays so until it is told otherwise. `has_requests` asks the shared queue."""
        self.end_round()
        self._stay_alive()
        with ExitStack() as turn:
            try:
                turn.enter_context(self._turn(wait=0))
            except LockHeld:
                return NextStep.WAIT
            step = self._choose(has_requests)
            at_work = Activity.SEEDING if self._has_seeded or step is NextStep.SEED else Activity.BUSY
            activity = Activity.IDLE if step is NextStep.WAIT else at_work
            self.database.transact(lambda c: workers.set_activity(c, self._worker, activity, self._has_seeded))
            self._has_seeded |= step is NextStep.SEED  # which the others learn when this worker is next idle
            self._has_asked_unseen |= step is NextStep.ASK_UNSEEN
            if step is NextStep.CLOSE:
                self._keep(turn)
        return step

    def others_work(self) -> bool:
        """For a worker that waits for them without falling idle. Two such must not wait for each other."""
        self.end_round()
        self._stay_alive()
        return self._has_others(Activity.BUSY)

    def take_lost(self) -> list[Entry]:
        lost, self._lost = self._lost, []
        self._requeues.update(hash(entry.url) for entry in lost)
        return lost

    def urls_met(self) -> Iterator[str]:
        with self.database.read() as connection:
            yield from (entry.url for entry in self.ledger.of_run(connection, self.run.id, *State))

    def join_records(self, crawlers: RunStats, is_last: bool = True) -> None:
        super().join_records(crawlers, is_last and self._is_last)

    def end(self, crawlers: RunStats, interrupted: bool) -> Summary | None:
        """None if the run goes on without this worker. Why it stopped is then no gap in the run."""
        with self._locks:
            super().save_stats(replace(self._so_far, events=crawlers.events))
            if self._is_last:
                return super().end(crawlers + self._of_whole_run(), interrupted)
        run = self.database.transact(self._current)
        if run.outcome is Outcome.RUNNING:
            logger.info("Leaving run %d to the other workers.", run.id)
            return None
        return Summary.from_json(run.summary)

    def _enter(self) -> None:
        site, database = self.job.site, self.database
        awaited = [run.id for run in database.transact(self._latest)[:1] if run.outcome is Outcome.RUNNING]
        self._locks.enter_context(self._lifeline)
        self._locks.callback(self.end_round)
        with self._turn(LOCK_WAIT), ExitStack() as alone:
            latest = database.transact(self._latest)
            # A run that ended while this worker waited for its turn is not followed by another at once.
            has_just_ended = awaited and latest[0].id in awaited and not latest[0].outcome.is_unfinished
            if has_just_ended or workers.any_alive(database, site):
                if (latest[0].scope, latest[0].teaching) != self._digests:
                    raise turned_away(database, site, "Its site file or limits differ, so this worker cannot join it.")
                self.run, self.earlier, self.is_resumed = latest[0], latest[1:], False
                logger.info("Joining run %d.", self.run.id)
            else:
                alone.enter_context(sole_run(database, site))
                self.run, self.earlier, self.is_resumed = database.transact(self._begin)
                logger.info("%s run %d.", "Resuming" if self.is_resumed else "Beginning", self.run.id)
            self._worker = 0 if has_just_ended else database.transact(lambda c: workers.add(c, site, Activity.BUSY))
            self._stay_alive()

    def _choose(self, has_requests: Callable[[], bool]) -> NextStep:
        if self._is_over():
            return NextStep.CLOSE
        # In this order: a worker that is found idle or dead adds no more to the queue.
        others_work = self._has_others(Activity.BUSY, Activity.SEEDING)
        if has_requests():
            return NextStep.FETCH
        if others_work:
            return NextStep.WAIT
        if not self._has_seeded and not any(worker.has_seeded for worker in self._all_workers()):
            return NextStep.SEED
        queued = self.database.transact(lambda c: list(self.ledger.of_run(c, self.run.id, State.QUEUED)))
        self._lost = [entry for entry in queued if self._requeues[hash(entry.url)] < _REQUEUES]
        if self._lost:
            return NextStep.REQUEUE
        return NextStep.CLOSE if self._has_asked_unseen else NextStep.ASK_UNSEEN

    def _of_whole_run(self) -> RunStats:
        """What no one worker can tell from its own requests."""
        counts = self.database.transact(lambda c: {s: self.ledger.count(c, self.run.id, s) for s in State})
        has_failed = counts.pop(State.FAILED) and not any(counts.values())
        return RunStats(events=[Failed("No worker could fetch a single page.")] if has_failed else [])

    @cached_property
    def _is_last(self) -> bool:
        """Whether it falls to this worker to end the run. If so, it keeps the turn; if not, it has now left."""
        if self._has_the_turn:
            return not self._is_over()
        with ExitStack() as turn:
            turn.enter_context(self._turn(LOCK_WAIT))
            if self._is_over() or self._has_others(Activity.BUSY, Activity.SEEDING, Activity.IDLE):
                self._lifeline.close()
                return False
            self._keep(turn)
        return True

    def _turn(self, wait: float) -> AbstractContextManager[None]:
        """One worker at a time joins, leaves, chooses its step, or ends the run."""
        return self.database.lock(f"the workers of {self.job.site}", wait)

    def _keep(self, turn: ExitStack) -> None:
        self._locks.enter_context(turn.pop_all())
        self._has_the_turn = True

    def _stay_alive(self) -> None:
        """A server that restarts forgets its locks."""
        if self._worker and not workers.is_alive(self.database, self._worker):
            self._lifeline.close()
            self._lifeline.enter_context(self.database.lock(workers.lifeline(self._worker), _LOOK))

    def _all_workers(self) -> list[workers.Worker]:
        return self.database.transact(lambda connection: workers.of_site(connection, self.job.site))

    def _has_others(self, *activities: Activity) -> bool:
        others = (
            worker for worker in self._all_workers() if worker.id != self._worker and worker.activity in activities
        )
        return any(workers.is_alive(self.database, worker.id) for worker in others)

    def _is_over(self) -> bool:
        return self.database.transact(self._current).outcome is not Outcome.RUNNING

    def _current(self, connection: sa.Connection) -> Run:
        return runs.get(connection, self.run.id)
