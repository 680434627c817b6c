"""Whether a text says what a user typed, whatever its spacing, case and quotes, or its way with numbers and dates."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from webharvest.document.page import Page
from webharvest.document.text import without_entities
from webharvest.learning.annotation import Taught
from webharvest.learning.examples.passages import letters
from webharvest.values.currencies import signs_in
from webharvest.values.dates import dates_in
from webharvest.values.locale import Locale
from webharvest.values.money import find_amount
from webharvest.values.numbers import numbers_in, other_digits, plain
from webharvest.values.relative import find_ago

_LOOKALIKES = ("'\"`´‘’‚“”„«»′″", "-‐‑‒–—―−", ".。")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b-\u200f\ufeff]")
_NUMBER_AND_REST = re.compile(r"(\D*)(\d(?:.*\d)?)(?:[.,][-–—])?(\D*)", re.DOTALL)
_LINK = re.compile(r"(?:https?://|\.{0,2}/).*|[\w%.-]+(?:/\S*|\.[a-z]{3,4})")
_CLOCK = re.compile(
    r"\D{1,6}\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp]\.?[Mm]\.?)?(?:Z| ?[+-]\d\d:?\d\d| [A-Z]{2,3}T\b| UTC)?"
)
_SHORT = 60
_RECENT = 31  # days, up to which a page may say "3 days ago"
_MAX_SCANNED = 300
"""A longer text is read for numbers and dates only around its first clues."""
_MAX_CLUES = 100


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Matcher:
    typed: str
    amounts: frozenset[Decimal]
    """What the value may be as a number: `3.350` is two things until a page settles it."""
    days: frozenset[date]
    page: Page
    is_copied: bool = False
    """False for a plain number or a stored date, which favours no way of writing it."""
    has_time: bool = False

    def find(self, text: str) -> list[Span]:
        """Where the value stands in the text. Of two spans that overlap, the longer: `99,00` before `99`."""
        spans = [Span(*match.span()) for match in self._wording.finditer(_blanked(text)) if _stands_alone(match)]
        if len(text) <= _MAX_SCANNED:
            spans += self._by_value(text)
        else:
            clues = (clue for clue in self.clues(text) if not text[clue.start - 1 : clue.start].isdigit())
            spans += (span for clue in islice(clues, _MAX_CLUES) for span in self._by_value_near(text, clue))
        if self.amounts:  # a plus is part of its number, or it would be taken for what leads to every value
            spans += [Span(start - 1, end) for start, end in spans if text[:start].strip() == "+"]
        kept: list[Span] = []
        for span in sorted(set(spans), key=lambda span: (span.start, -span.end)):
            if not kept or span.end > kept[-1].end:
                kept.append(span)
        return kept

    def clues(self, text: str) -> Iterator[Span]:
        """A quick search, for text that is run together: each place where the value may be, and some where it isn't."""
        match = self._clue.search(text := _blanked(text))
        while match:  # they may overlap, as the 11s do where 701 and 11 are run together
            yield Span(*match.span())
            match = self._clue.search(text, match.start() + 1) if match.start() < len(text) else None

    @cached_property
    def key(self) -> str:
        return letters(self.typed)

    @property
    def has_spellings(self) -> bool:
        """Whether a page may write the value with other letters and digits."""
        return bool(self.amounts or self.days or self._address or "&" in self.typed)

    def may_be_in(self, text: str) -> bool:
        return bool(self._clue.search(_blanked(text)))

    def matches(self, text: str) -> bool:
        """Whether the text is the value and no more."""
        if not self.has_spellings and letters(text) != self.key:
            return False
        return self.is_link(text) or any(self.fills(text, span) for span in self.find(text))

    def fills(self, text: str, span: Span) -> bool:
        """A currency beside an amount is no more than the value, nor is the time after a day that was given as such."""
        if self.days and not (self.is_copied or span.start) and _CLOCK.fullmatch(text, span.end):
            return True
        rest = plain(text[: span.start] + text[span.end :]).strip()
        return not rest or (bool(self.amounts) and is_currency(rest))

    def is_verbatim(self, text: str) -> bool:
        """Whether the user may have copied this very text."""
        return text.split() == self.typed.split() or not (self.is_copied or self._is_in_cents(text))

    def is_link(self, href: str) -> bool:
        """Whether a link leads where the value does."""
        return bool(self._address) and self._resolved(href) == self._address

    def _by_value(self, text: str) -> Iterator[Span]:
        if self.amounts:
            yield from (Span(start, end) for start, end, readings in numbers_in(text) if readings & self.amounts)
            # Cents may be set apart, as in 19<sup>99</sup>, or run on, as in <b>19</b><i>99</i>.
            if amounts_of(text) & self.amounts or self._is_in_cents(text):
                yield Span(len(text) - len(re.sub(r"^\D*", "", text)), len(re.sub(r"\D*$", "", text)))
        if self.days and self.may_be_in(text):
            for start, end, readings in dates_in(text, self.page.language):
                if readings & self.days:
                    clock = _CLOCK.match(text, end) if self.has_time else None
                    yield Span(start, clock.end() if clock else end)
            ago = find_ago(text, Locale.of(self.page)) if self.page.fetched and len(text) < _SHORT else None
            if ago and ago.moment and ago.moment.date() in self.days:
                yield Span(0, len(text))

    def _is_in_cents(self, text: str) -> bool:
        return not re.search(r"\d\D+\d", text) and any(
            amount / 100 in self.amounts for amount in amounts_of(text) if amount >= 100
        )

    def _by_value_near(self, text: str, clue: Span) -> Iterator[Span]:
        start = max(0, clue.start - _SHORT)
        spans = (Span(start + s.start, start + s.end) for s in self._by_value(text[start : clue.end + _SHORT]))
        return (span for span in spans if span.start < clue.end and clue.start < span.end)

    @cached_property
    def _wording(self) -> re.Pattern[str]:
        # It may have been copied from the page's source, entities and all.
        return re.compile(
            "|".join(map(_loosely, dict.fromkeys([self.typed, without_entities(self.typed)]))), re.IGNORECASE
        )

    @cached_property
    def _clue(self) -> re.Pattern[str]:
        clues = [*map(_digits_of, sorted(self.amounts)), self._wording.pattern]
        for day in sorted(self.days):
            clues += [str(day.year), rf"(?:(?<=\d[./-])|(?<=['’])){day:%y}(?!\d)"]
            if self.page.fetched and 0 < (age := (self.page.fetched.date() - day).days) <= _RECENT:
                clues += [str(age), *([str(age // 7)] if age % 7 == 0 else [])]
        if (self.amounts or self.days) and (digits := other_digits(self.page)):
            clues += [clue.translate(digits) for clue in clues if clue != self._wording.pattern]
        return re.compile("|".join(clues), re.IGNORECASE)

    @cached_property
    def _address(self) -> str:
        return self._resolved(self.typed) if _LINK.fullmatch(self.typed) else ""

    def _resolved(self, href: str) -> str:
        return unquote(self.page.absolute(href) or "")


def matcher_for(value: Taught, page: Page) -> Matcher:
    if isinstance(value, date):
        day = date(value.year, value.month, value.day)
        return Matcher(value.isoformat(), frozenset(), frozenset({day}), page, has_time=isinstance(value, datetime))
    if isinstance(value, str | bool):
        typed = str(value).strip()
        amounts = amounts_of(typed)
        return Matcher(typed, amounts, days_of(typed), page, not (amounts and re.fullmatch(r"[\d.]+", typed)))
    return Matcher(str(value), frozenset({Decimal(str(value))}), frozenset(), page)


def amounts_of(text: str) -> frozenset[Decimal]:
    """The readings of a text that is one number, with or without a currency."""
    return _amounts_of(str(text)) if len(text) < _SHORT else frozenset()


@lru_cache(maxsize=4096)  # many candidates read the same few texts
def _amounts_of(text: str) -> frozenset[Decimal]:
    parts = _NUMBER_AND_REST.fullmatch(plain(text))
    if not parts or re.match(r"0\d", parts[2]):
        return frozenset()
    rest = (parts[1] + parts[3]).strip(" +-–*")
    amount = find_amount(text) if not rest or is_currency(rest.strip("()")) else None
    return frozenset(amount.numeral.readings.values() if amount and not amount.words else ())


def days_of(text: str) -> frozenset[date]:
    """The readings of a text that is one date."""
    found = dates_in(text) if len(text) < _SHORT else ()
    return next((frozenset(readings) for start, end, readings in found if (start, end) == (0, len(text))), frozenset())


def is_currency(text: str) -> bool:
    """Whether the text is nothing but currency signs and codes."""
    text = plain(text)
    signs = signs_in(text) if len(text) < _SHORT else []
    return bool(signs) and len("".join(text.split())) <= sum(
        len(text[start:end].replace(" ", "")) for start, end, _ in signs
    )


def _blanked(text: str) -> str:
    """Invisible characters as spaces. A pattern that named them after each letter would be far slower to compile."""
    return text if text.isprintable() else _INVISIBLE.sub(" ", text)


def _loosely(text: str) -> str:
    run_together = unicodedata.normalize("NFC", "".join(_blanked(text).replace("...", "…").split()))
    return r"\s*+".join(map(_spellings, run_together)) or "(?!)"


@lru_cache(maxsize=4096)
def _spellings(letter: str) -> str:
    usual = unicodedata.normalize("NFKC", letter)
    forms = {letter, usual, unicodedata.normalize("NFD", letter)}
    forms.update(*(group for group in _LOOKALIKES if len(usual) == 1 and usual in group))
    if len(usual) == 1 and "!" <= usual <= "~" and not usual.isalpha():
        forms.add(chr(ord(usual) + 0xFEE0))  # its full-width twin
    if all(len(form) == 1 for form in forms):
        return f"[{''.join(map(re.escape, sorted(forms)))}]"
    return f"(?:{'|'.join(map(re.escape, sorted(forms)))})"


def _digits_of(amount: Decimal) -> str:
    """The amount's digits with any marks between them, and the zeros that a page may add."""
    whole, _, fraction = f"{abs(amount):f}".partition(".")
    digits = r"[.,'’٬\s]?".join(whole)
    if fraction := fraction.rstrip("0"):
        return rf"{digits}\s*+\D?\s*+{fraction}0?"
    return rf"{digits}(?:\s*+[.,€٫]?\s*+00)?"


def _stands_alone(match: re.Match[str]) -> bool:
    """Not the middle of a word or of a number. Scripts without spaces have no word's middle to tell."""
    text, (start, end) = match.string, match.span()
    before, after = text[max(0, start - 2) : start][::-1], text[end : end + 2]
    is_long = end - start > 4
    return not (_runs_on(text[start], before, is_long) or _runs_on(text[end - 1], after, is_long))


def _runs_on(edge: str, outside: str, is_long: bool) -> bool:
    if edge.isdigit() and re.match(r"[.,]?\d", outside):
        return True
    if not (_is_spaced_script(edge) and _is_spaced_script(outside[:1])):
        return False
    return edge.isdigit() == outside[0].isdigit() or not is_long


def _is_spaced_script(letter: str) -> bool:
    return letter.isalnum() and letter < "\u0e00"
