"""Replaces a downloaded page with what a browser makes of it."""

from typing import TYPE_CHECKING, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from webharvest.crawling.fetching.responses import pages_of
from webharvest.errors import MissingExtra
from webharvest.spiders.site import site_spider

if TYPE_CHECKING:
    from webharvest.crawling.rendering.renderer import Renderer


class RenderingMiddleware:
    """Only the modules behind `Renderer` import Playwright, so its absence matters only once a page needs it."""

    def __init__(self, crawler: Crawler, renderer: "Renderer | None") -> None:
        self._crawler = crawler
        self._renderer = renderer

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        try:
            from webharvest.crawling.rendering.renderer import Renderer
        except ImportError as error:
            if "playwright" not in (error.name or ""):
                raise
            return cls(crawler, None)
        renderer = Renderer(crawler, site_spider(crawler))
        crawler.signals.connect(renderer.close, signals.spider_closed)
        return cls(crawler, renderer)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not request.meta.get("render") or not pages_of(response):
            return response
        if not site_spider(self._crawler).needs_browser(response):
            return response
        if self._renderer is None:
            raise MissingExtra("Rendering JavaScript", "browser")
        return await self._renderer.render(request, response)
