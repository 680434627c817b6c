"""A page on its last visit and on this one, record by record. What it shows depends on no other page."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple
from urllib.parse import urlsplit

from webharvest.document.labels import column_header
from webharvest.document.obstacles import is_start_of, signs_of_login
from webharvest.document.page import Element, Page
from webharvest.document.text import holder, is_sentence, outwards, text_of
from webharvest.drift.changes import LOST, Doubt, FieldChange, Symptom
from webharvest.drift.extraction import Extract, Extraction, RecordKind
from webharvest.drift.observations import Observation
from webharvest.drift.places import Place, is_former_price
from webharvest.learning.annotation import Region
from webharvest.learning.markup.naming import is_price
from webharvest.rows import DATES, Column, FieldType
from webharvest.rules import FieldRule, RuleSet
from webharvest.urls import FIRST, view_of_record

_RECORDS_SAMPLED = 6  # of a list
_DISTINCT = 0.8
_NUMBERED = re.compile(r"\d+/?$|\d+\.\w+$")


class Field(NamedTuple):
    kind: RecordKind
    name: str

    @property
    def column(self) -> str:
        """Its name in the top record's row, or that of the children that it belongs to."""
        return (*self.kind.path, self.name)[0]

    def __str__(self) -> str:
        return ".".join([*self.kind.path, self.name])


@dataclass(frozen=True)
class Assessment:
    """What a comparison has shown. It keeps no page, so that thousands can be weighed together."""

    doubts: frozenset[tuple[Field, Doubt]] = frozenset()
    confirmed: frozenset[tuple[Field, Place]] = frozenset()
    """The places at which the rules read what is known to be right."""
    filled: frozenset[Field] = frozenset()
    """The fields that had a value on the last visit."""
    records: int = 0
    """How many there were then."""
    is_rearranged: bool = False
    is_recognised: bool = False
    """Whether it surely still shows a record that it did."""
    lacks_record: bool = False
    removed: int = 0
    new_tables: frozenset[str] = frozenset()

    @property
    def has_lost_a_value(self) -> bool:
        return any(doubt == LOST for _, doubt in self.doubts)


@dataclass(frozen=True)
class Pair:
    """A record on both visits. One that the rules no longer find is looked for all over the page."""

    before: Extract
    now: Extract | None
    changes: dict[str, FieldChange]

    @property
    def is_unread(self) -> bool:
        """Whether the rules miss it, though its longest text stands on the page and much of the rest."""
        had = [change for change in self.changes.values() if change.before.values]
        if self.now or not had:
            return not self.now and bool(self.before.row.subpage)  # one that names no record is judged by its children
        texts = [change for change in had if change.before.field.concept.type is FieldType.TEXT] or had
        standing = [change for change in had if change.expected]
        if not self.before.kind.is_repeated and texts[0].is_only_linked:
            return False
        longest = max(texts, key=lambda change: len(str(change.before.values)))
        # A child's first text is often its writer, who may have others.
        has_name = bool(longest.expected or (texts[0].expected and not self.before.kind.path))
        if len(standing) > 3:
            return any(change.expected for change in texts)
        return has_name and 3 * len(standing) >= len(had) and len(standing) >= min(2, len(had))

    @property
    def is_recognised(self) -> bool:
        """Whether one of its texts is as it was."""
        return any(c.is_confirmed and c.before.field.concept.type is FieldType.TEXT for c in self.changes.values())

    @property
    def is_stranger(self) -> bool:
        """Whether little or nothing is left of it: an error page's heading, read as its name, say."""
        had = [change for change in self.changes.values() if change.before.values]
        lost = [change for change in had if change.doubt == LOST]
        kept = [change for change in had if change.is_confirmed or (change.doubt and change.expected)]
        is_sold_out = all(change.before.field.concept.type is FieldType.MONEY for change in lost)
        if lost and any(change.contradicts_title for change in had):
            return True
        if not kept:
            return 2 * len(lost) >= len(had) > 0
        return len(kept) == 1 and 2 * len(lost) > len(had) and not is_sold_out


