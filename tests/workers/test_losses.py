"""Workers that die or leave, and servers that forget."""

import random

import pytest
import sqlalchemy as sa

from tests.support.commands import wait_until
from tests.support.server import Reply
from tests.support.workers import finish, kill

DIES_WHILE_LEARNING = """
import os, signal
from webharvest.run.trainer import Trainer

class Addon:
    def update_settings(self, settings):
        Trainer.learn = learn

def learn(*arguments, learn=Trainer.learn):
    try:
        os.mkdir("has-died")
    except FileExistsError:
        return learn(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
"""
DROPS_A_PAGE = """
from scrapy import signals
from scrapy.exceptions import IgnoreRequest

class Addon:
    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(drop, signals.request_scheduled)
        return cls()

def drop(request):
    if request.url.endswith("/product/25"):
        raise IgnoreRequest
"""


def with_addon(team, source):
    (team.shop.folder / "meddling.py").write_text(source)
    team.env["PYTHONPATH"] = str(team.shop.folder)
    return "-s", 'ADDONS={"webharvest.Addon": 500, "meddling.Addon": 600}'


def assert_whole(team):
    assert team.rows() == team.shop.truth()
    assert team.outcomes == ["complete"]


def test_one_of_three_workers_is_killed_with_requests_in_hand(team):
    with team.pause_at(f"/product/{random.Random(7).randrange(10, 30)}") as pause:
        with team.pause_at("/robots.txt"):
            team.start(3)
        kill(pause.caught())
    assert sorted(finish(team.workers)) == [-9, 0, 0]
    assert any("Queueing again" in worker.log for worker in team.workers)
    assert_whole(team)


def test_a_worker_is_killed_while_it_holds_the_learning_lock(team):
    assert sorted(team.crawl(3, *with_addon(team, DIES_WHILE_LEARNING))) == [-9, 0, 0]
    assert_whole(team)


def test_a_worker_is_killed_while_it_ends_the_run(team):
    statuses = team.crawl(2, *with_addon(team, DIES_WHILE_LEARNING), "-s", "WEBHARVEST_LEARN_AFTER=1000")
    assert sorted(statuses) == [-9, 0]
    assert_whole(team)


def test_a_worker_is_killed_while_it_fetches_the_sitemap(team, shop):
    shop.unlisted.add(25)
    shop.server.routes["/sitemap.xml"] = Reply(shop.server.url("/product/25"), headers={"Content-Type": "text/plain"})
    with team.pause_at("/sitemap.xml") as pause:
        team.start(2)
        kill(pause.caught())
    assert sorted(finish(team.workers)) == [-9, 0]
    assert_whole(team)


@pytest.mark.usefixtures("larger_shop")
def test_a_run_resumes_after_every_worker_is_killed_and_redis_is_flushed(team, shop, redis_server):
    done = "select url from webharvest_pages where state in ('held', 'done')"
    with team.pause_at("/product/100") as pause:
        team.start(2)
        pause.caught()
        finished = wait_until(lambda: team.column(done))
        kill(*team.workers)
    redis_server.call("FLUSHALL")
    shop.server.visits.clear()
    assert team.crawl(2) == [0, 0]
    assert_whole(team)
    assert not set(finished) & set(map(shop.server.url, shop.server.requested))


def test_a_crawl_outlasts_a_restart_of_redis(team, redis_server):
    with team.pause_at("/product/20") as pause:
        team.start(2)
        pause.caught()
        redis_server.stop()
        redis_server.start()
    assert finish(team.workers) == [0, 0]
    assert_whole(team)


def test_a_worker_whose_database_connections_are_cut_keeps_its_place(team, shop):
    others = "from pg_stat_activity where datname = current_database() and pid != pg_backend_pid()"
    with team.pause_at("/robots.txt") as pause:
        team.start(2)
        pause.caught()
        with team.database.read() as connection:
            connection.execute(sa.text(f"select pg_terminate_backend(pid) {others}"))
        # The other takes the first for dead and starts the run over, unless the cut has ended one of them.
        wait_until(lambda: len(shop.server.visits) > 1 or any(worker.poll() is not None for worker in team.workers))
    statuses = finish(team.workers)
    assert 0 in statuses
    assert_whole(team)


@pytest.mark.usefixtures("larger_shop")
def test_workers_leave_one_by_one_and_the_last_stores_the_held_rows(team, shop):
    slowly = ("-s", "DOWNLOAD_DELAY=0.2", "-s", "WEBHARVEST_LEARN_AFTER=1000")
    with team.pause_at("/robots.txt"):
        first, last = team.start(2, *slowly)
    wait_until(lambda: sum("/product/" in target for target in shop.server.requested) > 12)
    first.terminate()
    assert finish([first]) == [0]
    assert "Leaving run 1 to the other workers" in first.log
    assert team.outcomes == ["running"]
    last.terminate()
    assert finish([last]) == [0]
    assert team.outcomes == ["interrupted"]
    assert len(team.rows()) == sum("/product/" in target for target in set(shop.server.requested))


def test_a_limit_that_one_worker_reaches_leaves_no_gap(team):
    with team.pause_at("/robots.txt"):
        team.start(1, "-s", "CLOSESPIDER_PAGECOUNT=5")
        team.start(1)
    assert finish(team.workers) == [0, 0]
    assert_whole(team)


def test_a_page_that_never_finishes_ends_the_run_as_partial(team, shop):
    assert team.crawl(1, *with_addon(team, DROPS_A_PAGE)) == [0]
    assert team.rows() == shop.truth(but=[25])
    assert team.outcomes == ["partial"]


@pytest.mark.usefixtures("larger_shop")
def test_a_lone_run_that_resumes_knows_what_the_killed_one_left_out(team, shop):
    lone = ("-s", "WEBHARVEST_REDIS=", "-s", "WEBHARVEST_LEARN_AFTER=10")
    shop.server.routes["/"] = lambda _: shop.stock.html("/").replace("</main>", '<a href="/a/a/a/a/a/a">x</a></main>')
    with team.pause_at("/product/100"), shop.start(*lone, env=team.env):
        wait_until(lambda: team.sql("select 1 from webharvest_pages where url like '%/' and state != 'queued'"))
    shop.crawl(*lone, env=team.env)
    assert team.outcomes == ["partial"]
