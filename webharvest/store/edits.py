"""The changes that one write makes to one table's rows: made in memory, noted for history, and saved together."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import sqlalchemy as sa

from webharvest.jsontext import to_text
from webharvest.rows import RANKS, Value
from webharvest.store.cells import item_cell_type
from webharvest.store.history import GONE, Journal, text_of
from webharvest.store.keys import Basis, opening
from webharvest.store.layout import CATALOG, Layout
from webharvest.store.parts import Piece, TextPart, head_of, joined, pieces_of, with_piece
from webharvest.store.records import Records, StoredRow
from webharvest.store.roles import roles_of
from webharvest.store.sightings import Sighting
from webharvest.store.sources import Provenance, Tier
from webharvest.store.statements import batches
from webharvest.urls import FIRST, Aspect, is_within

_PAGE_ONE = 2 * FIRST - 1  # after the parts that go by a bare number, as `/2/` does


class Edits:
    def __init__(self, connection: sa.Connection, layout: Layout, run: int, now: datetime) -> None:
        self._connection = connection
        self._layout = layout
        self._run = run
        self._now = now
        self._journal = Journal(connection, layout, run, now)
        self._last_id: int = connection.scalar(sa.select(CATALOG.c.last_id).where(layout.owns(CATALOG)))
        self._lists = {column.name: column for column in layout.table.columns if column.many}
        self._bodies = [] if layout.parent else [c.name for c in layout.table.columns if c.is_body]
        self._added: dict[int, StoredRow] = {}
        self._altered: dict[int, StoredRow] = {}
        self._seen: dict[int, StoredRow] = {}
        self._met_again: set[int] = set()
        self._dropped: set[int] = set()

    def add(self, seen: Sighting) -> StoredRow:
        self._last_id += 1
        lead = (seen.source, seen.listed, seen.address, seen.rules_version, seen.key, seen.mark, seen.name)
        record = self._added[self._last_id] = StoredRow(self._last_id, self._now, self._now, self._run, *lead)
        return record

    def is_new(self, record: StoredRow) -> bool:
        """Whether it was first seen in this run."""
        return record.id in self._added or self._journal.is_new(record.id)

    def take(self, record: StoredRow, seen: Sighting) -> None:
        """Give each field the sighting's value, unless it has one from a better source."""
        sources = dict.fromkeys(seen.values, seen.source)
        if seen.source.tier == Tier.SUBPAGE:  # which may add nothing today, and a review tomorrow
            record.notes.pages[seen.page] = self._run
            self.alter(record)
        if seen.listed and self._layout.detailed:
            for name in [name for name in self._lists if name in sources and name not in self._layout.detailed]:
                self._gather(record, name, _texts(seen.values[name]))
                record.notes.pages[seen.page] = self._run
                del sources[name]
        self._offer(
            record, seen, {name: at for name, at in sources.items() if not seen.allows(name, record.values.get(name))}
        )

    def absorb(self, record: StoredRow, double: StoredRow) -> None:
        """Take what another row of the same record has, and put an end to that row."""
        record.notes.pages |= double.notes.pages
        for name, (run, items) in double.notes.gathered.items():
            if run == self._run:
                self._gather(record, name, items)
        names = (column.name for column in self._layout.table.columns if column.name not in double.notes.gathered)
        self._offer(record, double, {name: source for name in names if (source := self._source(double, name))})
        self.retire(double)

    def retire(self, record: StoredRow) -> None:
        """A row that never was one leaves no trace. If an earlier run has shown it, it stays as a gone row."""
        if self.is_new(record):
            self._dropped.add(record.id)
        else:
            record.key, record.name = Basis.NONE + record.key[1:], None
            self.mark_gone(record)

    def mark_gone(self, record: StoredRow) -> None:
        if not record.gone:
            record.gone = self._now
            self._journal.note(record.id, GONE, None, to_text(self._now.astimezone(UTC)))
        self.alter(record)

    def drop_unread(self, record: StoredRow) -> None:
        """After a complete crawl, keep of a gathered list and of a joined text only what this run has seen."""
        if stale := [page for page, run in record.notes.pages.items() if run != self._run]:
            record.notes.pages = {page: self._run for page in record.notes.pages if page not in stale}
            self.alter(record)
        for name, (run, items) in record.notes.gathered.items():
            if name in self._lists and not self._lists[name].accumulates:
                self._set(record, name, self._parsed(name, items if run == self._run else ()))
        for name in list(record.notes.stretches) if record.source.run == self._run else ():
            self._keep(record, name, [piece for piece in self._pieces(record, name) if piece[0].run == self._run])

    def alter(self, record: StoredRow) -> None:
        self._altered[record.id] = record

    def save(self) -> Counter[str]:
        """Counts the rows as `new`, `changed` or `unchanged`, each the first time that the run meets it."""
        layout, records = self._layout, Records(self._connection, self._layout)
        added = [record for id_, record in self._added.items() if id_ not in self._dropped]
        records.insert(added)
        if self._added:
            self._connection.execute(CATALOG.update().where(layout.owns(CATALOG)).values(last_id=self._last_id))
        if self._dropped:
            records.delete(self._dropped)
            self._journal.forget(self._dropped)
        records.update([record for id_, record in self._altered.items() if id_ not in self._added])
        # Most rows of a recrawl are as they were, and one statement stamps hundreds of those.
        stamp = layout.sql.update().where(layout.of_site).values(_run=self._run, _last_seen=self._now)
        same = [record for id_, record in self._seen.items() if id_ not in self._altered and id_ not in self._added]
        for leads, statement in ((True, stamp.values(_page_run=self._run)), (False, stamp)):
            for ids in batches(record.id for record in same if (record.source.run == self._run) == leads):
                self._connection.execute(statement.where(layout.sql.c["_id"].in_(ids)))
        self._journal.save(self._added)
        changed = len(self._met_again & self._journal.changed_rows())
        return +Counter(new=len(added), changed=changed, unchanged=len(self._met_again) - changed)

    def _offer(self, record: StoredRow, seen: Sighting | StoredRow, sources: Mapping[str, Provenance]) -> None:
        leads = seen.source.overrules(record.source)
        joined_up = [name for name in self._bodies if name in sources and self._join(record, seen, name, leads)]
        sources = {name: source for name, source in sources.items() if name not in joined_up} if joined_up else sources
        is_routine = leads and not record.notes.borrowed and seen.page == record.page
        held = {} if is_routine else {name: self._source(record, name) for name in (*record.values, *sources)}
        for name, source in sources.items():
            value, holder = seen.values.get(name), held.get(name)
            if name in self._lists and self._lists[name].accumulates:
                texts = (*_texts(record.values.get(name)), *_texts(value))
                latest = {text.rpartition(": ")[0] if name == RANKS.name else text: text for text in texts}
                self._set(record, name, self._parsed(name, set(latest.values())))
                held.pop(name, None)
            elif holder is None or source.overrules(holder, value, record.values.get(name)):
                self._set(record, name, value, seen.unparsed.get(name))
                held[name] = source
        if leads:
            self._follow(record, seen)
        borrowed = {
            name: source
            for name, source in held.items()
            if source and source.page != record.page and record.values.get(name) is not None and name not in joined_up
        }
        if borrowed != record.notes.borrowed:
            record.notes.borrowed = borrowed
            self.alter(record)
        self._meet(record)

    def _join(self, record: StoredRow, seen: Sighting | StoredRow, name: str, leads: bool) -> bool:
        """Put a page's stretch of a text in its place. False if the text does not run over several pages."""
        orders = {_order_of(record), _order_of(seen)} - {None}
        if len(orders) < 2 and not record.notes.stretches and (isinstance(seen, Sighting) or not seen.notes.stretches):
            return False
        pieces, (ours, theirs) = self._pieces(record, name), (each.source.view.home for each in (record, seen))
        if not is_within(ours, theirs) and not is_within(theirs, ours):  # the same record, at another address
            if not leads:
                return True
            pieces = [(stretch, text) for stretch, text in pieces if stretch.part != _order_of(record)]
        for piece in self._pieces(seen, name):
            if leads or piece[0].part != _order_of(record):
                pieces = with_piece(pieces, piece)
        self._keep(record, name, pieces)
        if len(pieces) > 1:
            record.notes.pages |= {each.page: each.source.run for each in (record, seen) if _order_of(each)}
        return bool(pieces)

    def _pieces(self, seen: Sighting | StoredRow, name: str) -> list[Piece]:
        text, order = text_of(seen.values.get(name)) or "", _order_of(seen)
        if isinstance(seen, StoredRow) and name in seen.notes.stretches:
            return pieces_of(text, seen.notes.stretches[name])
        others = (each for each in roles_of(self._layout.table.columns).stable[1:] if each not in self._bodies)
        if order and order > FIRST and isinstance(seen, Sighting) and _opens_a_child(text, seen):
            order = FIRST if order == _PAGE_ONE else None
        if not order:
            return []
        return [(TextPart(order, seen.source.run, head_of(map(seen.values.get, others)), len(text)), text)]

    def _keep(self, record: StoredRow, name: str, pieces: list[Piece]) -> None:
        before = record.notes.stretches.pop(name, None)
        if len(pieces) > 1:
            record.notes.stretches[name] = [stretch for stretch, _ in pieces]
        if pieces:
            self._set(record, name, joined(pieces))
        if record.notes.stretches.get(name) != before:
            self.alter(record)

    def _source(self, record: StoredRow, name: str) -> Provenance | None:
        """None for a field that nothing has given, since the record's own page does not have it."""
        if name in record.notes.borrowed:
            return record.notes.borrowed[name]
        return record.source if record.listed or name in self._layout.detailed else None

    def _follow(self, record: StoredRow, seen: Sighting | StoredRow) -> None:
        lead = (seen.listed, seen.address, seen.rules_version, seen.key, seen.mark, seen.name)
        before = (record.listed, record.address, record.rules_version, record.key, record.mark, record.name)
        if lead != before or seen.page != record.page or seen.source[2:] != record.source[2:]:
            record.listed, record.address, record.rules_version, record.key, record.mark, record.name = lead
            self.alter(record)
        record.source = seen.source

    def _meet(self, record: StoredRow) -> None:
        if record.run != self._run:
            self._met_again.add(record.id)
        if record.gone:
            self._journal.note(record.id, GONE, to_text(record.gone), None)
            self.alter(record)
        record.gone, record.run, record.last_seen = None, self._run, self._now
        self._seen[record.id] = record

    def _gather(self, record: StoredRow, name: str, items: Iterable[str]) -> None:
        run, earlier = record.notes.gathered.get(name, (0, []))
        so_far = sorted({*items, *(earlier if run == self._run else ())})
        record.notes.gathered[name] = (self._run, so_far)
        self._set(record, name, self._parsed(name, {*_texts(record.values.get(name)), *so_far}))
        self.alter(record)

    def _parsed(self, name: str, texts: Iterable[str]) -> Value:
        """Sorted, so that the list does not depend on which sighting came first."""
        return list(map(item_cell_type(self._lists[name]).parse, sorted(texts))) or None

    def _set(self, record: StoredRow, name: str, value: Value, unparsed: str | None = None) -> None:
        before = record.values.get(name)
        if before != value or isinstance(value, datetime):  # equal datetimes may differ in their zones
            old, new = text_of(before), text_of(value)
            if old != new:
                record.values[name] = value
                self._journal.note(record.id, name, record.unparsed.get(name) if old is None else old, new)
                self.alter(record)
        if record.unparsed.get(name) != unparsed:
            record.unparsed.pop(name, None)
            if unparsed is not None:
                record.unparsed[name] = unparsed
            self.alter(record)


def _order_of(seen: Sighting | StoredRow) -> int | None:
    """Page 1 follows the plain address, since some pagers count from 0. If it is the same page, it adds nothing."""
    view = seen.source.view
    return None if seen.listed else _PAGE_ONE if view[1:] == (Aspect.PART, 1, True) else view.order


def _opens_a_child(text: str, seen: Sighting) -> bool:
    """On a thread's later page, a reply stands where the opening message did."""
    children = (child for rows in seen.children.values() for child in rows)
    return any(isinstance(value, str) and opening(value) == opening(text) for c in children for value in c.values())


def _texts(items: Value) -> list[str]:
    return [to_text(item) for item in items] if isinstance(items, list) else []
