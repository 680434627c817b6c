"""When a record was published, and who wrote it."""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import chain, islice

from webharvest.document.page import Page
from webharvest.document.roles import any_named, is_revision
from webharvest.document.text import HEADINGS, is_sentence
from webharvest.document.vocabulary import words
from webharvest.learning.annotation import Location
from webharvest.learning.annotators.cells import Cell, Form, Mention, items_cell, whole_cell
from webharvest.learning.annotators.facets import topic_by_link
from webharvest.learning.annotators.names import field_called
from webharvest.learning.annotators.outline import YEAR, is_profile_link
from webharvest.learning.annotators.record import Offers, Record, agreement, fingerprint
from webharvest.learning.annotators.writers import may_be_name
from webharvest.learning.examples.passages import letters
from webharvest.values.dates import dates_in, without_revision
from webharvest.values.locale import Locale
from webharvest.values.relative import Ago, find_ago

_LINE = 120
_NAME = 60
_MAX_OFFERS = 60
_BESIDE = 4  # pieces of text
_NEAR = 8  # values from the title
_AFTER_NAME = re.compile(r"\s*(?:[|·•/()»｜（）]|\s[–—-]\s|\s(?:on|am|le|in|at|el|dans|en|em)(?:\s|$)|,?\s\d|$)")


def date_of(record: Record, but: str = "") -> Mention | None:
    """As readers see it where they can, since a machine's date is often in another time zone."""
    offers = {mention: evidence for mention, evidence in dates(record).items() if fingerprint(mention.text) != but}
    chosen = _choose(record, "date", offers, lambda each: min(_days(each.text, record.region.page), default=None))
    shown = (each for each in chosen if each.cell and each.cell.is_own and each.locations[0].shown)
    return next(chain((each for each in shown if not offers.get(each, {}).get("otherwise_labelled")), chosen), None)


def _choose(record: Record, field: str, offers: Offers, meaning: Callable[[Mention], Hashable]) -> list[Mention]:
    """A thread's byline shows in its first message or above. What else its page declares is of other threads."""
    outline = record.outline
    first = next((outline.extents[box] for box in outline.thread.boxes[:1] if box in outline.opening), None)
    if first is None:
        return record.choose(field, offers, meaning)
    shown = {meaning(each) for each in offers if each.cell and each.cell.start < first.end}
    chosen = record.choose(field, {each: offers[each] for each in offers if meaning(each) in shown}, meaning)
    is_above = any(each.cell and each.cell.end <= first.start for each in chosen)
    if is_above or (signed := _of_first_message(record, field)) is None:
        return chosen
    # One on offer is cut closer to the value.
    own = (each for each in (*chosen, *offers) if each.cell and first.start <= each.cell.start < first.end)
    return [record.settle(next((each for each in own if meaning(each) == meaning(signed)), signed))]


def _of_first_message(record: Record, field: str) -> Mention | None:
    offer = record.outline.thread.opening.get(field)
    if offer is None:
        return None
    cell = whole_cell(record.outline, offer.element, Form.VALUE) if record.outline.count(offer.element) else None
    for location in (Location.of(offer.element, source) for source in ("text", "@datetime", "@title")):
        if (start := location.text.find(offer.text)) >= 0:
            return Mention((replace(location, start=start, end=start + len(offer.text)),), cell)
    return None


def group_date(record: Record) -> Mention | None:
    """That of the heading under which a list's entry stands, as in a programme by days."""
    region = record.region
    heading = next(region.element.itersiblings(*HEADINGS, preceding=True), None)
    if heading is None or not YEAR.search((location := Location.of(heading)).text):
        return None
    spans = [end - start for start, end, _ in dates_in(location.text[:_LINE], region.page.language)]
    return Mention((location,)) if len(spans) == 1 and 2 * spans[0] > len(location.text) else None


