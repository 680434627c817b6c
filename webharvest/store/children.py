"""Child records, such as variants or messages, merged into their table under each one's parent.

A page that is its parent's only one is merged at once. Those of a parent with several are merged when the run ends.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from typing import TypeAlias

import sqlalchemy as sa

from webharvest.rows import child_table
from webharvest.store.broods import PARENTS_AT_ONCE, Brood, Staging
from webharvest.store.edits import Edits
from webharvest.store.gathering import UNNUMBERED, part_of
from webharvest.store.identity import Seen
from webharvest.store.layout import Layout, heads
from webharvest.store.nesting import Nest
from webharvest.store.records import Records, StoredRow
from webharvest.store.siblings import Sibling
from webharvest.store.sightings import Sighting
from webharvest.store.sources import Tier
from webharvest.store.statements import batches
from webharvest.store.weaving import Weave
from webharvest.urls import FIRST, Aspect, place_of, view_of_record

Settled: TypeAlias = Callable[[str], bool]
"""Whether a run has read all that is left of a page's series, so that a child which it lacks is gone."""


@dataclass
class Offspring:
    """What a merge into a table leaves to do in its children's tables."""

    seen: list[tuple[int, Sighting]] = field(default_factory=list)
    """The sightings that have children, each with its row's id."""
    heirs: dict[int, int] = field(default_factory=dict)
    """For each row that was folded into another, that row's id."""
    gone: list[int] = field(default_factory=list)
    retired: list[int] = field(default_factory=list)
    """The rows that never were any."""


class ChildTables:
    """One site's tables, for the work that goes from parents down to their children."""

    def __init__(self, connection: sa.Connection, layouts: Iterable[Layout], run: int, now: datetime) -> None:
        self._connection = connection
        self._layouts = {layout.name: layout for layout in layouts}
        self._run = run
        self._now = now
        self.heads = heads(self._layouts.values())

    def pass_on(self, parent: Layout, offspring: Offspring) -> None:
        for name, layout in self._children_of(parent) if offspring != Offspring() else ():
            merge = self._merge(layout)
            merge.hand_over(offspring.heirs)
            merge.take(list(self._broods(parent, name, offspring.seen)))
            merge.mark_gone_under(offspring.gone)
            merge.retire_under(offspring.retired)
            self.pass_on(layout, merge.save())

    def gather(self, parent: Layout, is_settled: Settled | None, may_go_on: bool) -> None:
        """Merge the pages that wait. Without `is_settled`, no child goes."""
        for _, layout in self._children_of(parent):
            staging = Staging(self._connection, layout)
            for run, parents in staging.parents().items():  # one that was killed has left its own
                for ids in batches(parents, PARENTS_AT_ONCE):
                    query = sa.select(parent.sql.c["_id"]).where(self._was_read(parent), parent.sql.c["_id"].in_(ids))
                    read = set(self._connection.scalars(query) if is_settled and run == self._run else ())
                    merge = self._merge(layout)
                    merge.gather(staging.under(ids, run), read, is_settled)
                    self.pass_on(layout, merge.save())
                if run != self._run or not may_go_on:
                    staging.drop_run(run)
            if is_settled:
                self._drop_unseen(parent, layout, is_settled)
            self.gather(layout, is_settled, may_go_on)

    def _drop_unseen(self, parent: Layout, layout: Layout, is_settled: Settled) -> None:
        """Under a parent that was read, and has shown no children at all."""
        own = layout.sql.c
        is_read = sa.exists().where(self._was_read(parent), parent.sql.c["_id"] == own["_parent"])
        unseen = Records(self._connection, layout).in_order(own["_run"] < self._run, own["_gone"].is_(None), is_read)
        for records in batches(each for each in unseen if is_settled(each.page)):
            merge = self._merge(layout)
            merge.mark_gone(records)
            self.pass_on(layout, merge.save())

    def _was_read(self, parent: Layout) -> sa.ColumnElement[bool]:
        return parent.of_site & (parent.sql.c["_page_run"] == self._run)

    def _merge(self, layout: Layout) -> "_ChildMerge":
        return _ChildMerge(
            self._connection, Nest(self._connection, layout, self._layouts.values()), self._run, self._now
        )

    def _children_of(self, parent: Layout) -> Iterator[tuple[str, Layout]]:
        for name in parent.children:
            if layout := self._layouts.get(child_table(parent.name, name)):
                yield name, layout

    def _broods(self, parent: Layout, name: str, seen: Iterable[tuple[int, Sighting]]) -> Iterator[tuple[Brood, bool]]:
        """Each with whether it may be all of its parent's children."""
        for id_, sighting in seen:
            view = sighting.source.view
            is_excerpt = sighting.listed and name in parent.detailed
            if name in sighting.children and view.aspect is not Aspect.REVISION and not is_excerpt:
                part = FIRST if sighting.listed else view.order or UNNUMBERED
                part += UNNUMBERED * (sighting.source.tier == Tier.SUBPAGE)
                brood = Brood(id_, self._run, sighting.page, part, sighting.rules_version, sighting.children[name])
                yield brood, part == FIRST and not sighting.is_partial


