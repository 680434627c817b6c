"""Opens the harvest before any page comes, and releases its held rows before the pipelines and feeds close."""

from collections.abc import Awaitable, Callable

from scrapy.pipelines import ItemPipelineManager

from webharvest.crawling.harvest import Harvest
from webharvest.rows import Row
from webharvest.run.job import Batch


class DrainingItemProcessor(ItemPipelineManager):
    """No signal comes at this moment for every way that a crawl can end: by itself, by a limit, or by a signal."""

    async def open_spider_async(self) -> None:
        await self._harvest.open()
        await super().open_spider_async()

    async def close_spider_async(self) -> None:
        await self.drain()
        await self._process(self._harvest.held_rows)
        await self.drain()
        await super().close_spider_async()

    async def drain(self) -> None:
        """Work through the batch, and through those that its rows come back in."""
        await self._process(self._harvest.flush)
        while self._harvest.batch != Batch():
            await self._process(self._harvest.flush)

    async def _process(self, rows: Callable[[], Awaitable[list[Row]]]) -> None:
        assert self.crawler
        for row in await rows():
            await self.crawler.engine.scraper.start_itemproc_async(row, response=None)

    @property
    def _harvest(self) -> Harvest:
        assert self.crawler
        return Harvest.of(self.crawler)
