"""A page's running text: an article's body, or a product's description."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from math import log, log1p

from webharvest.document.page import Element
from webharvest.document.roles import any_named, is_named
from webharvest.document.text import BLOCKS, HEADINGS, RUNNING_TEXT, STOPS, text_of
from webharvest.document.vocabulary import words
from webharvest.learning.annotation import Location
from webharvest.learning.annotators.cells import Cell, Form, Mention, is_one_line, whole_cell
from webharvest.learning.annotators.outline import PROSE, Outline, Piece, length
from webharvest.learning.annotators.record import Offers, Record
from webharvest.learning.examples.passages import letters
from webharvest.urls import is_web

_MAX_OFFERS = 25
_MAX_PIECES = 60  # of a line
_INSERTS = ("aside", "button", "figure", "footer", "form", "nav")
_LEAST_PURITY = 0.4
_QUOTED = 60  # characters at each end


def body_of(record: Record) -> Mention | None:
    decision = "description" if "price" in record.fields else "body"
    return _first_message(record) or next(iter(record.choose(decision, bodies(record))), None)


def _first_message(record: Record) -> Mention | None:
    """A topic's text, however short, if that has a box to itself."""
    outline, parts = record.outline, {name: offer.element for name, offer in record.outline.thread.opening.items()}
    box = parts.pop("text", None)
    if box is None or not outline.count(box) or box.tag == "p" or not set(parts.values()).isdisjoint(box.iter()):
        return None
    return record.settle(_quoted(whole_cell(outline, box, Form.CONTAINER)))


def bodies(record: Record) -> Offers:
    """Each container of much of the page's prose, from its first paragraph to its last."""
    outline = record.outline
    prose = running_prose(record)
    everything = outline.running(True for _ in outline.pieces)
    containers = {(cell.start, cell.end): cell for cell in record.cells if cell.nodes[0] is cell.anchor}
    held = {cell: prose[cell.end] - prose[cell.start] for cell in containers.values()}
    summary = [letters(each.text)[:40] for name in ("articleBody", "description") for each in record.declared.all(name)]
    title = letters(record.fields["title"].text if "title" in record.fields else "")
    opening = next(
        (place for place in range(record.origin, len(outline.pieces)) if prose[place + 1] - prose[place] > PROSE), 0
    )
    heading = record.cell_of("title")
    around = (outline.extents.get(each) for each in heading.anchor.iterancestors("article")) if heading else ()
    articles = [extent for extent in around if extent and prose[extent.end] - prose[extent.start] > PROSE]
    # An article's box may be known by its name, as well as by its tag.
    named = (cell for cell in held if cell.start <= opening < cell.end and any_named(cell.wrappers, "body"))
    article_ends = [each.end for each in articles] + [cell.end for cell in named]
    is_written = not record.fields.keys().isdisjoint(("date", "author", "price"))
    offers: Offers = {}
    for cell in sorted(held, key=lambda cell: -held[cell])[:_MAX_OFFERS]:
        run = _run_of(outline, cell.anchor)
        # A body has all its paragraphs. A description may have no box of its own, and is then known by its first.
        if held[cell] < PROSE / 2 or (run[1:] and ("price" not in record.fields or run[0] is not cell.anchor)):
            continue
        parts = run if run[1:] else _chunks(record, cell)
        whole = replace(cell, start=outline.extents[parts[0]].start, end=outline.extents[parts[-1]].end)
        if (mention := _trimmed(record, whole)) is None or mention.cell is None:
            continue
        start, end = mention.cell.start, mention.cell.end
        if prose[end] - prose[start] < _LEAST_PURITY * (everything[end] - everything[start]) and end - start > 30:
            continue  # a page's facts and links, with a sentence here and there
        sizes = [length(piece.text) for piece in outline.pieces[start:end]]
        if not is_written and max(sizes) < PROSE / 2 and sum(sizes) < 2 * PROSE:
            continue  # an address and a phone number
        paragraphs = [child for child in cell.anchor if child.tag == "p"]
        beginning = letters(" ".join(piece.text for piece in outline.pieces[start : start + 30]))
        share = (prose[whole.end] - prose[whole.start]) / prose[-1]
        offers[mention] = record.surroundings(cell) | {
            "bias": 1,
            "share": share,
            "log_share": log(share),
            "own_paragraphs": sum(map(outline.data_in, paragraphs)) / max(1, cell.size),
            "named": any_named(cell.wrappers, "body"),
            "named_content": any_named(cell.wrappers, "content"),
            "article": any(element.tag == "article" for element in cell.wrappers),
            "past_article": any(end <= cell.start for end in article_ends),
            "holds_named": any(held[inner] > held[cell] / 5 and _is_named_within(inner, cell) for inner in held),
            "holds_title": cell.start <= record.origin < cell.end,
            "holds_opening": cell.start <= opening < cell.end,
            "opens_as_declared": any(text in beginning and text not in title for text in summary),
            "distance": log1p(record.distance(mention.cell)),
        }
    return offers


