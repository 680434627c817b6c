"""What stands beside the page while it is taught: the tables that the draft gives, and where their values are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from webharvest.document.page import Page
from webharvest.document.text import holder
from webharvest.rows import Column
from webharvest.rules.extraction import Match
from webharvest.ui.draft import Draft
from webharvest.ui.edits import TableEditor
from webharvest.ui.frame import elements
from webharvest.ui.uncertainty import UncertainCell, disagreements, gaps

_ROWS = 60
_UNCERTAIN = 3


class Line(NamedTuple):
    page: str
    number: int
    """Among the table's records on that page."""
    match: Match


class Mark(NamedTuple):
    element: int
    table: str
    child: str
    field: str
    record: int
    """The number of its line."""


@dataclass(frozen=True)
class Preview:
    editor: TableEditor
    columns: list[Column]
    lines: list[Line]
    count: int
    disagreements: list[UncertainCell]
    gaps: list[UncertainCell]


def previews(draft: Draft, shown: Page) -> list[Preview]:
    """The shown page's tables come first, and in each the rows of pages like it. Rows keep their places."""
    own = {match.rule for match in draft.found.get(shown.name, ())}
    teaching = draft.site.teaching(draft.name_of)
    empty, open_ = gaps(teaching, draft.found), disagreements(teaching, draft.pages, draft.found)
    found = []
    for editor in _editors(draft):
        lines = [line for page in draft.found for line in _lines(draft, page, editor)]
        lines.sort(key=lambda line: line.match.rule not in own)
        nearest = sorted(range(len(lines)), key=lambda index: lines[index].page != shown.name)[:_ROWS]
        read = {column.name: column for line in lines[:1] for column in line.match.row.table.columns}
        names = editor.columns or dict.fromkeys(field.name for line in lines for field in line.match.rule.fields)
        columns = [read.get(name, Column(name)) for name in names]
        disputed = _one_a_field(open_, editor)
        lacking = [cell for field, cell in _one_a_field(empty, editor).items() if field not in disputed]
        kept = [lines[index] for index in sorted(nearest)]
        found.append(Preview(editor, columns, kept, len(lines), list(disputed.values()), lacking))
    return sorted(found, key=lambda each: all(line.page != shown.name for line in each.lines))


def marks(draft: Draft, page: Page) -> list[Mark]:
    """A field named "" marks a record's region."""
    numbers = {element: number for number, element in enumerate(elements(page))}
    found: list[Mark] = []
    for editor in _editors(draft):
        for _, record, match in _lines(draft, page.name, editor):
            places = [("", match.region)] + [
                (field, element)
                for field, hits in match.hits.items()
                for hit in hits or ()
                for node in hit.source.nodes
                if (element := holder(node)) is not None
            ]
            found += (
                Mark(numbers[at], editor.table, editor.child, name, record) for name, at in places if at in numbers
            )
    return found


def _editors(draft: Draft) -> Iterator[TableEditor]:
    site, rules = draft.site, draft.learned.rules.rules
    taught = [entry.table or site.default_table for entry in (*site.examples, *site.features)]  # type: ignore[attr-defined]
    for table in dict.fromkeys([*taught, *(rule.table for rule in rules)]):
        yield (editor := draft.editor(table))
        read = (child.table for rule in rules if rule.table == table for child in rule.children)
        yield from (draft.editor(table, child) for child in dict.fromkeys([*editor.children, *read]))


def _lines(draft: Draft, page: str, editor: TableEditor) -> list[Line]:
    found = draft.matches_of(editor.table, page)
    if editor.child:
        found = [child for match in found for child in match.children.get(editor.child, ())]
    return [Line(page, number, match) for number, match in enumerate(found)]


def _one_a_field(cells: Sequence[UncertainCell], editor: TableEditor) -> dict[str, UncertainCell]:
    firsts: dict[str, UncertainCell] = {}
    for cell in cells:
        if cell.table == editor.name and len(firsts) < _UNCERTAIN:
            firsts.setdefault(cell.field, cell)
    return firsts
