"""A record's title, and the link and the picture that go with it."""

from dataclasses import replace
from functools import cache
from itertools import islice
from math import sqrt
from statistics import fmean

from rapidfuzz.distance import Prefix

from webharvest.document.page import Element, Page
from webharvest.document.text import HEADINGS
from webharvest.learning.discovery.cells import PROSE, Cell, Form, is_money, is_one_line
from webharvest.learning.discovery.sheet import MOST, Finding, Sheet
from webharvest.learning.discovery.slots import Slot
from webharvest.learning.discovery.survey import name_words
from webharvest.learning.examples.passages import letters
from webharvest.learning.fields.foresight import tooltips_complete
from webharvest.rules.rule import Concept, FieldRule

_TITLE_WORDS = frozenset({"title", "name", "headline", "heading", "tit"})
_ENOUGH_EVIDENCE = 0.9
_OPENING = 10  # letters
_TRIED = 4
_ICON = 60  # pixels


def find_title(sheet: Sheet) -> Finding | None:
    stated = {region.page: _stated_titles(region.page) for region in sheet.regions if region.is_page}
    slots = [
        slot
        for slot in sheet.slots
        if slot.key.form is Form.VALUE and slot.is_value and slot.coverage > 0.5 and slot.size < 4 * PROSE
    ]

    @cache
    def marks(cell: Cell) -> float:
        return _title_marks(cell, stated.get(cell.survey.outline.region.page, []))

    def evidence(slot: Slot) -> float:
        return fmean(map(marks, slot.sample)) * slot.coverage * sqrt(slot.variety) - 0.2 * slot.cost

    ranked = sorted(((evidence(slot), slot) for slot in slots), key=lambda pair: -pair[0])
    title = sheet.first("title", (slot for weight, slot in ranked[:_TRIED] if weight >= _ENOUGH_EVIDENCE / 2))
    return title and _unabridged(sheet, title)


def _unabridged(sheet: Sheet, title: Finding) -> Finding:
    """A list that cuts its titles short often has them whole in the tooltips."""
    for path in (title.rule.path, f"{title.rule.path}//a"):
        tips = sheet.read(replace(title.rule, path=path, source="@title"), title.cells)
        if tooltips_complete((text, tips.values.get(index, "")) for index, text in title.values.items()):
            return tips
    return title


def _title_marks(cell: Cell, stated: list[str]) -> float:
    """A title is a heading, is named so, and is what the page's head says (a page) or the link (a list's record)."""
    text, outline = letters(cell.text), cell.survey.outline
    if not any(map(str.isalpha, text)) or is_money(cell.text):
        return 0
    around = _around(cell, 3)
    rank = min((HEADINGS.index(above.tag) for above in around if above.tag in HEADINGS), default=None)
    share = cell.size / max(
        1, *(cell.survey.data_in(above) for above in around[:2] if above.tag in HEADINGS), cell.size
    )
    is_named = any(not _TITLE_WORDS.isdisjoint(name_words(above)) for above in around[:3])
    is_link = any(above.tag == "a" and above.get("href") for above in around)
    marks = (0 if rank is None else (1 - 0.08 * rank) * sqrt(share)) + 0.5 * is_named
    if outline.region.is_page:
        shared = [(title, Prefix.similarity(text, title)) for title in stated]
        said = max(((len(text) if text in title else start) / len(title) for title, start in shared), default=0)
        opens = any(start >= min(len(text), _OPENING) for _, start in shared)
        return (marks + sqrt(said) + 0.4 * opens + 0.3 * (rank == 0)) * (0.5 if cell.element in outline.sidebars else 1)
    before = cell.survey.data_between(0, cell.start)
    return (marks + 0.7 * is_link) * (0.6 + 0.4 * min(1, cell.size / 30)) * (1 if before < 2 * PROSE else 0.6)


def _around(cell: Cell, levels: int) -> list[Element]:
    """The cell's own elements and a few above them, within its region."""
    above = filter(cell.survey.outline.extents.__contains__, islice(cell.wrappers[-1].iterancestors(), levels))
    small = [element for element in above if cell.survey.data_in(element) <= 3 * cell.size + 40]
    return [*cell.wrappers, *small]


def is_page_title(cell: Cell) -> bool:
    return any(letters(cell.text) in title for title in _stated_titles(cell.survey.outline.region.page))


def _stated_titles(page: Page) -> list[str]:
    metas = (meta.get("content", "") for meta in page.root.iterfind(".//meta[@property='og:title']"))
    return [title for title in map(letters, (page.root.findtext(".//title", ""), *metas)) if title]


def find_full_title(sheet: Sheet, title: Finding) -> Finding | None:
    """The whole heading, where it goes on past the title, with a subtitle for one."""

    def holds_title(index: int, cell: Cell) -> bool:
        inner = title.cells.get(index)
        is_heading = cell.element.tag in HEADINGS or "title" in name_words(cell.element)
        is_wider = inner is not None and cell.start == inner.start and cell.end > inner.end
        if inner is None or not (is_heading and is_wider and is_one_line(cell.element)):
            return False
        # On a page, what every heading goes on with is a control such as `edit`.
        return (sheet.is_list or inner.size < cell.size) and cell.size < inner.size + PROSE

    wider = (
        slot
        for slot in sheet.slots
        if slot.key.form is Form.VALUE
        and slot.coverage >= MOST
        and 2 * sum(holds_title(*item) for item in slot.cells.items()) > len(slot.cells)
    )
    return sheet.first("full_title", wider)


def find_link(sheet: Sheet, title: Finding | None) -> Finding | None:
    """The title's link; or else the first that is each record's own."""
    paths = ["self::a", ".//a[not(starts-with(@href, '#') or starts-with(@href, 'javascript:'))]"]
    if title is not None and (cell := next(iter(title.cells.values()), None)):
        is_inside = not isinstance(cell.nodes[0], str) and cell.anchor.find(".//a") is not None
        step = "" if cell.nodes[0] is cell.anchor and cell.anchor.tag == "a" else "/ancestor::a"
        paths.insert(0, title.rule.path + ("//a" if is_inside else step))
    for path in paths:
        link = sheet.read(FieldRule(Concept("link"), path, "@href"))
        distinct = {href for href in link.values.values() if not href.startswith(("#", "javascript:"))}
        wanted = len(set(title.values.values())) if title else len(sheet.regions)
        if len(distinct) >= (0.6 if title else MOST) * wanted:
            return link
    return None


def find_image(sheet: Sheet, title: Finding | None) -> Finding | None:
    """The picture that differs from record to record, and stands closest to the title."""

    def distance(slot: Slot) -> float:
        cells = [(cell, title.cells[index]) for index, cell in slot.cells.items() if title and index in title.cells]
        return fmean(abs(cell.start - heading.start) for cell, heading in cells) if cells else 0

    titles = len(set(title.values.values())) if title else len(sheet.regions)
    slots = [
        slot
        for slot in sheet.slots
        if slot.key.form is Form.IMAGE
        and slot.coverage >= 0.6
        and len(set(slot.texts)) > max(1, 0.5 * titles)
        and not any(_is_icon(cell.anchor) for cell in slot.sample)
        and distance(slot) < 30
    ]
    image = sheet.first(
        "image", sorted(slots, key=lambda slot: slot.cost + distance(slot) / 30 - 2 * slot.coverage)[:_TRIED]
    )
    return image and replace(image, cells={})


def _is_icon(image: Element) -> bool:
    width = image.get("width", "")
    return width.isdecimal() and len(width) < 3 and int(width) < _ICON / 2
