"""Chromium, run by scrapy-playwright and cut off from the network."""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from playwright.async_api import Browser as Chromium
from playwright.async_api import Error as BrowserError
from playwright.async_api import Page as Tab
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.provider import PlaywrightBrowserProvider

from webharvest.crawling.rendering.loops import on_loop
from webharvest.crawling.rendering.relay import Relay
from webharvest.errors import HarvestError

T = TypeVar("T")

logger = logging.getLogger(__name__)

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
# What the relay cannot answer goes nowhere: web sockets, pop-ups, prefetches, WebRTC and Chromium's own updates.
NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# Each new window would load two pages for its address bar, at three times the cost of a small page of the site.
# The switch replaces Playwright's own, so its entries that bear on loading a page follow.
LEAN = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,"
    "PaintHolding,AvoidUnnecessaryBeforeUnloadCheckSync,AvoidCorsURLLoaderRestartOnRedirect,"
    "ThirdPartyStoragePartitioning,DestroyProfileOnBrowserClose,MediaRouter"
)
_CLOSING_SECONDS = 5  # Chromium may overlook a request to close a tab that is navigating
_HOW_TO_GET_ONE = "Install it (on Debian, `apt install chromium`), or set WEBHARVEST_CHROMIUM to its path."


class Browser:
    """Chromium starts with the first tab, so a crawl that renders nothing needs none."""

    _loop: asyncio.AbstractEventLoop

    def __init__(self, crawler: Crawler) -> None:
        self._settings = crawler.settings
        self._handler = ScrapyPlaywrightDownloadHandler.from_crawler(crawler)
        self._handler.browser_provider_cls = _Launcher
        self._handler.config.launch_options.setdefault("executable_path", self._settings["WEBHARVEST_CHROMIUM"])

    @asynccontextmanager
    async def tab(self, url: str, relay: Relay) -> AsyncIterator[Tab]:
        """A tab that has begun to load `url`. `relay` answers all of its requests, that one too."""
        meta = {
            "playwright": True,
            "playwright_include_page": True,
            "playwright_page_init_callback": self._start_blank,
            "playwright_context_kwargs": {
                "user_agent": self._settings["USER_AGENT"],
                "service_workers": "block",
                "accept_downloads": False,
            },
        }
        request = Request(url, meta=meta)
        try:
            await self._handler.download_request(request)
            tab: Tab = request.meta["playwright_page"]
            await self.do(relay.attach(tab))
            await self.do(tab.goto(url, wait_until="commit"))
            yield tab
        finally:
            relay.close()
            if "playwright_page" in request.meta:
                with suppress(BrowserError, TimeoutError):
                    await asyncio.wait_for(self.do(request.meta["playwright_page"].close()), _CLOSING_SECONDS)

    async def do(self, work: Coroutine[Any, Any, T]) -> T:
        """Whatever uses a tab must come this way."""
        return await on_loop(self._loop, work)

    async def close(self) -> None:
        await self._handler.close()

    async def _start_blank(self, tab: Tab, _request: Request) -> None:
        """scrapy-playwright reads a page at once, which fails on one that redirects itself, so it gets an empty one."""
        self._loop = asyncio.get_running_loop()
        await tab.route("**", lambda route: route.fulfill(content_type="text/html"), times=1)


class _Launcher(PlaywrightBrowserProvider):
    async def launch_browser(self) -> Chromium:
        options = self.config.launch_options
        program = self._program(options["executable_path"])
        options = {
            "chromium_sandbox": True,
            "handle_sigint": False,  # Scrapy shuts down in good order, and closes the browser last
            **options,
            "executable_path": program,
            "args": [*NO_NETWORK, LEAN, *options.get("args", ())],
        }
        assert self.browser_type
        try:
            return await self.browser_type.launch(**options)
        except BrowserError as error:
            if "sandbox" in error.message.lower() and "chromium_sandbox" not in self.config.launch_options:
                logger.warning("Chromium has no sandbox here, as for root and in most containers; it runs without.")
                self.config = replace(self.config, launch_options=options | {"chromium_sandbox": False})
                return await self.launch_browser()
            raise HarvestError(f"Chromium ({program}) did not start. {_HOW_TO_GET_ONE}") from error

    def _program(self, chosen: str | None) -> str:
        assert self.browser_type
        # Last comes the copy that `playwright install chromium` downloads.
        names = [chosen] if chosen else [*PROGRAMS, self.browser_type.executable_path]
        if program := next(filter(None, map(shutil.which, names)), None):
            return program
        missing = f"there is no program {chosen}" if chosen else "it is not on PATH"
        raise HarvestError(f"Rendering JavaScript needs Chromium, and {missing}. {_HOW_TO_GET_ONE}")
