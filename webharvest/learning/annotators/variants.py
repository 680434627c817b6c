"""A product's variants: an array in its page's data, a table of them, the options of a menu, or radio buttons."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from webharvest.document.amounts import shown_amount
from webharvest.document.labels import column_header, text_nodes
from webharvest.document.page import Element, Page
from webharvest.document.roles import (
    below_body,
    is_boilerplate,
    is_former,
    is_named,
    is_related,
    is_side_amount,
    wording,
)
from webharvest.document.text import line_of, one_line, text_of
from webharvest.document.vocabulary import names
from webharvest.learning.annotation import Region
from webharvest.learning.annotators.messages import FoundChildren
from webharvest.learning.annotators.names import identifier
from webharvest.learning.markup.steps import classes_of, is_generated
from webharvest.learning.markup.structured import Leaf
from webharvest.learning.teaching import Typed
from webharvest.values.money import find_amount
from webharvest.values.numbers import numbers_in

_Variant = dict[str, Typed]

_KEYS = {
    "name": re.compile(r"(?:public_?)?title|name|label|option", re.IGNORECASE),
    "sku": re.compile("sku", re.IGNORECASE),
    "price": re.compile(r"(?:display_?)?price(?:\.(?:amount|value))?|offers\.price", re.IGNORECASE),
    "stock": re.compile(r"stock|(?:inventory_?)?quantity(?:_?available)?|inventory", re.IGNORECASE),
}
_ATTRIBUTE = re.compile(r"attributes\.(?:attribute_(?:pa_)?)?(.+)|(size|colou?r)", re.IGNORECASE)
_ROWS = ("article", "div", "label", "li")
_PRICED_OPTION = re.compile(r"(.+?)\s*(?:\(([^()]+)\)|\s[-–—]\s([^-–—()]+)(?:\([^()\d]+\))?)")


def variants(pages: Sequence[Page]) -> Iterator[FoundChildren]:
    """From each source, the fullest first."""
    for source in (_in_data, _in_rows, _in_menu, _in_buttons):
        by_place: dict[object, dict[Page, list[_Variant]]] = defaultdict(dict)
        for page in pages:
            for place, found in source(page):
                if len({tuple(each.values()) for each in found}) == len(found):
                    by_place[place].setdefault(page, found)
        plain = (on for on in by_place.values() if max(map(len, on.values())) > 1)
        if on := max(plain, key=lambda on: sum(len(found[0]) for found in on.values()), default=None):
            yield FoundChildren("variants", on)


def _in_data(page: Page) -> Iterator[tuple[object, list[_Variant]]]:
    shown = text_of(page.root)
    for _, attribute, leaves in Region.of(page).contents.leaves:
        arrays: dict[tuple[str | int, ...], dict[int, list[Leaf]]] = defaultdict(lambda: defaultdict(list))
        for leaf in leaves:
            steps = (attribute, *leaf.places)
            for depth, step in enumerate(steps):
                if isinstance(step, int) and names("variants").search(str(steps[depth - 1])):
                    arrays[steps[:depth]][step].append(leaf)
                    break
        kinds = {
            steps: tuple(step for step in steps if isinstance(step, str) and not is_generated(step)) for steps in arrays
        }
        for steps, items in arrays.items():
            found = [_keyed(item, len(steps)) for item in items.values()]
            # Where several records have such an array, they are a list or a cache of other products.
            is_own = list(kinds.values()).count(kinds[steps]) == 1 and not names("related").search(str(steps))
            if is_own and all("price" in each and len(each) > 1 for each in found):
                yield kinds[steps], _as_shown(found, shown)


def _keyed(leaves: Iterable[Leaf], depth: int) -> _Variant:
    found: _Variant = {}
    for leaf in (leaf for leaf in leaves if leaf.text):
        key = ".".join(map(str, leaf.places[depth:])).removeprefix("node.")
        attribute = _ATTRIBUTE.fullmatch(key)
        name = identifier(attribute[1] or attribute[2]) if attribute else ""
        if name := name or next((name for name, pattern in _KEYS.items() if pattern.fullmatch(key)), ""):
            found.setdefault(name, leaf.text)
    return found


def _as_shown(found: list[_Variant], shown: str) -> list[_Variant]:
    """Data may count cents, which only the price on the page can tell."""
    if not all(str(each["price"]).isdecimal() for each in found):
        return found
    numbers = _numbers_of(shown)
    in_cents = [each | {"price": Decimal(str(each["price"])) / 100} for each in found]
    return max(found, in_cents, key=lambda some: sum(Decimal(str(each["price"])) in numbers for each in some))


def _in_rows(page: Page) -> Iterator[tuple[object, list[_Variant]]]:
    """Rows with a price each, which are called variants, are headed by a size or the like, or are ordered by number."""
    for holder in page.root.iter("table", "tbody", "ul", "ol", "div", "fieldset", "form", "section"):
        rows = [row for row in holder if row.tag in _ROWS or row.find("td") is not None]
        if len({row.tag for row in rows}) != 1:
            continue
        said = " ".join([*map(wording, below_body(rows[0], 2)), *map(column_header, rows[0].findall("td")[:3])])
        are_choices = names("variants", "choice").search(said) or _are_ordered(rows)
        if are_choices and _is_own(holder) and holder.find(".//h1") is None:
            found = list(map(_cells, rows))
            priced = [each for each in found if "price" in each and len(each) > 1]  # one may be sold out
            if 2 * len(priced) > len(found) and all(found) and holder.find(".//a/img") is None:
                yield (holder.tag, *(name for name in priced[0] if name != "old_price")), found


def _are_ordered(rows: Sequence[Element]) -> bool:
    """One that is sold out has no field for the quantity."""
    has_quantity = any(box.get("type") == "number" for row in rows for box in row.iter("input"))
    return has_quantity and rows[0].get("class") is not None and len({tuple(classes_of(row)[:2]) for row in rows}) == 1


def _cells(row: Element) -> _Variant:
    found: _Variant = {}
    cells = row.findall("td") or [each for each in row.iterdescendants() if (each.text or "").strip()]
    for cell in (cell for cell in cells if cell.tag != "button" and cell.find(".//button") is None):
        text, amount = line_of(cell), shown_amount(cell)
        if amount and is_side_amount(cell):
            continue
        if amount and amount.is_bare and (money := find_amount(text)) and money.currencies:
            name = "old_price" if is_former(cell) else "price"
        else:
            known = (name for name in ("sku", "stock") if is_named(cell, name))
            choice = names("choice").search(wording(cell))
            name = identifier(column_header(cell)) or next(known, identifier(choice[0]) if choice else "name")
        if text:
            found.setdefault(name, text)
    if row.tag == "label" and (own := one_line("".join(text_nodes(row)))):  # beside its radio button
        found.setdefault("name", own)
    return found


def _in_menu(page: Page) -> Iterator[tuple[object, list[_Variant]]]:
    """Only prices tell variants from a filter. Of two menus, such as size and colour, neither lists them."""
    menus = [menu for menu in page.root.iter("select") if _is_own(menu) and _is_for_variants(menu)]
    options = [option for option in menus[0].iter("option") if option.get("value") != ""] if len(menus) == 1 else []
    found = [_option(one_line(option.text or "")) for option in options]
    if all(len(each) == 1 for each in found) and (prices := _declared_prices(options, page)):
        found = [each | {"price": price} for each, price in zip(found, prices, strict=True)]
    # A first option with neither a price nor a number may only ask for a choice.
    if any(len(each) > 1 for each in found) and (
        len(found[0]) > 1 or options[0].get("value", "").lstrip("0").isdigit()
    ):
        yield "menu", found


def _in_buttons(page: Page) -> Iterator[tuple[object, list[_Variant]]]:
    """Radio buttons are a menu that is spread out."""
    labels = {label.get("for"): label for label in page.root.iterfind(".//label[@for]")}
    groups = defaultdict(list)
    for button in page.root.iterfind(".//input[@type='radio']"):
        label = next(button.iterancestors("label"), labels.get(button.get("id")))
        if label is not None and _is_own(button) and _is_for_variants(button):
            groups[button.get("name")].append(label)
    for group in groups.values() if len(groups) == 1 else ():
        found = [max(_option(line_of(label)), _cells(label), key=len) for label in group]
        if any(len(each) > 1 for each in found):
            yield "buttons", found


def _declared_prices(options: Sequence[Element], page: Page) -> list[str]:
    """Unless the page shows one of them, they may be surcharges, or count cents."""
    prices = [option.get("data-price", "") for option in options]
    if not prices or not all(re.fullmatch(r"[1-9]\d*\.\d\d?", price) for price in prices):
        return []
    return [] if _numbers_of(text_of(page.root)).isdisjoint(map(Decimal, prices)) else prices


def _numbers_of(text: str) -> set[Decimal]:
    return {number for *_, readings in numbers_in(text) for number in readings}


def _is_for_variants(menu: Element) -> bool:
    said = f"{menu.get('name', '')} {wording(menu)}"
    return bool(names("variants", "choice").search(said)) and not re.search("page|sort|q(?:uanti)?ty", said, re.I)


def _option(text: str) -> _Variant:
    """`Large (+$4.80)` costs that much more, and `Large - $24.80` that much."""
    parts = _PRICED_OPTION.fullmatch(text)
    amount = parts and (parts[2] or parts[3])
    if not (parts and amount and (money := find_amount(amount)) and money.currencies):
        return {"name": text}
    return {"name": parts[1], "extra_price" if amount[0] in "+-" else "price": amount.lstrip("+")}


def _is_own(element: Element) -> bool:
    return not is_related(element) and not is_boilerplate(element)
