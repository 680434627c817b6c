"""The spider that runs a site file."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from webharvest.crawling.engine import outcome
from webharvest.crawling.engine.configuration import configure, is_signed_in
from webharvest.crawling.fetching.failures import Moved, NoPage, Postponed, first_url
from webharvest.crawling.fetching.responses import (
    redirect_status,
    refusal_of,
)
from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.tokens import LinkTokens
from webharvest.crawling.fetching.urls import named, normalised, origin_of
from webharvest.crawling.frontier import Frontier
from webharvest.crawling.frontier.coverage import Coverage
from webharvest.crawling.frontier.reasons import Reasons
from webharvest.crawling.frontier.search import Searches
from webharvest.crawling.frontier.starts import Starts
from webharvest.crawling.navigation.listing import OpenLists
from webharvest.crawling.signals import page_moved
from webharvest.errors import HarvestError
from webharvest.sitefile import Site, load_site, site_from
from webharvest.spiders.searching import SearchingSpider, as_searched

_EXAMPLE_PRIORITY = 100
_SITE_ARGUMENTS = ("start_urls", "allow", "deny", "follow", "urls_file")


class SiteSpider(SearchingSpider):
    """Runs the site file of its own name, or the Site given as the argument `site`. Its callbacks yield no items."""

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, site: Site | None = None, **kwargs: Any) -> Self:
        outcome.watch(crawler)
        if not isinstance(site, Site | None):
            raise HarvestError("`site` is no spider argument. To crawl by a file's path, use `webharvest crawl FILE`.")
        if site:
            kwargs["name"] = site.name
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._prepare(spider.adapt_site(site or load_site(spider.name), kwargs).without_tokens())
        return spider

    def adapt_site(self, site: Site, arguments: Mapping[str, Any]) -> Site:
        """The site as the spider's arguments (`-a`) change it."""
        changes = {key: arguments[key] for key in _SITE_ARGUMENTS if key in arguments}
        site = as_searched(site, arguments)
        if not changes:
            return site
        checked = site_from(site.name, {"start_urls": site.start_urls, "urls_file": site.urls_file} | changes)
        return site.model_copy(update={key: getattr(checked, key) for key in changes})

    def _prepare(self, site: Site) -> None:
        if not site.start_urls and not site.urls:
            raise HarvestError(f'{site.origin}: start_urls: name a page to start from, as in ["https://shop.example/"]')
        configure(self.crawler.settings, site)
        if site.render:
            from webharvest.crawling import rendering  # needs the `browser` extra

            rendering.enable(self.crawler.settings)
        self.site = site
        self.coverage = Coverage(self.crawler)
        self._starts = Starts(site)
        scope = Scope(self._starts.urls, site.allow, site.deny)
        examples = list(map(named, site.example_urls))
        reasons = Reasons(self._starts.urls, examples) if is_signed_in(self.settings, site) else None
        self.frontier = Frontier(scope, self._starts.urls, self.coverage, self.settings, reasons)
        self.link_tokens = LinkTokens(scope)
        self.open_lists = OpenLists()
        self.searches = Searches(site) if site.search else None
        self._named = {*examples, *map(normalised, site.start_urls)}
        # The frontier has already filtered each page request. Only a filter that outlives it has anything to add.
        self._filters_alone = not self.settings.getpriority("DUPEFILTER_CLASS") and not self.settings["JOBDIR"]
        self.crawler.signals.connect(self._idle, signals.spider_idle)

    async def start(self) -> AsyncIterator[Any]:
        if self.searches:
            for url, meta in self.searches.first_pages():
                yield self.results_request(url, meta)
            return
        for url in self.site.example_urls:
            yield self.request_for(url).replace(priority=_EXAMPLE_PRIORITY)
        for url in map(normalised, chain(self.site.start_urls, self.site.urls)):
            if url not in self.frontier:
                yield self.request_for(url)
        # A start URL with a path may be an API's, to which the sitemap's pages add nothing. Its answer will tell.
        if not self.site.start_urls or any(url == f"{origin_of(url)}/" for url in self._starts.urls):
            for request in self._robots_requests():
                yield request

    def needs_browser(self, response: Response) -> bool:
        """Asked of each page that is to be rendered."""
        return True

    def parse(self, response: Response) -> Iterator[Any]:
        assert response.request
        if cause := refusal_of(response):
            self._end(response.request, NoPage(cause, status=response.status))
            yield from self._going_on_without(response.request)
            return
        self._starts.page_arrived()
        yield from self._search_from(self.searches, response) if self.searches else self._follow_from(response)

    def page_failed(self, failure: Failure) -> Iterable[Request] | None:
        request: Request = failure.request  # type: ignore[attr-defined]
        if isinstance(failure.value, Moved):
            url, target, status = first_url(request), failure.value.target, redirect_status(request.meta)
            self.crawler.signals.send_catch_log(page_moved, url=url, target=target, status=status)
            if self.searches:
                self.searches.moved(url, target)
        elif reason := self._reason_for(failure):
            self._end(request, reason)
        return [] if isinstance(failure.value, Postponed) else list(self._going_on_without(request))

    def _going_on_without(self, failed: Request) -> Iterator[Request]:
        return self._search_without(self.searches, failed) if self.searches else self._follow_without(failed)

    def _end(self, request: Request, reason: NoPage) -> None:
        url = first_url(request)
        if self._starts.page_failed(url, reason):
            self.coverage.gaps.add("start")
        self.coverage.page_failed(reason.cause, url, reason.status, reason.detail)

    def _idle(self) -> None:
        reasons = self.frontier.reasons
        if requests := list(self._requests_for_new(reasons.last_resort() if reasons else ())):
            for request in requests:
                self.crawler.engine.crawl(request)
            raise DontCloseSpider
        self.frontier.count_unreasoned()
        if error := self._starts.error():
            outcome.fail(self.crawler, error)


def site_spider(crawler: Crawler) -> SiteSpider:
    assert isinstance(crawler.spider, SiteSpider)
    return crawler.spider
