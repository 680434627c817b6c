"""What a crawl did not see: the links that it left out and the pages that failed, each counted under its cause."""

import logging

from scrapy.crawler import Crawler
from w3lib.url import safe_url_string

from webharvest.crawling.fetching.urls import key_of
from webharvest.crawling.signals import page_failed
from webharvest.run.causes import SITEMAP, meaning_of
from webharvest.run.omissions import LEFT_OUT, LIST_ENDED

logger = logging.getLogger(__name__)

# After any other cause, there may be records that the crawl would have listed and did not.
_HIDES_NOTHING = {
    *("action", "denied", "file", "focus", "no_reason", "other_host", "session_id", "sort_order", "tracking"),
    *("same_filter", "way_back"),
    *("empty", "http_404", "http_410", "malformed_link", "not_html", "redirect_denied", "redirect_off_site", "robots"),
}
_REMEMBERED_LINKS = 50_000


class Coverage:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._counted: set[int] = set()
        self.gaps: set[str] = set()
        """The causes for which the crawl may have missed records."""

    def left_out(self, cause: str, url: str) -> None:
        if self._is_new(key_of(url)) and self._count("left_out", cause):
            what, remedy = LEFT_OUT[cause]
            level = logging.INFO if cause in _HIDES_NOTHING else logging.WARNING
            logger.log(level, "Leaving out %s, such as %.300s. %s to follow them.", what, safe_url_string(url), remedy)

    def malformed(self, href: str) -> None:
        if self._is_new(hash(href)) and self._count("failed", "malformed_link"):
            logger.info("Passing over malformed links, such as %.300r", href)

    def failed(self, cause: str, url: str, detail: str = "") -> None:
        self._tell(cause, "Could not read %.300s. %s", url, _in_words(cause, detail))

    def sitemap_failed(self, cause: str, url: str, detail: str = "") -> None:
        self._tell(SITEMAP, "Could not read the sitemap %.300s. %s", url, _in_words(cause, detail))

    def _tell(self, cause: str, message: str, *arguments: str) -> None:
        first_level = logging.INFO if cause in _HIDES_NOTHING else logging.WARNING
        level = first_level if self._count("failed", cause) else logging.DEBUG
        logger.log(level, message, *arguments)

    def page_failed(self, cause: str, url: str, status: int | None, detail: str = "") -> None:
        if cause in LEFT_OUT:  # its family was given up while it waited
            self.left_out(cause, url)
        elif cause != LIST_ENDED:
            self.failed(cause, url, detail)
        self._crawler.signals.send_catch_log(page_failed, url=url, cause=cause, status=status)

    def _count(self, group: str, cause: str) -> bool:
        """Returns whether it is the first of its cause."""
        if cause not in _HIDES_NOTHING:
            self.gaps.add(cause)
        name = f"webharvest/{group}/{cause}"
        self._crawler.stats.inc_value(name)
        return bool(self._crawler.stats.get_value(name) == 1)

    def _is_new(self, key: int) -> bool:
        if key in self._counted:
            return False
        if len(self._counted) >= _REMEMBERED_LINKS:
            self._counted.clear()
        self._counted.add(key)
        return True


def _in_words(cause: str, detail: str) -> str:
    return meaning_of(cause) + (f" ({detail.rstrip('.')})" if detail else "")
