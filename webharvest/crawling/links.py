"""A page's links, read from the shared parse in a form that is cheap to cache.

Most of a page's links stand on every other page too. Reduced to paths from the root by string operations alone, they
hit a cache however they are written, and the costly parsing of a URL is done once for the whole crawl.
"""

import re
from collections.abc import Callable, Iterator
from urllib.parse import urljoin

from lxml import etree
from w3lib.url import safe_url_string

from webharvest.crawling.urls import normalised, origin_of
from webharvest.document.page import Page

_ANCHORS = etree.XPath("//a/@href", smart_strings=False)
_REFRESH_TARGET = re.compile(r"""[\d.\s]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")


def references(page: Page, encoding: Callable[[], str]) -> list[str]:
    """The distinct links of a fetched page, each a URL or a path from the root of the page's origin."""
    assert page.url
    try:
        base = normalised(page.base_url) if page.base_url != page.url else page.url
    except ValueError:
        base = page.url
    origin = origin_of(base)
    path = base[len(origin) :].partition("?")[0]
    prefix = "" if origin == origin_of(page.url) else origin
    found: dict[str, None] = {}
    for href in dict.fromkeys(_hrefs(page)):
        if href := href.partition("#")[0].strip():
            if not href.isascii() and "?" in href:
                href = _escaped(href, encoding())
            found[_from_root(href, path, prefix)] = None
    return list(found)


def resolved(reference: str, origin: str) -> str | None:
    """The normalised URL; None for `mailto:` and the like. Raises ValueError if the link is malformed."""
    if _SCHEME.match(reference) and not reference.lower().startswith(("http:", "https:")):
        return None
    return normalised(urljoin(origin, reference))


def _hrefs(page: Page) -> Iterator[str]:
    yield from _ANCHORS(page.root)  # type: ignore[misc]
    for element in page.root.iter("area", "frame", "iframe", "link", "meta"):
        if element.tag == "meta":
            if element.get("http-equiv", "").lower() == "refresh":
                yield from _REFRESH_TARGET.findall(element.get("content", "")[:4096])[:1]
        elif element.tag != "link" or element.get("rel", "").lower() in ("next", "prev"):
            yield element.get("href") or element.get("src") or ""


def _from_root(href: str, path: str, prefix: str) -> str:
    if href.startswith("//") or _SCHEME.match(href):
        return href
    if href[0] == "/":
        return prefix + href
    if href[0] == "?":
        return prefix + path + href
    end, start = path.rfind("/"), 0
    while href.startswith("../", start):
        end, start = max(path.rfind("/", 0, end), 0), start + 3
    joined = path[: end + 1] + href[start:]
    return prefix + ("/." + joined if joined.startswith("//") else joined)


def _escaped(href: str, encoding: str) -> str:
    """Browsers send a query in the page's own encoding."""
    address, _, query = href.partition("?")
    return address + safe_url_string("?" + query, encoding)
