"""Which sightings are one row. The answer is the same on every database, and must be for every order of pages."""

import random
from dataclasses import replace
from itertools import groupby, permutations

import pytest

from tests.support.reports import record_run
from tests.support.stores import ORIGIN, Site, detail, entry, table
from webharvest.document.page import Page
from webharvest.rules import Concept, FieldRule, Rule, RuleSet
from webharvest.rules.extraction import matches
from webharvest.rules.traits import with_traits
from webharvest.store.database import Database
from webharvest.store.focus import pages_with_owners


@pytest.fixture
def shop():
    with Database("sqlite://") as database:
        yield Site(database)


def in_any_order(*rows, fields=("name", "price"), keys=None):
    """The stored values, which every order of the pages must give, and a second run in reverse must keep."""
    pages = [list(group) for _, group in groupby(rows, key=lambda row: row["_page"])]
    outcomes = set()
    with Database("sqlite://") as database:
        site = Site(database, keys=keys)
        for order in permutations(pages):
            for run in (order, order[::-1]):
                site.crawl()
                for page in run:
                    site.write(*page)
                site.finish()
            assert site.changes() == []
            outcomes.add(tuple(sorted(site.values(*fields, gone=True), key=str)))
            # Emptied tables are far quicker to come by than new ones.
            for name in {"webharvest_history", "webharvest_sightings", *(row.table.name for row in rows)}:
                site.sql(f"delete from {name}")
    [outcome] = outcomes
    return list(outcome)


@pytest.mark.parametrize(
    "alias",
    [
        "/blue-mug/?utm_source=mail&gclid=1",
        "/blue-mug/index.html",
        "/blue-mug;jsessionid=A1B2",
        "/blue-mug?PHPSESSID=abc",
        "/blue-mug?sid=7f3a",
        "/blue-mug/ref=list_3",
        "/blue-mug?sort=price&ref=home",
        "/blue%2Dmug?theme=dark#reviews",
        "http://www.SHOP.example:80/blue-mug",
    ],
)
def test_one_record_under_two_urls_is_one_row(alias):
    rows = detail("/blue-mug", name="Mug", price=1), detail(alias, name="Mug", price=1)
    assert in_any_order(*rows, fields=["_page"]) == [(f"{ORIGIN}/blue-mug",)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a", "/b"),
        ("/p?id=1", "/p?id=2"),
        ("/show-item?sku=a", "/show-item?sku=b"),
        ("/a-1?track=b1", "/a-1?track=b2"),
        ("/%B1%AD", "/%CD%EB"),
    ],
)
def test_two_products_with_one_name_and_price_are_two_rows(one, other):
    assert len(in_any_order(detail(one, name="Mug", price=1), detail(other, name="Mug", price=1))) == 2


THREADS = table("threads", title="text", author="text")


def thread(page, author="Ann", title="Blue mug", **more):
    return detail(page, of=THREADS, title=title, author=author, **more)


@pytest.mark.parametrize(
    ("own", "views"),
    [
        ("/topic/21-blue-mug", ["/topic/21?page=1", "/topic/21?page=2", "/topic/21-blue-mug?page=3"]),
        ("/topic/blue-mug-21/", ["/topic/blue-mug-21/?post=7#7", "/topic/blue-mug-21/?post=8"]),
        ("/threads/blue-mug.21/", ["/threads/blue-mug.21/page-2", "/threads/21/page-3"]),
        ("/viewtopic.php?f=2&t=21", ["/viewtopic.php?t=21&start=10", "/viewtopic.php?f=2&t=21&view=print"]),
        ("/t/blue-mug/17", ["/t/blue-mug/17?page=2", "/t/blue-mug/17/page/3"]),
        ("/projects/a/wiki/Mug", ["/projects/a/wiki/Mug/1", "/projects/a/wiki/Mug/2"]),
        ("/t/blue-mug/217", ["/t/blue-mug/217/4", "/t/blue-mug/217/12"]),
        ("/archives/18", ["/archives/18/2", "/archives/18/3"]),
        ("/2024/05/blue-mug/", ["/2024/05/blue-mug/2/", "/2024/05/blue-mug/comment-page-2/"]),
        ("/news/2117.html", ["/news/2117_2.html", "/print/news/2117.html"]),
        ("/article.php?id=21", ["/print.php?id=21", "/article.php?id=21&print=1"]),
        ("/wiki/Blue_mug", ["/index.php?title=Blue_mug&oldid=5", "/wiki/Blue_mug?rev=6", "/wiki/Blue_mug/history/2"]),
        ("/wiki/Blue_mug", ["/index.php?title=Blue_mug&curid=1&oldid=1"]),
        ("/wiki/Mug", ["/wiki/Mug?version=1", "/wiki/Mug/revisions/2", "/wiki/Mug/print"]),
    ],
)
def test_a_record_takes_its_values_from_its_own_page_and_not_from_its_other_views(own, views):
    others = (thread(view, author=f"A much later author {number}") for number, view in enumerate(views))
    assert in_any_order(thread(own), *others, fields=("_page", "author")) == [(ORIGIN + own, "Ann")]


