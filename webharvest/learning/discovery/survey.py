"""Regions of one layout, side by side: each as a row of text pieces, marked as the template's or the record's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from lxml import etree

from webharvest.document.page import Element
from webharvest.document.text import UNSHOWN, one_line
from webharvest.learning.annotation import Region
from webharvest.learning.markup.naming import split_words

_TEMPLATE_SHARE = 0.95
_NO_DATA = UNSHOWN | {"select", "svg", "textarea"}
_FURNITURE_TAGS = frozenset({"nav", "footer", "dialog"})
_FURNITURE_WORDS = frozenset(
    "footer pagination pager paging breadcrumb breadcrumbs crumb crumbs cookie modal comments commentlist related"
    " upsells recommended recommendations similar share sharing social trending".split()
)
_MENU_WORDS = frozenset("nav navbar navigation menu megamenu tablist toc".split())
_SIDE_WORDS = frozenset("aside sidebar widget facet facets filter filters carousel ads recommend comment".split())
_HIDDEN = re.compile(r"display\s*:\s*none")
_CONTENT = re.compile(r"[^\W_]")


class Piece(NamedTuple):
    """A text node that is not blank: the text of `owner`, or its tail."""

    text: str
    owner: Element
    is_tail: bool

    @property
    def holder(self) -> Element:
        parent = self.owner.getparent() if self.is_tail else None
        return self.owner if parent is None else parent


class Extent(NamedTuple):
    """What an element holds: a range of pieces, and a range of elements that starts with itself."""

    start: int
    end: int
    first: int
    last: int


class Outline:
    """A region's pieces and elements in document order. It is walked once, and all else is looked up."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self.pieces: list[Piece] = []
        self.elements: list[Element] = []
        self.extents: dict[Element, Extent] = {}
        for top in region.elements:
            self._walk(top)

    def _walk(self, top: Element) -> None:
        pieces, elements, opened = self.pieces, self.elements, []
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            if event == "start":
                opened.append((len(pieces), len(elements)))
                elements.append(element)
                if element.tag in _NO_DATA:
                    walk.skip_subtree()
                elif (text := element.text) and not text.isspace():
                    pieces.append(Piece(one_line(text), element, False))
                continue
            start, first = opened.pop()
            self.extents[element] = Extent(start, len(pieces), first, len(elements))
            if (text := element.tail) and not text.isspace() and element is not top:
                pieces.append(Piece(one_line(text), element, True))

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(piece.text for piece in self.pieces)

    @cached_property
    def sizes(self) -> list[int]:
        """For each piece, how much text comes before it."""
        return list(accumulate((length(piece.text) for piece in self.pieces), initial=0))

    def pieces_in(self, element: Element) -> list[Piece]:
        start, end, _, _ = self.extents[element]
        return self.pieces[start:end]

    def inside(self, element: Element) -> list[Element]:
        """The element and those within it."""
        _, _, first, last = self.extents[element]
        return self.elements[first:last]

    @cached_property
    def furniture(self) -> frozenset[Element]:
        """Menus, footers, comments and the like, with all that they hold; in a list's record, its hidden panels."""
        if self.region.is_page:
            menus = filter(self._is_mostly_links, self._marked(frozenset(), _MENU_WORDS))
            return self._within([*self._marked(_FURNITURE_TAGS, _FURNITURE_WORDS), *menus])
        return self._within(inner for inner in self.elements[1:] if _HIDDEN.search(inner.get("style", "")))

    @cached_property
    def sidebars(self) -> frozenset[Element]:
        """Unlike furniture, a sidebar now and then holds facts about the page's subject."""
        return self._within(self._marked(frozenset({"aside"}), _SIDE_WORDS)) if self.region.is_page else frozenset()

    @cached_property
    def strips(self) -> frozenset[Element]:
        """Runs of linked look-alikes within the region. Their text is about other things than its subject."""
        runs = (self._teasers(parent) for parent in self.elements if len(parent) > 2) if self.region.is_page else ()
        return self._within(teaser for run in runs for teaser in run)

    def _is_mostly_links(self, element: Element) -> bool:
        """A restaurant has a menu too."""
        linked = sum(len(self.pieces_in(link)) for link in element.iter("a") if link in self.extents)
        return linked >= 0.7 * len(self.pieces_in(element))

    def _teasers(self, parent: Element) -> list[Element]:
        alike = defaultdict(list)
        for child in parent:
            start, end, _, _ = self.extents.get(child, (0, 0, 0, 0))
            if end > start and child.tag != "p" and not self.pieces[start].text.endswith((":", "：")):
                tags = tuple(inner.tag for inner in islice(child.iter(), 6))
                is_rich = end - start > 1 or "img" in tags
                if is_rich and next(child.iter("a"), None) is not None and child.find(".//h1") is None:
                    alike[tags, *child.get("class", "").split()[:1]].append(child)
        kinds = {(run[0].tag, run[0].get("class")) for run in alike.values() if len(run) > 2}
        return [child for run in alike.values() for child in run if (child.tag, child.get("class")) in kinds]

    def _marked(self, tags: frozenset[str], words: frozenset[str]) -> Iterable[Element]:
        for element in self.elements:
            if element.tag in tags or not words.isdisjoint(name_words(element)):
                start, end, _, _ = self.extents[element]
                # A wrapper may be named for what lies beside its content, as in `has-sidebar`.
                is_bulk = element.tag not in tags and end - start > 0.8 * len(self.pieces)
                wraps = is_bulk or next(element.iter("h1", "main"), None) is not None
                is_postscript = "footer" in (element.tag, *name_words(element)) and _in_article(element)
                if end > start and not is_postscript and (not wraps or "comments" in name_words(element)[:1]):
                    yield element

    def _within(self, tops: Iterable[Element]) -> frozenset[Element]:
        found: set[Element] = set()
        for top in tops:
            if top not in found:
                found.update(self.inside(top))
        return frozenset(found)


