"""Keeps the ledger of a site spider's URLs, and takes an unfinished run up where it stopped."""

import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, NotConfigured
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread

from webharvest.crawling.harvest import Harvest
from webharvest.crawling.signals import page_failed, page_moved
from webharvest.crawling.urls import origin_of
from webharvest.run.ending import Ending
from webharvest.run.job import Failure
from webharvest.spiders.site import SiteSpider

logger = logging.getLogger(__name__)

_CHOSEN_BOUNDS = {"depth_limit", "max_pages", "start", "stopped"}


class LedgerMiddleware:
    def __init__(self, harvest: Harvest, spider: SiteSpider) -> None:
        self._harvest = harvest
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SiteSpider):
            raise NotConfigured
        middleware = cls(Harvest.of(crawler), crawler.spider)
        crawler.signals.connect(middleware._failed, page_failed)
        crawler.signals.connect(middleware._moved, page_moved)
        crawler.signals.connect(middleware._idle, signals.spider_idle)
        return middleware

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        session, frontier = self._harvest.session, self._spider.frontier
        finished, unfinished = await run_in_thread(session.progress) if session.is_resumed else ([], [])
        if session.is_resumed:
            logger.info("Resuming run %d: %d pages are done, %d wait.", session.run.id, len(finished), len(unfinished))
        for url in finished:
            frontier.add(url)
        done = {example.page for example in session.job.teaching.examples}.intersection(finished)
        async for output in start:
            if not (isinstance(output, Request) and output.url in done):
                yield self._entered(output)
        for entry in unfinished:
            if entry.url not in frontier:
                yield self._spider.request_for(entry.url, entry.depth)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in result:
            yield self._entered(output)

    def _idle(self) -> None:
        if self._call_the_roll(self._spider.coverage.gaps):
            raise DontCloseSpider

    def _call_the_roll(self, gaps: set[str]) -> bool:
        """A crawl with gaps cannot tell that a record is unlisted. The record's page can still say that it is gone.

        Returns whether any page is asked for.
        """
        spider, frontier = self._spider, self._spider.frontier
        if not spider.covers_site or not gaps or gaps & _CHOSEN_BOUNDS or self._harvest.has_given_up:
            return False
        missed = self._harvest.session.missed(Ending(gaps=gaps), self._harvest.batch.failures)
        wanted = (url for url in missed if frontier.scope.owns(origin_of(url)) and frontier.scope.wants(url))
        urls = [url for url in wanted if url not in frontier]
        for url in urls:
            spider.crawler.engine.crawl(self._entered(spider.request_for(url)))
        return bool(urls)

    def _entered(self, output: Any) -> Any:
        if isinstance(output, Request) and output.callback == self._spider.parse:
            self._harvest.batch.links[output.url] = output.meta.get("depth", 0)
        return output

    def _failed(self, url: str, cause: str, status: int | None) -> None:
        self._harvest.batch.failures[url] = Failure(cause, status)

    def _moved(self, url: str, target: str) -> None:
        self._harvest.batch.redirects[url] = target
