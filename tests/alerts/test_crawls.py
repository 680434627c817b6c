"""Alerts from real crawls, to a real webhook and a real mail server."""

import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest

from tests.support.commands import wait_until
from tests.support.inboxes import SECRET, mail_server
from tests.support.server import Reply
from tests.support.shops import live_shop, renamed

DROPS = {"to": "${ALERT_URL}", "table": "products", "field": "price", "falls": "10%"}


@pytest.fixture
def shop(tmp_path, webhook):
    with live_shop(tmp_path, products=16) as shop:
        shop.site["alerts"] = [DROPS, {"to": "${ALERT_URL}"}]
        yield shop


def test_a_drop_is_told_once_though_the_target_was_down(shop, webhook):
    shop.crawl()
    shop.change(3, price=Decimal("0.50"))
    webhook.is_down = True
    log = shop.crawl("-L", "DEBUG").stderr
    assert "did not take its message" in log
    assert shop.rows() == shop.truth()
    assert log.index("GBP → 0.50 GBP") < log.index("Table products")
    shop.command("report")
    report = (shop.folder / "report.html").read_text()
    assert "did not take its message" in report
    with closing(sqlite3.connect(shop.folder / "harvest.db")) as database:
        assert SECRET not in log + report + "".join(database.iterdump())

    webhook.is_down = False
    shop.crawl()
    [(title, text)] = webhook.take()
    assert title == "shop: 1 change"
    assert text.startswith(f"{shop.stock.product(3).name}: price ")
    assert text.endswith(shop.server.url("/product/3"))

    shop.restyle = renamed
    shop.crawl()
    assert [title for title, _ in webhook.take()] == ["shop: the rules were repaired"]


def test_a_run_that_is_killed_while_it_sends_leaves_the_message_to_the_next(shop, webhook):
    shop.crawl()
    shop.change(3, price=Decimal("0.50"))
    with webhook.hanging() as has_come, shop.start():
        wait_until(has_come.is_set)
    shop.crawl()
    assert [title for title, _ in webhook.take()] == ["shop: 1 change"]


def test_a_failed_night_is_told_by_mail_even_without_a_database(shop):
    with mail_server() as (target, mails):
        shop.server.routes["*"] = Reply("Denied", 403)
        assert shop.crawl(env={"ALERT_URL": target}, check=False).returncode == 1
        assert shop.crawl(env={"ALERT_URL": target, "WEBHARVEST_DB": "no/folder.db"}, check=False).returncode == 1

    assert [(mail["Subject"], mail["To"]) for mail in mails] == [("shop: a run failed", "me@example.com")] * 2
    assert "Run 1 failed." in mails[0].get_body(["plain"]).get_content()
    assert "cannot be made" in mails[1].get_body(["plain"]).get_content()


def test_a_command_sends_a_test(shop, webhook):
    assert "took the message" in shop.command("test-alerts", "shop").stderr
    assert [title for title, _ in webhook.take()] == ["shop: a test"]
    webhook.is_down = True
    done = shop.command("test-alerts", "settings/sites/shop.toml", check=False)
    assert (done.returncode, "did not take" in done.stderr, SECRET in done.stderr) == (1, True, False)


def test_an_alert_on_a_field_that_the_site_lacks_is_pointed_out(shop):
    shop.site["alerts"] = [DROPS | {"field": "cost"}]
    assert "Alert 1 is on the field cost, which is none of name, price" in shop.crawl().stderr
