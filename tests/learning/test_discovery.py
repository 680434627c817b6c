import random
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest

from tests.support.commands import run
from webharvest.demo import Blog, Shop, serve
from webharvest.document.page import Page
from webharvest.learning.annotators.examples import examples_for
from webharvest.learning.annotators.names import identifier, is_free
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import extend, learn, learn_saved
from webharvest.learning.teaching import Teaching
from webharvest.rules import extract, tables
from webharvest.rules.rule import RuleSet

WORDS = "amber birch cedar dune ember fjord grove heath inlet juniper knoll larch marsh nettle orchard pine".split()
MENU = "<nav><ul>" + "".join(f'<li><a href="/{word}">All about {word}</a></li>' for word in WORDS) + "</ul></nav>"


def phrase(seed, words=3):
    return " ".join(random.Random(seed).choices(WORDS, k=words)).capitalize()


def name_of(n):
    return f"{phrase(n, 2)} {n}"


def page(name, title, main):
    html = f"<html lang='en'><title>{title} | Site</title><body>{MENU}<main>{main}</main><footer>© Site</footer>"
    return Page(name, html, f"http://site.example/{name}")


def card(n):
    link = f'<h3><a href="/item/{n}">{name_of(n)}</a></h3>'
    return f'<li class="card"><img src="/img/{n}.jpg">{link}<span class="price">${n + 10}.50</span></li>'


def category(first, count=8):
    cards = "".join(map(card, range(first, first + count)))
    return page(f"list/{first}", f"Page {first}", f'<h1>Page {first}</h1><ul class="grid">{cards}</ul>')


def product(n, price=None, facts=None):
    price = f"<b>${n + 10}.50</b>" if price is None else price
    facts = facts or {"Colour": WORDS[n % 5], "Weight": f"{7 * n + 3} g"}
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    others = "".join(map(card, range(n + 1, n + 5)))
    return page(
        f"item/{n}",
        name_of(n),
        f'<h1>{name_of(n)}</h1><p class="price">{price}</p><button>Add to basket</button><table>{rows}</table>'
        f'<div class="description"><h2>Details</h2><p>{phrase(n, 40)}.</p></div><ul class="grid">{others}</ul>',
    )


def post(n, dated=True, tagged=False, at=None):
    when = f'<time datetime="2024-03-{n + 1:02}">{n + 1} March 2024</time>' if dated else ""
    when += f'<p class="tags"><a href="/tag/{WORDS[n % 4]}">{WORDS[n % 4]}</a></p>' * tagged
    text = "".join(f"<p>{phrase(10 * n + part, 50)}.</p>" for part in range(3))
    replies = "".join(f"<li><b>{phrase(n + k, 1)}</b><p>{phrase(99 * n + k, 70)}</p></li>" for k in range(5))
    main = f'<article><h1>{name_of(n)}</h1>{when}<div class="text">{text}</div></article>'
    return page(at or f"blog/{n}", name_of(n), f'{main}<ol class="comments">{replies}</ol>')


def grouped(*templates):
    return [PageGroup(f"t{number}", pages, len(pages)) for number, pages in enumerate(templates, 1)]


def discovered(*templates):
    return learn(grouped(*templates), Teaching()).rules


def rows_of(rules, pages):
    return [row for each in pages for row in extract(rules, each)]


def columns(rules):
    return {name: [column.name for column in table.columns] for name, table in tables(rules).items()}


def saved(site):
    return {path: Page(path, site.html(path), f"http://site.example{path}") for path in site.paths()}


def test_products_get_few_plain_columns_with_the_important_first():
    pages = [product(n) for n in range(12)]
    rules = discovered(pages)
    [names] = columns(rules).values()
    assert names[:3] == ["name", "price", "price_currency"]
    assert sorted(names[3:]) == ["colour", "description", "weight"]
    [row] = extract(rules, product(40))
    assert (row["_table"], row["name"], row["price"]) == ("products", name_of(40), Decimal("50.50"))
    assert row["description"] == f"{phrase(40, 40)}."


def plain_texts(n):
    return [f"{phrase(9 * n + k, 20)}." for k in range(1 + n % 3)]


