"""Struck-out prices, which look like the current one in every other way."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from webharvest.document.page import Element
from webharvest.document.roles import strikes, striking_class
from webharvest.document.text import Node, holder
from webharvest.learning.markup.steps import literal
from webharvest.rules.rule import FieldRule
from webharvest.rules.xpath import evaluate

_LIST_PRICE = re.compile(
    r"(?:original|regular|full|list|old|was|previous|compare\W?_?at)[-_ ]?price|^was\b", re.IGNORECASE
)
_PLAINLY = "is-struck()"
_MAX_INSIDE = 30
_REACH = 3  # ancestors


def names_list_price(wording: str) -> bool:
    """Such a price is the former one during a sale, and equals the price at other times."""
    return bool(_LIST_PRICE.search(wording))


def struck_inside(element: Element) -> list[Element]:
    return list(filter(strikes, islice(element.iterdescendants(), _MAX_INSIDE)))


def avoiding_struck(rule: FieldRule, nodes: Iterable[Node]) -> FieldRule:
    """The rule, made to pass over whatever is struck out among the nodes that it selects, or inside them."""
    above: set[str] = set()
    inside: set[str] = set()
    for node in nodes:
        above.update(map(_test, _striking(node)))
        if not isinstance(node, str):
            inside.update(map(_test, struck_inside(node)))
    return _avoiding(rule, above, inside)


def ready_for_sales(rule: FieldRule) -> FieldRule:
    """No sampled page may show a sale, yet next week's will. The usual ways to strike text are guarded against."""
    return _avoiding(rule, {_PLAINLY}, {_PLAINLY})


def _avoiding(rule: FieldRule, above: set[str], inside: set[str]) -> FieldRule:
    tests = sorted(test for test in above if test not in rule.path)
    nodes = f"({rule.path})" if " | " in rule.path else rule.path
    path = f"{nodes}[not({' or '.join(tests)})]" if tests and rule.path != "." else rule.path
    return replace(rule, path=path, exclude=tuple(sorted({*rule.exclude, *(f".//*[{test}]" for test in inside)})))


def _striking(node: Node) -> Iterator[Element]:
    element = holder(node)
    return filter(strikes, () if element is None else (element, *islice(element.iterancestors(), _REACH)))


def _test(striking: Element) -> str:
    """An XPath condition that is true of the element and of what it holds."""
    if evaluate(_PLAINLY, striking):
        return _PLAINLY
    return f"ancestor-or-self::*[has-class({literal(striking_class(striking))})]"
