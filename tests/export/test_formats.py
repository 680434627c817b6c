"""Children, money and times in each format, read by the tools that they are for; and files that cannot be written."""

import csv
import io
import json
import marshal
import resource
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest

from tests.support.commands import environment, run
from tests.support.stores import ORIGIN, Site, child, detail, table, with_children
from webharvest.crawling.engine import feeds
from webharvest.errors import HarvestError
from webharvest.export import export
from webharvest.store.database import Database

FLAT = table("goods", name="text", price="money", price_currency="text", added="date", sold="datetime", tags=["text"])
GOODS = with_children(FLAT, reviews={"text": "text", "price": "money"})
SOLD = datetime(2024, 3, 4, 9, 30, tzinfo=timezone(timedelta(hours=8)))
REVIEWS = [{"text": "好", "price": 1.5}, {"text": "Yes", "price": None, "_reply_to": 0}]


def kettle(**values):
    reviews = [child(text="好", price=1.5), child(0, text="Yes", price=None)]
    values = {"price": 19.9, "price_currency": "GBP", "added": date(2024, 3, 4), "reviews": reviews} | values
    return detail("/kettle", of=GOODS, name="Kettle", sold=SOLD, tags=["a", "b"], **values)


@pytest.fixture
def site(tmp_path):
    with Database(str(tmp_path / "harvest.db")) as database:
        site = Site(database)
        site.crawl(kettle(), detail("/cup", of=GOODS, name="Cup", price=1500, price_currency="JPY", reviews=[]))
        yield site


def exported(site, /, format, **choice):
    out = io.BytesIO()
    export(site.database, out, format, **choice)
    return out.getvalue()


def json_rows(site, **choice):
    return list(map(json.loads, exported(site, "jsonl", **choice).splitlines()))


def test_json_lines_nest_children_and_print_them_nowhere_else(site):
    assert [row["reviews"] for row in json_rows(site)] == [REVIEWS, []]
    flat = json_rows(site, table="goods_reviews")
    assert [(row["_id"], row["_parent"], row["_position"], row["_reply_to"]) for row in flat] == [
        (1, 1, 0, None),
        (2, 1, 1, 1),
    ]


def test_a_row_has_changed_if_one_of_its_children_has(site):
    site.crawl(kettle(reviews=[child(text="好", price=1.5)]))
    [row] = json_rows(site, since=1, gone=True)
    assert [bool(review["_gone"]) for review in row["reviews"]] == [False, True]


def test_rows_can_carry_their_address_and_times(site):
    row = json_rows(site, meta=True)[0]
    assert [row[name] for name in ("_id", "_address")] == [1, f"{ORIGIN}/kettle"]
    assert row["_first_seen"] == row["_last_seen"] == "2025-01-02T00:00:00+00:00"


def test_csv_has_children_as_json_or_as_a_table_of_their_own(site):
    def rows(**choice):
        return list(csv.DictReader(io.StringIO(exported(site, "csv", **choice).decode("utf-8-sig"))))

    assert json.loads(rows()[0]["reviews"]) == REVIEWS
    assert [(row["text"], row["_parent"]) for row in rows(table="goods_reviews")] == [("好", "1"), ("Yes", "1")]


def test_a_workbook_has_a_sheet_for_children_and_formats_money(site):
    book = openpyxl.load_workbook(io.BytesIO(exported(site, "xlsx", meta=True)))
    goods, reviews = ([dict(zip(names, row, strict=True)) for row in rows] for names, *rows in (s.values for s in book))

    assert [row["_parent"] for row in reviews] == [goods[0]["_id"]] * 2
    assert goods[0]["_first_seen"] == datetime(2025, 1, 2)
    sheet = book["goods"]
    assert [(cell.value, cell.number_format) for cell in sheet["B"][1:]] == [
        (19.9, '#,##0.00 "GBP"'),
        (1500, '#,##0 "JPY"'),
    ]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:K3")


def test_parquet_is_typed_for_pandas_and_duckdb(site, tmp_path):
    run(tmp_path, "webharvest", "export", "--out", "goods.parquet", "--meta")
    row = pd.read_parquet(tmp_path / "goods.parquet").iloc[0]
    assert (row["price"], row["added"], list(row["tags"])) == (Decimal("19.9"), date(2024, 3, 4), ["a", "b"])
    assert (row["sold"], row["sold_utc"]) == (SOLD.replace(tzinfo=None), SOLD)
    assert row["_first_seen"] == datetime(2025, 1, 2, tzinfo=UTC)

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as duck:
        query = "select name, typeof(price), r.text, r.price, r._reply_to from read_parquet(?), unnest(reviews) as t(r)"
        assert sorted(duck.execute(query, [str(tmp_path / "goods.parquet")]).fetchall()) == [
            ("Kettle", "DECIMAL(38,10)", "Yes", None, 0),
            ("Kettle", "DECIMAL(38,10)", "好", Decimal("1.5"), None),
        ]


