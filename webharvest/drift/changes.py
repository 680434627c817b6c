"""One field of one record, on the last visit and on this one. Did the rule read the right place?"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cached_property, partial
from typing import NamedTuple

from webharvest.document.page import Element
from webharvest.document.roles import is_teaser
from webharvest.document.text import holder, outwards, text_of
from webharvest.document.vocabulary import words
from webharvest.drift import witnesses
from webharvest.drift.inserts import inserts, is_kept_whole
from webharvest.drift.observations import Observation, as_taught, is_long
from webharvest.drift.places import Place, Role, have_a_neighbour_alike, label_at, setting_of, with_setting
from webharvest.learning.annotation import Location
from webharvest.learning.examples.passages import letters
from webharvest.learning.markup.destinations import is_beside_headline, links_of
from webharvest.learning.markup.naming import affinity
from webharvest.rows import FieldType, Scalar
from webharvest.rules.apply import Hit
from webharvest.urls import place_of

_VALUES_SOUGHT = 3  # of a list


class Symptom(Enum):
    UNREAD = "the rules find no record on pages that still show one"
    MISSED = "the page shows it in another place than the one that the rules read"
    DISPLACED = "the rules now read it from a place that they were not learned for"
    LOST = "it was usually filled, and is now empty"
    GAINED = "it was empty, and is now filled from a place where the rules misread other pages"
    PADDED = "it has gained the same words on most pages, which are likely the template's"


class Doubt(NamedTuple):
    symptom: Symptom
    place: Place | None = None
    """Where the value was read, if other pages may show that to be the right place."""
    is_null: bool = False
    """Whether the rule has read nothing."""


LOST = Doubt(Symptom.LOST, is_null=True)


@dataclass(frozen=True)
class FieldChange:
    before: Observation
    now: Observation
    declared: Decimal | None = None
    """The price that the page now declares, if what it declared before was what it showed."""
    taken: Collection[Element] = ()
    """The parts of the page that are known to hold other records, or other fields."""

    @cached_property
    def doubt(self) -> Doubt | None:
        before, now, known = self.before, self.now, self.before.place
        if self.witnessed:
            return None if now.values == self.witnessed else Doubt(Symptom.MISSED, is_null=not now.values)
        if now.values == before.values:
            return None
        if not before.values:
            return Doubt(Symptom.DISPLACED if now.role in (Role.RELATED, Role.SIDE) else Symptom.GAINED, now.place)
        if not now.values:
            if self.still_stands or any(map(self._may_be_former, now.locations(before.values[0]))):
                return Doubt(Symptom.MISSED, is_null=True)
            return None if before.role is Role.FORMER else LOST  # the sale is over
        if now.role is not before.role and now.role in (Role.FORMER, Role.SIDE):
            return Doubt(Symptom.MISSED)
        if self._is_passed_over:
            # That a rule reads all of other pages' texts says nothing of this one, which may have a list besides.
            is_part = self.has_shrunk and is_kept_whole(now, before)
            return Doubt(Symptom.MISSED, None if self.place == known or is_part else self.place)
        if known is None or self.place is None or self._is_at_home(self.place, known):
            return None
        return Doubt(Symptom.DISPLACED, self.place)

    @cached_property
    def place(self) -> Place | None:
        """Where the rule now reads. If it was alone in its setting, another value there is a twin, however far off."""
        known, place, field = self.before.place, self.now.place, self.now.field
        if not (known and place) or place.setting != known.setting or place.twins > 1 or field.many or field.join:
            return place
        return replace(place, twins=2) if self.now.has_rival and not self.before.has_rival else place

    @cached_property
    def expected(self) -> list[Scalar]:
        """What the field is on the page as it is now, as far as that is known. Repair learns from this."""
        if self.inserts and is_kept_whole(self.before, self.now):
            return self.before.values
        if self.doubt is None:
            return [] if self.inserts else self.now.values
        return self.witnessed or (self.before.values if self.still_stands else [])

    @cached_property
    def inserts(self) -> frozenset[Place]:
        return inserts(self.before, self.now)

    @property
    def is_confirmed(self) -> bool:
        """Whether something other than the rule says that the rule is right."""
        return bool(self.now.values) and self.now.values == (self.witnessed or self.before.values)

    @property
    def has_shrunk(self) -> bool:
        """Whether its value has gone, or a long text has become shorter."""
        was, now = ("".join(map(str, cell.values)) for cell in (self.before, self.now))
        return len(now) < len(was) and (not now or is_long(was, self.before.field))

    @property
    def is_teaser(self) -> bool:
        """Whether no more than the start of a long text is left, which trails off or ends in a call to sign in."""
        was, now = (" ".join(map(str, cell.values)) for cell in (self.before, self.now))
        if self.now.hit is None or 2 * len(now) >= len(was) or not was.startswith(now[: len(now) // 2]):
            return False
        links = (link for node in self.now.hit.source.nodes if not isinstance(node, str) for link in node.iter("a"))
        return now.endswith(("…", "...", "…]")) or any(words("login").search(text_of(link)) for link in links)

    @property
    def contradicts_title(self) -> bool:
        """Whether the page's title still has the old text, of which the new one keeps no word: "Loading…", say."""
        was, now = self.before.values, self.now.values
        if self.now.field.concept.type is not FieldType.TEXT or not was or not now:
            return False
        is_replaced = set(str(was[0]).split()).isdisjoint(str(now[0]).split())
        return is_replaced and any(location.node.tag == "title" for location in self.now.locations(was[0]))

    @property
    def is_only_linked(self) -> bool:
        """Whether the old text is now only a link to another page, as on a home page sent for an unknown address."""
        if (region := self.now.region) is None:
            return False
        nodes = [
            location.node
            for location in self.now.locations(self.before.values[0])
            if location.node.tag == "title" or (location.shown and location.whole)
        ]
        links = [[link for a in outwards(node) if a.tag == "a" for link in links_of(a, region.page)] for node in nodes]
        return bool(nodes) and all(found and place_of(found[0]) != place_of(region.page.name) for found in links)

    @cached_property
    def witnessed(self) -> list[Scalar]:
        """The value by a second witness: a sale's markup, the page's declared price, or the label that it had."""
        before, now = self.before, self.now
        if before.is_price and (price := witnesses.sale_price(before, now)):
            return price
        if self.declared and (now.values == [self.declared] or self._current_locations(self.declared)):
            return [self.declared]
        price = (
            witnesses.price_after_sale(before, now) or witnesses.price_in_its_box(before, now)
            if before.is_price
            else []
        )
        if price and not self.still_stands:
            return price
        for witness in (witnesses.under_its_label, witnesses.with_its_zone, witnesses.written_otherwise):
            if known := witness(before, now):
                return known
        return self._at_its_place if now.field == before.field and self._at_its_place != before.values else []

    @cached_property
    def _at_its_place(self) -> list[Scalar]:
        return witnesses.at_its_place(self.before, self.now)

    @cached_property
    def still_stands(self) -> bool:
        """Whether the values that the rule no longer reads are on the page, and not just where copies of them were."""
        missing = [value for value in self.before.values if value not in self.now.values][:_VALUES_SOUGHT]
        if len(missing) == 1 and is_long(missing[0], self.before.field):
            return self._has_ends(missing[0])
        return bool(missing) and all(self._new_locations(value) for value in missing)

    def _new_locations(self, value: Scalar) -> list[Location]:
        locations = [location for location in self._current_locations(value) if not self._may_be_former(location)]
        if not locations or self.before.hit is None:
            return locations
        if self.before.is_listed and self.now.record is None:
            locations = [location for location in locations if not self._was_beside_the_list(location)]
        read = {holder(node) for hit in self._old_hits for node in hit.source.nodes}
        were = [(self.before.setting_at(at), read.isdisjoint(outwards(at.node))) for at in self.before.locations(value)]
        copies = {setting for setting, is_copy in were if is_copy}
        if not self.now.values:  # a thread's writer may also have written a reply, which is set alike
            copies -= {setting for setting, is_copy in were if not is_copy}
        return [location for location in locations if self.now.setting_at(location) not in copies]

    def _was_beside_the_list(self, location: Location) -> bool:
        """An entry that has left the page may still stand in a box that the page always had, such as best sellers."""
        own = self.before.hit and holder(self.before.hit.source.nodes[0])
        if own is None or self.before.region is None or self.now.region is None:
            return False
        old, setting = self.before.region.page.root, setting_of(location.node, self.now.region.element)
        return setting != setting_of(own, old) and next(with_setting(setting, old, old), None) is not None

    @property
    def _old_hits(self) -> list[Hit]:
        match = self.before.record and self.before.record.match
        return (match.hits.get(self.before.field.name) or []) if match else []

    @property
    def _is_passed_over(self) -> bool:
        """Whether the old value stands in a place that is as like its old one as the place that the rule has read."""
        field, known, place, region = self.before.field, self.before.place, self.place, self.now.region
        is_as_it_was = place == known and field.concept.type is not FieldType.TEXT and not (field.many or field.join)
        if (is_as_it_was and place and (place.label or place.twins == 1)) or not self.still_stands:
            return False
        if known is None or place is None or region is None or field.many or is_long(self.before.values[0], field):
            return True
        if field.concept.type is FieldType.TEXT and self._has_gained_a_badge:
            return True
        if is_as_it_was and not self.before.locations(self.now.values[0]):
            return False  # figures that have traded places both stood there before
        locations = (
            location
            for location in self._new_locations(self.before.values[0])
            if label_at(location.node) == known.label
        )
        nearest = (Place(known.role, known.label, setting_of(location.node, region.element)) for location in locations)
        return any(other.distance(known) <= place.distance(known) for other in nearest)

    def _may_be_former(self, location: Location) -> bool:
        return self.before.is_price and witnesses.may_be_former(location, self.before, self.now)

    def _is_at_home(self, place: Place, known: Place) -> bool:
        """Another label may still name the field."""
        label = known.label if affinity(self.now.field.name, place.label) == 1 else place.label
        if not replace(place, label=label).is_like(known):
            return False
        return place.setting == known.setting or (not self._at_its_place and self._is_restyled(place, known))

    def _is_restyled(self, place: Place, known: Place) -> bool:
        """Whether the one element that differs is the old one in a new state, or a mere wrapper."""
        level = next((n for n, (a, b) in enumerate(zip(place.setting, known.setting, strict=False)) if a != b), None)
        if level is None or known.setting[level + 1 :][:1] == place.setting[level:][:1]:
            return True  # it has lost a wrapper
        was, now = (outwards(cell.hit.source.nodes[0])[level] for cell in (self.before, self.now) if cell.hit)
        if place.setting[level + 1 :][:1] == known.setting[level:][:1]:
            return next(now.iterdescendants("a", "input"), None) is None  # or it offers something else
        has_gone = len(self.now.at_setting(known.setting[level:])) < len(self.before.at_setting(known.setting[level:]))
        return has_gone and have_a_neighbour_alike(was, now)

    def _current_locations(self, value: Scalar) -> list[Location]:
        """Where the value stands as this field's would. Hidden data may lag behind what the page shows."""
        field, hit = self.before.field, self.before.hit
        locations = [
            location
            for location in self.now.locations(value)
            if not any(each in self.taken for each in outwards(location.node))
        ]
        if self.before.is_shown:
            roles = {self.before.role} | (set() if self.before.role is Role.FORMER else {Role.OWN})
            stamps = ("@datetime", "@title") if isinstance(value, date) else ("@datetime",)
            locations = [s for s in locations if s.source in stamps or (s.shown and self.now.role_at(s) in roles)]
        is_number = field.concept.type in (FieldType.NUMBER, FieldType.INTEGER)
        if hit and (region := self.now.region) and not self.before.is_listed:
            # Another record may well have the same rating, or category.
            is_anothers = is_teaser if is_number else partial(is_beside_headline, page=region.page)
            locations = [each for each in locations if not is_anothers(each.node) or is_anothers(hit.source.nodes[0])]
        if field.concept.type is FieldType.TEXT and self.now.values:
            # A text that is now only a part of a longer one has been edited.
            is_whole = hit is None or hit.text == hit.source.string.strip()
            locations = [location for location in locations if (location.whole and location.exact) or not is_whole]
            if self.now.hit and not self._has_gained_a_badge:
                locations = [
                    location for location in locations if location.node is not holder(self.now.hit.source.nodes[0])
                ]
        return locations

    @property
    def _has_gained_a_badge(self) -> bool:
        """Whether an element has come to stand beside the text, and the page shows the two together nowhere else."""
        was, now = (cell.hit and holder(cell.hit.source.nodes[0]) for cell in (self.before, self.now))
        if was is None or now is None or len(now) <= len(was) or is_long(self.now.values[0], self.now.field):
            return False
        if any(len(now.findall(tag)) > len(was.findall(tag)) > 0 for tag in {child.tag for child in was}):
            return False  # one more of its items, such as a second category
        return all(now in outwards(location.node) for location in self.now.locations(self.now.values[0]))

    def _has_ends(self, text: Scalar) -> bool:
        """Whether the page has a long text, or both its ends, and what the rule now reads has not."""
        ends = [letters(end) for end in str(as_taught(text, self.before.field)).split(" … ")]
        shown = letters(self.now.region.contents.shown.text) if self.now.region else ""
        read = letters(self.now.hit.text) if self.now.hit else ""
        if read and self.before.hit and self.now.field.source == "text" and letters(self.before.hit.text) in shown:
            return not is_kept_whole(self.before, self.now)  # it may skip a subheading
        return all(end in shown for end in ends) and not all(end in read for end in ends)
