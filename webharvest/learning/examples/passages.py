"""Where a long text stands on its page. Only letters and digits count, so spacing, case and quotes may differ."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

from lxml import etree

from webharvest.document.page import Element
from webharvest.document.text import BLOCKS, UNSHOWN, one_line

ELLIPSIS = re.compile(r"\s+(?:…+|\.{3}|\[…\]|\[\.{3}\])\s+|(?<=[^\x00-\u2e7f])…+(?=\S)")

_NOT_LETTERS = re.compile(r"[\W_]+")
_EDGE = 40  # letters by which a text that was typed whole is found
_MAX_OCCURRENCES = 20


class Interval(NamedTuple):
    """A part of a region's letters."""

    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def covers(self, other: "Interval") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Interval") -> bool:
        return self.start < other.end and other.start < self.end


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())


def abridged(text: str, longest: int, quoted: int) -> str:
    """On one line, and if that is too long, as "its start … its end". Cut between words, where it has spaces."""
    if len(text := one_line(text)) <= longest:
        return text
    start, end = text[:quoted], text[-quoted:]
    start = start[:cut] if (cut := start.rfind(" ")) > quoted / 2 else start
    end = end[cut:] if 0 <= (cut := end.find(" ")) < quoted / 2 else end
    return f"{start.strip()} … {end.strip()}"


class Letters:
    """The letters that some elements show, run together, and the interval that each element in them covers."""

    def __init__(self, elements: Iterable[Element]) -> None:
        self.intervals: dict[Element, Interval] = {}
        """An element comes after those inside it."""
        starts: list[int] = []
        pieces, size = [], 0
        for top in elements:
            walk = etree.iterwalk(top, events=("start", "end"))
            for event, element in walk:
                if event == "end":
                    self.intervals[element] = Interval(starts.pop(), size)
                    text = None if element is top else element.tail
                else:
                    starts.append(size)
                    text = None if element.tag in UNSHOWN else element.text
                    if element.tag in UNSHOWN:
                        walk.skip_subtree()
                if text and not text.isspace():
                    pieces.append(letters(text))
                    size += len(pieces[-1])
        self.text = "".join(pieces)

    def interval(self, element: Element) -> Interval:
        return self.intervals.get(element, Interval(0, 0))

    def of(self, element: Element) -> str:
        return self.text[slice(*self.interval(element))]

    def around(self, interval: Interval) -> list[Element]:
        """The elements that hold all of an interval, from the innermost outward."""
        return [element for element, own in self.intervals.items() if own.covers(interval)]


@dataclass(frozen=True)
class Quotation:
    """The letters of a long text as the user gave it."""

    opening: str
    closing: str
    whole: str = ""
    """Empty if the middle was left out."""

    @classmethod
    def readings(cls, typed: str) -> list[Self]:
        """An ellipsis may be the user's or the page's own."""
        whole = letters(typed)
        edge = min(_EDGE, len(whole) // 2)
        entire = cls(whole[:edge], whole[len(whole) - edge :], whole)
        parts = [part for part in map(letters, ELLIPSIS.split(typed)) if part]
        return [cls(parts[0], parts[-1]), entire] if len(parts) > 1 else [entire] if edge else []

    def within(self, text: str) -> Interval | None:
        """From the first opening to the last closing."""
        start, last = text.find(self.opening), text.rfind(self.closing)
        return Interval(start, last + len(self.closing)) if 0 <= start <= last - len(self.opening) else None


class Passage(NamedTuple):
    """A quotation, found."""

    quotation: Quotation
    interval: Interval

    def includes(self, element: Element, shown: Letters) -> bool | None:
        """Whether the user's text takes in the element; None in the middle that was left out."""
        own, (start, end) = shown.interval(element), self.interval
        if not own.overlaps(self.interval):
            return False
        quotation = self.quotation
        edges = Interval(start, start + len(quotation.opening)), Interval(end - len(quotation.closing), end)
        if any(map(own.overlaps, edges)):
            return True
        if not quotation.whole:
            return None
        text = shown.of(element)
        return any(text[at : at + _EDGE] in quotation.whole for at in (0, max(len(text) - _EDGE, 0) // 2))


def find_passage(typed: str, shown: Letters) -> Passage | None:
    readings = Quotation.readings(typed)
    if readings and readings[-1].whole in shown.text:
        readings = readings[-1:]
    return next(filter(None, (_best_passage(quotation, shown) for quotation in readings)), None)


def _best_passage(quotation: Quotation, shown: Letters) -> Passage | None:
    """Teasers and pull quotes repeat an opening or a closing: prefer whole paragraphs, then the closest container."""
    starts = _occurrences(quotation.opening, shown.text)
    ends = [at + len(quotation.closing) for at in _occurrences(quotation.closing, shown.text)]
    shortest = max(len(quotation.opening) + len(quotation.closing), len(quotation.whole) * 9 // 10)
    intervals = [Interval(start, end) for start in starts for end in ends if end - start >= shortest]
    breaks = {
        at for element, own in shown.intervals.items() if element.tag in BLOCKS or element.tag == "br" for at in own
    }

    def merit(interval: Interval) -> tuple[int, int, int]:
        containers = [element for element in shown.around(interval) if element.tag in BLOCKS - {"p"}]
        return len(breaks.intersection(interval)), len(containers), interval.size

    return Passage(quotation, max(intervals, key=merit)) if intervals else None


def _occurrences(part: str, text: str) -> Sequence[int]:
    return [match.start() for match in islice(re.finditer(re.escape(part), text), _MAX_OCCURRENCES)]
