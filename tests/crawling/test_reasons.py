"""With credentials, a link is followed only for a reason. The commands here have names that no word list knows."""

import pytest

from tests.support.fetching import fetch
from tests.support.server import Server
from webharvest.crawling.frontier.reasons import Reasons
from webharvest.crawling.navigation import links
from webharvest.document.page import Page
from webharvest.shapes import shape_of

SITE = "http://site.test"
TITLES = {1: "Amber lamp", 2: "Birch stool", 3: "Cedar kettle", 4: "Delta rug"}


def anchors(*pairs, box="ul"):
    return (
        f"<{box}>" + "".join(f'<li><a href="{href}">{text}</a></li>' for href, text in pairs) + f"</{box.split()[0]}>"
    )


def entries(pattern, text="{title}", numbers=TITLES):
    slugs = {n: TITLES[n].lower().replace(" ", "-") for n in numbers}
    return anchors(*((pattern.format(n=n, slug=slug), text.format(n=n, title=TITLES[n])) for n, slug in slugs.items()))


def followed(pages, example=None):
    """The paths that are followed from these pages, which arrive in this order."""
    reasons, found = Reasons([f"{SITE}/"], [SITE + example] if example else []), set()
    for path, body in pages.items():
        page = Page(SITE + path, f"<html><body>{body}</body></html>", SITE + path)
        found.update(
            reasons.followed(page.name, [(SITE + href, a) for href, a in links.anchors(page, lambda: "utf-8")])
        )
    return {url.removeprefix(SITE) for url in found}


@pytest.mark.parametrize(
    ("url", "shape"),
    [
        ("/topic/5/frob/", "/topic/{n}/frob"),
        ("/2023/07/22/hello/", "/{n}/{n}/{n}/*"),
        ("/category/news/page/2", "/category/*/page/{n}"),
        ("/catalogue/page-2.html", "/catalogue/page-{n}.html"),
        ("/wiki/Talk:Kettle", "/wiki/Talk:*"),
        ("/index.php?title=Kettle&action=history", "/index.php?action=history&title=*"),
        ("/index.php?route=product/product&id=4", "/index.php?id={n}&route=product/product"),
        ("/index.php?action=profile;u=4", "/index.php?action=profile&u={n}"),
    ],
)
def test_a_shape_keeps_what_tells_kinds_of_pages_apart(url, shape):
    assert shape_of(SITE + url) == shape


@pytest.mark.parametrize("example", ["/x/1", None])
@pytest.mark.parametrize(
    "commands",
    [
        entries("/frob/{n}", "Frob"),
        entries("/frob/{n}", "Frob {title}"),
        entries("/frob/{n}", "{n} points"),
        entries("/frob/{n}", "删除{title}"),
        entries("/x/{n}/frob"),
        entries("/frob/{n}"),
        entries("/frob/{slug}"),
        entries("/frob.php?id={n}"),
        anchors(("/frob/7", "Garden club"), ("/frob/8", "Night owls"), ("/frob/9", "Runners")),
        anchors(("/frob/garden-club", "Garden club"), ("/frob/night-owls", "Night owls")),
        entries("/x/{n}?do=frob", "Frob"),
        entries("/topic/{n}/archive", "Archive"),
        anchors(("/konto/loeschen", "Konto löschen"), ("/konto/leeren", "Alles leeren"), box='div class="toolbar"'),
        anchors(("/frob/", "Frob"), ("/zap/", "Zap it"), box="nav"),
        anchors(("/?do=frob", "Frob"), ("/?do=zap", "Zap it")),
        '<a href="/x/9" data-method="delete">Frob</a><p><a href="/frob">Frob</a>',
    ],
)
def test_a_list_is_followed_and_its_commands_are_not(commands, example):
    pages = {"/": f"<div>{commands}</div><main>{entries('/x/{n}')}</main>", "/x/1": "<h1>Amber lamp</h1>"}
    assert followed(pages, example) == {f"/x/{n}" for n in TITLES}


def test_a_second_list_of_the_same_records_is_not_followed_although_its_word_may_name_pages():
    pages = {"/": f"<div>{entries('/archive/{n}')}</div><main>{entries('/x/{n}')}</main>", "/x/1": ""}
    assert followed(pages, "/x/1") == {f"/x/{n}" for n in TITLES}


def test_a_field_that_records_share_leads_on_and_a_records_own_link_does_not():
    def record(n):
        owner = ("Ann", "Bo")[n % 2]
        return f'<p><a href="/halter/{n % 2}">{owner}</a></p><div><a href="/frob/{n}">{TITLES[n]}</a></div>'

    assert followed({"/": ""} | {f"/x/{n}": record(n) for n in TITLES}, "/x/1") == {"/halter/0", "/halter/1"}