def test_a_later_page_or_an_old_revision_may_have_another_title():
    others = thread("/t/21?page=2", title="Re: Blue mug"), thread("/t/21?rev=1", title="Draft")
    assert in_any_order(thread("/t/21"), *others, fields=["title"]) == [("Blue mug",)]


def test_a_view_does_not_stand_in_for_a_page_that_a_run_has_missed(shop):
    shop.crawl(thread("/t/21"))
    shop.crawl(thread("/t/21?page=2", author="Bob"), thread("/t/21?oldid=4", author="Cy"))
    assert (shop.values("author"), shop.changes()) == ([("Ann",)], [])


@pytest.mark.parametrize(
    "pages",
    [
        ["/blue-mug_7/", "/blue-mug_7/reviews/add/", "/blue-mug_7/reviews/11/"],
        ["/products/mug", "/collections/sale/products/mug", "/collections/new/products/mug"],
        ["/sale/mug.html", "/kitchen/cups/mug.html", "/kitchen/cups/mug/reviews"],
        ["/c/3/p/507", "/c/41/p/507"],
        ["/?product_id=8&path=3", "/?manufacturer_id=2&product_id=8", "/?product_id=8&tag=gifts"],
        ["/blog/mug", "/blog"],
    ],
)
def test_pages_with_related_addresses_and_the_same_values_are_one_row(pages):
    rows = (detail(page, name="Mug", price=1, stock=page) for page in pages)
    assert in_any_order(*rows, fields=["stock"]) == [(pages[0],)]


@pytest.mark.parametrize(
    "pages",
    [
        ["/mug", "/mug-2", "/mug-3"],
        ["/p/1/mug", "/p/2/mug", "/dp/B07X/mug"],
        ["/blue-mug/12", "/blue-mug/13", "/blue-mug/1"],
        ["/p/1/details", "/p/2/details", "/red/details", "/blue/details"],
        ["/2024/01/mug", "/2024/02/mug"],
        ["/my-shop/?p=5", "/my-shop/?p=6", "/index.php?page=5", "/index.php?page=6"],
        ["/news?page=2", "/news?page=3", "/news?post=4"],
        ["/mug", "https://other.example/mug"],
    ],
)
def test_namesakes_stay_apart_even_with_the_same_values(pages):
    assert len(in_any_order(*(detail(page, name="Mug", price=1) for page in pages))) == len(pages)


@pytest.mark.parametrize("other", ["/men/mug?variant=2", "/men/mug/large", "/women/mug", "/men/mug?page=2"])
def test_a_related_address_with_another_price_is_another_record(other):
    assert len(in_any_order(detail("/men/mug", name="Mug", price=1), detail(other, name="Mug", price=2))) == 2


def read(rules, page):
    return with_traits(matches(rules, page)[0], page, rules)


