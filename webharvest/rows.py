"""What comes out of a page: typed rows, and the shape of the table that they belong to."""

import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from types import MappingProxyType
from typing import TypeAlias

Scalar: TypeAlias = str | int | Decimal | date | datetime
Value: TypeAlias = Scalar | list[Scalar] | list["Row"] | dict[str, str] | None

_BODY = re.compile(r"((article|post|story|full)_)?(body|content|text)|article|story|正文|内容")
_ZONES = timedelta(hours=14)


def snake_case(name: str) -> str:
    """In small letters, with an underscore between the words."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()))


class FieldType(StrEnum):
    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    MONEY = "money"
    DATE = "date"
    DATETIME = "datetime"
    URL = "url"
    HTML = "html"
    MARKDOWN = "markdown"


NUMBERS = frozenset({FieldType.INTEGER, FieldType.NUMBER, FieldType.MONEY})
DATES = frozenset({FieldType.DATE, FieldType.DATETIME})


@dataclass(frozen=True)
class Column:
    name: str
    type: FieldType = FieldType.TEXT
    many: bool = False
    accumulates: bool = False
    """The store adds a list's values to those that it has, in place of replacing them."""

    @property
    def words(self) -> str:
        return snake_case(self.name)

    @property
    def is_body(self) -> bool:
        """Whether it may run over several pages."""
        is_text = self.type in (FieldType.TEXT, FieldType.HTML, FieldType.MARKDOWN) and not self.many
        return is_text and bool(_BODY.fullmatch(self.words))


QUERIES = Column("queries", many=True, accumulates=True)
RANKS = Column("ranks", many=True, accumulates=True)
"""Its values are `ranked`, and each replaces the former one of its query."""


def ranked(query: str, rank: int | None) -> str:
    return f"{query}: {rank}"


def currency_column(name: str) -> str:
    """The column that stands beside a money field."""
    return f"{name}_currency"


def high_column(name: str) -> str:
    """The column for the high end of a money field's ranges."""
    return f"{name}_high"


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    """Every column of a row but the product's own, so a money field is followed by `NAME_currency`."""
    children: tuple["Child", ...] = ()
    detailed: tuple[str, ...] = field(default=(), compare=False)
    """The columns that a record's own page gives, if it is known. Lists give the others."""

    @property
    def names(self) -> list[str]:
        """Of its columns, and then of its children."""
        return [column.name for column in self.columns] + [child.name for child in self.children]


@dataclass(frozen=True)
class Child:
    """Records that belong to each row of a table, such as a product's variants."""

    name: str
    """The parent's field that holds them."""
    table: Table


def child_table(parent: str, name: str) -> str:
    """The name of the table that holds a field's children."""
    return f"{parent}_{name}"


class Row(dict[str, Value]):
    """A record: `_page`, `_table`, a value or None for each column, and `_unparsed` if any text had no value.

    `_unparsed` maps a field to the text that could not be read as its type. What only the store needs
    is kept in attributes, so feeds and printed rows do not show it.

    Each of the table's children is one more field: a list of rows in page order, which have no `_page` or `_table`.
    """

    table: Table
    address: str | None = None
    """Where the record lives: a detail page's canonical URL, or a list record's own link."""
    listed: bool = False
    """Whether the record is an entry in a list, and so may move from page to page."""
    subpage: str = ""
    """As in its rule: set if its page only adds children to the record."""
    is_sequel: bool = False
    """Whether its page is a later one of the record, and gives it only more children or more of its body."""
    is_partial: bool = False
    """Whether other pages may add to it."""
    traits: str = ""
    """What its page shows of it besides the fields, in brief."""
    reads: frozenset[str] | None = None
    """The columns that the row's rule reads, or None for all. A null in another column says nothing."""
    rules_version: int | None = None
    reply_to: int | None = None
    """For a child, the index among its siblings of the one that it answers."""

    spans: Mapping[str, tuple[datetime, datetime]] = MappingProxyType({})
    """For a field that was worded as "3 days ago", the earliest and the latest moment that it may mean."""

    def allows(self, name: str, stored: Value) -> bool:
        """Whether a field's wording may well mean the time that is stored, which then stays."""
        if name not in self.spans or not isinstance(stored, date):
            return False
        earliest, latest = self.spans[name]
        if not isinstance(stored, datetime):
            return earliest.date() <= stored <= latest.date()
        if stored.tzinfo and earliest.tzinfo:
            return earliest <= stored <= latest
        # A clock without a zone may be any on earth.
        return (
            earliest.replace(tzinfo=None) - _ZONES
            <= stored.replace(tzinfo=None)
            <= latest.replace(tzinfo=None) + _ZONES
        )

    def without(self, fields: Iterable[str]) -> "Row":
        """A copy that says nothing of these fields, so that their stored values stay."""
        unread = {name for each in fields for name in (each, currency_column(each), high_column(each))}
        row = copy(self)
        row.update(dict.fromkeys(unread & self.keys()))
        row.reads = frozenset(self.table.names if self.reads is None else self.reads) - unread
        return row

    def children(self, name: str) -> list["Row"]:
        found = self.get(name)
        return [child for child in found if isinstance(child, Row)] if isinstance(found, list) else []
