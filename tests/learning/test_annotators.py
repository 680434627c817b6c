"""What is found with no example on pages as sites really build them, and under which names."""

import json
import random
from datetime import date
from decimal import Decimal

import pytest

from tests.learning.test_discovery import (
    WORDS,
    card,
    category,
    columns,
    discovered,
    grouped,
    name_of,
    page,
    phrase,
    post,
    product,
    rows_of,
)
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.learning.learner import learn, learn_saved
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import extract
from webharvest.sitefile import site_from

PEOPLE = ["Ida Brandt", "Tom Okoro", "Mei Sato", "Ana Ruiz"]


def paragraphs(n, count=3):
    return "".join(f"<p>{phrase(10 * n + part, 40)}.</p>" for part in range(count))


def declaring(n, data):
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return page(f"item/{n}", name_of(n), f"<h1>{name_of(n)}</h1>{paragraphs(n, 1)}{script}")


def found(pages, *names):
    return [tuple(row[name] for name in names) for row in rows_of(discovered(pages), pages)]


def test_one_article_gives_its_byline_and_its_text_alone():
    main = (
        f"<article><h1>{name_of(1)}</h1><p class='byline'>By <a href='/author/ida'>Ida Brandt</a></p>"
        "<time>4 March 2024</time> <span class='updated'>Updated 9 June 2024</span>"
        f"<div class='entry-content'>{paragraphs(1)}<div class='share'><a href='/s'>Share this story</a></div></div>"
        f"</article><div class='comments'><b class='author'>Tom Okoro</b> 5 March 2024{paragraphs(2, 1)}</div>"
    )
    [(title, day, author, body)] = found([page("news/1", name_of(1), main)], "title", "date", "author", "body")
    assert (title, day, author) == (name_of(1), date(2024, 3, 4), "Ida Brandt")
    assert body == "\n\n".join(f"{phrase(10 + part, 40)}." for part in range(3))


def test_tags_and_a_category_are_known_by_their_links_and_not_taken_from_the_sidebar():
    cloud = "<aside>" + "".join(f"<a href='/tag/{word}/'>{word}</a> " for word in WORDS) + "</aside>"

    def tagged(n):
        tags = " ".join(f"<a href='/tag/{word}/'>#{word}</a>" for word in WORDS[n : n + n % 3])
        footer = f"<footer><a href='/category/{n % 2}/'>{WORDS[n % 2].title()}</a><div>{tags}</div></footer></article>"
        return Page(f"blog/{n}", post(n).html.replace("</article>", footer).replace("</main>", f"</main>{cloud}"))

    expected = [(WORDS[n % 2].title(), WORDS[n : n + n % 3] or None) for n in range(9)]
    assert found([tagged(n) for n in range(9)], "category", "tags") == expected


@pytest.mark.parametrize("item", ["<li><i class=icon></i>{}</li>", "<span class=chip>{}, </span>"])
def test_each_tag_may_have_a_box_to_itself_and_be_shown_twice(item):
    def tagged(n):
        tags = "".join(item.format(f"<a href='/tags/{word}/'>{word}</a>") for word in WORDS[n : n + 1 + n % 3])
        html = post(n).html.replace("</time>", f"</time><ul class=a>{tags}</ul>")
        return Page(f"blog/{n}", html.replace("</article>", f"<ul class=b>{tags}</ul></article>"))

    rules = discovered(pages := list(map(tagged, range(9))))
    assert columns(rules) == {"posts": ["title", "date", "tags", "body"]}
    assert [row["tags"] for row in rows_of(rules, pages)] == [WORDS[n : n + 1 + n % 3] for n in range(9)]


def test_of_two_tooltips_above_the_title_the_earlier_is_the_date():
    def ticket(n):
        days = (
            f"<p>{verb} <a title='{day} March 2024'>3 years back</a></p>"
            for verb, day in [("Opened", n + 1), ("Seen", n + 9)]
        )
        return page(f"t/{n}", name_of(n), f"<div>{''.join(days)}</div><h1>{name_of(n)}</h1><div>{paragraphs(n)}</div>")

    assert found(list(map(ticket, range(8))), "date") == [(date(2024, 3, n + 1),) for n in range(8)]


