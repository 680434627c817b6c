"""scrapy-redis's scheduler, queue and duplicate filter, set up for the runs of a site."""

import json
import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from math import ceil
from typing import Any, Self, TypeVar, cast

from redis import Redis
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_redis.dupefilter import RFPDupeFilter
from scrapy_redis.queue import FifoQueue
from scrapy_redis.scheduler import Scheduler

from webharvest.crawling.engine import outcome
from webharvest.crawling.fetching.timers import Timers
from webharvest.crawling.fetching.tokens import needs_link_token
from webharvest.crawling.focus.choice import Forwarded
from webharvest.crawling.frontier.search import SearchNotes
from webharvest.crawling.jobs import redis_url
from webharvest.crawling.workers.client import Client
from webharvest.store.database import DatabaseFailed
from webharvest.store.runs import Run
from webharvest.store.schema import digest
from webharvest.store.statements import batches

T = TypeVar("T")

logger = logging.getLogger(__name__)

UNSHARED = "webharvest_unshared"
"""The meta key of a request that this worker is to fetch itself."""

_AT_ONCE = 1000


class RequestsAsJson:
    """Requests as JSON, where scrapy-redis would unpickle, and so run, whatever stands in the queue."""

    @staticmethod
    def dumps(request: dict[str, Any]) -> str:
        return json.dumps(request | {"headers": _headers_as_text(request), "body": request["body"].decode("latin-1")})

    @staticmethod
    def loads(text: bytes) -> dict[str, Any]:
        request: dict[str, Any] = json.loads(text)
        request.pop("_class", None)  # Scrapy would import and call it
        headers = {name: [line.encode("latin-1") for line in lines] for name, lines in request["headers"].items()}
        return request | {"headers": headers, "body": request["body"].encode("latin-1")}


def _headers_as_text(request: dict[str, Any]) -> dict[str, list[str]]:
    return {name.decode(): [line.decode("latin-1") for line in lines] for name, lines in request["headers"].items()}


class Queue(FifoQueue):
    """Only fresh links go to Redis.

    A retry or a redirect carries this worker's cookies and proxy, and the ledger could not bring a lost sitemap back.
    So those stay here, with the start URLs and the example pages.
    """

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)  # type: ignore[no-untyped-call]
        self._first: deque[Request] = deque()
        self._last: deque[Request] = deque()

    def __len__(self) -> int:
        return len(self._first) + len(self._last) + int(super().__len__())  # type: ignore[no-untyped-call]

    def push(self, request: Request) -> None:
        if not self._share(request):
            (self._last if "retry_times" in request.meta else self._first).append(request)

    def pop(self, timeout: int = 0) -> Request | None:
        if self._first:
            return self._first.popleft()
        return self._next_shared() or (self._last.popleft() if self._last else None)

    def _share(self, request: Request) -> bool:
        if not self.spider.is_link(request) or request.meta.keys() & {UNSHARED, "retry_times", "redirect_urls"}:
            return False
        # Any other worker would have to turn the list's pages from its first, or would lack the link's token.
        if "#" in request.url or needs_link_token(request.url):
            return False
        try:
            super().push(request)  # type: ignore[no-untyped-call]
        except (TypeError, ValueError):  # a middleware has put into it what JSON cannot hold
            return False
        return True

    def _next_shared(self) -> Request | None:
        while True:
            try:
                request: Request | None = super().pop()  # type: ignore[no-untyped-call]
                return request
            except (AttributeError, KeyError, TypeError, ValueError):
                logger.warning("Passing over an entry of %s in Redis that is no request.", self.key)


class Seen(RFPDupeFilter):
    """Tells URLs apart just as the ledger does."""

    _WHOLE = "whole"

    def request_fingerprint(self, request: Request) -> str:
        return digest(request.url)

    def restore(self, urls: Iterable[str]) -> None:
        """Add the URLs, unless that has been done since Redis last lost its keys."""
        if not self.server.sismember(self.key, self._WHOLE):
            for digests in batches(map(digest, urls)):
                self.server.sadd(self.key, *digests)
            self.server.sadd(self.key, self._WHOLE)


