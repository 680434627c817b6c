"""Numbers, in whichever way a site groups digits and marks fractions."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from webharvest.document.page import Page
from webharvest.values.convention import Convention
from webharvest.values.locale import Locale

MAX_LENGTH = 400
"""A longer text is prose, whatever number or date it mentions."""
_MAX_DIGITS = 28
_MAX_INTEGER = 2**63 - 1

# One character for one, so that positions hold.
_SPACES = "\u00a0\u202f\u2009\n\u200e\u200f\u061c"  # the last three set the direction of writing
_DIGITS = {code: ord("0") + unicodedata.decimal(chr(code)) for code in range(0x80, 0xFF1A) if chr(code).isdecimal()}
_PLAIN = _DIGITS | str.maketrans("．٫٬،’−" + _SPACES, "..,,'-" + " " * len(_SPACES))
_OTHER_DIGIT = re.compile(f"[{''.join(map(chr, _DIGITS))}]")
_POWERS_OF_TEN = {
    3: "k K thousand тыс 千",
    4: "万 萬 만",
    5: "lakh lakhs Lakh",
    6: "M million Million Mio mln млн",
    7: "crore Crore Cr",
    8: "亿 億 억",
    9: "B bn billion Billion Mrd млрд",
}
_SCALES = {word: power for power, words in _POWERS_OF_TEN.items() for word in words.split()}
_NUMERAL = re.compile(
    r"(?P<digits>\d{1,3}+(?: \d{3}(?!\d))++(?:[.,]\d++)*+|(?:(?<![\w.])\.)?\d++(?:[.,']\d++)*+)"
    r"(?P<no_cents>[.,][-–—=]{1,2}(?!\d))?"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})(?![^\W\d\u2e80-\ud7ff]))?"
)
_FRACTION = re.compile(r"(?<![\d/.,])(?:(\d{1,6})[ -]?)??(?:([¼-¾⅐-⅞])|(?<!\d)(\d\d?) ?[/⁄] ?(\d\d?))(?![\d/.,]*\d)")
_DENOMINATORS = (2, 3, 4, 8, 16, 32, 64)  # of measures: 4/5 and 7/10 are scores
_FRACTION_DIGITS = 6
_MINUS = re.compile(r"(?:^|[\s:(])-$")


def _form(decimal: str, group: str) -> re.Pattern[str]:
    thousands = rf"(?!0)\d{{1,3}}(?P<mark>[{group}' ])\d{{3}}(?:(?P=mark)\d{{3}})*"
    lakhs = r"|(?!0)\d\d?(?:,\d\d)+,\d{3}" if group == "," else ""
    return re.compile(rf"(?P<whole>\d*|{thousands}{lakhs})(?:[{decimal}](?P<fraction>\d+))?")


_FORMS = {".": _form(".", ","), ",": _form(",", ".")}


class Numeral(NamedTuple):
    start: int
    end: int
    digits: str
    """As written, with its marks."""
    readings: dict[str, Decimal]
    """The value under each decimal mark that it can be read with."""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    def read(self, decimal: str) -> Decimal | None:
        """The value in a column with that decimal mark, or with none known."""
        if decimal:
            return self.readings.get(decimal)
        return None if self.is_ambiguous else next(iter(self.readings.values()), None)


def plain(text: str) -> str:
    return text if text.isascii() and "\n" not in text else text.translate(_PLAIN)


def other_digits(page: Page) -> dict[int, int]:
    """A table for `str.translate`, from 0 to 9 to the digits of another script, if the page has any."""
    digit = _other_digit(page.html)
    return {ord("0") + n: ord(digit) - int(digit) + n for n in range(10)} if digit else {}


@lru_cache(maxsize=8)  # each value that is looked for on a page asks again
def _other_digit(html: str) -> str:
    return found[0] if not html.isascii() and (found := _OTHER_DIGIT.search(html)) else ""


def numerals(text: str) -> Iterator[Numeral]:
    text = plain(text)
    for match in _NUMERAL.finditer(text):
        start, scale = match.start(), _SCALES.get(match["scale"], 0)
        negative = bool(_MINUS.search(text, max(start - 2, 0), start))
        readings = _readings(match["digits"], scale, negative)
        if match["no_cents"]:
            readings = {mark: value for mark, value in readings.items() if mark not in match["digits"]}
        yield Numeral(start - negative, match.end(), match["digits"], readings)


def numbers_in(text: str) -> Iterator[tuple[int, int, frozenset[Decimal]]]:
    """The start and end of each number in the text, and every value that it could have."""
    return ((n.start, n.end, frozenset(n.readings.values())) for n in numerals(text) if n.readings)


def sole_numeral(text: str) -> Numeral | None:
    found = list(numerals(text)) if len(text) <= MAX_LENGTH else []
    return found[0] if len(found) == 1 else None


def read_number(text: str, convention: Convention, locale: Locale) -> Decimal | None:
    """The one number in the text. A range, a score such as 6-5 and a code such as 0123 are not numbers."""
    if (fraction := read_fraction(text)) is not None:
        return fraction
    numeral = sole_numeral(text)
    if numeral is None or _FRACTION.search(text) or re.match(r"0\d\d", numeral.digits):
        return None
    return value_of(numeral, convention, locale.decimal)


def read_fraction(text: str) -> Decimal | None:
    """The value of a text whose one number is such as 3/4, 2 1/2 or 1½."""
    match = _FRACTION.search(text := plain(text)) if len(text) <= MAX_LENGTH else None
    if match is None or any(map(str.isnumeric, text[: match.start()] + text[match.end() :])):
        return None
    whole, glyph, *parts = match.groups()
    above, below = map(int, unicodedata.normalize("NFKC", glyph).split("⁄") if glyph else parts)
    if not glyph and not (below in _DENOMINATORS and 0 < above < below and gcd(above, below) == 1):
        return None
    value = int(whole or 0) + round(Decimal(above) / below, _FRACTION_DIGITS).normalize()
    return -value if _MINUS.search(text[: match.start()]) else value


def read_integer(text: str, convention: Convention, locale: Locale) -> int | None:
    number = read_number(text, convention, locale)
    return int(number) if number is not None and number == int(number) and abs(number) <= _MAX_INTEGER else None


def value_of(numeral: Numeral, convention: Convention, usual_decimal: str) -> Decimal | None:
    """The column's convention binds; the page's usual mark only settles what the numeral leaves open."""
    value = numeral.read(convention.decimal or (usual_decimal if numeral.is_ambiguous else ""))
    if value is not None and convention.cents and value.as_tuple().exponent == 0:
        return value.scaleb(-2)
    return value


def _readings(digits: str, scale: int, negative: bool) -> dict[str, Decimal]:
    readings = {}
    for decimal, form in _FORMS.items():
        if len(digits) <= _MAX_DIGITS and (match := form.fullmatch(digits)):
            whole, fraction = re.sub(r"\D", "", match["whole"]), match["fraction"] or ""
            if scale:
                fraction = fraction.ljust(scale, "0")
                whole, fraction = whole + fraction[:scale], fraction[scale:]
            readings[decimal] = Decimal(f"{'-' * negative}{whole}.{fraction}")
    return readings