def shown(path, more="", head=""):
    """The row of a real page, whose breadcrumb, visitors and related goods change with its path."""
    section = path.split("/")[1]
    related = f"<div class=related><p>Our customers from {section} also liked a {section} bowl with a lid.</p></div>"
    body = f"<nav>{section}</nav><h1>Mug</h1>{more}<p>Filed under {section}</p><p>{len(path)} people are looking</p>"
    html = f"<html><head>{head.format(path=path)}</head><main>{body}{related}</main>"
    return read(MUGS, Page(ORIGIN + path, html, ORIGIN + path))


MUGS = RuleSet((Rule("products", (FieldRule(Concept("name"), "//h1"),)),))
TELLING = [
    "<p>It is glazed by hand in {}, and holds a pint.</p>",
    "<p>Colour: {}</p>",
    "<img alt='Mug' src='/img/{}.jpg'>",
    "<p>It holds a pint.</p><table><tr><th>SKU:<td>{}-1</table>",
    "<span itemprop=sku>{}-1</span>",
    "<form><input type=hidden name=product_id value={}1></form>",
    '<script type="application/ld+json">{{"@type": "Product", "sku": "{}"}}</script>',
]


@pytest.mark.parametrize("more", TELLING)
def test_the_rest_of_their_pages_says_whether_equal_values_are_one_record(more):
    own = "<link rel=canonical href={path}>"
    navy = (shown(path, more.format("navy"), own) for path in ("/men/mug", "/clearance/mug"))
    pink = (shown(path, more.format("pink"), own) for path in ("/women/mug", "/women/gifts/mug"))
    assert in_any_order(*navy, *pink, fields=["_page"]) == [(f"{ORIGIN}/men/mug",), (f"{ORIGIN}/women/mug",)]


@pytest.mark.parametrize(("head", "count"), [("", 1), ("<link rel=canonical href={path}>", 2)])
def test_pages_that_show_nothing_else_go_by_their_canonical_urls(head, count):
    pages = (ORIGIN + path for path in ("/men/mug", "/women/mug"))
    rows = (read(MUGS, Page(url, f"{head.format(path=url)}<h1>Mug</h1>", url)) for url in pages)
    assert len(in_any_order(*rows, fields=["name"])) == count


@pytest.mark.parametrize(("picture", "count"), [("navy-80x80", 1), ("pink-300x300", 2)])
def test_entries_with_equal_values_go_by_their_pictures(picture, count):
    rules = RuleSet((Rule("products", (FieldRule(Concept("name"), "a"),), "//li", address="a"),))
    lists = {f"{ORIGIN}/men/": "navy-300x300", f"{ORIGIN}/women/": picture}
    pages = (Page(url, f"<li><img src=/{name}.jpg><a href=mug>Mug</a>", url) for url, name in lists.items())
    assert len(in_any_order(*(read(rules, page) for page in pages), fields=["name"])) == count


@pytest.mark.parametrize("step", [1, -1])
def test_the_doubles_of_an_earlier_release_are_folded_into_the_oldest_row(shop, step):
    paths = {"/men/mug": "navy", "/sale/mug": "navy", "/women/mug": "pink"}
    shop.crawl(*(shown(path, TELLING[3].format(len(path))) for path in paths))
    shop.sql("update products set _name = null, _sources = null")  # as the migration leaves them
    for _ in range(2):
        shop.crawl()
        for path, colour in list(paths.items())[::step]:
            shop.write(shown(path, TELLING[0].format(colour)))
        shop.finish()
        assert shop.sql("select _id, _gone is null from products") == [(1, True), (2, False), (3, True)]


CODED = table("products", name="text", sku="text", price="money")


@pytest.mark.parametrize(
    ("page", "sku", "price", "is_one"),
    [
        ("/lamps/desk/delta-lamp", "L-3", 10, True),
        ("/p/3?version=1", "L-3", 8, True),
        ("/p/3?currency=EUR", "L-3", 12, True),
        ("/p/3?store=north-2", "L-3", 12, True),
        ("/p/3?variant=2", "L-3-B", 10, False),
        ("/p/3?variant=2", "L-3", 12, False),
        ("/outlet/delta-lamp", "L-3", 5, False),
        ("https://other.example/p/3", "L-3", 10, False),
    ],
)
def test_one_name_and_one_code_are_one_record_whose_plain_page_decides(page, sku, price, is_one):
    rows = (
        detail(at, of=CODED, name="Delta", sku=code, price=cost)
        for at, code, cost in (("/p/3", "L-3", 10), (page, sku, price))
    )
    assert in_any_order(*rows, fields=["price"]) == ([(10,)] if is_one else sorted([(10,), (price,)], key=str))


