"""The add-on that wires clustering, learning and storing into a crawl. A project's own settings override each part."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from webharvest.crawling import workers
from webharvest.crawling.drain import DrainingItemProcessor
from webharvest.crawling.engine import outcome
from webharvest.crawling.jobs import redis_url, site_of
from webharvest.errors import HarvestError
from webharvest.pipelines.clustering import measure_of
from webharvest.spiders.site import SiteSpider

_ITEM_PROCESSOR = "webharvest.crawling.drain.DrainingItemProcessor"
_COMPONENTS: dict[str, dict[str, int | str]] = {
    "DOWNLOADER_MIDDLEWARES": {"webharvest.middlewares.conditional.ConditionalRequests": 880},
    "SPIDER_MIDDLEWARES": {
        "webharvest.middlewares.learning.RuleLearningMiddleware": 40,
        "webharvest.middlewares.focus.FocusMiddleware": 45,
    },
    "ITEM_PIPELINES": {"webharvest.pipelines.database.DatabasePipeline": 800},
    "FEED_EXPORTERS": {
        "json": "webharvest.crawling.engine.feeds.JsonItemExporter",
        **dict.fromkeys(("jl", "jsonl", "jsonlines"), "webharvest.crawling.engine.feeds.JsonLinesItemExporter"),
        **{kind: f"webharvest.crawling.engine.feeds.{kind.title()}ItemExporter" for kind in ("csv", "xml", "marshal")},
    },
}


class Addon:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        outcome.watch(crawler)
        return cls(crawler)

    def update_settings(self, settings: BaseSettings) -> None:
        with outcome.fatal(self._crawler):
            self._install(settings)

    def _install(self, settings: BaseSettings) -> None:
        if self._spider and not isinstance(self._spider, SiteSpider):  # which applies its own
            settings.setdict(site_of(self._spider).settings, "spider")
        measure_of(settings)  # a mistake would otherwise show as the engine is built, with a traceback
        settings.set("ITEM_PROCESSOR", _ITEM_PROCESSOR, "addon")
        if not issubclass(load_object(settings["ITEM_PROCESSOR"]), DrainingItemProcessor):
            raise HarvestError(f"This project sets ITEM_PROCESSOR. Make its class a subclass of {_ITEM_PROCESSOR}.")
        for name, components in _COMPONENTS.items():
            settings.set(name, components | settings.getdict(name), settings.getpriority(name) or 0)
        if self._spider and redis_url(settings):
            workers.enable(settings, self._spider)
