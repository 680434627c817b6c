"""Opens the run before any page comes, and releases its held rows before the pipelines and feeds close."""

from collections.abc import Iterable
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from webharvest.crawling.engine import outcome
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
            await self.crawler.engine.scraper.start_itemproc_async(row, response=None)


async def drain_while_idle(crawler: Crawler, final: bool = False) -> None:
    """It counts as an item under way, so that a crawl that is stopped meanwhile does not close its pipelines."""
    scraper = crawler.engine.scraper
    assert scraper.slot
    assert isinstance(scraper.itemproc, DrainingItemProcessor)
    if outcome.is_stopping(crawler):
        return
    scraper.slot.itemproc_size += 1
    try:
        await (scraper.itemproc.finish() if final else scraper.itemproc.drain())
    finally:
        scraper.slot.itemproc_size -= 1
        if scraper.slot.closing and not scraper.slot.closing.called:
            scraper._check_if_closing()  # which Scrapy does only after a response


def wake(crawler: Crawler) -> None:
    """An idle engine would sleep until its next heartbeat."""
    if not outcome.is_stopping(crawler) and crawler.engine._slot:
        crawler.engine._slot.nextcall.schedule()
