"""Dates and times. A text without a year, a month and a day is a date only if it counts back from now."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from webharvest.document.vocabulary import words
from webharvest.values.cldr import month_number
from webharvest.values.convention import DATE_ORDERS, Convention
from webharvest.values.locale import Locale
from webharvest.values.numbers import MAX_LENGTH, plain
from webharvest.values.relative import find_ago
from webharvest.values.times import find_clock, read_clock

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?[º°]|\.)?"
_NAME = r"(?:ב(?=.{3}))?(?P<name>(?:[ก-๛]{1,2}\.)?[^\W\d_][^\s\d.,/-]{0,15}|(?:\w+ )?\w+ ال\w+)\.?"
_YEAR = r"(?P<year>\d{4})"
_ELIDED_YEAR = r"'?(?P<year>\d{4}|(?<=')\d\d)"
_YEAR_WORD = r"(?:\(e\)ko|e?ko|\.? ?(?:m\.|gada|ж\.|-ж\.,?|թ\.)|[.,])?"
_SHAPES = tuple(
    re.compile(rf"(?<!\d)(?<!\d[./]){shape}(?!\d)", re.IGNORECASE)
    for shape in (
        rf"{_YEAR}(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)",
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)(?: ?[日号號일])?",
        rf"(?P<month>\d\d?) ?[月월] (?P<day>\d\d?), {_YEAR}",
        rf"(?P<day>\d\d?) (?P<month>\d\d?) ?[月월],? {_YEAR}",
        r"(?P<first>\d\d?)(?P<mark>[-/.]| /) ?(?P<second>\d\d?)(?P=mark) ?(?P<third>\d{4}|\d\d)(?![-/.]\d)",
        rf"(?P<day>\d\d?) (?:tháng|thg) (?P<month>\d\d?),? (?:năm )?{_YEAR}",
        rf"(?<![^\W\d_]){_NAME}[ -]?{_DAY}(?:,? |[,-]){_ELIDED_YEAR}",
        rf"{_DAY}[ /-]?(?:of |de |d['’])?{_NAME},?[ /-]?(?:del? |(?:พ|ค)\.ศ\. )?{_ELIDED_YEAR}",
        rf"(?P<day>\d\d?)(?P<mark>[-/]){_NAME}(?P=mark)(?P<year>\d\d)",
        # As Unix prints it.
        rf"(?<![^\W\d_]){_NAME} (?P<day>\d\d?) (?P<clock>\d\d:\d\d:\d\d) (?:[A-Z+\d-]{{3,5}} )?{_YEAR}\b",
        rf"{_YEAR}{_YEAR_WORD}[ /-]{_NAME},?[ /-](?P<day>\d\d?)",
        rf"{_YEAR}{_YEAR_WORD} {_DAY}[ -]{_NAME}",
        # A calendar's leaf, which sets the day apart in an element of its own.
        rf"^(?P<day>\d\d?)\s*{_YEAR}[-/.年](?P<month>\d\d?)月?$",
        rf"^{_YEAR}[-/.](?P<month>\d\d)\s+(?P<day>\d\d?)$",
    )
)
_ANYWHERE = Locale()
_BUDDHIST_ERA = 543
_COMPACT = re.compile(rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)")
_NOON = re.compile(r"(?<=^, )noon\b")
_DOTTED_TIME = re.compile(r"[0-2]?\d\.[0-5]\d\.[0-5]\d")
_TIMESTAMP = re.compile(r"(1\d{9})(?:\d{3})?")
_RANGE_START = re.compile(r"\d(?:st|nd|rd|th|\.)? ?(?:[-–—&]|to|and|bis|au|al) ?$")


class Dated(NamedTuple):
    """A date as it is written."""

    start: int
    end: int
    readings: dict[str, date]
    """The day under each order that it can be read in; under "" if it needs none."""
    usual_order: str = ""
    """What its own form suggests."""
    clock: int = 0
    """Where its time of day starts, if that stands between its day and its year."""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    def read(self, convention: Convention, locale: Locale) -> date | None:
        """The column's convention binds; the page's usual order only settles what the text leaves open."""
        if convention.date_order and "" not in self.readings:
            return self.readings.get(convention.date_order)
        if self.is_ambiguous:
            return self.readings.get(locale.date_order or self.usual_order)
        return next(iter(self.readings.values()))


def dates_in(text: str, language: str = "") -> Iterator[tuple[int, int, frozenset[date]]]:
    """The start and end of each date in the text, and every day that it could mean."""
    dates = _dates(plain(text), language) if any(map(str.isdigit, text)) else ()
    return ((found.start, found.end, frozenset(found.readings.values())) for found in dates)


def find_date(text: str, language: str) -> Dated | None:
    """The one date that the text gives. A range, or two different dates, give none."""
    if len(text) > MAX_LENGTH:
        return None
    text = plain(text)
    if (compact := _COMPACT.fullmatch(text)) and (readings := _readings(compact, language)):
        return Dated(0, len(text), readings)
    found = _dates(text, language)
    found[1:] = [other for other in found[1:] if not _DOTTED_TIME.fullmatch(text, other.start, other.end)]
    if not found or any(other.readings != found[0].readings for other in found):
        return None
    return None if _RANGE_START.search(_without_clock(text[: found[0].start])) else found[0]


def without_revision(text: str) -> str:
    """Of `4 May (updated 9 May)`, the part that is not about the change. A text with no other date stays whole."""
    change = words("updated").search(text) if len(text) <= MAX_LENGTH else None
    if change is None or len(re.findall(r"\d{4}", text)) < 2:
        return text
    first = words("date").search(text, change.end())
    parts = (text[: change.start()], text[first.start() :] if first else "")
    return next((part for part in parts if re.search(r"\d", part)), text)


def find_time(text: str, dated: Dated, locale: Locale = _ANYWHERE) -> time | None:
    """The time of day beside a date, with its offset if the text gives one."""
    clock = _clock(text, dated)
    return read_clock(clock, locale) if clock else None


def read_date(text: str, convention: Convention, locale: Locale) -> date | None:
    if moment := _timestamp(text):
        return moment.date()
    if dated := find_date(text, locale.language):
        return dated.read(convention, locale)
    ago = find_ago(text, locale)
    return ago.moment.date() if ago and ago.moment else None


def read_datetime(text: str, convention: Convention, locale: Locale) -> datetime | None:
    """A date with no time of day stands for its start."""
    if moment := _timestamp(text):
        return moment
    dated = find_date(text, locale.language)
    if dated is None:
        ago = find_ago(text, locale)
        return ago.moment if ago else None
    if (day := dated.read(convention, locale)) is None:
        return None
    clock = find_time(text, dated, locale) if _clock(text, dated) else time()
    return None if clock is None else datetime.combine(day, clock)


def _dates(text: str, language: str) -> list[Dated]:
    found: list[Dated] = []
    for shape in _SHAPES:
        for match in shape.finditer(text):
            if readings := _readings(match, language):
                # Nobody who puts the month first writes 03.04.2024.
                order = "DMY" if match.groupdict().get("mark") == "." else ""
                clock = match.start("clock") if "clock" in shape.groupindex else 0
                found.append(Dated(*match.span(), readings, order, clock))
        if found and found[0].end - found[0].start == len(text):
            break
        text = _blanked(text, found)
    return sorted(found, key=lambda dated: dated.start)


def _blanked(text: str, found: list[Dated]) -> str:
    """So that no later shape takes a part of a date for a part of another."""
    if not found:
        return text
    characters = list(text)
    for dated in found:
        characters[dated.start : dated.end] = "|" * (dated.end - dated.start)
    return "".join(characters)


def _readings(match: re.Match[str], language: str) -> dict[str, date]:
    parts = match.groupdict()
    if language == "th" and int(parts.get("year", 0)) > 2200:
        parts["year"] = str(int(parts["year"]) - _BUDDHIST_ERA)
    if "first" in parts:
        written = (parts["first"], parts["second"], parts["third"])
        orders = {order: dict(zip(order, written, strict=True)) for order in DATE_ORDERS}
        days = {order: _day(each["Y"], int(each["M"]), each["D"]) for order, each in orders.items()}
    elif _year(parts["year"]):
        month = month_number(parts["name"], language) if "name" in parts else int(parts["month"])
        days = {"": _day(parts["year"], month or 0, parts["day"])}
    else:
        days = {}
    return {order: day for order, day in days.items() if day}


def _day(year: str, month: int, day: str) -> date | None:
    with suppress(ValueError):
        return date(_year(year), month, int(day))
    return None


def _year(digits: str) -> int:
    """0 for a year of another calendar, and for two digits that could be in either century."""
    year = int(digits)
    if len(digits) == 2:
        return 2000 + year if year < 45 else 1900 + year if year >= 69 else 0
    return year if 1500 <= year < 2200 else 0


def _timestamp(text: str) -> datetime | None:
    match = _TIMESTAMP.fullmatch(text)
    return datetime.fromtimestamp(int(match[1]), UTC) if match else None


def _clock(text: str, dated: Dated) -> re.Match[str] | None:
    text = plain(text)
    return find_clock(_NOON.sub("12:00", text[dated.clock or dated.end :])) or find_clock(text[: dated.start])


def _without_clock(text: str) -> str:
    clock = find_clock(text)
    return text if clock is None else f"{text[: clock.start()]}|{text[clock.end() :]}"
