"""The comments, reviews or messages on a record's pages: boxes of one kind, each with a writer and a text."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from statistics import median
from typing import NamedTuple

from webharvest.document.page import Element, Page
from webharvest.document.roles import below_body, is_masked
from webharvest.learning.annotators.discussions import LINE, REACH, discussion_of
from webharvest.learning.annotators.entries import are_entries
from webharvest.learning.annotators.flat_messages import with_boxes
from webharvest.learning.annotators.message_fields import Boxes, MessageField, columns_of, lasting_classes, parts_of
from webharvest.learning.annotators.outline import Discussion
from webharvest.learning.annotators.wrappers import is_home
from webharvest.learning.annotators.writers import LABEL, MOST_WRITERS, writers_on
from webharvest.learning.teaching import Typed
from webharvest.rules.copies import shown_again

_PER_PAGE = 12
_SHORTEST = 10  # bytes, of most texts


class FoundChildren(NamedTuple):
    """The children of one kind that some pages show."""

    name: str
    on: Mapping[Page, Sequence[Mapping[str, Typed]]]
    replies: Collection[Mapping[str, Typed]] = ()
    """Those that lie deeper than another on their page. They may teach a rule that the one is a part of the other."""


def messages(pages: Sequence[Page]) -> FoundChildren | None:
    originals = dict(zip(with_boxes(pages), pages, strict=True))
    if (best := _best_kind(list(originals))) is None:
        return None
    return best[1]._replace(on={originals[page]: found for page, found in best[1].on.items()})


def threads(sample: Sequence[Page], pages: Sequence[Page]) -> dict[Page, Discussion]:
    """If the sample's pages are threads: each has its own title, and dated messages."""
    titles = {re.sub(r"\d", "", page.root.findtext(".//title", "")) for page in sample}
    best = _best_kind(sample) if 2 * len(titles) > len(sample) and not is_home(sample) else None
    if best is None or best[1].name != "messages" or 2 * len(best[1].on) <= len(sample):
        return {}
    on = {page: list({box: 0 for kind, box in _signed_boxes(page) if kind == best[0]}) for page in pages}
    boxes = {box: page for page, own in on.items() for box in own[: _PER_PAGE if page in sample else 1]}
    columns = columns_of(boxes, parts_of(boxes))
    return {
        page: Discussion(own, {name: column[own[0]] for name, column in columns.items() if own[0] in column})
        for page, own in on.items()
        if own
    }


def _best_kind(pages: Sequence[Page]) -> tuple[Hashable, FoundChildren] | None:
    """Of the kinds of box that hold messages."""
    kinds: dict[Hashable, dict[Element, Page]] = defaultdict(dict)
    for page in pages:
        counts = Counter[Hashable]()
        for kind, box in _signed_boxes(page, MOST_WRITERS):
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
    return [(box.tag, name) for name in lasting_classes(box)] or [tuple(each.tag for each in below_body(box, 1))]


def _messages_in(boxes: Boxes) -> FoundChildren | None:
    parts = parts_of(boxes)
    columns = columns_of(boxes, parts)
    texts = {box: text for box, text in columns["text"].items() if not is_masked(text.text)}
    name = _name(boxes, bool(columns["date"]))
    writers = {offer.text for offer in columns["author"].values()}
    may_be_one = len(boxes) <= 2 or (name != "messages" and bool(columns["date"]))  # all may be `Anonymous`
    if not (name and len(writers) > (not may_be_one) and _are_prose(texts, bool(columns["date"]), name)):
        return None
    if _are_elsewhere_too(texts, boxes) or are_entries(boxes, parts, columns, are_named=name != "messages"):
        return None
    if name != "reviews":  # another's title repeats the thread's, or is the writer's rank
        del columns["title"]
    on, replies = defaultdict(list), []
    depths = {box: len(below_body(box)) for box in texts}
    said = {box: {field: column[box].text for field, column in columns.items() if box in column} for box in texts}
    copies = {
        box for page in set(boxes.values()) for box in shown_again({b: said[b] for b in said if boxes[b] is page})
    }
    for box in (box for box in texts if box not in copies):
        on[boxes[box]].append(said[box])
        if any(depth < depths[box] and boxes[other] is boxes[box] for other, depth in depths.items()):
            replies.append(on[boxes[box]][-1])
    return FoundChildren(name, on, replies)


def _are_prose(texts: MessageField, are_dated: bool, name: str) -> bool:
    """Without a date, or a name for what they are, a writer beside a few words may be anything."""
    sizes = [len(offer.text.encode(errors="replace")) for offer in texts.values()]
    labelled = sum(bool(LABEL.match(offer.text)) for offer in texts.values())
    shortest = _SHORTEST * (3 if not are_dated else 2 if name == "messages" else 1)
    return len({offer.text for offer in texts.values()}) > 1 and median(sizes) >= shortest and 2 * labelled < len(texts)


def _worth(shown: FoundChildren) -> int:
    return sum(min(len(str(each["text"])), LINE) + 20 * len(each) for found in shown.on.values() for each in found)


def _name(boxes: Boxes, are_dated: bool) -> str:
    """By most of the boxes: a post's own byline may be built like them."""
    [(kind, count)] = Counter(discussion_of(box, page) for box, page in boxes.items()).most_common(1)
    return f"{kind}s" if kind and 2 * count > len(boxes) else "messages" * are_dated


def _are_elsewhere_too(column: MessageField, boxes: Boxes) -> bool:
    """As the site's latest comments are, or its testimonials."""
    subjects = defaultdict(set)
    for box, offer in column.items():
        subjects[offer.text].add(boxes[box].root.findtext(".//title"))
    shared = sum(len(subjects[offer.text]) > max(1, len(set(boxes.values())) / 3) for offer in column.values())
    return 2 * shared > len(column)
