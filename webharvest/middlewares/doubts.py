"""Drops the waiting requests for links that turned out to be a trap's after they were queued."""

from scrapy import Request

from webharvest.crawling.frontier.admission import doubt_in
from webharvest.middlewares.base import SiteMiddleware


class DoubtedLinks(SiteMiddleware):
    def process_request(self, request: Request) -> None:
        meta = request.meta
        if self._spider.is_link(request) and "retry_times" not in meta and "redirect_urls" not in meta:
            self._spider.frontier.reconsider(request.url, doubt_in(meta))
