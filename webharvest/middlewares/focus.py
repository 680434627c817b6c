"""Runs a crawl's focus: recalls it at the start, explores when the crawl falls idle, and stores its plan."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable, Iterator
from typing import Any

import sqlalchemy as sa
from scrapy.exceptions import DontCloseSpider
from scrapy.utils.asyncio import run_in_thread

from webharvest.crawling.drain import drain_while_idle
from webharvest.crawling.engine import outcome
from webharvest.crawling.engine.internals import is_stopping, wake
from webharvest.crawling.fetching.urls import named
from webharvest.crawling.focus.choice import Focus, NewOnly
from webharvest.crawling.focus.exploring import Aside
from webharvest.crawling.focus.memory import Memory
from webharvest.crawling.frontier import DOUBTED
from webharvest.middlewares.ledger import LedgerMiddleware
from webharvest.run.causes import CHOSEN_PAGES
from webharvest.store import focus as plans
from webharvest.store import runs
from webharvest.store.ledger import Entry, State


class FocusMiddleware(LedgerMiddleware):
    _task: asyncio.Task[None] | None = None
    _is_done = _has_read_again = False

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        await self._set_focus()
        async for output in super().process_start(start):
            yield output
        if self._is_taken_up:
            async for output in self._links_again():
                yield output

    async def _set_focus(self) -> None:
        spider, job = self._spider, self._harvest.session.job
        is_wanted = spider.settings.getbool("WEBHARVEST_FOCUS")
        if spider.covers_site and (is_wanted or job.only_new) and (memory := await self._harvest.work(self._recall)):
            if job.only_new and memory.needed and (memory.plan or not is_wanted):
                spider.focus = NewOnly(memory, self._examples)
                spider.coverage.gaps.add(CHOSEN_PAGES)
            elif is_wanted:
                spider.focus = self._focus_from(memory)

    def _focus_from(self, memory: Memory) -> Focus:
        return Focus(memory, self._examples, self._harvest.session.job.learn_after)

    @property
    def _examples(self) -> list[str]:
        return list(map(named, self._spider.site.example_urls))

    async def _links_again(self) -> AsyncIterator[Any]:
        """The links that waited are in no ledger. They are read again from the pages that the run has stored."""
        session, spider = self._harvest.session, self._spider
        if not spider.covers_site or not (spider.focus or spider.frontier.reasons):
            return

        def fetched() -> list[Entry]:
            with session.database.read() as connection:
                entries = session.ledger.of_run(connection, session.run.id, State.HELD, State.DONE)
                return sorted(entries, key=lambda entry: entry.depth)

        for entry in await run_in_thread(fetched):
            if copy := await run_in_thread(session.copy_of, entry.url):
                for request in spider.follow_copy(copy, max(entry.depth, 0)):
                    yield self._entered(request)

    def _failed(self, url: str, cause: str, status: int | None) -> None:
        super()._failed(url, cause, status)
        if cause == "robots" and self._spider.focus:
            self._spider.focus.forbidden()

    def _idle(self) -> None:
        if self._task or not self._spider.crawler.engine.spider_is_idle():  # the spider has found more to do
            raise DontCloseSpider
        self._explore_on(self._spider.focus)
        if not self._has_read_again:
            self._task = asyncio.create_task(self._guarded(self._read_again()))
            raise DontCloseSpider

    def _explore_on(self, focus: Focus | None) -> None:
        """Raises DontCloseSpider while there is more to do."""
        if isinstance(focus, NewOnly) and focus.waiting and not self._is_done:
            self._task = asyncio.create_task(self._guarded(self._read_on(focus)))
            raise DontCloseSpider
        if isinstance(focus, NewOnly) or self._is_done:
            return
        if focus is None or outcome.errors(self._spider.crawler):
            super()._idle()
            return
        if not self._fetch(focus.next_wave()):
            super()._idle()
            self._task = asyncio.create_task(self._guarded(self._conclude(focus)))
        raise DontCloseSpider

    async def _read_again(self) -> bool:
        """Once, at the very end: the pages between which a child may have slid. Returns whether there are any."""
        spider, self._has_read_again = self._spider, True
        if outcome.errors(spider.crawler):
            return False
        await drain_while_idle(spider.crawler, final=True)
        pages = [] if is_stopping(spider.crawler) else await self._harvest.work(self._harvest.session.pages_in_doubt)
        for entry in pages or ():
            spider.crawler.engine.crawl(spider.request_for(entry.url, entry.depth).replace(dont_filter=True))
        return bool(pages)

    async def _guarded(self, step: Awaitable[object]) -> None:
        try:
            await step
        except Exception as error:
            self._is_done = True
            self._harvest.give_up(error)
        self._task = None
        wake(self._spider.crawler)

    async def _read_on(self, focus: NewOnly) -> None:
        def fresh() -> set[str]:
            with self._harvest.database.read() as connection:
                return plans.pages_with_new_rows(connection, self._harvest.session.run)

        await drain_while_idle(self._spider.crawler, final=True)
        self._fetch(focus.after(await self._harvest.work(fresh) or ()))

    async def _conclude(self, focus: Focus) -> None:
        """Only rules can tell whether the pages that were explored hold records, so the held ones are judged now."""
        crawler, is_final = self._spider.crawler, not focus.lacks_records
        await drain_while_idle(crawler, is_final)
        now, goes_on = await self._go_on(focus)
        self._is_done = not goes_on and (is_final or now is None)
        if now and self._is_done and not is_stopping(crawler) and not outcome.errors(crawler):
            await self._keep_plan(focus, now)

    async def _go_on(self, focus: Focus) -> tuple[Memory | None, bool]:
        """What is known by now, and whether that has given the crawl more to do."""
        crawler, reasons = self._spider.crawler, self._spider.frontier.reasons
        likely = await self._harvest.holder.likely_records() if focus.lacks_records else []
        if reasons:
            for url in likely:
                reasons.record_at(url)
        now = None if is_stopping(crawler) else await self._harvest.work(self._recall)
        if now is None or is_stopping(crawler):
            return None, False
        return now, self._fetch(focus.learn(now, likely) or focus.next_wave())

    async def _keep_plan(self, focus: Focus, now: Memory) -> None:
        self._spider.frontier.count_set_aside(focus.passed_over)
        await self._harvest.work(lambda: self._save(focus, now))

    def _fetch(self, links: Iterable[Aside]) -> bool:
        """Returns whether the crawl has something to do. A link may have been reached meanwhile, as by a redirect."""
        spider, links = self._spider, list(links)
        for link in links:
            if link.url not in spider.frontier:
                spider.frontier.add(link.url)
                if link.meta.get(DOUBTED, [""])[0] == "repetition":  # fetched in one go, they would pass for a trap
                    del link.meta[DOUBTED]
                spider.crawler.engine.crawl(self._entered(spider.page_request(link.url, link.meta)))
        if links:
            wake(spider.crawler)
        return bool(links)

    def _recall(self) -> Memory:
        session = self._harvest.session
        run, reasons = session.run, self._spider.frontier.reasons

        def pages(connection: sa.Connection) -> Iterator[tuple[Entry, str | None]]:
            for entry, owner in plans.pages_with_owners(connection, run.site):
                if reasons and owner == entry.url:
                    reasons.record_at(entry.url)
                yield entry, owner

        with session.database.read() as connection:
            plan = None if session.job.relearn else plans.load(connection, run.site, run.scope, run.teaching)
            return Memory(pages(connection), plan, runs.starts(connection, run.site))

    def _save(self, focus: Focus, now: Memory) -> None:
        run, gaps = self._harvest.session.run, self._spider.coverage.gaps
        if "max_pages" not in gaps and (plan := focus.plan(now, self._spider.frontier.max_depth > 0)):
            # A list that has failed is still a list.
            kept = plan.besides(now.plan) if gaps - {"depth_limit"} and now.plan else plan
            self._harvest.database.transact(lambda c: plans.save(c, run.site, run.scope, run.teaching, kept))
