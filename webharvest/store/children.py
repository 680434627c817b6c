"""Child records, such as variants or messages, merged into their table under each one's parent.

A page is held only against the children that it may show, so a long thread costs no more a message than a short one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice

import sqlalchemy as sa

from webharvest.rows import child_table
from webharvest.store.edits import Edits
from webharvest.store.gathering import UNNUMBERED
from webharvest.store.keys import part_key
from webharvest.store.layout import Layout, heads
from webharvest.store.records import Records, StoredRow
from webharvest.store.siblings import TRIED, Brood, Siblings
from webharvest.store.sightings import Sighting, child_sightings
from webharvest.store.sources import Provenance, Tier
from webharvest.store.statements import batches
from webharvest.store.twins import FAR, Twins, note_place
from webharvest.urls import FIRST, Aspect, place_of, view_of_record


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
            merge = _ChildMerge(self._connection, layout, self._run, self._now)
            merge.take([*merge.orphans(offspring.heirs), *self._broods(parent, layout, name, offspring.seen)])
            merge.mark_gone_under(offspring.gone)
            merge.retire_under(offspring.retired)
            self.pass_on(layout, merge.save())

    def drop_unseen(self, parent: Layout, spared: Collection[str]) -> None:
        """Mark the children that the run did not meet under the parents that it has read, but not of `spared` homes."""
        for _, layout in self._children_of(parent):
            own, parents = layout.sql.c, parent.sql.c
            is_read = sa.exists().where(
                parent.of_site, parents["_id"] == own["_parent"], parents["_page_run"] == self._run
            )
            unseen = Records(self._connection, layout).in_order(
                own["_run"] < self._run, own["_gone"].is_(None), is_read
            )
            for records in batches(each for each in unseen if home_of(each.page) not in spared):
                merge = _ChildMerge(self._connection, layout, self._run, self._now)
                merge.mark_gone(records)
                self.pass_on(layout, merge.save())
            self.drop_unseen(layout, spared)

    def gather(self, parent: Layout, spared: Collection[str] | None = None) -> None:
        """Give each of the children that lie on several pages one row, and its position in the order of those pages.

        `spared` has the homes of the pages that failed, if the run has asked for all.
        """
        for _, layout in self._children_of(parent):
            own = layout.sql.c
            is_spread = sa.func.count(sa.distinct(own["_page"])) > 1
            has_echoes = sa.func.count(sa.case((own["_sources"].contains("{"), 1))) > 0
            has_holes = sa.func.max(own["_position"]) >= sa.func.count()
            query = sa.select(own["_parent"]).where(layout.of_site, own["_gone"].is_(None)).group_by(own["_parent"])
            query = query.having(sa.func.max(own["_run"]) == self._run, is_spread | has_echoes | has_holes)
            for ids in batches(self._connection.scalars(query).all(), 50):
                merge = _ChildMerge(self._connection, layout, self._run, self._now)
                merge.gather(ids, spared)
                self.pass_on(layout, merge.save())
            self.gather(layout, spared)

    def _children_of(self, parent: Layout) -> Iterator[tuple[str, Layout]]:
        for name in parent.children:
            if layout := self._layouts.get(child_table(parent.name, name)):
                yield name, layout

    def _broods(
        self, parent: Layout, layout: Layout, name: str, seen: Iterable[tuple[int, Sighting]]
    ) -> Iterator[Brood]:
        for id_, sighting in seen:
            view = sighting.source.view
            is_excerpt = sighting.listed and name in parent.detailed
            if name in sighting.children and view.aspect is not Aspect.REVISION and not is_excerpt:
                part = FIRST if sighting.listed else view.order or UNNUMBERED
                part += UNNUMBERED * (sighting.source.tier == Tier.SUBPAGE)
                source = Provenance(sighting.page, self._run, Tier.ENTRY, -part)
                children = child_sightings(sighting.children[name], layout, id_, source, sighting.rules_version)
                yield Brood(id_, sighting.page, part, children, sighting.is_partial)


class _ChildMerge:
    def __init__(self, connection: sa.Connection, layout: Layout, run: int, now: datetime) -> None:
        self._connection = connection
        self._layout = layout
        self._run = run
        self._records = Records(connection, layout)
        self._edits = Edits(connection, layout, run, now)
        self._offspring = Offspring()
        self._adopted: dict[Sighting, int] = {}
        self._under: defaultdict[str | None, dict[int, StoredRow]] = defaultdict(dict)
        self._pages: defaultdict[int, set[str]] = defaultdict(set)

    def orphans(self, heirs: Mapping[int, int]) -> Iterator[Brood]:
        """The children of rows that were folded into others, as if their pages had shown them under those."""
        for parent, records in self._records.under(heirs).items():
            by_page = defaultdict(list)
            for record in sorted(records, key=_place):
                by_page[record.page].append(record)
                self._edits.retire(record)
            for page, siblings in by_page.items():
                rows, source = self._records.as_children(siblings), siblings[0].source
                seen = child_sightings(rows, self._layout, heirs[parent], source, siblings[0].rules_version)
                self._adopted.update(zip(seen, (record.id for record in siblings), strict=True))
                yield Brood(heirs[parent], page, -source.directness, seen)

    def take(self, broods: Sequence[Brood]) -> None:
        self._load("_key", {child.key for brood in broods for child in brood.children})
        self._load("_name", {part for brood in broods for part in self._parts(brood)})
        for brood in broods:
            self._take(brood)

    def gather(self, parents: Iterable[int], spared: Collection[str] | None) -> None:
        twins = Twins(self._records, self._edits, self._layout, self._run)
        for parent, siblings in self._records.under(parents).items():
            is_whole = spared is not None and not any(home_of(each.page) in spared for each in siblings)
            twins.settle(parent, siblings, is_whole)
        self._offspring.retired += twins.retired

    def mark_gone(self, records: Iterable[StoredRow]) -> None:
        for record in records:
            self._edits.mark_gone(record)
            self._offspring.gone.append(record.id)

    def mark_gone_under(self, parents: Iterable[int]) -> None:
        for records in self._records.under(parents).values():
            self.mark_gone(records)

    def retire_under(self, parents: Iterable[int]) -> None:
        for record in chain.from_iterable(self._records.under(parents).values()):
            self._edits.retire(record)
            self._offspring.retired.append(record.id)

    def save(self) -> Offspring:
        self._edits.save()
        return self._offspring

    def _load(self, column: str, labels: Iterable[str]) -> None:
        ids = {id_ for batch in batches(labels) for id_ in self._records.ids_with(column, batch)}
        for record in self._records.with_ids(ids.difference(*self._under.values())).values():
            self._under[record.key][record.id] = self._under[record.name][record.id] = record

    def _parts(self, brood: Brood) -> set[str]:
        """The page's own. A child that is not known may be an edit of one that stood on the page of its neighbours."""
        known = [self._under[child.key].values() for child in brood.children]
        singles = (record for records in known if len(records) == 1 for record in records)
        others = (each.name for each in singles if each.name and each.position) if not all(known) else ()
        return {part_key(self._layout, brood.parent, brood.part), *others}

    def _take(self, brood: Brood) -> None:
        former = dict(self._under[part_key(self._layout, brood.parent, brood.part)])
        stored = {id_: record for part in self._parts(brood) for id_, record in self._under[part].items()}
        for key in {child.key for child in brood.children}:
            stored.update(islice(self._under[key].items(), len(brood.children) + TRIED))
        # Of several that are alike, those come first that stood on this page.
        ranked = sorted(stored.values(), key=lambda each: (each.id not in former, _place(each)))
        ranked.sort(key=lambda each: (each.gone is not None, each.page != brood.page))
        matches = Siblings(brood, ranked, self._run).matches()
        for child, record in matches.items():
            if note_place(record, child.source, brood.is_partial):
                self._edits.alter(record)
        records = [matches.get(child) or self._edits.add(child) for child in brood.children]
        is_placed = brood.part == FIRST and not (brood.is_partial and self._has_other_pages(brood, brood.page))
        for child, record in zip(brood.children, records, strict=True):
            reply_to = None if child.reply_to is None else records[child.reply_to].id
            self._update(record, child, brood, reply_to, is_placed)
        taken, here = set(records), place_of(brood.page)
        missing = [each for each in former.values() if each not in taken and place_of(each.page) == here]
        self._pages[brood.parent].add(brood.page)
        # One that has left this page may be on the next, and then only the end of the crawl can tell.
        has_left = not brood.is_partial and any(not each.gone for each in missing)
        if has_left and not self._has_other_pages(brood, missing[0].page):
            self.mark_gone(each for each in missing if not each.gone)

    def _update(self, record: StoredRow, child: Sighting, brood: Brood, reply_to: int | None, is_placed: bool) -> None:
        """Where other pages may have children too, the end of the run gives the positions."""
        before, was_gone = (record.parent, record.position, record.reply_to), record.gone is not None
        for label in (record.key, record.name):
            self._under[label].pop(record.id, None)
        self._edits.take(record, child)
        self._under[record.key][record.id] = self._under[record.name][record.id] = record
        if record.source == child.source:
            if is_placed:
                record.position = -child.source.fullness
            elif record.position is None or was_gone:
                record.position = brood.part // FIRST * FAR - child.source.fullness
            record.parent, record.reply_to = brood.parent, reply_to
        if (record.parent, record.position, record.reply_to) != before:
            self._edits.alter(record)
        if child.children:
            self._offspring.seen.append((record.id, child))
        if child in self._adopted:
            self._offspring.heirs[self._adopted[child]] = record.id

    def _has_other_pages(self, brood: Brood, spelling: str) -> bool:
        own = self._layout.sql.c
        elsewhere = own["_parent"] == brood.parent, own["_page"].not_in([brood.page, spelling]), own["_gone"].is_(None)
        query = sa.select(sa.exists().where(self._layout.of_site, *elsewhere))
        return bool(self._pages[brood.parent] - {brood.page}) or bool(self._connection.scalar(query))


def home_of(page: str) -> str:
    """The same for all of a record's numbered pages."""
    return view_of_record(page, "").home


def _place(record: StoredRow) -> tuple[int, int, int]:
    """A child's source has its page's number and its index there, negated so that the first has the say."""
    return -record.source.directness, -record.source.fullness, record.id
