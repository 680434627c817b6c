"""Prices as shop platforms mark them up, with examples and without."""

from decimal import Decimal

import pytest

from tests.support.teaching import page, teach
from webharvest.demo import Shop
from webharvest.document.page import Page
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn, learn_saved
from webharvest.learning.teaching import Teaching
from webharvest.rules import extract

NAMES = "Kettle Teapot Grinder Skillet Colander Whisk Ladle Toaster".split()


def product(price, name="Kettle", after=""):
    body = f'<main><div class="info"><h1>{name}</h1>{price}</div>{after}</main>'
    return page(body, f"<title>{name}</title>", name)


def amount(text):
    return f'<span class="amount">{text}</span>'


def box(inside):
    return f'<p class="price">{inside}</p>'


def discovered_prices(pages):
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching()).rules
    return [(row.get("price"), row.get("old_price")) for each in pages for row in extract(rules, each)]


@pytest.mark.parametrize(
    "mark", ['style="text-decoration: line-through"', 'class="line-through"', 'class="card__old-price"']
)
def test_a_price_is_passed_over_when_it_is_struck_in_a_way_that_no_sample_showed(mark):
    taught = teach((product(box(amount("$10.00"))), {"price": 10}))
    sale = product(box(f"<span {mark}>{amount('$30.00')}</span> {amount('$20.00')}"))
    assert taught.read(sale) == {"price": "$20.00"}


@pytest.mark.parametrize("name", ["bold-price", "has-old-price"])
def test_a_class_that_only_resembles_a_struck_one_hides_no_price(name):
    taught = teach((product(box(amount("$10.00"))), {"price": 10}))
    assert taught.read(product(f'<p class="price {name}">{amount("$20.00")}</p>')) == {"price": "$20.00"}


def test_a_range_that_no_sample_showed_is_not_cut_to_its_start():
    taught = teach((product(box(amount("$10.00"))), {"price": 10}))
    spoken = '<span class="screen-reader-text">From $2.00 to $3.50</span>'
    assert taught.read(product(box(f"{amount('$2.00')} – {amount('$3.50')}{spoken}"))) == {"price": "$2.00 – $3.50"}


def test_a_former_price_does_not_slide_to_the_current_one():
    def offer(now, before=""):
        former = before and f'<span class="regular-price">{before}</span>'
        return product(f'<div class="prices">{former}<span class="price">{now}</span></div>')

    others = [offer(f"${n}.00") for n in range(20, 28)]
    taught = teach((offer("$8.00", "$9.00"), {"old_price": 9}), unlabelled=others)
    assert taught.read(others[0]) == {"old_price": None}


def test_a_deeply_wrapped_former_price_is_not_taken_from_a_related_item():
    def prices(before):
        return (
            "".join(f'<div class="{name}">' for name in ("a", "b", "c", "d", "e")) + f"<s>{before}</s>" + "</div>" * 5
        )

    def offer(own, related):
        return product(prices(own), after=f"<ul><li>{prices(related)}</li></ul>")

    others = [offer("", "$50.00"), offer("$30.00", "$60.00"), offer("", "$70.00")]
    taught = teach((offer("$9.00", "$40.00"), {"old_price": 9}), unlabelled=others)
    assert [taught.read(other)["old_price"] for other in others] == [None, "$30.00", None]


@pytest.mark.parametrize(
    ("plain", "reduced"),
    [
        (
            '<span class="final-price tax"><b>{now}</b></span>',
            '<span class="final-price tax"><b>{now}</b></span><span class="old-price tax"><b>{was}</b></span>',
        ),
        ('<b class="price">{now}</b>', '<b class="regular-price">{was}</b><i>-20%</i><b class="price">{now}</b>'),
        (
            "<p>Now: <b class='price--withoutTax'>{now}</b></p>",
            "<p>Was: <b class='price'>{was}</b></p><p>Now: <b class='price--withoutTax'>{now}</b></p>",
        ),
        ("<b>{now}*</b>", "<b><i class=standard-price>{was} *</i> <i class=sale-price>{now} *</i></b>"),
        ("<b>{now}</b>", "<del>{was}</del><span>Original price was: {was}.</span><ins>{now}</ins>"),
    ],
)
def test_discovery_tells_the_current_price_from_the_former(plain, reduced):
    pages = [
        product(box((plain if n % 3 else reduced).format(now=f"${n + 10}.50", was=f"${n + 40}.00")), name)
        for n, name in enumerate(NAMES)
    ]
    assert discovered_prices(pages) == [(Decimal(f"{n + 10}.50"), None if n % 3 else n + 40) for n in range(8)]


def test_an_unnamed_amount_on_one_of_two_pages_is_no_price():
    text = "<p>{0} is made by hand, and every {0} comes with a long guarantee and a box that can be used again.</p>"
    pages = [product(extra + text.format(name), name) for name, extra in (("Kettle", "<b>$839</b>"), ("Teapot", ""))]
    assert discovered_prices(pages) == [(None, None)] * 2


def test_the_total_of_the_basket_is_no_price():
    shop = Shop()
    paths = ["/", "/category/kitchen", *(f"/product/{number}" for number in (1, 2, 3, 4, 7, 10))]
    pages = {path: Page(path, shop.html(path), f"http://shop.example{path}") for path in paths}
    rules = learn_saved(pages, pages.get, Teaching()).rules
    assert [row["_page"] for each in pages.values() for row in extract(rules, each)] == paths[2:]


def test_words_before_a_price_do_not_lose_it():
    others = [product(box(text)) for text in ("Ab 12,50 €*", "9,00 €*", "Ab 7,20 €*")]
    taught = teach((product(box("74,99 €*")), {"price": 74.99}), unlabelled=others)
    assert [taught.read(other)["price"] for other in others] == ["12,50", "9,00", "7,20"]
