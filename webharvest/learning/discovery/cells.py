"""The parts of one region that may each be a field's value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import chain, takewhile
from statistics import median

from webharvest.document.labels import label_of, text_nodes
from webharvest.document.page import Element
from webharvest.document.text import BLOCKS, HEADINGS, Node, holder, one_line, text_of
from webharvest.learning.discovery.survey import Piece, Survey, length, name_words
from webharvest.learning.markup.steps import classes_of, is_generated
from webharvest.values.links import image_address
from webharvest.values.money import find_amount

PROSE = 80
"""A text of this length is a sentence or more."""

OPENING_LABEL = re.compile(r"[^\W\d_][^:：.,!?]{0,28}(?::(?=\s)|：|(?<=[^\x00-\x7f]):)(?=.*\w)")
INNER_LABEL = re.compile(r"\s([^\W\d_]{2,20}(?::(?=\s|$)|：))")
EMPHASIS = frozenset("b bdi br em font i mark nobr strong sub sup u wbr".split())
_HIGHLIGHT = re.compile(r"highl|^hl|keyword|match|^hit")
_CONTROLS = frozenset({"button", "label"})
_MAX_PARTS = 12
_MAX_ITEMS = 30
_MAX_ITEM = 60


class Form(Enum):
    VALUE = auto()
    CONTAINER = auto()
    """It holds several values. Only a title or a body is taken whole."""
    ITEMS = auto()
    """Like values, such as tags."""
    IMAGE = auto()


@dataclass(frozen=True, eq=False)
class Cell:
    """`start` and `end` are its range of pieces, which is all that two cells need to tell that they overlap."""

    survey: Survey
    nodes: Sequence[Node]
    start: int
    end: int
    form: Form
    anchor: Element
    """The element that a path must find. `step` leads from there to the nodes."""
    step: str = ""

    @cached_property
    def element(self) -> Element:
        found = holder(self.nodes[0])
        return self.anchor if found is None else found

    @cached_property
    def text(self) -> str:
        if self.form is Form.IMAGE:
            return image_address(self.anchor)
        if self.end - self.start == 1:
            return self.survey.outline.pieces[self.start].text
        return ", ".join(one_line(node if isinstance(node, str) else text_of(node)) for node in self.nodes)

    @property
    def size(self) -> int:
        return self.survey.data_between(self.start, self.end)

    @cached_property
    def wrappers(self) -> list[Element]:
        """The elements that hold this text and no other, the innermost first; or else the one that holds it."""
        outline = self.survey.outline
        innermost = outline.pieces[self.start].holder if self.end > self.start else self.element
        line = chain([innermost], innermost.iterancestors())
        ranges = ((above, outline.extents.get(above, (0, len(outline.pieces) + 1))[:2]) for above in line)
        within = takewhile(lambda pair: pair[1][1] - pair[1][0] <= self.end - self.start, ranges)
        exact = [above for above, held in within if held == (self.start, self.end)]
        return exact or [self.element]

    @cached_property
    def label(self) -> str:
        """The words before the value that say what it is, if there are any."""
        if self.form not in (Form.VALUE, Form.ITEMS) or self.start == 0 or (label := label_of(self.nodes[0])) is None:
            return ""
        outline, home = self.survey.outline, holder(label.node)
        if home not in outline.extents or home.tag in ("a", "button"):
            return ""
        if home.tag == "label" or self.element.tag in ("th", "dt"):
            return ""  # the label of a form's input, or the next heading in a row
        if home.tag == "td" and home.getparent() is outline.region.element:
            return ""  # the first cell of a row that is a record is one of its values
        if is_money(label.text, words=4):
            return ""  # a remark on the amount before, such as shops write for screen readers
        if label.marked:
            # In `2024-03-04 Source:` another field comes before the label.
            inner = INNER_LABEL.search(label.text) if label.text[0].isdigit() else None
            return inner[1] if inner else label.text
        # Unmarked words are a label only where they and the value make a line of their own.
        pair = home if label.element is None else home.getparent()
        start, end = outline.extents.get(pair, (0, 0))[:2]  # type: ignore[arg-type]
        is_pair = self.start - start <= 3 and 0 <= end - self.end <= 2 and outline.pieces[start].text in label.text
        is_heading = pair is not None and pair.tag == "tr" and len(pair) == 2
        return label.text if is_pair and (is_heading or not self.survey.is_data(outline.pieces[start].text)) else ""


def cells_of(survey: Survey) -> Iterator[Cell]:
    outline = survey.outline
    skipped_to = 0
    for index, element in enumerate(outline.elements):
        if index < skipped_to:
            continue
        start, end, _, last = outline.extents[element]
        if element in outline.furniture or element in outline.strips or element.tag in _CONTROLS:
            skipped_to = last
        elif element.tag == "img":
            yield Cell(survey, [element], start, end, Form.IMAGE, element)
        elif survey.data_between(start, end):
            own = _own_pieces(survey, element)
            is_whole = end - start == 1 or _is_one_value(survey, element, own)
            yield Cell(survey, [element], start, end, Form.VALUE if is_whole else Form.CONTAINER, element)
            yield from _items(survey, element)
            if not is_whole:
                yield from _texts(survey, element, own)
            elif own and end - start > 1 and is_one_line(element):
                skipped_to = last


def _own_pieces(survey: Survey, element: Element) -> dict[int, Piece]:
    extents, pieces = survey.outline.extents, survey.outline.pieces
    places = [(extents[element].start, element, False), *((extents[child].end, child, True) for child in element)]
    return {
        place: pieces[place]
        for place, owner, is_tail in places
        if place < len(pieces) and pieces[place].owner is owner and pieces[place].is_tail == is_tail
    }


def is_one_line(element: Element) -> bool:
    return next(element.iterdescendants(*BLOCKS), None) is None


def _is_one_value(survey: Survey, element: Element, own: dict[int, Piece]) -> bool:
    """Running text is one value whatever is marked up in it, and so is a price that is set in several parts."""
    outline = survey.outline
    start, end, _, _ = outline.extents[element]
    opening = [piece.text for piece in outline.pieces[start : start + 2]]
    is_labelled = start not in own and (
        opening[0].endswith((":", "："))
        or opening[1].startswith((":", "："))
        or (outline.region.is_page and not survey.is_data(opening[0]) and len(opening[0]) > 3)
    )
    if is_labelled:
        return False
    prose = [length(piece.text) for piece in own.values() if survey.is_data(piece.text)]
    if sum(prose) >= max(PROSE, survey.data_in(element) / 3) and (max(prose) >= PROSE / 2 or len(prose) > 3):
        return True
    filled = [child for child in element if outline.extents[child].end > outline.extents[child].start]
    if all(map(_is_emphasis, filled)) and element.find("br") is None and (own or len(filled) > 1):
        return not any(piece.text.endswith((":", "：")) for piece in own.values())
    if len(filled) > 1 and {(child.tag, child.get("class")) for child in filled} in ({("li", None)}, {("p", None)}):
        sizes = [survey.data_in(child) for child in filled]
        return min(sizes) > 0 and median(sizes) > 0.6 * PROSE and element.find(".//a") is None
    if len(filled) == 1 and not own:
        return end - start <= _MAX_PARTS * 4 and _wraps_one_value(survey, filled[0])
    if end - start > 4:
        return False
    parts = [piece.text for piece in outline.pieces[start:end]]
    return sum(map(len, parts)) < 16 and min(map(len, parts)) <= 3 and is_money("".join(parts), words=0)


def _wraps_one_value(survey: Survey, inner: Element) -> bool:
    extents = survey.outline.extents
    while deeper := [child for child in inner if extents[child][:2] == extents[inner][:2]]:
        inner = deeper[0]
    return _is_one_value(survey, inner, _own_pieces(survey, inner))


def _is_emphasis(element: Element) -> bool:
    if element.tag in EMPHASIS or (element.tag == "span" and not element.get("class") and not len(element)):
        return True
    if element.tag == "span" and not len(element) and all(map(is_generated, classes_of(element))):
        return element.getparent().tag in ("a", *HEADINGS)  # type: ignore[union-attr]
    return any(map(_HIGHLIGHT.search, name_words(element)))


def is_money(text: str, words: int = 2) -> bool:
    """An amount with its currency, and at most so many words beside it."""
    amount = find_amount(text) if len(text) < 40 and any(map(str.isdigit, text)) else None
    return amount is not None and bool(amount.currencies) and amount.words <= words


def _texts(survey: Survey, element: Element, own: dict[int, Piece]) -> Iterator[Cell]:
    if not own or len(own) > _MAX_PARTS:
        return
    places = iter(own)
    # XPath takes a no-break space for text, and so it counts.
    for position, node in enumerate((node for node in text_nodes(element) if node.strip(" \t\r\n")), 1):
        if not node.isspace() and survey.is_data(own[place := next(places)].text):
            yield Cell(survey, [node], place, place + 1, Form.VALUE, element, f"/text()[normalize-space()][{position}]")


def _items(survey: Survey, element: Element) -> Iterator[Cell]:
    """Short look-alike links or list items, which are all the data that the element has."""
    outline = survey.outline
    start, end, first, last = outline.extents[element]
    if end - start > 3 * _MAX_ITEMS or last - first > 5 * _MAX_ITEMS:
        return
    links = [inner for inner in outline.inside(element)[1:] if inner.tag == "a" and outline.pieces_in(inner)]
    items, step = (links, "//a") if links else ([child for child in element if child.tag in ("li", "span")], "/*")
    looks = {(item.tag, item.get("class"), item.getparent().tag) for item in items}  # type: ignore[union-attr]
    sizes = [survey.data_in(item) for item in items]
    if len(looks) != 1 or sum(sizes) < survey.data_in(element) or sum(sizes) > _MAX_ITEM * len(items):
        return
    if all(1 <= len(outline.pieces_in(item)) <= 1 + bool(links) for item in items):
        step = step if links else f"/{items[0].tag}"
        yield Cell(
            survey, items, outline.extents[items[0]].start, outline.extents[items[-1]].end, Form.ITEMS, element, step
        )
