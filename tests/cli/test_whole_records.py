"""A record that lies on several pages is one row wherever rows come out."""

import json
from itertools import cycle
from operator import itemgetter

import pytest

import webharvest
from tests.support.commands import FULL_SPEED, run
from tests.support.nights import Nights
from tests.support.server import Reply, Server, html, redirect
from tests.support.threads import THINGS, framed, goods, name, remark, sentence, story
from webharvest.store.database import Database

NUMBERS = range(len(THINGS))


def printed(folder, *arguments):
    return list(map(json.loads, run(folder, "webharvest", *arguments).stdout.splitlines()))


def crawled(folder, target, *options):
    """The rows of the feed, which must be those of the database."""
    done = run(
        folder,
        "webharvest",
        "crawl",
        target,
        "-s",
        'FEEDS={"feed.jl": {"format": "jl", "overwrite": true}}',
        *FULL_SPEED,
        *options,
    )
    fed = sorted(map(json.loads, (folder / "feed.jl").read_text().splitlines()), key=lambda row: row["_page"])
    assert fed == sorted(printed(folder, "export"), key=lambda row: row["_page"])
    assert f"gave {len(fed)} rows." in done.stderr
    return fed


def stories():
    pages = {}
    for n in NUMBERS:
        paths = [f"/{name(n).lower()}/" + f"{part}/" * (part > 1) for part in range(1, 2 + n % 3)]
        pager = (
            "<div class=page-links>" + "".join(f"<a href={path}>{k}</a> " for k, path in enumerate(paths, 1)) + "</div>"
        )
        pages |= {path: story(n, pager * (len(paths) > 1), part) for part, path in enumerate(paths, 1)}
    return pages


def assert_joined(rows):
    bodies = {
        f"On the {name(n)}": [sentence((n * 9 + part) * 9 + k, 40) for part in range(1, 2 + n % 3) for k in range(3)]
        for n in NUMBERS
    }
    assert sorted((row["title"], row["body"].split("\n\n")) for row in rows) == sorted(bodies.items())


def test_a_body_is_joined_in_a_feed(tmp_path):
    with Server(stories() | {"/": html(links=[f"/{name(n).lower()}/" for n in NUMBERS])}) as server:
        assert_joined(crawled(tmp_path, server.url()))


class SlidingForum(Server):
    """Threads of two pages. `changed` is what the first has after its first page has been fetched."""

    def __init__(self, folder, messages, search=""):
        index = html(links=[f"/t/{n}-on-it" for n in NUMBERS])
        super().__init__({"/": index, "/find?q=it": index, "*": self._page})
        self.threads = {n: [remark(10 * n + k) for k in range(5)] for n in NUMBERS} | {0: messages}
        self.changed = None
        shown = ", ".join('{{author = "{author}", text = "{text}"}}'.format(**each) for each in self.threads[1][:2])
        example = f'[[examples]]\npage = "/t/1-on-it"\nfields = {{title = "{name(1)}", messages = [{shown}]}}'
        (folder / "forum.toml").write_text(f'start_urls = ["{self.url()}"]\n{example}\n{search}')

    def _page(self, visit):
        if not visit.path.startswith("/t/"):
            return None
        n, is_first = int(visit.path[3:].partition("-")[0]), not visit.query
        said = self.threads[n][:3] if is_first else self.threads[n][3:]
        if n == 0 and is_first and self.changed:
            self.threads[0] = self.changed
        items = "".join("<li class=message><b>{author}</b><p>{text}</p></li>".format(**each) for each in said)
        return framed(name(n), f"<h1>{name(n)}</h1><ol>{items}</ol><a href=/t/{n}-on-it?page=2>2</a>")

    def is_stored_as(self, rows):
        stored = {row["title"]: [each["text"] for each in row["messages"]] for row in rows}
        return stored == {name(n): [each["text"] for each in said] for n, said in self.threads.items()}


THANKS = {"author": "Ann Lee", "text": "Thanks!"}
SLIDING = [remark(1), remark(2), THANKS, remark(3), remark(4)]
SEARCH = '[search]\nurl = "/find?q={query}"\nqueries = ["it"]'


@pytest.mark.parametrize("options", [(), ("-s", "WEBHARVEST_FOCUS=0")], ids=["focus", "no focus"])
def test_a_short_message_that_slides_to_the_next_page_in_mid_crawl_is_not_doubled(tmp_path, options):
    with SlidingForum(tmp_path, SLIDING) as forum:
        forum.changed = [remark(0), *SLIDING]
        assert forum.is_stored_as(crawled(tmp_path, "forum.toml", *options))
    assert len(forum.requested) == len(set(forum.requested)) + 2


