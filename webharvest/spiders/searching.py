"""The part of a site's spider that walks each query's results, and reads the records that they name."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any

from scrapy import Request
from scrapy.http import Response

from webharvest.crawling.fetching.failures import first_url
from webharvest.crawling.fetching.responses import (
    MAY_BE_JSON,
    encoding_of,
    header_of,
    pages_of,
)
from webharvest.crawling.fetching.urls import Link, origin_of
from webharvest.crawling.frontier.admission import doubt_in
from webharvest.crawling.frontier.depths import Expansion
from webharvest.crawling.frontier.search import RESULTS, Searches
from webharvest.crawling.navigation import apis, links
from webharvest.crawling.navigation.pagers import leads_to_page
from webharvest.document.page import Element
from webharvest.errors import HarvestError
from webharvest.sitefile import Site
from webharvest.spiders.following import NAMED, FollowingSpider


class SearchingSpider(FollowingSpider):
    searches: Searches | None

    def _search_from(self, searches: Searches, response: Response) -> Iterator[Request]:
        assert response.request
        searches.moved(first_url(response.request), response.url)
        if RESULTS in response.meta:
            yield from self._search_on(searches, response)
        elif self.site.follow:
            yield from self._read_on(searches, response)

    def _search_on(self, searches: Searches, response: Response) -> Iterator[Request]:
        (query, number), pages = response.meta[RESULTS], pages_of(response)
        anchors = [] if pages[0].is_data else self.frontier.anchors(response.url, pages, partial(encoding_of, response))
        following, meta = None, dict[str, Any]()
        if searches.read(response.meta, pages, anchors) and len(pages) == 1 and number != searches.most_pages:
            if pages[0].is_data:
                onward = apis.onward(response, pages[0], _told_next(response))
                following, meta = next(self._batches(response.url, onward), None), onward.meta
            else:
                following = self.next_results(response, number + 1, anchors)
        if following:
            yield self.results_request(following, meta | {RESULTS: [query, number + 1]})
        else:
            yield from self._requests_for_new(searches.end(response.meta))

    def _search_without(self, searches: Searches, failed: Request) -> Iterator[Request]:
        """Some links wait for the end of every query."""
        if RESULTS not in failed.meta:
            return
        guess = apis.next_guess(failed.meta)
        if following := next(self._batches(failed.url, guess), None):
            yield self.results_request(following, guess.meta | {RESULTS: failed.meta[RESULTS]})
        else:
            yield from self._requests_for_new(searches.end(failed.meta))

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


def _told_next(response: Response) -> list[str]:
    return links.in_header(header_of(response, "Link"), response.url, {"next"})


def as_searched(site: Site, arguments: Mapping[str, Any]) -> Site:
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
