"""An amount of money in a short text."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from webharvest.document.vocabulary import words
from webharvest.values.convention import DECIMAL_MARKS, Convention
from webharvest.values.currencies import WITH_THOUSANDTHS, WITHOUT_FRACTIONS, Sign, signs_in
from webharvest.values.locale import Locale
from webharvest.values.numbers import MAX_LENGTH, Numeral, numerals, plain, value_of

# Shops set the cents in an element of their own: 19 ,99 or 19 99 or 19€99.
_LOOSE_MARK = re.compile(r"(?<=\d) ?([.,]) ?(?=\d\d(?!\d))")
_LOOSE_CENTS = re.compile(r"(\D{0,4})(\d{1,3}(?:[., ]?\d{3}){0,4})( | ?[€$£] ?)(\d\d)( ?\D{0,4})")
_RANGE = re.compile(r" ?(?:[-–—~～〜至到]|to|bis|à|a|до) ?")
_LEADING_MINUS = re.compile(r"[-–][^\W\d]{0,3}\.?")
_ASIDE = re.compile(r"(?<=\S) ?[(+][^(+]*$")  # after a price: "($8 / kg)", "+ $5 shipping"
_UNIT = re.compile("[a-z]{3}")
_WORD = re.compile(r"[^\W\d_]+")


class Amount(NamedTuple):
    numeral: Numeral
    currencies: frozenset[str]
    """What its sign may mean; empty if it has none."""
    words: int
    """How many other words and numbers the text has."""
    high: Numeral | None = None
    """The other end, if `numeral` is the low end of a range."""


def find_amount(text: str) -> Amount | None:
    """The one amount that the text gives. Two prices, or a count such as "only 3 left", give none."""
    return _amount_in(" ".join(plain(text).split())) if len(text) <= MAX_LENGTH else None


@lru_cache(maxsize=4096)  # a price is asked about by each candidate rule, and by each check of a page
def _amount_in(text: str) -> Amount | None:
    text = _LOOSE_MARK.sub(r"\1", text)
    if amount := _with_loose_cents(text):
        return amount
    found = [numeral for numeral in numerals(text) if not text[numeral.end :].lstrip().startswith("%")]
    signs = signs_in(text)
    priced = [(numeral, sign.currencies) for numeral in found for sign in signs if _beside(numeral, sign, text)]
    others = len(_WORD.findall(_without(text, signs))) + len(found) - 1
    if ends := _range(found, priced, text):
        return Amount(ends[0], min((codes for _, codes in priced), key=len, default=frozenset()), others - 1, ends[1])
    if not priced:
        is_amount = len(found) == 1 and _is_no_count(found[0], others, text)
        return Amount(_signed(found[0], text), frozenset(), others) if is_amount else None
    numeral = priced[0][0]
    if any(other.readings != numeral.readings for other, _ in priced) or _in_range(numeral, found, text):
        return None
    # In "$5 CAD" the code narrows the sign.
    return Amount(_signed(numeral, text), min((codes for _, codes in priced), key=len), others)


def current_amount(text: str) -> Amount | None:
    """Of several, the one that is not called a former price or a saving: "Was $25 Now $20"."""
    if (aside := _ASIDE.search(text[:MAX_LENGTH])) and words("side_amount", "side_suffix").search(aside[0]):
        return find_amount(text[: aside.start()])
    parts = [part for part in _each_amount(text) if not words("former", "reference", "side_amount").search(part)]
    return find_amount(parts[0]) if len(parts) == 1 else None


def _each_amount(text: str) -> list[str]:
    """A text with several amounts, cut after each. Empty if words follow the last, since those may qualify it."""
    text = " ".join(plain(text[: MAX_LENGTH + 1]).split())
    signs = signs_in(text)
    ends = sorted({max(n.end, sign.end) for n in numerals(text) for sign in signs if _beside(n, sign, text)})
    is_whole = len(ends) > 1 and len(text) <= MAX_LENGTH and not _WORD.search(text, ends[-1])
    return [text[start:end] for start, end in pairwise([0, *ends])] if is_whole else []


def read_amount(amount: Amount, convention: Convention, locale: Locale) -> Decimal | None:
    usual, numeral = usual_decimal(amount, locale), amount.numeral
    # A column that does not know its language cannot tell that this page has another. Few prices have thousandths.
    is_open = not convention.language and usual == locale.decimal not in numeral.digits
    has_both_marks = all(mark in numeral.digits for mark in DECIMAL_MARKS)
    if amount.currencies and (has_both_marks or (is_open and numeral.is_ambiguous)):
        convention = replace(convention, decimal="")
    return value_of(numeral, convention, usual)


def usual_decimal(amount: Amount, locale: Locale) -> str:
    """Three digits after a mark are thousands, unless the currency or the language says that they may be a fraction."""
    if amount.currencies & WITH_THOUSANDTHS:
        return locale.decimal or "."
    if locale.decimal and not (amount.currencies and amount.currencies <= WITHOUT_FRACTIONS):
        return locale.decimal
    return "," if "." in amount.numeral.digits else "."


def currencies_near(text: str) -> frozenset[str]:
    """What the sign beside the amounts in a longer text may mean, if they all have the same."""
    text = plain(text)
    found = list(numerals(text))
    meanings = {sign.currencies for sign in signs_in(text) if any(_beside(numeral, sign, text) for numeral in found)}
    return meanings.pop() if len(meanings) == 1 else frozenset()


def _with_loose_cents(text: str) -> Amount | None:
    match = _LOOSE_CENTS.fullmatch(text)
    if match is None:
        return None
    before, whole, between, cents, after = match.groups()
    rest = (before + between + after).strip()
    signs = signs_in(rest)
    if rest and [sign.end - sign.start for sign in signs] != [len(rest)]:
        return None
    # It has no decimal mark, and so fits a column with either.
    value = Decimal(re.sub(r"\D", "", whole) + f".{cents}")
    numeral = Numeral(
        match.start(2), match.end(4), text[match.start(2) : match.end(4)], dict.fromkeys(DECIMAL_MARKS, value)
    )
    return Amount(numeral, signs[0].currencies if signs else frozenset(), 0)


def _beside(numeral: Numeral, sign: Sign, text: str) -> bool:
    gap = text[sign.end : numeral.start] if sign.end <= numeral.start else text[numeral.end : sign.start]
    return gap in ("", " ", "-") or (sign.start == 0 and gap.strip() == "-")


def _is_no_count(numeral: Numeral, others: int, text: str) -> bool:
    """It has cents, or no more than a label before it or an unknown sign after it."""
    return bool(re.search(r"[.,]\d\d$", numeral.digits)) or (others <= 1 and not _UNIT.search(text, numeral.end))


def _signed(numeral: Numeral, text: str) -> Numeral:
    """The minus may stand before the currency, after it or after the digits. One after a word is a dash.

    Accountants write brackets for it.
    """
    before, after = (_without(part, signs_in(part)) for part in (text[: numeral.start], text[numeral.end :]))
    around = before.strip(), after.strip()
    is_bracketed = around == ("(", ")") and bool(signs_in(text))
    if _LEADING_MINUS.fullmatch(before.rpartition(":")[2].strip()) or around == ("", "-") or is_bracketed:
        return numeral._replace(readings={mark: -abs(value) for mark, value in numeral.readings.items()})
    return numeral


def _range(found: list[Numeral], priced: list[tuple[Numeral, frozenset[str]]], text: str) -> list[Numeral]:
    """Its two ends, the low one first. A bare 10-20 may be anything."""
    if len(found) != 2 or not priced or not frozenset.intersection(*(codes for _, codes in priced)):
        return []
    low, high = found
    if text[high.start] == "-":  # of "$10 -20"
        high = high._replace(start=high.start + 1, readings={mark: -value for mark, value in high.readings.items()})
    gap = text[low.end : high.start]
    rises = any(value < high.readings.get(mark, 0) for mark, value in low.readings.items())
    # In "1-2 million" the low end is not 1.
    is_scaled_once = text[high.end - 1].isalpha() and not text[low.end - 1].isalpha()
    return (
        [low, high] if rises and not is_scaled_once and _RANGE.fullmatch(_without(gap, signs_in(gap)).strip()) else []
    )


def _in_range(numeral: Numeral, found: list[Numeral], text: str) -> bool:
    others = [other for other in found if other.start != numeral.start]
    gaps = (text[min(numeral.end, other.end) : max(numeral.start, other.start)] for other in others)
    return any(not gap or _RANGE.fullmatch(_without(gap, signs_in(gap)).strip()) for gap in gaps)


def _without(text: str, signs: list[Sign]) -> str:
    for start, end, _ in reversed(signs):
        text = f"{text[:start]} {text[end:]}"
    return text
