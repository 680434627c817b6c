"""Which requests of a page's scripts are made. A page must not use the crawler to reach what the crawl would not."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from webharvest.crawling.fetching.reach import Reach
from webharvest.crawling.fetching.urls import origin_of
from webharvest.crawling.frontier import Frontier

CODE = ("script", "stylesheet")
DATA = ("fetch", "xhr")


class Access:
    """Takes normalised URLs, and the kinds of request that Playwright calls resource types."""

    def __init__(self, frontier: Frontier, hosts: Iterable[str]) -> None:
        self._frontier = frontier
        self._listed = [host.strip().lower() for host in hosts]
        self._reach = Reach(frontier.scope.origins)

    def is_own(self, url: str) -> bool:
        return self._frontier.scope.owns(origin_of(url))

    async def refusal(self, kind: str, url: str) -> str | None:
        """The cause for which the request is not made, if it is not."""
        if kind == "document":
            if not self.is_own(url):
                return "redirect_off_site"
            denied = self._frontier.scope.denies(url) or self._frontier.traps.refusal(url) in ("action", "file")
            return "redirect_denied" if denied else None
        host, netloc = urlsplit(url).hostname or "", urlsplit(url).netloc
        if self.is_own(url) or any(_is_under(name, listed) for name in (host, netloc) for listed in self._listed):
            return None
        # Libraries come from anywhere. Data comes from the site's subdomains: what goes elsewhere is tracking.
        is_subdomain = any(host.endswith(f".{own.removeprefix('www.')}") for own in self._reach.site_hosts)
        if kind not in CODE and not is_subdomain:
            return "other_host"
        return None if await self._reach.includes(url) and self._reach.pin(url) else "other_host"


def _is_under(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")
