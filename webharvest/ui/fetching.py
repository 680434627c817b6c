"""A page, some like it, and their styles and images, as the site's crawl would get them.

Scrapy's reactor runs once, so each such visit is a process of its own, which answers the app's orders over a pipe.
"""

import asyncio
import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from webharvest.cli import crawls, samples
from webharvest.cli.targets import Crawl
from webharvest.crawling.engine import outcome
from webharvest.crawling.engine.internals import is_stopping
from webharvest.crawling.fetching.failures import NoPage
from webharvest.crawling.fetching.responses import header_of
from webharvest.crawling.fetching.urls import normalised
from webharvest.crawling.rendering.access import Access
from webharvest.crawling.rendering.fetcher import Fetcher
from webharvest.errors import HarvestError
from webharvest.middlewares.sampling import Sampling, SamplingAddon
from webharvest.redaction import VARIABLE, Tokens
from webharvest.sitefile import site_from
from webharvest.sitefile.site import ExampleEntry
from webharvest.spiders.site import site_spider

SAMPLES = 9

_SECONDS = 300
_FILE_SECONDS = 20
_FILE_LIMITS = {"download_maxsize": 8 * 2**20, "download_timeout": 8, "dont_retry": True}
_FILE_TYPES = {"Accept": "text/css,image/*,*/*;q=0.8"}
_ENDED = "The pages could not be fetched. The terminal of `webharvest ui` may say why."


@dataclass(frozen=True)
class SampledPages:
    pages: list[tuple[str, str, str | None, datetime | None]]
    """The arguments of each Page."""
    names: dict[str, str]
    """Of the page that each URL led to."""
    failures: dict[str, str]


class Asset(NamedTuple):
    url: str
    content_type: str
    body: bytes


class Visit:
    """The app's end of the pipe. Any thread may ask."""

    def __init__(self, name: str, keys: Mapping[str, Any], path: Path | None, urls: Sequence[str]) -> None:
        self.url = urls[0]
        self._pipe, far_end = multiprocessing.Pipe()
        self._lock = threading.Lock()
        self._numbers = count()
        self._awaited: dict[int, Future[Any]] = {}
        self._error = ""
        arguments = far_end, name, keys, path, urls
        _processes().Process(target=_crawl, args=arguments, daemon=True).start()
        far_end.close()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def is_open(self) -> bool:
        return not self._error

    def pages(self, more: int) -> SampledPages:
        """Those at its URLs, and up to `more` that are like them."""
        sample: SampledPages = self._ask(more, _SECONDS)
        return sample

    def asset(self, url: str) -> Asset:
        asset: Asset = self._ask(url, _FILE_SECONDS)
        return asset

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._pipe.send(None)

    def _ask(self, order: int | str, seconds: float) -> Any:
        with self._lock, suppress(OSError):  # a process that has ended tells its listener why
            if self._error:
                raise HarvestError(self._error)
            answer = self._awaited[number := next(self._numbers)] = Future()
            self._pipe.send((number, order))
        try:
            result = answer.result(seconds)
        except TimeoutError:
            raise HarvestError("The site takes too long to answer.") from None
        if isinstance(result, str):
            raise HarvestError(result)
        return result

    def _listen(self) -> None:
        last_words = _ENDED
        with suppress(EOFError, OSError):
            while not isinstance(message := self._pipe.recv(), str):
                self._awaited.pop(message[0]).set_result(message[1])
            last_words = message
        with self._lock:
            self._error = last_words
            self._pipe.close()
        for answer in self._awaited.values():
            answer.set_result(last_words)


def _processes() -> Any:
    """A fork of a process that has done the imports starts a second sooner. Only on Linux is it safe."""
    if sys.platform != "linux":
        return multiprocessing.get_context("spawn")
    multiprocessing.set_forkserver_preload([__name__, "scrapy.core.downloader.handlers.http11"])
    return multiprocessing.get_context("forkserver")


