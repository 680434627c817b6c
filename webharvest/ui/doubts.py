"""Which sample pages are worth a user's look: those that the examples do not settle, and those with gaps."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.learning.learner import learn_saved
from webharvest.learning.teaching import Teaching
from webharvest.rules.extraction import Match, matches


class Doubt(NamedTuple):
    table: str
    field: str
    page: str
    record: int
    """Among the table's records on that page."""


def disagreements(teaching: Teaching, pages: Mapping[str, Page], found: Mapping[str, Sequence[Match]]) -> list[Doubt]:
    """Where the best rules for the examples' pages alone read otherwise than the best for all the pages."""
    try:
        rivals = learn_saved(sorted({example.page for example in teaching.examples}), pages.get, teaching).rules
    except HarvestError:
        return []
    doubts: list[Doubt] = []
    for page in sorted(found):
        theirs = {(match.rule.table, match.region): match.row for match in matches(rivals, pages[page])}
        for record, match in _numbered(found[page]):
            other = theirs.get((match.rule.table, match.region), match.row)
            fields = (name for name in match.hits if other.get(name) != match.row[name])
            doubts += (Doubt(match.rule.table, name, page, record) for name in fields)
    return doubts


def gaps(teaching: Teaching, found: Mapping[str, Sequence[Match]]) -> list[Doubt]:
    """The empty cells of the fields that no example shows to be optional."""
    optional = {(e.table, name) for e in teaching.examples for name, value in e.fields.items() if value in ("", ())}
    return [
        Doubt(match.rule.table, name, page, record)
        for page in sorted(found)
        for record, match in _numbered(found[page])
        for name in match.hits
        if match.row[name] is None and (match.rule.table, name) not in optional
    ]


def _numbered(found: Sequence[Match]) -> Iterable[tuple[int, Match]]:
    for table in dict.fromkeys(match.rule.table for match in found):
        yield from enumerate(match for match in found if match.rule.table == table)
