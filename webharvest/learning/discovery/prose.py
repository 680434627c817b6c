"""A post's date and body."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import sqrt
from statistics import fmean, median

from webharvest.document.text import HEADINGS
from webharvest.learning.discovery.cells import INNER_LABEL, PROSE, Cell, Form
from webharvest.learning.discovery.sheet import MOST, Finding, Sheet
from webharvest.learning.discovery.slots import Slot
from webharvest.learning.discovery.survey import Survey, length, name_words
from webharvest.learning.fields.clutter import clutter_in
from webharvest.learning.markup.naming import split_words
from webharvest.learning.markup.steps import literal
from webharvest.rules.rule import Concept
from webharvest.values.dates import find_date

_REVISED = re.compile(r"updat|modif|edited|expir|更新|修改", re.IGNORECASE)
_PUBLISHED = re.compile(r"publish|posted|creat|发表|发布", re.IGNORECASE)
_PARAGRAPHS = "/*[self::p or self::ul or self::ol or self::pre or self::blockquote or self::h2 or self::h3 or self::h4]"
_BODY_WORDS = frozenset({"body", "description", "abstract", "synopsis"})
_TRIED = 4


def distance(slot: Slot, title: Finding | None) -> float:
    """How many other values usually lie between the title and the slot."""
    pairs = [(cell, title.cells[index]) for index, cell in slot.cells.items() if title and index in title.cells]
    return median(cell.survey.steps_between(heading.end, cell.start) for cell, heading in pairs) if pairs else 0


def find_date_of(sheet: Sheet, title: Finding | None) -> list[Finding]:
    """The date as readers see it, since a machine's is often in another time zone; else that of a `time` tag.

    After it come the labelled values that share its line.
    """

    def doubt(slot: Slot) -> float:
        cell = slot.sample[0]
        wording = " ".join([slot.label, cell.text, *(word for above in cell.wrappers for word in name_words(above))])
        is_revised = bool(_REVISED.search(wording)) and not _PUBLISHED.search(wording)
        return slot.cost + min(2, distance(slot, title) / 8) + 3 * is_revised - 4 * slot.coverage

    slots = [
        slot for slot in sheet.slots if slot.key.form is Form.VALUE and slot.coverage > 0.5 and slot.size < 2 * PROSE
    ]
    dated = [slot for slot in slots if slot.is_value and fmean(map(_is_date, slot.sample)) >= MOST]
    timed = [slot for slot in slots if all(find_date(cell.anchor.get("datetime", ""), "") for cell in slot.sample)]
    ranked = sorted(filter(sheet.is_free, dict.fromkeys(dated + timed)), key=doubt)
    for slot in (slot for slot in ranked[:_TRIED] if doubt(slot) < 0.5):
        if (finding := sheet.finding("date", slot)) is not None and slot in dated:
            return sheet.split(finding)
        if finding is not None:
            return [sheet.read(replace(finding.rule, concept=Concept("date"), source="@datetime"), finding.cells)]
    return []


def _is_date(cell: Cell) -> bool:
    text = INNER_LABEL.split(cell.text)[0]
    found = any(map(str.isdigit, text)) and find_date(text, cell.survey.outline.region.page.language)
    return bool(found and len(text) - (found.end - found.start) <= 28 and not re.search(r"[;(] ?\w", text))


def find_body(sheet: Sheet, title: Finding | None, specifications: Sequence[Slot]) -> Finding | None:
    """The smallest container that has most of the page's own prose, and none of the columns taken before it."""
    prose = [_running_prose(survey) for survey in sheet.surveys]
    totals = [running[-1] for running in prose]
    if median(totals) < PROSE:
        return None

    def worth(slot: Slot) -> float:
        held = {index: prose[index][cell.end] - prose[index][cell.start] for index, cell in slot.cells.items()}
        share = sum(amount / max(1, totals[index]) for index, amount in held.items()) / slot.regions
        purity = fmean(amount / max(1, _whole_size(slot.cells[index])) for index, amount in held.items())
        index, cell = next(iter(slot.cells.items()))
        facts = sum(index in fact.cells and cell.start <= fact.cells[index].start < cell.end for fact in specifications)
        is_named = not _BODY_WORDS.isdisjoint(split_words(slot.key.path.rpartition("/")[2]))
        doubt = 1 + distance(slot, title) / 50 + facts / 8
        return (1 + 0.4 * is_named) * share * sqrt(purity * slot.coverage) / doubt - 0.2 * slot.cost

    slots = [slot for slot in sheet.slots if slot.key.form is Form.VALUE and slot.size >= PROSE and slot.coverage > 0.5]
    worths = {slot: worth(slot) for slot in slots}
    ranked = sorted(slots, key=lambda slot: -worths[slot])
    apart = [slot for slot in ranked if sheet.is_free(slot)]
    if not ranked:
        return None
    if _holds_paragraphs(ranked[0]) and (not apart or worths[apart[0]] < 0.7 * worths[ranked[0]]):
        return _paragraphs(sheet, ranked[0])
    body = sheet.first("body", [slot for slot in apart[:_TRIED] if worths[slot] > 0.1])
    if body is None:
        return None
    containers = [[cell.anchor] for cell in body.cells.values() if cell.nodes[0] is cell.anchor]
    return replace(body, rule=replace(body.rule, exclude=(*_fixed_heading(body), *clutter_in(containers[:8]))))