def test_parquet_holds_many_rows_of_sites_that_disagree_on_a_type(site, caplog):
    other = table("goods", name="text", added="text", count="integer")
    rows = (detail(f"/{n}", of=other, name=str(n), added="May", count=10**n if n < 20 else n) for n in range(1100))
    Site(site.database, "tools").crawl(*rows)

    frame = pd.read_parquet(io.BytesIO(exported(site, "parquet")))
    assert frame["added"].value_counts().to_dict() == {"May": 1100, "2024-03-04": 1}
    assert "1 values of count are too large" in caplog.text


def test_parquet_holds_one_table_and_names_its_extra(site, monkeypatch):
    site.crawl(detail("/mug", name="Mug"))
    with pytest.raises(HarvestError, match="--table: goods, products"):
        exported(site, "parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(HarvestError, match=r"webharvest\[parquet\]"):
        exported(site, "parquet", table="goods")


@pytest.mark.parametrize("name", ["rows.json", "rows.xls", "rows.csv.gz"])
def test_a_suffix_that_names_no_format_is_refused(site, tmp_path, name):
    (tmp_path / name).write_text("earlier")
    done = run(tmp_path, "webharvest", "export", "--out", name, check=False)
    assert (done.returncode, "or give --format" in done.stderr, (tmp_path / name).read_text()) == (1, True, "earlier")


@pytest.mark.parametrize("format", ["jsonl", "csv", "xlsx", "parquet"])
def test_a_full_disk_is_explained_and_leaves_the_earlier_file(site, tmp_path, format):
    site.crawl(*(detail(f"/{n}", of=GOODS, name="".join(str(hash((n, m))) for m in range(300))) for n in range(50)))
    file = tmp_path / f"rows.{format}"
    file.write_text("earlier")
    done = subprocess.run(
        [Path(sys.executable).with_name("webharvest"), "export", "--out", file.name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**16, 2**16)),
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
    )
    assert done.stderr == f"Error: {file.name} cannot be written: File too large. The earlier file is as it was.\n"
    assert (done.returncode, file.read_text(), list(tmp_path.glob("*.partial"))) == (1, "earlier", [])


def fed(kind, item, **options):
    out = io.BytesIO()
    exporter = getattr(feeds, f"{kind}ItemExporter")(out, encoding="utf-8", **options)
    exporter.start_exporting()
    exporter.export_item(item)
    exporter.finish_exporting()
    return out.getvalue()


def test_every_feed_has_money_as_a_number_and_children_nested():
    chosen = {"fields_to_export": ["price", "reviews"]}
    assert json.loads(fed("JsonLines", kettle(), **chosen)) == {"price": 19.9, "reviews": REVIEWS}
    assert json.loads(fed("Json", kettle(), **chosen)) == [{"price": 19.9, "reviews": REVIEWS}]
    assert marshal.loads(fed("Marshal", kettle(), **chosen)) == {"price": 19.9, "reviews": REVIEWS}
    [row] = csv.DictReader(io.StringIO(fed("Csv", kettle(price=Decimal("1E+2"))).decode()))
    assert (row["price"], row["tags"], json.loads(row["reviews"])) == ("100", "a,b", REVIEWS)
    assert b"<text>Yes</text><price></price><_reply_to>0</_reply_to>" in fed("Xml", kettle())


def test_other_items_are_fed_as_scrapy_feeds_them():
    assert fed("JsonLines", {"price": Decimal("1.50")}) == b'{"price": "1.50"}\n'


def test_columns_keep_their_letters_in_any_script(database_url):
    names = ["मूल्य", "मुल्य", "ราคาสินค้า", "ガス", "カス", "سِعر"]
    with Database(database_url) as database:
        site = Site(database)
        site.crawl(detail("/a", of=table("सामान", **dict.fromkeys(names, "text")), **{name: name for name in names}))
        assert site.sql(f"select {', '.join(names)} from सामान") == [tuple(names)]
