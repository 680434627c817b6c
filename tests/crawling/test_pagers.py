"""Lists whose next page no link leads to."""

import json
from urllib.parse import parse_qsl

import pytest

from tests.support.commands import FULL_SPEED, project, run, start, wait_until
from tests.support.fetching import fetch
from tests.support.server import Reply, Server
from webharvest.crawling.navigation.pagers import next_control
from webharvest.document.page import Page
from webharvest.sitefile.ranges import urls_in_range

LAST = 4
NAMES = [
    f"{first} {second}" for first in ("Amber", "Birch", "Cedar", "Delta") for second in ("lamp", "rug", "jug", "vase")
]
EXAMPLE = f'[[examples]]\npage = "/"\nfields = {{ name = "{NAMES[0]}", price = 10.5 }}'


def cards(number):
    shown = range(4 * number - 4, 4 * number) if number <= LAST else ()
    return "".join(f'<li class="ware"><h2>{NAMES[n]}</h2><span class="price">£{10 + n}.50</span></li>' for n in shown)


def page(number, pager):
    return f"<!doctype html><html><body><main><h1>Wares</h1><ul>{cards(number)}</ul>{pager}</main></body></html>"


def paged(pager, name="page", posted=False, always=False):
    """A list that takes its page's number from one parameter, and whose last page has no pager unless `always`."""

    def answer(visit):
        sent = dict(parse_qsl(visit.body.decode())) if posted else visit.query
        number = int(sent.get(name, "1").removeprefix("Page$"))
        if posted and number > 1 and sent.get("state") != f"s{number - 1}":
            return Reply("Stale", 400)
        shown = pager.replace("NEXT", str(number + 1)).replace("THIS", str(number))
        return page(number, shown if always or number < LAST else "")

    return {"/": answer}


def more(button, wrap=lambda number: cards(number)):
    return {"/": lambda _: page(1, button), "/more": lambda visit: wrap(int(visit.query["page"]))}


def scrolled(box="", before=""):
    """A list with no control. `box` has the attributes of the list itself."""

    def answer(visit):
        number = int(visit.query.get("page", 1))
        shown = page(number, "").replace("<ul>", f"{before}<ul {box}>")
        return shown.format(first=4 * number - 3, last=4 * number, following=number + 1 if number < LAST else "")

    return {"/": answer, "/more": lambda visit: cards(int(visit.query["page"]))}


def as_json(number):
    return Reply(
        json.dumps({"html": cards(number), "has_more": number < LAST}), headers={"Content-Type": "application/json"}
    )


STATE = '<input type="hidden" name="state" value="sTHIS">'
SUBMITS = "<script>function go(n) { document.f.at.value = n; document.f.submit() }</script>"
LISTS = {
    "data attribute": paged('<div class="pager"><button data-href="/?s=NEXT">Next</button></div>', "s"),
    "button that stays": paged('<button data-page="NEXT">Next</button>', always=True),
    "button with counts": paged('<button data-per-page="4" data-max-pages="4" data-page="NEXT">Next</button>'),
    "script with a URL": paged(
        '<script>function go(n) { location.href = "/?listpage=" + n }</script>'
        '<p class="pagination"><b>THIS</b><a href="javascript:go(NEXT)">NEXT</a></p>',
        "listpage",
    ),
    "script out of sight": paged('<a href="#" onclick="gotoPage(NEXT)">下一页</a>', "p"),
    "form": paged(f'<form method="post">{STATE}<button name="page" value="NEXT">Next</button></form>', posted=True),
    "script and form": paged(
        f'{SUBMITS}<form name="f" method="post">{STATE}<input type="hidden" name="at"></form>'
        '<div class="pager"><a href="javascript:go(NEXT)">Next</a></div>',
        "at",
        posted=True,
    ),
    "postback": paged(
        f"""<form method="post">{STATE}<a href="javascript:__doPostBack('grid','Page$NEXT')">Next</a></form>""",
        "__EVENTARGUMENT",
        posted=True,
    ),
    "menu of addresses": paged(
        "<select><option value='/?page=NEXT'>Page NEXT</select><select><option value='/?size=50&page=1'>50</select>"
    ),
    "menu of numbers": {
        "/": lambda visit: page(
            number := int(visit.query.get("page", 1)),
            "<select name=page>" + "".join(f"<option {'selected' * (n == number)}>{n}" for n in range(1, LAST + 1)),
        )
    },
    "lazy frame": paged("<turbo-frame src='/?page=NEXT' loading=lazy></turbo-frame>"),
    "written by a script": {
        f"/index_{n}.html" if n else "/": page(n + 1, f"<script>writePager({LAST}, {n}, 'index', 'html')</script>")
        for n in range(LAST)
    },
    "span": scrolled(before="<p>Showing <b>{first}</b>–<b>{last}</b> of 16 wares</p>"),
    "count of pages": scrolled(f'data-total-pages="{LAST}"'),
    "next number on the list": scrolled('data-next-page="{following}"'),
    "next piece on the list": scrolled('data-next-page-url="/more?page=2"'),
    "next piece in a script": scrolled(before=r'<script>var nextUrl = "\/more?page=2";</script>'),
    "load more": more('<button data-url="/more?page=2">Load more</button>'),
    "load more as JSON": more('<button data-url="/more" data-page="1">Show more</button>', as_json),
}


