"""Small sites that each hide one trap, read from an example and from nothing."""

import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from tests.learning.test_discovery import name_of, phrase
from webharvest.api import learn_rules
from webharvest.document.page import Page
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import extract

SITE = "https://site.example"
NOW = datetime(2024, 6, 20, 12, tzinfo=UTC)
PAGES = range(8)
PEOPLE = ["Ida Brandt", "Tom Okoro", "Mei Sato"]
TOPICS = "oak elm ash yew fir birch larch beech".split()
both_ways = pytest.mark.parametrize("taught", [True, False], ids=["taught", "bare"])


def is_odd(n):
    """These pages have the trap. The example's does not."""
    return n % 3 == 1


def price(n):
    return Decimal("20.50") + 3 * n


def day(n):
    return date(2024, 1 + n, 3 + 2 * n)


def text(n, part=0):
    return f"{phrase(10 * n + part, 40)}."


def page(title, main, head="", lang="en"):
    frame = '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'
    return f'<html lang="{lang}"><head><title>{title} | Site</title>{head}</head><body>{frame}<main>{main}</main>'


def product(n, box, after="", head="", badge=""):
    main = f'<div class="product"><h1>{name_of(n)}{badge}</h1>{box}<button>Add to cart</button><p>{text(n)}</p></div>'
    return page(name_of(n), main + after, head)


def post(n, byline, after="", lang="en", head=""):
    body = f'<div class="content"><p>{text(n)}</p><p>{text(n, 1)}</p></div>'
    return page(name_of(n), f"<article><h1>{name_of(n)}</h1>{byline}{body}</article>{after}", head, lang)


def rows(pages, example=None, others=()):
    html = {f"{SITE}/p/{n}": each for n, each in enumerate(pages)} | {SITE + path: each for path, each in others}
    loaded = {url: Page(url, each, url, NOW) for url, each in html.items()}
    teaching = Teaching((Example(f"{SITE}/p/0", "things", example),) if example else ())
    rules = learn_rules(list(loaded), loaded.get, teaching)
    return [row for each in loaded.values() for row in extract(rules, each)]


def check(pages, field, wanted, taught=False, others=()):
    first = tuple(wanted[0]) if isinstance(wanted[0], list) else wanted[0]
    found = rows(pages, {"title": name_of(0), field: first} if taught else None, others)
    assert [row.get(field) for row in found] == wanted


@both_ways
@pytest.mark.parametrize(
    "rival",
    [
        '<div><span class="cost">${part:.2f}</span> / hó</div>',
        '<div>Payez en 4x <span class="cost">${part:.2f}</span></div>',
        '<div><span class="cost">${net:.2f}</span> ex. VAT</div>',
        '<div class="a1"><span class="cost">${old}</span></div>',
        '<div class="a1"><span class="cost">${old}</span></div><i>-20%</i>',
        '<div>De: <span class="cost">R$ {old}</span></div>',
        '<div><span class="cost badge">-$5.00</span></div>',
        '<div class="total"><span class="cost">$0.00</span></div>',
        '<div><span>Members pay</span><span class="cost">${net:.2f}</span></div>',
    ],
)
def test_the_price_is_not_an_amount_that_some_pages_put_before_it(rival, taught):
    def box(n):
        other = rival.format(part=price(n) / 4, net=price(n) / Decimal("1.2"), old=price(n) + 10)
        return f'<div>{other * is_odd(n)}<div><span class="cost">${price(n)}</span></div></div>'

    check([product(n, box(n)) for n in PAGES], "price", list(map(price, PAGES)), taught)


def test_a_reduction_in_one_text_gives_the_new_price():
    pages = [product(n, f'<p class="price">{"Was $99.00 Now " * is_odd(n)}${price(n)}</p>') for n in PAGES]
    check(pages, "price", list(map(price, PAGES)), taught=True)


def test_a_former_price_is_empty_off_sale_though_the_price_stands_in_its_place():
    struck = '<span class="price" style="text-decoration: line-through">$99.00</span> '
    pages = [product(n, f'<div>{struck * is_odd(n)}<span class="price">${price(n)}</span></div>') for n in PAGES]
    check(pages, "old_price", [99 if is_odd(n) else None for n in PAGES])


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data, default=str)}</script>'


def offered(n, amount):
    return {"@type": "Product", "name": name_of(n), "offers": {"@type": "Offer", "price": amount}}


@both_ways
def test_a_declared_zero_is_a_placeholder_but_a_shown_one_is_free(taught):
    amounts = [0 if n == 4 else price(n) for n in PAGES]
    declaring = [product(n, "", head=linked(offered(n, amounts[n]))) for n in PAGES]
    check(declaring, "price", [amount or None for amount in amounts], taught)
    check([product(n, f'<p class="price">${amounts[n]:.2f}</p>') for n in PAGES], "price", amounts, taught)


