"""The spider that runs a site file."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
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
    MAY_BE_JSON,
    encoding_of,
    header_of,
    pages_of,
    redirect_status,
    refusal_of,
)
from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.tokens import LinkTokens
from webharvest.crawling.fetching.urls import Link, named, next_name, normalised, origin_of
from webharvest.crawling.focus.choice import Focus, NewOnly
from webharvest.crawling.frontier import DOUBTED, Frontier
from webharvest.crawling.frontier.admission import doubt_in
from webharvest.crawling.frontier.coverage import Coverage
from webharvest.crawling.frontier.depths import Expansion
from webharvest.crawling.frontier.families import UrlFamily
from webharvest.crawling.frontier.reasons import Reasons
from webharvest.crawling.frontier.search import RESULTS, Searches
from webharvest.crawling.frontier.starts import Starts
from webharvest.crawling.navigation import apis, links, sitemaps
from webharvest.crawling.navigation.listing import ListPage, OpenLists
from webharvest.crawling.navigation.pagers import is_pager_link, leads_to_page, next_control
from webharvest.crawling.signals import page_moved
from webharvest.document.page import Element, Page
from webharvest.document.state import data_in
from webharvest.errors import HarvestError
from webharvest.shapes import is_cursor_from
from webharvest.sitefile import Site, load_site, site_from
from webharvest.spiders.sitemaps import SitemapSpider
from webharvest.store.copies import Copy
from webharvest.store.ledger import UNLINKED

NAMED = "webharvest_named"
"""The meta key of requests for example pages and start URLs, which no bound of the crawl applies to."""

_EXAMPLE_PRIORITY = 100
_FEW_LINKS = 50  # a page with more shows its list, and is not searched for one in its scripts
_SITE_ARGUMENTS = ("start_urls", "allow", "deny", "follow", "urls_file")


class SiteSpider(SitemapSpider):
    """Runs the site file of its own name, or the Site given as the argument `site`. Its callbacks yield no items."""

    open_lists: OpenLists
    searches: Searches | None
    focus: Focus | None = None
    """Set by the middleware that has the database."""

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
        site = _as_searched(site, arguments)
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

    def request_for(self, url: str, depth: int = 0) -> Request:
        """A request for a page, which from now on counts as seen."""
        url = named(self.site.tokens.hide_in(url))
        self.frontier.add(url)
        return self.page_request(url, {"depth": depth, MAY_BE_JSON: True})

    def is_link(self, request: Request) -> bool:
        """Whether the request is for a page that the crawl found by itself."""
        return request.callback == self.parse and not request.meta.get(NAMED)

    def page_request(self, url: str, meta: dict[str, Any]) -> Request:
        if url in self._named:
            meta[NAMED] = True
        if self.site.render:
            meta["render"] = True
        return Request(url, self.parse, errback=self.page_failed, meta=meta, dont_filter=self._filters_alone)

    def parse(self, response: Response) -> Iterator[Any]:
        assert response.request
        if cause := refusal_of(response):
            self._end(response.request, NoPage(cause, status=response.status))
            yield from self._going_on_without(response.request)
            return
        self._starts.page_arrived()
        if self.searches:
            self.searches.moved(first_url(response.request), response.url)
            if RESULTS in response.meta:
                yield from self._search_on(self.searches, response)
            elif self.site.follow:
                yield from self._read_on(self.searches, response)
            return
        if not self.site.follow or not self.frontier.scope.owns(origin_of(response.url)):
            return
        encoding, header = partial(encoding_of, response), header_of(response, "Link")
        if (pages := pages_of(response))[0].is_data:
            if response.meta.get("depth") != UNLINKED:  # an earlier run's cursor would lead through all records again
                yield from self._follow_batch(response, pages[0], header)
            return
        yield from self._follow(response.url, pages, encoding, header, response.meta)
        if response.meta.get(NAMED):
            yield from self._robots_requests()

    def _follow_batch(self, response: Response, page: Page, header: str) -> Iterator[Request]:
        """The URLs in an API's records are values. Only its paging is followed."""
        depth = response.meta.get("depth", 0) + 1
        for url, meta in self._next_batches(response, page, links.in_header(header, response.url)):
            if self.frontier.turned(url, depth):
                yield self.page_request(url, meta | {"depth": depth, MAY_BE_JSON: True})

    def _next_batches(
        self, response: Response, page: Page, told: Sequence[str]
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        references, meta = apis.onward(response, data_in(page.html), told)
        for reference in references:
            if url := self.frontier.paged(self.site.tokens.hide_in(reference), origin_of(response.url)):
                yield url, meta

    def _follow(
        self, url: str, pages: Sequence[Page], encoding: Callable[[], str], header: str, meta: Mapping[str, Any]
    ) -> Iterator[Request]:
        requested, found = meta.get("redirect_urls", [url])[0], self.frontier.links_of(url, pages, encoding, header)
        if meta.get("depth") == UNLINKED:
            found = [link for link in found if not is_cursor_from(url, link.url)]
        if isinstance(self.focus, NewOnly):
            self.focus.saw_pager(
                link.url for link, a in self.frontier.anchors(url, pages, encoding) if is_pager_link(a)
            )
        own, *earlier = self.frontier.expansions(url, requested, meta.get("depth", 0), found)
        yield from self._expand(own, requested, pages, doubt_in(meta))
        for expansion in earlier:
            yield from self._expand(expansion, expansion.url, (), doubted=None)
        if pages and "next" not in header:
            yield from self._turn(url, pages[0], encoding, own.depth)
        if pages and len(found) < _FEW_LINKS and (onward := apis.onward_in_state(pages[0])):
            following = self.frontier.paged(self.site.tokens.hide_in(onward[0]), origin_of(url))
            if following and self.frontier.turned(following, own.depth + 1):
                yield from self.in_focus(url, following, onward[1] | {"depth": own.depth + 1})
        if isinstance(self.focus, NewOnly) and pages and requested in self._starts.urls:
            yield from self._sitemap_requests(links.feeds(pages[0])[:1], origin_of(url), url, guessed=True)

    def _expand(
        self, page: Expansion, requested: str, views: Sequence[Page], doubted: UrlFamily | None
    ) -> Iterator[Request]:
        new = dict(self.frontier.linked(page.url, views, page.links, page.depth, doubted))
        if self.focus and (views or page.links):
            is_last = 0 < self.frontier.max_depth <= page.depth
            self.focus.saw(page.url, requested, () if is_last else page.links, list(new))
            for link in page.sooner:
                self.focus.reached_sooner(link.url, page.url)
        for url, family in new.items():
            meta = {"depth": page.depth + 1} | ({DOUBTED: list(family)} if family else {})
            yield from self.in_focus(page.url, url, meta)

    def follow_copy(self, copy: Copy, depth: int) -> Iterator[Request]:
        """The requests for a stored page's links."""
        page, encoding = copy.page(), copy.validators.encoding or "utf-8"
        if not page.is_data and self.frontier.scope.owns(origin_of(copy.name)):
            yield from self._follow(copy.name, [page], lambda: encoding, copy.validators.link or "", {"depth": depth})

    def in_focus(self, source: str | None, url: str, meta: dict[str, Any]) -> Iterator[Request]:
        if self.focus is None or self.focus.follows(source, url, meta):
            yield self.page_request(url, meta)
        else:
            self.frontier.set_aside(url)

    def _turn(self, url: str, page: Page, encoding: Callable[[], str], depth: int) -> Iterator[Request]:
        if (name := self._turned(url, page, encoding)) and self.frontier.turned(name, depth + 1):
            yield from self.in_focus(url, name, {"depth": depth + 1})

    def _turned(self, url: str, page: Page, encoding: Callable[[], str]) -> str | None:
        """The name of the list's next page, if it has one that no link leads to."""
        if (self.site.render and self.site.render.turns_pages) or next_control(page) is None:
            return None
        self.open_lists.keep(url, ListPage(url, page.html, encoding()))
        return next_name(url)

    def _search_on(self, searches: Searches, response: Response) -> Iterator[Request]:
        (query, number), pages = response.meta[RESULTS], pages_of(response)
        anchors = [] if pages[0].is_data else self.frontier.anchors(response.url, pages, partial(encoding_of, response))
        following, meta = None, dict[str, Any]()
        if searches.read(response.meta, pages, anchors) and len(pages) == 1 and number != searches.most_pages:
            if pages[0].is_data:
                following, meta = next(self._next_batches(response, pages[0], _told_next(response)), (None, {}))
            else:
                following = self.next_results(response, number + 1, anchors)
        if following:
            yield self.results_request(following, meta | {RESULTS: [query, number + 1]})
        else:
            yield from self._requests_for_new(searches.end(response.meta))

    def _read_on(self, searches: Searches, response: Response) -> Iterator[Request]:
        """Of a found record's links, only those to the rest of it."""
        pages, encoding, depth = pages_of(response), partial(encoding_of, response), response.meta.get("depth", 0)
        if pages[0].is_data or searches.is_results(response.url):
            return
        further = searches.further_pages(pages[0], self.frontier.anchors(response.url, pages, encoding))
        yield from self._expand(Expansion(response.url, depth, further), response.url, pages, doubt_in(response.meta))
        yield from self._turn(response.url, pages[0], encoding, depth)

    def next_results(self, response: Response, number: int, anchors: Iterable[tuple[Link, Element]]) -> str | None:
        """The name of a search's page of that number, which comes after this one."""
        url = response.url
        told = (self.frontier.link_to(href, origin_of(url)) for href in _told_next(response))
        shown = (link for link, anchor in anchors if leads_to_page(anchor, number))
        following = next((link.url for link in chain(told, shown) if link and link.url != url), None)
        return following or self._turned(url, pages_of(response)[0], partial(encoding_of, response))

    def results_request(self, url: str, meta: dict[str, Any]) -> Request:
        """A resumed run walks each query again, to know the ranks."""
        self.frontier.add(url)
        return self.page_request(url, meta | {NAMED: True, MAY_BE_JSON: True}).replace(dont_filter=True)

    def _requests_for_new(self, urls: Iterable[str]) -> Iterator[Request]:
        return (self.request_for(url) for url in urls if url not in self.frontier)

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
        """Some links wait for the end of every query, and some for an example page."""
        if self.searches:
            yield from self._requests_for_new(self.searches.end(failed.meta) if RESULTS in failed.meta else ())
            return
        if failed.meta.get(NAMED):
            yield from self._robots_requests()
        if self.frontier.reasons and self.site.follow and failed.meta.get(NAMED):
            yield from self._follow(first_url(failed), (), lambda: "utf-8", "", {})

    def _listed(self, entry: sitemaps.Listed, origin: str) -> Iterator[Request]:
        written = self.link_tokens.hide(entry.url.encode(), origin).decode()  # a gzipped sitemap still has them
        url, is_new = self.frontier.listed(written, origin) or ("", False)
        if url and self.focus and self.focus.has_changed(url, entry.modified):
            yield self.request_for(url)
        elif is_new:
            yield from self.in_focus(None, url, {})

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


def _told_next(response: Response) -> list[str]:
    return links.in_header(header_of(response, "Link"), response.url, {"next"})


def _as_searched(site: Site, arguments: Mapping[str, Any]) -> Site:
    """With `-a query` and `-a pages`."""
    search, render = site.search, site.render
    if search is None:
        return site
    if "query" in arguments:
        if not (query := str(arguments["query"]).strip()):
            raise HarvestError("-a query: give the words to search for")
        search = search.model_copy(update={"queries": (query,), "queries_file": None})
    if "pages" in arguments:
        if not ((pages := str(arguments["pages"]).strip()).isdecimal() and int(pages) > 0):
            raise HarvestError(f"-a pages: {pages!r} is not a whole number above 0")
        search = search.model_copy(update={"pages": int(pages)})
    if render and search.pages:
        render = render.model_copy(update={"clicks": search.pages - 1})
    return site.model_copy(update={"search": search, "render": render})


def site_spider(crawler: Crawler) -> SiteSpider:
    assert isinstance(crawler.spider, SiteSpider)
    return crawler.spider
