"""Joins a crawl to its run: the database, the session, and the thread in which the stages use them.

No download thus times out over learning or writing.
"""

import logging
from collections.abc import Callable
from typing import Protocol, Self, TypeVar

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call, run_in_thread
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import DeferredLock

from webharvest.alerts import Alerter
from webharvest.crawling.engine import outcome
from webharvest.crawling.engine.internals import is_stopping
from webharvest.crawling.engine.sharing import find, shared
from webharvest.crawling.jobs import anchored, database_url, job_of, site_of
from webharvest.crawling.spider import BaseSiteSpider
from webharvest.errors import HarvestError
from webharvest.rows import Row
from webharvest.run.causes import CHOSEN_PAGES
from webharvest.run.events import Failed
from webharvest.run.session import Session
from webharvest.run.stats import RunStats
from webharvest.run.summary import Summary
from webharvest.run.workers import SharedSession
from webharvest.store.database import PATIENCE, Database, DatabaseFailed

T = TypeVar("T")

logger = logging.getLogger(__name__)

_LEFT_OUT = "webharvest/left_out/"
_UNPARSED = "webharvest/unparsed/"
_STOP_CHECK = 1  # seconds
_RESUMABLE = (DatabaseFailed, outcome.Postponement)


class RowHolder(Protocol):
    """The stage that holds rows back until they are known to be right."""

    @property
    def has_backlog(self) -> bool: ...

    async def likely_records(self) -> list[str]: ...

    async def advance(self) -> list[Row]: ...

    async def finish(self) -> list[Row]: ...


class Harvest:
    database: Database
    session: Session
    holder: RowHolder

    def __init__(self, crawler: Crawler) -> None:
        self.summary: Summary | None = None
        self.has_given_up = False
        self.is_guest = not isinstance(crawler.spider, BaseSiteSpider)
        self._crawler = crawler
        self._turn = DeferredLock()
        self.is_open = False
        self._alerter: Alerter | None = None
        self._first_url: str | None = None
        self._watch = create_looping_call(self._look_for_stop)
        self._is_looking = False
        crawler.signals.connect(self._scheduled, signals.request_scheduled)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        return shared(crawler, cls, lambda: cls(crawler))

    @classmethod
    def find(cls, crawler: Crawler) -> Self | None:
        return find(crawler, cls)

    async def open(self) -> None:
        """A site file whose examples are relative to nothing waits for the spider's first request."""
        assert self._crawler.spider
        spider, settings = self._crawler.spider, self._crawler.settings
        site = spider.site if isinstance(spider, BaseSiteSpider) else anchored(site_of(spider), self._first_url)
        if site is None or outcome.errors(self._crawler):
            return
        job = job_of(spider, site, settings)
        self._alerter = job.alerter
        patience = settings.getfloat("WEBHARVEST_DB_WAIT", PATIENCE)
        self.database = await run_in_thread(Database, database_url(settings), patience=patience)
        self.session = await run_in_thread(SharedSession if job.shared else Session, self.database, job)
        self.is_open = True
        self._watch.start(_STOP_CHECK, now=False)

    async def work(self, work: Callable[[], T]) -> T | None:
        """Use the session, in a thread and one caller at a time. None if it is of no use."""
        await maybe_deferred_to_future(self._turn.acquire())
        try:
            if not self.is_open and not self.has_given_up and self._first_url:
                await self.open()
            return await run_in_thread(work) if self.is_open and not self.has_given_up else None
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

    def count_unparsed(self, field: str) -> None:
        self._crawler.stats.inc_value(_UNPARSED + field)

    def stats(self, reason: str = "finished") -> RunStats:
        """What only the crawler can tell of the run."""
        spider, stats = self._crawler.spider, self._crawler.stats.get_stats()
        gaps = set() if reason == "finished" else {reason}
        if isinstance(spider, BaseSiteSpider) and spider.site.follow:
            # A request that was put off stays queued, but a browser that was stopped has cut its page short.
            is_cut = spider.site.render and spider.site.render.turns_pages
            gaps |= spider.coverage.gaps - (set() if is_cut else {"stopped"})
        if not (isinstance(spider, BaseSiteSpider) and spider.covers_site):
            gaps.add(CHOSEN_PAGES)
        left_out, unparsed = (
            {name.removeprefix(group): count for name, count in stats.items() if name.startswith(group)}
            for group in (_LEFT_OUT, _UNPARSED)
        )
        errors = [Failed(str(error)) for error in outcome.errors(self._crawler) if not isinstance(error, _RESUMABLE)]
        return RunStats(frozenset(gaps), left_out, unparsed, errors)

    def _scheduled(self, request: Request) -> None:
        self._first_url = request.url
        self._crawler.signals.disconnect(self._scheduled, signals.request_scheduled)

    def _look_for_stop(self) -> None:
        if not self._is_looking and not is_stopping(self._crawler):
            self._is_looking = True
            deferred_from_coro(self._stop_if_asked())

    async def _stop_if_asked(self) -> None:
        if await self.work(self.session.is_asked_to_stop) and not is_stopping(self._crawler):
            logger.info("Stopping, as was asked in the app.")
            outcome.stop(self._crawler, "shutdown")
        self._is_looking = False

    async def _close(self, reason: str) -> None:
        if self._watch.running:
            self._watch.stop()
        if self.is_open:
            with outcome.fatal(self._crawler):
                await self._end(reason)
        # A run that has ended as failed has told so itself.
        errors = outcome.errors(self._crawler)
        untold = [str(error) for error in errors if isinstance(error, _RESUMABLE) or not self.is_open]
        if self._alerter and untold:
            for trouble in await run_in_thread(self._alerter.tell_failure, untold):
                logger.warning("%s", trouble)

    async def _end(self, reason: str) -> None:
        with self.database:
            if any(isinstance(error, DatabaseFailed) for error in outcome.errors(self._crawler)):
                self.session.abandon()
                return
            self.summary = await run_in_thread(
                self.session.end, self.stats(reason), reason in ("shutdown", "postponed")
            )
        if self.summary:
            for line in self.summary.lines():
                logger.info("%s", line)
            if self.summary.tables:
                logger.info("The rows are in %s.", self.database.safe_url)
            for message in self.summary.errors:
                outcome.fail(self._crawler, HarvestError(message))