class Comparison:
    def __init__(self, rules: RuleSet, before: Extraction, page: Page, now: Extraction | None = None) -> None:
        self.rules = rules
        self.before = before
        self.page = page
        self.now = now or Extraction.of(rules, page)
        self._regions: dict[object, Region] = {}

    def under(self, rules: RuleSet) -> "Comparison":
        return Comparison(rules, self.before, self.page)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Every record that is found again, and a few that are not."""
        pairs = [self._pair(old, new) for old, new in self._partners.items()]
        for kind in self._fields:
            olds = [old for old in self._compared if old.kind == kind]
            # If a sibling says what a child did, its writer or day standing on the page does not show that it does.
            telling = _longest(self._fields[kind], olds) if kind.path else []
            unpaired = [old for old in olds if old not in self._partners and not self._is_common(old, telling)]
            pairs += (self._pair(old, None) for old in unpaired[:: 1 + len(unpaired) // _RECORDS_SAMPLED])
        return pairs

    @cached_property
    def doubts(self) -> frozenset[tuple[Field, Doubt]]:
        found = self._doubts(), self._doubts_of_columns(), self._doubts_of_newcomers(), self._emptied(), self._padded()
        return frozenset(chain(*found))

    @cached_property
    def lacks_record(self) -> bool:
        """Whether the page seems to be no longer its record's, or its list's."""
        for pair in self.pairs:
            if not pair.before.kind.is_repeated and (pair.is_stranger if pair.now else not pair.is_unread):
                return True
        is_empty = bool(self._compared) and not self.now.records and not any(pair.is_unread for pair in self.pairs)
        return is_empty and _headings(self.before.page) != _headings(self.page)

    @cached_property
    def is_walled(self) -> bool:
        """Whether a value has gone or shrunk from a page that is otherwise as it was, and a wall has come."""
        shrunk = [change for change in self._changes if change.has_shrunk]
        if not shrunk or any(change.doubt not in (None, LOST) for change in self._changes):
            return False
        has_come = self.before.page is not None and signs_of_login(self.page) > signs_of_login(self.before.page)
        return has_come or any(change.is_teaser for change in shrunk)

    @property
    def is_cut(self) -> bool:
        """Whether it has lost values or records together with all that followed them."""
        if self.before.page is None or not is_start_of(self.page, self.before.page):
            return False
        return len(self.now.records) < len(self._compared) or any(change.has_shrunk for change in self._changes)

    @cached_property
    def removed(self) -> int:
        """How many entries have surely left the list. One at either end may have slid to a page already read."""
        old = [record for record in self._compared if record.row.listed]
        kept = [position for position, record in enumerate(old) if record in self._partners]
        url = urlsplit(self.page.name)
        is_first = not _NUMBERED.search(url.path) and not re.search(r"=\d", url.query)
        is_last = sum(record.row.listed for record in self.now.records) < len(old)
        start = 0 if is_first else min(kept, default=len(old))
        end = len(old) if is_last else max(kept, default=0)
        return sum(record not in self._partners for record in old[start:end])

    @cached_property
    def new_tables(self) -> frozenset[str]:
        """Those whose rules take the page for a record's own, though it still is one of another table."""
        was, now = ({r.kind.table for r in each.records if not r.kind.is_repeated} for each in (self.before, self.now))
        return frozenset(now - was if now & was else ())

    def assess(self) -> Assessment:
        by_kind = ([pair for pair in self.pairs if pair.now and pair.now.kind == kind] for kind in self._fields)
        sampled = [pair for pairs in by_kind for pair in pairs[:_RECORDS_SAMPLED]]
        right = [(Field(p.before.kind, name), c) for p in sampled for name, c in p.changes.items() if c.is_confirmed]
        places = [(field, change.before.place, place) for field, change in right if (place := change.place)]
        return Assessment(
            doubts=self.doubts,
            confirmed=frozenset((field, place) for field, _, place in places),
            filled=frozenset(
                Field(old.kind, field.name)
                for old in self._compared
                for field in self._own_fields(old)
                if old.values(field.name)
            ),
            records=len(self._compared),
            is_rearranged=any(known and place.distance(known) > 1 for _, known, place in places),
            is_recognised=any(pair.now and not pair.now.parent and pair.is_recognised for pair in self.pairs),
            lacks_record=self.lacks_record,
            removed=self.removed,
            new_tables=self.new_tables,
        )

    def _doubts(self) -> Iterator[tuple[Field, Doubt]]:
        left = {record.kind for record in self.now.records}
        # Entries lose values of their own accord, so that is in doubt only if most of a page's do.
        balance = Counter[tuple[RecordKind, str]]()
        for pair in (pair for pair in self.pairs if pair.now and pair.now.kind.is_repeated):
            for name, change in pair.changes.items():
                balance[pair.before.kind, name] += -1 if change.doubt == LOST else change.is_confirmed
        for pair in self.pairs:
            kind, is_unread = pair.before.kind, pair.is_unread
            for name, change in pair.changes.items():
                if pair.now and change.doubt and (change.doubt != LOST or balance[kind, name] <= 0):
                    yield Field(kind, name), change.doubt
                elif not pair.now and change.before.values and (is_unread or kind not in left):
                    yield Field(kind, name), Doubt(Symptom.UNREAD) if is_unread else LOST

    def _doubts_of_columns(self) -> Iterator[tuple[Field, Doubt]]:
        """A table may have none of its old rows left, yet its headers tell that a column has moved."""
        for field, olds, news in self._columns():
            was, now = (_header(records[0], field.name) if records else "" for records in (olds, news))
            cells = () if not news or news[0].region is None else news[0].region
            if was and now not in ("", was) and was in map(column_header, cells):
                yield field, Doubt(Symptom.DISPLACED)

    def _doubts_of_newcomers(self) -> Iterator[tuple[Field, Doubt]]:
        """A list's new entry has no earlier value, and is held against the entries that the list had."""
        known = set(self._partners.values())
        newcomers = (record for record in self.now.records if record.kind.is_repeated and record not in known)
        for field in {Field(new.kind, name) for new in newcomers for name in new.contested}:
            olds = [old for old in self._compared if old.kind == field.kind]
            if olds and all(old.match and field.name not in old.contested for old in olds):
                yield field, Doubt(Symptom.DISPLACED)

    def _emptied(self) -> Iterator[tuple[Field, Doubt]]:
        """None of the old entries or children may be known again, yet a field that most had should be on some."""
        counts = Counter(record.kind for record in self._compared)
        renewed = {record.kind for record in self.now.records} - {record.kind for record in self._partners}
        for field, olds, news in self._columns():
            if field.kind in renewed and not news and 0 < counts[field.kind] < 2 * len(olds):
                is_sale = (hit := olds[0].hit(field.name)) and is_former_price(hit, is_listed=True)
                yield from [] if is_sale else [(field, LOST)]

    def _padded(self) -> Iterator[tuple[Field, Doubt]]:
        """One entry's addition is its own, so most of a page's must have it."""
        changes = [(Field(pair.before.kind, name), each) for pair in self.pairs for name, each in pair.changes.items()]
        filled = Counter(field for field, change in changes if change.before.values and change.now.values)
        gained = Counter((field, place) for field, change in changes for place in change.inserts)
        usual = (each for each, count in gained.items() if 2 * count > filled[each[0]])
        return ((field, Doubt(Symptom.PADDED, place)) for field, place in usual)

    def _columns(self) -> Iterator[tuple[Field, list[Extract], list[Extract]]]:
        """Each field of entries or children, with those that had a value for it and those that have one."""
        for kind, fields in self._fields.items():
            for name in (field.name for field in fields if kind.is_repeated):
                olds, news = (
                    [record for record in records if record.kind == kind and record.values(name)]
                    for records in (self._compared, self.now.records)
                )
                yield Field(kind, name), olds, news

    @cached_property
    def _changes(self) -> list[FieldChange]:
        return [change for pair in self.pairs if pair.now for change in pair.changes.values()]

    @cached_property
    def _fields(self) -> dict[RecordKind, list[FieldRule]]:
        return {kind: kind.fields(self.rules) for kind in sorted({record.kind for record in self.before.records})}

    @cached_property
    def _cells_now(self) -> set[Hashable]:
        records = (record for record in self.now.records if record.kind in self._fields)
        return {(record.kind, cell) for record in records for cell in _cells(self._fields[record.kind], record)}

    @cached_property
    def _compared(self) -> list[Extract]:
        """The old records, but for those of a table that the rules no longer have."""
        known = {kind for kind in self._fields if kind.rules(self.rules)}
        return [record for record in self.before.records if record.kind in known]

    @cached_property
    def _partners(self) -> dict[Extract, Extract]:
        partners: dict[Extract, Extract] = {}
        for kind, fields in self._fields.items():
            old, new = ([r for r in records if r.kind == kind] for records in (self._compared, self.now.records))
            for key in _keys(fields, old) if kind.is_repeated else [lambda _: True]:
                partners |= _joined(old, new, key)
                taken = set(partners.values())
                old, new = [r for r in old if r not in partners], [r for r in new if r not in taken]
        return {old: partners[old] for old in self._compared if old in partners}

    @cached_property
    def _replies(self) -> dict[Extract | None, frozenset[Element | None]]:
        """The regions of each child's replies, which may lie in its own."""
        children = [record for record in (*self._compared, *self.now.records) if record.parent and record.match]
        found = defaultdict[Extract | None, set[Element | None]](set)
        by_region = {(record.kind, record.region): record for record in children}
        for (kind, region), reply in by_region.items():
            if reply.row.reply_to is not None and region is not None:
                above = (by_region.get((kind, element)) for element in region.iterancestors())
                found[next(filter(None, above), None)].add(region)
        return {record: frozenset(regions) for record, regions in found.items() if record}

    def _own_fields(self, old: Extract) -> list[FieldRule]:
        """On a thread's later page, its writer and text are those of whichever reply has slid to the top."""
        is_later = not old.kind.is_repeated and view_of_record(self.page.name, "").order != FIRST
        return [each for each in self._fields[old.kind] if not (is_later and _is_read_from_a_child(old, each.name))]

    def _is_common(self, old: Extract, fields: Sequence[FieldRule]) -> bool:
        """That a value stands on the page says nothing of a missing entry if the rule reads it for another."""
        return any((old.kind, cell) in self._cells_now for cell in _cells(fields, old))

    def _pair(self, old: Extract, new: Extract | None) -> Pair:
        was, now = self._region(self.before.page, old), self._region(self.page, new)
        is_listed, changes = old.kind.is_repeated, {}
        siblings = () if new or not is_listed else (each for each in self._partners.values() if each.kind == old.kind)
        others = frozenset(each.match.region for each in siblings if each.match)
        fields, replies = self._own_fields(old), [self._replies.get(each, frozenset()) for each in (old, new)]
        if new and new.row.is_sequel:  # it is asked for nothing but more of the body
            fields = [field for field in fields if Column(field.name, field.concept.type, field.many).is_body]
        for field in fields:
            name = field.name
            is_common = is_listed and not new and self._is_common(old, [field])
            if (old.row.reads is None or name in old.row.reads) and not is_common:
                before = Observation(old, old.rule(name) or field, was, is_listed, replies[0])
                apart = _children(before, new) | replies[1]
                cell = Observation(new, (new and new.rule(name)) or field, now, is_listed, apart)
                taken = _read_by(new, but=name) if new and before.values and not cell.values else others
                taken |= self._read_as(old.kind, name) if is_listed and not new else frozenset()
                change = FieldChange(before, cell, self._declared(before), taken)
                # A rule may lack a field because its pages do. It is at fault only where the value is known to stand.
                if not new or new.rule(name) or (name in (new.row.reads or ()) and change.expected):
                    changes[name] = change
        return Pair(old, new, changes)

    def _read_as(self, kind: RecordKind, field: str) -> frozenset[Element]:
        """An entry's old text that is now a part of another's has been added to, or quoted."""
        hits = filter(None, (record.hit(field) for record in self.now.records if record.kind == kind))
        return frozenset(element for hit in hits for node in hit.source.nodes if (element := holder(node)) is not None)

    def _declared(self, before: Observation) -> Decimal | None:
        was, now = self.before.declared_prices, self.now.declared_prices
        is_witness = is_price(before.field.name) and len(now) == 1 and was != now and was == set(before.values)
        return next(iter(now)) if is_witness and not before.is_listed else None

    def _region(self, page: Page | None, record: Extract | None) -> Region | None:
        """One for each, since a region keeps the index of its text."""
        if page is None:
            return None
        element = page.root if record is None or record.region is None else record.region
        return self._regions.setdefault(element, Region(page, element))


