"""Real crawls, with a real Chromium, of small JavaScript sites on loopback."""

import json
import signal
from itertools import pairwise

import pytest

from tests.support.browser import needs_browser
from tests.support.commands import FULL_SPEED, project, run, start, wait_until
from tests.support.fetching import fetch
from tests.support.server import Reply, Server, html, redirect

pytestmark = needs_browser

FEATURES = """
[tables.site]
key = "name"
[[features]]
record = "li.item"
fields = { name = "b", note = "i" }
"""
PAGER = '[render]\nwait_for = "li.item"\nclick = "#next"\n'
SHORT_WAIT = ("-s", "WEBHARVEST_RENDER_WAIT=1")


def app(script, body='<button id="next">More</button>'):
    """A page whose `items(n)` fetches the markup of the nth three records."""
    items = "const items = n => fetch('/api?page=' + n).then(reply => reply.text()); let page = 1;"
    return html(f'<ul id="list"></ul>{body}<script>{items}{script}</script>')


def api(visit):
    numbers = range(3 * int(visit.query["page"]) - 2, 3 * int(visit.query["page"]) + 1)
    return "".join(f'<li class="item"><b>Item {n}</b> <i>Café note {n}</i></li>' for n in numbers)


def names(count):
    return [f"Item {n}" for n in range(1, count + 1)]


def harvest(folder, server, render, *arguments, check=True):
    project(folder, site=f'start_urls = ["{server.url()}"]\n{render}\n{FEATURES}')
    done = run(folder, "scrapy", "crawl", "site", "-O", "rows.jsonl", *FULL_SPEED, *arguments, check=check)
    return done, rows_in(folder)


def rows_in(folder):
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


TURNING = """const turn = async () => { list.innerHTML = await items(page); next.disabled = page == LAST; };
next.onclick = () => { page++; turn(); }; turn();"""


@pytest.mark.parametrize("threaded", [0, 1], ids=["one loop", "two loops, as on Windows"])
def test_a_clicked_pager_gives_each_of_its_pages_a_name(tmp_path, threaded):
    banner = '<button id="next">Next</button><div style="position: fixed; inset: 0">We use cookies</div>'
    with Server({"/": app(TURNING.replace("LAST", "3"), banner), "/api": api}) as server:
        _, rows = harvest(tmp_path, server, PAGER, "-s", f"_PLAYWRIGHT_THREADED_LOOP={threaded}")
    assert sorted(row["name"] for row in rows) == names(9)
    assert {row["_page"] for row in rows} == {server.url(path) for path in ("/", "/#page=2", "/#page=3")}
    assert rows[0]["note"].startswith("Café")


def test_load_more_gives_each_record_once(tmp_path):
    script = """const more = async () => {
        list.innerHTML += await items(page); count.textContent = `${3 * page} of 9`; if (page++ == 3) next.remove(); };
    next.onclick = more; more();"""
    with Server({"/": app(script, '<p id="count"></p><button id="next">More</button>'), "/api": api}) as server:
        _, rows = harvest(tmp_path, server, PAGER)
    assert [row["name"] for row in rows] == names(9)


def test_endless_scrolling_is_bounded_and_says_so(tmp_path):
    script = """const more = async () => list.insertAdjacentHTML("beforeend", await items(page++));
    new IntersectionObserver(([seen]) => seen.isIntersecting && more()).observe(end);"""
    page = app(script, '<style>li { height: 500px }</style><p id="end">Loading</p>')
    with Server({"/": page, "/api": api}) as server:
        done, rows = harvest(tmp_path, server, "[render]\nscrolls = 2")
    assert [row["name"] for row in rows] == names(9)
    assert "limit on scrolls" in done.stderr


def test_records_that_come_late_are_waited_for_on_a_page_that_never_rests(tmp_path):
    script = """setTimeout(async () => list.innerHTML = await items(1), 2500);
    setInterval(() => { next.textContent = Date.now(); fetch("/poll?_=" + Date.now()); }, 50);"""
    with Server({"/": app(script), "/api": api, "/poll": "{}"}) as server:
        _, rows = harvest(tmp_path, server, '[render]\nwait_for = "li.item"')
    assert [row["name"] for row in rows] == names(3)
    assert sum(visit.path == "/poll" for visit in server.visits) == 3


