"""Markers: small facts about a page's markup, each written as the XPath that tests for it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

from webharvest.document.page import Element, Page
from webharvest.learning.markup.steps import is_generated, is_xml_name, literal
from webharvest.learning.markup.structured import things

Markers: TypeAlias = dict[str, float]
"""Each marker's XPath, and how surely it says what kind of thing an element is."""

NAME = 1.0
MODIFIER = 0.6  # a class after the first, which often tells a state: `instock`, `has-thumbnail`
NESTING = 0.4

_MAX_NAME = 60
_RECORD_TYPES = re.compile(r"Product|Book|Article|Posting|Recipe|Event|Movie|Course")
_CLASS = re.compile(r"[^ \t\r\n]+")  # as XPath parts them


def markers_in(top: Element) -> Markers:
    """Those of an element and all that is inside it, in document order."""
    markers: Markers = dict(markers_of(top))
    for parent in top.iter():
        if len(parent):
            markers.update(_markers_below(parent))
    return markers


def markers_above(elements: Iterable[Element]) -> frozenset[str]:
    """Those of some elements and their ancestors: the setting in which they stand."""
    chain = {ancestor for element in elements for ancestor in (element, *element.iterancestors())}
    return frozenset(path for element in chain for path, _ in markers_of(element))


def markers_of(element: Element) -> tuple[tuple[str, float], ...]:
    parent = element.getparent()
    return () if parent is None else _markers(parent.tag, element.tag, *_names(element))


def usual(sets: Sequence[Iterable[str]], share: float) -> frozenset[str]:
    """The members of at least that share of the sets."""
    counts = Counter(member for members in sets for member in members)
    return frozenset(member for member, count in counts.items() if count >= share * len(sets))


def _markers_below(parent: Element) -> Markers:
    markers: Markers = {}
    above, seen = parent.tag, set()
    for child in parent:
        tag = child.tag
        markers.update(_markers(above, tag, *_names(child)))
        if tag in seen and above != "head" and is_xml_name(above) and is_xml_name(tag):
            markers[f"//{above}/{tag}[2]"] = NESTING
        elif tag == "meta" and child.get("property") == "og:type" and _is_lasting(kind := child.get("content", "")):
            markers[f"//meta[@property='og:type'][@content={literal(kind)}]"] = NAME
        seen.add(tag)
    return markers


def _names(element: Element) -> tuple[str, str, str]:
    return element.get("class", ""), element.get("id", ""), element.get("itemtype", "")


@lru_cache(maxsize=2**14)
def _markers(parent: str, tag: str, classes: str, id: str, itemtype: str) -> tuple[tuple[str, float], ...]:
    if not is_xml_name(tag):
        return ()
    start = "/html/body" if (parent, tag) == ("html", "body") else f"//{tag}"
    # Any page may come to need a script or a style sheet.
    markers = [(f"//{parent}/{tag}", NESTING)] if is_xml_name(parent) and parent != "head" else []
    markers += [
        (f"{start}[has-class({literal(name)})]", MODIFIER if position else NAME)
        for position, name in enumerate(filter(_is_lasting, _CLASS.findall(classes)))
    ]
    markers += [
        (f"{start}[@{key}={literal(name)}]", NAME)
        for key, name in (("id", id), ("itemtype", itemtype))
        if _is_lasting(name)
    ]
    return tuple(markers)


def _is_lasting(name: str) -> bool:
    """False for what belongs to one record or one build of the site, such as `product-7`."""
    return 0 < len(name) <= _MAX_NAME and name.isprintable() and not (any(map(str.isdigit, name)) or is_generated(name))


def kinds_declared(page: Page) -> frozenset[str]:
    """The kinds of record that a page says it is about. A list may declare each of its own, so one name is all."""
    named = ((thing.kind or "", each) for thing in things(page) for each in thing.properties)
    names = {(kind, each.text) for kind, each in named if each.keys in (["name"], ["headline"])}
    kinds = Counter(kind for kind, _ in names if _RECORD_TYPES.search(kind))
    return frozenset(kind for kind, count in kinds.items() if count == 1)