def _keys(fields: Sequence[FieldRule], records: Sequence[Extract]) -> Iterator[Callable[[Extract], Hashable]]:
    """The ways to know an entry of a list again, the surest first."""
    yield lambda record: record.row.address
    yield partial(_cells, fields)
    texts, longest = _texts(fields), _longest(fields, records)
    is_child = any(record.parent for record in records)
    is_dated = any(field.concept.type in DATES for field in fields)
    is_message = is_child and (is_dated or any(_saying(longest, record) for record in records))
    # Any other text may be a writer's or a maker's, who has other entries. A child's first often is.
    for field in longest if is_child else dict.fromkeys([*texts[:1], *longest]):
        # By a text such as "In stock", the entries that have slid off a page would be taken for those that have come.
        cells = list(filter(None, (_cells([field], record) for record in records)))
        if len(set(cells)) >= _DISTINCT * len(cells):
            yield partial(_saying if is_message else _cells, [field])
    rest = [field for field in fields if field not in longest]
    if is_child or len(rest) > 1:  # its text has been edited
        yield partial(_cells, rest)


def _texts(fields: Sequence[FieldRule]) -> list[FieldRule]:
    return [field for field in fields if field.concept.type is FieldType.TEXT]


def _longest(fields: Sequence[FieldRule], records: Sequence[Extract]) -> list[FieldRule]:
    """The text field in which the records say most, if they have any."""
    return sorted(_texts(fields), key=lambda field: sum(len(str(each.values(field.name))) for each in records))[-1:]


