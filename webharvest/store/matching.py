"""Which stored row each record on a page is, if any."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice

import sqlalchemy as sa

from webharvest.store.identity import are_namesakes, are_one, conflict, is_view, links_to
from webharvest.store.keys import Basis
from webharvest.store.layout import Layout
from webharvest.store.records import Records, StoredRow
from webharvest.store.sightings import Sighting, place, shown_on, title_of
from webharvest.store.sources import Tier
from webharvest.store.statements import batches
from webharvest.urls import address_of, place_of

CROWD = 16
"""Of the rows that share a key, no more are weighed: a whole shop may give its home page as every canonical URL."""


class Candidates:
    """The stored rows that a batch of sightings might be, read in a few queries."""

    def __init__(self, connection: sa.Connection, layout: Layout, sightings: Sequence[Sighting]) -> None:
        self.by_id: dict[int, StoredRow] = {}
        self._under: defaultdict[object, dict[int, StoredRow]] = defaultdict(dict)
        self._records = Records(connection, layout)
        urls = {sighting.page for sighting in sightings}
        if layout.detailed:
            urls.update(sighting.address for sighting in sightings if sighting.listed and sighting.address)
        self.shown = shown_on(connection, layout, set(map(place, urls)))
        """The ids of the rows on each page, also on the pages that entries link to."""
        ids = set[int]().union(*self.shown.values())
        for batch in batches(sightings):
            ids.update(self._ids_with("_key", {key for sighting in batch for key in sighting.keys}, batch))
            ids.update(self._ids_with("_name", {sighting.name for sighting in batch}, batch))
        for _, record in sorted(self._records.with_ids(ids).items()):
            self.add(record)

    def under(self, key: str, mark: str | None = None) -> dict[int, StoredRow]:
        """By key or by name."""
        return self._under.get((key, mark) if mark else key, {})

    def near(self, sighting: Sighting) -> list[StoredRow]:
        groups = [self.under(key, sighting.mark) for key in (sighting.key, sighting.name)]
        groups += map(self.under, (*sighting.keys, sighting.name))
        return list(dict.fromkeys(chain.from_iterable(islice(group.values(), CROWD) for group in groups)))

    def on_page(self, url: str) -> list[StoredRow]:
        return [self.by_id[id_] for id_ in sorted(self.shown.get(place(url), ())) if id_ in self.by_id]

    def add(self, record: StoredRow) -> None:
        self.by_id[record.id] = record
        for label in _labels(record):
            self._under[label][record.id] = record

    def remove(self, record: StoredRow) -> None:
        del self.by_id[record.id]
        for label in _labels(record):
            del self._under[label][record.id]

    def _ids_with(self, column: str, keys: set[str], sightings: Sequence[Sighting]) -> Iterable[int]:
        limit = 2 * len(keys) + CROWD
        found = self._records.ids_with(column, list(keys), limit=limit)
        if len(found) < limit:
            return found
        some = (self._records.ids_with(column, [key], limit=CROWD) for key in keys)
        return chain(*some, self._records.ids_with(column, list(keys), list({each.mark for each in sightings})))


def _labels(record: StoredRow) -> list[object]:
    return [label for key in (record.key, record.name) if key for label in (key, (key, record.mark))]


class PageMatcher:
    """Asked for the sightings of one page in turn, and told of each row that one of them has become."""

    def __init__(self, candidates: Candidates, sightings: Sequence[Sighting], run: int) -> None:
        self.claimed: dict[int, Sighting] = {}
        self._candidates = candidates
        self._run = run
        self._keys_on_page = Counter(sighting.key for sighting in sightings)
        shown = candidates.on_page(sightings[0].page)
        self._shown = {record.id for record in shown}
        # What the page showed last time and has not shown yet, under each row's key and under its name.
        self._awaited: defaultdict[str, dict[int, StoredRow]] = defaultdict(dict)
        self._roles = {sighting.roles for sighting in sightings}
        for record in shown:
            for label in self._labels(record):
                self._awaited[label][record.id] = record

    def unchanged(self, sighting: Sighting) -> StoredRow | None:
        """The row that a sighting plainly is. Ask this for all of a page before `likeliest`, which could take it."""
        identical = self._candidates.under(sighting.key, sighting.mark)
        if len(identical) == 1:
            [record] = identical.values()
            if record.id in self._shown and record.id not in self.claimed:
                return record
        return self.likeliest(sighting) if identical else None

    def likeliest(self, sighting: Sighting) -> StoredRow | None:
        records = self._candidates.near(sighting)
        for label in (sighting.key, title_of(sighting.values, sighting.roles)) if self._shown else ():
            records += islice(self._awaited[label].values(), CROWD)
        records += self._linked(sighting)
        is_stored = self._candidates.by_id.__contains__
        possible = [each for each in dict.fromkeys(records) if is_stored(each.id) and self._may_be(sighting, each)]
        if len(possible) > 1:
            return max(possible, key=lambda record: self._likeness(sighting, record))
        return possible[0] if possible else None

    def claim(self, record: StoredRow, sighting: Sighting) -> None:
        if record.id in self._shown:
            for label in self._labels(record):
                self._awaited[label].pop(record.id, None)
        self.claimed[record.id] = sighting

    def is_also(self, sighting: Sighting, record: StoredRow, other: StoredRow) -> bool:
        """Whether a sighting, which has become `record`, is another row of this run too."""
        if other.source.run != self._run or other.id in self.claimed or _are_declared(record, other):
            return False
        if sighting.address is None or not are_one(sighting, other, sighting.roles) or are_namesakes(record, other):
            return False
        may_differ = record.listed != other.listed or are_one(record, other, sighting.roles)
        return may_differ or not conflict(record, other, sighting.roles.telling)

    def _labels(self, record: StoredRow) -> list[str]:
        return [record.key, *(title_of(record.values, roles) for roles in self._roles)]

    def _linked(self, sighting: Sighting) -> list[StoredRow]:
        """The rows that an entry's link has led to, under whatever address they go by."""
        shown = self._candidates.on_page(sighting.address) if sighting.listed and sighting.address else []
        return [record for record in shown[:CROWD] if not record.listed]

    def _likeness(self, sighting: Sighting, record: StoredRow) -> tuple[int, ...]:
        shown, identical = record.id in self._shown, record.mark == sighting.mark
        agreeing = sum(value == record.values.get(name) for name, value in sighting.values.items())
        # A detail page keeps to its own row, while an entry in a list goes where its values are.
        same_key = record.key == sighting.key
        evidence = (same_key, identical, shown) if sighting.listed else (shown, same_key, identical)
        return (
            same_key and _are_declared(sighting, record),
            record.id not in self.claimed,
            *evidence,
            agreeing,
            -record.id,
        )

    def _may_be(self, sighting: Sighting, record: StoredRow) -> bool:
        if _are_declared(sighting, record):
            return record.key == sighting.key
        if record.id in self.claimed:
            return _is_repeat(sighting, self.claimed[record.id])
        if are_one(sighting, record, sighting.roles):
            return True
        if is_view(sighting) and record.id in self._shown and sighting.source.view.home == record.source.view.home:
            return True  # a thread's later pages may keep its old title
        if sighting.source.tier == Tier.SUBPAGE < record.source.tier and record.id in self._shown:
            return not conflict(sighting, record, sighting.roles.name)
        if sighting.listed != record.listed:
            is_linked = links_to(sighting, record) or links_to(record, sighting) or record in self._linked(sighting)
            return is_linked and (
                self._is_sole(sighting, record) or not conflict(sighting, record, sighting.roles.name)
            )
        if record.source.run == self._run and record.page != sighting.page:
            return False
        if record.key == sighting.key:
            return self._has_changed(sighting, record)
        if record.source.run != self._run and _is_edited(sighting, record):
            return True
        return (record.id in self._shown or record.key in sighting.keys) and _has_new_key(sighting, record)

    def _has_changed(self, sighting: Sighting, record: StoredRow) -> bool:
        """Whether a row from an earlier time has become the sighting, which has its key and other values."""
        shown, sole = record.id in self._shown, self._is_sole(sighting, record)
        if sighting.listed and sighting.address:
            return shown or sole
        is_alike = not conflict(sighting, record, sighting.roles.stable)
        if sighting.listed:
            return (shown or sole) and is_alike
        if sighting.address is None:
            return shown or _file_name(sighting.page) == _file_name(record.page) or (sole and is_alike)
        return shown or (sole and is_alike and address_of(sighting.address) == address_of(record.address or ""))

    def _is_sole(self, sighting: Sighting, record: StoredRow) -> bool:
        """Whether nothing has cast doubt on the key."""
        return self._keys_on_page[sighting.key] == 1 and len(self._candidates.under(record.key)) == 1


