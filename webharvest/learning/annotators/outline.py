"""A region as a row of text pieces, each of which is the template's, another record's or the record's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, islice, takewhile, zip_longest
from types import MappingProxyType
from typing import NamedTuple

from lxml import etree

from webharvest.document.page import Element
from webharvest.document.roles import is_named, is_postscript
from webharvest.document.text import HEADINGS, UNSHOWN, one_line, outwards
from webharvest.document.visibility import hides
from webharvest.document.vocabulary import names, words
from webharvest.learning.annotation import Region
from webharvest.learning.annotators.discussions import headed_blocks
from webharvest.learning.markup.destinations import kind_of, links_of
from webharvest.learning.markup.steps import classes_of, unstriped

PROSE = 80
"""A text of this length is a sentence or more."""
MOST = 0.85
"""The share of the regions in which something must be so for it to be so of their template."""
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d|\d[./-]\d\d?[./-]\d\d| ['’]\d\d\b")
"""What any text with a date has."""

_MAX_ELEMENTS = 12_000  # of a region; what a larger page is about shows before that
_TEMPLATE_SHARE = 0.95
_NO_DATA = UNSHOWN | {"rt", "select", "svg", "textarea"}
_SEPARATOR = re.compile(r"^[-–—|·•,] ")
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


class MessageValue(NamedTuple):
    """What an element may be to its message."""

    text: str
    element: Element
    merit: float = 1


class Discussion(NamedTuple):
    """The boxes of a page's messages, and the fields of the first."""

    boxes: Sequence[Element] = ()
    opening: Mapping[str, MessageValue] = MappingProxyType({})


