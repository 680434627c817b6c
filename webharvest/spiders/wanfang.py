"""Walks the result pages of one search on Wanfang Data. Its site file teaches what a result looks like."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit

from parsel import Selector
from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure
from w3lib.url import add_or_replace_parameter

from webharvest.crawling.engine import outcome
from webharvest.crawling.fetching.failures import NoPage, explained, first_url
from webharvest.crawling.fetching.responses import pages_of, refusal_of
from webharvest.crawling.fetching.urls import normalised
from webharvest.demo import PaperSearch, serve
from webharvest.document.obstacles import Obstacle, obstacle
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.sitefile import Site
from webharvest.spiders.site import SiteSpider
from webharvest.spiders.wanfang_search import Arguments

NEXT_PAGE = "p.pager_space a.page:contains('下一页'), p.pager a.page:contains('下一页')"
CAPTCHA_PATH = "/verify"

_CAPTCHA = "The site asks for a CAPTCHA at {url}, and webharvest does not get around one."
_WAYS_ON = (
    "To try the spider without the site, run `scrapy crawl wanfang -a sample=1`. For real data, save the result pages "
    "from your own browser (as complete pages) and run `webharvest extract PAGES --site wanfang --db URL`."
)


class WanfangSpider(SiteSpider):
    """Arguments: `query`, `pages`, `base_url` and `sample`."""

    name = "wanfang"

    _given: Arguments
    _stand_in: ExitStack
    _seen: set[int]
    _untried: list[str]

    def adapt_site(self, site: Site, arguments: Mapping[str, Any]) -> Site:
        self._given, self._stand_in, self._seen = Arguments.from_arguments(arguments), ExitStack(), set()
        if not self._given.sample:
            return self._given.of_site(site)
        url = self._stand_in.enter_context(serve(PaperSearch(generation=self._given.sample)))
        return self._given.of_stand_in(site, url)

    def closed(self, reason: str) -> None:
        self._stand_in.close()

    async def start(self) -> AsyncIterator[Request]:
        first, *self._untried = self.site.start_urls
        yield self.request_for(first)

    def needs_browser(self, response: Response) -> bool:
        page = pages_of(response)[0]
        return not self._results(page) and not _is_captcha(page) and page.root.find(".//script") is not None

    def parse(self, response: Response) -> Iterator[Request]:
        assert response.request
        if cause := refusal_of(response):
            self._end(response.request, NoPage(cause, status=response.status))
            self._give_up(f"{response.url} is no page of results ({cause}).")
            return
        pages, first = pages_of(response), response.meta.get("depth", 0) + 1
        for number, page in enumerate(pages, start=first):
            if problem := self._problem_with(page, number):
                self._give_up(problem)
                return
        shortfall = response.meta.get("cut_short")
        if shortfall and shortfall.cause not in ("clicks", "stopped"):
            self._give_up(_describe(response.url, shortfall))
        elif Selector(root=pages[0].root).css(NEXT_PAGE) and first != self._given.pages:
            # Not the link itself, which on a mirror may lead back to the site.
            url = normalised(add_or_replace_parameter(response.url, "p", str(first + 1)))
            if url not in self.frontier:
                yield self.request_for(url, depth=first)

    def page_failed(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        if isinstance(failure.value, HarvestError):
            self._give_up(str(failure.value))
            return
        super().page_failed(failure)
        assert failure.value
        reason = explained(failure.value)
        if reason is None or outcome.is_stopping(self.crawler):
            return
        if reason.cause == "http_404" and self._untried and not request.meta.get("depth"):
            self.crawler.engine.crawl(self.request_for(self._untried.pop(0)))
        else:
            self._give_up(_describe(request.url if _is_verify(request.url) else first_url(request), reason))

    def _problem_with(self, page: Page, number: int) -> str | None:
        results = hash(tuple(found := self._results(page)))
        if found and results not in self._seen:
            self._seen.add(results)
            return None
        if found:
            return f"Page {number} of the search repeats an earlier one, so the rest cannot be reached: {page.name}"
        if _is_captcha(page):
            return _CAPTCHA.format(url=page.name)
        throttled = "the site answers frequent requests with an empty result: wait, and raise DOWNLOAD_DELAY."
        if number > 1:
            return f"Page {number} of the search is suddenly empty ({page.name}). It is said that {throttled}"
        return (
            f"No results for {self._given.query!r} at {page.name}. Either nothing matches, or the markup is not one "
            f"that {self.site.origin} describes, or {throttled}"
        )

    def _results(self, page: Page) -> list[str]:
        """The text of each result. A sidebar borrows the results' classes, but has few of their fields."""
        return [
            record.xpath("string()").get("")
            for features in self.site.features
            for record in Selector(root=page.root).css(features.record)
            if 2 * sum(bool(record.css(field)) for field in features.fields.values()) > len(features.fields)
        ]

    def _give_up(self, cause: str) -> None:
        outcome.fail(self.crawler, HarvestError(f"{cause}\n{_WAYS_ON}"))


def _is_verify(url: str) -> bool:
    return CAPTCHA_PATH in urlsplit(url).path


def _is_captcha(page: Page) -> bool:
    return _is_verify(page.name) or obstacle(page) is Obstacle.BLOCKED


def _describe(url: str, failure: NoPage) -> str:
    if _is_verify(url) or CAPTCHA_PATH in failure.detail:
        return _CAPTCHA.format(url=url)
    if failure.cause == "robots":
        return f"Cannot search {url}: {failure.detail}, and webharvest obeys."
    if failure.cause in ("connection", "dns", "timeout", "tls"):
        return f"Cannot reach {url} ({failure.cause}): {failure.detail.rstrip('.')}."
    return f"Cannot search {url} ({failure.cause}){failure.detail and ': '}{failure.detail.rstrip('.')}."
