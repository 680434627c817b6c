"""What `[[alerts]]` may say."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from webharvest.values.currencies import signs_in

Event = Literal["failed", "repaired", "new", "gone", "back", "changed"]

_BOUND = re.compile(r"(?P<before>[^\d.,-]*)(?P<number>-?\d+(?:\.\d+)?)(?P<after>[^\d.,]*)")


class Bound(NamedTuple):
    number: Decimal
    is_percent: bool = False
    currencies: frozenset[str] = frozenset()
    """What its sign may mean, if it has one."""


def _bound(value: Any) -> Bound:
    if isinstance(value, str | int | float | Decimal) and (match := _BOUND.fullmatch(str(value).strip())):
        number, unit = Decimal(match["number"]), (match["before"] + match["after"]).strip()
        if unit in ("", "%", "％"):
            return Bound(number, bool(unit))
        for sign in signs_in(match[0])[:1]:
            return Bound(number, currencies=sign.currencies)
    raise ValueError(f'{value!r} is no bound; write a number such as 19.90, an amount such as "19.90 EUR", or "10%"')


_Bound = Annotated[Bound, PlainValidator(_bound)]


class AlertEntry(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True, hide_input_in_errors=True
    )

    to: str = Field(repr=False, min_length=1)
    """As it is written, with its `${NAME}`."""
    on: Annotated[tuple[Event, ...] | None, BeforeValidator(lambda on: [on] if isinstance(on, str) else on)] = None
    table: str | None = None
    field: str | None = None
    falls: _Bound | None = None
    rises: _Bound | None = None
    below: _Bound | None = None
    above: _Bound | None = None
    becomes: str | None = None

    @model_validator(mode="after")
    def _conditions_make_sense(self) -> Self:
        if self.has_conditions and self.field is None:
            raise ValueError("name the field that the condition is on")
        if any(bound and bound.is_percent for bound in (self.below, self.above)):
            raise ValueError("below and above take a number or an amount; for per cent, use falls or rises")
        if any(bound and bound.number < 0 for bound in (self.falls, self.rises)):
            raise ValueError("write falls and rises without a minus")
        return self

    @property
    def has_conditions(self) -> bool:
        return any(each is not None for each in (self.falls, self.rises, self.below, self.above, self.becomes))

    @property
    def events(self) -> tuple[Event, ...]:
        if self.on is not None:
            return self.on
        if self.field is not None:
            return ("changed",)
        return ("failed", "repaired") if self.table is None else ("new", "gone", "changed")
