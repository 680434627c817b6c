"""One field of one record, on the last visit and on this one. Did the rule read the right place?"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from webharvest.document.amounts import shown_amount, words_before
from webharvest.document.labels import text_nodes
from webharvest.document.page import Element
from webharvest.document.roles import names_list_price
from webharvest.document.text import Node, holder, text_of, text_of_markup
from webharvest.drift.extraction import Extract
from webharvest.drift.places import Place, Role, label_at, role_at, setting_of, with_setting
from webharvest.learning.annotation import Region, Spot, Taught
from webharvest.learning.examples.locate import locate
from webharvest.learning.examples.passages import letters
from webharvest.learning.markup.naming import affinity
from webharvest.rows import FieldType, Scalar
from webharvest.rules import FieldRule
from webharvest.rules.apply import Hit, Source, hits_in, sources_of
from webharvest.rules.reader import Reader

_LONG = 300  # characters, past which a text is known by its two ends
_END = 60
_VALUES_SOUGHT = 3  # of a list
_PRICE_BOX = 4  # elements, from a former price outwards
_MAX_IN_BOX = 60
_MARKDOWN = re.compile(r"!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|^```.*$|^\s*\d+\. ", re.MULTILINE)


class Symptom(Enum):
    UNREAD = "the rules find no record on pages that still show one"
    MISSED = "the page shows it in another place than the one that the rules read"
    DISPLACED = "the rules now read it from a place that they were not learned for"
    LOST = "it was usually filled, and is now empty"
    GAINED = "it was empty, and is now filled from a place where the rules misread other pages"


class Doubt(NamedTuple):
    symptom: Symptom
    place: Place | None = None
    """Where the value was read, if other pages may show that to be the right place."""


@dataclass(frozen=True)
class Cell:
    record: Extract | None
    field: FieldRule
    region: Region | None
    """Where to look for its values. None if the page is lost."""
    is_listed: bool

    @cached_property
    def values(self) -> list[Scalar]:
        return self.record.values(self.field.name) if self.record else []

    @cached_property
    def hit(self) -> Hit | None:
        return self.record.hit(self.field.name) if self.record and self.values else None

    @cached_property
    def place(self) -> Place | None:
        return Place.of(self.hit, self.field, self.region.element) if self.hit and self.region else None

    @property
    def is_shown(self) -> bool:
        """Whether its rule reads what a reader sees."""
        is_data = self.record is not None and self.record.match is not None and bool(self.record.match.rule.json)
        return self.field.source in ("text", "markup") and not is_data

    @property
    def role(self) -> Role:
        return self.place.role if self.place else Role.OWN

    def spots(self, value: Scalar) -> list[Spot]:
        return locate(as_taught(value, self.field), self.region) if self.region else []

    def role_at(self, spot: Spot) -> Role:
        return role_at(spot.text_node or spot.node, spot.text[: spot.start], self.field.concept.type, self.is_listed)

    def setting_at(self, spot: Spot) -> tuple[str, ...]:
        return (spot.source, *setting_of(spot.node, self.region.element)) if self.region else ()

    def read_at(self, node: Node) -> list[Scalar]:
        """What the field's expression and type make of another node."""
        return self._typed(list(islice(hits_in(self.field, sources_of(self.field, [node])), 1)))

    def amounts_around(self, node: Node, role: Role) -> Iterator[set[Decimal]]:
        """Those of a role in each of the small elements around a node, from the innermost outwards."""
        for box in _outwards(node)[:_PRICE_BOX] if self.region else ():
            if next(islice(box.iter(), _MAX_IN_BOX, None), None) is not None:
                return
            nodes = (each for each in _amounts_in(box) if role_at(each, "", FieldType.MONEY, self.is_listed) is role)
            texts = ((str(each) if isinstance(each, str) else text_of(each), each) for each in nodes)
            read = (self._typed([Hit(text.strip(), Source(text, [each]), 0, len(text))]) for text, each in texts)
            yield {value for values in read for value in values if isinstance(value, Decimal)}
            if self.region and box is self.region.element:
                return

    def _typed(self, hits: list[Hit]) -> list[Scalar]:
        value = Reader(self.region.page).read(self.field, hits).value if self.region else None
        return [v for v in (value if isinstance(value, list) else [value]) if v is not None and not isinstance(v, dict)]


