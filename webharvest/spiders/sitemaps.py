"""The part of a site's spider that finds and reads its sitemaps."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from scrapy import Request
from scrapy.http import Response
from scrapy.utils.sitemap import sitemap_urls_from_robots
from twisted.python.failure import Failure

from webharvest.crawling.engine import outcome
from webharvest.crawling.fetching.failures import NoPage, Postponed, explained, first_url
from webharvest.crawling.fetching.responses import NOT_A_PAGE
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.crawling.navigation import links, sitemaps
from webharvest.crawling.navigation.sitemaps import GUESSED, SITEMAP_OF
from webharvest.crawling.spider import BaseSiteSpider


class SitemapSpider(BaseSiteSpider):
    """A base class, since a request can wait in a queue only if its callback is a method of the spider."""

    @abstractmethod
    def _listed(self, entry: sitemaps.Listed, origin: str) -> Iterator[Request]:
        """The request for a sitemap's entry, if it is to be fetched."""

    @cached_property
    def _sitemaps(self) -> set[str]:
        """Those that have been asked for."""
        return set()

    def has_sitemap(self, url: str) -> bool:
        return url in self._sitemaps

    def _robots_requests(self) -> Iterator[Request]:
        """Once only. Sitemaps lead anywhere in one step, which would make nonsense of a depth limit."""
        wanted = self.settings.getbool("WEBHARVEST_SITEMAPS") and not self.settings.getint("DEPTH_LIMIT")
        for origin in self.frontier.scope.origins if self.site.follow and wanted else ():
            if (url := f"{origin}/robots.txt") not in self._sitemaps:
                self._sitemaps.add(url)
                meta = {NOT_A_PAGE: True, GUESSED: True, "handle_httpstatus_list": sitemaps.ABSENT_STATUSES}
                yield Request(url, self.parse_robots, errback=self.sitemap_failed, meta=meta, dont_filter=True)

    def parse_robots(self, response: Response) -> Iterator[Request]:
        assert response.request
        origin = origin_of(normalised(response.url))
        if not self.frontier.scope.owns(origin):
            origin = origin_of(first_url(response.request))
        listed = sitemap_urls_from_robots(response.body.removeprefix(b"\xef\xbb\xbf")) if response.status == 200 else ()
        yield from self._sitemap_requests(listed, origin, origin)
        yield from self._sitemap_requests(["/sitemap.xml"], origin, origin, guessed=True)

    def parse_sitemap(self, response: Response) -> Iterator[Request]:
        assert response.request
        origin = origin_of(normalised(response.url))
        if not self.frontier.scope.owns(origin):
            origin = response.meta[SITEMAP_OF]
        try:
            entries = sitemaps.read_sitemap(response.body)
            if entries.are_sitemaps:
                if response.meta.get("depth", 0) > sitemaps.MAX_NESTING:
                    raise NoPage("nested_too_deeply")
                yield from self._sitemap_requests((entry.url for entry in entries.listed), origin, response.url)
            else:
                yield from chain.from_iterable(self._listed(entry, origin) for entry in entries.listed)
        except NoPage as reason:
            self._end_sitemap(response.request, reason)

    def sitemap_failed(self, failure: Failure) -> None:
        if reason := self._reason_for(failure):
            self._end_sitemap(failure.request, reason)  # type: ignore[attr-defined]

    def _sitemap_requests(
        self, references: Iterable[str], origin: str, base: str, guessed: bool = False
    ) -> Iterator[Request]:
        for reference in references:
            try:
                url = links.resolved(reference, base)
            except ValueError:
                self.coverage.sitemap_failed("malformed_link", reference)
                continue
            url = url and (self.frontier.scope.localised(url, origin) or url)
            if url and url not in self._sitemaps:
                self._sitemaps.add(url)
                meta = {NOT_A_PAGE: True, SITEMAP_OF: origin, GUESSED: guessed, "download_maxsize": sitemaps.MAX_BYTES}
                yield Request(url, self.parse_sitemap, errback=self.sitemap_failed, meta=meta, dont_filter=True)

    def _end_sitemap(self, request: Request, reason: NoPage) -> None:
        # Where the site named no sitemap, it is no failure to find none.
        if not (request.meta[GUESSED] and reason.cause in sitemaps.ABSENT):
            self.coverage.sitemap_failed(reason.cause, first_url(request), reason.detail)

    def _reason_for(self, failure: Failure) -> NoPage | None:
        assert failure.value
        if isinstance(failure.value, Postponed):
            self.coverage.gaps.add("stopped")
            return None
        if reason := explained(failure.value):
            return reason
        outcome.fail(self.crawler, failure.value)
        return NoPage("error")
