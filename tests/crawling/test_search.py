"""[search]: each query's results, as one row a record."""

import json
from urllib.parse import parse_qsl, quote

import pytest

from tests.support.commands import FULL_SPEED, project, run
from tests.support.fetching import fetch
from tests.support.server import Reply, Server

NAMES = [f"{a} {b}" for a in ("Amber", "Birch", "Cedar", "Delta", "Ember") for b in ("lamp", "rug", "jug", "vase")]
FORM = """<nav><form action="/join" method="post"><input name="address"><button>Join</button></form></nav>
<form action="/find" method="%s"><input type="hidden" name="state" value="s">
<input name="q"><button>Search</button></form>"""


def page(body):
    return f'<!doctype html><html><body><nav><a href="/about">About</a></nav><main>{body}</main></body></html>'


class Catalogue(Server):
    def __init__(self, method="get"):
        super().__init__({"/": page(FORM % method), "/find": self.results, "*": self.ware})
        self.method, self.names = method, list(NAMES)

    def found(self, query):
        return [name for name in self.names if query in name.lower()]

    def results(self, visit):
        sent = dict(parse_qsl(visit.body.decode())) if self.method == "post" else visit.query
        query, number = sent["q"], int(sent.get("page", 1))
        found = self.found(query)
        entries = "".join(
            f'<li class="hit"><h2><a href="/ware/{n}">{NAMES[n]}</a></h2><b class="price">£{10 + n}.50</b></li>'
            for n in map(NAMES.index, found[3 * number - 3 : 3 * number])
        )
        pager = f'<a href="/find?q={query}&page={number + 1}">Next</a>'
        if self.method == "post":
            hidden = f'<input type="hidden" name="q" value="{query}">'
            pager = f'<form method="post">{hidden}<button name="page" value="{number + 1}">Next</button></form>'
        return page(f"<h1>Results</h1><ul>{entries}</ul>{pager if 3 * number < len(found) else ''}")

    def ware(self, visit):
        if not visit.path.startswith("/ware/"):
            return None
        n = int(visit.path.removeprefix("/ware/"))
        return page(f'<h1>{NAMES[n]}</h1><p class="cost">£{10 + n}.50</p><a href="/ware/19">Another</a>')

    def truth(self, *queries):
        ranks = {}
        for query in sorted(queries):
            for rank, name in enumerate(self.found(query), 1):
                ranks.setdefault(name, []).append(f"{query}: {rank}")
        return sorted((name, [each.partition(":")[0] for each in said], said) for name, said in ranks.items())


def harvest(folder, site, url, example, *arguments):
    keys = f'search = {{ url = "{url}", queries = ["lamp", "amber", "nothing"] }}'
    taught = f'[[examples]]\npage = "{example}"\nfields = {{ name = "Amber lamp", price = 10.5 }}'
    project(folder, site=f'start_urls = ["{site.url()}"]\n{keys}\n{taught}')
    run(folder, "scrapy", "crawl", "site", *FULL_SPEED, *arguments)
    rows = map(json.loads, run(folder, "webharvest", "export").stdout.splitlines())
    return sorted((row["name"], row["queries"], row["ranks"]) for row in rows)


@pytest.mark.parametrize(
    ("method", "url", "example"),
    [("get", "/find?q={query}", "/find?q=lamp"), ("get", "/", "/ware/0"), ("post", "/", "/#query=lamp")],
)
def test_a_record_is_one_row_with_each_query_and_its_rank(tmp_path, method, url, example):
    with Catalogue(method) as site:
        assert harvest(tmp_path, site, url, example) == site.truth("lamp", "amber")
    assert not {"/join", "/about", "/ware/19"} & set(site.requested)


def test_a_later_search_renews_its_ranks_and_keeps_the_others(tmp_path):
    with Catalogue() as site:
        harvest(tmp_path, site, "/find?q={query}", "/ware/0")
        site.names.insert(0, site.names.pop(site.names.index("Ember lamp")))
        assert harvest(tmp_path, site, "/find?q={query}", "/ware/0", "-a", "query=lamp") == site.truth("lamp", "amber")


def test_pages_bounds_each_query_and_a_page_of_results_is_no_record(tmp_path):
    with Catalogue() as site:
        rows = harvest(tmp_path, site, "/find?q={query}", "/ware/0", "-a", "query=lamp", "-a", "pages=1")
    assert rows == site.truth("lamp")[:3]


def test_a_query_is_sent_in_the_encoding_of_the_form(tmp_path):
    (tmp_path / "words.txt").write_text("\ufeff水壶\r\n\r\n", encoding="utf-8")
    form = Reply(page(FORM % "get").encode("gbk"), headers={"Content-Type": "text/html; charset=gbk"})
    with Server({"/": form, "/find": page("<p>Nothing")}) as server:
        fetched = fetch(tmp_path, server.url(), 'search = { url = "/", queries_file = "../../words.txt" }')
    assert fetched.pages == [f"/find?state=s&q={quote('水壶', encoding='gbk')}"]


@pytest.mark.parametrize(
    ("keys", "cause"), [('queries = "lamp"', "it has no search form"), ("queries = []", "search.queries: name a query")]
)
def test_a_search_that_cannot_be_made_says_why(tmp_path, keys, cause):
    with Server({"/": page(FORM.partition("\n")[0])}) as server:
        fetched = fetch(tmp_path, server.url(), f'[search]\nurl = "/"\n{keys}')
    assert (fetched.status, cause in fetched.log, "Traceback" in fetched.log) == (1, True, False)
    assert not any(visit.body for visit in server.visits)


@pytest.mark.parametrize("paging", ["next", "number", "header"])
def test_an_api_is_searched_through_its_pages(tmp_path, paging):
    catalogue = Catalogue()

    def answer(visit):
        query, number = visit.query["q"], int(visit.query.get("page", 1))
        found = [{"name": name, "price": 10.5 + NAMES.index(name)} for name in catalogue.found(query)]
        following = f"/api?q={query}&page={number + 1}" if 2 * number < len(found) else None
        said = {"next": {"next": following}, "number": {"page": number, "total": len(found)}, "header": {}}[paging]
        told = {"Link": f'<{following}>; rel="next"'} if following and paging == "header" else {}
        body = json.dumps({"results": found[2 * number - 2 : 2 * number], **said})
        return Reply(body, headers={"Content-Type": "application/json", **told})

    catalogue.routes["/api"] = answer
    with catalogue:
        assert harvest(tmp_path, catalogue, "/api?q={query}", "/api?q=lamp") == catalogue.truth("lamp", "amber")
