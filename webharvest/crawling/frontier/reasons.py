"""With cookies or credentials, any link may act for the user. So a link is followed only for a reason.

The reasons are that it looks like a record's page, or like a list that leads to one. Most rest on a link's slot: the
links of one shape in one place of the site's pages. A list names its entries, and a command says the same of them all.
But commands can be marked up just like entries. So a list whose URLs have a word that nothing vouches for is followed
only where there is no other way on.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import unquote

from rapidfuzz.distance import Prefix
from rapidfuzz.fuzz import partial_ratio

from webharvest.crawling.fetching.urls import origin_of
from webharvest.crawling.navigation.pagers import is_pager_link
from webharvest.document.page import Element
from webharvest.document.roles import wording
from webharvest.document.text import HEADINGS, one_line, text_of
from webharvest.document.vocabulary import names
from webharvest.learning.markup.regions import common_ancestor
from webharvest.redaction import without_stand_ins
from webharvest.rules.subpages import ending_beyond
from webharvest.shapes import NAME, NUMBER, PAGE_NUMBER, is_variable, shape_of, unpaged

_SAMPLE = 20  # links of a slot, by which it is judged
_MAX_WAITING = 2000  # links in a slot that has no reason yet
_DISTINCT = 0.8  # the share of a list's entries that have a name of their own
_ALIKE = 60  # per cent, for a slug and its title
_MAX_DEPTH = 32

_SCRIPTED = ("data-method", "data-turbo-method", "data-confirm", "data-turbo-confirm", "hx-post", "hx-delete")
_LETTERS = re.compile(r"[^\W\d_]+")
_ITEMS = ("a", "article", "body", "html", "li", "tr")  # whose classes differ from one to the next


@dataclass
class _LinkSlot:
    shape: str
    is_in_frame: bool
    is_heading: bool
    is_in_content: bool
    texts: dict[str, str] = field(default_factory=dict)
    sightings: set[frozenset[str]] = field(default_factory=set)
    """The sets of links that it has held, up to the second."""
    pages: int = 0
    is_on_records_only: bool = True
    is_single: bool = True
    """Whether it has held one link on each page."""
    is_open: bool = False
    is_only_way: bool = False
    """Whether it was the main content of a page that had no list with a better reason."""
    is_twin: bool = False
    """Whether it names the entries of a likelier list beside it, and so is about them."""
    waiting: dict[str, None] = field(default_factory=dict)

    @property
    def is_fixed(self) -> bool:
        return self.pages > 1 and len(self.sightings) == 1

    @property
    def groups_records(self) -> bool:
        """Whether it is a field whose value several records share, such as their author. A command is one's own."""
        return self.is_on_records_only and self.is_single and self.pages > len(self.texts) < _SAMPLE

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
        self._slots: dict[tuple[int, str], _LinkSlot] = {}
        self._records: set[str] = set()
        self._record_shapes: set[str] = set()
        self._parents: set[str] = set()
        self._crumb_shapes: set[str] = set()
        self._shapes_on_records: set[str] = set()
        self._start_urls = frozenset(start_urls)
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
        reasoned, held = [], defaultdict[tuple[int, str], dict[str, Element]](dict)
        for url, anchor in links:
            if is_marked_as_command(anchor):
                continue
            slot = self._slot(key := (_place(anchor), shape_of(url)), anchor)
            held[key][url] = anchor
            if shape_of(page) in self._record_shapes:
                self._shapes_on_records.add(slot.shape)
            if (len(slot.texts) < _SAMPLE or url in slot.texts) and not slot.texts.get(url):
                slot.texts[url] = _text(anchor)
            if self._has_own_reason(page, url, anchor, slot):
                reasoned.append((url, slot))
            elif len(slot.waiting) < _MAX_WAITING or not slot.pages or slot.is_open:
                slot.waiting[url] = None
        for key, urls in held.items():
            slot = self._slots[key]
            slot.pages += 1
            slot.is_single &= len(urls) == 1
            slot.is_on_records_only &= shape_of(page) in self._record_shapes
            if len(slot.sightings) < 2:
                slot.sightings.add(frozenset(urls))
        self._pages_awaited -= 1
        self._compare(page, held)
        followed = [url for url, slot in reasoned if not slot.is_twin]
        for key in self._slots if self._pages_awaited == 0 else held:
            followed += self._released(self._slots[key])
        return followed

    def last_resort(self) -> list[str]:
        """For a crawl that has run out of links, and has found no list of records."""
        if any(slot.shape in self._record_shapes and len(slot.texts) > 1 for slot in self._slots.values()):
            return []
        ways = [slot for slot in self._slots.values() if slot.is_only_way and self._looks_like_list(slot)]
        for slot in ways:
            slot.is_open = True
        return [url for slot in ways for url in self._released(slot)]

    def _compare(self, page: str, held: Mapping[tuple[int, str], Mapping[str, Element]]) -> None:
        """The lists of one page."""

        def likelihood(key: tuple[int, str]) -> tuple[int, ...]:
            slot = self._slots[key]
            is_known = slot.shape in self._record_shapes
            return is_known, self._is_vouched_for(slot), slot.is_heading, slot.is_in_content, len(slot.texts)

        lists = {k: s for k in held if _is_variable(s := self._slots[k]) and not s.is_in_frame and s.names_its_links}
        order = sorted(lists, key=likelihood, reverse=True)
        ranked = [lists[key] for key in order]
        if order and (page in self._start_urls or _outweighs_prose(held[order[0]].values())):
            ranked[0].is_only_way = True
        for slot in ranked[1:]:
            shared = set(slot.texts.values()) & set(ranked[0].texts.values())
            is_other = slot.shape != ranked[0].shape and slot.shape not in self._record_shapes
            slot.is_twin |= is_other and 2 * len(shared) > len(slot.texts)

    def _slot(self, key: tuple[int, str], anchor: Element) -> _LinkSlot:
        if key not in self._slots:
            self._slots[key] = _LinkSlot(key[1], _is_in_frame(anchor), _is_heading(anchor), _is_in_content(anchor))
        return self._slots[key]

    def _released(self, slot: _LinkSlot) -> list[str]:
        slot.is_open = slot.is_open or self._is_list(slot)
        if not slot.is_open:
            return []
        released = [url for url in slot.waiting if not _is_command(url)]
        slot.waiting.clear()
        return released

    def _has_own_reason(self, page: str, url: str, anchor: Element, slot: _LinkSlot) -> bool:
        if anchor.tag in ("frame", "iframe") or url in self._records:  # a browser loads a frame unasked
            return True
        if _is_command(url):
            return False
        if is_pager_link(anchor) or (PAGE_NUMBER.search(url) and unpaged(url) == unpaged(page)):
            return True
        if shape_of(page) in self._record_shapes and children_ending(page, url):
            return True
        if slot.shape in self._record_shapes:
            return NAME not in slot.shape or (not slot.is_in_frame and _is_named_after(url, _text(anchor)))
        is_breadcrumb = any("crumb" in wording(element) for element in islice(anchor.iterancestors(), 4))
        if is_breadcrumb or unpaged(url) in self._parents:
            self._crumb_shapes.add(slot.shape)
            return True
        return self._reads_as_content(url)

    def _is_list(self, slot: _LinkSlot) -> bool:
        if not self._records.isdisjoint(slot.texts):
            return True
        if not _is_variable(slot) or slot.is_twin:
            return False
        is_content = not (slot.is_in_frame or slot.is_fixed or self._pages_awaited > 0)
        if _says_content(slot.shape):
            return len(set(slot.texts.values())) > 1 or is_content
        if slot.shape in self._record_shapes:
            return is_content
        # With no record known, a page's main list is all that there is to go by.
        is_wanted = self._is_vouched_for(slot) or (slot.is_only_way and not self._record_shapes)
        return is_wanted and self._looks_like_list(slot)

    def _looks_like_list(self, slot: _LinkSlot) -> bool:
        if slot.is_in_frame or slot.is_fixed or slot.is_twin or self._pages_awaited > 0:
            return False
        # On one record's page, its commands differ from each other as a list's entries do.
        return slot.names_its_links and (slot.pages > 1 or not slot.is_on_records_only)

    def _is_vouched_for(self, slot: _LinkSlot) -> bool:
        """By more than its markup. Pages are named for their readers, as in /garden, while commands take numbers."""
        kinds = _kinds(slot.shape)
        if slot.groups_records:
            return True
        if kinds and (slot.shape in self._crumb_shapes or _says_content(slot.shape) or self._words.issuperset(kinds)):
            return True
        is_named = all(_is_slug_of(url, text) for url, text in slot.texts.items() if text)
        return is_named and (not kinds or slot.shape in self._shapes_on_records)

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


