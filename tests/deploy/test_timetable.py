import time
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

timetable = pytest.importorskip("webharvest.deploy.timetable", reason="needs the scrapyd extra")
tz = pytest.importorskip("dateutil.tz", reason="needs the scrapyd extra")


@pytest.fixture(autouse=True)
def central_europe(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def times_due(schedule, first_day, days):
    start, zone = datetime(*first_day, 12, tzinfo=UTC), tz.tzlocal()
    ticks = [(start + timedelta(minutes=7 * n)).astimezone(zone) for n in range(days * 205)]
    return [now for since, now in pairwise(ticks) if timetable.Schedule("shop", schedule).is_due(since, now)]


@pytest.mark.parametrize("first_day", [(2026, 3, 27), (2026, 10, 23)])
def test_a_nightly_run_comes_once_a_night_when_the_clocks_change(first_day):
    assert [due.day - first_day[2] for due in times_due("30 2 * * *", first_day, 3)] == [1, 2, 3]


def test_weekday_zero_is_sunday():
    assert [f"{due:%A}" for due in times_due("0 3 * * 0", (2026, 6, 1), 7)] == ["Sunday"]


def test_a_shorthand_is_a_schedule():
    assert [f"{due:%d %H}" for due in times_due("@daily", (2026, 6, 1), 2)] == ["02 00", "03 00"]


def test_a_site_may_have_both_kinds_of_crawl(tmp_path, monkeypatch):
    (tmp_path / "shop.toml").write_text('schedule = "0 3 * * *"\nschedule_new = "30 * * * *"')
    monkeypatch.setenv("WEBHARVEST_SITES", str(tmp_path))
    entries = [(schedule.line, schedule.settings) for schedule in timetable.folder_schedules()]
    assert entries == [("0 3 * * *", {}), ("30 * * * *", {"WEBHARVEST_ONLY_NEW": "1"})]
