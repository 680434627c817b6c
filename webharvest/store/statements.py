"""Statements on many rows, alike for the three databases."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa

T = TypeVar("T")
Plain = tuple[str | int | None, ...]


def batches(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Lists short enough for `IN (...)`."""
    rest = iter(values)
    while batch := list(islice(rest, size)):
        yield batch


def insert_many(
    connection: sa.Connection, table: sa.Table, shared: Mapping[str, Any], names: Sequence[str], rows: Sequence[Plain]
) -> None:
    """Insert rows of plain values in the columns `names`, all alike in the columns of `shared`.

    They go straight to the driver, since SQLAlchemy would take longer over such rows than the database does.
    """
    if not rows:
        return
    dialect = connection.dialect
    converters = (table.c[name].type.dialect_impl(dialect).bind_processor(dialect) for name in shared)
    start = tuple(
        convert(value) if convert else value for convert, value in zip(converters, shared.values(), strict=True)
    )
    into = f"INSERT INTO {table.name} ({', '.join(map(dialect.identifier_preparer.quote, [*shared, *names]))})"
    mark = "?" if dialect.name == "sqlite" else "%s"
    if dialect.name == "postgresql":  # whose driver would send a statement for each row
        arrays = ", ".join(f"%s::{table.c[name].type.compile(dialect)}[]" for name in names)
        statement = f"{into} SELECT {', '.join([mark] * len(start))}, * FROM unnest({arrays})"
        connection.exec_driver_sql(statement, (*start, *map(list, zip(*rows, strict=True))))
    else:
        statement = f"{into} VALUES ({', '.join([mark] * (len(start) + len(names)))})"
        connection.exec_driver_sql(statement, [start + row for row in rows])


def upsert(
    connection: sa.Connection,
    table: sa.Table,
    rows: Sequence[Mapping[str, Any]],
    update: Collection[str] | None = None,
) -> None:
    """Insert the rows. Where the primary key is taken, set the columns `update`: by default, all that are given."""
    if rows:
        names = (name for name in rows[0] if not table.c[name].primary_key) if update is None else update
        connection.execute(_upserting(connection.dialect.name, table, tuple(names)), rows)


@cache
def _upserting(dialect: str, table: sa.Table, names: tuple[str, ...]) -> Any:
    insert, key = import_module(f"sqlalchemy.dialects.{dialect}").insert(table), list(table.primary_key)
    if dialect == "mysql":
        return insert.on_duplicate_key_update({name: insert.inserted[name] for name in names or [key[0].key]})
    if names:
        return insert.on_conflict_do_update(index_elements=key, set_={name: insert.excluded[name] for name in names})
    return insert.on_conflict_do_nothing()
