"""Which sample pages are worth a user's look: those that the examples do not settle, and those with gaps."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from webharvest.document.page import Page
from webharvest.learning.teaching import Teaching
from webharvest.rules.apply import hits
from webharvest.rules.extraction import Match
from webharvest.rules.reader import ValueReader
from webharvest.rules.rule import FieldRule


class UncertainCell(NamedTuple):
    table: str
    field: str
    page: str
    record: int
    """Among the table's records on that page."""


def disagreements(
    teaching: Teaching, pages: Mapping[str, Page], found: Mapping[str, Sequence[Match]]
) -> list[UncertainCell]:
    """Where a runner-up of the inducer reads another value than the rule that won. An example settles its page."""
    settled = {(example.page, example.table, name) for example in teaching.examples for name in example.fields}
    return [
        UncertainCell(match.row.table.name, field.name, page, record)
        for page in sorted(found)
        for record, match in _numbered([*found[page], *_children(found[page])])
        for field in match.rule.fields
        if (match.rule.is_list or (page, match.rule.table, field.name) not in settled)
        and _is_disputed(field, match, pages[page])
    ]


def gaps(teaching: Teaching, found: Mapping[str, Sequence[Match]]) -> list[UncertainCell]:
    """The empty cells of the fields that no example shows to be optional."""
    optional = {(e.table, name) for e in teaching.examples for name, value in e.fields.items() if value in ("", ())}
    return [
        UncertainCell(match.rule.table, name, page, record)
        for page in sorted(found)
        for record, match in _numbered(found[page])
        for name in match.hits
        if match.row[name] is None and (match.rule.table, name) not in optional
    ]


def _is_disputed(field: FieldRule, match: Match, page: Page) -> bool:
    """By typed values, since a page's data words a price otherwise than its text."""
    for rival in field.runners_up:
        typed = replace(rival, concept=replace(rival.concept, type=field.concept.type), convention=field.convention)
        with suppress(TimeoutError):
            theirs = hits(typed, match.region)
            if theirs and ValueReader(page).read(typed, theirs).value not in (None, match.row[field.name]):
                return True
    return False


def _children(found: Sequence[Match]) -> Iterator[Match]:
    return (child for match in found for children in match.children.values() for child in children)


def _numbered(found: Sequence[Match]) -> Iterator[tuple[int, Match]]:
    for table in dict.fromkeys(match.row.table.name for match in found):
        yield from enumerate(match for match in found if match.row.table.name == table)
