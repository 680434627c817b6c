from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from tests.support.stores import ORIGIN, START, Site, detail, entry, table
from webharvest.rows import Column, Table
from webharvest.store import queries


def test_a_new_price_is_the_same_row_and_its_history_is_one_query(site):
    assert site.crawl(detail("/mug", name="Mug", price=9.5), detail("/cup", name="Cup", price=4)) == {"new": 2}
    counts = site.crawl(detail("/mug", name="Mug", price=8), detail("/cup", name="Cup", price=4))
    site.crawl(detail("/mug", name="Mug", price=None))

    assert counts == {"changed": 1, "unchanged": 1}
    assert site.values("name", "price") == [("Mug", None), ("Cup", 4)]
    assert site.sql(
        "select run, new_value from products join webharvest_history using (_site, _id)"
        " where _table = 'products' and field = 'price' and name = 'Mug' order by run"
    ) == [(1, "9.5"), (2, "8"), (3, None)]


def test_a_row_knows_when_where_and_by_which_rules_it_was_seen(site):
    for version in (1, 1, 2):
        row = detail("/mug", name="Mug")
        row.rules_version = version
        site.crawl(row)

    [(page, first, last, run, version)] = site.sql(
        "select _page, _first_seen, _last_seen, _run, _rules_version from products"
    )
    assert (page, run, version) == (f"{ORIGIN}/mug", 3, 2)
    assert (str(first)[:19], str(last)[:19]) == ("2025-01-02 00:00:00", "2025-01-04 00:00:00")


def test_writing_a_page_again_changes_nothing(site):
    site.crawl(entry("/all", name="Mug", price=1))
    page = [entry("/all", name="Mug", price=2), entry("/all", name="Mug", price=3), entry("/all", name="Cup")]
    site.crawl(*page)
    before = site.sql("select * from products order by _id"), site.changes()

    assert site.write(*page) == {}
    assert (site.sql("select * from products order by _id"), site.changes()) == before


def test_a_run_leaves_only_its_net_change_in_history(site):
    site.crawl(detail("/mug", name="Mug", price=1, stock="2 left"))
    site.write(detail("/mug", name="Mug", price=2, stock="2 left"))
    site.crawl(detail("/mug", name="Mug", price=3, stock="1 left"))
    site.write(detail("/mug", name="Mug", price=4, stock="2 left"))

    assert site.changes() == [(1, "price", "2", "4")]


def test_history_holds_a_long_body_once(site):
    posts = table("posts", title="text", body="text")
    first, second = "旧" * 5000, "新" * 5000
    site.crawl(detail("/a", of=posts, title="A", body=first))
    site.crawl(detail("/a", of=posts, title="A", body=second))

    history = site.sql("select old_value, new_value from webharvest_history where field = 'body' order by run")
    assert history == [(None, first[:200] + "…"), (first, second[:200] + "…")]
    assert site.values("body") == [(second,)]


def test_text_that_did_not_parse_is_kept_until_it_does(site):
    site.crawl(detail("/mug", name="Mug", price=3))
    site.crawl(detail("/mug", name="Mug", _unparsed={"price": "面议"}))
    assert site.values("price", "_unparsed") == [(None, {"price": "面议"})]

    site.crawl(detail("/mug", name="Mug", price=4))
    assert "_unparsed" not in site.rows()[0]
    assert site.changes() == [(1, "price", "3", None), (1, "price", "面议", "4")]


def test_an_accumulating_list_gathers_its_values(site):
    papers = Table("papers", (Column("title"), Column("queries", many=True, accumulates=True)))
    site.crawl(entry("/q1", of=papers, address="/1", title="A", queries=["安全"]))
    site.write(entry("/q2", of=papers, address="/1", title="A", queries=["密码"]))
    site.crawl(entry("/q3", of=papers, address="/1", title="A", queries=["ai", "安全"]))

    assert site.values("queries") == [(["ai", "安全", "密码"],)]


def test_a_row_that_a_complete_crawl_misses_is_marked_and_can_come_back(site):
    mug, cup = detail("/mug", name="Mug"), detail("/cup", name="Cup")
    site.crawl(mug, cup)
    site.crawl(mug, complete=True)
    assert site.values("name") == [("Mug",)]
    assert site.values("name", "_gone", gone=True) == [("Mug", None), ("Cup", site.now)]

    assert site.crawl(mug, cup, complete=True) == {"unchanged": 1, "changed": 1}
    assert site.values("name") == [("Mug",), ("Cup",)]
    went = "2025-01-03T00:00:00+00:00"
    assert site.changes() == [(2, "_gone", None, went), (2, "_gone", went, None)]