def _fixed_heading(body: Finding) -> list[str]:
    """An exclusion for the word, such as `Description`, that opens the text on every page."""
    openings = {
        (piece.holder.tag, piece.text)
        for cell in body.cells.values()
        for piece in [cell.survey.outline.pieces[cell.start]]
    }
    tag, text = min(openings)
    is_fixed = len(openings) == 1 < len(body.cells) and tag in HEADINGS
    return [f".//{tag}[normalize-space()={literal(text)}]"] if is_fixed else []


def _whole_size(cell: Cell) -> int:
    return cell.survey.outline.sizes[cell.end] - cell.survey.outline.sizes[cell.start]


def _running_prose(survey: Survey) -> list[int]:
    """For each piece, how much prose comes before it. A line is prose if it is long, or is a paragraph."""
    outline, running = survey.outline, [0]
    others = outline.furniture | outline.strips | outline.sidebars
    for piece in outline.pieces:
        size, home = length(piece.text), piece.holder
        is_prose = size >= PROSE / 2 or home.tag in ("p", "li", "pre", "code")
        is_own = is_prose and home.tag != "a" and home not in others and survey.is_data(piece.text)
        running.append(running[-1] + size * is_own)
    return running


def _holds_paragraphs(slot: Slot) -> bool:
    return fmean(len(cell.anchor.findall("p")) for cell in slot.cells.values()) >= 2


def _paragraphs(sheet: Sheet, slot: Slot) -> Finding | None:
    """Where the paragraphs have no container but the one that they share with the title."""
    whole = sheet.finding("body", slot)
    if whole is None:
        return None
    taken = [cell.wrappers[-1] for finding in sheet.findings for cell in list(finding.cells.values())[:1]]
    exclude = {
        f"self::{element.tag}[not(preceding-sibling::{element.tag})]"
        for element in taken
        if element.tag in ("p", "h2", "h3", "h4")
    }
    rule = replace(whole.rule, path=whole.rule.path + _PARAGRAPHS, join=True, exclude=tuple(sorted(exclude)))
    return sheet.read(rule, _from_first_paragraph(slot.cells))


def _from_first_paragraph(cells: Mapping[int, Cell]) -> dict[int, Cell]:
    firsts = {index: cell.anchor.find("p") for index, cell in cells.items()}
    return {
        index: replace(cells[index], start=cells[index].survey.outline.extents[first].start)
        for index, first in firsts.items()
        if first is not None
    }
