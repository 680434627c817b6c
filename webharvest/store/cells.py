"""How values lie in the columns of a record table.

A column has the type that makes SQL useful. A value that it cannot hold in full (a datetime's zone, a number of
thirty digits) is also written out in the row's `_exact`, so that what is read is always what was written.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.types import TypeEngine

from webharvest.jsontext import to_json, to_text
from webharvest.rows import Column, FieldType, Scalar
from webharvest.store.schema import CLOCK_TIME, LONG_TEXT

_FLOAT_DIGITS = 15  # SQLite keeps decimals as doubles, which give this many digits back unchanged
_DIGITS, _PLACES = 38, 10


class _Decimal(sa.types.UserDefinedType[Decimal]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "NUMERIC"

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[Any], Any] | None:
        return (lambda value: None if value is None else float(value)) if dialect.name == "sqlite" else None

    def result_processor(self, dialect: sa.Dialect, coltype: object) -> Callable[[Any], Any]:
        return lambda value: None if value is None else plain_decimal(Decimal(str(value)))


class _Jsonb(sa.types.UserDefinedType[str]):
    """JSON that comes and goes as text, since the driver would turn its decimals into floats."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "JSONB"

    def column_expression(self, column: sa.ColumnElement[str]) -> sa.ColumnElement[str]:
        return sa.cast(column, sa.Text)


compiles(_Decimal, "mysql")(lambda *_, **__: f"DECIMAL({_DIGITS}, {_PLACES})")

JSON_TEXT = LONG_TEXT.with_variant(_Jsonb(), "postgresql")


@dataclass(frozen=True)
class CellType:
    """One way to store values. Field types of one kind, such as text and URL, can share a column."""

    name: str
    sql_type: TypeEngine[Any]
    holds: tuple[type, ...]
    parse: Callable[[str], Any]
    """Reads what `to_text` wrote."""
    fit: Callable[[Any], tuple[Any, bool]] = lambda value: (value, True)
    """What the column gets, and whether that is all of the value."""


def plain_decimal(number: Decimal) -> Decimal:
    """Without trailing zeros, which each database treats in its own way."""
    text = to_text(number)
    return Decimal(text.rstrip("0").rstrip(".")) if "." in text and text[-1] == "0" else number


def cell_type(column: Column) -> CellType:
    return (_LISTS if column.many else _SCALARS)[column.type]


def item_cell_type(column: Column) -> CellType:
    return _SCALARS[column.type]


def _fit_integer(number: int) -> tuple[int | None, bool]:
    return (number, True) if abs(number) < 2**63 else (None, False)


def _fit_decimal(number: Decimal | int) -> tuple[Decimal | int | None, bool]:
    whole, _, fraction = to_text(number).lstrip("-").partition(".")
    if len(whole) > _DIGITS - _PLACES:
        return None, False
    return number, len(whole) + len(fraction) <= _FLOAT_DIGITS and len(fraction) <= _PLACES


def _fit_date(day: date) -> tuple[date, bool]:
    return (day.date(), False) if isinstance(day, datetime) else (day, True)


def _fit_datetime(moment: date) -> tuple[datetime, bool]:
    """The column keeps the page's own clock time, since a shift to UTC would change the day that readers saw."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time()), False
    return moment.replace(tzinfo=None), moment.tzinfo is None


def _parse_moment(text: str) -> date:
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)


def _list_of(item: CellType) -> CellType:
    def parse(text: str) -> list[Scalar]:
        return [item.parse(part) for part in json.loads(text, parse_int=str, parse_float=str)]

    return CellType(f"{item.name}_list", JSON_TEXT, (list,), parse, lambda items: (to_json(items), True))


_TEXT = CellType("text", LONG_TEXT, (str,), str)
_NUMBER = CellType("number", _Decimal(), (Decimal, int), Decimal, _fit_decimal)
_SCALARS = {
    **dict.fromkeys(FieldType, _TEXT),
    FieldType.INTEGER: CellType("integer", sa.BigInteger(), (int,), int, _fit_integer),
    FieldType.NUMBER: _NUMBER,
    FieldType.MONEY: _NUMBER,
    FieldType.DATE: CellType("date", sa.Date(), (date,), _parse_moment, _fit_date),
    FieldType.DATETIME: CellType("datetime", CLOCK_TIME, (date,), _parse_moment, _fit_datetime),
}
_LISTS = {type_: _list_of(kind) for type_, kind in _SCALARS.items()}
