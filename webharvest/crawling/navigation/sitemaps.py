"""Reads sitemaps: XML, indexes of other sitemaps, RSS and Atom feeds and plain lists, any of them gzipped."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from webharvest.crawling.fetching.failures import NoPage
from webharvest.crawling.fetching.unzip import gunzipped

MAX_BYTES = 64 * 2**20  # the protocol allows 50 MiB
MAX_NESTING = 5

SITEMAP_OF = "webharvest_sitemap_of"
"""The meta key of a request for a sitemap, which may lie on any host. It holds the origin whose pages are listed."""
GUESSED = "webharvest_guessed"
"""The meta key that says whether a sitemap is only looked for in its usual place."""

ABSENT_STATUSES = [status for status in range(400, 500) if status not in (408, 429)]
ABSENT = {"not_a_sitemap", "redirect_loop", "redirect_off_site", "robots", *(f"http_{n}" for n in ABSENT_STATUSES)}
"""The causes that say that there is no sitemap at a URL, not that one could not be read."""

_ENTRY_IN = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "RDF": "item", "feed": "entry"}
_DATES = ("lastmod", "updated", "modified", "date", "pubDate", "published")
_SAFELY = {"recover": True, "resolve_entities": False, "remove_comments": True, "remove_pis": True}


class Listed(NamedTuple):
    url: str
    modified: datetime | None = None
    """The latest moment that its date can mean."""


class Entries(NamedTuple):
    are_sitemaps: bool
    listed: Iterator[Listed]


def read_sitemap(body: bytes) -> Entries:
    """Raises NoPage if the body is no sitemap."""
    if body.startswith(b"\x1f\x8b"):
        body = gunzipped(body, MAX_BYTES)
    body = body.removeprefix(b"\xef\xbb\xbf").strip()
    if body.startswith((b"http://", b"https://")):
        return Entries(False, map(Listed, body.decode(errors="replace").split()))
    try:
        _, root = next(etree.iterparse(BytesIO(body), events=("start",), **_SAFELY))
    except (etree.XMLSyntaxError, StopIteration):
        raise NoPage("not_a_sitemap") from None
    if (kind := _name(root)) not in _ENTRY_IN:
        raise NoPage("not_a_sitemap")
    return Entries(kind == "sitemapindex", _entries(kind, body))


def _entries(kind: str, body: bytes) -> Iterator[Listed]:
    with suppress(etree.XMLSyntaxError):
        for _, entry in etree.iterparse(BytesIO(body), tag=f"{{*}}{_ENTRY_IN[kind]}", **_SAFELY):
            parts: dict[str, str] = {}
            for part in entry:
                if part.get("rel", "alternate") == "alternate" and (text := part.get("href") or part.text):
                    parts.setdefault(_name(part), text.strip())
            if url := parts.get("loc") or parts.get("link"):
                yield Listed(url, _moment(next((parts[name] for name in _DATES if name in parts), "")))
            entry.clear()
    # The parser mends what it can, so it does not mind a file that was cut short.
    if kind.encode() + b">" not in body[-2048:] and not body.endswith(b"/>"):
        raise NoPage("truncated")


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _moment(text: str) -> datetime | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            zone = timedelta(hours=12 if ":" in text else 36)  # a bare date is a whole day, somewhere on Earth
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC) + zone
    return None
