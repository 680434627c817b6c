"""Whether a crawl failed, and why. Left to itself, Scrapy logs most failures with a traceback and exits 0."""

import asyncio
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.exceptions import CloseSpider, DontCloseSpider, IgnoreRequest, StopDownload
from scrapy.signalmanager import SignalManager
from scrapy.utils.asyncio import sleep
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from webharvest.crawling.engine import internals
from webharvest.crawling.engine.sharing import shared
from webharvest.errors import HarvestError

logger = logging.getLogger(__name__)

_FAILURES = "webharvest.middlewares.failures.FailureMiddleware"


class Postponement(HarvestError):
    """The site wants to be left alone for now. The run is sound, and is to be resumed."""


def run(process: CrawlerProcessBase, crawls: Mapping[Crawler, Mapping[str, Any]]) -> int:
    """Run each crawler, with its spider's arguments, to the end. Returns the exit status."""
    for crawler in crawls:
        _errors_of(crawler).has_runner = True
    tasks = {crawler: process.crawl(crawler, **arguments) for crawler, arguments in crawls.items()}
    process.start()
    for crawler, task in tasks.items():
        if isinstance(task, asyncio.Task) and task.done() and not task.cancelled() and (error := task.exception()):
            fail(crawler, error)
    return 1 if any(map(errors, crawls)) or internals.has_failed_to_start(process) else 0


def watch(crawler: Crawler) -> None:
    """From now on, an exception in any component fails the crawl. Call it while the settings can be changed."""
    _errors_of(crawler)
    crawler.settings["SPIDER_MIDDLEWARES_BASE"][_FAILURES] = 0


@contextmanager
def fatal(crawler: Crawler) -> Iterator[None]:
    """An exception in the block ends the crawl in good order."""
    try:
        yield
    except CloseSpider:
        raise
    except Exception as error:
        fail(crawler, error)
        if not isinstance(error, HarvestError):
            fail(crawler, HarvestError("The crawl cannot go on."))


def fail(crawler: Crawler, error: BaseException, stop: bool = True) -> None:
    """Make the process exit non-zero. A HarvestError is logged once and may stop the crawl; any other is a bug."""
    _errors_of(crawler).record(error, stop)
    if not isinstance(error, HarvestError):
        logger.error("Unexpected error", exc_info=error)


def postpone(crawler: Crawler, cause: str) -> None:
    """Stop the crawl with the reason `postponed` and a non-zero exit status."""
    if not any(isinstance(error, Postponement) for error in errors(crawler)):
        fail(crawler, Postponement(cause))


def stop(crawler: Crawler, reason: str) -> None:
    _errors_of(crawler).stop(reason)


def errors(crawler: Crawler) -> list[HarvestError]:
    return list(_errors_of(crawler).errors.values())


class _Errors:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.errors: dict[str, HarvestError] = {}
        self.has_runner = False
        self._stop: Deferred[None] | None = None
        crawler.signals = _WatchedSignals(self)
        for signal in (signals.spider_error, signals.item_error):
            crawler.signals.connect(self._raised, signal)
        crawler.signals.connect(self._engine_stopped, signals.engine_stopped)

    def record(self, error: BaseException, stop: bool = True) -> None:
        if not isinstance(error, HarvestError):
            # It may have cost one page only, so the crawl goes on.
            kind = type(error).__name__
            self.errors.setdefault(kind, HarvestError(f"Unexpected {kind}; the log has its traceback."))
        elif str(error) not in self.errors:
            self.errors[str(error)] = error
            logger.error("%s", error)
            if stop:
                self.stop("postponed" if isinstance(error, Postponement) else "failed")

    def stop(self, reason: str) -> None:
        if self.crawler.crawling and self._stop is None:
            self._stop = deferred_from_coro(self._close(reason))

    def _raised(self, failure: Failure) -> None:
        assert failure.value
        self.record(failure.value)

    async def _close(self, reason: str) -> None:
        while self.crawler.crawling and not self.crawler.engine.running:  # the components are still opening
            await sleep(0.01)
        if self.crawler.crawling and self.crawler.engine.spider:
            await self.crawler.engine.close_spider_async(reason=reason)

    def _engine_stopped(self) -> None:
        if self.errors and not self.has_runner:
            internals.mark_as_failed(self.crawler)


class _WatchedSignals(SignalManager):
    """Scrapy hands the exceptions of a signal's receivers to its sender, and no sender looks at them."""

    _REQUESTS = (CloseSpider, DontCloseSpider, IgnoreRequest, StopDownload)

    def __init__(self, outcome: _Errors) -> None:
        super().__init__(outcome.crawler)
        self._outcome = outcome

    def send_catch_log(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        return self._watched(super().send_catch_log(signal, **self._quietly(kwargs)))

    async def send_catch_log_async(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        return self._watched(await super().send_catch_log_async(signal, **self._quietly(kwargs)))

    def _quietly(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments | {"dont_log": (HarvestError, *self._REQUESTS)}

    def _watched(self, results: list[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
        for _, result in results:
            error = result.value if isinstance(result, Failure) else result
            if isinstance(error, Exception) and not isinstance(error, self._REQUESTS):
                self._outcome.record(error)
        return results


def _errors_of(crawler: Crawler) -> _Errors:
    return shared(crawler, _Errors, lambda: _Errors(crawler))
