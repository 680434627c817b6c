"""Values made fit for their columns, so that they will be read back as they now are."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from webharvest.jsontext import to_text
from webharvest.rows import Column, Value
from webharvest.store.cells import CellType, item_cell_type, plain_decimal

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def conformed(
    values: Mapping[str, Value], unparsed: Mapping[str, str], columns: Iterable[Column]
) -> tuple[dict[str, Value], dict[str, str]]:
    """The columns' values, and the unparsed texts. A value of another type is converted exactly, or joins those."""
    fitting: dict[str, Value] = {}
    texts = {name: storable(text) for name, text in unparsed.items()}
    for column in columns:
        value = values.get(column.name)
        try:
            fitting[column.name] = None if value is None else _value(value, column)
        except (ValueError, ArithmeticError):
            fitting[column.name], texts[column.name] = None, storable(to_text(value))
    return fitting, texts


def storable(text: str) -> str:
    """NUL and lone surrogates, which a page's scripts can spell and databases refuse, become U+FFFD."""
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def _value(value: Value, column: Column) -> Value:
    kind = item_cell_type(column)
    if not isinstance(value, list):
        return [_item(value, kind)] if column.many else _item(value, kind)
    if column.many:
        return [_item(item, kind) for item in value]
    if len(value) > 1:
        raise ValueError("several values for one")
    return _item(value[0], kind) if value else None


def _item(item: object, kind: CellType) -> Any:
    if not isinstance(item, kind.holds):
        if isinstance(item, str):
            raise ValueError("what a text such as 3.350 means depends on its site's convention")
        item = kind.parse(to_text(item))
    if isinstance(item, str):
        return storable(item)
    return plain_decimal(item) if isinstance(item, Decimal) else item
