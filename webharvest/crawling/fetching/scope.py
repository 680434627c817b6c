"""Which URLs belong to the site, and which of those its site file wants."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from webharvest.crawling.fetching.urls import normalised, origin_of

_PLAIN_HOST = re.compile(r"https?://([a-z0-9.-]+)(?:[/?]|$)")


class Scope:
    """The start URLs' hosts and ports, and wherever they lead by a redirect to https or to and from `www`."""

    def __init__(self, start_urls: Iterable[str], allow: Iterable[str] = (), deny: Iterable[str] = ()) -> None:
        self.origins = dict.fromkeys(origin_of(normalised(url)) for url in start_urls)
        self._hosts = {_bare_host(origin).partition(":")[0] for origin in self.origins}
        self._allow = [re.compile(pattern) for pattern in allow]
        self._deny = [re.compile(pattern) for pattern in deny]

    def owns(self, origin: str) -> bool:
        return origin in self.origins or any(may_move(start, origin) for start in self.origins)

    def is_plainly_foreign(self, link: str) -> bool:
        """A quick answer for most links to other sites, which spares parsing them."""
        found = _PLAIN_HOST.match(link)
        return bool(found and found[1].removeprefix("www.") not in self._hosts)

    def localised(self, link: str, found_at: str) -> str | None:
        """The link, found at one of the site's origins, as the crawl will ask for it. None if it leaves the site.

        Sites link to themselves with and without `www` and https; such links are brought back to where the site is.
        """
        origin = origin_of(link)
        if origin == found_at or (origin in self.origins and found_at in self.origins):
            return link
        home = next((home for home in (found_at, *self.origins) if _bare_host(home) == _bare_host(origin)), None)
        return home + link[len(origin) :] if home else None

    def denies(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self._deny)

    def wants(self, url: str) -> bool:
        return not self.denies(url) and (not self._allow or any(pattern.search(url) for pattern in self._allow))


def may_move(origin: str, target: str) -> bool:
    """Whether a redirect between these origins stays on one site."""
    old, new = urlsplit(origin), urlsplit(target)
    if (old.hostname or "").removeprefix("www.") != (new.hostname or "").removeprefix("www."):
        return False
    if old.scheme == new.scheme:
        return old.port == new.port
    return new.scheme == "https"


def _bare_host(origin: str) -> str:
    """The host and port, less any `www`."""
    return origin.partition("//")[2].removeprefix("www.")
