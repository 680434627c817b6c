"""One general XPath for a list's records: a named container, the way down from it, and what tells a record."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from webharvest.document.page import Element, Page
from webharvest.document.roles import has_name
from webharvest.learning.markup.grids import MAX_SPAN
from webharvest.learning.markup.regions import homes_of, route, shared_classes
from webharvest.learning.markup.steps import classes_of, is_generated, is_xml_name, literal, position_of, tag_test
from webharvest.rules.xpath import select

_LANDMARKS = frozenset({"article", "aside", "body", "main"})
_QUOTED = re.compile("'([^']*)'")
_ANCHORS = 12  # how many of the nearest names are tried
_CONDITIONS = 4  # more than these would describe one page, not its template
_WITNESSES = 40  # the unwanted elements that are searched for a condition


class _Fit(NamedTuple):
    """What counts against a path, the gravest first."""

    strangers: int
    """Its matches outside the records' container, such as a sidebar that reuses their classes."""
    local: bool
    """It finds nothing on most of the pages where another path does, as `#category-shoes` would.

    Variants and comments are no sign of that, since many records have none.
    """


class Selection(NamedTuple):
    place: str
    """An XPath to the elements that stand where records do."""
    conditions: tuple[str, ...]
    """What tells the records among those."""

    @property
    def path(self) -> str:
        return self.place + predicates(self.conditions)


def selection_of(records: Sequence[Element], pages: Sequence[Page] = (), step: str = "") -> Selection:
    """An XPath that selects the records and as little else of their pages as it can.

    The records may come from several pages. `pages` are others of their template, on which the path should find
    records too. `step` is the record's own test, where the caller knows one.
    """
    by_home = homes_of(records)
    homes = list(by_home)
    ways = [route(home, record) for home, found in by_home.items() for record in found]
    tail = _descent([way[:-1] for way in ways]) + (step or record_step(records, homes))
    paths = [container + tail for container in _containers(homes)]
    reach = {path: sum(bool(select(f"({path})[1]", page.root)) for page in pages) for path in paths}

    def fit(path: str) -> _Fit:
        strangers = (match for home in homes for match in elements(path, home) if home not in match.iterancestors())
        is_optional = reach[path] > 1 and has_name(("variants", "comments", "replies"), *_QUOTED.findall(path))
        return _Fit(sum(1 for _ in strangers), 2 * reach[path] <= max(reach.values()) and not is_optional)

    best = min(paths, key=fit)
    wanted = set(records)
    unwanted = [match for home in homes for match in elements(best, home) if match not in wanted]
    return Selection(best, tuple(telling(records, unwanted)))


def record_step(records: Sequence[Element], homes: Sequence[Element]) -> str:
    """The records' tag, with the shared class that the fewest other elements in their containers have."""
    tag = _shared_tag(records)
    counts = Counter(name for home in homes for other in home.iterdescendants(tag) for name in classes_of(other))
    names = [name for name in shared_classes(records) if len(records) > 1 or not is_generated(name)]
    name = min(names, key=lambda name: (is_generated(name), counts[name]), default=None)
    return f"{tag}[{has_class(name)}]" if name else tag


