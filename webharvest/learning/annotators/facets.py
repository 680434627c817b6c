"""Fields that sites of every kind mark in the same few ways: tags, categories, stock, a rating, a link, a picture."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias

from webharvest.document.page import Element
from webharvest.document.text import HEADINGS
from webharvest.document.vocabulary import names, words
from webharvest.learning.annotation import WORDED, Spot
from webharvest.learning.annotators.cells import Cell, Form, Mention, items_cell
from webharvest.learning.annotators.names import field_called
from webharvest.learning.annotators.outline import PROSE, any_named, is_named
from webharvest.learning.annotators.record import Record
from webharvest.learning.examples.passages import letters
from webharvest.values.stars import DRAWN

Annotator: TypeAlias = Callable[[Record], Mention | None]

_NEAR = 30  # values from the title
_MAX_TOPICS = 30
_ICON = 30  # pixels


def labelled(field: str) -> Annotator:
    """The value after one of the field's usual labels, in any language."""

    def annotator(record: Record) -> Mention | None:
        cells = (cell for cell in record.lines(PROSE) if cell.is_own and record.distance(cell) < 2 * _NEAR)
        return _nearest(record, (part for cell in cells for part in cell.parts() if field_called(part.label) == field))

    return annotator


def named(field: str) -> Annotator:
    """The text of an element that a class or an id names as the field."""

    def annotator(record: Record) -> Mention | None:
        cells = (cell for cell in record.lines(PROSE) if cell.is_own and record.distance(cell) < _NEAR)
        values = (cell.parts()[-1] for cell in cells if any_named(cell.wrappers, field))
        return _nearest(record, (value for value in values if not field_called(value.text)))

    return annotator


def declared(name: str) -> Annotator:
    return lambda record: next(iter(record.declared.all(name)), None)


