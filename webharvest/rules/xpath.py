"""XPath 1.0 with `has-class`, steps in a table or a run, and a test for each role, such as `is-struck`."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from lxml import etree

from webharvest.document import roles
from webharvest.document.grid import cell_at, cell_below, column_of
from webharvest.document.page import Element
from webharvest.document.runs import run_from
from webharvest.document.text import Node
from webharvest.errors import HarvestError

_LITERAL = r"""'[^']*'|"[^"]*\""""
_STRING = rf"{_LITERAL}|concat\((?:(?:{_LITERAL})[\s,]*+)++\)"
_HAS_CLASS = re.compile(rf"{_LITERAL}|has-class\(\s*((?:(?:{_STRING})[\s,]*+)++)\)")
_ROLES = {
    "is-hidden": roles.is_hidden,
    "is-struck": roles.is_struck,
    "is-former": roles.is_former,
    "is-side-amount": roles.is_side_amount,
    "is-revision": roles.is_revision,
    "is-boilerplate": roles.is_boilerplate,
    "is-related": roles.is_related,
    "is-teaser": roles.is_teaser,
    "is-pager": roles.is_pager,
}
_ROLE_TEST = re.compile(rf"{_LITERAL}|({'|'.join(_ROLES)})\(\s*\)")
_DESCENT = re.compile(rf"{_LITERAL}|//(?=(.*))", re.DOTALL)
_NODE_TEST = re.compile(r"(?:text\(\)|node\(\)|\*|[A-Za-z_][\w.-]*+)(?!\s*[:(])")
# A test, a string or a path, perhaps compared or combined with more. Anything else may be a position.
_NO_NUMBER = re.compile(
    r"(?:(?:has-class|is-[a-z-]+|contains|starts-with|not|normalize-space|text|name)\((?:[^()]|\((?:[^()]|\(\))*\))*\)"
    r"|[@.A-Za-z](?!\d)[\w@./:-]*)\s*(?:(?:!?=|and\b|or\b).*)?",
    re.DOTALL,
)
_CALL = re.compile(rf"{_LITERAL}|(?P<name>[A-Za-z_][\w:.-]*)\s*\(|(?P<variable>\$)")
_XPATH_CALLS = frozenset(
    "and boolean ceiling comment concat contains count div false floor id lang last local-name mod name namespace-uri"
    " node normalize-space not number or position processing-instruction round starts-with string string-length"
    " substring substring-after substring-before sum text translate true".split()
)


@lru_cache(maxsize=8192)
def xpath(path: str) -> etree.XPath:
    functions = {(None, name): function for name, function in _FUNCTIONS.items()}
    # EXSLT's expressions would run without a time limit.
    return etree.XPath(_expanded(path), regexp=False, extensions=functions)


def evaluate(path: str, context: Element) -> Any:
    try:
        return xpath(path)(context)
    except etree.XPathError as error:
        raise HarvestError(f"The XPath {path} cannot be evaluated: {error}.") from error


def select(path: str, context: Element) -> list[Node]:
    """The nodes that an XPath selects. A string or a number that it computes counts as one text node."""
    found = evaluate(path, context)
    if isinstance(found, list):
        return [node for node in found if not isinstance(node, tuple)]
    if isinstance(found, bool):
        return [str(found).lower()]
    if isinstance(found, float):
        return [f"{found:.15g}"] if found == found else []
    return [found]


def mistake_in(path: str) -> str | None:
    """What is wrong with an XPath, including what libxml2 would only notice on a page that reaches that far."""
    for call in _CALL.finditer(_expanded(path)):
        if call["variable"]:
            return "variables are not supported"
        if call["name"] and call["name"].rpartition("::")[2] not in {*_XPATH_CALLS, *_FUNCTIONS}:
            return f"{call['name']}() is not a function of XPath 1.0, or has the wrong arguments"
    try:
        xpath(path)(etree.Element("html"))
    except (etree.XPathError, ValueError, TypeError, KeyError) as error:
        return str(error).lower()
    return None


