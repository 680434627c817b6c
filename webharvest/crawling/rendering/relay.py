"""Answers every request of one browser tab, and so knows when the tab is waiting for none."""

import asyncio
import re
from collections import Counter
from contextlib import suppress

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page as Tab
from playwright.async_api import Request as TabRequest
from playwright.async_api import Route
from scrapy import Request
from scrapy.http import Response

from webharvest.crawling.fetching.failures import NoPage
from webharvest.crawling.fetching.urls import normalised
from webharvest.crawling.rendering.access import CODE, DATA
from webharvest.crawling.rendering.fetcher import Fetcher
from webharvest.crawling.rendering.loops import on_loop

# For each step: a load, a scroll or a click. They end a page that polls or reloads itself.
MAX_REQUESTS = 300
MAX_REPEATS = 3

_CACHE_BUSTER = re.compile(r"(?<=[?=])(?:1\d{12}|0\.\d{8,})\b")  # Date.now() or Math.random()
_SET_BY_SCRAPY = ("accept-encoding", "content-length", "cookie", "host")
_NO_LONGER_TRUE = ("content-encoding", "content-length", "transfer-encoding")


class Relay:
    def __init__(self, fetcher: Fetcher, document: Response) -> None:
        self.location = document.url
        """The address of the tab's document."""
        self.failures: list[tuple[str, str, NoPage]] = []
        """The kind, URL and cause of each request of this step that was not answered."""
        self.activity = 0
        """Grows with each answer."""
        self._fetcher = fetcher
        self._crawl_loop = asyncio.get_running_loop()
        self._downloaded = {normalised(document.url): document}
        self._asked: Counter[tuple[str, bytes]] = Counter()
        self._pending: set[asyncio.Task[None]] = set()
        self._is_open = True

    async def attach(self, tab: Tab) -> None:
        tab.on("popup", _close)
        await tab.route("**", self._route)

    def begin_step(self) -> None:
        self._asked.clear()
        self.failures.clear()

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    async def idle(self, timeout: float) -> None:
        if self._pending:
            await asyncio.wait(self._pending, timeout=timeout)

    def close(self) -> None:
        self._is_open = False

    async def _route(self, route: Route) -> None:
        with suppress(BrowserError):  # the tab may close, or drop the request, at any time
            if not self._admits(route.request):
                await route.abort("aborted")
                return
            answer = asyncio.create_task(self._answer(route))
            self._pending.add(answer)
            try:
                await answer
            except ValueError:  # an address that only a browser takes
                await route.abort("aborted")
            finally:
                self._pending.discard(answer)
                self.activity += 1

    def _admits(self, request: TabRequest) -> bool:
        """Images, fonts, frames and beacons put no text on the page."""
        is_page = request.resource_type == "document" and request.frame.parent_frame is None
        is_read = request.method in ("GET", "HEAD", "POST")
        if not (self._is_open and is_read and (is_page or request.resource_type in (*CODE, *DATA))):
            return False
        key = _CACHE_BUSTER.sub("", request.url), request.post_data_buffer or b""
        self._asked[key] += 1
        if len(self._asked) > MAX_REQUESTS:
            failure = NoPage("too_many_requests", f"it has made {MAX_REQUESTS} requests already")
            self.failures.append((request.resource_type, normalised(self.location), failure))
            return False
        return self._asked[key] <= MAX_REPEATS

    async def _answer(self, route: Route) -> None:
        kind, url = route.request.resource_type, normalised(route.request.url)
        result = self._downloaded.pop(url, None) or await self._fetch(kind, route.request)
        if isinstance(result, NoPage):
            self.failures.append((kind, url, result))
            await route.abort("aborted")  # unlike other errors, this leaves the current document in the tab
        elif kind == "document" and (target := normalised(result.url)) != url:
            # The browser would follow a real redirect without asking.
            self._downloaded[target] = result
            await route.fulfill(content_type="text/html", headers={"Refresh": f"0;url={target}"})
        else:
            self.location = url if kind == "document" else self.location
            await route.fulfill(status=result.status, headers=_for_browser(result), body=result.body)

    async def _fetch(self, kind: str, request: TabRequest) -> Response | NoPage:
        return await on_loop(self._crawl_loop, self._fetcher.fetch(kind, await _for_scrapy(request)))


async def _close(popup: Tab) -> None:
    with suppress(BrowserError):
        await popup.close()


async def _for_scrapy(request: TabRequest) -> Request:
    headers = {name: value for name, value in request.headers.items() if name not in _SET_BY_SCRAPY}
    # Scrapy has the cookies that the server set, and lacks those that scripts did.
    jar = await request.frame.page.context.cookies(request.url)
    return Request(
        normalised(request.url),
        method=request.method,
        headers=headers,
        body=request.post_data_buffer,
        cookies={cookie["name"]: cookie["value"] for cookie in jar if not cookie["httpOnly"]},
    )


def _for_browser(response: Response) -> dict[str, str]:
    headers = {name.decode("latin-1").lower(): values for name, values in response.headers.items()}
    return {
        name: (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
        for name, values in headers.items()
        if name not in _NO_LONGER_TRUE
    }
