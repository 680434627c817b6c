"""Untaught pages whose markup says little: grids in rows, captions beside values, and menus with no name."""

import pytest

from tests.learning.test_junk import NUMBERS, SITE, product, prose, rows, title
from tests.support.layouts import words
from webharvest.document.page import Page


def page(path, body, heading="Larder"):
    return Page(f"{SITE}/{path}", f"<html><title>{heading}</title><body>{body}</body></html>", f"{SITE}/{path}")


def card(n, box="td", more=""):
    link = f'<a href="/goods/thing-{n}"><img src="/{n}.jpg"></a><br><a href="/goods/thing-{n}">{title(n)}</a>'
    return f'<{box}>{link}<br><span class="price">£{n + 10}.50</span>{more}</{box}>'


@pytest.mark.parametrize(
    ("grid", "row", "box"),
    [("<table>{}</table>", "<tr>{}</tr>", "td"), ("<div>{}</div>", '<ul class="products">{}</ul>', "li")],
)
def test_the_records_of_a_grid_are_its_cards_and_not_its_rows(grid, row, box):
    lines = (row.format("".join(card(4 * line + n, box) for n in range(4))) for line in range(24))
    found = rows([page("all", grid.format("".join(lines)))])
    assert [each["name"] for each in found] == list(map(title, range(96)))


def test_what_most_entries_say_is_not_their_title():
    def entry(n):
        act = "Tell me when it is back" if n in (3, 9) else "Put it in my trolley"
        button = f'<h3><a class="title" href="/take/{n}">{act}</a></h3>'
        return f'<li>{button}<p><a href="/goods/thing-{n}">{title(n)}</a></p><b class="price">£{n}.50</b></li>'

    found = rows([page("all", f"<ul>{''.join(map(entry, NUMBERS))}</ul>")])
    assert [each["name"] for each in found] == list(map(title, NUMBERS))


def test_a_few_bare_links_are_no_list():
    links = "".join(f'<li><a href="/{n}">{title(n)}</a></li>' for n in range(3))
    assert rows([page("enter", f"<form><input type='password'></form><ul>{links}</ul>")]) == []


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ('<div class="product-number">Style <span>K-{n}</span><br></div>', "sku", "K-3"),
        ('<p id="product_reference"><label>Model</label> <span></span></p>', "sku", None),
        ('<div class="manufacturer">More from <a href="/m?id={n}">Maker {n}</a></div>', "brand", "Maker 3"),
        ('<div class="brand"><a href="/m?id={n}">View all their goods</a></div>', "brand", None),
        (
            "<fieldset><ul><li><span>Small</span></li><li><span>Large sold out</span></li></ul></fieldset>",
            "stock",
            None,
        ),
    ],
)
def test_a_caption_or_an_option_is_not_the_value(line, field, value):
    assert rows([product(n, line.format(n=n)) for n in NUMBERS])[3].get(field) == value


def test_a_menu_of_topics_and_a_button_among_the_crumbs_are_no_category():
    topics = '<p><a href="/category/jam">Jam</a> <a href="/category/tea">Tea</a></p>'
    notices = "".join(f"<p>{words(('notice', n), 3)}</p>" for n in range(20))
    crumbs = (
        '<div id="crumbs"><a href="/">Home</a> <a href="/fruit">Fruit</a> <a href="javascript:chat()">Chat</a></div>'
    )
    body = '{0}<h1>{1}</h1><p class="price">£1{2}.50</p><button>Add to basket</button>{3}'
    pages = [page(f"goods/{n}", body.format(topics + notices + crumbs, title(n), n, prose(n + 1))) for n in range(4)]
    assert [row["category"] for row in rows(pages)] == ["Fruit"] * 4


def test_an_article_after_a_masthead_with_a_heading_is_not_the_next_story():
    masthead = f'<div id="top"><h1>Larder</h1><p>{words("motto", 40)}</p></div>'
    (row,) = rows([page("a", f'{masthead}<div id="all"><h1>{title(1)}</h1>{prose(1)}</div>', title(1))])
    assert (row["title"], row["body"][:30]) == (title(1), words(1, 60)[:30])


def test_the_blocks_of_a_page_s_layout_are_no_list():
    menu = "".join(f'<a href="/{n}">{words(n, 1)}</a><br>' for n in range(30))
    offer = f'<h2>{title(1)}</h2><b class="price">£12.50</b><input type="submit" value="Add to cart">{prose(1)}'
    blocks = (f'<a href="/">{title(7)}</a>', menu, offer)
    layout = "".join(f"<table><tr><td><img src='/{n}.gif'>{block}</td></tr></table>" for n, block in enumerate(blocks))
    (row,) = rows([page("goods", layout, title(1))])
    assert (row["name"], str(row["price"])) == (title(1), "12.50")