def _crawl(pipe: Connection, name: str, keys: Mapping[str, Any], path: Path | None, urls: Sequence[str]) -> None:
    _SamplingToOrder.pipe = pipe
    # Someone is waiting, so the pace starts from the site's own delay.
    keys = {**keys, "settings": {"AUTOTHROTTLE_START_DELAY": 0, **keys.get("settings", {})}}
    # Sampling fetches the examples' pages, and then links that resemble theirs.
    examples = tuple(ExampleEntry(page=url, fields={"any": ""}) for url in urls)
    try:
        site = site_from(name, keys, path).model_copy(update={"examples": examples})
        (crawler,) = crawls.run([Crawl(name, site)], samples.settings(SAMPLES, _AddonToOrder), shows_progress=False)
        errors = outcome.errors(crawler)
    except HarvestError as error:
        errors = [error]
    with suppress(OSError):
        pipe.send("\n".join(map(str, errors)) or _ENDED)


class _SamplingToOrder(Sampling):
    """The crawl's end of the pipe. An order is a number of pages or a file's URL. An answer in text is a failure."""

    pipe: ClassVar[Connection]

    def __init__(self, crawler: Crawler, more: int) -> None:
        super().__init__(crawler, more)
        self._frontier = site_spider(crawler).frontier
        self._fetcher = Fetcher(crawler, Access(self._frontier, crawler.settings.getlist("WEBHARVEST_RENDER_HOSTS")))
        sent = [self.site.written_headers, self.site.written_cookies, self.site.login and self.site.login.fields]
        self._secrets = Tokens(variables={name: os.environ.get(name, "") for name in VARIABLE.findall(str(sent))})
        self._wanted: list[tuple[int, int]] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._listener: threading.Thread | None = None

    def _idle(self) -> None:
        if not self._listener:
            self._listener = threading.Thread(target=self._listen, args=(asyncio.get_running_loop(),), daemon=True)
            self._listener.start()
        self._advance()
        raise DontCloseSpider

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the crawl has ended first
            for order in self._orders():
                loop.call_soon_threadsafe(self._take, *order)
            loop.call_soon_threadsafe(outcome.stop, self._crawler, "shutdown")

    def _orders(self) -> Iterator[tuple[int, int | str]]:
        with suppress(EOFError, OSError):
            yield from iter(self.pipe.recv, None)

    def _take(self, number: int, order: int | str) -> None:
        if outcome.errors(self._crawler) or is_stopping(self._crawler):
            return
        if isinstance(order, str):
            self._tasks.add(task := asyncio.create_task(self._fetch_asset(number, order)))
            task.add_done_callback(self._tasks.discard)
        else:
            self._wanted.append((number, order))
            if self._crawler.engine.spider_is_idle():
                self._advance()

    def _advance(self) -> None:
        while self._wanted and not outcome.errors(self._crawler) and not self._fetch_another(self._wanted[0][1]):
            pages = [(page.name, self._safe(page.html), page.url, page.fetched) for page in self.pages.values()]
            names = {entry.page: self.name_of(entry.page) for entry in self.site.examples}
            self._answer(self._wanted.pop(0)[0], SampledPages(pages, names, self.failures))

    def _safe(self, html: str) -> str:
        """A page may hand its scripts the key that it was asked for with."""
        return self._secrets.hide(html.encode(errors="replace")).decode() if self._secrets else html

    async def _fetch_asset(self, number: int, url: str) -> None:
        try:
            # The site's own files are asked for with its cookies, so an image must not be a link that signs out.
            if self._frontier.traps.refusal(url := normalised(url)) == "action":
                raise ValueError("it is an action")
            request = Request(url, headers=_FILE_TYPES, meta=_FILE_LIMITS)
            found = await self._fetcher.fetch("stylesheet", request)  # images and fonts come from CDNs as styles do
        except ValueError as error:
            found = NoPage("error", str(error))
        if isinstance(found, NoPage) or found.status != 200:
            self._answer(number, f"This file was not fetched: {found if isinstance(found, NoPage) else found.status}.")
        else:
            self._answer(number, Asset(found.url, header_of(found, "Content-Type"), found.body))

    def _answer(self, number: int, answer: SampledPages | Asset | str) -> None:
        with suppress(OSError):
            self.pipe.send((number, answer))


class _AddonToOrder(SamplingAddon):
    middleware = _SamplingToOrder
