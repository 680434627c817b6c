"""A run's writes. A page is marked done in the transaction that stores its rows, so a kill loses neither."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

import sqlalchemy as sa

from webharvest.rows import Row
from webharvest.run.job import Batch, Failure, Job
from webharvest.store import runs
from webharvest.store.copies import Copies, Copy
from webharvest.store.database import Database
from webharvest.store.ledger import Entry, Ledger, State
from webharvest.store.rows import RowStore


@dataclass
class _Release:
    entry: Entry
    copy: Copy | None
    awaited: int
    rows: list[Row] = field(default_factory=list)


class Journal:
    def __init__(self, database: Database, job: Job, run: int) -> None:
        self.ledger = Ledger(job.site)
        self.copies = Copies(job.site)
        self.rows = RowStore(job.site, job.keys)
        self.unparsed: Counter[str] = Counter()
        self._database = database
        self._run = run
        self._is_shared = job.shared
        self._links: dict[str, int] = {}
        self._entries: list[Entry] = []
        self._kept: list[Copy] = []
        self._discarded: list[str] = []
        self._releases: dict[str, _Release] = {}
        with database.read() as connection:
            self._room = job.storage - self.copies.bytes_used(connection)

    def __contains__(self, page: str) -> bool:
        """Whether the page's rows are on their way to the database."""
        return page in self._releases

    @property
    def released(self) -> list[Entry]:
        """The entries of the pages whose rows are on their way."""
        return [release.entry for release in self._releases.values()]

    def enter(self, batch: Batch) -> None:
        self._links |= batch.links
        self._entries += (Entry(url, self._run, State.DONE, leads_to=to) for url, to in batch.redirects.items())
        self._entries += (self._failed(url, failure) for url, failure in batch.failures.items())
        for row in batch.rows:
            if release := self._releases.get(str(row["_page"])):
                release.rows.append(row)
            if isinstance(unparsed := row.get("_unparsed"), dict):
                self.unparsed.update(f"{row.table.name}.{name}" for name in unparsed)
        for page, count in batch.returned.items():
            if release := self._releases.get(page):
                release.awaited -= count

    def hold(self, copy: Copy, is_first_copy: bool) -> None:
        self._entries.append(Entry(copy.name, self._run, State.HELD))
        self._kept.append(copy)
        self._room -= len(copy.body) * is_first_copy

    def release(self, entry: Entry, copy: Copy | None = None, is_first_copy: bool = False) -> None:
        """Mark the page done once its rows are back. With no `copy`, the one that is stored stands."""
        if self._room < 0:
            self._discarded.append(entry.url)
            copy = None
        elif copy and is_first_copy:
            self._room -= len(copy.body)
        self._releases[entry.url] = _Release(entry, copy, entry.row_count or 0)

    def withhold(self, page: str, cause: str) -> None:
        """Leave the page's stored rows as they are. Its copy is no sample of its former template."""
        self._entries.append(self._failed(page, Failure(cause, 200)))
        self._discarded.append(page)

    def commit(self) -> None:
        ready = [release for release in self._releases.values() if release.awaited <= 0]
        if ready or self._links or self._entries:
            self._database.transact(lambda connection: self._write(connection, ready))
        self._links, self._entries, self._kept, self._discarded = {}, [], [], []
        for release in ready:
            del self._releases[release.entry.url]

    def _failed(self, url: str, failure: Failure) -> Entry:
        return Entry(url, self._run, State.FAILED, status=failure.status, cause=failure.cause)

    def _write(self, connection: sa.Connection, ready: list[_Release]) -> None:
        if self._is_shared:  # workers meet the same links, and would deadlock on them
            runs.lock(connection, self._run)
        now = datetime.now(UTC)
        self.ledger.queue(connection, self._run, self._links)
        self.ledger.record(connection, [*self._entries, *(release.entry for release in ready)])
        self.copies.put(connection, [*self._kept, *(release.copy for release in ready if release.copy)])
        self.copies.drop(connection, self._discarded)
        self.rows.write(connection, self._run, [row for release in ready for row in release.rows], now)
