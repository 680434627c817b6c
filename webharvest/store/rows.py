"""One site's rows. Every method takes a connection, so that a caller can commit its own state with them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from webharvest.jsontext import to_text
from webharvest.rows import Column, Row, Table
from webharvest.store import seams
from webharvest.store.broods import Staging
from webharvest.store.children import ChildTables, Offspring, Settled
from webharvest.store.database import ChangeSchemaFirst
from webharvest.store.edits import Edits
from webharvest.store.history import GONE, Journal
from webharvest.store.layout import Layout, heads, layouts, locked_layouts
from webharvest.store.merging import Merge
from webharvest.store.nesting import Nest
from webharvest.store.records import Records
from webharvest.store.reshaping import Shape, fits, is_built, reshape
from webharvest.store.sightings import Sighting, place, shown_on, sightings_of
from webharvest.store.sources import Tier
from webharvest.store.statements import batches

_PARTS = (Tier.SEQUEL, Tier.SUBPAGE)
_MAX_HOPS = 20
_BATCH = 1000
_PARENTS = 20  # in memory at a time, with all their children


class Unseen(NamedTuple):
    table: str
    id: int
    page: str
    address: str | None
    listed: bool
    run: int
    """The last that met it."""


class RowStore:
    """`keys` are the fields that the site file declares as each table's key."""

    def __init__(self, site: str, keys: Mapping[str, Sequence[str]] | None = None) -> None:
        self.site = site
        self._keys = {table: tuple(fields) for table, fields in (keys or {}).items()}
        self._built: set[Layout] = set()

    def write(self, connection: sa.Connection, run: int, rows: Iterable[Row], now: datetime) -> Counter[str]:
        """Merge rows into their tables, inside `Database.transact`. Give all of a page's rows in one call.

        Counts the stored rows as `new`, `changed` or `unchanged`, each the first time that the run meets it.
        """
        shaped = self._by_shape(rows)
        if not shaped:
            return Counter()
        by_name = locked_layouts(connection, self.site)
        sightings: defaultdict[str, list[Sighting]] = defaultdict(list)
        for shape, group in shaped.items():
            layout = self._fitting(connection, by_name, shape)
            sightings[layout.name] += sightings_of(group, shape.read, layout, run)
        counts, child_tables = (
            Counter[str](),
            ChildTables(connection, self._built_of(connection, by_name.values()), run, now),
        )
        for name, seen in sightings.items():
            merge = Merge(connection, by_name[name], run, now)
            merge.take(seen)
            counts += merge.save()
            child_tables.pass_on(by_name[name], merge.offspring)
        return counts

    def settle(
        self,
        connection: sa.Connection,
        run: int,
        now: datetime,
        redirects: Mapping[str, str],
        temporary: Collection[str] = (),
    ) -> None:
        """Call it whenever a run ends, before any row is marked gone, with the redirects that the run has met.

        A row whose page has moved goes on, with its history, at the page that it now leads to.
        """
        targets = {url: _end_of(url, redirects) for url in redirects}
        child_tables = self._child_tables(connection, run, now)
        for layout in child_tables.heads:
            for join in (partial(Merge.follow, temporary=temporary), Merge.adopt):
                merge = Merge(connection, layout, run, now)
                join(merge, targets)
                merge.save()
                child_tables.pass_on(layout, merge.offspring)

    def on_pages(self, connection: sa.Connection, pages: Iterable[str]) -> dict[str, list[Row]]:
        """The stored rows, gone ones aside, that each page showed when it last gave any. Other pages are left out."""
        places = {page: place(page) for page in pages}
        found: dict[str, list[Row]] = {}
        built = self._built_of(connection, layouts(connection, self.site))
        for layout in heads(built):
            shown = shown_on(connection, layout, set(places.values()))
            nest = Nest(connection, layout, built)
            by_id = nest.records.with_ids(set().union(*shown.values()))
            for page, at in places.items():
                if current := [by_id[id_] for id_ in sorted(shown[at] & by_id.keys()) if not by_id[id_].gone]:
                    found.setdefault(page, []).extend(nest.rows(current, page=page))
        return found

    def whole(self, connection: sa.Connection, pages: Iterable[str], orphans: bool = False) -> Iterator[Row]:
        """The current rows that these pages have a part in, each once and with all its children.

        With `orphans`, also those of the parts whose record has not come.
        """
        places, built = set(map(place, pages)), self._built_of(connection, layouts(connection, self.site))
        for layout in heads(built):
            nest = Nest(connection, layout, built)
            for ids in batches(sorted(set().union(*shown_on(connection, layout, places).values())), _PARENTS):
                found = (row for _, row in sorted(nest.records.with_ids(ids).items()) if not row.gone)
                yield from nest.rows([row for row in found if orphans or row.source.tier not in _PARTS])

    def count_met(self, connection: sa.Connection, run: int) -> int:
        """Each row once, however many pages showed it."""
        tables = heads(self._built_of(connection, layouts(connection, self.site)))
        counts = (
            sa.select(sa.func.count()).where(each.of_site, each.sql.c["_run"] == run, each.sql.c["_gone"].is_(None))
            for each in tables
        )
        return sum(connection.scalar(query) or 0 for query in counts)

    def unseen(self, connection: sa.Connection, run: int) -> Iterator[Unseen]:
        """The current rows that the run has not met."""
        for layout in heads(self._built_of(connection, layouts(connection, self.site))):
            columns = layout.sql.c
            query = sa.select(*(columns[name] for name in ("_id", "_page", "_address", "_listed", "_run")))
            query, last = query.where(_unseen(layout, run)).order_by(columns["_id"]).limit(_BATCH), 0
            while found := connection.execute(query.where(columns["_id"] > last)).all():
                yield from (Unseen(layout.name, *cells) for cells in found)
                last = found[-1][0]

    def unread_parts(self, connection: sa.Connection, run: int) -> Iterator[str]:
        """The pages that have children or a part of a text, and have not shown them in this run."""
        for layout in self._built_of(connection, layouts(connection, self.site)):
            columns = layout.sql.c
            if layout.parent:
                pages = connection.scalars(sa.select(columns["_page"]).where(_unseen(layout, run)).distinct())
                yield from sorted(set(pages) - Staging(connection, layout).pages(run))
            for record in Records(connection, layout).with_notes(columns["_gone"].is_(None)):
                yield from (page for page, last in record.notes.pages.items() if last < run and record.notes.stretches)

    def pages_in_doubt(self, connection: sa.Connection, run: int) -> set[str]:
        """Those between which a child may have slid while the run fetched them."""
        children = (layout for layout in self._built_of(connection, layouts(connection, self.site)) if layout.parent)
        return {page for layout in children for page in seams.pages_in_doubt(connection, layout, run)}

    def mark_gone(self, connection: sa.Connection, run: int, now: datetime, rows: Collection[Unseen]) -> None:
        child_tables = self._child_tables(connection, run, now)
        for layout in child_tables.heads:
            for ids in batches(row.id for row in rows if row.table == layout.name):
                _mark(connection, layout, ids, run, now)
                child_tables.pass_on(layout, Offspring(gone=ids))

    def drop_orphans(self, connection: sa.Connection, run: int, now: datetime) -> None:
        """The later pages and the subpages whose record has not come, once it can come no more."""
        child_tables = self._child_tables(connection, run, now)
        for layout in child_tables.heads:
            for records in batches(Records(connection, layout).led_by(_PARTS, layout.sql.c["_run"] == run)):
                edits = Edits(connection, layout, run, now)
                for record in records:
                    edits.retire(record)
                child_tables.pass_on(layout, Offspring(retired=[record.id for record in records]))
                edits.save()

    def follow_lists(self, connection: sa.Connection, run: int, now: datetime) -> None:
        """After a complete crawl, which has seen every list that a row is in and every page that it has."""
        for layout in self._child_tables(connection, run, now).heads:
            _drop_unread(connection, layout, run, now)
            _hand_to_lists(connection, layout, run)

    def gather_children(
        self, connection: sa.Connection, run: int, now: datetime, is_settled: Settled | None, may_go_on: bool = False
    ) -> None:
        """Merge the children of the records that have several pages. Call it last whenever a run ends.

        If the run `may_go_on`, the pages are kept for merging again with those to come.
        """
        child_tables = self._child_tables(connection, run, now)
        for layout in child_tables.heads:
            child_tables.gather(layout, is_settled, may_go_on)

    def _by_shape(self, rows: Iterable[Row]) -> dict[Shape, list[Row]]:
        alike = defaultdict(list)
        for row in rows:
            alike[row.table, row.reads, row.listed].append(row)
        # A batch may hold rows from before and after a change of rules. The later types hold for all.
        columns: defaultdict[str, dict[str, Column]] = defaultdict(dict)
        for table, _, _ in alike:
            columns[table.name].update((column.name, column) for column in table.columns)
        shaped: defaultdict[Shape, list[Row]] = defaultdict(list)
        children = {(table.name, child.name): child for table, _, _ in alike for child in table.children}
        for (table, reads, listed), group in alike.items():
            latest = columns[table.name]
            read = tuple(latest[column.name] for column in table.columns if reads is None or column.name in reads)
            below = tuple(children[table.name, child.name] for child in table.children)
            whole = Table(table.name, tuple(latest.values()), below, table.detailed)
            shaped[Shape(whole, self._keys.get(table.name, ()), read, listed)] += group
        return shaped

    def _fitting(self, connection: sa.Connection, by_name: Mapping[str, Layout], shape: Shape) -> Layout:
        layout = by_name.get(shape.table.name)
        if layout is None or not fits(layout, shape) or not self._is_built(connection, layout):
            raise ChangeSchemaFirst(partial(reshape, site=self.site, shape=shape))
        for table in (child.table for child in shape.table.children):
            below = Shape(table, self._keys.get(table.name, ()), table.columns, listed=True, parent=layout.name)
            self._fitting(connection, by_name, below)
        return layout

    def _child_tables(self, connection: sa.Connection, run: int, now: datetime) -> ChildTables:
        return ChildTables(
            connection, self._built_of(connection, locked_layouts(connection, self.site).values()), run, now
        )

    def _is_built(self, connection: sa.Connection, layout: Layout) -> bool:
        if layout not in self._built and is_built(connection, layout):
            self._built.add(layout)
        return layout in self._built

    def _built_of(self, connection: sa.Connection, all_layouts: Iterable[Layout]) -> list[Layout]:
        return [layout for layout in all_layouts if self._is_built(connection, layout)]


