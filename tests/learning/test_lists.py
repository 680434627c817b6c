import random
import re

import pytest

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.lists.learn import learn_list
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import extract
from webharvest.rules.rule import RuleSet

BOOKS = [
    ("Salt Roads", "Ida Brandt", "£12.50"),
    ("The Glass Orchard", "Tom Okafor", "£8.00"),
    ("Winter Ledger", "Mei Sato", "£21.99"),
    ("A Map of Rain", "Luis Prado", "£15.25"),
    ("Harbour Lights", "Ana Kovac", "£9.75"),
]
MORE = [("Paper Birds", "Joe Marsh", "£5.10"), ("The Last Ferry", "Eva Lind", "£30.00"), ("Ember", "Sam Roy", "£7.40")]
FIELDS = ("title", "author", "price")
NAV = '<nav><ul><li><a href="/">Home</a></li><li><a href="/about">About</a></li></ul></nav>'


def page(body, name="1"):
    html = f"<html><head><title>Shop</title></head><body>{NAV}{body}<footer><p>Since 1990</p></footer></body></html>"
    return Page(name, html, f"https://shop.example/list/{name}")


def link(title):
    return f'<a href="/book/{title.lower().replace(" ", "-")}">{title}</a>'


def card(title, author, price, more=""):
    parts = (f"<h3>{link(title)}</h3>", f'<span class="by">{author}</span>', f'<span class="price">{price}</span>')
    shown = (part for part, value in zip(parts, (title or None, author, price), strict=True) if value)
    return f'<div class="card {more}">{" ".join(shown)}</div>'


def cards(books):
    return "".join(card(*book) for book in books)


def shelf(inside):
    return f'<div class="shelf">{inside}</div>'


def cells(books, tag="td"):
    return "".join("<tr>" + "".join(f"<{tag}>{cell or ''}</{tag}>" for cell in book) + "</tr>" for book in books)


def example(book, on="1", fields=FIELDS):
    return Example(on, "books", dict(zip(fields, book, strict=False)))


def learned(examples, *pages, tolerant=False):
    taught = {example.page for example in examples}
    others = [page for page in pages if page.name not in taught]
    rules, _ = learn_list("books", examples, {page.name: page for page in pages}, others, tolerant=tolerant)
    return RuleSet(tuple(rules))


def rows(rules, page, fields=FIELDS):
    return [tuple(row.get(name) for name in fields) for row in extract(rules, page, raw=True)]


@pytest.mark.parametrize("taught", range(len(BOOKS)))
def test_any_one_example_teaches_all_rows(taught):
    first = page(shelf(cards(BOOKS)))
    rules = learned([example(BOOKS[taught])], first)
    assert rows(rules, first) == BOOKS
    assert rows(rules, page(shelf(cards(MORE)), "2")) == MORE


def test_a_last_page_with_one_row_gives_one_row():
    rules = learned([example(BOOKS[0])], page(shelf(cards(BOOKS))))
    assert rows(rules, page(shelf(cards(MORE[:1])), "9")) == MORE[:1]


def test_the_example_may_be_the_only_row_of_its_page():
    first, last = page(shelf(cards(BOOKS))), page(shelf(cards(MORE[:1])), "9")
    assert rows(learned([example(MORE[0], on="9")], last, first), first) == BOOKS


@pytest.mark.parametrize("seen", [True, False], ids=["while learning", "only later"])
@pytest.mark.parametrize("gap", range(3), ids=FIELDS)
def test_a_row_that_lacks_a_field_stays_and_nothing_slides_in(gap, seen):
    books = [*BOOKS[:2], tuple(None if place == gap else value for place, value in enumerate(BOOKS[2])), *BOOKS[3:]]
    gapped = page(shelf("".join(card(title or "", *rest) for title, *rest in books)))
    rules = learned([example(BOOKS[0])], gapped if seen else page(shelf(cards(BOOKS))))
    assert rows(rules, gapped) == books