def test_a_message_that_slides_back_in_mid_crawl_is_not_gone(tmp_path):
    with SlidingForum(tmp_path, SLIDING) as forum:
        crawled(tmp_path, "forum.toml")
        forum.changed = SLIDING[1:]
        assert forum.is_stored_as(crawled(tmp_path, "forum.toml"))
    changes = printed(tmp_path, "changes")
    assert [each["change"] for each in changes] == ["gone"]


def test_a_search_reads_all_pages_of_the_threads_that_it_finds(tmp_path):
    with SlidingForum(tmp_path, SLIDING, SEARCH) as forum:
        forum.changed = [remark(0), *SLIDING]
        rows = crawled(tmp_path, "forum.toml")
        assert forum.is_stored_as(rows)
        assert all(row["queries"] == ["it"] for row in rows)
        del forum.threads[2][1]
        assert forum.is_stored_as(crawled(tmp_path, "forum.toml"))
    assert "/" not in forum.requested


def test_a_search_joins_the_bodies_that_it_finds(tmp_path):
    hits = (f"<li><h2><a href=/{name(n).lower()}/>On the {name(n)}</a></h2><p>{sentence(500 + n)}" for n in NUMBERS)
    with Server(stories() | {"/find?q=it": html(f"<ul>{''.join(hits)}</ul>")}) as server:
        (tmp_path / "blog.toml").write_text(f'start_urls = ["{server.url()}"]\n{SEARCH}')
        assert_joined(crawled(tmp_path, "blog.toml"))


def test_twins_that_end_one_page_and_open_the_next_are_two(tmp_path):
    with SlidingForum(tmp_path, [remark(1), remark(2), THANKS, THANKS, remark(3)]) as forum:
        assert forum.is_stored_as(crawled(tmp_path, "forum.toml"))


@pytest.mark.parametrize("traps", [[], ["/in" * 8]], ids=["alone", "beside a trap"])
def test_a_feed_drops_a_deleted_message_but_keeps_those_of_a_page_that_failed(tmp_path, traps):
    def thread(n, numbers):
        said = ["<li class=message><b>{author}</b><p>{text}</p></li>".format(**remark(k)) for k in numbers]
        pager = f"<a href=/t/{n}-on-it>1</a> <a href=/t/{n}-on-it?page=2>2</a>"
        shown = (framed(name(n), f"<h1>{name(n)}</h1><ol>{''.join(part)}</ol>{pager}") for part in (said[:3], said[3:]))
        return dict(zip([f"/t/{n}-on-it", f"/t/{n}-on-it?page=2"], shown, strict=True))

    threads = {n: list(range(10 * n, 10 * n + 6)) for n in NUMBERS}
    pages = {path: page for n in NUMBERS for path, page in thread(n, threads[n]).items()}
    with Server(pages | {"/": html(links=[*(f"/t/{n}-on-it" for n in NUMBERS), *traps])}) as server:
        example = '{{ author = "{author}", text = "{text}" }}'.format(**remark(0))
        fields = f'fields = {{ title = "{name(0)}", messages = [{example}] }}'
        (tmp_path / "forum.toml").write_text(
            f'start_urls = ["{server.url()}"]\n[[examples]]\npage = "/t/0-on-it"\n{fields}'
        )
        crawled(tmp_path, "forum.toml")
        del threads[1][1]
        server.routes |= thread(1, threads[1]) | {"/t/2-on-it?page=2": Reply(status=500)}
        fed = {row["title"]: [each["text"] for each in row["messages"]] for row in crawled(tmp_path, "forum.toml")}
    assert fed == {name(n): [remark(k)["text"] for k in threads[n]] for n in NUMBERS}


def test_a_feed_has_a_record_once_whatever_other_addresses_it_has(tmp_path):
    pages = {}
    for n in NUMBERS:
        own, aliases = f"/{name(n).lower()}/", [f"/{name(n).lower()}/comment-page-1/", f"/?p={n + 100}"]
        page = story(n, "".join(f'<a href="{alias}">Link</a>' for alias in aliases))
        pages |= dict.fromkeys([own, *aliases], page.replace("<title>", f'<link rel="canonical" href="{own}"><title>'))
    with Server(pages | {"/": html(links=[f"/{name(n).lower()}/" for n in NUMBERS])}) as server:
        rows = crawled(tmp_path, server.url())
        assert [row["_page"] for row in rows] == sorted(server.url(f"/{name(n).lower()}/") for n in NUMBERS)


