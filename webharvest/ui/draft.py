"""A site file that is being taught: its keys, the pages fetched for it, and what the learner makes of the two."""

import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from operator import countOf
from pathlib import Path
from typing import Any

from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.learning.annotators.examples import examples_for, written
from webharvest.learning.learned import Learned
from webharvest.learning.learner import learn_saved
from webharvest.redaction import with_variables
from webharvest.rules import RuleSet
from webharvest.rules.extraction import Match, matches
from webharvest.run.causes import meaning_of
from webharvest.sitefile import Site, site_from
from webharvest.templates import Measure, cluster
from webharvest.ui import saving
from webharvest.ui.edits import Pick, TableEditor
from webharvest.ui.fetching import SAMPLES, Asset, Visit
from webharvest.urls import is_web

_ENOUGH = 4  # pages of one template
_TAUGHT = ("examples", "features", "tables", "alerts")


class Draft:
    """Whoever reads or changes it holds `lock`. Fetching takes the lock itself, and only once the pages are there."""

    def __init__(self, name: str, keys: dict[str, Any], path: Path | None = None) -> None:
        self.key = secrets.token_urlsafe(12)
        self.lock = threading.RLock()
        self.name, self.keys, self.path = name, keys, path
        self.pages: dict[str, Page] = {}
        self.learned = Learned(RuleSet())
        self.found: dict[str, list[Match]] = {}
        """By page."""
        self.error = ""
        self.earlier: list[dict[str, Any]] = []
        self._find_start()
        self._visit: Visit | None = None
        self._saved = deepcopy(keys) if path else {}
        self._names: dict[str, str] = {}
        self._sampled: set[str] = set()

    @property
    def site(self) -> Site:
        return site_from(self.name, self.keys, self.path)

    @property
    def is_saved(self) -> bool:
        return self.path is not None and not self._changes()

    def name_of(self, page: str) -> str:
        """That of the Page which an example's `page` has led to."""
        return self._names.get(url := self.site.url_of(page), url)

    def open(self, url: str) -> Page:
        try:
            url = url if url in self.pages else normalised(self.site.tokens.hide_in(url))
        except ValueError as error:
            raise HarvestError(f"That is not a web address: {error}.") from None
        if self._names.get(url, url) not in self.pages:
            if not self._scope.owns(origin_of(url)):  # the site's headers and cookies are for its own hosts
                raise HarvestError(f"{url} is on another site.")
            failures = self._fetch(url, 0)
            if self._names[url] not in self.pages:
                causes = " ".join(map(meaning_of, dict.fromkeys(failures)))
                raise HarvestError(f"{url} could not be fetched. {causes}")
        return self.pages[self._names.get(url, url)]

    def sample(self, page: Page) -> None:
        """Fetch the examples' pages and some like this one, and learn from all that there are."""
        with self.lock:
            templates = cluster(self.pages.values(), Measure())
        is_known = page.name in self._sampled or countOf(templates.values(), templates[page.name]) >= _ENOUGH
        if is_known and self._sampled:
            return
        self._fetch(page.name, SAMPLES)
        with self.lock:
            self._sampled.add(page.name)
            self._learn()
            if not (self.site.teaching() or self.site.rules or self.earlier) and self.learned.rules.rules:
                self._adopt_discovered()

    def start_at(self, url: str) -> None:
        """For a new site whose first address led to no page."""
        site_from(self.name, keys := self.keys | {"start_urls": [url]})
        self.keys = keys
        self._find_start()

    def asset(self, url: str) -> Asset:
        if not (self._visit and is_web(url)):
            raise HarvestError("Only files on the web are fetched.")
        return self._visit.asset(url)

    def close(self) -> None:
        if self._visit:
            self._visit.close()

    def matches_of(self, table: str, page: str) -> list[Match]:
        return [match for match in self.found.get(page, ()) if match.rule.table == table]

    def editor(self, table: str, child: str = "") -> TableEditor:
        return TableEditor(self.keys, self.site.default_table, table, child)

    @contextmanager
    def editing(self) -> Iterator[None]:
        """A change that the learner cannot follow stays, with its error: it may be the first step of a repair."""
        if self.site.rules:
            raise HarvestError("This site's rules are pinned. Delete `rules` from its site file to teach it here.")
        before = deepcopy(self.keys)
        try:
            yield
            site_from(self.name, self.keys)
        except BaseException:
            self.keys = before
            raise
        self.earlier.append(before)
        self._learn()

    def pick(self, editor: TableEditor, page: Page, pick: Pick) -> None:
        spellings = [each.page for each in self.site.examples if self.name_of(each.page) == page.name]
        editor.pick(pick, self._written(page.name), spellings, self.matches_of(editor.table, page.name))

    def move(self, editor: TableEditor, field: str, step: int) -> None:
        editor.complete_first(lambda page: self.matches_of(editor.table, self.name_of(page)))
        editor.move(field, step)

    def undo(self) -> None:
        if self.earlier:
            self.keys = self.earlier.pop()
            self._learn()

    def save(self, path: Path) -> None:
        if self.error:
            raise HarvestError("The examples give no rules as they are. Correct them or undo, and then save.")
        changes = self._changes()
        if self.path is None:
            changes = {**self.keys, "start_urls": list(map(with_variables, self.keys["start_urls"]))}
        saving.save(path, changes)
        self.name, self.path, self._saved = path.stem, path, deepcopy(self.keys)

    def _find_start(self) -> None:
        site = self.site.without_tokens()
        if not (starts := [*site.start_urls, *site.urls]):
            raise HarvestError(f"{site.origin} has no start_urls, so there is no page to show.")
        self.first_url = next(iter(site.example_urls), starts[0])
        try:
            self._scope = Scope(starts)
        except ValueError as error:
            raise HarvestError(f"That is not a web address: {error}.") from None

    def _changes(self) -> dict[str, Any]:
        """By their text, since the order of fields counts."""
        return {key: self.keys.get(key) for key in _TAUGHT if repr(self.keys.get(key)) != repr(self._saved.get(key))}

    def _written(self, name: str) -> str:
        """As a site file gives a page: from its host on, where that is enough."""
        path = name.removeprefix(origin_of(name))
        self._names[name] = name
        return path if self.site.url_of(path) == name else name

    def _fetch(self, url: str, more: int) -> Iterable[str]:
        """The page, with the examples' if they are still missing. Returns the causes of any failures."""
        visit = self._visit
        if not (visit and visit.is_open and self._names.get(visit.url) == url and url in self.pages):
            missing = [each for each in self.site.example_urls if each not in self._names and each != url]
            visit = Visit(self.name, self.keys, self.path, [url, *missing])
        try:
            sample = visit.pages(more)
        except HarvestError:
            visit.close()
            raise
        pages = {arguments[0]: Page(*arguments) for arguments in sample.pages}
        with self.lock:
            # The browser knows the earlier ones by their elements' numbers.
            self.pages = self.pages | {name: pages[name] for name in sorted(pages.keys() - self.pages.keys())}
            self._names |= sample.names
            self._extract()
            if visit is not self._visit:  # the latest that got its page stays, for the styles and images
                spent, self._visit = (self._visit, visit) if sample.names[url] in pages else (visit, self._visit)
                if spent:
                    spent.close()
        return sample.failures.values()

    def _learn(self) -> None:
        self.learned, self.error = Learned(RuleSet()), ""
        try:
            teaching = (site := self.site).teaching(self.name_of)
            if site.rules:
                self.learned = Learned(site.rules)
            elif lost := [each.page for each in teaching.examples if each.page not in self.pages]:
                self.error = f"The example page {lost[0]} could not be fetched. Forget its example, and click anew."
            elif teaching or not self.earlier:
                self.learned = learn_saved(sorted(self.pages), self.pages.get, teaching)
        except HarvestError as error:
            self.error = str(error)
        self._extract()

    def _extract(self) -> None:
        self.found = {name: matches(self.learned.rules, page) for name, page in self.pages.items()}

    def _adopt_discovered(self) -> None:
        """As examples, which can be edited, and which give a crawl the columns that were shown."""
        discovered = examples_for(self.learned.rules, self.pages.values())
        before = self.keys
        sections = {
            table: {key: value for key, value in section.items() if key != "fields"}
            for table, section in before.get("tables", {}).items()
        }
        for nested in (True, False):
            examples = [
                {
                    "page": self._written(each.page),
                    "table": each.table,
                    "fields": written(each if nested else replace(each, children={})),
                }
                for each in discovered
            ]
            self.keys = before | {"examples": examples} | ({"tables": sections} if sections else {})
            self._learn()
            if not self.error:
                return
        self.keys = before
        self._learn()