def test_the_cards_of_every_row_of_a_grid_are_records():
    grid = page(shelf("".join(f'<div class="row">{cards(BOOKS[at : at + 2])}</div>' for at in (0, 2, 4))))
    assert rows(learned([example(BOOKS[4])], grid), grid) == BOOKS


def test_a_grid_may_have_one_row_on_some_pages():
    grid = page(shelf("".join(f'<div class="row">{cards(BOOKS[at : at + 2])}</div>' for at in (0, 2, 4))))
    short = page(shelf(f'<div class="row">{cards(MORE[:2])}</div>'), "2")
    rules = learned([example(MORE[0], on="2")], short, grid)
    assert rows(rules, grid) + rows(rules, short) == BOOKS + MORE[:2]


@pytest.mark.parametrize("section", ['<section id="{}">{}</section>', '<div class="genre {}">{}</div>'])
def test_every_section_of_a_list_counts(section):
    sections = (section.format(name, cards(books)) for name, books in [("novels", BOOKS), ("poems", MORE)])
    first = page(f"<main>{''.join(sections)}{section.format('related', card(*ADVERT) * 2)}</main>")
    assert rows(learned([example(BOOKS[0])], first), first) == BOOKS + MORE


def test_a_record_with_extra_wrappers_and_parts_counts():
    rich = card(*MORE[0]).replace("<h3>", '<div class="rich"><ul><li>new</li></ul><h3>').replace("</h3>", "</h3></div>")
    first = page(shelf(cards(BOOKS) + rich))
    assert rows(learned([example(BOOKS[0])], first), first) == BOOKS + MORE[:1]


def test_striped_rows_are_one_list():
    striped = [
        cells([book]).replace("<tr>", f'<tr class="{"odd" if at % 2 else "even"}">') for at, book in enumerate(BOOKS)
    ]
    table = page(f"<table>{''.join(striped)}</table>")
    assert rows(learned([example(BOOKS[0]), example(BOOKS[2])], table), table) == BOOKS


def test_one_column_of_a_table_gives_a_row_for_each_row():
    table = page(f"<table>{cells(BOOKS)}</table>")
    rules = learned([example(book[1:], fields=["author"]) for book in BOOKS[:2]], table)
    assert rows(rules, table, ["author"]) == [book[1:2] for book in BOOKS]


@pytest.mark.parametrize(
    "header",
    [
        cells([("Book", "Writer", "Cost")], "th"),
        cells([("Book", "Writer", "Cost")]),
        cells([("<b>Book</b>", "<b>Writer</b>", "<b>Cost in 2024</b>")]),
        cells([("Title", "Author", "Price (2024)")]),
    ],
    ids=["th", "no figures", "bold", "field names"],
)
def test_header_rows_are_no_records(header):
    table = page(f"<table>{header}{cells(BOOKS[:3])}{header}{cells(BOOKS[3:])}</table>")
    rules = learned([example(BOOKS[1])], table)
    assert rows(rules, table) == BOOKS
    assert rows(rules, page(f"<table>{header}{cells(MORE[:1])}</table>", "2")) == MORE[:1]


@pytest.mark.parametrize("price", [None, "Sold out"])
def test_a_first_row_without_a_price_is_no_header(price):
    books = [("Blank Verse", "Kim Day", price), *BOOKS]
    table = page(f"<table>{cells([('Book', 'Writer', 'Cost')], 'th')}{cells(books)}</table>")
    assert rows(learned([example(BOOKS[1])], table), table, ["title"]) == [book[:1] for book in books]


def test_a_row_that_divides_a_table_is_no_record():
    table = page(f'<table>{cells(BOOKS[:3])}<tr><td colspan="3">Paperbacks</td></tr>{cells(BOOKS[3:])}</table>')
    assert rows(learned([example(BOOKS[0])], table), table) == BOOKS


