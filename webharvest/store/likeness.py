"""What two children's own values say of whether they are one."""

from collections.abc import Iterable
from datetime import date, datetime

from rapidfuzz import fuzz

from webharvest.document.text import is_sentence
from webharvest.rows import Value
from webharvest.store.identity import Seen, conflict
from webharvest.store.keys import comparable
from webharvest.store.sightings import Sighting
from webharvest.store.sources import is_excerpt

_COMPARED = 2000  # characters
_REWORDED, _RETYPED = 70, 90  # per cent alike


def texts(seen: Seen, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(comparable(seen.values.get(name)) for name in names)


def are_alike(child: Sighting, other: Seen) -> bool:
    """Whether either could have all that the other holds."""
    pairs = ((name, value, other.values.get(name)) for name, value in child.values.items())
    return not any(_differ(ours, theirs) and not child.allows(name, theirs) for name, ours, theirs in pairs)


def is_often_said(child: Sighting) -> bool:
    """Such as "Thanks!", which the writer may have said on another page too."""
    values = map(child.values.get, child.roles.stable)
    is_telling = any(is_sentence(each) for each in values if isinstance(each, str))
    return not (is_telling or child.address or any(map(child.values.get, child.roles.codes)))


def has_other_anchor(child: Sighting, other: Seen) -> bool:
    """An anchor is an id, while a link may hold a token."""
    return "#" in (child.address or "") and bool(other.address) and child.key != other.key


def may_be_edit(child: Sighting, other: Seen) -> bool:
    """A message that is reworded is still that message, while a variant in another colour is another."""
    stable = child.roles.stable
    edited = [name for name in stable if texts(child, [name]) != texts(other, [name])]
    if len(edited) != 1 or conflict(child, other, child.roles.codes) or has_other_anchor(child, other):
        return False
    if isinstance(child.values.get(edited[0]), date) and is_often_said(child):  # it has been said again
        return False
    if len(stable) == 1:
        return _likeness(child, other) >= _RETYPED
    is_named = any(child.values.get(name) is not None for name in stable if name not in edited)
    return is_named and any(_is_written(seen.values.get(name)) for name in stable for seen in (child, other))


def keeps_much(child: Sighting, other: Seen) -> bool:
    """Whether what may be an edit has kept its time of day, or most of its words."""
    times = (name for name in child.roles.stable if isinstance(child.values.get(name), datetime))
    return any(child.values[name] == other.values.get(name) for name in times) or _likeness(child, other) >= _REWORDED


def _likeness(child: Sighting, other: Seen) -> float:
    pairs = zip(texts(child, child.roles.stable), texts(other, child.roles.stable), strict=True)
    return min(fuzz.ratio(ours[:_COMPARED], theirs[:_COMPARED]) for ours, theirs in pairs)


def _differ(one: Value, other: Value) -> bool:
    return one != other and None not in (one, other) and not is_excerpt(one, other) and not is_excerpt(other, one)


def _is_written(value: Value) -> bool:
    return is_sentence(value) if isinstance(value, str) else isinstance(value, date)
