"""The writer, date, rating, title and text of messages: for each, the place that most of their boxes have it in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from typing import TypeAlias

from webharvest.document.page import Element, Page
from webharvest.document.roles import below_body, is_named
from webharvest.document.text import HEADINGS, RUNNING_TEXT, UNSHOWN, is_sentence, line_of, one_line, text_of
from webharvest.document.visibility import stands_for_folded
from webharvest.document.vocabulary import words
from webharvest.learning.annotators.discussions import LINE, discussion_of
from webharvest.learning.annotators.outline import YEAR, MessageValue
from webharvest.learning.annotators.writers import (
    BOLD,
    heads_comment,
    is_about_writer,
    is_named_title,
    is_writer,
    may_be_name,
    opens_comment,
    signed_name,
    stands_by_date,
)
from webharvest.learning.gates.repeats import headline
from webharvest.learning.markup.steps import classes_of, unstriped
from webharvest.values.dates import dates_in
from webharvest.values.locale import Locale
from webharvest.values.relative import find_ago
from webharvest.values.stars import DRAWN
from webharvest.values.times import clock_length

_MAX_PARTS = 150  # elements of a box
_NO_TEXT = UNSHOWN | {"button", "form", "select", "svg"}
_SCORE = re.compile(r"(?<![\d.,])\d(?:[.,]\d)?(?![\d.,])")


Boxes: TypeAlias = Mapping[Element, Page]
BoxParts: TypeAlias = Mapping[Element, Sequence[Element]]
MessageField: TypeAlias = dict[Element, MessageValue]


def parts_of(boxes: Boxes) -> BoxParts:
    """Without the replies inside them."""
    return {box: list(islice(_own_parts(box, boxes), _MAX_PARTS)) for box in boxes}


def columns_of(boxes: Boxes, parts: BoxParts) -> dict[str, MessageField]:
    columns: dict[str, MessageField] = {}
    for name, offer in _FIELDS.items():
        taken = {box: [column[box].element for column in columns.values() if box in column] for box in boxes}
        offered = {
            box: list(filter(None, (offer(part, boxes[box], taken[box]) for part in parts[box]))) for box in boxes
        }
        offers = _writers(offered, boxes) if name == "author" else offered
        columns[name] = best_slot(offers, 0.5 if name in ("rating", "title") else 0.7)
    if _is_the_writers(columns["date"], columns["author"]):
        columns["date"] = {}
    if _is_dates_caption(columns["author"], columns["date"]):
        columns["author"] = {}
    controls = _controls(parts) | _signatures(parts, columns["author"])
    texts = best_slot({box: _texts(box, parts[box], columns, controls) for box in boxes}, 0.7)
    return columns | {"author": _without_by(columns["author"]), "text": texts}


def lasting_classes(element: Element) -> list[str]:
    """Those that the next message has too."""
    return [name for name in map(unstriped, classes_of(element)) if not name[-1].isdigit()]


def _own_parts(top: Element, boxes: Collection[Element]) -> Iterator[Element]:
    for part in top:
        if part not in boxes and part.tag not in _NO_TEXT and not stands_for_folded(part):
            yield part
            yield from _own_parts(part, boxes)


def _slots(box: Element, offers: Iterable[MessageValue]) -> dict[Hashable, MessageValue]:
    """Each offer under its place in the box. A name may or may not be a link."""
    found: dict[Hashable, MessageValue] = {}
    counts = Counter[Hashable]()
    for offer in (offer for offer in offers if offer.text):
        way = takewhile(lambda each: each is not box, below_body(offer.element))
        place = tuple((each.tag, *lasting_classes(each)[:1]) for each in way)
        counts[place] += 1
        found[place, counts[place]] = offer
    return found


def best_slot(offers: Mapping[Element, Iterable[MessageValue]], share: float) -> MessageField:
    """What varies counts most: a post's date varies more than the day on which its writer joined."""
    slots: dict[Hashable, MessageField] = defaultdict(dict)
    for box, own in offers.items():
        for place, offer in _slots(box, own).items():
            slots[place][box] = offer
    usual = (slot for slot in slots.values() if len(slot) >= share * len(offers))
    return max(usual, key=lambda slot: sum({each.text: each.merit for each in slot.values()}.values()), default={})