def _are_declared(one: Sighting | StoredRow, other: StoredRow) -> bool:
    return one.key[0] == other.key[0] == Basis.DECLARED


def _has_new_key(sighting: Sighting, record: StoredRow) -> bool:
    """Whether a row is the sighting under another key: its page has gained a canonical URL, or lost its SKU."""
    # A list's links may hold a token that is new on each visit, but another path is another record.
    if sighting.listed and sighting.address and record.address and _path(sighting.address) != _path(record.address):
        return False
    return not conflict(sighting, record, sighting.roles.stable)


def _is_edited(sighting: Sighting, record: StoredRow) -> bool:
    """Whether an entry with no link has the row's code, and most of its other values, as one with a new title has."""
    codes = [name for name in sighting.roles.codes if sighting.values.get(name) is not None]
    if not codes or sighting.address or record.address or not sighting.listed:
        return False
    same = {name for name, value in sighting.values.items() if value is not None and value == record.values.get(name)}
    others = [name for name in sighting.roles.stable if name not in codes]
    return same.issuperset(codes) and 2 * len(same.intersection(others)) > len(others)


def _is_repeat(sighting: Sighting, earlier: Sighting) -> bool:
    """Whether a page shows one record twice."""
    if sighting.key != earlier.key:
        return False
    if sighting.address is None:
        return sighting.values == earlier.values
    return not conflict(sighting, earlier, sighting.roles.telling)


def _path(address: str) -> str:
    return address_of(address).partition("?")[0]


def _file_name(page: str) -> str:
    return place_of(page).rpartition("/")[2]
