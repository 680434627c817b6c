"""The tokens that only a site's own links carry: session ids, signatures and keys.

They are taken out of each answer as it comes, so no row, ledger or stored page has them, and are put back into the
requests. They are held in memory alone, so only this process can follow such a link.
"""

import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.urls import FILE, normalised, origin_of
from webharvest.redaction import is_token
from webharvest.urls import SESSION, place_of

_PREFIX = "REDACTED_LINK_"
_STAND_IN = re.compile(rf"{_PREFIX}\w+")
# Each starts with a literal, for which a page is searched much faster than for a class of characters.
_QUERIES = (re.compile(rb"""\?[^\s"'<>]{10,2000}"""), re.compile(rb""";jsessionid=[^\s"'<>?]{8,200}"""))
_PARAMETER = re.compile(r"(?:(?<=[?&;])|(?<=\\u0026))([\w.-]{1,60})=(?!REDACTED)([\w%.~+/=:-]{7,}[\w=-])(?![^&#;?\\])")
_PATH = re.compile(rb"""[^\s"'<>]*""")
_LONGEST_PATH = 1000
_NAMES_ITS_PAGE = re.compile(r"\d|\w-\w")
_MAY_BE_AN_ID = ("key", "pass", "ticket")


class _Token(NamedTuple):
    name: str
    value: str
    place: str
    """Its link, less all tokens."""
    is_to_a_page: bool
    start: int


def needs_link_token(text: str | bytes) -> bool:
    """Whether a URL, or a page's links, lack a token that only the site can give."""
    return _PREFIX in text if isinstance(text, str) else _PREFIX.encode() in text


class LinkTokens:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._stand_ins: dict[str, str] = {}
        self._latest: dict[str, str] = {}
        self._by_place: dict[tuple[str, str], str] = {}
        self._contested: set[tuple[str, str]] = set()

    def hide(self, data: bytes, base: str) -> bytes:
        """With stand-ins in the links to the site. A file's link keeps its own signature: it is a value."""
        tokens = sorted({token.start: token for token in self._found(data, base)}.values(), key=lambda t: t.start)
        if not tokens:
            return data
        values, places = defaultdict[tuple[str, str], set[str]](set), defaultdict[str, set[str]](set)
        for token in tokens:
            values[token.place, _plain(token.name)].add(token.value)
            places[token.value].add(token.place)
        self._contested.update(key for key, found in values.items() if len(found) > 1)
        for token in tokens:
            if token.is_to_a_page:
                self._take(token, is_repeated=len(places[token.value]) > 1)
        pieces, end = list[bytes](), 0
        for token in tokens:
            pieces += data[end : token.start], self._stand_ins.get(token.value, token.value).encode()
            end = token.start + len(token.value)
        return b"".join([*pieces, data[end:]])

    def reveal(self, url: str) -> str:
        """Each stand-in gives way to the token that came with this link, or else to the latest of its name."""
        if _PREFIX not in url:
            return url
        place = place_of(re.sub(rf"[\w.-]+={_STAND_IN.pattern}", "", url))
        return _STAND_IN.sub(lambda s: self._by_place.get((place, s[0])) or self._latest.get(s[0], s[0]), url)

    def _take(self, token: _Token, is_repeated: bool) -> None:
        """A plain stand-in keeps a page's name while its token changes. It must never give two pages one name."""
        plain = _plain(token.name)
        key, may_be_id = (token.place, plain), token.name.lower() in _MAY_BE_AN_ID
        if SESSION.match(f"{token.name}={token.value}"):
            self._stand_ins[token.value], self._latest[plain] = plain, token.value
            return
        is_free = key not in self._contested and self._by_place.get(key, token.value) == token.value
        is_named_anyway = not may_be_id and _NAMES_ITS_PAGE.search(token.place.rpartition("/")[2])
        if is_free and self._stand_ins.get(token.value, plain if is_repeated or is_named_anyway else None) == plain:
            stand_in, self._by_place[key] = plain, token.value
        elif may_be_id:
            stand_in = token.value
        else:
            stand_in = f"{plain}_{hashlib.blake2s(token.value.encode(), digest_size=5).hexdigest().upper()}"
        self._stand_ins[token.value], self._latest[stand_in] = stand_in, token.value

    def _found(self, data: bytes, base: str) -> Iterator[_Token]:
        for found in (found for pattern in _QUERIES for found in pattern.finditer(data)):
            if not (secrets := _secrets_in(found[0])):
                continue
            query = found[0].decode("latin-1")
            before = data[max(found.start() - _LONGEST_PATH, 0) : found.start()][::-1]
            length = match.end() if (match := _PATH.match(before)) else 0
            path, lead = before[:length][::-1].decode(errors="replace"), before[length : length + 8][::-1]
            if lead[-1:] not in b"\"'<" and not path.startswith("http"):  # it stands in running text
                continue
            for secret in secrets:
                query = query.replace(secret[0], "")
            written = html.unescape(re.sub(r"&(?!amp;|#)", "&amp;", path + query))
            with suppress(ValueError):
                url = normalised(urljoin(base, written.replace("\\/", "/").replace("\\u0026", "&")))
                if (own := self._scope.localised(url, origin_of(base))) and self._scope.owns(origin_of(own)):
                    is_to_a_page = b"src" not in lead and not FILE.search(url.partition("?")[0])
                    for secret in secrets:
                        yield _Token(secret[1], secret[2], place_of(url), is_to_a_page, found.start() + secret.start(2))


@lru_cache(maxsize=4096)
def _secrets_in(query: bytes) -> list[re.Match[str]]:
    return [pair for pair in _PARAMETER.finditer(query.decode("latin-1")) if _is_secret(pair[0])]


def _is_secret(parameter: str) -> bool:
    return bool(SESSION.match(parameter)) or is_token(parameter)


def _plain(name: str) -> str:
    return _PREFIX + re.sub(r"\W", "_", name).upper()
