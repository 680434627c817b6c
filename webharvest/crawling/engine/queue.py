"""A queue for Scrapy's scheduler that keeps memory flat however many requests wait."""

import pickle
from collections import deque
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any, Self

from queuelib.queue import FifoDiskQueue
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.utils.request import request_from_dict

IN_MEMORY = 1000


class SpillingQueue:
    """First in, first out. Past IN_MEMORY requests, the rest wait in a temporary folder."""

    def __init__(self, spider: Spider) -> None:
        self._spider = spider
        self._head: deque[Request] = deque()
        self._tail: FifoDiskQueue | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any) -> Self:
        assert crawler.spider
        return cls(crawler.spider)

    def __len__(self) -> int:
        return len(self._head) + len(self._tail or ())

    def push(self, request: Request) -> None:
        if (self._tail or len(self._head) >= IN_MEMORY) and (record := self._pickled(request)):
            if self._tail is None:
                self._tail = FifoDiskQueue(mkdtemp(prefix="webharvest-"))
            self._tail.push(record)
        else:
            self._head.append(request)

    def pop(self) -> Request | None:
        if not self._head and self._tail and (record := self._tail.pop()):
            return request_from_dict(pickle.loads(record), spider=self._spider)
        return self._head.popleft() if self._head else None

    def close(self) -> None:
        if self._tail is not None:
            self._tail.close()
            rmtree(self._tail.path, ignore_errors=True)

    def _pickled(self, request: Request) -> bytes | None:
        """None for a request that cannot be stored, such as one whose callback is a lambda."""
        try:
            return pickle.dumps(request.to_dict(spider=self._spider))
        except (ValueError, TypeError, AttributeError, pickle.PicklingError):
            return None
