"""The part of a site's spider that goes from page to page: by links, by pagers, and by an API's paging."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from webharvest.crawling.fetching.failures import first_url
from webharvest.crawling.fetching.responses import (
    MAY_BE_JSON,
    encoding_of,
    header_of,
    pages_of,
)
from webharvest.crawling.fetching.tokens import LinkTokens
from webharvest.crawling.fetching.urls import named, next_name, origin_of
from webharvest.crawling.focus.choice import Focus, NewOnly
from webharvest.crawling.frontier import DOUBTED
from webharvest.crawling.frontier.admission import doubt_in
from webharvest.crawling.frontier.depths import Expansion
from webharvest.crawling.frontier.families import UrlFamily
from webharvest.crawling.frontier.starts import Starts
from webharvest.crawling.navigation import apis, links, sitemaps
from webharvest.crawling.navigation.listing import ListPage, OpenLists
from webharvest.crawling.navigation.pagers import is_pager_link, next_control
from webharvest.document.page import Page
from webharvest.shapes import is_cursor_from
from webharvest.spiders.sitemaps import SitemapSpider
from webharvest.store.copies import Copy
from webharvest.store.ledger import UNLINKED

NAMED = "webharvest_named"
"""The meta key of requests for example pages and start URLs, which no bound of the crawl applies to."""

_FEW_LINKS = 50  # a page with more shows its list, and is not searched for one in its scripts


class FollowingSpider(SitemapSpider):
    link_tokens: LinkTokens
    open_lists: OpenLists
    focus: Focus | None = None
    """Set by the middleware that has the database."""

    _starts: Starts
    _named: set[str]
    _filters_alone: bool

    @abstractmethod
    def page_failed(self, failure: Failure) -> Iterable[Request] | None:
        """The errback of every page."""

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

    def _requests_for_new(self, urls: Iterable[str]) -> Iterator[Request]:
        return (self.request_for(url) for url in urls if url not in self.frontier)

    def _follow_from(self, response: Response) -> Iterator[Request]:
        if not self.site.follow or not self.frontier.scope.owns(origin_of(response.url)):
            return
        encoding, header = partial(encoding_of, response), header_of(response, "Link")
        if (pages := pages_of(response))[0].is_data:
            if response.meta.get("depth") != UNLINKED:  # an earlier run's cursor would lead through all records again
                onward = apis.onward(response, pages[0], links.in_header(header, response.url))
                yield from self._follow_batch(response.url, onward, response.meta.get("depth", 0) + 1)
            return
        yield from self._follow(response.url, pages, encoding, header, response.meta)
        if response.meta.get(NAMED):
            yield from self._robots_requests()

    def _follow_without(self, failed: Request) -> Iterator[Request]:
        """Some links wait for an example page."""
        yield from self._follow_batch(failed.url, apis.next_guess(failed.meta), failed.meta.get("depth", 0))
        if failed.meta.get(NAMED):
            yield from self._robots_requests()
            if self.frontier.reasons and self.site.follow:
                yield from self._follow(first_url(failed), (), lambda: "utf-8", "", {})

    def _follow_batch(self, url: str, onward: apis.Onward, depth: int) -> Iterator[Request]:
        """The URLs in an API's records are values. Only its paging is followed."""
        for following in self._batches(url, onward):
            if self.frontier.turned(following, depth):
                yield self.page_request(following, onward.meta | {"depth": depth, MAY_BE_JSON: True})

    def _batches(self, url: str, onward: apis.Onward) -> Iterator[str]:
        """Those that may be fetched, of the pages that the one at `url` leads to."""
        found = (self.frontier.paged(self.site.tokens.hide_in(each), origin_of(url)) for each in onward.references)
        return filter(None, found)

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
        if pages and len(found) < _FEW_LINKS:
            onward = apis.onward_in_state(pages[0])
            for following in self._batches(url, onward):
                if self.frontier.turned(following, own.depth + 1):
                    yield from self.in_focus(url, following, onward.meta | {"depth": own.depth + 1})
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

    def _listed(self, entry: sitemaps.Listed, origin: str) -> Iterator[Request]:
        written = self.link_tokens.hide(entry.url.encode(), origin).decode()  # a gzipped sitemap still has them
        url, is_new = self.frontier.listed(written, origin) or ("", False)
        if url and self.focus and self.focus.has_changed(url, entry.modified):
            yield self.request_for(url)
        elif is_new:
            yield from self.in_focus(None, url, {})
