"""The strings that a node offers to a regular expression."""

import re
from typing import Any

from lxml import etree

from webharvest.document.data import scalar_text
from webharvest.document.state import code_of, json_in, state_in
from webharvest.document.text import TAG, Node, one_line, storable, text_of, text_of_markup, without_entities
from webharvest.values.links import image_address
from webharvest.values.stars import DRAWN

JSON = "json:"
NAMED_SOURCES = ("text", "markup", "script", "image", *DRAWN)

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)


def strings_of(node: Node, source: str) -> list[str]:
    """One string, or none if the node lacks the attribute; a JMESPath may give several."""
    if source.startswith(JSON):
        return _json_values(source.removeprefix(JSON), code_of(node))
    if isinstance(node, str):
        return [one_line(node) if source == "text" else str(node)]
    if source == "text":
        return [text_of(node)]
    if source == "markup":
        return [etree.tostring(node, method="html", encoding="unicode", with_tail=False)]
    if source == "script":
        return [node.text or ""]
    if source == "image":
        return [image_address(node)]
    if source in DRAWN:
        return [DRAWN[source](node)]
    value = node.get(source[1:])
    return [] if value is None else [one_line(value)]


def wording(cut: str, source: str) -> str:
    """The text that a piece of a source stands for: markup loses its tags, and a script's string its escapes."""
    if source == "markup":
        return text_of_markup(cut)
    if source == "script":
        return plain_text(without_escapes(cut))
    return plain_text(cut) if source.startswith(JSON) else storable(cut).strip()


def plain_text(string: str) -> str:
    """Sites put HTML, or only its entities, in the strings of their scripts."""
    if TAG.search(string):
        return text_of_markup(string)
    lines = "\n".join(map(one_line, without_entities(string).splitlines()))
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def without_escapes(literal: str) -> str:
    """The inside of a JavaScript string literal, decoded."""
    if "\\" not in literal:
        return literal
    # Going through UTF-16 joins the halves of a surrogate pair.
    return _ESCAPE.sub(_unescaped, literal).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


def _json_values(query: str, code: str) -> list[str]:
    """A query may be for the data as it is unpacked, or as it is written."""
    return _found(query, state_in(code)) or _found(query, json_in(code))


def _found(query: str, data: Any) -> list[str]:
    import jmespath  # most rules read no JSON

    try:
        found = jmespath.search(query, data)
    except (jmespath.exceptions.JMESPathTypeError, TypeError, RecursionError):
        return []  # this page's data has another shape
    return [scalar_text(value) for value in (found if isinstance(found, list) else [found]) if _is_scalar(value)]


def _is_scalar(value: object) -> bool:
    return value is not None and not isinstance(value, dict | list)
