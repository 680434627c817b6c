"""The comments, reviews or messages on a record's pages: boxes of one kind, each with a writer and a text."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from statistics import median
from typing import NamedTuple, TypeAlias

from webharvest.document.page import Element, Page
from webharvest.document.roles import any_named, below_body, is_named
from webharvest.document.text import HEADINGS, RUNNING_TEXT, UNSHOWN, is_sentence, line_of, one_line, text_of
from webharvest.document.vocabulary import words
from webharvest.learning.annotators.outline import YEAR, is_profile_link
from webharvest.learning.annotators.writers import (
    BOLD,
    LINE,
    REACH,
    is_about_writer,
    is_named_title,
    is_writer,
    may_be_name,
    opens_comment,
    signed_name,
    writers_on,
)
from webharvest.learning.markup.steps import classes_of, unstriped
from webharvest.learning.teaching import Typed
from webharvest.values.dates import dates_in
from webharvest.values.locale import Locale
from webharvest.values.relative import find_ago
from webharvest.values.stars import DRAWN
from webharvest.values.times import clock_length

_PER_PAGE = 12
_MAX_PARTS = 150  # elements of a box
_SHORTEST = 10  # bytes, of most texts
_LABEL = re.compile(r"\w{1,12} ?[:：]")
_NO_TEXT = UNSHOWN | {"button", "form", "select", "svg"}
_SCORE = re.compile(r"(?<![\d.,])\d(?:[.,]\d)?(?![\d.,])")


class FoundChildren(NamedTuple):
    """The children of one kind that some pages show."""

    name: str
    on: Mapping[Page, Sequence[Mapping[str, Typed]]]
    replies: Collection[Mapping[str, Typed]] = ()
    """Those that lie deeper than another on their page. They may teach a rule that the one is a part of the other."""


class _Offer(NamedTuple):
    """What an element may be to its message."""

    text: str
    element: Element
    merit: float = 1


_Boxes: TypeAlias = Mapping[Element, Page]
_Column: TypeAlias = dict[Element, _Offer]


def messages(pages: Sequence[Page]) -> FoundChildren | None:
    return best[1] if (best := _best_kind(pages)) else None


def thread_boxes(sample: Sequence[Page], pages: Sequence[Page]) -> dict[Page, list[Element]]:
    """Each page's messages, if the sample's pages are threads: each has its own title, and dated messages."""
    titles = {re.sub(r"\d", "", page.root.findtext(".//title", "")) for page in sample}
    best = _best_kind(sample) if 2 * len(titles) > len(sample) else None
    if best is None or best[1].name != "messages" or 2 * len(best[1].on) <= len(sample):
        return {}
    return {page: list({box: 0 for kind, box in _signed_boxes(page) if kind == best[0]}) for page in pages}


def _best_kind(pages: Sequence[Page]) -> tuple[Hashable, FoundChildren] | None:
    """Of the kinds of box that hold messages."""
    kinds: dict[Hashable, dict[Element, Page]] = defaultdict(dict)
    for page in pages:
        counts = Counter[Hashable]()
        for kind, box in _signed_boxes(page, 12 * _PER_PAGE):
            if box not in kinds[kind] and counts[kind] < _PER_PAGE:
                kinds[kind][box] = page
                counts[kind] += 1
    repeated = {tuple(boxes): kind for kind, boxes in kinds.items() if len(boxes) > len(set(boxes.values()))}
    found = [(kind, shown) for kind in repeated.values() if (shown := _messages_in(kinds[kind]))]
    return max(found, key=lambda pair: _worth(pair[1]), default=None)


def _signed_boxes(page: Page, most_writers: int | None = None) -> Iterator[tuple[Hashable, Element]]:
    for writer in islice(writers_on(page), most_writers):
        for box in takewhile(lambda box: box.find(".//h1") is None, below_body(writer, REACH)[1:]):
            yield from ((kind, box) for kind in _kinds(box))


def _kinds(box: Element) -> list[Hashable]:
    return [(box.tag, name) for name in _lasting_classes(box)] or [tuple(each.tag for each in below_body(box, 1))]


def _lasting_classes(element: Element) -> list[str]:
    """Those that the next message has too."""
    return [name for name in map(unstriped, classes_of(element)) if not name[-1].isdigit()]


def _messages_in(boxes: _Boxes) -> FoundChildren | None:
    parts = {box: list(islice(_own_parts(box, boxes), _MAX_PARTS)) for box in boxes}
    columns: dict[str, _Column] = {}
    for name, offer in _FIELDS.items():
        taken = {box: [column[box].element for column in columns.values() if box in column] for box in boxes}
        offered = {
            box: list(filter(None, (offer(part, boxes[box], taken[box]) for part in parts[box]))) for box in boxes
        }
        offers = {box: _slots(box, _writer_first(own) if name == "author" else own) for box, own in offered.items()}
        columns[name] = _best_slot(offers, 0.5 if name in ("rating", "title") else 0.7)
    if _is_the_writers(columns["date"], columns["author"]):
        columns["date"] = {}
    controls = _controls(parts) | _signatures(parts, columns["author"])
    texts = _best_slot({box: _slots(box, _texts(box, parts[box], columns, controls)) for box in boxes}, 0.7)
    name = _name(boxes, bool(columns["date"]))
    writers = {offer.text for offer in columns["author"].values()}
    may_be_one = len(boxes) <= 2 or (name == "comments" and bool(columns["date"]))  # all may be `Anonymous`
    if not (name and len(writers) > (not may_be_one) and _are_prose(texts, bool(columns["date"]), name)):
        return None
    if _are_elsewhere_too(texts, boxes):
        return None
    dates = {offer.element for offer in columns["date"].values()}
    headed = {box: [*_heading_above(box, boxes), *parts[box]] for box in boxes}
    if 2 * sum(_is_teaser(page, set(headed[box]) - dates) for box, page in boxes.items()) > len(boxes):
        return None
    titles = columns.pop("title")
    if name == "messages" and (
        _have_own_subjects(titles, boxes) or _are_titled(boxes, headed, [texts, *columns.values()])
    ):
        return None
    if name == "reviews":  # another's repeats the thread's, or is the writer's rank
        columns["title"] = titles
    columns["author"] = _without_by(columns["author"])
    on, replies = defaultdict(list), []
    depths = {box: len(below_body(box)) for box in texts}
    for box in texts:
        fields = (*columns.items(), ("text", texts))
        on[boxes[box]].append({field: column[box].text for field, column in fields if box in column})
        if any(depth < depths[box] and boxes[other] is boxes[box] for other, depth in depths.items()):
            replies.append(on[boxes[box]][-1])
    return FoundChildren(name, on, replies)


def _writer_first(offers: Sequence[_Offer]) -> list[_Offer]:
    """A later name is the one that it answers, or a line such as `Ann is online`."""
    bare = [each for each in offers if not any(_tells_of(each.text, other.text) for other in offers)]
    first = max(bare, key=lambda each: each.merit, default=None)
    return [each if first and each.text == first.text else each._replace(merit=each.merit / 2) for each in bare]


def _tells_of(line: str, name: str) -> bool:
    return line.startswith(f"{name} ") and line[len(name) :].islower()


def _is_the_writers(dates: _Column, authors: _Column) -> bool:
    """The day on which a writer joined is the same beside each of their messages."""
    pairs = [(authors[box].text, offer.text) for box, offer in dates.items() if box in authors]
    return 1 < len({day for _, day in pairs}) <= len(set(pairs)) == len(dict(pairs)) < len(pairs) - 2


def _are_prose(texts: _Column, are_dated: bool, name: str) -> bool:
    """Without a date, or a name for what they are, a writer beside a few words may be anything."""
    sizes = [len(offer.text.encode(errors="replace")) for offer in texts.values()]
    labelled = sum(bool(_LABEL.match(offer.text)) for offer in texts.values())
    shortest = _SHORTEST * (3 if not are_dated else 2 if name == "messages" else 1)
    return len({offer.text for offer in texts.values()}) > 1 and median(sizes) >= shortest and 2 * labelled < len(texts)


def _controls(parts: Mapping[Element, Sequence[Element]]) -> set[Element]:
    """What says the same in most boxes, such as `Read more` or `Report`, is in no message's text."""
    said = {part: text for some in parts.values() for part in some if (text := re.sub(r"[\W\d]", "", part.text or ""))}
    counts = Counter(text for some in parts.values() for text in set(map(said.get, some)))
    return {part for part, text in said.items() if counts[text] > max(1, len(parts) / 2)}


