"""Tells a crawl that never got onto its site from one that found little there."""

from webharvest.crawling.fetching.failures import NoPage
from webharvest.crawling.fetching.urls import normalised
from webharvest.errors import HarvestError
from webharvest.run.causes import meaning_of
from webharvest.sitefile import Site

_UNREACHABLE = "Check the address, the network and any proxy."
_ADVICE = {
    "connection": _UNREACHABLE,
    "dns": _UNREACHABLE,
    "timeout": _UNREACHABLE,
    "http_401": "The site wants a login: give [login], or its headers or cookies, in the site file.",
    "http_403": "The site turns this crawler away, or wants a login: [login], headers and cookies go in the site file.",
    "login": "Check [login]'s user name and password, and that this user may see the page.",
    "http_404": "Check the address.",
    "redirect_off_site": "If that is the site, put it in start_urls.",
    "robots": "If the site is yours, or its owner agrees, set ROBOTSTXT_OBEY = false.",
    "robots_unreadable": "Try again later.",
    "tls": "To trust a private certificate authority, name its file in SSL_CERT_FILE.",
}


class Starts:
    def __init__(self, site: Site) -> None:
        self.urls = dict.fromkeys(map(normalised, site.start_urls or site.urls))
        self._is_watch_list = not site.follow and bool(site.urls)
        self._failures: dict[str, NoPage] = {}
        self._any_page = False

    def page_arrived(self) -> None:
        self._any_page = True

    def page_failed(self, url: str, reason: NoPage) -> bool:
        """Returns whether it was a start URL."""
        if url in self.urls:
            self._failures[url] = NoPage(reason.cause, reason.detail, reason.status)  # less its traceback
        return url in self.urls

    def error(self) -> HarvestError | None:
        if len(self._failures) < len(self.urls) or (self._is_watch_list and self._any_page):
            return None
        url, reason = next(iter(self._failures.items()))
        what = (
            f"it answers {reason.status}"
            if reason.cause.startswith("http_")
            else reason.detail or meaning_of(reason.cause)
        )
        return HarvestError(f"Cannot crawl {url}: {what.rstrip('.')}. {_ADVICE.get(reason.cause, '')}".strip())
