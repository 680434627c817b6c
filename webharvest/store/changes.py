"""What runs have changed, the largest changes first. It is sorted on disk, so its size costs no memory."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from datetime import datetime
from enum import IntEnum
from typing import Any, NamedTuple

import sqlalchemy as sa

from webharvest.changes import Change, Kind
from webharvest.rows import NUMBERS, FieldType, Value, currency_column
from webharvest.store.cells import cell_type
from webharvest.store.history import GONE, HISTORY, is_abridged
from webharvest.store.layout import Layout
from webharvest.store.queries import Since, tables
from webharvest.store.records import Records, StoredRow
from webharvest.store.roles import roles_of
from webharvest.store.statements import batches

_BATCH = 500
_LABEL = 80
_MAX_LABEL_PARTS = 2


class _Rank(IntEnum):
    """Prices come before other numbers, or a stock that has gone from 1 to 5 would hide every drop."""

    MONEY = 0
    NUMBER = 1
    GONE = 2
    BACK = 3
    OTHER = 4
    NEW = 5


class _Spooled(NamedTuple):
    rank: int
    size: float
    layout: int
    run: int
    id: int
    field: str | None = None
    old: str | None = None
    new: str | None = None


# An amount's currencies at the time: those of the next change of currency, if there is one.
_CURRENCY = """(SELECT CASE WHEN {side} AND later.run = entries.run THEN coalesce(later.new, '')
    ELSE coalesce(later.old, '') END FROM currencies AS later
    WHERE (later.layout, later.id, later.field) = (entries.layout, entries.id, entries.field)
    AND later.run >= entries.run ORDER BY later.run LIMIT 1)"""
_SORTED = f"""SELECT * FROM
    (SELECT *, {_CURRENCY.format(side=0)} AS was, {_CURRENCY.format(side=1)} AS now FROM entries)
    ORDER BY CASE WHEN was != now AND was != '' AND now != '' THEN {_Rank.OTHER:d} ELSE rank END,
    size DESC, layout, run, id, field"""


def changes(
    connection: sa.Connection,
    layouts: Sequence[Layout],
    runs: Mapping[str, Collection[int]],
    fields: Collection[str] | None = None,
    since: Since = None,
    limit: int | None = None,
) -> Iterator[Change]:
    """`runs` are by site. With `fields`, only the changes of those."""
    moment = since if isinstance(since, datetime) else None
    layouts = sorted(layouts, key=lambda layout: bool(layout.parent))
    readers = [_Reader(connection, layout) for layout in layouts]
    with closing(sqlite3.connect("")) as spool:
        spool.execute(f"CREATE TABLE entries ({', '.join(_Spooled._fields)})")
        spool.execute(
            "CREATE TABLE currencies (layout, id, field, run, old, new, PRIMARY KEY (layout, id, field, run))"
        )
        for number, reader in enumerate(readers):
            for run in runs[layouts[number].site]:
                for entries in batches(reader.entries(number, run, moment, fields is None, limit)):
                    wanted = (
                        entry
                        for entry in entries
                        if (reader.is_news(entry) if fields is None else entry.field in fields)
                    )
                    spool.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", wanted)
                    spool.executemany("INSERT INTO currencies VALUES (?, ?, ?, ?, ?, ?)", reader.currencies(entries))
        for found in batches(spool.execute(f"{_SORTED} LIMIT ?", [-1 if limit is None else limit]), _BATCH):
            ids = defaultdict(set)
            for _, _, number, _, id_, *_ in found:
                ids[number].add(id_)
            named = {number: readers[number].named(ids[number]) for number in ids}
            for *cells, was, now in found:
                entry = _Spooled(*cells)
                if entry.id in named[entry.layout]:
                    yield readers[entry.layout].change(entry, named[entry.layout][entry.id], was, now)


def of_runs(connection: sa.Connection, site: str, runs: Sequence[int], limit: int | None = None) -> Iterator[Change]:
    """What is news in these runs. The rows of a table's first crawl are not."""
    return changes(connection, _established(connection, site, min(runs)), {site: runs}, limit=limit)


def count(connection: sa.Connection, site: str, run: int) -> int:
    """How many changes `of_runs` gives for a run."""
    own, total = HISTORY.c, 0
    for layout in _established(connection, site, run):
        is_implied = own.field.in_(_money_of(layout)) & (own.old_value.is_(None) | own.new_value.is_(None))
        edits, new_rows = sa.case((~own.is_first & ~is_implied, 1)), sa.distinct(sa.case((own.is_first, own["_id"])))
        counts = sa.select(sa.func.count(edits), sa.func.count(new_rows)).where(layout.owns(HISTORY), own.run == run)
        total += sum(connection.execute(counts).one())
    return total


def _money_of(layout: Layout) -> dict[str, str]:
    """The money fields, by the names of their currencies' columns."""
    return {currency_column(each.name): each.name for each in layout.table.columns if each.type is FieldType.MONEY}


def _established(connection: sa.Connection, site: str, run: int) -> list[Layout]:
    found: dict[str, Layout] = {}
    for layout in tables(connection, site):  # by name, so children follow their parents
        ids = layout.sql.c["_id"]
        oldest = connection.scalar(sa.select(ids).where(layout.of_site).order_by(ids).limit(1))
        earlier = sa.exists().where(layout.owns(HISTORY), HISTORY.c["_id"] == oldest, HISTORY.c.run + 0 < run)
        if layout.parent in found or connection.scalar(sa.select(earlier)):
            found[layout.name] = layout
    return list(found.values())


class _Named(NamedTuple):
    record: StoredRow
    label: str
    parents_turns: Collection[int] = ()
    """The runs in which its parent came or went."""