def _cells(fields: Sequence[FieldRule], record: Extract) -> tuple[Hashable, ...]:
    return tuple((field.name, *values) for field in fields if (values := record.values(field.name)))


def _saying(fields: Sequence[FieldRule], record: Extract) -> tuple[Hashable, ...]:
    """A message is not known by a word of thanks, which the next writer may say too."""
    return _cells([field for field in fields if any(is_sentence(str(v)) for v in record.values(field.name))], record)


def _joined(old: list[Extract], new: list[Extract], key: Callable[[Extract], Hashable]) -> dict[Extract, Extract]:
    groups: defaultdict[Hashable, tuple[list[Extract], list[Extract]]] = defaultdict(lambda: ([], []))
    for side, records in enumerate((old, new)):
        for record in records:
            groups[key(record)][side].append(record)
    alike = (group for value, group in groups.items() if value and len(group[0]) == len(group[1]))
    return {one: other for ones, others in alike for one, other in zip(ones, others, strict=True)}


def _read_by(record: Extract, but: str) -> frozenset[Element]:
    """A former price that is the price again is read by another field."""
    hits = (found[0] for name, found in record.match.hits.items() if found and name != but) if record.match else ()
    whole = (holder(hit.source.nodes[0]) for hit in hits if hit.text == hit.source.string.strip())
    return frozenset(element for element in whole if element is not None)


def _children(before: Observation, now: Extract | None) -> frozenset[Element | None]:
    """Their regions. A variant's price is not the product's, unless that is where the rule read it."""
    if now is None or before.record is None or before.hit is None or not before.is_price:
        return frozenset()
    return frozenset() if _is_read_from_a_child(before.record, before.field.name) else _regions_below(now)


def _is_read_from_a_child(record: Extract, field: str) -> bool:
    hit = record.hit(field)
    return hit is not None and not _regions_below(record).isdisjoint(outwards(hit.source.nodes[0]))


def _regions_below(record: Extract) -> frozenset[Element | None]:
    return frozenset(each.region for each in record.with_children() if each is not record)


def _header(record: Extract, field: str) -> str:
    hit = record.hit(field)
    return column_header(hit.source.nodes[0]) if hit else ""


def _headings(page: Page | None) -> list[str] | None:
    return None if page is None else [text_of(element) for element in page.root.iter("title", "h1")]
