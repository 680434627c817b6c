"""Wanfang Data's `[search]`. The code adds mirrors, a stand-in, and the site's own ways of saying no."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit

from parsel import Selector
from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure
from w3lib.url import add_or_replace_parameter

from webharvest.crawling.engine import outcome
from webharvest.crawling.engine.internals import is_stopping
from webharvest.crawling.fetching.failures import NoPage, explained, first_url
from webharvest.crawling.fetching.responses import pages_of, refusal_of
from webharvest.crawling.fetching.urls import normalised
from webharvest.crawling.frontier.search import RESULTS
from webharvest.demo import PaperSearch, serve
from webharvest.document.obstacles import Obstacle, obstacle
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.sitefile import Site
from webharvest.spiders.site import SiteSpider
from webharvest.spiders.wanfang_mirrors import older_address, on_mirror, on_stand_in, sample_in

NEXT_PAGE = "p.pager_space a.page:contains('下一页'), p.pager a.page:contains('下一页')"
CAPTCHA_PATH = "/verify"

_CAPTCHA = "The site asks for a CAPTCHA at {url}, and webharvest does not get around one."
_WAYS_ON = (
    "To try the spider without the site, run `scrapy crawl wanfang -a sample=1`. For real data, save the result pages "
    "from your own browser (as complete pages) and run `webharvest extract PAGES --site wanfang --db URL`."
)


class WanfangSpider(SiteSpider):
    """Arguments: `query` and `pages`, as for any search; `base_url` and `sample`."""

    name = "wanfang"
    _stand_in: ExitStack
    _seen: set[int]

    def adapt_site(self, site: Site, arguments: Mapping[str, Any]) -> Site:
        self._stand_in, self._seen, sample = ExitStack(), set(), sample_in(arguments)
        site = super().adapt_site(site, arguments)
        if sample:
            return on_stand_in(site, self._stand_in.enter_context(serve(PaperSearch(generation=sample))), sample)
        return on_mirror(site, str(arguments.get("base_url", site.start_urls[0])).strip())

    def closed(self, reason: str) -> None:
        self._stand_in.close()

    def needs_browser(self, response: Response) -> bool:
        page = pages_of(response)[0]
        return not self._results(page) and not _is_captcha(page) and page.root.find(".//script") is not None

    def parse(self, response: Response) -> Iterator[Request]:
        if RESULTS in response.meta and (problem := next(self._problems(response), None)):
            self._give_up(problem)
        else:
            yield from super().parse(response)

    def next_results(self, response: Response, number: int, anchors: object) -> str | None:
        """Not the link itself, which on a mirror may lead back to the site."""
        has_next = Selector(root=pages_of(response)[0].root).css(NEXT_PAGE)
        return normalised(add_or_replace_parameter(response.url, "p", str(number))) if has_next else None

    def page_failed(self, failure: Failure) -> Iterable[Request] | None:
        request: Request = failure.request  # type: ignore[attr-defined]
        assert failure.value
        if isinstance(failure.value, HarvestError):
            self._give_up(str(failure.value))
            return None
        reason, following = explained(failure.value), super().page_failed(failure)
        if reason is None or is_stopping(self.crawler) or RESULTS not in request.meta:
            return following
        if reason.cause == "http_404" and (older := older_address(first_url(request))):
            return [self.results_request(older, {RESULTS: request.meta[RESULTS]})]
        self._give_up(_describe(request.url if _is_verify(request.url) else first_url(request), reason))
        return None

    def _problems(self, response: Response) -> Iterator[str]:
        if cause := refusal_of(response):
            yield f"{response.url} is no page of results ({cause})."
        query, first = response.meta[RESULTS]
        for number, page in enumerate(pages_of(response), first):
            if problem := self._problem_with(page, query, number):
                yield problem
        if (shortfall := response.meta.get("cut_short")) and shortfall.cause not in ("clicks", "stopped"):
            yield _describe(response.url, shortfall)

    def _problem_with(self, page: Page, query: str, number: int) -> str | None:
        results = hash((query, *(found := self._results(page))))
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
            f"No results for {query!r} at {page.name}. Either nothing matches, or the markup is not one "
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