@pytest.mark.parametrize("saved_by", ["wget", "a browser"])
def test_a_body_is_joined_from_saved_pages(tmp_path, saved_by):
    for number, (path, page) in enumerate(stories().items()):
        file = (
            tmp_path
            / "saved"
            / (f"{path[1:]}index.html" if saved_by == "wget" else f"{'ab'[number % 2] * (1 + number)}.html")
        )
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"<!-- saved from url=(0030)https://site.example{path} -->" * (saved_by != "wget") + page)
    run(tmp_path, "webharvest", "learn", "saved", "--rules", "rules.toml")
    rows = printed(tmp_path, "extract", "saved", "--rules", "rules.toml")
    assert_joined(rows)
    assert all((tmp_path / "saved" / row["_page"]).is_file() for row in rows)


def test_a_body_is_joined_from_python():
    pages = {f"https://site.example{path}": page for path, page in stories().items()}
    assert_joined(webharvest.learn(pages).extract_all(pages))


def reviews(n):
    return [remark(10 * n + k, words=30) for k in range(n % 4 * 2)]


def slug(n):
    return f"{name(n).lower().replace(' ', '-')}-{n}"


SUBPAGES = (
    "{path}reviews/",
    "{path}?tab=reviews",
    "/all-reviews/{n}?ie=UTF8",
    "/reviews{path}",
    "/product_reviews.php?product={n}",
    "/review/list/id/{id}/",
)


HEADS = {
    "by name": "<h1>Reviews</h1><h2><a href={path}>{name}</a></h2>",
    "after words": "<h1>Reviews</h1><a href={path}>« Back to {name}</a>",
    "in other words": "<h1>Reviews of {name}</h1><a href={path}>Back to the product</a>",
    "not at all": "<h1>Reviews of {name}</h1>",
    "as the product": "<h1>{name}</h1><p class=price>£1.00</p>",
}
NAMELESS = "<h1>What our customers say</h1>"


def shop(subpage=SUBPAGES[0], head=HEADS["by name"], numbers=NUMBERS, with_subpage=NUMBERS):
    """A product shows the start of its last two reviews. All of them stand on its subpages, four to a page."""
    pages = {"/": html(links=[f"/{slug(n)}/" for n in numbers])}
    for n in numbers:
        path, found = f"/{slug(n)}/", reviews(n)
        more = subpage.format(path=path, n=n, id=500 + n)
        second = more + "?&"["?" in more] + "page=2"
        is_whole = n == 1 or n not in with_subpage
        teasers = (each if is_whole else each | {"text": each["text"][:90] + "…"} for each in found[:2])
        short = "".join(
            "<li class=review><b>{author}</b> <time>{date}</time><p>{text}</p>".format(**t) for t in teasers
        )
        link = f"<a href='{more}'>All reviews</a>" * (n in with_subpage)
        pages[path] = goods(n, f"<ul>{short}</ul>{link}" * bool(found))
        for start in range(0, len(found) * (n in with_subpage), 4):
            full = "".join(
                "<article class=review><p>{text}</p><p>By <strong>{author}</strong> on {date}</p></article>".format(
                    **each
                )
                for each in found[start : start + 4]
            )
            onward = f"<a rel=next href='{second}'>Next</a>" * (start + 4 < len(found))
            main = f"{head.format(path=path, name=name(n))}<section>{full}</section>{onward}"
            pages[second if start else more] = framed("Reviews" + f" of {name(n)}" * (head != NAMELESS), main)
    return pages


REVIEWS = ", ".join('{{ author = "{author}", date = {date}, text = "{text}" }}'.format(**each) for each in reviews(1))
EXAMPLE = f'[[examples]]\npage = "teapot-1/"\nfields = {{ name = "Teapot", price = 11.5, reviews = [{REVIEWS}] }}'


@pytest.mark.parametrize(("is_taught", "head"), [(True, HEADS["by name"]), (False, NAMELESS)])
def test_the_reviews_on_a_products_subpages_are_gathered_in_order(tmp_path, is_taught, head):
    wanted = {name(n): (n + 10.5, [each | {"date": str(each["date"])} for each in reviews(n)]) for n in NUMBERS}
    with Server(shop(head=head)) as server:
        (tmp_path / "shop.toml").write_text(f'start_urls = ["{server.url()}"]\n{EXAMPLE * is_taught}')
        for _ in range(2):
            rows = crawled(tmp_path, "shop.toml")
            assert ({row["name"]: (row["price"], row["reviews"]) for row in rows}, len(rows)) == (wanted, len(wanted))
        assert printed(tmp_path, "changes") == []

        added = "<article class=review><p>{text}</p><p>By <strong>{author}</strong> on {date}</p></article>"
        subpage = server.routes["/teapot-1/reviews/"]
        server.routes["/teapot-1/reviews/"] = subpage.replace("</section>", added.format(**remark(99)) + "</section>")
        rows = crawled(tmp_path, "shop.toml")
    assert [len(row["reviews"]) for row in rows if row["name"] == "Teapot"] == [3]


