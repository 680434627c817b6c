"""Whether a crawl failed, and why. Left to itself, Scrapy logs most failures with a traceback and exits 0."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.utils.asyncio import sleep
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from webharvest.errors import HarvestError

logger = logging.getLogger(__name__)

# Where Scrapy reports the exceptions that it swallows. Those raised as a crawl closes appear nowhere else.
_SCRAPY_LOGGERS = ("scrapy.core.engine", "scrapy.core.scraper", "scrapy.utils.signal", "asyncio")


class Postponement(HarvestError):
    """The site wants to be left alone for now. The run is sound, and is to be resumed."""


def run(process: CrawlerProcessBase, crawls: Mapping[Crawler, Mapping[str, Any]]) -> int:
    """Run each crawler, with its spider's arguments, to the end. Returns the exit status."""
    for crawler in crawls:
        _outcome_of(crawler).has_runner = True
    tasks = {crawler: process.crawl(crawler, **arguments) for crawler, arguments in crawls.items()}
    process.start()
    for crawler, task in tasks.items():
        if isinstance(task, asyncio.Task) and task.done() and not task.cancelled() and (error := task.exception()):
            fail(crawler, error)
    return 1 if any(map(errors, crawls)) or process.bootstrap_failed else 0


def watch(crawler: Crawler) -> None:
    """From now on, an exception in any component fails the crawl. `run` and `fail` imply this."""
    _outcome_of(crawler)


def fail(crawler: Crawler, error: BaseException, stop: bool = True) -> None:
    """Make the process exit non-zero. A HarvestError is logged once and may stop the crawl; any other is a bug."""
    _outcome_of(crawler).record(error, stop)
    if not isinstance(error, HarvestError):
        logger.error("Unexpected error", exc_info=error)


def postpone(crawler: Crawler, cause: str) -> None:
    """Stop the crawl with the reason `postponed` and a non-zero exit status."""
    if not any(isinstance(error, Postponement) for error in errors(crawler)):
        fail(crawler, Postponement(cause))


def errors(crawler: Crawler) -> list[HarvestError]:
    return list(_outcome_of(crawler).errors.values())


def is_stopping(crawler: Crawler) -> bool:
    """Whether a signal, a limit or a failure is ending the crawl. Scrapy has no public word for this."""
    slot = crawler.engine._slot
    return not crawler.crawling or slot is None or slot.closing is not None


class _Outcome(logging.Filter):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        self.crawler = crawler
        self.errors: dict[str, HarvestError] = {}
        self.has_runner = False
        self._stop: Deferred[None] | None = None
        for name in _SCRAPY_LOGGERS:
            logging.getLogger(name).addFilter(self)
        crawler.signals.connect(self._engine_stopped, signals.engine_stopped)

    def record(self, error: BaseException, stop: bool = True) -> None:
        if not isinstance(error, HarvestError):
            # It may have cost one page only, so the crawl goes on.
            kind = type(error).__name__
            self.errors.setdefault(kind, HarvestError(f"Unexpected {kind}; the log has its traceback."))
        elif str(error) not in self.errors:
            self.errors[str(error)] = error
            logger.error("%s", error)
            if stop and self.crawler.crawling and self._stop is None:
                self._stop = deferred_from_coro(
                    self._close("postponed" if isinstance(error, Postponement) else "failed")
                )

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        spider = getattr(record, "spider", None)
        if error is None or spider not in (None, self.crawler.spider):
            return True
        if isinstance(error, HarvestError):
            self.record(error)
            return False
        if self._is_aborting():
            return False  # an echo of the error that kept the crawl from opening: Scrapy closes it all the same
        if record.name != "asyncio" and not str(record.msg).startswith("Error downloading"):
            self.record(error)
        return True

    def _is_aborting(self) -> bool:
        engine = self.crawler._engine
        return not self.crawler.crawling and engine is not None and engine.start_time is None

    async def _close(self, reason: str) -> None:
        while self.crawler.crawling and not self.crawler.engine.running:  # the components are still opening
            await sleep(0.01)
        if self.crawler.crawling and self.crawler.engine.spider:
            await self.crawler.engine.close_spider_async(reason=reason)

    def _engine_stopped(self) -> None:
        for name in _SCRAPY_LOGGERS:
            logging.getLogger(name).removeFilter(self)
        if self.errors and not self.has_runner:
            # Another project's own `scrapy crawl` exits non-zero on one sign alone: a crawler left with no spider.
            self.crawler.spider = None


def _outcome_of(crawler: Crawler) -> _Outcome:
    # Kept on the crawler, since it is needed before extensions are built and after they are gone.
    if "webharvest_outcome" not in vars(crawler):
        vars(crawler)["webharvest_outcome"] = _Outcome(crawler)
    outcome: _Outcome = vars(crawler)["webharvest_outcome"]
    return outcome