def summary_of(record: Record) -> Mention | None:
    return next(iter(record.choose("summary", summaries(record))), None)


def summaries(record: Record) -> Offers:
    """The text under the title of an entry in a list."""
    outline = record.outline
    cells = {(cell.start, cell.end): cell for cell in record.cells if cell.form is not Form.ITEMS and cell.size > 8}
    taken = list(filter(None, map(record.cell_of, ("title", "price", "tags"))))
    apart = [cell for cell in cells.values() if all(cell.end <= each.start or cell.start >= each.end for each in taken)]
    longest = max((length(piece.text) for cell in apart for piece in outline.pieces[cell.start : cell.end]), default=1)
    linked = outline.running(piece.holder.tag == "a" for piece in outline.pieces)
    return {
        cell.whole: {
            "bias": 1,
            "size": log(min(cell.size, 4 * PROSE)),
            "longest_line": max(length(piece.text) for piece in outline.pieces[cell.start : cell.end]) / longest,
            "several_values": cell.form is Form.CONTAINER,
            "several_lines": cell.nodes[0] is cell.anchor
            and not is_one_line(cell.anchor)
            and cell.form is Form.CONTAINER,
            "within_line": cell.wrappers[-1].tag not in BLOCKS
            and len(outline.pieces_in(_block(outline, cell.start))) > cell.end - cell.start,
            "links": (linked[cell.end] - linked[cell.start]) / max(cell.size, linked[cell.end] - linked[cell.start]),
            "named": any_named(cell.wrappers, "summary"),
            "digits": sum(map(str.isdigit, cell.text)) / len(cell.text),
            "address": "/" in cell.text[:40] and " " not in cell.text[:20],
            "before_title": cell.start < record.origin,
            "distance": log1p(record.distance(cell)),
        }
        for cell in sorted(apart, key=lambda cell: -cell.size)[:_MAX_OFFERS]
        if cell.text
    }


def running_prose(record: Record) -> list[int]:
    """For each place, how much of the record's own prose comes before it. A line is prose if long or a paragraph."""
    outline = record.outline
    others = outline.boilerplate | outline.replies | outline.related | outline.sequels
    return outline.running(
        (length(piece.text) >= PROSE / 2 or piece.holder.tag in ("p", "pre", "code"))
        and piece.holder.tag != "a"
        and piece.holder not in others
        and outline.is_data(piece.text)
        for piece in outline.pieces
    )


def _run_of(outline: Outline, element: Element) -> list[Element]:
    """A paragraph, with the like paragraphs and lists on either side of it."""

    def goes_on(other: Element) -> bool:
        is_alike = element.tag == "p" and other.tag in RUNNING_TEXT and other.get("class") == element.get("class")
        return is_alike and bool(outline.data_in(other))

    before, after = (list(takewhile(goes_on, element.itersiblings(preceding=way))) for way in (True, False))
    return [*reversed(before), element, *after]


