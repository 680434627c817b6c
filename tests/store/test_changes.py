import json
import os
import pty
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.commands import environment, run
from tests.support.reports import Report, record_run
from tests.support.stores import ORIGIN, child, detail, table, with_children
from webharvest.store import changes, queries
from webharvest.store.database import Database

GOODS = with_children(
    table("goods", sku="text", name="text", price="money", price_currency="text", stock="integer", text="text"),
    variants={"size": "text", "price": "money"},
)


def good(name, price=10, currency="GBP", variant=5, **values):
    variants = [child(size="1 l", price=variant)] * bool(variant)
    return detail(f"/{name}", of=GOODS, name=name, price=price, price_currency=currency, variants=variants, **values)


def found(site, *runs, **choice):
    with site.database.read() as connection:
        return list(changes.changes(connection, queries.tables(connection), {"shop": runs}, **choice))


def test_changes_are_named_and_the_largest_prices_come_first(site):
    site.crawl(*(good(name, stock=1, variant=None) for name in ("Mug", "Cup", "Jug", "Pot", "Wok")), good("Tin"))
    site.crawl(
        good("Tin"), *(good(name, stock=1, variant=None) for name in ("Mug", "Cup", "Jug", "Pot")), complete=True
    )
    site.crawl(
        good("Mug", 10.5, stock=5, variant=None),
        good("Cup", 6, stock=1, text="Blue", variant=None),
        good("Jug", 1500, "JPY", stock=1, variant=None),
        good("Wok", stock=1, variant=None),
        good("Tin", variant=4),
        good("Pan"),
        complete=True,
    )

    assert list(map(str, found(site, 3))) == [
        "Cup: price 10.00 GBP → 6.00 GBP (-40%)",
        "Tin › 1 l: price 5 → 4 (-20%)",
        "Mug: price 10.00 GBP → 10.50 GBP (+5.0%)",
        "Mug: stock 1 → 5 (+400%)",
        "Pot: gone",
        "Wok: back",
        "Jug: price 10.00 GBP → 1500 JPY",
        "Cup: text no value → Blue",
        "Jug: price_currency GBP → JPY",
        "Pan: new",
        "Pan › 1 l: new",
    ]
    assert [change.record for change in found(site, 3, fields=["price"], limit=2)] == ["Cup", "Tin › 1 l"]
    with site.database.read() as connection:
        assert [changes.count(connection, "shop", run) for run in (1, 2, 3)] == [0, 1, 11]


def test_a_currency_that_comes_with_its_amount_is_no_change_of_its_own(site):
    site.crawl(good("Mug", None, None))
    site.crawl(good("Mug"))
    assert list(map(str, found(site, 2))) == ["Mug: price no value → 10.00 GBP"]
    with site.database.read() as connection:
        assert changes.count(connection, "shop", 2) == 1


def test_an_earlier_change_has_its_whole_text_and_the_currency_of_its_day(site):
    for price, currency, letter in ((10, "GBP", "a"), (8, "GBP", "b"), (9, "EUR", "c")):
        site.crawl(good("Mug", price, currency, text=letter * 300))

    price, text = found(site, 2, 3, fields=["price"])[0], found(site, 2, 3, fields=["text"])
    assert (price.run, price.new, price.currency, price.percent) == (2, Decimal(8), "GBP", -20)
    assert [change.new for change in text] == ["b" * 300, "c" * 300]


@pytest.fixture
def folder(tmp_path):
    with Database(str(tmp_path / "harvest.db")) as database:
        for site, prices in (("a", (10, 10)), ("a", (10, 9)), ("b", (5,)), ("a", (6, 9))):
            rows = [good(name, price, variant=None) for name, price in zip(("Mug\x1b[2J", "Cup"), prices, strict=False)]
            record_run(database, rows, site=site)
    return tmp_path


def listed(folder, *arguments):
    return list(map(json.loads, run(folder, "webharvest", "changes", *arguments).stdout.splitlines()))


def test_a_pipe_gets_the_last_run_of_each_site_as_json_lines(folder):
    drop, new = listed(folder)
    assert drop == {
        "_table": "goods",
        "_page": f"{ORIGIN}/Mug\x1b[2J",
        "change": "changed",
        "record": "Mug\x1b[2J",
        "field": "price",
        "old": 10,
        "new": 6,
        "percent": -40,
        "old_currency": "GBP",
        "currency": "GBP",
        "_site": "a",
        "_id": 1,
        "_run": 4,
    }
    assert (new["change"], new["_site"], new["field"]) == ("new", "b", None)
    assert [each["new"] for each in listed(folder, "--site", "a", "--since", "1", "--field", "price")] == [6, 9]
    assert len(listed(folder, "--table", "goods", "--since", "2025-01-01T00:00+00:00")) == 5
    assert listed(folder, "--since", "2025-01-03") == []


def test_a_terminal_gets_a_table(folder):
    ours, theirs = pty.openpty()
    command = [Path(sys.executable).with_name("webharvest"), "changes", "--site", "a"]
    subprocess.run(command, cwd=folder, env=environment({"TERM": "dumb"}), stdout=theirs, check=True)
    shown = " ".join(os.read(ours, 10_000).decode().split())
    os.close(ours), os.close(theirs)
    assert shown.endswith("Mug [2J price 10.00 GBP 6.00 GBP -40%")


@pytest.mark.parametrize(
    ("option", "message"), [("--field", "Their fields: sku, name"), ("--table", "Its tables"), ("--since", "a date")]
)
def test_a_wrong_choice_is_explained(folder, option, message):
    done = run(folder, "webharvest", "changes", option, "nonsense", check=False)
    assert (done.returncode, done.stdout, message in done.stderr) == (1, "", True)


def test_the_report_leads_with_the_largest_changes(sqlite_url):
    with Database(sqlite_url) as database:
        for prices in ([100] * 60, [99] * 59 + [60]):
            record_run(database, [good(f"Mug {n}", price) for n, price in enumerate(prices)])
        report = Report.of(database)
    assert report.texts("section h2")[0] == "Changes"
    assert report.texts(".changes > div")[1] == "Mug 59 price 100.00 GBP → 60.00 GBP -40%"
    assert "And 20 more changes" in report.html
    assert "goods_variants 60 rows, the first 5 shown; children of goods" in report.texts("h3")
