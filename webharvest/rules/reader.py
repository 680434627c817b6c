"""What a field found on a page, read as the field's type."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from itertools import islice
from typing import NamedTuple

from webharvest.document.page import Page
from webharvest.document.text import holder, parse_fragment
from webharvest.rows import FieldType, Scalar, Value
from webharvest.rules.apply import Hit, excluded
from webharvest.rules.rule import FieldRule
from webharvest.rules.sources import TAG, without_escapes
from webharvest.values.currencies import settle, stated_currencies
from webharvest.values.dates import read_date, read_datetime
from webharvest.values.links import read_link
from webharvest.values.locale import Locale
from webharvest.values.markup import html_of, markdown_of
from webharvest.values.money import currencies_near, find_amount, read_amount
from webharvest.values.numbers import read_integer, read_number

_BY_CONVENTION = {
    FieldType.INTEGER: read_integer,
    FieldType.NUMBER: read_number,
    FieldType.DATE: read_date,
    FieldType.DATETIME: read_datetime,
}
_NEAR = 40  # characters on either side of an amount in which its sign is looked for


class Reading(NamedTuple):
    value: Value
    currency: str | None = None
    unparsed: str = ""
    """The texts that had no value, one a line."""


class Reader:
    """Types the values of one page, and looks up what the page says about them once at most."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def read(self, field: FieldRule, found: Sequence[Hit]) -> Reading:
        values: list[Scalar] = []
        unparsed, currencies = [], set()
        for hit in found:
            value, currency = (
                self._money(field, hit) if field.concept.type is FieldType.MONEY else (self._scalar(field, hit), None)
            )
            if value is None:
                unparsed.append(hit.text)
            else:
                values.append(value)
                currencies.add(currency)
        if not values:
            return Reading(None, None, "\n".join(unparsed))
        currency = currencies.pop() if len(currencies) == 1 else None
        return Reading(values if field.many else values[0], currency, "\n".join(unparsed))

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
            case type:
                return _BY_CONVENTION[type](hit.text, field.convention, self._locale)

    def _money(self, field: FieldRule, hit: Hit) -> tuple[Scalar | None, str | None]:
        amount = find_amount(hit.text)
        if amount is None:
            return None, None
        candidates = amount.currencies or _signs_around(hit)
        stated = frozenset() if len(candidates) == 1 else self._stated_currencies
        currency = settle(candidates, stated, field.convention.currency, self._locale)
        if currency:
            amount = amount._replace(currencies=frozenset({currency}))
        return read_amount(amount, field.convention, self._locale), currency

    def _html(self, field: FieldRule, hit: Hit) -> str:
        string, nodes = hit.source
        if field.source == "text":
            start, end = (len("".join(string[:position].split())) for position in (hit.start, hit.end))
            keep = slice(None) if hit.end - hit.start == len(string) else slice(start, end)
            return html_of(nodes, self._page, excluded(field, nodes), keep, unseen=field.unseen)
        markup = string[hit.start : hit.end]
        if field.source == "script":
            markup = without_escapes(markup)
        if field.source != "markup" and not TAG.search(markup):
            markup = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in hit.text.split("\n\n")).replace(
                "\n", "<br>"
            )
        return html_of([parse_fragment(markup)], self._page).removeprefix("<div>").removesuffix("</div>")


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
