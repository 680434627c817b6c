"""One batch of sightings merged into one table.

Where pages of a run disagree on a record, a fixed order of pages decides, so the order of the crawl does not.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from webharvest.jsontext import to_text
from webharvest.rows import Value
from webharvest.store.candidates import Candidates
from webharvest.store.history import GONE, Journal, text_of
from webharvest.store.layout import CATALOG, Layout
from webharvest.store.matching import PageMatcher
from webharvest.store.records import Record, Records
from webharvest.store.sightings import Link, Sighting, place, relink
from webharvest.store.statements import batches
from webharvest.urls import place_of


class Merge:
    def __init__(
        self, connection: sa.Connection, layout: Layout, sightings: Sequence[Sighting], run: int, now: datetime
    ) -> None:
        self._connection = connection
        self._layout = layout
        self._sightings = sightings
        self._run = run
        self._now = now
        self._accumulating = {column.name for column in layout.table.columns if column.accumulates}
        self._candidates = Candidates(connection, layout, sightings)
        self._journal = Journal(connection, layout, run, now)
        self._last_id: int = connection.scalar(sa.select(CATALOG.c.last_id).where(layout.owns(CATALOG)))
        self._seen_before = {id_ for id_, record in self._candidates.by_id.items() if record.run == run}
        self._added: dict[int, Record] = {}
        self._seen: dict[int, Record] = {}
        self._altered: set[int] = set()

    def perform(self) -> Counter[str]:
        links_before = self._links()
        pages = defaultdict(list)
        for sighting in self._sightings:
            pages[sighting.page].append(sighting)
        for page, sightings in pages.items():
            self._candidates.shown[place(page)] = self._merge_page(sightings)
        self._save_rows()
        self._journal.save(self._added)
        links = self._links()
        relink(self._connection, self._layout, added=links - links_before, removed=links_before - links)
        met_again = self._seen.keys() - self._seen_before - self._added.keys()
        changed = len(met_again & self._journal.changed_rows())
        return +Counter(new=len(self._added), changed=changed, unchanged=len(met_again) - changed)

    def _merge_page(self, sightings: Sequence[Sighting]) -> set[int]:
        matcher = PageMatcher(self._candidates, sightings, self._run)
        doubtful = []
        for sighting in sightings:
            if record := matcher.unchanged(sighting):
                self._take(record, sighting, matcher)
            else:
                doubtful.append(sighting)
        for sighting in doubtful:
            self._take(matcher.likeliest(sighting) or self._add(sighting), sighting, matcher)
        return set(matcher.claimed)

    def _add(self, seen: Sighting) -> Record:
        self._last_id += 1
        source = (seen.page, self._run, seen.listed, seen.address, seen.rules_version, seen.key, seen.mark)
        record = self._added[self._last_id] = Record(self._last_id, self._now, self._now, self._run, *source)
        self._candidates.add(record)
        return record

    def _take(self, record: Record, sighting: Sighting, matcher: PageMatcher) -> None:
        repeated = record.id in matcher.claimed
        if not repeated:
            matcher.claim(record, sighting)
        for name, value in self._accepted(record, sighting, repeated).items():
            self._set(record, name, value, sighting.unparsed.get(name))
        if not repeated and self._leads(sighting, record):
            self._credit(record, sighting)
        if record.gone:
            self._journal.note(record.id, GONE, to_text(record.gone), None)
            self._altered.add(record.id)
        record.gone, record.run, record.last_seen = None, self._run, self._now
        self._seen[record.id] = record

    def _leads(self, sighting: Sighting, record: Record) -> bool:
        """Whether the sighting overrules the one that the row has its values from."""
        if sighting.listed != record.listed:
            return record.listed
        if record.page_run != self._run or record.page == sighting.page:
            return True
        return _rank(sighting.page, sighting.address) < _rank(record.page, record.address)

    def _accepted(self, record: Record, sighting: Sighting, repeated: bool) -> dict[str, Value]:
        """The sighting's values that the row takes. In one run, no page erases what one of its own kind gave."""
        offered = sighting.values
        if sighting.listed and not record.listed:
            offered = {name: value for name, value in offered.items() if name not in self._layout.detailed}
            leads, erases = not repeated, record.run != self._run
        else:
            leads = not repeated and self._leads(sighting, record)
            erases = leads and (record.page_run != self._run or record.listed != sighting.listed)
        accepted = {
            name: value
            for name, value in offered.items()
            if erases
            or (_is_empty(record.values.get(name)) and (value is not None or name in sighting.unparsed))
            or (leads and not _is_empty(value))
        }
        for name in self._accumulating.intersection(sighting.values):
            accepted[name] = _united(record.values.get(name), sighting.values[name])
        return accepted

    def _set(self, record: Record, name: str, value: Value, unparsed: str | None) -> None:
        before = record.values.get(name)
        if before != value or isinstance(value, datetime):  # equal datetimes may differ in their zones
            old, new = text_of(before), text_of(value)
            if old != new:
                record.values[name] = value
                self._journal.note(record.id, name, record.unparsed.get(name) if old is None else old, new)
                self._altered.add(record.id)
        if record.unparsed.get(name) != unparsed:
            record.unparsed.pop(name, None)
            if unparsed is not None:
                record.unparsed[name] = unparsed
            self._altered.add(record.id)

    def _credit(self, record: Record, seen: Sighting) -> None:
        source = (seen.page, seen.listed, seen.address, seen.rules_version, seen.key, seen.mark)
        if source != (record.page, record.listed, record.address, record.rules_version, record.key, record.mark):
            record.page, record.listed, record.address, record.rules_version = source[:4]
            self._candidates.rekey(record, seen.key, seen.mark)
            self._altered.add(record.id)
        record.page_run = self._run

    def _save_rows(self) -> None:
        layout, records = self._layout, Records(self._connection, self._layout)
        if self._added:
            records.insert(list(self._added.values()))
            self._connection.execute(CATALOG.update().where(layout.owns(CATALOG)).values(last_id=self._last_id))
        stored = [record for id_, record in self._seen.items() if id_ not in self._added]
        records.update([record for record in stored if record.id in self._altered])
        # Most rows of a recrawl are as they were, and one statement stamps hundreds of those.
        stamp = layout.sql.update().where(layout.of_site).values(_run=self._run, _last_seen=self._now)
        same = [record for record in stored if record.id not in self._altered]
        for credited, statement in ((True, stamp.values(_page_run=self._run)), (False, stamp)):
            for ids in batches(record.id for record in same if (record.page_run == self._run) == credited):
                self._connection.execute(statement.where(layout.sql.c["_id"].in_(ids)))

    def _links(self) -> set[Link]:
        return {(at, id_) for at, ids in self._candidates.shown.items() for id_ in ids}


def _rank(page: str, address: str | None) -> tuple[bool, int, str]:
    """A record's own page comes first, then the plainest URL."""
    return address is None or place_of(page) != place_of(address), len(page), page


def _is_empty(value: Value) -> bool:
    return value is None or value == []


def _united(stored: Value, seen: Value) -> Value:
    """Sorted, so that the list does not depend on which sighting came first."""
    items = {
        item for value in (stored, seen) if isinstance(value, list) for item in value if not isinstance(item, dict)
    }
    return sorted(items, key=to_text) or None