SPANNING = {
    "named rows": ("<table>{}</table>", '<tr class="top"><td>{}</td></tr>', "<tr><td><i>{}</i> <b>{}</b></td></tr>"),
    "bare rows": ("<table>{}</table>", "<tr><td>{}</td></tr>", "<tr><td>{}</td><td>{}</td></tr>"),
    "dt and dd": ("<dl>{}</dl>", "<dt>{}</dt>", "<dd><i>{}</i> <b>{}</b></dd>"),
    "heading and paragraph": ("<main>{}</main>", "<h2>{}</h2>", "<p><i>{}</i> <b>{}</b></p>"),
}


def spanning(layout, books, name="1"):
    around, first, second = SPANNING[layout]
    records = (first.format(link(title)) + (second.format(*rest) if rest[0] else "") for title, *rest in books)
    return page(around.format("".join(records)), name)


@pytest.mark.parametrize("layout", SPANNING)
def test_a_record_may_cover_two_siblings(layout):
    rules = learned([example(BOOKS[1])], spanning(layout, BOOKS))
    assert rows(rules, spanning(layout, BOOKS)) == BOOKS
    assert rows(rules, spanning(layout, MORE[:1])) == MORE[:1]


@pytest.mark.parametrize("layout", SPANNING)
def test_a_record_without_its_second_part_takes_nothing_from_the_next(layout):
    books = [MORE[0], ("Untitled Draft", None, None), *MORE[1:]]
    assert rows(learned([example(BOOKS[1])], spanning(layout, BOOKS)), spanning(layout, books)) == books


def test_two_rows_of_the_same_markup_are_told_apart_by_their_turn():
    table = page(f"<table>{cells((cell,) for book in BOOKS for cell in book[:2])}</table>")
    rules = learned([example(book[:2]) for book in BOOKS[:2]], table)
    assert rows(rules, table, FIELDS[:2]) == [book[:2] for book in BOOKS]


def test_a_part_is_found_whether_or_not_another_comes_before_it():
    cover = '<img src="cover.png">'
    records = (
        f"<h2>{link(title)}</h2>{cover * (at % 2)}<p>{author}</p>" for at, (title, author, _) in enumerate(BOOKS)
    )
    flat = page(f"<main>{''.join(records)}</main>")
    assert rows(learned([example(BOOKS[1][:2])], flat), flat, FIELDS[:2]) == [book[:2] for book in BOOKS]


TAGGED = [
    ("Salt Roads", ["sea", "travel"]),
    ("Ember", ["fire"]),
    ("Paper Birds", None),
    ("Tides", ["sea", "moon", "ice"]),
]


@pytest.mark.parametrize(
    ("around", "record", "tag"),
    [
        ("<ul>{}</ul>", '<li><h3>{}</h3><p class="tags">{}</p></li>', '<a href="/tag/{0}">{0}</a> '),
        ("<dl>{}</dl>", "<dt>{}</dt>{}", "<dd>{}</dd>"),
    ],
    ids=["inside the record", "in siblings"],
)
def test_a_field_may_have_several_values_one_or_none(around, record, tag):
    records = (record.format(link(title), "".join(map(tag.format, tags or ()))) for title, tags in TAGGED)
    tagged = page(around.format("".join(records)))
    rules = learned([Example("1", "books", {"title": "Salt Roads", "tags": ("sea", "travel")})], tagged)
    assert rows(rules, tagged, ["title", "tags"]) == TAGGED


@pytest.mark.parametrize(
    "around", ["<aside>{}</aside>", '<div class="sidebar"><div class="shelf">{}</div></div>', '<div id="best">{}</div>']
)
def test_a_sidebar_that_reuses_the_classes_gives_no_rows(around):
    sidebar = around.format(cards([BOOKS[0], MORE[0]]))
    first, last = (page(f'{sidebar}<div class="main">{shelf(cards(books))}</div>') for books in (BOOKS, MORE[1:2]))
    rules = learned([example(BOOKS[0])], first)
    assert rows(rules, first) == BOOKS
    assert rows(rules, last) == MORE[1:2]


