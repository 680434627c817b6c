"""A record's key: the declared fields, else its address, else its fields that do not change.

A key only proposes. Several rows may have one, and matching.py decides among them by their values.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from webharvest.jsontext import to_text
from webharvest.rows import Value
from webharvest.store.layout import Layout
from webharvest.store.schema import digest
from webharvest.urls import address_of, is_web, view_of

_OPENING = 24  # characters, which even a short excerpt has
_EXCERPT = 60


class Basis(StrEnum):
    """What a key was made from. It is the key's first character."""

    DECLARED = "k"
    ADDRESS = "a"
    FIELDS = "f"
    NAME = "n"
    NONE = "x"
    """The row has been folded into another, and is not to be found again."""


def keys_of(layout: Layout, values: Mapping[str, Value], page: str, address: str | None, listed: bool) -> list[str]:
    """The record's key, then those under which a list, or a run without its declared fields, may have stored it."""
    if not address:  # a saved page has its file's name to tell namesakes apart, so its key can outlast an edit
        keys = [_key(layout, Basis.FIELDS, _joined(values, layout.stable_key if listed else layout.stable_key[:1]))]
    elif listed:
        keys = [address_key(layout, address)]
    else:
        addresses = dict.fromkeys([view_of(address).home, address_of(address), address_of(page)])
        keys = [_key(layout, Basis.ADDRESS, each) for each in addresses]
    if any(values.get(name) is not None for name in layout.declared_key):
        return [_key(layout, Basis.DECLARED, _joined(values, layout.declared_key)), *keys]
    return keys


def child_key(layout: Layout, text: str) -> str:
    """It counts only among the child's siblings."""
    return _key(layout, Basis.FIELDS, text)


def address_key(layout: Layout, url: str) -> str:
    return _key(layout, Basis.ADDRESS, address_of(url))


def name_of(layout: Layout, values: Mapping[str, Value], address: str | None, codes: Sequence[str] = ()) -> str:
    """Equal for a record under any URL. Without a URL, equal under its `codes`, or for the record and an excerpt."""
    if address:
        return _key(layout, Basis.NAME, _joined(values, layout.stable_key[:1]))
    if any(values.get(name) is not None for name in codes):
        return _key(layout, Basis.NAME, _joined(values, codes))
    openings = (" ".join(comparable(values.get(name))[:200].split())[:_OPENING] for name in layout.stable_key)
    return _key(layout, Basis.NAME, "\0".join(openings))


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


def opening(value: Value) -> str:
    """The same for a long text and its excerpt."""
    return " ".join(comparable(value)[: 4 * _EXCERPT].split())[:_EXCERPT]


def _key(layout: Layout, basis: Basis, text: str) -> str:
    return basis + digest(f"{layout.site}\0{text}")[1:]


def _joined(values: Mapping[str, Value], names: Iterable[str]) -> str:
    return "\0".join([comparable(values.get(name)) for name in names])
