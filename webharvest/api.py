"""Learning and extraction on HTML strings, with no crawl and no database."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

from webharvest.document.page import Page
from webharvest.errors import HarvestError, PageRefused
from webharvest.learning.learner import learn_saved
from webharvest.learning.teaching import Teaching
from webharvest.rows import Row
from webharvest.rules import RuleSet, extract, file
from webharvest.sitefile import site_from
from webharvest.store.partial import joined, marked_rows

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extractor:
    rules: RuleSet

    def extract(
        self, html: str | bytes, url: str = "", raw: bool = False, fetched: datetime | None = None
    ) -> list[Row]:
        """The page's rows, as dicts. `url` is what its links are relative to, and each row's `_page`.

        "3 days ago" counts from `fetched`, and without it is left unparsed.
        """
        return extract(self.rules, _page(url, html, fetched), raw)

    def extract_all(self, pages: Mapping[str, str | bytes], fetched: datetime | None = None) -> list[Row]:
        """The rows of HTML by URL. A record that runs over several of the pages is one row."""
        found = (marked_rows(self.rules, _page(name, html, fetched)) for name, html in pages.items())
        return list(joined(row for rows in found for row in rows))

    def save(self, path: str | PathLike[str]) -> None:
        file.save(self.rules, Path(path))


def learn(pages: Mapping[str, str | bytes], examples: Iterable[Mapping[str, Any]] = ()) -> Extractor:
    """Learn from HTML by URL or other name. An example is as in a site file: `page`, `fields` and perhaps `table`."""

    def locate(page: str) -> str:
        if page not in pages:
            raise HarvestError(f"The example page {page} is not among the pages.")
        return page

    teaching = site_from("records", {"examples": list(examples)}).teaching(locate)
    return Extractor(learn_rules(list(pages), lambda name: _page(name, pages[name]), teaching))


def load(path: str | PathLike[str]) -> Extractor:
    return Extractor(file.load(Path(path)))


def learn_rules(names: Sequence[str], load: Callable[[str], Page | None], teaching: Teaching) -> RuleSet:
    """Logs the learner's advice, and fails if there is nothing to extract."""
    learned = learn_saved(names, load, teaching)
    for advice in learned.advice:
        logger.warning("%s", advice)
    if not learned.rules.rules:
        raise NothingLearned("No records were found on these pages. Show one as an example.")
    return learned.rules


class NothingLearned(HarvestError):
    """Give an example, or other pages."""


def _page(name: str, html: str | bytes, fetched: datetime | None = None) -> Page:
    url = name if "://" in name else None
    try:
        return (
            Page(name, html, url, fetched) if isinstance(html, str) else Page.from_bytes(name, html, url, None, fetched)
        )
    except PageRefused as refusal:
        raise HarvestError(f"The page {name} cannot be used: {refusal.cause}.") from None