def plain_product(n, offer=None):
    trail = f'<ul class="breadcrumb"><li><a href="/">Home</a><li><a href="/shop">Shop</a><li>{name_of(n)}</ul>'
    offer = offer or f'<ul class="offer"><li class="price">${n + 10}.50</ul><form><button>Add to basket</button></form>'
    text = "".join(f"<p>{each}</p>" for each in plain_texts(n))
    return page(f"item/{n}", name_of(n), f'<h1>{name_of(n)}</h1>{trail}<div class="column">{text}{offer}</div>')


def test_a_description_with_no_box_of_its_own_has_all_its_paragraphs_and_no_notice():
    rules = discovered([plain_product(n) for n in range(12)])
    rows = rows_of(rules, [plain_product(20), plain_product(23, "This cannot be ordered at present.")])
    assert [row["description"].split("\n\n") for row in rows] == [plain_texts(20), plain_texts(23)]


def test_the_same_crumb_is_no_category_though_other_pages_of_the_template_lack_it():
    others = [page(word, word, f"<h1>{word}</h1>") for word in WORDS[:2]]
    assert columns(discovered([*map(plain_product, range(14)), *others])) == {
        "products": ["name", "price", "price_currency", "description"]
    }


def test_a_shop_with_many_products_sold_out_keeps_its_prices_and_its_other_pages_apart():
    goods = [plain_product(n, "<p>Sold out</p>" * (n % 2)) for n in range(14)]
    others = [
        page(word, word, f'<h1>{word}</h1><div class="column"><p>{phrase(word, 30)}.</p></div>') for word in WORDS[:3]
    ]
    rows = rows_of(discovered(goods + others), goods + others)
    assert [(row["name"], bool(row["price"])) for row in rows] == [(name_of(n), not n % 2) for n in range(14)]


def test_the_days_of_a_calendar_are_no_records():
    def day(n):
        event = f'<ul><li><a class="event" href="/event/{n}">{phrase(n, 6)}</a></ul>' * (n % 3 == 0)
        when = date.fromordinal(740_000 + n)
        return f'<div class="day"><h3><time datetime="{when}">{when:%a, %b %d}</time></h3>{event}</div>'

    days = ("".join(map(day, range(7 * n, 7 * n + 7))) for n in range(12))
    weeks = [
        page(f"?week={n}", "Calendar", f'<h1>Calendar</h1><div class="week">{each}</div>')
        for n, each in enumerate(days)
    ]
    assert rows_of(discovered(weeks), weeks) == []


def thread(n, first=0, least=2):
    posts = "".join(
        f'<div class="post"><h4 class="subject">{"Re: " * bool(k)}{name_of(n)}</h4>'
        f'<p><a href="/member/{k}">{WORDS[(n + k) % 5]}</a> on {n + 1} March 2024</p>'
        f'<div class="content"><p>{phrase(9 * n + k, 30)}.</p></div><div><b>Posts:</b> {40 + (n + k) % 5}</div></div>'
        for k in range(first, first + least + n % 3)
    )
    pager = "".join(f'<li><a class="page-link" href="?page={k}">{k}</a></li>' for k in ("«", *range(1, 3 + n), "»"))
    top = f'<div class="row"><div class="pagination-block"><ul class="pagination">{pager}</ul></div></div>'
    return page(f"topic/{n}", name_of(n), f"<h1>{name_of(n)}</h1>{top}<div>{posts}</div>")


@pytest.mark.parametrize("least", [2, 1], ids=["all have replies", "some have none"])
def test_a_thread_has_its_heading_and_first_text_and_neither_its_pager_nor_facts_of_a_writer(least):
    [row] = rows_of(discovered([thread(n, least=least) for n in range(12)]), [thread(20, first=6)])
    assert (row["title"], row["body"]) == (name_of(20), f"{phrase(186, 30)}.")
    assert list(row)[2:] == ["title", "date", "author", "body", "messages"]


def test_a_sale_and_a_sold_out_product_keep_their_prices_apart():
    prices = {2: "<del>$90.00</del> <ins>$70.00</ins>", 7: "<del>$80.00</del> <ins>$60.00</ins>", 5: ""}
    pages = [product(n, prices.get(n)) for n in range(12)]
    rows = rows_of(discovered(pages), pages)
    assert [(rows[n]["price"], rows[n]["old_price"]) for n in (1, 2, 5)] == [
        (Decimal("11.50"), None),
        (70, 90),
        (None, None),
    ]


