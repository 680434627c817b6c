"""A crawl with no bounds ends, says what it left out, and loses no real page."""

import itertools
import random
import re
from datetime import date
from urllib.parse import unquote, urlencode

import pytest

from tests.support.fetching import fetch
from tests.support.server import Server, html
from webharvest.crawling.frontier.traps import Traps

FACETS = {name: [f"{name}{n}" for n in range(5)] for name in ("colour", "size", "brand", "cloth", "fit", "cut")}


def crawl(tmp_path, routes, **settings):
    with Server(routes) as server:
        return fetch(tmp_path, server.url(), CLOSESPIDER_PAGECOUNT=2000, **settings)


def assert_ended(fetched, cause, within):
    assert fetched.stats["finish_reason"] == "finished"
    assert len(fetched.pages) < within
    assert fetched.counts("left_out")[cause]
    assert fetched.log.count(f"Add {cause} to WEBHARVEST_IGNORE_TRAPS") == 1
    assert not fetched.complete


@pytest.mark.parametrize("query", ["next=/item/7", "redirect_to=http%3A%2F%2Fshop.test%2F7", "returnto=Kettle"])
def test_a_login_page_is_one_page_wherever_it_returns_to(query):
    assert Traps([], (), 2083).stripped(f"http://shop.test/enter?{query}") == ("http://shop.test/enter", "way_back")


