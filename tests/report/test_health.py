"""Runs made by hand, for the states that a crawl is slow to reach."""

import pytest

from tests.support.reports import Report, done, failed, record_run
from tests.support.stores import ORIGIN, detail
from webharvest.errors import HarvestError
from webharvest.store.database import Database
from webharvest.store.runs import Outcome


@pytest.fixture
def database():
    with Database("sqlite://") as opened:
        yield opened


def products(count=10, **values):
    return [detail(f"/p/{n}", **{"name": f"台灯 {n}", "price": n, **values}) for n in range(1, count + 1)]


def test_each_database_gives_the_same_report(database_url):
    with Database(database_url) as database:
        record_run(database, products())
        record_run(database, products(price=7), [failed(f"{ORIGIN}/x", "timeout"), done(f"{ORIGIN}/about", "t2")])
        report = Report.of(database)
    assert report.figures["Changed"] == "9"
    assert report.texts(".templates code") == ["/p/{n}", "/about"]
    assert report.texts("tbody td:first-child")[0] == "台灯 1"
    assert report.texts(".gaps b") == ["timeout", "no rule"]


def test_the_databases_password_appears_nowhere(postgresql_url):
    with Database(postgresql_url.replace("@", ":hunter2@", 1)) as database:
        record_run(database, products())
        report = Report.of(database)
    assert ":***@" in report.texts(".masthead")[0]
    assert "hunter2" not in report.html


def test_a_killed_run_is_told_from_its_ledger_and_leaves_a_gap_in_later_plots(database):
    record_run(database, products(), [failed(f"{ORIGIN}/x", "http_500")], Outcome.RUNNING)
    report = Report.of(database)
    assert report.headline == "The run has not finished"
    assert "same command again" in report.steps
    assert [report.figures[name] for name in ("Rows", "Pages read", "Pages failed")] == ["10", "10", "1"]
    record_run(database, products(12))
    assert Report.of(database).texts('svg[aria-label^="Rows"] title') == ["Run 2: 12"]


@pytest.mark.parametrize(
    ("second_run", "advice"),
    [
        ({"rows": products(price=None)}, "products.price is filled in 0% of rows, down from 100%"),
        ({"rows": products(), "unparsed": {"products.price": 2}}, "products.price has values that are no money: 2"),
        ({"rows": products(), "gaps": ["timeout"]}, "with them new records. The site did not answer"),
        ({"rows": products(), "failed": {"http_404": 5, "robots": 90}}, "5 of 15 pages failed"),
        ({"rows": products(), "warnings": ["Template t2 may hold products too"]}, "Template t2 may hold"),
        ({"rows": products(), "entries": [done(f"{ORIGIN}/p/0?a&b")]}, f"webharvest explain '{ORIGIN}/p/0?a&b' --site"),
        ({"rows": products(), "outcome": Outcome.INTERRUPTED}, "To finish it"),
        ({"entries": [done(f"{ORIGIN}/about", "t2")]}, "--example FIELD=VALUE"),
    ],
)
def test_what_needs_a_look_is_said_first(database, second_run, advice):
    record_run(database, products())
    assert Report.of(database).headline == "The run is healthy"
    record_run(database, **second_run)
    report = Report.of(database)
    assert report.page.css(".verdict.check")
    assert advice in report.steps


def test_review_forms_that_share_the_records_template_are_listed_but_are_no_fault(database):
    record_run(database, products(), [done(f"{ORIGIN}/p/{n}/review") for n in range(10)])
    report = Report.of(database)
    assert report.headline == "The run is healthy"
    assert "/p/0/review" in report.texts(".gaps a")


def test_a_watch_list_is_healthy_although_it_sees_only_its_pages(database):
    record_run(database, products(), outcome=Outcome.PARTIAL, gaps=["chosen_pages"])
    assert Report.of(database).headline == "The run is healthy"


def test_the_least_healthy_site_comes_first_and_one_can_be_chosen(database):
    record_run(database, products(), site="alpha")
    record_run(database, outcome=Outcome.FAILED, site="omega", errors=["Cannot crawl it."])
    report = Report.of(database)
    assert report.headline == "1 of 2 sites needs a look"
    assert report.texts(".sites b") == ["omega", "alpha"]
    assert "omega" not in Report.of(database, "alpha").html
    with pytest.raises(HarvestError, match="Its sites: alpha, omega"):
        Report.of(database, "alfa")


def test_a_database_without_a_run_is_an_error(database):
    with pytest.raises(HarvestError, match="holds no run"):
        Report.of(database)


def test_a_rate_is_rounded_to_all_or_none_only_if_it_is(database):
    rows = products(400)
    rows[0].update(price=None, stock="one left")
    record_run(database, rows)
    assert Report.of(database).texts(".fields .share") == ["100%", "99%", "1%"]


def test_a_change_deep_in_a_long_text_is_shown(database):
    for ending in ("oak", "elm"):
        record_run(database, products(1, stock="word " * 32 + ending))
    (change,) = Report.of(database).texts(".changes ins")
    assert change.startswith("…")
    assert change.endswith("word elm")


def test_the_size_is_bounded_however_large_the_site(database):
    pages = [done(f"{ORIGIN}/k{n % 500}/{n}", f"t{n % 500 + 2}") for n in range(5000)]
    pages += (failed(f"{ORIGIN}/dead/{n}", f"http_{400 + n % 150}") for n in range(2000))
    warnings = [f"{n} {'long ' * 1000}" for n in range(100)]
    record_run(database, products(300, stock="a" * 5000))
    record_run(database, products(300, stock="b" * 5000), pages, warnings=warnings)
    report = Report.of(database)
    assert len(report.html) < 100_000
    assert {
        "And 471 more templates.",
        "And 260 more changes, which webharvest changes lists.",
        "And 88 more points.",
    } <= set(report.texts(".rest"))
