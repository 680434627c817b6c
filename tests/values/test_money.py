from decimal import Decimal

import pytest
from babel.numbers import format_currency, get_territory_currencies

from webharvest.document.page import Page
from webharvest.rows import FieldType
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract
from webharvest.values import Convention


def price(markup, language="", url=None, lead="", source="text"):
    field = FieldRule(Concept("price", FieldType.MONEY, lead=lead), "//b", source)
    [row] = extract(RuleSet((Rule("t", (field,)),)), Page("p", f"<html lang='{language}'>{markup}", url))
    return row.get("_unparsed") or f"{row['price']} {row['price_currency']}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("£51.77", "51.77 GBP"),
        ("1 299,00 zł", "1299.00 PLN"),
        ("€ 7.600,-", "7600 EUR"),
        ("CHF 1'299.–", "1299 CHF"),
        ("R$ 1.299,90", "1299.90 BRL"),
        ("US $12.50", "12.50 USD"),
        ("$5 CAD", "5 CAD"),
        ("EUR12,5", "12.5 EUR"),
        ("12,900원", "12900 KRW"),
        ("1 990 ₽", "1990 RUB"),
        ("Rp 150.000", "150000 IDR"),
        ("KWD 1.250", "1.250 KWD"),
        ("€1.2M", "1200000 EUR"),
        ("-£5.00", "-5.00 GBP"),
        ("19€99", "19.99 EUR"),
        ("£19<sup>99</sup>", "19.99 GBP"),
        ("1.299<sup>99</sup> €", "1299.99 EUR"),
        ("<i>19</i> <i>,99</i> €", "19.99 EUR"),
        ("£9.99 £9.99", "9.99 GBP"),
        ("12,99 € inkl. 19% MwSt.", "12.99 EUR"),
        ("Price - £5 per 100 g", "5 GBP"),
        ("12.50", "12.50 None"),
    ],
)
def test_an_amount_is_exact_and_has_its_currency(text, expected):
    assert price(f"<b>{text}</b>") == expected


@pytest.mark.parametrize("text", ["$20 - $10", "10-20", "$1-2 million", "10€ 20€", "£20 £15", "1万5000円"])
def test_two_amounts_keep_their_text(text):
    assert price(f"<b>{text}</b>") == {"price": text}


@pytest.mark.parametrize("text", ["Call us", "Only 3 left", "-20%", "3 days"])
def test_a_remark_keeps_its_text(text):
    assert price(f"<b>{text}</b>") == {"price": text}


@pytest.mark.parametrize(
    ("text", "language", "url", "currency"),
    [
        ("$5", "", None, None),
        ("$5", "es", None, None),
        ("$5", "en", None, "USD"),
        ("$5", "en-CA", None, "CAD"),
        ("$5", "en-US", "https://shop.example.com.au/", "AUD"),
        ("$5", "es-MX", None, "MXN"),
        ("¥5", "zh-CN", None, "CNY"),
        ("¥5", "ja", None, "JPY"),
        ("¥5", "en", None, None),
        ("5 kr", "sv", None, "SEK"),
        ("5 kr.", "en", "https://shop.example.dk/", "DKK"),
        ("5", "de", "https://shop.example.de/", None),
    ],
)
def test_a_shared_sign_is_settled_by_country_or_language(text, language, url, currency):
    assert price(f"<b>{text}</b>", language, url) == f"5 {currency}"


@pytest.mark.parametrize(
    "evidence",
    [
        '<script type="application/ld+json">{"priceCurrency": "CAD"}</script>',
        '<meta content="CAD" itemprop="priceCurrency">',
        "<meta property='product:price:currency' content='CAD'>",
        '<script>shop = {"currency":"CAD"}</script>',
    ],
)
def test_the_pages_own_word_outranks_its_language(evidence):
    assert price(f"{evidence}<b>$5</b>", "en-US") == "5 CAD"


def test_a_page_that_offers_several_dollars_is_not_guessed_at():
    assert price('<a data-currency="CAD"></a><a data-currency="USD"></a><b>$5</b>', "en") == "5 None"


def test_a_sign_outside_the_value_is_found():
    assert price("<b>Now £5</b>", lead="Now £") == "5 GBP"
    assert price("<p><i>€</i><b>5</b></p>") == "5 EUR"
    assert price("<b content='5.00'>5,00 €</b>", source="@content") == "5.00 EUR"


@pytest.mark.parametrize("text", ["$10 - $20", "$10-20", "10–20 €", "From 10 to 20 EUR"])
def test_a_range_gives_its_low_end_and_loses_nothing(text):
    row = row_of(text, Convention(ranges=True))
    assert (row["price"], row["price_high"]) == (10, 20)
    assert row_of(text, Convention())["_unparsed"] == {"price_high": text}


@pytest.mark.parametrize("tag", "pt_BR de_AT de_CH es_CL es_GT en_TT nl_NL ar_SA he_IL sq_AL hi_IN vi_VN bn_BD".split())
@pytest.mark.parametrize("amount", [-5, 1234, 1234567])
def test_an_amount_is_read_as_cldr_writes_it_at_home(tag, amount):
    [code] = get_territory_currencies(tag[-2:])
    row = row_of(format_currency(amount, code, locale=tag, numbering_system="default"), Convention(), tag)
    assert (row["price"], row["price_currency"]) == (amount, code)


def test_a_page_in_another_language_outranks_the_column():
    american = Convention(decimal=".", currency="USD", language="en-us")
    assert row_of("1.141 €", american, "de-DE")["price"] == 1141
    assert row_of("1.141 €", Convention(decimal="."), "de-DE")["price"] == 1141
    assert row_of("$5", american, "en-CA")["price_currency"] == "CAD"
    assert row_of("$5", Convention(currency="CAD", language="en-us"), "en-US")["price_currency"] == "CAD"
    assert row_of("1.799 €", Convention(decimal=".", language="de"), "de")["price"] == Decimal("1.799")


def row_of(text, convention, language=""):
    field = FieldRule(Concept("price", FieldType.MONEY), "//b", convention=convention)
    return extract(RuleSet((Rule("t", (field,)),)), Page("p", f"<html lang='{language}'><b>{text}</b>"))[0]
