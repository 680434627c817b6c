"""Ends the crawl with the message of a HarvestError that a spider or its middleware has raised."""

from collections.abc import AsyncIterator, Iterable
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from webharvest.crawling.engine import outcome
from webharvest.errors import HarvestError


class FailureMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if outcome.errors(self._crawler):  # a component could not be opened
            return
        try:
            async for output in start:
                yield output
        except HarvestError as error:
            outcome.fail(self._crawler, error)

    def process_spider_exception(self, response: Response, exception: Exception) -> Iterable[Any] | None:
        if not isinstance(exception, HarvestError):
            return None
        outcome.fail(self._crawler, exception)
        return ()
