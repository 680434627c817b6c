"""What a crawl fetches: links, redirects, sitemaps, watch lists and examples, within the site's scope."""

import gzip

import pytest

from tests.support.fetching import fetch
from tests.support.server import Reply, Server, html, redirect


def sitemap(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def test_links_of_every_kind_are_fetched_once_and_only_on_the_site(tmp_path):
    with Server({"*": html()}) as other, Server({"*": html()}) as server:
        links = ["a", "/a#top", " /a ", server.url("/a"), "/q?x=1&y=2", "/q?y=2&x=1", "/based", "/中 文", "/gbk"]
        links += [other.url("/port"), "file://127.0.0.1/etc/hostname", "mailto:a@b.example", "javascript:go()"]
        server.routes |= {
            "/": html('<link rel="next" href="/page/2"><iframe src="/framed"></iframe><area href="/area">', links),
            "/based": '<base href="/deep/er/"><a href="../up">up</a>',
            "/gbk": Reply('<meta charset="gbk"><a href="/s?k=中">中</a>'.encode("gbk")),
            "/page/2": '<meta http-equiv="refresh" content="300; url=/later"><p>To be read first',
        }
        fetched = fetch(tmp_path, server.url())
    wanted = ["/", "/a", "/q?x=1&y=2", "/based", "/deep/up", "/%E4%B8%AD%20%E6%96%87", "/gbk", "/s?k=%D6%D0"]
    assert fetched.pages == sorted(server.requested) == sorted([*wanted, "/page/2", "/later", "/framed", "/area"])
    assert not other.visits
    assert (fetched.status, fetched.complete, fetched.counts("left_out")) == (0, True, {"other_host": 1})


def test_each_redirect_ends_in_a_page_a_move_or_a_failure(tmp_path):
    with Server({"*": html()}) as other, Server({"*": html()}) as server:
        server.routes |= {
            "/old": redirect("/new", 301),
            "/alias": redirect("/"),
            "/one": redirect("/shared"),
            "/two": redirect("/shared"),
            "/stub": '<meta http-equiv="refresh" content="0; url=/refreshed">',
            "/ticker": '<meta http-equiv="refresh" content="1; url=/ticker">',
            "/away": redirect(other.url()),
            "/hidden": redirect("/private"),
            "/ping": redirect("/pong"),
            "/pong": redirect("/ping"),
            "/gate": lambda visit: html() if visit.headers["Cookie"] else redirect("/stamp"),
            "/stamp": Reply(status=302, headers={"Location": "/gate", "Set-Cookie": "seen=1; Path=/gate"}),
        }
        server.routes["/"] = html(links=[path for path in server.routes if path not in ("*", "/stamp")])
        fetched = fetch(tmp_path, server.url(), 'deny = ["private"]')
    assert fetched.pages == ["/", "/gate", "/new", "/refreshed", "/shared", "/ticker"]
    assert sorted(fetched.failed.values()) == ["redirect_denied", "redirect_loop", "redirect_off_site"]
    assert fetched.moved["/alias"] == "/"
    assert list(fetched.moved.values()).count("/shared") == 1
    assert (server.requested.count("/"), other.visits) == (1, [])


def test_a_start_url_may_move_to_www(tmp_path):
    """The server is the proxy for these hosts, so they need not exist."""
    with Server() as proxy:
        proxy.routes |= {
            "http://shop.test/": redirect("http://www.shop.test/", 301),
            "http://www.shop.test/": html(links=["/a", "http://shop.test/b", "http://blog.shop.test/"]),
            "http://www.shop.test/a": html(),
            "http://www.shop.test/b": html(),
        }
        fetched = fetch(tmp_path, "http://shop.test", env={"http_proxy": proxy.url()})
    assert sorted(fetched.urls) == [f"http://www.shop.test/{path}" for path in ("", "a", "b")]
    assert not any("blog" in target for target in proxy.requested)


def test_examples_come_first_whatever_allow_and_deny_say(tmp_path):
    keys = """
        allow = ["/books/"]
        deny = ["draft"]
        [[examples]]
        page = "draft/1"
        fields = { title = "x" }
    """
    with Server({"/": html(links=["/books/1", "/books/draft", "/about"]), "*": html()}) as server:
        fetched = fetch(tmp_path, server.url(), keys, CONCURRENT_REQUESTS=1)
    assert server.requested == ["/draft/1", "/", "/books/1"]
    assert fetched.counts("left_out") == {"denied": 2}


def test_a_watch_list_is_fetched_and_nothing_else(tmp_path):
    with Server({"/gone": Reply(status=404), "*": html(links=["/other"])}) as server:
        (tmp_path / "watch.txt").write_text(f"# prices\n{server.url('/a')}\n/b\n/gone\n")
        fetched = fetch(tmp_path, server.url("/a"), 'follow = false\nurls_file = "../../watch.txt"')
    assert sorted(visit.target for visit in server.visits) == ["/a", "/b", "/gone", "/robots.txt"]
    assert (fetched.status, fetched.failed, fetched.complete) == (0, {"/gone": "http_404"}, False)


def test_sitemaps_are_read_in_every_form(tmp_path):
    with Server({"*": html()}) as server:
        url = server.url
        server.routes |= {
            "/robots.txt": f"Sitemap: {url('/index.xml')}\nsitemap: /list.txt\n",
            "/index.xml": sitemap(url("/zipped.xml.gz"), url("/index.xml"), root="sitemapindex", entry="sitemap"),
            "/zipped.xml.gz": Reply(gzip.compress(sitemap(url("/zipped"), url("/cart/add")).encode())),
            "/list.txt": f"{url('/listed')}\n",
            "/sitemap.xml": sitemap(url("/usual"), url("/"), "http://elsewhere.test/"),
        }
        fetched = fetch(tmp_path, server.url())
    assert fetched.pages == ["/", "/listed", "/usual", "/zipped"]
    assert [visit.target for visit in server.visits].count("/robots.txt") == 1
    assert fetched.complete


def test_a_sitemap_may_be_a_feed_and_may_lie_on_another_host(tmp_path):
    with Server() as cdn, Server({"*": html()}) as server:
        url = server.url
        atom = f'<entry><link rel="edit" href="/edit"/><link href="{url("/atom")}"/></entry>'
        cdn.routes |= {
            "/maps/index.xml": sitemap("part.xml", root="sitemapindex", entry="sitemap"),
            "/maps/part.xml": sitemap(url("/part"), cdn.url("/foreign")),
            "/moved.xml": sitemap(url("/moved")),
        }
        server.routes |= {
            "/robots.txt": f"Sitemap: /rss\nSitemap: /feed\nSitemap: {cdn.url('/maps/index.xml')}",
            "/rss": f"<rss><channel><link>/channel</link><item><link>{url('/item')}</link></item></channel></rss>",
            "/feed": f'<feed xmlns="http://www.w3.org/2005/Atom">{atom}</feed>',
            "/sitemap.xml": redirect(cdn.url("/moved.xml"), 301),
        }
        fetched = fetch(tmp_path, server.url(), 'cookies = { member = "yes" }')
    assert (fetched.pages, fetched.complete) == (["/", "/atom", "/item", "/moved", "/part"], True)
    assert sorted(cdn.requested) == sorted(cdn.routes)
    assert not any(visit.headers["Cookie"] for visit in cdn.visits)


@pytest.mark.parametrize(
    "routes",
    [
        {"/sitemap.xml": Reply(status=500)},
        {"/sitemap.xml": sitemap("/a", "/b")[:-30]},
        {"/robots.txt": "Sitemap: /missing.xml"},
    ],
)
def test_an_unread_sitemap_leaves_the_crawl_incomplete(tmp_path, routes):
    with Server({"/": html(), "/a": html(), "/b": html()} | routes) as server:
        fetched = fetch(tmp_path, server.url())
    assert (fetched.status, fetched.complete, fetched.counts("failed")) == (0, False, {"sitemap": 1})


@pytest.mark.parametrize(("setting", "cause"), [("DEPTH_LIMIT", "depth_limit"), ("WEBHARVEST_MAX_PAGES", "max_pages")])
def test_a_limit_is_reported_with_its_setting(tmp_path, setting, cause):
    with Server({f"/{n}": html(links=[f"/{n + 1}"]) for n in range(9)}) as server:
        fetched = fetch(tmp_path, server.url("/0"), **{setting: 3})
    assert len(fetched.pages) == {"DEPTH_LIMIT": 4, "WEBHARVEST_MAX_PAGES": 3}[setting]
    assert (fetched.counts("left_out"), fetched.complete) == ({cause: 1}, False)
    assert f"Raise {setting}" in fetched.log
