"""A stored row in memory, and its way to and from the SQL table."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from webharvest.jsontext import to_json, to_text
from webharvest.rows import Row, Value
from webharvest.store.cells import cell_type
from webharvest.store.layout import Layout, slot_key
from webharvest.store.sources import Notes, Provenance, Tier, read_sources, written_sources
from webharvest.store.statements import batches

_BATCH = 500


@dataclass(eq=False, slots=True)
class StoredRow:
    id: int
    first_seen: datetime
    last_seen: datetime
    run: int
    """The last run that saw the record anywhere."""
    source: Provenance
    """The best sighting so far, which its values come from. The fields down to `name` describe it."""
    listed: bool
    address: str | None
    rules_version: int | None
    key: str
    mark: str
    name: str | None
    gone: datetime | None = None
    values: dict[str, Value] = field(default_factory=dict)
    unparsed: dict[str, str] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    parent: int | None = None
    position: int | None = None
    reply_to: int | None = None

    @property
    def page(self) -> str:
        return self.source.page


class Records:
    """One site's rows in a record table."""

    def __init__(self, connection: sa.Connection, layout: Layout) -> None:
        self._connection = connection
        self._layout = layout
        self._sql = layout.sql
        self._cells = [
            (slot.column.name, slot_key(number), cell_type(slot.column), slot.column.many)
            for number, slot in enumerate(layout.slots)
        ]

    def with_ids(self, ids: Iterable[int]) -> dict[int, StoredRow]:
        query = self._sql.select().where(self._layout.of_site)
        found = (self._read(query.where(self._sql.c["_id"].in_(batch))) for batch in batches(ids))
        return {record.id: record for records in found for record in records}

    def ids_with(
        self, column: str, keys: Sequence[str], marks: Sequence[str] = (), limit: int | None = None
    ) -> list[int]:
        """`_key` and `_name` belong to one site, so their indexes alone find the rows."""
        query = sa.select(self._sql.c["_id"]).where(self._sql.c[column].in_(keys)).limit(limit)
        return list(self._connection.scalars(query.where(self._sql.c["_mark"].in_(marks)) if marks else query))

    def under(
        self, parents: Iterable[int], gone: bool = False, page: str | None = None, run: int | None = None
    ) -> dict[int, list[StoredRow]]:
        """The children of each of these parents that has any, in order: all, or those of one page or run."""
        own, found = self._sql.c, defaultdict[int, list[StoredRow]](list)
        query = self._sql.select().where(self._layout.of_site, *([] if gone else [own["_gone"].is_(None)]))
        query = query.where(own["_page"] == page) if page else query
        query = query.where(own["_page_run"] == run) if run else query
        for batch in batches(parents):
            for record in self._read(query.where(own["_parent"].in_(batch))):
                found[record.parent or 0].append(record)
        return {id_: sorted(records, key=lambda each: (each.position, each.id)) for id_, records in found.items()}

    def in_order(self, *conditions: sa.ColumnElement[bool]) -> Iterator[StoredRow]:
        """In the order of their first sighting, with only a batch in memory at a time."""
        id_ = self._sql.c["_id"]
        query = self._sql.select().where(self._layout.of_site, *conditions).order_by(id_).limit(_BATCH)
        last = 0
        while batch := self._read(query.where(id_ > last)):
            yield from batch
            last = batch[-1].id

    def with_notes(self, *conditions: sa.ColumnElement[bool]) -> Iterator[StoredRow]:
        """The rows that have values from more pages than one."""
        return self.in_order(self._sql.c["_sources"].contains("{"), *conditions)

    def led_by(self, tiers: Iterable[Tier], *conditions: sa.ColumnElement[bool]) -> Iterator[StoredRow]:
        """The rows whose best source is of one of these tiers."""
        return self.in_order(
            sa.or_(*(self._sql.c["_sources"].startswith(f"[{tier:d},") for tier in tiers)), *conditions
        )

    def insert(self, records: Sequence[StoredRow]) -> None:
        if records:
            rows = [self._columns(record) | {"_site": self._layout.site, "_id": record.id} for record in records]
            self._connection.execute(self._sql.insert(), rows)

    def update(self, records: Sequence[StoredRow]) -> None:
        if records:
            statement = self._sql.update().where(self._layout.of_site, self._sql.c["_id"] == sa.bindparam("id"))
            self._connection.execute(statement, [self._columns(record) | {"id": record.id} for record in records])

    def delete(self, ids: Iterable[int]) -> None:
        for batch in batches(ids):
            self._connection.execute(self._sql.delete().where(self._layout.of_site, self._sql.c["_id"].in_(batch)))

    def as_row(self, record: StoredRow) -> Row:
        table = self._layout.table
        row = Row(_page=record.page, _table=table.name)
        row.update((column.name, record.values.get(column.name)) for column in table.columns)
        if record.unparsed:
            row["_unparsed"] = record.unparsed
        row.table, row.address = table, record.address
        row.listed, row.rules_version = record.listed, record.rules_version
        return row

    def as_children(self, siblings: Sequence[StoredRow]) -> list[Row]:
        indexes: dict[int | None, int] = {record.id: index for index, record in enumerate(siblings)}
        rows = list(map(self.as_row, siblings))
        for row, record in zip(rows, siblings, strict=True):
            del row["_page"], row["_table"]
            row.reply_to, row.traits = indexes.get(record.reply_to), record.source.traits
        return rows

    def _read(self, query: sa.Select[Any]) -> list[StoredRow]:
        return [self._record(result) for result in self._connection.execute(query).all()]

    def _record(self, result: Sequence[Any]) -> StoredRow:
        _, id_, page, first_seen, last_seen, gone, run, version, unparsed, exact, *rest = result[len(self._cells) :]
        address, listed, page_run, key, mark, name_key, sources, *kin = rest
        source, notes = read_sources(sources, page, page_run, listed)
        record = StoredRow(id_, first_seen, last_seen, run, source, listed, address, version, key, mark, name_key, gone)
        record.notes = notes
        if kin:
            record.parent, record.position, record.reply_to = kin
        if unparsed:
            record.unparsed = json.loads(unparsed)
        in_full = json.loads(exact) if exact else {}
        for (name, _, kind, many), stored in zip(self._cells, result, strict=False):
            if name in in_full:
                record.values[name] = kind.parse(in_full[name])
            elif stored is not None:
                record.values[name] = kind.parse(stored) if many else stored
        return record

    def _columns(self, record: StoredRow) -> dict[str, Any]:
        columns: dict[str, Any] = {
            "_page": record.page,
            "_first_seen": record.first_seen,
            "_last_seen": record.last_seen,
            "_gone": record.gone,
            "_run": record.run,
            "_rules_version": record.rules_version,
            "_unparsed": to_json(record.unparsed) if record.unparsed else None,
            "_address": record.address,
            "_listed": record.listed,
            "_page_run": record.source.run,
            "_key": record.key,
            "_mark": record.mark,
            "_name": record.name,
            "_sources": written_sources(record.source, record.notes),
        }
        if self._layout.parent:
            columns.update(_parent=record.parent, _position=record.position, _reply_to=record.reply_to)
        in_full = {}
        for name, key, kind, _ in self._cells:
            value = record.values.get(name)
            columns[key], whole = (None, True) if value is None else kind.fit(value)
            if not whole:
                in_full[name] = to_text(value)
        columns["_exact"] = to_json(in_full) if in_full else None
        return columns
