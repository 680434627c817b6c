"""Real crawls of a generated shop, in shuffled orders and with troubles mixed in, held against the shop's truth."""

import json
import random
import time
from dataclasses import replace
from decimal import Decimal

import pytest
import tomli_w

from tests.support.commands import FULL_SPEED, run
from tests.support.server import Reply, Server, redirect
from tests.support.teashop import SALES, SECOND_PRICES, STAND_INS, Tea, example, listing, product, redesigned

NUMBERS = range(1, 61)
TROUBLES = ("price", "sale", "second price", "redesign", "stand-in", "cut", "500", "302", "404", "unlisted")


def night(chance):
    """The routes, the numbers that the list shows, and the rows that the table must then hold."""
    teas = {n: Tea.numbered(n) for n in NUMBERS}
    pages, listed = {n: product(tea) for n, tea in teas.items()}, set(NUMBERS)
    sale, second = chance.choice(sorted(SALES)), chance.choice(sorted(SECOND_PRICES))
    for n, trouble in zip(chance.sample(NUMBERS, 30), TROUBLES * 3, strict=True):
        old, new = teas[n], replace(teas[n], price=teas[n].price - Decimal(chance.randrange(50, 400)) / 100)
        if trouble in ("price", "sale", "unlisted"):
            teas[n] = new
        pages[n] = {
            "sale": product(new, SALES[sale](old.price, new.price)),
            "second price": product(old, SECOND_PRICES[second](old.price)),
            "redesign": redesigned(old),
            "stand-in": chance.choice(sorted(STAND_INS.values())),
            "cut": pages[n][: pages[n].index("£") + 2],
            "500": Reply("Oops", 500),
            "302": redirect("/"),
            "404": Reply("Gone", 404),
        }.get(trouble, product(new))
        if trouble in ("unlisted", "404"):
            listed.remove(n)
        if trouble == "404":
            del teas[n]
    return pages, listed, sorted(tea.row for tea in teas.values())


def serve(server, pages, listed, order):
    def slowly(page, seconds):
        return lambda _: time.sleep(seconds) or page

    server.routes = {f"/tea/{n}": slowly(page, order.random() / 30) for n, page in pages.items()}
    server.routes["/"] = listing(order.sample(sorted(listed), len(listed)))


@pytest.mark.parametrize("seed", range(3))
def test_the_table_follows_the_truth_in_any_order(tmp_path, seed):
    pages, listed, truth = night(random.Random(seed))
    calm = {n: product(Tea.numbered(n)) for n in NUMBERS}
    for order in (random.Random(10 * seed), random.Random(10 * seed + 1)):
        database = ("--db", f"{order.random()}.db")
        with Server() as server:
            (tmp_path / "teas.toml").write_text(tomli_w.dumps({"start_urls": [server.url()], "examples": [example()]}))
            for state in ((calm, NUMBERS), (pages, listed)):
                serve(server, *state, order)
                run(tmp_path, "webharvest", "crawl", "teas.toml", *database, *FULL_SPEED, "-s", "RETRY_TIMES=0")
        lines = run(tmp_path, "webharvest", "export", *database).stdout.splitlines()
        rows = (json.loads(line, parse_float=Decimal) for line in lines)
        assert sorted((row["name"], row["price"], row["code"]) for row in rows) == truth
