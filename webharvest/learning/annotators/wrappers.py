"""A discovered rule with its pages, and what it reads there."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from webharvest.document.page import Page
from webharvest.learning.examples.passages import letters
from webharvest.learning.gates.sightings import sightings
from webharvest.learning.groups import PageGroup
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule
from webharvest.urls import is_front_page, view_of

FEW = 3
"""Fewer pages than this are a site's odd pages, unless the site has nothing else."""
ENOUGH_FOR_COLUMNS = 8


@dataclass(frozen=True)
class Wrapper:
    """A discovered rule, and the templates that it reads."""

    rule: Rule
    groups: tuple[PageGroup, ...]
    strays: Sequence[Page] = ()
    """Pages of those templates that show no such record."""

    @property
    def size(self) -> int:
        return sum(group.size for group in self.groups)

    @property
    def has_links(self) -> bool:
        return any(field.name == "link" for field in self.rule.fields)

    @cached_property
    def pages(self) -> list[Page]:
        return [page for group in self.groups for page in group.pages]

    def without(self, strays: Sequence[Page], unknown: Collection[Page] = ()) -> "Wrapper":
        out = {*strays, *unknown}
        groups = tuple(replace(group, pages=[page for page in group.pages if page not in out]) for group in self.groups)
        return Wrapper(self.rule, groups, [*self.strays, *strays])

    @cached_property
    def hosts(self) -> set[str]:
        return set(map(host, self.pages))

    @cached_property
    def rows(self) -> list[dict[str, str]]:
        return texts_read(self.rule, self.pages[: 5 * ENOUGH_FOR_COLUMNS])

    @cached_property
    def is_unlisted(self) -> bool:
        return all(page.is_unlisted for page in self.pages)

    @cached_property
    def has_subjects(self) -> bool:
        """Whether each of its pages has a title of its own. An index borrows its first entry's, or shares one."""
        seen = [each for each in sightings(self.rule, self.pages) if view_of(each.page.name).part == 1]
        title = self.rule.fields[0].name
        if self.rule.is_list or 2 * sum(bool(each.link_away(title)) for each in seen) > len(seen):
            return False
        distinct = {tuple(each.values.items()): each.values.get(title) for each in seen}
        own = sum(count for count in Counter(distinct.values()).values() if count <= FEW)
        return min(len(seen), FEW) <= len(distinct) < 2 * own

    @cached_property
    def titles(self) -> set[str]:
        is_table = self.rule.is_list and not any(field.name in ("title", "name") for field in self.rule.fields)
        texts = (text for row in self.rows for name, text in row.items() if is_table or name in ("title", "name"))
        return set(map(letters, texts)) - {""}


def texts_read(rule: Rule, pages: Sequence[Page]) -> list[dict[str, str]]:
    found = (fields for page in pages for _, fields in islice(records(rule, page), 200))
    return [{name: hits[0].text for name, hits in fields.items() if hits} for fields in found]


def host(page: Page) -> str:
    return urlsplit(page.url or page.canonical or "").netloc.removeprefix("www.")


def is_home(pages: Sequence[Page]) -> bool:
    """A home page that shows the latest post is not that post's page."""
    return all(is_front_page(page.url or page.name) for page in pages)
