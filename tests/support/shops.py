"""The sample shop on a loopback server, changed by a test between crawls, and a project that harvests it."""

import json
import re
import sqlite3
import zlib
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

import tomli_w

from tests.support.commands import FULL_SPEED, project, run, start
from tests.support.server import Reply, Server
from webharvest.demo import Shop

FIELDS = ("name", "price", "old_price", "sku", "material", "tags")


@dataclass(frozen=True)
class _Stock(Shop):
    changes: dict = field(default_factory=dict)

    def product(self, number):
        return replace(super().product(number), **self.changes.get(number, {}))


class LiveShop:
    def __init__(self, folder, server, products):
        self.folder, self.server = folder, server
        self.stock = _Stock(products)
        self.unlisted = set()
        self.withdrawn = set()
        """Unlisted too, and their pages answer 404."""
        self.restyle = lambda html: html
        self.statuses = []
        self.site = self.stock.teaching()
        server.routes["*"] = self.answer

    def change(self, number, **fields):
        self.stock.changes.setdefault(number, {}).update(fields)

    def answer(self, visit):
        html = self.stock.html(visit.target)
        if html is None or visit.target in ("/cart", *(f"/product/{number}" for number in self.withdrawn)):
            return None
        for number in self.unlisted | self.withdrawn:
            html = html.replace(f'href="/product/{number}"', "")
        html = self.restyle(html)
        etag = f'"{zlib.crc32(html.encode())}"'
        self.statuses.append(304 if visit.headers["If-None-Match"] == etag else 200)
        return Reply(html if self.statuses[-1] == 200 else "", self.statuses[-1], {"ETag": etag})

    def crawl(self, *arguments, check=True, env=None):
        return run(self._project(), "scrapy", "crawl", "shop", *FULL_SPEED, *arguments, check=check, env=env)

    def start(self, *arguments, env=None):
        return start(self._project(), "scrapy", "crawl", "shop", *FULL_SPEED, *arguments, env=env)

    def command(self, *arguments, check=True, env=None):
        return run(self._project(), "webharvest", *arguments, check=check, env=env)

    def rows(self, *arguments, env=None):
        """The exported rows, by the product's number."""
        return by_number(map(json.loads, self.command("export", *arguments, env=env).stdout.splitlines()))

    def truth(self, but=()):
        exact = json.loads(json.dumps(list(self.stock.records()), default=float))
        return {number: row for number, row in by_number(exact).items() if number not in but}

    def sql(self, query):
        with closing(sqlite3.connect(self.folder / "harvest.db")) as connection:
            return connection.execute(query).fetchall()

    @property
    def origins(self):
        """How each version of the rules came about."""
        return [origin for (origin,) in self.sql("select origin from webharvest_rules order by version")]

    @property
    def outcomes(self):
        return [outcome for (outcome,) in self.sql("select outcome from webharvest_runs order by id")]

    def _project(self):
        return project(self.folder, shop=tomli_w.dumps({"start_urls": [self.server.url()], **self.site}))


def by_number(rows):
    pairs = [(int(row["_page"].rpartition("/")[2]), {name: row.get(name) for name in FIELDS}) for row in rows]
    assert len(dict(pairs)) == len(pairs), "a product has two rows"
    return dict(pairs)


def renamed(html):
    """Every class under another name."""
    return re.sub(r'class="([^"]*)"', lambda match: f'class="v2-{match[1][::-1]}"', html)


def redesigned(html):
    """Other classes, other tags, and more wrappers."""
    for old, new in (("article", "section"), ("span", "b"), ("table", "dl"), ("th", "dt"), ("td", "dd"), ("tr", "div")):
        html = re.sub(rf"(</?){old}\b", rf"\1{new}", html)
    return renamed(re.sub("</?tbody>", "", html).replace("<main>", "<div><main>").replace("</main>", "</main></div>"))


@contextmanager
def live_shop(folder, products=48):
    with Server() as server:
        yield LiveShop(folder, server, products)
