"""Keeps the ledger of a site spider's URLs, and takes an unfinished run up where it stopped."""

import logging
from collections.abc import AsyncIterator, Collection
from itertools import chain
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, NotConfigured
from scrapy.http import Response
from scrapy.utils.asyncio import run_in_thread

from webharvest.crawling.engine import outcome
from webharvest.crawling.fetching.tokens import needs_link_token
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.crawling.harvest import Harvest
from webharvest.crawling.signals import page_failed, page_moved
from webharvest.pipelines.database import DatabasePipeline
from webharvest.run.states import Queued, Redirected, Refused
from webharvest.spiders.site import SiteSpider
from webharvest.store.ledger import UNLINKED

logger = logging.getLogger(__name__)

_CHOSEN_BOUNDS = {"depth_limit", "max_pages", "start", "stopped"}


class LedgerMiddleware:
    def __init__(self, harvest: Harvest, database: DatabasePipeline, spider: SiteSpider) -> None:
        self._harvest = harvest
        self._database = database
        self._spider = spider
        self._has_asked_unseen = self._is_taken_up = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SiteSpider):
            raise NotConfigured
        middleware = cls(Harvest.of(crawler), DatabasePipeline.from_crawler(crawler), crawler.spider)
        crawler.signals.connect(middleware._failed, page_failed)
        crawler.signals.connect(middleware._moved, page_moved)
        crawler.signals.connect(middleware._idle, signals.spider_idle)
        return middleware

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        session, frontier = self._harvest.session, self._spider.frontier
        finished, unfinished = await run_in_thread(session.progress) if session.is_resumed else ([], [])
        if any(map(needs_link_token, chain(finished, (entry.url for entry in unfinished)))):
            logger.info("Run %d starts over, since the tokens in the site's links are not kept.", session.run.id)
            finished, unfinished = [], []
        elif session.is_resumed:
            self._is_taken_up = True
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
        if not self._has_asked_unseen and self._ask_unseen(self._spider.coverage.gaps):
            raise DontCloseSpider

    def _ask_unseen(self, gaps: Collection[str]) -> bool:
        """That no list has led to a record is only a reason to ask its page. Returns whether any page is asked for."""
        spider, frontier = self._spider, self._spider.frontier
        self._has_asked_unseen = True
        if not spider.covers_site or not _CHOSEN_BOUNDS.isdisjoint(gaps) or outcome.errors(spider.crawler):
            return False
        urls = dict.fromkeys(url for url in self._harvest.session.pages_of_unseen_rows() if self._is_unasked(url))
        for url in urls:
            if normalised(url) not in frontier:
                request = spider.request_for(url, UNLINKED).replace(dont_filter=not self._harvest.session.job.shared)
                spider.crawler.engine.crawl(self._entered(request))
        return bool(urls)

    def _is_unasked(self, url: str) -> bool:
        frontier = self._spider.frontier
        try:
            url = normalised(url)
        except ValueError:
            return False
        is_wanted = frontier.scope.owns(origin_of(url)) and frontier.scope.wants(url)
        return is_wanted and url not in frontier and not frontier.traps.refusal(url)

    def _entered(self, output: Any) -> Any:
        if isinstance(output, Request) and output.callback == self._spider.parse:
            self._database.enter([Queued(output.url, output.meta.get("depth", 0))])
        return output

    def _failed(self, url: str, cause: str, status: int | None) -> None:
        self._database.enter([Refused(url, cause, status)])

    def _moved(self, url: str, target: str, status: int) -> None:
        self._database.enter([Redirected(url, target, status)])
