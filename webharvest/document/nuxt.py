"""Nuxt's state. It writes a value that is used twice only once, so values may be shared, or hold themselves."""

import json
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from webharvest.document.data import MAX_VALUES
from webharvest.errors import PageRefused

INDEXED = re.compile(r'\s*\[\s*\[\s*"(?:Shallow)?Reactive"')
CALL = re.compile(r"__NUXT\w*(?:\s*=\s*|\([^()]*)\(function\s*\(([\w$,\s]*+)\)\s*\{")

_WRAPPERS = ("Reactive", "ShallowReactive", "Ref", "ShallowRef", "NuxtError", "Island")
_PARAMETER = "\0"
_TOKEN = re.compile(
    r'(?P<same>"(?:[^"\\]|\\.)*+"|\d++(?:\.\d*+)?(?:e[-+]?\d++)?(?!:))|(?P<key>[\w$]++)(?=\s*:)|(?P<fraction>\.\d++)'
    r"|\.(?P<member>[\w$]++)|new Date\((?P<date>-?\d++)\)|(?P<built>void 0|Array\(\d*\)|Object\.create\(null\)|new \w+)"
    r"|(?P<name>[\w$]++)|(?P<bracket>[()])|\s+"
)
_AS_JSON = {"(": "[", ")": "]", "void": "null", "Array": "[]", "Object": "{}", "new": ""}
_WORDS = ("true", "false", "null", "return", "NaN", "Infinity")


def indexed_state(values: list[Any]) -> Any:
    """From Nuxt 3, which has each value in one array, and elsewhere its index."""
    spend = _budget(len(values))

    def value_at(index: int, above: frozenset[int]) -> Any:
        spend()
        if index < 0 or index in above:
            return None
        value, above = values[index], above | {index}
        if isinstance(value, dict):
            return {key: value_at(inner, above) for key, inner in value.items()}
        if not isinstance(value, list):
            return value
        if not value or not isinstance(value[0], str):
            return [value_at(inner, above) for inner in value]
        if value[0] in _WRAPPERS:
            return value_at(value[1], above)
        if value[0] == "Set":
            return [value_at(inner, above) for inner in value[1:]]
        return value[1] if value[0] in ("Date", "BigInt") else None

    return value_at(0, frozenset())


def called_state(call: re.Match[str], decoder: json.JSONDecoder) -> Any:
    """From Nuxt 2, as in `(function(a,b){b.name=a;return {product:b}}("Kettle",{}))`, which is read and not run."""
    code = _TOKEN.sub(_as_json, call.string[call.end() :])
    position, assignments = 0, []
    while not code.startswith("return", position):
        target, position = decoder.raw_decode(code, position)
        [key], position = decoder.raw_decode(code, position)
        value, position = decoder.raw_decode(code, position + len("="))
        assignments.append((target[_PARAMETER], key, value))
        position += len(";")
    state, position = decoder.raw_decode(code, position + len("return"))
    arguments, _ = decoder.raw_decode(code, code.index("[", position))
    parameters = dict(zip(re.findall(r"[\w$]+", call[1]), arguments, strict=False))
    for name, key, value in assignments:
        if isinstance(parameters[name], list):
            parameters[name].append(value)
        else:
            parameters[name][key] = value
    spend = _budget(len(code) // 4)

    def resolved(value: Any, above: frozenset[str]) -> Any:
        spend()
        if isinstance(value, list):
            return [resolved(inner, above) for inner in value]
        if not isinstance(value, dict):
            return value
        if (name := value.get(_PARAMETER)) is None:
            return {key: resolved(inner, above) for key, inner in value.items()}
        return None if name in above else resolved(parameters.get(name), above | {name})

    return resolved(state, frozenset())


def _as_json(token: re.Match[str]) -> str:
    text = token[token.lastgroup] if token.lastgroup else ""
    match token.lastgroup:
        case "key":
            return f'"{text}"'
        case "fraction":
            return f"0{text}"
        case "member":
            return f'["{text}"]'
        case "date":
            return f'"{datetime.fromtimestamp(int(text) / 1000, UTC).isoformat()}"'
        case "built" | "bracket":
            return next(spelling for start, spelling in _AS_JSON.items() if text.startswith(start))
        case "name" if text not in _WORDS:
            return json.dumps({_PARAMETER: text})
    return text


def _budget(written: int) -> Callable[[], None]:
    """Shared values may hold shared values, so a few bytes could unpack to any size."""
    left: Iterator[int] = iter(range(min(MAX_VALUES, 100 * written)))

    def spend() -> None:
        if next(left, None) is None:
            raise PageRefused("too large")

    return spend
