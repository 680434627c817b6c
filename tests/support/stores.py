"""Rows made by hand, and a site that writes them run by run."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import sqlalchemy as sa

from webharvest.rows import Child, Column, FieldType, Row, Table, child_table
from webharvest.store import queries
from webharvest.store.children import settled_but_for
from webharvest.store.database import Database
from webharvest.store.rows import RowStore

ORIGIN = "https://shop.example"
START = datetime(2025, 1, 1, tzinfo=UTC)


def table(table_name, /, **types):
    """A type in brackets makes a list: table("posts", title="text", tags=["text"])."""
    columns = (
        Column(name, FieldType(kind[0]), many=True) if isinstance(kind, list) else Column(name, FieldType(kind))
        for name, kind in types.items()
    )
    return Table(table_name, tuple(columns))


PRODUCTS = table("products", name="text", price="money", stock="text")


def detail(page, /, of=PRODUCTS, address=None, reads=None, **values):
    row = Row(_page=_url(page), _table=of.name, **dict.fromkeys(column.name for column in of.columns))
    row.update(values)
    if isinstance(row.get("price"), int | float) and Column("price", FieldType.MONEY) in of.columns:
        row["price"] = Decimal(str(row["price"]))
    row.table, row.address, row.reads = of, _url(address), reads and frozenset(reads)
    return row


def with_children(parent, /, **children):
    """The table with children, each given as the types of its fields: variants={"size": "text"}."""
    below = (
        Child(name, replace(types, name=at) if isinstance(types, Table) else table(at, **types))
        for name, types in children.items()
        if (at := child_table(parent.name, name))
    )
    return replace(parent, children=tuple(below))


def child(reply_to=None, address=None, **values):
    row = Row({name: Decimal(str(value)) if name == "price" and value else value for name, value in values.items()})
    row.reply_to, row.address = reply_to, _url(address)
    return row


def entry(page, /, **details):
    row = detail(page, **details)
    row.listed = True
    return row


def _url(path):
    return ORIGIN + path if path and path.startswith("/") else path


class Site:
    """A run takes place each day."""

    def __init__(self, database, name="shop", keys=None):
        self.database = database
        self.store = RowStore(name, keys)
        self.run = 0

    @property
    def now(self):
        return START + timedelta(days=self.run)

    def declare(self, keys):
        self.store = RowStore(self.store.site, keys)

    def crawl(self, *rows, complete=False):
        self.run += 1
        counts = self.write(*rows)
        if complete:
            self.finish()
        return counts

    def write(self, *rows):
        return self.database.transact(lambda connection: self.store.write(connection, self.run, rows, self.now))

    def settle(self, redirects=()):
        """As a run ends that has not asked for every page, and may be resumed."""
        self._join(redirects)
        self.database.transact(lambda c: self.store.gather_children(c, self.run, self.now, None, may_go_on=True))

    def finish(self, failed=()):
        """As a complete crawl ends, in which every page that was asked about a missing row has let it go."""
        self._join()
        count = self._mark_gone(lambda row: True)
        is_settled = None if failed is None else settled_but_for(failed)
        self.database.transact(lambda c: self.store.gather_children(c, self.run, self.now, is_settled))
        self.database.transact(lambda c: self.store.follow_lists(c, self.run, self.now))
        return count

    def _join(self, redirects=()):
        redirects = {_url(old): _url(new) for old, new in dict(redirects).items()}
        self.database.transact(lambda c: self.store.settle(c, self.run, self.now, redirects))

    def not_found(self, *pages):
        return self._mark_gone(lambda row: not row.listed and row.page in map(_url, pages))

    def _mark_gone(self, is_gone):
        gone = self.database.transact(lambda c: list(filter(is_gone, self.store.unseen(c, self.run))))
        self.database.transact(lambda c: self.store.mark_gone(c, self.run, self.now, gone))
        return len(gone)

    def rows(self, **choice):
        with self.database.read() as connection:
            layouts = queries.tables(connection, self.store.site)
            return [row for each in layouts if not each.parent for row in queries.rows(connection, each, **choice)]

    def values(self, *fields, **choice):
        return [tuple(row[field] for field in fields) for row in self.rows(**choice)]

    def changes(self):
        """All of history but first values."""
        return self.sql(
            "select _id, field, old_value, new_value from webharvest_history"
            " where _site = :site and not is_first order by run, _id, field"
        )

    def sql(self, statement):
        def execute(connection):
            result = connection.execute(sa.text(statement), {"site": self.store.site})
            return list(map(tuple, result)) if result.returns_rows else None

        return self.database.transact(execute)


@pytest.fixture
def database(database_url):
    with Database(database_url) as opened:
        yield opened


@pytest.fixture
def site(database):
    return Site(database)
