"""A board's entries, which have no pages of their own, shift and change overnight."""

import json
from datetime import date, timedelta

import pytest

from tests.support.nights import Nights
from tests.support.teashop import framed
from tests.support.threads import sentence
from webharvest.store.database import Database

FIELDS = ("title", "firm", "date", "pay")
FIRMS = ["Acme Ltd", "Borg Works", "Cobalt", "Dune", "Elm Group"]
TABLE = (
    "<table><tr><th>Title<th>Firm<th>Date<th>Pay{}</table>",
    "<tr><td>{title}{badge}<td>{firm}<td>{date}<td>{shown_pay}",
)
CARDS = (
    "<div class=board>{}</div>",
    "<div class=row><b>{title}{badge}</b><em>{firm}</em><small>{date}</small><strong>{shown_pay}</strong></div>",
)


def job(n):
    day, pay = date(2024, 1, 1) + timedelta(n), None if n % 12 == 6 else 20_000 + 500 * n
    return {"title": sentence(n, 4)[:-1], "firm": FIRMS[n % 5], "date": day, "pay": pay}


JOBS = [job(n) for n in range(24)]


def board(jobs, design=TABLE, size=6, badge=""):
    rows = [
        design[1].format(**each, shown_pay=f"£{each['pay']:,}" if each["pay"] else "", badge=badge * (n % 4 == 0))
        for n, each in enumerate(jobs)
    ]
    pages = (framed(design[0].format("".join(rows[at : at + size]))) for at in range(0, len(rows), size))
    return {f"/jobs?page={number}": page for number, page in enumerate(pages, 1)}


@pytest.fixture
def nights():
    with Database("sqlite://") as database:
        yield Nights(database, [{"page": "jobs?page=1", "fields": each} for each in JOBS[:2]])


def assert_stored(nights, jobs):
    rows = [(*row, pay and int(pay)) for *row, pay in nights.rows(*FIELDS)]
    assert (set(rows), len(rows), nights.outcome) == ({tuple(each.values()) for each in jobs}, len(jobs), "complete")


def test_an_entry_of_a_list_of_one_page_may_lose_a_value(nights):
    nights.crawl(board(JOBS, size=50))
    now = [each | {"pay": None} if n == 7 else each for n, each in enumerate(JOBS)]
    nights.crawl(board(now, size=50))
    assert_stored(nights, now)


WIDER = TABLE[0].replace("<th>", "<th>Hours<th>", 1), TABLE[1].replace("<td>", "<td>Full time<td>", 1)


@pytest.mark.parametrize(("new", "design"), [(0, CARDS), (11, CARDS), (11, WIDER)])
def test_a_redesign_is_repaired_although_new_entries_have_pushed_the_old_ones_on(nights, new, design):
    nights.crawl(board(JOBS))
    now = [job(100 + n) for n in range(new)] + JOBS
    nights.crawl(board(now, design))
    assert_stored(nights, now)


@pytest.mark.parametrize("design", [TABLE, CARDS])
def test_a_badge_that_entries_gain_is_no_part_of_their_titles(nights, design):
    nights.crawl(board(JOBS, design))
    now = [job(100 + n) for n in range(7)] + JOBS
    nights.crawl(board(now, design, badge=" <span class=badge>New</span>"))
    assert_stored(nights, now)


def test_a_title_that_says_updated_takes_no_date_from_its_entry(nights):
    jobs = [each | {"title": "Terms updated"} if n == 7 else each for n, each in enumerate(JOBS)]
    for shown in (JOBS, jobs):
        entries = [{name: each[name] for name in ("firm", "title", "date", "pay")} for each in shown]
        nights.crawl({"/jobs?page=1": json.dumps({"jobs": entries}, default=str)})
    assert dict(nights.rows("title", "date"))["Terms updated"] == JOBS[7]["date"]


def test_a_sale_may_end_on_a_list_whose_entries_are_all_new():
    def offers(numbers, was):
        cells = (f"<li><b>{job(n)['title']}</b> {was.format(n + 90)} <span>£{n + 10}.00</span>" for n in numbers)
        return {"/offers": framed(f"<ul>{''.join(cells)}</ul>")}

    taught = [{"page": "offers", "fields": {"name": job(n)["title"], "was": n + 90, "price": n + 10}} for n in (0, 1)]
    with Database("sqlite://") as database:
        nights = Nights(database, taught)
        nights.crawl(offers(range(8), "<del>£{}.00</del>"))
        assert nights.crawl(offers(range(20, 28), "")).errors == []
