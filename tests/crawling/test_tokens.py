"""A token in a URL reaches the site, and no log, database, report or written site file."""

import gzip
import json
import re
import sqlite3
import zlib
from contextlib import closing, suppress

import pytest

from tests.support.commands import FULL_SPEED, run, start, wait_until
from tests.support.fetching import fetch
from tests.support.server import HANG_UP, Reply, Server, html, redirect
from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.tokens import LinkTokens
from webharvest.demo import Shop
from webharvest.redaction import Tokens, redacted, with_variables
from webharvest.store.copies import zstd

TOKEN = "hush4Xq9LmT2"


@pytest.mark.parametrize(
    "parameter", ["api_key=t", "apiKey=t", "access_token=t", "X-Amz-Signature=t", "password=t", "key=0123456789abcdef"]
)
def test_a_token_is_known_by_its_name(parameter):
    name = parameter.partition("=")[0]
    assert redacted(f"Failed: http://a.test/?p=1&{parameter}.") == f"Failed: http://a.test/?p=1&{name}=REDACTED."


@pytest.mark.parametrize("query", ["key=kettle", "author=ann", "keyword=0123456789abcdef", "ticket=12", "monkey=1"])
def test_other_parameters_stay(query):
    assert redacted(url := f"http://a.test/?{query}") == url


def test_several_tokens_of_one_name_stay_apart():
    urls = [f"http://a.test/view?token={n}" for n in (1, 12, 3)]
    tokens = Tokens(urls)
    hidden = [tokens.hide_in(url) for url in urls]
    assert len(set(hidden) - set(urls)) == 3
    assert [tokens.reveal(url.encode()).decode() for url in hidden] == urls


def test_a_site_file_gets_variables():
    assert (
        with_variables("http://me:pw@a.test/?api_key=t&p=1") == "http://me:${PASSWORD}@a.test/?api_key=${API_KEY}&p=1"
    )


def test_a_token_that_every_link_repeats_is_sent_and_kept_nowhere(tmp_path):
    def answer(visit):
        if visit.query.get("api_key") != TOKEN:
            return Reply(status=403)
        page = Shop(20).html(re.sub(r"[?&]api_key=\w+", "", visit.target))
        return page and re.sub(r'href="/[^"]*', lambda m: f"{m[0]}{'&' if '?' in m[0] else '?'}api_key={TOKEN}", page)

    with Server({"*": answer, "/delivery": HANG_UP}) as server:
        options = (*FULL_SPEED, "-s", "LOG_LEVEL=DEBUG")
        first = run(
            tmp_path, "webharvest", "crawl", server.url(f"/?api_key={TOKEN}"), *options, "--write-site", "s.toml"
        )
        again = run(tmp_path, "webharvest", "crawl", "s.toml", *options, "--db", "again.db", env={"API_KEY": TOKEN})
    run(tmp_path, "webharvest", "report")
    rows = run(tmp_path, "webharvest", "export", "--db", "again.db").stdout
    assert len({row["_page"] for row in map(json.loads, rows.splitlines()) if "/product/" in row["_page"]}) == 20
    with closing(sqlite3.connect(tmp_path / "harvest.db")) as database:
        copies = [zstd.decompress(body) for (body,) in database.execute("select body from webharvest_copies")]
    written = [path.read_bytes() for path in tmp_path.iterdir() if path.is_file()]
    assert TOKEN not in first.stderr + again.stderr + rows + str(copies + written)


def hidden_links(tokens, *hrefs):
    return re.findall('href="([^"]*)', tokens.hide(html(links=hrefs).encode(), "http://a.test/").decode())


@pytest.mark.parametrize(
    "hrefs",
    [
        [f"/item/{n}?signature={TOKEN}{n}" for n in range(3)],
        [f"/item?id={n}&amp;access_token={TOKEN}&amp;x=1" for n in range(3)],
        [f"/view?token={TOKEN}{n}" for n in range(3)],
        [f"/{name}?key={TOKEN}abcd" for name in ("about", "shop", "guide.pdf")],
        [f"/{name};jsessionid={TOKEN}?a=1" for name in ("about", "shop")],
        [f"/topic?t={n}&sid={TOKEN}abcd" for n in range(2)],
    ],
)
def test_links_stay_apart_without_their_tokens_and_get_them_back(hrefs):
    tokens = LinkTokens(Scope(["http://a.test/"]))
    hidden = hidden_links(tokens, *hrefs)
    assert TOKEN not in str(hidden)
    assert [tokens.reveal(f"http://a.test{href}".replace("&amp;", "&")) for href in hidden] == [
        f"http://a.test{href}".replace("&amp;", "&") for href in hrefs
    ]


def test_ids_cursors_files_and_other_sites_links_stay_as_they_are():
    hrefs = [f"/doc?key={TOKEN}abc{n}" for n in range(2)]
    hrefs += [f"/list?pageToken={TOKEN}", f"/1.jpg?signature={TOKEN}", f"http://b.test/1?token={TOKEN}"]
    assert hidden_links(LinkTokens(Scope(["http://a.test/"])), *hrefs) == hrefs