TEAPOT = {"page": "teapot-1/", "fields": {"name": "Teapot", "price": 11.5, "reviews": reviews(1)}}


@pytest.mark.parametrize("subpage", [*SUBPAGES[:3], SUBPAGES[-1], "/voices/{id}"])
def test_a_search_gathers_reviews_from_subpages_and_loses_none_that_it_does_not_reach(tmp_path, subpage):
    pages = shop(subpage)
    with Server(pages | {"/find?q=it": pages["/"]}) as server:
        for search in ["", SEARCH] if "voices" in subpage else [SEARCH]:
            (tmp_path / "shop.toml").write_text(f'start_urls = ["{server.url()}"]\n{EXAMPLE}\n{search}')
            run(tmp_path, "webharvest", "crawl", "shop.toml", *FULL_SPEED)
    stored = {row["name"]: [each["text"] for each in row["reviews"]] for row in printed(tmp_path, "export")}
    assert stored == {name(n): [each["text"] for each in reviews(n)] for n in NUMBERS}


def test_a_watched_product_loses_its_last_review(tmp_path):
    with Server(shop(with_subpage=())) as server:
        urls = json.dumps([server.url(), *(server.url(f"/{slug(n)}/") for n in NUMBERS)])
        (tmp_path / "shop.toml").write_text(f"start_urls = {urls}\nfollow = false\n{EXAMPLE}")
        crawled(tmp_path, "shop.toml")
        server.routes[f"/{slug(2)}/"] = goods(2)
        rows = crawled(tmp_path, "shop.toml")
    assert {row["name"]: len(row["reviews"]) for row in rows} == {
        name(n): len(reviews(n)[:2]) * (n != 2) for n in NUMBERS
    }


def assert_gathered(nights, numbers=NUMBERS, with_subpage=NUMBERS):
    rows = [(name, price, [each["text"] for each in found]) for name, price, found in nights.rows(*TEAPOT["fields"])]
    shown = {n: reviews(n)[: None if n in with_subpage else 2] for n in numbers}
    assert sorted(rows) == sorted((name(n), n + 10.5, [each["text"] for each in shown[n]]) for n in numbers)
    assert len(nights.rules.rules) == 2


@pytest.mark.parametrize(
    ("subpage", "head"),
    [*zip(SUBPAGES, cycle(reversed(HEADS.values()))), *((each, NAMELESS) for each in (*SUBPAGES, "/voices/{id}"))],
)
@pytest.mark.parametrize("is_taught", [True, False])
def test_a_subpage_may_lie_anywhere_and_name_its_record_in_any_way_or_none(subpage, head, is_taught):
    pages = list(shop(subpage, head).items())
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT] * is_taught)
        for order in (1, -1) if is_taught else (-1, 1):
            summary = nights.crawl(dict(pages[::order]))
            assert_gathered(nights)
        assert summary.change_count == 0


@pytest.mark.parametrize(
    ("subpage", "head", "is_taught", "comes_later"),
    [
        (SUBPAGES[0], "by name", True, False),
        (SUBPAGES[0], "in other words", False, True),
        (SUBPAGES[2], "not at all", True, True),
        (SUBPAGES[5], "after words", False, False),
    ],
)
def test_the_only_subpage_of_a_large_shop_is_found(subpage, head, is_taught, comes_later):
    numbers = range(120)
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT] * is_taught)
        for with_subpage in [(), [23]] if comes_later else [[23]]:
            nights.crawl(shop(subpage, HEADS[head], numbers, with_subpage))
        assert_gathered(nights, numbers, [23])


@pytest.mark.parametrize("head", [HEADS["not at all"], NAMELESS])
def test_a_subpage_with_no_link_back_is_joined_from_python(head):
    pages = {f"https://site.example{path}": page for path, page in shop(SUBPAGES[5], head).items()}
    rows = webharvest.learn(pages).extract_all(pages)
    assert sorted((row["name"], len(row["reviews"])) for row in rows) == sorted((name(n), n % 4 * 2) for n in NUMBERS)


@pytest.mark.parametrize("head", [HEADS["not at all"], NAMELESS])
def test_the_subpage_of_a_product_that_was_refused_gives_no_row_until_the_product_does(head):
    pages = shop(SUBPAGES[5], head)
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT])
        nights.crawl(pages | {f"/{slug(3)}/": 503})
        assert_gathered(nights, [n for n in NUMBERS if n != 3])
        nights.crawl(pages)
        assert_gathered(nights)


