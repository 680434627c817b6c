"""What a field found on a page, read as the field's type."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from html import escape
from itertools import islice
from typing import NamedTuple

from webharvest.document.page import Page
from webharvest.document.roles import is_hidden, is_revision, names_list_price
from webharvest.document.text import TAG, UNSHOWN, holder, line_of, one_line, outwards, parse_fragment
from webharvest.document.vocabulary import names
from webharvest.rows import DATES, FieldType, Scalar, Value
from webharvest.rules.apply import Hit
from webharvest.rules.rule import FieldRule
from webharvest.rules.sources import without_escapes
from webharvest.values.currencies import home_currency_in, settle, stated_currencies
from webharvest.values.dates import read_date, read_datetime, without_revision
from webharvest.values.links import read_link
from webharvest.values.locale import Locale
from webharvest.values.markup import html_of, markdown_of
from webharvest.values.money import currencies_near, current_amount, find_amount, read_amount
from webharvest.values.numbers import read_integer, read_number
from webharvest.values.relative import find_ago

_BY_CONVENTION = {
    FieldType.INTEGER: read_integer,
    FieldType.NUMBER: read_number,
    FieldType.DATE: read_date,
    FieldType.DATETIME: read_datetime,
}
_YEAR = re.compile(r"\d{4}")
_DIGIT = re.compile(r"\d")
_HAS_CENTS = re.compile(r"[.,]\d\d(?!\d)")
_NEAR = 40  # characters on either side of an amount in which its sign is looked for


class Reading(NamedTuple):
    value: Value
    currency: str | None = None
    unparsed: str = ""
    """The texts that had no value, one a line."""
    high: Decimal | None = None
    """The other end of a range of prices."""
    span: tuple[datetime, datetime] | None = None
    """As in a Row."""


class ValueReader:
    """Types the values of one page, and looks up what the page says about them once at most."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def read(self, field: FieldRule, found: Sequence[Hit]) -> Reading:
        readings = [self._one(field, hit) for hit in found]
        if not field.many:
            return readings[0] if readings else Reading(None)
        values = [reading.value for reading in readings if isinstance(reading.value, Scalar)]
        currencies = {reading.currency for reading in readings if reading.value is not None}
        unparsed = "\n".join(reading.unparsed for reading in readings if reading.unparsed)
        return Reading(values or None, currencies.pop() if len(currencies) == 1 else None, unparsed)

    def _one(self, field: FieldRule, hit: Hit) -> Reading:
        type = field.concept.type
        reading = self._money(field, hit) if type is FieldType.MONEY else Reading(self._scalar(field, hit))
        if type in DATES and not _YEAR.search(hit.text):
            ago = find_ago(hit.text, self._locale)
            stamps = (self._time(field, stamp) for stamp in _stamps(hit)) if ago or not reading.value else ()
            if exact := next(filter(None, stamps), None):
                return Reading(exact)
            reading = reading._replace(span=ago and (ago.earliest, ago.latest))
        return reading._replace(unparsed=hit.text) if reading.value is None else reading

    @cached_property
    def _locale(self) -> Locale:
        return Locale.of(self._page)

    @cached_property
    def _stated_currencies(self) -> frozenset[str]:
        return stated_currencies(self._page)

    def _scalar(self, field: FieldRule, hit: Hit) -> Scalar | None:
        match field.concept.type:
            case FieldType.TEXT:
                return hit.text
            case FieldType.URL:
                return read_link(hit.text, self._page)
            case FieldType.HTML:
                return self._html(field, hit)
            case FieldType.MARKDOWN:
                return markdown_of(self._html(field, hit))
            case FieldType.DATE | FieldType.DATETIME:
                return self._time(field, hit.text)
            case type:
                return _BY_CONVENTION[type](hit.text, field.convention.on(self._locale), self._locale)

    def _time(self, field: FieldRule, text: str) -> Scalar | None:
        text = text if names("updated").search(field.name) else without_revision(text)
        return _BY_CONVENTION[field.concept.type](text, field.convention.on(self._locale), self._locale)

    def _money(self, field: FieldRule, hit: Hit) -> Reading:
        is_former = names_list_price(field.name)
        amount = find_amount(_with_cents_apart(hit)) or (None if is_former else current_amount(hit.text))
        if amount is None:
            return Reading(None)
        locale, convention = self._locale, field.convention.on(self._locale)
        candidates = amount.currencies or home_currency_in(hit.text, locale) or _signs_around(hit)
        stated = frozenset() if len(candidates) == 1 else self._stated_currencies
        currency = settle(candidates, stated, convention.currency, locale)
        if currency:
            amount = amount._replace(currencies=frozenset({currency}))
        if (value := read_amount(amount, convention, locale)) is None:
            return Reading(None)
        if not value and not self._page.is_data and (is_former or _is_out_of_sight(hit)):
            return Reading(None)  # a placeholder: what is free says so to its readers
        high = read_amount(amount._replace(numeral=amount.high), convention, locale) if amount.high else None
        return Reading(value, currency, high=high)

    def _html(self, field: FieldRule, hit: Hit) -> str:
        string, nodes, left_out = hit.source
        if field.source == "text":
            start, end = (len("".join(string[:position].split())) for position in (hit.start, hit.end))
            keep = slice(None) if hit.end - hit.start == len(string) else slice(start, end)
            return html_of(nodes, self._page, left_out, keep, unseen=field.unseen)
        markup = string[hit.start : hit.end]
        if field.source == "script":
            markup = without_escapes(markup)
        if field.source != "markup" and not TAG.search(markup):
            markup = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in hit.text.split("\n\n")).replace(
                "\n", "<br>"
            )
        return html_of([parse_fragment(markup)], self._page).removeprefix("<div>").removesuffix("</div>")


