"""A product's current price, and the struck-out one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from webharvest.document.page import Page
from webharvest.document.roles import is_struck, names_list_price
from webharvest.learning.discovery.cells import OPENING_LABEL, Cell, Form, is_money
from webharvest.learning.discovery.sheet import MOST, Finding, Sheet
from webharvest.learning.discovery.survey import name_words
from webharvest.learning.examples.matching import amounts_of
from webharvest.learning.markup.struck import ready_for_sales
from webharvest.learning.markup.structured import declared
from webharvest.values.money import find_amount

_PRICE = re.compile(
    r"price|preis|prix|precio|preço|prezzo|prijs|pris|cena|fiyat|msrp|цена|ціна|[价價価]|가\b|가격|^now\b",
    re.IGNORECASE,
)
_OTHER_AMOUNT = re.compile(
    r"\b(?:sav(?:e|ings?)|shipping|delivery|discount|points|total|month|off|was|rrp|uvp|list price|listino|unit|used)\b"
    r"|原[价價]|市[场場][价價]|^(?!.*\bin[ck]l?(?:uding)?\b).*\b(?:tax|vat)\b",
    re.IGNORECASE,
)
_BASKET = re.compile(r"(?<!to.)(?<![a-z])(?:mini)?(?:basket|cart)(?![a-z])")
_REACH = 60  # pieces of text from the title
_TRIED = 16
_MAX_PATHS = 3


def find_prices(sheet: Sheet, title: Finding | None) -> list[Finding]:
    found = (_finding(sheet, name, cells) for name, cells in _price_cells(sheet, title).items())
    return [finding for finding in found if finding is not None]


def _price_cells(sheet: Sheet, title: Finding | None) -> dict[str, dict[int, Cell]]:
    """Shops mark a price up in another way when it is reduced, so each region's is pointed out by itself."""
    current: dict[int, Cell] = {}
    struck: dict[int, Cell] = {}
    pairs: dict[int, list[Cell]] = {}
    for index, cells in enumerate(sheet.cells):
        origin = title.cells[index].start if title and index in title.cells else 0
        amounts = [cell for cell in _amounts(cells) if abs(cell.start - origin) <= _REACH or sheet.is_list]
        amounts = [cell for cell in amounts if sheet.is_list or not _is_basket(cell, origin)]
        former = [cell for cell in amounts if _is_former(cell, amounts)]
        if offers := _offers([cell for cell in amounts if cell not in former]):
            stated = frozenset() if sheet.is_list else _stated(sheet.regions[index].page)
            price = current[index] = min(offers, key=lambda cell: _doubt(cell, origin, stated))
            if beside := next((cell for cell in former if _are_near(cell, price)), None):
                struck[index] = beside
            elif rival := next((cell for cell in offers if _is_pair(price, cell)), None):
                pairs[index] = sorted((price, rival), key=lambda cell: max(amounts_of(cell.text)))
    if not _look_like_prices(current, len(sheet.regions)):
        return {}
    # A style sheet may be all that strikes a price out. Two amounts in every record are something else.
    if not struck and len(pairs) < MOST * len(current):
        for index, (lower, higher) in pairs.items():
            current[index], struck[index] = lower, higher
    return {name: cells for name, cells in (("price", current), ("old_price", struck)) if cells}


def _offers(amounts: Sequence[Cell]) -> list[Cell]:
    """Classes such as `price-and-shipping` or `final-price tax` count only where another amount lacks them."""
    plain = [cell for cell in amounts if not _OTHER_AMOUNT.search(_wording(cell))]
    return plain or [
        cell
        for cell in amounts
        if _PRICE.search(_wording(cell))
        and not (cell.label.endswith((":", "：")) and not _PRICE.search(cell.label))
        and not _OTHER_AMOUNT.search(f"{cell.label} {cell.text}")
    ]


def _is_basket(cell: Cell, title: int) -> bool:
    """A shop's header shows what the visitor has bought so far."""
    around = [*cell.wrappers, *islice(cell.wrappers[-1].iterancestors(), 3)] if cell.start < title else []
    small = (element for element in around if cell.survey.outline.extents[element].end <= title)
    return any(_BASKET.search(" ".join([*name_words(element), element.get("href", "")])) for element in small)


def _are_near(one: Cell, other: Cell) -> bool:
    return abs(one.start - other.start) <= 4


def _is_pair(price: Cell, other: Cell) -> bool:
    """Two different amounts side by side, with no word on either."""
    ours, theirs = amounts_of(price.text), amounts_of(other.text)
    is_beside = other.start == price.end and other.wrappers[-1].getparent() is price.wrappers[-1].getparent()
    return is_beside and bool(ours and theirs) and ours != theirs and not (price.label or other.label)


def _amounts(cells: list[Cell]) -> list[Cell]:
    """The innermost cell of each whole amount."""
    found: dict[tuple[int, int], Cell] = {}
    end = 0
    for cell in cells:
        is_part = cell.end <= end and (cell.start, cell.end) not in found
        if cell.form is Form.VALUE and cell.end - cell.start <= 4 and not is_part and _is_amount(cell):
            found[cell.start, cell.end], end = cell, max(end, cell.end * (cell.end - cell.start > 1))
    return sorted(found.values(), key=lambda cell: cell.start)


