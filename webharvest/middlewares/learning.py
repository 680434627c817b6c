"""The second stage: clustered pages go in, and their rows come out as soon as they are known to be right."""

import logging
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import DeferredLock

from webharvest.crawling.engine import outcome
from webharvest.crawling.engine.sharing import shared
from webharvest.crawling.fetching.responses import page_name, pages_of, redirect_status
from webharvest.crawling.harvest import Harvest
from webharvest.middlewares.conditional import STORED, validators_of
from webharvest.pipelines.clustering import ClusteringPipeline
from webharvest.pipelines.database import DatabasePipeline
from webharvest.rows import Row
from webharvest.run.checker import Checker
from webharvest.run.states import Clustered, Fetched, Recorded, Redirected, Refused, rows_of

logger = logging.getLogger(__name__)

_BATCH_PAGES = 50
_BATCH_CHARACTERS = 3_000_000
_BATCH_STATES = 5000
_BATCH_SECONDS = 1.0
_MANY_HELD = 2000
_WAITING = (
    "%d pages are stored, and give their rows when the crawl ends or is stopped, so that the rules fit them all. "
    "WEBHARVEST_LEARN_AFTER gives rows sooner."
)


class RuleLearningMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._has_backlog = False
        self._crawler = crawler
        self._harvest = Harvest.of(crawler)
        self._harvest.holder = self
        self._clustering = ClusteringPipeline.from_crawler(crawler)
        self._database = DatabasePipeline.from_crawler(crawler)
        self._batch: list[Clustered] = []
        self._characters = 0
        self._last_batch = time.monotonic()
        self._turn = DeferredLock()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return shared(crawler, cls, lambda: cls(crawler))

    @cached_property
    def checker(self) -> Checker:
        """Use it only in the harvest's thread."""
        return Checker(self._harvest.session, self._clustering.clusterer)

    @property
    def has_backlog(self) -> bool:
        """Not if a pipeline has swallowed rows: their pages would be released again for ever."""
        return self._has_backlog and not self._database.outbox.has_released_pages

    def process_spider_input(self, response: Response) -> None:
        """A site spider reports its own failures. Of another project's, the error statuses are what can be seen."""
        if self._harvest.is_guest and response.status >= 400 and response.request and response.request.method == "GET":
            self._database.enter([Refused(page_name(response.url), f"http_{response.status}", response.status)])

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        # The spider's own output comes first, so that a page is never done before its links are in the ledger.
        async for output in result:
            yield output
        if pages := pages_of(response):
            self._database.enter(_redirects(response, pages[0].name))
            facts = validators_of(response), STORED in response.flags, "partial" in response.flags
            self._batch += (self._clustering.process_item(Fetched(page, *facts)) for page in pages)
            self._characters += sum(len(page.html) for page in pages)
        if self._is_batch_due():
            for row in await self.advance():
                yield row
        elif self._turn.waiting:  # Scrapy starts no downloads while many responses wait, so parsed pages do not pile up
            async with self._alone():
                pass

    async def advance(self) -> list[Row]:
        """Check or hold the batch, and have a round if one is due. Returns the rows that are to go to the pipelines."""
        batch, self._batch, self._characters, self._last_batch = self._batch, [], 0, time.monotonic()
        self._crawler.stats.inc_value("webharvest/pages", len(batch))
        async with self._alone():
            rows = await self._pass_on(await self._harvest.work(lambda: self.checker.take(batch)))
            # Until then the last round's pages are held by the ledger's word, and would be released again.
            if not self._database.outbox.has_released_pages:
                rows += await self._pass_on(await self._harvest.work(self._round_if_due))
        return rows

    async def likely_records(self) -> list[str]:
        async with self._alone():
            return await self._harvest.work(lambda: self.checker.likely_records()) or []

    async def finish(self) -> list[Row]:
        """At the end: the rows of the pages that are still held. Ask again while there is a backlog."""
        was_stopped = not self._crawler.crawling or bool(outcome.errors(self._crawler))

        def last_round() -> Sequence[Recorded]:
            if (was_stopped and self.checker.awaits_examples) or not self._harvest.session.begin_round(final=True):
                return ()
            states = self.checker.settle(final=True)
            self._has_backlog = self.checker.has_backlog
            return states

        async with self._alone():
            self._has_backlog = False
            return await self._pass_on(await self._harvest.work(last_round))

    def _round_if_due(self) -> Sequence[Recorded]:
        session = self._harvest.session
        session.end_round()
        is_due = self.checker.is_round_due() and session.begin_round(final=False)
        return self.checker.settle(final=False) if is_due else ()

    async def _pass_on(self, states: Sequence[Recorded] | None) -> list[Row]:
        if states is None:
            return []
        stats = self._crawler.stats
        if stats.get_value("webharvest/held", 0) < _MANY_HELD <= self.checker.held:
            logger.info(_WAITING, self.checker.held)
        stats.set_value("webharvest/held", self.checker.held)
        stats.set_value("webharvest/templates", len(self.checker.trainer.model.studied))
        stats.inc_value("webharvest/rows", sum(len(rows_of(state)) for state in states))
        rows = self._database.enter(states)
        await self._database.commit()
        return rows

    def _is_batch_due(self) -> bool:
        is_large = len(self._batch) >= _BATCH_PAGES or self._characters >= _BATCH_CHARACTERS
        is_old = time.monotonic() - self._last_batch > _BATCH_SECONDS
        return is_large or is_old or len(self._database.outbox) >= _BATCH_STATES

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        await maybe_deferred_to_future(self._turn.acquire())
        try:
            yield
        finally:
            self._turn.release()


def _redirects(response: Response, name: str) -> Iterator[Redirected]:
    for url in map(page_name, response.meta.get("redirect_urls", ())):
        if url != name:
            yield Redirected(url, name, redirect_status(response.meta))
