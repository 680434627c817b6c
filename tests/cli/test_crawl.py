import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.support.commands import FULL_SPEED, environment, run
from tests.support.server import Reply
from tests.support.shops import live_shop
from webharvest.demo import Blog, PaperSearch, Shop


def test_the_demo_stores_every_sample_record_past_any_proxy_and_can_run_twice(tmp_path):
    for _ in range(2):
        done = run(tmp_path, "webharvest", "demo", env={"no_proxy": ""})
        assert "sqlite:///demo.db" in done.stderr
        assert "Sample" in done.stderr
        assert not done.stdout
        with closing(sqlite3.connect(tmp_path / "demo.db")) as database:
            for sample in (Shop(), Blog(), PaperSearch()):
                count = database.execute(f"select count(*) from {sample.table}").fetchone()
                assert count == (len(list(sample.records())),)
            assert database.execute("select count(*) from products_variants").fetchone() == (120,)
            assert database.execute("select count(*), count(_reply_to) from posts_comments").fetchone() == (40, 20)


def test_a_url_with_examples_gives_a_table(tmp_path):
    with live_shop(tmp_path, products=16) as shop:
        product = shop.stock.product(2)
        examples = ["--example", f"name={product.name}", "--example", f"price={product.price}"]
        run(tmp_path, "webharvest", "crawl", shop.server.url("/product/2"), *examples, *FULL_SPEED)
        assert {n: row["price"] for n, row in shop.rows().items()} == {
            n: row["price"] for n, row in shop.truth().items()
        }


def test_a_crawl_goes_on_when_the_reader_of_its_messages_has_gone(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with live_shop(tmp_path, products=16) as shop, os.fdopen(writer, "wb") as pipe:
        shop.server.routes["/robots.txt"] = Reply(f"Sitemap: {shop.server.url('/map.xml')}")
        shop.server.routes["/map.xml"] = Reply("", 501)  # which gives a warning in mid-crawl
        command = [Path(sys.executable).with_name("webharvest"), "crawl", shop.server.url(), *FULL_SPEED]
        done = subprocess.run(command, cwd=tmp_path, env=environment(), stderr=pipe, timeout=60, check=False)
        assert (done.returncode, len(shop.rows())) == (0, 16)


def test_a_bare_url_gives_a_table_and_a_site_file_that_teaches_it(tmp_path):
    with live_shop(tmp_path, products=16) as shop:
        run(tmp_path, "webharvest", "crawl", shop.server.url(), "--write-site", "draft.toml", *FULL_SPEED)
        draft = tmp_path / "draft.toml"
        draft.write_text(draft.read_text("utf-8").replace("\nprice =", "\ncost ="), "utf-8")
        run(tmp_path, "webharvest", "crawl", "draft.toml", "--db", "sqlite:///taught.db", *FULL_SPEED)
        exported = run(tmp_path, "webharvest", "export", "--db", "sqlite:///taught.db").stdout
        wanted = {row["name"]: row["price"] for row in shop.truth().values()}
        assert dict(shop.sql("select name, price from products")) == wanted
        assert {row["name"]: row["cost"] for row in map(json.loads, exported.splitlines())} == wanted


def test_a_pages_text_cannot_drive_the_terminal(tmp_path):
    with live_shop(tmp_path, products=16) as shop:
        for number in range(1, 17):
            shop.change(number, name=f"[red]Lamp\x1b[2J\x9b {number}")
        done = run(tmp_path, "webharvest", "crawl", shop.server.url(), *FULL_SPEED)
    assert "[red]Lamp" in done.stderr
    assert not {"\x1b", "\x9b"} & set(done.stderr)


def test_a_failed_export_leaves_the_older_file_whole(tmp_path):
    with live_shop(tmp_path, products=8) as shop:
        shop.crawl()
    run(tmp_path, "webharvest", "export", "--table", "products", "--out", "rows.csv")
    before = (tmp_path / "rows.csv").read_bytes()
    assert run(tmp_path, "webharvest", "export", "--table", "none", "--out", "rows.csv", check=False).returncode == 1
    assert run(tmp_path, "webharvest", "export", "--out", "harvest.db", check=False).returncode == 1
    assert (tmp_path / "rows.csv").read_bytes() == before
    assert b"name," in before
