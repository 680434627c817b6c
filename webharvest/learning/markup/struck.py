"""Guards that keep a price's rule off the amounts which look like the price in every other way."""

from collections.abc import Iterable
from dataclasses import replace

from webharvest.document.roles import is_former, is_side_amount, is_struck, names_list_price, struck_inside
from webharvest.document.text import Node
from webharvest.rules.rule import FieldRule

_STRUCK = "is-struck()"
_NOT_THE_PRICE = {"is-former()": is_former, "is-side-amount()": is_side_amount}


def avoiding_struck(rule: FieldRule, nodes: Iterable[Node]) -> FieldRule:
    """The rule, made to pass over whatever is struck out among the nodes that it selects, or inside them."""
    nodes = list(nodes)
    inside = any(struck_inside(node) for node in nodes if not isinstance(node, str))
    return _avoiding(rule, [_STRUCK] * any(map(is_struck, nodes)), [_STRUCK] * inside)


def ready_for_sales(rule: FieldRule, taught: Iterable[Node] = ()) -> FieldRule:
    """No sampled page may show a sale or an instalment, yet next week's will. A role that was `taught` is wanted."""
    taught = list(taught)
    tests = [test for test, has_role in _NOT_THE_PRICE.items() if not any(map(has_role, taught))]
    if names_list_price(rule.name) or "is-former()" not in tests:
        tests = [_STRUCK, *(test for test in tests if test != "is-former()")]
    return _avoiding(rule, tests, tests)


def avoiding_related(rule: FieldRule) -> FieldRule:
    return _avoiding(rule, ["is-related()"], [])


def _avoiding(rule: FieldRule, above: list[str], inside: list[str]) -> FieldRule:
    tests = [test for test in above if test not in rule.path]
    nodes = f"({rule.path})" if " | " in rule.path else rule.path
    path = f"{nodes}[not({' or '.join(tests)})]" if tests and rule.path != "." else rule.path
    exclude = {*rule.exclude, f".//*[{' or '.join(inside)}]"} if inside else set(rule.exclude)
    return replace(rule, path=path, exclude=tuple(sorted(exclude)))
