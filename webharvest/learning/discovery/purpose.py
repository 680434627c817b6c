"""Whether pages that have a list are there for it, or for a subject of their own."""

import re
from collections.abc import Callable, Mapping, Sequence
from statistics import median

from webharvest.document.page import Element
from webharvest.learning.annotation import Region
from webharvest.learning.discovery.cells import Cell, Form
from webharvest.learning.discovery.columns import specifications
from webharvest.learning.discovery.sheet import MOST, Finding, Sheet
from webharvest.learning.discovery.survey import name_words
from webharvest.learning.discovery.titles import is_page_title
from webharvest.learning.examples.matching import amounts_of

_NEAR = 20  # values
_FACTS = 3
_SHORT_TABLE = 60  # rows
_MINOR, _MAJOR = 0.3, 0.5  # of a page's text
_APPENDIX = re.compile(r"\b(?:reviews?|comments?|repl(?:y|ies)|answers?)\b")


def is_about_one_thing(subject: Sheet, records: Sequence[Sequence[Region]], kind: str) -> bool:
    """A category has a title too. A subject has more that is not in the list: a price, a date, facts or a long text.

    `records` are the list's regions on each of the subject's pages, and `kind` is the type that the pages declare.
    """
    title = subject.get("title")
    if title is None:
        return False
    pages = _Pages(subject, title, records)
    is_titled = pages.mostly(title.cells, lambda _, cell: is_page_title(cell))
    if not pages.stand_apart(title.cells):  # the run is the page's sections, or else the title is its first record's
        return is_titled and len(records) > 1
    has_more = (
        pages.have_beside_title("price")
        or (pages.have_beside_title("date") and subject.get("body") is not None)
        or pages.prose() > pages.listed_text() / (4 if kind else 1)
    )
    if len(records) == 1:  # with nothing to compare, a search form's labels would pass for facts
        return _is_lone_subject(pages, title.cells[0], has_more=has_more, is_declared=bool(kind))
    if has_more or pages.labelled_facts() >= _FACTS:
        return True
    return is_titled and pages.facts_before() >= (2 if pages.is_appendix() else 2 * _FACTS)


def _is_lone_subject(pages: "_Pages", title: Cell, *, has_more: bool, is_declared: bool) -> bool:
    """A page of results has a heading, and often a date or an amount near it. But its list is most of its text."""
    is_headline, share = any(above.tag == "h1" for above in title.wrappers), pages.listed_share()
    if has_more and (is_declared or (is_headline and pages.have_bare_price())):
        return True
    if share > _MAJOR and not pages.is_appendix():
        return False
    is_minor = share < _MINOR and (pages.is_appendix() or pages.values_before() > _NEAR)
    return (has_more and is_headline) or (is_page_title(title) and (has_more or is_minor))


class _Pages:
    """A template's pages, each divided into its list and the rest."""

    def __init__(self, subject: Sheet, title: Finding, records: Sequence[Sequence[Region]]) -> None:
        self._subject, self._titles, self._records = subject, title.cells, records
        self._listed: list[set[int]] = []
        for survey, regions in zip(subject.surveys, records, strict=True):
            extents = survey.outline.extents
            parts = (part for region in regions for part in region.elements if part in extents)
            self._listed.append({place for part in parts for place in range(*extents[part][:2])})

    def mostly(self, cells: Mapping[int, Cell], test: Callable[[int, Cell], bool]) -> bool:
        return 2 * sum(test(index, cell) for index, cell in cells.items()) > len(self._listed)

    def stand_apart(self, cells: Mapping[int, Cell]) -> bool:
        return self.mostly(cells, lambda index, cell: cell.start not in self._listed[index])

    def have_beside_title(self, name: str) -> bool:
        def is_beside(index: int, cell: Cell) -> bool:
            start, end = sorted((self._titles[index].start, cell.start)) if index in self._titles else (0, -1)
            is_near = start <= end and cell.survey.steps_between(start, end) < _NEAR
            return is_near and self._listed[index].isdisjoint(range(start, end + 1))

        finding = self._subject.get(name)
        return finding is not None and self.mostly(finding.cells, is_beside)

    def have_bare_price(self) -> bool:
        price = self._subject.get("price")
        return price is not None and all(map(amounts_of, price.values.values())) and self.have_beside_title("price")

    def labelled_facts(self) -> int:
        slots = specifications(self._subject)
        return len({slot.label for slot in slots if self.stand_apart(slot.cells) and slot.variety > 0.3})

    def facts_before(self) -> float:
        """How many places between the title and the list say something else on each page."""
        places: list[set[int]] = [set() for _ in self._listed]
        for slot in self._subject.slots:
            is_fact = slot.key.form is Form.VALUE and slot.is_value and slot.coverage >= MOST
            if is_fact and self.mostly(slot.cells, self._leads_to_list) and slot.variety > 0.3:
                for index, cell in slot.cells.items():
                    places[index].add(cell.start)
        return median(map(len, places))

    def values_before(self) -> int:
        """Between the first page's title and its list."""
        title = self._titles[0]
        return title.survey.steps_between(title.end, max(title.end, min(self._listed[0], default=0)))

    def is_appendix(self) -> bool:
        """Reviews belong to a subject, and so does a short table of figures that lead nowhere."""
        return all(
            (len(regions) <= _SHORT_TABLE and regions[0].element.find(".//a") is None)
            or _APPENDIX.search(_names_around(regions[0].element))
            for regions in self._records
            if regions
        )

    def prose(self) -> float:
        body = self._subject.get("body")
        cells = body.cells.items() if body else ()
        sizes = [self._size(index, set(range(cell.start, cell.end)) - self._listed[index]) for index, cell in cells]
        return median(sizes or [0])

    def listed_text(self) -> float:
        return median(self._size(index, places) for index, places in enumerate(self._listed))

    def listed_share(self) -> float:
        survey = self._subject.surveys[0]
        return self.listed_text() / max(1, survey.data_in(survey.outline.region.element))

    def _leads_to_list(self, index: int, cell: Cell) -> bool:
        title, end = self._titles.get(index), min(self._listed[index], default=cell.end)
        return title is not None and title.end <= cell.start < end and cell.element not in cell.survey.outline.sidebars

    def _size(self, index: int, places: set[int]) -> int:
        return sum(self._subject.surveys[index].data_between(place, place + 1) for place in places)


def _names_around(record: Element) -> str:
    around = (record, *record.iterancestors(), *list(record)[:3])
    return " ".join(word for element in around for word in name_words(element))
