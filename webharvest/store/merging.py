"""Sightings merged into one table, and the rows that turn out to be one record folded together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

import sqlalchemy as sa

from webharvest.rules.traits import subpages_at, subpages_in
from webharvest.store.children import Offspring
from webharvest.store.edits import Edits
from webharvest.store.identity import conflict, is_view
from webharvest.store.keys import address_key
from webharvest.store.layout import Layout
from webharvest.store.matching import CROWD, Candidates, PageMatcher
from webharvest.store.records import Records, StoredRow
from webharvest.store.roles import roles_of
from webharvest.store.sightings import Link, Sighting, hand_over, link, place, relink, shown_on
from webharvest.store.sources import Tier
from webharvest.store.statements import batches
from webharvest.urls import address_of, place_of


class Merge:
    def __init__(self, connection: sa.Connection, layout: Layout, run: int, now: datetime) -> None:
        self._connection = connection
        self._layout = layout
        self._run = run
        self._edits = Edits(connection, layout, run, now)
        self._heirs: dict[int, int] = {}
        self._unjudged: set[int] = set()
        self._parents: list[tuple[int, Sighting]] = []

    def take(self, sightings: Sequence[Sighting]) -> None:
        candidates = Candidates(self._connection, self._layout, sightings)
        before = _links(candidates)
        pages = defaultdict(list)
        for sighting in sightings:
            pages[sighting.page].append(sighting)
        for page, shown in pages.items():
            candidates.shown[place(page)] = self._take_page(candidates, shown)
        after = _links(candidates)
        relink(self._connection, self._layout, added=after - before, removed=before - after)

    def follow(self, redirects: Mapping[str, str], temporary: Collection[str]) -> None:
        """Join the row of each URL that has moved with the row that this run has found at its target."""
        roles, rows_of = roles_of(self._layout.table.columns), self._rows_of({*redirects, *redirects.values()})
        arrivals: defaultdict[StoredRow, dict[StoredRow, str]] = defaultdict(dict)
        for old, new in sorted(redirects.items()):
            if len(targets := [record for record in rows_of[new] if record.source.run == self._run]) == 1:
                moved = (record for record in rows_of[old] if record.listed or record.source.run != self._run)
                arrivals[targets[0]].update((record, old) for record in moved if record is not targets[0])
        for target, records in arrivals.items():
            # Where several lead to one page, or one does for now, it may be what a site shows in place of a record.
            is_sure = len(records) == 1 and not any(old in temporary for old in records.values())
            fields = (*roles.codes, *self._layout.declared_key, *(() if is_sure else roles.name))
            for record, old in records.items():
                is_free = self._heirs.keys().isdisjoint((record.id, target.id))
                if is_free and not conflict(record, target, fields) and (pair := self._ranked(target, record)):
                    if not target.listed:  # so that a list which still links to the old URL finds the row
                        link(self._connection, self._layout, old, record.id)
                    target = self._fold(*pair)

    def adopt(self, redirects: Mapping[str, str]) -> None:
        """Join each subpage that has not led to its record with the only one that links to it, or has its name."""
        records, own = Records(self._connection, self._layout), self._layout.sql.c
        if not (unplaced := list(records.led_by([Tier.SUBPAGE], own["_run"] == self._run))):
            return
        ways, name = defaultdict[str, list[str]](list), roles_of(self._layout.table.columns).name
        for old, new in redirects.items():
            ways[place_of(new)] += subpages_at(old)
        strays = {stray: [*ways[place_of(stray.page)], *_labels(stray)] for stray in unplaced}
        owners = {label: list[StoredRow]() for labels in strays.values() for label in labels}
        for record in records.in_order(own["_gone"].is_(None)):
            for label in owners.keys() & _labels(record) if record.source.tier > Tier.SUBPAGE else ():
                owners[label].append(record)
        for stray, labels in strays.items():
            found = ([each for each in owners[label] if not conflict(stray, each, name)] for label in labels)
            if owner := next((each[0] for each in found if len(each) == 1), None):
                self._fold(owner, stray)

    def save(self) -> Counter[str]:
        hand_over(self._connection, self._layout, self.offspring.heirs)
        return self._edits.save()

    @property
    def offspring(self) -> Offspring:
        parents = [(self._heir(id_), sighting) for id_, sighting in self._parents]
        return Offspring(parents, {id_: self._heir(id_) for id_ in self._heirs})

    def _take_page(self, candidates: Candidates, sightings: Sequence[Sighting]) -> set[int]:
        matcher = PageMatcher(candidates, sightings, self._run)
        doubtful = []
        for sighting in sightings:
            if record := matcher.unchanged(sighting):
                self._take(candidates, matcher, sighting, record)
            else:
                doubtful.append(sighting)
        for sighting in doubtful:
            self._take(candidates, matcher, sighting, matcher.likeliest(sighting))
        return set(matcher.claimed)

    def _take(self, candidates: Candidates, matcher: PageMatcher, sighting: Sighting, record: StoredRow | None) -> None:
        if record is None:
            record = self._edits.add(sighting)
        elif record.id in matcher.claimed:
            return
        else:
            candidates.remove(record)
            if record.name is None:  # stored under revision 0002, which kept a row for each path
                self._unjudged.add(record.id)
        matcher.claim(record, sighting)
        self._edits.take(record, sighting)
        for double in candidates.near(sighting):
            if matcher.is_also(sighting, record, double) and (pair := self._ranked(record, double)):
                candidates.remove(double)
                record = self._fold(*pair)
                matcher.claim(record, sighting)
        candidates.add(record)
        if sighting.children:
            self._parents.append((record.id, sighting))

    def _ranked(self, one: StoredRow, other: StoredRow) -> tuple[StoredRow, StoredRow] | None:
        """The row that is to go on, and its double. Two rows with a past stay two: their values may only coincide."""
        for pair in sorted([(one, other), (other, one)], key=lambda pair: pair[0].id):
            if self._edits.is_new(pair[1]) or not self._unjudged.isdisjoint((one.id, other.id)):
                return pair
        best, rest = (one, other) if one.source.overrules(other.source) else (other, one)
        return (best, rest) if is_view(rest) and rest.source.run == self._run else None

    def _fold(self, record: StoredRow, double: StoredRow) -> StoredRow:
        self._edits.absorb(record, double)
        self._heirs[double.id] = record.id
        return record

    def _heir(self, id_: int) -> int:
        while id_ in self._heirs:
            id_ = self._heirs[id_]
        return id_

    def _rows_of(self, urls: set[str]) -> dict[str, list[StoredRow]]:
        """The rows whose own page each URL is."""
        records = Records(self._connection, self._layout)
        shown = shown_on(self._connection, self._layout, set(map(place, urls)))
        ids = {id_ for ids in shown.values() if len(ids) <= CROWD for id_ in ids}
        for keys in batches({address_key(self._layout, url) for url in urls}):
            ids.update(records.ids_with("_key", keys))
        by_id, by_address = records.with_ids(ids), defaultdict(list)
        for record in by_id.values():
            if record.listed and record.address:
                by_address[address_of(record.address)].append(record)
        pages = {url: (by_id[id_] for id_ in sorted(shown[place(url)]) if id_ in by_id) for url in urls}
        return {url: [each for each in pages[url] if not each.listed] or by_address[address_of(url)] for url in urls}


def _labels(record: StoredRow) -> list[str]:
    """What a subpage may share with its record."""
    return [*subpages_in(record.source.traits), *([record.name] if record.name and record.values else [])]


def _links(candidates: Candidates) -> set[Link]:
    return {(at, id_) for at, ids in candidates.shown.items() for id_ in ids}