def telling(wanted: Sequence[Element], unwanted: Sequence[Element]) -> list[str]:
    """The fewest XPath conditions that hold for all the wanted elements and fail for the most of the others."""
    # At even distances alone, they might all be the same part of records that cover several siblings.
    witnesses = list(dict.fromkeys([*unwanted[:: 1 + len(unwanted) // _WITNESSES], *unwanted[: 2 * MAX_SPAN]]))
    drops = {
        condition: {other for other in witnesses if not holds(condition, other)}
        for condition in (dict.fromkeys(_conditions(wanted, witnesses)) if witnesses else ())
        if all(holds(condition, element) for element in wanted)
    }
    chosen: list[str] = []
    left = set(witnesses)
    while drops and len(chosen) < _CONDITIONS:
        best = max(drops, key=lambda condition: len(drops[condition] & left))
        if not drops[best] & left:
            break
        chosen.append(best)
        left -= drops[best]
    return chosen


def predicates(conditions: Iterable[str]) -> str:
    return "".join(f"[{condition}]" for condition in conditions)


def place_of(record: Element) -> tuple[tuple[str, str], ...]:
    """The tags and first names of a record's ancestors. The rows of a grid are one place, and a sidebar is another."""

    def name(element: Element) -> str:
        names = (*classes_of(element), element.get("id", ""))
        return "" if element.tag == "body" else next((name for name in names if not is_generated(name)), "")

    return tuple((above.tag, name(above)) for above in record.iterancestors())


def elements(path: str, context: Element) -> list[Element]:
    return [node for node in select(path, context) if not isinstance(node, str)]


def holds(condition: str, element: Element) -> bool:
    return bool(select(f"self::*[{condition}]", element))


def has_class(name: str) -> str:
    return f"has-class({literal(name)})"


def _descent(ways: Sequence[Sequence[Element]]) -> str:
    """The steps between a container and its records, or any depth if the records lie at several."""
    tags = {tuple(element.tag for element in way) for way in ways}
    if len(tags) > 1:
        return "//"
    return "/" + "".join(f"{tag if is_xml_name(tag) else '*'}/" for tag in tags.pop())


def _containers(homes: Sequence[Element]) -> Iterator[str]:
    """Paths to the containers: from their nearest named ancestors first, and at last by position."""
    ways = [route(None, home) for home in homes]
    anchored = (
        f"//{step}{_descent([way[len(way) - up :] for way in ways])}".rstrip("/")
        for up in range(min(map(len, ways)))
        for step in _named_steps([way[-1 - up] for way in ways])
    )
    yield from islice(anchored, _ANCHORS)
    yield _descent(ways).rstrip("/") or "//*"
    positions = {home.getroottree().getpath(home) for home in homes}
    if len(positions) == 1 and all(is_xml_name(element.tag) for element in ways[0]):
        yield positions.pop()


def _shared_tag(alike: Sequence[Element]) -> str:
    tag = alike[0].tag
    return tag if is_xml_name(tag) and all(element.tag == tag for element in alike) else "*"


def _named_steps(alike: Sequence[Element]) -> Iterator[str]:
    tag = _shared_tag(alike)
    ids = {element.get("id", "") for element in alike}
    if len(ids) == 1 and (name := ids.pop()) and not is_generated(name):
        yield f"{tag}[@id={literal(name)}]"
    yield from (f"{tag}[{has_class(name)}]" for name in shared_classes(alike)[:3] if not is_generated(name))
    if tag in _LANDMARKS:
        yield tag


def _conditions(records: Sequence[Element], others: Sequence[Element]) -> Iterator[str]:
    """What a record has or another element has, from what is likeliest to hold on other pages to the least.

    What lies inside comes late, since a record that lacks a field must stay a record.
    """
    record = records[0]
    for traits in (_own_traits, _outer_traits, _inner_traits):
        yield from (f"not({trait})" for other in others for trait in traits(other))
        yield from traits(record)
    if record.tag == "p" and len(record) and is_xml_name(record[0].tag):  # a line in bold, among its text's paragraphs
        yield f"node()[normalize-space()][1]/self::{record[0].tag}"
    if record.tag == "p" and (after := record.getnext()) is not None:  # a text's last, above its signature
        yield (signed := f"following-sibling::*[1]/self::{record_step([after], [])}")
        yield from (f"{signed}[{tag_test(first)}]" for first in islice(after, 1))
    # What only one of several pages says is no part of their template, but a record that was overlooked.
    least = min(2, len({each.getroottree().getroot() for each in records}))
    texts = Counter(str(select("normalize-space()", other)[0]) for other in others)
    yield from (f"normalize-space()!={literal(t)}" for t, count in texts.items() if count >= least and 0 < len(t) <= 80)
    if is_xml_name(record.tag) and len({each.getparent() for each in records}) < len(records):
        for period in range(2, MAX_SPAN + 1):
            yield f"count(preceding-sibling::{record.tag}) mod {period} = {(position_of(record) - 1) % period}"


def _own_traits(element: Element) -> Iterator[str]:
    yield from (has_class(name) for name in classes_of(element) if not is_generated(name))
    yield from (f"@{name}" for name in map(str, element.attrib) if is_xml_name(name))


def _outer_traits(element: Element) -> Iterator[str]:
    for above in route(None, element)[-2:-14:-1]:
        yield from (f"ancestor::{step}" for step in _named_steps([above]))


def _inner_traits(element: Element) -> Iterator[str]:
    for child in islice(element.iterdescendants(), 30):
        way = [step.tag for step in route(element, child)]
        if not is_xml_name(child.tag):
            continue
        if len(way) <= 2 and is_xml_name(way[0]):
            yield "/".join(way)
        if len(way) == 1:
            yield from (f"{child.tag}/@{name}" for name in map(str, child.attrib) if is_xml_name(name))
            yield f"{child.tag}[{position_of(child)}]"
        yield from (f".//{child.tag}[{has_class(name)}]" for name in classes_of(child)[:2] if not name[-2:].isdigit())