def _stamps(hit: Hit) -> Iterator[str]:
    """`5m` and `2 months ago` often have the whole date in an attribute of the element that shows them."""
    whole = one_line(hit.text)
    if (own := holder(hit.source.nodes[0])) is not None:
        for element in (*own.iter(), *islice(own.iterancestors(), 1)):
            stamps = [stamp for name in ("datetime", "title") if _YEAR.search(stamp := element.get(name, ""))]
            shown = line_of(element) if stamps else ""
            if shown == whole or (_DIGIT.search(shown) and shown in whole and not is_revision(element)):
                yield from stamps


def _with_cents_apart(hit: Hit) -> str:
    """Where a style sheet alone sets them apart from the whole amount, their digits would run together."""
    node = hit.source.nodes[0]
    if isinstance(node, str) or len(node) == 0 or len(hit.text) > _NEAR or _HAS_CENTS.search(hit.text):
        return hit.text
    figures = [piece for piece in islice(map(str, node.itertext()), _NEAR) if _DIGIT.search(piece)]
    is_split = len(figures) == 2 and figures[0][-1].isdecimal() and len(figures[1]) == 2 and figures[1].isdecimal()
    return hit.text.replace("".join(figures).strip(), " ".join(figures).strip()) if is_split else hit.text


def _is_out_of_sight(hit: Hit) -> bool:
    node = hit.source.nodes[0]
    return is_hidden(node) or any(element.tag in UNSHOWN or element.tag == "meta" for element in outwards(node, 0))


def _signs_around(hit: Hit) -> frozenset[str]:
    """A sign that the expression cut off, or that stands in an element beside the amount's."""
    if signs := currencies_near(hit.source.string[max(hit.start - _NEAR, 0) : hit.end + _NEAR]):
        return signs
    element = holder(hit.source.nodes[0])
    if element is None or element.tag == "script":
        return frozenset()
    for container in (element, *islice(element.iterancestors(), 2)):
        pieces = [str(piece) for piece in islice(container.itertext(), 13)]
        text = " ".join(" ".join(piece[:400] for piece in pieces).split())
        if len(pieces) > 12 or len(text) > 2 * _NEAR:
            break
        if signs := currencies_near(text):
            return signs
    return frozenset()
