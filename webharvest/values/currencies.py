"""Currency signs, and the evidence that settles which currency a shared sign means."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from lxml import etree

from webharvest.document.page import Page
from webharvest.values import cldr
from webharvest.values.locale import Locale

# What shops write, beside the signs of CLDR.
_COLLOQUIAL = """
AED Dhs | ARS AR$ | AUD AU$ | BDT Tk | BGN лв | BYN руб р Br | CAD C$ CDN$ | CHF Fr SFr | CLP CLP$ | CNY ￥ 元 RMB
COP COL$ | CZK Kč | DKK kr | EGP E£ | EUR euro euros Euro Eur | GBP ￡ | GHS ₵ | HKD 元 | HRK kn | HUF Ft | IDR Rp
ILS NIS | INR Rs ₨ | IRR ریال | ISK kr | JMD J$ | JPY 円 JP¥ | KES KSh Ksh | KRW ￦ 원 | KZT тг тенге | LKR Rs ₨
MDL lei Lei | MKD ден | MXN Mex$ | MYR RM | NOK kr | NPR Rs ₨ | PKR Rs ₨ | PLN zł | RON lei Lei | RSD дин din
RUB руб р рублей | SEK kr :- | SGD S$ SG$ | THB บาท | TRY TL | TWD NT 元 | TZS TSh | UAH грн | UGX USh | USD U$S 美元
UYU $U | UZS сум | VND đ VNĐ | XAF FCFA | ZAR R
"""
_ALSO_WORDS = frozenset("ALL CUP MOP SOS TOP".split())


def _meanings() -> dict[str, frozenset[str]]:
    signs = json.loads(files(__package__).joinpath("currency_signs.json").read_text(encoding="utf-8"))
    for code, *colloquial in map(str.split, re.split(r"[|\n]", _COLLOQUIAL.strip())):
        for sign in (code, *colloquial):
            signs.setdefault(sign, []).append(code)
    signs |= {code: [code] for code in cldr.current_currency_codes() - _ALSO_WORDS}
    signs |= {f"{sign[:-1]} $": codes for sign, codes in signs.items() if sign[1:].endswith("$") and sign != "A$"}
    return {sign: frozenset(codes) for sign, codes in signs.items()}


_OF_SIGN = _meanings()
CODES = cldr.currency_codes()
WITH_THOUSANDTHS = frozenset(code for code in CODES if cldr.fraction_digits(code) == 3)
WITHOUT_FRACTIONS = frozenset(code for code in CODES if cldr.fraction_digits(code) == 0)
# Many countries speak these, each with a currency of its own.
_WITHOUT_A_HOME = ("ar", "es", "fr", "pt")

# Chinese, Japanese and Korean put no space around a sign.
_LETTER = r"[^\W\d_\u2e80-\ud7ff]"
_SIGNS = "|".join(re.escape(sign) for sign in sorted(_OF_SIGN, key=lambda sign: (-len(sign), sign)))
_SIGN = re.compile(rf"(?:(?<!{_LETTER})|(?!{_LETTER}))(?:{_SIGNS})(?:(?<!{_LETTER})|(?!{_LETTER})\.?)")

_STATED = re.compile(
    r"""urrency(?:_?[cC]ode)?(?:\\?["']|&quot;)?\s?(?::|content=|=)\s?(?:\\?["']|&quot;)([A-Z]{3})\b"""
)
_MARKED_UP = etree.XPath(
    "descendant::*[@itemprop='priceCurrency']/@content | head/meta[contains(@property, ':currency')]/@content"
)


class Sign(NamedTuple):
    """A currency sign or code in a text."""

    start: int
    end: int
    currencies: frozenset[str]
    """What it may mean."""


def signs_in(text: str) -> list[Sign]:
    return [Sign(*sign.span(), _OF_SIGN[sign[0].rstrip(".")]) for sign in _SIGN.finditer(text)]


def home_currency_in(text: str, locale: Locale) -> frozenset[str]:
    """The page's own currency, if the text has its code or a sign that is only letters, as Q is in Guatemala."""
    country = locale.country or _home_of(locale.language)
    code = cldr.currency_of(country)
    said = re.sub(r"[\d\s.,'’-]+", " ", text).strip()
    return frozenset({code} if code and said and said in (code, cldr.home_sign(locale.language, country)) else ())


def stated_currencies(page: Page) -> frozenset[str]:
    """The codes in the page's structured data or, failing that, in its scripts and attributes."""
    html = page.html
    mentions = list(_STATED.finditer(html))
    of_prices = {match[1] for match in mentions if html.endswith(("priceC", "price:c"), 0, match.start())}
    if not of_prices and ('itemprop="priceCurrency"' in html or "price:currency" in html):
        of_prices = set(_MARKED_UP(page.root))  # type: ignore[arg-type]
    return CODES & (of_prices or {match[1] for match in mentions})


def settle(candidates: frozenset[str], stated: frozenset[str], of_column: str, locale: Locale) -> str | None:
    """The currency of a sign that may mean any of `candidates`, which is empty for an amount with no sign."""
    evidence: Sequence[frozenset[str]] = (stated, frozenset({of_column}))
    if candidates:
        usual = cldr.currency_of(locale.country)
        # The language speaks only where the country has no currency of that sign, and the page names no other.
        by_language = "" if stated & candidates else cldr.currency_of(_home_of(locale.language))
        evidence = (candidates, *evidence, frozenset({usual}), frozenset({by_language}))
    for codes in evidence:
        if len(fitting := codes & (candidates or CODES)) == 1:
            return next(iter(fitting))
    return None


def _home_of(language: str) -> str:
    return "" if language in _WITHOUT_A_HOME else cldr.likely_country(language)
