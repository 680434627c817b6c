"""What annotators say and the inducer learns from: this text is that field of that record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Self, TypeAlias
from weakref import WeakValueDictionary

from webharvest.document.grid import cell_below
from webharvest.document.page import Element, Page
from webharvest.document.roles import is_masked
from webharvest.document.text import HEADINGS, UNSHOWN, Node
from webharvest.learning.markup.contents import Contents
from webharvest.learning.markup.structured import Leaf
from webharvest.rows import Column
from webharvest.rules.sources import strings_of
from webharvest.rules.xpath import select

Taught: TypeAlias = str | int | float | Decimal | date
"""One value, as a user typed it, as the store kept it or as the page words it."""

WORDED = ("alt", "aria-label", "title")
"""Attributes that are written for people, as in `4.5 out of 5 stars`."""

LANDMARK = r"\w+\[(?:@[\w-]+='[^']*'|has-class\('[^']*'\))\]"
"""A step that names an element."""
_FROM_LANDMARK = re.compile(rf"\.//(?:{LANDMARK}|\w+)(?=/)")


@dataclass(frozen=True)
class Region:
    """The part of a page that shows one record: `element`, and the siblings after it if `span` is over 1."""

    page: Page
    element: Element
    span: int = 1
    downward: bool = False
    """It goes on in the cells below `element` instead."""

    @staticmethod
    def of(page: Page) -> "Region":
        """All who ask while it is in use get the same one, and share what it has read."""
        return _IN_USE.setdefault(page, Region(page, page.root))

    @property
    def is_page(self) -> bool:
        return self.element is self.page.root

    @cached_property
    def elements(self) -> tuple[Element, ...]:
        if self.downward:
            return tuple(cell for rows in range(self.span) if (cell := cell_below(self.element, rows)) is not None)
        return (self.element, *islice(self.element.itersiblings(), self.span - 1))

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.elements)

    def select(self, path: str) -> list[Node]:
        """Candidate paths are many, and start from a few landmarks. The region is searched once for each of those."""
        if path not in self._selected:
            start = None if " | " in path else _FROM_LANDMARK.match(path)
            if start and len(tops := self.select(start[0])) < 2:
                found = select(f".{path[start.end() :]}", tops[0]) if tops and isinstance(tops[0], Element) else []
            else:
                found = select(path, self.element)
            self._selected[path] = found
        return self._selected[path]

    @cached_property
    def _selected(self) -> dict[str, list[Node]]:
        return {}


_IN_USE = WeakValueDictionary[Page, Region]()


@dataclass(frozen=True)
class Location:
    """One place where a value stands."""

    node: Element
    source: str
    """As in a FieldRule."""
    text: str
    """What the source gives; the value is `text[start:end]`."""
    start: int
    end: int
    exact: bool
    """The value stands letter for letter as it was typed."""
    text_node: str | None = None
    """Set if `text` is one of the node's own text nodes, and not all its text."""
    attribute: str = ""
    leaf: Leaf | None = None
    lines: bool = False
    """Each line of the text is one of a list's values."""

    @classmethod
    def of(cls, node: Element, source: str = "text") -> Self:
        """All of an element's text, of its `@ATTRIBUTE`, or of another of its sources."""
        text = "".join(strings_of(node, source)[:1])
        return cls(node, source, text, 0, len(text), True, attribute=source[1:] if source.startswith("@") else "")

    @property
    def value(self) -> str:
        return self.text[self.start : self.end]

    @property
    def lead(self) -> str:
        return self.text[: self.start]

    @cached_property
    def shown(self) -> bool:
        return (
            self.source == "text"
            and self.node.tag not in UNSHOWN
            and next(self.node.iterancestors(*UNSHOWN), None) is None
        )

    @property
    def worded(self) -> bool:
        """Whether a reader may meet the value: on the page, in a tooltip, or spoken."""
        return self.shown or self.attribute in WORDED

    @property
    def is_name(self) -> bool:
        """A link or a heading names one thing, commas and all."""
        return next(self.node.iterancestors("a"), self.node).tag in ("a", *HEADINGS)

    @property
    def whole(self) -> bool:
        return (self.start, self.end) == (0, len(self.text))


@dataclass(frozen=True, eq=False)
class Annotation:
    """An annotator may be wrong now and then, and two may disagree: the inducer outvotes the slips."""

    record: Region
    field: str
    values: tuple[Taught, ...]
    """Several for a list, and none if the record lacks the field. A body may be abridged: `its start … its end`."""
    places: tuple[Location, ...] = ()
    """Where the first value may be read. With none, the inducer looks for it in the record."""
    many: bool = False
    confidence: float = 1
    """1 for what a user has typed. A field with no such annotation is dropped unless a rule fits most of them."""
    is_known: bool = False
    """It was typed or stored, so the value ends where it does."""
    whole_text: str = ""
    """The text that was given, if the value is only one of its paragraphs."""

    @classmethod
    def of(cls, record: Region, field: str, given: Taught | Sequence[Taught] | None, confidence: float = 1) -> Self:
        """From a value or a list of values. An empty one says that the record has none."""
        items = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        values = tuple(
            value for value in items if value is not None and str(value).strip() and not is_masked(str(value).strip())
        )
        return cls(record, field, values, (), isinstance(given, list | tuple), confidence)

    @classmethod
    def at(cls, record: Region, field: str, place: Location, confidence: float = 1) -> Self:
        """From the place where the value stands."""
        return cls(record, field, (place.value,), (place,), False, confidence)

    @property
    def is_message(self) -> bool:
        """Whether it is the text of a comment, or of a post in a thread."""
        return Column(self.field).is_body and not self.record.is_page

    @property
    def text(self) -> str:
        """The value, if it is one text."""
        return self.values[0] if not self.many and self.values and isinstance(self.values[0], str) else ""