@dataclass(frozen=True)
class FieldChange:
    before: Cell
    now: Cell
    declared: Decimal | None = None
    """The price that the page now declares, if what it declared before was what it showed."""
    taken: Collection[Element] = ()
    """The parts of the page that are known to hold other records, or other fields."""

    @cached_property
    def doubt(self) -> Doubt | None:
        before, now, known = self.before, self.now, self.before.place
        if self.witnessed:
            return None if now.values == self.witnessed else Doubt(Symptom.MISSED)
        if now.values == before.values:
            return None
        if not before.values:
            return Doubt(Symptom.DISPLACED if now.role in (Role.RELATED, Role.SIDE) else Symptom.GAINED, now.place)
        if not now.values:
            if self.still_stands or self._is_ambiguous:
                return Doubt(Symptom.MISSED)
            return None if before.role is Role.FORMER else Doubt(Symptom.LOST)  # the sale is over
        if now.role is not before.role and now.role in (Role.FORMER, Role.SIDE):
            return Doubt(Symptom.MISSED)
        if self._is_passed_over:
            return Doubt(Symptom.MISSED, None if now.place == known else now.place)
        if known is None or now.place is None or self._is_at_home(now.place, known):
            return None
        return Doubt(Symptom.DISPLACED, now.place)

    @cached_property
    def expected(self) -> list[Scalar]:
        """What the field is on the page as it is now, as far as that is known. Repair learns from this."""
        if self.doubt is None:
            return self.now.values
        return self.witnessed or (self.before.values if self.still_stands else [])

    @property
    def is_confirmed(self) -> bool:
        """Whether something other than the rule says that the rule is right."""
        return bool(self.now.values) and self.now.values == (self.witnessed or self.before.values)

    @cached_property
    def witnessed(self) -> list[Scalar]:
        """The value by a second witness: a sale's markup, the page's declared price, or the label that it had."""
        if self._is_price and (price := self._sale_price() or self._price_after_sale()):
            return price
        if self.declared and (self.now.values == [self.declared] or self._current_spots(self.declared)):
            return [self.declared]
        return self._under_its_label()

    @cached_property
    def still_stands(self) -> bool:
        """Whether the values that the rule no longer reads are on the page, and not just where copies of them were."""
        missing = [value for value in self.before.values if value not in self.now.values][:_VALUES_SOUGHT]
        if len(missing) == 1 and is_long(missing[0], self.before.field):
            return self._has_ends(missing[0])
        return bool(missing) and all(self.new_spots(value) for value in missing)

    def new_spots(self, value: Scalar) -> list[Spot]:
        spots = self._current_spots(value)
        if not spots or self.before.hit is None:
            return spots
        read = {holder(node) for hit in self._old_hits for node in hit.source.nodes}
        others = (spot for spot in self.before.spots(value) if read.isdisjoint(_outwards(spot.node)))
        copies = set(map(self.before.setting_at, others))
        return [spot for spot in spots if self.now.setting_at(spot) not in copies]

    @property
    def _old_hits(self) -> list[Hit]:
        match = self.before.record and self.before.record.match
        return (match.hits.get(self.before.field.name) or []) if match else []

    @property
    def _is_price(self) -> bool:
        before = self.before
        is_amount = before.field.concept.type is FieldType.MONEY and bool(before.values)
        return is_amount and before.role is not Role.FORMER and not names_list_price(before.field.name)

    @property
    def _is_passed_over(self) -> bool:
        """Whether the old value stands in a place that is as like its old one as the place that the rule has read."""
        field, known, place, region = self.before.field, self.before.place, self.now.place, self.now.region
        is_as_it_was = place == known and field.concept.type is not FieldType.TEXT and not (field.many or field.join)
        if (is_as_it_was and place and (place.label or place.twins == 1)) or not self.still_stands:
            return False
        if known is None or place is None or region is None or field.many or is_long(self.before.values[0], field):
            return True
        if is_as_it_was and not self.before.spots(self.now.values[0]):
            return False  # figures that have traded places both stood there before
        spots = (spot for spot in self.new_spots(self.before.values[0]) if label_at(spot.node) == known.label)
        nearest = (Place(known.role, known.label, setting_of(spot.node, region.element)) for spot in spots)
        return any(other.distance(known) <= place.distance(known) for other in nearest)

    @property
    def _is_ambiguous(self) -> bool:
        old = self.before.values[0]
        return self._is_price and any(self._may_be_former(spot, old) for spot in self.now.spots(old))

    def _is_at_home(self, place: Place, known: Place) -> bool:
        """Another label may still name the field."""
        label = known.label if affinity(self.now.field.name, place.label) == 1 else place.label
        return Place(place.role, label, place.setting, place.rank, place.twins).is_like(known) and not (
            place.setting != known.setting and self._old_place_is_filled(known)
        )

    def _old_place_is_filled(self, known: Place) -> bool:
        """With another value than the one that was read."""
        assert self.now.hit
        read = _outwards(self.now.hit.source.nodes[0])
        others = (each for each in self._at_setting(known) if each not in read and read[0] not in _outwards(each))
        found = [self.now.read_at(each) for each in others if label_at(each) == known.label]
        was_alone = self.before.region and len(list(self._at_setting(known, self.before.region))) == 1
        return bool(was_alone) and any(values and values != self.now.values for values in found)

    def _under_its_label(self) -> list[Scalar]:
        known, place = self.before.place, self.now.place
        if not known or not known.label or self.before.field.many or (place and place.label == known.label):
            return []
        labelled = [each for each in self._at_setting(known) if label_at(each) == known.label]
        is_same_field = self.now.field == self.before.field or place is None
        return self.now.read_at(labelled[0]) if len(labelled) == 1 and is_same_field else []

    def _at_setting(self, place: Place, region: Region | None = None) -> Iterator[Element]:
        region = region or self.now.region
        if region and place.setting and self.now.record:
            yield from with_setting(place.setting, region.element, region.element)

    def _sale_price(self) -> list[Scalar]:
        """The one lower amount beside the price, where that has become a former price."""
        now, old = self.now, self.before.values[:1]
        if now.hit and now.role is Role.FORMER:
            return self._undercutting(now.hit.source.nodes[0], now.values[0])
        if not old or now.values == old or (now.place and now.place == self.before.place):
            return []
        former = (spot for spot in now.spots(old[0]) if spot.shown and now.role_at(spot) is Role.FORMER)
        return next(filter(None, (self._undercutting(spot.node, old[0]) for spot in former)), [])

    def _price_after_sale(self) -> list[Scalar]:
        """The former price that stood beside it, where that is the price again."""
        hit, now = self.before.hit, self.now
        if hit is None or now.values == self.before.values or (now.place and now.place == self.before.place):
            return []
        former = next(filter(None, self.before.amounts_around(hit.source.nodes[0], Role.FORMER)), set())
        is_back = len(former) == 1 and any(s.shown and now.role_at(s) is Role.OWN for s in now.spots(min(former)))
        return [min(former)] if is_back and not self.still_stands else []

    def _undercutting(self, node: Node, former: Scalar) -> list[Scalar]:
        for amounts in self.now.amounts_around(node, Role.OWN) if isinstance(former, Decimal) else ():
            if lower := [amount for amount in amounts if 0 < amount < Decimal(str(former))]:
                return [lower[0]] if len(lower) == 1 else []
        return []

    def _current_spots(self, value: Scalar) -> list[Spot]:
        """Where the value stands as this field's would. Hidden data may lag behind what the page shows."""
        field, hit = self.before.field, self.before.hit
        spots = [spot for spot in self.now.spots(value) if not any(each in self.taken for each in _outwards(spot.node))]
        if self.before.is_shown:
            roles = {self.before.role} | (set() if self.before.role is Role.FORMER else {Role.OWN})
            spots = [s for s in spots if s.source == "@datetime" or (s.shown and self.now.role_at(s) in roles)]
        if field.concept.type is FieldType.TEXT and self.now.values:
            # A text that is now only a part of a longer one has been edited.
            is_whole = hit is None or hit.text == hit.source.string.strip()
            spots = [spot for spot in spots if (spot.whole and spot.exact) or not is_whole]
            spots = [
                spot for spot in spots if not self.now.hit or spot.node is not holder(self.now.hit.source.nodes[0])
            ]
        return [spot for spot in spots if not (self._is_price and self._may_be_former(spot, value))]

    def _may_be_former(self, spot: Spot, value: Scalar) -> bool:
        """New words before it and a lower price beside it: a sale, perhaps, in words that the vocabulary lacks."""
        label = words_before(spot.text_node or spot.node, spot.text[: spot.start]) if spot.shown else None
        had = self.before.hit and words_before(self.before.hit.source.nodes[0])
        is_new = label is not None and (not had or had.text != label.text) and not affinity("price", label.text)
        return is_new and bool(self._undercutting(spot.node, value))

    def _has_ends(self, text: Scalar) -> bool:
        """Whether the page has both ends of a long text, and what the rule now reads has not."""
        ends = [letters(end) for end in str(as_taught(text, self.before.field)).split(" … ")]
        shown = letters(self.now.region.contents.shown.text) if self.now.region else ""
        read = letters(self.now.hit.text) if self.now.hit else ""
        return all(end in shown for end in ends) and not all(end in read for end in ends)


def as_taught(value: Scalar, field: FieldRule) -> Taught:
    """A stored value as a user would type it in an example."""
    if not isinstance(value, str) or not is_long(value, field):
        return value
    if field.concept.type is FieldType.HTML:
        value = text_of_markup(value)
    elif field.concept.type is FieldType.MARKDOWN:
        value = _MARKDOWN.sub("", value)
    text = " ".join(value.split())
    return f"{text[:_END]} … {text[-_END:]}" if len(text) > 2 * _END else text


def is_long(value: Scalar, field: FieldRule) -> bool:
    return field.join or field.concept.type in (FieldType.HTML, FieldType.MARKDOWN) or len(str(value)) > _LONG


def _outwards(node: Node) -> list[Element]:
    element = holder(node)
    return [] if element is None else [element, *element.iterancestors()]


def _amounts_in(element: Element) -> Iterator[Node]:
    """The outermost nodes that hold one amount with its currency."""
    if (amount := shown_amount(element)) and amount.unit:
        yield element
    elif len(element):
        yield from (text for text in text_nodes(element) if (amount := shown_amount(text)) and amount.unit)
        for child in element:
            yield from _amounts_in(child)
