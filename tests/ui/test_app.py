"""The main jobs, done in Chromium on one real `webharvest ui`."""

import json
import lzma
import re
import tarfile
import tomllib
from contextlib import ExitStack
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

from tests.support import commands
from tests.support.browser import needs_browser
from tests.support.server import Reply, Server, html, redirect
from webharvest.demo import Shop, serve

expect = pytest.importorskip("playwright.sync_api", reason="needs the browser extra").expect
pytestmark = needs_browser

RECORDINGS = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "apps.tar.xz"
ELSEWHERE = re.compile(r"""(?<=["'(])(?:https?:)?//""")  # a recorded page names its fonts' and scripts' hosts
TEAS = ["Assam", "龙井茶", "شاي أخضر", "<img src=x onerror=alert(1)>", "Sencha", "Ceylon"]
READERS = {
    "Excel": pd.read_excel,
    "CSV": pd.read_csv,
    "JSON Lines": partial(pd.read_json, lines=True),
    "Parquet": pd.read_parquet,
}
TEA_FILE = """\
# Our teas.
start_urls = ["{url}"]

[[examples]]  # the first of them
page = "/tea/0"
table = "teas"
[examples.fields]
name = "Assam"  # from the heading
price = "£10.50"

[headers]
X-Key = "a-secret-key"
"""


def teashop(prices):
    def page(n):
        name = TEAS[n].replace("<", "&lt;")
        data = json.dumps({"tea": {"batch": f"B-77{n}"}})
        return lambda _: html(
            f'<h1>{name}</h1><p class="price">£{prices[n]}</p><p class="origin">Grown at {n + 3}00 m</p>'
            f'<script type="application/json" id="state">{data}</script>'
        )

    links = [f"/tea/{n}" for n in range(len(TEAS))]
    return {"/": html("<h2>Teas</h2>", links)} | {link: page(n) for n, link in enumerate(links)}


def settle(tab):
    tab.wait_for_selector("aside[aria-busy=false]")
    assert tab.text_content("#error") == "" or tab.is_hidden("#error"), tab.text_content("#error")


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def teach(tab, selector, column, child=""):
    if selector:
        tab.frame_locator("#page").locator(selector).first.click()
    tab.locator("#pick[open] [name=field]").fill(column)
    tab.locator("#pick [name=child]").fill(child)
    press(tab, "Teach")
    settle(tab)


def cells(tab, field, child=""):
    return tab.locator(f'#panel section[data-child="{child}"] td [data-field="{field}"]').all_text_contents()


def paste(tab, url):
    tab.get_by_label("Address of a page").fill(url)
    press(tab, "Open page")
    settle(tab)


def crawl(tab, outcome):
    press(tab, "Crawl now")
    expect(
        tab.get_by_role("button", name="Crawl now").and_(tab.locator(f"body:has-text('{outcome}') *"))
    ).to_be_visible()


def test_a_pasted_page_is_taught_by_clicks_and_saved_as_a_file_that_gives_the_previewed_rows(tab, folder):
    with serve(Shop(products=12, variants=True)) as url:
        paste(tab, f"{url}product/5")
        shown = tab.frame_locator("#page")
        expect(shown.locator("h1")).to_have_attribute("data-webharvest-field", "name")
        assert len(set(cells(tab, "price"))) > 4

        tab.get_by_role("button", name="Rename or remove").first.click()
        press(tab, "Remove")
        settle(tab)
        expect(tab.get_by_text("No columns yet")).to_be_visible()
        teach(tab, "h1", "title")
        teach(tab, "td:has-text('SMP-')", "code")
        teach(tab, "li:has(code) > b", "size", child="sizes")
        teach(tab, "li > code", "sku", child="sizes")
        assert cells(tab, "sku", "sizes")[:3] == [f"SMP-000005-{size}" for size in "SML"]

        for action, name, tables in [("Rename", "kinds", ["records", "records_kinds"]), ("Remove", "x", ["records"])]:
            tab.get_by_role("button", name="Rename or remove").last.click()
            tab.locator("#table [name=name]").fill(name)
            press(tab, action)
            settle(tab)
            expect(tab.locator("#panel h2")).to_have_text(tables)
            press(tab, "Undo")
            settle(tab)
        previewed = dict(zip(cells(tab, "code"), cells(tab, "title"), strict=True))

        tab.get_by_label("Name of the site").fill("../shop")
        press(tab, "Save")
        expect(tab.locator("#error")).to_contain_text("A site's name")
        tab.get_by_label("Name of the site").fill("shop")
        press(tab, "Save")
        expect(tab.get_by_text("has not been crawled yet")).to_be_visible()
        env = {"PYTHONPATH": str(folder)}
        commands.run(folder, "scrapy", "crawl", "shop", "-O", "rows.json", env=env)

    rows = {row["code"]: row for row in json.loads((folder / "rows.json").read_text())}
    assert len(rows) == 12
    assert previewed == {code: rows[code]["title"] for code in previewed}
    assert rows["SMP-000005"]["sizes"][2] == {"size": "Large", "sku": "SMP-000005-L"}
    tab.reload()
    tab.locator(".tabs").get_by_text("records", exact=True).click()
    tab.get_by_role("row").filter(has_text="SMP-000005").get_by_role("link").click()
    expect(tab.get_by_role("region", name="Rows of records_sizes")).to_contain_text("SMP-000005-M")