class Outline:
    """A region is walked once, and all else is looked up. `compared` tells it the texts of its template."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self.constant: frozenset[str] = frozenset()
        self.common: frozenset[str] = frozenset()
        """What most of the regions say. It may be data, as "In stock" is, but tells no record from another."""
        self.others: Sequence[str] = ()
        """The `text` of the template's other regions."""
        self.thread = Discussion()
        """Known only from the template's pages together. It has no `opening` if its messages answer another text."""
        self.pieces: list[Piece] = []
        self.elements: list[Element] = []
        self.extents: dict[Element, Extent] = {}
        self.bare: dict[Element, int] = {}
        """Where a record is a line, the `br` that ends it, and the place of the text before that."""
        for top, after in zip_longest(region.elements, region.elements[1:]):
            self._walk(top)
            if after is not None and after.tag == "br" and (text := _SEPARATOR.sub("", one_line(top.tail or ""))):
                self.bare[after] = len(self.pieces)
                self.pieces.append(Piece(text, top, True))
        metas = region.element.iterfind("head/meta[@content]")
        self.texts = frozenset([*(piece.text for piece in self.pieces), *(meta.get("content", "") for meta in metas)])

    def _walk(self, top: Element) -> None:
        pieces, elements = self.pieces, self.elements
        opened: list[tuple[int, int]] = []
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                start, first = opened.pop()
                self.extents[element] = Extent(start, len(pieces), first, len(elements))
                if (text := element.tail) and not text.isspace() and element is not top:
                    pieces.append(Piece(one_line(text), element, True))
            elif len(elements) == _MAX_ELEMENTS:
                break
            else:
                opened.append((len(pieces), len(elements)))
                elements.append(element)
                is_closed = hides(element) or element.get("role") == "dialog"
                if element.tag in _NO_DATA or (is_closed and element is not top and not _will_show(element)):
                    walk.skip_subtree()
                elif (text := element.text) and not text.isspace():
                    pieces.append(Piece(one_line(text), element, False))
        for start, first in opened:
            self.extents[elements[first]] = Extent(start, len(pieces), first, len(elements))

    def pieces_in(self, element: Element) -> list[Piece]:
        start, end, _, _ = self.extents.get(element, (0, 0, 0, 0))
        return self.pieces[start:end]

    def count(self, element: Element) -> int:
        start, end, _, _ = self.extents.get(element, (0, 0, 0, 0))
        return end - start

    @property
    def is_cut(self) -> bool:
        """Whether the region goes on past what was walked."""
        return len(self.elements) == _MAX_ELEMENTS

    def inside(self, element: Element) -> list[Element]:
        """The element and those within it."""
        _, _, first, last = self.extents[element]
        return self.elements[first:last]

    # Whose text it is.

    def is_data(self, text: str) -> bool:
        is_label = len(text) < 24 and text.endswith((":", "：")) and not any(map(str.isdigit, text))
        return text not in self.constant and not is_label and _CONTENT.search(text) is not None

    @property
    def text(self) -> str:
        return _joined(self.pieces)

    def is_own_aside(self, element: Element) -> bool:
        """Whether it is the record's though it stands in a menu or a sidebar, since other pages say otherwise there."""
        text = _joined(self.pieces_in(element))
        return element not in self.other_records and 2 * sum(text in other for other in self.others) < len(self.others)

    def is_said_elsewhere(self, text: str) -> bool:
        return any(f"\0{text}\0" in other for other in self.others)

    @cached_property
    def boilerplate(self) -> frozenset[Element]:
        """Menus, footers and the like, with all that they hold."""
        menus = filter(self._is_mostly_links, self._named("menu"))
        frame = (element for element in self._named("navigation", "chrome") if element.tag != "aside")
        return self._within([*menus, *(element for element in frame if not is_postscript(element))])

    @cached_property
    def sidebars(self) -> frozenset[Element]:
        """Unlike boilerplate, a sidebar now and then holds facts about the page's subject."""
        return self._within(self._named("sidebar"))

    @cached_property
    def replies(self) -> frozenset[Element]:
        """Comments and reviews, and all but the first message of a thread."""
        answers = (message for thread in self._threads for message in thread[1:])
        comments = frozenset[Element]() if self._is_all_comments else self._comments
        first = self._threads[0][:1] if self.thread.opening and self._threads else ()
        return (comments - self._within(first)) | self._within(answers)

    def says_more_before(self, element: Element) -> bool:
        """Whether a text of the record's own stands between its heading and the element."""
        start = 0 if self._heading is None else self.extents[self._heading].end
        pieces = self.pieces[start : self.extents.get(element, (0,))[0]]
        lines = (
            each for each in pieces if each.holder.tag not in ("a", *HEADINGS) and each.holder not in self.boilerplate
        )
        return any(
            length(each.text) >= PROSE / 2 and self.is_data(each.text) and not YEAR.search(each.text[:PROSE])
            for each in lines
        )

    @cached_property
    def _comments(self) -> frozenset[Element]:
        named = self._named("comments", "replies")
        named = (each for each in named if not self._is_headed_as_body(each) and not self._is_essay(each))
        headed = headed_blocks(self.region.page) if self.region.is_page else ()
        return self._within([*named, *(each for each in headed if each in self.extents)])

    def _is_essay(self, block: Element) -> bool:
        """A critic's review is its page's subject: one run of paragraphs is most of what the page says."""
        if is_named(block, "comment") or self.data_in(block) < 25 * PROSE:
            return False
        runs = (sum(map(self.data_in, box.iterchildren("p"))) for box in self.inside(block))
        return 3 * max(runs) > self.data_between(0, len(self.pieces))

    def _is_headed_as_body(self, block: Element) -> bool:
        """A label beats a class."""
        label = self.pieces_in(block)[0]
        return label.holder.tag in HEADINGS and bool(names("body").fullmatch(label.text.casefold().strip(":： ")))

    @cached_property
    def _is_all_comments(self) -> bool:
        """A forum may call all its messages comments. Then they start at the heading, and little else follows."""
        comments = self._comments
        after = self.pieces[self.extents[self._heading].end :] if self._heading is not None and comments else []
        said = [piece for piece in after if self.is_data(piece.text) and piece.holder not in self.boilerplate]
        rest = sum(length(piece.text) for piece in said if piece.holder not in comments)
        return bool(said) and said[0].holder in comments and rest < PROSE

    @cached_property
    def _heading(self) -> Element | None:
        return next((each for each in self.elements if each.tag == "h1" and self.region.is_page), None)

    @cached_property
    def opening(self) -> frozenset[Element]:
        """The first message of a thread."""
        return self._within(thread[0] for thread in self._threads if thread[0] not in self.replies)

    @cached_property
    def related(self) -> frozenset[Element]:
        """What is named or headed as other records."""
        headings = (each for each in self.elements if each.tag in HEADINGS[1:] and self.count(each) == 1)
        strips = (each for each in headings if words("related").fullmatch(self.pieces_in(each)[0].text.strip(" :.…")))
        return self._within([*self._named("related"), *(part for each in strips for part in self._opened_by(each))])

    @cached_property
    def variants(self) -> frozenset[Element]:
        """They are records of their own, though the product's price may stand only there."""
        return self._within(
            each for each in self._named("variants", "choice") if each.tag in ("ol", "select", "table", "ul")
        )

    @cached_property
    def sequels(self) -> frozenset[Element]:
        """The next stories, where a page goes on with them after its own, each in a block like the first."""
        blocks = () if self._heading is None else self._heading.iterancestors()
        for own in islice((above for above in blocks if self.data_in(above) > 2 * PROSE), 3):
            alike = (each for each in own.itersiblings(own.tag) if each in self.extents)
            if own.tag != "article":
                alike = (each for each in alike if _names_of(each) == _names_of(own) and each.find(".//h1") is not None)
            if found := self._within(alike):
                return found
        return frozenset()

    @cached_property
    def teasers(self) -> frozenset[Element]:
        """Runs of linked look-alikes. On a page with a subject, their text is about other things."""
        messages = {above for thread in self._threads for above in outwards(thread[0])}
        runs = (run for run in self._runs if (run[2:] or all(map(self.leads_on, run))) and messages.isdisjoint(run))
        lone = filter(self._is_lone_teaser, self.elements if self.region.is_page else ())
        return self._within([*(teaser for run in runs for teaser in self._without_own_widget(run)), *lone])

    def _without_own_widget(self, run: Sequence[Element]) -> Iterable[Element]:
        """A sidebar's boxes look alike too. If the others are the same on every page, one may be about this one."""
        own = [box for box in run if box in self.sidebars and self.data_in(box) and not self.leads_on(box)]
        return (box for box in run if box not in own or 2 * len(own) > len(run) or not self.others)

    @cached_property
    def other_records(self) -> frozenset[Element]:
        return self.replies | self.related | self.teasers | self.sequels

    @cached_property
    def foreign(self) -> frozenset[Element]:
        """All that is not about the region's record."""
        return self.boilerplate | self.other_records

    def _named(self, *keys: str) -> Iterable[Element]:
        for element in self.elements if self.region.is_page else ():
            start, end, _, _ = self.extents[element]
            # A wrapper may be named for what lies beside its content, as in `has-sidebar`.
            is_part = start < end and (end - start <= 0.8 * len(self.pieces) or element.tag in ("nav", "footer"))
            if is_part and is_named(element, *keys) and not _is_main(element):
                yield element

    def _opened_by(self, heading: Element) -> list[Element]:
        """The heading and the block after it, or the cards that stand there with no box."""
        while (parent := heading.getparent()) in self.extents and self.count(parent) == 1:
            heading = parent
        after = next((each for each in heading.itersiblings() if self.count(each)), None)
        if after is None or _is_main(after):
            return [heading]
        cards = takewhile(lambda each: each.get("class") == after.get("class", ""), after.itersiblings(after.tag))
        return [heading, after, *(each for each in cards if each in self.extents)]

    def _is_mostly_links(self, element: Element) -> bool:
        """A restaurant has a menu too."""
        return sum(self.count(link) for link in element.iter("a")) >= 0.7 * self.count(element)

    @cached_property
    def _runs(self) -> list[list[Element]]:
        """Siblings that are built alike, and have a link and more than one part each."""
        runs: list[list[Element]] = []
        for parent in (parent for parent in self.elements if len(parent) > 1) if self.region.is_page else ():
            alike = defaultdict(list)
            for child in filter(self._may_be_entry, parent):
                name = unstriped("".join(classes_of(child)[:1]))
                alike[*(inner.tag for inner in islice(child.iter(), 6)), name].append(child)
            for run in (run for run in alike.values() if len(run) > 1):
                looks = {(child.tag, child.get("class")) for child in run} if run[2:] else ()
                runs.append(
                    [c for some in alike.values() for c in some if some is run or (c.tag, c.get("class")) in looks]
                )
        return [sorted(run, key=self.extents.__getitem__) for run in runs]

    @cached_property
    def _threads(self) -> list[list[Element]]:
        """The first message may hold the page's heading, which sets it apart from the others."""
        if known := [box for box in self.thread.boxes if box in self.extents]:
            return [known]
        if not self._is_all_comments:
            return []
        blocks = () if self._heading is None else islice(self._heading.iterancestors(), 3)
        headed = (
            [own, *(each for each in own.itersiblings(own.tag) if classes_of(each)[:1] == classes_of(own)[:1])]
            for own in blocks
            if own.get("class")
        )
        runs = [*self._runs, *(run for run in headed if run[1:] and run[-1] in self.extents)]
        return [run for run in runs if all(is_named(each, "replies") for each in run)]

    def _may_be_entry(self, element: Element) -> bool:
        pieces = self.pieces_in(element)
        if not pieces or element.tag == "p" or pieces[0].text.endswith((":", "：")):
            return False
        is_rich = (
            sum(bool(_CONTENT.search(piece.text)) for piece in pieces[:9]) > 1
            or next(element.iter("img"), None) is not None
        )
        return is_rich and next(element.iter("a"), None) is not None and not _is_main(element)

    def _is_lone_teaser(self, element: Element) -> bool:
        """A link of several parts to another such page, or an article with a linked heading in the subject's own."""
        if element.tag == "a":
            return self.count(element) > 1 and self.leads_on(element) and not _is_main(element)
        outer = next(element.iterancestors("article"), None) if element.tag == "article" else None
        if outer is None or not _is_main(outer) or _is_main(element):
            return False
        return any(heading.find("a[@href]") is not None for heading in element.iter(*HEADINGS))

    def leads_on(self, element: Element) -> bool:
        """Whether it links to another page whose address is like this one's."""
        page = self.region.page
        links = (link for link in links_of(element, page)[:1] if link != page.base_url)
        return any(kind_of(link) == kind_of(page.base_url) for link in links)

    def _within(self, tops: Iterable[Element]) -> frozenset[Element]:
        found: set[Element] = set()
        for top in tops:
            if top not in found:
                found.update(self.inside(top))
        return frozenset(found)

    # How much of it there is.

    def running(self, counts: Iterable[bool]) -> list[int]:
        """For each place, the length of the pieces before it that count."""
        sizes = (length(piece.text) * count for piece, count in zip(self.pieces, counts, strict=True))
        return list(accumulate(sizes, initial=0))

    @cached_property
    def _data(self) -> list[int]:
        return self.running(self.is_data(piece.text) for piece in self.pieces)

    @cached_property
    def _steps(self) -> list[int]:
        own = (self.is_data(piece.text) and piece.holder not in self.foreign for piece in self.pieces)
        return list(accumulate(own, initial=0))

    def data_between(self, start: int, end: int) -> int:
        """The length of the text in a range of pieces, less the template's."""
        return self._data[end] - self._data[start]

    def data_in(self, element: Element) -> int:
        return self.data_between(*self.extents.get(element, (0, 0))[:2])

    def steps_between(self, one: int, other: int) -> int:
        """How many of the record's own pieces lie between two places."""
        return abs(self._steps[other] - self._steps[one])