@pytest.mark.parametrize("pattern", ["/events/{y}/{m:02}/", "/events?month={m}&year={y}", "/events/{y}{m:02}"])
def test_a_calendar_ends_and_its_events_are_found(tmp_path, pattern):
    def url(n):
        return pattern.format(y=n // 12, m=n % 12 + 1)

    def month(n):
        events = [f"/event/fair-{n}"] if n in (now - 30, now + 5) else []
        days = "".join(f"<td>{day}</td>" for day in range(1, 29))
        heading = f"<title>{date(n // 12, n % 12 + 1, 1):%B %Y}</title><h1>Events in {n % 12 + 1}/{n // 12}</h1>"
        return html(f"{heading}<table>{days}</table>", [url(n - 1), url(n + 1), *events])

    now = 2024 * 12
    months = {url(n): month(n) for n in range(now - 1200, now + 1200)}
    fetched = crawl(tmp_path, {"/": html(links=[url(now)]), "*": html(), **months})
    assert_ended(fetched, "calendar" if "{y}{m" not in pattern else "repetition", within=220)
    assert {f"/event/fair-{now - 30}", f"/event/fair-{now + 5}"} <= set(fetched.pages)


def test_a_calendar_with_an_event_in_every_year_ends_too(tmp_path):
    def events(visit):
        year = int(visit.query["year"])
        return html(links=[f"?year={year - 1}", f"?year={year + 1}", f"/fair/{year}"])

    fetched = crawl(tmp_path, {"/": html(links=["/events?year=2024"]), "/events": events, "*": html()})
    assert_ended(fetched, "calendar", within=400)


def test_a_blog_archive_is_walked_to_its_first_month(tmp_path):
    months = [f"/{year}/{month:02}/" for year in range(2024, 2004, -1) for month in range(12, 0, -1)]
    routes = {"/": html(links=months[:1]), "*": html("<h1>A post</h1>")}
    posts = []
    for n, month in enumerate(months):
        written = [] if 100 < n < 130 else [f"{month}15/post-{n}/"]  # with a silence of over two years
        routes[month] = html(f"<h1>Archive</h1><h2>Post {n}</h2>", months[n + 1 : n + 2] + written)
        posts += written
    fetched = crawl(tmp_path, routes)
    assert set(fetched.pages) == {"/", *months, *posts}
    assert fetched.complete


def test_filters_and_sort_orders_end_and_every_product_is_found(tmp_path):
    def shop(visit):
        query = visit.query
        page = int(query.pop("page", 1))
        found = [n for n in range(100) if all(FACETS[k][n * (len(k) + 1) // 7 % 5] == v for k, v in query.items())]
        links = [f"/product?id={n}" for n in found[page * 10 - 10 : page * 10]]
        names = "".join(f"<li>Shirt {link[12:]}</li>" for link in links)
        links += [f"?{urlencode(query | {name: value})}" for name, values in FACETS.items() for value in values]
        links += [f"?{urlencode(query | {'sort': order})}" for order in ("price", "name")]
        links += [f"?{urlencode(query | {'page': page + 1})}"] * (len(found) > page * 10)
        heading = f"{len(found)} shirts: {', '.join(query.values())}"
        return html(f"<title>{heading}</title><h1>{heading}</h1>{names}", links)

    fetched = crawl(tmp_path, {"/": html(links=["/shop"]), "/shop": shop, "/product": html()})
    assert_ended(fetched, "filters", within=500)
    assert {f"/product?id={n}" for n in range(100)} <= set(fetched.pages)
    assert not any("sort" in page for page in fetched.pages)


@pytest.mark.parametrize("form", ["/shop/all/{tags}?page={page}", "/shop/show:{view}/tags:{tags}/page:{page}/"])
@pytest.mark.parametrize("joint", ["+", ","])
def test_filters_in_the_path_end_and_every_product_is_found(tmp_path, form, joint):
    labels = [value for values in FACETS.values() for value in values][:14]
    worn = [set(random.Random(n).sample(labels, 6)) for n in range(100)]

    def shelf(tags, view, page):
        def link(tags=tags, view=view, page=1):
            return form.format(tags=joint.join(sorted(tags)) or "any", view=view, page=page)

        found = [n for n in range(100) if tags <= worn[n]]
        shown = found[page * 10 - 10 : page * 10]
        links = [*(f"/product/{n}" for n in shown), *(link(tags | {more}) for n in shown for more in worn[n])]
        links += [link(view=other) for other in ("all", "sale")] + [link(page=page + 1)] * (len(found) > page * 10)
        return html(f"<h1>{len(found)} shirts</h1>" + "".join(f"<li>Shirt {n}</li>" for n in shown), links)

    def shop(visit):
        if not (tags := re.search(r"(?:/all/|tags:)([^/?]+)", visit.target)):
            return html(links=[form.format(tags="any", view="all", page=1)])
        view, page = "sale" if "sale" in visit.target else "all", int(re.findall(r"\d+", visit.target)[-1])
        return shelf(set(tags[1].split(joint)) - {"any"}, view, page)

    fetched = crawl(tmp_path, {"*": shop}, CONCURRENT_REQUESTS=1)  # the count swings with the order of arrival
    assert_ended(fetched, "filters", within=500)
    assert {f"/product/{n}" for n in range(100)} <= set(fetched.pages)


def test_a_filter_that_is_chosen_again_leads_to_the_same_page(tmp_path):
    def shop(visit):
        query = visit.target.partition("?")[2]
        return html(links=[f"?{query}&with=stars:5".replace("?&", "?"), "/map?at=1&at=1"])

    fetched = crawl(tmp_path, {"/": shop, "/map": html()})
    assert set(map(unquote, fetched.pages)) == {"/", "/?with=stars:5", "/map?at=1&at=1"}
    assert fetched.complete


def test_filters_end_though_one_is_a_date_and_each_view_links_to_more_of_itself(tmp_path):
    choices = FACETS | {"day": [f"2024-03-{day}" for day in range(10, 20)]}

    def table(visit):
        query = visit.query
        links = [f"?{urlencode(query | {name: value})}" for name, values in choices.items() for value in values]
        links += [f"/rows.data?{urlencode(query | {'shape': 'wide', 'labels': 'on'})}"]
        return html("<h1>Rows</h1>", [*links, *(f"/row/{n}" for n in range(20))])

    fetched = crawl(tmp_path, {"/": html(links=["/rows"]), "/rows": table, "*": html()})
    assert_ended(fetched, "filters", within=500)
    assert {f"/row/{n}" for n in range(20)} <= set(fetched.pages)


def test_a_records_tools_end_and_an_unlisted_index_is_walked_to_its_end(tmp_path):
    tools = {"tab": ["files", "search", "upload"], "folder": ["art", "maps", "misc"], "look": ["rows", "tiles"]}

    def wiki(visit):
        query, unlisted = visit.query, "<meta name=robots content=noindex>"
        if query["id"] == "index":
            at = int(query.get("at", "a0")[1:])
            onward = [f"?id=index&do=list&at=a{at + 1}"] * (at < 39)
            return unlisted + html(links=[f"?id=note-{at}", *onward])
        if "do" not in query:
            return html(f"<h1>{query['id']}</h1>", [f"?id={query['id']}&do=media"])
        return unlisted + html(links=[f"?{urlencode(query | {k: v})}" for k, values in tools.items() for v in values])

    fetched = crawl(tmp_path, {"/": html(links=["/wiki?id=index&do=list"]), "/wiki": wiki})
    assert_ended(fetched, "filters", within=300)
    assert {f"/wiki?id=note-{n}" for n in range(40)} <= set(fetched.pages)


def test_a_long_list_addressed_by_query_is_whole_though_its_pager_never_ends(tmp_path):
    def index(visit):
        if "id" in visit.query:
            return html("<h1>Product</h1>")
        page = int(visit.query["page"])
        row = f"<td>Item {page + 1000}</td><td>£{page * 7}.50</td>" if page <= 300 else "<td>Nothing here</td>"
        product = [f"?route=shop&id={page}"] if page <= 150 else []  # later rows have no page of their own
        return html(
            f"<title>Page {page}</title><h1>Page {page}</h1><table>{row}</table>",
            [f"?route=shop&page={page + 1}", *product],
        )

    fetched = crawl(tmp_path, {"/": html(links=["/index.php?route=shop&page=1"]), "/index.php": index})
    assert_ended(fetched, "pager", within=480)
    assert {"/index.php?route=shop&page=300", "/index.php?route=shop&id=150"} <= set(fetched.pages)


def test_session_ids_and_actions_cost_no_request_and_no_coverage(tmp_path):
    tokens = (f"{n:032x}" for n in itertools.count(0xABC))

    def page(_):
        links = [f"/a?PHPSESSID={next(tokens)}", f"/b;jsessionid={next(tokens)}?id=1", f"/c?id=1&sid={next(tokens)}"]
        return html(links=[*links, "/logout", "/a?add-to-cart=5", "/photo.JPG"])

    fetched = crawl(tmp_path, {"*": page})
    assert fetched.pages == ["/", "/a", "/b?id=1", "/c?id=1"]
    assert (set(fetched.counts("left_out")), fetched.complete) == ({"session_id", "action", "file"}, True)


def test_a_session_id_of_unknown_name_is_found_out_and_a_long_product_number_is_not_taken_for_one(tmp_path):
    tokens = itertools.count(500_000)

    def shop(visit):
        token, page = next(tokens), int(visit.query.get("page", 0))
        products = [f"/item?no={100_000 + page * 5 + n}&t={token}" for n in range(5)]
        lists = [f"/list?page={n}&t={token}" for n in (0, min(page + 1, 9))]
        title = f"<h1>{visit.query.get('no') or f'List {page}'}</h1><p>At 12:{token % 60:02}</p>"
        return html(title, lists + (products if visit.path == "/list" else [f"/?t={token}"]))

    fetched = crawl(tmp_path, {"*": shop})
    assert {page[9:15] for page in fetched.pages if "item" in page} == {str(100_000 + n) for n in range(50)}
    assert len(fetched.pages) < 150
    assert (set(fetched.counts("left_out")), fetched.complete) == ({"session_id"}, True)


@pytest.mark.parametrize(
    ("links", "cause"),
    [
        (lambda n: ["more/"], "deep_path"),
        (lambda n: [f"{word}/" for word in ("red", "green", "blue", "wool", "silk")], "repetition"),
        (lambda n: [f"/page.php?visit=v{n}{letter}" for letter in "abc"], "repetition"),
        (lambda n: [f"/v{n}{letter}/page.php" for letter in "abc"], "repetition"),
    ],
)
def test_urls_that_multiply_for_any_other_reason_end(tmp_path, links, cause):
    numbers = itertools.count()
    fetched = crawl(tmp_path, {"*": lambda _: html("<h1>Welcome</h1><p>Same as ever</p>", links(next(numbers)))})
    assert_ended(fetched, cause, within=700)


def test_a_trap_can_be_lifted(tmp_path):
    fetched = crawl(tmp_path, {"/": html(links=["/?sort=new", "/logout"])}, WEBHARVEST_IGNORE_TRAPS="sort_order")
    assert fetched.pages == ["/", "/?sort=new"]


@pytest.mark.parametrize(
    "target",
    [
        "/posts/how-to-log-out",
        "/tags/logout/",
        "/tags/node.js",
        "/2011/11/11/11/11/",
        "/story?sid=1234",
        "/talk?session_id=12",
        "/beetles?order=Coleoptera",
        "/invoice?order=1042",
        "/files?dir=reports",
        "/search?s=garden+chairs",
        "/shop/golf-cart/",
        "/index.php?action=view&id=3",
        "/list?sort=chosen&page=2",
        "/list?next=b41",
    ],
)
def test_real_pages_that_resemble_traps_are_kept(target):
    traps, url = Traps(["http://shop.test/list?sort=chosen"], (), 2083), f"http://shop.test{target}"
    assert (traps.stripped(url), traps.refusal(url)) == ((url, None), None)


@pytest.mark.parametrize(
    "target",
    [
        "/index.php?route=checkout/cart/add&product_id=4",
        "/index.php?route=account/logout",
        "/wp-login.php?action=logout",
        "/users/sign_out",
        "/cart/add?id=1",
        "/cart?add=1",
        "/basket.php?action=add&id=1",
        "/shop/?add_to_wishlist=9",
    ],
)
def test_actions_are_refused(target):
    assert Traps((), (), 0).refusal(f"http://shop.test{target}") == "action"