@pytest.mark.parametrize(
    "declare",
    [
        lambda n: linked({"@graph": [offered(n, 0) | {"offers": {"@id": "#o"}}, offered(n, price(n))["offers"]]}),
        lambda n: (
            linked({"@type": "Offer", "price": price(n), "itemOffered": {"name": name_of(n)}})
            + linked({"@type": "Product", "name": name_of(n)})
        ),
        lambda n: linked({"@type": "schema:Product", "schema:offers": {"schema:price": price(n)}}),
        lambda n: linked(offered(n, price(n))).replace("}}", "},}"),
        lambda n: linked(offered(n, price(n))).replace("ld+json", "ld+json; charset=utf-8"),
        lambda n: linked(offered(n, price(n))).replace('"price"', '"lowPrice"' if is_odd(n) else '"price"'),
        lambda n: linked(offered(n + 1, 99)) * is_odd(n) + linked(offered(n, price(n))),
        lambda n: f'<div typeof="Product"><p property="offers" typeof="Offer"><meta property=price content={price(n)}>',
    ],
    ids=["reference", "offer first", "prefix", "comma", "charset", "variants", "two products", "RDFa"],
)
def test_a_price_that_is_only_declared_is_found_in_any_shape(declare):
    check([product(n, "", after=declare(n)) for n in PAGES], "price", list(map(price, PAGES)))


@both_ways
def test_a_badge_is_no_part_of_a_heading(taught):
    pages = [product(n, f"<b>${price(n)}</b>", badge=' <span class="badge">New</span>' * is_odd(n)) for n in PAGES]
    assert [row["name"] for row in rows(pages, {"name": name_of(0)} if taught else None)] == list(map(name_of, PAGES))


@both_ways
def test_cents_in_an_element_of_their_own_are_cents(taught):
    pages = [product(n, f'<p class="price">€<b class="i">{int(price(n))}</b><b class="f">50</b></p>') for n in PAGES]
    check(pages, "price", list(map(price, PAGES)), taught)


@both_ways
def test_what_a_page_hides_does_not_hold_there(taught):
    stock = '<b>${}</b><div class="yes{}"><b class="stock">In stock</b></div>'
    pages = [product(n, stock.format(price(n), " d-none" * is_odd(n))) for n in PAGES]
    check(pages, "stock", [None if is_odd(n) else "In stock" for n in PAGES], taught)


@pytest.mark.parametrize("placeholder", ["{{ product.sku }}", "0171 23* ****"])
def test_a_placeholder_is_null(placeholder):
    codes = [None if is_odd(n) else f"K-{100 + n}" for n in PAGES]
    check([product(n, f"<p>SKU: <b>{codes[n] or placeholder}</b></p>") for n in PAGES], "sku", codes, taught=True)


@both_ways
@pytest.mark.parametrize(
    "draw",
    [
        lambda stars: f"<span>{'★' * stars}{'☆' * (5 - stars)}</span>",
        lambda stars: f'<div class="stars" data-rating="{stars}"></div>',
        lambda stars: f'<div class="stars" style="--rating: {stars};"></div>',
        lambda stars: f'<img src="/img/sterne-{stars}.gif" alt="">',
        lambda stars: f'<img src="/img/s.png" alt="{stars} out of 5 stars">',
        lambda stars: f"<div>{'<i class=bi-star-fill></i>' * stars}{'<i class=bi-star></i>' * (5 - stars)}</div>",
        lambda stars: f'<p class="score">{stars}/5</p>',
    ],
    ids=["characters", "attribute", "variable", "file", "alt", "icons", "fraction"],
)
def test_a_rating_is_read_however_it_is_drawn(draw, taught):
    stars = [4, 3, 5, 1, 2, 4, 3, 5]
    check([product(n, f"{draw(stars[n])}<b>${price(n)}</b>") for n in PAGES], "rating", stars, taught)


def test_an_unrated_product_does_not_take_the_rating_of_two_that_it_links_to():
    def stars(n):
        return f'<div class="rating" title="Rated {1 + n % 5} out of 5"></div>'

    def teasers(n):
        return "".join(
            f'<li><a href="/p/{k}">{name_of(k)}</a><b>${price(k)}</b>{stars(k)}</li>' for k in (n + 1, n + 2)
        )

    pages = [product(n, f"<b>${price(n)}</b>{stars(n) * (not is_odd(n))}", f"<ul>{teasers(n)}</ul>") for n in PAGES]
    check(pages, "rating", [None if is_odd(n) else 1 + n % 5 for n in PAGES])


def test_a_label_that_some_pages_lack_still_names_its_column():
    def facts(n):
        pairs = [("Wood", TOPICS[n]), ("Maker", PEOPLE[n % 3])][is_odd(n) :]
        return "".join(f'<div class="row"><div>{label}</div><div>{value}</div></div>' for label, value in pairs)

    pages = [product(n, f"<b>${price(n)}</b>{facts(n)}") for n in PAGES]
    check(pages, "wood", [None if is_odd(n) else TOPICS[n] for n in PAGES])


