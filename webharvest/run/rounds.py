"""The harvester of a worker that shares its run. Any worker may study the pages that any other has held."""

from collections.abc import Callable
from contextlib import ExitStack

from webharvest.rows import Row
from webharvest.run.accounts import joint_account
from webharvest.run.harvester import LOCK_WAIT, Harvester
from webharvest.run.job import Batch, Job
from webharvest.store.database import Database
from webharvest.store.ledger import State
from webharvest.store.locks import LockHeld
from webharvest.store.models import Model


class SharedHarvester(Harvester):
    """A round keeps other workers out until its rows are stored, so that no page is released twice."""

    def __init__(self, database: Database, job: Job, run: int, previous_run: int, tell: Callable[[], None]) -> None:
        """`tell` stores this worker's notes where the others find them."""
        self._tell = tell
        self._round: ExitStack | None = None
        super().__init__(database, job, run, previous_run)

    def take(self, batch: Batch) -> list[Row]:
        self._reload()
        if self._round is None:  # or else the count would include pages that this worker has released
            with self._database.read() as connection:
                self.held = self.journal.ledger.count(connection, self._run, State.HELD)
            self._next_round = min(self._next_round, self._round_after(self.held))  # another may have had a round
        rows = super().take(batch)
        if self._is_round_stored:
            self.end_round()
        return rows

    def release(self, final: bool) -> list[Row]:
        if not self._begin_round(final):
            return []
        with self._database.read() as connection:
            self.notes.broken |= joint_account(connection, self._job.site).broken
        kept = set(self._study.signatures)
        rows = super().release(final)
        for page in kept - self._study.signatures.keys():  # released by others
            self._shelf.forget(page)
        return rows

    def end_round(self) -> None:
        if self._round:
            self._round.close()
        self._round = None

    def _begin_round(self, final: bool) -> bool:
        """While one worker learns, the others go on fetching."""
        if self._round is None:
            lock = ExitStack()
            try:
                lock.enter_context(self._database.lock(f"the held pages of {self._job.site}", LOCK_WAIT * final))
            except LockHeld:
                if final:
                    raise
                return False
            self._round = lock
        return True

    def _save(self, model: Model) -> None:
        if self._round:  # a broken rule is known to all before any page is withheld for it
            self._tell()
        super()._save(model)
