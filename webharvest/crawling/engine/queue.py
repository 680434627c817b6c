"""A queue for Scrapy's scheduler that keeps memory flat however many requests wait."""

import pickle
from collections import deque
from functools import cached_property
from io import SEEK_END
from tempfile import TemporaryFile
from typing import IO, Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.utils.request import request_from_dict

IN_MEMORY = 1000


class SpillingQueue:
    """First in, first out. Past IN_MEMORY requests, the rest wait in a file that vanishes with the process."""

    def __init__(self, spider: Spider) -> None:
        self._spider = spider
        self._head: deque[Request] = deque()
        self._spilled = 0
        self._offset = 0

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any) -> Self:
        assert crawler.spider
        return cls(crawler.spider)

    def __len__(self) -> int:
        return len(self._head) + self._spilled

    def push(self, request: Request) -> None:
        if (self._spilled or len(self._head) >= IN_MEMORY) and (record := self._pickled(request)):
            self._file.seek(0, SEEK_END)
            self._file.write(record)
            self._spilled += 1
        else:
            self._head.append(request)

    def pop(self) -> Request | None:
        if not self._head and self._spilled:
            self._file.seek(self._offset)
            while self._spilled and len(self._head) < IN_MEMORY:
                self._head.append(request_from_dict(pickle.load(self._file), spider=self._spider))
                self._spilled -= 1
            self._offset = self._file.tell()
        return self._head.popleft() if self._head else None

    def close(self) -> None:
        if "_file" in vars(self):
            self._file.close()

    @cached_property
    def _file(self) -> IO[bytes]:
        return TemporaryFile()

    def _pickled(self, request: Request) -> bytes | None:
        """None for a request that cannot be stored, such as one whose callback is a lambda."""
        try:
            return pickle.dumps(request.to_dict(spider=self._spider))
        except (ValueError, TypeError, AttributeError, pickle.PicklingError):
            return None
