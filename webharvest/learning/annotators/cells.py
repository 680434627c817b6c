"""The parts of one region that may each be a field's value."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import chain, islice, takewhile
from statistics import median
from typing import TypeAlias

from webharvest.document.labels import label_above, label_of, text_nodes
from webharvest.document.page import Element
from webharvest.document.roles import any_named, is_named
from webharvest.document.text import BLOCKS, Node, holder, one_line, outwards, text_of
from webharvest.document.tree import neighbours_of
from webharvest.learning.annotation import Location
from webharvest.learning.annotators.outline import PROSE, Outline, Piece, length
from webharvest.learning.markup.destinations import leads_home
from webharvest.learning.markup.steps import classes_of
from webharvest.rules.xpath import select
from webharvest.values.money import find_amount

EMPHASIS = frozenset("b bdi br em font i mark nobr rb rp rt ruby strong sub sup u wbr".split())
CONTROLS = ("a", "button", "form", "label", "select")
"""Their words name no value."""

_OPENING_LABEL = re.compile(r"[^\W\d_][^:：.,!?]{0,28}(?::(?=\s)|：|(?<=[^\x00-\x7f]):)(?=.*\w)")
_INNER_LABEL = re.compile(r"(?<=\s)[^\W\d_]{2,20}(?::(?=\s|$)|：)")
_SEPARATORS = " :：|·•,;>»›/–—(\n"
_MAX_PARTS = 12
_MAX_ITEMS = 30
_MAX_ITEM = 60

Dress: TypeAlias = tuple[tuple[str, ...], ...]


class Form(Enum):
    VALUE = auto()
    CONTAINER = auto()
    """It holds several values. Only a title or a body is taken whole."""
    ITEMS = auto()
    """Like values, such as tags."""


@dataclass(frozen=True, eq=False)
class Cell:
    """`start` and `end` are its range of pieces, which is all that two cells need to tell that they overlap."""

    outline: Outline
    nodes: Sequence[Node]
    start: int
    end: int
    form: Form
    anchor: Element
    """The element itself, the one around the text node or the items, or the `br` after a bare text."""

    @cached_property
    def text(self) -> str:
        if self.end - self.start == 1:
            return self.outline.pieces[self.start].text
        return ", ".join(one_line(node if isinstance(node, str) else text_of(node)) for node in self.nodes)

    @property
    def size(self) -> int:
        return self.outline.data_between(self.start, self.end)

    @property
    def is_own(self) -> bool:
        """A box that holds nothing but a pager is no more the record's than the pager is."""
        return self.anchor not in self.outline.foreign and self.wrappers[0] not in self.outline.foreign

    @cached_property
    def wrappers(self) -> list[Element]:
        """The elements that hold this text and no other, the innermost first; or else the one that holds it."""
        innermost, extents = self.outline.pieces[self.start].holder, self.outline.extents
        line = takewhile(extents.__contains__, chain([innermost], innermost.iterancestors()))
        within = takewhile(lambda above: extents[above].end - extents[above].start <= self.end - self.start, line)
        return [above for above in within if extents[above][:2] == (self.start, self.end)] or [self.anchor]

    @cached_property
    def around(self) -> list[Element]:
        """Its wrappers, and the next few elements outwards that hold little else."""
        above = filter(self.outline.extents.__contains__, islice(self.wrappers[-1].iterancestors(), 3))
        small = (element for element in above if self.outline.count(element) <= self.end - self.start + 5)
        return [*self.wrappers, *small]

    @cached_property
    def label(self) -> str:
        """The words before the cell that say what it is, if there are any."""
        if self.form is Form.VALUE and self.outline.region.is_page and (above := label_above(self.nodes[0])):
            return above
        if self.form is Form.CONTAINER or self.start == 0 or (label := label_of(self.nodes[0])) is None:
            return ""
        outline, home = self.outline, holder(label.node)
        if home not in outline.extents or home.tag in CONTROLS or any(e.tag in ("th", "dt") for e in self.wrappers):
            return ""
        is_row = home.getparent() is outline.region.element and home.tag == "td"
        if is_row or (home.tag == "th" and not outline.region.is_page and outline.is_data(label.text)):
            return ""  # the first cell of a row that is a record is one of its values
        if is_money(label.text, words=4):
            return ""  # a remark on the amount before, such as shops write for screen readers
        if label.marked:
            # In `2024-03-04 Source:` another field comes before the label.
            inner = _INNER_LABEL.findall(label.text) if label.text[0].isdigit() else None
            return inner[-1] if inner else label.text
        # Unmarked words are a label only where they and the value make a line of their own.
        pair = home if label.element is None else home.getparent()
        start, end = outline.extents.get(pair, (0, 0))[:2]  # type: ignore[arg-type]
        is_pair = self.start - start <= 3 and 0 <= end - self.end <= 2 and outline.pieces[start].text in label.text
        is_heading = pair is not None and len(pair) == 2 and (pair.tag == "tr" or _is_among_labelled(outline, pair))
        is_caption = not outline.data_between(start, self.start) and outline.pieces[start].holder.tag not in CONTROLS
        return label.text if is_pair and (is_heading or is_caption) else ""

    @cached_property
    def own_label(self) -> str:
        """The label with which its own text opens, as in `ISBN: 123`."""
        is_line = self.form is Form.VALUE and self.end - self.start <= _MAX_PARTS
        return match[0] if is_line and (match := _OPENING_LABEL.match(self.text)) else ""

    @cached_property
    def whole(self) -> "Mention":
        """A bare text may open with the colon of the label before it, and end in the bracket of the link after it."""
        if isinstance(node := self.nodes[0], str):
            line, home = one_line(node), self.outline.pieces[self.start].holder
            start, end = len(line) - len(self.text.lstrip(":： ")), len(line.rstrip(" <(["))
            return Mention((Location(home, "text", line, start, end, True, node),), self)
        locations = (Location.of(node) for node in self.nodes if not isinstance(node, str))
        return Mention(tuple(locations), self, many=self.form is Form.ITEMS)

    def parts(self, among: Container[str] | None = None) -> list["Mention"]:
        """`4 May | Author: Ann Source: Post` has three, each named by its label. `among` are the labels that count."""
        text = self.whole.text
        if self.form is not Form.VALUE or "\n" in text:
            return [self.whole]
        opening = _OPENING_LABEL.match(text)
        labels = [*filter(None, [opening]), *_INNER_LABEL.finditer(text, opening.end() if opening else 0)]
        labels = [label for label in labels if among is None or label[0] in among]
        starts = [("", 0), *((label[0], label.end()) for label in labels)]
        ends = [*(label.start() for label in labels), len(text)]
        found = (
            replace(self.whole.cut(start, end), name=name) for (name, start), end in zip(starts, ends, strict=True)
        )
        return [part for part in found if part.text] or [self.whole]


