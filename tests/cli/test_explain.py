import re

import pytest

from tests.support.commands import FULL_SPEED, run
from tests.support.server import Reply, Server, html, redirect
from tests.support.shops import live_shop, renamed


@pytest.fixture(scope="module")
def harvested(tmp_path_factory):
    with live_shop(tmp_path_factory.mktemp("shop")) as shop:
        shop.site |= {"headers": {"X-Key": "k1"}, "cookies": {"member": "c1"}}
        shop.server.routes["/delivery"] = redirect("/product/4")
        shop.site["start_urls"] = [shop.server.url(), shop.server.url("/delivery")]
        shop.crawl()
        yield shop


@pytest.fixture
def shop(harvested):
    harvested.server.visits.clear()
    harvested.restyle = lambda page: page
    return harvested


def explain(shop, *arguments):
    """With runs of spaces as one."""
    return re.sub(" +", " ", shop.command("explain", *arguments, *FULL_SPEED).stdout)


def test_a_stored_page_is_explained_without_a_request(shop):
    said = explain(shop, shop.server.url("/delivery#top"))
    assert re.search(r"Template t\d+, which holds products", said)
    assert f'name yes "{shop.stock.product(4).name}"' in said
    assert re.search(r"material no the path .* selects nothing", said)
    assert not shop.server.visits


def test_a_fetch_asks_for_one_page_as_the_site_file_says_and_stores_nothing(shop):
    tables = ("webharvest_runs", "webharvest_pages", "webharvest_copies", "products")
    before = [shop.sql(f"select * from {table}") for table in tables]
    shop.restyle = renamed
    said = explain(shop, shop.server.url("/product/9"), "--fetch")
    assert re.search(r"no row\n The gate .* is false here.\n If it were true:\n name yes", said)
    robots, page = shop.server.visits
    assert (robots.target, page.target) == ("/robots.txt", "/product/9")
    assert (page.headers["X-Key"], page.headers["Cookie"]) == ("k1", "member=c1")
    assert [shop.sql(f"select * from {table}") for table in tables] == before


def test_a_page_that_no_crawl_met_is_placed_by_its_host(shop):
    page = shop.stock.html("/product/2").replace(shop.stock.product(2).name, "台灯\x1b[2J\x9b")
    shop.server.routes["/new"] = page.replace(str(shop.stock.product(2).price), "on request")
    said = explain(shop, shop.server.url("/new"))
    assert "(fetched now)" in said
    assert 'name yes "台灯' in said
    assert "cannot be read as money" in said
    assert not {"\x1b", "\x9b"} & set(said)


def test_another_host_gets_none_of_the_sites_secrets(shop):
    with Server({"/": html("<h1>Just a moment</h1>")}) as other:
        said = explain(shop, other.url(), "--site", "shop")
    assert "the page looks blocked" in said
    assert other.requested == ["/"]
    assert not any(visit.headers["X-Key"] or visit.headers["Cookie"] for visit in other.visits)


def test_a_saved_page_needs_only_a_rules_file(shop, tmp_path):
    (tmp_path / "lamp.html").write_text(shop.stock.html("/product/2"), encoding="utf-8")
    assert "which holds products" in explain(shop, tmp_path / "lamp.html")
    shop.command("rules", "--save", tmp_path / "shop.rules")
    said = run(tmp_path, "webharvest", "explain", "lamp.html", "--rules", "shop.rules").stdout
    assert "products: 1 row" in said
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lamp.html", "shop.rules"]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["{origin}/lost"], "could not be fetched: http 404"),
        (["{origin}/", "--site", "nobody"], "No rules are stored for nobody"),
        (["{origin}/", "--db", "missing.db"], "There is no database"),
        (["http://127.0.0.1:9/"], "No site is known"),
        (["lamp.html"], "lamp.html is no saved page"),
        (["file:///lamp.html"], "is not a web address"),
    ],
)
def test_what_cannot_be_explained_is_a_clear_error(shop, arguments, error):
    shop.server.routes["/lost"] = Reply("Not found", 404)
    done = shop.command("explain", *(word.format(origin=shop.server.origin) for word in arguments), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert error in done.stderr
    assert "Traceback" not in done.stderr
