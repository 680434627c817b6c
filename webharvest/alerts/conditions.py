"""Which changes an alert is about. A condition fires when it comes true, and not for as long as it holds."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation

from webharvest.changes import Change, Kind, words
from webharvest.rows import Value, currency_column
from webharvest.sitefile.alerts import AlertEntry, Bound


def told(alert: AlertEntry, change: Change) -> Change | None:
    """The change as the alert tells it, if it does."""
    if alert.table is not None and alert.table not in (change.table, *([] if alert.field else change.ancestors)):
        return None
    if change.kind is Kind.CHANGED:
        is_met = _is_met(alert, change) if alert.has_conditions else "changed" in alert.events
        return change if alert.field in (None, change.field) and is_met else None
    if alert.field is not None and change.kind is not Kind.GONE:
        currency = words(change.values.get(currency_column(alert.field))) or None
        arrival = replace(change, field=alert.field, new=change.values.get(alert.field), currency=currency)
        if _has_crossed(alert, arrival):
            return arrival
    is_implied = change.is_with_parent and alert.table != change.table
    return change if change.kind.value in alert.events and not is_implied else None


def _is_met(alert: AlertEntry, change: Change) -> bool:
    if alert.becomes is not None and _is(change.new, alert.becomes) and not _is(change.old, alert.becomes):
        return True
    return _has_moved(change, alert.falls, -1) or _has_moved(change, alert.rises, 1) or _has_crossed(alert, change)


def _has_moved(change: Change, bound: Bound | None, direction: int) -> bool:
    if bound is None or not _is_in(change.currency, bound):
        return False
    step = change.percent if bound.is_percent else change.difference
    return bool(step) and direction * (step or 0) >= bound.number


def _has_crossed(alert: AlertEntry, change: Change) -> bool:
    for bound, side in ((alert.below, -1), (alert.above, 1)):
        if bound and (bound.currencies or not change.has_other_currency):
            was_beyond = _is_beyond(change.old, change.old_currency, bound, side)
            if _is_beyond(change.new, change.currency, bound, side) and not was_beyond:
                return True
    return False


def _is_beyond(value: Value, currency: str | None, bound: Bound, side: int) -> bool:
    return isinstance(value, int | Decimal) and _is_in(currency, bound) and side * (value - bound.number) > 0


def _is_in(currency: str | None, bound: Bound) -> bool:
    return not bound.currencies or not currency or currency in bound.currencies


def _is(value: Value, wanted: str) -> bool:
    """Case and spacing do not count. A list is whatever one of its items is."""
    if isinstance(value, list):
        return any(_is(item, wanted) for item in value if not isinstance(item, dict))
    if isinstance(value, int | Decimal):
        with suppress(InvalidOperation):
            return value == Decimal(wanted)
    return words(value).casefold().split() == wanted.casefold().split()
