"""One spelling for each URL, and what makes two URLs the same page."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

STEPS = re.compile(r"#(?:query=(?P<query>[^&#]*)&?)?(?:page=(?P<page>[1-9]\d{0,6}))?(?<!#)$")
"""How such a page is reached from the address before it: by a search, by turning pages, or by both."""

FILE = re.compile(
    r"\.(?:7z|aac|apk|avi|avif|bin|bmp|bz2|css|csv|deb|dmg|docx?|eot|eps|epub|exe|flac|flv|gif|gz|ico|ics|iso|jar|jpe?g"
    r"|m4[av]|mkv|mov|mp[34]|mpe?g|msi|od[pst]|og[gv]|otf|pdf|png|pptx?|psd|rar|rpm|rtf|svg|tar|tgz|tiff?|ttf|wav"
    r"|web[mp]|whl|wm[av]|woff2?|xlsx?|xz|zip)$",
    re.IGNORECASE,
)
_DEFAULT_PORTS = {"http": 80, "https": 443}
# Most URLs have nothing to escape and no dots to resolve, so only their origin needs parsing, and that only once.
_PLAIN = re.compile(r"(https?://[\w.:-]+)((?:/(?!\.|%2)[\w%+,.:=@~-]*)+(?:\?[\w%&+,./:=@~-]+)?)", re.ASCII)


class Link(NamedTuple):
    url: str
    key: int


def normalised(url: str) -> str:
    """Escaped, with the host in lower case and no password, default port or fragment. Raises ValueError."""
    plain = _PLAIN.fullmatch(url)
    return _parsed_origin(plain[1]) + plain[2] if plain else _parsed(url)


@lru_cache(maxsize=256)
def _parsed_origin(origin: str) -> str:
    return _parsed(origin).removesuffix("/")


def _parsed(url: str) -> str:
    parts = urlsplit(safe_url_string(url.strip()))
    host, port = parts.hostname, parts.port
    if not host or parts.scheme not in _DEFAULT_PORTS:
        raise ValueError(f"{url!r} is not a web address")
    host = f"[{host}]" if ":" in host else host
    suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{host}{suffix}{parts.path or '/'}{'?' if parts.query else ''}{parts.query}"


def named(url: str) -> str:
    """Normalised, but with a fragment that names a page which has no address of its own."""
    return normalised(url) + (found[0] if (found := STEPS.search(url)) else "")


def next_name(name: str, step: int = 1) -> str:
    """That of the page which is one turn on."""
    found = STEPS.search(name)
    query, number = (found["query"], int(found["page"] or 1)) if found else (None, 1)
    steps = [f"query={query}"] * (query is not None) + [f"page={number + step}"] * (number + step > 1)
    return name.partition("#")[0] + ("#" + "&".join(steps) if steps else "")


def origin_of(url: str) -> str:
    """The scheme, host and port of a normalised URL."""
    return "/".join(url.split("/", 3)[:3])


def key_of(url: str) -> int:
    """Equal for normalised URLs that differ only in their scheme or in the order of their parameters.

    A 64-bit hash is a fraction of the URL's size. It holds within one process only.
    """
    address, _, query = url.partition("//")[2].partition("?")
    return hash((address, *sorted(query.split("&"))) if query else address)
