from datetime import date, datetime
from decimal import Decimal

import pytest

from webharvest.document.page import Page
from webharvest.learning.columns import type_columns
from webharvest.learning.teaching import Example, Teaching
from webharvest.rows import FieldType
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract


def listing(texts, language="", name="p"):
    items = "".join(f"<li title='{text}' data-src='{text}'>{text}</li>" for text in texts)
    return Page(name, f"<html lang='{language}'><ul>{items}</ul>", "https://shop.example/")


def learned(pages, name="x", source="text", example=None, declared=None):
    rules = RuleSet((Rule("t", (FieldRule(Concept(name), ".", source),), "//li"),))
    examples = () if example is None else (Example("p", "t", {name: example}),)
    return type_columns(rules, pages, Teaching(examples, types={"t": {name: declared}} if declared else {}))


def column(texts, language="", name="x", **options):
    page = listing(texts, language)
    return [row.get("_unparsed") or row[name] for row in extract(learned([page], name, **options), page)]


@pytest.mark.parametrize(
    ("name", "texts", "type"),
    [
        ("x", ["1", "20", "1,234,567"], "integer"),
        ("year", ["1999", "2024"], "integer"),
        ("x", ["4", "4.5", "n/a"], "number"),
        ("rating", ["4", "5"], "number"),
        ("x", ["£5", "£7.50", "£9", "Sold out"], "money"),
        ("reference_price", ["5.00", "7.50"], "money"),
        ("old_price", ["5.00", "Call us", "Call"], "money"),
        ("x", ["4 March 2024", "Monday, 11 March 2024"], "date"),
        ("date", ["2 hours ago", "3 days ago", "4 March 2024"], "date"),
        ("x", ["2024-03-04 10:00", "2024-03-05T11:00:00Z"], "datetime"),
        ("x", ["https://a.example/1", "//a.example/2"], "url"),
        ("image", ["/a.png", "b.jpg"], "url"),
    ],
)
def test_a_column_gets_the_type_that_its_values_bear_out(name, texts, type):
    assert learned([listing(texts)], name).rules[0].fields[0].concept.type == type


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("x", ["6-5", "7-0"]),
        ("x", ["002.937.72", "102.937.72"]),
        ("x", ["0123", "4567"]),
        ("x", ["9780141036144", "9780141187761"]),
        ("x", ["555 123 456", "555 987 654"]),
        ("x", ["+4930123", "+4940123"]),
        ("x", ["192.168.100.200", "172.217.169.110"]),
        ("x", ["1.2.10", "3.11.12"]),
        ("x", ["20240304", "20240305"]),
        ("x", ["320 pages", "12 pages"]),
        ("x", ["45%", "12%"]),
        ("x", ["Gift card for $50", "Poster $5"]),
        ("x", ["PHP 8", "Python 3", "Go 1"]),
        ("x", ["Results of 4 March 2024 announced", "Minutes from 5 March 2024 online"]),
        ("x", ["Free", "Basic", "Team", "5"]),
        ("title", ["1984", "2666"]),
        ("sku", ["12", "345"]),
        ("productId", ["12", "345"]),
        ("zip", ["94110", "10001"]),
        ("电话", ["110", "119"]),
        ("price", ["$10 or $20", "$5 or $9"]),
        ("price", ["$$", "$$$"]),
        ("date", ["March 4", "March 5"]),
        ("date", ["03/04/2024", "05/06/2024"]),
        ("x", ["3.350", "1.200"]),
    ],
)
def test_identifiers_and_doubtful_columns_stay_text(name, texts):
    assert column(texts, name=name) == texts


def test_an_identifier_stays_text_when_its_example_is_a_number():
    assert column(["123", "456"], name="sku", example=123) == ["123", "456"]


