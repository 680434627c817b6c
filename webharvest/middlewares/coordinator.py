"""Keeps a worker in its run: whenever the engine falls idle, it asks the session what is to be done, and does it.

The worker that seeds the run also explores it: the focus needs all the lists in one place. The records are shared.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.utils.asyncio import run_in_thread

from webharvest.crawling.drain import drain_while_idle
from webharvest.crawling.engine import outcome
from webharvest.crawling.engine.internals import is_stopping, wake
from webharvest.crawling.focus.choice import Focus, Forwarding
from webharvest.crawling.focus.memory import Memory
from webharvest.crawling.frontier.search import RESULTS
from webharvest.crawling.workers.scheduler import UNSHARED, RedisScheduler
from webharvest.errors import HarvestError
from webharvest.middlewares.focus import FocusMiddleware
from webharvest.run.workers import NextStep, SharedSession

logger = logging.getLogger(__name__)

_POLL = 0.2  # seconds


class Coordinator(FocusMiddleware):
    _start: AsyncIterator[Any]
    _memory: Memory
    _explorer: Focus | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        coordinator = super().from_crawler(crawler)
        crawler.signals.connect(coordinator._opened, signals.spider_opened)
        return coordinator

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """The start requests wait for the step that asks for them, which comes to one worker only."""
        self._start = start
        return
        yield

    def _entered(self, output: Any) -> Any:
        if isinstance(output, Request) and output.callback == self._spider.parse and RESULTS not in output.meta:
            output.dont_filter = False  # this worker's frontier does not know what the others have seen
            if self._explorer and not self._explorer.is_for_records(output.url):
                output.meta[UNSHARED] = True
        return super()._entered(output)

    def _focus_from(self, memory: Memory) -> Focus:
        self._memory = memory
        return Forwarding(memory, self._examples, self._scheduler.forward)

    async def _opened(self) -> None:
        if not self._harvest.is_open:
            return
        self._scheduler.serve(self._session.run)
        for run in self._session.earlier:
            self._scheduler.forget(run)
        if self._spider.searches:
            self._spider.searches.notes = self._scheduler.notes
        await self._set_focus()

    def _idle(self) -> None:
        if not self._harvest.is_open:
            return
        if self._task is None:
            self._spider.crawler.engine.pause()  # no request is taken while the others count this worker idle
            self._task = asyncio.create_task(self._take_step())
        raise DontCloseSpider

    async def _take_step(self) -> None:
        crawler = self._spider.crawler
        try:
            await drain_while_idle(crawler)
            if self._has_read_again:  # this worker has kept its turn to close
                await self._perform(NextStep.CLOSE)
            elif not (self._explorer and await self._explore(self._explorer)):
                await self._perform(await self._await_step())
        except Exception as error:
            self._harvest.give_up(error)
        self._task = None
        if not is_stopping(crawler) and not self._harvest.has_given_up:
            crawler.engine.unpause()
            wake(crawler)

    async def _explore(self, focus: Focus) -> bool:
        """Returns whether there is more to fetch. Until then this worker stays busy, so the run cannot end."""
        spider, scheduler = self._spider, self._scheduler
        while not is_stopping(spider.crawler):
            is_quiet = not len(scheduler) and not await self._harvest.work(self._session.others_work)
            for source, url, meta in scheduler.take_forwarded():
                if spider.frontier.admits_new(url, meta.get("depth", 0)):
                    for request in spider.in_focus(source, url, meta):
                        spider.crawler.engine.crawl(self._entered(request))
            if len(scheduler) or (is_quiet and self._fetch(focus.next_wave())):
                return True
            if is_quiet:
                return (await self._go_on(focus))[1]
            await asyncio.sleep(_POLL)
        return True

    async def _await_step(self) -> NextStep | None:
        """None if the crawl stops first."""

        def ask() -> NextStep:
            return self._session.next_step(lambda: len(self._scheduler) > 0)

        while not is_stopping(self._spider.crawler):
            step = await self._harvest.work(ask)
            if step is not NextStep.WAIT:
                return step
            await asyncio.sleep(_POLL)
        return None

    async def _perform(self, step: NextStep | None) -> None:
        crawler = self._spider.crawler
        if step is NextStep.CLOSE and not is_stopping(crawler):
            if not self._has_read_again and await self._read_again():
                return
            self._scheduler.persist = False
            if self._explorer:
                await drain_while_idle(crawler, final=True)
                if (now := await self._harvest.work(self._recall)) and not outcome.errors(crawler):
                    await self._keep_plan(self._explorer, now)
            await crawler.engine.close_spider_async(reason="finished")
        elif step is NextStep.ASK_UNSEEN:
            self._ask_unseen((await run_in_thread(self._session.stats)).gaps)
        elif step in (NextStep.SEED, NextStep.REQUEUE):
            await run_in_thread(self._scheduler.df.restore, self._session.urls_met())
            async for request in self._seeds() if step is NextStep.SEED else self._lost():
                if is_stopping(crawler):
                    return
                crawler.engine.crawl(request)
                await asyncio.sleep(0)

    async def _seeds(self) -> AsyncIterator[Request]:
        if self._spider.focus:
            self._spider.focus = self._explorer = super()._focus_from(self._memory)
            self._spider.frontier.forget_set_aside()
        async for output in self._start:
            if not isinstance(output, Request):
                raise HarvestError("With WEBHARVEST_REDIS, a spider's start() may yield nothing but requests.")
            yield self._entered(output)
        async for output in self._links_again():  # which an earlier explorer had set aside
            yield output

    async def _lost(self) -> AsyncIterator[Request]:
        lost = self._session.take_lost()
        logger.info("Queueing again %d pages that no worker has finished.", len(lost))
        for entry in lost:
            yield self._spider.request_for(entry.url, entry.depth).replace(dont_filter=True)

    @property
    def _session(self) -> SharedSession:
        assert isinstance(self._harvest.session, SharedSession)
        return self._harvest.session

    @property
    def _scheduler(self) -> RedisScheduler:
        scheduler: object = self._spider.crawler.engine.scheduler
        assert isinstance(scheduler, RedisScheduler)
        return scheduler
