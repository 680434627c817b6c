"""Where one site's records of one kind lie: the SQL table, and the SQL column of each field."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Any

import sqlalchemy as sa

from webharvest.rows import Column, FieldType, Table
from webharvest.store.cells import JSON_TEXT, cell_type
from webharvest.store.schema import DIGEST, LONG_TEXT, MOMENT, NAME, digest, metadata

CATALOG = sa.Table(
    "webharvest_tables",
    metadata,
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("_table", NAME, primary_key=True),
    sa.Column("layout", LONG_TEXT, nullable=False),
    sa.Column("last_id", sa.BigInteger, nullable=False),
)
_LOCKING = (
    sa.select(CATALOG.c.layout)
    .where(CATALOG.c["_site"] == sa.bindparam("site"))
    .order_by(CATALOG.c["_table"])
    .with_for_update()
)


@dataclass(frozen=True)
class StoredColumn:
    column: Column
    sql_name: str


@dataclass(frozen=True)
class Layout:
    site: str
    name: str
    sql_name: str
    slots: tuple[StoredColumn, ...] = ()
    declared_key: tuple[str, ...] = ()
    stable_key: tuple[str, ...] = ()
    """The fields that identify a record which has neither a declared key nor an address."""
    detailed: tuple[str, ...] = ()
    """The fields that detail pages give, and on which they overrule lists."""
    renames: tuple[tuple[str, str], ...] = ()
    """Changes of SQL columns' names that are still to be made, from old to new."""
    parent: str = ""
    """For child records, the name of their parents' table."""
    children: tuple[str, ...] = ()
    """The fields that hold child records."""

    @cached_property
    def table(self) -> Table:
        """Every field that the site has ever had, with its present type."""
        return Table(self.name, tuple(slot.column for slot in self.slots))

    @cached_property
    def sql(self) -> sa.Table:
        """The fields go by their slots' numbers, since drivers cannot take every name for a parameter's."""
        fields = (
            sa.Column(slot.sql_name, cell_type(slot.column).sql_type, key=slot_key(number), quote=True)
            for number, slot in enumerate(self.slots)
        )
        stem = f"webharvest_{digest(self.sql_name)[:12]}"
        return sa.Table(
            self.sql_name,
            sa.MetaData(),
            *fields,
            *own_columns(),
            *(_child_columns(stem) if self.parent else ()),
            sa.PrimaryKeyConstraint("_id", "_site", name=f"{stem}_id"),
            sa.Index(f"{stem}_key", "_key", "_mark"),
            sa.Index(f"{stem}_name", "_name", "_mark"),
            quote=True,
        )

    def owns(self, table: sa.Table) -> sa.ColumnElement[bool]:
        """This site's rows of this kind, in one of the product's tables."""
        return _owned(table, self.site, self.name)

    @cached_property
    def of_site(self) -> sa.ColumnElement[bool]:
        """This site's rows in the record table."""
        return self.sql.c["_site"] == self.site

    def dumps(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)


@lru_cache(maxsize=256)  # SQLAlchemy takes longer to build a condition than SQLite takes to test it
def _owned(table: sa.Table, site: str, name: str) -> sa.ColumnElement[bool]:
    return (table.c["_site"] == site) & (table.c["_table"] == name)


def slot_key(number: int) -> str:
    return f"slot{number}"


def own_columns() -> list[sa.Column[Any]]:
    return [
        sa.Column("_site", NAME),
        sa.Column("_id", sa.BigInteger, autoincrement=False),
        sa.Column("_page", LONG_TEXT, nullable=False),
        sa.Column("_first_seen", MOMENT, nullable=False),
        sa.Column("_last_seen", MOMENT, nullable=False),
        sa.Column("_gone", MOMENT),
        sa.Column("_run", sa.BigInteger, nullable=False),
        sa.Column("_rules_version", sa.Integer),
        sa.Column("_unparsed", JSON_TEXT),
        sa.Column("_exact", JSON_TEXT),
        sa.Column("_address", LONG_TEXT),
        sa.Column("_listed", sa.Boolean, nullable=False),
        sa.Column("_page_run", sa.BigInteger, nullable=False),
        sa.Column("_key", DIGEST, nullable=False),
        sa.Column("_mark", DIGEST, nullable=False),
        sa.Column("_name", DIGEST),
        sa.Column("_sources", LONG_TEXT),
    ]


def _child_columns(stem: str) -> list[sa.schema.SchemaItem]:
    columns = (sa.Column(name, sa.BigInteger) for name in ("_parent", "_position", "_reply_to"))
    return [*columns, sa.Index(f"{stem}_parent", "_parent")]


def layouts(connection: sa.Connection, site: str | None = None, name: str | None = None) -> list[Layout]:
    query = sa.select(CATALOG.c.layout).order_by(CATALOG.c["_site"], CATALOG.c["_table"])
    if site is not None:
        query = query.where(CATALOG.c["_site"] == site)
    if name is not None:
        query = query.where(CATALOG.c["_table"] == name)
    return [loads(text) for text in connection.scalars(query)]


def heads(layouts: Iterable[Layout]) -> list[Layout]:
    """Without the tables of children, which are read and written through their parents."""
    return [layout for layout in layouts if not layout.parent]


def locked_layouts(connection: sa.Connection, site: str) -> dict[str, Layout]:
    """The site's layouts by name. Its other writers wait until this transaction ends, and no other site's do."""
    return {layout.name: layout for layout in map(loads, connection.scalars(_LOCKING, {"site": site}))}


@lru_cache(maxsize=256)  # so that SQLAlchemy meets the same table again, and reuses its compiled statements
def loads(text: str) -> Layout:
    saved = json.loads(text)
    slots = tuple(
        StoredColumn(**{**slot, "column": Column(**{**slot["column"], "type": FieldType(slot["column"]["type"])})})
        for slot in saved["slots"]
    )
    names = {part: tuple(saved.get(part, ())) for part in ("declared_key", "stable_key", "detailed", "children")}
    return Layout(**{**saved, **names, "slots": slots, "renames": tuple(map(tuple, saved["renames"]))})
