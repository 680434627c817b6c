import pytest

from webharvest.document.page import Page
from webharvest.document.roles import is_boilerplate, is_former, is_hidden, is_related, is_side_amount, is_teaser
from webharvest.rules.xpath import select


def marked(markup):
    return Page("p", f"<main><div>{markup}</div></main>").root.find(".//*[@id='it']")


@pytest.mark.parametrize(
    "markup",
    [
        "<del><b id=it>$30</b></del> <ins>$20</ins>",
        "<b id=it class=oldPrice>$30</b>",
        "<b id=it class=price--rrp>$30</b>",
        "<b id=it>Was $30</b>",
        "Compare at <b id=it>$30</b>",
        "<i>RRP:</i> <b id=it>£30</b>",
        "<p>Lowest price in the 30 days before the reduction: <b id=it>30,00 €</b></p>",
        "<p id=it>Najniższa cena z 30 dni: 30,00 zł</p>",
        "<p>原价：<b id=it>¥30</b></p>",
        "<p>Regular price <b id=it>$1,030</b></p><p>Sale price <b>$999.99</b></p>",
        "<b id=it class='price x7f'>$30.00</b> <b class=price>$20.00</b>",
    ],
)
def test_a_former_price_is_known_to_python_and_to_xpath(markup):
    node = marked(markup)
    assert is_former(node)
    assert select("self::*[is-former()]/text()[is-former()]", node)


@pytest.mark.parametrize(
    "markup",
    [
        "<i>You save</i> <b id=it>$5</b>",
        "<b id=it>$5</b><i>/month</i>",
        "or 4 interest-free payments of <b id=it>$5</b>",
        "<b id=it>(2,50 € / 100 g)</b>",
        "<b id=it>200 Kč</b> měsíčně",
        "<i>Versand:</i><b id=it>4,90 €</b>",
        "<b id=it class=unit-price>$5</b>",
        "<p id=it>Free delivery on orders over $50</p>",
        "Kostenloser Versand ab <b id=it>49 €</b>",
    ],
)
def test_side_amounts(markup):
    assert is_side_amount(marked(markup))


@pytest.mark.parametrize(
    "markup",
    [
        "<i>Was $30</i> <b id=it>$20</b>",
        "<i>Regular price</i> <b id=it class=regular-price>$30</b>",
        "<b id=it class=regular-price>$30</b><p>or <b>$3</b>/month</p>",
        "<p>The Night Before</p><b id=it>$20</b>",
        "<p>TE-3091</p><p>TE-3091-MOS-2</p><b id=it>1260.95</b>",
        "<button>Save</button><b id=it>$20</b>",
        "<p id=it>Free shipping | From $20</p>",
        "<i>Save 20%</i><b id=it>$20</b>",
        "<i>Free shipping</i><b id=it>$20</b><i>Shipping is added at the till</i>",
        "<b class='price x7f'>$30.00</b> <b id=it class=price>$20.00</b>",
        "<b class='price low'>$20.00</b> – <b id=it class='price high'>$30.00</b>",
        "<p><b id=it class=price>$100</b></p><p class=post><b class=price>$5</b></p>",
        "<b id=it class=price>$20</b><b class='price off'>-$15</b>",
        "<p class=has-old-price><b id=it>$20</b></p>",
    ],
)
def test_the_price_has_neither_role(markup):
    assert not is_former(marked(markup))
    assert not is_side_amount(marked(markup))


def test_a_lead_tells_the_amounts_of_one_text_apart():
    node = marked("<p id=it>Was $30, now $20</p>")
    assert is_former(node, "Was $")
    assert not is_former(node, "Was $30, now $")


def test_where_a_node_stands():
    assert is_hidden(marked("<p style='DISPLAY: none'><b id=it>1</b></p>"))
    assert not is_hidden(marked("<p id=it class='hidden md:block'>1</p>"))
    assert is_boilerplate(marked("<ol class=breadcrumbs><li id=it>Home</li></ol>"))
    assert is_related(marked("<ul class=cross_sell><li id=it>Mug</li></ul>"))
    assert is_teaser(marked("<p><a href=a>A</a><b id=it>$1</b></p><p><a href=b>B</a><b>$2</b></p>"))
    assert not is_teaser(marked("<h1>A</h1><b id=it>$1</b>"))


def test_an_id_that_is_made_from_the_title_names_no_role():
    markup = '<title>Related work | Notes</title><p id="post-related-work">Ours</p><p id="post-related-list">Others</p>'
    assert list(map(is_related, Page("post", markup).root.iter("p"))) == [False, True]
