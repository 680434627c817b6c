"""A page as one version of the rules reads it."""

from dataclasses import dataclass
from typing import Self

from webharvest.document.page import Page
from webharvest.rows import Row
from webharvest.rules import extract
from webharvest.run.shelf import Shelf
from webharvest.store.models import Model


@dataclass(frozen=True)
class Reading:
    rows: list[Row]
    size: int

    @classmethod
    def of(cls, page: Page, model: Model) -> Self:
        assert model.version
        rows = extract(model.version.rules, page)
        for row in rows:
            row.rules_version = model.version.number
        return cls(rows, len(page.html))

    @property
    def outline(self) -> frozenset[tuple[str, str]]:
        """The fields that have a value in any row, with their tables."""
        return frozenset((row.table.name, name) for row in self.rows for name in row if row[name] is not None)


class Readings:
    """Of held pages, which a round of study reads several times."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._known: dict[tuple[int, str], Reading] = {}

    def of(self, name: str, model: Model) -> Reading:
        key = (len(model.versions), name)
        if key not in self._known:
            page = self._shelf.load(name)
            self._known[key] = Reading.of(page, model) if page else Reading([], 0)
        return self._known[key]

    def clear(self) -> None:
        self._known.clear()
