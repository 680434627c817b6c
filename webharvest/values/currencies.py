"""Currency signs, and the evidence that settles which currency a shared sign means."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml import etree

from webharvest.document.page import Page
from webharvest.values.locale import Locale

# A currency's code, the countries that use it, and its signs.
_TABLE = """
AED ae د.إ Dhs | AMD am ֏ | ARS ar $ AR$ | AUD au $ A$ AU$ | AZN az ₼ | BAM ba | BDT bd ৳ Tk | BGN bg лв | BHD bh
BOB bo | BRL br R$ | BYN by руб р Br | CAD ca $ C$ CA$ CDN$ | CHF ch,li Fr SFr | CLP cl $ CLP$ | CNY cn ¥ ￥ 元 RMB CN¥
COP co $ COL$ | CRC cr ₡ | CZK cz Kč | DKK dk kr | DOP do $ RD$ | DZD dz | EGP eg E£ ج.م | EUR eu € euro euros Euro Eur
GBP gb £ ￡ | GEL ge ₾ | GHS gh ₵ GH₵ | GTQ gt | HKD hk $ HK$ 元 | HRK hr kn | HUF hu Ft | IDR id Rp | ILS il ₪ NIS
INR in ₹ Rs ₨ | IQD iq | IRR ir ریال | ISK is kr | JMD jm $ J$ | JOD jo | JPY jp ¥ ￥ 円 JP¥ | KES ke KSh Ksh | KGS kg
KRW kr ₩ ￦ 원 | KWD kw | KZT kz ₸ тг тенге | LKR lk Rs ₨ | MAD ma | MDL md lei Lei | MKD mk ден | MNT mn ₮
MXN mx $ MX$ Mex$ | MYR my RM | NGN ng ₦ | NOK no kr | NPR np Rs ₨ | NZD nz $ NZ$ | OMR om | PEN pe S/ | PHP ph ₱
PKR pk Rs ₨ | PLN pl zł | PYG py ₲ | QAR qa | RON ro lei Lei | RSD rs дин din | RUB ru ₽ руб р рублей | SAR sa ر.س
SEK se kr :- | SGD sg $ S$ SG$ | THB th ฿ บาท | TND tn | TRY tr ₺ TL | TWD tw $ NT$ NT 元 | TZS tz TSh | UAH ua ₴ грн
UGX ug USh | USD us,ec,pr,sv $ US$ U$S 美元 | UYU uy $ $U | UZS uz сум | VND vn ₫ đ VNĐ | XAF cm | XOF sn,ci | ZAR za R
"""
_ROWS = [row.split() for row in re.split(r"[|\n]", _TABLE.strip())]
CODES = frozenset(code for code, *_ in _ROWS)
_OF_COUNTRY = {country: code for code, countries, *_ in _ROWS for country in countries.split(",")}
_OF_SIGN = {
    sign: frozenset(row[0] for row in _ROWS if sign == row[0] or sign in row[2:])
    for code, _, *signs in _ROWS
    for sign in (code, *signs)
}
_OF_SIGN |= {f"{sign[:-1]} $": codes for sign, codes in _OF_SIGN.items() if sign[1:].endswith("$") and sign != "A$"}
_LANGUAGES = "da:DKK en:USD hi:INR is:ISK ja:JPY nb:NOK nn:NOK no:NOK ro:RON ru:RUB sv:SEK ur:PKR zh:CNY"
_OF_LANGUAGE = dict(pair.split(":") for pair in _LANGUAGES.split())
WITH_THOUSANDTHS = frozenset("BHD IQD JOD KWD OMR TND".split())
WITHOUT_FRACTIONS = frozenset("CLP COP HUF IDR ISK JPY KRW PYG VND".split())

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
        usual = _OF_COUNTRY.get(locale.country, "")
        # The language speaks only where the country has no currency of that sign, and the page names no other.
        by_language = _OF_LANGUAGE.get(locale.language, "") if not stated & candidates else ""
        evidence = (candidates, *evidence, frozenset({usual}), frozenset({by_language}))
    for codes in evidence:
        if len(fitting := codes & (candidates or CODES)) == 1:
            return next(iter(fitting))
    return None
