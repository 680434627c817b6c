import json

import pytest

import webharvest
from tests.support.commands import FULL_SPEED, project, run
from tests.support.server import Reply, Server, html
from webharvest.crawling.navigation.apis import batch_of, next_page
from webharvest.document.page import Page
from webharvest.errors import PageRefused

NAMES = "Amber Birch Cedar Delta Ember Flint Grove".split()
BOOKS = [
    {
        "id": 100 + n,
        "title": f"{NAMES[n % 7]} {NAMES[n // 7]} tales",
        "price": 5.125 + n,
        "author": {"id": n % 3, "name": NAMES[n * 3 % 7]},
        "tags": NAMES[: 1 + n % 3],
        "link": f"/book/{n}",
    }
    for n in range(25)
]


def by_page(query):
    page = int(query.get("page", 1))
    return page, BOOKS[10 * page - 10 : 10 * page]


def by_offset(query, name):
    offset = int(query.get(name, "0").lstrip("c"))
    return offset, BOOKS[offset : offset + 10]


def linked(query):
    page, books = by_page(query)
    return {"results": books, "next": f"?page={page + 1}" if page < 3 else None}


def hal(query):
    page, books = by_page(query)
    return {"_embedded": {"books": books}, "_links": {"next": {"href": f"/api?page={page + 1}"}} if page < 3 else {}}


def numbered(query):
    page, books = by_page(query)
    return {"data": books, "meta": {"current_page": page, "last_page": 3}}


def skipping(query):
    offset, books = by_offset(query, "skip")
    return {"books": books, "total": 25, "skip": offset, "limit": len(books)}


def cursored(query):
    offset, books = by_offset(query, "cursor")
    return {"items": books, "next_cursor": f"c{offset + 10}" if offset < 20 else None}


def tokened(query):
    offset, books = by_offset(query, "pageToken")
    return {"items": books} | ({"nextPageToken": f"c{offset + 10}"} if offset < 20 else {})


def relayed(query):
    offset, books = by_offset(query, "after")
    return {
        "data": {"books": {"nodes": books, "pageInfo": {"endCursor": f"c{offset + 10}", "hasNextPage": offset < 20}}}
    }


@pytest.mark.parametrize(
    ("api", "start"),
    [
        *((api, "") for api in (linked, hal, numbered, skipping, cursored, tokened, relayed)),
        (lambda query: by_page(query)[1], "?page=1"),
        (lambda query: by_offset(query, "offset")[1], "?offset=0&limit=50"),
        (lambda query: {"books": by_page(query)[1], "total": 25}, "?page=1"),
    ],
)
def test_each_kind_of_paging_asks_for_every_page_and_no_more(api, start):
    assert [batch.size for batch in walk(api, start)] == [10, 10, 5]


def test_an_api_that_ignores_its_page_number_is_not_asked_for_ever():
    assert len(walk(lambda query: BOOKS[:10], "?page=1")) == 2
    assert len(walk(lambda query: BOOKS[:10], "")) == 1


def walk(api, start):
    url, batches = f"/api{start}", [None]
    while url and len(batches) < 10:
        data = api(dict(pair.split("=") for pair in url.partition("?")[2].split("&") if pair))
        url = next_page(url, data, batches[-1])
        batches.append(batch_of(data))
    return batches[1:]


def test_json_past_the_limit_is_refused():
    for depth in (300, 100_000):
        with pytest.raises(PageRefused, match="nested too deeply"):
            Page("p", "[" * depth + "]" * depth)


def test_an_api_is_crawled_by_its_paging_alone(tmp_path, monkeypatch):
    def answer(visit):
        query = dict(pair.split("=") for pair in visit.target.partition("?")[2].split("&") if pair)
        return Reply(json.dumps(cursored(query)), headers={"Content-Type": "application/json"})

    sitemap = "<urlset><url><loc>/book/1</loc></url></urlset>"
    with Server({"/api": answer, "/sitemap.xml": sitemap, "*": html("A book")}) as server:
        fields = 'title = "Birch Amber tales", price = 6.125, author = "Delta", tags = ["Amber", "Birch"]'
        site = f'start_urls = ["{server.url("/api")}"]\n[[examples]]\npage = "/api"\nfields = {{ {fields} }}\n'
        project(tmp_path, library=site)
        run(tmp_path, "scrapy", "crawl", "library", *FULL_SPEED)
        assert server.requested == ["/api", "/api?cursor=c10", "/api?cursor=c20"]
        monkeypatch.setitem(BOOKS[12], "price", 1.5)
        run(tmp_path, "scrapy", "crawl", "library", *FULL_SPEED)
    rows = map(json.loads, run(tmp_path, "webharvest", "export").stdout.splitlines())
    got = sorted((row["title"], row["price"], row["author"], row["tags"]) for row in rows)
    assert got == sorted((book["title"], book["price"], book["author"]["name"], book["tags"]) for book in BOOKS)