def test_links_that_lead_up_to_the_title_give_the_category():
    trail = '<div><a href="/">Start</a> » <a href="/k">{}</a> » {}</div><h1>{}</h1><b>${}</b><p>{}</p>'
    pages = [page(name_of(n), trail.format(TOPICS[n % 3], name_of(n), name_of(n), price(n), text(n))) for n in PAGES]
    check(pages, "category", [TOPICS[n % 3] for n in PAGES])


@both_ways
@pytest.mark.parametrize(
    "byline",
    [
        "<div>{edit}<span><time>{day}</time></span></div>",
        "<div>{edit}<span>Julkaistu <time>{day}</time></span></div>",
    ],
)
def test_the_date_is_not_that_of_an_edit(byline, taught):
    edit = "<span>Päivitetty <time>2024-12-24</time></span> "
    check(
        [post(n, byline.format(edit=edit * is_odd(n), day=day(n))) for n in PAGES], "date", [*map(day, PAGES)], taught
    )


@both_ways
def test_an_edit_on_the_same_line_leaves_the_date(taught):
    pages = [
        post(n, f'<p class="date">{day(n):%d %B %Y}{" (updated 24 December 2024)" * is_odd(n)}</p>') for n in PAGES
    ]
    check(pages, "date", list(map(day, PAGES)), taught)


@both_ways
@pytest.mark.parametrize(
    ("lang", "written"), [("ar-EG", "{} يناير 2024"), ("de-DE", "{}. Jän. 2024"), ("uk", "{} січня 2024 р.")]
)
def test_a_month_is_read_in_the_pages_language(lang, written, taught):
    pages = [post(n, f"<p>{written.format(n + 1)}</p>", lang=lang) for n in PAGES]
    check(pages, "date", [date(2024, 1, n + 1) for n in PAGES], taught)


@both_ways
def test_a_site_that_only_counts_back_has_dates(taught):
    pages = [post(n, f"<span>vor {n + 2} Tagen</span>", lang="de") for n in PAGES]
    check(pages, "date", [NOW.date() - timedelta(n + 2) for n in PAGES], taught)


def test_a_byline_in_one_sentence_gives_its_author():
    pages = [post(n, f"<p>Posté le {day(n)} par {PEOPLE[n % 3]} dans <a href=/c>Blog</a></p>") for n in PAGES]
    check(pages, "author", [PEOPLE[n % 3] for n in PAGES])


def test_an_unsigned_post_is_not_by_its_first_commenter():
    comments = '<ol class="comments"><li><span class="author">Ana Ruiz</span><p>{}</p></li></ol>'
    authors = [None if n == 4 else PEOPLE[n % 3] for n in PAGES]
    bylines = [f'<span class="author">{author}</span>' * bool(author) for author in authors]
    check(
        [post(n, f"{bylines[n]}<time>{day(n)}</time>", comments.format(text(n, 5))) for n in PAGES], "author", authors
    )


@pytest.mark.parametrize(
    "show",
    [
        lambda tags: f"<p>Tags: {', '.join(tags)}</p>",
        lambda tags: f"<div>{''.join(f'<span class=tag>{tag}</span>' for tag in tags)}</div>",
        lambda tags: "".join(f'<meta property="article:tag" content="{tag}">' for tag in tags),
    ],
    ids=["text", "boxes", "meta"],
)
def test_tags_need_not_be_links(show):
    tags = [(TOPICS * 2)[n : n + 2 + n % 2] for n in PAGES]
    check([post(n, f"<time>{day(n)}</time>{show(tags[n])}") for n in PAGES], "tags", tags)


@pytest.mark.parametrize(
    "show",
    [
        lambda items: "<ul><li>{}</li></ul><h3>Sauce</h3><ul><li>{}</li></ul>".format(
            "</li><li>".join(items[:-1]), items[-1]
        ),
        lambda items: "<table><tr><td>{}</table>".format("<tr><td>".join(i.replace(" g ", " g<td>") for i in items)),
        lambda items: "".join(f'<div class="r">{item}</div>' for item in items),
        lambda items: f"<p>{'<br>'.join(items)}</p>",
    ],
    ids=["groups", "table", "blocks", "lines"],
)
def test_ingredients_are_all_the_lines_under_their_heading(show):
    items = [[f"{k + 1}00 g {TOPICS[(n + k) % 8]}" for k in range(4 + n % 2)] for n in PAGES]
    recipe = "<h1>{}</h1><p>{}</p><h2>Zutaten</h2>{}<h2>Zubereitung</h2><p>{}</p>"
    pages = [page(name_of(n), recipe.format(name_of(n), text(n), show(items[n]), text(n, 1))) for n in PAGES]
    check(pages, "ingredients", items)


