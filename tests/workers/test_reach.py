"""The focus and a search's ranks, when several workers share the run."""

import json
from contextlib import ExitStack

import pytest

from tests.cli.test_whole_records import SLIDING, SlidingForum
from tests.crawling.test_focus import Journal, title
from tests.crawling.test_search import Catalogue
from tests.support.commands import FULL_SPEED, project, run, start, wait_until
from tests.support.threads import remark


@pytest.fixture
def env(postgresql_url, redis_server):
    return {"WEBHARVEST_DB": postgresql_url, "WEBHARVEST_REDIS": redis_server.url}


def crawl_by_two(site, command, env):
    """Returns the rows. No page is answered until both are in the run."""
    with ExitStack() as stack:
        workers = []

        def robots(_):
            wait_until(lambda: len(workers) == 2 and all("ing run" in worker.log for worker in workers))

        site.routes["/robots.txt"] = robots
        workers += [stack.enter_context(start(*command, env=env)) for _ in range(2)]
        assert [worker.finish().returncode for worker in workers] == [0, 0]
    return list(map(json.loads, run(command[0], "webharvest", "export", env=env).stdout.splitlines()))


def test_workers_read_a_thread_again_whose_message_has_slid(tmp_path, env):
    with SlidingForum(tmp_path, SLIDING) as forum:
        forum.changed = [remark(0), *SLIDING]
        command = tmp_path, "webharvest", "crawl", "forum.toml", "-s", "LOG_LEVEL=INFO", *FULL_SPEED
        assert forum.is_stored_as(crawl_by_two(forum, command, env))


def test_workers_keep_to_the_records_and_find_a_section_that_only_one_record_links_to(tmp_path, env):
    with Journal(tmp_path, 60) as site:
        crawl_by_two(site, site.command("-s", "LOG_LEVEL=INFO"), env)
        assert len(site.requested) == len(set(site.requested)) > 60 * 4
        usual = site.answer
        site.routes["/post/33"] = lambda visit: usual(visit).replace("<footer>", '<footer><a href="/stories">More</a>')
        site.elsewhere["/stories"] = {77: "/post/77"}
        rows = crawl_by_two(site, site.command("-s", "LOG_LEVEL=INFO"), env)
    assert {row["title"] for row in rows} == set(map(title, [*range(60), 77]))
    assert len(site.requested) < 90


def test_untaught_workers_keep_to_the_records_once_they_have_found_them(tmp_path, env):
    (tmp_path / "hasty.py").write_text("from webharvest.crawling.focus import choice\nchoice.WHOLE_SITE = 60\n")
    settings = ("SPIDER_MODULES=hasty", "WEBHARVEST_LEARN_AFTER=60", "WEBHARVEST_IGNORE_TRAPS=repetition")
    with Journal(tmp_path, 100, satellites=[f"x{letter}" for letter in "abcdefgh"]) as site:
        project(tmp_path, site=f'start_urls = ["{site.url()}"]')
        command = (tmp_path, "scrapy", "crawl", "site", *FULL_SPEED, *(f"--set={each}" for each in settings))
        rows = crawl_by_two(site, command, env | {"PYTHONPATH": str(tmp_path)})
    assert {row["title"] for row in rows} == set(map(title, range(100)))
    assert len(site.requested) < 700  # of 930


def test_untaught_workers_crawl_a_small_site_whole(team, shop):
    shop.site = {}
    assert team.crawl(2) == [0, 0]
    assert set(shop.server.requested) >= set(shop.stock.paths())
    assert {n: row["price"] for n, row in team.rows("--table", "products").items()} == {
        n: row["price"] for n, row in shop.truth().items()
    }


@pytest.mark.parametrize("example", ["/find?q=lamp", "/ware/0"])
def test_a_rank_does_not_depend_on_which_worker_stores_the_row(tmp_path, env, example):
    keys = 'search = { url = "/find?q={query}", queries = ["lamp", "amber"] }'
    taught = f'[[examples]]\npage = "{example}"\nfields = {{ name = "Amber lamp", price = 10.5 }}'
    with Catalogue() as site:
        project(tmp_path, site=f'start_urls = ["{site.url()}"]\n{keys}\n{taught}')
        rows = crawl_by_two(site, (tmp_path, "scrapy", "crawl", "site", *FULL_SPEED), env)
    assert sorted((row["name"], row["queries"], row["ranks"]) for row in rows) == site.truth("lamp", "amber")