def _writers(offers: Mapping[Element, list[MessageValue]], boxes: Boxes) -> dict[Element, list[MessageValue]]:
    """Reviews may be headed by what they are about: their page's headline, or one heading for all of a page's."""
    headings: dict[Page, list[set[str]]] = defaultdict(list)
    for box, own in offers.items():
        has_other_name = len({each.text for each in own}) > 1  # or else one writer may have written them all
        headings[boxes[box]].append({each.text for each in own if each.element.tag in HEADINGS and has_other_name})
    shared = {page: set.intersection(*own) for page, own in headings.items()}
    several = [shared[page] for page, own in headings.items() if len(own) > 1]
    are_subjects = len(several) > 1 and all(several) and not set.intersection(*several)
    subjects = {page: {headline(page), *(own if are_subjects else ())} for page, own in shared.items()}
    return {
        box: _writer_first([each for each in own if each.text not in subjects[boxes[box]] or _is_marked(each.element)])
        for box, own in offers.items()
    }


def _writer_first(offers: Sequence[MessageValue]) -> list[MessageValue]:
    """A later name is the one that it answers, or a line such as `Ann is online`."""
    bare = [each for each in offers if not any(_tells_of(each.text, other.text) for other in offers)]
    first = max(bare, key=lambda each: each.merit, default=None)
    return [each if first and each.text == first.text else each._replace(merit=each.merit / 2) for each in bare]


def _tells_of(line: str, name: str) -> bool:
    return line.startswith(f"{name} ") and line[len(name) :].islower()


def _is_the_writers(dates: MessageField, authors: MessageField) -> bool:
    """The day on which a writer joined is the same beside each of their messages."""
    pairs = [(authors[box].text, offer.text) for box, offer in dates.items() if box in authors]
    return 1 < len({day for _, day in pairs}) <= len(set(pairs)) == len(dict(pairs)) < len(pairs) - 2


def _is_dates_caption(authors: MessageField, dates: MessageField) -> bool:
    """As `Submitted` is, which stands before each date as a name might."""
    is_inline = all(box in dates and dates[box].element is offer.element for box, offer in authors.items())
    is_bare = not any(words("by").match(line_of(each.element)) or is_writer(each.element) for each in authors.values())
    return is_inline and is_bare and len({offer.text for offer in authors.values()}) == 1


def _controls(parts: BoxParts) -> set[Element]:
    """What says the same in most boxes, such as `Read more` or `Report`, is in no message's text."""
    said = {part: text for some in parts.values() for part in some if (text := re.sub(r"[\W\d]", "", part.text or ""))}
    counts = Counter(text for some in parts.values() for text in set(map(said.get, some)))
    return {part for part, text in said.items() if counts[text] > max(1, len(parts) / 2)}


def _signatures(parts: BoxParts, authors: MessageField) -> set[Element]:
    """A sentence that stands in each of a writer's messages."""
    written = Counter(offer.text for offer in authors.values())
    lines = {part: (offer.text, line_of(part)) for box, offer in authors.items() for part in parts[box]}
    counts = Counter(line for box in authors for line in {lines[part] for part in parts[box]})
    return {part for part, line in lines.items() if 1 < counts[line] == written[line[0]] and is_sentence(line[1])}


def date_offer(part: Element, page: Page, _: Sequence[Element]) -> MessageValue | None:
    """A tooltip has the whole date also where a recent message shows `5m`."""
    shown = line_of(part)
    for text, merit in ((part.get("datetime", ""), 1.1), (part.get("title", ""), 1.05), (shown, 1)):
        for start, end, _days in dates_in(text, page.language) if len(text) < 2 * LINE else ():
            dated = text[start : end + clock_length(text[end:], Locale.of(page))] if text is shown else text
            return MessageValue(dated, part, merit - len(shown) / 10_000)
    is_ago = len(shown) < LINE / 3 and find_ago(shown, Locale.of(page))
    return MessageValue(shown, part, 0.5) if is_ago and not any(date_offer(inner, page, ()) for inner in part) else None


