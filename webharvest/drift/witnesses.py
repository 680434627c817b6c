"""What a field must be now, by something other than its rule: a sale's markup, or the label or place that it had."""

from collections.abc import Collection
from datetime import datetime
from decimal import Decimal
from itertools import islice

from webharvest.document.amounts import words_before
from webharvest.document.text import Node, holder, outwards
from webharvest.drift.observations import Observation
from webharvest.drift.places import FIGURES, Role, label_at
from webharvest.learning.annotation import Location
from webharvest.learning.markup.naming import affinity
from webharvest.rows import Scalar


def sale_price(before: Observation, now: Observation) -> list[Scalar]:
    """The one lower amount beside the price, where that has become a former price."""
    if now.hit and now.role is Role.FORMER:
        return _sole(_lower(now, now.hit.source.nodes[0], now.values[0]))
    price = before.values[0]
    if not _has_moved(before, now) or _shown_as(Role.FORMER, price, before):  # a sale that had begun is no news
        return []
    beside = (_sole(_lower(now, location.node, price)) for location in _shown_as(Role.FORMER, price, now))
    return next(filter(None, beside), [])


def price_after_sale(before: Observation, now: Observation) -> list[Scalar]:
    """The former price that stood beside it, where that is the price again."""
    if before.hit is None or not _has_moved(before, now):
        return []
    former = _sole(next(filter(None, before.amounts_around(before.hit.source.nodes[0], Role.FORMER)), ()))
    is_over = former and _shown_as(Role.OWN, former[0], now) and not _shown_as(Role.FORMER, former[0], now)
    return former if is_over else []


def price_in_its_box(before: Observation, now: Observation) -> list[Scalar]:
    """Where the rule finds none, the one amount in the element that held the price and no other."""
    if (
        now.values
        or before.hit is None
        or before.place is None
        or len(boxes := now.at_setting(before.place.setting[1:])) != 1
    ):
        return []
    held = list(islice(before.amounts_around(before.hit.source.nodes[0], Role.OWN), 2))
    amounts = next(now.amounts_around(boxes[0], Role.OWN), set())
    return _sole(amounts) if held and held[-1] == set(before.values) else []


def under_its_label(before: Observation, now: Observation) -> list[Scalar]:
    """A label beats a position."""
    known, place = before.place, now.place
    if not known or not known.label or (place and (place.label == known.label or now.field != before.field)):
        return []
    labelled = [each for each in now.at_setting(known.setting) if label_at(each) == known.label]
    return now.read_at(labelled[0]) if len(labelled) == 1 else []


def written_otherwise(before: Observation, now: Observation) -> list[Scalar]:
    """The old value, where the very text that the rule reads may mean it: 04/02 after 02/04, or 1.005 after 1,005."""
    if (
        now.hit is None
        or now.field.concept.type not in FIGURES
        or len(before.values) != 1
        or now.values == before.values
    ):
        return []
    is_whole = now.hit.text == now.hit.source.string.strip()
    locations = (
        location for location in now.locations(before.values[0]) if location.node is holder(now.hit.source.nodes[0])
    )
    return before.values if is_whole and any(location.whole for location in locations) else []


def with_its_zone(before: Observation, now: Observation) -> list[Scalar]:
    """The old time, where the page has come to state its zone or no longer does."""
    times = [value for value in (*before.values, *now.values) if isinstance(value, datetime)]
    is_same = len({each.tzinfo is None for each in times}) == 2 and len({e.replace(tzinfo=None) for e in times}) == 1
    return now.values if is_same else []


def at_its_place(before: Observation, now: Observation) -> list[Scalar]:
    """Where the rule has strayed to another setting, what the one element in the old setting holds."""
    known, place = before.place, now.place
    if not (known and place and now.hit) or place.setting == known.setting or before.field.many or before.field.join:
        return []
    there = now.at_setting(known.setting)
    if len(there) != 1 or len(before.at_setting(known.setting)) != 1:
        return []
    read, (element,) = outwards(now.hit.source.nodes[0]), there
    is_apart = element not in read and read[0] not in outwards(element)
    is_as_it_was = (now.role_of(element), label_at(element)) == (known.role, known.label)
    values = now.read_at(element) if is_apart and is_as_it_was else []
    return [] if values == now.values else values


def may_be_former(location: Location, before: Observation, now: Observation) -> bool:
    """Whether the old price stands there beside a new and lower one, as in a sale that no known word or class marks.

    Where the rule reads the lower one, that is more likely a second price, unless the old one has gained a label.
    """
    if not location.shown or all(map(before.locations, _lower(now, location.node, before.values[0]))):
        return False
    label = words_before(location.text_node or location.node, location.text[: location.start])
    had = before.hit and words_before(before.hit.source.nodes[0])
    return not now.values or (
        label is not None and (not had or had.text != label.text) and not affinity("price", label.text)
    )


def _shown_as(role: Role, value: Scalar, seen: Observation) -> list[Location]:
    return [location for location in seen.locations(value) if location.shown and seen.role_at(location) is role]


def _has_moved(before: Observation, now: Observation) -> bool:
    return now.values != before.values and (now.place is None or now.place != before.place)


def _lower(cell: Observation, node: Node, price: Scalar) -> list[Decimal]:
    """The nearest amounts that undercut a price."""
    if not isinstance(price, Decimal):
        return []
    lower = ([each for each in amounts if 0 < each < price] for amounts in cell.amounts_around(node, Role.OWN))
    return next(filter(None, lower), [])


def _sole(amounts: Collection[Decimal]) -> list[Scalar]:
    return list(amounts) if len(amounts) == 1 else []
