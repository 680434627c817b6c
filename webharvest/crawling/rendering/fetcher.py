"""Downloads for the browser through Scrapy, so robots.txt, delays, limits, proxies and TLS checks all apply."""

import asyncio
from urllib.parse import urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from webharvest.crawling.fetching.failures import NoPage, explained
from webharvest.crawling.fetching.responses import NOT_A_PAGE
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.crawling.rendering.access import CODE, Access

MAX_REDIRECTS = 10
CACHE_BYTES = 64 * 2**20


class Fetcher:
    def __init__(self, crawler: Crawler, access: Access) -> None:
        self.access = access
        self._crawler = crawler
        self._code: dict[str, asyncio.Task[Response | NoPage]] = {}
        self._cached_bytes = 0

    async def fetch(self, kind: str, request: Request) -> Response | NoPage:
        """Scripts and style sheets are downloaded once for all the pages that share them."""
        if kind not in CODE:
            return await self._attempt(kind, request)
        if request.url not in self._code:
            self._code[request.url] = asyncio.create_task(self._attempt_code(kind, request))
        return await asyncio.shield(self._code[request.url])

    async def _attempt_code(self, kind: str, request: Request) -> Response | NoPage:
        result = await self._attempt(kind, request)
        if isinstance(result, NoPage):
            self._code.pop(request.url, None)
        else:
            self._cached_bytes += len(result.body)
        if self._cached_bytes > CACHE_BYTES:
            self._code, self._cached_bytes = {}, 0
        return result

    async def _attempt(self, kind: str, request: Request) -> Response | NoPage:
        try:
            response = await self._follow(kind, request)
        except Exception as error:
            return explained(error) or NoPage("error", repr(error))
        # Scripts often ask for what may be missing, or needs a login, and carry on without it.
        if response.status >= (400 if kind == "document" else 500) or response.status == 429:
            return NoPage(f"http_{response.status}", f"{response.url} answers {response.status}", response.status)
        return response

    async def _follow(self, kind: str, request: Request) -> Response:
        """Redirects are followed here, since each hop needs leave of its own."""
        for _ in range(MAX_REDIRECTS):
            if cause := await self.access.refusal(kind, request.url):
                raise NoPage(cause, f"it leads to {request.url}")
            sent = request.replace(callback=NO_CALLBACK, meta=request.meta | {NOT_A_PAGE: True, "dont_redirect": True})
            response = await self._crawler.engine.download_async(sent)
            location = response.headers.get(b"Location")
            if not location or response.status not in (301, 302, 303, 307, 308):
                return response
            request = _redirected(
                request, normalised(urljoin(request.url, location.decode("latin-1"))), response.status
            )
        raise NoPage("redirect_loop")


def _redirected(request: Request, url: str, status: int) -> Request:
    if origin_of(url) != origin_of(request.url):
        request = request.replace(headers={"Accept": request.headers.get("Accept")}, cookies={})
    return request.replace(url=url) if status in (307, 308) else request.replace(url=url, method="GET", body=b"")
