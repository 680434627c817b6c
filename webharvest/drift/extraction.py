"""A page as one version of the rules reads it, before any pipeline has touched its rows."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple, Self

from webharvest.document.obstacles import asks_password
from webharvest.document.page import Element, Page
from webharvest.document.roles import is_related
from webharvest.drift.places import Place, is_former_price
from webharvest.jsontext import to_json
from webharvest.learning.markup.naming import is_price
from webharvest.learning.markup.structured import declared
from webharvest.rows import FieldType, Row, Scalar
from webharvest.rules import FieldRule, Rule, RuleSet
from webharvest.rules.apply import Hit, with_high_end
from webharvest.rules.extraction import Match, matches
from webharvest.values.money import find_amount

_DECLARED_PRICES = ("price", "lowPrice", "price:amount")
_DECLARES_PRICE = re.compile(r"""price(?:["']|:amount)|lowPrice""")
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class RecordKind(NamedTuple):
    """A table's records on detail pages, or those in lists, or the children of either. Each kind has its own rules."""

    table: str
    is_list: bool
    path: tuple[str, ...] = ()
    """The fields that lead down to the children."""
    subpage: str = ""

    @classmethod
    def of(cls, rule: Rule) -> "RecordKind":
        return cls(rule.table, rule.is_list, subpage=rule.subpage)

    @property
    def top(self) -> "RecordKind":
        return self._replace(path=())

    @property
    def is_repeated(self) -> bool:
        return self.is_list or bool(self.path)

    def child(self, name: str) -> "RecordKind":
        return self._replace(path=(*self.path, name))

    def rules(self, rules: RuleSet) -> list[Rule]:
        own = [rule for rule in rules.rules if RecordKind.of(rule) == self.top]
        for name in self.path:
            own = [child for rule in own for child in rule.children if child.table == name]
        return own

    def fields(self, rules: RuleSet) -> list[FieldRule]:
        by_name: dict[str, FieldRule] = {}
        own = (field for rule in self.rules(rules) for field in rule.fields)
        return [field for field in own if by_name.setdefault(field.name, field) is field]


@dataclass(frozen=True, eq=False)
class Extract:
    """One record. A stored row that stands in for a lost copy of its page has no match."""

    row: Row
    match: Match | None
    kind: RecordKind
    parent: "Extract | None" = None

    @classmethod
    def of(cls, row: Row, match: Match | None = None) -> Self:
        return cls(row, match, RecordKind(row.table.name, row.listed, subpage=row.subpage))

    def with_children(self) -> Iterator["Extract"]:
        yield self
        for child in self.row.table.children:
            found = self.match.children.get(child.name, ()) if self.match else ()
            for row, match in zip_longest(self.row.children(child.name), found):
                yield from Extract(row, match, self.kind.child(child.name), self).with_children()

    @property
    def region(self) -> Element | None:
        return self.match.region if self.match else None

    def values(self, field: str) -> list[Scalar]:
        cell = self.row.get(field)
        return [v for v in (cell if isinstance(cell, list) else [cell]) if v is not None and not isinstance(v, dict)]

    def hit(self, field: str) -> Hit | None:
        return next(iter(self.match.hits.get(field) or ()), None) if self.match else None

    def rule(self, field: str) -> FieldRule | None:
        return next((each for each in self.match.rule.fields if each.name == field), None) if self.match else None

    @cached_property
    def contested(self) -> list[str]:
        """Its prices that were read from one of several amounts which nothing tells apart."""
        if self.match is None:
            return []
        prices = (field for field in self.match.rule.fields if field.concept.type is FieldType.MONEY)
        read, region = ((field, hit) for field in prices if (hit := self.hit(field.name))), self.match.region
        return [field.name for field, hit in read if Place.of(hit, field, region).twins > 1 and not _is_range(hit)]

    @property
    def is_locked(self) -> bool:
        """Whether a call for a password stands where its body should."""
        hits = (self.hit(column.name) for column in self.row.table.columns if column.is_body)
        nodes = (hit.source.nodes[0] for hit in hits if hit)
        return not self.kind.is_repeated and any(not isinstance(node, str) and asks_password(node) for node in nodes)

    @property
    def is_full(self) -> bool:
        """Whether it has too many values of its own to be an error page's heading that a rule has picked up."""
        hits = [found[0] for found in self.match.hits.values() if found] if self.match else []
        own = sum(not is_related(hit.source.nodes[0]) for hit in hits)
        return own > 2 or (own == 2 and self.match is not None and len(self.match.hits) < 4)


@dataclass(frozen=True)
class Extraction:
    page: Page | None
    records: Sequence[Extract]
    """Each followed by its children."""

    @classmethod
    def of(cls, rules: RuleSet, page: Page) -> Self:
        return cls(page, [each for m in matches(rules, page) for each in Extract.of(m.row, m).with_children()])

    @classmethod
    def stored(cls, rows: Sequence[Row]) -> Self:
        return cls(None, [each for row in rows for each in Extract.of(row).with_children()])

    @property
    def rows(self) -> list[Row]:
        return [record.row for record in self.records if not record.parent]

    def has(self, kind: RecordKind, field: str) -> bool:
        return any(record.values(field) for record in self.records if record.kind == kind)

    @property
    def outline(self) -> frozenset[tuple[str, str]]:
        """The fields that have a value in any row, with their tables."""
        return frozenset(
            (row.table.name, name) for row in self.rows for name in row.table.names if row[name] is not None
        )

    @cached_property
    def fingerprint(self) -> str:
        """The same for pages that say the same. A price that is struck out where it stood says something else."""
        former = [
            is_former_price(hit, record.kind.is_repeated)
            for record in self.records
            for column in record.row.table.columns
            if column.type is FieldType.MONEY and (hit := record.hit(column.name))
        ]
        rows = [{name: value for name, value in row.items() if name != "_page"} for row in self.rows]
        said = to_json([rows, former, sorted(self.declared_prices)])
        return hashlib.blake2b(said.encode(errors="replace"), digest_size=16).hexdigest()

    @cached_property
    def declared_prices(self) -> frozenset[Decimal]:
        """What a product's page tells search engines: a second witness to the price that it shows."""
        if self.page is None or not self._prices or not _DECLARES_PRICE.search(self.page.html):
            return frozenset()
        stated = (item for item in declared(self.page) if item.name in _DECLARED_PRICES and not is_related(item.node))
        return frozenset(Decimal(item.text) for item in stated if _PLAIN_NUMBER.fullmatch(item.text)) - {Decimal(0)}

    @property
    def contested(self) -> frozenset[tuple[str, str]]:
        """The contested prices of a record's own page, with their tables, unless the page declares what was read."""
        own = (record for record in self.records if not record.kind.is_repeated)
        found = ((record, name) for record in own for name in record.contested)
        return frozenset((r.kind.table, name) for r, name in found if self.declared_prices.isdisjoint(r.values(name)))

    @property
    def is_contradicted(self) -> bool:
        shown = {value for prices in self._prices for value in prices}
        return bool(shown and self.declared_prices) and shown.isdisjoint(self.declared_prices)

    @cached_property
    def _prices(self) -> list[list[Scalar]]:
        return [
            record.values(column.name)
            for record in self.records
            if not record.kind.is_repeated
            for column in record.row.table.columns
            if column.type is FieldType.MONEY and is_price(column.name)
        ]


def _is_range(hit: Hit) -> bool:
    return (amount := find_amount(with_high_end(hit).text)) is not None and amount.high is not None
