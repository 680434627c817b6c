"""The list that a pager belongs to: whether an answer goes on with it, and the page that a mere part of it makes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from lxml import etree

from webharvest.crawling.navigation.endless import address_in
from webharvest.crawling.navigation.fingerprints import fingerprint
from webharvest.crawling.navigation.pagers import next_control
from webharvest.crawling.navigation.turning import with_next_number
from webharvest.document.page import Element, Page
from webharvest.document.roles import is_boilerplate
from webharvest.document.text import UNSHOWN, parse_fragment
from webharvest.document.vocabulary import names
from webharvest.rules.sources import without_escapes

_WHOLE_PAGE = re.compile(r"<(?:!doctype|html|head|body)\b", re.IGNORECASE)
_HAS_MORE = re.compile(r"has_?(?:more|next)\w*|more", re.IGNORECASE)
_NEXT = re.compile(r"next\w*|cursor|after", re.IGNORECASE)
_MAX_DEPTH = 8
_OPEN_LISTS = 200


@dataclass
class ListPage:
    """As text, since it may wait long to be turned."""

    url: str
    html: str
    encoding: str
    seen: set[int] = field(default_factory=set)
    """The entries of the list's earlier pages."""
    is_new_address: bool = False


class OpenLists:
    """The latest pages that wait to be turned, by name. Any other is fetched again."""

    def __init__(self) -> None:
        self._pages: dict[str, ListPage] = {}

    def keep(self, name: str, page: ListPage) -> None:
        self._pages.setdefault(name, page)
        if len(self._pages) > _OPEN_LISTS:
            del self._pages[next(iter(self._pages))]

    def take(self, name: str) -> ListPage | None:
        return self._pages.pop(name, None)


class Build(NamedTuple):
    tag: str
    name: str

    @classmethod
    def of(cls, element: Element) -> Self:
        first = element.get("class", "").strip().partition(" ")[0]
        return cls(element.tag, re.sub(r"\d+|odd|even|alt", "", first))


class PagedList:
    """The longest run of like siblings, outside the site's frame, that holds neither the pager nor the heading."""

    def __init__(self, page: Page, control: Element | None = None) -> None:
        self._page = page
        self._control = control
        headings = page.root.findall(".//h1")
        landmarks = [control] if control is not None else headings if len(headings) == 1 else []
        around = {box for landmark in landmarks for box in (landmark, *landmark.iterancestors())}
        runs = defaultdict[tuple[Element, Build], list[Element]](list)
        for parent in page.root.iter():
            for child in parent if len(parent) > 1 and parent.tag not in ("head", "select") else ():
                if child not in around and child.tag not in UNSHOWN:
                    runs[parent, Build.of(child)].append(child)
        lists = [run for run in runs.values() if len(run) > 1 and not is_boilerplate(run[0])]
        self.entries = max(lists, key=lambda run: (len(run) - 1) / len(run) * sum(map(_size, run)), default=[])

    def __bool__(self) -> bool:
        return bool(self.entries)

    def fingerprints(self, page: Page | None = None) -> set[int]:
        """Of the entries of this list, here or on another of its pages."""
        build, parent = Build.of(self.entries[0]), self.entries[0].getparent()
        assert parent is not None
        boxes = (box for box in (page or self._page).root.iter(parent.tag) if Build.of(box) == Build.of(parent))
        entries = (entry for box in boxes for entry in box if Build.of(entry) == build and len(entry) >= self._fewest)
        return {hash((fingerprint(" ".join(map(str, entry.itertext())), ()), *_targets(entry))) for entry in entries}

    def whole(self, answer: str) -> str | None:
        """The page as it would be with only the answer's entries, so that its template and its rules fit them.

        The answer is a piece of HTML, or JSON with such a piece. None if it has no entry.
        """
        said: dict[str, Any] = {}
        try:
            data = json.loads(answer)
            answer = "".join(text for key, text in _leaves(data) if isinstance(text, str) and "<" in text)
            said = dict(_leaves(data))
        except (ValueError, RecursionError):
            pass
        build = Build.of(self.entries[0])
        piece = parse_fragment(f"<table>{answer}</table>" if build.tag == "tr" and "<table" not in answer else answer)
        first = next((element for element in piece.iterdescendants(build.tag) if Build.of(element) == build), None)
        if first is None:
            return None
        sent = next_control(Page("piece", etree.tostring(piece, method="html", encoding="unicode")))
        entries = [first, *(sibling for sibling in first.itersiblings() if Build.of(sibling) == build)]
        assert self._control is not None
        root = deepcopy(self._page.root)
        counterparts = dict(zip(self._page.root.iter(), root.iter(), strict=True))
        old, control = [counterparts[entry] for entry in self.entries], counterparts[self._control]
        for entry in entries:
            if sent is None or etree.tostring(sent, with_tail=False) not in etree.tostring(entry):
                old[0].addprevious(entry)
        if sent is not None:
            control.addprevious(deepcopy(sent))
        if sent is not None or not _advance(control, said, len(entries)):
            if control in old[0].iterancestors():
                control.attrib.update({name: "" for name, _ in control.items() if str(name).startswith("data-")})
            else:
                old.append(control)
        for element in old:
            if (parent := element.getparent()) is not None:
                parent.remove(element)
        return etree.tostring(root, method="html", encoding="unicode", doctype="<!doctype html>")

    @property
    def _fewest(self) -> int:
        """Children of an entry. A row that says "no results" has fewer."""
        return min(2, *map(len, self.entries))


def is_whole_page(text: str) -> bool:
    return not text.lstrip().startswith(("{", "[")) and bool(_WHOLE_PAGE.search(text, 0, 4096))


def _advance(control: Element, said: dict[str, Any], entries: int) -> bool:
    """Do to the control what its script would. Returns whether the list may go on."""
    following = [value for key, value in said.items() if _NEXT.fullmatch(key)]
    if any(_HAS_MORE.fullmatch(key) and not value for key, value in said.items()) or (following and not any(following)):
        return False
    told = next((value for value in following if isinstance(value, str) and value), None)
    if address := address_in(control):
        onward = told or with_next_number(without_escapes(address), entries)
        control.text = (control.text or "").replace(address, onward)
    for name, value in ((str(name), str(value)) for name, value in control.items()):
        key = name.removeprefix("data-")
        if told and (key in ("cursor", "after") or (re.match("[/?]|http", told) and re.match("[/?]|http", value))):
            control.set(name, told)
        elif value.isdecimal() and (key in ("offset", "start", "skip") or names("page_number").fullmatch(key)):
            control.set(name, str(int(value) + (1 if names("page_number").fullmatch(key) else entries)))
        elif name in ("onclick", "href") and with_next_number(value, entries) == value:
            control.set(name, re.sub(r"(?<!void\()(?<=\()\d+", lambda number: str(int(number[0]) + 1), value))
        else:
            control.set(name, with_next_number(value, entries))
    return True


def _leaves(data: object, key: str = "", depth: int = 0) -> Iterator[tuple[str, object]]:
    if not isinstance(data, dict | list):
        yield key, data
    elif depth < _MAX_DEPTH:
        for name, value in data.items() if isinstance(data, dict) else ((key, item) for item in data):
            yield from _leaves(value, name, depth + 1)


def _size(element: Element) -> int:
    return sum(len(str(text).strip()) for text in element.itertext())


def _targets(entry: Element) -> Iterator[str]:
    """Entries that are pictures differ in nothing else."""
    return (image.get("src", "") for image in entry.iter("img"))
