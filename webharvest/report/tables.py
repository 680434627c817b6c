"""A site's tables: their first rows, and their fields with the rules behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import sqlalchemy as sa

from webharvest.report.copies import StoredPages
from webharvest.rows import Column, FieldType, Row, currency_column
from webharvest.rules.explain import Excerpt
from webharvest.rules.rule import FieldRule, Rule
from webharvest.run.summary import Summary, TableSummary
from webharvest.store import overview, queries
from webharvest.store.layout import Layout
from webharvest.store.runs import Run

_TABLES = 20
_FIELDS = 60
_ROWS = 5
_RULES = 4
_PAGES_TRIED = 3
_NOTABLE_FILL = 0.05
_FILL_DROP = 0.2


@dataclass(frozen=True)
class FieldView:
    column: Column
    fills: list[float | None]
    """The share of rows with a value after each run; None where the run knew no such field, or had no row."""
    unparsed: int
    rules: list[FieldRule]
    page: str | None
    excerpt: Excerpt | None

    @property
    def fill(self) -> float:
        return self.fills[-1] or 0.0

    @property
    def earlier_fill(self) -> float | None:
        return next((fill for fill in reversed(self.fills[:-1]) if fill is not None), None)

    @property
    def has_moved(self) -> bool:
        """Since the run before, and by more than a few new rows explain."""
        return self.earlier_fill is not None and abs(self.fill - self.earlier_fill) >= _NOTABLE_FILL

    @property
    def has_dropped(self) -> bool:
        return self.earlier_fill is not None and self.earlier_fill - self.fill >= _FILL_DROP

    @property
    def has_ever_moved(self) -> bool:
        return any(abs(self.fill - fill) >= _NOTABLE_FILL for fill in self.fills if fill is not None)


@dataclass(frozen=True)
class TableView:
    layout: Layout
    history: list[TableSummary | None]
    counts: TableSummary
    rules: list[Rule]
    fields: list[FieldView]
    """A currency is shown with its amount, and is not among these."""
    rows: list[Row]

    @property
    def name(self) -> str:
        return self.layout.name


def table_views(
    connection: sa.Connection, run: Run, summaries: Sequence[Summary | None], stored: StoredPages
) -> list[TableView]:
    views = []
    for layout in queries.tables(connection, run.site)[:_TABLES]:
        history = [summary.tables.get(layout.name) if summary else None for summary in summaries]
        rules = [rule for rule in stored.rules.with_children() if rule.table == layout.name]
        unparsed = summaries[-1].unparsed if summaries[-1] else {}
        fields = []
        for slot, column in shown_columns(layout):
            fills = [_fill(counts, column.name) for counts in history]
            pages = overview.pages_filling(connection, layout, slot, _PAGES_TRIED) if fills[-1] else []
            page, excerpt = stored.excerpt(layout.name, column.name, pages) or (None, None)
            count = unparsed.get(f"{layout.name}.{column.name}", 0)
            fields.append(FieldView(column, fills, count, _field_rules(rules, column.name), page, excerpt))
        rows = list(islice(queries.rows(connection, layout, nested=False), _ROWS))
        views.append(TableView(layout, history, history[-1] or TableSummary(0), rules[:_RULES], fields, rows))
    return views


def shown_columns(layout: Layout) -> list[tuple[int, Column]]:
    columns = layout.table.columns
    currencies = {currency_column(column.name) for column in columns if column.type is FieldType.MONEY}
    return [(slot, column) for slot, column in enumerate(columns) if column.name not in currencies][:_FIELDS]


def _fill(counts: TableSummary | None, name: str) -> float | None:
    return counts.filled[name] / counts.rows if counts and counts.rows and name in counts.filled else None


def _field_rules(rules: Sequence[Rule], name: str) -> list[FieldRule]:
    fields = (field for rule in rules for field in rule.fields if field.name == name)
    return list({(field.path, field.source, field.concept.expression): field for field in fields}.values())[:_RULES]
