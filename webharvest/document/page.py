"""A page, decoded and parsed once for every stage that reads it."""

import re
from copy import copy
from datetime import datetime
from functools import cached_property
from typing import Self
from urllib.parse import urljoin

from lxml import etree
from w3lib.encoding import html_to_unicode

from webharvest.document.data import data_tree
from webharvest.document.state import data_in
from webharvest.document.tree import Element, browser_tree, libxml2_tree
from webharvest.errors import PageRefused

__all__ = ["MAX_BYTES", "Element", "Page"]

MAX_BYTES = 32 * 2**20

_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(https?://\S+) -->")


class Page:
    """`name` is what rows show as `_page`: a URL in a crawl, a path in a folder of saved pages.

    `fetched` is the moment from which "3 days ago" counts, if it is known. `html` may be JSON.
    """

    def __init__(self, name: str, html: str, url: str | None = None, fetched: datetime | None = None) -> None:
        self.name = name
        self.html = html
        self.url = url
        self.fetched = fetched
        if html.count("\0", 0, 1024) > 1:
            raise PageRefused("not HTML")
        if not html or html.isspace():
            raise PageRefused("empty")
        data = data_in(html)
        self.root = browser_tree(html) if data is None else data_tree(data)
        self.is_data = data is not None
        """Whether the tree was made from JSON."""

    @classmethod
    def from_bytes(
        cls,
        name: str,
        body: bytes,
        url: str | None = None,
        content_type: str | None = None,
        fetched: datetime | None = None,
    ) -> Self:
        if len(body) > MAX_BYTES:
            raise PageRefused("too large")
        _, html = html_to_unicode(content_type, body, url=url)
        return cls(name, html, url, fetched)

    def __repr__(self) -> str:
        return f"Page({self.name!r})"

    def showing(self, root: Element, name: str, *, is_data: bool = False) -> Self:
        """A page of another tree, such as a part of this one, with this one's address and language."""
        other = copy(self)
        vars(other).update(language=self.language, canonical=self.canonical, base_url=self.base_url)
        other.name, other.root, other.is_data = name, root, is_data or self.is_data
        return other

    @cached_property
    def libxml2_root(self) -> Element:
        """The tree for rules that were written against libxml2's. Where the two agree, it is `root` itself."""
        other = libxml2_tree(self.html)
        return self.root if etree.tostring(other) == etree.tostring(self.root) else other

    @cached_property
    def language(self) -> str:
        """The declared language tag in lower case, such as `de-at`; empty if there is none."""
        return (self.root.get("lang") or self.root.get("xml:lang") or "").strip().lower().replace("_", "-")

    @cached_property
    def canonical(self) -> str | None:
        """The address that the page gives as its own."""
        href = self._head_link("link", "canonical")
        return _join(self.url or self.name, href) if href else None

    @cached_property
    def base_url(self) -> str:
        """What links are relative to. A saved page that names no address has only its path to offer."""
        saved_from = _SAVED_FROM.search(self.html, 0, 1024)
        address = self.url or (saved_from and saved_from[1]) or self.canonical or self.name
        return _join(address, self._head_link("base")) or address

    @cached_property
    def is_unlisted(self) -> bool:
        """Whether it asks search engines to pass over it, as a history, a form or a print view does."""
        return any("noindex" in meta.get("content", "") for meta in self.root.iterfind("head/meta[@name='robots']"))

    def absolute(self, href: str) -> str | None:
        """The link as a browser would resolve it, or None if it is malformed."""
        return _join(self.base_url, href)

    def _head_link(self, tag: str, rel: str | None = None) -> str:
        hrefs = (link.get("href") for link in self.root.iter(tag) if rel in (None, link.get("rel")))
        return next((href for href in hrefs if href is not None), "")


def _join(base: str, href: str) -> str | None:
    try:
        return urljoin(base, href.strip())
    except ValueError:
        return None
