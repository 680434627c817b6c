"""Drops the waiting requests for links that turned out to be a trap's after they were queued."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from webharvest.crawling.frontier import DOUBTED
from webharvest.crawling.frontier.families import UrlFamily
from webharvest.spiders.site import SiteSpider, site_spider


class DoubtedLinks:
    def __init__(self, spider: SiteSpider) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(site_spider(crawler))

    def process_request(self, request: Request) -> None:
        meta = request.meta
        if self._spider.is_link(request) and "retry_times" not in meta and "redirect_urls" not in meta:
            self._spider.frontier.reconsider(request.url, UrlFamily(*meta[DOUBTED]) if DOUBTED in meta else None)
