"""What each alert tells, of runs that are made by hand."""

import sys

import pytest

from tests.support.inboxes import SECRET
from tests.support.reports import record_run
from tests.support.stores import ORIGIN, child, detail, table, with_children
from webharvest.alerts import Alerter
from webharvest.alerts.digest import Digest
from webharvest.errors import HarvestError
from webharvest.sitefile import site_from
from webharvest.store import runs
from webharvest.store.database import Database
from webharvest.store.runs import Outcome

GOODS = with_children(
    table("goods", name="text", price="money", price_currency="text", stock="text"), variants={"size": "text"}
)


def good(price=10, currency="GBP", name="Mug", stock=None, sizes=(), page=None):
    values = {"name": name, "price": price, "price_currency": currency, "stock": stock}
    return detail(page or f"/{name}", of=GOODS, variants=[child(size=size) for size in sizes], **values)


def alerter(*alerts):
    return Alerter(site_from("shop", {"alerts": [{"to": "${ALERT_URL}", **alert} for alert in alerts]}))


@pytest.fixture
def watch(webhook):
    """Gives a function that makes a run, and returns what the webhook is told."""
    with Database("sqlite://") as database:

        def watching(*alerts, database=database):
            def run(*rows, outcome=Outcome.COMPLETE, **summary):
                record_run(database, rows, outcome=outcome, **summary)
                if not outcome.is_unfinished:
                    database.transact(lambda c: alerter(*alerts).enter(c, runs.latest(c)[0].id))
                    assert bool(alerter(*alerts).deliver(database)) == webhook.is_down
                return webhook.take()

            return run

        yield watching


@pytest.mark.parametrize(
    ("condition", "prices", "told"),
    [
        ({"falls": "10%"}, [10, 9.5, 8.55, 8.55, 20, 2], [8.55, 2]),
        ({"rises": 2}, [10, 11, 13, 5], [13]),
        ({"below": 8}, [10, 8, 7, 6, 9, 7.5], [7, 7.5]),
        ({"above": "£12"}, [15, 10, None, 13, 14], [13]),
        ({"below": "8 EUR"}, [10, 7], []),
        ({"becomes": 0}, [10, 0, 0, 1], [0]),
        ({}, [10, 10, 11, 11], [11]),
    ],
)
def test_a_condition_is_told_when_it_comes_true(watch, condition, prices, told):
    run = watch({"table": "goods", "field": "price", **condition})
    assert [price for price in prices if run(good(price))] == told


@pytest.mark.parametrize("condition", [{"falls": "10%"}, {"below": 100}])
def test_amounts_in_different_currencies_are_not_compared(watch, condition):
    run = watch({"field": "price", **condition})
    assert run(good(1500, "JPY")) == run(good(8, "GBP")) == []


def test_a_text_becomes_another_whatever_its_case(watch):
    run = watch({"field": "stock", "becomes": "in stock"})
    assert [bool(run(good(stock=stock))) for stock in ("Sold out", "In  Stock", "In stock")] == [False, True, False]


def test_one_digest_has_all_that_a_targets_alerts_ask_for(watch):
    run = watch({}, {"on": ["new", "changed"]}, {"field": "price", "below": 8})
    assert run(good()) == []
    rows = good(6, sizes="S"), good(5, name="Cup", sizes="SML"), good(20, name="Jug")
    assert run(*rows, repairs=["Version 2 of the rules repairs price."]) == [
        (
            "shop: the rules were repaired, 4 changes",
            "Version 2 of the rules repairs price.\n\n"
            f"Mug: price 10.00 GBP → 6.00 GBP (-40%)\n{ORIGIN}/Mug\n\n"
            f"Cup: new\n{ORIGIN}/Cup\n\nJug: new\n{ORIGIN}/Jug\n\nMug › S: new\n{ORIGIN}/Mug",
        )
    ]
    assert run(*rows) == []


def test_a_new_record_is_told_if_it_starts_beyond_a_bound(watch):
    run = watch({"field": "price", "below": 8})
    run(good())
    [(_, text)] = run(good(5, name="Cup"), good(9, name="Jug"))
    assert text == f"Cup: new, price 5.00 GBP\n{ORIGIN}/Cup"


def test_the_changes_of_a_killed_run_and_a_refused_message_come_with_the_next(watch, webhook, database):
    run = watch({"on": "changed"}, database=database)
    run(good(10))
    run(good(9), outcome=Outcome.RUNNING)
    webhook.is_down = True
    assert run(good(9)) == []
    webhook.is_down = False

    [(title, text)] = run(good(8))
    assert (title, text.count("9.00 GBP")) == ("shop: 2 changes", 2)
    assert run(good(8)) == []


def test_a_long_digest_leads_with_the_largest_and_says_where_the_rest_is(watch):
    run = watch({"on": "changed"})
    run(*(good(100, name=f"Mug{n}") for n in range(60)))
    [(_, text)] = run(*(good(99 - n, name=f"Mug{n}") for n in range(60)))
    assert text.startswith("Mug59: price")
    assert text.endswith("And 35 more: webharvest changes --site shop --since 1")
    assert Digest("shop", 1, changes=["x" * 90] * 3, count=3).body(200).count("x" * 90) == 1


def test_a_pages_text_becomes_no_markup_and_no_mention(watch):
    run = watch({"on": "new"})
    run(good())
    name = "<!channel> @all *a* _b_ `c` ~d~\n[e](https://x.example) &lt; #f"
    [(_, text)] = run(good(name=name, page="/<@U1>|*(x)_@all"))
    words, link = text.split("\n")
    assert not set(words) & set("<>@*_`~[]&#")
    assert "://" not in words
    assert link == f"{ORIGIN}/%3C%40U1%3E%7C%2A%28x%29_%40all"


@pytest.mark.parametrize(
    ("alert", "message"),
    [
        ({"falls": "10%"}, "name the field"),
        ({"field": "price", "below": "10%"}, "use falls or rises"),
        ({"field": "price", "falls": "1,5"}, r"alerts\[1\].falls: '1,5' is no bound"),
        ({"field": "price", "falls": "-10%"}, "without a minus"),
        ({"on": ["deleted"]}, "'failed', 'repaired', 'new'"),
        ({"drops": 1}, "an alert has to, on"),
        ({"to": "${UNSET_ALERT_URL}"}, "set 'UNSET_ALERT_URL' in the environment"),
        ({"to": f"nonsense://{SECRET}"}, "alert 1 of shop is not an Apprise URL"),
    ],
)
def test_a_mistake_is_explained_and_shows_no_secret(webhook, caplog, alert, message):
    caplog.set_level("DEBUG")
    with pytest.raises(HarvestError, match=message) as refusal:
        alerter(alert)
    assert SECRET not in str(refusal.value) + caplog.text


def test_alerts_name_their_extra(webhook, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert alerter().test() == {}
    with pytest.raises(HarvestError, match=r"webharvest\[alerts\]"):
        alerter({})
