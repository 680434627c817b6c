"""Values as JSON and as text. The json module cannot write a Decimal as the exact number that it is."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from json import JSONEncoder
from typing import Any

from webharvest.rows import Row

_encode = JSONEncoder(ensure_ascii=False).encode


def to_json(value: object) -> str:
    """One line of JSON: decimals are numbers, dates are ISO 8601, and no script is escaped."""
    if isinstance(value, str):
        return _encode(value)
    if value is None:
        return "null"
    if isinstance(value, Mapping):
        return "{" + ", ".join([f"{_encode(key)}: {to_json(item)}" for key, item in shown(value).items()]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join([to_json(item) for item in value]) + "]"
    if isinstance(value, date):
        return f'"{value.isoformat()}"'
    return to_text(value) if isinstance(value, Decimal) else _encode(value)


def shown(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """A reply also has `_reply_to`, the index among its siblings of what it answers."""
    return (
        {**record, "_reply_to": record.reply_to} if isinstance(record, Row) and record.reply_to is not None else record
    )


def to_text(value: object) -> str:
    """A text as it is, a date in ISO 8601, anything else as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        return f"{value:f}"
    return value.isoformat() if isinstance(value, date) else to_json(value)
