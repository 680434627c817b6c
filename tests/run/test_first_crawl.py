import json
import signal
import time

import pytest

from tests.support.commands import wait_until
from tests.support.server import redirect
from tests.support.shops import by_number, live_shop


def feed(shop):
    return by_number(map(json.loads, (shop.folder / "rows.jl").read_text().splitlines()))


def fetched_products(shop):
    return {int(path.rpartition("/")[2]) for path in shop.server.requested if path.startswith("/product/")}


def test_rows_reach_a_typed_table_and_the_feed(shop):
    shop.crawl("-O", "rows.jl")
    truth = shop.truth()
    assert shop.rows() == feed(shop) == truth
    cheap = sum(1 for row in truth.values() if row["price"] and row["price"] < 30)
    assert shop.sql("select count(*) from products where price < 30 and price_currency = 'GBP'") == [(cheap,)]
    assert shop.outcomes == ["complete"]


def test_rows_flow_before_a_long_crawl_ends(tmp_path):
    with live_shop(tmp_path, products=1500) as shop:  # some hundreds of pages come while the rules are learned
        shop.crawl("-s", "CLOSESPIDER_ITEMCOUNT=10")
        assert 10 <= len(shop.rows()) < 1500


@pytest.mark.parametrize("limit", [12, 120])
def test_held_rows_arrive_when_a_limit_ends_the_crawl(large_shop, limit):
    large_shop.crawl("-O", "rows.jl", "-s", f"CLOSESPIDER_PAGECOUNT={limit}")
    truth = large_shop.truth()
    assert large_shop.rows() == feed(large_shop) == {number: truth[number] for number in fetched_products(large_shop)}
    assert large_shop.outcomes == ["partial"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_held_rows_arrive_when_a_signal_ends_the_crawl(large_shop, stop):
    large_shop.restyle = lambda html: time.sleep(0.2) or html
    with large_shop.start("-O", "rows.jl") as crawl:
        wait_until(lambda: len(fetched_products(large_shop)) >= 15)
        crawl.send_signal(stop)
        crawl.finish()
    assert large_shop.rows().keys() == feed(large_shop).keys() == fetched_products(large_shop)
    assert large_shop.outcomes == ["interrupted"]


def test_rules_from_a_glimpse_of_the_site_are_learned_again(shop):
    shop.crawl("-s", "CLOSESPIDER_PAGECOUNT=4", "-s", "CONCURRENT_REQUESTS=1")
    shop.crawl()
    assert shop.origins[:2] == ["provisional", "learned"]
    assert shop.rows() == shop.truth()


def test_an_example_page_may_redirect(shop):
    shop.server.routes["/old-link"] = redirect("/product/5", 301)
    shop.site["examples"][0]["page"] = "old-link"
    shop.crawl()
    assert shop.rows() == shop.truth()


def test_a_mistyped_example_fails_the_crawl_and_shows_the_nearest_text(shop):
    shop.site["examples"][0]["fields"]["sku"] = "SMP-00000S"
    done = shop.crawl(check=False)
    assert done.returncode == 1
    assert "sku" in done.stderr
    assert "SMP-000005" in done.stderr
    assert "Traceback" not in done.stderr
    assert shop.outcomes == ["failed"]


def test_a_missing_example_page_fails_the_crawl(shop):
    shop.site["examples"][0]["page"] = "product/999"
    done = shop.crawl(check=False)
    assert done.returncode == 1
    assert "product/999 could not be fetched: http 404" in done.stderr


def test_a_taught_crawl_that_finds_no_row_fails(shop):
    shop.site = {"features": [{"record": "div.none", "fields": {"name": "h3"}}]}
    done = shop.crawl(check=False)
    assert done.returncode == 1
    assert "No row was found" in done.stderr


def test_an_unreachable_database_fails_the_crawl_and_keeps_its_password(shop):
    pytest.importorskip("psycopg")
    done = shop.crawl(check=False, env={"WEBHARVEST_DB": "postgresql://ann:s3cret@127.0.0.1:9/rows"})
    assert done.returncode == 1
    assert "127.0.0.1:9" in done.stderr
    assert "s3cret" not in done.stderr
    assert "Traceback" not in done.stderr


def with_pipeline(shop, body):
    code = f"from scrapy.exceptions import DropItem\nclass Own:\n    def process_item(self, item):\n        {body}\n"
    (shop.folder / "own.py").write_text(code)
    return shop.crawl("-s", 'ITEM_PIPELINES={"own.Own": 100}', check=False)


def test_a_users_pipeline_may_change_and_drop_rows(shop):
    body = "if not item['price']: raise DropItem('sold out')\n        item['material'] = 'Tin'; return item"
    done = with_pipeline(shop, body)
    assert done.returncode == 0, done.stderr
    assert shop.rows() == {n: row | {"material": "Tin"} for n, row in shop.truth().items() if row["price"]}


def test_a_pipeline_that_copies_rows_fails_the_crawl_instead_of_losing_them(shop):
    done = with_pipeline(shop, "return dict(item)")
    assert done.returncode == 1
    assert "Change the row in place" in done.stderr


def test_more_held_pages_than_one_round_takes_all_give_their_rows(shop):
    with_pipeline(shop, "return item\nfrom webharvest.run import checker; checker._ROUND = 12")
    assert (shop.rows(), shop.outcomes) == (shop.truth(), ["complete"])


def test_a_pipeline_that_forgets_to_return_its_rows_does_not_keep_the_rounds_going(shop):
    with_pipeline(shop, "pass\nfrom webharvest.run import checker; checker._ROUND = 12")
    assert shop.outcomes == ["failed"]


def test_the_published_clustering_is_a_setting(shop):
    shop.crawl("-s", "WEBHARVEST_DSED_PUBLISHED=1")
    (state,) = shop.sql("select templates from webharvest_templates")[0]
    assert json.loads(state)["measure"]["layers"] == 4
    assert shop.rows() == shop.truth()


def test_stored_pages_keep_within_their_bound(shop):
    shop.crawl("-s", "WEBHARVEST_STORED_PAGES_MB=0")
    assert shop.sql("select count(*) from webharvest_copies") == [(0,)]
    assert shop.rows() == shop.truth()


def test_a_crawl_and_a_recrawl_on_each_database(shop, database_url):
    env = {"WEBHARVEST_DB": database_url}
    shop.crawl(env=env)
    shop.change(3, name="新款 Kettle 🫖")
    shop.withdrawn.add(11)
    shop.crawl(env=env)
    assert shop.rows(env=env) == shop.truth(but=[11])
