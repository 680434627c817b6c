"""Named locks between processes. The system or the server frees them when their holder dies."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from webharvest.errors import HarvestError
from webharvest.store.schema import digest

_POLL_SECONDS = 0.05
HEARTBEAT = 20.0
"""Seconds between signs of life on a lock's connection. Proxies and firewalls drop idle ones after a minute or so."""

Check = Callable[[], bool]
"""Whether a lock is still held."""


class LockHeld(HarvestError):
    """Another process holds the lock. Try again when it has finished."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Another webharvest process holds the lock on {name}. Try again when it has finished.")


@contextmanager
def file_lock(database: Path, name: str, wait: float) -> Iterator[Check]:
    from filelock import FileLock, Timeout

    # A lock's file cannot be deleted safely, so the files are kept out of sight.
    folder = database.with_name(f".{database.name}-locks")
    lock = FileLock(folder / digest(name), thread_local=False)
    try:
        folder.mkdir(exist_ok=True)
        lock.acquire(timeout=wait, poll_interval=_POLL_SECONDS)
    except Timeout:
        raise LockHeld(name) from None
    except OSError as error:
        raise HarvestError(f"No lock file can be made beside {database}: {error.strerror}.") from None
    try:
        file = Path(lock.lock_file)
        inode = file.stat().st_ino
        yield lambda: file.exists() and file.stat().st_ino == inode  # anyone may lock a new file in its place
    finally:
        lock.release()


@contextmanager
def server_lock(engine: sa.Engine, name: str, wait: float) -> Iterator[Check]:
    key = digest(f"{engine.url.database}/{name}")  # MySQL's locks are shared by all of a server's databases
    if engine.name == "mysql":
        take, release = sa.func.get_lock(key, 0), sa.func.release_lock(key)
    else:
        number = sa.literal(int(key[:15], 16), sa.BigInteger)
        take, release = sa.func.pg_try_advisory_lock(number), sa.func.pg_advisory_unlock(number)
    deadline = time.monotonic() + wait
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        while not connection.scalar(sa.select(take)):
            if time.monotonic() >= deadline:
                raise LockHeld(name)
            time.sleep(_POLL_SECONDS)
        heartbeat = _Heartbeat(connection)
        try:
            yield heartbeat.beat
        finally:
            heartbeat.stop(sa.select(release))


class _Heartbeat:
    """Keeps a lock's connection in use. The lock ends with it, so one failure is final."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._turn = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._run, name="webharvest-lock", daemon=True).start()

    def beat(self) -> bool:
        with self._turn:
            return not self._stopped.is_set() and self._send(sa.text("SELECT 1"))

    def stop(self, farewell: sa.Executable) -> None:
        with self._turn:
            if not self._stopped.is_set():
                self._send(farewell)
            self._stopped.set()

    def _send(self, statement: sa.Executable) -> bool:
        try:
            self._connection.execute(statement).close()
        except sa.exc.DBAPIError:
            self._connection.invalidate()
            self._stopped.set()
        return not self._stopped.is_set()

    def _run(self) -> None:
        while not self._stopped.wait(HEARTBEAT) and self.beat():
            pass
