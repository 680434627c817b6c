"""Obeys robots.txt as RFC 9309 asks, and passes on its Crawl-delay.

Scrapy's own middleware takes a robots.txt that cannot be fetched as leave to fetch everything.
"""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable
from dataclasses import dataclass
from math import inf
from typing import Self

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from webharvest.crawling.fetching.failures import NoPage, Postponed, explained
from webharvest.crawling.fetching.responses import NOT_A_PAGE
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.middlewares.pace import CRAWL_DELAY

logger = logging.getLogger(__name__)

MAX_BYTES = 512 * 2**10  # the rest may be ignored, by the RFC
MAX_AGE = 24 * 3600  # seconds
OWN_TOKEN = "webharvest"
EXEMPT = "webharvest_exempt"
"""The meta key of a request that is no part of crawling, as signing in is not. Crawl-delay still holds for it."""

_PRODUCT = re.compile(r"(?:.*\bcompatible;\s*|(?!mozilla/))([\w-]+)")
_GROUP = re.compile(r"^\s*user[- ]?agent\s*:\s*(([\w-]+)[^#\r\n]*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class _RobotsFile:
    response: Response
    rules: Protego | None = None
    group: str = "*"


class Robots:
    def __init__(self, crawler: Crawler, user_agent: str) -> None:
        self._crawler = crawler
        self._user_agent = user_agent
        self._files: dict[str, asyncio.Task[_RobotsFile | NoPage]] = {}
        self._read_at: dict[str, float] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls(crawler, settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or "")

    async def process_request(self, request: Request) -> Response | None:
        if request.meta.get("dont_obey_robotstxt"):
            return None
        origin = origin_of(request.url if "redirect_urls" not in request.meta else normalised(request.url))
        if time.time() - self._read_at.get(origin, -inf) > MAX_AGE:
            self._read_at[origin] = time.time()
            self._files[origin] = asyncio.create_task(self._read(f"{origin}/robots.txt", self._files.get(origin)))
        file = await self._files[origin]
        if isinstance(file, NoPage):
            raise NoPage(file.cause, file.detail)
        if request.url == f"{origin}/robots.txt":  # the spider wants it for the sitemaps that it names
            return file.response.replace(request=request)
        if file.rules and not request.meta.get(EXEMPT) and not file.rules.can_fetch(request.url, file.group):
            raise NoPage("robots", "robots.txt forbids it")
        if file.rules and (delay := file.rules.crawl_delay(file.group)):
            request.meta[CRAWL_DELAY] = delay
        return None

    async def _read(self, url: str, former: Awaitable[_RobotsFile | NoPage] | None) -> _RobotsFile | NoPage:
        """While it cannot be read again, the former one holds."""
        file = await self._fetch(url, is_repeat=former is not None)
        return await former if former and isinstance(file, NoPage) else file

    async def _fetch(self, url: str, is_repeat: bool) -> _RobotsFile | NoPage:
        request = Request(
            url, NO_CALLBACK, meta={"dont_obey_robotstxt": True, NOT_A_PAGE: True, "dont_cache": is_repeat}
        )
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            if isinstance(error, Postponed) or (failure := explained(error)) is None:
                raise
            if failure.cause != "redirect_loop":
                return failure
            response = Response(url, status=404)
        if response.status >= 500 or response.status == 429:
            return NoPage("robots_unreadable", f"{url} answers {response.status}, so what it allows is unknown")
        if response.status >= 300:
            return _RobotsFile(response)
        text = response.body[:MAX_BYTES].decode("utf-8-sig", errors="ignore")
        rules, group = Protego.parse(text), group_for(self._user_agent, text)
        if delay := rules.crawl_delay(group):
            logger.info("%s asks for %g seconds between requests", url, delay)
        return _RobotsFile(response, rules, group)


def group_for(user_agent: str, robots: str) -> str:
    """The group named by the user agent's product token, or else by ours. Protego would match any word of either."""
    groups: dict[str, str] = {token.lower(): name.strip() for name, token in _GROUP.findall(robots)}
    product = _PRODUCT.match(user_agent.strip().lower())
    return (product and groups.get(product[1])) or groups.get(OWN_TOKEN, "*")
