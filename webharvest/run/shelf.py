"""The stored pages, as the learner wants them: parsed on demand, and sampled by template."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from webharvest.document.page import Page
from webharvest.learning.groups import PageGroup, sample, sample_sizes
from webharvest.store.copies import Copies
from webharvest.store.database import Database
from webharvest.store.ledger import Ledger

_PARSED_CHARACTERS = 12_000_000  # a parsed page takes some ten times its length in memory


class Shelf:
    def __init__(self, database: Database, site: str) -> None:
        self._database = database
        self._ledger = Ledger(site)
        self._copies = Copies(site)
        self._parsed: dict[str, Page] = {}
        self._characters = 0

    def keep(self, page: Page) -> None:
        """Spare a second parse of a page that will be wanted soon, while there is room."""
        self.forget(page.name)
        if self._characters + len(page.html) <= _PARSED_CHARACTERS:
            self._parsed[page.name] = page
            self._characters += len(page.html)

    def forget(self, name: str) -> None:
        if page := self._parsed.pop(name, None):
            self._characters -= len(page.html)

    def load(self, name: str) -> Page | None:
        if name in self._parsed:
            return self._parsed[name]
        with self._database.read() as connection:
            copy = self._copies.get(connection, name)
        return copy.page() if copy else None

    def groups(
        self, held: Mapping[str, str], since_run: int, favoured: Collection[str], examples: Collection[str] = ()
    ) -> list[PageGroup]:
        """A sample of each template: of the `held` pages (name to template), then of those done since a run."""
        members = defaultdict(list)
        for name, template in held.items():
            members[template].append(name)
        groups = []
        with self._database.read() as connection:
            sizes = self._ledger.census(connection, since_run) + Counter(held.values())
            for template, share in sorted(sample_sizes(sizes, favoured).items()):
                size, names = sizes[template], sample(members[template], examples, share)
                if size > len(members[template]) and (wanted := share - len(names)) > 0:
                    names += (n for n in self._ledger.sample(connection, template, since_run, wanted) if n not in held)
                groups.append(PageGroup(template, _Pages(self, names), size))
        return groups


class _Pages(Sequence[Page]):
    """Parsed when first touched: most templates have no part in most lessons."""

    def __init__(self, shelf: Shelf, names: list[str]) -> None:
        self._shelf = shelf
        self._names = names

    @cached_property
    def _pages(self) -> list[Page]:
        return list(filter(None, map(self._shelf.load, self._names)))

    def __len__(self) -> int:
        return len(self._pages)

    def __iter__(self) -> Iterator[Page]:
        return iter(self._pages)

    def __getitem__(self, index: Any) -> Any:
        return self._pages[index]
