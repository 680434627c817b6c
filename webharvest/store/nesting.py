"""Stored rows read back with their children inside them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

import sqlalchemy as sa

from webharvest.rows import Child, Row, Table, child_table
from webharvest.store.history import GONE
from webharvest.store.layout import Layout
from webharvest.store.records import Records, StoredRow


class Nest:
    """A table and those below it. `layouts` are the site's tables that can be read."""

    def __init__(self, connection: sa.Connection, layout: Layout, layouts: Iterable[Layout]) -> None:
        by_name = {each.name: each for each in layouts if each.site == layout.site}
        self.layout = layout
        self.records = Records(connection, layout)
        self.children = {
            name: Nest(connection, child, by_name.values())
            for name in layout.children
            if (child := by_name.get(child_table(layout.name, name)))
        }

    @cached_property
    def table(self) -> Table:
        if not self.children:
            return self.layout.table
        columns = tuple(column for column in self.layout.table.columns if column.name not in self.children)
        children = tuple(Child(name, nest.table) for name, nest in self.children.items())
        return replace(self.layout.table, columns=columns, children=children)

    def rows(self, records: Sequence[StoredRow], gone: bool = False, page: str | None = None) -> list[Row]:
        """With `gone`, those children come too, and each row has `_gone`. With `page`, only that page's come."""
        return self._filled(list(map(self.records.as_row, records)), records, gone, page)

    def as_children(self, siblings: Sequence[StoredRow]) -> list[Row]:
        return self._filled(self.records.as_children(siblings), siblings, gone=False, page=None)

    def _filled(self, rows: list[Row], records: Sequence[StoredRow], gone: bool, page: str | None) -> list[Row]:
        for name, nest in self.children.items():
            under = nest.records.under((record.id for record in records), gone, page)
            children = [child for siblings in under.values() for child in siblings]
            by_parent = {id_: nest.records.as_children(siblings) for id_, siblings in under.items()}
            nest._filled([row for siblings in by_parent.values() for row in siblings], children, gone, page)
            for row, record in zip(rows, records, strict=True):
                row[name], row.table = by_parent.get(record.id, []), self.table
        for row, record in zip(rows, records, strict=True) if gone else ():
            row[GONE] = record.gone
        return rows