def test_a_commenter_is_not_the_declared_author_and_an_icons_name_is_no_text():
    def commented(n):
        head = f"<meta name=author content='{PEOPLE[n % 4]}'><title>"
        crumb = f"<a href=/c/{n % 3}><span class=material-icons>label</span> {WORDS[n % 3]}</a>"
        comment = f"<div class=comment>Comment by <a class=author href=/users/{n}>{phrase(n, 2).title()}</a></div>"
        main = f"<div class=breadcrumb><a href=/>Home</a>{crumb}</div><h1>{name_of(n)}</h1>{paragraphs(n)}{comment}"
        return Page(f"blog/{n}", page("", name_of(n), main).html.replace("<title>", head))

    assert found(list(map(commented, range(8))), "author", "category") == [
        (PEOPLE[n % 4], WORDS[n % 3]) for n in range(8)
    ]


def with_aside(n, aside):
    return Page(f"blog/{n}", post(n).html.replace("<article>", f"{aside}<article>"))


def test_a_sidebar_gives_what_differs_from_post_to_post_and_not_its_cloud_of_tags():
    def links(some):
        return " ".join(f"<a href='/tag/{word}/'>{word}</a>" for word in some)

    def aside(n):
        author = f"<div class=post-authors><span><b>{PEOPLE[n % 4]}</b></span></div>"
        category = f"<li>in <a href='/category/{n % 3}/'>{WORDS[n % 3].title()}</a></li>"
        tags = f"<li><span>Tags:</span> {links(WORDS[n : n + n % 4])}</li>" * bool(n % 4)
        return f"<div class=sidebar><nav>{author}<ul>{category}{tags}</ul></nav><p>{links(WORDS)}</p></div>"

    expected = [(PEOPLE[n % 4], WORDS[n % 3].title(), WORDS[n : n + n % 4] or None) for n in range(9)]
    assert found([with_aside(n, aside(n)) for n in range(9)], "author", "category", "tags") == expected


def test_declared_keywords_may_have_a_line_each():
    def tagged(n):
        items = "".join(f"<li>{word}</li>" for word in WORDS[n : n + 2 + n % 2])
        html = post(n).html.replace("</article>", f"<ul itemprop=keywords>{items}</ul></article>")
        return Page(f"blog/{n}", html.replace("<article>", "<article itemscope itemtype=https://schema.org/Article>"))

    assert found([tagged(n) for n in range(6)], "tags") == [(WORDS[n : n + 2 + n % 2],) for n in range(6)]


def test_a_crumb_that_all_pages_share_is_no_category():
    crumbs = "<ul class=breadcrumb><li><a href=/>Home</a><li><a href=/blog>Blog</a></ul>"
    assert columns(discovered([with_aside(n, crumbs) for n in range(12)])) == {"posts": ["title", "date", "body"]}


def test_a_body_does_not_repeat_a_title_that_has_an_id_of_its_own():
    def article(n):
        heading = f"<h1 id={phrase(n).lower().replace(' ', '-')}>{name_of(n)}</h1>"
        return page(
            f"blog/{n}", name_of(n), f"<time>{n + 1} May 2024</time><article>{heading}{paragraphs(n)}</article>"
        )

    [row] = extract(discovered(list(map(article, range(8)))), article(20))
    assert row["body"].startswith(phrase(200, 40))


def test_a_forum_that_calls_its_messages_comments_gives_the_first_ones_byline():
    def message(n, k):
        user = f"<a href='/user/{n + k}/'>{PEOPLE[(n + k) % 4]}</a>"
        day = f"<li title='March {n + k + 1}, 2024, noon'>{n + k + 1} Mar '24</li>"
        return (
            f"<div class=comment><div>{user}</div><ul>{day}</ul><div class=text>{paragraphs(9 * n + k, 1)}</div></div>"
        )

    threads = [
        page(
            f"t/{n}", name_of(n), f"<h1>{name_of(n)}</h1><div>{''.join(message(n, k) for k in range(n % 4 + 1))}</div>"
        )
        for n in range(8)
    ]
    assert found(threads, "author", "date") == [(PEOPLE[n % 4], date(2024, 3, n + 1)) for n in range(8)]