def _chunks(record: Record, cell: Cell) -> list[Element]:
    """A box that is named for the body, with its like: pictures and adverts may cut an article into several."""
    outline, box = record.outline, cell.wrappers[-1]
    parent = box.getparent()
    if parent is None or "price" in record.fields or not box.get("class") or not is_named(box, "body"):
        return [cell.anchor]
    alike = (each for each in parent.iterchildren(box.tag) if each.get("class") == box.get("class"))
    return [each for each in alike if each is box or (outline.data_in(each) and each not in outline.other_records)]


def _is_named_within(inner: Cell, outer: Cell) -> bool:
    is_within = outer.start <= inner.start and inner.end <= outer.end and inner is not outer
    return is_within and any_named(inner.wrappers, "body")


def _trimmed(record: Record, cell: Cell) -> Mention | None:
    """Without the headings, bylines and buttons at its ends. What stands between its paragraphs is the inducer's."""
    outline = record.outline
    long = (p for p in range(max(cell.start, record.origin), cell.end) if length(outline.pieces[p].text) > 2 * PROSE)
    lead = next(long, cell.end)
    taken = list(filter(None, map(record.cell_of, ("title", "date", "author", "price"))))
    ends = [other.end for other in taken if cell.start <= other.start and other.end <= lead and other.end < cell.end]
    places = range(max(ends, default=cell.start), cell.end)
    if "price" in record.fields and (ends or cell.start <= record.origin < cell.end):
        places = _first_paragraphs(outline, places, cell.anchor)
    bylines = {line for each in taken if outline.data_in(line := _block(outline, each.start)) < PROSE}
    free = (place for place in reversed(places) if not any(each.start <= place < each.end for each in taken))
    # A note on how to cite it repeats the title and the address.
    known = {*(each.text for each in taken), record.region.page.canonical, record.region.page.base_url}
    closing = (p for p in free if _block(outline, p) not in bylines and outline.pieces[p].text not in known)
    first = next((place for place in places if _is_text(outline, place, cell.anchor, opens=True)), None)
    end = _start_of_bio(record, cell, first or 0)
    last = next(
        (place for place in closing if place < end and _is_text(outline, place, cell.anchor, opens=False)), None
    )
    if first is None or last is None or last < first:
        return None
    first = max(places[0], outline.extents[_block(outline, first)].start)
    goes_on = outline.is_cut and cell.end == len(outline.pieces)
    rest = map(text_of, list(cell.anchor)[-_QUOTED:]) if goes_on else ()
    return _quoted(replace(cell, start=first, end=last + 1, form=Form.CONTAINER), rest)


def _start_of_bio(record: Record, cell: Cell, first: int) -> int:
    """Of a box that closes the cell and is headed by the writer's name. Otherwise, the cell's end."""
    outline, author = record.outline, record.fields.get("author")
    boxes = (each for each in _block(outline, cell.end - 1).iterancestors() if each in outline.extents)
    for box in takewhile(lambda each: outline.extents[each].start > first, boxes) if author else ():
        heading = outline.pieces_in(box)[0].text
        if author and author.text in heading and length(heading) < length(author.text) + PROSE / 4:
            return outline.extents[box].start
    return cell.end


def _first_paragraphs(outline: Outline, places: range, container: Element) -> range:
    """A description that has no box of its own stands between the price and the specifications."""
    long = (place for place in places if length(outline.pieces[place].text) > 0.6 * PROSE)
    if (first := next((place for place in long if outline.is_data(outline.pieces[place].text)), None)) is None:
        return range(0)
    if container not in (block := _block(outline, first), block.getparent()):
        return range(0)
    run = [block, *takewhile(lambda each: each.tag in RUNNING_TEXT and each in outline.extents, block.itersiblings())]
    return range(max(places[0], outline.extents[block].start), min(places.stop, outline.extents[run[-1]].end))


