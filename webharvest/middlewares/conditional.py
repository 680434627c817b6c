"""Asks for a stored page only if it has changed. If it has not, the stored copy stands in for it, links and all."""

import hashlib
import json
from collections.abc import Iterable
from functools import partial
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.statscollectors import StatsCollector
from scrapy.utils.asyncio import run_in_thread

from webharvest.crawling.fetching.responses import (
    ORIGINAL_ENCODING,
    ORIGINALLY_FETCHED,
    encoding_of,
    fetched_at,
    header_of,
)
from webharvest.crawling.fetching.tokens import needs_link_token
from webharvest.crawling.harvest import Harvest
from webharvest.middlewares.credentials import cookies_in, cookies_of
from webharvest.spiders.site import SiteSpider
from webharvest.store.copies import Validators

STORED = "stored"
"""The flag of a response that is the stored copy."""

_VALIDATORS = "webharvest_validators"
_CONDITIONS = ("If-None-Match", "If-Modified-Since")
_DIGEST_BYTES = 3  # enough to tell two requests apart, and too few to give a password away


class ConditionalRequests:
    """Stands nearer to the downloader than the middlewares that add headers, so it sees a request as it is sent."""

    def __init__(self, harvest: Harvest, spider: SiteSpider, stats: StatsCollector) -> None:
        self._harvest = harvest
        self._spider = spider
        self._stats = stats
        self._copies: dict[Request, tuple[Validators, bytes]] = {}
        # Many sites heed these and send no Vary.
        self._chosen_headers = sorted({"accept-language", *map(str.lower, spider.site.headers)} - {"cookie"})
        self._chosen_cookies = cookies_in(spider.site)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider, settings = crawler.spider, crawler.settings
        # A rendered page changes while its shell stays the same. Scrapy's cache has copies and conditions of its own.
        if not isinstance(spider, SiteSpider) or spider.site.render or settings.getbool("HTTPCACHE_ENABLED"):
            raise NotConfigured
        if not settings.getbool("WEBHARVEST_CONDITIONAL_REQUESTS", True):
            raise NotConfigured
        return cls(Harvest.of(crawler), spider, crawler.stats)

    async def process_request(self, request: Request) -> None:
        if not self._harvest.session.earlier or request.callback != self._spider.parse or request.method != "GET":
            return
        read = partial(self._harvest.session.copy_of, request.url)
        # A file answers in less time than it takes to wake a thread, and no writer keeps it waiting.
        copy = read() if self._harvest.database.is_file else await run_in_thread(read)
        if copy and self._answers(copy.validators.variant, request) and not needs_link_token(body := copy.utf8):
            self._copies[request] = copy.validators, body
            conditions = zip(_CONDITIONS, (copy.validators.etag, copy.validators.last_modified), strict=True)
            request.headers.update({name: value.encode("latin-1") for name, value in conditions if value})

    def process_response(self, request: Request, response: Response) -> Response:
        copy = self._withdraw(request)
        request.meta.pop(ORIGINAL_ENCODING, None)
        request.meta.pop(ORIGINALLY_FETCHED, None)
        if copy is None or response.status != 304:
            request.meta[_VALIDATORS] = vars(self._validators(request, response))
            return response
        self._stats.inc_value("webharvest/unchanged")
        validators, body = copy
        request.meta[_VALIDATORS], request.meta[ORIGINAL_ENCODING] = vars(validators), validators.encoding
        request.meta[ORIGINALLY_FETCHED] = validators.fetched
        headers = {"Content-Type": [b"text/html; charset=utf-8"], "Set-Cookie": response.headers.getlist("Set-Cookie")}
        if link := header_of(response, "Link") or validators.link:
            headers["Link"] = [link.encode("latin-1")]
        return HtmlResponse(request.url, headers=headers, body=body, request=request, flags=[STORED])

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._withdraw(request)

    def _withdraw(self, request: Request) -> tuple[Validators, bytes] | None:
        """A redirect copies the request's headers, and these hold for one URL only."""
        if copy := self._copies.pop(request, None):
            for name in _CONDITIONS:
                request.headers.pop(name, None)
        return copy

    def _validators(self, request: Request, response: Response) -> Validators:
        etag, last_modified = header_of(response, "ETag"), header_of(response, "Last-Modified")
        varies = sorted(set(header_of(response, "Vary").lower().replace(",", " ").split()))
        if not (etag or last_modified) or "*" in varies:
            return Validators()
        sets = [line.partition(b"=")[0].strip().decode("latin-1") for line in response.headers.getlist("Set-Cookie")]
        variant = json.dumps([varies, sets, self._digest(request, varies)])
        return Validators(etag or None, last_modified or None, variant)

    def _answers(self, variant: str | None, request: Request) -> bool:
        """Whether a copy was the answer to a like request, and the site has since set the cookies that came with it.

        A 304 need not repeat a page's cookies.
        """
        if variant is None:
            return False
        varies, sets, digest = json.loads(variant)
        from_site = {name for name, _ in cookies_of(request).items() - self._chosen_cookies.items()}
        return digest == self._digest(request, varies) and from_site.issuperset(sets)

    def _digest(self, request: Request, varies: Iterable[str]) -> str:
        sent = [request.headers.getlist(name) for name in (*self._chosen_headers, *varies)]
        return hashlib.blake2s(repr((sent, self._chosen_cookies)).encode(), digest_size=_DIGEST_BYTES).hexdigest()


def validators_of(response: Response) -> Validators:
    """What is to be stored with a page's copy."""
    link, fetched = header_of(response, "Link") or None, fetched_at(response).isoformat()
    known = {"encoding": encoding_of(response), "link": link, "fetched": fetched}
    return Validators(**response.meta.get(_VALIDATORS, {}) | known)
