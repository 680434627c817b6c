"""What a field is learned from: regions, and the value that the user saw in some of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Self, TypeAlias

from webharvest.document.page import Element, Page
from webharvest.learning.markup.contents import Contents
from webharvest.learning.teaching import Placement

Taught: TypeAlias = str | int | float | Decimal | date
"""One value, as a user typed it or as the store kept it."""


@dataclass(frozen=True)
class Region:
    """The part of a page that shows one record: `element`, and the siblings after it if `span` is over 1."""

    page: Page
    element: Element
    span: int = 1

    @classmethod
    def of(cls, page: Page) -> Self:
        return cls(page, page.root)

    @property
    def is_page(self) -> bool:
        return self.element is self.page.root

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        return (self.element, *islice(self.element.itersiblings(), self.span - 1))

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.elements)


@dataclass(frozen=True)
class Lesson:
    region: Region
    value: Taught | Sequence[Taught] | None
    placement: Placement | None = None

    @property
    def many(self) -> bool:
        return isinstance(self.value, list | tuple)

    @cached_property
    def values(self) -> tuple[Taught, ...]:
        """Empty if the lesson is that the record has no value."""
        given = self.value if isinstance(self.value, Sequence) and not isinstance(self.value, str) else [self.value]
        return tuple(value for value in given if value is not None and str(value).strip())
