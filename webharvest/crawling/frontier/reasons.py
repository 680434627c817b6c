"""With cookies or credentials, any link may act for the user. So a link is followed only for a reason.

The reasons are that it looks like a record's page, or like a list that leads to one. Most rest on a link's slot: the
links of one shape in one place of the site's pages. A list names its entries, and a command says the same of them all.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import unquote

from rapidfuzz.distance import Prefix

from webharvest.crawling.fetching.shapes import NAME, NUMBER, PAGE_NUMBER, is_variable, shape_of, unpaged
from webharvest.crawling.fetching.urls import origin_of
from webharvest.crawling.navigation.pagers import is_pager_link
from webharvest.document.page import Element
from webharvest.document.roles import wording
from webharvest.document.text import HEADINGS, one_line
from webharvest.document.vocabulary import names
from webharvest.redaction import without_stand_ins

_SAMPLE = 20  # links of a slot, by which it is judged
_MAX_WAITING = 2000  # links in a slot that has no reason yet
_DISTINCT = 0.8  # the share of a list's entries that have a name of their own
_MAX_DEPTH = 32

_SCRIPTED = ("data-method", "data-turbo-method", "data-confirm", "data-turbo-confirm", "hx-post", "hx-delete")
_LETTERS = re.compile(r"[^\W\d_]+")
_ITEMS = ("a", "article", "body", "html", "li", "tr")  # whose classes differ from one to the next


@dataclass
class _Slot:
    shape: str
    is_in_frame: bool
    is_heading: bool
    texts: dict[str, str] = field(default_factory=dict)
    sightings: set[frozenset[str]] = field(default_factory=set)
    """The sets of links that it has held, up to the second."""
    pages: int = 0
    is_on_records_only: bool = True
    is_open: bool = False
    waiting: dict[str, None] = field(default_factory=dict)

    @property
    def is_fixed(self) -> bool:
        return self.pages > 1 and len(self.sightings) == 1

    @property
    def names_its_links(self) -> bool:
        """Unlike "Delete", "Like" and "Unlike", "12 votes" or "Reply to Ann"."""
        said = [" ".join(_LETTERS.findall(text.lower())) for text in self.texts.values() if text]
        if len(said) < 2 or len(set(said)) < _DISTINCT * len(said):
            return False
        if self.is_heading:
            return True
        start, end = _shared_start(said), _shared_start([text[::-1] for text in said])
        return " " not in start + end and (start.isascii() or len(start) < 2)


class Reasons:
    def __init__(self, start_urls: Collection[str], example_urls: Collection[str]) -> None:
        self._slots: dict[tuple[int, str], _Slot] = {}
        self._records: set[str] = set()
        self._record_shapes: set[str] = set()
        self._parents: set[str] = set()
        named = {*start_urls, *example_urls}
        self._words = {word for url in named for word in _LETTERS.findall(shape_of(url).lower())}
        # The site's frame is known by standing on two pages.
        self._pages_awaited = min(len(named), 2)
        for url in example_urls:
            self.record_at(url)

    @property
    def waiting(self) -> Iterator[str]:
        """The links that have had no reason so far."""
        return (url for slot in self._slots.values() for url in slot.waiting)

    def record_at(self, url: str) -> None:
        if len(self._records) < _MAX_WAITING:
            self._records.add(url)
            self._add_parents(url)
        self._record_shapes.add(shape_of(url))

    def followed(self, page: str, links: Iterable[tuple[str, Element]]) -> list[str]:
        """Those of a page's links that have a reason, and those of earlier pages that now have one."""
        followed, held = [], defaultdict[tuple[int, str], set[str]](set)
        for url, anchor in links:
            if _is_marked_as_command(anchor):
                continue
            slot = self._slot(key := (_place(anchor), shape_of(url)), anchor)
            held[key].add(url)
            if (len(slot.texts) < _SAMPLE or url in slot.texts) and not slot.texts.get(url):
                slot.texts[url] = _text(anchor)
            if self._has_own_reason(page, url, anchor, slot):
                followed.append(url)
            elif len(slot.waiting) < _MAX_WAITING or not slot.pages or slot.is_open:
                slot.waiting[url] = None
        for key, urls in held.items():
            slot = self._slots[key]
            slot.pages += 1
            slot.is_on_records_only &= shape_of(page) in self._record_shapes
            if len(slot.sightings) < 2:
                slot.sightings.add(frozenset(urls))
        self._pages_awaited -= 1
        for key in self._slots if self._pages_awaited == 0 else held:
            followed += self._released(self._slots[key])
        return followed

    def _slot(self, key: tuple[int, str], anchor: Element) -> _Slot:
        if key not in self._slots:
            self._slots[key] = _Slot(key[1], _is_in_frame(anchor), _is_heading(anchor))
        return self._slots[key]

    def _released(self, slot: _Slot) -> list[str]:
        slot.is_open = slot.is_open or self._is_list(slot)
        if not slot.is_open:
            return []
        released = [url for url in slot.waiting if not _is_command(url)]
        slot.waiting.clear()
        return released

    def _has_own_reason(self, page: str, url: str, anchor: Element, slot: _Slot) -> bool:
        if anchor.tag in ("frame", "iframe") or url in self._records:  # a browser loads a frame unasked
            return True
        if _is_command(url):
            return False
        if is_pager_link(anchor) or (PAGE_NUMBER.search(url) and unpaged(url) == unpaged(page)):
            return True
        if slot.shape in self._record_shapes:
            return NAME not in slot.shape or (not slot.is_in_frame and _is_named_after(url, _text(anchor)))
        is_breadcrumb = any("crumb" in wording(element) for element in islice(anchor.iterancestors(), 4))
        return is_breadcrumb or unpaged(url) in self._parents or self._reads_as_content(url)

    def _is_list(self, slot: _Slot) -> bool:
        if not self._records.isdisjoint(slot.texts):
            return True
        if len(slot.texts) < 2 or not is_variable(slot.shape.partition("?")[0].rpartition("/")[2] + _query(slot.shape)):
            return False
        if (kinds := _kinds(slot.shape)) and all(map(names("url_content").fullmatch, kinds)):
            return len(set(slot.texts.values())) > 1 or not (
                slot.is_in_frame or slot.is_fixed or self._pages_awaited > 0
            )
        if slot.is_in_frame or slot.is_fixed or self._pages_awaited > 0:
            return False
        if slot.shape in self._record_shapes:
            return True
        # On one record's page, its commands differ from each other as a list's entries do.
        return slot.names_its_links and (slot.pages > 1 or not slot.is_on_records_only)

    def _reads_as_content(self, url: str) -> bool:
        """Whether each word of its URL is one for things to read, as in /blog/archive or /forum.php?id=3."""
        target = unquote(without_stand_ins(url)[len(origin_of(url)) :]).lower()
        if re.search(r"\d/[^\d/]*[^\ds/]/?$", target.partition("?")[0]):  # /topic/5/archive is done to the topic
            return False
        said = set(_LETTERS.findall(target))
        is_content = names("url_content").fullmatch
        return any(map(is_content, said)) and all(
            is_content(word) or names("url_naming").fullmatch(word) or word in self._words for word in said
        )

    def _add_parents(self, url: str) -> None:
        origin = origin_of(url)
        path = url[len(origin) :].partition("?")[0].rstrip("/")
        while path:
            path = path.rpartition("/")[0]
            self._parents.add(origin + path)


