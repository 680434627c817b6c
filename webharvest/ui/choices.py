"""The values that a click or a search on a page may mean, written as an example would give them."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from webharvest.document.labels import column_header, label_of
from webharvest.document.page import Element, Page
from webharvest.document.roles import is_struck
from webharvest.document.state import code_of, state_tree
from webharvest.document.text import HEADINGS, UNSHOWN, one_line, text_of
from webharvest.learning.annotators.cells import is_money
from webharvest.learning.annotators.examples import as_typed
from webharvest.learning.annotators.names import class_names, identifier
from webharvest.ui.frame import elements
from webharvest.values.links import image_address

_FOUND = 40
_LEVELS = 6  # from a value up to its item


class ValueOffer(NamedTuple):
    kind: str
    value: str
    element: int
    name: str
    """For its column."""
    is_repeated: bool = False
    """Whether it stands in one of several like items."""


def at(page: Page, number: int, selected: str = "") -> list[ValueOffer]:
    element = elements(page)[number]
    link, image = _link(element), next(element.iter("img"), None)
    values = {
        "Selected words": as_typed(selected),
        "Text": as_typed(text_of(element)),
        "Image": None if image is None else page.absolute(image_address(image)),
        "Link": link and page.absolute(link),
    }
    is_repeated = _is_repeated(element)
    return [
        ValueOffer(kind, str(value), number, _name(kind, element), is_repeated)
        for kind, value in values.items()
        if value
    ]


def search(page: Page, words: str) -> list[ValueOffer]:
    """Also among what the page holds only for its scripts."""
    found = (
        ValueOffer(kind, value, number, _name(kind, element), _is_repeated(element))
        for number, element in enumerate(elements(page))
        for kind, text in _held(element, page)
        if text and text.strip() and words.casefold() in f"{kind} {(value := str(as_typed(text)))}".casefold()
    )
    return list(islice(found, _FOUND))


def _link(element: Element) -> str | None:
    return next((each.get("href") for each in (element, *element.iterancestors()) if each.tag == "a"), None)


def _name(kind: str, element: Element) -> str:
    if kind not in ("Text", "Selected words"):
        return identifier(kind.removeprefix("Data: "))
    near, label = [element, *islice(element.iterancestors(), 1)], label_of(element)
    wordings = (
        label.text if label and label.marked else column_header(element),
        ("old_price" if is_struck(element) else "price") * is_money(text_of(element)),
        "title" * any(each.tag in HEADINGS for each in near),
        *(name for each in near for name in (each.get("itemprop", ""), *class_names(each))),
    )
    return next(filter(None, map(identifier, wordings)), "")


def _is_repeated(element: Element) -> bool:
    path = "."
    for item in islice((element, *element.iterancestors()), _LEVELS):
        if not str(item.tag).isalnum():
            break
        siblings = (*item.itersiblings(item.tag), *item.itersiblings(item.tag, preceding=True))
        if path != "." and sum(each.find(path) is not None for each in siblings) > 1:
            return True
        path = f"{item.tag}/{path}"
    return False


def _held(element: Element, page: Page) -> Iterator[tuple[str, str | None]]:
    if element.tag == "script":
        tree = state_tree(code_of(element))
        for leaf in () if tree is None else tree.iter():
            yield f"Data: {leaf.get('class') or leaf.tag}", leaf.text
    elif element.tag == "meta":
        yield f"Data: {element.get('property') or element.get('name') or 'meta'}", element.get("content")
    elif element.tag == "img":
        yield "Image", page.absolute(image_address(element))
    elif element.tag not in UNSHOWN:
        if one_line("".join([element.text or "", *(child.tail or "" for child in element)])):
            yield "Text", text_of(element)
        if element.tag == "a" and element.get("href"):
            yield "Link", page.absolute(element.get("href", ""))
