import re
from decimal import Decimal

import pytest

from tests.support.server import Reply, html
from tests.support.shops import redesigned, renamed


def with_decoy(page):
    return re.sub(r"(</h1>)(?=<p class=\"offer\">)", r'\1<p class="offer"><span class="price">£3.50</span></p>', page)


def in_stock(shop):
    return [product for product in map(shop.stock.product, range(1, shop.stock.products + 1)) if product.price]


@pytest.mark.parametrize("restyle", [renamed, redesigned, with_decoy])
def test_a_redesign_is_repaired_without_the_example_pages(harvested, restyle):
    harvested.restyle = restyle
    for number in (2, 5, 7):
        harvested.server.routes[f"/product/{number}"] = Reply("Not found", 404)
    for number in (3, 12, 20, 31):
        harvested.change(number, price=Decimal(number) + Decimal("0.01"))
    harvested.crawl()
    assert harvested.rows() == harvested.truth(but=[2, 5, 7])
    assert "repaired" in harvested.origins
    assert harvested.sql("select count(*) from webharvest_history where run = 2 and field != '_gone'") == [(4,)]


def test_a_decoy_is_noticed_although_half_the_prices_really_change(harvested):
    harvested.restyle = with_decoy
    for product in in_stock(harvested)[::2]:
        harvested.change(product.number, price=product.price + Decimal("0.07"))
    harvested.crawl()
    assert harvested.rows() == harvested.truth()


def test_a_site_of_several_rounds_is_repaired_once_and_its_new_products_are_read(middling_shop):
    middling_shop.unlisted.update(range(50, 65))
    middling_shop.crawl()
    middling_shop.unlisted.clear()
    middling_shop.restyle = renamed
    middling_shop.crawl("-s", "WEBHARVEST_LEARN_AFTER=40")
    assert middling_shop.rows() == middling_shop.truth()
    assert middling_shop.origins.count("repaired") == 1


def test_discovered_tables_are_repaired_under_their_names(shop):
    shop.site = {}
    shop.crawl()
    before = shop.sql("select name, price from products order by name")
    tables = shop.sql("select _table from webharvest_tables")
    shop.restyle = redesigned
    shop.crawl()
    assert shop.sql("select name, price from products where _run = 2 order by name") == before
    assert shop.sql("select _table from webharvest_tables") == tables


def test_a_redesigned_list_is_repaired(shop):
    cards = [{"name": product.name, "price": f"£{product.price}"} for product in map(shop.stock.product, (1, 4))]
    shop.site = {"examples": [{"page": "category/kitchen", "table": "cards", "fields": card} for card in cards]}
    shop.crawl()
    shop.restyle = redesigned
    shop.change(3, price=Decimal("3.01"))
    shop.crawl()
    assert "repaired" in shop.origins
    wanted = sorted((row["name"], row["price"]) for row in shop.truth().values())
    assert shop.sql("select name, price from cards where _run = 2 order by name") == wanted


def test_pages_that_come_to_look_like_products_give_no_row(harvested):
    offer = '<div class="summary"><h1>Delivery</h1><p class="offer"><span class="price">£4.00</span></p></div>'
    harvested.restyle = lambda page: page.replace("<h1>Delivery</h1>", f'<article class="product">{offer}</article>')
    harvested.crawl()
    assert harvested.rows() == harvested.truth()


def test_a_sale_on_everything_and_its_end_are_no_alarm(harvested):
    origins = harvested.origins
    for product in in_stock(harvested):
        harvested.change(product.number, price=product.price - 1, old_price=product.price)
    harvested.crawl()
    assert harvested.rows() == harvested.truth()
    for product in in_stock(harvested):
        harvested.change(product.number, price=product.old_price, old_price=None)
    harvested.crawl()
    assert harvested.rows() == harvested.truth()
    assert "repaired" not in harvested.origins[len(origins) :]


def test_selling_out_gives_null_although_related_items_have_the_same_price(shop):
    for product in in_stock(shop):
        shop.change(product.number, price=Decimal("25.00"))
    shop.site = shop.stock.teaching()
    shop.crawl()
    for number in (1, 3, 8, 16, 18):
        shop.change(number, price=None)
    shop.crawl()
    assert shop.rows() == shop.truth()
    assert "repaired" not in shop.origins


def test_a_field_that_cannot_be_repaired_fails_the_run_and_keeps_its_values_while_the_others_go_on(harvested):
    for number in range(20, 28):  # these will still agree with their rows, which must not hide the fault
        harvested.change(number, price=None, old_price=None)
    harvested.crawl()
    harvested.change(3, name="Another name")
    before = harvested.truth()
    harvested.restyle = lambda page: re.sub(r'<span class="price">.*?</span>', "<price-widget></price-widget>", page)
    for _ in range(2):
        done = harvested.crawl(check=False)
        assert done.returncode == 1
        assert re.search(r"In products, price broke: .* Teach it again .*/product/\d+", done.stderr)
        assert harvested.rows() == before


@pytest.mark.parametrize(
    ("page", "told"),
    [("<h1>Please verify you are human</h1>", "block page"), ("<p>Back soon.</p>", "maintenance or error page")],
)
def test_block_and_error_pages_are_no_redesign(harvested, page, told):
    harvested.server.routes.update({f"/product/{number}": html(page) for number in range(1, 33)})
    done = harvested.crawl(check=False)
    assert done.returncode == 1
    assert told in done.stderr
    assert harvested.rows() == harvested.truth()
    harvested.server.routes = {"*": harvested.answer}
    harvested.crawl()
    assert harvested.rows() == harvested.truth()
    assert "repaired" not in harvested.origins


def test_pinned_rules_that_break_are_reported_and_left_alone(harvested):
    harvested.command("rules", "--save", "shop.rules")
    harvested.site["rules"] = str(harvested.folder / "shop.rules")
    harvested.restyle = redesigned
    done = harvested.crawl(check=False)
    assert done.returncode == 1
    assert "Edit the pinned rules" in done.stderr
    assert harvested.origins[-1] == "pinned"
    assert harvested.rows() == harvested.truth()


def test_versions_are_listed_and_can_be_rolled_back(harvested):
    good = len(harvested.origins)
    harvested.restyle = renamed
    harvested.crawl()
    assert "repaired" in harvested.command("rules").stdout
    harvested.restyle = lambda page: page
    harvested.command("rules", "shop", "--rollback", str(good))
    harvested.crawl()
    assert (
        harvested.command("rules", "--version", str(good)).stdout
        == harvested.command("rules", "--version", str(harvested.origins.index("restored") + 1)).stdout
    )
    assert harvested.origins.count("repaired") == 1
    assert harvested.rows() == harvested.truth()