def test_a_related_products_former_price_is_not_the_pages():
    def on_offer(n):
        own = product(n, "<del>$90.00</del> <ins>$70.00</ins>" if n in (2, 7) else None).html
        related = f'<ul class="related"><li><a href="/item/{n + 1}">More</a><p class="price"><del>$5{n}.00</del></ul>'
        return Page(f"item/{n}", own.replace("</main>", related * (n % 3 > 0) + "</main>"))

    pages = list(map(on_offer, range(12)))
    assert [row["old_price"] for row in rows_of(discovered(pages), pages)] == [
        90 if n in (2, 7) else None for n in range(12)
    ]


def test_a_price_that_only_a_style_sheet_strikes_out_is_the_old_one():
    prices = {n: f'<span class="a">${n}9.00</span> <span class="b">${n}5.00</span>' for n in (2, 5, 7)}
    pages = [product(n, prices.get(n)) for n in range(12)]
    rows = rows_of(discovered(pages), pages)
    assert [(rows[n]["price"], rows[n]["old_price"]) for n in (1, 2)] == [(Decimal("11.50"), None), (25, 29)]


def test_a_title_after_an_optional_link_is_found_in_every_record():
    def entry(n):
        download = f'<a href="/{n}.pdf">PDF</a> ' * (n % 3 > 0)
        return f'<li><div class="title">{download}<a href="/{n}">{name_of(n)}</a></div><p>{phrase(n, 20)}</p></li>'

    only = page("found", "Found", f"<ol>{''.join(map(entry, range(10)))}</ol>")
    assert [row["title"] for row in extract(discovered([only]), only)] == [name_of(n) for n in range(10)]


def test_a_label_finds_a_row_that_moves_and_names_it_in_any_language():
    facts = [[("重量：", f"{n}00克"), ("Größe", f"{n + 30} cm"), ("Order", f"A-{n}")] for n in range(1, 13)]
    pages = [product(n, facts=dict(random.Random(n).sample(some, 3))) for n, some in enumerate(facts)]
    rows = rows_of(discovered(pages), pages)
    assert [(row["重量"], row["größe"], row["order_value"]) for row in rows] == [
        tuple(value for _, value in some) for some in facts
    ]


def test_posts_get_title_date_and_body_without_their_comments():
    rules = discovered([post(n) for n in range(12)])
    assert columns(rules) == {"posts": ["title", "date", "body"]}
    [row] = extract(rules, post(20))
    assert (row["title"], row["date"]) == (name_of(20), date(2024, 3, 21))
    assert row["body"] == "\n\n".join(f"{phrase(200 + part, 50)}." for part in range(3))


@pytest.mark.parametrize("tagged", [False, True])
@pytest.mark.parametrize("is_seen", [False, True])
def test_a_page_in_the_layout_of_a_post_but_with_no_byline_is_no_post(tagged, is_seen):
    about = post(20, dated=False, at="about")
    assert extract(discovered([post(n, tagged=tagged) for n in range(12)] + [about] * is_seen), about) == []


def test_a_post_with_no_date_keeps_its_row_if_it_stands_among_the_others():
    pages = [post(n, dated=n != 4) for n in range(12)]
    assert [row["date"] is None for row in rows_of(discovered(pages), pages)] == [n == 4 for n in range(12)]


def test_a_later_post_with_no_date_is_known_by_its_tags():
    [row] = extract(discovered([post(n, tagged=True) for n in range(12)]), post(20, dated=False, tagged=True))
    assert (row["title"], row["date"], row["tags"]) == (name_of(20), None, [WORDS[0]])


@pytest.mark.parametrize("count", [2, 8])
def test_a_category_in_the_template_of_a_few_products_is_no_product(count):
    pages = [category(50), *map(product, range(count))]
    rows = rows_of(discovered(pages), pages)
    assert [(row["name"], row["price"]) for row in rows] == [(name_of(n), n + Decimal("10.50")) for n in range(count)]


def test_declared_properties_that_the_page_does_not_show_are_columns():
    def declaring(n):
        data = f'{{"@type": "Product", "name": "{name_of(n)}", "sku": "K-{n}", "brand": {{"name": "Make {n % 3}"}}}}'
        return Page(f"item/{n}", f'{product(n).html}<script type="application/ld+json">{data}</script>')

    [row] = extract(discovered([declaring(n) for n in range(8)]), declaring(20))
    assert (row["sku"], row["brand"]) == ("K-20", "Make 2")


