"""Cuts a crawl down to its example pages and a few more, and keeps them in memory in place of harvesting them."""

from collections.abc import AsyncIterator
from typing import Any, ClassVar, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings

from webharvest.crawling.engine import outcome
from webharvest.crawling.fetching.responses import pages_of
from webharvest.crawling.fetching.urls import named
from webharvest.crawling.frontier.sampling import next_links
from webharvest.crawling.jobs import site_of
from webharvest.crawling.signals import page_failed
from webharvest.document.page import Page
from webharvest.spiders.site import SiteSpider

PAGES_SETTING = "WEBHARVEST_SAMPLE_PAGES"
_CANDIDATES = 2000  # for each page
_AT_ONCE = 3


class Sampling:
    """Holds back every request but the examples', and lets a few go whenever the crawl falls idle."""

    def __init__(self, crawler: Crawler, more: int) -> None:
        assert crawler.spider
        self.site = site_of(crawler.spider)
        self.pages: dict[str, Page] = {}
        self.redirects: dict[str, str] = {}
        self.failures: dict[str, str] = {}
        """The cause, by the URL that was asked for."""
        self._crawler = crawler
        self._more = more
        self._examples = [named(url) for url in self.site.example_urls]
        self._start: Request | None = None
        self._candidates: dict[str, Request] = {}
        self._chosen: list[str] = []
        crawler.signals.connect(self._idle, signals.spider_idle)
        crawler.signals.connect(self._page_failed, page_failed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, crawler.settings.getint(PAGES_SETTING))

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        sampling = crawler.get_spider_middleware(cls)
        assert sampling
        return sampling

    def name_of(self, url: str) -> str:
        """That of the page which the URL has led to."""
        return self.redirects.get(url := named(self.site.tokens.hide_in(url)), url)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider = self._crawler.spider
        if isinstance(spider, SiteSpider) and spider.searches:  # a search would leave them for its end
            for url in self._examples:
                yield spider.request_for(url)
        async for request in start:
            if not isinstance(request, Request) or request.url in self._examples:
                yield request
            elif self._start is None:
                self._start = request
            else:
                self._hold(request)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        self.pages |= {page.name: page for page in pages_of(response)}
        self.redirects |= dict.fromkeys(response.meta.get("redirect_urls", ()), response.url)
        self._crawler.stats.set_value("webharvest/pages", len(self.pages))
        async for output in result:
            if isinstance(output, Request):
                self._hold(output)
            else:
                yield output

    def _hold(self, request: Request) -> None:
        if len(self._candidates) < _CANDIDATES * (1 + len(self.pages)):
            self._candidates.setdefault(request.url, request)

    def _idle(self) -> None:
        if self._fetch_another(self._more):
            raise DontCloseSpider

    def _fetch_another(self, more: int) -> bool:
        """False if there are `more` pages besides the examples, or if no more can be had."""
        tries = 2 * more if self.site.follow else more  # a link may be dead or forbidden
        examples = [name for name in map(self.name_of, self._examples) if name in self.pages]
        lacking = min(more - len(self.pages.keys() - examples), tries - len(self._chosen))
        cannot_learn = len(examples) < len(self._examples) and not self.site.rules_path
        if lacking <= 0 or cannot_learn or not (self._start or self._candidates):
            return False
        # The start page comes first: it leads to more records, and shows what a page without one looks like.
        requests, self._start = [self._start] if self._start else [], None
        if not requests:
            example = examples[len(self._chosen) % len(examples)] if examples else None
            urls = next_links(self._candidates, self._chosen, self.failures, example, min(lacking, _AT_ONCE))
            requests = list(map(self._candidates.pop, urls))
        for request in requests:
            self._chosen.append(request.url)
            self._crawler.engine.crawl(request)
        return True

    def _page_failed(self, url: str, cause: str) -> None:
        self.failures[url] = cause


class SamplingAddon:
    """Takes the place of the add-on that harvests."""

    middleware: ClassVar[type[Sampling]] = Sampling

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        outcome.watch(crawler)
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        settings["SPIDER_MIDDLEWARES_BASE"][self.middleware] = 40
        spider = self._crawler.spider
        if isinstance(spider, SiteSpider) and (render := spider.site.render):
            clicks = min(render.clicks, max(settings.getint(PAGES_SETTING) - 1, 0))
            spider.site = spider.site.model_copy(update={"render": render.model_copy(update={"clicks": clicks})})
