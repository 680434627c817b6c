"""Fields that sites of every kind mark in the same few ways: tags, categories, stock, a rating, a link, a picture."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import TypeAlias

from webharvest.document.page import Element, Page
from webharvest.document.roles import any_named, is_named
from webharvest.document.text import BLOCKS, HEADINGS, outwards
from webharvest.document.tree import neighbours_of
from webharvest.document.vocabulary import names, words
from webharvest.learning.annotation import WORDED, Location
from webharvest.learning.annotators.cells import Cell, Form, Mention, is_one_line, items_cell, whole_cell
from webharvest.learning.annotators.names import field_called, may_be
from webharvest.learning.annotators.outline import PROSE
from webharvest.learning.annotators.record import Record
from webharvest.learning.examples.passages import letters
from webharvest.learning.markup.destinations import leads_nowhere
from webharvest.urls import address_of, host_of
from webharvest.values.stars import DRAWN, may_be_rating

Annotator: TypeAlias = Callable[[Record], Mention | None]

_NEAR = 30  # values from the title
_MAX_TOPICS = 30
_MAX_CRUMBS = 12
_ICON = 30  # pixels
_CODE = re.compile(r"[.#]? +#?(\S*\d\S*)")
_OUT_OF_FIVE = re.compile(r"\D*([0-5](?:[.,]\d\d?)?) ?/ ?5\D*")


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
        values = [cell.parts()[-1] for cell in cells if _is_in_box_of(field, cell)]
        values = [value for value in values if may_be(field, value.text) and not field_called(value.text)]
        links = (value for value in values if field == "brand" and value.cell and _link_around(value.cell) is not None)
        return _nearest(record, links) or _nearest(record, values)

    return annotator


def _is_in_box_of(field: str, cell: Cell) -> bool:
    """A box may hold a caption too. Then a code is known by its form, and a brand by its link."""
    if cell.text.endswith((":", "：")) or cell.anchor.tag == "label" or words("action").match(cell.text):
        return False
    is_telling = field == "sku" or (field == "brand" and _link_around(cell) is not None)
    return any_named(cell.around[: len(cell.wrappers) + is_telling], field)


def _link_around(cell: Cell) -> Element | None:
    return next((element for element in cell.around[: len(cell.wrappers) + 1] if element.tag == "a"), None)


def declared(name: str) -> Annotator:
    """Some sites put a whole text under the name of a short property."""
    return lambda record: next((each for each in record.declared.all(name) if each.many or not _is_long(each)), None)


def _is_long(mention: Mention) -> bool:
    return len(mention.text) > 2 * PROSE and " " in mention.text


def code(record: Record) -> Mention | None:
    """As in `Ref. K-12`, where no colon ends the label."""
    cells = (cell for cell in record.lines(PROSE // 2) if cell.is_own and record.distance(cell) < 2 * _NEAR)
    labels = ((cell, label) for cell in cells if (label := words("sku").match(cell.text)))
    codes = ((cell, _CODE.fullmatch(cell.text, label.end())) for cell, label in labels)
    return _nearest(record, (cell.whole.cut(*found.span(1)) for cell, found in codes if found))


def stock_phrase(record: Record) -> Mention | None:
    cells = (cell for cell in record.lines(PROSE // 2) if cell.is_own and record.distance(cell) < _NEAR)
    phrases = (cell for cell in cells if words("in_stock").search(cell.text))
    return _nearest(record, (cell.parts()[-1] for cell in phrases if not _is_option(cell, record)))


def _is_option(cell: Cell, record: Record) -> bool:
    """One size that is sold out says nothing of the product."""
    choosers = ("fieldset", "label") if any(each.tag in ("li", "label") for each in cell.around) else ()
    return cell.anchor in record.outline.variants or any(each.tag in choosers for each in outwards(cell.anchor, 5))


def drawn_rating(record: Record) -> Mention | None:
    """A rating that is worded for screen readers, or drawn as stars."""
    outline = record.outline
    near = (e for e in outline.elements if outline.steps_between(record.origin, outline.extents[e].start) < _NEAR / 2)
    for element in (element for element in near if element not in outline.foreign and may_be_rating(element)):
        for location in (Location.of(element, f"@{name}") for name in WORDED if element.get(name)):
            if number := re.search(r"(?<![\d.,])\d(?:[.,]\d\d?)?(?!\d)", location.text):
                return Mention((replace(location, start=number.start(), end=number.end()),))
        for location in (Location.of(element, source) for source in DRAWN):
            # One star alone is more often an ornament, or a picture of all five.
            if location.text.strip("0") and (location.source, location.text, len(element)) != ("icons", "1", 1):
                return Mention((location,))
    return None


def written_rating(record: Record) -> Mention | None:
    """As in `4.5/5`."""
    cells = (cell for cell in record.lines(PROSE // 4) if cell.is_own and record.distance(cell) < _NEAR / 2)
    scores = ((cell, _OUT_OF_FIVE.fullmatch(cell.text)) for cell in cells if any_named(cell.around, "rating", "score"))
    return _nearest(record, (cell.whole.cut(*score.span(1)) for cell, score in scores if score))


def topics(field: str, *, aside: bool = False) -> Annotator:
    """The links to a record's `tags` or `category`, which stand in a line of their own."""

    def annotator(record: Record) -> Mention | None:
        outline, groups = record.outline, defaultdict(list)
        for cell in record.lines(PROSE):
            link = _link_around(cell)
            is_central = cell.is_own and link not in outline.sidebars
            if link is not None and is_central != aside and any(map(str.isalnum, cell.text)):
                groups[_home(link, record)].append((link, cell))
        found = []
        for home, pairs in groups.items():
            called = [topic_by_link(link) for link, _ in pairs]
            usual = "" if any(called) else _topic_by_setting(pairs[0][1], home)
            own = [pair for pair, name in zip(pairs, called, strict=True) if (name or usual) == field]
            worded = {link: cell for link, cell in own if any(map(str.isalpha, cell.text))}
            cells = dict(own) | worded  # a link may also say how many records it leads to
            in_prose = outline.data_in(home) > PROSE + sum(cell.size for _, cell in pairs)
            if not 0 < len(cells) <= _MAX_TOPICS or in_prose:
                continue
            if (not aside and _adjoins(pairs[0][1], record)) or outline.is_own_aside(home):
                items = items_cell(outline, [cell.anchor for cell in cells.values()], home).whole
                bare = (
                    replace(location, start=len(location.text) - len(location.text.lstrip("#＃ ")))
                    for location in items.locations
                )
                found.append(replace(items, locations=tuple(bare)))
        return _nearest(record, found)

    return annotator