def test_the_render_option_renders_a_bare_url(tmp_path):
    with Server({"/": app("items(1).then(markup => list.innerHTML = markup);", ""), "/api": api}) as server:
        example = ("--example", "name=Item 1", "--example", "note=Café note 1")
        run(tmp_path, "webharvest", "crawl", server.url(), "--render", *example, *FULL_SPEED)
    exported = run(tmp_path, "webharvest", "export").stdout.splitlines()
    assert sorted(json.loads(line)["name"] for line in exported) == names(3)


def test_links_of_every_snapshot_are_followed_and_a_limit_leaves_the_site_uncovered(tmp_path):
    def linking(visit):
        return f'<li class="item"><a href="/file/{visit.query["page"]}">File {visit.query["page"]}</a></li>'

    routes = {"/": app(TURNING.replace("LAST", "9")), "/api": linking, "*": Reply("text", 404)}
    with Server(routes) as server:
        fetched = fetch(tmp_path, server.url(), f"{PAGER}clicks = 1")
    assert fetched.failed == {"/file/1": "http_404", "/file/2": "http_404"}
    assert not fetched.complete


def test_a_pager_that_wraps_around_ends(tmp_path):
    with Server({"/": app(TURNING.replace("LAST", "0").replace("page++", "page = 3 - page")), "/api": api}) as server:
        fetched = fetch(tmp_path, server.url(), PAGER)
    assert len(fetched.urls) == 2
    assert fetched.complete


def test_a_pager_of_real_links_loads_each_page_at_most_twice(tmp_path):
    def listing(visit):
        page = int(visit.query.get("page", 1))
        link = f'<a id="next" href="/go?page={page + 1}">Next</a>' if page < 4 else ""
        return app(f"items({page}).then(markup => list.innerHTML = markup);", link)

    routes = {"/": listing, "/go": lambda visit: redirect(f"/?page={visit.query['page']}"), "/api": api}
    with Server(routes) as server:
        _, rows = harvest(tmp_path, server, PAGER)
    assert sorted(row["name"] for row in rows) == sorted(names(12))
    assert max(map(server.requested.count, server.requested)) <= 2


def test_a_failed_request_costs_its_page_or_the_rest_of_its_pager(tmp_path):
    routes = {
        "/": app(TURNING.replace("LAST", "9"), '<button id="next">Next</button><a href="/broken">Broken</a>'),
        "/broken": app("items(3).then(markup => list.innerHTML = markup);"),
        "/api": api,
        "/api?page=3": Reply("", 500),
    }
    with Server(routes) as server:
        fetched = fetch(tmp_path, server.url(), PAGER, *SHORT_WAIT)
    assert fetched.urls == [server.url(), server.url("/#page=2")]
    assert fetched.failed == {"/broken": "http_500"}
    assert not fetched.complete


def test_a_script_may_redirect_within_the_site_and_reload_only_so_often(tmp_path):
    routes = {"/": html("<script>location.replace('/shop/')</script>"), "/shop/": app("location.reload();")}
    with Server(routes) as server:
        fetched = fetch(tmp_path, server.url(), "render = true")
    assert fetched.pages == ["/shop/"]
    assert server.requested == ["/", *["/shop/"] * 3]


def test_the_browser_is_as_polite_as_the_crawl(tmp_path):
    script = """document.cookie = "made=here"; fetch("/private").catch(() => {});
    items(1).then(() => fetch("/agent?is=" + encodeURIComponent(navigator.userAgent)));"""
    onward = '<a rel="next" href="/2">2</a>'
    routes = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /private\nCrawl-delay: 0.2"),
        "/": Reply(app(script, '<script src="/app.js"></script>' + onward), headers={"Set-Cookie": "set=1"}),
        "/2": html('<p>Two</p><script src="/app.js"></script>'),
        "/app.js": Reply("", headers={"Content-Type": "text/javascript"}),
        "/api": api,
    }
    with Server(routes) as server:
        fetched = fetch(tmp_path, server.url(), 'render = true\nheaders = { X-Key = "secret" }')
    visits = {visit.path: visit for visit in server.visits}
    assert fetched.pages == ["/", "/2"]
    assert "/private" not in visits
    assert server.requested.count("/") == server.requested.count("/app.js") == 1
    assert {visit.headers["User-Agent"] for visit in server.visits} == {visits["/agent"].query["is"]}
    assert visits["/agent"].query["is"].startswith("webharvest/")
    assert visits["/api"].headers["X-Key"] == "secret"
    assert set(visits["/api"].headers["Cookie"].split("; ")) == {"made=here", "set=1"}
    assert min(later.time - earlier.time for earlier, later in pairwise(server.visits[1:])) >= 0.2