def test_two_records_whose_prices_meet_one_day_stay_two(shop):
    for price in (2, 1, 3):
        rows = detail("/men/mug", name="Mug", price=1), detail("/women/mug", name="Mug", price=price)
        shop.crawl(*rows, complete=True)
    assert shop.values("price", "_gone", gone=True) == [(1, None), (3, None)]


def test_the_fullest_page_has_the_say_and_the_others_fill_its_gaps():
    posts = table("posts", title="text", text="text", category="text")
    assert in_any_order(
        detail("/mug", of=posts, title="Mug", text="It holds…"),
        detail("/new/mug", of=posts, title="Mug", category="New"),
        detail("/kitchen/mug", of=posts, title="Mug", text="It holds a pint."),
        detail("/on-sale/mug", of=posts, title="Mug", category="Sale"),
        fields=("_page", "text", "category"),
    ) == [(f"{ORIGIN}/kitchen/mug", "It holds a pint.", "New")]


ARTICLES = table("articles", title="text", author="text", body="text")


def part(page, body, author="Ann"):
    return detail(f"/news/blue-mug{page}", of=ARTICLES, title="Blue mug", author=author, body=body)


@pytest.mark.parametrize("pattern", ["?page={}", "/{}/"])
def test_a_body_is_joined_in_the_order_of_its_pages(pattern):
    pages = (
        part("", "One."),
        part(pattern.format(2), "Two."),
        part(pattern.format(10), "Ten."),
        part("?print=1", "All."),
    )
    assert in_any_order(*pages, fields=["body"]) == [("One.\n\nTwo.\n\nTen.",)]


@pytest.mark.parametrize("first", ["", "?page=0"])
def test_a_pager_may_count_from_zero(first):
    pages = part(first, "One."), part("?page=1", "Two."), part("?page=2", "Three.")
    assert in_any_order(*pages, fields=["body"]) == [("One.\n\nTwo.\n\nThree.",)]


def test_the_first_page_of_its_comments_takes_no_parts_place():
    pages = part("/", "One."), part("/comment-page-1/", "One."), part("/2/", "Two."), part("/3/", "Three.")
    assert in_any_order(*pages, fields=["body"]) == [("One.\n\nTwo.\n\nThree.",)]


def test_a_plain_address_may_show_all_of_the_pages():
    first, second = "The kettle boils a pint in a minute.", "Its lid rattles, and the handle gets hot."
    pages = part("", f"{first}\n\n{second}"), part("?page=1", first), part("?page=2", second)
    assert in_any_order(*pages, fields=["body"]) == [(f"{first}\n\n{second}",)]


def test_a_number_after_one_word_is_a_page_if_that_word_names_the_record():
    def page(path, body):
        return detail(path, of=ARTICLES, title="The kettle", body=body)

    parts = page("/kettle/", "One."), page("/kettle/2/", "Two."), page("/kettle/3/", "Three.")
    assert in_any_order(*parts, fields=["_page", "body"]) == [(f"{ORIGIN}/kettle/", "One.\n\nTwo.\n\nThree.")]
    assert len(in_any_order(page("/news/2/", "Two."), page("/news/3/", "Three."), fields=["body"])) == 2


@pytest.mark.parametrize("later", [part("?page=2", "One."), part("?page=2", "Me too.", author="Bob")])
def test_a_page_that_repeats_the_body_or_starts_with_another_message_adds_nothing(later):
    assert in_any_order(part("", "One."), part("?page=1", "One."), later, fields=["body"]) == [("One.",)]


def test_an_older_wording_under_a_number_is_no_next_page():
    pages = part("", "The mug is blue, and holds a pint."), part("/3", "The mug is red, and holds a pint.")
    assert in_any_order(*pages, fields=["body"]) == [(pages[0]["body"],)]