def linked_tags(record: Record) -> Mention | None:
    """A page may link only to its first tag, and declare them all."""
    shown, stated = topics("tags")(record), keywords(record)
    if shown is None or stated is None or shown.locations[1:] or not stated.locations[1:]:
        return shown
    return stated if letters(shown.text) == letters(stated.locations[0].value) else shown


def _adjoins(cell: Cell, record: Record) -> bool:
    """Whether it stands with the record's text. The site's own menu of topics is further up or down."""
    body = record.cell_of("body")
    end = max(record.origin + _NEAR, body.end if body else 0)
    return not record.region.is_page or (record.origin - _NEAR / 2 < cell.end and cell.start < end + _NEAR)


def plain_tags(record: Record) -> Mention | None:
    """Those that are no links: after a label, or in boxes that are named so."""
    lists = (cell for cell in record.cells if cell.form is Form.ITEMS)
    lists = (cell for cell in lists if "category" not in map(topic_by_link, cell.anchor.iter("a")))
    named = (cell for cell in lists if any_named([cell.anchor, cell.whole.locations[0].node], "tags"))
    own = (cell.whole for cell in named if cell.is_own or record.outline.is_own_aside(cell.anchor))
    return _nearest(record, own) or _split(labelled("tags")(record))


def keywords(record: Record) -> Mention | None:
    tags = tuple(each.locations[0] for each in record.declared.metas("keywords"))
    return _split(next(iter(record.declared.subject.get("keywords", ())), Mention(tags, many=bool(tags[1:]))))


def _split(mention: Mention | None) -> Mention | None:
    """A list may be one text with commas, or with a line for each item."""
    if mention is None or mention.many:
        return mention
    parts = (mention.cut(*item.span()) for item in re.finditer(r"[^,;，、\n]+", mention.text))
    items = tuple(part.locations[0] for part in parts if part.text)
    return replace(mention, locations=items, many=True) if items else None


