"""The second stage: pages go in, and rows come out as soon as their template's rules are known."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from webharvest.crawling.harvest import Harvest
from webharvest.crawling.responses import page_name, pages_of
from webharvest.middlewares.conditional import STORED, validators_of
from webharvest.run.job import Failure, Visit


class RuleLearningMiddleware:
    def __init__(self, harvest: Harvest) -> None:
        self._harvest = harvest

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Harvest.of(crawler))

    def process_spider_input(self, response: Response) -> None:
        """A site spider reports its own failures. Of another project's, the error statuses are what can be seen."""
        if self._harvest.is_guest and response.status >= 400 and response.request and response.request.method == "GET":
            self._harvest.batch.failures[page_name(response.url)] = Failure(f"http_{response.status}", response.status)

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        # The spider's own output comes first, so that a page is never done before its links are in the ledger.
        async for output in result:
            yield output
        batch, validators, is_stored = self._harvest.batch, validators_of(response), STORED in response.flags
        pages, signature = pages_of(response), self._harvest.clustering.process_item
        batch.visits += (Visit(page, signature(page), validators, is_stored) for page in pages)
        if pages:
            hops = map(page_name, response.meta.get("redirect_urls", ()))
            batch.redirects |= {url: pages[0].name for url in hops if url != pages[0].name}
        for row in await self._harvest.rows_due():
            yield row