def _unseen(layout: Layout, run: int) -> sa.ColumnElement[bool]:
    return layout.of_site & (layout.sql.c["_run"] < run) & layout.sql.c["_gone"].is_(None)


def _mark(connection: sa.Connection, layout: Layout, ids: list[int], run: int, now: datetime) -> None:
    connection.execute(layout.sql.update().where(layout.of_site, layout.sql.c["_id"].in_(ids)).values(_gone=now))
    journal = Journal(connection, layout, run, now)
    for id_ in ids:
        journal.note(id_, GONE, None, to_text(now.astimezone(UTC)))
    journal.save()


def _hand_to_lists(connection: sa.Connection, layout: Layout, run: int) -> None:
    """A row that a complete crawl met in lists alone has no page of its own any more, so lists may now update it."""
    columns = layout.sql.c
    orphaned = (columns["_run"] == run) & (columns["_page_run"] < run)
    for ids in batches(connection.scalars(sa.select(columns["_id"]).where(layout.of_site, orphaned)).all()):
        handed = layout.sql.update().where(layout.of_site, columns["_id"].in_(ids))
        connection.execute(handed.values(_listed=True, _sources=None))


def _drop_unread(connection: sa.Connection, layout: Layout, run: int, now: datetime) -> None:
    for records in batches(Records(connection, layout).with_notes(layout.sql.c["_run"] == run)):
        edits = Edits(connection, layout, run, now)
        for record in records:
            edits.drop_unread(record)
        edits.save()


def _end_of(url: str, redirects: Mapping[str, str]) -> str:
    for _ in range(_MAX_HOPS):
        url = redirects.get(url, url)
    return url
