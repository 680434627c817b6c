"""What a run did, as it is stored with the run and shown in the terminal and the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import sqlalchemy as sa

from webharvest.run.causes import CHOSEN_PAGES, meaning_of
from webharvest.run.events import Event, Repaired, is_error
from webharvest.run.omissions import LEFT_OUT
from webharvest.store import queries
from webharvest.store.runs import Run


@dataclass(frozen=True)
class TableSummary:
    rows: int
    """Current rows after the run."""
    new: int = 0
    changed: int = 0
    gone: int = 0
    filled: dict[str, int] = field(default_factory=dict)
    """How many current rows have a value, by column."""


@dataclass(frozen=True)
class Summary:
    pages: int = 0
    rows: int = 0
    """Read from pages in this run, a record counting each time that a page showed it."""
    templates: dict[str, int] = field(default_factory=dict)
    tables: dict[str, TableSummary] = field(default_factory=dict)
    unparsed: dict[str, int] = field(default_factory=dict)
    """By `table.field`, the values that could not be read as their type."""
    failed: dict[str, int] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    """The causes for which it may not have seen the whole site."""
    rules_version: int | None = None
    repairs: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """The largest few of `change_count`, in words."""
    change_count: int = 0

    def lines(self) -> Iterator[str]:
        """The summary in words. Warnings and errors have been logged as they arose."""
        if self.changes:
            yield f"{counted(self.change_count, 'change')}:"
            yield from (f"  {change}" for change in self.changes)
        if self.change_count > len(self.changes):
            yield f"  And {self.change_count - len(self.changes):,} more, which `webharvest changes` lists."
        kinds = f" in {len(self.templates)} templates" if len(self.templates) > 1 else ""
        yield f"{counted(self.pages, 'page')}{kinds} gave {counted(self.rows, 'row')}."
        for name, table in self.tables.items():
            changes = f"{table.new:,} new, {table.changed:,} changed, {table.gone:,} gone"
            yield f"Table {name}: {counted(table.rows, 'row')}; {changes}."
        for cause, count in self.failed.items():
            yield f"{counted(count, 'page')} not read. {meaning_of(cause)}"
        if self.left_out:
            yield f"Left out: {'; '.join(f'{LEFT_OUT[cause][0]} ({n:,})' for cause, n in self.left_out.items())}."
        if self.unparsed:
            yield f"Kept as text in _unparsed: {', '.join(f'{n:,} {field}' for field, n in self.unparsed.items())}."
        if set(self.gaps) - {CHOSEN_PAGES} and any(table.rows > table.new for table in self.tables.values()):
            yield "The run did not see the whole site, so a row is marked gone only if its own page said so."

    def telling(self, events: Sequence[Event]) -> Self:
        repairs = [event for event in events if isinstance(event, Repaired)]
        errors = [event for event in events if is_error(event)]
        warnings = [event for event in events if event not in repairs and event not in errors]
        repaired, warned, failed = ([str(event) for event in kind] for kind in (repairs, warnings, errors))
        return replace(self, repairs=repaired, warnings=warned, errors=failed)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        tables = {name: TableSummary(**table) for name, table in stored.get("tables", {}).items()}
        return cls(**{**stored, "tables": tables})


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def table_summaries(connection: sa.Connection, run: Run) -> dict[str, TableSummary]:
    return {
        layout.name: TableSummary(
            queries.count(connection, layout),
            filled=queries.fill_counts(connection, layout),
            **queries.tally(connection, layout, run.id),
        )
        for layout in queries.tables(connection, run.site)
    }
