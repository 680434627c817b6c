"""Asks again for JSON where an API has answered a browser's `Accept` with XML, or with a page about its JSON."""

import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from webharvest.crawling.fetching.responses import MAY_BE_JSON, header_of, page_in
from webharvest.document.text import text_of
from webharvest.middlewares.base import SiteMiddleware

_JSON_FIRST = b"application/json, */*;q=0.1"
_XML = re.compile(r"\s*(?:application|text)/xml", re.IGNORECASE)
_SHOWN_JSON = re.compile(r"Content-Type: application/[\w.+-]*json")


class Negotiation(SiteMiddleware):
    """JSON is not asked for from the start, since some blogs then send it in place of every page."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if "accept" in map(str.lower, self._spider.site.headers):
            raise NotConfigured
        self._endpoints: set[str] = set()

    def process_request(self, request: Request) -> None:
        if self._endpoints and request.meta.get(MAY_BE_JSON) and request.url.partition("?")[0] in self._endpoints:
            request.headers["Accept"] = _JSON_FIRST

    def process_response(self, request: Request, response: Response) -> Request | Response:
        is_open = request.meta.get(MAY_BE_JSON) and request.headers.get("Accept") != _JSON_FIRST
        if not (is_open and response.status == 200 and _may_have_json(response)):
            return response
        self._endpoints.add(request.url.partition("?")[0])
        again = request.replace(dont_filter=True)
        again.headers["Accept"] = _JSON_FIRST
        return again


def _may_have_json(response: Response) -> bool:
    if _XML.match(header_of(response, "Content-Type")):
        return True
    # A page that only quotes such an answer does not say which methods it allows.
    page = page_in(response) if "Allow" in response.headers else None
    return page is not None and any(_SHOWN_JSON.search(text_of(each)) for each in page.root.iter("pre"))
