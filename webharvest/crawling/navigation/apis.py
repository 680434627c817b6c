"""How a JSON API leads from one page of its records to the next: by a link, a cursor, a page number or an offset."""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from scrapy.http import Response
from w3lib.url import add_or_replace_parameter

from webharvest.crawling.fetching.failures import NoPage
from webharvest.document.obstacles import needs_scripts
from webharvest.document.page import Page
from webharvest.document.state import code_of, data_in, state_in
from webharvest.run.omissions import LIST_ENDED

_ENVELOPE_DEPTH = 4
_LINK = re.compile(r"(?:odata)?next(?:page)?(?:url|uri|link|href)?")
_CURSOR = re.compile(
    r"next(?:page)?(?:cursor|token|marker)(?:mark)?|endcursor|after|cursor|continuation(?:token)?|next"
)
_CURSOR_PARAMETER = re.compile(r".*cursor.*|pagetoken|nexttoken|(?:starting)?after|continuation.*|marker")
_MORE = re.compile(r"has(?:more|next)(?:pages?)?|more")
_PAGE = re.compile(r"(?:current)?page(?:d|no|num|number|index)?|p")
_PAGES = re.compile(r"(?:total|num|nb)?pages|(?:total)?pagecount|lastpage")
_OFFSET = re.compile(r"(?:page)?offset|skip|start(?:index|at)?")
_TOTAL = re.compile(r"total(?:count|results|items|elements|records|hits)?|numfound")
_SIZE = re.compile(r"(?:page)?(?:limit|size)|perpage")
_PLACES = (_CURSOR_PARAMETER, _PAGE, _OFFSET)
_SIGNS = (*_PLACES, _LINK, _CURSOR, _MORE, _PAGES, _TOTAL)
_PAGE_SIZES = range(8, 251)

_BATCH = "webharvest_batch"
_GUESSED_AFTER = "webharvest_guessed_after"
"""The meta key of a request for a guessed page, which holds the marks of the records before it."""
_OTHER_GUESSES = "webharvest_other_guesses"
_IS_PROMISED = "webharvest_is_promised"
"""The meta key that says whether the answer before told of more records."""


class Batch(NamedTuple):
    """The records of one answer. Those of the last tell whether the API has begun to repeat itself."""

    size: int
    digest: int


class Onward(NamedTuple):
    """Where an answer leads, and the meta of the requests for that."""

    references: Sequence[str]
    meta: dict[str, Any]


def onward(response: Response, page: Page, told: Sequence[str]) -> Onward:
    """What a `Link` header has `told` has the say."""
    data = data_in(page.html)
    before, meta = response.meta.get(_BATCH), {_BATCH: list(batch_of(data))}
    if references := told or list(filter(None, [next_page(response.url, data, before and Batch(*before))])):
        return Onward(references, meta)
    is_promised = _promises_more(response.url, data)
    if before or "Link" in response.headers or not (is_promised or _is_silent(response.url, data)):
        return Onward([], meta)
    guessed = {_GUESSED_AFTER: _marks(data), _OTHER_GUESSES: _guesses(response.url, data), _IS_PROMISED: is_promised}
    return next_guess(meta | guessed)


def next_guess(failed: Mapping[str, Any]) -> Onward:
    """After the request with that meta, if it was a guess."""
    guesses = failed.get(_OTHER_GUESSES, [])
    kept = {key: failed.get(key) for key in (_BATCH, _GUESSED_AFTER, _IS_PROMISED)}
    return Onward(guesses[:1], kept | {_OTHER_GUESSES: guesses[1:]})


def onward_in_state(page: Page) -> Onward:
    """For a page that keeps its list for a script. Only the script knows whether the address takes a page."""
    data = _listing_state(page) if needs_scripts(page) else None
    if len(_records(data)) not in _PAGE_SIZES:
        return Onward([], {})
    following = next_page(page.name, data) or (_promises_more(page.name, data) and _guesses(page.name, data)[0])
    return Onward([following] if following else [], {_GUESSED_AFTER: _marks(data), _IS_PROMISED: True})


def _listing_state(page: Page) -> Any:
    """The object in its scripts that holds the most records."""
    states = [state_in(code_of(script)) for script in page.root.iter("script")]
    objects = (each for state in states for each in (state, *(inner for _, inner in _envelope(state))))
    holders = (each for each in objects if isinstance(each, dict) and any(isinstance(v, list) for v in each.values()))
    return max(holders, key=lambda each: len(_records(each)), default=None)


def confirm(meta: Mapping[str, Any], page: Callable[[], Page | None]) -> None:
    """Raises NoPage for a guessed page, unless most of its records are new."""
    if _GUESSED_AFTER not in meta:
        return
    found = page()
    marks = set(_marks(found and (data_in(found.html) if found.is_data else _listing_state(found))))
    if 2 * len(marks.difference(meta[_GUESSED_AFTER])) <= len(marks):
        is_given_up = meta.get(_IS_PROMISED) and not meta.get(_OTHER_GUESSES)
        raise NoPage("list_goes_on") if is_given_up else NoPage(LIST_ENDED, status=404)


def batch_of(data: Any) -> Batch:
    records = _records(data)
    return Batch(len(records), _digest(records))


def _guesses(url: str, data: Any) -> list[str]:
    """The usual addresses of a second page. Only other records confirm one."""
    size = len(_records(data))
    return [add_or_replace_parameter(url, name, str(n)) for name, n in (("page", 2), ("offset", size), ("skip", size))]


def _is_silent(url: str, data: Any) -> bool:
    """Whether it may be a page, though neither the answer nor its address says anything of paging."""
    return len(_records(data)) in _PAGE_SIZES and not _mentions(url, data, _SIGNS)