def _is_amount(cell: Cell) -> bool:
    if is_money(cell.text):
        return True
    is_bare = re.fullmatch(r"\d[\d ,.]*[.,]\d\d", cell.text) and find_amount(cell.text)
    return bool(is_bare and _PRICE.search(_wording(cell)))


def _wording(cell: Cell) -> str:
    """All that the page says of the amount: its label, its own words, and the classes around it."""
    around = [*cell.wrappers, *list(cell.wrappers[-1].iterancestors())[:1]]
    own = (word for element in around[:-1] for word in name_words(element))
    outer = (word for word in name_words(around[-1]) if _PRICE.search(word))
    return " ".join([cell.label, cell.text, *own, *outer])


def _is_former(cell: Cell, amounts: Sequence[Cell]) -> bool:
    """It is struck out, or it is called a list price and a lower amount stands beside it."""
    if is_struck(cell.wrappers[0]):
        return True
    if not names_list_price(_wording(cell)) or (ours := find_amount(cell.text)) is None:
        return False
    beside = (amount for other in amounts if _are_near(cell, other) for amount in amounts_of(other.text))
    return any(amount < min(ours.numeral.readings.values(), default=0) for amount in beside)


def _stated(page: Page) -> frozenset[Decimal]:
    """A reduced product may declare its former price first. Any more are those of related items."""
    prices = [each.text for each in declared(page) if each.name in ("price", "price:amount")]
    return frozenset(amount for text in prices[:2] for amount in amounts_of(text))


def _doubt(cell: Cell, origin: int, stated: frozenset[Decimal]) -> int:
    """The price follows the title, is called so, is not in a sidebar, and is the one that the page declares."""
    distance = cell.start - origin if cell.start >= origin else 3 * (origin - cell.start)
    is_unnamed = not _PRICE.search(_wording(cell))
    faults = is_unnamed + (is_unnamed and _is_labelled(cell)) + (cell.element in cell.survey.outline.sidebars)
    return distance + _REACH // 2 * (faults + 3 * stated.isdisjoint(amounts_of(cell.text)))


def _is_labelled(cell: Cell) -> bool:
    return bool(cell.label or OPENING_LABEL.match(cell.text))


def _look_like_prices(cells: Mapping[int, Cell], regions: int) -> bool:
    """A salary or a film's budget is money too, and has a label that says so. A stray amount has no name at all."""
    unnamed = [cell for cell in cells.values() if not _PRICE.search(_wording(cell))]
    is_usual = 2 * len(cells) > regions or (2 * len(cells) == regions and not unnamed)
    return is_usual and 2 * sum(map(_is_labelled, unnamed)) <= len(cells)


def _finding(sheet: Sheet, name: str, cells: Mapping[int, Cell]) -> Finding | None:
    """A union of paths that between them read the cells, and none of which reads another amount."""
    slots = sorted(sheet.alignment.slots(cells.items(), 1), key=lambda slot: slot.cost - 2 * slot.coverage)
    union: Finding | None = None
    useful = (slot for slot in slots if union is None or slot.cells.keys() - union.values.keys())
    for slot in islice(useful, _TRIED):
        if (found := sheet.finding(name, slot)) is None:
            continue
        rule = found.rule if name == "old_price" else ready_for_sales(found.rule)
        if union is not None:
            rule = replace(union.rule, path=f"{union.rule.path} | {rule.path}")
        wider = sheet.read(rule, cells)
        if _wrong(sheet, wider) <= 0.1 * len(wider.values) and len(wider.values) > len(union.values if union else ()):
            union = wider
        if union is not None and union.rule.path.count(" | ") >= _MAX_PATHS - 1:
            break
    if union is not None and len(union.values) >= MOST * len(cells):
        return union
    # The pointing was uneven, as where a page shows its price in several boxes.
    agreeing = {
        slot: sum(index in cells and cells[index].text == cell.text for index, cell in slot.cells.items())
        for slot in sheet.slots
        if slot.key.form is Form.VALUE and slot.size < _REACH
    }
    ranked = sorted(
        (slot for slot, count in agreeing.items() if 2 * count > len(slot.cells)), key=lambda slot: -agreeing[slot]
    )
    single = sheet.first(name, ranked[:_MAX_PATHS]) if name == "price" else None
    return max(filter(None, (union, single)), key=lambda finding: len(finding.values), default=None)


def _wrong(sheet: Sheet, finding: Finding) -> int:
    """`Sold out` in a price's place does no harm. Nor does a price that every page has among its related items."""
    amounts = {index: value for index, value in finding.values.items() if any(map(str.isdigit, value))}
    return sum(
        value not in finding.cells[index].text if index in finding.cells else sheet.surveys[index].is_data(value)
        for index, value in amounts.items()
    )