@pytest.mark.parametrize(
    ("texts", "language", "first"),
    [
        (["3.350", "12,5"], "en", 3350),
        (["3.350", "12.5"], "de", Decimal("3.35")),
        (["3.350", "950"], "", 3350),
        (["3.350", "1.200"], "de", 3350),
        (["3.350", "1.200"], "en", Decimal("3.35")),
        (["03/04/2024", "25/04/2024"], "en-US", date(2024, 4, 3)),
        (["03/04/2024", "04/25/2024"], "fr", date(2024, 3, 4)),
        (["03/04/24", "25/04/24"], "", date(2024, 4, 3)),
        (["03/04/2024", "05/06/2024"], "en-US", date(2024, 3, 4)),
        (["03/04/2024", "05/06/2024"], "en-GB", date(2024, 4, 3)),
    ],
)
def test_the_whole_column_decides_and_then_the_language(texts, language, first):
    assert column(texts, language)[0] == first


@pytest.mark.parametrize(
    ("texts", "example", "second"),
    [
        (["3.350", "1.200"], 3350, 1200),
        (["3.350", "1.200"], "3350", 1200),
        (["03/04/2024", "05/06/2024"], date(2024, 4, 3), date(2024, 6, 5)),
        (["03/04/2024", "05/06/2024"], "2024-04-03", date(2024, 6, 5)),
        (["2024-03-04 10:00", "2024-03-05 11:00"], date(2024, 3, 4), date(2024, 3, 5)),
        (["2024-03-04 10:00", "2024-03-05 11:00"], datetime(2024, 3, 4, 10), datetime(2024, 3, 5, 11)),
        (["$1999", "$500"], 19.99, Decimal("5.00")),
        (["320 pages", "12 pages"], 320, 12),
    ],
)
def test_a_plainly_typed_example_outranks_the_language(texts, example, second):
    assert column(texts, "en-US", example=example)[1] == second


def test_an_attribute_is_written_for_programs():
    assert column(["12.500", "3.350"], "de", name="weight", source="@title") == [Decimal("12.5"), Decimal("3.35")]


def test_a_value_that_contradicts_its_column_keeps_its_text():
    assert column(["1,50 €", "2,50 €", "3,50 €", "4,50 €", "5.50 €"])[3:] == [Decimal("4.50"), {"x": "5.50 €"}]


def test_a_site_in_two_languages_is_read_page_by_page():
    pages = [
        listing(["1,50 €", "1.200 €", "2,50 €", "3,50 €", "4,50 €", "5,50 €"], "de"),
        listing(["€1.50", "€1,200"], "en", "q"),
    ]
    rules = learned(pages)
    assert [row["x"] for page in pages for row in extract(rules, page)[:2]] == [Decimal("1.5"), 1200] * 2


def test_cents_in_an_element_of_their_own_fit_any_column():
    assert column(["173 34 Lei", "12 99 Lei", "5 00 Lei", "6 00 Lei", "1.299 99 Lei"])[-1] == Decimal("1299.99")


def test_a_declared_type_is_kept():
    assert column(["12", "13"], declared=FieldType.TEXT) == ["12", "13"]
    assert column(["12 kg", "heavy"], declared=FieldType.INTEGER) == [12, {"x": "heavy"}]


def test_a_link_attribute_is_a_link():
    assert column(["a", "javascript:x()"], source="@data-src") == ["https://shop.example/a", {"x": "javascript:x()"}]


def test_a_list_takes_the_currency_that_other_pages_state():
    page, product = listing(["$5"], "en"), Page("q", '<meta itemprop="priceCurrency" content="CAD">')
    assert extract(learned([page, product]), page)[0]["x_currency"] == "CAD"


def test_the_rules_of_a_table_share_a_type():
    rules = RuleSet(tuple(Rule("t", (FieldRule(Concept("x"), "."),), f"//li[{n}]") for n in (1, 2)))
    fields = [rule.fields[0] for rule in type_columns(rules, [listing(["4", "4.5"])], Teaching()).rules]
    assert [(field.concept.type, field.sample) for field in fields] == [("number", "4"), ("number", "4.5")]
