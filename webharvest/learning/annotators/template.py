"""What one template's pages show: a record each, a list of records, or nothing worth a table."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice
from math import log1p
from statistics import fmean
from urllib.parse import urlsplit

from webharvest.document.page import Element, Page
from webharvest.document.roles import is_boilerplate
from webharvest.document.text import HEADINGS
from webharvest.learning.annotation import Region
from webharvest.learning.annotators.columns import Columns
from webharvest.learning.annotators.kinds import detail_table, list_table
from webharvest.learning.annotators.layout import RecordLayout
from webharvest.learning.annotators.lists import SiblingRun, main_run, purpose
from webharvest.learning.annotators.messages import threads
from webharvest.learning.annotators.outline import MOST, PROSE, Discussion, Outline, compared, is_profile_link
from webharvest.learning.annotators.prices import is_on_sale
from webharvest.learning.annotators.record import Record
from webharvest.learning.groups import spread
from webharvest.learning.markup.destinations import links_of
from webharvest.learning.markup.selection import place_of
from webharvest.learning.weights import cost
from webharvest.urls import view_of

_MAX_PAGES = 20
_MIN_PAGES = 8
_ELEMENTS = 24_000  # in all the pages that are compared, unless they are very few
_JUDGED = 5  # pages that say whether their template is a list
_MAX_ENTRIES = 60
_FEW_LINKS = 7
_SHORT_LINK = 12  # characters
_MANY_FACTS = 8


class Template:
    """A sample of a template's pages, side by side. `elsewhere` are texts that the whole site repeats."""

    def __init__(self, pages: Sequence[Page], elsewhere: frozenset[str] = frozenset()) -> None:
        self.pages = sorted(pages, key=lambda page: page.name)
        outlines: list[Outline] = []
        for page in (page for start in range(3) for page in self.pages[start::3]):
            is_full = len(outlines) >= _MIN_PAGES and sum(len(outline.elements) for outline in outlines) >= _ELEMENTS
            if is_full or len(outlines) == _MAX_PAGES:
                break
            outlines.append(Outline(Region.of(page)))
        # Few products are on sale, and it takes one to give former prices their column.
        sampled = [outline.region.page for outline in outlines]
        if (rest := [page for page in self.pages if page not in sampled]) and not any(map(is_on_sale, sampled)):
            outlines += (Outline(Region.of(page)) for page in islice(filter(is_on_sale, rest), 1))
        self._outlines = compared(outlines, elsewhere)
        self._runs: dict[Record, SiblingRun | None] = {}

    @cached_property
    def subjects(self) -> Columns:
        pages = [outline.region.page for outline in self._outlines]
        found = threads(spread(pages, _JUDGED), pages)
        own = {outline: found[page] for outline, page in zip(self._outlines, pages, strict=True) if page in found}
        # A ticket has a text of its own, which its messages answer. A forum's topic is its first message.
        are_answers = 3 * sum(outline.says_more_before(each.boxes[0]) for outline, each in own.items()) > len(own)
        for outline, thread in own.items():
            outline.thread = Discussion(thread.boxes) if are_answers else thread
        return Columns([Record(outline) for outline in self._outlines])

    @cached_property
    def is_list(self) -> bool:
        """A list's last page is one too, though it may have a single entry. A page of a few words has no vote."""
        if not self._outlines:
            return False
        judged = [each for each in self._judged if self._main_run(each) or not _says_little(each)]
        views = {each: view_of(each.region.page.url or each.region.page.name) for each in judged}
        homes = {page: view.home if view.is_certain else page for page, view in views.items()}
        lists = {home for page, home in homes.items() if self._is_there_for_list(page)}
        return 2 * sum(home in lists for home in homes.values()) > len(homes)

    @cached_property
    def _judged(self) -> list[Record]:
        """A list's short pages may have one entry, which is no run."""
        pages = sorted(self.subjects.records, key=lambda page: -len(page.outline.pieces))

        def longer() -> list[Record]:
            return spread(pages[: max(_JUDGED, len(pages) // 2)], _JUDGED)

        if any(map(self._lists_its_own, longer())):
            pages = [page for page in pages if not self._lists_its_own(page)] or pages
        return longer()

    def _lists_its_own(self, page: Record) -> bool:
        """An index that shows posts in full has their template, and is longer than any of them."""
        main, here = self._main_run(page), page.region.page
        links = {link for head in main.heads for link in links_of(head, here)[:1]} if main else set()
        return any(each.base_url in links for each in self.pages if each is not here) and self._is_there_for_list(page)

    def layout(self, wanted: Collection[str] = (), *, may_be_list: bool = True) -> RecordLayout | None:
        if not self._outlines:
            return None
        return (self._list(wanted) if may_be_list and self.is_list else None) or self._detail(wanted)

    def _main_run(self, page: Record) -> SiblingRun | None:
        if page not in self._runs:
            main = main_run(page.outline)
            self._runs[page] = None if main and _is_its_thread(main) else main
        return self._runs[page]

    def _is_there_for_list(self, page: Record) -> bool:
        """A page whose many labelled facts differ from the next page's has a subject, whatever it lists besides."""
        if (main := self._main_run(page)) is None:
            return False
        evidence = purpose(page, main)
        is_profile = len(self._outlines) > 2 and evidence["facts"] >= log1p(_MANY_FACTS)
        return not is_profile and cost("purpose", evidence) < 0

    def _list(self, wanted: Collection[str]) -> RecordLayout | None:
        """The kind of run that is the best on most of the pages."""
        runs = list(filter(None, map(self._main_run, self._judged)))
        kinds = {run: (run.heads[0].tag, run.span, place_of(run.heads[0])[:2]) for run in runs}
        best = max(runs, key=lambda run: sum(other.size**0.5 for other in runs if kinds[other] == kinds[run]))
        runs = [best] if best.outline.is_cut else [run for run in runs if kinds[run] == kinds[best]]
        regions = [region for run in runs for region in run.regions]
        outlines = compared(map(Outline, spread(regions, _MAX_ENTRIES)))
        if len(outlines) < 2:
            return None
        columns = Columns([Record(outline) for outline in outlines])
        columns.complete(wanted)
        texts = [name for name in columns.names if name not in ("link", "image")]
        if not texts or len(columns.names) < 2 or _is_menu(columns, texts):
            return None
        if self._is_thread(columns) or self._are_sections(columns):
            return None
        key = (
            "title"
            if "title" in columns
            else max(texts, key=lambda name: len({v.text for v in columns[name].values()}))
        )
        odd = {region.element for region in regions} if _is_calendar(columns) else _odd_entries(columns)
        entries = [record for record in columns.records if record.region.element not in odd]
        peers = [head for run in runs for head in run.peers if head not in odd]
        pages = [best.outline.region.page] if best.outline.is_cut else self.pages
        return RecordLayout(list_table(columns), columns, entries, pages, [key], peers)

    def _is_thread(self, entries: Columns) -> bool:
        """Texts headed by their writers, by numbers or by nothing belong to the subject, if each page has its own."""
        titles = [title.cell for title in entries["title"].values() if title.cell]
        by_writers = sum(any(map(is_profile_link, [*cell.around, *cell.anchor.iter("a")])) for cell in titles)
        are_numbered = "author" in entries and len({re.sub(r"\d", "", cell.text) for cell in titles}) < 2
        subjects = {title.text for title in self.subjects["title"].values()}
        are_messages = are_numbered or 2 * by_writers > len(entries.records) or not (titles or "link" in entries)
        # They may be headed by their dates, or by "Re:" and the subject.
        replies = {element for page in self.subjects.records for element in page.outline.replies}
        are_messages |= 2 * sum(each.region.element in replies for each in entries.records) > len(entries.records)
        return "description" in entries and are_messages and len(subjects) > 1

    def _are_sections(self, entries: Columns) -> bool:
        """Headed texts that lead nowhere are the parts of an article, if many pages each have their own title."""
        headed = [title for title in entries["title"].values() if title.cell and title.cell.anchor.tag in HEADINGS]
        are_headed = 2 * len(headed) > len(entries.records)
        subjects = {title.text for title in self.subjects["title"].values()}
        return set(entries.names) == {"title", "description"} and are_headed and len(subjects) >= _MIN_PAGES

    def _detail(self, wanted: Collection[str]) -> RecordLayout | None:
        """An index or a login page may share the records' template. A record that lacks one field is no stray."""
        columns, sample = self.subjects, self.subjects.records
        if 0 < 2 * len(indexes := set(filter(self._is_index, sample))) <= len(sample):
            columns = Columns([Record(page.outline) for page in sample if page not in indexes])
        if "title" not in columns:
            return None
        columns.complete(wanted)
        table = detail_table(columns)
        byline = _byline(columns) if table == "posts" else []
        records = [record for record in columns.records if not _is_stray(record, columns, byline)]
        records = records if 2 * len(records) > len(columns.records) else list(columns.records)
        facts = [name for name in columns.names if columns.varies(columns[name])]
        is_thread = any(record.outline.thread.boxes for record in records)
        has_substance = is_thread or not {"price", "ingredients"}.isdisjoint(columns.names)
        are_forms = len(records) < 3 and all(map(_is_form, records))
        if not has_substance and (are_forms or ("body" not in columns and len(facts) < 3)):
            return None
        pages = [record.region.page for record in records]
        strays = [page.region.page for page in sample if page.region.page not in pages]
        keys = byline if all(not record.fields.keys().isdisjoint(byline) for record in records) else []
        # Where some pages are strays, so may those be that were not looked at.
        return RecordLayout(table, columns, records, pages if strays else self.pages, keys, strays=strays)

    def _is_index(self, page: Record) -> bool:
        """It is mostly links to other pages, and has no price, no date and hardly a fact of its own."""
        main = self._main_run(page) if len(self._outlines) > 1 else None
        if main is None or not all(main.evidence[name] > 0.6 for name in ("share", "linked", "alike")):
            return False
        evidence = purpose(page, main)
        return (
            not (evidence["price"] or evidence["date"] or evidence["facts"] > log1p(2))
            and cost("purpose", evidence) < 0
        )


def _is_menu(entries: Columns, texts: Sequence[str]) -> bool:
    """Bare links with short texts. A few need longer ones to be a list."""
    shortest = _SHORT_LINK * (2 if len(entries.records) < _FEW_LINKS else 1)
    is_short = fmean(len(each.text) for each in entries[texts[0]].values()) < shortest
    return len(texts) == 1 and "image" not in entries and is_short


def _is_its_thread(run: SiblingRun) -> bool:
    extents = run.outline.extents
    places = {place for box in run.outline.thread.boxes if box in extents for place in range(*extents[box][:2])}
    return bool(places) and 2 * len(places & run.places) > len(run.places)


def _is_form(page: Record) -> bool:
    """For signing in or up, with at most a few words of help."""
    fields = (each for each in page.region.element.iter("input") if each.get("type") in ("password", "email"))
    body = page.cell_of("body")
    return not (body and body.size > 2 * PROSE) and not all(map(is_boilerplate, fields))


def _says_little(page: Record) -> bool:
    own = page.outline.steps_between(0, len(page.outline.pieces))
    return own < _MANY_FACTS and page.fields.keys().isdisjoint(("body", "price"))


def _is_calendar(entries: Columns) -> bool:
    """Most of its entries show their day and nothing else."""
    empty = [each for each in entries["date"] if len(each.outline.pieces) == 1]
    return 2 * len(empty) > len(entries.records) and "link" not in entries


def _byline(columns: Columns) -> list[str]:
    """What a post has some of, and a blog's other pages in the same layout have none of."""
    is_dated = len(columns["date"]) >= max(_JUDGED, MOST * len(columns.records))
    return [name for name in ("date", "author", "category", "tags") if is_dated and columns.varies(columns[name])]


def _is_stray(page: Record, columns: Columns, byline: Sequence[str]) -> bool:
    """It has nothing that the others have; or no byline or price, and an address unlike any record's."""
    usual = [
        name
        for name in columns.names
        if name not in ("title", "category", "image")
        and sum(bool(value.cell) for value in columns[name].values()) > 0.6 * len(columns.records)
    ]
    if byline and page.fields.keys().isdisjoint(byline):
        return _address(page) not in map(_address, columns["date"])
    folders = list(map(_address, columns["price"]))
    if len(folders) >= _JUDGED and len(set(folders)) == 1 and "price" not in page.fields:
        return _address(page) not in folders
    return len(columns.records) >= _JUDGED and len(usual) > 1 and not any(map(page.cell_of, usual))


def _address(page: Record) -> str:
    """Its folder, or its name at the top of a site, where pages of all kinds stand. Numbers count as equal."""
    folder, _, name = urlsplit(page.region.page.base_url).path.removesuffix("index.html").strip("/").rpartition("/")
    return re.sub(r"\d+", "0", folder or name)


def _odd_entries(columns: Columns) -> set[Element]:
    """A notice or a header may stand among the entries. It leads nowhere, or has its title where no other has."""
    records, titles = columns.records, columns["title"]
    are_linked = not columns.has_header and len(columns["link"]) >= 0.7 * len(records)
    looks = Counter(title.look for title in titles.values())
    are_alike = max(looks.values(), default=0) >= max(5, 0.7 * len(records))
    lone = {record for record, title in titles.items() if are_alike and looks[title.look] == 1}
    bare = {record for record in lone if 2 * len(record.fields) <= len(columns.names)}
    unlinked = (record for record in records if are_linked and "link" not in record.fields)
    usual = {name for name in columns.names if name != "link" and len(columns[name]) >= MOST * len(records)}
    # A record may have no page of its own, but it has the other columns.
    bare |= {record for record in unlinked if len(usual & record.fields.keys()) < max(3, MOST * len(usual))}
    return {record.region.element for record in bare}