def test_a_sidebar_that_is_longer_than_the_list_is_known_by_standing_on_every_page():
    sidebar = f"<aside>{cards(BOOKS[:4])}</aside>"
    first, second = page(sidebar + shelf(cards(BOOKS[:3]))), page(sidebar + shelf(cards(MORE)), "2")
    assert rows(learned([example(BOOKS[0])], first, second), second) == MORE


ADVERT = ("Learn to Write", "Pen School", "£99.00")


@pytest.mark.parametrize(
    "advert",
    [
        card(*ADVERT, more="card--ad"),
        card(*ADVERT).replace("<h3>", "<small>Sponsored</small><h3>"),
        card(*ADVERT).replace('class="card "', 'class="banner"'),
    ],
    ids=["class", "label", "other container"],
)
def test_adverts_among_the_records_give_no_rows(advert):
    advert = advert.replace("/book/", "https://ads.example/go/")
    first, second = page(shelf(cards(BOOKS))), page(shelf(advert + cards(MORE[:1]) + advert + cards(MORE[1:])), "2")
    assert rows(learned([example(BOOKS[0])], first, second), second) == MORE


def test_a_sponsored_record_of_the_site_itself_stays():
    first = page(shelf(card(*BOOKS[0], more="sponsored") + cards(BOOKS[1:])))
    assert rows(learned([example(BOOKS[1])], first), first) == BOOKS


def test_a_value_that_reads_like_an_adverts_label_stays():
    books = [*BOOKS, ("Ads", "Sponsored", "£3.00")]
    table = page(f"<table>{cells(books)}</table>".replace("<tr><td>Ads", '<tr title="ad hoc"><td>Ads'))
    assert rows(learned([example(BOOKS[0])], table), table) == books


def test_a_record_that_is_tagged_ads_stays():
    tagged = card(*BOOKS[0]).replace("<h3>", '<a href="/tags/ads/"><span>ads</span></a><h3>')
    first = page(shelf(tagged + cards(BOOKS[1:])))
    assert rows(learned([example(BOOKS[1])], first), first) == BOOKS


def test_a_site_of_classified_adverts_keeps_them():
    first = page(shelf("".join(card(*book, more="ad") for book in BOOKS)))
    assert rows(learned([example(BOOKS[0])], first), first) == BOOKS


LEADS = {
    "above the list": '<section><h1>{}</h1><p class="top-author">{}</p><b>{}</b></section><div class="shelf">',
    "first in it": '<div class="shelf"><div class="pinned"><h2>{}</h2><em class="by">{}</em> <b>{}</b></div>',
    "with its class": '<div class="shelf"><div class="card big"><h1>{}</h1><p class="by">{}</p><p>{}</p></div>',
}


def led(layout, lead, books, name="1"):
    return page(f"<main>{LEADS[layout].format(link(lead[0]), *lead[1:])}{cards(books)}</div></main>", name)


@pytest.mark.parametrize("taught", [[1], [1, 2], [0, 1]], ids=["one row", "two rows", "the lead and a row"])
@pytest.mark.parametrize("layout", LEADS)
def test_a_lead_story_in_other_markup_is_not_lost(layout, taught):
    first = led(layout, BOOKS[0], BOOKS[1:])
    rules = learned([example(BOOKS[at]) for at in taught], first)
    assert rows(rules, first) == BOOKS
    assert rows(rules, led(layout, MORE[0], MORE[1:], "2")) == MORE
    assert rows(rules, page(f"<main>{shelf(cards(MORE))}</main>", "3")) == MORE


