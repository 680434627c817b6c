"""A recrawl in which the site answers 304 gives what a recrawl without would."""

from urllib.parse import quote

import pytest

from tests.support.commands import FULL_SPEED, project, run
from tests.support.server import Reply, Server, html

MOMENT = "Mon, 04 Mar 2024 10:00:00 GMT"


def unchanged(body, repeated=None, **headers):
    """A page that always says it is unchanged, and then sends only the `repeated` headers."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}

    def answer(visit):
        if visit.headers["If-Modified-Since"]:
            return Reply(b"", 304, repeated or {})
        return Reply(body, 200, {"Last-Modified": MOMENT} | headers)

    return answer


def crawl(folder, server, keys="", *arguments):
    """The headers of each page's request."""
    server.visits.clear()
    project(folder, site=f'start_urls = ["{server.url()}"]\n{keys}')
    run(folder, "scrapy", "crawl", "site", *FULL_SPEED, "-s", "WEBHARVEST_FOCUS=0", *arguments)
    return {visit.target: visit.headers for visit in server.visits if visit.target in server.requested}


def conditional(requests):
    return {target for target, headers in requests.items() if headers["If-Modified-Since"]}


def test_cookies_and_links_are_those_of_the_full_pages(tmp_path):
    query = "/list?k=" + quote("水壶", encoding="gbk")
    routes = {
        "/": unchanged(html("<p>Home", ["/again"]), Set_Cookie="currency=GBP"),
        "/again": unchanged(html("<p>Again", ["/fresh"]), Set_Cookie="currency=GBP"),
        "/fresh": unchanged(html("<p>Fresh", ["/gbk"]), {"Set-Cookie": "seen=1"}),
        "/gbk": unchanged(html("<p>商店", ["/list?k=水壶"]).encode("gbk"), Content_Type="text/html; charset=gbk"),
        query: html("<p>List"),
    }
    with Server(routes) as server:
        first, second = crawl(tmp_path, server), crawl(tmp_path, server)
    assert list(first) == list(second) == list(routes)
    assert conditional(second) == {"/again", "/fresh", "/gbk"}
    assert second["/gbk"]["Cookie"] == "currency=GBP; seen=1"


def test_a_copy_answers_only_a_like_request(tmp_path):
    routes = {"/plain": unchanged(html("<p>Plain")), "/any": unchanged(html("<p>Any"), Vary="*")}
    routes["/agent"] = unchanged(html("<p>Agent"), Vary="Accept-Encoding, User-Agent")
    with Server({"/": html(links=routes), **routes}) as server:
        crawl(tmp_path, server)
        assert conditional(crawl(tmp_path, server)) == {"/plain", "/agent"}
        assert conditional(crawl(tmp_path, server, "", "-s", "USER_AGENT=other")) == {"/plain"}


@pytest.mark.parametrize("keys", ['cookies = { currency = "%s" }', 'headers = { X-Currency = "%s" }'])
def test_a_change_to_the_site_file_is_a_new_request_without_any_vary(tmp_path, keys):
    with Server({"/": unchanged(html("<p>Home"))}) as server:
        asked = [conditional(crawl(tmp_path, server, keys % currency)) for currency in ("EUR", "EUR", "GBP")]
    assert asked == [set(), {"/"}, set()]


def test_scrapys_cache_is_given_whole_pages(tmp_path):
    cache = ("-s", "HTTPCACHE_ENABLED=1")
    with Server({"/": unchanged(html("<p>Home"))}) as server:
        crawl(tmp_path, server)
        assert not conditional(crawl(tmp_path, server, "", *cache))
        assert not crawl(tmp_path, server, "", *cache, "-s", "WEBHARVEST_DB=sqlite:///new.db")