def test_a_short_line_of_facts_is_a_column_and_no_part_of_the_body():
    pages = [
        page(name_of(n), f'<h1>{name_of(n)}</h1><p class="yield">Makes {n + 2} cups</p><p>{text(n)}</p>') for n in PAGES
    ]
    assert [(row["makes_cups"], row["body"]) for row in rows(pages)] == [
        (f"Makes {n + 2} cups", text(n)) for n in PAGES
    ]


@pytest.mark.parametrize(
    "after",
    [
        '<section><div><b>Ana</b><div class="content"><p>{0}</p><p>{0} {0}</p></div></div></section>',
        '<article><h1>Next</h1><div class="content"><p>{0}</p><p>{0} {0}</p></div></article>',
    ],
    ids=["comments", "next story"],
)
def test_a_body_is_not_the_longer_text_after_its_article(after):
    pages = [post(n, f"<time>{day(n)}</time>", after.format(text(n, 5)) * (n % 4 > 0)) for n in PAGES]
    check(pages, "body", [f"{text(n)}\n\n{text(n, 1)}" for n in PAGES])


def test_a_short_text_that_is_named_for_the_body_beats_a_longer_one_after_it():
    def brief(n):
        boxes = f'<div class="story-text"><p>{text(n)}</p></div><div class="talk"><p>{text(n, 5)}<p>{text(n, 6)}</div>'
        return page(name_of(n), f"<h1>{name_of(n)}</h1><time>{day(n)}</time>{boxes}")

    check([brief(n) for n in PAGES], "body", [text(n) for n in PAGES])


@both_ways
@pytest.mark.parametrize("address", ["/review/new?product={}", "/p/{}/bewertung-schreiben"])
def test_a_review_form_at_any_address_is_no_record(address, taught):
    forms = [
        (address.format(n), product(n, f"<b>${price(n)}</b>", "<form><textarea></textarea></form>")) for n in PAGES
    ]
    check([product(n, f"<b>${price(n)}</b>") for n in PAGES], "price", list(map(price, PAGES)), taught, forms)


def test_a_login_page_in_the_products_frame_is_no_product():
    login = product(9, "<form><input name=user><input type=password name=word></form>")
    check([product(n, f"<b>${price(n)}</b>") for n in PAGES], "price", [*map(price, PAGES)], True, [("/login", login)])


@both_ways
@pytest.mark.parametrize("shown", [1, 3])
def test_an_index_of_full_posts_is_known_by_its_links(shown, taught):
    def entry(n, title):
        return f'<div class="post"><h2>{title}</h2><time>{day(n)}</time><div><p>{text(n)}</p></div></div>'

    entries = [entry(n, f'<a href="/p/{n}">{name_of(n)}</a>') for n in PAGES]
    indexes = [(f"/tag/{k}", page("Blog", "".join(entries[3 * k : 3 * k + shown]))) for k in range(2)]
    check([page(name_of(n), entry(n, name_of(n))) for n in PAGES], "date", list(map(day, PAGES)), taught, indexes)


@pytest.mark.parametrize("opening", ['<article class="item">', "<div>", '<div class="item r{}">'])
def test_records_that_are_never_closed_stand_side_by_side(opening):
    items = "".join(f"{opening.format(n % 2)}<h3><a href=/i/{n}>{name_of(n)}</a></h3><b>${price(n)}</b>" for n in PAGES)
    check([page("Shop", f"<h1>Shop</h1><section>{items}</section>")], "price", list(map(price, PAGES)), taught=True)


def table(header, cells):
    body = "".join(f"<tr><td><a href=/t/{n}>{name_of(n)}</a><td>{'<td>'.join(cells(n))}" for n in range(14))
    return page("Table", f"<h1>Table</h1><table>{header}{body}</table>")


@pytest.mark.parametrize(
    "header",
    [
        "<thead><tr><th rowspan=2>Team<th colspan=2>Home<tr><th>Won<th>Lost</thead><tbody>",
        "<tr><td><b>Team</b><td><b>Home won</b><td><b>Home lost</b>",
    ],
)
def test_a_column_is_named_by_all_its_headings(header):
    found = rows([table(header, lambda n: (str(n % 7), str(3 * n % 5)))])
    assert [(row["home_won"], row["home_lost"]) for row in found] == [(n % 7, 3 * n % 5) for n in range(14)]


def test_a_footnote_mark_and_a_repeated_remark_are_no_part_of_a_cell():
    def cells(n):
        return f"{1200 + n}" + "<sup><a href=#note>[1]</a></sup>" * is_odd(n), phrase(
            n, 3
        ) + "<br><b>[PDF]</b>" * is_odd(n)

    found = rows([table("", cells)], {"title": name_of(0), "size": 1200, "topic": phrase(0, 3)})
    assert [(row["size"], row["topic"]) for row in found] == [(1200 + n, phrase(n, 3)) for n in range(14)]