def test_a_ticket_is_its_table_of_facts_and_not_its_numbered_messages():
    def ticket(n):
        facts = {"Title": phrase(n, 5), "Status": WORDS[n % 3], "Priority": WORDS[5 + n % 2]}
        rows = "".join(f"<tr><th>{label}<td>{value}" for label, value in facts.items())
        messages = "".join(
            f"<tr><th><a href=msg{k}>msg{k} (view)</a><th>Author: {PEOPLE[k % 4]}<th>Date: 2024-01-{k % 20 + 10}"
            f"<tr><td colspan=3><pre>{phrase(k, 25)}</pre>"
            for k in range(9 * n, 9 * n + 5)
        )
        main = f"<h2 class=title>Issue{n}</h2><table>{rows}</table><table class=messages>{messages}</table>"
        return page(f"issue{n}", f"Issue{n}: {phrase(n, 5)}", main)

    assert found(list(map(ticket, range(8))), "title", "status") == [(phrase(n, 5), WORDS[n % 3]) for n in range(8)]


def test_a_code_is_known_by_a_label_without_a_colon_and_one_star_is_no_rating():
    def goods(n):
        more = f"<p>Style no. K-{n}7</p><span class=rating><svg class=star></svg></span><button>"
        return Page(f"item/{n}", product(n).html.replace("<button>", more))

    rules = discovered(pages := list(map(goods, range(6))))
    assert [row["sku"] for row in rows_of(rules, pages)] == [f"K-{n}7" for n in range(6)]
    assert "rating" not in columns(rules)["products"]


def test_the_usual_fields_have_plain_names_in_any_language():
    def facts(n):
        return {"Artikelnummer": f"K-{n}", "Hersteller": PEOPLE[n % 4], "Verfügbarkeit": "Auf Lager"}

    pages = [product(n, facts=facts(n)) for n in range(6)]
    assert found(pages, "sku", "brand", "stock") == [tuple(facts(n).values()) for n in range(6)]


def test_a_term_gives_all_its_definitions():
    def item(n):
        terms = "".join(f"<dd>{word}</dd>" for word in WORDS[n : n + 1 + n % 3])
        return product(n, f"${n + 10}.50</p><dl><dt>Shades</dt>{terms}<dt>Maker</dt><dd>{PEOPLE[n % 4]}</dd></dl><p>")

    assert found([item(n) for n in range(6)], "shades") == [(WORDS[n : n + 1 + n % 3],) for n in range(6)]


def offer(n):
    return {"@type": "Offer", "price": f"{n + 10}.50", "priceCurrency": "EUR"}


def specifications(n):
    was = {"price": "99.00", "priceType": "https://schema.org/StrikethroughPrice"}
    return {"priceSpecification": [each | {"@type": "UnitPriceSpecification"} for each in (was, offer(n))]}


