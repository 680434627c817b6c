"""`scrapy crawl wanfang`, always against the stand-in: by `-a sample` or a `-a base_url` on loopback."""

import json
import sqlite3
from contextlib import closing
from operator import itemgetter

import pytest

from tests.support.browser import needs_browser
from tests.support.commands import FULL_SPEED, free_port, project, run, start, wait_until
from tests.support.server import Reply, Server, html, redirect
from webharvest.demo import PaperSearch
from webharvest.errors import HarvestError
from webharvest.sitefile import load_site
from webharvest.spiders.wanfang import WanfangSpider

QUERY = "信息安全"
GENERATIONS = ["2010", "2016", pytest.param("today", marks=needs_browser)]
NO_BROWSER = ("-s", "WEBHARVEST_CHROMIUM=/no/such/chromium")
SLIDER = html('<div class="slider">向右拖动滑块</div>')
FIELDS = ("id", "title", "source", "abstract")


def mirror(search, prefix=""):
    """The stand-in behind a server whose routes a test can override."""

    def answer(visit):
        if not visit.target.startswith(prefix):
            return None
        reply = search.respond(visit.target.removeprefix(prefix), "")
        return Reply(reply.body, reply.status)

    return Server({"*": answer})


def from_page(number, trouble, server):
    """From that page of results on, `trouble` answers in the stand-in's place."""
    usual = server.routes["*"]
    server.routes["*"] = lambda visit: trouble if int(visit.query.get("p", 0)) >= number else usual(visit)
    return usual


def sample(folder, *arguments, which="1"):
    return run(project(folder), "scrapy", "crawl", "wanfang", "-a", f"sample={which}", *arguments)


def crawl(folder, base_url, *arguments, check=True):
    quick = (*FULL_SPEED, "-s", "WEBHARVEST_RENDER_WAIT=1", "-s", "RETRY_TIMES=0")
    return run(
        project(folder), "scrapy", "crawl", "wanfang", "-a", f"base_url={base_url}", *quick, *arguments, check=check
    )


def select(folder, query):
    with closing(sqlite3.connect(folder / "harvest.db")) as database:
        return database.execute(query).fetchall()


def stored(folder, table="wanfang"):
    return select(folder, f"select {', '.join(FIELDS)} from {table} order by id")


def truth(search, query=QUERY, count=None):
    records = ({"id": record.get("link")} | record for record in search.records(query))
    return sorted(list(map(itemgetter(*FIELDS), records))[:count])


def assert_gave_up(done, cause):
    assert done.returncode == 1
    assert cause in done.stderr
    assert "-a sample=1" in done.stderr
    assert "webharvest extract PAGES --site wanfang --db URL" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_sample_needs_no_browser_and_gives_the_same_rows_again(tmp_path):
    for _ in range(2):
        sample(tmp_path, *NO_BROWSER)
        assert stored(tmp_path, "wanfang_sample") == truth(PaperSearch())
    assert len(truth(PaperSearch())) >= 100


def test_sample_data_stays_apart_from_real_data(tmp_path):
    search = PaperSearch(results=15, seed=1)
    with mirror(search) as server:
        crawl(tmp_path, server.url())
    sample(tmp_path, "-a", "pages=2", which="2016")
    assert stored(tmp_path) == truth(search)
    assert stored(tmp_path, "wanfang_sample") == truth(PaperSearch(), count=20)
    assert select(tmp_path, "select distinct _site from wanfang_sample") == [("wanfang_sample",)]


@needs_browser
def test_the_sample_can_be_todays_site(tmp_path):
    sample(tmp_path, "-a", "pages=2", which="today")
    assert stored(tmp_path, "wanfang_sample") == truth(PaperSearch(generation="today"), count=40)


@pytest.mark.parametrize("generation", GENERATIONS)
def test_each_generation_is_walked_to_its_last_page(tmp_path, generation):
    search = PaperSearch(results=41, generation=generation)
    with mirror(search) as server:
        crawl(tmp_path, server.url(), *(NO_BROWSER if generation != "today" else ()))
    assert stored(tmp_path) == truth(search)
    assert not {"/", "/help"} & set(server.requested)