def test_a_breadcrumb_vouches_for_the_lists_of_its_shape():
    aisles = anchors(("/gang/1", "Küche"), ("/gang/2", "Bad"), box="div")
    pages = {"/x/1": anchors(("/gang/1", "Küche"), box='ol class="breadcrumb"'), "/": aisles + entries("/x/{n}")}
    assert "/gang/2" in followed(pages, "/x/1")


@pytest.mark.parametrize("home_lists_records", [False, True])
def test_a_list_that_nothing_vouches_for_is_followed_only_for_want_of_another_way(tmp_path, home_lists_records):
    keys = 'cookies = { id = "1" }\n[[examples]]\npage = "/x/1"\nfields = { name = "Amber lamp" }'
    home = anchors(("/gang/1", "Küche"), ("/gang/2", "Bad")) + '<nav><a href="/shop/">Shop</a></nav>'
    way = "/shop/" if home_lists_records else "/gang/2"
    with Server({"/": home, way: entries("/x/{n}"), "*": "<p>Here"}) as server:
        fetched = fetch(tmp_path, server.url(), keys)
    assert {f"/x/{n}" for n in TITLES} <= set(fetched.pages)
    assert ("/gang/1" in server.requested) != home_lists_records


@pytest.mark.parametrize("order", [1, -1])
def test_a_bar_on_every_page_is_no_list_although_its_links_are_shaped_like_records(order):
    bar = anchors(("/frob-all/", "Frob all"), ("/zap/", "Zap"), box="div")
    pages = [("/", f"{bar}<section>{entries('/{slug}/', 'Read on')}</section>"), ("/amber-lamp/", bar)]
    assert followed(dict(pages[::order]), "/amber-lamp/") == {
        "/amber-lamp/",
        "/birch-stool/",
        "/cedar-kettle/",
        "/delta-rug/",
    }


def test_commands_that_are_named_like_entries_are_not_followed_from_a_records_page_with_no_example_either():
    def record(n):
        clubs = anchors(*((f"/frob/{10 * n + k}", f"{TITLES[k].split()[0]} {'abcde'[n] * 3}") for k in (1, 2, 3)))
        return f"<h1>{TITLES[n]}</h1><p>{'It is made by hand, and lasts for years. ' * 4}</p>{clubs}"

    pages = {"/": entries("/x/{n}")} | {f"/x/{n}": record(n) for n in TITLES}
    assert followed(pages) == {f"/x/{n}" for n in TITLES}


def test_the_commands_of_one_record_are_no_list():
    pages = {f"/x/{n}": anchors((f"/do/frob?x={n}", "Frob"), (f"/do/zap?x={n}", "Zap it")) for n in TITLES}
    assert followed({"/": ""} | pages, "/x/1") == set()


def test_the_ways_to_records_are_followed():
    menu = anchors(
        ("/x/", "Wares"), ("/blog/archive", "Older"), ("/c/garden", "Garden"), ("/c/hall", "Hall"), box="nav"
    )
    tiles = anchors(("/kueche/", "Küche"), ("/bad/", "Bad"))
    pager = '<div class="pager"><a href="/?page=2">2</a><a href="/?after=k9">Next »</a></div>'
    found = followed({"/": f"{menu}<main>{tiles}{pager}</main>", "/x/1": f'{menu}<a href="/x/7">Another</a>'}, "/x/1")
    assert found == {
        "/x/",
        "/blog/archive",
        "/c/garden",
        "/c/hall",
        "/kueche/",
        "/bad/",
        "/?page=2",
        "/?after=k9",
        "/x/7",
    }


@pytest.mark.parametrize(
    ("keys", "is_careful"),
    [
        ('cookies = { id = "1" }', True),
        ('headers = { X-Key = "1" }', True),
        ('headers = { Accept-Language = "de" }', False),
    ],
)
def test_a_crawl_is_careful_when_it_may_be_taken_for_a_user(tmp_path, keys, is_careful):
    with Server({"/": f'<a href="/frob">Frob</a>{entries("/x/{n}")}', "*": "<p>Here"}) as server:
        fetched = fetch(tmp_path, server.url(), keys)
    assert len(fetched.pages) == 6 - is_careful
    assert fetched.counts("left_out") == ({"no_reason": 1} if is_careful else {})


def test_a_records_other_pages_of_comments_are_followed():
    older = '<a href="/x/1/comment-page-2/#comments">Earlier remarks</a><a href="/x/1/frob-page-2/">Frob</a>'
    found = followed({"/": "", "/x/1": older}, "/x/1")
    assert {url.partition("#")[0] for url in found} == {"/x/1/comment-page-2/"}


def test_a_records_reviews_are_read_and_nothing_is_done_to_them():
    reading = ["/item/1/reviews/", "/item/1?tab=reviews", "/all-reviews/1"]
    doing = ["/item/1/reviews/7/report", "/item/1/reviews/add", "/review/frob/7", "/comments/archive/1"]
    page = "".join(f'<p class=p{n}><a href="{href}">Here</a></p>' for n, href in enumerate([*reading, *doing]))
    assert followed({"/item/1": page}, "/item/1") == set(reading)
