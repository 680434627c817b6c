"""Where a page has its comments or reviews: in a box that is named for them, or under a heading that says so."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, takewhile
from weakref import WeakKeyDictionary

from webharvest.document.page import Element, Page
from webharvest.document.roles import any_named, below_body, heading_of_comments, is_named
from webharvest.document.text import HEADINGS, is_sentence, line_of
from webharvest.document.vocabulary import words
from webharvest.values.dates import dates_in
from webharvest.values.locale import Locale
from webharvest.values.relative import find_ago

REACH = 6  # from a writer's name up to the box
LINE = 80

_KINDS = ("review", "comment")
_HEADING_WORDS = 3  # as in "Ratings and reviews"
_FIRST_PARTS = 200  # elements of a block, among which a message is signed

_headed: WeakKeyDictionary[Page, dict[Element, str]] = WeakKeyDictionary()


def discussion_of(element: Element, page: Page) -> str:
    """`review` or `comment` if it stands among such, else empty."""
    around = list(takewhile(lambda box: next(box.iter("h1"), None) is None, below_body(element, REACH)))
    named = (kind for kind in _KINDS if any_named(around, kind))
    return next(named, "") or next(filter(None, map(headed_blocks(page).get, below_body(element))), "")


def headed_blocks(page: Page) -> Mapping[Element, str]:
    """Each heading of comments or reviews, and the blocks under it. Utility classes leave no other sign."""
    if page not in _headed:
        headings = ((heading, _kind_of(heading, page)) for heading in page.root.iter(*HEADINGS[1:]))
        _headed[page] = {block: kind for heading, kind in headings if kind for block in _under(heading, page)}
    return _headed[page]


def is_dated(element: Element, page: Page) -> bool:
    """Whether its own text is a short line with a date."""
    text = (element.text or "").strip()
    return 0 < len(text) < LINE and bool(any(dates_in(text, page.language)) or find_ago(text, Locale.of(page)))


def _kind_of(heading: Element, page: Page) -> str:
    if heading_of_comments(heading):
        return "comment"
    text = line_of(heading)
    kind = next((kind for kind in _KINDS if words(kind).search(text)), "")
    if not kind or len(re.findall(r"[^\W\d_]+", text)) > _HEADING_WORDS or heading.find(".//a[@href]") is not None:
        return ""
    return "" if page.root.findtext("head/title", "").strip().startswith(text) else kind


def _under(heading: Element, page: Page) -> list[Element]:
    """An article may have a chapter on its subject's reviews, so most headings count only with signed messages."""
    if heading_of_comments(heading) and (blocks := list(_section(heading, heading))):
        return [heading, *blocks]
    # The heading may share a bar with a button or a mean rating.
    for top in takewhile(lambda box: _is_bar(box, heading), below_body(heading, 2)):
        if blocks := [block for block in _section(top, heading) if _has_message(block, page)]:
            return [heading, *blocks]
    return []


def _is_bar(box: Element, heading: Element) -> bool:
    return next(box.iter(*HEADINGS)) is heading and len(line_of(box)) < 2 * LINE


def _section(top: Element, heading: Element) -> Iterator[Element]:
    """What follows, up to the next heading like this one. A writer's name may have its rank, but looks different."""
    for block in top.itersiblings("*"):
        peers = islice(block.iter(*HEADINGS[: HEADINGS.index(heading.tag) + 1]), 1)
        is_next = any(peer is block or peer.get("class") == heading.get("class") for peer in peers)
        if is_next or next(block.iter("h1", "main"), None) is not None:
            break
        yield block


def _has_message(block: Element, page: Page) -> bool:
    parts = [] if block.tag == "p" else list(islice(block.iter(), _FIRST_PARTS))
    signs = {part for part in parts if is_dated(part, page) or is_named(part, "author")}
    texts = (text for part in parts for text in (None if part in signs else part.text, part.tail) if text)
    return bool(signs) and any(map(is_sentence, texts))
