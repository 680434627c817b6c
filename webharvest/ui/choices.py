"""The values that a click or a search on a page may mean, written as an example would give them."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from webharvest.document.page import Element, Page
from webharvest.document.state import code_of, state_tree
from webharvest.document.text import UNSHOWN, one_line, text_of
from webharvest.learning.annotators.examples import as_typed
from webharvest.ui.frame import elements
from webharvest.values.links import image_address

_FOUND = 40


class Offer(NamedTuple):
    kind: str
    value: str
    element: int


def at(page: Page, number: int, selected: str = "") -> list[Offer]:
    element = elements(page)[number]
    link, image = _link(element), next(element.iter("img"), None)
    values = {
        "Selected words": as_typed(selected),
        "Text": as_typed(text_of(element)),
        "Image": None if image is None else page.absolute(image_address(image)),
        "Link": link and page.absolute(link),
    }
    return [Offer(kind, str(value), number) for kind, value in values.items() if value]


def search(page: Page, words: str) -> list[Offer]:
    """Also among what the page holds only for its scripts."""
    found = (offer for offer in _all(page) if words.casefold() in f"{offer.kind} {offer.value}".casefold())
    return list(islice(found, _FOUND))


def _link(element: Element) -> str | None:
    return next((each.get("href") for each in (element, *element.iterancestors()) if each.tag == "a"), None)


def _all(page: Page) -> Iterator[Offer]:
    for number, element in enumerate(elements(page)):
        for kind, text in _held(element, page):
            if text and text.strip():
                yield Offer(kind, str(as_typed(text)), number)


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