def test_a_joined_body_outlasts_a_page_that_fails_and_follows_its_edits(shop):
    bodies = []
    for pages, complete in (
        ([part("", "One."), part("?page=2", "Two."), part("?page=3", "Three.")], True),
        ([part("?page=3", "3.", "Bob"), part("", "1.", "Bob")], False),
        ([part("", "1.", "Bob"), part("?page=2", "2.", "Bob")], True),
    ):
        shop.crawl(*pages, complete=complete)
        bodies += (body.split() for (body,) in shop.values("body"))
    assert bodies == [["One.", "Two.", "Three."], ["1.", "Two.", "3."], ["1.", "2."]]


MESSAGES = table("messages", author="text", text="text")
LONG = "A message that goes on for a while.\n\nIt has a second paragraph."


@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize("ending", ["…", "...", " […]", "… Read more"])
def test_messages_keep_their_thread_and_their_whole_text_beside_excerpts(linked, ending):
    def messages(page, *texts):
        links = (f"/forum/topic-1?post={n}#{n}" if linked else None for n in range(2))
        return [entry(page, of=MESSAGES, address=next(links), author="Ann", text=text) for text in texts]

    excerpts = messages("/u1", "A message that goes on for a while. It has" + ending, "Short.")
    stored = in_any_order(*excerpts, *messages("/forum/topic-1", LONG, "Short."), fields=("_page", "text"))
    assert stored == [(f"{ORIGIN}/forum/topic-1", LONG), (f"{ORIGIN}/forum/topic-1", "Short.")]


def test_an_excerpt_does_not_replace_a_text_from_an_earlier_run(shop):
    shop.crawl(entry("/topic-1", of=MESSAGES, author="Ann", text=LONG))
    shop.crawl(entry("/u1", of=MESSAGES, author="Ann", text=LONG[:30] + "…"))
    assert shop.values("text") == [(LONG,)]


@pytest.mark.parametrize("name", ["Mug", "Large mug"])
def test_a_row_and_its_history_go_on_after_a_redirect(site, name):
    site.crawl(detail("/mug", name="Mug", price=2), detail("/cup", name="Cup", price=1))
    site.crawl(detail("/p/7", name=name, price=1), detail("/cup", name="Cup", price=1))
    site.settle({"/mug": "/old/7", "/old/7": "/p/7"})
    site.finish()
    site.crawl(detail("/p/7", name=name, price=3), detail("/cup", name="Cup", price=1), complete=True)

    assert site.values("_page", "name", gone=True) == [(f"{ORIGIN}/p/7", name), (f"{ORIGIN}/cup", "Cup")]
    prices = site.sql("select _id, new_value from webharvest_history where field = 'price' order by _id, run")
    assert prices == [(1, "2"), (1, "1"), (1, "3"), (2, "1")]


def test_a_redirect_to_another_record_joins_nothing(shop):
    goods = table("goods", name="text", sku="text")
    shop.crawl(
        *(detail(f"/{name}", of=goods, name=name, sku=name.upper() if name == "d" else None) for name in "abcde")
    )
    shop.crawl(*(detail(f"/{name}", of=goods, name=name, sku=name.upper()) for name in "exy"))
    shop.settle({"/a": "/e", "/b": "/x", "/c": "/x", "/d": "/y"})
    assert shop.values("name") == [(name,) for name in "abcdexy"]


def test_an_entry_whose_link_redirects_is_one_row_with_the_page_that_it_leads_to(shop):
    for _ in range(2):
        shop.crawl(entry("/all", address="/go/7", reads=["name", "stock"], name="Mug", stock="2 left"))
        shop.write(detail("/mug", reads=["name", "price"], name="Mug", price=1))
        shop.settle({"/go/7": "/mug"})
        assert shop.values("name", "price", "stock", gone=True) == [("Mug", 1, "2 left")]
    assert shop.sql("select last_id from webharvest_tables") == [(2,)]


def test_a_parameter_that_only_looks_needless_loses_no_record():
    pages = ["/story?sid=0123456789abcdef0", "/story?sid=0123456789abcdef1", "/story?from=a", "/story?from=b"]
    rows = [detail(page, name=page) for page in pages]
    assert len(in_any_order(*rows)) == 4