def _promises_more(url: str, data: Any) -> bool:
    """Whether the answer tells of more records, and not how to ask for them."""
    said, size = _said(data), len(_records(data))
    is_last = _has_no_next(said) or size < (_number(said, _SIZE)[1] or 1) or _named(said, _MORE)[1] is False
    goes_on = (_number(said, _TOTAL)[1] or 0) > size or _named(said, _MORE)[1] is True or _number(said, _LINK)[1] == 2
    return goes_on and not is_last and not _mentions(url, data, _PLACES)


def _mentions(url: str, data: Any, signs: Sequence[re.Pattern[str]]) -> bool:
    names = map(_plain, [*_said(data), *dict(parse_qsl(urlsplit(url).query))])
    return any(sign.fullmatch(name) for name in names for sign in signs)


def _marks(data: Any) -> list[int]:
    """For each record, a digest of what tells it from the others. Its other values may change with every answer."""
    records = _records(data)
    rows = [
        list(each.values()) if isinstance(each, dict) else each for each in records if isinstance(each, dict | list)
    ]
    columns = (list(map(_digest, column)) for column in zip(*rows, strict=False))
    return next((marks for marks in columns if len(set(marks)) == len(marks)), list(map(_digest, records)))


def _digest(value: object) -> int:
    return zlib.crc32(repr(value).encode(errors="replace"))


def _records(data: Any) -> list[Any]:
    lists = [data] if isinstance(data, list) else [value for _, value in _envelope(data) if isinstance(value, list)]
    return max((each for each in lists if any(isinstance(item, dict | list) for item in each)), key=len, default=[])


def next_page(url: str, data: Any, before: Batch | None = None) -> str | None:
    """None after the last page. `before` is the batch of the page that led here."""
    said, batch = _said(data), batch_of(data)
    asked = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    if _named(said, _MORE)[1] is False or (batch.size and batch == before):
        return None
    for key, value in said.items():
        link = value.get("href") or value.get("url") if isinstance(value, dict) else value
        if _LINK.fullmatch(_plain(key)) and isinstance(link, str) and link.startswith(("http:", "https:", "/", "?")):
            return _joined(url, link)
    if not batch.size:
        return None
    if step := _by_cursor(said, asked) or _by_count(said, asked, batch, before):
        return urlsplit(url)._replace(query=urlencode(asked | dict([step])), fragment="").geturl()
    return None


def _joined(url: str, link: str) -> str:
    """A link with a host stays as it is: it may be malformed, which is for the frontier to tell."""
    return urljoin(url, link) if link.startswith("?") else link


def _by_cursor(said: Mapping[str, Any], asked: Mapping[str, str]) -> tuple[str, str] | None:
    cursors = [key for key, value in said.items() if _CURSOR.fullmatch(_plain(key)) and isinstance(value, str | int)]
    for key in sorted(cursors, key=lambda key: "next" not in key.lower()):
        if said[key] and said[key] is not True and not (key == "next" and isinstance(said[key], int)):
            # An API that answers with next_cursor is asked with cursor.
            name = re.sub(r"^next[-_]?(.)", lambda match: match[1].lower(), key)
            name = {"next": "cursor", "endcursor": "after", "token": key}.get(_plain(name), name)
            return _named(asked, _CURSOR_PARAMETER)[0] or name, str(said[key])
    return None


def _by_count(
    said: Mapping[str, Any], asked: Mapping[str, str], batch: Batch, before: Batch | None
) -> tuple[str, str] | None:
    """A page that is shorter than the one before it is the last. The size that was asked for may not be granted."""
    total, size = _number(said, _TOTAL)[1], _number(said, _SIZE)[1] or (before.size if before else 0)
    if _has_no_next(said) or batch.size < size:
        return None
    for source in (asked, said):
        name, offset = _number(source, _OFFSET)
        if offset is not None:
            return None if total is not None and offset + batch.size >= total else (name, str(offset + batch.size))
        name, page = _number(source, _PAGE)
        if page is not None:
            pages = _number(said, _PAGES)[1] or (total and -(-total // batch.size))
            # Where pages count from 0, the last has a number less, and one empty page is asked for.
            is_last = bool(pages) and page >= (pages or 0) and _named(said, _MORE)[1] is not True
            return None if is_last else (name if source is asked else "page", str(page + 1))
    return None


def _has_no_next(said: Mapping[str, Any]) -> bool:
    return any(_LINK.fullmatch(_plain(key)) and not value for key, value in said.items())


def _said(data: Any) -> dict[str, Any]:
    """Of two entries of one name, the outer."""
    return dict(reversed(list(_envelope(data))))


def _envelope(data: Any) -> Iterator[tuple[str, Any]]:
    """The entries around the records, the outer ones first."""
    level = [data]
    for _ in range(_ENVELOPE_DEPTH):
        entries = [entry for each in level if isinstance(each, dict) for entry in each.items()]
        yield from entries
        level = [value for _, value in entries]


def _named(entries: Mapping[str, Any], name: re.Pattern[str]) -> tuple[str, Any]:
    return next(((key, value) for key, value in entries.items() if name.fullmatch(_plain(key))), ("", None))


def _number(entries: Mapping[str, Any], name: re.Pattern[str]) -> tuple[str, int | None]:
    key, value = _named(
        {key: value for key, value in entries.items() if re.fullmatch(r"\d{1,15}", _short(value))}, name
    )
    return key, None if value is None else int(value)


def _short(value: Any) -> str:
    return str(value) if isinstance(value, str | int) else ""


def _plain(key: str) -> str:
    return re.sub(r"[^a-z]", "", key.lower())
