"""Opens the run before any page comes, and releases its held rows before the pipelines and feeds close."""

from collections.abc import Iterable
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from webharvest.crawling.engine import internals, outcome
from webharvest.crawling.harvest import Harvest
from webharvest.errors import HarvestError
from webharvest.rows import Row


class DrainingItemProcessor(ItemPipelineManager):
    """No signal comes at this moment for every way that a crawl can end: by itself, by a limit, or by a signal."""

    crawler: Crawler

    async def open_spider_async(self) -> None:
        with outcome.fatal(self.crawler):
            await Harvest.of(self.crawler).open()
        with outcome.fatal(self.crawler):
            await super().open_spider_async()

    async def process_item_async(self, item: Any) -> Any:
        try:
            return await super().process_item_async(item)
        except HarvestError as error:
            outcome.fail(self.crawler, error)
            raise DropItem("the crawl has failed", log_level="DEBUG") from None

    async def close_spider_async(self) -> None:
        with outcome.fatal(self.crawler):
            await self.finish()
        with outcome.fatal(self.crawler):
            await super().close_spider_async()

    async def finish(self) -> None:
        """Judge every page that is held, and store its rows."""
        await self.drain()
        await self._process(await Harvest.of(self.crawler).holder.finish())
        await self.drain()

    async def drain(self) -> None:
        """Take every page that has come as far as it can go."""
        while rows := await Harvest.of(self.crawler).holder.advance():
            await self._process(rows)

    async def _process(self, rows: Iterable[Row]) -> None:
        for row in rows:
            await internals.process_item(self.crawler, row)


async def drain_while_idle(crawler: Crawler, final: bool = False) -> None:
    processor = internals.item_processor(crawler)
    assert isinstance(processor, DrainingItemProcessor)
    if not internals.is_stopping(crawler):
        with internals.pipelines_kept_open(crawler):
            await (processor.finish() if final else processor.drain())