def test_a_canonical_url_joins_pages_and_its_own_page_has_the_say():
    assert in_any_order(
        detail("/a/mug", address="/products/mug", name="Mug", price=1, stock="3 left"),
        detail("/products/mug", address="/products/mug", name="Mug", price=1, stock="2 left"),
        detail("/b/mug", address="/products/mug", name="Mug", price=1, stock="1 left"),
        fields=("name", "stock"),
    ) == [("Mug", "2 left")]


def test_a_canonical_url_that_differing_records_share_is_not_trusted():
    assert in_any_order(
        detail("/a", address="/", name="Mug", price=1),
        detail("/b", address="/", name="Mug", price=2),
        detail("/c", address="/", name="Cup", price=1),
        detail("/c?utm_source=x", address="/", name="Cup", price=1),
    ) == [("Cup", 1), ("Mug", 1), ("Mug", 2)]


def test_a_canonical_url_may_turn_out_to_be_shared_on_a_later_run(shop):
    shop.crawl(detail("/a", address="/", name="Mug", price=1))
    shop.crawl(detail("/b", address="/", name="Cup", price=5), detail("/a", address="/", name="Big mug", price=2))

    assert shop.values("name", "price") == [("Big mug", 2), ("Cup", 5)]


def test_a_whole_shop_may_share_one_canonical_url(site):
    for price in (1, 2):
        site.crawl()
        for start in range(0, 120, 20):
            site.write(*(detail(f"/{n}", address="/", name=f"Mug {n}", price=price) for n in range(start, start + 20)))
    site.write(detail("/alias/119", address="/", name="Mug 119", price=2))

    assert site.values("name", "price") == [(f"Mug {n}", 2) for n in range(120)]


def test_a_record_keeps_its_row_when_its_url_or_its_canonical_url_changes(shop):
    shop.crawl(detail("/mug", name="Mug", price=1))
    shop.crawl(detail("/mug", address="/p/1", name="Mug", price=2))
    shop.crawl(detail("/kitchen/mug", address="/p/1", name="Mug", price=3))

    assert shop.values("price", gone=True) == [(3,)]


def test_a_page_that_shows_another_record_each_day_overwrites_none(shop):
    shop.crawl(detail("/deal", address="/mug", name="Mug"))
    shop.crawl(detail("/deal", address="/cup", name="Cup"))
    assert shop.values("name") == [("Mug",), ("Cup",)]


def test_saved_pages_that_reuse_a_file_name_overwrite_no_record(shop):
    shop.crawl(detail("page.html", name="Mug", price=1))
    shop.crawl(detail("page.html", name="Cup", price=1))
    shop.crawl(detail("page.html", name="Cup", price=2))
    assert shop.values("name", "price") == [("Mug", 1), ("Cup", 2)]


def test_pages_saved_again_under_other_names_keep_their_rows(shop):
    goods = table("goods", price="money", text="text", name="text")

    def saved(path, name, price, text="Fine"):
        return detail(f"file:///{path}.html", of=goods, name=name, price=price, text=text)

    shop.crawl(saved("may/1", "Mug", 1), saved("may/2", "Mug", 2), saved("may/3", "Cup", 3))
    shop.crawl(saved("june/2", "Mug", 5, "Edited"), saved("june/1", "Mug", 4), saved("june/cup", "Cup", 6))
    assert shop.values("name", "price") == [("Mug", 4), ("Mug", 5), ("Cup", 6)]


def test_an_entry_is_known_by_its_link_on_every_list():
    assert in_any_order(
        entry("/all?page=2", address="/mug?from=all", name="A very large mug", price=1),
        entry("/new", address="/mug?from=new", name="A very large mug", price=2),
        entry("/kitchen", address="/mug", name="A very…"),
    ) == [("A very large mug", 2)]


