"""Decides which links become requests. Scrapy's scheduler decides when they are fetched."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from scrapy.settings import BaseSettings

from webharvest.crawling.fetching.failures import Moved, NoPage
from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.urls import Link, key_of, origin_of
from webharvest.crawling.frontier.coverage import Coverage
from webharvest.crawling.frontier.depths import Depths, Expansion
from webharvest.crawling.frontier.families import (
    Novelty,
    UrlFamily,
    family_of,
    is_out_of_time,
    keeps_filters,
    keeps_subject,
)
from webharvest.crawling.frontier.reasons import Reasons
from webharvest.crawling.frontier.sessions import SessionFinder
from webharvest.crawling.frontier.traps import Traps
from webharvest.crawling.navigation import links
from webharvest.document.page import Element, Page
from webharvest.errors import HarvestError
from webharvest.run.omissions import TRAPS

DOUBTED = "webharvest_doubted"
"""The meta key that holds a request's UrlFamily, if the request is to be dropped should that family be given up."""

_CACHED_LINKS = 8192
_CACHED_LENGTH = 512


def doubt_in(meta: Mapping[str, Any]) -> UrlFamily | None:
    return UrlFamily(*meta[DOUBTED]) if DOUBTED in meta else None


class Frontier:
    def __init__(
        self,
        scope: Scope,
        start_urls: Iterable[str],
        coverage: Coverage,
        settings: BaseSettings,
        reasons: Reasons | None,
    ) -> None:
        self._ignored = {name.strip() for name in settings.getlist("WEBHARVEST_IGNORE_TRAPS")}
        if unknown := self._ignored - TRAPS.keys():
            raise HarvestError(f"WEBHARVEST_IGNORE_TRAPS: {min(unknown)!r} is not among {', '.join(TRAPS)}")
        self.scope = scope
        self.traps = Traps(start_urls, self._ignored, settings.getint("URLLENGTH_LIMIT"))
        self.reasons = None if "no_reason" in self._ignored else reasons
        self._novelty = Novelty()
        self._sessions = SessionFinder()
        self._coverage = coverage
        self.max_depth = settings.getint("DEPTH_LIMIT")
        self._max_pages = settings.getint("WEBHARVEST_MAX_PAGES")
        self._depths = Depths()
        self._seen: set[int] = set()
        self._aside: set[int] = set()
        self._link = lru_cache(_CACHED_LINKS)(self._examine)

    def __contains__(self, url: str) -> bool:
        """Whether it has been asked for."""
        return (key := key_of(url)) in self._seen and key not in self._aside

    def add(self, url: str) -> None:
        """No link to this normalised URL will be followed from now on."""
        self._seen.add(key := key_of(url))
        self._aside.discard(key)

    def set_aside(self, url: str) -> None:
        """It is no new link any more, and yet has not been asked for."""
        self._aside.add(key_of(url))

    def forget_set_aside(self) -> None:
        self._seen -= self._aside
        self._aside.clear()

    def count_set_aside(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url not in self:
                self._coverage.left_out("focus", url)

    def _on_site(self, reference: str, origin: str) -> str | None:
        """The URL that a link found at `origin` stands for, if it is one of the site's."""
        if self.scope.is_plainly_foreign(reference):
            self._coverage.left_out("other_host", reference)
            return None
        try:
            url = links.resolved(reference, origin)
        except ValueError:
            self._coverage.malformed(reference)
            return None
        local = url and self.scope.localised(url, origin)
        if url and not local:
            self._coverage.left_out("other_host", url)
        return local

    def reconsider(self, url: str, doubted: UrlFamily | None) -> None:
        """Raises if a queued link is no longer worth fetching, by what the crawl has learned while it waited."""
        if doubted and self._novelty.is_exhausted(doubted):
            raise NoPage(doubted.kind)
        if self.traps.session_names and (plain := self.traps.stripped(url)[0]) != url:
            if plain in self:
                raise Moved(plain)
            self.add(plain)

    def listed(self, reference: str, origin: str) -> tuple[str, bool] | None:
        """A sitemap's entry that has not been asked for, and whether it is a new link. It is never doubted."""
        link = self._examine(reference, origin)
        if link is None or link.url in self:
            return None
        is_new = link.key not in self._seen
        return (link.url, is_new) if not is_new or self._admits(link, depth=0) else None

    def links_of(self, url: str, pages: Sequence[Page], encoding: Callable[[], str], header: str) -> list[Link]:
        """Those that may be followed, new or not. `header` is the answer's `Link`."""
        if "?" in url and (sessions := self._sessions.revealed_by(url, pages)):
            self.traps.session_names |= sessions
            self._link.cache_clear()
        references = links.in_header(header, url) if header else []
        if self.reasons:
            anchors = self.anchors(url, pages, encoding)
            references += self.reasons.followed(url, ((link.url, anchor) for link, anchor in anchors))
        else:
            references += (reference for page in pages for reference in links.references(page, encoding))
        origin = origin_of(url)
        return [link for reference in references if (link := self.link_to(reference, origin))]

    def anchors(self, url: str, pages: Sequence[Page], encoding: Callable[[], str]) -> list[tuple[Link, Element]]:
        written = (anchor for page in pages for anchor in links.anchors(page, encoding))
        return [(link, anchor) for href, anchor in written if (link := self.link_to(href, origin_of(url)))]

    def link_to(self, reference: str, origin: str) -> Link | None:
        return (self._link if len(reference) <= _CACHED_LENGTH else self._examine)(reference, origin)

    def turned(self, name: str, depth: int) -> bool:
        """Whether a page that no link leads to is to be fetched."""
        return name not in self and self._admits(Link(name, key_of(name)), depth)

    def paged(self, reference: str, origin: str) -> str | None:
        """The URL of an API's next page, if it may be fetched. A cursor looks like a trap, and is none."""
        url = self._on_site(reference, origin)
        return url if url and not self.scope.denies(url) else None

    def count_unreasoned(self) -> None:
        for url in self.reasons.waiting if self.reasons else ():
            if url not in self:
                self._coverage.left_out("no_reason", url)

    def expansions(self, url: str, requested: str, depth: int, found: Sequence[Link]) -> Iterable[Expansion]:
        """The pages whose links are to be looked at, now that this one has come."""
        return self._depths.arrived(url, requested, depth, found) if self.max_depth else [Expansion(url, depth, found)]

    def admits_new(self, url: str, depth: int) -> bool:
        return not self._has_met(url) and self._admits(Link(url, key_of(url)), depth)

    def linked(
        self, url: str, pages: Sequence[Page], found: Iterable[Link], depth: int, doubted: UrlFamily | None
    ) -> Iterator[tuple[str, UrlFamily | None]]:
        """The new URLs that a page links to, each with its family if the link is doubted."""
        new = {link: family_of(link.url, self._has_met) for link in found if link.key not in self._seen}
        if not new and not doubted:
            return
        family = doubted if doubted and doubted.kind == "filters" else family_of(url, self._has_met)
        if family.kind == "filters":
            new |= {link: family for link in new if keeps_filters(url, link.url)}
        if pages and pages[0].is_unlisted and new and all(keeps_subject(url, link.url) for link in new):
            family = UrlFamily("filters", url.partition("?")[0])  # a record's tools combine as freely as filters do
            new = dict.fromkeys(new, family)
        kin = {link for link, other in new.items() if other == family or other.kind == family.kind == "calendar"}
        is_new = not (pages and (kin or doubted)) or self._novelty.judge(family, url, pages, new.values())
        for link, other in new.items():
            doubt = other.kind not in self._ignored and (other.kind == "filters" or (link in kin and not is_new))
            too_far = link in kin and "calendar" not in self._ignored and is_out_of_time(link.url)
            if too_far or (doubt and self._novelty.is_exhausted(other)):
                self._coverage.left_out(other.kind, link.url)
            elif link.key not in self._seen and self._admits(link, depth + 1):
                yield link.url, other if doubt else None

    def _has_met(self, url: str) -> bool:
        return key_of(url) in self._seen

    def _admits(self, link: Link, depth: int) -> bool:
        if 0 < self.max_depth < depth:
            self._coverage.left_out("depth_limit", link.url)
        elif 0 < self._max_pages <= len(self._seen):
            self._coverage.left_out("max_pages", link.url)
        else:
            self._seen.add(link.key)
        return link.key in self._seen

    def _examine(self, reference: str, origin: str) -> Link | None:
        """All that can be said of a link without knowing the page that it stands on."""
        written = self._on_site(reference, origin)
        if written is None:
            return None
        url, stripped_for = self.traps.stripped(written)
        refusal = self.traps.refusal(url) or (None if self.scope.wants(url) else "denied")
        if cause := refusal or stripped_for:
            self._coverage.left_out(cause, written)
        return None if refusal else Link(url, key_of(url))
