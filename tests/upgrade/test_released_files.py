"""What release 0.1.0 wrote opens whole. It crawled shop.toml on two days, and rows.jsonl is its `export --gone`."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.commands import FULL_SPEED, run
from tests.support.released import TOWNS, prices, serving


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path, dirs_exist_ok=True)
    with closing(sqlite3.connect(tmp_path / "harvest.db")) as database:
        database.executescript((tmp_path / "harvest.sql").read_text(encoding="utf-8"))
    return tmp_path


def sql(folder, query):
    with closing(sqlite3.connect(folder / "harvest.db")) as database:
        return database.execute(query).fetchall()


def crawl(folder, site_file):
    with serving(day=3) as env:
        run(folder, "webharvest", "crawl", site_file, *FULL_SPEED, env=env)
    return list(map(json.loads, run(folder, "webharvest", "export", "--site", site_file[:-5]).stdout.splitlines()))


def test_its_database_gives_the_same_rows_and_a_report(folder):
    assert run(folder, "webharvest", "export", "--gone").stdout == (folder / "rows.jsonl").read_text(encoding="utf-8")
    run(folder, "webharvest", "report")
    assert "Acme Wok" in (folder / "report.html").read_text(encoding="utf-8")


def test_a_recrawl_keeps_its_rows_rules_and_history(folder):
    kept = (
        "select _id, name, _first_seen, _gone from goods order by _id",
        "select _id, shop, town, _first_seen, _gone from stockists order by _id",
        "select * from webharvest_history where run < 3 order by _table, _id, run, field",
        "select version, origin from webharvest_rules",
    )
    before = [sql(folder, query) for query in kept]
    crawl(folder, "shop.toml")

    assert [sql(folder, query) for query in kept] == before
    assert sql(
        folder,
        "select name, run, field, old_value, new_value from webharvest_history left join goods using (_site, _id)"
        " where not is_first and field != '_gone' or run = 3 order by run",
    ) == [("Acme Wok", 2, "price", "41.5", "30"), ("Acme Tin", 3, "price", "83.5", "60")]


@pytest.mark.parametrize(("site_file", "towns"), [("pinned.toml", set(TOWNS)), ("written.toml", set())])
def test_its_rules_file_and_the_site_file_that_it_wrote_still_read_the_site(folder, site_file, towns):
    rows = crawl(folder, site_file)
    assert {row["town"] for row in rows if "town" in row} == towns
    goods = {row["name"]: row for row in rows if "name" in row}
    assert {name: row["price"] for name, row in goods.items()} == {f"Acme {n}": price for n, price in prices(3).items()}
    assert (goods["Acme Grinder"]["since"], goods["Acme Grinder"]["tags"]) == ("2024-03-11", ["gift", "厨房"])
