"""Opens the run before any page comes, and releases its held rows before the pipelines and feeds close."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from webharvest.crawling.engine import internals, outcome
from webharvest.crawling.harvest import Harvest
from webharvest.errors import HarvestError
from webharvest.rows import Row
from webharvest.store.statements import batches

_PAGES_A_BATCH = 50


class DrainingItemProcessor(ItemPipelineManager):
    """No signal comes at this moment for every way that a crawl can end: by itself, by a limit, or by a signal."""

    crawler: Crawler

    @cached_property
    def _pages_with_parts(self) -> set[str]:
        return set()

    async def open_spider_async(self) -> None:
        with outcome.fatal(self.crawler):
            await Harvest.of(self.crawler).open()
        with outcome.fatal(self.crawler):
            await super().open_spider_async()

    async def process_item_async(self, item: Any) -> Any:
        try:
            item = await super().process_item_async(item)
        except HarvestError as error:
            outcome.fail(self.crawler, error)
            raise DropItem("the crawl has failed", log_level="DEBUG") from None
        if isinstance(item, Row) and item.is_partial and self.crawler.settings.getdict("FEEDS"):
            self._pages_with_parts.add(str(item["_page"]))
            raise DropItem("the feeds get its whole record at the end", log_level="DEBUG")
        return item

    async def close_spider_async(self) -> None:
        with outcome.fatal(self.crawler):
            await self.finish()
            await self._feed_whole_rows()
        with outcome.fatal(self.crawler):
            await super().close_spider_async()

    async def finish(self) -> None:
        """Judge every page that is held, and store its rows."""
        holder, is_due = Harvest.of(self.crawler).holder, True
        await self.drain()
        while is_due:
            await self._process(await holder.finish())
            await self.drain()
            is_due = holder.has_backlog

    async def drain(self) -> None:
        """Take every page that has come as far as it can go."""
        while rows := await Harvest.of(self.crawler).holder.advance():
            await self._process(rows)

    async def _feed_whole_rows(self) -> None:
        """As the database has joined them. Their parts have been through the pipelines, so they go straight on."""
        harvest = Harvest.of(self.crawler)

        def read(pages: list[str]) -> list[Row]:
            with harvest.database.read() as connection:
                return list(harvest.session.rows.whole(connection, pages))

        if self._pages_with_parts:
            stats = harvest.stats()
            await harvest.work(lambda: harvest.session.join_records(stats))
        for pages in batches(sorted(self._pages_with_parts), _PAGES_A_BATCH):
            for row in await harvest.work(partial(read, pages)) or ():
                if row["_page"] in pages:  # so that it comes once, and from one worker
                    sent = {"item": row, "response": None, "spider": self.crawler.spider}
                    await self.crawler.signals.send_catch_log_async(signals.item_scraped, **sent)

    async def _process(self, rows: Iterable[Row]) -> None:
        for row in rows:
            await internals.process_item(self.crawler, row)


async def drain_while_idle(crawler: Crawler, final: bool = False) -> None:
    processor = internals.item_processor(crawler)
    assert isinstance(processor, DrainingItemProcessor)
    if not internals.is_stopping(crawler):
        with internals.pipelines_kept_open(crawler):
            await (processor.finish() if final else processor.drain())
