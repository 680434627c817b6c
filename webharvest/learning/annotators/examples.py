"""Discovered rows, written as the examples that would teach them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from webharvest.document.page import Page
from webharvest.document.text import one_line
from webharvest.learning.teaching import Example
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


def examples_for(rules: RuleSet, pages: Iterable[Page]) -> list[Example]:
    """A few records of each rule, which between them show every field."""
    found: dict[Rule, list[_Specimen]] = {rule: [] for rule in rules.rules}
    for page in pages:
        wanting = [rule for rule, some in found.items() if len(some) < _CANDIDATES]
        if not wanting:
            break
        for rule in wanting:
            found[rule] += islice(_records(rule, page), _CANDIDATES)
    return [Example(each.page, rule.table, each.values) for rule, some in found.items() for each in _telling(some)]


def _records(rule: Rule, page: Page) -> Iterator[_Specimen]:
    for _, found in records(rule, page) if admits(rule, page) else ():
        values = {field.name: worded(field, found[field.name] or ()) or "" for field in rule.fields}
        yield _Specimen(page.name, {name: as_typed(value) for name, value in values.items()})


def as_typed(value: str | list[str]) -> str | tuple[str, ...]:
    return tuple(value) if isinstance(value, list) else _abridged(one_line(value))


def _abridged(text: str) -> str:
    """Cut between words, where the script has spaces."""
    if len(text) <= _LONG:
        return text
    start, end = text[:_QUOTED], text[-_QUOTED:]
    start = start[:cut] if (cut := start.rfind(" ")) > _QUOTED / 2 else start
    end = end[cut:] if 0 <= (cut := end.find(" ")) < _QUOTED / 2 else end
    return f"{start.strip()} … {end.strip()}"


def _telling(found: Sequence[_Specimen]) -> list[_Specimen]:
    """The fullest record first; then those that differ from the chosen in which fields they have, and in values."""
    chosen: list[_Specimen] = []

    def news(record: _Specimen) -> tuple[int, int, int]:
        shown = {(name, bool(value)) for other in chosen for name, value in other.values.items()}
        unseen = [bool(value) for name, value in record.values.items() if (name, bool(value)) not in shown]
        fresh = sum(all(other.values[name] != value for other in chosen) for name, value in record.values.items())
        return sum(unseen), len(unseen), fresh

    while found and len(chosen) < 2 * _EXAMPLES:
        best = max(found, key=news)
        filled, _, fresh = news(best)
        if not fresh or (len(chosen) >= _EXAMPLES and not filled):
            break
        chosen.append(best)
    return chosen