@both_ways
@pytest.mark.parametrize("sign", ["¶", "<span>#</span>"])
def test_a_headings_permalink_is_no_part_of_a_body(sign, taught):
    def article(n):
        heading = f'<h2>{TOPICS[n]}<a href="#{TOPICS[n]}">{sign}</a></h2>' * is_odd(n)
        return post(n, f"<time>{day(n)}</time>").replace("</p><p>", f"</p>{heading}<p>")

    wanted = ["\n\n".join([text(n), *[TOPICS[n]] * is_odd(n), text(n, 1)]) for n in PAGES]
    check(list(map(article, PAGES)), "body", wanted, taught)


@both_ways
def test_a_notice_in_place_of_the_form_is_no_part_of_a_description_with_no_box(taught):
    def offer(n):
        form = f'<div class="price">${price(n)}</div><form><button>Add to cart</button></form>'
        form = '<p class="sorry">This cannot be ordered at present.</p>' if n == 5 else form
        first, last = " class=lead" * (n in (5, 7)), " class=small" * (n == 9)
        return page(name_of(n), f"<h1>{name_of(n)}</h1><p{first}>{text(n)}</p><p{last}>{text(n, 1)}</p>{form}")

    check(list(map(offer, PAGES)), "description", [f"{text(n)}\n\n{text(n, 1)}" for n in PAGES], taught)


def test_a_box_that_is_headed_as_the_description_is_that_whatever_its_class():
    def book(n):
        facts = f"<p>Author: {PEOPLE[n % 3]}</p><p>Pages: {200 + 7 * n}</p>"
        about = f'<div class="comments"><h3>Description:</h3><p>{text(n)}</p></div>'
        return page(name_of(n), f'<h2 id="title">{name_of(n)}</h2>{facts}{about}')

    check(list(map(book, PAGES)), "description", list(map(text, PAGES)))


def test_a_column_of_vague_times_is_no_text_that_would_change_each_month():
    said = [f"{n + 2} months, 1 week ago" for n in PAGES]
    found = rows([product(n, f'<p class="price">${price(n)}</p><p>Listed: {said[n]}</p>') for n in PAGES])
    assert [(row["listed"], row["_unparsed"]) for row in found] == [(None, {"listed": each}) for each in said]


def test_the_facts_above_a_text_are_no_part_of_it():
    def event(n):
        facts = f"<p><b>When:</b> {day(n)}</p><p><b>Where:</b> {n + 20} {phrase(n, 6)} Road</p>"
        return page(name_of(n), f"<h1>{name_of(n)}</h1><div>{facts}</div>" + f"<p>{text(n)}</p>" * 2)

    found = rows(list(map(event, PAGES)))
    assert [row["location"] for row in found] == [f"{n + 20} {phrase(n, 6)} Road" for n in PAGES]
    assert [row.get("body") or row["description"] for row in found] == [f"{text(n)}\n\n{text(n)}" for n in PAGES]


def test_an_address_has_all_its_lines_and_is_no_description():
    lines = [(f"{n + 20} {phrase(n, 2)} Road", f"{phrase(n + 9, 2)} {7001 + n}", f"(020) 555-01{n}7") for n in PAGES]
    cards = ('<div class="address-card"><p>{}<br>{}</p><p>{}</p></div>'.format(*each) for each in lines)
    found = rows([page(name_of(n), f"<h1>{name_of(n)}</h1>{card}") for n, card in enumerate(cards)])
    assert [(*row["address"].split("\n"), row["phone"]) for row in found] == lines
    assert "description" not in found[0]


def test_a_figure_is_named_by_the_label_under_it():
    tile = '<div class="col"><span class="num">{}</span><div>{}</div></div>'
    tiles = (tile.format(3 * n + 2, "Guests") + tile.format(n % 3 + 2, "Rooms") for n in PAGES)
    found = rows([post(n, f"<time>{day(n)}</time><div>{each}</div>") for n, each in enumerate(tiles)])
    assert [(row["guests"], row["rooms"]) for row in found] == [(3 * n + 2, n % 3 + 2) for n in PAGES]


def test_a_label_that_shares_its_text_with_the_date_holds_on_other_days():
    def byline(n):
        editor = f'<a href="/desk">{PEOPLE[n % 3]}</a> ' * is_odd(n)
        return f'<div>{editor}{day(n)} 08:5{n} Source: <a href="/from/{n}">The {TOPICS[n]} post</a></div>'

    check([post(n, byline(n)) for n in PAGES], "source", [f"The {topic} post" for topic in TOPICS], taught=True)


def test_an_amount_in_brackets_is_negative():
    pages = [table("", lambda n: [f"(${price(n)})" if is_odd(n) else f"${price(n)}"])]
    check(pages, "balance", [-price(n) if is_odd(n) else price(n) for n in range(14)], taught=True)


