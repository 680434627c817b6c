"""A small shop and its blog, page by page, for the tests of clustering and of gates."""

import random

from webharvest.document.page import Page

WORDS = "amber birch cedar delta ember fjord grove harbour iris juniper kelp linen moss nettle oak pine".split()
MENU = "".join(f'<li><a href="/{word}"><span>{word}</span></a></li>' for word in WORDS[:6])


def words(seed, count):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=count))


def name_of(number):
    return f"{words(number, 2).title()} No {number}"


def price_of(number):
    return f"£{number + 10}.{number * 7 % 90 + 10}"


def framed(name, title, main):
    return Page(
        name,
        f"""<html lang="en"><head><title>{title} | Larder</title></head><body>
        <header class="top"><div class="logo"><a href="/">Larder</a></div><ul class="menu">{MENU}</ul></header>
        <main>{main}</main>
        <footer><div class="legal"><small>Since 1990</small></div></footer></body></html>""",
    )


def card(number):
    link = f'<a href="/p{number}">{name_of(number)}</a>'
    return f'<li class="card"><h3 class="name">{link}</h3><span class="price">{price_of(number)}</span></li>'


def product(number, sold_out=False, related=False, reviews=False, wrapper="product"):
    offer = f'<p class="price">{price_of(number)}</p><form class="cart"><input name="n"><button>Buy</button></form>'
    main = f"""<div class="{wrapper}"><figure class="photo"><img src="/{number}.jpg"></figure>
        <div class="summary"><h1>{name_of(number)}</h1>{'<p class="gone">Sold out</p>' if sold_out else offer}
        <p class="blurb">{words(number, 12)}</p>
        <table class="facts"><tr><th>Code</th><td>LA-{number + 500}</td></tr></table></div></div>"""
    if reviews:
        main += f'<section class="reviews"><ol><li><q>{words(-number, 4)}</q></li></ol></section>'
    if related:
        main += f'<aside class="related"><ul class="cards">{card(number + 1)}{card(number + 2)}</ul></aside>'
    return framed(f"p{number}", name_of(number), main)


def gift(number):
    """A product in markup that shares nothing with the others'."""
    main = f"""<section class="voucher"><hgroup><h2>{name_of(number)}</h2></hgroup>
        <dl><dt>Value</dt><dd><b>{price_of(number)}</b></dd></dl></section>"""
    return framed(f"gift{number}", name_of(number), main)


def listing(number, size=6, wrapper="shelf"):
    cards = "".join(card(number * 10 + position) for position in range(size))
    main = f'<section class="{wrapper}"><h1>Shelf {words(number, 2)}</h1><ul class="cards">{cards}</ul></section>'
    return framed(f"{wrapper}{number}", f"Shelf {number}", main)


def post(number):
    """Its author reaches for other markup each time."""
    extras = ["<ul><li>one</li></ul>", "<table><tr><td>1</td></tr></table>", "<div><img src='x'></div>", "<dl></dl>"]
    body = f"<p>{words(number, 40)}</p>" + "".join(random.Random(number).sample(extras, number % 4))
    main = f"""<article class="post"><header><h1>Notes on {words(number, 3)}</h1>
        <time>2024-03-{number % 28 + 1:02}</time></header><div class="body">{body}</div></article>"""
    return framed(f"post{number}", f"Notes {number}", main)


def notice(title):
    return framed(
        title.lower(), title, f'<div class="notice"><h1>{title}</h1><address>{words(title, 9)}</address></div>'
    )