def test_a_sitemap_keeps_its_signature_on_another_host_and_its_entries_lose_theirs(tmp_path):
    with Server({"*": html()}) as server, Server() as other:
        entries = f"<urlset><url><loc>{server.url(f'/item/1?token={TOKEN}')}</loc></url></urlset>"
        index = f"<sitemapindex><sitemap><loc>{other.url(f'/part1?signature={TOKEN}x')}</loc></sitemap></sitemapindex>"
        other.routes |= {"/index.xml": index, f"/part1?signature={TOKEN}x": gzip.compress(entries.encode())}
        server.routes["/robots.txt"] = f"Sitemap: {other.url('/index.xml')}"
        fetched = fetch(tmp_path, server.url())
    assert fetched.pages == ["/", "/item/1?token=REDACTED_LINK_TOKEN"]
    assert f"/item/1?token={TOKEN}" in server.requested


def test_a_killed_crawl_of_signed_links_is_finished_by_the_next(tmp_path):
    def answer(visit):
        if visit.path.startswith("/product/") and visit.query.get("signature") != f"{TOKEN}{visit.path[9:]}":
            return Reply(status=403)
        page = Shop(40).html(visit.path if "signature" in visit.query else visit.target)
        return page and re.sub(r'href="/product/(\d+)', rf"\g<0>?signature={TOKEN}\1", page)

    def has_queued_products():
        with suppress(sqlite3.Error), closing(sqlite3.connect(tmp_path / "harvest.db")) as database:
            return database.execute("select 1 from webharvest_pages where url like '%REDACTED%'").fetchone()

    with Server({"*": answer}) as server:
        command = (tmp_path, "webharvest", "crawl", server.url(), *FULL_SPEED)
        with start(*command, "-s", "DOWNLOAD_DELAY=0.3"):
            wait_until(has_queued_products)
        assert "Forbidden" not in run(*command).stderr
    rows = map(json.loads, run(tmp_path, "webharvest", "export").stdout.splitlines())
    assert len({row["_page"] for row in rows if "/product/" in row["_page"]}) == 40


def test_signatures_that_only_links_carry_are_sent_and_kept_nowhere_and_may_change(tmp_path):
    def sign(path):
        return f"{TOKEN}{day}{zlib.crc32(path.encode())}"

    def answer(visit):
        if visit.path.startswith("/product/") and visit.query.get("signature") != sign(visit.path):
            return Reply(status=403)
        if visit.headers["If-None-Match"]:
            return Reply(status=304)
        page = shop.html(visit.path if "signature" in visit.query else visit.target)
        signed = page and re.sub(r'href="(/product/[^"]*)', lambda m: f"{m[0]}?signature={sign(m[1])}", page)
        return page and Reply(signed, headers={"ETag": '"1"'})

    shop, exports = Shop(20), []
    with Server({"*": answer}) as server:
        for day in (1, 2):
            done = run(tmp_path, "webharvest", "crawl", server.url(), *FULL_SPEED)
            assert "Forbidden" not in done.stderr, day
            exports.append(run(tmp_path, "webharvest", "export").stdout)
    pages = [sorted(row["_page"] for row in map(json.loads, rows.splitlines())) for rows in exports]
    assert pages[0] == pages[1]
    assert sum("/product/" in page for page in set(pages[0])) == 20
    with closing(sqlite3.connect(tmp_path / "harvest.db")) as database:
        copies = [zstd.decompress(body) for (body,) in database.execute("select body from webharvest_copies")]
    assert TOKEN not in str([*copies, (tmp_path / "harvest.db").read_bytes()])


def test_a_variable_is_a_token_wherever_it_stands_and_stays_on_the_site(tmp_path):
    with Server({"*": html()}) as other, Server({f"/{TOKEN}/b": html()}) as server:
        server.routes[f"/{TOKEN}/"] = html(links=[f"/{TOKEN}/a", "/signed?access_token=hush-found"])
        server.routes[f"/{TOKEN}/a"] = redirect(f"/{TOKEN}/b")
        server.routes["/robots.txt"] = f"Sitemap: {other.url(f'/{TOKEN}/sitemap.xml')}"
        settings = {"LOG_LEVEL": "DEBUG", "WEBHARVEST_IGNORE_TRAPS": "no_reason"}
        fetched = fetch(tmp_path, server.url("/${FEED}/"), env={"FEED": TOKEN}, **settings)
        unset = fetch(tmp_path, server.url("/${FEED}/"))
    assert fetched.pages == ["/REDACTED_FEED/", "/REDACTED_FEED/b"]
    assert "hush" not in fetched.log + str(other.requested)
    assert (unset.status, "set 'FEED' in the environment" in unset.log) == (1, True)