def test_a_written_file_is_edited_crawled_and_looked_at(tab, folder):
    prices = [f"1{n}.50" for n in range(len(TEAS))]
    file = folder / "settings/sites/teas.toml"
    with Server(teashop(prices)) as site:
        file.write_text(TEA_FILE.format(url=site.url()), "utf-8")
        tab.reload()
        tab.get_by_role("link", name="teas").click()
        press(tab, "Teach")
        settle(tab)
        assert cells(tab, "name") == TEAS

        tab.locator("#panel td").get_by_text("龙井茶").click()
        settle(tab)
        shown = tab.frame_locator("#page")
        expect(shown.locator("[data-webharvest-chosen]")).to_have_text("龙井茶")
        tab.evaluate("""() => {
            const page = document.querySelector("#page").contentWindow, origin = page.document.querySelector(".origin");
            page.getSelection().setBaseAndExtent(origin.firstChild, 9, origin.firstChild, 12);
            origin.click();
        }""")
        teach(tab, None, "height")
        press(tab, "Find a value")
        tab.get_by_role("button", name="Data: batch B-771").click()
        teach(tab, None, "batch")
        assert sorted(cells(tab, "height")) == [f"{n + 3}00" for n in range(6)]
        assert sorted(cells(tab, "batch")) == [f"B-77{n}" for n in range(6)]

        tab.locator("th [data-field=name]").click()
        tab.locator("#column [name=name]").fill("tea")
        press(tab, "Apply")
        settle(tab)
        tab.locator("th [data-field=height]").click()
        press(tab, "Move left")
        settle(tab)
        press(tab, "Save")
        tab.get_by_label("Schedule").fill("nightly")
        press(tab, "Set schedule")
        expect(tab.get_by_role("alert")).to_contain_text("names no time")
        press(tab, "Go back")
        tab.get_by_label("Schedule").fill("0 3 * * *")
        press(tab, "Set schedule")
        expect(tab.get_by_text(re.compile("Next on .* at 03:00"))).to_be_visible()
        tab.get_by_label("Alert to").fill(f"json://127.0.0.1:{site.port}/hidden-topic")
        tab.get_by_label("About").select_option("new rows")
        press(tab, "Add alert")
        expect(tab.get_by_text("is told of: new")).to_be_visible()
        assert not re.search("hidden-topic|a-secret-key", tab.content())

        text = file.read_text("utf-8")
        assert all(kept in text for kept in ("# Our teas.", "# the first of them", 'tea = "Assam"  # from the heading'))
        assert tomllib.loads(text)["headers"] == {"X-Key": "a-secret-key"}

        crawl(tab, "The run is healthy")
        prices[1] = "9.25"
        crawl(tab, "9.25")

    tab.locator(".tabs").get_by_text("teas").click()
    expect(tab.locator("th")).to_have_text(["Record", "tea", "height", "price", "batch"])
    tab.get_by_role("link", name="price").click()
    expect(tab.locator("td:nth-child(2)")).to_have_text([TEAS[1], TEAS[0], *TEAS[2:]])
    tab.get_by_role("searchbox").fill("onerror")
    press(tab, "Show")
    expect(tab.locator("td:nth-child(2)")).to_have_text([TEAS[3]])
    tab.get_by_role("searchbox").fill("")
    tab.get_by_label("Filter by field").select_option("price")
    tab.get_by_label("Test").select_option("is at most")
    for bound, selector, text in [("cheap", "[role=alert]", "no money"), ("10", "tbody", "龙井茶")]:
        tab.get_by_label("Value").fill(bound)
        press(tab, "Show")
        expect(tab.locator(selector)).to_contain_text(text)
    expect(tab.locator("tbody tr")).to_have_count(1)
    for format, read in READERS.items():
        with tab.expect_download() as download:
            tab.get_by_role("link", name=format).click()
        with download.value.path().open("rb") as stream:
            assert sorted(read(stream)["tea"]) == sorted(TEAS)

    tab.locator(".tabs").get_by_text("Changes").click()
    expect(tab.locator(".changes ins")).to_have_text("9.25 GBP")
    tab.get_by_role("link", name="龙井茶").click()
    expect(tab.get_by_role("img", name="price over time, between 9.25 and 11.5")).to_be_visible()


