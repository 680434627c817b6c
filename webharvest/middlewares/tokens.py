"""Puts the site's tokens into a request as it is sent, and takes them out of all that comes back."""

import logging
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from webharvest.crawling.engine.internals import rewrite
from webharvest.crawling.fetching.tokens import needs_link_token
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.middlewares.base import SiteMiddleware
from webharvest.redaction import LogRedaction, Tokens
from webharvest.spiders.site import site_spider


class _TokenMiddleware(SiteMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._tokens, self._link_tokens = self._spider.site.tokens, self._spider.link_tokens

    def _hide(self, data: bytes, request: Request) -> bytes:
        return self._link_tokens.hide(self._tokens.hide(data), request.url)


class TokensInRequests(_TokenMiddleware):
    """The last before the downloader. It changes a request in place, since a new one would be scheduled again."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._named = set(map(normalised, (*self._spider.site.example_urls, *self._spider.site.urls)))
        self._hidden: dict[Request, tuple[str, bytes]] = {}

    def process_request(self, request: Request) -> None:
        if not self._tokens and not needs_link_token(request.url):
            return
        if request.url in self._named or self._spider.frontier.scope.owns(origin_of(normalised(request.url))):
            self._hidden[request] = request.url, request.body
            url = self._link_tokens.reveal(request.url)
            rewrite(request, self._tokens.reveal(url.encode()).decode(), self._tokens.reveal(request.body))

    def process_response(self, request: Request, response: Response) -> Response:
        if request in self._hidden:
            rewrite(request, *self._hidden.pop(request))
        for name in ("Location", "Link", "Refresh"):
            if name in response.headers:
                response.headers.setlist(name, [self._hide(line, request) for line in response.headers.getlist(name)])
        return response if response.url == request.url else response.replace(url=request.url)

    def process_exception(self, request: Request, exception: Exception) -> None:
        if request in self._hidden:
            rewrite(request, *self._hidden.pop(request))
        exception.args = tuple(self._tokens.hide_in(arg) if isinstance(arg, str) else arg for arg in exception.args)


class TokensInPages(_TokenMiddleware):
    """Comes after decompression. Sites repeat a token in their links, which are stored with pages and in rows."""

    def process_response(self, request: Request, response: Response) -> Response:
        body = self._hide(response.body, request)
        return response if body == response.body else response.replace(body=body)


class TokensInLogs:
    """An extension. It waits for the spider to open, since Scrapy replaces its log handler until then."""

    def __init__(self, tokens: Tokens) -> None:
        self._redaction = LogRedaction(tokens)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls(site_spider(crawler).site.tokens)
        crawler.signals.connect(extension._opened, signals.spider_opened)
        return extension

    def _opened(self) -> None:
        for handler in logging.getLogger().handlers:
            handler.addFilter(self._redaction)