def test_a_subpage_that_names_no_record_may_lie_behind_a_redirect():
    pages = shop("/all-reviews/{n}", NAMELESS)
    for n in (2, 5):
        pages |= {
            f"/all-reviews/{n}-new": pages[f"/all-reviews/{n}"],
            f"/all-reviews/{n}": (301, f"/all-reviews/{n}-new"),
        }
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT])
        for _ in range(2):
            nights.crawl(pages)
            assert_gathered(nights)


@pytest.mark.parametrize(
    ("link", "is_taught", "is_gathered"),
    [
        ("</ul><a {}>More</a>", True, True),
        ("</ul><a {}>More</a>", False, True),
        ("</ul><hr><a {}>Older reviews</a>", True, True),
        ("</ul><hr><a {}>Seller</a>", True, False),
    ],
)
def test_a_subpage_that_shares_nothing_with_its_record_is_known_by_the_link(link, is_taught, is_gathered):
    pages, item = shop(with_subpage=()), "<li class=review><b>{author}</b> <time>{date}</time><p>{text}</p>"
    for n in (n for n in NUMBERS if reviews(n)):
        pages[f"/{slug(n)}/"] = pages[f"/{slug(n)}/"].replace("</ul>", link.format(f"href=/voices/{500 + n}"))
        further = "".join(item.format(**remark(500 + 3 * n + k)) for k in range(3))
        pages[f"/voices/{500 + n}"] = framed("Voices", f"{NAMELESS}<ol>{further}</ol>")
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT] * is_taught)
        nights.crawl(pages)
        counts = {price: len(found) for price, found in nights.rows("price", "reviews")}
    assert counts == {n + 10.5: bool(reviews(n)) * (2 + 3 * is_gathered) for n in NUMBERS}


def test_namesakes_each_get_the_reviews_that_they_link_to():
    pages = {path: page.replace(name(2), name(3)) for path, page in shop(SUBPAGES[5], HEADS["not at all"]).items()}
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT])
        nights.crawl(pages)
        counts = {price: len(found) for price, found in nights.rows("price", "reviews")}
    assert counts == {n + 10.5: len(reviews(n)) for n in NUMBERS}


def test_a_product_does_not_get_the_reviews_of_one_that_it_recommends():
    pages = shop(SUBPAGES[5], NAMELESS)
    other = f"<aside class=related><a href='{SUBPAGES[5].format(id=503)}'>Reviews</a></aside></main>"
    pages[f"/{slug(4)}/"] = pages[f"/{slug(4)}/"].replace("</main>", other)
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT])
        nights.crawl(pages | {f"/{slug(3)}/": 503})
        assert_gathered(nights, [n for n in NUMBERS if n != 3])


@pytest.mark.parametrize(("ids", "count"), [(("c71", "c75"), 4), (("c71", "c71"), 3), (("c5f0e", "c9a3b"), 3)])
def test_like_comments_that_open_two_pages_are_two_if_their_ids_are(ids, count):
    item = "<li class=comment id={id}><b class=author>{author}</b><p>{text}</p>"
    pages = {}
    for n in NUMBERS:
        for part, id_ in enumerate(ids):
            items = item.format(id=id_, **remark(9 * n)) + item.format(id=f"c{part}", **remark(9 * n + 1 + part))
            path = f"/post-{n}/comment-page-2/"
            pages[f"https://site.example{path if part else f'/post-{n}/'}"] = story(
                n, f"<ol id=comments>{items}</ol><a href={path}>More</a>"
            )
    rows = webharvest.learn(pages).extract_all(pages)
    assert [len(row["comments"]) for row in rows] == [count] * len(NUMBERS)


COINCIDENCES = {
    "titled by its first words": lambda review, _: {"title": " ".join(review["text"].split()[:6])},
    "titled by an excerpt": lambda review, _: {"title": " ".join(review["text"].split()[:6]) + "…"},
    "all titled alike": lambda *_: {"title": "Five stars"},
    "titled by the product": lambda _, product: {"title": product},
    "all anonymous": lambda *_: {"author": "Anonymous"},
    "long": lambda review, _: {"text": sentence(review["text"], 120)},
}