def test_a_broken_field_leads_to_teaching_on_a_page_where_it_broke(tab, folder):
    with Server(teashop([f"1{n}.50" for n in range(len(TEAS))])) as site:
        commands.project(folder, broken=TEA_FILE.format(url=site.url()).replace('"teas"', '"brews"'))
        tab.reload()
        tab.get_by_role("link", name="broken").click()
        crawl(tab, "The run is healthy")
        for n in range(len(TEAS)):
            site.routes[f"/tea/{n}"] = html(
                f"<h1>{TEAS[n].replace('<', '&lt;')}</h1><p>Post: <i>£{n + 1}.15</i></p><p>Now <u>£7{n}.20</u></p>"
            )
        crawl(tab, "The run failed")
        tab.get_by_role("button", name="Teach on that page").first.click()
        settle(tab)
        expect(tab.locator("#panel [role=alert]")).to_contain_text("price")
        tab.locator("#panel details").get_by_text("/tea/0").click()
        settle(tab)
        teach(tab, "u", "price")
        assert sorted(cells(tab, "price")) == [f"7{n}.20 GBP" for n in range(len(TEAS))]
        press(tab, "Save")
        crawl(tab, "75.20")

        for n in (3, 4):
            site.routes[f"/tea/{n}"] = site.routes[f"/tea/{n}"].replace(f"£7{n}.20", "")
        crawl(tab, "has no value on pages")
        press(tab, "Teach it on that page")
        settle(tab)
        expect(tab.get_by_label("Address of the page")).to_have_value(re.compile("/tea/[34]"))
        expect(tab.locator("#status")).to_contain_text("Click the right price")


def test_a_page_that_its_scripts_draw_is_taught_as_rendered(tab):
    script = """for (const tea of ["Assam", "Keemun", "Sencha"])
        document.querySelector("ul").insertAdjacentHTML("beforeend", `<li class="tea"><b>${tea}</b> loose</li>`)"""
    with Server({"/": html(f"<h1>Teas</h1><ul></ul><script>{script}</script>")}) as site:
        tab.get_by_text("needs JavaScript or a login").click()
        tab.get_by_label("Run each page's JavaScript").check()
        paste(tab, site.url())
        teach(tab, "b", "tea")
    assert cells(tab, "tea") == ["Assam", "Keemun", "Sencha"]


def test_a_list_is_taught_by_keyboard_after_a_mistyped_address(tab):
    def entry(n):
        tags = "".join(f"<i>{tag}</i> " for tag in ["loose", "smoky", "green", "rare"][n % 2 : n % 3 + 2])
        return (
            f'<li class="tea"><img src="/{n}.png" width="40" height="40"><h3><a href="/tea/{n}">Tea No. {n}</a></h3>'
            f'<p class="lot">2024-03-1{n} 08:30</p><p class="tags">{tags}</p></li>'
        )

    def find(words, column=""):
        tab.get_by_role("button", name="Find a value").press("Enter")
        tab.keyboard.type(words)
        tab.keyboard.press("Enter")
        expect(tab.get_by_label("Column", exact=True).and_(tab.locator("input"))).to_be_focused()
        tab.keyboard.type(column)  # over the name that is suggested
        tab.keyboard.press("Enter")
        settle(tab)

    def edit_column(column, action, type=None):
        tab.locator(f"th [data-field={column}]").press("Enter")
        if type:
            tab.locator("#column [name=type]").select_option(type)
        tab.get_by_role("button", name=action, exact=True).press("Enter")
        settle(tab)

    with Server({"/teas": html(f"<h1>Teas</h1><ul>{''.join(map(entry, range(6)))}</ul>")}) as site:
        tab.get_by_label("Address of a page").fill(site.url("/taes"))
        tab.keyboard.press("Enter")
        expect(tab.locator("#error")).to_contain_text("404")
        tab.get_by_label("Address of the page").fill(site.url("/teas"))
        tab.keyboard.press("Enter")
        settle(tab)
        press(tab, "Rename or remove")
        press(tab, "Remove")
        settle(tab)
        find("Tea No. 2")
        find("/tea/2")
        find("2.png")
        find("03-12", "batch")
        tab.frame_locator("#page").locator("i").first.click()
        tab.locator("#pick[open] [name=how]").select_option("item")
        teach(tab, None, "tags")
        assert cells(tab, "title") == [f"Tea No. {n}" for n in range(6)]
        assert cells(tab, "link") == [site.url(f"/tea/{n}") for n in range(6)]
        assert cells(tab, "image") == [site.url(f"/{n}.png") for n in range(6)]
        assert cells(tab, "tags")[1:3] == ["smoky, green", "loose, smoky, green, rare"]

        edit_column("batch", "Apply", "date")
        assert cells(tab, "batch")[:2] == ["2024-03-10", "2024-03-11"]
        edit_column("title", "Move right")
        edit_column("image", "Remove")
        edit_column("tags", "Remove")
        tab.keyboard.press("Control+z")
        settle(tab)
        expect(tab.locator("#panel th b")).to_have_text(["link", "title", "batch", "tags"])