def test_another_host_serves_libraries_and_hears_nothing_else(tmp_path):
    library = Reply("window.library = 'loaded';", headers={"Content-Type": "text/javascript"})
    with Server({"/library.js": library}) as other:
        body = f"""<link rel="prefetch" href="{other.url("/prefetch")}"><img src="{other.url("/image")}">
        <iframe src="{other.url("/frame")}"></iframe><script src="{other.url("/library.js")}"></script>"""
        script = f"""fetch("/said/" + library); fetch("{other.url("/data")}"); fetch("/away");
        navigator.sendBeacon("{other.url("/beacon")}"); new WebSocket("ws://127.0.0.1:{other.port}/socket");
        open("{other.url("/popup")}");
        new Worker(URL.createObjectURL(new Blob(['fetch("{other.url("/worker")}")'])));
        setTimeout(() => location.assign("{other.url("/page")}"), 200);"""
        with Server({"/": app(script, body), "/away": redirect(other.url("/redirected"))}) as server:
            fetched = fetch(tmp_path, server.url(), 'render = true\nheaders = { X-Key = "secret" }')
    assert fetched.urls == [server.url()]
    assert "/said/loaded" in server.requested
    assert other.requested == ["/library.js"]
    assert not any(visit.headers["X-Key"] for visit in other.visits)


def test_a_listed_host_may_serve_the_data(tmp_path):
    with Server({"/api": api}) as other:
        script = f"fetch('{other.url('/api?page=1')}').then(r => r.text()).then(markup => list.innerHTML = markup);"
        with Server({"/": app(script)}) as server:
            _, rows = harvest(
                tmp_path, server, "render = true", "-s", f"WEBHARVEST_RENDER_HOSTS=127.0.0.1:{other.port}"
            )
    assert [row["name"] for row in rows] == names(3)


def test_stopping_in_the_middle_of_a_pager_keeps_its_rows(tmp_path):
    with Server({"/": app(TURNING.replace("LAST", "0")), "/api": api}) as server:
        project(tmp_path, site=f'start_urls = ["{server.url()}"]\n{PAGER}{FEATURES}')
        with start(tmp_path, "scrapy", "crawl", "site", "-O", "rows.jsonl", *FULL_SPEED) as process:
            wait_until(lambda: "/api?page=2" in server.requested)
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.finish().stderr
    assert 6 <= len(rows_in(tmp_path)) < 30


@pytest.mark.parametrize(
    ("render", "settings", "message"),
    [
        ("render = true", {"WEBHARVEST_CHROMIUM": "/no/such/chromium"}, "apt install chromium"),
        ("render = true", {"WEBHARVEST_CHROMIUM": "false"}, "did not start"),
        ('[render]\nwait_for = "li["', {}, "render.wait_for is not a CSS selector"),
    ],
)
def test_what_is_missing_or_mistyped_is_named(tmp_path, render, settings, message):
    with Server({"/": app("")}) as server:
        fetched = fetch(tmp_path, server.url(), render, **settings)
    assert fetched.status == 1
    assert message in fetched.log
    assert "Traceback" not in fetched.log


def test_a_killed_crawl_resumes(tmp_path):
    def shell(visit):
        number = int(visit.query.get("at", 1))
        link = f'<a href="/?at={number + 1}">Older</a>' if number < 5 else ""
        return app(f"items({number}).then(html => list.innerHTML = html)", link)

    with Server({"/": shell, "/api": api}) as server:
        project(tmp_path, site=f'start_urls = ["{server.url()}"]\n[render]\nwait_for = "li.item"\n{FEATURES}')
        with start(tmp_path, "scrapy", "crawl", "site", *FULL_SPEED, "-s", "DOWNLOAD_DELAY=0.6"):
            wait_until(lambda: "/?at=4" in server.requested)
        run(tmp_path, "scrapy", "crawl", "site", *FULL_SPEED)
    rows = map(json.loads, run(tmp_path, "webharvest", "export").stdout.splitlines())
    assert ({row["name"] for row in rows}, server.requested.count("/")) == (set(names(15)), 1)
