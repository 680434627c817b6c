"""The data that a page keeps for its scripts, unpacked without running them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

import chompjs

from webharvest.document import nuxt
from webharvest.document.data import MAX_DEPTH, data_tree
from webharvest.document.text import Node
from webharvest.document.tree import Element
from webharvest.errors import PageRefused

FLIGHT = "__next_f"
"""The array that Next.js pushes its payload onto, a piece in each script."""

_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_OPENING = re.compile(r"\ufeff?\s*+(?:\)\]\}',?|(?:/\*\*/\s*+)?(?P<call>[\w$.]{1,99}\())?\s*+(?=[{\[])")
_JSON_START = re.compile(r'\{|(?<!CDATA)\[\s*+[{"\d]')
_NAMED = re.compile(
    r"(?<![\w$])([\w$]++)(?:['\"\]]*+\s*+=\s*+(?:JSON\.parse\(\s*+(?=[\"'])|(?=\{|\[\s*+\{))|\(\s*+(?=\{|\[[^\]]{0,9}\{))"
)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"|\'(?:[^\'\\]|\\.)*+\'')
_MAX_LITERALS = 50
_MAX_LITERAL = 2**22  # characters
_PUSHED = re.compile(rf"{FLIGHT}\.push\(\[1,\s*(?=\")")
_FLIGHT_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),)?")
_UNREADABLE = (ValueError, ArithmeticError, RecursionError)


def parse_json(text: str) -> Any:
    """Fractions are Decimals. Raises ValueError if the text is not JSON."""
    try:
        return _DECODER.decode(text.removeprefix("\ufeff"))
    except RecursionError:
        raise PageRefused("nested too deeply") from None
    except ArithmeticError as error:
        raise ValueError(error) from None


def data_in(text: str) -> Any:
    """What an API's answer says: JSON, also as JSONP, behind a guard or as JSON Lines. None for any other text."""
    if not (opening := _OPENING.match(text)):
        return None
    body = text[opening.end() :]
    with suppress(ValueError):
        return parse_json(body.rstrip("); \r\n") if opening["call"] else body)
    with suppress(ValueError):
        return [parse_json(line) for line in body.split("\n") if line.strip()]
    return None


def code_of(node: Node) -> str:
    """The text of a script or an attribute. The first script of Next.js's payload stands for all of them."""
    if isinstance(node, str):
        return str(node)
    if FLIGHT not in (text := node.text or ""):
        return text
    scripts = (script for script in node.getroottree().iter("script") if FLIGHT in (script.text or ""))
    return "\n".join([text, *(script.text or "" for script in scripts)]) if next(scripts, None) is node else text


@lru_cache(maxsize=16)  # several fields of a page read the same script
def json_in(code: str) -> Any:
    """The first object or array in the code, just as it is written, or None. Do not change it."""
    start = _JSON_START.search(code)
    with suppress(*_UNREADABLE):
        return _DECODER.raw_decode(code, start.start())[0] if start else None
    return None


@lru_cache(maxsize=16)
def state_in(code: str) -> Any:
    """The data in the code as its page's scripts see it, or None. Do not change it."""
    with suppress(*_UNREADABLE, LookupError, TypeError, OSError, PageRefused):
        if _PUSHED.search(code):
            return _opened(_flight(code))
        if nuxt.INDEXED.match(code):
            return _opened(nuxt.indexed_state(parse_json(code)))
        if call := nuxt.CALL.search(code):
            return _opened(nuxt.called_state(call, _DECODER))
        if code.lstrip().startswith(("{", "[")):  # written by hand, it may have a comma too many
            return _opened(json_in(code) or _literal(code.lstrip(), 0)[0])
        return _opened(dict(reversed(list(_named_literals(code)))) or json_in(code))
    return None


@lru_cache(maxsize=4)
def state_tree(code: str) -> Element | None:
    with suppress(PageRefused):
        return data_tree(state) if (state := state_in(code)) else None
    return None


def _opened(value: Any, depth: int = 0) -> Any:
    """With the JSON that stands inside its strings."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {key: _opened(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_opened(inner, depth + 1) for inner in value]
    if isinstance(value, str) and value.startswith(('{"', '[{"')):
        with suppress(ValueError):
            return _opened(parse_json(value), depth + 1)
    return value


def _named_literals(code: str) -> Iterator[tuple[str, Any]]:
    """The object literals that a script assigns or passes, each with its variable's or function's name."""
    position = 0
    for _ in range(_MAX_LITERALS):
        if not (named := _NAMED.search(code, position)):
            return
        position = named.end()
        with suppress(*_UNREADABLE):
            value, position = _literal(code, position)
            if value:
                yield named[1], value


def _literal(code: str, start: int) -> tuple[Any, int]:
    """The value that starts there, and where to look for the next."""
    if string := _STRING.match(code, start):
        return parse_json(chompjs.parse_js_object(f"[{string[0]}]")[0]), string.end()
    with suppress(ValueError):
        return _DECODER.raw_decode(code, start)
    return chompjs.parse_js_object(code[start : start + _MAX_LITERAL], loader=parse_json), start


def _flight(code: str) -> dict[str, list[Any]]:
    """The props of the components, and the rows of plain data. The rest is markup, which the page shows anyway."""
    stream = "".join(_DECODER.raw_decode(code, push.end())[0] for push in _PUSHED.finditer(code))
    rows = dict(_flight_rows(stream.encode(errors="replace")))
    found: list[Any] = []

    def resolved(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: resolved(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return element(value) if value[:1] == ["$"] and len(value) > 3 else list(map(resolved, value))
        if not isinstance(value, str) or not value.startswith("$"):
            return value
        if value.startswith(("$$", "$D")):  # a dollar sign, and a date
            return value[1:] if value[1] == "$" else value[2:]
        return text if isinstance(text := rows.get(value[1:]), str) else None

    def element(parts: list[Any]) -> None:
        position, props = len(found), resolved(parts[3])
        if isinstance(props, dict) and (str(parts[1]).startswith("$") or parts[1] == "script"):
            found.insert(
                position, {key: value for key, value in props.items() if key != "children" or parts[1] == "script"}
            )

    data = [resolved(row) for row in rows.values() if not isinstance(row, str)]
    return {"props": [props for props in found if props], "rows": [row for row in data if isinstance(row, dict)]}


def _flight_rows(stream: bytes) -> Iterator[tuple[str, Any]]:
    """A row is an id and a line of JSON, or an id and a text of a given length."""
    position = 0
    while row := _FLIGHT_ROW.match(stream, position):
        if row[2]:
            position = row.end() + int(row[2], 16)
            yield row[1].decode(), stream[row.end() : position].decode(errors="replace")
            continue
        position = stream.find(b"\n", row.end()) + 1 or len(stream)
        if stream.startswith((b"{", b"["), row.end()):
            with suppress(ValueError):
                yield row[1].decode(), parse_json(stream[row.end() : position].decode(errors="replace"))
