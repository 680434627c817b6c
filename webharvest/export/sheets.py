"""What an export holds: for each table, its columns and a stream of its rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from webharvest.rows import NUMBERS, Child, Column, FieldType, Row, Table
from webharvest.store import queries
from webharvest.store.history import GONE
from webharvest.store.layout import Layout

_KINSHIP = ("_parent", "_position", "_reply_to")
_META = ("_address", "_first_seen", "_last_seen")


@dataclass(frozen=True)
class Choice:
    site: str | None = None
    table: str | None = None
    gone: bool = False
    since: queries.Since = None
    meta: bool = False
    """Whether each row has its id, its address and its times."""


@dataclass(frozen=True)
class Sheet:
    table: Table
    own: tuple[str, ...]
    """The product's own columns."""
    rows: Iterable[Row]

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def header(self) -> tuple[str, ...]:
        return (*self.table.names, *self.own)

    @classmethod
    def of(cls, connection: sa.Connection, parts: Sequence[Layout], choice: Choice, nested: bool, sites: int) -> Self:
        is_child, is_parent = any(part.parent for part in parts), any(part.children for part in parts)
        added = ("_id",) * (choice.meta or is_child or (is_parent and not nested))
        added += _KINSHIP * is_child + _META * choice.meta + ("_site",) * (sites > 1)

        def rows() -> Iterator[Row]:
            for part in parts:
                yield from queries.rows(connection, part, choice.gone, choice.since, added, nested)

        unparsed = ("_unparsed",) * any(queries.has_unparsed(connection, part) for part in parts)
        tables = [queries.nest(connection, part).table if nested else part.table for part in parts]
        return cls(_united(tables), ("_page", *added, *unparsed, *(GONE,) * choice.gone), rows())


def sheets(connection: sa.Connection, choice: Choice, nested: bool) -> list[Sheet]:
    """Children are in their parents' rows if `nested`, and else on sheets of their own.

    Sites that share a table's name share a sheet. Where there are several sites, each row has `_site`.
    """
    layouts = queries.chosen(connection, choice.site, choice.table)
    if nested:
        names = {layout.name for layout in layouts}
        layouts = [layout for layout in layouts if layout.parent not in names]
    sites = len({layout.site for layout in layouts})
    return [
        Sheet.of(connection, [layout for layout in layouts if layout.name == name], choice, nested, sites)
        for name in sorted({layout.name for layout in layouts})
    ]


def _united(tables: Sequence[Table]) -> Table:
    """A field on whose type two sites disagree is text."""
    columns: dict[str, Column] = {}
    for column in (column for table in tables for column in table.columns):
        known = columns.setdefault(column.name, column)
        if (known.type, known.many) != (column.type, column.many):
            is_number = known.many == column.many and {known.type, column.type} <= NUMBERS
            columns[column.name] = (
                Column(column.name, FieldType.NUMBER, known.many) if is_number else Column(known.name)
            )
    children = [child for table in tables for child in table.children]
    united = (
        Child(name, _united([child.table for child in children if child.name == name]))
        for name in dict.fromkeys(child.name for child in children if child.name not in columns)
    )
    return Table(tables[0].name, tuple(columns.values()), tuple(united))