def test_a_paper_keeps_every_query_that_found_it_and_is_never_gone(tmp_path):
    search, other = PaperSearch(results=20), "C++ & 区块链"
    with mirror(search, "/proxy/wanfang") as server:
        for query in (QUERY, other):
            crawl(tmp_path, server.url("/proxy/wanfang"), "-a", f"query={query}")
    expected = {}
    for query in (QUERY, other):
        for id_, *_ in truth(search, query):
            expected.setdefault(id_, set()).add(query)
    exported = map(json.loads, run(tmp_path, "webharvest", "export").stdout.splitlines())
    assert {row["id"]: set(row["queries"]) for row in exported} == expected
    assert {len(queries) for queries in expected.values()} == {1, 2}


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (redirect("/verify?from=search"), "CAPTCHA"),
        (PaperSearch(results=0).result_page(QUERY, 1), "Page 3 of the search is suddenly empty"),
        (PaperSearch(results=40).result_page(QUERY, 1), "repeats an earlier one"),
        (Reply("", 503), "http_503"),
    ],
    ids=["captcha", "empty", "repeated", "failing"],
)
def test_trouble_ends_the_run_with_its_cause_and_keeps_the_rows_before_it(tmp_path, trouble, cause):
    search = PaperSearch(results=40)
    with mirror(search) as server:
        server.routes["/verify"] = SLIDER
        from_page(3, trouble, server)
        assert_gave_up(crawl(tmp_path, server.url(), *NO_BROWSER, check=False), cause)
        assert stored(tmp_path) == truth(search, count=20)
        assert not any("p=4" in target for target in server.requested)


def test_the_run_after_a_captcha_completes_the_search(tmp_path):
    search = PaperSearch(results=40)
    with mirror(search) as server:
        usual = from_page(3, html("<h1>安全验证</h1>"), server)
        assert_gave_up(crawl(tmp_path, server.url(), check=False), "CAPTCHA")
        server.routes["*"] = usual
        crawl(tmp_path, server.url())
    assert stored(tmp_path) == truth(search)


def test_the_run_after_a_kill_completes_the_search(tmp_path):
    search = PaperSearch(results=60)
    with mirror(search) as server:
        arguments = ("crawl", "wanfang", "-a", f"base_url={server.url()}", *FULL_SPEED, "-s", "DOWNLOAD_DELAY=0.4")
        with start(project(tmp_path), "scrapy", *arguments):
            wait_until(lambda: any(target.endswith("p=5") for target in server.requested))
        crawl(tmp_path, server.url())
    assert stored(tmp_path) == truth(search)


@needs_browser
@pytest.mark.parametrize(
    ("trouble", "cause"),
    [(Reply("", 403), "CAPTCHA"), ("<p>没有找到相关结果。</p>", "Page 2 of the search is suddenly empty")],
    ids=["captcha", "empty"],
)
def test_trouble_behind_a_click_ends_the_run_and_keeps_the_rows_before_it(tmp_path, trouble, cause):
    search = PaperSearch(generation="today")
    with mirror(search) as server:
        server.routes["/verify"] = SLIDER
        from_page(2, trouble, server)
        assert_gave_up(crawl(tmp_path, server.url(), check=False), cause)
    assert stored(tmp_path) == truth(search, count=20)


def test_robots_txt_is_obeyed(tmp_path):
    with mirror(PaperSearch()) as server:
        server.routes["/robots.txt"] = "User-agent: *\nDisallow: /"
        assert_gave_up(crawl(tmp_path, server.url(), check=False), "robots.txt forbids")
    assert server.requested == []


def test_an_unreachable_site_is_named(tmp_path):
    assert_gave_up(crawl(tmp_path, f"http://127.0.0.1:{free_port()}/", check=False), "Cannot reach")


