"""Excel's limits, and what both spreadsheet formats make of a value."""

from decimal import Decimal

from webharvest.jsontext import to_text
from webharvest.rows import Value

MAX_ROWS = 1_048_576
MAX_TEXT = 32_767
"""UTF-16 code units in a cell."""
_EXCEL_DIGITS = 15


def cell_text(value: Value) -> str:
    """A list reads best as `a; b`. It stays JSON where that would be ambiguous, and so do children."""
    if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        texts = list(map(to_text, value))
        if not any(";" in text for text in texts):
            return "; ".join(texts)
    return "" if value is None else to_text(value)


def is_excel_number(value: Value) -> bool:
    """False for a number whose last digits Excel would turn into zeros."""
    return isinstance(value, int | Decimal) and len(Decimal(value).as_tuple().digits) <= _EXCEL_DIGITS
