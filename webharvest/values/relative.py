"""Times that count back from the moment of fetching: "3 days ago", "yesterday at 14:30"."""

import re
from datetime import datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from webharvest.document.vocabulary import words
from webharvest.values import cldr
from webharvest.values.locale import Locale
from webharvest.values.numbers import plain
from webharvest.values.times import find_clock, read_clock

_LONGEST = 80
_DAY = timedelta(days=1)
_UNITS = {
    "second": timedelta(seconds=1),
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": _DAY,
    "week": 7 * _DAY,
    "month": 30.5 * _DAY,
    "year": 365.25 * _DAY,
}
_VAGUE = ("month", "year")
_NAMED_DAYS = {"day_before_yesterday": 2, "yesterday": 1, "today": 0}
_SLACK = timedelta(minutes=10)  # for a cache on the way


class Ago(NamedTuple):
    """Sites round, up or down, so the moment is known only to lie from `earliest` to `latest`."""

    moment: datetime | None
    """None where the text is too vague to name a day, as "2 months ago" is."""
    earliest: datetime
    latest: datetime


def find_ago(text: str, locale: Locale) -> Ago | None:
    if locale.now is None or len(text) > _LONGEST:
        return None
    text, now = " ".join(plain(text).split()), locale.now.replace(microsecond=0)
    if counted := _counted(text, locale.language):
        count, unit = counted
        # The calendar ends at the year 1.
        moment = now - min(count, 1000 * _UNITS["year"] // _UNITS[unit]) * _UNITS[unit]
        margin = _UNITS[unit] + _SLACK
        return Ago(None if unit in _VAGUE else moment, moment - margin, min(moment + margin, now))
    if words("just_now").search(text):
        return Ago(now, now - _SLACK, now)
    days = next((days for key, days in _NAMED_DAYS.items() if words(key).search(text)), None)
    if days is None:
        return None
    clock = find_clock(text)
    moment = datetime.combine(now.date() - days * _DAY, (clock and read_clock(clock, locale)) or time())
    # The site's day may begin at another hour than ours.
    return Ago(moment, moment - _DAY, moment + _DAY)


def _counted(text: str, language: str) -> tuple[int, str] | None:
    """The largest unit, of "1 day, 3 hours ago"."""
    text = words("one").sub("1", text)
    if not re.search(r"\d", text):
        return None
    text = re.sub(r"(\d+ [^\W\d]+),? (?:[^\W\d]+ )?\d+ [^\W\d]+", r"\1", text)
    for each in dict.fromkeys([language, *(cldr.WIDESPREAD if max(text) < "\u0e00" else ("zh", "ja", "ko", "en"))]):
        pattern, units = _patterns(each)
        if units and (match := pattern.search(text)) and match.lastindex:
            return int(match[match.lastindex]), units[match.lastindex - 1]
    return None


@lru_cache(maxsize=64)
def _patterns(language: str) -> tuple[re.Pattern[str], list[str]]:
    known = sorted(cldr.past_patterns(language).items(), key=lambda pair: -len(pair[0]))
    forms = (
        r" ?(?<![\d.,])(\d{1,6}) ?".join(_loosely(part.strip()) for part in pattern.split("{0}"))
        for pattern, _ in known
    )
    return re.compile(rf"(?:{'|'.join(forms)})(?![a-zà-ÿа-я])", re.IGNORECASE), [unit for _, unit in known]


def _loosely(wording: str) -> str:
    """Sites leave the point off an abbreviation, or add an s: "5 mins ago"."""
    return " ".join(re.escape(word.rstrip(".")) + (r"s?\.?" if word.endswith(".") else "") for word in wording.split())