def test_a_search_with_no_results_fails(tmp_path):
    with mirror(PaperSearch(results=0)) as server:
        assert_gave_up(crawl(tmp_path, server.url("/Paper.aspx"), check=False), "No results for '信息安全'")


def test_todays_site_needs_a_browser(tmp_path):
    with mirror(PaperSearch(generation="today")) as server:
        assert_gave_up(crawl(tmp_path, server.url(), *NO_BROWSER, check=False), "Rendering JavaScript needs")


def test_a_misspelt_argument_stops_the_run_before_any_request(tmp_path):
    with Server() as server:
        done = crawl(tmp_path, server.url(), "-a", "smaple=1", check=False)
    assert done.returncode == 1
    assert "-a smaple: unknown argument" in done.stderr
    assert "Traceback" not in done.stderr
    assert server.visits == []


@pytest.mark.parametrize("argument", ["pages=0", "pages=few", "query= ", "sample=1", "sample=2020", "base_url=mirror"])
def test_a_bad_argument_is_named(argument):
    name, _, value = argument.partition("=")
    with pytest.raises(HarvestError, match=f"-a {name}"):
        WanfangSpider().adapt_site(load_site("wanfang"), {"base_url": "http://127.0.0.1/", name: value})


@pytest.mark.parametrize(
    ("given", "tried"),
    [
        ("", ["/paper?q=a+b", "/Paper.aspx?q=a+b&p=1"]),
        ("/vpn/s/?ticket=7", ["/vpn/s/paper?ticket=7&q=a+b", "/vpn/s/Paper.aspx?ticket=7&q=a+b&p=1"]),
        ("/Paper.aspx?q=pasted&p=3", ["/Paper.aspx?q=a+b&p=1"]),
    ],
)
def test_a_base_url_keeps_its_path_and_ticket(tmp_path, given, tried):
    with Server() as server:
        assert_gave_up(crawl(tmp_path, server.url(given), "-a", "query=a b", "-a", "_job=1", check=False), "http_404")
    assert server.requested == tried


def save(folder, **pages):
    (folder / "saved").mkdir(exist_ok=True)
    for name, text in pages.items():
        (folder / "saved" / f"{name}.html").write_text(text, encoding="utf-8")


def extract(folder, check=True):
    arguments = ("saved", "--site", "wanfang", "--db", "sqlite:///harvest.db")
    return run(folder, "webharvest", "extract", *arguments, check=check)


def test_saved_pages_of_every_generation_are_stored_once(tmp_path):
    searches = [PaperSearch(21, "2010"), PaperSearch(35, "2016"), PaperSearch(41, "today")]
    for search in searches:
        save(tmp_path, **{f"{search.generation}-{page}": search.result_page(QUERY, page) for page in search.pages})
    for _ in range(2):
        extract(tmp_path)
        assert stored(tmp_path) == sorted({row for search in searches for row in truth(search)})


def test_saved_pages_add_to_a_crawl_of_other_markup(tmp_path):
    crawled, saved = PaperSearch(results=10), PaperSearch(results=20, generation="today")
    with mirror(crawled) as server:
        crawl(tmp_path, server.url())
    save(tmp_path, again=crawled.result_page(QUERY, 1), today=saved.result_page(QUERY, 1))
    extract(tmp_path)
    assert stored(tmp_path) == sorted(truth(crawled) + truth(saved))
    assert select(tmp_path, "select count(queries) from wanfang where id like 'http%'") == [(10,)]


@pytest.mark.parametrize(
    ("page", "cause"),
    [(html("<h1>安全验证</h1>"), "blocked"), (PaperSearch(generation="today").html("/paper?q=x"), "JavaScript")],
    ids=["captcha", "shell"],
)
def test_a_saved_page_without_results_is_explained(tmp_path, page, cause):
    save(tmp_path, search=page)
    done = extract(tmp_path, check=False)
    assert done.returncode == 1
    assert cause in done.stderr