def test_a_lead_story_of_a_list_without_links_is_known_by_its_name():
    lead = '<div class="lead"><h1>{}</h1><p class="lead-by">{}</p><p class="lead-price">{}</p></div>'.format(*MORE[0])
    first = page(re.sub("</?a[^>]*>", "", f"<main>{lead}{shelf(cards(BOOKS))}</main>"))
    assert rows(learned([example(BOOKS[0])], first), first) == [MORE[0], *BOOKS]


def test_a_featured_item_in_the_middle_of_the_list_keeps_its_place():
    featured = card(*BOOKS[2]).replace('class="card "', 'class="featured"')
    first = page(shelf(cards(BOOKS[:2]) + featured + cards(BOOKS[3:])))
    assert rows(learned([example(BOOKS[0])], first), first) == BOOKS


def test_a_block_above_the_list_that_leads_elsewhere_is_no_lead_story():
    notice = '<section><h2><a href="/help/delivery">Free delivery</a></h2><b class="price">£0.00</b></section>'
    first = page(f"<main>{notice}{shelf(cards(BOOKS))}</main>")
    assert rows(learned([example(BOOKS[0])], first), first) == BOOKS


@pytest.mark.parametrize(("folder", "count"), [("/tag/", 0), ("/book/", len(BOOKS))])
def test_a_list_of_bare_links_gives_rows_only_if_they_lead_to_records(folder, count):
    pages = [page(f'<div class="books">{shelf(cards(BOOKS))}</div>', str(number)) for number in range(1, 7)]
    bare = cards((title, None, None) for title, *_ in BOOKS).replace("/book/", folder)
    index = page(f'<div class="books index">{shelf(bare)}</div>', "index")
    rules = learn([PageGroup("t1", [*pages, index], 7)], Teaching((example(BOOKS[0]),))).rules
    assert rows(rules, pages[1]) == BOOKS
    assert len(rows(rules, index)) == count


def test_a_value_of_another_record_is_an_error():
    with pytest.raises(HarvestError, match="author, 'Tom Okafor', is on 1, but not inside the record"):
        learned([example((BOOKS[0][0], BOOKS[1][1]))], page(shelf(cards(BOOKS))))


def test_an_example_that_is_not_on_its_page_is_an_error():
    with pytest.raises(HarvestError, match="Paper Birds"):
        learned([example(BOOKS[0]), example(MORE[0])], page(shelf(cards(BOOKS))))


def test_stored_rows_teach_though_some_are_outdated_or_gone():
    first = page(shelf(cards(BOOKS)))
    stored = [MORE[0], (*BOOKS[0][:2], BOOKS[1][2]), *BOOKS[1:], ("Lost Letters", BOOKS[2][1], "£1.00")]
    rules = learned([example(book) for book in stored], first, tolerant=True)
    assert len(rules.rules) == 1
    assert rows(rules, first) == BOOKS


def test_stored_rows_teach_nothing_if_none_is_left():
    with pytest.raises(HarvestError):
        learned([example(book) for book in MORE], page(shelf(cards(BOOKS))), tolerant=True)


@pytest.mark.parametrize("seed", range(15))
def test_wrappers_and_names_do_not_matter(seed):
    chance = random.Random(seed)

    def wrapper(tags):
        tag, name = chance.choice(tags), chance.choice(["", f' class="{"".join(chance.sample("abcdefghik", 6))}"'])
        return f"<{tag}{name}>{{}}</{tag}>"

    def nested(tags, most):
        markup = wrapper(tags)
        for _ in range(chance.randrange(most)):
            markup = wrapper(["div"]).format(markup)
        return markup

    inside = "".join(nested(tags, 2) for tags in (["h2", "h3"], ["p", "em"], ["b", "span"]))
    record, around = nested(["div", "article"], 3).format(inside), nested(["div", "section"], 4)
    first, second = (page(around.format("".join(record.format(*book) for book in books))) for books in (BOOKS, MORE))
    assert rows(learned([example(chance.choice(BOOKS))], first), second) == MORE
