"""Examples as people type them, and values that are not in the page's text."""

import json
import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from tests.support.teaching import SITE, page, teach
from webharvest.document.page import Page
from webharvest.learning.annotation import Region
from webharvest.learning.examples.locate import locate


@pytest.mark.parametrize(
    ("typed", "shown", "other", "expected"),
    [
        ("the  BLUE kettle", "The Blue\n Kettle", "A pot", "A pot"),
        ('Ida\'s "best" - really...', "Ida’s “best” – really…", "A pot", "A pot"),
        ("Time. ... With", "Time. ... With", "A pot", "A pot"),
        ("Blue Kettle", "Blue \x08Kettle", "A pot", "A pot"),
        ("Café", "Cafe\u0301", "Bar", "Bar"),
        ("水壶(大)", "水壶（大）", "茶杯", "茶杯"),
        ("Blue Kettle", "<b>Blue</b> Ket<i>tle</i>", "A pot", "A pot"),
        ("C++ (2nd ed.) [$5]", "Book: C++ (2nd ed.) [$5] | Shop", "Book: a* | Shop", "a*"),
        ("Ida Brandt", "Posted by Ida Brandt on 3 May", "Posted by Omar Ali Said on 12 June", "Omar Ali Said"),
        ("Oslo", "Acme, Oslo, Norway", "Zenith Ltd, La Paz, Bolivia", "La Paz"),
        ("0638", "Ref. (new) 0638", "Ref. (new) 0071", "0071"),
        (7600, "€ 7.600,-", "€ 850,50", "€ 850,50"),
        ("7600", "€ 7.600,-", "€ 850,50", "€ 850,50"),
        ("8.71", "8,71 €", "1 299,00 €", "1 299,00 €"),
        (19.5, "$19<sup>50</sup>", "$7<sup>99</sup>", "$7 99"),
        (40, "<b>40</b><small>,00 zł</small>", "<b>12</b><small>,50 zł</small>", "12,50 zł"),
        (Decimal("5.00"), "Now only $5 a piece", "Now only $1,250.75 a piece", "1,250.75"),
        (19.5, "$<b>19</b><i>50</i>", "$<b>7</b><i>99</i>", "$799"),
        ("Tea &amp; cake", "Tea &amp; cake", "A pot", "A pot"),
        (22, "In stock (22 available)", "In stock (3 available)", "3"),
        (date(2024, 3, 4), "4 March 2024", "1 May 2021", "1 May 2021"),
        (date(2024, 3, 4), "发布于 2024年3月4日", "发布于 2021年12月25日", "2021年12月25日"),
        ("2024-03-04", "Mar 4, 2024 by Ida", "Dec 25, 2021 by Omar", "Dec 25, 2021"),
        (datetime(2024, 3, 4, 9, 30), "4 March 2024 at 9:30 am", "1 May 2021 at 11:00 pm", "1 May 2021 at 11:00 pm"),
    ],
)
def test_a_loosely_typed_example_is_found(typed, shown, other, expected):
    body = '<h1>Item</h1><p class="fact">{}</p><p>Footer</p>'
    assert teach((body.format(shown), {"value": typed})).read(body.format(other)) == {"value": expected}


def test_a_number_is_not_found_inside_another():
    body = '<p class="a">120</p><p class="b">20.5</p><p class="c">1,20</p><p class="d">{}</p>'
    assert teach((body.format(20), {"value": 20})).read(body.format(7)) == {"value": "7"}


@pytest.mark.parametrize("seed", range(40))
def test_any_word_between_any_marks_is_reproduced(seed):
    dice = random.Random(seed)

    def marks():
        return "".join(dice.choices("$()[]{}*+?.^|\\'\"-,: 7", k=dice.randint(0, 5)))

    value = f"Q{marks()}z".replace("  ", " ")
    body = f"<p>{marks()} {value} {marks()}</p>"
    taught = teach((body, {"value": value}))
    assert taught.read(body) == {"value": " ".join(value.split())}


@pytest.mark.parametrize("typed", [f"{SITE}/files/a%20b.pdf", "/files/a b.pdf", "../files/a%20b.pdf"])
def test_a_link_is_found_however_it_is_written(typed):
    body = '<a href="/">Home</a><a class="manual" href="../files/{}.pdf">Manual</a>'
    assert teach((body.format("a%20b"), {"manual": typed})).read(body.format("c")) == {"manual": "../files/c.pdf"}


