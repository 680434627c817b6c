"""A table a screenful at a time, and a row's history. The database does the searching and the sorting."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from webharvest.errors import HarvestError
from webharvest.store.cells import cell_type
from webharvest.store.history import HISTORY
from webharvest.store.layout import Layout, slot_key
from webharvest.store.records import Records, StoredRow

TESTS = ("contains", "is", "is at least", "is at most", "is empty")


@dataclass(frozen=True)
class Lookup:
    words: str = ""
    """Each must be in one of the row's fields."""
    field: str = ""
    test: str = ""
    value: str = ""
    sort: str = ""
    descending: bool = False
    gone: bool = False
    """Look among the rows that the site no longer has."""


class HistoryEntry(NamedTuple):
    field: str
    run: int
    seen: datetime
    old: str | None
    new: str | None
    is_first: bool


def find(connection: sa.Connection, layout: Layout, lookup: Lookup, start: int, limit: int) -> list[StoredRow]:
    own = layout.sql.c
    cells = {slot.column.name: own[slot_key(number)] for number, slot in enumerate(layout.slots)}
    if unknown := {lookup.field, lookup.sort} - {"", *cells}:
        raise HarvestError(f"{layout.name} has no field {unknown.pop()}.")
    conditions = [layout.of_site, own["_gone"].is_not(None) if lookup.gone else own["_gone"].is_(None)]
    for word in sorted(lookup.words.split(), key=str.isalpha):  # a number rules out more rows
        conditions.append(sa.or_(*(_contains(connection, cell, word) for cell in cells.values())))
    if lookup.field and (lookup.value or lookup.test == "is empty"):
        conditions.append(_passes(connection, layout, cells[lookup.field], lookup))
    order: list[sa.ColumnElement[Any]] = []
    if lookup.sort:
        order = [(cell := cells[lookup.sort]).is_(None), cell.desc() if lookup.descending else cell]
    query = sa.select(own["_id"]).where(*conditions).order_by(*order, own["_id"]).offset(start).limit(limit)
    ids = list(connection.scalars(query))
    records = Records(connection, layout).with_ids(ids)
    return [records[id_] for id_ in ids]


def history(connection: sa.Connection, layout: Layout, id_: int) -> list[HistoryEntry]:
    """The oldest first."""
    own = HISTORY.c
    query = sa.select(own.field, own.run, own.seen, own.old_value, own.new_value, own.is_first)
    found = connection.execute(query.where(layout.owns(HISTORY), own["_id"] == id_).order_by(own.run, own.field))
    return [HistoryEntry(*entry) for entry in found]


def _contains(connection: sa.Connection, cell: sa.ColumnElement[Any], text: str) -> sa.ColumnElement[bool]:
    # A database may know the cases of ASCII letters only.
    spellings = {text} if text.isascii() else {text, text.lower(), text.title(), text.upper()}
    patterns = ("%" + re.sub("[%_/]", r"/\g<0>", each) + "%" for each in spellings)
    # SQLite's LIKE ignores case by itself, and its lower() would copy every cell.
    like = sa.type_coerce(cell, sa.Text).like if connection.dialect.name == "sqlite" else sa.cast(cell, sa.Text).ilike
    return sa.or_(*(like(pattern, escape="/") for pattern in patterns))


def _passes(
    connection: sa.Connection, layout: Layout, cell: sa.ColumnElement[Any], lookup: Lookup
) -> sa.ColumnElement[bool]:
    column = next(column for column in layout.table.columns if column.name == lookup.field)
    if lookup.test == "is empty":
        return cell.is_(None)
    if lookup.test == "contains" or column.many:
        return _contains(connection, cell, lookup.value)
    try:
        value, _ = cell_type(column).fit(cell_type(column).parse(lookup.value))
    except (ValueError, ArithmeticError):
        value = None
    if value is None:
        raise HarvestError(f"{lookup.value!r} is no {column.type}. Write a number as 19.90, and a date as 2025-06-01.")
    bound = sa.literal(value, cell.type)
    return {"is at least": cell >= bound, "is at most": cell <= bound}.get(lookup.test, cell == bound)