def test_a_404_marks_only_the_row_whose_own_page_it_is(site):
    site.crawl(
        detail("/mug", name="Mug"),
        detail("/cup", address="/cup", name="Cup"),
        detail("/offers/cup", address="/cup", name="Cup"),
        entry("/page/2", name="Jug"),
    )
    site.crawl()

    assert site.not_found("/mug", "/offers/cup", "/page/2", "/never-seen") == 1
    assert site.values("name") == [("Cup",), ("Jug",)]


def test_a_record_that_moved_is_not_gone(site):
    site.declare({"products": ["name"]})
    site.crawl(detail("/old", name="Mug"))
    site.crawl()
    site.not_found("/old")
    site.write(detail("/new", name="Mug"))

    assert site.values("name", "_page") == [("Mug", f"{ORIGIN}/new")]
    assert site.changes() == []


def test_rows_are_found_by_every_page_that_shows_them(site):
    site.crawl(entry("/1", name="Mug", price=2), entry("/1", name="Cup"), entry("/2", name="Mug", price=2))
    site.crawl(entry("/1", name="Mug", price=2))

    with site.database.read() as connection:
        found = site.store.on_pages(connection, [f"{ORIGIN}/{number}" for number in (1, 2, 3)])
    assert {page[-1]: [row["name"] for row in rows] for page, rows in found.items()} == {"1": ["Mug"], "2": ["Mug"]}
    row = found[f"{ORIGIN}/2"][0]
    assert (row["price"], row.listed, row.table) == (Decimal(2), True, entry("/").table)


def test_sites_share_a_table_and_never_a_row(site):
    other = Site(site.database, "Shop")
    site.crawl(detail("/mug", name="Mug", price=1))
    other.crawl(detail("/mug", name="Mug", price=2))
    other.crawl(detail("/mug", name="Mug", price=3))
    other.crawl(complete=True)

    assert site.values("price") == [(1,)]
    assert site.changes() == []
    assert site.sql("select _site, price from products order by price") == [("shop", 1), ("Shop", 3)]


def test_work_that_fails_stores_nothing(site):
    site.crawl(detail("/mug", name="Mug"))

    def work(connection):
        connection.exec_driver_sql("delete from webharvest_history")
        wider = replace(detail("/").table, columns=(Column("name"), Column("colour")))
        site.store.write(connection, 2, [detail("/cup", of=wider, name="Cup")], site.now)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        site.database.transact(work)
    assert site.values("name") == [("Mug",)]
    assert site.sql("select new_value from webharvest_history") == [("Mug",)]


def test_what_changed_is_known_by_run_and_by_date(site):
    site.crawl(*(detail(f"/{name}", name=name, price=1) for name in "abc"))
    site.crawl(detail("/a", name="a", price=1), detail("/b", name="b", price=2), detail("/d", name="d"), complete=True)

    assert site.values("name", since=1) == [("b",), ("d",)]
    assert site.values("name", since=2) == []
    assert site.values("name", since=START + timedelta(days=2), gone=True) == [("b",), ("c",), ("d",)]
    with site.database.read() as connection:
        [layout] = queries.tables(connection)
        assert queries.count(connection, layout) == 3
        assert queries.fill_counts(connection, layout) == {"name": 3, "price": 2, "stock": 0}
        assert queries.tally(connection, layout, 1) == {"new": 3}
        assert queries.tally(connection, layout, 2) == {"new": 1, "changed": 1, "gone": 1}


def test_a_time_that_counts_back_leaves_a_stored_one_that_it_fits(site):
    posts = table("posts", title="text", day="date")

    def seen(day, earliest, latest):
        row = detail("/post", posts, title="Post", day=date(2024, 6, day))
        row.spans = {"day": (datetime(2024, 6, earliest), datetime(2024, 6, latest))}
        return site.crawl(row)

    assert [seen(17, 16, 18), seen(18, 17, 19), seen(25, 24, 26)] == [{"new": 1}, {"unchanged": 1}, {"changed": 1}]
