"""Every value that a field has had. A run leaves at most one entry for a field: its net change."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from webharvest.jsontext import to_text
from webharvest.rows import Value
from webharvest.store.layout import Layout
from webharvest.store.schema import LONG_TEXT, MOMENT, NAME, metadata
from webharvest.store.statements import batches, insert_many

HISTORY = sa.Table(
    "webharvest_history",
    metadata,
    sa.Column("_site", NAME, nullable=False),
    sa.Column("_table", NAME, nullable=False),
    sa.Column("_id", sa.BigInteger, nullable=False),
    sa.Column("field", LONG_TEXT, nullable=False),
    sa.Column("run", sa.BigInteger, nullable=False),
    sa.Column("seen", MOMENT, nullable=False),
    sa.Column("old_value", LONG_TEXT),
    sa.Column("new_value", LONG_TEXT),
    sa.Column("is_first", sa.Boolean, nullable=False),
    sa.Index("webharvest_history_row", "_id", "_site", "_table", "run"),
    sa.Index("webharvest_history_run", "run"),
)

GONE = "_gone"
"""The field under which history notes that a row went or came back."""
_ABRIDGED = 200  # a new value is whole in its row, and later in the next entry's old value


def text_of(value: Value) -> str | None:
    return None if value is None else to_text(value)


class Journal:
    """The changes that one write makes to one table's rows."""

    def __init__(self, connection: sa.Connection, layout: Layout, run: int, now: datetime) -> None:
        self._connection = connection
        self._layout = layout
        self._run = run
        self._now = now
        self._changes: dict[tuple[int, str], tuple[str | None, str | None]] = {}

    def note(self, id_: int, field: str, old: str | None, new: str | None) -> None:
        earlier = self._changes.get((id_, field))
        self._changes[id_, field] = (earlier[0] if earlier else old, new)

    def is_new(self, id_: int) -> bool:
        """Whether no earlier run has stored the row."""
        earlier = sa.exists().where(self._layout.owns(HISTORY), HISTORY.c["_id"] == id_, HISTORY.c.run + 0 < self._run)
        return not self._connection.scalar(sa.select(earlier))

    def forget(self, ids: Collection[int]) -> None:
        """For rows that have turned out not to be any."""
        self._changes = {at: change for at, change in self._changes.items() if at[0] not in ids}
        for batch in batches(ids):
            self._connection.execute(HISTORY.delete().where(self._layout.owns(HISTORY), HISTORY.c["_id"].in_(batch)))

    def changed_rows(self) -> set[int]:
        return {id_ for (id_, _), (old, new) in self._changes.items() if old != new}

    def save(self, added: Collection[int] = ()) -> None:
        """`added` are the rows that this write makes."""
        first = {*added, *self._take_back({id_ for id_, _ in self._changes}.difference(added))}
        entries = [
            (id_, field, old, _abridged(new), id_ in first)
            for (id_, field), (old, new) in self._changes.items()
            if old != new
        ]
        shared = {"_site": self._layout.site, "_table": self._layout.name, "run": self._run, "seen": self._now}
        insert_many(self._connection, HISTORY, shared, ("_id", "field", "old_value", "new_value", "is_first"), entries)

    def _take_back(self, ids: Iterable[int]) -> set[int]:
        """Fold the run's earlier entries for these rows into ours. Returns the rows that are new in this run."""
        # The sum keeps planners from the index on runs: by their statistics, the present run has no entries.
        ours = self._layout.owns(HISTORY) & (HISTORY.c.run + 0 == self._run)
        query = sa.select(HISTORY.c["_id"], HISTORY.c.field, HISTORY.c.old_value, HISTORY.c.is_first).where(ours)
        new_rows: set[int] = set()
        superseded: list[dict[str, Any]] = []
        for batch in batches(ids):
            for id_, field, old, is_first in self._connection.execute(query.where(HISTORY.c["_id"].in_(batch))).all():
                if is_first:
                    new_rows.add(id_)
                if (id_, field) in self._changes:
                    self._changes[id_, field] = (old, self._changes[id_, field][1])
                    superseded.append({"id": id_, "name": field})
        if superseded:
            same = (HISTORY.c["_id"] == sa.bindparam("id")) & (HISTORY.c.field == sa.bindparam("name"))
            self._connection.execute(HISTORY.delete().where(ours, same), superseded)
        return new_rows


def is_abridged(text: str | None) -> bool:
    return text is not None and len(text) > _ABRIDGED


def _abridged(text: str | None) -> str | None:
    return text[:_ABRIDGED] + "…" if text and len(text) > _ABRIDGED else text