def _is_marked_as_command(anchor: Element) -> bool:
    return any(name in anchor.attrib for name in _SCRIPTED) or "confirm(" in anchor.get("onclick", "")


def _is_command(url: str) -> bool:
    """A last guard, for a command that is dressed as a list's entry. A link gains no reason by passing it."""
    return any(map(names("url_command").fullmatch, re.split("[/?&=.]", url[len(origin_of(url)) :])))


def _is_in_frame(anchor: Element) -> bool:
    """Whether it is in a menu or a toolbar. A page's content may have headers and footers of its own."""
    around = [element for element in islice(anchor.iterancestors(), _MAX_DEPTH) if element.tag not in ("body", "html")]
    content = next((index for index, element in enumerate(around) if element.tag in ("article", "main")), None)
    if content is None and any(element.tag in ("header", "footer") for element in around):
        return True
    return any(
        names("controls").search(f"{wording(element)} {element.get('role', '')}") for element in around[:content]
    )


def _is_heading(anchor: Element) -> bool:
    return any(element.tag in HEADINGS for element in (*islice(anchor.iterancestors(), 2), *islice(anchor.iter(), 20)))


def _is_named_after(url: str, text: str) -> bool:
    """Whether its last segment is made from a title of several words."""
    slug = _LETTERS.findall(unquote(url).lower().rstrip("/").rpartition("/")[2])
    return len(set(slug) & set(_LETTERS.findall(text.lower()))) > 2


def _place(anchor: Element) -> int:
    steps = (
        (element.tag, "" if element.tag in _ITEMS else re.sub(r"\d+| .*", "", element.get("class", "").strip()))
        for element in islice(anchor.iterancestors(), _MAX_DEPTH)
    )
    return hash(tuple(steps))


def _text(anchor: Element) -> str:
    text = one_line(" ".join(map(str, islice(anchor.itertext(), 20))))
    return (text or next((image.get("alt", "") for image in anchor.iter("img")), ""))[:200]


def _shared_start(texts: list[str]) -> str:
    return min(texts)[: Prefix.similarity(min(texts), max(texts))]


def _query(shape: str) -> str:
    return shape.partition("?")[2]


def _kinds(shape: str) -> list[str]:
    """The words of a shape that say what its pages are."""
    said = _LETTERS.findall(shape.replace(NUMBER, ""))
    return [word for word in said if not names("url_naming").fullmatch(word)]
