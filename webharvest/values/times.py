"""A time of day, with its zone if the text names one."""

import re
from datetime import time, timedelta, timezone

from webharvest.values import cldr
from webharvest.values.locale import Locale

_CLOCK = re.compile(
    r"(?<![\d:])(?<!\d\.)(?P<hour>\d\d?)(?:"
    r"(?P<mark>[:.]| ?[h时時点點시] ?)(?P<minute>\d\d|\d(?=[分분]))(?!\d)(?: ?min\b| ?[分분])?"
    r"(?:(?:[:.]|(?<=[n分분]) ?)(?P<second>\d\d?)(?!\d)(?:[.,](?P<fraction>\d{1,9}))?(?: s\b|[秒초])?)?"
    r"|(?= ?[AaPp]\.? ?[Mm]\b| Uhr\b)|[时時点點시](?![間间간\d])| h\b(?! \w))"
)
_ZONE = re.compile(
    r" ?(?:Uhr |h )?[(\[]?(?P<name>Z|[A-Z]{2,4}T|UTC|ME[SZ]Z?|MSK|WI[BT]A?)?(?![A-Za-z])"
    r"(?: ?(?P<sign>[-+])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d:]))?"
)
_SAYS_TIME = re.compile(r"\d\.\d\d ?(?:Uhr|uur|[ap]\.?m|h)\b|\b(?:kl|klo|ore|at|um|om)\.? \d", re.IGNORECASE)
_UNIVERSAL = ("Z", "UTC", "GMT")
_GERMAN_ZONES = {"MEZ": "CET", "MESZ": "CEST"}
_ZONES_KNOWN_ABROAD = ("us", "gb", "de", "fi", "pt", "ru", "jp", "kr", "hk", "au", "nz")
_ZONES_OF_SEVERAL = ("CST", "IST")
_PERIOD_REACH = 16  # characters
# The hour around which a part of the day lies.
_PERIODS = {"am": 5.5, "pm": 17.5, "morning": 7, "noon": 12, "afternoon": 15, "evening": 19, "night": 0, "midnight": 0}
_UNSPACED = ("zh", "ja", "ko")


def find_clock(text: str) -> re.Match[str] | None:
    return _CLOCK.search(text)


def clock_length(text: str, locale: Locale) -> int:
    """How much of a text, such as `, at 5:49 p.m. by Ann`, is a time of day that opens it."""
    clock = find_clock(text)
    if clock is None or len(text[: clock.start()].strip(" ,").split()) > 1 or read_clock(clock, locale) is None:
        return 0
    return _period(clock, locale)[1]


def read_clock(clock: re.Match[str], locale: Locale) -> time | None:
    """None if it is no time after all, as 25:61 is, or if it may be a number."""
    text = clock.string
    if clock["mark"] == "." and cldr.time_separator(locale.language) != "." and not _SAYS_TIME.search(text):
        return None
    hour, (period, end) = int(clock["hour"]), _period(clock, locale)
    if period is not None and hour <= 12:
        hour = min(hour % 12, hour % 12 + 12, key=lambda each: min(abs(each - period), 24 - abs(each - period)))
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    try:
        return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), microsecond, _zone(clock, end, locale))
    except ValueError:
        return None


def _period(clock: re.Match[str], locale: Locale) -> tuple[float | None, int]:
    """The part of the day that is named beside the clock, and where the two end."""
    text, (start, end) = clock.string, clock.span()
    periods = {"am": "am", "pm": "pm"}
    for language in (locale.language,) if text.isascii() else (*_UNSPACED, locale.language):
        periods |= cldr.day_periods(language, locale.region)
    after = (
        (text[end:stop], text[stop : stop + 1], stop) for stop in range(min(end + _PERIOD_REACH, len(text)), end, -1)
    )
    before = ((text[at:start], text[at - 1 : at], end) for at in range(max(start - _PERIOD_REACH, 0), start))
    for words, beyond, stop in (*after, *before):
        if (name := periods.get(cldr.folded(words))) and (_is_edge(words, beyond)):
            return _PERIODS[name.rstrip("12")], stop
    return None, end


def _is_edge(words: str, beyond: str) -> bool:
    """Whether the words are not a part of a longer one. Some scripts have no spaces to tell by."""
    return not (beyond.isalpha() and beyond < "\u0e00") or words.endswith(" ")


def _zone(clock: re.Match[str], end: int, locale: Locale) -> timezone | None:
    zone = _ZONE.match(clock.string, end)
    if zone is None:
        return None
    # Without seconds or a zone before it, "10:00-12:00" is a span of time.
    if zone["sign"] and (zone["sign"] == "+" or clock["second"] or zone["name"] or clock.string.startswith("T")):
        offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
        return timezone(-offset if zone["sign"] == "-" else offset)
    name = _GERMAN_ZONES.get(zone["name"], zone["name"])
    if name in _UNIVERSAL:
        return timezone(timedelta())
    home = locale.country or (cldr.likely_country(locale.language) if locale.language != "en" else "")
    countries = (home, *(() if name in _ZONES_OF_SEVERAL else _ZONES_KNOWN_ABROAD)) if name else ()
    return next((timezone(offsets[name]) for offsets in map(cldr.zone_offsets, countries) if name in offsets), None)
