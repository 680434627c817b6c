from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

timetable = pytest.importorskip("webharvest.deploy.timetable", reason="needs the scrapyd extra")


def times_due(schedule, first_day, days):
    start = datetime(*first_day, 12, tzinfo=UTC)
    ticks = [(start + timedelta(minutes=7 * n)).astimezone(ZoneInfo("Europe/Berlin")) for n in range(days * 205)]
    return [now for since, now in pairwise(ticks) if timetable.Entry("shop", schedule).is_due(since, now)]


@pytest.mark.parametrize("first_day", [(2026, 3, 27), (2026, 10, 23)])
def test_a_nightly_run_comes_once_a_night_when_the_clocks_change(first_day):
    assert [due.day - first_day[2] for due in times_due("30 2 * * *", first_day, 3)] == [1, 2, 3]


def test_weekday_zero_is_sunday():
    assert [f"{due:%A}" for due in times_due("0 3 * * 0", (2026, 6, 1), 7)] == ["Sunday"]


def test_a_site_may_have_both_kinds_of_crawl(tmp_path, monkeypatch):
    (tmp_path / "shop.toml").write_text('schedule = "0 3 * * *"\nschedule_new = "30 * * * *"')
    monkeypatch.setenv("WEBHARVEST_SITES", str(tmp_path))
    entries = [(entry.schedule, entry.settings) for entry in timetable.folder_entries()]
    assert entries == [("0 3 * * *", {}), ("30 * * * *", {"WEBHARVEST_ONLY_NEW": "1"})]
