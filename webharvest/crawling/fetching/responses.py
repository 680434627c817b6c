"""From a response to its pages: one parse, whichever components ask."""

import hashlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from weakref import WeakKeyDictionary

from scrapy.extensions.httpcache import rfc1123_to_epoch
from scrapy.http import Response
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

from webharvest.crawling.fetching.urls import named
from webharvest.document.page import Page
from webharvest.errors import PageRefused
from webharvest.run.gone import PERMANENT

MAX_LINKS = 50_000
NOT_A_PAGE = "webharvest_not_a_page"
"""The meta key of requests for robots.txt and sitemaps, which a server may answer with HTML all the same."""
MAY_BE_JSON = "webharvest_may_be_json"
"""The meta key of requests that the user named or an API led to. Any other JSON only repeats the site's pages."""
ORIGINAL_ENCODING = "webharvest_original_encoding"
"""The meta key that says in which encoding a stored copy was once sent."""
ORIGINALLY_FETCHED = "webharvest_originally_fetched"
"""The meta key that says when, in ISO 8601."""

_JSON_TYPE = re.compile(r"\s*(?:application|text)/(?:[\w.+-]*json|(?:x-)?javascript|plain)")
_HTML_TYPES = ("text/html", "application/xhtml+xml")

# Holds the cause of a refusal, not the exception, whose traceback would keep the response alive.
_parsed: WeakKeyDictionary[Response, list[Page] | str] = WeakKeyDictionary()


def pages_of(response: Response) -> list[Page]:
    """The page, then any that a browser clicked through to. Empty if the response is no usable HTML page."""
    parsed = _parse_once(response)
    return [] if isinstance(parsed, str) else parsed


def page_in(response: Response) -> Page | None:
    """Whatever its status and type: an error page may have a form, and a list's next part be sent as text."""
    try:
        return Page.from_bytes(response.url, response.body, response.url, _content_type(response) or None)
    except PageRefused:
        return None


def refusal_of(response: Response) -> str | None:
    """Why the response has no page, if it has none."""
    parsed = _parse_once(response)
    return parsed if isinstance(parsed, str) else None


def page_name(url: str) -> str:
    """Another project's spider spells its URLs as it likes, and may read files."""
    try:
        return named(url)
    except ValueError:
        return url


def redirect_status(meta: Mapping[str, Any]) -> int:
    """That of the least lasting of a request's redirects. One that the crawl has worked out itself is permanent."""
    reasons = (reason if isinstance(reason, int) else 302 for reason in meta.get("redirect_reasons", ()))
    return next((reason for reason in reasons if reason not in PERMANENT), 301)


def encoding_of(response: Response) -> str:
    """The encoding that the response declares, or else UTF-8."""
    if response.request and (original := response.meta.get(ORIGINAL_ENCODING)):
        return str(original)
    return http_content_type_encoding(_content_type(response)) or html_body_declared_encoding(response.body) or "utf-8"


def fetched_at(response: Response) -> datetime:
    """When the site sent the page, which for a stored or cached one is not now."""
    if response.request and (original := response.meta.get(ORIGINALLY_FETCHED)):
        return datetime.fromisoformat(original)
    sent = rfc1123_to_epoch(header_of(response, "Date")) if "cached" in response.flags else None
    return datetime.now(UTC) if sent is None else datetime.fromtimestamp(sent, UTC)


def header_of(response: Response, name: str) -> str:
    """All the lines of that name, as one."""
    return b", ".join(response.headers.getlist(name)).decode("latin-1")


def _content_type(response: Response) -> str:
    return (response.headers.get(b"Content-Type") or b"").decode("latin-1").lower()


def _parse_once(response: Response) -> list[Page] | str:
    if response not in _parsed:
        try:
            _parsed[response] = _parse(response)
        except PageRefused as refusal:
            _parsed[response] = refusal.cause.lower().replace(" ", "_")
    return _parsed[response]


def _parse(response: Response) -> list[Page]:
    meta = response.request.meta if response.request else {}
    if not 200 <= response.status < 300:
        raise PageRefused(f"http_{response.status}")
    is_json = bool(meta.get(MAY_BE_JSON) and _JSON_TYPE.match(_content_type(response)))
    if meta.get(NOT_A_PAGE) or not (is_json or _is_html(response)):
        raise PageRefused("not HTML")
    fetched = fetched_at(response)
    page = Page.from_bytes(_name(response), response.body, response.url, _content_type(response) or None, fetched)
    if is_json and not page.is_data:
        raise PageRefused("truncated" if page.html.lstrip().startswith(("{", "[")) else "not HTML")
    if page.html.count("<") > MAX_LINKS and sum(1 for _ in page.root.iter("a", "area")) > MAX_LINKS:
        raise PageRefused("too many links")
    return [page, *(Page(name, html, name, fetched) for name, html in meta.get("snapshots", ()))]


def _name(response: Response) -> str:
    """The pages that a form posts for share a URL, so what was posted tells them apart."""
    if response.request is None or response.request.method == "GET":
        return page_name(response.url)
    return f"{page_name(response.url)}#{hashlib.sha256(response.request.body).hexdigest()[:8]}"


def _is_html(response: Response) -> bool:
    if content_type := _content_type(response):
        return content_type.lstrip().startswith(_HTML_TYPES)
    return b"<html" in response.body[:1024].lower()