def _quoted(cell: Cell, rest: Iterable[str] = ()) -> Mention:
    """A body as a user would teach it: its start … its end. `rest` lies past the end of a long page's outline."""
    texts = [*(piece.text for piece in cell.outline.pieces[cell.start : cell.end]), *rest]
    opening, closing = " ".join(texts[:_QUOTED]), " ".join(texts[-_QUOTED:]).rstrip()
    size = min(_QUOTED, len(opening) // 3)
    text = f"{opening[:size]} … {closing[-size:]}" if size else opening
    return Mention((Location(cell.anchor, "text", text, 0, len(text), exact=False),), cell)


def _block(outline: Outline, place: int) -> Element:
    element = outline.pieces[place].holder
    while element.tag not in BLOCKS and (parent := element.getparent()) in outline.extents:
        element = parent
    return element


def _line_at(outline: Outline, place: int) -> list[Piece]:
    """The data around a piece as far as the next block on either side. A box may have loose words among its blocks."""
    block = _block(outline, place)
    sides = range(place, len(outline.pieces))[:_MAX_PIECES], range(place - 1, -1, -1)[:_MAX_PIECES]
    places = (each for side in sides for each in takewhile(lambda other: _block(outline, other) is block, side))
    return [outline.pieces[each] for each in places if outline.is_data(outline.pieces[each].text)]


def _is_unlike_the_rest(paragraph: Element) -> bool:
    others = (*paragraph.itersiblings("p"), *paragraph.itersiblings("p", preceding=True))
    return all(other.get("class") != paragraph.get("class") for other in others)


def _is_byline(line: Sequence[Piece]) -> bool:
    """A sentence may open with the same word, as in `By noon it was over.`"""
    is_introduced = any(words("by", "date", "updated").match(piece.text) for piece in line)
    return is_introduced and not line[-1].text.endswith(STOPS)


def _is_listing(element: Element) -> bool:
    return element.tag == "figure" and next(element.iter("pre", "table"), None) is not None


def _is_insert(element: Element) -> bool:
    is_insert = element.tag in _INSERTS or is_named(element, "insert", "caption", "author", "tags")
    return is_insert and not _is_listing(element)


def _is_appended(block: Element) -> bool:
    """A writer's table or list stands among the paragraphs, and has no name. The template's links stay on the site."""
    is_own = block.tag == "table" or all(
        is_web(link.get("href", "")) and not link.get("class") for link in block.iter("a")
    )
    is_among_text = next(block.itersiblings("p", preceding=True), None) is not None
    return block.tag in ("ol", "table", "ul") and not block.attrib and is_among_text and is_own


def _is_text(outline: Outline, place: int, container: Element, *, opens: bool) -> bool:
    """Whether a body may open or close with the line that a piece is in."""
    piece, block = outline.pieces[place], _block(outline, place)
    above = [piece.holder, *piece.holder.iterancestors()]
    inside = above[: above.index(container)] if container in above else []
    between = inside[above.index(block) :]
    if (
        any(map(_is_insert, inside if opens else between))
        or not outline.is_data(piece.text)
        or piece.holder in outline.boilerplate
        or block in outline.replies
        or (block in outline.opening and not opens and outline.is_said_elsewhere(piece.text))  # a signature
    ):
        return False
    if block.tag in HEADINGS:
        return opens and bool(between) and outline.extents[container].start == place and block.tag != "h1"
    if block.tag == "pre" or any(map(_is_listing, between)) or (not opens and between and _is_appended(between[-1])):
        return True
    size, label = outline.data_in(block), outline.pieces_in(block)[0].text
    if label in outline.constant and label.endswith((":", "：")) and size < PROSE:
        return False  # a fact that every page states
    if opens and size < PROSE and _is_byline(outline.pieces_in(block)):
        return False
    unlinked = size - sum(map(outline.data_in, block.iter("a")))
    if block.tag not in ("p", "li", "pre"):
        return sum(length(each.text) for each in _line_at(outline, place) if each.holder.tag != "a") >= PROSE / 2
    if block.tag == "p" and block.get("class") and size < PROSE / 2 and _is_unlike_the_rest(block):
        return False  # a line of facts, such as "Serves 4"
    return unlinked >= PROSE / 4 or (all(each.tag != "div" for each in between) and 2 * unlinked > size)