def as_json(books, following):
    return Reply(json.dumps({"books": books, "next": following}), headers={"Content-Type": "application/json"})


def as_list(books, following):
    items = "".join("<li class=book><h2>{title}</h2><span class=price>${price:.2f}</span>".format(**b) for b in books)
    return f"<title>Books</title><ul>{items}</ul>" + f"<a rel=next href='{following}'>Next</a>" * bool(following)


@pytest.mark.parametrize("shown", [as_json, as_list])
def test_a_cursor_of_an_earlier_run_is_asked_but_not_followed(tmp_path, shown):
    books = list(BOOKS)

    def answer(visit):
        rest = [book for book in books if book["id"] > int(visit.target.partition("=")[2] or 0)]
        return shown(rest[:5], f"/api?after={rest[4]['id']}" if rest[5:] else None)

    with Server({"/api": answer}) as server:
        run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED)
        before = len(server.requested)
        del books[7], books[1]
        run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED)
        assert len(server.requested) - before < 2 * before


def test_rows_that_are_arrays_get_the_names_of_their_columns():
    grid = {"rows": [[book["title"], book["price"]] for book in BOOKS], "columns": ["title", "listPrice"]}
    answer = json.dumps(grid | {"facets": [{"name": "year", "url": "?by=year"}, {"name": "shelf", "url": "?by=shelf"}]})
    rows = webharvest.learn({"https://a.example/books.json": answer}).extract(answer)
    assert [(row["title"], row["list_price"]) for row in rows] == [(book["title"], book["price"]) for book in BOOKS]
    assert rows[0]["_table"] == "books"


def test_with_no_example_each_key_is_a_column_and_each_array_of_objects_a_child():
    books = [
        book | {"editions": [{"year": 1990 + book["id"] % 9, "isBound": True}], "_links": {"self": "/x"}}
        for book in BOOKS
    ]
    pages = {
        f"https://a.example/api?page={n}": json.dumps({"books": books[10 * n :][:10], "total": 25}) for n in range(3)
    }
    [row] = webharvest.learn(pages).extract(json.dumps({"books": books[1:2], "total": 1}))
    assert row["_table"] == "books"
    assert (row["title"], row["price"], row["author_name"], row["tags"]) == (
        "Birch Amber tales",
        6.125,
        "Delta",
        NAMES[:2],
    )
    assert row["editions"] == [{"year": 1992, "is_bound": "true"}]
    assert not any("self" in name for name in row)


@pytest.mark.parametrize(
    ("kind", "spelled"),
    [
        ("text/plain", json.dumps),
        ("application/json", lambda books: ")]}',\n" + json.dumps(books)),
        ("application/javascript", lambda books: f"/**/ page.show({json.dumps(books)});\n"),
        ("application/x-ndjson", lambda books: "".join(f"{json.dumps(book)}\n" for book in books)),
    ],
    ids=["plain", "guarded", "jsonp", "lines"],
)
def test_an_api_is_read_however_it_spells_its_json(tmp_path, kind, spelled):
    with Server({"/api": Reply(spelled(BOOKS), headers={"Content-Type": kind})}) as server:
        run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED)
    assert exported_titles(tmp_path) == sorted(book["title"] for book in BOOKS)


def exported_titles(folder):
    return sorted(json.loads(line)["title"] for line in run(folder, "webharvest", "export").stdout.splitlines())


def test_a_start_url_that_is_only_text_is_called_that(tmp_path):
    with Server({"/api": Reply("Hello", headers={"Content-Type": "text/plain"})}) as server:
        done = run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED, check=False)
    assert done.returncode == 1
    assert "/api: It is no HTML page." in done.stderr


def test_an_error_that_comes_with_status_200_costs_no_row(tmp_path):
    with Server({"/api": as_json(BOOKS[:15], "/api?page=2"), "/api?page=2": as_json(BOOKS[15:], None)}) as server:
        run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED)
        server.routes["/api?page=2"] = Reply(
            '{"error": "Slow down", "books": []}', headers={"Content-Type": "text/json"}
        )
        for _ in range(2):
            done = run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED, check=False)
            assert "error page" in done.stderr
    assert exported_titles(tmp_path) == sorted(book["title"] for book in BOOKS)


@pytest.mark.parametrize("key", ["{id}", "{title}"])
@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("wrap", [dict, lambda books: {"ok": True, "books": books}], ids=["bare", "wrapped"])
def test_records_may_be_filed_under_their_ids(key, is_taught, wrap):
    url, answer = "https://a.example/api", json.dumps(wrap({key.format(**book): book for book in BOOKS}))
    examples = [{"page": url, "fields": {name: BOOKS[1][name] for name in ("title", "price")}}] * is_taught
    rows = webharvest.learn({url: answer}, examples).extract(answer)
    assert [(row["title"], row["price"]) for row in rows] == [(book["title"], book["price"]) for book in BOOKS]