def compared(outlines: Iterable[Outline], elsewhere: frozenset[str] = frozenset()) -> list[Outline]:
    """Without copies, whose text would pass for the template's. `elsewhere` is known to be no data."""
    distinct = list(
        {frozenset(piece.text for piece in outline.pieces): outline for outline in outlines if outline.pieces}.values()
    )
    counts = Counter(text for outline in distinct for text in outline.texts)
    enough = max(2, _TEMPLATE_SHARE * len(distinct))
    constant = elsewhere | {text for text, count in counts.items() if count >= enough}
    texts = {outline: outline.text for outline in distinct if outline.region.is_page}
    common = frozenset(text for text, count in counts.items() if count > max(3, len(distinct) / 2))
    for outline in distinct:
        outline.common = common
        outline.constant, outline.others = constant, [text for other, text in texts.items() if other is not outline]
    return distinct


def _joined(pieces: Iterable[Piece]) -> str:
    return "".join(f"\0{piece.text}" for piece in pieces) + "\0"


def length(text: str) -> int:
    """A length that is comparable between scripts: a Chinese character says about as much as three letters."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def is_profile_link(element: Element) -> bool:
    return element.tag == "a" and bool(names("profile").search(element.get("href", "")))


def _will_show(element: Element) -> bool:
    """A page may hide all its content until a script has run, and later paragraphs or entries until a click."""
    if _is_main(element):
        return True
    before = element.getprevious()
    if before is not None and before.tag == element.tag == "li":
        return any(heading.find("a") is not None for heading in element.iter(*HEADINGS))
    return before is not None and before.tag == "p" and element.find("p") is not None


def _names_of(element: Element) -> tuple[str | None, str]:
    """Its classes, or for want of any its id without numbers."""
    return element.get("class"), "" if element.get("class") else re.sub(r"\d", "", element.get("id", ""))


def _is_main(element: Element) -> bool:
    return next(element.iter("h1", "main"), None) is not None
