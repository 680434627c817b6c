"""A column's type and convention, decided from all of its values, its name and what the user typed for it."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import TypeAlias, TypeVar

from webharvest.rows import DATES, FieldType, snake_case
from webharvest.values.convention import Convention, consensus
from webharvest.values.dates import Dated, find_date, find_time, read_date, without_revision
from webharvest.values.locale import Locale
from webharvest.values.money import find_amount
from webharvest.values.numbers import Numeral, read_number, sole_numeral
from webharvest.values.relative import find_ago

Known: TypeAlias = Decimal | date
"""A value that the user typed in a form that has one meaning."""
T = TypeVar("T")


def _names(words: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words.replace(' ', '|')})s?(?![a-z])|{chinese.replace(' ', '|')}")


_IDENTIFIER = _names(
    r"id sku isbn issn ean upc gtin mpn asin doi vin pin code barcode zip zipcode postcode postal phone telephone tel"
    r" fax mobile model version serial ref reference (?:number|no|nr)$",
    "号$ 码$ 电话 手机 邮编 版本",
)
_PRICE = _names(
    "price cost fee msrp rrp salary rent preis prix precio preço prezzo prijs pris cena", "价$ 价格 金额 цена"
)
_DATE = _names(
    "date datetime time timestamp published posted updated modified created released datum fecha", "日期 时间"
)
_MEASURE = _names("rating score stars average weight", "评分")
_TITLE = _names("(?:title|name|heading|headline)$", "标题 名称")
_CODE = re.compile(r"0\d|\d{10}|[12]\d\d(?:\.[12]\d\d){3}$")  # the last is an IP address
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_HOW_LONG = re.compile(r"\(\D*\d{1,3}\s\D+\)$")  # such as "(over 3 years late)", which changes as time passes
_URL = re.compile(r"(?:https?:)?//\S+")


def infer_type(
    name: str, texts: Sequence[str], locale: Locale, known: Sequence[Known] = (), *, is_worded: bool = False
) -> FieldType:
    """The narrowest type that the texts bear out. Text loses nothing, so it wins whenever there is doubt.

    `is_worded` says that the user typed only words, such as the "Small" that stands beside "Large (+$4)".
    """
    name = snake_case(name)
    if texts and all(_URL.fullmatch(text) for text in texts):
        return FieldType.URL
    # "Sold out" or "n/a" says nothing about the type of the rest.
    figures = [text for text in texts if re.search(r"\d", text)]
    is_identifier = _IDENTIFIER.search(name) and not (_PRICE.search(name) or _DATE.search(name))
    if not figures or is_identifier or _TITLE.search(name):
        return FieldType.TEXT
    is_number = any(isinstance(value, Decimal) for value in known)
    if _is_money(name, figures, is_number, len(texts)) and (_PRICE.search(name) or not is_worded):
        return FieldType.MONEY
    expects_date = bool(_DATE.search(name)) or any(isinstance(value, date) for value in known)
    if (expects_date or 2 * len(figures) > len(texts)) and (type := _date_type(figures, locale, known, expects_date)):
        return type
    if is_number or (2 * len(figures) > len(texts) and _are_quantities(figures)):
        return _number_type(name, figures, locale, known)
    return FieldType.TEXT


def infer_convention(type: FieldType, texts: Sequence[str], locale: Locale, known: Sequence[Known] = ()) -> Convention:
    """Values that can be read one way only speak first, then the user's examples, then the language."""
    if type in DATES:
        dates = _found(texts, lambda text: find_date(text, locale.language))
        return Convention(date_order=_date_order([dated for dated in dates if "" not in dated.readings], locale, known))
    ranges = False
    if type is FieldType.MONEY:
        amounts = _found(texts, find_amount)
        numerals = [numeral for amount in amounts for numeral in (amount.numeral, amount.high) if numeral]
        ranges = any(amount.high for amount in amounts)
    elif type in (FieldType.INTEGER, FieldType.NUMBER):
        numerals = _found(texts, sole_numeral)
    else:
        return Convention()
    values = {value for numeral in numerals for value in numeral.readings.values()}
    numbers = [value for value in known if isinstance(value, Decimal) and value]
    cents = values.isdisjoint(numbers) and any(number * 100 in values for number in numbers)
    return Convention(decimal=_decimal_mark(numerals, known), cents=cents, ranges=ranges)


def _is_money(name: str, figures: Sequence[str], is_number: bool, total: int) -> bool:
    amounts = [amount for amount in _found(figures, find_amount) if amount.numeral.readings]
    if _PRICE.search(name):
        return 2 * len(amounts) >= len(figures)
    priced = [amount for amount in amounts if amount.currencies and (is_number or amount.words <= 1)]
    return len(priced) >= 0.7 * len(figures) and 2 * len(priced) >= total