def test_entries_that_wait_for_a_click_are_in_the_list():
    folded = Page("list", category(0).html.replace('"card"', '"card" hidden').replace(" hidden", "", 1))
    assert [row["name"] for row in extract(discovered([folded]), folded)] == list(map(name_of, range(8)))


def test_a_lists_last_page_is_no_product_for_having_one_entry():
    last = page("list/1?page=2", "Page 1", f'<h1>Page 1</h1><ul class="grid">{card(9)}</ul>')
    rules = discovered([category(1), last])
    assert [row["name"] for row in rows_of(rules, [category(1), last])] == [name_of(n) for n in range(1, 10)]


def test_archives_of_one_entry_do_not_outvote_the_pages_of_a_long_list():
    def index(name, title, numbers):
        entries = (
            f'<div class="entry"><h2><a href="/blog/{n}">{name_of(n)}</a></h2><time>{n % 28 + 1} March 2024</time>'
            f"<p>{phrase(n, 40)}.</p></div>"
            for n in numbers
        )
        url = f"http://site.example/{name}"
        return Page(url, page(name, title, f"<h1>{title}</h1><div>{''.join(entries)}</div>").html, url)

    archives = [index(f"on/{word}", word, [n]) for n, word in enumerate(WORDS[:9])]
    numbered = [index(f"blog?page={k}", "Blog", range(5 * k, 5 * k + 5)) for k in range(2, 9)]
    assert [rule.is_list for rule in discovered(archives + numbered).rules] == [True]


def test_short_lists_that_pass_for_records_are_known_by_the_longer_ones_like_them():
    def index(word, numbers):
        entries = (
            f'<li class="topic"><a href="/topic/{n}">{name_of(n)}</a> <b class="author">{WORDS[n % 7]}</b> '
            f"<time>{n % 28 + 1} March 2024</time> <span>Replies: {n * 7 % 23}</span></li>"
            for n in numbers
        )
        return page(f"forum/{word}", word, f"<h1>{word}</h1><ul>{''.join(entries)}</ul>")

    short = [index(word, [n]) for n, word in enumerate(WORDS[:2])]
    long = [index(word, range(9 * n, 9 * n + 9)) for n, word in enumerate(WORDS[2:6], 1)]
    assert [rule.is_list for rule in discovered(short, long[:2], long[2:]).rules] == [True]


def test_entries_with_no_box_start_at_their_heading_though_a_paragraph_opens_the_list():
    entries = "".join(
        f'<h2><a href="/blog/{n}">{name_of(n)}</a></h2><h6>By <a href="/author/{WORDS[n % 3]}">{WORDS[n % 3]}</a></h6>'
        f'<p>{phrase(n, 30)}.</p><div class="more"><a href="/blog/{n}">Read on</a></div>'
        for n in range(8)
    )
    index = page("blog", "Blog", f"<h1>Blog</h1><div><p>{phrase(99, 8)}.</p>{entries}</div>")
    found = [(row["title"], row["link"], row["description"]) for row in rows_of(discovered([index]), [index])]
    assert found == [(name_of(n), f"http://site.example/blog/{n}", f"{phrase(n, 30)}.") for n in range(8)]


def test_one_list_page_is_enough():
    rules = discovered([category(0)])
    assert columns(rules) == {"products": ["name", "price", "price_currency", "image", "link"]}
    rows = extract(rules, category(30, count=1))
    assert [(row["name"], row["link"]) for row in rows] == [(name_of(30), "http://site.example/item/30")]


@pytest.mark.parametrize(("one", "table", "title"), [(product(3), "products", "name"), (post(3), "posts", "title")])
def test_one_detail_page_is_not_taken_for_its_related_items_or_comments(one, table, title):
    assert [(row["_table"], row[title]) for row in extract(discovered([one]), one)] == [(table, name_of(3))]