def breadcrumb(record: Record) -> Mention | None:
    """The last crumb before the record's own. The first is the home page."""
    title = letters(record.fields["title"].text) if "title" in record.fields else ""
    outline = record.outline
    for trail in (each for each in outline.elements if is_named(each, "breadcrumb") or _is_trail(each, record)):
        if any(len(inner) > 1 and is_named(inner, "breadcrumb") for inner in trail.iterdescendants("ol", "ul")):
            continue  # its box, which may have buttons too
        links = [link for link in trail.iter("a") if link in outline.extents]
        if links and outline.others and outline.data_in(links[0]) and outline.leads_on(links[0]):
            continue  # the pages that were visited last
        above = (Location.of(link) for link in links[1:] if _leads_up(link, record.region.page))
        locations = [
            location for location in above if re.search(r"[^\W\d]", location.text) and letters(location.text) != title
        ]
        if locations and trail.tag not in ("html", "body") and len(links) < _MAX_CRUMBS:
            return Mention((locations[-1],))
    return None


def _leads_up(crumb: Element, page: Page) -> bool:
    """Not to the page itself, nor off the site."""
    if crumb.get("href", "").strip().lower().startswith("javascript:"):
        return False
    url = page.absolute(crumb.get("href", "")) or ""
    is_own = address_of(url) in map(address_of, filter(None, (page.url, page.canonical)))
    return not (url and is_own) and (not (host_of(url) and page.url) or host_of(url) == host_of(page.url))


def _is_trail(element: Element, record: Record) -> bool:
    """Links that stand above the title, and lead up to it or have arrows between them."""
    start, end, _, _ = record.outline.extents[element]
    if len(element) < 2 or not start + 2 < end <= min(record.origin, start + 2 * _MAX_CRUMBS):
        return False
    pieces = record.outline.pieces[start:end]
    first, second, last = *pieces[pieces[0].text.endswith((":", "：")) :][:2], pieces[-1]  # after `You are here:`
    leads_on = second.text in ">»›/" or letters(last.text) == letters(record.fields["title"].text)
    return first.holder.tag == "a" and leads_on and all(len(child.findall(".//a")) < 2 for child in element)


