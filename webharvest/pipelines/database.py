"""The last stage: rows go to the database, in the transaction that marks their pages done."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from webharvest.crawling.engine.sharing import shared
from webharvest.crawling.harvest import Harvest
from webharvest.errors import HarvestError
from webharvest.rows import Row
from webharvest.run.states import Recorded
from webharvest.run.writer import Outbox, Writer


class DatabasePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._harvest = Harvest.of(crawler)
        self.outbox = Outbox()
        # Another project's pipelines and feeds expect its own items, so there rows go straight to the database.
        self._yields_rows = crawler.settings.getbool("WEBHARVEST_YIELD_ROWS", not self._harvest.is_guest)
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(self._item_finished, signal)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return shared(crawler, cls, lambda: cls(crawler))

    def enter(self, states: Iterable[Recorded]) -> list[Row]:
        """Returns the rows that are to pass through the pipelines first."""
        rows = self.outbox.enter(states)
        if self._yields_rows:
            return rows
        for row in rows:
            self._item_finished(self.process_item(row))
        return []

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row):
            self.outbox.keep(item)
            for name in texts if isinstance(texts := item.get("_unparsed"), dict) else ():
                self._harvest.count_unparsed(f"{item.table.name}.{name}")
        elif _looks_like_a_row(item):
            raise HarvestError("A pipeline returned a copy of a row, which cannot be stored. Change the row in place.")
        return item

    async def commit(self) -> None:
        states, stats = self.outbox.take(), self._harvest.stats()

        def write() -> None:
            self._harvest.session.save_stats(stats)
            self._writer.write(states)

        if states:
            await self._harvest.work(write)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self._harvest.session)

    def _item_finished(self, item: Any) -> None:
        if isinstance(item, dict) and "_page" in item:
            self.outbox.finish_row(item["_page"])


def _looks_like_a_row(item: Any) -> bool:
    from itemadapter import ItemAdapter  # slow to import, and most crawls have no other items

    return ItemAdapter.is_item(item) and {"_page", "_table"} <= ItemAdapter(item).keys()
