"""An example placed in a list: its record, and the records like it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from webharvest.document.page import Element, Page
from webharvest.document.text import HEADINGS, outwards, text_of
from webharvest.learning.annotation import Annotation, Location, Region, Taught
from webharvest.learning.examples.locate import locate
from webharvest.learning.examples.matching import amounts_of
from webharvest.learning.examples.passages import ELLIPSIS, letters
from webharvest.learning.markup.kinship import Kinship
from webharvest.learning.markup.regions import route
from webharvest.learning.teaching import Example

_COMMON = 40
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_EMPHASIS = frozenset({"b", "em", "font", "i", "mark", "span", "strong"})
NAMING = frozenset({"a", *HEADINGS})


class ExamplePage:
    """A page that examples come from, indexed once for all of them."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.region = Region.of(page)
        self.kinship = Kinship(page.root)
        self._locations: dict[Taught, list[Location]] = {}

    @cached_property
    def text_size(self) -> int:
        return max(1, len(text_of(self.page.root)))

    def locations(self, value: Taught) -> list[Location]:
        if value not in self._locations:
            self._locations[value] = locate(value, self.region)
            if not self._locations[value] and len(ends := ELLIPSIS.split(str(value))) > 1 and ends[0]:
                self._locations[value] = locate(ends[0], self.region)  # an abridged text is found by its start
        return self._locations[value]

    def locations_near(self, value: Taught, siblings: Sequence[Element]) -> list[Location]:
        """A search of the whole page stops early for a value that many records share."""
        locations = self.locations(value)
        return locations if len(locations) < _COMMON else locate(value, Region(self.page, siblings[0], len(siblings)))

    def values(self, example: Example) -> list[tuple[str, Taught]]:
        given = (Annotation.of(self.region, *field) for field in example.fields.items())
        return [(annotation.field, value) for annotation in given for value in annotation.values]


@dataclass(frozen=True)
class Listing:
    """One reading of where an example's record is."""

    example: Example
    source: ExamplePage
    anchor: Location
    """The value by which the record was found, and whose like the other records have."""
    parts: tuple[Element, ...]
    """The elements that the record covers; most often one."""
    found: tuple[tuple[str, Location], ...]
    """Each value that stands in the record, with its field."""
    records: tuple[Element, ...]
    """The first part of every record like it, here and on the template's other pages."""
    shared: frozenset[str] = frozenset()
    """The fields whose value stands above the record and holds for others too, as a heading does."""
    downward: bool = False
    """As in a Region."""

    @property
    def head(self) -> Element:
        return self.parts[0]

    @property
    def region(self) -> Region:
        return self.region_of(self.head)

    def region_of(self, record: Element) -> Region:
        return Region(self.source.page, record, len(self.parts), self.downward)

    @property
    def title(self) -> str:
        """The field that names the record: the first that stands in a heading or a link, else the first."""
        own = [(name, location) for name, location in self.found if name not in self.shared]
        linked = (
            name for name, location in own if location.shown and NAMING & {e.tag for e in route(None, location.node)}
        )
        return next(linked, own[0][0])

    @property
    def title_location(self) -> Location:
        return next(location for name, location in self.found if name == self.title)

    @property
    def is_complete(self) -> bool:
        """It has every field, and an abridged text also ends in it."""
        values = self.source.values(self.example)
        ends = [letters(parts[-1]) for _, value in values if len(parts := ELLIPSIS.split(str(value))) > 1]
        text = letters("".join(map(text_of, self.parts))) if ends else ""
        return {name for name, _ in values} <= dict(self.found).keys() and all(end in text for end in ends)

    @cached_property
    def here(self) -> list[Element]:
        return [record for record in self.records if record.getroottree().getroot() is self.source.page.root]


def is_bare(location: Location, part: Element) -> bool:
    """Whether the location is a text that stands among the siblings of a record's part, in no element of its own."""
    return location.text_node is not None and location.node is part.getparent()


def is_figure(location: Location) -> bool:
    """A rating or a price heads no group of records, as a year or a number in a heading may."""
    is_heading = any(above.tag in (*HEADINGS, "dt", "tr") for above in outwards(location.node, 2))
    return bool(amounts_of(location.value)) and not (is_heading or _YEAR.fullmatch(location.value))


def element_before(text: str) -> Element | None:
    return text.getparent() if getattr(text, "is_tail", False) else None  # type: ignore[attr-defined]


def holder_of(location: Location) -> Element:
    """The location's element, or the one around it where the whole value happens to be a highlighted word."""
    node = location.node
    for outer in node.iterancestors():
        plain = node.tag in _EMPHASIS and (not node.get("class") or outer.tag == "a")
        if not (plain and location.shown and text_of(outer) == text_of(node)):
            break
        node = outer
    return node