def listed_ingredients(record: Record) -> Mention | None:
    """The lines of the part that such a heading opens, or else of what is named so."""
    outline = record.outline
    for cell in record.lines(PROSE // 2):
        is_heading = any(each.tag in (*HEADINGS, "b", "strong", "p") for each in cell.around[: len(cell.wrappers) + 1])
        is_heading = (is_heading or any_named(cell.wrappers, "title")) and cell.anchor not in outline.boilerplate
        if is_heading and words("ingredients").match(cell.text) and (found := _lines(record, _section(record, cell))):
            return found
    named = (each for each in outline.elements if each not in outline.boilerplate and is_named(each, "ingredients"))
    named = (each for each in named if 2 * outline.count(each) < len(outline.pieces))
    return _lines(record, list(dict.fromkeys(inner for each in named for inner in outline.inside(each))))


def _section(record: Record, heading: Cell) -> list[Element]:
    """The elements up to the next heading of its rank, or to steps in numbers. A lesser heading opens a group."""
    outline, found = record.outline, list[Element]()
    rank = next((each.tag for each in heading.around if each.tag in HEADINGS), "h6")
    around = (each for each in heading.anchor.iterancestors() if each in outline.extents)
    box = next((each for each in around if outline.extents[each].end > heading.end + 2), heading.anchor)
    for element in outline.elements[outline.extents[heading.wrappers[-1]].last : outline.extents[box].last]:
        is_end = element.tag == "ol" or (element.tag in HEADINGS and element.tag <= rank)
        is_prose = element.tag == "p" and outline.data_in(element) > 2 * PROSE and element.find("br") is None
        if (is_end or is_prose) and any(outline.count(each) for each in found if each.tag not in HEADINGS):
            break
        found.append(element)
    return found


def _lines(record: Record, elements: Sequence[Element]) -> Mention | None:
    """The items of lists, or else the rows of tables, the commonest kind of block or the lines of a paragraph."""
    outline = record.outline
    filled = [element for element in elements if outline.count(element) and element.tag not in HEADINGS]
    blocks = [each for each in filled if each.tag in BLOCKS and is_one_line(each) and each.find("br") is None]
    kinds = Counter((each.tag, each.get("class")) for each in blocks)
    for items in (
        [each for each in filled if each.tag == "li" and each.find(".//li") is None],
        [each for each in filled if each.tag == "tr" and each.find("td") is not None],
        [each for each in blocks if (each.tag, each.get("class")) == kinds.most_common(1)[0][0]],
    ):
        if len(items) > 2 and median(map(outline.data_in, items)) < PROSE:
            return items_cell(outline, items, items[0]).whole
    for paragraph in (each for each in filled if len(each.findall("br")) > 1 and is_one_line(each)):
        whole = whole_cell(outline, paragraph, Form.VALUE).whole
        lines = (whole.cut(*line.span()).locations[0] for line in re.finditer(".+", whole.text))
        return replace(whole, locations=tuple(lines), many=True)
    return None


def link(record: Record) -> Mention | None:
    """The title's link, or else the first."""
    title = record.cell_of("title")
    around = [*title.wrappers, *title.anchor.iterancestors("a"), *title.anchor.iter("a")] if title else []
    links = (each for each in (*around, *record.outline.elements) if each.tag == "a" and each in record.outline.extents)
    found = next((each for each in links if not leads_nowhere(each)), None)
    return None if found is None else Mention((Location.of(found, "@href"),))


def picture(record: Record) -> Mention | None:
    """The one closest to the title."""
    outline = record.outline

    def distance(image: Element) -> int:
        return abs(outline.extents[image].start - record.origin)

    images = (each for each in outline.elements if each.tag == "img" and each not in outline.foreign)
    near = (image for image in sorted(images, key=distance)[:5] if not _is_icon(image) and not _is_logo(image, record))
    locations = (Location.of(image, "image") for image in near)
    return next(
        (Mention((location,)) for location in locations if location.text and distance(location.node) < _NEAR), None
    )


def _nearest(record: Record, mentions: Iterable[Mention]) -> Mention | None:
    return min(mentions, key=lambda mention: record.distance(mention.cell) if mention.cell else 0, default=None)


def _home(link: Element, record: Record) -> Element:
    """The element that holds a link and its like. Each may have a box to itself, with an icon or a comma."""

    def is_its_own(box: Element) -> bool:
        is_alone = sum(any(map(str.isalnum, piece.text)) for piece in record.outline.pieces_in(box)) == 1
        others = (each for each in neighbours_of(box) if each.find("a") is not None)
        return is_alone and (box.tag == "li" or any((e.tag, e.attrib) == (box.tag, box.attrib) for e in others))

    above = (element for element in link.iterancestors() if element in record.outline.extents)
    return next((element for element in above if not is_its_own(element)), link)


def topic_by_link(link: Element) -> str:
    """A link to a category is `rel="category tag"`, and one to a product's category `rel="tag"`."""
    folders = " ".join(re.findall(r"[\w-]+(?=[/:][^/]|=)", link.get("href", "").rpartition("//")[2].partition("/")[2]))
    return next(_topics_in(folders.replace("_", "-"), link.get("class", ""), link.get("rel", "")), "")


def _topic_by_setting(first: Cell, home: Element) -> str:
    if (field := field_called(first.label)) or first.form is not Form.VALUE:
        return field
    return next(_topics_in(home.get("class", "")), "") if home.tag not in ("article", "body", "main") else ""


def _topics_in(*wordings: str) -> Iterator[str]:
    return (field for wording in wordings for field in ("category", "tags") if names(field).search(wording))


def _is_icon(image: Element) -> bool:
    width = image.get("width", "")
    is_small = width.isdecimal() and len(width) < 3 and int(width) < _ICON
    return is_small or is_named(image, "author", "rating")


def _is_logo(image: Element, record: Record) -> bool:
    """The site's. A list's entries may each have one, and a shirt may be sold with one."""
    if not record.region.is_page or ("title" in record.fields and names("logo").search(record.fields["title"].text)):
        return False
    return any_named(outwards(image, 2), "logo") or bool(names("logo").search(image.get("src", "").rpartition("/")[2]))
