"""A record's key: the declared fields, else its address, else its fields that do not change.

A key only proposes. Several rows may have one, and matching.py decides among them by their values.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum

from webharvest.jsontext import to_text
from webharvest.rows import Value
from webharvest.store.layout import Layout
from webharvest.store.schema import digest
from webharvest.urls import address_of, is_web


class Basis(StrEnum):
    """What a key was made from. It is the key's first character."""

    DECLARED = "k"
    ADDRESS = "a"
    FIELDS = "f"


def keys_of(layout: Layout, values: Mapping[str, Value], address: str | None, listed: bool) -> list[str]:
    """The record's key, then the one that it had if it was stored before its declared fields had values."""
    if address:
        natural = _key(layout, Basis.ADDRESS, address_of(address))
    else:  # a saved page has its file's name to tell namesakes apart, so its key can outlast an edit of its text
        natural = _key(layout, Basis.FIELDS, _joined(values, layout.stable_key if listed else layout.stable_key[:1]))
    if any(values.get(name) is not None for name in layout.declared_key):
        return [_key(layout, Basis.DECLARED, _joined(values, layout.declared_key)), natural]
    return [natural]


def mark_of(values: Mapping[str, Value], telling: Iterable[str]) -> str:
    """Equal for two sightings that agree in every telling field."""
    return digest(_joined(values, telling))


def comparable(value: Value) -> str:
    """A value's text, without what differs between two views of one record: the session in a link, say."""
    if isinstance(value, str):
        return address_of(value) if is_web(value) and " " not in value else value
    if isinstance(value, list):
        return "\1".join(comparable(to_text(item)) for item in value)
    return "" if value is None else to_text(value)


def _key(layout: Layout, basis: Basis, text: str) -> str:
    return basis + digest(f"{layout.site}\0{text}")[1:]


def _joined(values: Mapping[str, Value], names: Iterable[str]) -> str:
    return "\0".join([comparable(values.get(name)) for name in names])
