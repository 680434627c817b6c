"""One site's rows. Every method takes a connection, so that a caller can commit its own state with them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial

import sqlalchemy as sa

from webharvest.jsontext import to_text
from webharvest.rows import Column, Row, Table
from webharvest.store.database import ChangeSchemaFirst
from webharvest.store.edits import Edits
from webharvest.store.history import GONE, Journal
from webharvest.store.layout import Layout, layouts, locked_layouts
from webharvest.store.merging import Merge
from webharvest.store.records import Records
from webharvest.store.reshaping import Shape, fits, is_built, reshape
from webharvest.store.sightings import Sighting, place, shown_on, sightings_of
from webharvest.store.statements import batches

_MAX_HOPS = 20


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
            layout = by_name.get(shape.table.name)
            if layout is None or not fits(layout, shape) or not self._is_built(connection, layout):
                raise ChangeSchemaFirst(partial(reshape, site=self.site, shape=shape))
            sightings[layout.name] += sightings_of(group, shape.read, layout, run)
        counts = Counter[str]()
        for name, seen in sightings.items():
            merge = Merge(connection, by_name[name], run, now)
            merge.take(seen)
            counts += merge.save()
        return counts

    def settle(self, connection: sa.Connection, run: int, now: datetime, redirects: Mapping[str, str]) -> None:
        """Call it whenever a run ends, before any row is marked gone, with the redirects that the run has met.

        A row whose page has moved goes on, with its history, at the page that it now leads to.
        """
        targets = {url: _end_of(url, redirects) for url in redirects}
        for layout in self._built_of(connection, locked_layouts(connection, self.site).values()):
            merge = Merge(connection, layout, run, now)
            merge.follow(targets)
            merge.save()

    def on_pages(self, connection: sa.Connection, pages: Iterable[str]) -> dict[str, list[Row]]:
        """The stored rows, gone ones aside, that each page showed when it last gave any. Other pages are left out."""
        places = {page: place(page) for page in pages}
        found: dict[str, list[Row]] = {}
        for layout in self._built_of(connection, layouts(connection, self.site)):
            shown = shown_on(connection, layout, set(places.values()))
            records = Records(connection, layout)
            current = records.with_ids(set().union(*shown.values())).values()
            by_id = {record.id: record for record in current if not record.gone}
            for page, at in places.items():
                for id_ in sorted(shown[at] & by_id.keys()):
                    found.setdefault(page, []).append(records.as_row(by_id[id_]))
        return found

    def mark_gone(self, connection: sa.Connection, run: int, now: datetime, pages: Iterable[str]) -> int:
        """Mark the rows whose own pages have answered 404 or 410. An entry of a list may only have moved."""
        places = set(map(place, pages))
        count = 0
        for layout in self._built_of(connection, locked_layouts(connection, self.site).values()):
            columns = layout.sql.c
            query = sa.select(columns["_id"], columns["_page"]).where(_unseen(layout, run), ~columns["_listed"])
            for ids in batches(set().union(*shown_on(connection, layout, places).values())):
                found = connection.execute(query.where(columns["_id"].in_(ids))).all()
                count += _mark(connection, layout, [id_ for id_, page in found if place(page) in places], run, now)
        return count

    def mark_unseen_gone(
        self,
        connection: sa.Connection,
        run: int,
        now: datetime,
        seen_in: Collection[int] | None = None,
        except_pages: Iterable[str] = (),
    ) -> int:
        """After a complete crawl, mark the rows that it did not meet.

        Only rows that were last seen in one of the runs `seen_in` are marked, and none that `except_pages` showed.
        """
        places = set(map(place, except_pages))
        runs = None if seen_in is None else set(seen_in)
        count = 0
        for layout in self._built_of(connection, locked_layouts(connection, self.site).values()):
            columns = layout.sql.c
            spared = set().union(*shown_on(connection, layout, places).values())
            query = sa.select(columns["_id"], columns["_run"]).where(_unseen(layout, run))
            unseen = [id_ for id_, last_run in connection.execute(query) if runs is None or last_run in runs]
            for ids in batches(id_ for id_ in unseen if id_ not in spared):
                count += _mark(connection, layout, ids, run, now)
            _drop_unlisted(connection, layout, run, now, spared)
            _hand_to_lists(connection, layout, run, spared)
        return count

    def _by_shape(self, rows: Iterable[Row]) -> dict[Shape, list[Row]]:
        alike = defaultdict(list)
        for row in rows:
            alike[row.table, row.reads, row.listed].append(row)
        # A batch may hold rows from before and after a change of rules. The later types hold for all.
        columns: defaultdict[str, dict[str, Column]] = defaultdict(dict)
        for table, _, _ in alike:
            columns[table.name].update((column.name, column) for column in table.columns)
        shaped: defaultdict[Shape, list[Row]] = defaultdict(list)
        for (table, reads, listed), group in alike.items():
            latest = columns[table.name]
            read = tuple(latest[column.name] for column in table.columns if reads is None or column.name in reads)
            whole = Table(table.name, tuple(latest.values()), detailed=table.detailed)
            shaped[Shape(whole, self._keys.get(table.name, ()), read, listed)] += group
        return shaped

    def _is_built(self, connection: sa.Connection, layout: Layout) -> bool:
        if layout not in self._built and is_built(connection, layout):
            self._built.add(layout)
        return layout in self._built

    def _built_of(self, connection: sa.Connection, all_layouts: Iterable[Layout]) -> list[Layout]:
        return [layout for layout in all_layouts if self._is_built(connection, layout)]


def _unseen(layout: Layout, run: int) -> sa.ColumnElement[bool]:
    return layout.of_site & (layout.sql.c["_run"] < run) & layout.sql.c["_gone"].is_(None)


def _mark(connection: sa.Connection, layout: Layout, ids: list[int], run: int, now: datetime) -> int:
    connection.execute(layout.sql.update().where(layout.of_site, layout.sql.c["_id"].in_(ids)).values(_gone=now))
    journal = Journal(connection, layout, run, now)
    for id_ in ids:
        journal.note(id_, GONE, None, to_text(now.astimezone(UTC)))
    journal.save()
    return len(ids)


def _hand_to_lists(connection: sa.Connection, layout: Layout, run: int, spared: set[int]) -> None:
    """A row that a complete crawl met in lists alone has no page of its own any more, so lists may now update it."""
    columns = layout.sql.c
    orphaned = (columns["_run"] == run) & (columns["_page_run"] < run)
    for ids in batches(set(connection.scalars(sa.select(columns["_id"]).where(layout.of_site, orphaned))) - spared):
        handed = layout.sql.update().where(layout.of_site, columns["_id"].in_(ids))
        connection.execute(handed.values(_listed=True, _sources=None))


def _drop_unlisted(connection: sa.Connection, layout: Layout, run: int, now: datetime, spared: set[int]) -> None:
    if layout.detailed and any(column.many and column.name not in layout.detailed for column in layout.table.columns):
        for records in batches(Records(connection, layout).in_order(layout.sql.c["_run"] == run)):
            edits = Edits(connection, layout, run, now)
            for record in records:
                if record.id not in spared:
                    edits.drop_unlisted(record)
            edits.save()


def _end_of(url: str, redirects: Mapping[str, str]) -> str:
    for _ in range(_MAX_HOPS):
        url = redirects.get(url, url)
    return url
