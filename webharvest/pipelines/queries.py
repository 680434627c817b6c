"""Adds to each row the searches that found it. The store keeps those of earlier runs beside them."""

from dataclasses import replace
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from webharvest.crawling.frontier.search import Searches
from webharvest.rows import QUERIES, RANKS, Column, Row, Scalar, ranked
from webharvest.spiders.site import site_spider


class QueriesPipeline:
    def __init__(self, searches: Searches, keeps_ranks: bool) -> None:
        self._searches = searches
        self._columns = (QUERIES, RANKS) if keeps_ranks else (QUERIES,)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = site_spider(crawler)
        if spider.searches is None or spider.site.search is None:
            raise NotConfigured
        return cls(spider.searches, spider.site.search.ranks)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Row):
            if self._searches.only_leads_to_records(str(item["_page"])):
                raise DropItem("a page of results is no record", log_level="DEBUG")
            hits = self._searches.hits_of_next_row(str(item["_page"]), item.table.name)
            values: dict[Column, list[Scalar]] = {
                QUERIES: [hit.query for hit in hits],
                RANKS: [ranked(*hit) for hit in hits if hit.rank],
            }
            columns = [column for column in self._columns if column.name not in item]
            item.update({column.name: values[column] or None for column in columns})
            item.table = replace(item.table, columns=(*item.table.columns, *columns))
            if item.reads is not None:
                item.reads |= {column.name for column in columns}
        return item