@dataclass(frozen=True, eq=False)
class Mention:
    """A value on offer, with a location for each item if it is a list."""

    locations: tuple[Location, ...]
    cell: Cell | None = None
    """None for what a page declares and does not show."""
    name: str = ""
    """The property that declares it, or the label before it in its own text."""
    many: bool = False

    @property
    def text(self) -> str:
        return ", ".join(location.value for location in self.locations)

    @property
    def label(self) -> str:
        return self.name or (self.cell.label if self.cell else "")

    @property
    def is_own(self) -> bool:
        return self.cell is None or self.cell.is_own

    @property
    def look(self) -> tuple[object, ...]:
        """Equal for the values that one rule is likely to read."""
        location = self.locations[0]
        return location.source, self.name, location.text_node is None, *dress_of(location.node)

    def overlaps(self, other: "Mention") -> bool:
        ours, theirs = self.cell, other.cell
        if not (ours and theirs and ours.start < theirs.end and theirs.start < ours.end):
            return False
        one, two = self.locations[0], other.locations[0]
        if "@datetime" in (one.source, two.source):  # the text beside it says something else
            return one.source == two.source
        return one.text != two.text or (one.start < two.end and two.start < one.end)

    def cut(self, start: int, end: int) -> "Mention":
        """A part of its text, without the separators at its ends."""
        location, part = self.locations[0], self.text[start:end]
        start += location.start + len(part) - len(part.lstrip(_SEPARATORS.replace("(", "").replace("/", "")))
        closing = _SEPARATORS.replace("/", "").replace(">", "" if "<" in part else ">")
        end = max(start, location.start + end - len(part) + len(part.rstrip(closing)))
        return replace(self, locations=(replace(location, start=start, end=end),))