SHAPES = {
    "an object or a list": lambda n, item: item | {"offers": [offer(n)] if n % 2 else offer(n)},
    "a list price first": lambda n, item: item | {"offers": specifications(n)},
    "a type as an address": lambda n, item: item | {"@type": "http://schema.org/Product"},
    "a main entity": lambda n, item: {"@type": "ItemPage", "mainEntity": item},
    "a graph": lambda n, item: {"@graph": [{"@type": "WebSite", "name": "Site"}, item]},
    "a range": lambda n, item: item | {"offers": {"@type": "AggregateOffer", "lowPrice": n + 10.5, "highPrice": 99}},
    "variants": lambda n, item: {"@type": "ProductGroup", "name": item["name"], "hasVariant": [item, item]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_declared_price_is_found_in_any_shape(shape):
    items = ({"@type": "Product", "name": name_of(n), "offers": offer(n)} for n in range(6))
    pages = [declaring(n, SHAPES[shape](n, item)) for n, item in enumerate(items)]
    assert found(pages, "price") == [(Decimal(f"{n + 10}.50"),) for n in range(6)]


def test_a_recipe_gives_its_ingredients_and_the_author_that_it_refers_to():
    ingredients = ["2 eggs", "100 g flour", "Salt, to taste"]
    recipe = {"@type": "Recipe", "name": name_of(1), "author": {"@id": "#ida"}, "recipeIngredient": ingredients}
    only = declaring(1, {"@graph": [recipe, {"@type": "Person", "@id": "#ida", "name": "Ida Brandt"}]})
    assert found([only], "_table", "author", "ingredients") == [("recipes", "Ida Brandt", ingredients)]


def test_a_thread_is_one_row_with_its_first_message():
    def thread(n):
        messages = "".join(
            f"<div class='message'><a href='/user/{(n + k) % 4}'>{PEOPLE[(n + k) % 4]}</a>"
            f"<time>{n + k + 1} May 2024</time><div class='text'>{paragraphs(9 * n + k, 1)}</div></div>"
            for k in range(3 + n % 3)
        )
        return page(f"topic/{n}", name_of(n), f"<h1>{name_of(n)}</h1><div>{messages}</div>")

    expected = [(name_of(n), PEOPLE[n % 4], date(2024, 5, n + 1)) for n in range(8)]
    assert found([thread(n) for n in range(8)], "title", "author", "date") == expected


def test_a_page_that_repeats_a_product_above_a_form_is_no_second_product():
    products = [product(n) for n in range(10)]
    form = "<form id='review'><textarea></textarea></form></main>"
    forms = [Page(f"{p.name}/review", p.html.replace("</main>", form), f"{p.url}/review") for p in products[:5]]
    assert found(products + forms, "name") == [(name_of(n),) for n in range(10)]


def test_every_column_of_a_wide_table_is_kept():
    names = [f"{one} {other}" for one in WORDS[:8] for other in WORDS[8:13]]
    rows = ("".join(f"<td>{(n + 3) * (k + 7) ** 2}</td>" for k in range(40)) for n in range(12))
    head = "".join(f"<th>{name}</th>" for name in names)
    only = page("all", "All", f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
    assert list(columns(discovered([only])).values()) == [[name.replace(" ", "_") for name in names]]


def test_no_column_is_only_a_number_after_another():
    def entry(n):
        values = "".join(f"<div>{phrase(7 * n + k, 2)}</div>" for k in range(4))
        return f"<li><h3><a href='/{n}'>{name_of(n)}</a></h3>{values}</li>"

    [names] = columns(discovered([page("all", "All", f"<ul>{''.join(map(entry, range(9)))}</ul>")])).values()
    assert names == ["title", "text", "link"]


def test_the_order_of_the_pages_changes_no_rule():
    def rules(seed):
        shuffled = random.Random(seed)
        templates = [[product(n) for n in range(9)], [post(n) for n in range(9)], [category(0), category(8)]]
        learned = discovered(*(shuffled.sample(pages, len(pages)) for pages in shuffled.sample(templates, 3)))
        return [(rule.table, rule.fields) for rule in learned.rules]

    assert rules(1) == rules(2) == rules(3)


def teaching(**tables):
    return site_from("site", {"tables": {name: {"fields": fields} for name, fields in tables.items()}}).teaching()


def test_named_fields_are_found_under_their_names_and_no_others():
    pages = [product(n, facts={"Product code": f"K-{n}", "Colour": "red", "Weight": f"{n} g"}) for n in range(8)]
    groups = grouped(pages, [post(n) for n in range(8)], [category(0)])
    learned = learn(groups, teaching(offers=["title", "price", "sku", "colour", "ean"]))
    assert columns(learned.rules) == {"offers": ["title", "price", "price_currency", "sku", "colour"]}
    [row] = extract(learned.rules, pages[3])
    assert (row["title"], row["sku"], row["colour"]) == (name_of(3), "K-3", "red")
    assert ["ean" in warning for warning in learned.warnings] == [True]


def test_a_table_has_named_fields_or_examples_but_not_both():
    examples = [{"page": "a", "table": "offers", "fields": {"name": "Kettle"}}]
    with pytest.raises(HarvestError, match="delete `fields`"):
        site_from("site", {"examples": examples, "tables": {"offers": {"fields": ["name"]}}})


@pytest.mark.parametrize("wanted", [Teaching(), teaching(products=["name", "price"])], ids=["bare", "named"])
def test_a_watch_list_of_pages_on_many_hosts_gives_one_table(wanted):
    def shop(n):
        box, tag = ["div", "section", "article"][n % 3], ["p", "b", "span", "div"][n % 4]
        others = f"<ul class='related'>{''.join(map(card, range(40, 40 + n)))}</ul>"
        main = f"<h1>{name_of(n)}</h1><{tag} class='{WORDS[n]}-price'>${n + 10}.50</{tag}><button>Add to cart</button>"
        nested = f"<{box} class='{WORDS[n]}'>" * (n + 1) + main + paragraphs(n, 1) + f"</{box}>" * (n + 1)
        return Page(
            f"http://{WORDS[n]}.example/item",
            f"<title>{name_of(n)}</title>{nested}{others}",
            f"http://{WORDS[n]}.example/item",
        )

    pages = {each.name: each for each in map(shop, range(8))}
    rows = rows_of(learn_saved(pages, pages.get, wanted).rules, pages.values())
    assert [(row["_table"], row["name"], row["price"]) for row in rows] == [
        ("products", name_of(n), Decimal(f"{n + 10}.50")) for n in range(8)
    ]


def test_the_stars_of_one_recently_viewed_product_are_not_the_pages_rating():
    def item(n):
        stars = f'<p class="star-rating {("Two", "Four")[n % 2]}"></p>'
        viewed = f'<article>{stars}<h3><a href="/item/{n + 1}">{name_of(n + 1)}</a></h3></article>'
        main = f'<article><h1>{name_of(n)}</h1><p class="price">${n + 10}.50</p>{paragraphs(n, 1)}{viewed}</article>'
        return page(f"item/{n}", name_of(n), main)

    [names] = columns(discovered([item(n) for n in range(12)])).values()
    assert "price" in names
    assert "rating" not in names


def test_lists_that_a_filter_has_left_empty_are_no_records():
    def emptied(n):
        facts = f"<p><b>Filter:</b> {WORDS[n // 8]}</p><p><b>Basket total:</b> {n} items</p>"
        return page(f"list/{n}?stars=5", name_of(n + 90), f"<h1>{name_of(n + 90)}</h1><p>0 results.</p>{facts}")

    empty = [emptied(n) for n in (0, 8, 16, 24)]
    rules = discovered([product(n) for n in range(32)], [category(n) for n in (0, 8, 16, 24)], empty)
    assert list(columns(rules)) == ["products"]
    assert not rows_of(rules, empty)


def test_the_entries_under_a_days_heading_have_its_date():
    def day(n):
        talks = (
            f"<div class='talk'><h3><a href='/t/{k}'>{name_of(k)}</a></h3><i>Hall {k % 3}</i></div>"
            for k in talks_on(n)
        )
        return f"<h2>{n} March 2027</h2>{''.join(talks)}"

    def talks_on(n):
        return range(3 * n, 3 * n + 3)

    pages = [page(f"days/{p}", "Programme", "".join(day(3 * p + n) for n in (1, 2, 3))) for p in range(4)]
    assert found(pages, "title", "date") == [(name_of(k), date(2027, 3, n)) for n in range(1, 13) for k in talks_on(n)]


def test_a_labelled_title_beats_a_heading_that_only_numbers_and_a_table_of_facts_is_no_body():
    def sheet(n):
        facts = {"Title": name_of(n), "Maker": PEOPLE[n % 4], "Price": f"£{10 + n}.50", "Note": phrase(n, 9)}
        head, row = (
            "".join(f"<{tag}>{each}</{tag}>" for each in some) for tag, some in (("th", facts), ("td", facts.values()))
        )
        return page(f"items/{n}", f"Item {n}", f"<h1>Item {n}</h1><table><tr>{head}</tr><tr>{row}</tr></table>")

    pages = list(map(sheet, range(12)))
    rows = rows_of(discovered(pages), pages)
    assert [(row["name"], row["note"]) for row in rows] == [(name_of(n), phrase(n, 9)) for n in range(12)]
    assert "description" not in rows[0]


@pytest.mark.parametrize(
    "heading", ["<span class=hot>Storm</span> floods the lower town", "Storm floods <i class=x>the</i> lower town"]
)
def test_a_title_is_not_cut_at_a_styled_word(heading):
    story = page("news/1", "Storm floods the lower town", f"<h1>{heading}</h1><time>2024-03-04</time>{paragraphs(1)}")
    assert rows_of(discovered([story]), [story])[0]["title"] == "Storm floods the lower town"


def test_a_product_may_have_a_logo_in_its_name_and_its_picture():
    def shirt(n):
        main = f"<h1>{name_of(n)} with Logo</h1><img src=/img/{n}-with-logo.jpg><p class=price>£{10 + n}.50</p>"
        return page(f"shirt/{n}", f"{name_of(n)} with Logo", main + paragraphs(n, 1))

    pages = list(map(shirt, range(8)))
    assert all(row["image"].endswith("-with-logo.jpg") for row in rows_of(discovered(pages), pages))


@pytest.mark.parametrize(
    "offer",
    [
        "<ul><li>Buy 10 for <span class=price>£4.10</span> each</ul>",
        "<a href=/used>Used from <span class=price>£4.10</span></a>",
        "<label><input type=checkbox> Add a warranty <span class=price>£4.10</span></label>",
        "<p><span class=price>£4.10 with code SPRING</span></p>",
    ],
)
def test_an_amount_on_terms_is_not_the_price_that_stands_alone_beside_it(offer):
    def ware(n):
        main = f"<h1>{name_of(n)}</h1>{offer * (n % 4 == 3)}<div><span class=price>£{10 + n}.50</span></div>"
        return page(f"item/{n}", name_of(n), main + paragraphs(n, 1))

    pages = list(map(ware, range(12)))
    rows = rows_of(discovered([each for n, each in enumerate(pages) if n % 4 < 3]), pages)
    assert [row["price"] for row in rows] == [Decimal(f"{10 + n}.50") for n in range(12)]


OTHER = f"<a href=/item/0>{name_of(0)}</a>"
OWN = "<span class=price>£21.50</span>"


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize(
    "odd",
    [
        f"<p>Discontinued</p><div>{OTHER} <span class=price>£10.50</span></div>",
        f"<p>Replaced by {OTHER} (<span class=price>£10.50</span>)</p>",
        f"<p>Discontinued</p><a href=/item/0>{name_of(0)} <span class=price>£10.50</span></a>",
        f"<div class=set>With {OTHER}: <span class=price>£49.00</span></div>{OWN}",
        f"<div class=set><h3>Buy together</h3>Total: <span class=price>£49.00</span></div>{OWN}",
        f"<div class=plan><b>Subscribe &amp; save</b> <span class=price>£19.35</span></div>{OWN}",
        f"<div class=sale>{OWN} <a href=/item/0>Also in blue</a></div>",
    ],
)
def test_an_odd_page_does_not_widen_the_rule_to_another_price(odd, is_taught):
    def ware(n):
        offer = odd if n == 11 else f"<span class=price>£{10 + n}.50</span><button>Add to cart</button>"
        return page(f"item/{n}", name_of(n), f"<h1>{name_of(n)}</h1><div class=offer>{offer}</div>{paragraphs(n, 1)}")

    pages = list(map(ware, range(12)))
    examples = (Example(pages[1].name, "wares", {"name": name_of(1), "price": 11.5}),) * is_taught
    *usual, last = (row["price"] for row in rows_of(learn(grouped(pages), Teaching(examples)).rules, pages))
    assert usual == [Decimal(f"{10 + n}.50") for n in range(11)]
    assert last == (Decimal("21.50") if OWN in odd else None)


@pytest.mark.parametrize("is_taught", [True, False])
def test_a_tables_total_is_no_record(is_taught):
    def bill(start):
        numbers = range(start, start + 9)
        lines = "".join(f"<tr><td>{name_of(n)}<td>£{10 + n}.50" for n in numbers)
        total = f"<tr><td>Sum<td>£{sum(10.5 + n for n in numbers):.2f}"
        return page(f"bill?page={start}", "Bill", f"<h1>Bill</h1><table><tr><th>Name<th>Price{lines}{total}</table>")

    pages = [bill(0), bill(9)]
    examples = (Example(pages[0].name, "lines", {"name": name_of(2), "price": 12.5}),) * is_taught
    rules = learn(grouped(pages), Teaching(examples)).rules
    assert [row["name"] for row in rows_of(rules, [*pages, bill(18)])] == list(map(name_of, range(27)))


def test_a_set_that_costs_as_much_as_its_parts_is_no_total():
    prices = {"Cup": 10, "Saucer": 20, "Teapot": 30, "Tea set": 60}
    lines = "".join(f"<tr><td>{name}<td>£{price}.00" for name, price in prices.items())
    wares = page("wares", "Wares", f"<h1>Wares</h1><table><tr><th>Name<th>Price{lines}</table>")
    examples = tuple(Example("wares", "wares", {"name": name, "price": prices[name]}) for name in ("Cup", "Saucer"))
    assert [row["name"] for row in rows_of(learn(grouped([wares]), Teaching(examples)).rules, [wares])] == list(prices)


def test_a_line_that_is_a_short_link_and_a_price_is_a_record():
    names = [f"{wood} {ware}" for wood in ("Ash", "Elm", "Oak", "Yew") for ware in ("jug", "box", "tray", "bowl")]
    lines = [f"<a href=/item/{n}>{name}</a> <b>£{10 + n}.50</b><br>" for n, name in enumerate(names)]
    pages = [page(f"all?page={n + 1}", "Wares", f"<h1>Wares</h1><div>{''.join(lines[n::2])}</div>") for n in range(2)]
    found = {row["name"]: row["price"] for row in rows_of(discovered(pages), pages)}
    assert found == {name: Decimal(f"{10 + n}.50") for n, name in enumerate(names)}