def test_soft_hyphens_are_not_stored():
    assert rows([page("A", "<h1>Tee&shy;kanne</h1>")], {"name": "Teekanne"})[0]["name"] == "Teekanne"


def test_a_page_of_many_labelled_facts_is_not_there_for_its_table():
    def profile(n):
        facts = "".join(
            f"<li><b>{topic.title()}:</b> {100 * n + k} kg</li>" for k, topic in enumerate([*TOPICS, "pine"])
        )
        games = "".join(
            f"<tr><td><a href=/g/{n}-{k}>{phrase(40 * n + k, 4)}</a><td>{n + k}<td>{n * k}<td>{phrase(k + n, 2)}"
            for k in range(30)
        )
        return page("Site", f"<h2>{name_of(n)}</h2><ul>{facts}</ul><table>{games}</table>")

    assert len(rows([profile(n) for n in PAGES])) == len(PAGES)


def test_a_former_price_is_learned_where_it_is_struck_though_a_table_has_it_on_every_page():
    def box(n):
        shown = f"<del>${price(n)}</del> $9.00" if n in (0, 5) else f"${price(n)}"
        return f"<p>{shown}</p><table><tr><th>Price<td>${price(n)}<tr><th>Wood<td>{TOPICS[n]}</table>"

    wanted = [price(n) if n in (0, 5) else None for n in PAGES]
    check([product(n, box(n)) for n in PAGES], "old_price", wanted, taught=True)


def test_the_rows_of_variants_are_no_columns_of_their_product():
    def sizes(n):
        lines = (f"<tr><td>{size}<td>${price(n) + k + 1}" for k, size in enumerate(("Small", "Medium", "Large")))
        return f'<table class="variants">{"".join(lines)}</table>'

    found = rows([product(n, f'<p class="price">${price(n)}</p>{sizes(n)}') for n in PAGES])
    assert found[0].keys().isdisjoint({"small", "medium", "large", "amount"})


def test_a_review_form_is_known_by_its_address_in_a_template_of_its_own():
    def pages(numbers, after=""):
        return [Page(f"/p/{n}{after}", product(n, f"<b>${price(n)}</b>", f"<i id={after[1:]}></i>")) for n in numbers]

    own, other = pages(PAGES) + pages([1, 2], "/write"), pages([8, 9], "/write")
    groups = [PageGroup("t1", own, len(own)), PageGroup("t2", other, len(other))]
    rules = learn(groups, Teaching((Example("/p/0", "things", {"name": name_of(0), "price": price(0)}),))).rules
    assert [row["name"] for each in own + other for row in extract(rules, each)] == list(map(name_of, PAGES))


def test_a_title_that_holds_a_date_is_not_guarded_as_one():
    titles = ["The week in brief, 7 March 2024", "An update"]
    assert [row["title"] for row in rows([page(t, f"<h1>{t}</h1>") for t in titles], {"title": titles[0]})] == titles


def test_an_unnamed_price_that_a_badge_pushes_down_is_still_the_price():
    main = "<h1>{}</h1>{}<div><b>${}</b></div><div><i>Ships today</i></div><p>{}</p>"
    pages = [
        page(name_of(n), main.format(name_of(n), "<div><b>New</b></div>" * (n % 4 == 2), price(n), text(n)))
        for n in PAGES
    ]
    check(pages, "price", list(map(price, PAGES)))


@pytest.mark.parametrize("count", [3, 70])
def test_the_terms_are_no_product_though_they_have_its_frame(count):
    terms = page("Terms", f'<div class="product"><h1>Terms</h1><p>{text(99)}</p></div>')
    pages = [product(n, f'<p class="price">${price(n)}</p>') for n in range(count)]
    check(pages, "price", [price(n) for n in range(count)], True, [("/legal", terms)])


@both_ways
@pytest.mark.parametrize(
    "css", [".q{display:none}", "b, span.q {visibility: hidden}", ".q{text-decoration:line-through}"]
)
def test_the_price_is_not_one_that_the_pages_style_sheet_hides_or_strikes(css, taught):
    def box(n):
        return (
            f'<p><span class="price q">${price(n) * 3}</span></p>' * is_odd(n)
            + f'<p><span class="price">${price(n)}</span></p>'
        )

    pages = [product(n, box(n), head=f"<style>{css}</style>") for n in PAGES]
    check(pages, "price", list(map(price, PAGES)), taught)


