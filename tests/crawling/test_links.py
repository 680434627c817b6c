import random
from urllib.parse import urljoin

import pytest
from scrapy import Request, Spider

from webharvest.crawling.engine.queue import IN_MEMORY, SpillingQueue
from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.urls import normalised
from webharvest.crawling.navigation import links
from webharvest.document.page import Page


def test_the_quick_way_to_resolve_a_link_agrees_with_the_standard_library():
    rng = random.Random(0)
    for _ in range(2000):
        base = "http://shop.test/" + "/".join(rng.choices(["a", "b.html", "c d"], k=rng.randrange(4)))
        base = normalised(base + rng.choice(["", "?q=/x/y"]))
        href = rng.choice(["", "", "/", "//other.test/", "https://shop.test/"])
        href += "/".join(rng.choices(["..", "..", ".", "x", "é"], k=rng.randrange(4))) + rng.choice(
            ["", "?p=../1", "#f"]
        )
        page = Page(base, f'<a href="{href}">link</a>', base)
        found = [links.resolved(link, "http://shop.test") for link in links.references(page, lambda: "utf-8")]
        assert (found or [base]) == [normalised(urljoin(base, href))], (base, href)
        assert links.resolved(href, base) == normalised(urljoin(base, href)), (base, href)


def test_the_quick_way_to_normalise_a_url_agrees_with_the_full_one():
    rng = random.Random(0)
    pieces = [*"////??.a_Z9%&+,:=@~-é |'", "..", "%2e", "%2E.", "%41"]
    for _ in range(5000):
        origin = rng.choice(["http://Shop.test", "https://shop.test:443", "http://shop.test.:81", "http://0x7f.1"])
        url = origin + "/" + "".join(rng.choices(pieces, k=rng.randrange(7)))
        assert normalised(url) == normalised(f" {url.strip()}#in-full"), url


@pytest.mark.parametrize(
    ("origin", "owned"),
    [
        ("https://www.shop.test", True),
        ("http://shop.test", False),
        ("https://shop.test:8443", False),
        ("https://blog.shop.test", False),
        ("https://shop.test.example", False),
    ],
)
def test_scope_is_a_host_and_a_port(origin, owned):
    assert Scope(["HTTPS://Shop.test:443/books"]).owns(origin) is owned


def test_the_queue_keeps_its_order_through_its_file():
    spider, rng = Spider("any"), random.Random(0)
    queue, popped, total = SpillingQueue(spider), [], 4 * IN_MEMORY
    for n in range(total):
        queue.push(Request(f"http://shop.test/{n}", spider.parse, meta={"n": n}))
        if rng.random() < 0.4:
            popped.append(queue.pop())
    assert len(queue) == total - len(popped)
    popped += iter(queue.pop, None)
    queue.close()
    assert [(request.meta["n"], request.callback) for request in popped] == [(n, spider.parse) for n in range(total)]