def test_an_image_is_read_whether_it_loads_lazily_or_not():
    lazy = '<img src="/logo.png"><div class="photo"><img src="/blank.gif" data-src="/img/{}.jpg"></div>'
    eager = '<img src="/logo.png"><div class="photo"><img src="/img/{}.jpg"></div>'
    for example in (lazy, eager):
        taught = teach((example.format("kettle"), {"image": f"{SITE}/img/kettle.jpg"}))
        assert [taught.read(body.format("pot"))["image"] for body in (lazy, eager)] == ["/img/pot.jpg"] * 2


@pytest.mark.parametrize(
    "body",
    [
        '<button data-sku="@">Buy</button>',
        '<form><input name="qty" value="1"><input type="hidden" name="sku" value="@"></form>',
        '<p class="stars @"></p>',
        "<noscript><b>@</b></noscript>",
        '<a href="/cart?add=@&amp;n=1">Buy</a>',
        """<div data-product='{"stock": 3, "sku": "@"}'></div>""",
        '<script>var a = 1;</script><script>window.state = {"page": {"item": {"sku": "@"}}};</script>',
        "<script>track({shop: 'main', sku: '@', n: 1});</script>",
    ],
)
def test_a_value_in_an_attribute_or_a_script(body):
    taught = teach((body.replace("@", "KT1234"), {"sku": "KT1234"}))
    assert taught.read(body.replace("@", "PX98")) == {"sku": "PX98"}


def test_a_scripts_string_is_decoded():
    body = "<script>show({{name: {}, n: 1}})</script>"
    taught = teach((body.format(json.dumps('Café "Noir"')), {"name": 'Café "Noir"'}))
    assert taught.read(body.format(json.dumps("水壶"))) == {"name": "水壶"}


def linked(*things):
    return page(
        "<h1>Item</h1>", "".join(f'<script type="application/ld+json">{json.dumps(t)}</script>' for t in things)
    )


def test_json_ld_is_read_by_type_and_label_not_by_position():
    def graph(price, order, **facts):
        properties = [{"@type": "PropertyValue", "name": key, "value": value} for key, value in facts.items()]
        item = {
            "@type": "Product",
            "name": f"Item {price}",
            "offers": {"price": price},
            "additionalProperty": properties,
        }
        return linked({"@graph": [{"@type": "WebSite", "name": "Shop"}, item][::order]})

    taught = teach((graph(12.5, 1, Size="XL", Fit="Slim"), {"name": "Item 12.5", "price": "12.50", "fit": "Slim"}))
    assert taught.read(graph(3, -1, Fit="Loose", Size="S")) == {"name": "Item 3", "price": "3", "fit": "Loose"}


def test_json_ld_may_give_one_thing_or_a_list_of_them():
    def book(author):
        return linked({"@type": "Organization", "name": "Shop"}, {"@type": "Book", "author": author})

    ida, omar = ({"@type": "Person", "name": name} for name in ("Ida", "Omar"))
    for example, names in [([ida, omar], ("Ida", "Omar")), (ida, ("Ida",))]:
        taught = teach((book(example), {"authors": names}))
        assert [taught.read(book(author))["authors"] for author in ([omar, ida], omar)] == [["Omar", "Ida"], ["Omar"]]


def test_a_plain_number_is_found_in_the_digits_of_another_script():
    taught = teach(("<b class=price>\u200f١٬٨٤٩٫٥٠ ر.س.\u200f</b>", {"price": 1849.5}))
    assert taught.read("<b class=price>٧٥٫٠٠ ر.س.</b>") == {"price": "٧٥٫٠٠ ر.س."}


@pytest.mark.parametrize("shown", ["2 weeks ago", "14 days ago", "1 Mar '24"])
def test_a_day_is_found_in_few_words(shown):
    fetched = Page("p", f"<h1>Kettle</h1><i>{shown}</i>", fetched=datetime(2024, 3, 15, 12, tzinfo=UTC))
    assert [each.value for each in locate(date(2024, 3, 1), Region.of(fetched))] == [shown]