@pytest.mark.parametrize("first", [0, 1], ids=["taught on a range", "taught on one price"])
@pytest.mark.parametrize(
    ("one", "between", "before"),
    [
        ("<b>{}</b>", " – ", ""),
        ("<span><b>{}</b></span>", " to ", "From "),
        ("{}", " to ", "From "),
        ("{}", "-", "Price: "),
    ],
)
def test_a_range_has_its_high_end_however_it_is_marked_up(one, between, before, first):
    highs = [price(n) + 15 if n % 3 == first else None for n in PAGES]
    ends = ([one.format(f"${end}") for end in (price(n), high) if end] for n, high in enumerate(highs))
    pages = [product(n, f'<p class="price">{before}{between.join(each)}</p>') for n, each in enumerate(ends)]
    found = rows(pages, {"title": name_of(0), "price": price(0)})
    assert [(row["price"], row["price_high"]) for row in found] == list(zip(map(price, PAGES), highs, strict=True))


def test_a_weight_after_a_dash_is_no_high_end():
    found = rows([product(n, f"<p><b>${price(n)}</b> - 250 g</p>") for n in PAGES], {"price": price(0)})
    assert [row.get("price_high") for row in found] == [None] * len(PAGES)


@pytest.mark.parametrize(
    ("entry", "rating"),
    [
        ('{rating}<div class="card">{name}<p>{price}</p></div>', '<div class="rating">{}</div>'),
        ('{rating}{name}<p class="price">{price}</p>', '<p class="rating">{}</p>'),
        ("<div>{name}{rating}<span>{price}</span></div>", "<span>{}</span>"),
        ('<div class="card">{name}{rating}', '<span class="rating">{}</span></div>'),
    ],
)
def test_an_entry_with_no_rating_borrows_none(entry, rating):
    wanted = [None if is_odd(n) else Decimal("1.5") + n % 4 for n in range(12)]
    entries = (
        entry.format(
            name=f"<h3><a href='/{n}'>{name_of(n)}</a></h3>",
            price=f"${price(n)}",
            rating=rating.format(stars) * bool(stars),
        )
        for n, stars in enumerate(wanted)
    )
    check([page("Shop", f'<div class="list">{"".join(entries)}</div>')], "rating", wanted, True)


@pytest.mark.parametrize("word", ["Now", "From", '<span class="badge">Sale</span>'])
def test_a_word_before_some_prices_does_not_lose_them(word):
    pages = [product(n, f'<span class="price">{word * is_odd(n)} ${price(n)}</span>') for n in PAGES]
    check(pages, "price", list(map(price, PAGES)), True)


def test_a_date_that_its_markup_calls_a_change_is_passed_over():
    later = '<time itemprop="dateModified">2024-12-01</time> '
    pages = [post(n, f"<p>{later * is_odd(n)}<time>{day(n)}</time></p>") for n in PAGES]
    check(pages, "date", list(map(day, PAGES)), True)


def test_a_body_ends_at_the_heading_of_its_comments():
    comments = f"<h3>2 comments</h3><div><b>Ida</b><p>{text(40)}</p></div>"
    pages = [
        page("", f"<h1>{name_of(n)}</h1><div><p>{text(n)}</p><p>{text(n, 1)}</p>{comments * is_odd(n)}</div>")
        for n in PAGES
    ]
    check(pages, "body", [f"{text(n)}\n\n{text(n, 1)}" for n in PAGES], True)


@both_ways
@pytest.mark.parametrize("byline", ["Posted on {day} by {who}{edit}", "By <b class=author>{who}</b> on {day}{edit}"])
def test_a_note_on_an_edit_is_no_part_of_the_author_and_costs_no_date(taught, byline):
    edits = (f" (updated 2025-02-0{n + 1})" * is_odd(n) for n in PAGES)
    lines = (byline.format(day=day(n), who=PEOPLE[n % 3], edit=edit) for n, edit in enumerate(edits))
    pages = [post(n, f"<div>{line}</div>") for n, line in enumerate(lines)]
    check(pages, "author", [PEOPLE[n % 3] for n in PAGES], taught)
    check(pages, "date", list(map(day, PAGES)), taught)


def classless(n, comments=0, subtitled=False):
    byline = f"<div>Posted on {day(n)} by <span>{PEOPLE[n % 3]}</span></div>"
    top = f"<h1>{name_of(n)}</h1>" + f"<div>{phrase(n + 500, 7)}</div>" * subtitled + byline
    tags = f'<div><a href="/tag/{n}">{text(n).split()[1]}</a></div>'
    said = "".join(f"<div><div>{PEOPLE[k]} says</div><p>{text(n + 50, k)}</p></div>" for k in range(comments))
    article = f"<article>{top}<div><p>{text(n)}</p><p>{text(n, 1)}</p></div>{tags}</article>"
    return page(name_of(n), article + f"<section>{said}</section>" * bool(comments))


@both_ways
@pytest.mark.parametrize(("comments", "subtitles"), [(0, False), (0, True), (3, True)])
def test_a_post_without_classes_is_one_record_whose_body_is_the_box_with_its_paragraphs(taught, comments, subtitles):
    pages = [classless(n, n % 2 * comments, subtitles and is_odd(n)) for n in PAGES]
    check(pages, "body", [f"{text(n)}\n\n{text(n, 1)}" for n in PAGES], taught)


