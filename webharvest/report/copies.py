"""The stored copies of pages, which show where a value stands and why a page gave no row."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import sqlalchemy as sa

from webharvest.document.obstacles import obstacle
from webharvest.document.page import Page
from webharvest.rules import RuleSet
from webharvest.rules.apply import admits
from webharvest.rules.explain import Excerpt, excerpt, explain
from webharvest.store.copies import Copies

_PAGES_KEPT = 4
_LONGEST_LANGUAGE = 35


class StoredPages:
    def __init__(self, connection: sa.Connection, site: str, rules: RuleSet) -> None:
        self.rules = rules
        self._connection = connection
        self._copies = Copies(site)
        self._languages: Counter[str] = Counter()
        self._page = lru_cache(_PAGES_KEPT)(self._load)

    @property
    def language(self) -> str:
        """That of the pages read so far. A browser needs it to choose between Chinese and Japanese glyphs."""
        return max(self._languages, key=self._languages.__getitem__, default="")

    def excerpt(self, table: str, field: str, names: Iterable[str]) -> tuple[str, Excerpt] | None:
        """The first of these pages that shows the field, and the value in the text around it."""
        for page in filter(None, map(self._page, names)):
            for rule in self.rules.rules:
                if rule.table == table and admits(rule, page) and (found := excerpt(rule, field, page)):
                    return page.name, found
        return None

    def why_no_row(self, name: str, template: str) -> str:
        """Empty if no copy of the page is stored."""
        page = self._page(name)
        if page is None:
            return ""
        if kind := obstacle(page):
            return f"it looks {kind.value}"
        return next((explain(rule, page).reason for rule in self.rules.rules if template in rule.templates), "")

    def _load(self, name: str) -> Page | None:
        copy = self._copies.get(self._connection, name)
        page = copy.page() if copy else None
        if page:
            self._languages[page.language[:_LONGEST_LANGUAGE]] += 1
        return page
