"""Data that a page holds for machines: JSON, and what JSON-LD, microdata and Open Graph declare."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from webharvest.document.page import Element, Page
from webharvest.document.state import FLIGHT, state_in
from webharvest.learning.markup.steps import is_generated, literal
from webharvest.rules.sources import JSON, plain_text, strings_of
from webharvest.rules.xpath import select

ARTICLE = re.compile(r"Article|BlogPosting|Report$")
PAGES = frozenset("AboutPage CollectionPage ItemPage ProfilePage SearchResultsPage WebPage".split())
NO_SUBJECTS = PAGES | frozenset(
    "AggregateOffer AggregateRating Blog Brand Breadcrumb BreadcrumbList Comment ContactPoint Corporation CreativeWork"
    " EntryPoint FAQPage ImageObject ItemList ListItem NewsMediaOrganization Offer OnlineStore Organization Person"
    " PostalAddress Rating Review SearchAction SiteNavigationElement Store Table Thing VideoObject WebSite"
    " WPFooter WPHeader"
    " WPSideBar".split()
)
"""The types of what a page has, and is not about."""

_LINKED_DATA = "application/ld+json"
_HOLDERS = ("@graph", "mainEntity")
"""A thing under these keys stands for itself."""
_PROPERTIES = "(.//*[@itemprop or @property][not(@itemscope or @typeof)])[position() <= 500]"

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
        if self.keys[-2:-1] == ["offers"] and "@graph" not in self.keys:
            queries.insert(0, self.query_for_all)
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
        return f"{query if '[]' in query else f'[{query}]'}[].{_last_step(key, owner[-1])}"


class Declared(NamedTuple):
    """A property of something that a page describes."""

    keys: Sequence[str]
    """Those that lead to it from that thing, as `offers` and `price` do from a product."""
    text: str
    node: Element
    source: str
    """As in a FieldRule, but for JSON without the query."""
    leaf: Leaf | None = None

    @property
    def name(self) -> str:
        return self.keys[-1]


class Thing(NamedTuple):
    kind: str | None
    """Its type at schema.org. None for what stands in no thing, as Open Graph's properties do."""
    properties: Sequence[Declared]


def leaves_in(text: str) -> list[Leaf]:
    return list(_leaves(state_in(text), (), ""))


def things(page: Page) -> list[Thing]:
    """What JSON-LD, microdata, RDFa and Open Graph describe."""
    scripts = (script for script in page.root.iter("script") if is_linked_data(script))
    return [*(thing for script in scripts for thing in _in_script(script)), *_in_markup(page.root)]


def declared(page: Page) -> list[Declared]:
    return [each for thing in things(page) for each in thing.properties]


def is_linked_data(script: Element) -> bool:
    return script.get("type", "").lower().startswith(_LINKED_DATA)


def type_name(written: str) -> str:
    """`Product` may be written as `schema:Product` or as its address."""
    return re.split("[/:#]", written.strip())[-1]


def linked_data_path(script: Element, leaf: Leaf) -> str:
    """A page has several JSON-LD scripts, in no fixed order: the type that it speaks of tells the right one."""
    word = "offers" if "offers" in leaf.keys else leaf.kind
    of_kind = f"[contains(., {literal(json.dumps(word))})]" if word.isalnum() else ""
    return f".//script[@type={literal(script.get('type', ''))}]{of_kind}"


def script_paths(script: Element, words: Iterable[str], *, is_data: bool = True) -> list[str]:
    """A script has no place on a page to speak of, so it is found by its id or by a word of its own."""
    if (name := script.get("id")) and not is_generated(name.strip("_").lower()):
        return [f"//script[@id={literal(name)}]"]
    words = [FLIGHT] if is_data and FLIGHT in (script.text or "") else sorted(set(words), key=lambda w: (-len(w), w))
    return [f"//script[contains(., {literal(word)})]" for word in words] or ["//script"]


