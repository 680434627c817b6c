"""A product's current price, and its former one."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from decimal import Decimal
from itertools import islice

from webharvest.document.amounts import shown_amount
from webharvest.document.page import Page
from webharvest.document.roles import any_named, is_former, is_named, is_side_amount, is_teaser, strikes
from webharvest.document.text import HEADINGS
from webharvest.document.vocabulary import words
from webharvest.learning.annotators.cells import Cell, Mention, is_money
from webharvest.learning.annotators.outline import YEAR
from webharvest.learning.annotators.record import Offers, Record, agreement
from webharvest.learning.markup.destinations import follows_link_to_peer
from webharvest.learning.markup.selection import place_of
from webharvest.learning.markup.structured import ARTICLE
from webharvest.values.dates import dates_in
from webharvest.values.money import find_amount

_MAX_OFFERS = 40
_BESIDE = 4  # pieces of text


def price_of(record: Record) -> Mention | None:
    chosen = record.choose("price", prices(record), amount_of)
    return min(chosen, key=lambda mention: not (mention.cell and mention.cell.is_own), default=None)


def own_prices(prices: Mapping[Record, Mention]) -> dict[Record, Mention]:
    """A rent may be by the month on every page. Among plain prices, such an amount is a sold-out record's last.

    So it is with another product's, and with a set's total that stands before a lower price in the usual place.
    """
    places = Counter(map(_place, prices.values()))
    usual = next((place for place, count in places.items() if place and count > len(prices) / 2), None)

    def is_own(record: Record, price: Mention) -> bool:
        if price.cell is None:
            return True
        if is_side_amount(node := price.cell.nodes[0]):
            return False
        if usual in (None, _place(price)) or not record.region.is_page:
            return True
        is_total = any(_place(each) == usual and amount_of(each) < amount_of(price) for each in record.rivals)
        return not is_total and not follows_link_to_peer(node, record.region.page)

    own = {record: price for record, price in prices.items() if is_own(record, price)}
    return own if len(own) > len(prices) / 2 else dict(prices)


def _place(price: Mention) -> Hashable:
    return price.cell and place_of(price.cell.wrappers[0])


def old_price_of(record: Record) -> Mention | None:
    """A former price stands beside the price, and is higher."""
    if "price" not in record.fields:
        return None
    price = record.fields["price"]
    shown = (
        cell.parts()[-1]
        for cell in islice(_amounts(record), 10 * _MAX_OFFERS)
        if price.cell and _are_beside(cell, price.cell) and cell.is_own == price.is_own and is_former(cell.nodes[0])
    )
    formers = (*shown, *record.declared.subject.get("oldPrice", ()))
    return next((former for former in formers if amount_of(former) > amount_of(price)), None)


def is_on_sale(page: Page) -> bool:
    """At a glance: it strikes out an amount that is no other product's."""
    return any(strikes(each) and shown_amount(each) and not is_teaser(each) for each in page.root.iter("*"))


def prices(record: Record) -> Offers:
    declared = record.declared
    buttons = _buttons(record)
    cells = sorted(
        record.in_order(islice(_amounts(record), 10 * _MAX_OFFERS), _MAX_OFFERS), key=lambda cell: cell.start
    )
    roles = {cell: _roles(cell) for cell in cells}
    plain = [cell for cell in cells if not any(roles[cell].values()) and cell.is_own]
    first = next((cell for cell in plain if cell.start > record.origin), None)
    offers: dict[Mention, dict[str, float]] = {}
    # A list price is the price where there is no other, but never beside one.
    outdone = [cell for cell in cells if any(roles[cell].values()) and any(_are_beside(cell, each) for each in plain)]
    for cell in (cell for cell in cells if cell not in outdone):
        is_called_price = bool(words("price").search(f"{cell.label} {cell.text}"))
        offers[cell.parts()[-1]] = record.whereabouts(cell) | {
            **roles[cell],
            "named": any_named(cell.around, "price") or is_called_price,
            "named_current": any_named(cell.around[: len(cell.wrappers) + 1], "current"),
            "heading": any(element.tag in HEADINGS for element in cell.around),
            "otherwise_labelled": bool(cell.label or cell.own_label) and not is_called_price,
            "wordy": not is_money(cell.text, words=0),
            "first": cell is first,
            "near_button": max((1 / (1 + abs(place - cell.start) / 10) for place in buttons), default=0),
        }
    former = {amount_of(cell.whole) for cell in outdone} - {amount_of(cell.whole) for cell in plain}
    stated = {
        each: amount_of(each) for each in declared.all("price") if not each.many and amount_of(each) not in former
    }
    offers |= {mention: {"declared": 1} for mention in stated}
    amounts = {mention: amount for mention in offers if (amount := amount_of(mention)) > 0}
    page = {
        "bias": 1,
        "declares_product": declared.kind.startswith("Product"),
        "declares_writing": declared.kind == "Recipe" or bool(ARTICLE.search(declared.kind)),
        "sells": bool(buttons),
    }
    return {
        mention: offers[mention]
        | page
        | {"repeated": agreed, "as_declared": bool(mention.cell) and amounts[mention] in stated.values()}
        for mention, agreed in agreement(amounts).items()
    }


def _buttons(record: Record) -> list[int]:
    """Those that buy: by their words, or by their markup, which is in English on most sites."""
    outline = record.outline
    controls = (each for each in outline.elements if each.tag in ("button", "input") and each not in outline.foreign)
    marked = (each for each in controls if is_named(each, "buy") or words("buy").search(each.get("value", "")))
    worded = (cell.start for cell in record.lines(30) if words("buy").search(cell.text))
    return [*worded, *(outline.extents[each].start for each in marked)]


def _roles(cell: Cell) -> dict[str, bool]:
    return {"former": is_former(cell.nodes[0]), "side_amount": is_side_amount(cell.nodes[0])}


def _are_beside(one: Cell, other: Cell) -> bool:
    return max(one.start - other.end, other.start - one.end) < _BESIDE


def amount_of(mention: Mention) -> Decimal:
    """Good for comparing. `1.299` is likelier to be thousands than to have three decimals."""
    amount = find_amount(mention.text)
    readings = amount.numeral.readings if amount else {}
    return readings["."] if "." in readings and not mention.cell else max(readings.values(), default=Decimal(0))


def _amounts(record: Record) -> Iterator[Cell]:
    """The cell of each whole amount, and not those of its sign and its cents."""
    end = 0
    for cell in record.lines(40):
        is_bare = re.fullmatch(r"\d[\d ,.]*", cell.text) and any_named(cell.around, "price")
        if cell.start >= end and (is_money(cell.text, words=3) or is_bare):
            if YEAR.search(cell.text) and any(dates_in(cell.text, record.region.page.language)):
                continue  # the word for a year may be a currency's sign too, as in `2024 р.`
            end = cell.end
            yield cell