def test_a_post_without_classes_is_no_list_of_its_own_parts():
    example = {"title": name_of(0), "author": PEOPLE[0], "date": day(0), "body": f"{text(0)}\n\n{text(0, 1)}"}
    found = rows([classless(n, subtitled=n % 3 == 0) for n in PAGES], example | {"tags": (text(0).split()[1],)})
    assert [row["date"] for row in found] == list(map(day, PAGES))


@both_ways
def test_a_threshold_for_free_delivery_is_no_price_of_what_is_sold_out(taught):
    boxes = ("Sold out" if is_odd(n) else f"<span>${price(n)}</span>" for n in PAGES)
    pages = [
        product(n, f"<div>{box}</div><div>Free delivery over <span>$50</span></div>") for n, box in enumerate(boxes)
    ]
    check(pages, "price", [None if is_odd(n) else price(n) for n in PAGES], taught)


def test_words_that_are_the_fields_name_are_its_label_though_nothing_marks_them():
    def facts(n):
        pairs = [("Colour", TOPICS[n])] * (not is_odd(n)) + [("Brand", brands[n]), ("Weight", f"{n + 2} kg")]
        return "".join(f"<div><span>{label}</span><span>{value}</span></div>" for label, value in pairs if value)

    brands = ["3M", "Bosch", "3M", None, "Tefal", "3M", None, "Bosch"]
    check([product(n, f"<div>{facts(n)}</div>") for n in PAGES], "brand", brands, taught=True)


@pytest.mark.parametrize("amount", ["${}", "<span>$</span>{}", "{} €"])
def test_an_example_that_was_dearer_and_says_now_teaches_the_plain_price_too(amount):
    def box(n):
        now, was = amount.format(price(n)), amount.format(price(n) + 10)
        return '<div class="price">{}</div>'.format(now if n % 4 else f"<span>Was {was}</span> <span>Now {now}</span>")

    check([product(n, box(n)) for n in PAGES], "price", list(map(price, PAGES)), taught=True)


def test_a_sale_price_in_another_style_is_the_price():
    def box(n):
        amount = f'<span class="text-xl font-medium{" text-rose-700" * is_odd(n)}">${price(n)}</span>'
        amount += f'<span class="text-xs line-through">${price(n) + 9}</span>' * is_odd(n)
        lines = ['<span class="text-xl font-medium">Fresh</span>'] * (n % 4 == 2) + [amount]
        lines += ['<span class="text-xs">Ships for $3</span>']
        return "".join(f'<div class="flex">{line}</div>' for line in lines)

    check([product(n, box(n)) for n in PAGES], "price", list(map(price, PAGES)), taught=True)


def filed(n, tags=True):
    link = '<a rel="tag" href="/in/{0}">{0}</a>'.format
    topics = f'<div class="terms labels">{link(TOPICS[n].upper())}</div>' * tags
    return f'<div class="terms of-category">{"".join(map(link, TOPICS[n : n + 1 + n % 2]))}</div>{topics}'


def test_categories_do_not_take_in_the_tags_that_their_example_lacks():
    wanted = [TOPICS[n : n + 1 + n % 2] for n in PAGES]
    check([post(n, filed(n, tags=n > 0)) for n in PAGES], "categories", wanted, taught=True)


def test_a_badge_that_is_styled_like_the_tags_is_none():
    def box(n):
        pills = "".join(f'<span class="rounded-full">{each}</span>' for each in (TOPICS[n], TOPICS[n - 1]))
        badge = '<span class="rounded-full">Save 20%</span>' * is_odd(n)
        return f'<div class="flex">${price(n)}{badge}</div><div class="flex mt-4">{pills}</div>'

    check([product(n, box(n)) for n in PAGES], "tags", [[TOPICS[n], TOPICS[n - 1]] for n in PAGES], taught=True)


def test_a_date_is_read_from_its_attribute_where_only_the_examples_month_is_known():
    months = "mar kwi maj cze lip sie wrz lis".split()
    days = [date(2024, month, 5) for month in (3, 4, 5, 6, 7, 8, 9, 11)]
    pages = [post(n, f'<time datetime="{days[n]}T10:00">5 {months[n]} 2024, 10:00</time>') for n in PAGES]
    check(pages, "date", days, taught=True)


def test_words_in_the_place_of_a_missing_price_do_not_teach_the_price():
    pages = [product(n, f"<p>${price(n)}</p><p>In stock</p>" if n else "<p></p><i></i> Withdrawn") for n in PAGES]
    first, *others = (row["stock"] for row in rows(pages, {"title": name_of(0), "stock": "Withdrawn"}))
    assert first == "Withdrawn"
    assert set(others) <= {None, "In stock"}
