"""A change to a record, and the words in which people are told of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Any

from rapidfuzz.distance import Prefix

from webharvest.jsontext import to_text
from webharvest.redaction import printable
from webharvest.rows import Value

_SHARED = 30  # characters of what two texts have in common, to show where they part


class Kind(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    GONE = "gone"
    BACK = "back"


@dataclass(slots=True)
class Change:
    site: str
    table: str
    id: int
    run: int
    kind: Kind
    record: str
    """What a person would call it."""
    page: str
    values: Mapping[str, Value]
    """The record as it is now."""
    field: str | None = None
    old: Value = None
    new: Value = None
    old_currency: str | None = None
    currency: str | None = None
    """Empty for an amount whose currency is not known, and None for what is no amount."""
    ancestors: tuple[str, ...] = ()
    """For a child, the tables above its own."""
    is_with_parent: bool = False
    """Whether it is a child that came or went with its parent."""

    @property
    def has_other_currency(self) -> bool:
        return bool(self.old_currency and self.currency) and self.old_currency != self.currency

    @property
    def difference(self) -> Decimal | None:
        """None unless both values are numbers that can be compared: amounts in different currencies cannot."""
        if isinstance(self.old, int | Decimal) and isinstance(self.new, int | Decimal) and not self.has_other_currency:
            return Decimal(self.new - self.old)
        return None

    @property
    def percent(self) -> Decimal | None:
        difference = self.difference
        if difference is None or not isinstance(self.old, int | Decimal) or not self.old:
            return None
        return 100 * difference / abs(Decimal(self.old))

    @property
    def percent_text(self) -> str:
        percent = self.percent
        return "" if percent is None else f"{percent:+,.{0 if abs(percent) >= 10 else 1}f}%"

    def texts(self, length: int = 60) -> tuple[str, str]:
        """The old and the new value. Long ones are shown from just before where they differ."""
        old, new = words(self.old, self.old_currency), words(self.new, self.currency)
        start = Prefix.similarity(old, new) - _SHARED
        if start > 0 and max(len(old), len(new)) > length:
            old, new = f"…{old[start:]}", f"…{new[start:]}"
        return _clipped(old, length), _clipped(new, length)

    def __str__(self) -> str:
        return printable(self._in_words())

    def _in_words(self) -> str:
        if self.kind is not Kind.CHANGED:
            return f"{self.record}: {self.kind}" + (f", {self.field} {self.texts()[1]}" if self.field else "")
        old, new = (text or "no value" for text in self.texts())
        return f"{self.record}: {self.field} {old} → {new}" + (self.percent_text and f" ({self.percent_text})")

    def to_json(self) -> dict[str, Any]:
        percent = self.percent
        return {
            "_table": self.table,
            "_page": self.page,
            "change": self.kind.value,
            "record": self.record,
            "field": self.field,
            "old": self.old,
            "new": self.new,
            "percent": None if percent is None else round(float(percent), 2),
            "old_currency": self.old_currency or None,
            "currency": self.currency or None,
            "_site": self.site,
            "_id": self.id,
            "_run": self.run,
        }


def words(value: Value, currency: str | None = None) -> str:
    """A value for people to read. An amount, whose `currency` is at least empty, has that currency's decimals."""
    if isinstance(value, list):
        return ", ".join(words(item, currency) for item in value if not isinstance(item, dict))
    if currency is not None and isinstance(value, int | Decimal):
        return f"{value:.{decimals(value, currency)}f} {currency}".rstrip()
    return "" if value is None else to_text(value)


def decimals(amount: int | Decimal, currency: str) -> int:
    """As many as the currency has, or more if the amount has: a litre of fuel costs 1.789."""
    from babel.numbers import get_currency_precision

    given = len(to_text(amount).partition(".")[2].rstrip("0"))
    return max(given, get_currency_precision(currency) if currency else 2 * bool(given))


def _clipped(text: str, length: int) -> str:
    line = " ".join(text[: 2 * length].split())
    return line if len(line) <= length else f"{line[:length].rstrip()}…"
