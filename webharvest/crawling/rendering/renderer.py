"""One page's way through the browser: load, scroll and click within the site file's bounds, and hand back the views."""

import logging

from playwright.async_api import Error as BrowserError
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from webharvest.crawling.engine.internals import is_stopping
from webharvest.crawling.fetching.failures import NoPage, Postponed
from webharvest.crawling.fetching.responses import encoding_of, pages_of
from webharvest.crawling.rendering.access import CODE, Access
from webharvest.crawling.rendering.browser import Browser
from webharvest.crawling.rendering.fetcher import Fetcher
from webharvest.crawling.rendering.relay import Relay
from webharvest.crawling.rendering.steps import TabReader
from webharvest.crawling.spider import BaseSiteSpider

logger = logging.getLogger(__name__)

_UTF8 = {"Content-Type": "text/html; charset=utf-8"}
# The crawler's own doing. The others are the site's or the network's.
_REFUSALS = ("other_host", "redirect_denied", "redirect_off_site", "robots")
_NOTES = {
    "clicks": "Stopped at the limit on clicks (render.clicks), with more to see on %s",
    "scrolls": "Stopped at the limit on scrolls (render.scrolls) while they still brought more on %s",
    "wait_for": "Nothing matched render.wait_for on %s; such pages are read as they are.",
    "other_host": "Not fetching from other hosts, such as %s. To allow one, add it to WEBHARVEST_RENDER_HOSTS.",
}


class Renderer:
    def __init__(self, crawler: Crawler, spider: BaseSiteSpider) -> None:
        self._crawler = crawler
        self._spider = spider
        assert self._spider.site.render
        self._render = self._spider.site.render
        self._wait = crawler.settings.getfloat("WEBHARVEST_RENDER_WAIT")
        self._access = Access(self._spider.frontier, crawler.settings.getlist("WEBHARVEST_RENDER_HOSTS"))
        self._fetcher = Fetcher(crawler, self._access)
        self._browser = Browser(crawler)

    async def render(self, request: Request, response: Response) -> Response:
        """The first view. The others go into the request's meta as `snapshots`, and `cut_short` says why any lack."""
        relay = Relay(self._fetcher, _decodable(response))
        try:
            async with self._browser.tab(response.url, relay) as tab:
                reader = TabReader(tab, relay, self._render, self._wait)
                await self._load(reader, relay)
                url = relay.location
                if shortfall := await self._read_on(reader, relay):
                    self._spider.coverage.gaps.add(shortfall.cause)
                    request.meta["cut_short"] = shortfall
        except (BrowserError, TimeoutError) as error:
            raise (Postponed() if is_stopping(self._crawler) else _browser_failure(error)) from None
        first, *later = reader.views
        named = ((f"{view.url}#page={number}", view.html) for number, view in enumerate(later, start=2))
        request.meta["snapshots"] = list(named)
        return HtmlResponse(url, headers=_UTF8, body=first.html.encode(errors="replace"), flags=["rendered"])

    async def close(self) -> None:
        await self._browser.close()

    async def _load(self, reader: TabReader, relay: Relay) -> None:
        """A page that lacks some of its data fails, so that nulls do not take the place of stored values."""
        await self._browser.do(reader.load())
        if is_stopping(self._crawler) and relay.failures:
            raise Postponed
        failure, ready = self._failure(relay), reader.views[0].ready
        if failure and (not ready or (not self._render.wait_for and failure.cause not in _REFUSALS)):
            raise failure
        if not ready:
            self._note("wait_for", relay.location)

    async def _read_on(self, reader: TabReader, relay: Relay) -> NoPage | None:
        """Scroll and click to the end. Returns what came in the way, if anything did."""
        shortfall = None
        try:
            for clicks_left in range(self._render.clicks, -1, -1):
                shortfall = await self._scroll(reader, relay) or shortfall
                button = await self._browser.do(reader.button())
                if button is None:
                    break
                if is_stopping(self._crawler):
                    return NoPage("stopped")
                if not clicks_left:
                    return self._note("clicks", relay.location)
                address = reader.views[-1].url
                is_new = await self._browser.do(reader.click(button))
                failure = self._failure(relay)
                if not (is_new and reader.views[-1].ready):
                    return failure or (NoPage("wait_for") if is_new else shortfall)
                if failure and failure.cause not in _REFUSALS:
                    shortfall = failure
                if self._is_crawled_anyway(reader.views[-1].url, address):
                    break
        except (BrowserError, TimeoutError, NoPage) as error:  # the views so far are good
            shortfall = error if isinstance(error, NoPage) else _browser_failure(error)
            self._spider.coverage.failed(shortfall.cause, relay.location, shortfall.detail)
        return shortfall

    async def _scroll(self, reader: TabReader, relay: Relay) -> NoPage | None:
        for _ in range(self._render.scrolls):
            if is_stopping(self._crawler):
                return NoPage("stopped")
            grew, failure = await self._browser.do(reader.scroll()), self._failure(relay)
            if not grew:
                return failure
        return self._note("scrolls", relay.location) if self._render.scrolls else None

    def _is_crawled_anyway(self, url: str, before: str) -> bool:
        """A pager may give each page an address. Were each to click through all the rest, the work would square."""
        known = url != before and url in self._spider.frontier
        self._spider.frontier.add(url)
        return known

    def _failure(self, relay: Relay) -> NoPage | None:
        """Count the requests of the last step that failed, and give the first that may have cost records."""
        costly = []
        for kind, url, failure in relay.failures:
            if failure.cause == "other_host":
                self._note("other_host", url)
            elif kind in CODE and not self._access.is_own(url):
                self._crawler.stats.inc_value("webharvest/render/foreign_script_failed")
                logger.debug("Not loaded (%s): %.300s", failure.cause, url)
            else:
                self._spider.coverage.failed(failure.cause, url, failure.detail)
                costly.append(NoPage(failure.cause, f"the page needs {url}, and {failure.detail or failure.cause}"))
        return next(iter(costly), None)

    def _note(self, cause: str, url: str) -> NoPage:
        name = f"webharvest/render/{cause}"
        self._crawler.stats.inc_value(name)
        if self._crawler.stats.get_value(name) == 1:
            logger.warning(_NOTES[cause], url[:300])
        return NoPage(cause)


def _decodable(response: Response) -> Response:
    """Unless the page declares another encoding, the browser gets the text as the crawl read it."""
    if encoding_of(response) != "utf-8":
        return response
    headers = response.headers.copy()
    headers.update(_UTF8)
    return response.replace(headers=headers, body=pages_of(response)[0].html.encode(errors="replace"))


def _browser_failure(error: Exception) -> NoPage:
    return NoPage("browser", str(error).partition("\n")[0] or "the page's scripts do not end")
