"""The manual's recipe, word for word, but for the shops' addresses."""

import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.commands import FULL_SPEED, run
from tests.support.server import Server

RECIPE = (Path(__file__).parents[2] / "docs/changes.md").read_text("utf-8").partition("## Recipe")[2]
GOODS = ["kettle", "teapot", "toaster", "whisk", "ladle", "grater"]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", RECIPE, re.M | re.S)


def shop(path, product, prices):
    def page(body):
        return f'<!doctype html><html lang="en-GB"><title>Shop</title><main>{body}</main></html>'

    facts = [
        {"n": n, "good": good, "ean": 5012345000005 + 10 * n, "price": prices[n - 1]} for n, good in enumerate(GOODS, 1)
    ]
    pages = {path.format(**each): page(product.format(**each, Good=each["good"].title())) for each in facts}
    return pages | {"/": page("".join(f'<a href="{path}">See</a>' for path in pages))}


def south(prices):
    return shop("/p/{n}", '<h2>{Good}, blue</h2><b class="now">£{price:.2f}</b><dl><dt>EAN<dd>{ean}</dl>', prices)


def test_two_shops_are_watched_and_compared(tmp_path, webhook):
    product = '<h1>Blue {good}</h1><p class="price">£{price:.2f}</p><p>Barcode: <span>{ean}</span></p>'
    with Server(shop("/items/{good}", product, [24, 30, 45, 6, 7, 8])) as first, Server() as second:

        def here(text):
            return text.replace("https://north.example", first.origin).replace("https://south.example", second.origin)

        for text in blocks("toml"):
            (tmp_path / text.split()[1]).write_text(here(text), encoding="utf-8")
        for prices in ([22.5, 31, 44, 6, 7, 8], [18, 30, 44, 6, 7, 8]):
            second.routes = south(prices)
            for line in blocks("sh")[0].splitlines():
                run(tmp_path, *shlex.split(line), *FULL_SPEED)

    assert ["\n\n".join(message) + "\n" for message in webhook.take()] == list(map(here, blocks("text")))
    with closing(sqlite3.connect(tmp_path / "harvest.db")) as database:
        compared = database.execute(blocks("sql")[0]).fetchall()
    assert (compared[:2], len(compared)) == ([("Blue kettle", 24, 18), ("Blue toaster", 45, 44)], 6)
