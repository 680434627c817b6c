"""A record's title: of a page, and of an entry in a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from math import log1p
from urllib.parse import unquote

from rapidfuzz.distance import Indel

from webharvest.document.roles import any_named
from webharvest.document.text import HEADINGS, outwards
from webharvest.document.vocabulary import words
from webharvest.learning.annotation import Location
from webharvest.learning.annotators.cells import Cell, Form, Mention, is_money, is_one_line
from webharvest.learning.annotators.outline import PROSE, length
from webharvest.learning.annotators.record import Offers, Record, agreement
from webharvest.learning.examples.passages import letters

_LONGEST = 4 * PROSE
_LATEST = 2000  # pieces of text
_ASIDE = re.compile(r"\([^()]*\)")
_SITE_SUFFIX = re.compile(r"\s+(?:[|–—»·•-]|::)\s+|\s*[|｜_]\s*")


def title_of(record: Record) -> Mention | None:
    if not record.region.is_page:
        return next(map(_unabridged, record.choose("entry_title", entry_titles(record))), None)
    offers = titles(record)
    # Where a heading only numbers the record, a table of its facts may have the title.
    labelled = {m: e for m, e in offers.items() if e.get("within_head") and _is_labelled(m)}
    if any(each.get("h1") and not each["constant"] and not _is_slug(m, record) for m, each in offers.items()):
        offers = {m: each for m, each in offers.items() if each.get("h1") or not _is_slug(m, record)}
    chosen = record.choose("title", labelled or offers, lambda mention: letters(mention.text))
    # A thread's heading is the same on all its pages, and the subject of their first message is not.
    opening = record.outline.opening
    return min(chosen, key=lambda each: (not each.cell, each.cell and each.cell.anchor in opening), default=None)


def labelled_title(record: Record) -> Mention | None:
    cells = (cell.whole for cell in record.lines(_LONGEST) if cell.is_own and cell.size)
    return next(filter(_is_labelled, cells), None)


def _is_labelled(title: Mention) -> bool:
    return bool(words("title").fullmatch(title.label.strip(" :：")))


def _is_slug(title: Mention, record: Record) -> bool:
    """A wiki may call a page by its address everywhere but in its heading."""
    name = title.text.partition(" [")[0]
    return name.islower() and " " not in name and unquote(record.region.page.base_url).rstrip("/").endswith(name)


def titles(record: Record) -> Offers:
    declared, outline = record.declared, record.outline
    head = [Mention((Location.of(tag),)) for tag in record.region.element.findall("head/title")[:1]]
    stated = {"subject": declared.subject.get("name", [])[:2], "meta": declared.metas("name")[:1], "head": head}
    stated = {
        source: [_without_site(mention) for mention in some if not mention.many] for source, some in stated.items()
    }
    wordings = {source: [letters(mention.text) for mention in some] for source, some in stated.items()}
    full = "".join(letters(mention.text) for mention in (*head, *declared.metas("name")))
    site = {letters(mention.text) for mention in declared.metas("siteName")}
    offers: dict[Mention, dict[str, float]] = {}
    said = [mention.text for mention in (*head, *declared.metas("name"))]
    for cell in _short_cells(record):
        marks = _marks(cell)
        if marks["part_of_heading"] and _breaks_off(cell, said):
            continue
        if marks["heading"] or marks["named"] or (len(text := letters(cell.text)) > 3 and text in full):
            offers[cell.whole] = marks | record.surroundings(cell)
            offers[cell.whole] |= {
                "logo": any_named(cell.around, "logo"),
                "late": log1p(outline.steps_between(0, cell.start)),
                "constant": not cell.size,
            }
    for source, some in stated.items():
        offers |= {mention: {f"from_{source}": 1} for mention in some if mention.text}
    meanings = {mention: letters(mention.text) for mention in offers}
    for mention, agreed in agreement(meanings).items():
        text = meanings[mention]
        offers[mention] |= {
            "bias": 1,
            "repeated": agreed,
            "site_name": text in site,
            "short": 1 / (1 + length(text) / 8),
        }
        # A recipe is a part of its page, and often has a plainer name.
        offers[mention]["recipe_name"] = declared.kind == "Recipe" and text in wordings["subject"]
        if mention.cell:
            offers[mention] |= {f"like_{source}": _likeness(text, some) for source, some in wordings.items()}
            offers[mention]["within_head"] = text in full
    return dict(offers)


def _breaks_off(part: Cell, titles: Sequence[str]) -> bool:
    """Whether a heading's words run on past this part of it, as the page's title shows. A kicker is set off there."""
    outline = part.outline
    start, end, _, _ = outline.extents[next(above for above in part.around if above.tag in HEADINGS)]
    before, after = outline.pieces[start : part.start][-1:], outline.pieces[part.end : end][:1]
    # A link beside a name leads to its brand or its section.
    pairs = [(each.text, part.text) for each in before if each.holder.tag != "a"]
    pairs += [(part.text, each.text) for each in after if each.holder.tag != "a"]
    longer = (f"{first} {second}" for first, second in pairs if first[-1:].isalpha() and second[:1].isalpha())
    return any(text in title for text in longer for title in titles)


def entry_titles(record: Record) -> Offers:
    """A lesser heading after a linked one is its byline or its subtitle."""
    headings = [each for each in record.outline.elements if each.tag in HEADINGS and record.outline.data_in(each)]
    lesser = {after for first, after in pairwise(headings) if first.tag < after.tag and first.find("a") is not None}
    cells = [cell for cell in _short_cells(record) if cell.size and lesser.isdisjoint(cell.around)]
    offers: Offers = {}
    for cell in [cell for cell in cells if cell.text not in record.outline.common] or cells:
        link = next((above.get("href") for above in cell.around if above.tag == "a"), None)
        offers[cell.whole] = _marks(cell) | {
            "bias": 1,
            "late": log1p(record.outline.data_between(0, cell.start) / 10),
            "short": 1 / (1 + cell.size / 15),
            "long": cell.size > 2 * PROSE,
            "link_again": bool(link) and sum(a.get("href") == link for a in record.region.element.iter("a")) > 1,
        }
    return offers


def full_title(record: Record) -> Mention | None:
    """The whole heading, where it goes on past the title, with a subtitle for one."""
    title = record.cell_of("title")
    for cell in record.cells if title else ():
        if title and cell.start == title.start and title.end < cell.end and cell.form is not Form.ITEMS:
            is_heading = (cell.anchor.tag in HEADINGS or any_named([cell.anchor], "title")) and is_one_line(cell.anchor)
            # On a page, a link or what every heading goes on with is a control such as `edit`.
            is_linked = any(each.holder.tag == "a" for each in record.outline.pieces[title.end : cell.end])
            if (
                is_heading
                and not (is_linked and record.region.is_page)
                and title.size + record.region.is_page <= cell.size < title.size + PROSE
            ):
                return cell.whole
    return None


def _short_cells(record: Record) -> Iterator[Cell]:
    """A heading may be set in several parts."""
    found = {
        (cell.start, cell.end): cell
        for cell in takewhile(lambda cell: cell.start < _LATEST, record.cells)
        if cell.form is Form.VALUE
        or (cell.form is Form.CONTAINER and any(each.tag in HEADINGS for each in outwards(cell.anchor, 1)))
    }
    for cell in found.values():
        is_short = cell.size <= _LONGEST and cell.end - cell.start <= 20
        if is_short and any(map(str.isalpha, cell.text)) and not (is_money(cell.text) or _ASIDE.fullmatch(cell.text)):
            yield cell


def _marks(cell: Cell) -> dict[str, float]:
    heading = next((above for above in cell.around if above.tag in HEADINGS), None)
    outline = cell.outline
    whole = 1 if heading is None else sum(len(piece.text) for piece in outline.pieces_in(heading))
    parent = cell.wrappers[-1].getparent()
    return {
        "heading": heading is not None,
        "h1": heading is not None and heading.tag == "h1",
        "part_of_heading": 0 if heading is None else max(0, 1 - len(cell.text) / whole),
        "opens_heading": heading is not None and outline.extents[heading].start == cell.start,
        "several_parts": cell.form is Form.CONTAINER,
        "named": any_named(cell.around[: len(cell.wrappers) + 1], "title"),
        "link": any(above.tag == "a" for above in cell.around),
        "emphasis": cell.wrappers[-1].tag in ("b", "em", "mark", "strong")
        and parent is not None
        and parent.tag != "td",
    }


def _unabridged(title: Mention) -> Mention:
    """A list that cuts a title short often has it whole in the tooltip."""
    start = title.text.removesuffix("...").removesuffix("…").rstrip()
    tips = (
        (Location.of(element, "@title") for element in title.cell.wrappers)
        if title.cell and start != title.text
        else ()
    )
    return next((replace(title, locations=(tip,)) for tip in tips if tip.text.startswith(start)), title)


def _without_site(title: Mention) -> Mention:
    """`Blue kettle | Shop` without its last part, unless that is the longer."""
    marks = list(_SITE_SUFFIX.finditer(title.text))
    return title.cut(0, marks[-1].start()) if marks and 2 * marks[-1].start() >= len(title.text) else title


def _likeness(text: str, others: Sequence[str]) -> float:
    return max((Indel.normalized_similarity(text, other) ** 2 for other in others), default=0)
