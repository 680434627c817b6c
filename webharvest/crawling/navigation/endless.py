"""Lists that grow as the reader scrolls. They have no control, but their page may tell that there is more."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from lxml import etree

from webharvest.document.labels import text_nodes
from webharvest.document.page import Element, Page
from webharvest.document.text import UNSHOWN, line_of, outwards
from webharvest.document.vocabulary import words
from webharvest.rules.sources import without_escapes
from webharvest.shapes import PAGE_NUMBER

_PAGING_ATTRIBUTE = re.compile(
    r"(data-(?:(?:total|max|num|last)[a-z_-]{0,5}pages?|page-?count|(next-?page(?:-?url)?)))=", re.ASCII
)
_NEXT_IN_SCRIPT = re.compile(r"""ext(?<=[nN]ext)\w{0,12}["']?\s?[:=]\s?["']((?:https?:|\\?/|\?)[^"'\s]{1,500})["']""")
_ADDRESS = re.compile("[/?]")
_SPAN = re.compile(r"(?<![\d.,])(\d{1,7})\s*(?:[-–—]|\sto\s)\s*(\d{1,7})\s+(\w+)\s+(\d[\d,.]{0,9})")
_END_OF_SPAN = re.compile(r"[0-9]\s+(\w{1,3})\s+(?=[0-9])")  # much quicker to rule out
_LINE = 15  # words
_REACH = 2  # ancestors


def sign_of_more(page: Page) -> Element | None:
    """A box that counts the list's pages or names the next, a script that names it, or a line like "1–20 of 75"."""
    scripts = filter(address_in, page.root.iter("script"))
    return next(chain(_boxes(page), scripts, _lines(page.root)), None)


def named_next(sign: Element) -> list[str]:
    """The next page's address, if the sign has it."""
    held = (str(value).strip() for name, value in sign.items() if re.match("data-next", str(name)))
    return [without_escapes(each) for each in (address_in(sign) or "", *held) if _ADDRESS.search(each)]


def address_in(script: Element) -> str | None:
    """The numbered page that a script calls the next, as it is written there."""
    named = _NEXT_IN_SCRIPT.findall(script.text or "") if script.tag == "script" else ()
    return next((address for address in named if PAGE_NUMBER.search(without_escapes(address))), None)


def _boxes(page: Page) -> Iterator[Element]:
    number = int(found[1]) if (found := PAGE_NUMBER.search(page.name)) else 1
    for name, is_next in dict(_PAGING_ATTRIBUTE.findall(page.html)).items():
        for box in page.root.iterfind(f".//*[@{name}]"):
            value = box.get(name, "").strip()
            if int(value[:9]) > number if value.isdecimal() else is_next and _ADDRESS.search(value):
                yield box


def _lines(root: Element) -> Iterator[Element]:
    """The short lines with a span that ends before the total, found from the word between the two."""
    if not any(map(words("out_of").fullmatch, _END_OF_SPAN.findall(etree.tostring(root, method="text", encoding=str)))):
        return
    for box in root.iter("*"):
        if any(map(words("out_of").search, text_nodes(box))):
            near = takewhile(_is_short, outwards(box, _REACH))
            lines = (line for line in near if _has_more(line_of(line)))
            yield from (line for line in islice(lines, 1) if UNSHOWN.isdisjoint(each.tag for each in outwards(box)))


def _is_short(box: Element) -> bool:
    said = (word for text in box.itertext() for word in str(text).split(maxsplit=_LINE))
    return next(islice(said, _LINE, None), None) is None


def _has_more(line: str) -> bool:
    return any(
        words("out_of").fullmatch(word) and 0 < int(first) < int(last) < int(re.sub(r"\D", "", total))
        for first, last, word, total in _SPAN.findall(line)
    )