def test_doubtful_cells_are_offered_and_a_click_on_their_page_settles_them(tab, folder):
    firms = [("Acme", "Acme"), ("Brew", "Brew"), ("Cosy", "Dealers"), ("", ""), ("Elm", "Elm")]
    pages = {
        f"/tea/{n}": html(
            f'<h1>Tea {n}</h1><p>By <b class="maker">{maker}</b></p><p>From <i class="seller">{seller}</i>'
        )
        for n, (maker, seller) in enumerate(firms)
    }
    with Server({"/": html("<h2>Teas</h2>", pages), **pages}) as site:
        example = 'page = "/tea/0"\ntable = "firms"\nfields = { name = "Tea 0", firm = "Acme" }'
        commands.project(folder, doubts=f'start_urls = ["{site.url()}"]\n[[examples]]\n{example}')
        tab.reload()
        tab.get_by_role("link", name="doubts").click()
        press(tab, "Teach")
        settle(tab)
        read = cells(tab, "firm")[2]
        (other,) = set(firms[2]) - {read}
        tab.get_by_text("The best rules disagree on").get_by_role("button", name="firm at /tea/2").click()
        settle(tab)
        expect(tab.frame_locator("#page").locator("[data-webharvest-chosen]")).to_have_text(read)
        tab.frame_locator("#page").get_by_text(other).click()
        press(tab, "Teach")
        settle(tab)
        tab.get_by_text("Nothing was found for").get_by_role("button", name="firm at /tea/3").click()
        settle(tab)
        press(tab, "say that there is none")
        settle(tab)
        assert cells(tab, "firm") == ["Acme", "Brew", other, "–", "Elm"]
        assert not tab.locator(".uncertain").count()
        tab.go_back()
        expect(tab.frame_locator("#page").locator("h1")).to_have_text("Tea 2")
        tab.locator("#panel td").get_by_text("Elm").click()
        settle(tab)
        press(tab, "say that it is right")
        expect(tab.get_by_text("4 examples in the site file")).to_be_visible()


@pytest.fixture(scope="module")
def recordings():
    if not RECORDINGS.exists():
        pytest.skip("needs the corpus, at ../shared/corpus from the checkout")
    with tarfile.open(RECORDINGS) as archive:
        return {Path(each.name).parts[-2:]: archive.extractfile(each).read() for each in archive if each.isfile()}


@pytest.mark.parametrize(("case", "heading"), [("opencart", "#content h1"), ("wordpress-zh-2023", "main h1")])
def test_a_recorded_application_starts_from_a_filled_table_that_follows_a_click(tab, recordings, case, heading):
    truth = [json.loads(line)["fields"] for line in recordings[case, "truth.jsonl"].splitlines()]
    name, *_ = truth[0]
    with Server() as site:
        for answer in map(json.loads, lzma.decompress(recordings[case, "recording.jsonl.xz"]).splitlines()):
            if answer["status"] == 200:
                site.routes[answer["path"]] = ELSEWHERE.sub("/", answer["body"]).replace("__ORIGIN__", site.origin)
        paste(tab, site.url(tomllib.loads(recordings[case, "examples.toml"].decode())["examples"][0]["page"]))
        discovered = cells(tab, name)
        teach(tab, heading, "heading")
    assert len(set(discovered)) >= 5
    assert set(discovered) <= {record[name] for record in truth}
    assert cells(tab, "heading") == discovered


