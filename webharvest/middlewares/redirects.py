"""Redirects, by status or by meta refresh: they stay on the site, and they lead to no page twice."""

import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware, RedirectMiddleware
from scrapy.http import Response

from webharvest.crawling.fetching.failures import Moved, NoPage, first_url
from webharvest.crawling.fetching.reach import Reach
from webharvest.crawling.fetching.scope import may_move
from webharvest.crawling.fetching.urls import key_of, normalised, origin_of
from webharvest.crawling.navigation.sitemaps import GUESSED, SITEMAP_OF
from webharvest.middlewares.base import SiteMiddleware

_REFRESH = re.compile(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)
_LIKE_A_SITEMAP = re.compile(r"sitemap|\.xml|\.gz|feed|rss|atom", re.IGNORECASE)


class RedirectGuard(SiteMiddleware):
    """Judges each redirect here, since Scrapy's dupe filter would drop one without telling the spider."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._frontier = self._spider.frontier
        self._reach = Reach(self._frontier.scope.origins)
        self._moved: set[int] = set()

    async def process_request(self, request: Request) -> None:
        request.dont_filter = True  # its redirects inherit this
        if _may_lie_anywhere(request):
            url = normalised(request.url)
            if not self._frontier.scope.owns(origin_of(url)) and not await self._reach.includes(url):
                raise NoPage("redirect_off_site", f"{url} is in a private network")
            if request.meta.get(GUESSED) and "redirect_urls" in request.meta and self._spider.has_sitemap(url):
                raise NoPage("not_a_sitemap", "it leads to one that is read anyway")
        elif "redirect_urls" in request.meta:
            self._check_target(request)
            self._end_if_known(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "redirect_urls" not in request.meta or request.callback != self._spider.parse:
            return response
        url = self._end_if_known(request)  # again: another request may have got there meanwhile
        self._frontier.add(url)
        return response if url == response.url else response.replace(url=url)

    def _check_target(self, request: Request) -> None:
        scope, url = self._frontier.scope, normalised(request.url)
        if not scope.owns(origin_of(url)) and not may_move(origin_of(normalised(first_url(request))), origin_of(url)):
            raise NoPage("redirect_off_site", f"it redirects to {url}")
        if self._spider.is_link(request) and (
            scope.denies(url) or self._frontier.traps.refusal(url) in ("action", "file")
        ):
            raise NoPage("redirect_denied", f"it redirects to {url}")

    def _end_if_known(self, request: Request) -> str:
        """Returns the name of the page that the request has reached."""
        url, _ = self._frontier.traps.stripped(normalised(request.url))
        chain = [key_of(normalised(hop)) for hop in request.meta["redirect_urls"]]
        # A target that itself only redirects will bring no page, so it is followed: to a page, or round a loop.
        is_fetched_anyway = url in self._frontier and key_of(url) not in chain and key_of(url) not in self._moved
        if is_fetched_anyway and self._spider.is_link(request):
            self._moved.add(chain[0])
            raise Moved(url)
        return url


class Redirect(RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if "Location" not in response.headers:
            return response
        try:
            return _well_formed(super().process_response(request, response))
        except ValueError:
            raise NoPage("bad_redirect", status=response.status) from None


class MetaRefresh(MetaRefreshMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if not _REFRESH.search(response.body, 0, 4096):  # spares Scrapy a decoding of every page
            return response
        try:
            result = _well_formed(super().process_response(request, response))
        except ValueError:
            return response
        return response if result.url.partition("#")[0] == request.url else result


def _may_lie_anywhere(request: Request) -> bool:
    """robots.txt and sitemaps may. A redirect from a sitemap's usual place may just be the site's answer to any URL."""
    if SITEMAP_OF in request.meta:
        return not request.meta[GUESSED] or bool(_LIKE_A_SITEMAP.search(request.url))
    return bool(request.meta.get("dont_obey_robotstxt")) and "redirect_urls" in request.meta


def _well_formed(result: Request | Response) -> Request | Response:
    normalised(result.url)
    return result