def test_an_entry_that_is_renamed_and_moves_keeps_its_row(shop):
    shop.crawl(entry("/1", address="/mug", name="Mug"))
    shop.crawl(entry("/1", address="/other-mug", name="Mug"), entry("/2", address="/mug", name="Blue mug"))
    assert shop.values("name") == [("Blue mug",), ("Mug",)]


def test_an_entry_whose_link_has_a_new_token_on_each_visit_keeps_its_row(shop):
    shop.crawl(entry("/1", address="/go?token=a1", name="Mug"), entry("/1", address="/go?token=a2", name="Cup"))
    shop.crawl(entry("/1", address="/go?token=b1", name="Cup"), entry("/1", address="/go?token=b2", name="Jug"))
    assert shop.values("name") == [("Mug",), ("Cup",), ("Jug",)]


def test_a_link_that_differing_entries_share_is_not_trusted():
    assert in_any_order(
        entry("/1", address="/brand", name="Mug", price=1),
        entry("/1", address="/brand", name="Mug", price=2),
        entry("/2", address="/brand", name="Cup", price=1),
        entry("/3", address="/brand", name="Mug", price=2),
    ) == [("Cup", 1), ("Mug", 1), ("Mug", 2)]


def test_entries_without_links_go_by_their_fields_that_do_not_change(shop):
    shop.crawl(entry("/1", name="Mug", price=1, stock="In stock"), entry("/1", name="Cup", price=1))
    shop.crawl(entry("/1", name="Jug", price=1), entry("/2", name="Mug", price=2, stock="Sold out"), complete=True)
    assert shop.values("name", "price") == [("Mug", 2), ("Jug", 1)]
    assert [change[:2] for change in shop.changes()] == [(1, "price"), (1, "stock"), (2, "_gone")]


def test_namesakes_without_links_stay_apart():
    assert in_any_order(
        entry("/1", name="Mug", price=1),
        entry("/1", name="Mug", price=2),
        entry("/1", name="Mug", price=2),
        entry("/2", name="Mug", price=3),
        entry("/tag/blue", name="Mug", price=2, stock="1 left"),
    ) == [("Mug", 1), ("Mug", 2), ("Mug", 3)]


def test_the_namesake_whose_price_changed_is_the_one_updated(shop):
    shop.crawl(entry("/1", name="Mug", price=1), entry("/1", name="Mug", price=2))
    shop.crawl(entry("/1", name="Mug", price=9), entry("/1", name="Mug", price=1))
    assert shop.changes() == [(2, "price", "2", "9")]


def test_a_table_of_numbers_keeps_every_row(shop):
    scores = table("scores", team="text", year="integer", wins="integer")
    shop.crawl(*(entry(f"/{year % 3}", of=scores, team="Owls", year=year, wins=5) for year in range(1990, 2020)))
    shop.crawl(*(entry(f"/{year % 4}", of=scores, team="Owls", year=year, wins=6) for year in range(1991, 2021)))
    assert sorted(shop.values("year", "wins")) == [(1990, 5), *((year, 6) for year in range(1991, 2021))]


def test_a_detail_page_overrules_lists_which_add_what_it_lacks():
    assert in_any_order(
        entry("/all", address="/mug", reads=["name", "price", "stock"], name="Mu…", price=1, stock="2 left"),
        detail("/mug", reads=["name", "price"], name="Mug"),
        fields=("name", "price", "stock"),
    ) == [("Mug", None, "2 left")]


LISTED = replace(table("products", name="text", badge="text", categories=["text"]), detailed=("name",))
PRODUCT_PAGE = detail("/products/mug", of=LISTED, reads=["name"], name="Mug")


def listed_under(category, badge=None):
    link = f"/collections/{category}/products/mug"
    return entry(f"/{category}", of=LISTED, address=link, name="Mug", badge=badge, categories=[category])


def test_a_row_gathers_the_categories_that_it_is_listed_under(shop):
    rows = listed_under("sale", "-20%"), listed_under("kitchen", "Hot"), listed_under("new"), PRODUCT_PAGE
    for order in permutations(rows):
        site = Site(shop.database, str([row["_page"] for row in order]))
        site.crawl(*order)
        assert site.values("badge", "categories") == [("-20%", ["kitchen", "new", "sale"])]