def dates(record: Record) -> Offers:
    page, declared = record.region.page, record.declared
    offers: dict[Mention, dict[str, float]] = {}
    for mention, cell in (pair for pair in _shown_dates(record) if pair[1].anchor not in record.outline.replies):
        offers[mention] = _whereabouts(record, cell) | {
            "updated": is_revision(cell.nodes[0], cell.text[: mention.locations[0].start]),
            "otherwise_labelled": bool(mention.label)
            and field_called(mention.label) not in ("date", "updated", "author"),
        }
    for name in ("datePublished", "datePosted", "dateCreated"):
        offers |= {mention: {"meta": mention in declared.metas(name)} for mention in declared.all(name)}
    offers |= {mention: {"modified": 1} for mention in declared.all("dateModified")}
    days = {mention: found for mention in offers if not mention.many and (found := _days(mention.text, page))}
    # The date of a change is the record's only where it has no other. Of two that look alike, it is the later.
    firsts = [m for m in days if m.cell and m.cell.is_own and not offers[m]["updated"]]

    def yields(mention: Mention, first: Mention) -> bool:
        if not (mention.cell and first.cell and abs(first.cell.start - mention.cell.start) <= _BESIDE):
            return False
        return bool(offers[mention]["updated"]) or (
            first.look == mention.look and max(days[first]) < min(days[mention])
        )

    days = {mention: found for mention, found in days.items() if not any(yields(mention, each) for each in firsts)}
    order = record.in_order((mention.cell for mention in days if mention.cell), len(days))
    address = re.sub(r"\D", "", page.canonical or page.url or "") if record.region.is_page else ""
    return {
        mention: offers[mention]
        | {
            "bias": 1,
            "repeated": agreed,
            "order": order[mention.cell] if mention.cell else 0,
            "in_address": any(f"{day:%Y%m}" in address for day in days[mention]),
            "constant": mention.locations[0].text in record.outline.constant,
        }
        for mention, agreed in agreement({mention: min(found) for mention, found in days.items()}).items()
    }


def _whereabouts(record: Record, cell: Cell) -> dict[str, float]:
    """A theme may set the byline apart, which shows where other pages say otherwise there."""
    is_apart = not cell.is_own or cell.anchor in record.outline.sidebars
    is_byline = cell.size and is_apart and record.outline.is_own_aside(cell.anchor)
    return record.whereabouts(cell) | ({"boilerplate": 0, "sidebar": 0, "before_title": 0} if is_byline else {})


