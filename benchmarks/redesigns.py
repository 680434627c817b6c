"""Ways to redesign a page. Each depends on names and structure alone, so all of a template's pages change alike."""

import copy
import re
import zlib
from collections.abc import Iterator

from lxml import etree

from webharvest.document.page import Element

_OTHER_TAGS = {"div": "section", "span": "small", "h1": "h2", "h2": "h3", "p": "div", "ul": "ol", "article": "div"}
_BLOCKS = ("div", "article", "section", "header", "footer", "aside", "main", "nav")


def rename(root: Element) -> None:
    for element in root.iter():
        for attribute in ("class", "id"):
            if names := element.get(attribute):
                element.set(attribute, " ".join(f"c{zlib.crc32(name.encode()):x}" for name in names.split()))


def wrap(root: Element) -> None:
    for element in list(root.iter(*_BLOCKS, "h1")):
        if _chance(element, 2) or element.tag == "h1":
            wrapper = etree.Element("div", {"class": "wrap"})
            element.addprevious(wrapper)
            wrapper.tail, element.tail = element.tail, None
            wrapper.append(element)


def retag(root: Element) -> None:
    for element in root.iter(*_OTHER_TAGS):
        element.tag = _OTHER_TAGS[str(element.tag)]


def move(root: Element) -> None:
    """Where a container has a few blocks of different kinds, its first goes last."""
    for parent in list(root.iter("body", *_BLOCKS)):
        blocks = [child for child in parent if child.tag in _BLOCKS]
        if 2 <= len(blocks) <= 5 and len({(block.tag, block.get("class")) for block in blocks}) == len(blocks):
            blocks[-1].addnext(blocks[0])


def add_decoy(root: Element, price: float) -> None:
    """A price by instalments, in the real price's own markup, just before it."""
    heading = next(root.iter("h1"), root)
    later = heading.xpath("following::*[not(self::script)] | descendant::*[not(self::script)]")
    holder = next((element for element in later if _amount(price).search("".join(_own_texts(element)))), None)
    if holder is not None:
        decoy = copy.deepcopy(holder)
        decoy.tail = " a month, or "
        reword(decoy, _amount(price), f"{price / 3:,.2f}")
        holder.addprevious(decoy)


def reprice(root: Element, old: float, new: float) -> None:
    reword(root, _amount(old), f"{new:,.2f}")


def reword(root: Element, old: re.Pattern[str], new: str) -> None:
    """In the text that a reader sees. Attributes and scripts keep the old value, as a stale cache would leave them."""
    for element in root.iter():
        if element.text and element.tag != "script" and old.search(element.text):
            element.text = old.sub(lambda _: new, element.text)
        if element.tail and element is not root and old.search(element.tail):
            element.tail = old.sub(lambda _: new, element.tail)


def _amount(price: float) -> re.Pattern[str]:
    return re.compile(rf"(?<![\d,.]){re.escape(f'{price:,.2f}')}(?!\d)")


def _own_texts(element: Element) -> Iterator[str]:
    return filter(None, (element.text, *(child.tail for child in element)))


def _chance(element: Element, one_in: int) -> bool:
    return zlib.crc32(f"{element.tag} {element.get('class', '').partition(' ')[0]}".encode()) % one_in == 0
