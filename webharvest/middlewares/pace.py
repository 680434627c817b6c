"""Waits as long as a host asks: by Crawl-delay in its robots.txt, by Retry-After, or by failing again and again."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from math import inf
from time import monotonic, time

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.asyncio import create_looping_call

from webharvest.crawling.engine import internals, outcome
from webharvest.crawling.engine.internals import is_stopping
from webharvest.crawling.fetching.failures import NoPage, Postponed
from webharvest.crawling.fetching.timers import Timers
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.middlewares.base import SiteMiddleware
from webharvest.spiders.following import NAMED

logger = logging.getLogger(__name__)

CRAWL_DELAY = "webharvest_crawl_delay"

_OVERLOADED = (429, 502, 503, 504)
_BACK_OFF = (0, 0, 0.5, 1, 2, 4, 8)  # seconds, by the number of strikes
_OUTAGE = 120  # seconds in which no page is answered, after which the host counts as down
_LEASE = 10  # seconds for which a request may keep the turn beyond its Crawl-delay: its worker may have died
_LONGEST_PAUSE = 30 * 24 * 3600
_POLL = 0.05  # seconds; a wait also ends when the crawl is stopped
_STOP_CHECK = 0.25


@dataclass
class _Host:
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    answered_at: float = -inf
    in_flight: Request | None = None
    """With a Crawl-delay there is one request at a time."""
    strikes: int = 0
    """Up by one for each round of requests that finds the host overloaded, and down by one for any other answer."""
    failing_since: float | None = None


class Pace(SiteMiddleware):
    """Stands next to the downloader. Scrapy's own delay will not do: AutoThrottle resets it and jitter halves it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._max_wait = crawler.settings.getfloat("WEBHARVEST_MAX_WAIT")
        self._timers = Timers()
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._recalled: set[asyncio.Task[None]] = set()
        self._watch = create_looping_call(self._postpone_queued)
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._downloaded, signals.response_downloaded)
        crawler.signals.connect(self._closed, signals.spider_closed)

    async def process_request(self, request: Request) -> None:
        host = self._hosts[_host_of(request)]
        async with host.queue:
            while (wait := self._take_turn(host, request)) > 0:
                if is_stopping(self._crawler):
                    raise Postponed
                await asyncio.sleep(min(wait, _POLL))

    def process_response(self, request: Request, response: Response) -> Response:
        self._end_turn(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._end_turn(request)

    def _take_turn(self, host: _Host, request: Request) -> float:
        """Returns how long to wait before trying again, or 0 if the request may go."""
        name, delay = _host_of(request), request.meta.get(CRAWL_DELAY, 0)
        pause = self._timers.left(f"pause:{name}")
        if pause > self._max_wait:
            if host.answered_at > -inf:
                raise self._refusal(request, f"{name} asks for a pause of {pause:.0f} seconds")
            self._timers.start(f"pause:{name}", pause := 0)  # left by an earlier start of the run, so ask once more
        if host.in_flight not in (None, request):
            return _POLL
        if (wait := max(pause, host.answered_at + delay - monotonic())) > 0:
            return wait
        # Scrapy keeps its own delay within a process. Between workers it has to be kept here.
        gap = internals.delay_of(self._crawler, request) if self._timers.is_shared else 0
        if (turn := max(gap, delay and delay + _LEASE)) and not self._timers.claim(f"turn:{name}", turn):
            return self._timers.left(f"turn:{name}") or _POLL
        if delay:
            host.in_flight = request
        return 0

    def _end_turn(self, request: Request) -> None:
        host = self._hosts[name := _host_of(request)]
        if host.in_flight is request:
            host.in_flight, host.answered_at = None, monotonic()
            self._timers.start(
                f"turn:{name}", max(request.meta[CRAWL_DELAY], internals.delay_of(self._crawler, request))
            )

    def _downloaded(self, request: Request, response: Response) -> None:
        """A signal comes before the downloader sends its next request. A middleware would hear too late."""
        host = self._hosts[name := _host_of(request)]
        host.answered_at = monotonic()
        if response.status not in _OVERLOADED:
            host.strikes, host.failing_since = max(host.strikes - 1, 0), None
            return
        running = self._timers.left(f"pause:{name}")
        asked = _retry_after(response)
        pause = self._back_off(host, request, response, is_new_round=not running) if asked is None else asked
        if pause > self._max_wait:
            request.meta["dont_retry"] = True
        if pause > running:
            if not running:
                logger.info("%s answers %d: waiting %g seconds", name, response.status, pause)
            self._timers.start(f"pause:{name}", min(pause, _LONGEST_PAUSE))
            self._recall(request)

    def _back_off(self, host: _Host, request: Request, response: Response, is_new_round: bool) -> float:
        tries = request.meta.get("retry_times", 0)
        host.strikes = min(host.strikes + is_new_round, len(_BACK_OFF) - 1)
        pause = _BACK_OFF[host.strikes]
        if tries:  # a page that fails again may be broken by itself, so it says less of the host
            pause = min(pause, 2.0 ** (tries - 2))
        else:
            host.failing_since = host.failing_since or monotonic()
            if (outage := monotonic() - host.failing_since) > min(_OUTAGE, self._max_wait):
                self._refusal(request, f"{_host_of(request)} has answered {response.status} for {outage:.0f} seconds")
        return min(max(pause, 2.0**tries if response.status == 429 else 0), self._max_wait)

    def _recall(self, request: Request) -> None:
        """Requests that have passed here and wait in the downloader take their turn again."""
        for download in internals.take_back(self._crawler, lambda other: _host_of(other) == _host_of(request)):
            task = asyncio.create_task(self._queue_again(download))
            self._recalled.add(task)
            task.add_done_callback(self._recalled.discard)

    async def _queue_again(self, download: internals.Download) -> None:
        try:
            await self.process_request(download.request)
        except IgnoreRequest as refusal:
            download.answer.errback(refusal)
        else:
            internals.send_after_all(self._crawler, download)

    def _refusal(self, request: Request, cause: str) -> Exception:
        """Ends the run, unless the host is only one that the site refers to."""
        if not self._spider.frontier.scope.owns(origin_of(normalised(request.url))):
            return NoPage("http_503", cause, 503)
        outcome.postpone(self._crawler, f"{cause}, so the run has stopped. Later, the same command resumes it.")
        return Postponed()

    def _opened(self) -> None:
        self._timers = getattr(self._crawler.engine.scheduler, "timers", self._timers)
        self._watch.start(_STOP_CHECK, now=False)

    def _closed(self) -> None:
        if self._watch.running:
            self._watch.stop()

    def _postpone_queued(self) -> None:
        """Scrapy would send every request in the downloader's queues, each after its delay, before it stops."""
        if not is_stopping(self._crawler):
            return
        # Example pages are still fetched: without them, the pages already held give no rows.
        for download in internals.take_back(self._crawler, lambda request: not request.meta.get(NAMED)):
            download.answer.errback(Postponed())


def _host_of(request: Request) -> str:
    return request.url.split("/", 3)[2]


def _retry_after(response: Response) -> float | None:
    value = (response.headers.get(b"Retry-After") or b"").decode("latin-1").strip()
    if value.isascii() and value.replace(".", "", 1).isdecimal():
        return float(value) or None
    with suppress(OverflowError, ValueError):
        if moment := parsedate_tz(value):
            # By the server's own clock, which may be far from ours.
            sent = parsedate_tz((response.headers.get(b"Date") or b"").decode("latin-1"))
            return max(mktime_tz(moment) - (mktime_tz(sent) if sent else time()), 0) or None
    return None
