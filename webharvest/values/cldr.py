"""How each language and country writes, from Unicode's CLDR by way of Babel. Tags are in lower case."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import babel
from babel.core import get_global
from babel.numbers import get_decimal_symbol, get_territory_currencies

WIDESPREAD = ("en", "de", "es", "fr", "it", "nl", "pt", "ru")
"""Read on any page, since many declare no language or a theme's default one."""

# Scripts and countries in which a language has other words for its months.
_VARIANTS = ("ar_MA", "ar_SY", "de_AT", "en_GB", "es_419", "fr_CA", "sr_Latn", "uz_Cyrl", "zh_Hant")
_RELATIVE_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")


def month_number(word: str, language: str) -> int | None:
    word = folded(word)
    return _months(language.partition("-")[0]).get(word) or _widespread_months().get(word)


def is_weekday(word: str, language: str) -> bool:
    locales = filter(None, (_locale(language), _locale("en")))
    widths = (locale.days["format"][width] for locale in locales for width in ("wide", "abbreviated"))
    return any(folded(word) == folded(name) for names in widths for name in names.values())


def folded(word: str) -> str:
    return re.sub(r"[\s.]", "", word.lower())


@lru_cache(maxsize=256)
def decimal_mark(language: str, country: str) -> str:
    locale = _locale(language, country)
    return "" if locale is None else get_decimal_symbol(locale)


@lru_cache(maxsize=256)
def time_separator(language: str) -> str:
    locale = _locale(language)
    return "." if locale and ".mm" in locale.time_formats["short"].pattern else ":"


@lru_cache(maxsize=64)
def day_periods(language: str, country: str = "") -> Mapping[str, str]:
    """Each word for a part of the day, folded, with CLDR's name for it, such as `pm` or `evening1`."""
    locales = filter(None, [*_variants(language), _locale(language, country)])
    widths = [names for locale in locales for names in locale.day_periods["format"].values()]
    # Where a word is both, as 下午 is, am or pm says most.
    named = sorted(((folded(word), name) for names in widths for name, word in names.items()), key=lambda p: -len(p[1]))
    return {word: name for word, name in named if len(word) > 1 or not word.isascii()}


@lru_cache(maxsize=64)
def past_patterns(language: str) -> Mapping[str, str]:
    """The unit of each way to say how long ago something was. `{0}` stands for the count."""
    return {
        pattern: unit
        for locale in _variants(language)
        for unit in reversed(_RELATIVE_UNITS)
        for width in ("-narrow", "-short", "")
        for pattern in _date_field(locale, unit + width).get("past", {}).values()
        if "{0}" in pattern and not pattern.startswith("-")
    }


@cache
def currency_codes() -> frozenset[str]:
    """All of ISO 4217, with the codes that were withdrawn."""
    return frozenset(get_global("all_currencies"))


@cache
def current_currency_codes() -> frozenset[str]:
    return frozenset(
        code for country in get_global("territory_currencies") for code in get_territory_currencies(country)
    )


@lru_cache(maxsize=256)
def currency_of(country: str) -> str:
    """Its own, where it also takes another's."""
    codes = get_territory_currencies(country.upper())
    return min(codes, key=lambda code: not code.startswith(country.upper()), default="")


@lru_cache(maxsize=256)
def home_sign(language: str, country: str) -> str:
    """How the country's currency is written there."""
    locale, code = _locale(language, country), currency_of(country)
    return locale.currency_symbols.get(code, code).rstrip(".") if locale else code


def fraction_digits(code: str) -> int:
    """Those that cash has."""
    return int(get_global("currency_fractions").get(code, (2, 0, 2))[2])


@lru_cache(maxsize=256)
def likely_country(language: str) -> str:
    return str(get_global("likely_subtags").get(language, "")).rpartition("_")[2].lower()


@lru_cache(maxsize=64)
def zone_offsets(country: str) -> Mapping[str, timedelta]:
    """The abbreviations of the country's time zones that have one meaning there."""
    offsets: dict[str, set[timedelta]] = {}
    for zone in get_global("territory_zones").get(country.upper(), ()):
        for month in (1, 7):
            moment = datetime(2024, month, 15, tzinfo=ZoneInfo(zone))
            offsets.setdefault(moment.tzname() or "", set()).add(moment.utcoffset() or timedelta())
    return {name: found.pop() for name, found in offsets.items() if len(found) == 1}


@lru_cache(maxsize=256)
def _locale(language: str, country: str = "") -> babel.Locale | None:
    for name in (f"{language}_{country}", language) if re.fullmatch("[a-z]{2,3}", language) else ():
        try:
            return babel.Locale.parse(name)
        except (ValueError, babel.UnknownLocaleError):
            continue
    return None


def _variants(language: str) -> Iterator[babel.Locale]:
    if locale := _locale(language):
        yield locale
        yield from (babel.Locale.parse(name) for name in _VARIANTS if name.startswith(f"{language}_"))


def _date_field(locale: babel.Locale, name: str) -> Any:
    return locale._data["date_fields"].get(name, {})  # Babel formats with these, and has no accessor for them


@lru_cache(maxsize=64)
def _months(language: str) -> dict[str, int]:
    """Many sites cut each name to three letters, whatever the language's own abbreviation is."""
    named = {
        folded(re.sub(r"^(?:de |d’)", "", name)): number
        for locale in _variants(language)
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
    }
    starts = Counter(start for start, _ in {(name[:3], number) for name, number in named.items()})
    return {name[:3]: number for name, number in named.items() if starts[name[:3]] == 1} | named


@cache
def _widespread_months() -> dict[str, int]:
    """Whole names only: "set" and "ago" are months in Italian, and words in English."""
    whole = (_locale(language) for language in WIDESPREAD)
    names = [locale.months["format"]["wide"] for locale in whole if locale]
    return {folded(name): number for months in names for number, name in months.items()} | _months("en")
