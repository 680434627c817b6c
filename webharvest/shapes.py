"""A URL's shape: what is left when all that names one page among its like is taken out, as in /topic/{n}/edit."""

import re
from collections.abc import Iterable
from functools import lru_cache

from webharvest.document.vocabulary import names
from webharvest.redaction import without_stand_ins
from webharvest.urls import PAGE

NUMBER, NAME = "{n}", "*"

PAGE_NUMBER = re.compile(
    rf"(?:(?<=[?&])(?:p|{PAGE}|start|offset|from|skip)="
    r"|(?<=/)(?:comments?-)?page[/_-]?)(-?\d+)",
    re.IGNORECASE,
)
_ORIGIN = re.compile(r"^https?://[^/]*")
_WORD = re.compile(r"[A-Za-z]+(?:[-_][a-z]+)?")
_COMMAND = re.compile(r"[a-z][A-Za-z]*(?:(?:[-_/.]|%2F)[A-Za-z]+){0,3}")
_NUMBERED = re.compile(r"(?:([a-z]{1,8})[-_]?)?\d+")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm)$")
_NAMESPACE = re.compile(r"([^\W\d]\w{1,20}|(?:%[89A-F]\w){3,30})(?::|%3A)[^_]")
_FREE_TEXT = re.compile(r"q|s|query|search|slug|title|name|\w*id")
_ENDING = re.compile(r"\.[a-z]{2,5}$")


def unpaged(url: str) -> str:
    """The same for all pages of one list."""
    address, _, query = PAGE_NUMBER.sub("", without_stand_ins(url)).partition("?")
    address, query = (
        re.sub(r"(?:/+(?:index)?\.html?|/*)$", "", address),
        "&".join(sorted(filter(None, query.split("&")))),
    )
    return f"{address}?{query}" if query else address


@lru_cache(maxsize=8192)
def shape_of(url: str) -> str:
    address, _, query = without_stand_ins(url).partition("?")
    path = _ORIGIN.sub("", address)
    segments, parts = [segment for segment in path.split("/") if segment], list[str]()
    for index, segment in enumerate(segments):
        parts.append(_segment(segment, parts, segments[index + 1 :], bool(query)))
    parameters = sorted({_parameter(*pair) for pair in parameters_in(query)})
    return "/" + "/".join(parts) + ("?" + "&".join(parameters) if parameters else "")


def parameters_in(query: str) -> list[tuple[str, str]]:
    """Names and values, undecoded. Older forums and Perl's scripts part them by semicolons."""
    return [pair.partition("=")[::2] for pair in re.split(r"&|;(?=\w+=)", query) if pair]


def is_view(url: str, shapes: Iterable[str]) -> bool:
    """Whether it only adds commands to the shape of a kind of page, as `?id=7&do=history` does to `?id=*`."""
    return any(_adds_commands(shape_of(url), plain) for plain in shapes)


def _adds_commands(shape: str, plain: str) -> bool:
    (path, *ours), (other, *theirs) = (re.split("[?&]", re.sub(r"=[^&]*:\*", "=*", each)) for each in (shape, plain))
    added = set(ours) - set(theirs)
    return path == other and is_variable(plain) and set(theirs) < set(ours) and not any(map(is_variable, added))


def is_cursor_from(url: str, other: str) -> bool:
    """Whether the other has new values for its parameters, and these are no page's number."""
    is_same_path = url.partition("?")[0] == other.partition("?")[0]
    return is_same_path and shape_of(url) == shape_of(other) and unpaged(url) != unpaged(other)


def is_variable(part: str) -> bool:
    return NUMBER in part or NAME in part


def _segment(segment: str, before: list[str], after: list[str], has_query: bool) -> str:
    """Paths alternate between a word that says what kind of thing comes, and the name of one such thing."""
    if _SCRIPT.search(segment):
        return segment
    ending = found[0] if (found := _ENDING.search(segment)) else ""
    stem = segment.removesuffix(ending)
    follows_date = before[-2:] == [NUMBER, NUMBER]
    if (found := _NUMBERED.fullmatch(stem)) and (found[1] in (None, "page") or _is_kind(found[1])):
        return stem.rstrip("0123456789") + NUMBER + ending
    if found := _NAMESPACE.match(stem):
        return f"{found[1]}:{NAME}"
    if not _WORD.fullmatch(stem):
        return NAME + ending
    if after:
        is_subsection = _is_kind(stem) and after[0] != "page"
        is_kind = not before or is_variable(before[-1]) or after[0].isdigit() or is_subsection
    else:
        is_kind = (is_variable(before[-1]) and not follows_date) if before else has_query
    return (stem if is_kind else NAME) + ending


def _is_kind(word: str) -> bool:
    return bool(names("url_content").fullmatch(word))


def _parameter(name: str, value: str) -> str:
    if value.replace("_", "").isdigit():
        return f"{name}={NUMBER}"
    if found := _NAMESPACE.match(value):
        return f"{name}={found[1]}:{NAME}"
    is_command = _COMMAND.fullmatch(value) and not (_FREE_TEXT.fullmatch(name) or _is_kind(name))
    return f"{name}={value if is_command else NAME}"
