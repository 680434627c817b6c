"""The words that a page puts before a value to say what it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile

from webharvest.document.grid import covering
from webharvest.document.page import Element
from webharvest.document.text import UNSHOWN, Node, holder, one_line, outwards, text_of
from webharvest.document.vocabulary import names

MAX_LABEL = 40

_REACH = 4  # ancestors
_MAX_HEADER_ROWS = 3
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
    """The headings of the table column in which a node stands, from the top down. Empty if it has none."""
    cell = next((above for above in outwards(node) if _is_cell(above)), None)
    row = None if cell is None else cell.getparent()
    table = None if row is None else next((above for above in row.iterancestors() if _is_table(above)), None)
    if cell is None or row is None or table is None:
        return ""
    tops = _header_rows(table)
    if not tops or row in tops:
        return ""
    if row.tag != "tr":
        return one_line(text_of(tops[0][row.index(cell)])) if len(tops[0]) == len(row) else ""
    # A row that is wider or narrower than the headings has other columns.
    ours = covering(row)
    headings = [cells for cells in map(covering, tops) if len(cells) == len(ours) and len(set(cells)) > 1]
    above = (cells[ours.index(cell)] for cells in headings if cell in ours)
    return one_line(" ".join(map(text_of, dict.fromkeys(above))))


def label_above(node: Node) -> str:
    """The header of a table that has one row of values, and so is about one record."""
    table = next((above for above in outwards(node, _REACH) if above.tag == "table"), None)
    has_one_row = table is not None and len(list(islice(table.iter("tr"), 3))) == 2
    return column_header(node) if has_one_row else ""


def _is_cell(element: Element) -> bool:
    return element.tag in ("td", "th") or element.get("role") in ("cell", "gridcell", "rowheader")


def _is_table(element: Element) -> bool:
    return element.tag == "table" or element.get("role") in ("table", "grid")


@lru_cache(maxsize=4)
def _header_rows(table: Element) -> list[Element]:
    rows = (row for row in table.iter() if row.tag == "tr" or row.get("role") == "row")
    return list(takewhile(_is_header_row, islice(rows, _MAX_HEADER_ROWS)))


def _is_header_row(row: Element) -> bool:
    if row.tag != "tr":
        return any(cell.get("role") == "columnheader" for cell in row)
    is_bold = len(row) > 2 and all(len(cell) == 1 and cell[0].tag in ("b", "strong") for cell in row)
    is_first = row.getprevious() is None
    return row.find("td") is None or next(row.iterancestors("thead"), None) is not None or (is_bold and is_first)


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