def test_the_headers_of_a_table_name_its_columns():
    lines = "".join(f"<tr><td>{name_of(n)}</td><td>{phrase(-n - 9)}</td><td>{n * n + 100}</td></tr>" for n in range(9))
    only = page("towns", "Towns", f"<table><tr><th>Town</th><th>County</th><th>People</th></tr>{lines}</table>")
    rows = extract(discovered([only]), only)
    assert [(row["town"], row["people"]) for row in rows] == [(name_of(n), n * n + 100) for n in range(9)]


def test_a_pager_in_a_tables_last_row_is_no_entry_and_a_constant_cell_no_label():
    def index(k, author="admin"):
        rows = "".join(
            f'<tr><td>{n}<td><a href="/issue{n}">{name_of(n)}</a><td>{WORDS[n % 3]}<td>{author}<td>{WORDS[n % 5]}'
            for n in range(70 * k, 70 * k + 70)
        )
        way = "&lt;&lt; previous" if k else "next &gt;&gt;"
        pager = f'<tr><td>{k + 1} of 2<td><a href="/issues?start={70 - 70 * k}">{way}</a>'
        return page(
            f"issues/{k}", "Issues", f"<table><tr><th>ID<th>Title<th>Status<th>Author<th>Owner{rows}{pager}</table>"
        )

    rows = rows_of(discovered([index(0), index(1)]), [index(0), index(1, "guest")])
    assert [(row["title"], row["owner"]) for row in rows] == [(name_of(n), WORDS[n % 5]) for n in range(140)]


def test_a_label_inside_a_text_divides_it():
    lines = "".join(
        f'<div class="quote"><p>{phrase(n, 12)}. Author: {name_of(n)}</p><i>{n * n + 50} likes</i></div>'
        for n in range(8)
    )
    only = page("quotes", "Quotes", lines)
    row = extract(discovered([only]), only)[2]
    assert (row["_table"], row["author"]) == ("quotes", name_of(2))
    assert f"{phrase(2, 12)}." in row.values()


def test_the_same_records_in_other_orders_are_still_a_list():
    def ordered(seed):
        cards = "".join(map(card, random.Random(seed).sample(range(8), 8)))
        return page(f"sort/{seed}", f"Order {seed}", f'<ul class="grid">{cards}</ul>')

    pages = [ordered(seed) for seed in range(4)]
    assert len(rows_of(discovered(pages), pages)) == 32


def test_a_few_indexes_that_pass_for_records_get_no_table():
    def forum(n):
        facts = {"Last post": f"{n + 1} March 2024", "Topics": 31 + n, "Started by": WORDS[n]}
        rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
        return page(f"forum/{n}", WORDS[n], f"<h1>{WORDS[n]}</h1><table>{rows}</table>")

    assert list(columns(discovered([*map(post, range(14))], [*map(forum, range(3))]))) == ["posts"]


def test_lists_of_harvested_products_make_no_second_copy():
    lists, details = [category(first) for first in range(0, 48, 3)], [product(n) for n in range(12)]
    rules = discovered(lists, details)
    assert [(rule.table, rule.is_list) for rule in rules.rules] == [("products", False)]
    assert len(rows_of(rules, lists + details)) == 12


@pytest.mark.parametrize(
    "main",
    [
        '<h1>Sign in</h1><form><label>Email:</label><input><label>Password:</label><input type="password"></form>',
        "<h1>Tags</h1><ul>" + "".join(f'<li><a href="/t/{word}">{word}</a></li>' for word in WORDS) + "</ul>",
        "",
    ],
    ids=["login", "tag cloud", "only menus"],
)
def test_pages_without_records_make_no_table(main):
    assert discovered([page("odd", "Odd", main)]).rules == ()


def test_details_that_are_met_later_feed_the_table_of_their_list():
    lists, details = [category(first) for first in (0, 8, 16)], [product(n) for n in range(12)]
    before = discovered(lists)
    after = extend(before, grouped(lists, details), {"t2"}, Teaching()).rules
    assert list(columns(after)) == ["products"]
    assert after.rules[0].fields == before.rules[0].fields
    [listed, *_], [full] = extract(after, lists[0]), extract(after, details[0])
    assert (listed["name"], listed["price"]) == (full["name"], full["price"])
    assert full["colour"] == WORDS[0]


