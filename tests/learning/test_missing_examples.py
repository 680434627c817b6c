"""Examples that are not on their page: a changed price, a typo, a block page, an outdated stored row."""

import re
import tomllib
from datetime import date
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

import pytest

from tests.support.teaching import SITE, page, teach
from webharvest.document.obstacles import Obstacle, obstacle
from webharvest.errors import HarvestError
from webharvest.learning.examples.diagnosis import ExampleNotFound

IDENTIFIED = {
    "label": "<table><tr><th>Price</th><td>£{0}</td></tr><tr><th>Postage</th><td>£2.00</td></tr></table>",
    "label in the text": "<p>Postage: £2.00</p><p>Price: £{0}</p>",
    "microdata": '<div itemscope><b itemprop="price">£{0}</b></div>',
    "JSON-LD": '<script type="application/ld+json">{{"offers": {{"price": "{0}"}}}}</script><b class="n">£{0}</b>',
    "Open Graph": '<meta property="product:price:amount" content="{0}"><b class="n">£{0}</b>',
}
UNIDENTIFIED = '<h1>Kettle</h1><p class="price">£{0}</p>'


@pytest.mark.parametrize("kind", IDENTIFIED)
def test_a_changed_price_is_accepted_where_the_page_identifies_it(kind):
    body = IDENTIFIED[kind]
    taught = teach((body.format("18.00"), {"price": "£20.00"}))
    assert taught.read(body.format("7.50"))["price"] in ("£7.50", "7.50")
    (warning,) = taught.warnings
    assert all(part in warning for part in ("example0", "price", "£20.00", "18.00"))


def test_another_example_may_show_which_label_is_the_price():
    body = "<dl><dt>Preis</dt><dd>{} €</dd><dt>Versand</dt><dd>2,00 €</dd></dl>"
    taught = teach((body.format("18,00"), {"price": 20}), (body.format("5,00"), {"price": 5}))
    assert taught.read(body.format("7,50")) == {"price": "7,50 €"}
    assert len(taught.warnings) == 1


def test_the_old_price_now_struck_out_is_not_learned_as_the_price():
    body = '<div itemscope><del>£{}</del> <b itemprop="price">£{}</b></div>'
    taught = teach((body.format("20.00", "18.00"), {"price": 20}))
    assert taught.read(body.format("9.00", "7.50")) == {"price": "£7.50"}
    assert taught.warnings


@pytest.mark.parametrize(
    "others", [[], [(UNIDENTIFIED.format("5.00"), {"price": 5})]], ids=["alone", "with a good one"]
)
def test_a_changed_price_that_nothing_identifies_is_an_error(others):
    with pytest.raises(ExampleNotFound, match=r"price, '£20\.00', is not on example0.*nearest text is '£18\.00'"):
        teach((UNIDENTIFIED.format("18.00"), {"price": "£20.00"}), *others)


@pytest.mark.parametrize(
    "entry", ["<b>Status</b> changed from <i>{}</i> to <i>{}</i>", "status: {} -> {}", "status: <a>{}</a> -> <a>{}</a>"]
)
@pytest.mark.parametrize("states", [["Open", "Fixed"], ["Open", "In review", "Fixed"]])
def test_an_old_value_that_is_left_in_a_log_of_changes_does_not_teach_the_log(entry, states):
    def ticket(*states):
        log = "".join(f"<li>{entry.format(*pair)}</li>" for pair in pairwise(states))
        return f"<h1>It leaks</h1><table><tr><th>Status</th><td>{states[-1]}</td></tr></table><ul>{log}</ul>"

    taught = teach((ticket(*states), {"status": "Open"}))
    assert taught.read(ticket("Open", "Rejected")) == {"status": "Rejected"}
    (warning,) = taught.warnings
    assert "'Fixed', not 'Open'" in warning
    assert not teach((ticket(*states, "Open"), {"status": "Open"})).warnings


def test_a_chance_number_in_the_markup_does_not_hide_a_changed_price():
    with pytest.raises(ExampleNotFound):
        teach((UNIDENTIFIED.format("18.00") + '<div data-delay="20"></div><script>wait(20)</script>', {"price": 20}))


