"""A page reduced to what clustering compares: one string for each layer of its tree.

`tag_layers` gives the strings of Li, Zeng and Zhou (2010). `outline` gives ours, which leave out what an author or a
query decides (how many rows, which markup inside an article) and keep what the template does.
"""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from math import isqrt
from typing import NamedTuple, TypeAlias

from lxml import etree

from webharvest.document.page import Element

Layers: TypeAlias = tuple[str, ...]
"""One character, a symbol, stands for each node. The first string is the layer below the root."""

MAX_SYMBOLS = 2000  # in a layer: an edit distance costs the product of two lengths

_UNSHOWN = frozenset({"script", "style", "noscript", "template", "link", "meta", "br", "svg"})
_TITLES = frozenset({"h1", "h2", "h3", "h4"})
_WHOLE = frozenset({"nav", "footer", "select", "p", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"})
_ITEMS_READ = 3  # of a list: the rest repeat them
_NEVER_ITEMS = frozenset({("div", None), ("p", None), ("br", None)})
_PARAGRAPH = 100  # bytes of text that only an author would write
_BODY_NAME = re.compile(r"\s*([^\s\d]*)")


class Text(NamedTuple):
    """All the text that a page has under one symbol."""

    symbol: str
    digest: int
    weight: int


@dataclass(frozen=True)
class Signature:
    layers: Layers
    texts: tuple[Text, ...] = ()
    shape: str = ""
    """That of the page's address."""

    @property
    def key(self) -> tuple[Layers, str]:
        return self.layers, self.shape


def tag_layers(root: Element, depth: int) -> Signature:
    """Each node is the symbol of its tag."""
    layers = []
    nodes = [root]
    for _ in range(depth):
        nodes = [child for node in nodes for child in node][:MAX_SYMBOLS]
        layers.append("".join(_symbol("", node.tag) for node in nodes))
    return Signature(tuple(layers))


def outline(root: Element, depth: int) -> Signature:
    """Each node is the symbol of its path of tags, a layer holds a symbol once, and prose is not entered."""
    layers = []
    texts: defaultdict[str, list[bytes]] = defaultdict(list)
    nodes = [(_symbol("", child.tag), child) for child in root]
    for layer in range(depth):
        layers.append("".join(dict.fromkeys(symbol for symbol, _ in nodes)))
        below = []
        for symbol, node in nodes:
            text, children = _open(node, may_be_prose=layer > 0)
            if text:
                texts[symbol].append(text)
            for tag, child in children:
                below.append((_symbol(symbol, tag), child))
        nodes = below[:MAX_SYMBOLS]
    layers[0] += _body_name(root)
    return Signature(tuple(layers), tuple(_digest(symbol, b"\0".join(parts)) for symbol, parts in texts.items()))


def _open(node: Element, may_be_prose: bool) -> tuple[bytes, list[tuple[str, Element]]]:
    """The node's own text and its children by tag. Prose is all text and has no children."""
    size = len(node)
    if not size:
        return (node.text or "").strip().encode(), []
    if node.tag in _WHOLE:
        return _all_text(node), []
    own = node.text or ""
    children = []
    has_paragraph = has_title = False
    for child in _distinct(node) if size > _ITEMS_READ else node:
        own += child.tail or ""
        tag = child.tag
        if tag == "p":
            has_paragraph = has_paragraph or (not child.get("class") and len(_all_text(child)) >= _PARAGRAPH)
        elif tag in _TITLES:
            has_title = has_title or tag == "h1" or _is_link(child)
        if tag not in _UNSHOWN:
            children.append((tag, child))
    text = " ".join(own.split()).encode()
    # What stands beside a written paragraph was written too, unless a page's or a teaser's title is there.
    if may_be_prose and not has_title and (has_paragraph or len(text) >= 2 * _PARAGRAPH):
        return _all_text(node), []
    return text, children


def _distinct(node: Element) -> list[Element]:
    """The children, less the later items of a list, which are alike in tag and class."""
    kinds: dict[tuple[str, str | None], int] = {}
    children = []
    for child in node:
        kind = child.tag, child.get("class")
        kinds[kind] = count = kinds.get(kind, 0) + 1
        if count <= _ITEMS_READ or kind in _NEVER_ITEMS:
            children.append(child)
    return children


def _is_link(heading: Element) -> bool:
    return len(heading) > 0 and not heading[0].get("href", "#").startswith("#")


def _all_text(node: Element) -> bytes:
    return etree.tostring(node, method="text", encoding="utf-8", with_tail=False).strip()


def _body_name(root: Element) -> str:
    """Most site builders name the template in the body's first class, as in `product-product-42`."""
    body = root.find("body")
    match = None if body is None else _BODY_NAME.match(body.get("class", ""))
    return _symbol(".", match[1].rstrip("-_")) if match and match[1] else ""


def _digest(symbol: str, text: bytes) -> Text:
    # By the root of its length, an article outweighs its date but does not drown it.
    return Text(symbol, zlib.crc32(text) & 0xFFFFFF, isqrt(len(text)))


@lru_cache(maxsize=2**15)
def _symbol(parent: str, tag: str) -> str:
    """One of the million characters above the basic plane, the same in every process."""
    return chr(0x10000 + zlib.crc32(f"{parent}{tag}".encode()) % 0xFFFFD)
