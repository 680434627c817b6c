"""Keeps the tokens in URLs out of all that is shown or stored.

The tokens of a site's own URLs get stand-ins, which the whole crawl uses; only the request that is sent has the token.
Any other token is known by its parameter's name, and masked where text is shown.
"""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from urllib.parse import quote, unquote

VARIABLE = re.compile(r"\$\{(\w+)\}")

_STAND_IN = "REDACTED"
_VALUE = r"""[^\s&#;"'<>\\]*[^\s&#;"'<>\\.,:)]"""
# The second kind of name may also be that of a search's words or a record's id, so its value has to look like a token.
_PARAMETER = re.compile(
    rf"""(?<=[?&;])(
        [\w.-]{{0,30}}?(?:token|secret|passw(?:or)?d|signature|credential)
        | (?:[\w.-]{{0,30}}[-_.])?(?:(?:api|app|access|auth|private|subscription)[-_]?key|auth|authorization|jwt|pwd)
        | (?:key|sig|pass|ticket)(?==(?=[^&\s]{{0,99}}\d)(?=[^&\s]{{0,99}}[a-z])[\w%.~+/=-]{{16}})
    )=(?!{_STAND_IN}|\$\{{)({_VALUE})""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMED_VARIABLE = re.compile(rf"[?&]([\w.-]+)={VARIABLE.pattern}")
_PAGE_TOKEN = re.compile(r"page|next|cursor|continu", re.IGNORECASE)
_PASSWORD = re.compile(r"""(https?://[^/\s:@"<>]{0,200}):(?!\$\{)[^/\s"<>]{1,500}@""")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TELLING = 8  # characters, from which a value is a token wherever it stands
_MAX_BARE = 100


class Tokens:
    def __init__(self, urls: Iterable[str] = (), variables: Mapping[str, str] | None = None) -> None:
        """`variables` has the value of each `${NAME}` in the URLs. They all count as tokens."""
        self._values = {f"{_STAND_IN}_{name}": value for name, value in (variables or {}).items()}
        self._names: dict[str, str] = {}
        found = defaultdict(set)
        for url in urls:
            self._names |= {f"{_STAND_IN}_{variable}": name for name, variable in _NAMED_VARIABLE.findall(url)}
            for name, value in _PARAMETER.findall(url) if "=" in url else ():
                if is_token(f"{name}={value}"):
                    found[name].add(value)
        for name, values in found.items():
            for value in values:
                # A lone token keeps its stand-in when it is replaced, and so its pages keep their names.
                stand_in = re.sub(r"\W", "_", f"{_STAND_IN}_{name}").upper()
                if len(values) > 1 or stand_in in self._values:
                    stand_in += "_" + hashlib.blake2s(value.encode(), digest_size=5).hexdigest().upper()
                self._values[stand_in], self._names[stand_in] = value, name

    def __bool__(self) -> bool:
        return bool(self._values)

    def hide(self, data: bytes) -> bytes:
        """With stand-ins for the tokens in URLs, attributes and scripts. Running text is left as it is."""
        for pattern, stand_ins in self._spellings:
            data = pattern.sub(lambda found, known=stand_ins: known.get(found[0], found[0]), data)  # type: ignore[misc]
        return data

    def hide_in(self, url: str) -> str:
        return self.hide(VARIABLE.sub(rf"{_STAND_IN}_\1", url).encode()).decode() if self else url

    def reveal(self, data: bytes) -> bytes:
        def value(found: re.Match[bytes]) -> bytes:
            return self._values.get(stand_in := found[0].decode(), stand_in).encode()

        return re.sub(rf"{_STAND_IN}_\w+".encode(), value, data)

    @cached_property
    def _spellings(self) -> list[tuple[re.Pattern[bytes], dict[bytes, bytes]]]:
        """Tokens are looked up, since a watch list may have one for each of its URLs."""
        named: dict[bytes, bytes] = {}
        bare: dict[bytes, bytes] = {}
        for stand_in, value in self._values.items():
            for spelling in {value, unquote(value), quote(unquote(value), safe="")}:
                if name := self._names.get(stand_in):
                    named[f"{name}={spelling}".encode()] = f"{name}={stand_in}".encode()
                if len(spelling) >= _TELLING and len(bare) < _MAX_BARE:
                    bare[spelling.encode()] = stand_in.encode()
        names = "|".join(map(re.escape, set(self._names.values())))
        values = b"|".join(map(re.escape, sorted(bare, key=len, reverse=True)))
        patterns = (rf"\b(?:{names})={_VALUE}".encode(), rb"""(?:(?<=[=/"'])|(?<=%%3D))(?:%s)(?![\w-])""" % values)
        return [(re.compile(pattern), known) for pattern, known in zip(patterns, (named, bare), strict=True) if known]


def is_token(parameter: str) -> bool:
    """Of a `name=value`."""
    return bool(_PARAMETER.match(f"?{parameter}", 1)) and not _PAGE_TOKEN.search(parameter.partition("=")[0])


def redacted(text: str) -> str:
    """With the tokens and passwords of any URLs in it masked."""
    return _PASSWORD.sub(r"\1:***@", _PARAMETER.sub(rf"\1={_STAND_IN}", text))


def without_stand_ins(url: str) -> str:
    """Less the parameters that carry a token, which say nothing of the page."""
    return re.sub(rf"(?<=[?&])[\w.-]+={_STAND_IN}_\w+&?", "", url).rstrip("?&") if _STAND_IN in url else url


def printable(text: str) -> str:
    """The text without the characters by which a page could drive a terminal."""
    return _CONTROL.sub(" ", text)


def with_variables(url: str) -> str:
    """For a site file: with `${NAME}` in place of each token, stand-in and password."""
    url = Tokens([url]).hide_in(url)
    return _PASSWORD.sub(r"\1:${PASSWORD}@", re.sub(rf"{_STAND_IN}_(\w+)", r"${\1}", url))


class LogRedaction(logging.Filter):
    """For a handler, which sees only the records that are shown."""

    def __init__(self, tokens: Tokens) -> None:
        super().__init__()
        self._tokens = tokens

    def filter(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if (safe := self._safe(message)) != message:
            record.msg, record.args = safe, None
        if record.exc_info and record.exc_info[1]:
            record.exc_text = self._safe(logging.Formatter().formatException(record.exc_info))
        return True

    def _safe(self, text: str) -> str:
        return redacted(self._tokens.hide(text.encode(errors="replace")).decode())