def test_a_signed_in_page_keeps_its_looks_but_runs_nothing_and_holds_no_secret(tab, address):
    form = '<form method="post"><input name="username"><input name="password" type="password"></form>'

    def login(visit):
        if parse_qs(visit.body.decode()).get("password") == ["open-sesame"]:
            return Reply(status=302, headers={"Location": "/", "Set-Cookie": "session=ann"})
        return html(form)

    page = """<!doctype html><link rel="stylesheet" href="/look.css"><link rel="prefetch" href="/unwanted">
        <meta http-equiv="refresh" content="600; url=/unwanted"><script>fetch("/unwanted")</script>
        <h1 data-key="open-sesame">Members' news</h1><img src="/none.png" onerror="top.document.title = 'taken'">
        <div style="position: fixed; inset: 0">We use cookies</div>
        <iframe src="/unwanted"></iframe><form action="/unwanted"><button>Send</button></form>"""
    routes = {
        "/login": login,
        "/": lambda visit: page if "session=ann" in visit.headers.get("Cookie", "") else redirect("/login"),
        "/look.css": Reply('@import "colours.css";', headers={"Content-Type": "text/css"}),
        "/colours.css": Reply("h1 { color: rgb(1, 2, 3) }", headers={"Content-Type": "text/css"}),
    }
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    with Server(routes) as site:
        tab.get_by_text("needs JavaScript or a login").click()
        tab.get_by_label("Page with the login form").fill("/login")
        paste(tab, site.url())
        shown = tab.frame_locator("#page")
        expect(shown.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        assert not shown.locator("meta, script, iframe").count()
        shown.get_by_text("We use cookies").click()
        press(tab, "Hide this banner")
        shown.get_by_text("Send").click()
        press(tab, "Cancel")

        tab.get_by_label("Address of the page").fill(site.url("/lost"))
        tab.keyboard.press("Enter")
        expect(tab.locator("#error")).to_contain_text("404")

    assert not [url for url in asked if "unwanted" in url]
    assert {urlsplit(url).port for url in asked} == {urlsplit(address).port}
    assert tab.title().startswith("Teach")
    assert "open-sesame" not in tab.content() + tab.frames[1].content()
    assert urlsplit(address).path not in tab.frames[1].content()


@pytest.mark.parametrize("starter", ["app", "terminal"])
def test_a_crawl_shows_its_progress_and_can_be_stopped(tab, folder, starter):
    def endless(visit):
        number = int(visit.path.strip("/p") or 0)
        return html(f"<h1>Page {number}</h1>", [f"/p{number + 1}"])

    routes = {"*": endless, "/robots.txt": Reply(status=404), "/sitemap.xml": Reply(status=404)}
    with Server(routes) as site, ExitStack() as stack:
        file = f'start_urls = ["{site.url()}"]\n[settings]\nDOWNLOAD_DELAY = 1\nAUTOTHROTTLE_ENABLED = false'
        commands.project(folder, **{starter: file})
        if starter == "terminal":
            stack.enter_context(commands.start(folder, "scrapy", "crawl", starter))
            commands.wait_until(lambda: site.requested)
        tab.reload()
        tab.get_by_role("link", name=starter).click()
        if starter == "app":
            press(tab, "Crawl now")
        expect(tab.get_by_role("status")).to_contain_text("fetched")
        press(tab, "Stop")
        expect(tab.get_by_text("The run was stopped early")).to_be_visible()


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("{token}", {}, 200),
        ("/", {}, 403),
        ("/guess/", {}, 403),
        ("/static/app.js", {}, 403),
        ("/assets/../site", {}, 404),
        ("/assets/guess/", {"Accept": "text/html"}, 404),
        ("{token}", {"Host": "shop.example"}, 403),
        ("{token}", {"Origin": "https://shop.example"}, 403),
        ("{token}", {"Origin": "null"}, 403),
        ("{token}table?name=nobody&table=none", {}, 400),
    ],
)
def test_only_the_printed_address_gets_in(address, path, headers, status):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc)
    connection.request("GET", path.format(token=parts.path), headers=headers)
    response = connection.getresponse()
    body = response.read().decode()
    connection.close()
    assert response.status == status
    assert (parts.path in body) == (status == 200)
