"""Joins a crawl to its harvest. The components gather a batch here, and a thread works through it.

No download thus times out over learning or writing, and a batch is one transaction.
"""

import logging
import time
from collections.abc import Callable
from typing import Any, Self, TypeVar

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import DeferredLock

from webharvest.crawling import outcome
from webharvest.crawling.jobs import anchored, database_url, job_of, site_of
from webharvest.errors import HarvestError
from webharvest.pipelines.clustering import ClusteringPipeline
from webharvest.rows import Row
from webharvest.run.crew import SharedSession
from webharvest.run.ending import Ending
from webharvest.run.job import Batch
from webharvest.run.session import Session
from webharvest.run.summary import Summary
from webharvest.spiders.site import SiteSpider
from webharvest.store.database import PATIENCE, Database, DatabaseFailed

T = TypeVar("T")

logger = logging.getLogger(__name__)

_BATCH_PAGES = 50
_BATCH_CHARACTERS = 3_000_000
_BATCH_LINKS = 5000
_BATCH_SECONDS = 1.0
_LEFT_OUT = "webharvest/left_out/"
_RESUMABLE = (DatabaseFailed, outcome.Postponement)


class Harvest:
    database: Database
    session: Session

    def __init__(self, crawler: Crawler) -> None:
        self.batch = Batch()
        self.clustering = ClusteringPipeline.from_crawler(crawler)
        self.summary: Summary | None = None
        self.has_given_up = False
        self.is_guest = not isinstance(crawler.spider, SiteSpider)
        self._crawler = crawler
        # Another project's pipelines and feeds expect its own items, so there rows go straight to the database.
        self._yields_rows = crawler.settings.getbool("WEBHARVEST_YIELD_ROWS", not self.is_guest)
        self._turn = DeferredLock()
        self._last_batch = time.monotonic()
        self._is_open = False
        self._first_url: str | None = None
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(self._item_finished, signal)
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        """One for each crawl, made by whichever component asks first."""
        harvest = vars(crawler)["webharvest_harvest"] = cls.find(crawler) or cls(crawler)
        return harvest

    @classmethod
    def find(cls, crawler: Crawler) -> Self | None:
        return vars(crawler).get("webharvest_harvest")

    async def open(self) -> None:
        """A site file whose examples are relative to nothing waits for the spider's first request."""
        assert self._crawler.spider
        spider, settings = self._crawler.spider, self._crawler.settings
        site = spider.site if isinstance(spider, SiteSpider) else anchored(site_of(spider), self._first_url)
        if site is None:
            return
        job = job_of(spider, site, settings, self.clustering.measure)
        patience = settings.getfloat("WEBHARVEST_DB_WAIT", PATIENCE)
        self.database = await run_in_thread(Database, database_url(settings), patience=patience)
        self.session = await run_in_thread(SharedSession if job.shared else Session, self.database, job)
        self._is_open = True

    async def rows_due(self) -> list[Row]:
        """The rows that are ready, if the batch has grown large or old enough to be worked through."""
        visits = self.batch.visits
        is_large = len(visits) >= _BATCH_PAGES or sum(len(visit.page.html) for visit in visits) >= _BATCH_CHARACTERS
        if is_large or len(self.batch.links) >= _BATCH_LINKS or time.monotonic() - self._last_batch > _BATCH_SECONDS:
            return await self.flush()
        if self._turn.waiting:  # Scrapy starts no downloads while many responses wait, so parsed pages do not pile up
            await maybe_deferred_to_future(self._turn.acquire())
            self._turn.release()
        return []

    async def flush(self) -> list[Row]:
        batch, self.batch, self._last_batch = self.batch, Batch(), time.monotonic()
        self._crawler.stats.inc_value("webharvest/pages", len(batch.visits))
        so_far = self._ending()
        return self._sent_on(await self.work(lambda: self.session.take(batch, so_far)))

    async def held_rows(self) -> list[Row]:
        was_stopped = not self._crawler.crawling or bool(outcome.errors(self._crawler))
        return self._sent_on(await self.work(lambda: self.session.release(was_stopped)))

    async def work(self, work: Callable[[], T]) -> T | None:
        """Use the session, in a thread and one caller at a time. None if it is of no use."""
        await maybe_deferred_to_future(self._turn.acquire())
        try:
            if not self._is_open and not self.has_given_up and self._first_url:
                await self.open()
            return await run_in_thread(work) if self._is_open and not self.has_given_up else None
        except Exception as error:
            self.give_up(error)
            return None
        finally:
            self._turn.release()

    def give_up(self, error: Exception) -> None:
        """Another project's spider goes on, for the sake of its own items."""
        self.has_given_up = True
        outcome.fail(self._crawler, error, stop=not self.is_guest)
        if not isinstance(error, HarvestError):
            outcome.fail(self._crawler, HarvestError("The harvest cannot go on."), stop=not self.is_guest)

    def _sent_on(self, rows: list[Row] | None) -> list[Row]:
        """The rows that are to pass through the pipelines. Any others go straight into the next batch."""
        if rows is None:
            return []
        harvester, stats = self.session.harvester, self._crawler.stats
        stats.set_value("webharvest/held", harvester.held)
        stats.set_value("webharvest/templates", len(harvester.model.studied))
        stats.inc_value("webharvest/rows", len(rows))
        if self._yields_rows:
            return rows
        self.batch.rows += rows
        self.batch.returned.update(str(row["_page"]) for row in rows)
        return []

    def _scheduled(self, request: Request) -> None:
        self._first_url = request.url
        self._crawler.signals.disconnect(self._scheduled, signals.request_scheduled)

    def _item_finished(self, item: Any) -> None:
        if self._yields_rows and isinstance(item, dict) and "_page" in item:
            self.batch.returned[item["_page"]] += 1

    async def _close(self, reason: str) -> None:
        if not self._is_open:
            return
        with self.database:
            if any(isinstance(error, DatabaseFailed) for error in outcome.errors(self._crawler)):
                self.session.abandon()
                return
            self.summary = await run_in_thread(self.session.end, self._ending(reason))
        if self.summary:
            for line in self.summary.lines():
                logger.info("%s", line)
            if self.summary.tables:
                logger.info("The rows are in %s.", self.database.safe_url)
            for message in self.summary.errors:
                outcome.fail(self._crawler, HarvestError(message))

    def _ending(self, reason: str = "finished") -> Ending:
        spider, stats = self._crawler.spider, self._crawler.stats.get_stats()
        gaps = set() if reason == "finished" else {reason}
        if isinstance(spider, SiteSpider) and spider.covers_site:
            # A request that was put off stays queued, but a browser that was stopped has cut its page short.
            gaps |= spider.coverage.gaps - (set() if spider.site.render else {"stopped"})
        else:
            gaps.add("chosen_pages")
        return Ending(
            interrupted=reason in ("shutdown", "postponed"),
            gaps=gaps,
            errors=[str(error) for error in outcome.errors(self._crawler) if not isinstance(error, _RESUMABLE)],
            left_out={name.removeprefix(_LEFT_OUT): n for name, n in stats.items() if name.startswith(_LEFT_OUT)},
        )