@pytest.mark.parametrize("kind", LISTS)
def test_a_list_is_walked_to_its_end(tmp_path, kind):
    with Server(LISTS[kind]) as server:
        fetched = fetch(tmp_path, server.url())
    assert (len(fetched.pages), fetched.complete, fetched.status) == (LAST, True, 0), fetched.log
    assert len(server.requested) <= LAST + 4


def harvested(folder):
    return sorted(
        (row["name"], row["price"]) for row in map(json.loads, run(folder, "webharvest", "export").stdout.splitlines())
    )


@pytest.mark.parametrize("kind", ["data attribute", "load more", "span", "next piece on the list"])
def test_its_records_are_stored_and_stay(tmp_path, kind):
    with Server(LISTS[kind]) as server:
        project(tmp_path, site=f'start_urls = ["{server.url()}"]\n{EXAMPLE}')
        for _ in range(2):
            assert "ailed" not in run(tmp_path, "webharvest", "crawl", "site", *FULL_SPEED).stderr
    assert harvested(tmp_path) == sorted((name, 10.5 + n) for n, name in enumerate(NAMES))


def test_a_crawl_that_posts_resumes_after_a_kill(tmp_path):
    with Server(LISTS["form"]) as server:
        project(tmp_path, site=f'start_urls = ["{server.url()}"]\n{EXAMPLE}')
        with start(tmp_path, "scrapy", "crawl", "site", *FULL_SPEED, "-s", "DOWNLOAD_DELAY=1.5"):
            wait_until(lambda: len(server.requested) >= 3)
        assert "Resuming" in run(tmp_path, "scrapy", "crawl", "site", *FULL_SPEED).stderr
    assert [name for name, _ in harvested(tmp_path)] == sorted(NAMES)


def test_a_link_header_leads_on(tmp_path):
    def answer(visit):
        number = int(visit.query.get("at", 1))
        link = f'</style.css>; rel=preload, </?at={number + 1}>; title="a, b"; rel="next"'
        return Reply(page(number, ""), headers={"Link": link} if number < LAST else {})

    with Server({"/": answer}) as server:
        assert len(fetch(tmp_path, server.url()).pages) == len(server.requested) == LAST


@pytest.mark.parametrize(
    "routes",
    [
        {
            "/": page(
                1, '<button id="b">Load more</button><form method="post" action="/buy"><input name="page"><button>Buy'
            )
        },
        more('<button data-url="/more?page=2">Load more</button>', lambda _: json.dumps([{"name": "Elm desk"}])),
        {"/": lambda _: page(1, "<p>1 to 4 of 16</p>")},
    ],
)
def test_a_list_that_cannot_be_turned_is_said_to_go_on(tmp_path, routes):
    with Server(routes) as server:
        fetched = fetch(tmp_path, server.url())
    assert (fetched.pages, fetched.complete, fetched.counts("left_out")) == (["/"], False, {"list_goes_on": 1})
    assert "[render] click" in fetched.log
    assert not any(visit.body for visit in server.visits)


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="carousel"><div class="pagination"><button>Next</button></div></div>',
        '<form method="post"><input name="street"><button>Next</button></form>',
        '<button onclick="unfold()">Show more</button>',
        '<div class="pager"><button disabled>Next</button></div>',
        '<div class="pager"><a href="/?page=2">2</a><button>Next</button></div>',
        '<ul class="pagination"><li><a href="#">1</a></li><li class="active"><a href="#">2</a></li></ul>',
        "<p>13–16 of 16</p>",
        "<template><p>1–4 of 16</p></template>",
        "<p>Buy 1-4 for 12 pounds</p>",
        '<p>1–4 of 16</p><a href="/more-wares">2</a>',
        '<div class="carousel" data-total-pages="3"></div>',
        '<div data-total-pages="1" data-next-page="false"></div>',
        '<script>var next = "/checkout"</script>',
    ],
)
def test_other_controls_are_left_alone(markup):
    assert next_control(Page("list", page(1, markup))) is None


@pytest.mark.parametrize("sign", ["<p>1–4 of 16</p>", '<div data-total-pages="4" data-empty-url="/empty"></div>'])
def test_a_sign_of_more_sets_off_nothing_around_it(tmp_path, sign):
    form = (
        f'<form method="post" action="/empty"><input type="hidden" name="page" value="1">{sign}<button>Empty</button>'
    )
    with Server({"/": lambda _: page(1, form)}) as server:
        assert fetch(tmp_path, server.url()).counts("left_out") == {"list_goes_on": 1}
    assert "/empty" not in str(server.requested)


@pytest.mark.parametrize("span", ["1–4 of 16", "<b>1</b>–<b>4</b> <i>of</i> <b>16</b>"])
def test_a_span_is_found_however_deep_it_stands(span):
    assert next_control(Page("list", page(1, f"{'<div>' * 1500}<p>{span}</p>"))).tag == "p"


def test_a_start_url_may_hold_ranges(tmp_path):
    assert urls_in_range("/{08..10}?o={0..20..20}") == [f"/{a}?o={b}" for a in ("08", "09", "10") for b in (0, 20)]
    with Server(paged("")) as server:
        assert len(fetch(tmp_path, server.url("/?page={1..4}")).pages) == LAST
        refused = fetch(tmp_path, server.url("/?page={1..999999999999}"))
    assert (refused.status, "makes over 100,000 URLs" in refused.log) == (1, True)
