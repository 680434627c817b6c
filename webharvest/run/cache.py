"""The stored pages, as learning and drift want them: parsed on demand, and sampled by template."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from webharvest.document.obstacles import stand_in
from webharvest.document.page import Page
from webharvest.learning.groups import SAMPLE_SIZE, PageGroup, sample, sample_sizes
from webharvest.store.copies import Copies, Copy
from webharvest.store.database import Database
from webharvest.store.ledger import Ledger

_PARSED_CHARACTERS = 12_000_000  # a parsed page takes some ten times its length in memory
_PARSED_PAGES = 2000  # as many as a round takes


class PageCache:
    def __init__(self, database: Database, site: str, since_run: int) -> None:
        """Pages done in `since_run` or later are samples of their templates."""
        self._database = database
        self._ledger = Ledger(site)
        self._copies = Copies(site)
        self._since_run = since_run
        self._parsed: dict[str, Page] = {}
        self._characters = 0

    def keep(self, page: Page, is_needed: bool = False) -> None:
        """Spare a second parse of a held page: while there is room, or if it is about to be learned from."""
        self.forget(page.name)
        has_room = self._characters + len(page.html) <= _PARSED_CHARACTERS and len(self._parsed) < _PARSED_PAGES
        if is_needed or has_room:
            self._parsed[page.name] = page
            self._characters += len(page.html)

    def forget(self, name: str) -> None:
        if page := self._parsed.pop(name, None):
            self._characters -= len(page.html)

    def latest(self, name: str) -> Page | None:
        """As it is held, or else as it was last done."""
        if name in self._parsed:
            return self._parsed[name]
        with self._database.read() as connection:
            copy = self._copies.get_held(connection, name)
        return copy.page() if copy else self.last_done(name)

    def last_done(self, name: str) -> Page | None:
        return copy.page() if (copy := self.last_copy(name)) else None

    def last_copy(self, name: str) -> Copy | None:
        with self._database.read() as connection:
            return self._copies.get(connection, name)

    def done_names(self, template: str, size: int = SAMPLE_SIZE, since_run: int | None = None) -> list[str]:
        """A sample of the template's pages that are done."""
        with self._database.read() as connection:
            return self._ledger.sample(connection, template, since_run or self._since_run, size)

    def sizes(self, held: Mapping[str, str]) -> Counter[str]:
        """How many pages each template has: of those `held` (name to template), and of those done."""
        with self._database.read() as connection:
            return self._ledger.census(connection, self._since_run) + Counter(held.values())

    def groups(
        self, held: Mapping[str, str], favoured: Collection[str], examples: Collection[str] = (), vetted: bool = False
    ) -> list[PageGroup]:
        """A sample of each template: of its held pages, less stand-ins if `vetted`, and of those that are done."""
        members, sizes, groups = defaultdict(list), self.sizes(held), []
        for name, template in held.items():
            members[template].append(name)
        for template, share in sorted(sample_sizes(dict(sorted(sizes.items())), favoured).items()):
            names = sample(members[template], examples, share)
            names = [name for name in names if not vetted or name in examples or self._is_usable(name)]
            if sizes[template] > len(members[template]):
                names += (name for name in self.done_names(template, share) if name not in held)
            if names:
                urls = partial(self._all_names, template, members[template], sizes[template])
                groups.append(PageGroup(template, _Pages(self, names), sizes[template], self.latest, urls))
        return groups

    def _all_names(self, template: str, held: Collection[str], size: int) -> set[str]:
        return {*held, *self.done_names(template, size)}

    def _is_usable(self, name: str) -> bool:
        if page := self.latest(name):
            self.keep(page, is_needed=True)
        return page is not None and stand_in(page) is None


class _Pages(Sequence[Page]):
    """Parsed when first touched: most templates play no part in learning a rule."""

    def __init__(self, cache: PageCache, names: list[str]) -> None:
        self._cache = cache
        self._names = names

    @cached_property
    def _pages(self) -> list[Page]:
        return list(filter(None, map(self._cache.latest, self._names)))

    def __len__(self) -> int:
        return len(self._pages)

    def __getitem__(self, index: Any) -> Any:
        return self._pages[index]
