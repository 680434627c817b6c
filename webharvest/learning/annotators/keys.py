"""The records in JSON. Its keys say what each value is, so nothing needs to be weighed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from webharvest.document.data import KEY
from webharvest.document.page import Element, Page
from webharvest.document.text import text_of
from webharvest.learning.annotators.names import plural
from webharvest.learning.groups import spread
from webharvest.learning.markup.kinship import is_array
from webharvest.learning.markup.naming import affinity
from webharvest.learning.markup.selection import elements, has_class
from webharvest.learning.markup.state import holders_of, state_at
from webharvest.rows import snake_case
from webharvest.rules.rule import WHOLE_PAGE, Concept, FieldRule, Rule

_MAX_RECORDS = 200
_MAX_FIELDS = 60
_MAX_HOLDERS = 6
_MAX_DEPTH = 3  # of objects inside a record
_ENVELOPE_DEPTH = 4
_WRAPPERS = frozenset(
    "attributes data edges fields hits items node nodes records rendered results rows source value".split()
)
_LINKS = ("_links", "links")


class _Key(NamedTuple):
    """The keys that lead from a record to a value, and the XPath for them."""

    names: tuple[str, ...]
    path: str
    kind: str
    """`value`, or an array's `values` or `records`."""


def keyed_rule(pages: Sequence[Page]) -> Rule | None:
    """A record for each item of the longest array of objects; or for each answer, if that is about one thing."""
    bodies = [page.root[0] for page in pages]
    sizes: Counter[_Key] = Counter()
    for body in bodies:
        keys = [_Key((), "div", "records")] if is_array(body) else _keys(body, _ENVELOPE_DEPTH)
        for key in (key for key in keys if key.kind == "records"):
            sizes[key] += len(elements(key.path, body))
    is_one_thing = all(any(key.get("class") in ("name", "title") for key in body) for body in bodies)
    grid = None if is_one_thing else _grid_rule(pages[0])
    if grid and sum(len(elements(grid.region, page.root)) for page in pages) > max(sizes.values(), default=0):
        return grid
    if is_one_thing or not sizes:
        return _rule(_table((), pages[0]), WHOLE_PAGE, bodies, "body/")
    main = max(sizes, key=sizes.__getitem__)
    items = [item for body in bodies for item in elements(main.path, body)]
    return _rule(_table(main.names, pages[0]), f"/html/body/{main.path}", items)


def state_rule(pages: Sequence[Page]) -> Rule | None:
    """For a list that only a script would show. A page keeps its menus there too, but they have no prices or dates."""
    for holder in holders_of(pages[0])[:_MAX_HOLDERS]:
        states = [state for page in pages if (state := state_at(holder, page))]
        rule = keyed_rule(states) if 2 * len(states) > len(pages) else None
        names = {field.name: field for field in rule.fields} if rule and rule.is_list else {}
        title = names.get("name") or names.get("title")
        if rule and title and any(affinity("price", name) or affinity("date", name) for name in names):
            titles = [[each.text or "" for each in elements(f"{rule.region}/{title.path}", s.root)] for s in states]
            is_own = len(set(map(tuple, titles))) > len(states) / 2
            if is_own and not any(text in text_of(pages[0].root) for text in titles[0][:1]):
                return replace(rule, json=holder)
    return None


def _grid_rule(page: Page) -> Rule | None:
    """For rows that are arrays, where another array has as many names as each has values."""
    body = page.root[0]
    arrays = {key: elements(key.path, body) for key in _keys(body, _ENVELOPE_DEPTH) if key.kind == "values"}
    for key, rows in arrays.items():
        for header in arrays.values():
            names = dict.fromkeys(snake_case(each.text or "") for each in header)
            are_names = len(names) == len(header) > 1 and all(name[:1].isalpha() for name in names)
            if are_names and all(len(row.findall("li")) == len(names) for row in rows):
                fields = (FieldRule(Concept(name), f"li[{number}]") for number, name in enumerate(names, 1))
                return Rule(_table(key.names, page), tuple(fields), f"/html/body/{key.path}")
    return None


def _rule(table: str, region: str, records: Sequence[Element], start: str = "", *, nested: bool = False) -> Rule | None:
    records = spread(records, _MAX_RECORDS)
    counts = Counter(key for record in records for key in _keys(record, _MAX_DEPTH))
    # A key that few records have is data itself, such as an id.
    usual = (key for key, count in counts.items() if 20 * count > len(records))
    named: dict[str, _Key] = {}
    for key in islice(usual, _MAX_FIELDS):
        names = list(map(snake_case, key.names))
        parts = [name for name in names if name and name not in _WRAPPERS] or names[-1:]
        named.setdefault("_".join(dict.fromkeys(parts)).encode()[:48].decode(errors="ignore"), key)
    named.pop("", None)
    fields = tuple(
        FieldRule(Concept(name), start + key.path, many=key.kind == "values")
        for name, key in named.items()
        if key.kind != "records"
    )
    if region.endswith("/div") and "key" not in named:  # the id under which each is filed
        fields = (FieldRule(Concept("key"), ".", source="@class"), *fields)
    children = (
        _rule(name, start + key.path, [each for record in records for each in elements(key.path, record)], nested=True)
        for name, key in named.items()
        if key.kind == "records" and not nested
    )
    return Rule(table, fields, region, children=tuple(filter(None, children))) if fields else None


def _keys(holder: Element, depth: int) -> Iterator[_Key]:
    """Those with a value. An API's links to itself are no data."""
    for element in holder:
        name = element.get("class", "").partition(" ")[0]
        step = f"{element.tag}[{has_class(name)}]" if name else element.tag
        if name in _LINKS or not (len(element) or element.text):
            continue
        if is_array(element):
            yield _Key((name,), f"{step}/{element[0].tag}", "records" if any(map(_is_object, element)) else "values")
        elif not _is_object(element):
            yield _Key((name,), step, "value")
        elif depth > 1:
            inner = _keys(element, depth - 1)
            yield from (_Key((name, *key.names), f"{step}/{key.path}", key.kind) for key in inner)


def _is_object(element: Element) -> bool:
    return len(element) > 0 and all(KEY in child.attrib for child in element)


def _table(keys: Sequence[str], page: Page) -> str:
    """The array's key, or the last word of the address."""
    folders = re.findall(r"(?<![\w.])[^\W\d_]{4,}(?![\w])", urlsplit(page.url or "").path)
    names = (snake_case(name.lower()) for name in (*reversed(keys), *reversed(folders)))
    return next((plural(name) for name in names if name and name not in (*_WRAPPERS, "embedded", "json")), "records")
