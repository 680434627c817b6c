"""Where a value stands, in terms that hold from one visit to the next: its role, its label and the markup around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice, takewhile
from typing import Self

from rapidfuzz.distance import LCSseq

from webharvest.document.labels import column_header, label_of
from webharvest.document.page import Element
from webharvest.document.roles import is_former, is_hidden, is_related, is_side_amount, is_teaser
from webharvest.document.text import Node, holder, text_of
from webharvest.rows import DATES, NUMBERS, FieldType
from webharvest.rules import FieldRule
from webharvest.rules.apply import Hit
from webharvest.values.money import currencies_near

_SETTING = 4  # elements, from the value's own outwards
_NEAR = 2  # ancestors within which a twin may be taken for the value
_MAX_TWINS = 60
FIGURES = NUMBERS | DATES
_DIGITS = re.compile(r"\d+(?:[.,\s]\d+)*")
_LETTERS = re.compile(r"[^\W\d_]+")
_DASHES = frozenset("-–—~")


class Role(Enum):
    OWN = auto()
    FORMER = auto()
    SIDE = auto()
    """An instalment, a saving, or the cost of shipping."""
    RELATED = auto()
    HIDDEN = auto()


@dataclass(frozen=True)
class Place:
    role: Role
    label: str
    setting: tuple[str, ...]
    rank: int = 0
    twins: int = 1
    """How many figures nearby have its role, label, setting and form. `rank` says which of them it is."""

    @classmethod
    def of(cls, hit: Hit, field: FieldRule, region: Element) -> Self:
        """What comes before a list's first item may head a part of it, and is not taken for its label."""
        node, is_listed = hit.source.nodes[0], region.getparent() is not None
        element, type = holder(node), field.concept.type
        role, label = role_of(hit, type, is_listed), "" if field.many else label_at(node)
        if element is None:
            return cls(role, label, ())
        setting = setting_of(element, region)
        if type not in FIGURES or element is region or field.many or field.source not in ("text", "markup"):
            return cls(role, label, setting)
        form, scope = _form(element), [element, *_around(element, region)[1 : _NEAR + 1]][-1]
        twins = [
            other
            for other in with_setting(setting, region if len(setting) <= _NEAR else scope, region)
            if other is element
            or (_form(other) == form and is_apart(other, label) and role_at(other, "", type, is_listed) is role)
        ] or [element]
        return cls(role, label, setting, twins.index(element) if element in twins else 0, len(twins))

    def is_like(self, known: "Place") -> bool:
        """One element may come, go or be renamed, as `in-stock` becomes `sold-out`. A new twin is a rival."""
        is_same = (self.role, self.label, self.rank) == (known.role, known.label, known.rank)
        return is_same and self.twins <= known.twins and self.distance(known) <= 1

    def distance(self, other: "Place") -> int:
        return LCSseq.distance(self.setting, other.setting)


def role_of(hit: Hit, type: FieldType, is_listed: bool) -> Role:
    return role_at(hit.source.nodes[0], hit.source.string[: hit.start], type, is_listed)


def is_former_price(hit: Hit, is_listed: bool) -> bool:
    """Most are not, and are spared the questions about their other roles."""
    may_be = is_former(hit.source.nodes[0], hit.source.string[: hit.start])
    return may_be and role_of(hit, FieldType.MONEY, is_listed) is Role.FORMER


def role_at(node: Node, lead: str, type: FieldType, is_listed: bool) -> Role:
    element = holder(node)
    if element is None or element.tag in ("meta", "script"):
        return Role.OWN
    is_money = type is FieldType.MONEY
    if not is_listed and (is_related(node) or (is_money and is_teaser(node))):
        return Role.RELATED
    if is_money and is_former(node, lead):
        return Role.FORMER
    if is_money and is_side_amount(node, lead):
        return Role.SIDE
    return Role.HIDDEN if is_hidden(node) else Role.OWN


def label_at(node: Node) -> str:
    """A column's header, or words that are plainly a label. Others may be a badge, or a neighbour with its value."""
    text = column_header(node)
    if not text and (label := label_of(node)) and label.marked and not currencies_near(label.text):
        is_plain = label.element is None or label.element.tag in ("dt", "label", "td", "th") or label.text[-1] in ":："
        text = label.text if is_plain else ""
    return " ".join(_LETTERS.findall(text.casefold()))


def setting_of(element: Element, region: Element) -> tuple[str, ...]:
    return tuple(map(step_of, _around(element, region)))


def with_setting(setting: tuple[str, ...], scope: Element, region: Element) -> Iterator[Element]:
    named = (element for element in scope.iter(setting[0].partition(".")[0]) if step_of(element) == setting[0])
    return islice((element for element in named if setting_of(element, region)[: len(setting)] == setting), _MAX_TWINS)


def have_a_neighbour_alike(one: Element, other: Element) -> bool:
    """Whether they stand alike among their siblings, on one side at least."""
    sides = ((one.getprevious(), other.getprevious()), (one.getnext(), other.getnext()))
    return any(a is b if a is None or b is None else step_of(a) == step_of(b) for a, b in sides)


def _around(element: Element, region: Element) -> list[Element]:
    """The record's own element is left out: its class is often that of an odd row, or of a state."""
    return [element, *takewhile(lambda above: above is not region, islice(element.iterancestors(), _SETTING - 1))]


def step_of(element: Element) -> str:
    first_class = next(iter(element.get("class", "").split()), "")
    return f"{element.tag}.{_DIGITS.sub('', first_class)}"


def _form(element: Element) -> str:
    return _LETTERS.sub("a", _DIGITS.sub("0", text_of(element)))


def is_apart(other: Element, label: str) -> bool:
    """Whether it is a figure in its own right: not under another label, nor the high end of a range."""
    before = other.getprevious()
    return label_at(other) in ("", label) and (before is None or (before.tail or "").strip() not in _DASHES)
