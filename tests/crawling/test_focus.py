"""The focus: few requests, no record lost, and a crawl for what is new."""

import json
import random
import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.commands import FULL_SPEED, project, run, start, wait_until
from tests.support.server import Reply, Server
from tests.support.threads import sentence
from webharvest.crawling.focus.cover import cover

WORDS = "amber birch cedar delta ember fjord grove heath inlet juniper kelp larch maple nettle olive pine".split()
EXTRAS = ("about", "contact", "privacy", "terms", "press", "jobs", "help", "outlet")


def title(n):
    return " ".join(WORDS[n // 16**power % 16] for power in range(3)).capitalize()


class Journal(Server):
    """Posts with tags, and pages about each post that hold none of it."""

    def __init__(self, folder, posts, satellites=("history", "links", "share")):
        super().__init__({"*": self.answer})
        self.folder, self.satellites, self.index, self.menu = folder, satellites, "/", list(EXTRAS)
        self.posts = {n: f"/post/{n}" for n in range(posts)}
        self.elsewhere, self.edited, self.pager = {}, set(), "page"

    def page(self, body):
        menu = "".join(f'<a href="/{name}">{name}</a>' for name in self.menu)
        return f'<!doctype html><html><body><nav><a href="/">Home</a>{menu}</nav><main>{body}</main></body></html>'

    def listing(self, posts, path, number=1):
        shown = sorted(posts.items(), reverse=True)[10 * number - 10 : 10 * number]
        entries = "".join(f'<li><a href="{url}">Read</a></li>' for _, url in shown)
        older = f'<a href="{path}?{self.pager}={number + 1}">Older</a>' if 10 * number < len(posts) else ""
        return self.page(f"<ul>{entries}</ul>{older}")

    def answer(self, visit):
        path, number = visit.path, int(visit.query.get(self.pager, 1))
        if path == self.index:
            return self.listing(self.posts, path, number)
        if path in self.elsewhere:
            return self.listing(self.elsewhere[path], path, number)
        if path.startswith("/tag/"):
            return self.listing({n: url for n, url in self.posts.items() if WORDS[n % 12] == path[5:]}, path, number)
        if found := re.fullmatch(r"/(?:post|extra/story)/(\d+)", path):
            n = int(found[1])
            tools = "".join(f'<a href="/post/{n}/{name}">{name}</a>' for name in self.satellites)
            author = "Bo Edit" if n in self.edited else f"Ann {WORDS[n % 5].title()}"
            post = f'<h1>{title(n)}</h1><p class="by">{author}</p><a href="/tag/{WORDS[n % 12]}">Tag</a>'
            post += f"<time>2023-03-{10 + n % 19}</time><p>{sentence(n, 60)}</p>"
            return self.page(f"<article>{post}</article><footer>{tools}</footer>")
        return None if "." in path else self.page("<table><tr><td>Nothing to read</td></tr></table>")

    def command(self, *arguments):
        example = f'[[examples]]\npage = "post/1"\nfields = {{ title = "{title(1)}", author = "Ann Birch" }}'
        project(self.folder, site=f'start_urls = ["{self.url()}"]\n{example}')
        self.visits.clear()
        return self.folder, "webharvest", "crawl", "site", *FULL_SPEED, *arguments

    def crawl(self, *arguments):
        """Returns the number of requests, once the table is seen to be right."""
        self.said = run(*self.command(*arguments)).stderr
        rows = map(json.loads, run(self.folder, "webharvest", "export").stdout.splitlines())
        self.authors = {row["title"]: row["author"] for row in rows}
        assert self.authors.keys() == {title(n) for posts in (self.posts, *self.elsewhere.values()) for n in posts}
        return len(self.visits)


def test_a_large_site_takes_few_requests_from_its_first_crawl_on(tmp_path):
    with Journal(tmp_path, 500) as site:
        assert site.crawl() < 1.5 * 500
        assert site.crawl() < 1.2 * 500
        assert {f"/post/{n}" for n in range(500)} <= set(site.requested)


def test_an_untaught_crawl_keeps_to_the_records_once_it_has_found_them(tmp_path):
    with Journal(tmp_path, 600) as site:
        run(tmp_path, "webharvest", "crawl", site.url(), *FULL_SPEED, "-s", "WEBHARVEST_LEARN_AFTER=500")
    rows = map(json.loads, run(tmp_path, "webharvest", "export").stdout.splitlines())
    assert {row["title"] for row in rows} == set(map(title, range(600)))
    assert len(site.requested) < 2.2 * 600  # of 4.2 pages a post


def test_under_a_depth_limit_the_focus_loses_no_record_that_a_short_way_leads_to(tmp_path):
    def posts():
        run(*site.command("-s", "DEPTH_LIMIT=4"))
        return {int(found[1]) for path in site.requested if (found := re.fullmatch(r"/post/(\d+)", path))}

    with Journal(tmp_path, 80) as site:
        site.routes |= {f"/tag/{word}": site.page("") for word in WORDS}
        site.routes["/help"] = site.page('<a href="/?page=4">Older posts</a>')  # set aside, and a shorter way
        assert posts() == {1, *range(30, 80)}
        first = len(site.requested)
        assert posts() == {1, *range(30, 80)}
        assert len(site.requested) < min(70, first / 2)


def test_the_rest_is_explored_in_turn_and_later_records_are_found(tmp_path):
    with Journal(tmp_path, 60) as site:
        whole = site.crawl()
        assert whole == 60 * 4 + 6 + 12 + len(EXTRAS) + 2
        site.posts[60] = "/post/60"
        site.menu.append("stories")
        site.elsewhere["/stories"] = {n: f"/extra/story/{n}" for n in range(100, 125)}
        assert site.crawl() <= 86 + 50  # the stories have extra pages, and are not yet known as records
        explored = set()
        for _ in range(4):
            assert site.crawl() <= 86 + 7 + 3 + 2 + 4
            explored |= set(site.requested)
        assert {f"/{name}" for name in EXTRAS} <= explored
        assert site.crawl("-s", "WEBHARVEST_FOCUS=0") > whole
    run(tmp_path, "webharvest", "report")
    assert all(f"<code>{shape}</code>" in (tmp_path / "report.html").read_text() for shape in ("/post/{n}", "/stories"))


def test_the_lists_are_learned_again_when_the_site_changes(tmp_path):
    with Journal(tmp_path, 40, satellites=()) as site:
        site.crawl()
        site.index, site.posts[40] = "/press", "/post/40"
        site.crawl()
        site.posts[41] = "/post/41"
        assert site.crawl() < 55


def test_a_list_that_failed_in_the_first_crawl_is_asked_again(tmp_path):
    with Journal(tmp_path, 30) as site:
        site.routes["/terms"] = Reply(status=500)
        site.crawl()
        del site.routes["/terms"]
        site.elsewhere["/terms"] = {77: "/post/77"}
        site.crawl()


def test_links_that_robots_txt_forbids_do_not_use_up_the_search(tmp_path):
    with Journal(tmp_path, 30, satellites=[f"x{letter}" for letter in "abcdefghijklmnopqrstuvwx"]) as site:
        site.routes["/robots.txt"] = "User-agent: *\nDisallow: /post/*/x"
        site.menu = [f"help/{n}" for n in range(60)]
        site.elsewhere["/help/59"] = {77: "/post/77"}
        site.crawl()


def test_a_resumed_crawl_has_not_forgotten_what_it_set_aside(tmp_path):
    with Journal(tmp_path, 30, satellites=()) as site:
        site.elsewhere["/outlet"] = {77: "/post/77"}
        with start(*site.command("-s", "DOWNLOAD_DELAY=0.15")):
            wait_until(lambda: len(site.requested) > 20)
        site.crawl()
        assert "/" not in site.requested


@pytest.mark.parametrize("has_sitemap", [False, True])
def test_a_crawl_for_what_is_new_fetches_little_and_marks_nothing_gone(tmp_path, has_sitemap):
    def sitemap(_):
        dates = {n: datetime.now(UTC) - timedelta(days=0 if n in site.edited else 9) for n in site.posts}
        entries = (f"<url><loc>/post/{n}</loc><lastmod>{date.isoformat()}</lastmod></url>" for n, date in dates.items())
        return f"<urlset>{''.join(entries)}</urlset>"

    with Journal(tmp_path, 100, satellites=()) as site:
        site.routes |= {"/sitemap.xml": sitemap} if has_sitemap else {}
        site.crawl("--new")
        assert "Nothing is new" not in site.said
        site.posts |= {n: f"/post/{n}" for n in range(100, 112)}
        site.edited.add(7)
        assert site.crawl("--new") <= 12 + 7
        assert (site.authors[title(7)] == "Bo Edit") == has_sitemap
        site.edited.clear()
        assert site.crawl("--new") == 4
        assert "Nothing is new" in site.said


def test_a_crawl_for_what_is_new_follows_a_pager_whose_addresses_name_no_page(tmp_path):
    with Journal(tmp_path, 60, satellites=()) as site:
        site.pager = "leaf"
        site.crawl()
        site.posts |= {n: f"/post/{n}" for n in range(60, 72)}
        site.crawl("--new")
        assert "/?leaf=4" not in site.requested


@pytest.mark.parametrize("pager", ["?page={page}", "?before={last}"])
def test_a_crawl_for_what_is_new_reads_a_list_with_no_links_as_far_as_it_has_new_rows(tmp_path, pager):
    numbers = list(range(80))

    def listing(visit):
        rest = [n for n in reversed(numbers) if n < int(visit.query.get("before", 999))]
        page = int(visit.query.get("page", 1))
        shown, more = rest[10 * page - 10 : 10 * page], rest[10 * page :]
        rows = "".join(f"<tr><td>{title(n)}<td>${n + 5}.50" for n in shown)
        older = f'<a href="{pager.format(page=page + 1, last=shown[-1])}">Next</a>' * bool(more)
        return f"<title>Tenders</title><table><tr><th>Name<th>Price</tr>{rows}</table>{older}"

    with Server({"/": listing}) as site:
        run(tmp_path, "webharvest", "crawl", site.url(), *FULL_SPEED)
        numbers += range(80, 105)
        site.visits.clear()
        run(tmp_path, "webharvest", "crawl", site.url(), "--new", *FULL_SPEED)
    rows = map(json.loads, run(tmp_path, "webharvest", "export").stdout.splitlines())
    assert sorted(row["name"] for row in rows) == sorted(map(title, numbers))
    assert len([visit for visit in site.visits if visit.path == "/"]) == 4


@pytest.mark.parametrize("seed", range(20))
def test_a_cover_leaves_out_no_record_that_only_lists_lead_to_and_has_no_spare_list(seed):
    chance = random.Random(seed)
    listed = {f"/{n}": set(chance.sample(range(60), chance.randint(0, 25))) for n in range(12)}
    spare, costs = set(chance.sample(range(60), 20)), {name: chance.randint(1, 6) for name in listed}
    chosen = cover(listed, spare, costs.__getitem__)
    assert set().union(*listed.values()) - spare <= set().union(*(listed[name] for name in chosen))
    assert all(listed[name] - set().union(*(listed[other] for other in chosen if other != name)) for name in chosen)
