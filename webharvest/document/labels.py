"""The words that a page puts before a value to say what it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from webharvest.document.page import Element
from webharvest.document.text import UNSHOWN, Node, holder, one_line
from webharvest.document.vocabulary import names

MAX_LABEL = 40

_REACH = 4  # ancestors
_MAX_GAP = 12  # siblings
_LABELLING_TAGS = frozenset({"th", "dt", "label"})
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True)
class Label:
    """It may be no more than a neighbour's value, unless it is `marked` or other pages repeat it."""

    text: str
    node: Node
    """The label's element, or its text node where it has no element of its own."""
    before: Node
    """The sibling of `node` that is the value or holds it."""
    marked: bool
    """The page marks it as a label, by a colon, a tag or a class."""

    @property
    def element(self) -> Element | None:
        return None if isinstance(self.node, str) else self.node


def label_of(node: Node, longest: int = MAX_LABEL) -> Label | None:
    """The short text that comes last before an element or a text node."""
    for inner in islice(_outwards(node), _REACH):
        colon = False
        for sibling in islice(_siblings_before(inner), _MAX_GAP):
            text = _short_text(sibling, longest)
            if text is None or (not _LETTER.search(text) and any(map(str.isdigit, text))):
                return None
            if _LETTER.search(text):
                return Label(text, sibling, inner, colon or _is_marked(sibling, text))
            colon = colon or text in (":", "：")
    return None


def column_header(node: Node) -> str:
    """The heading of the table column in which a node stands, if its table has a row of headings."""
    element = holder(node)
    cell = element if element is None or element.tag == "td" else next(element.iterancestors("td"), None)
    row = None if cell is None else cell.getparent()
    table = None if row is None else next(row.iterancestors("table"), None)
    top = None if table is None else next(table.iter("tr"), None)
    if cell is None or row is None or top is None or top is row or len(top) != len(row):
        return ""
    is_header = top.find("td") is None or next(top.iterancestors("thead"), None) is not None
    return one_line("".join(map(str, top[row.index(cell)].itertext()))) if is_header else ""


def text_nodes(element: Element) -> list[str]:
    """The element's own text nodes, blank ones too. Each knows its place in the tree."""
    return element.xpath("text()")  # type: ignore[return-value]


def _outwards(node: Node) -> Iterator[Node]:
    yield node
    element = holder(node)
    if element is not None:
        if element is not node:
            yield element
        yield from element.iterancestors()


def _siblings_before(node: Node) -> Iterator[Node]:
    if isinstance(node, str):
        if not getattr(node, "is_tail", False):
            return
        node = node.getparent()  # type: ignore[attr-defined]
        yield node
    assert not isinstance(node, str)
    parent = node.getparent()
    for sibling in node.itersiblings(preceding=True):
        if sibling.tail and not sibling.tail.isspace():
            yield from sibling.xpath("following-sibling::node()[1]")  # type: ignore[misc]
        yield sibling
    if parent is not None and parent.text and not parent.text.isspace():
        yield from parent.xpath("node()[1]")  # type: ignore[misc]


def _short_text(node: Node, longest: int) -> str | None:
    """None if it is too long for a label. A large element is not read to its end."""
    if not isinstance(node, str) and node.tag in UNSHOWN:
        return ""
    text = ""
    for piece in [node] if isinstance(node, str) else node.itertext():
        text += str(piece)
        if len(one_line(text)) > longest:
            return None
    return one_line(text)


def _is_marked(node: Node, text: str) -> bool:
    if text.endswith((":", "：")):
        return True
    if isinstance(node, str):
        return False
    is_first_of_two = node.tag == "td" and node.getprevious() is None and len(list(node.itersiblings())) == 1
    return is_first_of_two or node.tag in _LABELLING_TAGS or bool(names("label").search(node.get("class", "")))
