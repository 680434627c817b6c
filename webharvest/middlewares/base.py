"""What the middlewares of a site spider's crawl have in common."""

from typing import Self

from scrapy.crawler import Crawler

from webharvest.spiders.site import site_spider


class SiteMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = site_spider(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
