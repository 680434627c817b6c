"""The rows of like children on several pages: one that is shown again, or twins, as two of a writer's "Thanks!" are.

No page can tell by itself. So they share a row, which notes each further place, until all of the pages are in.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from webharvest.store.edits import Edits
from webharvest.store.gathering import UNNUMBERED, Showing, gathered
from webharvest.store.keys import part_key
from webharvest.store.layout import Layout
from webharvest.store.records import Records, StoredRow
from webharvest.store.sightings import Sighting, child_sightings
from webharvest.store.sources import Provenance
from webharvest.urls import unpaged

FAR = 10**6
"""For each part, the position of its new children until the run ends."""


def may_be_twins(one: Provenance, other: Provenance, is_partial: bool) -> bool:
    """Whether one run found them on two of a record's pages. With no more to come, a spot may have two addresses."""
    if one.run != other.run or one.page == other.page:
        return False
    if one.directness != other.directness:
        return -UNNUMBERED not in (one.directness, other.directness)
    return is_partial or one.fullness != other.fullness or unpaged(one.page) == unpaged(other.page)


def note_place(record: StoredRow, place: Provenance, is_partial: bool) -> bool:
    """Keep the place that will not be the row's source."""
    source = record.source
    if not may_be_twins(source, place, is_partial):
        return False
    lesser = source if place.overrules(source) else place
    others = (each for each in record.notes.echoes if each.run == place.run and each.page != place.page)
    record.notes.echoes = [*others, lesser]
    return True


class Twins:
    """Gives each child one row and its position, once the run has read the pages."""

    def __init__(self, records: Records, edits: Edits, layout: Layout, run: int) -> None:
        self._records = records
        self._edits = edits
        self._layout = layout
        self._run = run
        self.retired: list[int] = []

    def settle(self, parent: int, siblings: Sequence[StoredRow], is_whole: bool) -> None:
        """Unless the run `is_whole` for this parent, a child's own page may be missing, so the old order holds."""
        shown = [Showing(record, place) for record in siblings for place in self._places(record)]
        answered = {record.id: record.reply_to for record in siblings}
        children = gathered(shown, self._run)
        rows = self._rows(parent, children, self._kept(siblings, children))
        # The row that stands for a repeat is the first that reads alike.
        alike = {label: row for each, row in reversed(rows.items()) for label in (each.record.key, each.record)}
        heirs, echoes = dict[tuple[int | None, str], int](), defaultdict[StoredRow, list[Provenance]](list)
        for each in shown:
            row = rows.get(each) or alike.get(each.record) or alike[each.record.key]
            is_spared = not is_whole and each not in rows and each.record.run != self._run  # it keeps its replies
            heirs[each.record.id, each.place.page] = (each.record if is_spared else row).id
            echoes[row] += [] if each in rows else [each.place]
        every = dict.fromkeys([*rows.values(), *(each for each in siblings if each.run != self._run)])
        positions = {row: at for at, row in enumerate(every if is_whole else self._as_before(every))}
        for row in every.keys() - rows.values():  # those that were let go, which are saved anyway
            row.position = positions[row]
        for (record, place), row in rows.items():
            reply_to = heirs.get((answered[record.id], place.page), answered[record.id])
            state = (place, positions[row], reply_to, echoes[row])
            if state != (row.source, row.position, row.reply_to, row.notes.echoes):
                row.source, row.position, row.reply_to, row.notes.echoes = state
                row.name = part_key(self._layout, parent, -place.directness)
                self._edits.alter(row)

    def _as_before(self, rows: Collection[StoredRow]) -> list[StoredRow]:
        """The new ones where they stand, and the old ones in their old order around them."""
        old = {row: row.position for row in rows if row.position is not None and row.position < FAR}
        if list(old) != sorted(old, key=old.__getitem__):  # only then is history asked
            old = {row: position for row, position in old.items() if not self._edits.is_new(row)}
        in_turn = iter(sorted(old, key=old.__getitem__))
        return [next(in_turn) if row in old else row for row in rows]

    def _places(self, record: StoredRow) -> list[Provenance]:
        return [record.source, *(each for each in record.notes.echoes if each.run == record.run == self._run)]

    def _kept(self, siblings: Sequence[StoredRow], children: Sequence[Showing]) -> dict[str, list[StoredRow]]:
        """By key, no more of the run's rows than there are children, and old rows before new ones."""
        wanted = Counter(each.record.key for each in children if each.record.run == self._run)
        used, kept = {each.record for each in children}, defaultdict[str, list[StoredRow]](list)
        for record in sorted(siblings, key=lambda each: (each not in used, each.id)):
            kept[record.key] += [record] if record.run == self._run else []
        for key, records in kept.items():
            if len(records) > wanted[key]:
                shown = [each.values for each in records[: wanted[key]]]  # no other is written over
                records.sort(key=lambda each: (each not in used and each.values not in shown, self._edits.is_new(each)))
            while len(records) > wanted[key]:
                self._let_go(records.pop())
        return kept

    def _let_go(self, record: StoredRow) -> None:
        if self._edits.is_new(record):
            self._edits.retire(record)
            self.retired.append(record.id)
        else:  # as if unseen, since it may stand on a page that failed
            record.run -= 1
            record.source = record.source._replace(run=record.run)
            self._edits.alter(record)

    def _rows(
        self, parent: int, children: Sequence[Showing], free: Mapping[str, list[StoredRow]]
    ) -> dict[Showing, StoredRow]:
        """A child's own row, unless an earlier one has taken it or it was let go."""
        rows, copies = {each: each.record for each in children}, dict[Showing, Sighting]()
        for each in children:
            if each.record in free[each.record.key]:
                free[each.record.key].remove(each.record)
            elif each.place.run == self._run:
                copies[each] = self._copy(parent, each)
        for each, copy in copies.items():
            rows[each] = row = free[copy.key].pop() if free[copy.key] else self._edits.add(copy)
            row.parent, row.source = parent, each.place
            self._edits.take(row, copy)
            self._edits.alter(row)
        return rows

    def _copy(self, parent: int, child: Showing) -> Sighting:
        rows = self._records.as_children([child.record])
        [copy] = child_sightings(rows, self._layout, parent, child.place, child.record.rules_version)
        return replace(copy, source=child.place, keys=[child.record.key])