@dataclass(frozen=True, eq=False)
class Survey:
    """An outline, and the texts that belong to its template."""

    outline: Outline
    constant: frozenset[str]

    @cached_property
    def _running(self) -> list[int]:
        skipped = self.outline.furniture
        sizes = (
            length(piece.text) if self.is_data(piece.text) and piece.holder not in skipped else 0
            for piece in self.outline.pieces
        )
        return list(accumulate(sizes, initial=0))

    @cached_property
    def _counted(self) -> list[int]:
        pieces, others = self.outline.pieces, self.outline.strips
        own = (
            self.data_between(place, place + 1) > 0 and piece.holder not in others for place, piece in enumerate(pieces)
        )
        return list(accumulate(own, initial=0))

    def steps_between(self, start: int, end: int) -> int:
        """How many of the record's own pieces of text lie between two places."""
        return abs(self._counted[end] - self._counted[start])

    def is_data(self, text: str) -> bool:
        is_label = len(text) < 24 and text.endswith((":", "：")) and not any(map(str.isdigit, text))
        return text not in self.constant and not is_label and _CONTENT.search(text) is not None

    def data_between(self, start: int, end: int) -> int:
        """How much of the record's own text a range of pieces has."""
        return self._running[end] - self._running[start]

    def data_in(self, element: Element) -> int:
        return self.data_between(*self.outline.extents[element][:2])


def survey(outlines: Iterable[Outline], elsewhere: frozenset[str] = frozenset()) -> list[Survey]:
    """Copies are left out, or their text would pass for the template's. `elsewhere` is known to be no data."""
    distinct = list({outline.texts: outline for outline in outlines if outline.pieces}.values())
    counts = Counter(text for outline in distinct for text in outline.texts)
    enough = max(2, _TEMPLATE_SHARE * len(distinct))
    constant = elsewhere | {text for text, count in counts.items() if count >= enough}
    return [Survey(outline, constant) for outline in distinct]


def length(text: str) -> int:
    """A length that is comparable between scripts: a Chinese character says about as much as three letters."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def name_words(element: Element) -> Sequence[str]:
    """The words of an element's classes, id and declared roles, in lower case."""
    get = element.get
    return split_words(f"{get('itemprop', '')} {get('class', '')} {get('id', '')} {get('role', '')}")


def _in_article(element: Element) -> bool:
    return next(element.iterancestors("article"), None) is not None
