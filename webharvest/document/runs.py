"""Siblings that belong together and have no box: the paragraphs under a byline, or the definitions of a term."""

from itertools import filterfalse, takewhile

from webharvest.document.page import Element
from webharvest.document.text import RUNNING_TEXT, text_of


def run_from(first: Element, byline: Element, *, upward: bool = False) -> list[Element]:
    """With its like that follow at once, or that come just before it, as far as the like of their own byline."""
    tags, classes = RUNNING_TEXT if first.tag == "p" else (first.tag,), first.get("class", "").split()

    def is_insert(part: Element) -> bool:
        return part.tag == "figure" or (first.tag == "p" and part.tag == "div" and not text_of(part))

    def goes_on(part: Element) -> bool:
        is_alike = not part.get("class") or not set(part.get("class", "").split()).isdisjoint(classes)
        return ((part.tag in tags and is_alike) or is_insert(part)) and not is_built_like(part, byline)

    return [first, *filterfalse(is_insert, takewhile(goes_on, first.itersiblings("*", preceding=upward)))]


def is_built_like(one: Element, other: Element) -> bool:
    def build(element: Element) -> tuple[object, ...]:
        return element.tag, element.get("class", "").split()[:1], len(element) and (element[0].tag, opens_bare(element))

    return build(one) == build(other)


def opens_bare(element: Element) -> bool:
    """With words of its own, and not with those of a link or of bold type."""
    return bool((element.text or "").strip())