def clauses_of(test: str) -> list[str]:
    """The terms that it joins by `and`, also within brackets."""
    outline, depth = "", 0  # with all that is nested or quoted blanked out
    for token in re.findall(rf"{_LITERAL}|.", test, re.DOTALL):
        depth -= token in (")", "]")
        outline += token if depth == 0 and len(token) == 1 else "_" * len(token)
        depth += token in ("(", "[")
    if re.fullmatch(r"\(_+\)", outline):
        return clauses_of(test[1:-1])
    if " or " in outline or " and " not in outline:
        return [test]
    first, _, rest = outline.partition(" and ")
    return clauses_of(test[: len(first)]) + clauses_of(test[-len(rest) :])


def _has_role(_context: object, test: str, nodes: list[Node]) -> bool:
    return any(map(_ROLES[test], nodes))


def _cell(context: Any, column: object) -> list[Element]:
    cell = cell_at(context.context_node, int(column)) if isinstance(column, float) and column.is_integer() else None
    return [] if cell is None else [cell]


def _below(context: Any, rows: object) -> list[Element]:
    if not (isinstance(rows, float) and rows.is_integer() and etree.iselement(context.context_node)):
        return []
    cell = cell_below(context.context_node, int(rows))
    return [] if cell is None else [cell]


def _column(context: Any) -> list[Element]:
    return column_of(context.context_node) if etree.iselement(context.context_node) else []


def _run(context: Any, start: object) -> list[Element]:
    if not (isinstance(start, list) and start and all(map(etree.iselement, (start[0], context.context_node)))):
        return []
    return run_from(start[0], context.context_node)


def _run_above(context: Any) -> list[Element]:
    last = context.context_node
    if not etree.iselement(last) or (signature := last.getnext()) is None:
        return []
    return run_from(last, signature, upward=True)[::-1]


_FUNCTIONS: dict[str, Callable[..., object]] = {
    "has-role": _has_role,
    "cell": _cell,
    "below": _below,
    "column": _column,
    "run": _run,
    "run-above": _run_above,
}


def _expanded(path: str) -> str:
    """The same XPath as libxml2 runs it fastest."""
    path = _DESCENT.sub(lambda match: "/descendant::" if match[1] and _ignores_position(match[1]) else match[0], path)
    path = _ROLE_TEST.sub(lambda match: f"has-role('{match[1]}', .)" if match[1] else match[0], path)
    return _HAS_CLASS.sub(lambda match: _class_test(match[1]) if match[1] else match[0], path)


def _ignores_position(step: str) -> bool:
    """Then `//step` is `/descendant::step`, which is spared a merge of node sets that takes quadratic time."""
    if not (name := _NODE_TEST.match(step)):
        return False
    outline, depth = "", 0  # the step's predicates, without literals and the predicates inside them
    for token in re.findall(rf"{_LITERAL}|\S|\s+", step[name.end() :]):
        depth += token == "["
        if depth == 0 and not token.isspace():
            break
        outline += token if depth == 1 and len(token) == 1 else ""
        depth -= token == "]"
    predicates = re.findall(r"\[(.*?)\]", outline, re.DOTALL)
    return all(_NO_NUMBER.fullmatch(each) and not re.search(r"(?:position|last)\s*\(", each) for each in predicates)


def _class_test(arguments: str) -> str:
    """parsel's `has-class` calls back into Python for each node; the same test in XPath is several times faster."""
    tests = (
        f"contains(.,{name}) and contains(concat(' ',normalize-space(),' '),{_padded(name)})"
        for name in re.findall(_STRING, arguments)
    )
    return f"boolean(@class[{' and '.join(tests)}])"


def _padded(string: str) -> str:
    quote = string[0]
    return f"concat(' ',{string},' ')" if string.startswith("concat") else f"{quote} {string[1:-1]} {quote}"
