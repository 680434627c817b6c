"""What the sample sites have in common. Each page is generated when it is asked for, from a seed and its path."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import islice
from typing import Any, ClassVar, TypeAlias

import tomli_w

Record: TypeAlias = dict[str, Any]
"""A true row: `_page` (the path of its page), then each field's typed value or None."""

STYLE = '<link rel="stylesheet" href="/style.css">'
SITEMAP_SIZE = 50_000  # the most that the sitemap protocol allows in one file


@dataclass(frozen=True)
class Reply:
    body: str
    content_type: str = "text/html"
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


NOT_FOUND = Reply("<!DOCTYPE html><title>Not found</title><h1>Not found</h1>", status=404)


class SampleSite(ABC):
    name: ClassVar[str]
    """What to call the site file."""
    table: ClassVar[str]
    robots: ClassVar[str]

    @abstractmethod
    def paths(self) -> Iterator[str]:
        """Every page that a polite crawl should reach."""

    @abstractmethod
    def html(self, path: str) -> str | None:
        """The page at `path`, which may have a query string, or None if there is none."""

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """The rows that a faultless crawl stores, with the fields that the site file teaches."""

    @abstractmethod
    def teaching(self) -> dict[str, Any]:
        """The site file's examples or features, and its key."""

    def site_file(self, url: str) -> str:
        """A site file for this site as served at `url`."""
        return tomli_w.dumps({"start_urls": [url], **self.teaching()})

    def respond(self, path: str, origin: str) -> Reply:
        if path == "/robots.txt":
            return Reply(f"User-agent: *\n{self.robots}\nSitemap: {origin}/sitemap.xml\n", "text/plain")
        if path == "/style.css":
            return Reply((files(__package__) / "style.css").read_text("utf-8"), "text/css")
        if sitemap := self._sitemap(path, origin):
            return Reply(sitemap, "application/xml")
        html = self.html(path)
        return NOT_FOUND if html is None else Reply(html)

    def _sitemap(self, path: str, origin: str) -> str | None:
        if not path.startswith("/sitemap"):
            return None
        parts = [f"/sitemap-{part}.xml" for part in page_numbers(sum(1 for _ in self.paths()), SITEMAP_SIZE)]
        if path == "/sitemap.xml":
            return _locations("sitemapindex", "sitemap", origin, parts)
        if path in parts:
            start = parts.index(path) * SITEMAP_SIZE
            return _locations("urlset", "url", origin, islice(self.paths(), start, start + SITEMAP_SIZE))
        return None


def _locations(root: str, entry: str, origin: str, paths: Iterable[str]) -> str:
    entries = "".join(f"<{entry}><loc>{origin}{path}</loc></{entry}>\n" for path in paths)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{namespace}">\n{entries}</{root}>'


def page_numbers(count: int, per_page: int) -> range:
    """An empty list still has its first page."""
    return range(1, max(count - 1, 0) // per_page + 2)


def on_page(numbers: range, page: int, per_page: int) -> range:
    return numbers[(page - 1) * per_page : page * per_page]


def nearby(page: int, pages: range) -> range:
    """The page numbers that a pager shows."""
    return pages[max(page - 3, 0) : page + 2]


def document(language: str, title: str, body: str, head: str = "") -> str:
    return f"""<!DOCTYPE html>
<html lang="{language}">
<head><meta charset="utf-8"><title>{title}</title>{head}</head>
<body>
{body}
</body>
</html>"""
