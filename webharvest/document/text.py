"""An element's text, spaced as a browser would show it."""

import re
from collections.abc import Container, Iterable, Iterator
from html import unescape
from itertools import islice
from typing import TypeAlias

from lxml import etree

from webharvest.document.tree import Element, libxml2_tree
from webharvest.document.visibility import is_unseen
from webharvest.errors import PageRefused

Node: TypeAlias = Element | str
"""What an XPath selects: an element, or the string of a text node or an attribute."""

UNSHOWN = frozenset("datalist desc head iframe noembed noframes noscript rp script style template title".split())
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
STOPS = (".", "!", "?", "。")
RUNNING_TEXT = ("p", "ul", "ol", "blockquote", "pre")
"""What follows on in a text that has no box of its own."""
PARAGRAPHS = frozenset("blockquote dl figure hr ol p pre table ul".split()).union(HEADINGS)
BLOCKS = PARAGRAPHS | frozenset(
    "address article aside body caption center dd details dialog div dt fieldset figcaption footer form header hgroup"
    " legend li main menu nav option section summary tr".split()
)
_BOXES = frozenset("button input select td textarea th".split())
_SPACING = BLOCKS | _BOXES | {"br", "sup"}

TAG = re.compile(r"</[a-z][a-z0-9]*+>|<br\b", re.IGNORECASE)
"""What shows that a string is HTML."""

_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0e-\x1b\x7f\xad\ud800-\udfff\ufffe\uffff]")
_ENTITY = re.compile(r"&#?\w{1,32};")
_SENTENCE = 4  # words


def text_of(element: Element, exclude: Container[Element] = (), *, unseen: bool = False) -> str:
    """Blocks end in a newline and paragraphs in two.

    Scripts, styles and the elements in `exclude` are left out. So are the parts that no reader sees, unless `unseen`.
    """
    if len(element) == 0 and element.tag != "pre":
        return one_line(element.text or "")
    return joined_text([element], exclude, unseen=unseen)


def line_of(element: Element) -> str:
    return one_line(text_of(element))


def joined_text(nodes: Iterable[Node], exclude: Container[Element] = (), *, unseen: bool = False) -> str:
    """The text of several nodes, as if nothing else stood between them."""
    layout = _Typesetter()
    for node in spaced(nodes):
        if isinstance(node, str):
            layout.words.append(node)
        else:
            layout.add(node, exclude, unseen)
    return layout.finish()


def spaced(nodes: Iterable[Node]) -> Iterator[Node]:
    """The nodes, with a space between any two that do not touch on the page."""
    previous: Node | None = None
    for node in nodes:
        if previous is not None and not _touch(previous, node):
            yield " "
        yield node
        previous = node


def one_line(text: str) -> str:
    return storable(" ".join(text.split()))


def storable(text: str) -> str:
    """Without the control characters and lone surrogates that databases, files and terminals choke on.

    Soft hyphens go too: no reader sees them, and no search finds a word that has one.
    """
    return text if text.isprintable() else _UNSTORABLE.sub("", text)


def without_entities(text: str) -> str:
    """Only complete entities are read, so that `?a=1&copy=2` stays a URL."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def parse_fragment(markup: str) -> Element:
    """An element that holds the piece of HTML."""
    try:
        return libxml2_tree(f"<body>{storable(markup)}")[0]
    except PageRefused:
        return etree.Element("body")


def text_of_markup(markup: str) -> str:
    return text_of(parse_fragment(markup)) if "<" in markup or "&" in markup else one_line(markup)


def holder(node: Node) -> Element | None:
    """The element itself, or the one that a text node or an attribute belongs to."""
    if not isinstance(node, str):
        return node
    owner = _owner(node)
    return owner.getparent() if owner is not None and getattr(node, "is_tail", False) else owner


def outwards(node: Node, reach: int | None = None) -> list[Element]:
    """Its holder, and then at most `reach` of that element's ancestors."""
    element = holder(node)
    return [] if element is None else [element, *islice(element.iterancestors(), reach)]


def _owner(text: str) -> Element | None:
    return text.getparent() if isinstance(text, etree._ElementUnicodeResult) else None


def _touch(first: Node, second: Node) -> bool:
    if isinstance(second, str):
        return getattr(second, "is_tail", False) and _owner(second) is first
    before = second.getprevious()
    if not isinstance(first, str):
        return before is first and not first.tail
    if getattr(first, "is_tail", False):
        return _owner(first) is before
    return before is None and _owner(first) is second.getparent()


class _Typesetter:
    """Gathers inline text into lines, and keeps the widest break that was asked for between two of them."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self._lines: list[str] = []
        self._newlines = 0
        self._preformatted = 0

    def add(self, top: Element, exclude: Container[Element], unseen: bool) -> None:
        words = self.words
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if event == "end":
                if tag in BLOCKS:
                    self._break(tag, -1)
                elif tag in _BOXES:
                    words.append(" ")
                if element.tail and element is not top:
                    words.append(element.tail)
                continue
            if tag in _SPACING:
                self._open(element)
            if element is not top and (tag in UNSHOWN or element in exclude or (not unseen and is_unseen(element))):
                walk.skip_subtree()
            elif element.text:
                words.append(element.text)

    def finish(self) -> str:
        self._end_line()
        return storable("".join(self._lines[1:]))

    def _open(self, element: Element) -> None:
        if element.tag in BLOCKS:
            self._break(element.tag, 1)
        elif element.tag == "br":
            self._new_line()
        elif element.tag in _BOXES:
            self.words.append(" ")
        elif self.words and self.words[-1][-1:].isdigit() and (element.text or "")[:1].isdigit():
            self.words.append(" ")  # 19<sup>99</sup> is not 1999

    def _break(self, tag: str, nesting: int) -> None:
        self._end_line()
        self._newlines = 2 if tag in PARAGRAPHS else self._newlines or 1
        if tag == "pre":
            self._preformatted += nesting

    def _new_line(self) -> None:
        if self._preformatted:
            self.words.append("\n")
        else:
            self._end_line()
            self._newlines = min(self._newlines + 1, 2)

    def _end_line(self) -> None:
        if not self.words:
            return
        text = "".join(self.words)
        self.words.clear()
        line = text.replace("\r\n", "\n").lstrip("\n").rstrip() if self._preformatted else " ".join(text.split())
        if line:
            self._lines += ("\n" * self._newlines, line)
            self._newlines = 0


def is_sentence(text: str) -> bool:
    """Whether it has several words, in a script with spaces or without."""
    is_unspaced = sum(char >= "\u2e80" for char in text[:99]) >= 2 * _SENTENCE
    return is_unspaced or len(text.split(None, _SENTENCE)) >= _SENTENCE
