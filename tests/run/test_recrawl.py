import re
import tomllib
from decimal import Decimal

from tests.support.server import Reply, html


def test_a_second_run_neither_learns_nor_downloads_again(harvested):
    origins, harvested.statuses = harvested.origins, []
    harvested.crawl()
    assert harvested.origins == origins
    assert harvested.statuses == [304] * len(list(harvested.stock.paths()))
    assert harvested.rows() == harvested.truth()
    assert harvested.sql("select distinct _run from products") == [(2,)]


def test_the_throttle_speeds_up_on_unchanged_pages(harvested):
    throttle = ("AUTOTHROTTLE_ENABLED=1", "AUTOTHROTTLE_DEBUG=1", "AUTOTHROTTLE_START_DELAY=0.3")
    log = harvested.crawl(*(word for setting in throttle for word in ("-s", setting))).stderr
    assert min(map(int, re.findall(r"delay: *(\d+) ms", log))) < 300


def test_a_new_price_is_the_same_row_with_a_history(harvested):
    old = harvested.stock.product(3).price
    harvested.change(3, price=Decimal("1.25"))
    harvested.crawl()
    assert harvested.rows() == harvested.truth()
    history = "select old_value, new_value from webharvest_history where field = 'price' and run = 2"
    assert harvested.sql(history) == [(str(old), "1.25")]
    assert list(harvested.rows("--since", "1")) == [3]


def test_rows_go_on_evidence_and_come_back(harvested):
    harvested.server.routes["/product/3"] = Reply("Gone", 410)
    harvested.withdrawn.add(11)
    harvested.unlisted.add(12)
    harvested.crawl()
    assert harvested.rows() == harvested.truth(but=[3, 11])
    assert harvested.rows("--gone") == harvested.truth()
    del harvested.server.routes["/product/3"]
    harvested.withdrawn.clear()
    harvested.crawl()
    assert harvested.rows() == harvested.truth()


def test_no_row_goes_when_pages_are_out_of_sight(harvested):
    faults = [Reply("Oops", 500), html("<h1>Access denied</h1>"), html("<p>Something went wrong.</p>")]
    for fault in faults:
        harvested.server.routes["/category/garden"] = fault
        harvested.unlisted.add(29)
        harvested.crawl()
        assert harvested.rows() == harvested.truth()
    assert harvested.outcomes == ["complete", "partial", "partial", "partial"]


def test_a_crawl_with_gaps_asks_the_pages_that_it_missed(harvested):
    harvested.server.routes |= {"/delivery": Reply("Oops", 500), "/product/11": Reply("Not found", 404)}
    harvested.unlisted |= {11, 12}
    harvested.crawl()
    assert harvested.rows() == harvested.truth(but=[11])


def test_no_row_goes_when_the_site_file_narrows_the_crawl(harvested):
    harvested.site["deny"] = ["/product/1"]
    harvested.crawl()
    harvested.crawl()
    assert harvested.rows() == harvested.truth()


def test_a_link_that_never_worked_does_not_stop_rows_from_going(shop):
    shop.server.routes["/delivery"] = Reply("Members only", 403)
    shop.crawl()
    shop.withdrawn.add(11)
    shop.crawl()
    assert shop.outcomes == ["complete", "complete"]
    assert shop.rows() == shop.truth(but=[11])


def test_stale_and_missing_examples_fail_no_run_even_when_a_field_is_added(harvested):
    harvested.change(2, price=Decimal("2.22"))
    harvested.server.routes["/product/5"] = Reply("Not found", 404)
    harvested.crawl()
    weight = f"{harvested.stock.product(8).grams} g"
    harvested.site["examples"].append({"page": "product/8", "table": "products", "fields": {"weight": weight}})
    harvested.crawl()
    assert harvested.rows() == harvested.truth(but=[5])
    assert harvested.sql("select count(weight) from products") == [(31,)]
    assert harvested.origins.count("learned") == 2


def test_pinned_rules_run_as_edited_and_are_never_relearned(harvested):
    path = harvested.folder / r"settings/sites/as\Users on Windows.rules"
    advice = harvested.command("rules", "--save", path).stderr.partition("site file: ")[2]
    assert tomllib.loads(advice) == {"rules": str(path)}
    path.write_text(path.read_text().replace("material", "made_of"))
    harvested.site["rules"] = path.name
    harvested.site["examples"][0]["fields"]["name"] = "Not on the page"
    harvested.crawl()
    harvested.crawl()
    assert harvested.sql("select count(made_of) from products") == [(24,)]
    assert harvested.origins[-1:] == [origin for origin in harvested.origins if origin == "pinned"]
