"""One field of one record on one visit, and the ways to look for values around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice

from webharvest.document.amounts import shown_amount
from webharvest.document.labels import text_nodes
from webharvest.document.page import Element
from webharvest.document.roles import names_list_price
from webharvest.document.text import Node, outwards, text_of, text_of_markup
from webharvest.drift.extraction import Extract
from webharvest.drift.places import Place, Role, is_apart, role_at, setting_of, with_setting
from webharvest.learning.annotation import Location, Region, Taught
from webharvest.learning.examples.locate import locate, tells_time
from webharvest.rows import FieldType, Scalar
from webharvest.rules import FieldRule
from webharvest.rules.apply import Hit, Source, hits_in, sources_of
from webharvest.rules.reader import ValueReader

_LONG = 300  # characters, past which a text is known by its two ends
_END = 60
_PRICE_BOX = 4  # elements, from a former price outwards
_MAX_IN_BOX = 60
_MARKDOWN = re.compile(r"!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|^```.*$|^\s*\d+\. ", re.MULTILINE)


@dataclass(frozen=True)
class Observation:
    record: Extract | None
    field: FieldRule
    region: Region | None
    """Where to look for its values. None if the page is lost."""
    is_listed: bool
    apart: frozenset[Element | None] = frozenset()
    """The parts of the region in which not to look."""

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

    @property
    def is_price(self) -> bool:
        """Whether it holds an amount that is paid now."""
        is_amount = self.field.concept.type is FieldType.MONEY and bool(self.values)
        return is_amount and self.role is not Role.FORMER and not names_list_price(self.field.name)

    @property
    def has_rival(self) -> bool:
        """Whether another value stands in a place like its own, anywhere in the record."""
        if (place := self.place) is None or len(there := self.at_setting(place.setting)) < 2:
            return False
        alike = (
            each
            for each in filter(self._is_own, there)
            if self.role_of(each) is place.role and is_apart(each, place.label)
        )
        return any(values and values != self.values for values in map(self.read_at, alike))

    def at_setting(self, setting: tuple[str, ...]) -> list[Element]:
        """The record's elements whose own setting begins so."""
        return (
            list(with_setting(setting, self.region.element, self.region.element))
            if self.record and self.region and setting
            else []
        )

    def locations(self, value: Scalar) -> list[Location]:
        if value not in self._locations:
            found = locate(as_taught(value, self.field), self.region) if self.region else []
            self._locations[value] = [
                each for each in found if self._is_own(each.node) and tells_time(each, value) is not False
            ]
        return self._locations[value]

    def _is_own(self, node: Node) -> bool:
        return not self.apart or self.apart.isdisjoint(outwards(node))

    @cached_property
    def _locations(self) -> dict[Scalar, list[Location]]:
        return {}

    def role_at(self, location: Location) -> Role:
        return role_at(
            location.text_node or location.node,
            location.text[: location.start],
            self.field.concept.type,
            self.is_listed,
        )

    def role_of(self, element: Element) -> Role:
        return role_at(element, "", self.field.concept.type, self.is_listed)

    def setting_at(self, location: Location) -> tuple[str, ...]:
        return (location.source, *setting_of(location.node, self.region.element)) if self.region else ()

    def read_at(self, node: Node) -> list[Scalar]:
        """What the field's expression and type make of another node."""
        return self._typed(list(islice(hits_in(self.field, sources_of(self.field, [node])), 1)))

    def amounts_around(self, node: Node, role: Role) -> Iterator[set[Decimal]]:
        """Those of a role in each of the small elements around a node, from the innermost outwards."""
        for box in outwards(node, _PRICE_BOX - 1) if self.region else ():
            if next(islice(box.iter(), _MAX_IN_BOX, None), None) is not None:
                return
            if box not in self._roles_in:
                self._roles_in[box] = [(n, role_at(n, "", FieldType.MONEY, self.is_listed)) for n in _amounts_in(box)]
            nodes = (each for each, its_role in self._roles_in[box] if its_role is role and self._is_own(each))
            texts = ((str(each) if isinstance(each, str) else text_of(each), each) for each in nodes)
            read = (self._typed([Hit(text.strip(), Source(text, [each]), 0, len(text))]) for text, each in texts)
            yield {value for values in read for value in values if isinstance(value, Decimal)}
            if self.region and box is self.region.element:
                return

    @cached_property
    def _roles_in(self) -> dict[Element, list[tuple[Node, Role]]]:
        return {}

    def _typed(self, hits: list[Hit]) -> list[Scalar]:
        value = ValueReader(self.region.page).read(self.field, hits).value if self.region else None
        return [v for v in (value if isinstance(value, list) else [value]) if v is not None and not isinstance(v, dict)]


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
    has_paragraphs = field.join and "\n" in str(value)  # a message may be one line
    return has_paragraphs or field.concept.type in (FieldType.HTML, FieldType.MARKDOWN) or len(str(value)) > _LONG


def _amounts_in(element: Element) -> Iterator[Node]:
    """The innermost nodes that hold one amount with its currency. It may be the innermost that is struck out."""
    inner = [node for child in element for node in _amounts_in(child)]
    if not inner and _is_priced(element):
        yield element
    else:
        yield from (*filter(_is_priced, text_nodes(element)), *inner)


def _is_priced(node: Node) -> bool:
    return (amount := shown_amount(node)) is not None and bool(amount.unit)
