"""JSON as a tree of elements, so that whatever reads a page reads JSON too.

A key is a `div` of that class. An array is a `ul`, with an `li` for each item. A null is an empty element.
"""

import re
from decimal import Decimal
from typing import Any

from lxml import etree

from webharvest.document.text import TAG, parse_fragment, storable, without_entities
from webharvest.document.tree import Element
from webharvest.errors import PageRefused

KEY = "data-key"
"""The attribute that tells a key's element from the HTML inside a string."""

MAX_DEPTH = 200
MAX_VALUES = 2_000_000

_WIDEST_EXPONENT = 40


def data_tree(data: Any) -> Element:
    root = etree.Element("html")
    body = etree.SubElement(root, "body")
    waiting = [(etree.SubElement(body, "ul") if isinstance(data, list) else body, data, 0)]
    for element, value, depth in waiting:
        if depth > MAX_DEPTH:
            raise PageRefused("nested too deeply")
        if len(waiting) + (len(value) if isinstance(value, dict | list) else 0) > MAX_VALUES:
            raise PageRefused("too large")
        if isinstance(value, dict):
            waiting += ((_keyed(element, key, inner), inner, depth + 1) for key, inner in value.items())
        elif isinstance(value, list):
            waiting += ((etree.SubElement(element, "li"), inner, depth + 1) for inner in value)
        elif isinstance(value, str):
            _write(element, storable(value))
        elif value is not None:
            element.text = scalar_text(value)
    return root


def scalar_text(value: object) -> str:
    if isinstance(value, Decimal) and abs(value.adjusted()) < _WIDEST_EXPONENT:
        return f"{value:f}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _keyed(parent: Element, key: str, value: Any) -> Element:
    name = re.sub(r"\s+", "_", storable(key))
    if isinstance(value, dict) and name.startswith(f"{value.get('__typename')}:"):
        name += f" {name.partition(':')[0]}"  # GraphQL's cache files each object under its type and its id
    return etree.SubElement(parent, "ul" if isinstance(value, list) else "div", {"class": name, KEY: ""})


def _write(element: Element, text: str) -> None:
    """Sites put HTML, or only its entities, in their strings."""
    if TAG.search(text):
        fragment = parse_fragment(text)
        element.text = storable(fragment.text or "")
        element.extend(fragment)
        return
    element.text, *lines = storable(without_entities(text)).splitlines() or [""]
    for line in lines:
        etree.SubElement(element, "br").tail = line