class _Reader:
    def __init__(self, connection: sa.Connection, layout: Layout) -> None:
        self._connection = connection
        self._layout = layout
        self._records = Records(connection, layout)
        self._columns = {column.name: column for column in layout.table.columns}
        self._money = _money_of(layout)
        self._label = roles_of(layout.table.columns).label
        parents = tables(connection, layout.site, layout.parent) if layout.parent else []
        self._parent = _Reader(connection, parents[0]) if parents else None
        self._ancestors: tuple[str, ...] = (layout.parent, *self._parent._ancestors) if self._parent else ()

    def entries(
        self, number: int, run: int, since: datetime | None, new: bool, limit: int | None
    ) -> Iterator[_Spooled]:
        own = HISTORY.c
        chosen = [self._layout.owns(HISTORY), own.run == run, *([own.seen >= since] if since else [])]
        edits = sa.select(own["_id"], own.field, own.old_value, own.new_value).where(*chosen, ~own.is_first)
        for id_, field, old, value in self._streamed(edits):
            yield _Spooled(*self._rank(field, old, value), number, run, id_, field, old, value)
        # The sum keeps planners from the index on rows, in which they would read every run's entries.
        first = sa.select(own["_id"] + 0).distinct().where(*chosen, own.is_first).limit(limit)
        for (id_,) in self._streamed(first) if new else ():
            yield _Spooled(_Rank.NEW, 0, number, run, id_)

    def is_news(self, entry: _Spooled) -> bool:
        """A currency that comes or goes with its amount is told with that."""
        return entry.field not in self._money or (entry.old is not None and entry.new is not None)

    def currencies(self, entries: Iterable[_Spooled]) -> Iterator[tuple[Any, ...]]:
        for entry in entries:
            if entry.field in self._money:
                yield entry.layout, entry.id, self._money[entry.field], entry.run, entry.old, entry.new

    def named(self, ids: Iterable[int]) -> dict[int, _Named]:
        records = self._records.with_ids(ids).values()
        if self._parent is None:
            return {record.id: _Named(record, self._label_of(record)) for record in records}
        parents = self._parent.named({record.parent or 0 for record in records})
        turns = self._parent.turns(parents)
        return {
            record.id: _Named(record, f"{parent.label} › {self._label_of(record)}", turns[parent.record.id])
            for record in records
            if (parent := parents.get(record.parent or 0))
        }

    def turns(self, ids: Collection[int]) -> defaultdict[int, set[int]]:
        """The runs in which each of these rows came or went."""
        own, found = HISTORY.c, defaultdict(set)
        query = sa.select(own["_id"], own.run).where(self._layout.owns(HISTORY), own.is_first | (own.field == GONE))
        for id_, run in self._connection.execute(query.where(own["_id"].in_(ids))).all():
            found[id_].add(run)
        return found

    def change(self, entry: _Spooled, named: _Named, was: str | None, now: str | None) -> Change:
        record, layout = named.record, self._layout
        kind = {_Rank.NEW: Kind.NEW, _Rank.GONE: Kind.GONE, _Rank.BACK: Kind.BACK}.get(_Rank(entry.rank), Kind.CHANGED)
        page = record.address if record.listed and record.address else record.page
        change = Change(layout.site, layout.name, record.id, entry.run, kind, named.label, page, record.values)
        change.ancestors = self._ancestors
        if kind is not Kind.CHANGED or entry.field is None:
            change.is_with_parent = entry.run in named.parents_turns
            return change
        change.field, change.old = entry.field, self._typed(entry.field, entry.old)
        change.new = self._typed(entry.field, self._in_full(entry, record))
        if currency_column(entry.field) in self._money:
            today = record.values.get(currency_column(entry.field))
            change.old_currency, change.currency = (str((today if c is None else c) or "") for c in (was, now))
        return change

    def _streamed(self, query: sa.Select[Any]) -> Iterator[Sequence[Any]]:
        with self._connection.execute(query.execution_options(yield_per=_BATCH)) as result:
            yield from result

    def _rank(self, field: str, old: str | None, new: str | None) -> tuple[int, float]:
        if field == GONE:
            return (_Rank.GONE if new else _Rank.BACK), 0
        column = self._columns.get(field)
        if column and column.type in NUMBERS and old and new:
            with suppress(ValueError, ZeroDivisionError):
                size = abs((float(new) - float(old)) / float(old))
                return (_Rank.MONEY if column.type is FieldType.MONEY else _Rank.NUMBER), size
        return _Rank.OTHER, 0

    def _typed(self, field: str, text: Any) -> Value:
        """A value that did not parse, or is from before the field had its type, stays text."""
        with suppress(ValueError, ArithmeticError, KeyError, TypeError):
            value: Value = cell_type(self._columns[field]).parse(text) if isinstance(text, str) else text
            return value
        return str(text)

    def _in_full(self, entry: _Spooled, record: StoredRow) -> Value:
        if not is_abridged(entry.new):
            return entry.new
        own = HISTORY.c
        later = sa.select(own.old_value).where(self._layout.owns(HISTORY), own["_id"] == entry.id, own.run > entry.run)
        found = self._connection.scalar(later.where(own.field == entry.field).order_by(own.run).limit(1))
        return found or record.values.get(entry.field or "")

    def _label_of(self, record: StoredRow) -> str:
        values = (record.values.get(name) for name in self._label)
        texts = [" ".join(str(value)[: 2 * _LABEL].split()) for value in values if value is not None]
        label = ", ".join(texts[:_MAX_LABEL_PARTS]) or record.page
        return label if len(label) <= _LABEL else f"{label[:_LABEL].rstrip()}…"