def _author(part: Element, page: Page, _: Sequence[Element]) -> MessageValue | None:
    is_marked = _is_marked(part)
    if signed := signed_name(part, page):
        text = signed
    elif (is_marked or part.tag in BOLD) and sum(bool(str(each).strip()) for each in part.itertext()) < 2:
        text = line_of(part)
    elif (opens_comment(part) or heads_comment(part, page)) and part.find(".//*[@itemprop='name']") is None:
        text = one_line(part.text or "")
    elif stands_by_date(part, page):
        text = line_of(part)
    else:
        return None
    text = text.lstrip("–—- ")
    if not 1 < len(text) < LINE / 2 or text.endswith(":") or not may_be_name(text):
        return None
    if next(dates_in(text, page.language), None) or is_about_writer(part):
        return None
    return MessageValue(text, part, 1 + is_marked + is_writer(part))


def _is_marked(part: Element) -> bool:
    return any(map(is_writer, below_body(part, 2)))


def _without_by(authors: MessageField) -> MessageField:
    """One name may start with a word that is another language's "by"."""
    found = {box: by for box, offer in authors.items() if (by := words("by").match(offer.text))}
    if len(found) < len(authors):
        return authors
    return {box: offer._replace(text=offer.text[found[box].end() :].strip(" :")) for box, offer in authors.items()}


def _rating(part: Element, page: Page, *_: object) -> MessageValue | None:
    if not is_named(part, "rating") or part.find(".//input") is not None:  # which asks the reader for one
        return None
    said = (part.get("content"), part.get("aria-label"), part.get("title"), *(read(part) for read in DRAWN.values()))
    # A number beside a comment counts its votes, and the box of a review's stars may hold the date too.
    line = line_of(part)[:LINE]
    is_score = "/" in line or discussion_of(part, page) == "review"
    shown = line[:20] if is_score and not YEAR.search(line) else ""
    score = next(filter(None, (_SCORE.search(text or "") for text in (*said, shown))), None)
    return score and MessageValue(score[0], part)


def _title(part: Element, page: Page, taken: Sequence[Element]) -> MessageValue | None:
    is_title = part.tag in HEADINGS or is_named_title(part)
    inside = (each for each in taken if each in (part, *part.iterdescendants()))
    is_free = not any(line_of(each) and not _rating(each, page) for each in inside)
    return MessageValue(one_line(text_of(part, taken)), part) if is_title and is_free else None


_FIELDS: dict[str, Callable[[Element, Page, Sequence[Element]], MessageValue | None]] = {
    "author": _author,
    "date": date_offer,
    "rating": _rating,
    "title": _title,
}


def _texts(
    box: Element, parts: Sequence[Element], columns: Mapping[str, MessageField], controls: set[Element]
) -> Iterator[MessageValue]:
    """The parts that hold no other field and no reply, a run of paragraphs, and the text between the fields."""
    taken = [column[box].element for column in columns.values() if box in column]
    own = {box, *parts}
    others = (inner for part in own for inner in part if inner not in own and inner.tag not in _NO_TEXT - {"form"})
    others = (inner for inner in others if not stands_for_folded(inner))
    held = {above for each in (*taken, *others, *own & controls) for above in (each, *each.iterancestors())}
    for part in (box, *parts):
        if part in held:
            text = one_line(" ".join([part.text or "", *(inner.tail or "" for inner in part)])).lstrip(":–— ")
        elif part.getparent() in held or all(inner.tag == "br" for inner in part) or _is_named_text(part):
            after = part.itersiblings() if part.tag in RUNNING_TEXT else ()
            run = takewhile(lambda each: each.tag in RUNNING_TEXT and each not in held, after)
            lines = map(line_of, (part, *(e for e in run if e.tag != part.tag or e.attrib == part.attrib)))
            text = " ".join(filter(None, lines))
        else:
            continue
        is_linked = text == " ".join(map(line_of, part.iter("a")))
        if part not in controls and not is_linked and not any(e in taken or e.tag == "a" for e in below_body(part)):
            yield MessageValue(text, part, len(text) * (2 if _is_named_text(part) else 1))


def _is_named_text(part: Element) -> bool:
    return is_named(part, "body", "content", "summary")