class _ChildMerge:
    def __init__(self, connection: sa.Connection, nest: Nest, run: int, now: datetime) -> None:
        self._nest = nest
        self._run = run
        self._records = nest.records
        self._staging = Staging(connection, nest.layout)
        self._edits = Edits(connection, nest.layout, run, now)
        self._offspring = Offspring()

    def hand_over(self, heirs: Mapping[int, int]) -> None:
        """The children of rows that were folded into others, as if their pages had shown them under those."""
        stored, staged = self._records.under(heirs), self._staging.under(heirs)
        broods = chain(*map(self._as_broods, stored.values()), *staged.values())
        self._stage([replace(each, parent=heirs[each.parent]) for each in broods])
        self.retire_under(heirs)

    def take(self, broods: Sequence[tuple[Brood, bool]]) -> None:
        counts = Counter(brood.parent for brood, _ in broods)
        alone = {brood.parent: brood for brood, may_be_all in broods if may_be_all and counts[brood.parent] == 1}
        stored, merged = self._records.under(alone, gone=True), set[int]()
        for parent in sorted(alone.keys() - self._staging.having(alone)):
            brood, rows = alone[parent], stored.get(parent, [])
            if all(place_of(row.page) == place_of(brood.page) for row in rows if not row.gone):
                self._weave(parent, rows, [brood], is_whole=True)
                merged.add(parent)
        self._stage([brood for brood, _ in broods if brood.parent not in merged])

    def gather(self, broods: Mapping[int, Sequence[Brood]], read: Collection[int], is_settled: Settled | None) -> None:
        stored = self._records.under(broods, gone=True)
        for parent, own in broods.items():
            rows = stored.get(parent, [])
            pages = {*(each.page for each in own), *(row.page for row in rows if not row.gone)}
            self._weave(parent, rows, own, is_settled is not None and parent in read and all(map(is_settled, pages)))

    def mark_gone(self, records: Iterable[StoredRow]) -> None:
        for record in records:
            self._edits.mark_gone(record)
            self._offspring.gone.append(record.id)

    def mark_gone_under(self, parents: Collection[int]) -> None:
        self._staging.drop(parents)
        self.mark_gone(chain.from_iterable(self._records.under(parents).values()))

    def retire_under(self, parents: Collection[int]) -> None:
        self._staging.drop(parents)
        self._retire(chain.from_iterable(self._records.under(parents).values()))

    def save(self) -> Offspring:
        self._edits.save()
        return self._offspring

    def _retire(self, records: Iterable[StoredRow]) -> None:
        for record in records:
            self._edits.retire(record)
            self._offspring.retired.append(record.id)

    def _stage(self, broods: Sequence[Brood]) -> None:
        """A page that seemed to be its parent's only one, and was merged at once, now waits with the others."""
        parents = {brood.parent for brood in broods}
        merged = self._records.under(parents - self._staging.having(parents), run=self._run)
        self._staging.put(chain(*map(self._as_broods, merged.values()), broods))

    def _as_broods(self, siblings: Iterable[StoredRow]) -> Iterator[Brood]:
        by_page = defaultdict(list)
        for record in siblings:
            by_page[record.page].append(record)
        for page, shown in by_page.items():
            first, rows, keys = shown[0], self._nest.as_children(shown), [each.key for each in shown]
            yield Brood(first.parent or 0, first.source.run, page, part_of(first), first.rules_version, rows, keys)

    def _weave(self, parent: int, rows: Sequence[StoredRow], broods: Sequence[Brood], is_whole: bool) -> None:
        current = [row for row in rows if not row.gone]
        weave = Weave(current, [brood.children(self._nest.layout) for brood in broods], is_whole)
        siblings, present = list(weave.siblings), {row.key for row in current}

        def name(seen: Seen) -> tuple[str, str] | None:
            """Beside a twin, a gone child would come back by chance unless it has its id."""
            if seen.key not in present:
                return seen.key, ""
            return (seen.key, seen.source.traits) if seen.source.traits else None

        gone = {name(row): row for row in rows if row.gone and name(row)}
        for each in (each for each in siblings if not each.row):
            each.row = gone.pop(name(each.seen), None) or self._edits.add(each.shown[0])
        for position, each in enumerate(siblings):
            self._update(each, parent, position, weave, is_whole)
        kept = {each.row for each in siblings}
        for row in (row for row in current if row not in kept):
            is_new = row.run == self._run and self._edits.is_new(row)
            (self._retire if is_new else self.mark_gone)([row])

    def _update(self, sibling: Sibling, parent: int, position: int, weave: Weave, is_whole: bool) -> None:
        row = sibling.row
        assert row
        reply_to = row.reply_to
        if sibling.shown:
            self._take(row, *sibling.shown)
            answered = weave.answered(sibling.shown[0])
            reply_to = answered.row.id if answered and answered.row else None if is_whole else reply_to
        if (row.parent, row.position, row.reply_to) != (parent, position, reply_to):
            row.parent, row.position, row.reply_to = parent, position, reply_to
            self._edits.alter(row)

    def _take(self, row: StoredRow, best: Sighting, *others: Sighting) -> None:
        """The others only fill its nulls and complete its excerpts."""
        if row.source.run == best.source.run and row.source != best.source:  # merged before all its pages were in
            row.source = best.source
            self._edits.alter(row)
        self._edits.take(row, best)
        for each in (each for each in others if each.values != best.values):
            self._edits.take(row, replace(each, source=each.source._replace(directness=-3 * UNNUMBERED)))
        self._offspring.seen += ((row.id, each) for each in (best, *others) if each.children)


def settled_but_for(failed: Iterable[str], read: Iterable[str] | None = None) -> Settled:
    """`read` is None for a run that has followed all of the site's links."""
    spared, reached = set(map(_home_of, failed)), None if read is None else set(map(_home_of, read))
    return lambda page: (home := _home_of(page)) not in spared and (reached is None or home in reached)


def _home_of(page: str) -> str:
    """The same for all of a record's numbered pages."""
    return view_of_record(page, "").home
