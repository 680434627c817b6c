"""Sends the site file's headers and cookies to the site, and to no other host or port.

It stands in for Scrapy's cookie middleware, whose one jar ignores ports and which downloads the list of public
suffixes. A jar for the site and one for each other origin need no such list.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Self
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from w3lib.http import basic_auth_header

from webharvest.crawling.fetching.scope import Scope, may_move
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.errors import HarvestError
from webharvest.sitefile import Site
from webharvest.spiders.site import site_spider

_SITE = "site"


class Credentials:
    def __init__(self, site: Site, scope: Scope, keeps_cookies: bool) -> None:
        self._scope = scope
        self._headers = {name.title(): value.strip() for name, value in site.headers.items()}
        self._headers.pop("Cookie", None)
        self._cookies = cookies_in(site)
        _check(site, "headers", self._headers)
        _check(site, "cookies", self._cookies)
        if (self._headers or self._cookies) and not site.start_urls and len(scope.origins) > 1:
            raise HarvestError(f"{site.origin}: start_urls: name the hosts that the headers and cookies are meant for")
        self._logins = {
            origin_of(normalised(url)): basic_auth_header(unquote(parts.username), unquote(parts.password or ""))
            for url in site.start_urls
            if (parts := urlsplit(url)).username
        }
        self._keeps_cookies = keeps_cookies
        self._jars: defaultdict[str, CookieJar] = defaultdict(CookieJar)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = site_spider(crawler)
        return cls(spider.site, spider.frontier.scope, crawler.settings.getbool("COOKIES_ENABLED"))

    def process_request(self, request: Request) -> None:
        owner = self._owner(request)
        if owner in self._jars:
            self._jars[owner].add_cookie_header(request)
        if owner != _SITE:
            return
        request.headers.update(self._headers)
        for origin, login in self._logins.items():
            if may_move(origin, origin_of(normalised(request.url))):
                request.headers[b"Authorization"] = login
        if self._cookies or request.cookies:
            # A cookie that the site has set since replaces the site file's.
            own = request.cookies if isinstance(request.cookies, dict) else {}
            cookies = self._cookies | cookies_of(request) | own
            request.headers[b"Cookie"] = "; ".join(f"{name!s}={value!s}" for name, value in cookies.items())

    def process_response(self, request: Request, response: Response) -> Response:
        if self._keeps_cookies and b"Set-Cookie" in response.headers:
            self._jars[self._owner(request)].extract_cookies(response, request)
        self._take_back(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._take_back(request)

    def _take_back(self, request: Request) -> None:
        """A redirect or a retry copies the request's headers, to another host or into a queue."""
        for name in ("Cookie", *self._headers, *(["Authorization"] if self._logins else [])):
            request.headers.pop(name, None)

    def _owner(self, request: Request) -> str:
        origin = origin_of(normalised(request.url) if "redirect_urls" in request.meta else request.url)
        return _SITE if self._scope.owns(origin) else origin


def cookies_in(site: Site) -> dict[str, str]:
    pasted = next((value for name, value in site.headers.items() if name.lower() == "cookie"), "")
    return _pairs(pasted) | {name: value.strip() for name, value in site.cookies.items()}


def cookies_of(request: Request) -> dict[str, str]:
    return _pairs((request.headers.get(b"Cookie") or b"").decode(errors="replace"))


def _pairs(cookie_header: str) -> dict[str, str]:
    pairs = (pair.strip().partition("=") for pair in cookie_header.split(";"))
    return {name: value for name, _, value in pairs if name}


def _check(site: Site, section: str, values: Mapping[str, str]) -> None:
    for name, value in values.items():
        if not (name.isascii() and name.isprintable() and value.isprintable()) or not name or set(name) & set(" :;="):
            raise HarvestError(f"{site.origin}: {section}.{name}: a name is one word, and a value is one line")