def _shown_dates(record: Record) -> Iterator[tuple[Mention, Cell]]:
    page = record.region.page
    dated = (cell for cell in record.lines(_LINE) if YEAR.search(cell.text) and "//" not in cell.text)
    near = (cell for cell in record.lines(_NAME // 2) if record.distance(cell) < _NEAR and re.search(r"\d", cell.text))
    # `3 days ago` and `4 May` often have the whole date in their tooltip.
    for cell in islice((cell for cell in near if not _written_days(cell.text, page.language)), _MAX_OFFERS):
        tips = (Location.of(element, "@title") for element in cell.wrappers)
        yield next((Mention((tip,), cell) for tip in tips if YEAR.search(tip.text)), cell.whole), cell
    for cell in sorted(dated, key=record.distance)[:_MAX_OFFERS]:
        for part in cell.parts():
            spans = [(start, end) for start, end, _ in dates_in(part.text, page.language)]
            # A remark on a later change is left out when the value is read, so its page needs no cut of its own.
            if part.text.startswith(original := without_revision(part.text)):
                spans = [span for span in spans if span[1] <= len(original)]
            is_shared = spans[1:] or words("by").search(part.text)
            yield from ((part.cut(*span) if is_shared else part, cell) for span in spans[:2])
    timed = (cell for cell in record.cells if cell.nodes[0] is cell.anchor and cell.anchor.get("datetime"))
    for cell in sorted(timed, key=record.distance)[:_MAX_OFFERS]:
        yield Mention((Location.of(cell.anchor, "@datetime"),), cell), cell


def _days(text: str, page: Page) -> frozenset[date]:
    if days := _written_days(text[:_LINE], page.language):
        return days
    ago = _ago(text, page)
    return frozenset([ago.earliest.date() if ago.moment is None else ago.moment.date()] if ago else ())


@lru_cache(maxsize=4096)
def _written_days(text: str, language: str) -> frozenset[date]:
    return next((days for _, _, days in dates_in(text, language)), frozenset())


def _ago(text: str, page: Page) -> Ago | None:
    """Only with a count: "today" alone is as often a word of a heading."""
    is_counted = page.fetched and len(text) <= _NAME / 2 and any(map(str.isdigit, text))
    return find_ago(text, Locale(page.language.partition("-")[0], now=page.fetched)) if is_counted else None


def author_of(record: Record, but: str = "") -> Mention | None:
    offers = {mention: evidence for mention, evidence in authors(record).items() if fingerprint(mention.text) != but}
    return next(iter(_choose(record, "author", offers, lambda mention: letters(mention.text))), None)


def authors(record: Record) -> Offers:
    declared = record.declared
    offers: dict[Mention, dict[str, float]] = {}
    shown = list(_bylines(record))
    order = record.in_order((cell for _, cell in shown), _MAX_OFFERS)
    for mention, cell in (pair for pair in shown if pair[1] in order):
        offers[mention] = _whereabouts(record, cell) | {
            "order": order[cell],
            "constant": not cell.size,
            "link": any(element.tag == "a" for element in cell.wrappers),
            "named": any_named(cell.wrappers, "author"),
            "named_around": any_named(cell.around, "author"),
            "introduced": _is_introduced(mention),
            "profile_link": _links_to_profile(cell),
            "beside_date": (day := record.cell_of("date")) is not None and abs(day.start - cell.start) <= _BESIDE,
        }
    own = declared.subject.get("author", ())
    offers |= {_without_by(mention): {"from_subject": mention in own} for mention in declared.all("author")}
    stated = {letters(mention.text) for mention in offers if not mention.cell}
    meanings = {
        each: letters(each.text)
        for each, evidence in offers.items()
        if may_be_name(each.text, letters(each.text) in stated or bool(evidence["introduced"]))
        and each.text[0] not in "@-"
    }
    site = letters(" ".join([record.region.page.base_url, *(each.text for each in declared.metas("siteName"))]))
    # Whoever comments is not the author, unless the page declares so.
    meanings = {m: text for m, text in meanings.items() if not offers[m].get("reply") or text in stated}
    return {
        mention: offers[mention]
        | {
            "bias": 1,
            "repeated": agreed,
            "as_declared": bool(mention.cell) and meanings[mention] in stated,
            "site_name": meanings[mention] in site,
            "like_a_name": _is_like_a_name(mention.locations[0].value),
            "several": mention.many or bool(re.search(r"\w \w+(?:,| [a-z&]{1,3}) \w+ \w", mention.text)),
            "lower_case": mention.text.islower() and " " in mention.text,
            "digits": any(map(str.isdigit, mention.text)),
        }
        for mention, agreed in agreement(meanings).items()
    }


def _bylines(record: Record) -> Iterator[tuple[Mention, Cell]]:
    outline, links = record.outline, []
    for cell in record.lines(_LINE):
        previous = outline.pieces[cell.start - 1].text if cell.start else ""
        is_marked = any_named(cell.around, "author") or _links_to_profile(cell)
        is_topic = any(each.tag == "a" and topic_by_link(each) for each in cell.wrappers)
        if is_topic and not is_marked and field_called(previous) != "author":
            continue
        if is_marked or words("author", "by").search(f"{previous[-20:]} {cell.text}"):
            for part in map(_without_by, cell.parts()):
                if (
                    not words("date", "updated", "by").fullmatch(part.text)
                    and 1 < len(part.text) <= _NAME
                    and (is_marked or (_is_introduced(part) and not _is_in_sentence(part)))
                ):
                    yield part, cell
        is_link = any(element.tag == "a" for element in cell.around) and cell.anchor not in outline.replies
        if is_marked and is_link and _is_like_a_name(cell.text):
            links.append(cell)
    while links:  # several authors, each with a link, stand close together
        run = [links.pop(0)]
        while links and links[0].start - run[-1].end <= 2 and links[0].anchor.tag == run[0].anchor.tag:
            run.append(links.pop(0))
        if len({cell.text for cell in run}) == len(run) > 1:
            yield items_cell(outline, [cell.anchor for cell in run], run[0].anchor).whole, run[0]


def _without_by(mention: Mention) -> Mention:
    """`Posted by Ann | 4 May` names Ann."""
    if mention.many:
        return mention
    by = words("by").search(mention.text)
    # Within a name, `von` and `di` are no such words.
    opens = by and (not mention.text[: by.start()].strip()[-1:].isalpha() or by[0] == "by" or by[0][0].isupper())
    start = by.end() if by and opens else 0
    end = _AFTER_NAME.search(mention.text, start + 2) if mention.cell else None
    return mention.cut(start, end.start() if end else len(mention.text))


def _is_introduced(mention: Mention) -> bool:
    cell, location = mention.cell, mention.locations[0]
    before = location.lead.strip(" :：") or (cell.outline.pieces[cell.start - 1].text if cell and cell.start else "")
    before = before.rstrip(" :：")
    return any(found.end() == len(before) for found in words("author", "by").finditer(before, max(0, len(before) - 30)))


def _is_in_sentence(name: Mention) -> bool:
    """As in `They came here by boat`. A byline is short, or has a date, or ends in a proper name."""
    lead = name.locations[0].lead
    is_long = is_sentence(name.text) or (is_sentence(lead) and not YEAR.search(lead))
    return is_long and name.text.split()[-1].islower()


def _links_to_profile(cell: Cell) -> bool:
    return any(map(is_profile_link, cell.around))


def _is_like_a_name(text: str) -> bool:
    parts = text.split()
    if not text.isascii() and text.upper() == text.lower():  # a script without capitals
        return 2 <= len(text) <= 12
    return 2 <= len(parts) <= 4 and all(part[0].isupper() for part in (parts[0], parts[-1]))
