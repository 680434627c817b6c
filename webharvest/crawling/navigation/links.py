"""A page's links, read from the shared parse in a form that is cheap to cache.

Most of a page's links stand on every other page too. Reduced to paths from the root by string operations alone, they
hit a cache however they are written, and the costly parsing of a URL is done once for the whole crawl.
"""

import re
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from urllib.parse import urljoin

from lxml import etree
from w3lib.url import safe_url_string

from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.document.page import Element, Page
from webharvest.shapes import PAGE_NUMBER

_ANCHORS = etree.XPath("//a/@href", smart_strings=False)
_REFRESH_TARGET = re.compile(r"""[\d.\s]*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_HEADER_LINK = re.compile(r'<([^<>]*)>((?:[^,"]|"[^"]*")*)')
_RELATION = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))', re.IGNORECASE)
_WRITES_PAGER = re.compile(r"""[Pp]age\w*\((\d{1,6}), ?(\d{1,6}), ?["']([\w-]+)["'], ?["'](s?html?)["']""")
"""A static site's pager: how many pages there are, which from 0 this one is, and their files' name and ending."""
_SHORT_SCRIPT = 200
_SEQUELS = {"next", "prev"}
_FROM_ROOT = re.compile(r"/\w")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")


def references(page: Page, encoding: Callable[[], str]) -> list[str]:
    """The distinct links of a fetched page, each a URL or a path from the root of the page's origin."""
    hrefs: list[str] = _ANCHORS(page.root)  # type: ignore[assignment]
    found = map(_referrer(page, encoding), dict.fromkeys([*hrefs, *(href for href, _ in _other_links(page))]))
    return list(dict.fromkeys(filter(None, found)))


def anchors(page: Page, encoding: Callable[[], str]) -> list[tuple[str, Element]]:
    """The same with the element of each, and with their repeats."""
    refer = _referrer(page, encoding)
    written = [*((anchor.get("href", ""), anchor) for anchor in page.root.iter("a")), *_other_links(page)]
    return [(reference, element) for href, element in written if (reference := refer(href))]


def feeds(page: Page) -> list[str]:
    """The RSS and Atom feeds that the page names as its own."""
    named = (link for link in page.root.iter("link") if link.get("type", "").endswith(("/rss+xml", "/atom+xml")))
    return list(filter(None, (page.absolute(link.get("href", "")) for link in named)))


def in_header(header: str, url: str, relations: Set[str] = _SEQUELS) -> list[str]:
    """The next and previous pages that a `Link` header names."""
    found = []
    for target, parameters in _HEADER_LINK.findall(header):
        if (relation := _RELATION.search(parameters)) and {*"".join(relation.groups("")).lower().split()} & relations:
            with suppress(ValueError):
                found.append(urljoin(url, target.strip()))
    return found


def resolved(reference: str, base: str) -> str | None:
    """The normalised URL; None for `mailto:` and the like. Raises ValueError if the link is malformed."""
    if _SCHEME.match(reference) and not reference.lower().startswith(("http:", "https:")):
        return None
    return normalised(origin_of(base) + reference if _FROM_ROOT.match(reference) else urljoin(base, reference))


def _referrer(page: Page, encoding: Callable[[], str]) -> Callable[[str], str]:
    assert page.url
    try:
        base = normalised(page.base_url) if page.base_url != page.url else page.url.partition("#")[0]
    except ValueError:
        base = page.url
    origin = origin_of(base)
    path = base[len(origin) :].partition("?")[0]
    prefix = "" if origin == origin_of(page.url) else origin

    def refer(href: str) -> str:
        href = href.partition("#")[0].strip()
        if not href.isascii() and "?" in href:
            href = _escaped(href, encoding())
        return href and _from_root(href, path, prefix)

    return refer


def _other_links(page: Page) -> Iterator[tuple[str, Element]]:
    for element in page.root.iter("area", "frame", "iframe", "link", "meta", "option", "script", "turbo-frame"):
        if element.tag == "script":
            if (call := _WRITES_PAGER.search(element.text or "", 0, _SHORT_SCRIPT)) and int(call[2]) + 1 < int(call[1]):
                yield f"{call[3]}_{int(call[2]) + 1}.{call[4]}", element
        elif element.tag in ("option", "turbo-frame"):
            number = PAGE_NUMBER.search(href := element.get("value") or element.get("src") or "")
            # A menu of sizes or orders names a page too, but not in its text.
            if number and (element.tag != "option" or number[1] in re.findall(r"\d+", element.text or "")):
                yield href, element
        elif element.tag == "meta":
            if element.get("http-equiv", "").lower() == "refresh":
                yield from ((href, element) for href in _REFRESH_TARGET.findall(element.get("content", "")[:4096])[:1])
        elif element.tag != "link" or element.get("rel", "").lower() in _SEQUELS:
            yield element.get("href") or element.get("src") or "", element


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