def gathered(reviews_of, item, box, is_taught=True):
    """The stored reviews by product, where its page shows three of them and its subpage all."""

    def listed(found):
        return f"<{box}>{''.join(item.format(**each) for each in found)}</{box}>"

    pages = {}
    for n in NUMBERS:
        path = f"/{slug(n)}/"
        pages[path] = goods(n, f"{listed(reviews_of(n)[:3])}<a href={path}reviews/>All reviews</a>")
        pages[f"{path}reviews/"] = framed(
            "Reviews", HEADS["by name"].format(path=path, name=name(n)) + listed(reviews_of(n))
        )
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT | {"fields": TEAPOT["fields"] | {"reviews": reviews_of(1)}}] * is_taught)
        nights.crawl(pages)
        return dict(nights.rows("name", "reviews"))


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("change", COINCIDENCES.values(), ids=COINCIDENCES)
def test_reviews_are_gathered_whole_however_alike_their_values_are(change, is_taught):
    def titled(n):
        return [{"title": sentence(str(each["date"]), 3), **each} | change(each, name(n)) for each in reviews(n)]

    item = "<article class=review><h3>{title}</h3><p>{text}</p><b>{author}</b> <time>{date}</time></article>"
    said = itemgetter("title", "text", "author")
    rows = {name: [*map(said, found)] for name, found in gathered(titled, item, "section", is_taught).items()}
    assert rows == {name(n): [*map(said, titled(n))] for n in NUMBERS}


def test_reviews_are_gathered_with_a_taught_field_that_no_plain_message_has():
    def placed(n):
        return [each | {"town": sentence(f"town {n} {k}", 2)[:-1]} for k, each in enumerate(reviews(n))]

    item = "<li class=review><b>{author}</b> <i class=town>{town}</i> <time>{date}</time><p>{text}</p>"
    said = itemgetter("town", "text")
    rows = {name: [*map(said, found)] for name, found in gathered(placed, item, "ul").items()}
    assert rows == {name(n): [*map(said, placed(n))] for n in NUMBERS}


def test_the_questions_on_a_subpage_are_no_reviews():
    pages = shop(with_subpage=())
    for n in NUMBERS:
        path, item = (
            f"/{slug(n)}/",
            "<div class=question><b class=author>{author}</b><time>{date}</time><p>{text}</div>",
        )
        pages[path] = pages[path].replace("</main>", f"<a href={path}questions/>Questions</a></main>")
        asked = "".join(item.format(**remark(500 + 3 * n + k)) for k in range(3))
        pages[f"{path}questions/"] = framed(name(n), HEADS["by name"].format(path=path, name=name(n)) + asked)
    with Database("sqlite://") as database:
        nights = Nights(database, [TEAPOT])
        nights.crawl(pages)
        assert sorted(len(found) for (found,) in nights.rows("reviews")) == [0] * 3 + [2] * 9


@pytest.mark.parametrize(
    "change",
    [
        {"<article class=review>": "<div class=opinion>", "</article>": "</div>", "strong>": "em>", "h2>": "h4>"},
        {"<li class=review><b>": "<li class=opinion><b class=by>", "<p class=price>": "<p>New!</p><p class=cost>"},
    ],
    ids=["the subpages", "the products' own"],
)
@pytest.mark.parametrize("head", [HEADS["by name"], NAMELESS], ids=["named", "nameless"])
def test_a_redesign_of_some_of_a_records_pages_is_repaired(change, head):
    pages, fields = shop(head=head), {"name": "Teapot", "price": 11.5, "reviews": reviews(1)}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "teapot-1/", "fields": fields}])
        nights.crawl(pages)
        rows, rules = nights.rows(*fields), nights.rules
        for old, new in change.items():
            pages = {path: page.replace(old, new) for path, page in pages.items()}
        for _ in range(2):
            assert (nights.crawl(pages).errors, nights.rows(*fields)) == ([], rows)
        assert nights.rules != rules


def test_comments_go_on_over_pages_that_repeat_their_post():
    def thread(n, part):
        first, reply, last = (
            "<li class=comment><div><b class=author>{author}</b><p>{text}</p></div>".format(
                **remark(9 * n + 3 * part + k)
            )
            for k in range(3)
        )
        pager = f"<a href=/post-{n}/comment-page-{3 - part}/>More</a>"
        pager = f"<div class=older-comments>{pager}</div>" if part > 1 else pager
        return story(n, f"<ol id=comments>{first}<ol>{reply}</ol></li>{last}</ol>{pager * (n % 3 == 0)}")

    pages = {f"https://site.example/post-{n}/": thread(n, 1) for n in NUMBERS}
    pages |= {f"https://site.example/post-{n}/comment-page-2/": thread(n, 2) for n in NUMBERS[::3]}
    taught = {name: remark(12)[name] for name in ("author", "text")}
    fields = {"title": "On the Teapot", "date": "2023-03-11", "comments": [taught]}
    extractor = webharvest.learn(pages, [{"page": "https://site.example/post-1/", "fields": fields}])
    rows = {row["title"]: row["comments"] for row in extractor.extract_all(pages)}
    assert [(each["text"], each.reply_to) for each in rows["On the Whisk"]] == [
        (remark(30 + k)["text"], [None, 0, None, None, 3, None][k]) for k in range(6)
    ]


