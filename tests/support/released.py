"""The site that release 0.1.0 harvested to make the files in tests/upgrade/0.1.0. Its first two days must not change.

Its server stands in for a proxy, so that the stored URLs do not depend on a port.
"""

from contextlib import contextmanager

from tests.support.server import Server

ORIGIN = "http://shop.example"
GOODS = ["Kettle", "Grinder", "Skillet", "Wok", "Cleaver", "Apron", "Mixer", "Scale", "Griddle", "Tin", "Rack", "Pot"]
TOWNS = {"Leeds": "Hob & Hearth", "Bath": "The Pantry", "York": "Café Kit", "Hull": "Pans", "Ely": "Cooks' Corner"}


def prices(day):
    """On the second day the Wok is cheaper and the Pot has gone. On the third the Tin is cheaper too."""
    listed = {name: 20.5 + 7 * number for number, name in enumerate(GOODS) if day == 1 or name != "Pot"}
    return listed | {name: price for name, price, since in (("Wok", 30.0, 2), ("Tin", 60.0, 3)) if day >= since}


def pages(day):
    links = "".join(f'<li><a href="/goods/{name.lower()}">Acme {name}</a></li>' for name in prices(day))
    shops = "".join(
        f'<tr><td class="shop">{shop}</td><td class="town">{town}</td></tr>' for town, shop in TOWNS.items()
    )
    return {
        "/": _page("Shop", f'<ul>{links}</ul><a href="/stockists">Stockists</a>'),
        "/stockists": _page("Stockists", f"<table>{shops}</table>"),
        **{f"/goods/{name.lower()}": _product(name, price) for name, price in prices(day).items()},
    }


@contextmanager
def serving(day):
    """Gives the environment in which a command reaches the site."""
    with Server(pages(day)) as server:
        yield {"http_proxy": server.origin}


def _product(name, price):
    number = GOODS.index(name)
    tags = "".join(f'<a rel="tag">{tag}</a> ' for tag in ("steel", "gift", "厨房")[number % 3 :])
    facts = (
        f'<p class="price">£{price:.2f}</p><p>Since <time>2024-03-{number + 10}</time></p><p class="tags">{tags}</p>'
    )
    return _page(name, f"<article><h1>Acme {name}</h1>{facts}</article>")


def _page(title, body):
    return f'<!doctype html><html lang="en"><head><title>{title}</title></head><body><main>{body}</main></body></html>'
