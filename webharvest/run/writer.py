"""The last stage. A page is marked done in the transaction that stores its rows, so a kill loses neither."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

import sqlalchemy as sa

from webharvest.rows import Row
from webharvest.run.session import Session
from webharvest.run.states import Checked, Held, Queued, Recorded, Redirected, Refused, rows_of
from webharvest.store import runs
from webharvest.store.ledger import Entry, State


@dataclass
class _Transit:
    page: Checked | Refused
    awaited: int
    rows: list[Row] = field(default_factory=list)


class Outbox:
    """The states that wait to be written. A checked page joins them when the pipelines have seen all its rows."""

    def __init__(self) -> None:
        self._ready: list[Recorded] = []
        self._passing: dict[str, _Transit] = {}

    def __len__(self) -> int:
        return len(self._ready)

    @property
    def has_released_pages(self) -> bool:
        """Whether a page that a round has released has yet to be written."""
        states = (*self._ready, *(transit.page for transit in self._passing.values()))
        return any(state.was_held if isinstance(state, Checked) else rows_of(state) for state in states)

    def enter(self, states: Iterable[Recorded]) -> list[Row]:
        """Returns the rows that are to go through the pipelines."""
        rows: list[Row] = []
        for state in states:
            if isinstance(state, Checked | Held) and state.url in self._passing:
                continue  # it was fetched twice
            if isinstance(state, Checked | Refused) and state.rows:
                self._passing[state.url] = _Transit(state, len(state.rows))
                rows += state.rows
            else:
                self._ready.append(state)
        return rows

    def keep(self, row: Row) -> None:
        if transit := self._passing.get(str(row["_page"])):
            transit.rows.append(row)

    def finish_row(self, url: str) -> None:
        """One of the page's rows has left the pipelines, kept or dropped."""
        if transit := self._passing.get(url):
            transit.awaited -= 1
            if not transit.awaited:
                self._ready.append(replace(self._passing.pop(url).page, rows=transit.rows))

    def take(self) -> list[Recorded]:
        ready, self._ready = self._ready, []
        return ready


class Writer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._run = session.run.id
        with session.database.read() as connection:
            self._room = session.job.storage - session.copies.bytes_used(connection)

    def write(self, states: Sequence[Recorded]) -> None:
        """All of them, or none."""
        checked = [state for state in states if isinstance(state, Checked)]
        self._room -= sum(len(page.copy.body) for page in checked if page.copy and page.is_new)
        self._room -= self._session.database.transact(lambda connection: self._write(connection, states, checked))

    def _write(self, connection: sa.Connection, states: Sequence[Recorded], checked: Sequence[Checked]) -> int:
        """Returns the room that held pages have taken for good."""
        session, copies = self._session, self._session.copies
        if session.job.shared:  # workers meet the same links, and would deadlock on them
            runs.lock(connection, self._run)
        session.ledger.queue(connection, self._run, {s.url: s.depth for s in states if isinstance(s, Queued)})
        session.ledger.record(connection, [self._entry(s) for s in states if not isinstance(s, Queued)])
        session.rows.write(connection, self._run, [row for s in states for row in rows_of(s)], datetime.now(UTC))
        copies.hold(connection, [state.copy for state in states if isinstance(state, Held)])
        copies.drop_held(connection, [state.url for state in states if isinstance(state, Refused | Redirected)])
        if self._room <= 0:
            copies.drop_held(connection, [page.url for page in checked])
            copies.drop(connection, [page.url for page in checked])
            return 0
        copies.put(connection, [page.copy for page in checked if page.copy])
        return copies.release(connection, [page.url for page in checked if page.was_held])

    def _entry(self, state: Redirected | Refused | Held | Checked) -> Entry:
        match state:
            case Redirected(url, target, status):
                return Entry(url, self._run, State.REDIRECTED, status=status, leads_to=target)
            case Refused(url, cause, status):
                return Entry(url, self._run, State.FAILED, status=status, cause=cause)
            case Held():
                return Entry(state.url, self._run, State.HELD)
            case Checked():
                return state.entry