def _signatures(parts: Mapping[Element, Sequence[Element]], authors: _Column) -> set[Element]:
    """A sentence that stands in each of a writer's messages."""
    written = Counter(offer.text for offer in authors.values())
    lines = {part: (offer.text, line_of(part)) for box, offer in authors.items() for part in parts[box]}
    counts = Counter(line for box in authors for line in {lines[part] for part in parts[box]})
    return {part for part, line in lines.items() if 1 < counts[line] == written[line[0]] and is_sentence(line[1])}


def _worth(shown: FoundChildren) -> int:
    return sum(min(len(str(each["text"])), LINE) + 20 * len(each) for found in shown.on.values() for each in found)


def _name(boxes: _Boxes, are_dated: bool) -> str:
    """By most of the boxes: a post's own byline may be built like them."""
    around = [[each for each in below_body(box, REACH) if each.find(".//h1") is None] for box in boxes]
    for name, key in (("reviews", "review"), ("comments", "comment")):
        if 2 * sum(any_named(outer, key) for outer in around) > len(around):
            return name
    return "messages" * are_dated


def _own_parts(top: Element, boxes: Collection[Element]) -> Iterator[Element]:
    for part in top:
        if part not in boxes and part.tag not in _NO_TEXT:
            yield part
            yield from _own_parts(part, boxes)


