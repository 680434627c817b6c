"""Workers that crawl the live shop together, and a way to catch them at a chosen page."""

import re
import threading
from contextlib import ExitStack

import sqlalchemy as sa

from tests.support.commands import TIMEOUT, wait_until
from webharvest.store.database import Database


class Workers(ExitStack):
    """Kills its workers at the end of the block. Each sends its number as its user agent."""

    def __init__(self, shop, database_url, redis_url):
        super().__init__()
        self.shop, self.workers = shop, []
        self.env = {"WEBHARVEST_DB": database_url, "WEBHARVEST_REDIS": redis_url}
        self.database = self.enter_context(Database(database_url))

    def start(self, count=1, *arguments):
        """Returns when all are in the run, unless they have exited."""
        started = []
        for number in range(len(self.workers), len(self.workers) + count):
            options = ("-s", f"USER_AGENT={number}", "-s", "CONCURRENT_REQUESTS=4", "-s", "WEBHARVEST_LEARN_AFTER=15")
            started.append(self.enter_context(self.shop.start(*options, *arguments, env=self.env)))
        self.workers += started
        wait_until(lambda: all(re.search(r"ing run \d", worker.log) or worker.poll() is not None for worker in started))
        return started

    def crawl(self, count, *arguments):
        """A whole run, in which all the workers have a part."""
        with self.pause_at("/robots.txt"):
            workers = self.start(count, *arguments)
        return finish(workers)

    def pause_at(self, target):
        return Pause(self, target)

    def rows(self, *arguments):
        return self.shop.rows(*arguments, env=self.env)

    def sql(self, query):
        with self.database.read() as connection:
            return [tuple(row) for row in connection.execute(sa.text(query))]

    def column(self, query):
        return [value for (value,) in self.sql(query)]

    @property
    def outcomes(self):
        return self.column("select outcome from webharvest_runs order by id")

    @property
    def origins(self):
        return self.column("select origin from webharvest_rules order by version")


class Pause:
    """Holds back the answer to one URL until the end of the block, which keeps the run from ending."""

    def __init__(self, team, target):
        self._team, self._target, self._over, self._visits = team, target, threading.Event(), []

    def __enter__(self):
        routes = self._team.shop.server.routes
        self._route = routes.get(self._target, routes["*"])
        routes[self._target] = self._answer
        return self

    def __exit__(self, *_):
        self._team.shop.server.routes[self._target] = self._route
        self._over.set()

    def caught(self):
        """The worker that has asked for the URL."""
        return self._team.workers[int(wait_until(lambda: self._visits)[0].headers["User-Agent"])]

    def _answer(self, visit):
        self._visits.append(visit)
        self._over.wait(TIMEOUT)
        return self._route(visit) if callable(self._route) else self._route


def finish(workers):
    """The exit status of each."""
    results = [worker.finish() for worker in workers]
    for result in results:
        assert "Traceback" not in result.stderr, result.stderr
        assert "DeprecationWarning" not in result.stderr, result.stderr
    return [result.returncode for result in results]


def kill(*workers):
    for worker in workers:
        worker.kill()
        worker.wait()