def test_two_stated_prices_identify_neither():
    with pytest.raises(ExampleNotFound):
        teach(("<p>Price: £5.00</p><p>Price: £6.00</p>", {"price": 20}))


def test_a_typo_in_a_text_is_an_error_even_under_a_label():
    with pytest.raises(HarvestError, match="nearest text is 'Ida Brandt'") as raised:
        teach(("<h1>Idle Brands</h1><dl><dt>Author</dt><dd>Ida Brandt</dd></dl>", {"author": "Ida Brant"}))
    assert (raised.value.page, raised.value.field) == ("example0", "author")


def test_the_missing_one_of_several_values_is_named():
    with pytest.raises(ExampleNotFound, match=r"'potts'.*'pots'"):
        teach(("<p><a>tea</a> <a>pots</a></p>", {"tags": ("tea", "potts")}))


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("<h1>Access denied</h1><p>Reference 18.2</p>", "looks blocked"),
        ("<p>请完成安全验证</p><script>start()</script>", "looks blocked"),
        ('<div id="root"></div><script src="/app.js"></script>', "rendered by JavaScript"),
        ("<h1>Shop</h1><noscript>Please enable JavaScript.</noscript><script></script>", "rendered by JavaScript"),
        ("<h1>Pot</h1>", "Copy the value"),
    ],
)
def test_the_error_says_what_kind_of_page_it_got(body, advice):
    with pytest.raises(ExampleNotFound, match=advice):
        teach((body, {"name": "Kettle"}))


def test_a_page_that_only_mentions_a_captcha_is_no_obstacle():
    text = "<p>" + "Some words about kettles. " * 30 + "</p>"
    assert obstacle(page(f"<h1>Kettle</h1>{text}<form>Captcha</form><script></script>")) is None
    assert obstacle(page(f"<h1>How a CAPTCHA works</h1>{text * 3}")) is None
    assert obstacle(page("<p>One moment.</p>", "<title>Just a moment...</title>")) is Obstacle.BLOCKED


def stored(n, outdated=False):
    body = (
        f'<div class="item"><h1>Item {n}</h1><b>{n + outdated},50 €</b><i>{n} May 2024</i>'
        f'<a href="../files/{n}">Manual</a>'
        f"<ul><li>tag{n}</li><li>all</li></ul></div><aside><b>{n},50 €</b></aside>"
    )
    values = {"name": f"Item {n}", "price": Decimal(f"{n}.50"), "day": date(2024, 5, n), "manual": f"{SITE}/files/{n}"}
    return body if n % 2 and outdated else body.partition("<aside>")[0], {**values, "tags": [f"tag{n}", "all"]}


def test_stored_rows_teach_although_a_few_are_outdated():
    rows = [stored(n, outdated=n < 4) for n in range(1, 13)]
    taught = teach(*rows, tolerant=True)
    expected = {"name": "Item 20", "price": "20,50 €", "day": "20 May 2024", "manual": "../files/20"}
    assert taught.read(stored(20)[0]) == {**expected, "tags": ["tag20", "all"]}
    assert not taught.warnings
    with pytest.raises(ExampleNotFound):
        teach(*rows)


def test_tolerance_ends_where_most_rows_are_outdated():
    with pytest.raises(ExampleNotFound):
        teach(*[stored(n, outdated=n < 14) for n in range(2, 18, 2)], tolerant=True)


def test_the_manuals_example_and_its_error_are_as_written():
    manual = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    site, html, error = (
        re.search(rf"```{kind}\n(.*?)\n```", manual, re.DOTALL)[1] for kind in ("toml", "html", "text")
    )
    fields = tomllib.loads(site)["examples"][0]["fields"]
    expected = {"name": "Blue Kettle", "price": "19,90 €", "maker": "Acme", "tags": ["kitchen", "tea"]}
    assert teach((html, fields)).read(html) == expected
    with pytest.raises(ExampleNotFound) as raised:
        teach((html, {"maker": "Acne"}))
    assert str(raised.value).replace("example0", "items/kettle.html") == error