def _slots(box: Element, offers: Iterable[_Offer | None]) -> dict[Hashable, _Offer]:
    """Each offer under its place in the box. A name may or may not be a link."""
    found: dict[Hashable, _Offer] = {}
    counts = Counter[Hashable]()
    for offer in (offer for offer in offers if offer and offer.text):
        way = takewhile(lambda each: each is not box, below_body(offer.element))
        place = tuple((each.tag, *_lasting_classes(each)[:1]) for each in way)
        counts[place] += 1
        found[place, counts[place]] = offer
    return found


def _best_slot(offers: Mapping[Element, Mapping[Hashable, _Offer]], share: float) -> _Column:
    """What varies counts most: a post's date varies more than the day on which its writer joined."""
    slots: dict[Hashable, _Column] = defaultdict(dict)
    for box, by_place in offers.items():
        for place, offer in by_place.items():
            slots[place][box] = offer
    usual = (slot for slot in slots.values() if len(slot) >= share * len(offers))
    return max(usual, key=lambda slot: sum({each.text: each.merit for each in slot.values()}.values()), default={})


def _date(part: Element, page: Page, _: Sequence[Element]) -> _Offer | None:
    """A tooltip has the whole date also where a recent message shows `5m`."""
    shown = line_of(part)
    for text, merit in ((part.get("datetime", ""), 1.1), (part.get("title", ""), 1.05), (shown, 1)):
        for start, end, _days in dates_in(text, page.language) if len(text) < 2 * LINE else ():
            dated = text[start : end + clock_length(text[end:], Locale.of(page))] if text is shown else text
            return _Offer(dated, part, merit - len(shown) / 10_000)
    is_ago = len(shown) < LINE / 3 and find_ago(shown, Locale.of(page))
    return _Offer(shown, part, 0.5) if is_ago and not any(_date(inner, page, ()) for inner in part) else None


def _author(part: Element, page: Page, _: Sequence[Element]) -> _Offer | None:
    is_marked = any(map(is_writer, below_body(part, 2)))
    if signed := signed_name(part):
        text = signed
    elif (is_marked or part.tag in BOLD) and sum(bool(str(each).strip()) for each in part.itertext()) < 2:
        text = line_of(part)
    elif opens_comment(part):
        text = one_line(part.text or "")
    else:
        return None
    text = text.lstrip("–—- ")
    if not 1 < len(text) < LINE / 2 or text.endswith(":") or not may_be_name(text):
        return None
    if next(dates_in(text, page.language), None) or is_about_writer(part):
        return None
    return _Offer(text, part, 1 + is_marked + is_writer(part))


def _without_by(authors: _Column) -> _Column:
    """One name may start with a word that is another language's "by"."""
    found = {box: by for box, offer in authors.items() if (by := words("by").match(offer.text))}
    if len(found) < len(authors):
        return authors
    return {box: offer._replace(text=offer.text[found[box].end() :].strip(" :")) for box, offer in authors.items()}


def _rating(part: Element, *_: object) -> _Offer | None:
    if not is_named(part, "rating") or part.find(".//input") is not None:  # which asks the reader for one
        return None
    said = (part.get("content"), part.get("aria-label"), part.get("title"), *(read(part) for read in DRAWN.values()))
    # A number beside a comment counts its votes, and the box of a review's stars may hold the date too.
    line = line_of(part)[:LINE]
    is_score = "/" in line or any_named(below_body(part, REACH), "review")
    shown = line[:20] if is_score and not YEAR.search(line) else ""
    score = next(filter(None, (_SCORE.search(text or "") for text in (*said, shown))), None)
    return score and _Offer(score[0], part)


def _title(part: Element, _: Page, taken: Sequence[Element]) -> _Offer | None:
    is_title = part.tag in HEADINGS or is_named_title(part)
    is_free = not any(each in (part, *part.iterdescendants()) and line_of(each) and not _rating(each) for each in taken)
    return _Offer(one_line(text_of(part, taken)), part) if is_title and is_free else None


