"""What a user tells the learner: examples, visual features, or nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import TypeAlias

from webharvest.rows import FieldType

Typed: TypeAlias = str | int | float | Decimal | date | datetime
"""A value as the user typed it. An empty string says that the record has none."""

PLAIN_CHILDREN = frozenset({"variants", "reviews", "comments", "messages"})
"""The names of the children that are found with no example."""


@dataclass(frozen=True)
class Placement:
    """What is known of where a value stands. Repair knows this from the rule that it replaces."""

    shown: bool = False
    whole: bool = False
    """It is all of its element's text, letter for letter."""
    inside: bool = False
    """It is its record's alone. A variant's price may equal the product's, which stands above it."""


@dataclass(frozen=True)
class Example:
    page: str
    """The name of the page that shows the record."""
    table: str
    fields: Mapping[str, Typed | tuple[Typed, ...]]
    placements: Mapping[str, Placement] = field(default_factory=dict)
    children: Mapping[str, tuple["Example", ...]] = field(default_factory=dict)
    """By the name of their field. Some of the record's children are enough."""
    whole_texts: Mapping[str, str] = field(default_factory=dict)
    """The texts that were given for the fields that have only one of their paragraphs."""


@dataclass(frozen=True)
class Features:
    """CSS selectors for a record's container and, inside it, for each field."""

    table: str
    record: str
    fields: Mapping[str, str]


@dataclass(frozen=True)
class Teaching:
    examples: tuple[Example, ...] = ()
    features: tuple[Features, ...] = ()
    types: Mapping[str, Mapping[str, FieldType]] = field(default_factory=dict)
    """The types that the user declared, by table and field."""
    wanted: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The fields to find with no example, by table."""

    @property
    def tables(self) -> set[str]:
        """Those that examples or features teach."""
        return {example.table for example in self.examples} | {entry.table for entry in self.features}

    def children_to_find(self, table: str) -> frozenset[str]:
        return PLAIN_CHILDREN.intersection(self.wanted.get(table, ())) if self or self.wanted else PLAIN_CHILDREN

    def __bool__(self) -> bool:
        return bool(self.examples or self.features)