def dress_of(element: Element) -> Dress:
    """Its tag and first class, and those of the two boxes around it."""
    return tuple((each.tag, *classes_of(each)[:1]) for each in (element, *islice(element.iterancestors(), 2)))


def cells_of(outline: Outline) -> Iterator[Cell]:
    """In the order of the page, the outer before the inner. The template's own text is among them."""
    skipped_to = 0
    for index, element in enumerate(outline.elements):
        start, end, _, last = outline.extents[element]
        if (place := outline.bare.get(element)) is not None and outline.is_data(outline.pieces[place].text):
            yield Cell(outline, select("preceding-sibling::text()[1]", element), place, place + 1, Form.VALUE, element)
        if index < skipped_to or start == end:
            continue
        own = _own_pieces(outline, element)
        is_whole = end - start == 1 or _is_one_value(outline, element, own)
        yield Cell(outline, [element], start, end, Form.VALUE if is_whole else Form.CONTAINER, element)
        yield from _items(outline, element)
        if not is_whole:
            yield from _texts(outline, element, own)
        elif own and end - start > 1 and is_one_line(element) and outline.data_in(element) > 2 * PROSE:
            skipped_to = last


def is_one_line(element: Element) -> bool:
    return next(element.iterdescendants(*BLOCKS), None) is None


def is_money(text: str, words: int = 2) -> bool:
    """An amount with its currency, and at most so many words beside it."""
    amount = find_amount(text) if len(text) < 40 and any(map(str.isdigit, text)) else None
    return amount is not None and bool(amount.currencies) and amount.words <= words


def _is_among_labelled(outline: Outline, row: Element) -> bool:
    """Whether a neighbour of its kind opens with the template's words, so that its own are a label that some lack."""
    neighbours = (each for each in neighbours_of(row) if outline.count(each) == 2)
    alike = (each for each in neighbours if (each.tag, each.get("class")) == (row.tag, row.get("class")))
    return any([outline.is_data(piece.text) for piece in outline.pieces_in(each)] == [False, True] for each in alike)


def _own_pieces(outline: Outline, element: Element) -> dict[int, Piece]:
    extents, pieces = outline.extents, outline.pieces
    tails = ((extents[child].end, child, True) for child in takewhile(extents.__contains__, element))
    return {
        place: pieces[place]
        for place, owner, is_tail in ((extents[element].start, element, False), *tails)
        if place < len(pieces) and pieces[place].owner is owner and pieces[place].is_tail == is_tail
    }