_FIELDS: dict[str, Callable[[Element, Page, Sequence[Element]], _Offer | None]] = {
    "author": _author,
    "date": _date,
    "rating": _rating,
    "title": _title,
}


def _texts(
    box: Element, parts: Sequence[Element], columns: Mapping[str, _Column], controls: set[Element]
) -> Iterator[_Offer]:
    """The parts that hold no other field and no reply, a run of paragraphs, and the text between the fields."""
    taken = [column[box].element for column in columns.values() if box in column]
    own = {box, *parts}
    others = (inner for part in own for inner in part if inner not in own and inner.tag not in _NO_TEXT - {"form"})
    held = {above for each in (*taken, *others, *own & controls) for above in (each, *each.iterancestors())}
    for part in (box, *parts):
        if part in held:
            text = one_line(" ".join([part.text or "", *(inner.tail or "" for inner in part)])).lstrip(":–— ")
        elif part.getparent() in held or all(inner.tag == "br" for inner in part) or _is_named_text(part):
            after = part.itersiblings() if part.tag in RUNNING_TEXT else ()
            run = takewhile(lambda each: each.tag in RUNNING_TEXT and each not in held, after)
            text = " ".join(map(line_of, (part, *(e for e in run if e.tag != part.tag or e.attrib == part.attrib))))
        else:
            continue
        is_linked = text == " ".join(map(line_of, part.iter("a")))
        if part not in controls and not is_linked and not any(e in taken or e.tag == "a" for e in below_body(part)):
            yield _Offer(text, part, len(text) * (2 if _is_named_text(part) else 1))


def _is_named_text(part: Element) -> bool:
    return is_named(part, "body", "content", "summary")


def _heading_above(box: Element, boxes: _Boxes) -> Iterable[Element]:
    before = box.getprevious()
    is_own = before is not None and before.tag in HEADINGS and not any(each in boxes for each in box.itersiblings())
    return before.iter() if before is not None and is_own else ()


def _is_teaser(page: Page, parts: Iterable[Element]) -> bool:
    """Whether its heading leads to another record's page."""
    own = re.sub(r"(?:\.\w+)?(?:[?#].*)?$", "", page.base_url)
    links = (
        link for link in parts if link.tag == "a" and not is_profile_link(link) and "#" not in link.get("href", "#")
    )
    headings = (link for link in links if any(each.tag in HEADINGS for each in (*below_body(link, 1), *link)))
    return any(not (page.absolute(link.get("href", "")) or "").startswith(own) for link in headings)


def _have_own_subjects(titles: _Column, boxes: _Boxes) -> bool:
    """A thread's messages share its subject or are headed by their writers, while a list's entries have one each."""
    subjects = {box: offer.text for box, offer in titles.items() if not any(map(is_writer, offer.element.iter()))}
    own = {(boxes[box], re.sub(r"\d", "", text)) for box, text in subjects.items()}
    return len(own) > max(0.7 * len(boxes), 3 * len(set(boxes.values())))


def _are_titled(boxes: _Boxes, parts: Mapping[Element, Sequence[Element]], columns: Sequence[_Column]) -> bool:
    """Whether each has a link with words of its own to another page, as a board's list of topics has."""

    def titles(box: Element) -> Iterator[_Offer]:
        fields = {column[box].element: column[box].text for column in columns if box in column}
        for link in (part for part in parts[box] if part.tag == "a" and "#" not in part.get("href", "#")):
            # A board's name may open the text that describes it.
            is_within = any(not fields[each].startswith(line_of(link)) for each in below_body(link) if each in fields)
            if not (is_within or is_profile_link(link) or _date(link, boxes[box], ())):
                yield _Offer(re.sub(r"\d", "", line_of(link)), link)

    found = _best_slot({box: _slots(box, titles(box)) for box in boxes}, 0.7)
    writers = {re.sub(r"\d", "", offer.text) for column in columns for offer in column.values()}
    own = {(boxes[box], offer.text) for box, offer in found.items() if offer.text not in writers}
    return len(own) > 0.7 * len(boxes)


def _are_elsewhere_too(column: _Column, boxes: _Boxes) -> bool:
    """As the site's latest comments are, or its testimonials."""
    subjects = defaultdict(set)
    for box, offer in column.items():
        subjects[offer.text].add(boxes[box].root.findtext(".//title"))
    shared = sum(len(subjects[offer.text]) > max(1, len(set(boxes.values())) / 3) for offer in column.values())
    return 2 * shared > len(column)
