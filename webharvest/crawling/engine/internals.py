"""Every use of what Scrapy does not make public. Its tests say which of them a new release has broken.

Scrapy has no public way to release items as a crawl closes, to wake its engine, to tell that it is stopping, to take
back the requests that wait in its downloader, to change a request in place, or to have a failed crawl exit non-zero.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.commands import BaseRunSpiderCommand
from scrapy.core.downloader import Slot
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.extensions import throttle
from scrapy.http import Response
from twisted.internet.defer import Deferred


def is_stopping(crawler: Crawler) -> bool:
    """Whether a signal, a limit or a failure is ending the crawl."""
    slot = crawler.engine._slot
    return not crawler.crawling or slot is None or slot.closing is not None


def wake(crawler: Crawler) -> None:
    """An idle engine would sleep until its next heartbeat."""
    if not is_stopping(crawler) and crawler.engine._slot:
        crawler.engine._slot.nextcall.schedule()


def item_processor(crawler: Crawler) -> object:
    return crawler.engine.scraper.itemproc


async def process_item(crawler: Crawler, item: Any) -> None:
    """Through the pipelines and into the feeds, though no response has brought it."""
    await crawler.engine.scraper.start_itemproc_async(item, response=None)


@contextmanager
def pipelines_kept_open(crawler: Crawler) -> Iterator[None]:
    """The block counts as an item under way, which a crawl that is stopped waits for."""
    scraper = crawler.engine.scraper
    assert scraper.slot
    scraper.slot.itemproc_size += 1
    try:
        yield
    finally:
        scraper.slot.itemproc_size -= 1
        if scraper.slot.closing and not scraper.slot.closing.called:
            scraper._check_if_closing()  # which Scrapy does only after a response


def rewrite(request: Request, url: str, body: bytes | None = None) -> None:
    """A new request would go through the scheduler again."""
    request._set_url(url)
    if body is not None:
        request._set_body(body)


class Download(NamedTuple):
    """A request that has passed the middlewares, and who waits for its answer."""

    request: Request
    answer: Deferred[Response]


def delay_of(crawler: Crawler, request: Request) -> float:
    """Between the requests to its host, by DOWNLOAD_DELAY and AutoThrottle."""
    return crawler.engine.downloader._get_slot(request)[1].delay


def take_back(crawler: Crawler, is_chosen: Callable[[Request], bool]) -> list[Download]:
    """Out of the downloader's queues. Each is to be sent after all, or to have its answer failed."""
    taken = []
    for slot in crawler.engine.downloader.slots.values():
        for entry in [entry for entry in slot.queue if is_chosen(entry[0])]:
            slot.queue.remove(entry)
            taken.append(Download(*entry))
    return taken


def send_after_all(crawler: Crawler, download: Download) -> None:
    _, slot = crawler.engine.downloader._get_slot(download.request)
    slot.queue.append(download)
    crawler.engine.downloader._process_queue(slot)


def crawler_for(command: BaseRunSpiderCommand, spider_name: str) -> Crawler:
    return command._create_crawler(spider_name)


def has_failed_to_start(process: CrawlerProcessBase) -> bool:
    return process.bootstrap_failed


def mark_as_failed(crawler: Crawler) -> None:
    """Another project's own `scrapy crawl` exits non-zero on one sign alone: a crawler left with no spider."""
    crawler.spider = None


_ANSWERED = Response("about:blank", status=200)


class AutoThrottle(throttle.AutoThrottle):
    """Scrapy's speeds up on status 200 alone, so it would keep a recrawl of unchanged pages at its starting pace."""

    def _adjust_delay(self, slot: Slot, latency: float, response: Response) -> None:
        super()._adjust_delay(slot, latency, _ANSWERED if response.status == 304 else response)