def _is_one_value(outline: Outline, element: Element, own: dict[int, Piece]) -> bool:
    """Running text is one value whatever is marked up in it, and so is a price that is set in several parts."""
    start, end, _, _ = outline.extents[element]
    first, second = (piece.text for piece in outline.pieces[start : start + 2])
    is_caption = outline.region.is_page and not outline.is_data(first) and len(first) > 3
    if start not in own and (first.endswith((":", "：")) or second.startswith((":", "：")) or is_caption):
        return False
    prose = [length(piece.text) for piece in own.values() if outline.is_data(piece.text)]
    if sum(prose) >= max(PROSE, outline.data_in(element) / 3) and (max(prose) >= PROSE / 2 or len(prose) > 3):
        return True
    if end - start > 4 * _MAX_PARTS:
        return False
    filled = [child for child in element if outline.pieces_in(child)]
    is_broken = element.find("br") is not None and not any_named(outwards(element, 2), "address")
    amid = {child.get("class") for child in filled if _is_amid_words(outline, child, own)}
    is_styled = all(_is_emphasis(child) or (child.tag == "span" and child.get("class") in amid) for child in filled)
    if is_styled and not is_broken and (own or len(filled) > 1):
        return not any(piece.text.endswith((":", "：")) for piece in own.values())
    if len(filled) > 1 and {(child.tag, child.get("class")) for child in filled} in ({("li", None)}, {("p", None)}):
        sizes = list(map(outline.data_in, filled))
        return min(sizes) > 0 and median(sizes) > 0.6 * PROSE and element.find(".//a") is None
    if len(filled) == 1 and not own:
        inner = filled[0]
        while deeper := [child for child in inner if outline.count(child) == end - start]:
            inner = deeper[0]
        return _is_one_value(outline, inner, _own_pieces(outline, inner))
    parts = [piece.text for piece in outline.pieces[start:end]]
    return len(parts) <= 4 and min(map(len, parts)) <= 3 and sum(map(len, parts)) < 16 and is_money("".join(parts), 0)


def _is_amid_words(outline: Outline, element: Element, own: dict[int, Piece]) -> bool:
    """Whether a value's words run on around it, as they do around a search term in any style."""
    start, end, _, _ = outline.extents[element]
    before, after = own.get(start - 1), own.get(end)
    if before is None or after is None or not (before.text[-1].isalpha() and after.text[0].isalpha()):
        return False
    return outline.is_data(before.text) and outline.is_data(after.text) and not is_named(element, "author")


def _is_emphasis(element: Element) -> bool:
    if element.tag in EMPHASIS or (element.tag == "span" and not element.attrib and not len(element)):
        return not is_named(element, "author")
    return is_named(element, "highlight")


def _texts(outline: Outline, element: Element, own: dict[int, Piece]) -> Iterator[Cell]:
    nodes = (node for node in text_nodes(element) if not node.isspace()) if 0 < len(own) <= _MAX_PARTS else ()
    for node, (place, piece) in zip(nodes, own.items(), strict=False):
        if any(map(str.isalnum, piece.text)):
            yield Cell(outline, [node], place, place + 1, Form.VALUE, element)


def _items(outline: Outline, element: Element) -> Iterator[Cell]:
    """Short look-alike links or list items, which are all the data that the element has; or a term's definitions."""
    if element.tag == "dt":
        definitions = takewhile(lambda other: other.tag == "dd" and outline.pieces_in(other), element.itersiblings())
        yield from (items_cell(outline, some, some[0]) for some in [list(definitions)] if some)
        return
    start, end, first, last = outline.extents[element]
    if end - start > 3 * _MAX_ITEMS or not 1 < last - first <= 5 * _MAX_ITEMS or not outline.data_in(element):
        return
    links = [inner for inner in outline.inside(element)[1:] if inner.tag == "a" and outline.pieces_in(inner)]
    items = links or [child for child in element if child.tag in ("li", "span") and child in outline.extents]
    looks = {(item.tag, item.get("class"), item.getparent().tag) for item in items}  # type: ignore[union-attr]
    size = sum(map(outline.data_in, items))
    if len(looks) != 1 or not outline.data_in(element) <= size <= _MAX_ITEM * len(items):
        return
    if [leads_home(link, outline.region.page) for link in links[:2]] == [True, False]:
        return  # a menu or a breadcrumb
    cell = items_cell(outline, items, element)
    are_labelled = any(piece.text.endswith((":", "：")) for piece in outline.pieces[cell.start : cell.end])
    if not are_labelled and all(1 <= outline.count(item) <= 1 + bool(links) for item in items):
        yield cell


def whole_cell(outline: Outline, element: Element, form: Form) -> Cell:
    return Cell(outline, [element], *outline.extents[element][:2], form, element)


def items_cell(outline: Outline, items: Sequence[Element], anchor: Element) -> Cell:
    return Cell(outline, items, outline.extents[items[0]].start, outline.extents[items[-1]].end, Form.ITEMS, anchor)