def ticking(visit):
    return [{"kind": "book", **book, "asked_at": visit.time} for book in BOOKS]


SILENT = {
    "paged": lambda visit: by_page(visit.query)[1],
    "by offset": lambda visit: BOOKS[int(visit.query.get("offset", 0)) :][:10],
    "by skip, and strict": lambda visit: (
        None if visit.query.keys() - {"skip"} else BOOKS[int(visit.query.get("skip", 0)) :][:10]
    ),
    "whole": lambda visit: BOOKS,
    "whole and ever changing": ticking,
    "strict": lambda visit: None if visit.query else BOOKS,
}


@pytest.mark.parametrize("kind", SILENT)
def test_an_api_that_says_nothing_of_paging_is_asked_for_a_second_page(tmp_path, kind):
    def answer(visit):
        found = SILENT[kind](visit)
        return Reply(json.dumps({"books": found}), 400 if found is None else 200, {"Content-Type": "application/json"})

    with Server({"/api": answer}) as server:
        for _ in range(2):
            done = run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED)
            assert "not read" not in done.stderr
            assert "missed" not in done.stderr
    assert exported_titles(tmp_path) == sorted(book["title"] for book in BOOKS)
    pages, wrong_guesses = {"paged": (3, 0), "by offset": (3, 1), "by skip, and strict": (3, 2)}.get(kind, (1, 3))
    assert len(server.requested) <= 2 * (pages + wrong_guesses)


@pytest.mark.parametrize("takes_pages", [True, False])
def test_a_list_in_a_pages_state_is_paged_or_said_to_go_on(tmp_path, takes_pages):
    def shell(visit):
        page, books = by_page(visit.query if takes_pages else {})
        state = {"page": "/", "props": {"pageProps": {"books": books, "pagination": {"page": page, "totalPages": 3}}}}
        return html(f"<div id=__next></div><script id=__NEXT_DATA__ type=application/json>{json.dumps(state)}</script>")

    with Server({"/": shell}) as server:
        for _ in range(2):
            done = run(tmp_path, "webharvest", "crawl", server.url(), *FULL_SPEED)
            assert ("goes on" in done.stderr) != takes_pages
    assert exported_titles(tmp_path) == sorted(book["title"] for book in BOOKS[: None if takes_pages else 10])


@pytest.mark.parametrize("parameter", ["page", "offset", "beginning"])
@pytest.mark.parametrize("told", [{"meta": {"total_count": 25}}, {"has_more": True}], ids=["total", "has_more"])
def test_an_api_that_tells_of_more_is_paged_or_said_to_go_on(tmp_path, parameter, told):
    def answer(visit):
        asked = {name: value for name, value in visit.query.items() if name == parameter}
        books = (by_page(asked) if parameter == "page" else by_offset(asked, parameter))[1]
        return Reply(json.dumps(told | {"items": books}), headers={"Content-Type": "application/json"})

    is_guessed = parameter != "beginning"
    with Server({"/api": answer}) as server:
        for _ in range(2):
            done = run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED)
            assert ("goes on" in done.stderr) != is_guessed
    assert exported_titles(tmp_path) == sorted(book["title"] for book in BOOKS[: None if is_guessed else 10])


def browsable(data):
    shown = f"<h1>Books</h1><pre><b>HTTP 200 OK</b>\n<b>Content-Type:</b> application/json\n\n{json.dumps(data)}</pre>"
    return Reply(html(shown), headers={"Content-Type": "text/html", "Allow": "GET, HEAD"})


def as_xml(data):
    return Reply(f"<Books count='{len(data['results'])}'/>", headers={"Content-Type": "application/xml"})


@pytest.mark.parametrize("for_browsers", [browsable, as_xml])
def test_an_api_that_sends_json_only_when_asked_is_asked(tmp_path, for_browsers):
    def answer(visit):
        if "json" in visit.headers["Accept"]:
            return Reply(json.dumps(linked(visit.query)), headers={"Content-Type": "application/json"})
        return for_browsers(linked(visit.query))

    with Server({"/api": answer}) as server:
        run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED)
        assert server.requested == ["/api", "/api", "/api?page=2", "/api?page=3"]
        assert (
            "0 new, 0 changed, 0 gone" in run(tmp_path, "webharvest", "crawl", server.url("/api"), *FULL_SPEED).stderr
        )
    assert exported_titles(tmp_path) == sorted(book["title"] for book in BOOKS)


def test_a_page_that_quotes_an_apis_answer_is_not_asked_for_json(tmp_path):
    with Server({"/": browsable(BOOKS[0]).body}) as server:
        run(tmp_path, "webharvest", "crawl", server.url(), *FULL_SPEED, check=False)
        assert server.requested == ["/"]