def test_no_comment_is_lost_when_a_post_comes_to_open_on_its_last_page(tmp_path):
    def routes(opens_on):
        pages = {"/": html(links=[f"/post-{n}/" for n in NUMBERS])}
        for n in NUMBERS:
            parts = range(1, 2 if n % 6 == 1 else 4)
            paths = {part: f"/post-{n}/comment-page-{part}/" for part in parts if len(parts) > 1}
            pager = "".join(f"<a href={path}>{part}</a>" for part, path in paths.items())
            item = "<li class=comment><b class=author>{author}</b><p>{text}</p>"
            for part, path in (*paths.items(), (parts[opens_on], f"/post-{n}/")):
                items = "".join(item.format(**remark(9 * n + 3 * part + k)) for k in range(3))
                pages[path] = story(n, f"<ol id=comments>{items}</ol><nav>{pager}</nav>")
        return pages

    with Server(routes(0)) as server:
        (tmp_path / "blog.toml").write_text(f'start_urls = ["{server.url()}"]')
        before = {row["title"]: row["comments"] for row in crawled(tmp_path, "blog.toml") if "author" not in row}
        server.routes = routes(-1)
        assert {row["title"]: row["comments"] for row in crawled(tmp_path, "blog.toml")} == before
    assert len(before["On the Grater"]) == 9


def paged_blog(long):
    item = "<li class=comment><b class=author>{author}</b><p>{text}</p>"
    pages = {"/": html(links=[f"/2023/03/{slug(n)}/" for n in range(60)])}
    for n in range(60):
        last = 1 + (n in long)
        paths = {part: f"/2023/03/{slug(n)}/comment-page-{part}/" for part in range(1, last + 1)}
        pager = "".join(f"<a href={path}>{part}</a>" for part, path in paths.items() if part == 1 or n != 30)
        for part, path in (*paths.items(), (last, f"/2023/03/{slug(n)}/")):
            items = "".join(item.format(**remark(9 * n + 3 * part + k)) for k in range(3))
            pages[path] = story(n, f"<ol id=comments>{items}</ol><nav>{pager}</nav>")
    return pages


@pytest.mark.parametrize("fails", [False, True])
def test_no_comment_is_lost_when_a_post_outgrows_its_one_page(tmp_path, fails):
    with Server(paged_blog(long=range(50, 60))) as server:
        (tmp_path / "blog.toml").write_text(f'start_urls = ["{server.url()}"]')
        run(tmp_path, "webharvest", "crawl", "blog.toml", *FULL_SPEED)
        server.routes = paged_blog(long=[3, 30, *range(50, 60)])
        if fails:
            server.routes[f"/2023/03/{slug(3)}/comment-page-1/"] = Reply("Sorry", 500)
        run(tmp_path, "webharvest", "crawl", "blog.toml", *FULL_SPEED)
    assert sorted(len(row["comments"]) for row in printed(tmp_path, "export")) == [3] * 48 + [6] * 12


def test_a_deleted_comment_goes_although_the_crawl_has_gaps_elsewhere(tmp_path):
    with Server(paged_blog(long=range(50, 60))) as server:
        server.routes["/robots.txt"] = Reply(f"Sitemap: {server.url('/map.xml')}")
        server.routes["/map.xml"] = Reply("", 501)
        server.routes |= {f"/news?page={n}": html(links=[f"/news?page={n + 1}"]) for n in range(40)}
        (tmp_path / "blog.toml").write_text(f'start_urls = ["{server.url()}", "{server.url("/news?page=1")}"]')
        run(tmp_path, "webharvest", "crawl", "blog.toml", *FULL_SPEED)
        server.routes |= paged_blog(long=range(51, 60))
        del server.routes[f"/2023/03/{slug(50)}/comment-page-2/"]
        done = run(tmp_path, "webharvest", "crawl", "blog.toml", *FULL_SPEED, "-s", "WEBHARVEST_FOCUS=0")
    assert "further pages of a list that shows nothing new" in done.stderr
    assert sorted(len(row["comments"]) for row in printed(tmp_path, "export")) == [3] * 51 + [6] * 9


