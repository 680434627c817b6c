"""An open database: transactions that outlast passing trouble, and errors that a person can act on."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from typing import Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from webharvest.errors import HarvestError
from webharvest.store import engines, locks, migrations
from webharvest.store.failures import Trouble, trouble_of, wording_of

T = TypeVar("T")

PATIENCE = 60.0
"""Seconds to wait for a database that is locked, full or out of reach."""
_LOCK_SECONDS = 5.0

logger = logging.getLogger(__name__)


class DatabaseFailed(HarvestError):
    """The database is of no use for now, and has been waited for. Write nothing more to it."""


class NoHarvest(HarvestError):
    """Run a crawl first."""


class ChangeSchemaFirst(Exception):
    """Raised inside `transact`, which rolls back, makes the change, and starts the work again.

    MySQL commits at every change of schema, so none may happen amid other work.
    """

    def __init__(self, change: Callable[[sa.Connection], None]) -> None:
        super().__init__("the schema must change first: write through Database.transact")
        self.change = change


class Database:
    """Opens the database and brings the product's tables up to date. With `create=False` they must be there."""

    def __init__(self, url: str, create: bool = True, patience: float = PATIENCE) -> None:
        parsed = engines.parse_url(url)
        self.safe_url = engines.without_secrets(parsed)
        self._patience = patience
        self._file = engines.file_of(parsed)
        self._engine = engines.create_engine(parsed, min(patience, _LOCK_SECONDS))
        self._opened = False
        self._locks: dict[locks.Check, str] = {}
        try:
            self._open(create)
        except BaseException:
            self.close()
            raise
        self._opened = True

    def __repr__(self) -> str:
        return f"Database({self.safe_url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_file(self) -> bool:
        return self._file is not None

    def close(self) -> None:
        self._engine.dispose()

    def transact(self, work: Callable[[sa.Connection], T]) -> T:
        """Commit all of `work` or none. It may be called more than once, so it must change nothing else."""
        while True:
            try:
                return self._patiently(partial(self._commit, work))
            except ChangeSchemaFirst as request:
                self._change_schema(request.change)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A connection that sees one state of the database throughout, and keeps no writer waiting."""
        with self._explained(), self._patiently(self._engine.connect) as connection:
            if self._engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def lock(self, name: str, wait: float = 0) -> Iterator[None]:
        """Keep other processes from `name`. Raises LockHeld if it is not free within `wait` seconds.

        If the lock is lost meanwhile, no transaction commits any more.
        """
        with ExitStack() as held:
            if self._file or self._engine.name != "sqlite":
                check = self._patiently(lambda: held.enter_context(self._take(name, wait)))
                self._locks[check] = name
                held.callback(self._locks.pop, check)
            yield

    def _take(self, name: str, wait: float) -> AbstractContextManager[locks.Check]:
        return locks.file_lock(self._file, name, wait) if self._file else locks.server_lock(self._engine, name, wait)

    def _check_locks(self) -> None:
        for is_held, name in list(self._locks.items()):
            if not is_held() and is_held in self._locks:  # another thread may just have released it
                raise DatabaseFailed(
                    f"The lock on {name} in {self.safe_url} was lost, so another run may be writing there. "
                    "What was stored before is safe, and the same command resumes the run."
                )

    def _open(self, create: bool) -> None:
        if self._file and not self._file.is_file():
            if self._file.is_dir():
                raise HarvestError(f"{self._file} is a folder. Name a file for the database.")
            if not create:
                raise NoHarvest(f"There is no database at {self._file}. Run a crawl first, or name one with --db.")
            if not self._file.parent.is_dir():
                raise HarvestError(f"The database {self.safe_url} cannot be made: no folder {self._file.parent}.")
        try:
            revision = self._patiently(self._revision)
        except TypeError as error:  # the URL's options become the driver's arguments
            raise HarvestError(f"The URL of {self.safe_url} has an option that its driver refuses: {error}.") from None
        if revision is None and not create:
            raise NoHarvest(f"The database {self.safe_url} holds no harvest. Run a crawl first.")
        if revision != migrations.head():
            if self._file:
                self._patiently(self._let_readers_in)
            self._change_schema(migrations.upgrade)

    def _revision(self) -> str | None:
        with self._engine.connect() as connection:
            return migrations.current(connection)

    def _let_readers_in(self) -> None:
        with self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()

    def _change_schema(self, change: Callable[[sa.Connection], None]) -> None:
        with ExitStack() as held:
            if self._engine.name != "sqlite":  # which has one writer at a time anyway
                held.enter_context(self.lock("the schema", wait=max(self._patience, PATIENCE)))
            self._patiently(partial(self._commit, change))

    def _commit(self, work: Callable[[sa.Connection], T]) -> T:
        if self._opened and self._file and not self._file.exists():
            # SQLite would go on writing to a file that nobody can open again.
            raise DatabaseFailed(f"The database {self.safe_url} has been moved or deleted.")
        with self._engine.connect() as connection:
            if self._engine.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            result = work(connection)
            self._check_locks()
            connection.commit()
            return result

    def _patiently(self, attempt: Callable[[], T]) -> T:
        deadline = time.monotonic() + self._patience
        pause, warned = 0.01, False
        while True:
            try:
                return attempt()
            except DBAPIError as error:
                trouble = trouble_of(error, self._engine.name)
                # A server that never answered is more likely mistyped than restarting.
                if trouble is None or (trouble is Trouble.UNREACHABLE and not self._opened):
                    raise self._failure(error) from None
                left = deadline - time.monotonic()
                if left <= 0:
                    advice = f" Gave up after {self._patience:g} seconds; what was stored before is safe."
                    raise self._failure(error, advice) from None
                if not warned and self._patience - left > 1:
                    logger.warning(
                        "The database %s %s. Waiting up to %.0f seconds.", self.safe_url, trouble.value, left
                    )
                    warned = True
            time.sleep(min(pause, left))
            pause = min(2 * pause, 2)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise self._failure(error) from None

    def _failure(self, error: DBAPIError, advice: str = "") -> DatabaseFailed:
        trouble = trouble_of(error, self._engine.name)
        state = trouble.value if trouble else "cannot be used"
        return DatabaseFailed(f"The database {self.safe_url} {state} ({wording_of(error)}).{advice}")