def test_a_category_is_dropped_only_when_a_complete_crawl_no_longer_lists_the_row_there(shop):
    shop.crawl(listed_under("sale"), listed_under("kitchen"), PRODUCT_PAGE, complete=True)
    shop.crawl(listed_under("kitchen"), PRODUCT_PAGE)
    assert shop.changes() == []
    shop.crawl(listed_under("kitchen"), PRODUCT_PAGE, complete=True)
    assert shop.changes() == [(1, "categories", '["kitchen", "sale"]', '["kitchen"]')]


def test_a_page_that_adds_to_a_row_is_no_mere_repeat_for_the_crawls_focus(shop):
    adding = [part("", "One."), part("?page=2", "Two."), listed_under("sale"), listed_under("new"), PRODUCT_PAGE]
    goods = table("goods", name="text", category="text")
    adding += detail("/cup", of=goods, name="Cup"), detail("/kitchen/cup", of=goods, name="Cup", category="Kitchen")
    repeats = [part("?print=1", "All."), detail("/sale/products/mug", of=LISTED, reads=["name"], name="Mug")]
    record_run(shop.database, adding + repeats)

    with shop.database.read() as connection:
        own = {entry.url for entry, owner in pages_with_owners(connection, "shop") if owner == entry.url}
    assert own == {row["_page"] for row in adding}


def test_lists_take_over_a_row_whose_detail_page_is_no_longer_read(shop):
    shop.crawl(detail("/mug", name="Mug", price=1))
    for price in (2, 3):
        shop.crawl(entry("/all", address="/mug", name="Mug", price=price), complete=True)
    assert shop.values("price") == [(3,)]


def test_a_declared_key_decides_alone():
    assert in_any_order(
        detail("/a", name="Mug", price=1),
        detail("/bb", name="Mug", price=2),
        detail("/c", price=3),
        detail("/d", price=3),
        keys={"products": ["name"]},
    ) == [("Mug", 1), (None, 3), (None, 3)]


def test_a_record_keeps_its_row_while_its_declared_key_is_missing(shop):
    shop.declare({"products": ["stock"]})
    for stock in (None, "A1", None, "A1"):
        shop.crawl(detail("/mug", name="Mug", stock=stock))
    assert shop.values("name", "stock", gone=True) == [("Mug", "A1")]


@pytest.mark.parametrize("seed", range(8))
def test_a_changing_shop_is_followed_row_for_row(shop, seed):
    """Products come, go, move between pages and change their prices. Many share a name, and pages come in any order."""
    chance = random.Random(seed)
    kind = ("details", "shared canonical", "linked entries", "bare entries")[seed % 4]
    prices = iter(chance.sample(range(1, 10_000), 1000))
    products = {}
    for day in range(5):
        products = {n: price if chance.random() < 0.7 else next(prices) for n, price in products.items()}
        products = {n: price for n, price in products.items() if chance.random() < 0.9}
        products |= {day * 100 + n: next(prices) for n in range(15)}
        pages = list(_pages(kind, products, chance))
        shop.crawl()
        for page in chance.sample(pages, len(pages)) + chance.sample(pages, 2):
            shop.write(*page)
        shop.finish()

        assert sorted(shop.values("name", "price")) == sorted((_name(n), price) for n, price in products.items())
    if kind != "bare entries":
        assert len(shop.rows(gone=True)) == 5 * 15


def _name(number):
    return f"Mug {number % 7}"


def _pages(kind, products, chance):
    if kind.endswith("entries"):
        for listing in ("new", "cheap"):
            order = chance.sample(list(products), len(products))
            for start in range(0, len(order), 6):
                links = {n: f"/p/{n}?from={listing}" if kind == "linked entries" else None for n in order[start:][:6]}
                yield [entry(f"/{listing}/{start}", address=links[n], name=_name(n), price=products[n]) for n in links]
    else:
        for n, price in products.items():
            for page in (f"/p/{n}", f"/p/{n}?utm_source={chance.random()}"):
                yield [detail(page, address="/" if kind == "shared canonical" else None, name=_name(n), price=price)]
