import random
import sqlite3
import threading
from collections import Counter
from contextlib import closing

from tests.support.commands import FULL_SPEED, project, run, start, wait_until
from tests.support.shops import live_shop, redesigned


class Gate:
    """Holds the shop's answers back from its nth page on, so that a crawl is caught under way."""

    def __init__(self, shop, after):
        self._open, self._shop, self._after = threading.Event(), shop, len(shop.statuses) + after
        self._restyle, shop.restyle = shop.restyle, self

    def __call__(self, html):
        if self.is_reached:
            self._open.wait(120)
        return self._restyle(html)

    @property
    def is_reached(self):
        return len(self._shop.statuses) >= self._after

    def reached(self):
        wait_until(lambda: self.is_reached)

    def open(self):
        self._open.set()


def kill_after(shop, pages):
    gate = Gate(shop, after=pages)
    with shop.start() as crawl:
        wait_until(lambda: gate.is_reached or crawl.poll() is not None)
    gate.open()


def test_a_crawl_killed_again_and_again_ends_with_every_row(large_shop):
    moments = random.Random(5)
    for pages in (moments.randrange(1, 60), moments.randrange(100, 160), moments.randrange(60, 160)):
        kill_after(large_shop, pages)
    large_shop.crawl()
    assert large_shop.rows() == large_shop.truth()
    assert large_shop.outcomes == ["complete"]
    assert Counter(Counter(large_shop.server.requested).values()).most_common(1)[0][0] == 1


def test_a_recrawl_killed_amid_a_redesign_ends_with_every_row(middling_shop):
    middling_shop.crawl()
    middling_shop.restyle = redesigned
    middling_shop.withdrawn.add(11)
    for pages in (20, 75):
        kill_after(middling_shop, pages)
    middling_shop.crawl()
    assert middling_shop.rows() == middling_shop.truth(but=[11])


def test_a_locked_database_stops_the_crawl_and_the_next_run_completes_it(middling_shop):
    gate = Gate(middling_shop, after=70)
    with middling_shop.start("-s", "WEBHARVEST_DB_WAIT=1") as crawl:
        gate.reached()
        with closing(sqlite3.connect(middling_shop.folder / "harvest.db", timeout=60)) as other:
            other.execute("begin exclusive")
            gate.open()
            done = crawl.finish()
    assert done.returncode == 1
    assert "locked" in done.stderr
    assert "Traceback" not in done.stderr
    middling_shop.crawl()
    assert middling_shop.rows() == middling_shop.truth()


def test_a_crawl_that_loses_its_lock_in_a_restart_of_the_database_stops_and_resumes(
    middling_shop, postgresql_server, postgresql_url
):
    env = {"WEBHARVEST_DB": postgresql_url}
    gate = Gate(middling_shop, after=70)
    with middling_shop.start(env=env) as crawl:
        gate.reached()
        postgresql_server.stop()
        gate.open()
        try:
            wait_until(lambda: "Waiting up to" in crawl.log or crawl.poll() is not None)
        finally:
            postgresql_server.start()
        done = crawl.finish()
    assert "Traceback" not in done.stderr
    assert done.returncode == 1
    assert "was lost" in done.stderr or "cannot be reached" in done.stderr  # if the restart cut a query short
    middling_shop.crawl(env=env)
    assert middling_shop.rows(env=env) == middling_shop.truth()


def test_a_crawl_whose_lock_is_taken_from_it_stops(shop, postgresql_server, postgresql_url):
    gate = Gate(shop, after=10)
    with shop.start(env={"WEBHARVEST_DB": postgresql_url}) as crawl:
        gate.reached()
        postgresql_server.execute("SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory'")
        gate.open()
        done = crawl.finish()
    assert (done.returncode, "was lost" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_a_second_run_of_a_site_is_turned_away(shop):
    gate = Gate(shop, after=10)
    with shop.start() as first:
        gate.reached()
        second = shop.crawl(check=False)
        gate.open()
        assert first.finish().returncode == 0
    assert second.returncode == 1
    assert "Another run of shop" in second.stderr
    assert shop.outcomes == ["complete", "skipped"]
    assert shop.rows() == shop.truth()


def test_two_sites_share_one_file_and_one_table(tmp_path):
    with live_shop(tmp_path, 70) as one, live_shop(tmp_path, 60) as two:
        project(tmp_path, one=one.stock.site_file(one.server.url()), two=two.stock.site_file(two.server.url()))
        with start(tmp_path, "scrapy", "crawl", "one", *FULL_SPEED) as first:
            run(tmp_path, "scrapy", "crawl", "two", *FULL_SPEED)
            assert first.finish().returncode == 0
        assert one.rows("--site", "one") == one.truth()
        assert two.rows("--site", "two") == two.truth()
