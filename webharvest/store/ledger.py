"""The ledger: what became of each of a site's URLs, in the last run that met it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from webharvest.store.schema import DIGEST, LONG_TEXT, NAME, digest, metadata
from webharvest.store.statements import batches, upsert

PAGES = sa.Table(
    "webharvest_pages",
    metadata,
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("id", DIGEST, primary_key=True),
    sa.Column("url", LONG_TEXT, nullable=False),
    sa.Column("run", sa.BigInteger, nullable=False),
    sa.Column("state", NAME, nullable=False),
    sa.Column("depth", sa.Integer, nullable=False, server_default="0"),
    sa.Column("status", sa.Integer),
    sa.Column("cause", NAME),
    sa.Column("leads_to", LONG_TEXT),
    sa.Column("done_in", sa.BigInteger),
    sa.Column("template", NAME),
    sa.Column("row_count", sa.Integer),
    sa.Column("rules_version", sa.Integer),
    sa.Column("fingerprint", NAME),
    sa.Column("removed", sa.Integer),
    sa.Index("webharvest_pages_state", "_site", "run", "state"),
    sa.Index("webharvest_pages_template", "_site", "template", "id"),
)


class State(StrEnum):
    QUEUED = "queued"
    HELD = "held"
    """Fetched and stored, and waiting for its template's rules or for a verdict on them."""
    DONE = "done"
    """Its rows are in the database."""
    REDIRECTED = "redirected"
    FAILED = "failed"


UNLINKED = -1
"""The depth of a page that no link led to: it was asked for because it had rows."""
_SAMPLED = 200


@dataclass(frozen=True)
class Entry:
    """The fields after `done_in` are those of that run, the last in which the page was done."""

    url: str
    run: int
    state: State
    depth: int = 0
    status: int | None = None
    cause: str | None = None
    """Why the page failed; on a page that is done, why its rows should be looked at."""
    leads_to: str | None = None
    done_in: int | None = None
    template: str | None = None
    row_count: int | None = None
    rules_version: int | None = None
    fingerprint: str | None = None
    """Of its rows as they were extracted."""
    removed: int | None = None
    """How many entries were seen to have left its list."""


_ENTRIES = sa.select(*(PAGES.c[field.name] for field in fields(Entry)))
_OF_ANY_VISIT = ("url", "run", "state", "status", "cause", "leads_to")
_OF_A_DONE_PAGE = tuple(field.name for field in fields(Entry) if field.name != "depth")


@dataclass(frozen=True)
class Ledger:
    site: str

    def queue(self, connection: sa.Connection, run: int, depths: Mapping[str, int]) -> None:
        """Enter the URLs that this run has not met yet."""
        for entries in batches(Entry(url, run, State.QUEUED, depth) for url, depth in depths.items()):
            rows = self._rows(entries, ("url", "run", "state", "depth"))
            upsert(connection, PAGES, rows, update=())
            for depth in {entry.depth for entry in entries}:
                ids = [row["id"] for row in rows if row["depth"] == depth]
                from_earlier_runs = PAGES.update().where(self._own, PAGES.c.id.in_(ids), PAGES.c.run != run)
                connection.execute(from_earlier_runs.values(run=run, state=State.QUEUED, depth=depth, cause=None))

    def queue_failed(self, connection: sa.Connection, run: int, but_statuses: Collection[int]) -> None:
        may_pass = PAGES.c.status.is_(None) | PAGES.c.status.not_in(but_statuses)
        failed = PAGES.update().where(self._own, PAGES.c.run == run, PAGES.c.state == State.FAILED, may_pass)
        connection.execute(failed.values(state=State.QUEUED, cause=None))

    def record(self, connection: sa.Connection, entries: Collection[Entry]) -> None:
        """Of several entries for one URL, the last counts."""
        latest = {entry.url: entry for entry in entries}.values()
        upsert(connection, PAGES, self._rows((e for e in latest if e.state is not State.DONE), _OF_ANY_VISIT))
        upsert(connection, PAGES, self._rows((e for e in latest if e.state is State.DONE), _OF_A_DONE_PAGE))

    def entries(self, connection: sa.Connection, urls: Iterable[str]) -> dict[str, Entry]:
        found = (self._select(connection, PAGES.c.id.in_(ids)) for ids in batches(map(digest, urls)))
        return {entry.url: entry for entries in found for entry in entries}

    def all(self, connection: sa.Connection) -> Iterator[Entry]:
        return self._select(connection)

    def of_run(self, connection: sa.Connection, run: int, *states: State) -> Iterator[Entry]:
        return self._select(connection, PAGES.c.run == run, PAGES.c.state.in_(states))

    def with_rows(self, connection: sa.Connection) -> list[str]:
        """Some of the pages that gave rows when they were last done."""
        urls = sa.select(PAGES.c.url).where(self._own, PAGES.c.row_count > 0)
        return list(connection.scalars(urls.order_by(PAGES.c.id).limit(_SAMPLED)))

    def troubled(self, connection: sa.Connection, run: int) -> Iterator[Entry]:
        return self._select(connection, PAGES.c.run == run, PAGES.c.cause.is_not(None))

    def count(self, connection: sa.Connection, run: int, state: State) -> int:
        counting = sa.select(sa.func.count()).where(self._own, PAGES.c.run == run, PAGES.c.state == state)
        return connection.scalar(counting) or 0

    def census(self, connection: sa.Connection, since_run: int, with_rows: bool = False) -> Counter[str]:
        """How many pages of each template were done, in that run or later."""
        counting = sa.select(PAGES.c.template, sa.func.count()).group_by(PAGES.c.template)
        conditions = (self._placed_since(since_run), PAGES.c.row_count >= int(with_rows))
        return Counter(dict(connection.execute(counting.where(*conditions)).all()))

    def sample(self, connection: sa.Connection, template: str, since_run: int, size: int) -> list[str]:
        """Some of the pages that `census` counts, scattered by their digests, and the same each time."""
        urls = sa.select(PAGES.c.url).where(self._placed_since(since_run), PAGES.c.template == template)
        return list(connection.scalars(urls.order_by(PAGES.c.id).limit(size)))

    def forget_templates(self, connection: sa.Connection) -> None:
        connection.execute(PAGES.update().where(self._own).values(template=None))

    @property
    def _own(self) -> sa.ColumnElement[bool]:
        return PAGES.c._site == self.site

    def _placed_since(self, run: int) -> sa.ColumnElement[bool]:
        return self._own & (PAGES.c.done_in >= run) & (PAGES.c.state != State.HELD) & PAGES.c.template.is_not(None)

    def _select(self, connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Iterator[Entry]:
        for url, run, state, *rest in connection.execute(_ENTRIES.where(self._own, *conditions)):
            yield Entry(url, run, State(state), *rest)

    def _rows(self, entries: Iterable[Entry], columns: Iterable[str]) -> list[dict[str, Any]]:
        # In one order, so that workers who write the same URLs do not deadlock.
        by_id = sorted({digest(entry.url): entry for entry in entries}.items())
        return [
            {"_site": self.site, "id": id_} | {name: getattr(entry, name) for name in columns} for id_, entry in by_id
        ]