def children_ending(record: str, url: str) -> str:
    """The ending of a subpage that says no more than that it has the record's reviews or comments; else empty."""
    ending = ending_beyond(url, record)
    said = set(_LETTERS.findall(ending.lower()))
    theirs = set(filter(names("comments", "replies").fullmatch, said))
    is_plain = all(map(names("url_listing", "url_naming").fullmatch, said - theirs))
    return ending if theirs and is_plain and not _is_command(url) else ""


def is_marked_as_command(anchor: Element) -> bool:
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


def _outweighs_prose(anchors: Collection[Element]) -> bool:
    """Whether their list says more than any paragraph beside it, as it does not on a record's page."""
    box = common_ancestor(list(anchors))
    paragraphs = (each for each in box.getroottree().iter("p") if box not in each.iterancestors())
    return len(text_of(box)) >= max((len(text_of(each)) for each in paragraphs if not _is_in_frame(each)), default=0)


def _is_in_content(anchor: Element) -> bool:
    return next(anchor.iterancestors("article", "main"), None) is not None


def _is_variable(slot: _LinkSlot) -> bool:
    """Whether its links differ in their ends, unlike /topic/5/watch and /topic/6/watch."""
    path, _, query = slot.shape.partition("?")
    return len(slot.texts) > 1 and is_variable(path.rpartition("/")[2] + query)


def _says_content(shape: str) -> bool:
    return bool(kinds := _kinds(shape)) and all(map(names("url_content").fullmatch, kinds))


def _is_slug_of(url: str, text: str) -> bool:
    slug = unquote(without_stand_ins(url)).lower().rstrip("/").rpartition("/")[2].rpartition("=")[2].partition(".")[0]
    return partial_ratio(" ".join(_LETTERS.findall(slug)), " ".join(_LETTERS.findall(text.lower()))) >= _ALIKE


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


def _kinds(shape: str) -> list[str]:
    """The words of a shape that say what its pages are."""
    said = _LETTERS.findall(shape.replace(NUMBER, ""))
    return [word for word in said if not names("url_naming").fullmatch(word)]
