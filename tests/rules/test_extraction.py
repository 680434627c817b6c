from decimal import Decimal

import pytest

from webharvest.document.page import Page
from webharvest.rows import Column, FieldType
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract, tables
from webharvest.rules.apply import read_field
from webharvest.rules.extraction import GAVE_UP

SHOP = Page(
    "list",
    """<html lang=en><body class=list>
    <div class="item new"><a href=/a>A</a><b>£5.00</b><i>x</i><i>y</i></div>
    <section><h1>Lead</h1><u>z</u></section>
    <div class=item><a href=/b>B</a></div>
    <div class=item><b>£1.00</b></div>
    <div class=items><a href=/all>All</a></div>
    <div class=item><a href=/c>C</a><b>Ask us</b></div>""",
    "https://shop.example/",
)
ITEMS = Rule(
    "products",
    (
        FieldRule(Concept("name"), "a", required=True),
        FieldRule(Concept("price", FieldType.MONEY), "b"),
        FieldRule(Concept("tags"), "i", many=True),
    ),
    region="//div[has-class('item')]",
    gate="body[has-class('list')]",
    address="a/@href",
)
LEAD = Rule("products", (FieldRule(Concept("name"), "h1"), FieldRule(Concept("tags"), "u")), "//section")


def test_rows_are_flat_typed_and_null_where_a_value_is_absent():
    own = {"_page": "list", "_table": "products"}
    nothing = {"price": None, "price_currency": None, "tags": None}
    assert extract(RuleSet((ITEMS,)), SHOP) == [
        own | {"name": "A", "price": Decimal("5.00"), "price_currency": "GBP", "tags": ["x", "y"]},
        own | {"name": "B"} | nothing,
        own | {"name": "C"} | nothing | {"_unparsed": {"price": "Ask us"}},
    ]


def test_raw_rows_keep_the_pages_wording():
    rows = extract(RuleSet((ITEMS,)), SHOP, raw=True)
    assert rows[2] == {"_page": "list", "_table": "products", "name": "C", "price": "Ask us", "tags": None}


def test_rules_of_one_table_give_its_columns_in_document_order_and_no_region_twice():
    rules = RuleSet((ITEMS, LEAD, ITEMS))
    rows = extract(rules, SHOP)
    assert [row["name"] for row in rows] == ["A", "Lead", "B", "C"]
    assert (rows[1]["tags"], rows[1]["price"], rows[1].reads) == (["z"], None, {"name", "tags"})
    assert (rows[0].address, rows[0].listed, rows[0].table) == (
        "https://shop.example/a",
        True,
        tables(rules)["products"],
    )
    assert rows[0].table.columns[1:] == (
        Column("price", FieldType.MONEY),
        Column("price_currency"),
        Column("tags", many=True),
    )


@pytest.mark.parametrize(("subpage", "answers_for_it"), [("", True), ("reviews", False)])
def test_a_records_page_answers_for_the_columns_that_its_like_give(subpage, answers_for_it):
    def rule(*names, **more):
        fields = tuple(FieldRule(Concept(name), ".//b") for name in names)
        return Rule("goods", fields, children=(Rule("sizes", fields, ".//li"),), **more)

    rules = RuleSet((rule("name"), rule("name", "price", gate="false()", subpage=subpage)))
    [row] = extract(rules, Page("p", "<ul><li><b>Small</b></ul>"))
    assert ["price" in each.reads for each in (row, *row["sizes"])] == [answers_for_it] * 2


def test_a_shut_gate_or_an_empty_region_gives_no_row():
    assert extract(RuleSet((ITEMS, LEAD)), Page("p", "<div class=item><a>A</a></div><section></section>")) == []


def test_a_taught_currency_field_is_not_overwritten():
    fields = (FieldRule(Concept("price_currency"), "//h1"), FieldRule(Concept("price", FieldType.MONEY), "//b"))
    assert extract(RuleSet((Rule("t", fields),)), SHOP)[0]["price_currency"] == "Lead"


PAGE = Page(
    "p",
    r"""<li class="a" data-x='{"n": [1.50, 2]}'>ISBN: <b>0&amp;1</b>; 2; 3</li><li></li>
    <div><p>one<span>ad</span></p><p>two</p></div>
    <script>var t = "caf\u00e9 \ud83d\ude00\ud83d\u0000\/";</script>
    <script type="application/ld+json">//<![CDATA[
    {"@graph": [{"@type": "Book", "name": "A &amp; <b>B</b>", "offers": {"price": 19.90}}]} //]]></script>
    <script type="application/json">{broken</script>""",
)


@pytest.mark.parametrize(
    ("concept", "rule", "value"),
    [
        ({"lead": r"^ISBN:\s*", "follow": ";"}, {"path": "//li"}, "0&1"),
        ({"lead": "(?i)(isbn|ean): ", "follow": ";"}, {"path": "//li"}, "0&1"),
        ({"lead": "(?:: |; )", "follow": "(?=;|$)"}, {"path": "//li", "many": True}, ["0&1", "2", "3"]),
        ({"lead": " ", "value": r"\d"}, {"path": "//li"}, "3"),
        ({"lead": "EAN"}, {"path": "//li"}, None),
        ({"lead": '<li class="a"[^>]*>', "follow": "</li>"}, {"path": "//li", "source": "markup"}, "ISBN: 0&1; 2; 3"),
        ({}, {"path": "//li/text()[2]"}, "; 2; 3"),
        ({}, {"path": "count(//li)"}, "2"),
        ({}, {"path": "//li", "source": "@class"}, "a"),
        ({}, {"path": "//li", "source": "@id"}, None),
        ({}, {"path": "//div | //p", "join": True, "exclude": (".//span",)}, "one\n\ntwo"),
        ({"lead": 't = "', "follow": '"'}, {"path": "//script", "source": "script"}, "café 😀/"),
        ({}, {"path": "//script", "source": 'json:"@graph"[0].name'}, "A & B"),
        ({}, {"path": "//script", "source": 'json:"@graph"[].offers.price'}, "19.90"),
        ({}, {"path": "//script", "source": 'json:length("@graph"[0].offers.price)'}, None),
        ({}, {"path": "//li/@data-x", "source": "json:n", "many": True}, ["1.50", "2"]),
    ],
)
def test_each_source(concept, rule, value):
    assert read_field(FieldRule(Concept("x", **concept), **rule), PAGE.root, PAGE) == value


def test_many_leads_and_no_follow_do_not_exhaust_the_time_limit():
    fields = (FieldRule(Concept("x", lead="ISBN:", follow="EAN"), "//p"), FieldRule(Concept("y"), "//b"))
    [row] = extract(RuleSet((Rule("t", fields),)), Page("p", "<b>y</b><p>" + "ISBN: " * 200_000))
    assert (row["x"], row.get("_unparsed")) == (None, None)


def test_an_expression_that_backtracks_is_given_up_once_a_page():
    fields = (FieldRule(Concept("x", value="(?:a|aa)+"), "."), FieldRule(Concept("y"), "."))
    rows = extract(RuleSet((Rule("t", fields, "//p"),)), Page("p", f"<p>{'a' * 80}!" * 1000))
    assert [row["_unparsed"] for row in rows] == [{"x": GAVE_UP}] * 1000