def test_a_records_further_page_is_asked_before_its_part_goes_and_is_read_when_it_returns(tmp_path):
    def comments(n):
        said = "<li class=comment><b class=author>{author}</b><p>{text}</p>"
        return f"<ol>{said.format(**remark(2 * n))}{said.format(**remark(2 * n + 1))}</ol>"

    def crawl(server, is_linked, is_there):
        firsts = {f"/{slug(n)}/": n for n in range(24)}
        server.routes = {"/": html(links=list(firsts))}
        for path, n in firsts.items():
            server.routes[path] = story(n, comments(n) + f"<a href={path}2/>2</a>" * is_linked)
            server.routes[f"{path}2/"] = story(n, comments(50 + n), 2) if is_there else redirect(path, 301)
        if is_linked:
            crawled(tmp_path, server.url())
        else:
            run(tmp_path, "webharvest", "crawl", server.url(), *FULL_SPEED)
        return {(len(row["body"].split("\n\n")), len(row["comments"])) for row in printed(tmp_path, "export")}

    with Server({}) as server:
        assert crawl(server, is_linked=True, is_there=True) == {(6, 4)}
        assert crawl(server, is_linked=False, is_there=True) == {(6, 4)}
        assert crawl(server, is_linked=False, is_there=False) == {(3, 2)}
        assert crawl(server, is_linked=True, is_there=True) == {(6, 4)}


def by_query(n, part):
    return f"/news/{100 + n}-on-it" + f"?page={part}" * (part > 1)


def paged_story(n, part, url=by_query, title="", lead="", end=""):
    page = story(n, "".join(f"<a href='{url(n, each)}'>{each}</a> " for each in range(1, 2 + n % 3)), part)
    return (
        page.replace("</h1>", f"{title}</h1>").replace("content>", f"content>{lead}").replace("</div>", f"{end}</div>")
    )


def bodies(pages):
    return sorted(row["body"].split("\n\n") for row in webharvest.learn(pages).extract_all(pages))


def paragraphs(n):
    return [sentence((n * 9 + part) * 9 + k, 40) for part in range(1, 2 + n % 3) for k in range(3)]


def parts():
    return [(n, part) for n in NUMBERS for part in range(1, 2 + n % 3)]


@pytest.mark.parametrize(
    "url",
    [
        lambda n, part: f"/news/on-it-{5100 + n}" + f"-{part}" * (part > 1) + ".html",
        lambda n, part: f"/node/{100 + n}" + f"?page=0%2C{part - 1}" * (part > 1),
    ],
    ids=["dash", "from zero"],
)
def test_a_body_is_joined_however_its_pages_are_numbered(url):
    pages = {f"https://site.example{url(n, part)}": paged_story(n, part, url) for n, part in parts()}
    assert bodies(pages) == sorted(map(paragraphs, NUMBERS))


def test_a_joined_body_has_its_lead_once_and_no_link_to_its_next_page():
    def page(n, part):
        onward = f"<p><a href='{by_query(n, part + 1)}'>Continued on page {part + 1} »</a></p>" * (part <= n % 3)
        return paged_story(n, part, title=f" ({part}/{1 + n % 3})", lead=f"<p>{sentence(-n - 1, 30)}</p>", end=onward)

    pages = {f"https://site.example{by_query(n, part)}": page(n, part) for n, part in parts()}
    assert bodies(pages) == sorted([sentence(-n - 1, 30), *paragraphs(n)] for n in NUMBERS)


def test_a_later_page_may_have_a_heading_of_its_own():
    def page(n, part):
        return paged_story(n, part).replace("On the", ["On the", "Looks of the", "Verdict on the"][part - 1])

    pages = {f"https://site.example{by_query(n, part)}": page(n, part) for n, part in parts()}
    for order in (pages, dict(reversed(pages.items()))):
        rows = webharvest.learn(order).extract_all(order)
        found = {row["title"]: row["body"].split("\n\n") for row in rows}
        assert found == {f"On the {name(n)}": paragraphs(n) for n in NUMBERS}


@pytest.mark.parametrize("ending", ["?page=all", "/all", "/full.html", "?view=all"])
def test_all_of_an_articles_pages_in_one_are_no_second_record(ending):
    pages = {f"https://site.example{by_query(n, part)}": paged_story(n, part) for n, part in parts()}
    for n in (n for n in NUMBERS if n % 3):
        rest = "".join(f"<p>{each}</p>" for each in paragraphs(n)[3:])
        pages[f"https://site.example{by_query(n, 1)}{ending}"] = paged_story(n, 1, end=rest)
    assert bodies(pages) == sorted(map(paragraphs, NUMBERS))