def stock_phrase(record: Record) -> Mention | None:
    cells = (cell for cell in record.lines(PROSE // 2) if cell.is_own and record.distance(cell) < _NEAR)
    return _nearest(record, (cell.parts()[-1] for cell in cells if words("in_stock").search(cell.text)))


def drawn_rating(record: Record) -> Mention | None:
    """A rating that is worded for screen readers, or drawn as stars."""
    outline = record.outline
    for element in outline.elements:
        is_near = outline.steps_between(record.origin, outline.extents[element].start) < _NEAR / 2
        if is_near and element not in outline.foreign and is_named(element, "rating"):
            for spot in (Spot.of(element, f"@{name}") for name in WORDED if element.get(name)):
                if number := re.search(r"(?<![\d.,])\d(?:[.,]\d\d?)?(?!\d)", spot.text):
                    return Mention((replace(spot, start=number.start(), end=number.end()),))
            for spot in (Spot.of(element, source) for source in DRAWN):
                if spot.text.strip("0"):
                    return Mention((spot,))
    return None


def topics(field: str) -> Annotator:
    """The links to a record's `tags` or `category`, which stand in a line of their own."""

    def annotator(record: Record) -> Mention | None:
        outline, groups = record.outline, defaultdict(list)
        for cell in record.lines(PROSE):
            link = next((element for element in cell.around[: len(cell.wrappers) + 1] if element.tag == "a"), None)
            if link is not None and cell.is_own and link not in outline.sidebars and any(map(str.isalnum, cell.text)):
                groups[_home(link, record)].append((link, cell))
        found = []
        for home, pairs in groups.items():
            called = [_topic_by_link(link) for link, _ in pairs]
            usual = "" if any(called) else _topic_by_setting(pairs[0][1], home)
            cells = {link: cell for (link, cell), name in zip(pairs, called, strict=True) if (name or usual) == field}
            in_prose = outline.data_in(home) > PROSE + sum(cell.size for _, cell in pairs)
            if 0 < len(cells) <= _MAX_TOPICS and not in_prose:
                items = items_cell(outline, [cell.anchor for cell in cells.values()], home).whole
                bare = (replace(spot, start=len(spot.text) - len(spot.text.lstrip("#＃ "))) for spot in items.spots)
                found.append(replace(items, spots=tuple(bare)))
        return _nearest(record, found)

    return annotator


def keywords(record: Record) -> Mention | None:
    """Declared as a list, or as one text with commas."""
    mention = next(iter(record.declared.subject.get("keywords", ())), None)
    if mention is None or mention.many:
        return mention
    items = re.finditer(r"[^,;，、\s][^,;，、]*", mention.text)
    return Mention(tuple(mention.cut(*item.span()).spots[0] for item in items), many=True)


def breadcrumb(record: Record) -> Mention | None:
    """The last crumb before the record's own. The first is the home page."""
    title = letters(record.fields["title"].text) if "title" in record.fields else ""
    for trail in (element for element in record.outline.elements if is_named(element, "breadcrumb")):
        links = [link for link in trail.iter("a") if link in record.outline.extents]
        spots = [spot for spot in map(Spot.of, links[1:]) if spot.text and letters(spot.text) != title]
        if spots and trail.tag not in ("html", "body") and len(links) < 12:
            return Mention((spots[-1],))
    return None


def listed_ingredients(record: Record) -> Mention | None:
    """The items of the lists that are named so, or that follow such a heading."""
    outline, items, is_open = record.outline, [], False
    for element in outline.elements:
        pieces = outline.pieces_in(element) if element.tag in (*HEADINGS, "p", "li", "strong") else ()
        if element.tag == "li" and pieces and element.find(".//li") is None and element not in outline.boilerplate:
            if is_open or any_named([element, *element.iterancestors()][:4], "ingredients"):
                items.append(element)
        elif pieces and len(pieces[0].text) < PROSE / 2 and words("ingredients").match(pieces[0].text):
            is_open = not items
        elif element.tag in HEADINGS or element.tag == "ol":
            is_open = is_open and not items
    return items_cell(outline, items, items[0]).whole if len(items) > 2 else None


def link(record: Record) -> Mention | None:
    """The title's link, or else the first."""
    title = record.cell_of("title")
    around = [*title.wrappers, *title.anchor.iterancestors("a"), *title.anchor.iter("a")] if title else []
    links = (each for each in (*around, *record.outline.elements) if each.tag == "a" and each in record.outline.extents)
    found = next((each for each in links if not re.match(r"$|#|javascript:", each.get("href", "").strip())), None)
    return None if found is None else Mention((Spot.of(found, "@href"),))


def picture(record: Record) -> Mention | None:
    """The one closest to the title."""
    outline = record.outline

    def distance(image: Element) -> int:
        return abs(outline.extents[image].start - record.origin)

    images = (each for each in outline.elements if each.tag == "img" and each not in outline.foreign)
    spots = (Spot.of(image, "image") for image in sorted(images, key=distance)[:5] if not _is_icon(image))
    return next((Mention((spot,)) for spot in spots if spot.text and distance(spot.node) < _NEAR), None)


def _nearest(record: Record, mentions: Iterable[Mention]) -> Mention | None:
    return min(mentions, key=lambda mention: record.distance(mention.cell) if mention.cell else 0, default=None)


def _home(link: Element, record: Record) -> Element:
    """The element that holds a link and its like."""
    above = (element for element in link.iterancestors() if element in record.outline.extents)
    return next((element for element in above if element.tag != "li" or len(element) > 1), link)


def _topic_by_link(link: Element) -> str:
    """A link to a category is `rel="category tag"`, and one to a product's category `rel="tag"`."""
    folders = " ".join(re.findall(r"[\w-]+(?=/[^/]|=)", link.get("href", "").rpartition("//")[2].partition("/")[2]))
    return next(_topics_in(folders.replace("_", "-"), link.get("class", ""), link.get("rel", "")), "")


def _topic_by_setting(first: Cell, home: Element) -> str:
    if (field := field_called(first.label)) or first.form is not Form.VALUE:
        return field
    return next(_topics_in(home.get("class", "")), "") if home.tag not in ("article", "body", "main") else ""


def _topics_in(*wordings: str) -> Iterator[str]:
    return (field for wording in wordings for field in ("category", "tags") if names(field).search(wording))


def _is_icon(image: Element) -> bool:
    width = image.get("width", "")
    return (width.isdecimal() and len(width) < 3 and int(width) < _ICON) or is_named(image, "logo", "author", "rating")
