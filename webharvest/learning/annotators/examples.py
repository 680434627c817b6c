"""Discovered rows, written as the examples that would teach them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from webharvest.document.page import Element, Page
from webharvest.learning.examples.passages import abridged
from webharvest.learning.teaching import Example
from webharvest.rows import child_table
from webharvest.rules.apply import admits, worded
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule, RuleSet

_Values: TypeAlias = Mapping[str, str | tuple[str, ...]]

_EXAMPLES = 3
_CANDIDATES = 60
_LONG = 300
_QUOTED = 60  # characters at each end of a long text


class _Specimen(NamedTuple):
    page: str
    values: _Values
    children: Mapping[str, tuple[Example, ...]]


def examples_for(rules: RuleSet, pages: Iterable[Page]) -> list[Example]:
    """A few records of each rule, which between them show every field."""
    found: dict[Rule, list[_Specimen]] = {rule: [] for rule in rules.rules if not rule.subpage}
    for page in pages:
        wanting = [rule for rule, some in found.items() if len(some) < _CANDIDATES]
        if not wanting:
            break
        for rule in wanting:
            found[rule] += islice(_records(rule, page), _CANDIDATES)
    chosen = ((rule, each) for rule, some in found.items() for each in _telling(some))
    return [Example(each.page, rule.table, each.values, children=each.children) for rule, each in chosen]


def written(example: Example) -> dict[str, Any]:
    """Its fields, as a site file has them."""
    fields = {name: list(value) if isinstance(value, tuple) else value for name, value in example.fields.items()}
    return fields | {name: list(map(written, children)) for name, children in example.children.items()}


def _records(rule: Rule, page: Page, parent: Element | None = None) -> Iterator[_Specimen]:
    for region, found in records(rule, page, parent) if admits(rule, page) else ():
        values = {field.name: worded(field, found[field.name] or ()) or "" for field in rule.fields}
        children = {child.table: some for child in rule.children if (some := _children(rule, child, page, region))}
        yield _Specimen(page.name, {name: as_typed(value) for name, value in values.items()}, children)


def _children(rule: Rule, child: Rule, page: Page, region: Element) -> tuple[Example, ...]:
    found = list(islice(_records(child, page, region), _CANDIDATES // 4))
    table = child_table(rule.table, child.table)
    return tuple(Example(page.name, table, each.values, children=each.children) for each in _telling(found)[:_EXAMPLES])


def as_typed(value: str | list[str]) -> str | tuple[str, ...]:
    return tuple(value) if isinstance(value, list) else abridged(value, _LONG, _QUOTED)


def _filled(record: _Specimen) -> set[tuple[object, bool]]:
    """Two children teach a list better than one does."""
    several = (((name, count), True) for name, some in record.children.items() for count in range(min(len(some), 2)))
    return {*((name, bool(value)) for name, value in record.values.items()), *several}


def _telling(found: Sequence[_Specimen]) -> list[_Specimen]:
    """The fullest record first; then those that differ from the chosen in which fields they have, and in values."""
    chosen: list[_Specimen] = []

    def news(record: _Specimen) -> tuple[int, int, int]:
        shown = {filled for other in chosen for filled in _filled(other)}
        unseen = [is_filled for _, is_filled in _filled(record) - shown]
        fresh = sum(all(other.values[name] != value for other in chosen) for name, value in record.values.items())
        return sum(unseen), len(unseen), fresh

    while found and len(chosen) < 2 * _EXAMPLES:
        best = max(found, key=news)
        filled, _, fresh = news(best)
        if not fresh or (len(chosen) >= _EXAMPLES and not filled):
            break
        chosen.append(best)
    return chosen
