"""Data that a page holds for machines: JSON, and what JSON-LD, microdata and Open Graph declare."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from webharvest.document.page import Element, Page
from webharvest.document.state import state_in
from webharvest.learning.markup.steps import is_generated, literal
from webharvest.rules.sources import JSON, plain_text, strings_of

LINKED_DATA = "application/ld+json"

_MAX_DEPTH = 16
_ANY = "*[]"  # without the brackets, JMESPath projects one further key only
_VALUE_ATTRIBUTES = {"a": "href", "link": "href", "img": "src", "time": "datetime", "data": "value"}


class _Position(NamedTuple):
    """A step into a list."""

    position: int
    value: Any


class Leaf(NamedTuple):
    """A scalar in a JSON document."""

    text: str
    trail: tuple[str | _Position, ...]
    kind: str
    """The `@type` of the nearest object that has one."""

    @property
    def keys(self) -> list[str]:
        return [step for step in self.trail if isinstance(step, str)]

    @property
    def places(self) -> tuple[str | int, ...]:
        """The keys and positions that lead to it."""
        return tuple(step if isinstance(step, str) else step.position for step in self.trail)

    @property
    def queries(self) -> list[str]:
        """JMESPaths to the leaf, the sturdiest first: through lists by label, then by any item, then by position."""
        by_label = _query(self.trail, lambda item: _filter(item.value, self.trail[-1]))
        by_position = _query(self.trail, lambda item: f"[{item.position}]")
        queries = [by_label, self.query_for_all, _query(self.trail), by_position]
        if any(map(is_generated, self.keys[:-1])):  # a cache keeps each record under its own number
            *owners, key = self.trail
            queries.insert(0, _query([*(_ANY if isinstance(s, str) and is_generated(s) else s for s in owners), key]))
        return list(dict.fromkeys(queries))

    @property
    def query_for_all(self) -> str:
        """JSON-LD gives one author as an object and two as a list. This reads either."""
        *owner, key = self.trail
        while owner and not isinstance(owner[-1], str):
            owner.pop()
        if not owner or not isinstance(key, str):
            return _query(self.trail)
        query = _query(owner)
        return f"{query if '[]' in query else f'[{query}]'}[].{_identifier(key)}"


@dataclass(frozen=True)
class Declared:
    """A property of the page's subject. `path` and `source` read it, as those of a FieldRule do."""

    name: str
    kind: str
    node: Element
    path: str
    source: str
    text: str


def leaves_in(text: str) -> list[Leaf]:
    return list(_leaves(state_in(text), (), ""))


def declared(page: Page) -> list[Declared]:
    return [*_linked_data(page), *_microdata(page), *_open_graph(page)]


def linked_scripts(page: Page) -> list[Element]:
    return page.root.findall(f".//script[@type='{LINKED_DATA}']")


def type_name(written: str) -> str:
    """`Product` may be written as `schema:Product` or as its address."""
    return re.split("[/:#]", written.strip())[-1]


def property_source(node: Element) -> str:
    """Where an element with an `itemprop` has its value. A link to an author gives the name."""
    attribute = "content" if "content" in node.attrib else _VALUE_ATTRIBUTES.get(node.tag, "")
    is_worded = attribute == "href" and node.tag == "a" and node.get("itemprop") not in ("url", "image")
    return f"@{attribute}" if attribute and attribute in node.attrib and not is_worded else "text"


def linked_data_path(leaf: Leaf) -> str:
    """A page has several JSON-LD scripts, in no fixed order: the type that it speaks of tells the right one."""
    of_kind = f"[contains(., {literal(json.dumps(leaf.kind))})]" if leaf.kind.isalnum() else ""
    return f".//script[@type='{LINKED_DATA}']{of_kind}"


def _linked_data(page: Page) -> Iterator[Declared]:
    for script in linked_scripts(page):
        for leaf in leaves_in(script.text or ""):
            if leaf.keys and not leaf.keys[-1].startswith("@"):
                path, source = linked_data_path(leaf), JSON + leaf.queries[0]
                yield Declared(leaf.keys[-1], leaf.kind, script, path, source, plain_text(leaf.text))


def _microdata(page: Page) -> Iterator[Declared]:
    for node in page.root.iterfind(".//*[@itemprop]"):
        source = property_source(node)
        if "itemscope" in node.attrib or not (text := strings_of(node, source)[0]):
            continue
        name = node.get("itemprop", "")
        item_type = next((type_ for scope in node.iterancestors() if (type_ := scope.get("itemtype"))), "")
        scope = f"*[@itemtype={literal(item_type)}]//" if item_type else ""
        path = f".//{scope}*[@itemprop={literal(name)}]"
        yield Declared(name, item_type.rpartition("/")[2], node, path, source, text)


def _open_graph(page: Page) -> Iterator[Declared]:
    for node in page.root.iterfind(".//meta[@property][@content]"):
        key = node.get("property", "")
        kind, _, name = key.partition(":")
        if name and (text := strings_of(node, "@content")[0]):
            yield Declared(name, kind, node, f".//meta[@property={literal(key)}]", "@content", text)


def _leaves(value: Any, trail: tuple[str | _Position, ...], kind: str) -> Iterator[Leaf]:
    if len(trail) > _MAX_DEPTH or value is None or isinstance(value, bool):
        return
    if isinstance(value, dict):
        kind = _type_of(value) or kind
        for key, inner in value.items():
            yield from _leaves(inner, (*trail, key), kind)
    elif isinstance(value, list):
        for position, inner in enumerate(value):
            yield from _leaves(inner, (*trail, _Position(position, inner)), kind)
    else:
        yield Leaf(str(value), trail, kind)


def _query(trail: Sequence[str | _Position], into_list: Callable[[_Position], str] = lambda _: "[]") -> str:
    parts = (f".{_identifier(step)}" if isinstance(step, str) else into_list(step) for step in trail)
    return "".join(parts).removeprefix(".")


def _type_of(item: dict[str, Any]) -> str:
    kind = item.get("@type")
    kind = kind[0] if isinstance(kind, list) and kind else kind
    return kind if isinstance(kind, str) else ""


def _filter(item: Any, wanted: str | _Position) -> str:
    """`{"name": "ISBN", "value": …}` is found by its name, and a node of a graph by its type."""
    if isinstance(item, dict) and wanted == "price" and "PriceSpecification" in _type_of(item):
        kind = item.get("priceType")  # only a former price has one, as a rule
        return f"[?priceType=='{kind}'][]" if re.fullmatch(r"[\w:/.]+", str(kind or "")) else "[?!priceType][]"
    if isinstance(item, dict):
        key = "name" if wanted == "value" and {"name", "value"} <= item.keys() else "@type"
        if isinstance(label := item.get(key), str) and re.fullmatch(r"[^'\\]+", label):
            return f"[?{_identifier(key)}=='{label}'][]"
    return "[]"


def _identifier(key: str) -> str:
    return key if key == _ANY or re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key, ensure_ascii=False)