def _date_type(figures: Sequence[str], locale: Locale, known: Sequence[Known], expected: bool) -> FieldType | None:
    figures = list(map(without_revision, figures))
    # Only a short text is worth the look-up of a month's name in other languages.
    found = [(text, find_date(text, locale.language)) for text in figures if len(text) <= (100 if expected else 45)]
    dates = [(text, dated) for text, dated in found if dated and (expected or _is_plainly_a_date(text, dated))]
    if any(isinstance(value, date) for value in known):
        return FieldType.DATETIME if any(isinstance(value, datetime) for value in known) else FieldType.DATE
    # Even where it is too vague to name a day: as a text, "2 months ago" would change each month.
    relative = (text for text, dated in found if not dated and find_ago(text, locale))
    recent = [text for text in relative if expected or dates or len(_LONG_WORD.findall(text)) <= 2]
    if len(dates) + len(recent) < (0.3 if expected else 0.8) * len(figures):
        return None
    convention = infer_convention(FieldType.DATE, figures, locale)
    if 2 * sum(read_date(text, convention, locale) is not None for text, _ in dates) < len(dates):
        return None
    return (
        FieldType.DATETIME
        if dates and all(find_time(text, dated, locale) is not None for text, dated in dates)
        else FieldType.DATE
    )


def _is_plainly_a_date(text: str, dated: Dated) -> bool:
    """Not a code or a version such as 20240304 or 1.2.10, and with no more beside it than a weekday and a time."""
    rest = f"{text[: dated.start]} {_HOW_LONG.sub('', text[dated.end :])}"
    words = _LONG_WORD.findall(rest)
    return not re.fullmatch(r"\d{8}|\d\d?[-.]\d\d?[-.]\d\d", text[dated.start : dated.end]) and len(words) <= 1


def _are_quantities(figures: Sequence[str]) -> bool:
    """Nothing but numbers, and none with the marks of a code: leading zeros, or many digits of a fixed count."""
    for text in figures:
        numeral = sole_numeral(text)
        if not numeral or not numeral.readings or text.removeprefix("-").removeprefix("−") != numeral.digits:
            return False
        if _CODE.match(numeral.digits):
            return False
    widths = {len(text.replace(" ", "")) if text.replace(" ", "").isdigit() else 0 for text in figures}
    return len(widths) > 1 or widths.pop() < 7


def _number_type(name: str, figures: Sequence[str], locale: Locale, known: Sequence[Known]) -> FieldType:
    convention = infer_convention(FieldType.NUMBER, figures, locale, known)
    numbers = _found(figures, lambda text: read_number(text, convention, locale))
    if 2 * len(numbers) < len(figures):
        return FieldType.TEXT
    whole = all(number.as_tuple().exponent == 0 for number in numbers)
    return FieldType.INTEGER if whole and not _MEASURE.search(name) else FieldType.NUMBER


def _decimal_mark(numerals: Sequence[Numeral], known: Sequence[Known]) -> str:
    if votes := [mark for numeral in numerals if len(numeral.readings) == 1 for mark in numeral.readings]:
        return consensus(votes)
    ambiguous = [numeral for numeral in numerals if numeral.is_ambiguous]
    if votes := [mark for numeral in ambiguous for mark, value in numeral.readings.items() if value in known]:
        return consensus(votes)
    # 950 beside 1.200 and 14.500: a column of fractions would not give all of them three digits and 950 none.
    bare = [len(numeral.digits) for numeral in numerals if numeral.digits.isdigit()]
    if max(bare, default=0) == 3:
        return consensus("," if "." in numeral.digits else "." for numeral in ambiguous)
    return ""


def _date_order(dates: Sequence[Dated], locale: Locale, known: Sequence[Known]) -> str:
    days = {value.date() if isinstance(value, datetime) else value for value in known}
    orders = {order for dated in dates for order in dated.readings}
    # An order stands if nearly all dates can be read in it, and no other order reads more of them.
    reach = {order: sum(order in dated.readings for dated in dates) for order in orders}
    if any(count < len(dates) for count in reach.values()):
        lone = consensus(order for dated in dates if len(dated.readings) == 1 for order in dated.readings)
        orders = {lone} if lone else {order for order, count in reach.items() if count == len(dates)}
    ambiguous = [dated for dated in dates if dated.is_ambiguous]
    taught = {order for dated in ambiguous for order, day in dated.readings.items() if day in days}
    usual = "YMD" if _has_years_first(ambiguous) else locale.date_order
    for candidates in (orders, orders & taught, orders & {usual if ambiguous else ""}):
        if len(candidates) == 1:
            return next(iter(candidates))
    # Where the year does not lead by custom, 25/03/24 is not a day in 2025.
    orders = orders - {"YMD"}
    return orders.pop() if len(orders) == 1 and locale.date_order != "YMD" else ""


def _has_years_first(dates: Sequence[Dated]) -> bool:
    """A column such as 25/11/03, 26/07/30 has a few years and many days, rather than the reverse."""
    days = [dated.readings["YMD"] for dated in dates if "YMD" in dated.readings]
    return len(days) == len(dates) and 2 <= len({day.year for day in days}) <= len({day.day for day in days}) / 5


def _found(texts: Iterable[str], find: Callable[[str], T | None]) -> list[T]:
    return [found for found in map(find, texts) if found is not None]