def test_a_new_layout_of_a_known_kind_keeps_the_known_names():
    def restyled(n):
        facts = f"<dl><dt>Colour</dt><dd>{WORDS[n % 7]}</dd></dl><small>Seen by {n * n} people</small>"
        main = f'<section><h2 class="name">{name_of(n)}</h2><div class="now-price">${n}.00</div>{facts}</section>'
        return page(f"outlet/{n}", name_of(n), main)

    old, new = [product(n) for n in range(12)], [restyled(n) for n in range(50, 55)]
    before = discovered(old)
    after = extend(before, grouped(old, new), {"t2"}, Teaching()).rules
    assert columns(after) == columns(before)
    [row] = extract(after, new[1])
    assert (row["name"], row["price"], row["colour"]) == (name_of(51), 51, WORDS[2])


def test_a_few_pages_that_a_known_rule_reads_get_a_gate_of_their_own():
    def framed(n):
        return Page(f"blog/{n}", post(n).html.replace("<main>", "<main class='wide'>").replace("comments", "replies"))

    old, new = [post(n) for n in range(12)], [framed(20), framed(21)]
    [rule] = discovered(old).rules
    before = RuleSet((replace(rule, gate="//ol[@class='comments']"),))
    after = extend(before, grouped(old, new), {"t2"}, Teaching()).rules
    assert [row["title"] for row in rows_of(after, [old[0], *new])] == [name_of(n) for n in (0, 20, 21)]


def test_other_pages_of_the_site_give_the_same_names():
    first, second = ([product(n) for n in range(start, start + 12)] for start in (0, 100))
    assert set(columns(discovered(first))["products"]) == set(columns(discovered(second))["products"])


def test_deep_nesting_is_no_trouble():
    cards = "".join(map(card, range(8)))
    only = page("deep", "Deep", "<div>" * 1900 + f"<ul>{cards}</ul>" + "</div>" * 1900)
    assert len(extract(discovered([only]), only)) == 8


@pytest.mark.parametrize(("site", "fields"), [(Shop(), ("name", "price")), (Blog(), ("title", "date"))])
def test_a_whole_site_gives_one_table_and_examples_that_teach_it_again(site, fields):
    pages = saved(site)
    rules = learn_saved(pages, pages.get, Teaching()).rules
    rows = rows_of(rules, pages.values())
    assert list(columns(rules)) == [site.table]
    assert {tuple(row[name] for name in fields) for row in rows} == {
        tuple(record[name] for name in fields) for record in site.records()
    }
    taught = learn_saved(pages, pages.get, Teaching(tuple(examples_for(rules, pages.values())))).rules
    assert rows_of(taught, pages.values()) == rows


def test_a_bare_url_is_crawled_into_one_table(tmp_path):
    shop = Shop(products=24)
    with serve(shop) as url:
        run(tmp_path, "webharvest", "crawl", url, "-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0")
    with closing(sqlite3.connect(tmp_path / "harvest.db")) as database:
        names = [name for (name,) in database.execute("select name from products")]
    assert sorted(names) == sorted(record["name"] for record in shop.records())


def test_examples_abridge_a_long_text_and_teach_a_list():
    posts, lists = [post(n) for n in range(12)], [category(0), category(8)]
    for pages in posts, lists:
        rules = discovered(pages)
        examples = examples_for(rules, pages)
        assert max(len(value) for example in examples for value in example.fields.values()) < 150
        assert rows_of(learn(grouped(pages), Teaching(tuple(examples))).rules, pages) == rows_of(rules, pages)


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("ISBN-13:", "isbn_13"),
        ("来源：", "来源"),
        ("作者：", "author"),
        ("_id", "id"),
        ("2009 fee", "n2009_fee"),
        ("…", ""),
    ],
)
def test_labels_become_identifiers(label, name):
    assert identifier(label) == name


def test_any_label_gives_a_name_that_a_database_takes_unquoted():
    rng, names = random.Random(4), []
    parts = [*"aÉé重ж9_ -:'\"%😀𠀀क़ि", "select", "Order", "currency", "价格" * 9]
    for _ in range(400):
        if (name := identifier("".join(rng.choices(parts, k=rng.randint(1, 6))))) and is_free(name, names):
            names.append(name)
    assert all(len(f"{name}_currency".encode()) <= 63 and not re.search("^_|_currency$", name) for name in names)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"create table t ({', '.join(names)})")
        assert [column[1] for column in database.execute("pragma table_info(t)")] == names