def _in_script(script: Element) -> Iterator[Thing]:
    leaves = leaves_in(script.text or "")
    objects: dict[tuple[object, ...], list[Leaf]] = defaultdict(list)
    for leaf in leaves:
        objects[leaf.places[:-1]].append(leaf)
    by_id = {leaf.text: own for own in objects.values() for leaf in own if leaf.keys[-1:] == ["@id"] and own[1:]}
    described: dict[tuple[object, ...], list[Declared]] = defaultdict(list)
    for leaf in leaves:
        depth = next((n for n, step in enumerate(leaf.trail) if isinstance(step, str) and step not in _HOLDERS), 0)
        owner, beside = leaf.places[:depth], objects[leaf.places[:-1]]
        keys = [_key(step) for step in leaf.trail[depth:] if isinstance(step, str)]
        if keys[-1:] == ["price"] and any(_marks_former(other) for other in beside):
            keys = ["oldPrice"]
        elif keys[1:] == ["@id"] and len(beside) == 1:  # it refers to a node that stands elsewhere in the graph
            for named in (other for other in by_id.get(leaf.text, ()) if other.keys[-1] == "name"):
                keys, leaf = [keys[0], "name"], named
        if keys and (text := plain_text(leaf.text)):
            described[owner].append(Declared(keys, text, script, JSON, leaf))
    for properties in described.values():
        kinds = [type_name(each.text) for each in properties if each.keys == ["@type"]]
        kind = next((kind for kind in kinds if kind not in NO_SUBJECTS), "".join(kinds[:1]))
        yield Thing(kind[:1].upper() + kind[1:], [each for each in properties if each.name not in ("@id", "@type")])


def _key(written: str) -> str:
    """`schema:price` and `Price` are `price`."""
    key = written if written.startswith("@") else type_name(written)
    return key[:1].lower() + key[1:]


def _marks_former(leaf: Leaf) -> bool:
    return leaf.keys[-1] == "priceType" and type_name(leaf.text) != "SalePrice"


def _in_markup(root: Element) -> Iterator[Thing]:
    described: dict[Element | None, list[Declared]] = defaultdict(list)
    for node in select(_PROPERTIES, root):
        assert not isinstance(node, str)
        keys, owner = [_property(node)], None
        for scope in (above for above in node.iterancestors() if _kind(above) is not None):
            if _property(scope) in ("", *_HOLDERS) or ARTICLE.search(_kind(scope) or ""):
                owner = scope
                break
            keys.insert(0, _property(scope))
        if text := strings_of(node, source := _source(node))[0]:
            described[owner].append(Declared(keys, text, node, source))
    return (Thing(None if owner is None else _kind(owner), properties) for owner, properties in described.items())


def _property(element: Element) -> str:
    name = "".join((element.get("itemprop") or element.get("property", "")).split()[:1])
    return name.partition(":")[2] or name


def _kind(element: Element) -> str | None:
    """None unless the element is a thing. RDFa has many vocabularies besides."""
    if element.get("itemscope") is not None:
        return type_name(element.get("itemtype", ""))
    kind = element.get("typeof")
    return type_name(kind) if kind and (":" not in kind or "schema" in kind) else None


def _source(node: Element) -> str:
    """Where a property has its value. A link to an author gives the name."""
    attribute = "content" if "content" in node.attrib else _VALUE_ATTRIBUTES.get(node.tag, "")
    is_worded = attribute == "href" and node.tag == "a" and _property(node) not in ("url", "image")
    return f"@{attribute}" if attribute and attribute in node.attrib and not is_worded else "text"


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


def _last_step(key: str, owner: object) -> str:
    """An offer has a price, or with variants, a lowest one."""
    return "not_null(price, lowPrice)" if owner == "offers" and key in ("price", "lowPrice") else _identifier(key)


def _identifier(key: str) -> str:
    return key if key == _ANY or re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) else json.dumps(key, ensure_ascii=False)
