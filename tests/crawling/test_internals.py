"""What webharvest takes from Scrapy's private parts. A failure here names what a new release has changed."""

import asyncio
import json
import math
import re
import subprocess
import sys

import pytest
from scrapy import Request, Spider, signals
from scrapy.commands.crawl import Command
from scrapy.core.downloader import Slot
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.utils.asyncio import sleep

from tests.support.commands import TIMEOUT, environment
from tests.support.fetching import CHECKOUT
from tests.support.server import Server
from webharvest.crawling.engine import internals

CHECKS = [
    "a running crawl is not stopping",
    "the item processor is the engine's",
    "an item reaches the signals",
    "a host's delay is known",
    "a waiting download is taken back",
    "it is sent after all",
    "a 304 speeds AutoThrottle up",
    "a closing crawl is stopping",
    "the pipelines wait for the block",
    "a marked crawl has failed",
]


def probe(url):
    """Runs in a process of its own, as a reactor must. Prints each check that holds as soon as it does."""

    def holds(check, condition):
        print(json.dumps(check) if condition else "null", flush=True)

    async def until(condition):
        while not (result := condition()):
            await sleep(0.01)
        return result

    def skip_delay():
        """Scrapy counts the first delay from the machine's start, which may be only just past."""
        crawler.engine.downloader._get_slot(Request(url))[1].lastseen = -math.inf

    class Probe(Spider):
        name = "probe"

        async def start(self):
            engine = crawler.engine
            holds(CHECKS[0], not internals.is_stopping(crawler))
            holds(CHECKS[1], hasattr(internals.item_processor(crawler), "process_item_async"))
            await internals.process_item(crawler, {"a": 1})
            holds(CHECKS[2], crawler.stats.get_value("item_scraped_count") == 1)
            skip_delay()
            await engine.download_async(Request(url))
            holds(CHECKS[3], internals.delay_of(crawler, Request(url)) >= 600)
            answer = asyncio.ensure_future(engine.download_async(Request(f"{url}late")))
            (taken,) = await until(lambda: internals.take_back(crawler, lambda _: True))
            holds(CHECKS[4], taken.request.url == f"{url}late" and not answer.done())
            engine.downloader.slots.popitem()[1].close()  # and its timer with it
            skip_delay()
            internals.send_after_all(crawler, taken)
            holds(CHECKS[5], (await answer).status == 200)
            throttle, slot = crawler.get_extension(internals.AutoThrottle), Slot(1, 4000, 0)
            throttle.maxdelay, engine.downloader.slots["probed"] = 4000, slot
            asked = Request(url, meta={"download_slot": "probed", "download_latency": 0.1})
            response = Response(url, status=304)
            crawler.signals.send_catch_log(signals.response_downloaded, response=response, request=asked, spider=self)
            holds(CHECKS[6], slot.delay < 4000)
            internals.wake(crawler)
            self.ending = asyncio.ensure_future(self.end())
            await until(lambda: internals.is_stopping(crawler))
            return
            yield

        async def end(self):
            with internals.pipelines_kept_open(crawler):
                closing = asyncio.ensure_future(crawler.engine.close_spider_async(reason="probed"))
                holds(CHECKS[7], await until(lambda: internals.is_stopping(crawler)))
                await until(lambda: closing.done() or crawler.engine.scraper.slot.closing)
                holds(CHECKS[8], not closing.done())

    extensions = {internals.AutoThrottle: 0, "scrapy.extensions.throttle.AutoThrottle": None}
    settings = {"DOWNLOAD_DELAY": 600, "AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_MAX_DELAY": 600}
    quiet = {"REMOTE_CONTROL_ENABLED": False, "TELNETCONSOLE_ENABLED": False, "CLOSESPIDER_TIMEOUT": 120}
    command = Command()
    command.crawler_process = process = AsyncCrawlerProcess(settings | quiet | {"EXTENSIONS": extensions})
    crawler = internals.crawler_for(command, Probe)

    def stopped():
        internals.mark_as_failed(crawler)

    crawler.signals.connect(stopped, signals.engine_stopped)
    process.crawl(crawler)
    process.start()
    holds(CHECKS[9], internals.has_failed_to_start(process))


@pytest.fixture(scope="module")
def probed():
    with Server({"*": "<p>Here"}) as server:
        script = f"from {__name__} import probe; probe({server.url()!r})"
        options = {"cwd": CHECKOUT, "env": environment(None), "timeout": TIMEOUT}
        return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)


@pytest.mark.parametrize("check", CHECKS)
def test_in_a_running_crawl(probed, check):
    assert json.dumps(check) in probed.stdout, probed.stderr


def test_a_request_is_changed_in_place():
    request = Request("http://a.test/", method="POST", body=b"old")
    internals.rewrite(request, "http://a.test/new", b"new")
    assert (request.url, request.body) == ("http://a.test/new", b"new")


def test_no_other_module_reaches_into_scrapy():
    private = re.compile(r"scrapy\.(?:core|\S*\b_)|(?:engine|crawler|request)\._|engine\.(?:scraper|downloader)")
    sources = (path for path in (CHECKOUT / "webharvest").rglob("*.py") if path.name != "internals.py")
    code = {path.name: re.sub(r'"[^"\n]*"', "", path.read_text(encoding="utf-8")) for path in sources}
    assert [name for name, text in code.items() if private.search(text)] == []