class SharedTimers(Timers):
    """Keys that expire, so the workers' clocks need not agree. Without Redis no timer runs out, and the crawl stops."""

    is_shared = True
    key = "webharvest"

    def __init__(self, scheduler: "RedisScheduler") -> None:
        self._server, self._or_else = scheduler.server, scheduler.or_else
        self._used: set[str] = set()

    def left(self, name: str) -> float:
        milliseconds: int = self._or_else(1000, self._server.pttl, self._key(name))
        return max(milliseconds, 0) / 1000

    def start(self, name: str, seconds: float) -> None:
        self._set(name, seconds, only_if_over=False)

    def claim(self, name: str, seconds: float) -> bool:
        return self._set(name, seconds, only_if_over=True)

    def clear(self) -> None:
        if self._used:
            self._server.delete(*self._used)

    def _set(self, name: str, seconds: float, only_if_over: bool) -> bool:
        setting = partial(self._server.set, px=max(ceil(seconds * 1000), 1), nx=only_if_over)
        return bool(self._or_else(False, setting, self._key(name), ""))

    def _key(self, name: str) -> str:
        self._used.add(key := f"{self.key}:{name}")
        return key


class SharedNotes(SearchNotes):
    key = "webharvest"

    def __init__(self, server: Redis) -> None:
        self._server = server

    def get(self, name: str) -> Any:
        return json.loads(cast(bytes | None, self._server.hget(self.key, name)) or "null")

    def set(self, name: str, value: object) -> None:
        self._server.hset(self.key, name, json.dumps(value))


class RedisScheduler(Scheduler):
    queue: Queue
    df: Seen
    _forwarded = "webharvest"

    @cached_property
    def timers(self) -> SharedTimers:
        return SharedTimers(self)

    @cached_property
    def notes(self) -> SharedNotes:
        return SharedNotes(self.server)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        client = Client.connected(redis_url(crawler.settings))
        # Scrapy opens its scheduler before the run is known. `serve` names the keys.
        seen = Seen(client, "webharvest")  # type: ignore[no-untyped-call]
        return cls(
            client, persist=True, queue_key="webharvest", queue_cls=Queue, dupefilter=seen, serializer=RequestsAsJson
        )

    def enqueue_request(self, request: Request) -> bool:
        return self.or_else(False, super().enqueue_request, request)

    def next_request(self) -> Request | None:
        return self.or_else(None, super().next_request)

    def has_pending_requests(self) -> bool:
        return self.or_else(True, super().has_pending_requests)

    def or_else(self, answer: T, method: Callable[..., T], *arguments: object) -> T:
        """Stop the crawl if Redis fails. An exception from its scheduler would leave Scrapy hanging."""
        try:
            return method(*arguments)
        except DatabaseFailed as error:
            outcome.fail(self.spider.crawler, error)
            return answer

    def serve(self, run: Run) -> None:
        self.queue.key, self.df.key, self.timers.key, self.notes.key, self._forwarded = _keys(run)

    def forward(self, link: Forwarded) -> None:
        self.server.rpush(self._forwarded, json.dumps(link))

    def take_forwarded(self) -> Iterator[Forwarded]:
        while texts := self.server.lpop(self._forwarded, _AT_ONCE):
            yield from (Forwarded(*json.loads(text)) for text in texts)

    def flush(self) -> None:
        super().flush()  # type: ignore[no-untyped-call]
        self.timers.clear()
        self.server.delete(self.notes.key, self._forwarded)

    def forget(self, run: Run) -> None:
        self.server.delete(*_keys(run))


def _keys(run: Run) -> list[str]:
    """With the run's time, since two databases may each have a run of this site and number."""
    prefix = f"webharvest:{run.site}:{run.id}:{run.started.timestamp():.6f}"
    return [f"{prefix}:{name}" for name in ("requests", "seen", "pace", "searches", "forwarded")]
