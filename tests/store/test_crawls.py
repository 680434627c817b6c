"""What real crawls make of sites that show one record on several pages."""

import json

from tests.support.commands import FULL_SPEED, run
from tests.support.server import Server

GOODS = ["Kettle", "Grinder", "Skillet", "Wok", "Cleaver", "Apron", "Mixer", "Scale", "Griddle", "Tin", "Rack", "Pot"]
SHELVES = {"Kitchen": GOODS[:9], "Gifts": GOODS[6:], "Offers": GOODS[::3]}
SITE = """
[[examples]]
page = "/products/grinder"
table = "products"
fields = { name = "Acme Grinder", sku = "A-101" }

[[examples]]
page = "/collections/kitchen"
table = "products"
fields = { name = "Acme Kettle", price = "£20.00", categories = ["All Kitchen"] }

[[examples]]
page = "/collections/kitchen"
table = "products"
fields = { name = "Acme Wok", price = "£23.00", categories = ["All Kitchen"] }
"""


def page(body):
    nav = "".join(f'<a href="/collections/{shelf.lower()}">See</a>' for shelf in SHELVES)
    return f'<!doctype html><html lang="en-GB"><title>Shop</title><nav>{nav}</nav><main>{body}</main></html>'


def routes():
    pages = {"/": page("")}
    for shelf, goods in SHELVES.items():
        cards = ""
        for good in goods:
            number, path = GOODS.index(good), f"/products/{good.lower()}"
            link = f"/collections/{shelf.lower()}{path}"
            cards += f'<li class="card"><a href="{link}">Acme {good}</a> <b class="price">£{20 + number}.00</b></li>'
            pages[link] = pages[path] = page(
                f"<article><h1>Acme {good}</h1><p>SKU: <i>A-{100 + number}</i></p></article>"
            )
        pages[f"/collections/{shelf.lower()}"] = page(f'<h2 class="shelf">All {shelf}</h2><ul>{cards}</ul>')
    return pages


def test_a_list_and_its_detail_pages_make_one_row_with_every_category(tmp_path):
    with Server(routes()) as server:
        (tmp_path / "shop.toml").write_text(f'start_urls = ["{server.url()}"]\n{SITE}', encoding="utf-8")
        for _ in range(2):
            run(tmp_path, "webharvest", "crawl", "shop.toml", *FULL_SPEED)

    rows = map(json.loads, run(tmp_path, "webharvest", "export", "--gone").stdout.splitlines())
    assert sorted((row["sku"], row["name"], row["price"], row["categories"]) for row in rows) == [
        (f"A-{100 + number}", f"Acme {good}", 20 + number, [f"All {s}" for s in sorted(SHELVES) if good in SHELVES[s]])
        for number, good in enumerate(GOODS)
    ]
    assert run(tmp_path, "webharvest", "changes").stdout == ""
