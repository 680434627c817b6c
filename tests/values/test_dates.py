import random
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from babel.dates import format_date, format_datetime, format_timedelta

from webharvest.document.page import Page
from webharvest.rows import FieldType
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract
from webharvest.values import Convention
from webharvest.values.dates import dates_in, read_date, read_datetime
from webharvest.values.inference import infer_convention, infer_type
from webharvest.values.locale import Locale

MARCH_4 = date(2024, 3, 4)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("2024-03-04", ""),
        ("2024/3/4", ""),
        ("2024-03-04T23:30:00-08:00", ""),
        ("20240304", ""),
        ("1709550000", ""),
        ("发表于 2024年3月4日", ""),
        ("2024년 3월 4일", ""),
        ("2024. 03. 04.", "hu"),
        ("March 4, 2024", ""),
        ("4 Mar '24", ""),
        ("4 Maa 2024", "nl"),
        ("asked Mar 4 ’24 at 10:20", ""),
        ("3月 4, 2024", "zh"),
        ("4 3月, 2024", "zh"),
        ("Posted on Monday, Mar. 4th, 2024 by Ann", ""),
        ("Mon, 04 Mar 2024 10:00:00 GMT", ""),
        ("Mon Mar 4 10:00:00 UTC 2024", ""),
        ("the 4th of March 2024", ""),
        ("04-MAR-2024", ""),
        ("10:30 - 4 March 2024", ""),
        ("4. März 2024", "de"),
        ("4. März 2024", "en"),
        ("mardi 4 mars 2024", "fr"),
        ("4 de marzo de 2024", "es"),
        ("4 марта 2024 г.", "ru"),
        ("4 marca 2024", "pl"),
        ("2024. március 4.", "hu"),
        ("4 tháng 3, 2024", "vi"),
        ("04.03.2024", ""),
        ("04/03/2024", "en-GB"),
        ("04/03/24", "fr"),
        ("03/04/2024", "en-US"),
        ("24/03/04", "ja"),
    ],
)
def test_a_date_is_read_as_its_language_writes_it(text, language):
    assert read_date(text, Convention(), Locale.parse(language)) == MARCH_4


@pytest.mark.parametrize(
    "text",
    [
        "2 days ago",
        "yesterday",
        "March 4",
        "March 2024",
        "3月4日",
        "2024",
        "2024-02-30",
        "03/04/2024",
        "3-5 March 2024",
        "March 3 - April 5, 2024",
        "2024-03-04, updated 2024-05-01",
        "25/03/55",
        "25/03/2567",
        "002.937.72",
        "10.1.2.2024",
    ],
)
def test_nothing_is_filled_in_or_guessed(text):
    assert read_date(text, Convention(), Locale.parse("en")) is None


def test_a_themes_default_language_is_not_trusted_abroad():
    assert read_date("03/04/2024", Convention(), Locale.parse("en-US", "https://a.example.co.uk/")) is None


@pytest.mark.parametrize(("remark", "type"), [("over 3 years late", FieldType.DATE), ("under review", FieldType.TEXT)])
def test_a_date_may_say_how_long_it_has_been(remark, type):
    texts = [f"{day}/03/2024 ({remark})" for day in range(14, 20)]
    assert infer_type("target", texts, Locale.parse("en-GB")) is type


def test_the_column_outranks_the_language_and_refuses_what_contradicts_it():
    day_first, american = Convention(date_order="DMY"), Locale.parse("en-US")
    assert read_date("04/03/2024", day_first, american) == read_date("2024-03-04", day_first, american) == MARCH_4
    assert read_date("03/25/2024", day_first, american) is None


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-04T23:30:05.25-08:00", "23:30:05.250000-08:00"),
        ("2024-03-04T23:30Z", "23:30:00+00:00"),
        ("2024-03-04 23:30:00 +0530", "23:30:00+05:30"),
        ("March 4, 2024 at 12:05 a.m. EST", "00:05:00-05:00"),
        ("March 4, 2024, noon", "12:00:00"),
        ("3pm, 4 March 2024", "15:00:00"),
        ("2024年3月4日 下午3:20", "15:20:00"),
        ("4 mars 2024 à 14h30", "14:30:00"),
        ("4 March 2024, 10:00-12:00", "10:00:00"),
        ("Mon Mar 4 10:00:00 UTC 2024", "10:00:00+00:00"),
        ("4 March 2024", "00:00:00"),
    ],
)
def test_a_time_keeps_the_pages_own_clock(text, moment):
    assert read_datetime(text, Convention(), Locale()).isoformat() == f"2024-03-04T{moment}"


def test_an_impossible_time_is_not_dropped_in_silence():
    assert read_datetime("2024-03-04 25:61", Convention(), Locale()) is None


def test_a_search_gives_every_reading():
    assert list(dates_in("a 03/04/2024 b 4 Mar 2024")) == [(2, 12, {MARCH_4, date(2024, 4, 3)}), (15, 25, {MARCH_4})]


@pytest.mark.parametrize(
    ("form", "order"),
    [("%d/%m/%Y", "DMY"), ("%m-%d-%y", "MDY"), ("%y.%m.%d", "YMD"), ("%A %d %B %Y", ""), ("%b %d, %Y", "")],
)
def test_any_day_is_read_back(form, order):
    generator = random.Random(1)
    for _ in range(200):
        day = date.fromordinal(date(1970, 1, 1).toordinal() + generator.randrange(25_000))
        assert read_date(day.strftime(form), Convention(date_order=order), Locale()) == day


TAGS = "en_AU de_AT fr_CA es_CO pt_BR da_DK fi_FI pl_PL hu_HU lv_LV el_GR he_IL hi_IN th_TH vi_VN zh_TW ko_KR".split()
NOW = datetime(2024, 6, 20, 12, tzinfo=UTC)


@pytest.mark.parametrize("tag", TAGS)
def test_any_moment_is_read_back_as_cldr_writes_it(tag):
    generator, locale = random.Random(tag), replace(Locale.parse(tag), now=NOW)
    for month in range(1, 13):
        moment = datetime(2024, month, generator.randint(13, 28), generator.randrange(24), generator.randrange(60))
        assert read_datetime(format_datetime(moment, locale=tag), Convention(), locale) == moment
        assert read_date(format_date(moment, "full", tag), Convention(), locale) == moment.date()
    for unit in ("hours", "days", "weeks"):
        ago = timedelta(**{unit: 3})
        assert read_datetime(format_timedelta(-ago, add_direction=True, locale=tag), Convention(), locale) == NOW - ago


@pytest.mark.parametrize(
    ("text", "tag", "clock"),
    [
        ("15点30分", "zh", "15:30:00"),
        ("15.30 Uhr MEZ", "de", "15:30:00+01:00"),
        ("3:30 pm PST", "en", "15:30:00-08:00"),
        ("15:30 IST", "en-IN", "15:30:00+05:30"),
        ("15:30 IST", "en", "15:30:00"),
    ],
)
def test_a_zone_is_read_where_it_has_one_meaning(text, tag, clock):
    assert read_datetime(f"2024-03-04 {text}", Convention(), Locale.parse(tag)).isoformat() == f"2024-03-04T{clock}"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("an hour ago", 20),
        ("Posted 3 days, 2 hours ago", 17),
        ("5 mins ago", 20),
        ("3天前", 17),
        ("Gestern, 14:30", 19),
    ],
)
def test_a_recent_time_counts_from_the_fetch(text, day):
    assert read_date(text, Convention(), Locale("en", now=NOW)) == date(2024, 6, day)


def test_a_stored_day_stays_while_the_wording_fits_it():
    rules = RuleSet((Rule("t", (FieldRule(Concept("day", FieldType.DATE), "//b"),)),))

    def fetched(text, days_later):
        return extract(rules, Page("p", f"<b>{text}</b>", fetched=NOW + timedelta(days_later)))[0]

    stored = fetched("3 days ago", 0)["day"]
    assert fetched("3 days ago", 0.6).allows("day", stored)
    assert fetched("1 week ago", 9).allows("day", stored)
    assert fetched("2 months ago", 70).allows("day", stored)
    assert fetched("2 months ago", 70)["day"] is None
    assert not fetched("1 hour ago", 9).allows("day", stored)


@pytest.mark.parametrize(
    ("texts", "order"),
    [
        ([f"{25 + n % 2}/07/{13 + n}" for n in range(12)], "YMD"),
        ([f"{13 + n}/07/{25 + n % 2}" for n in range(12)], "DMY"),
        ([f"25/07/{13 + n}" for n in range(12)], "DMY"),
    ],
)
def test_short_years_lead_where_a_column_has_few_of_them_and_many_days(texts, order):
    assert infer_convention(FieldType.DATE, texts, Locale("en")).date_order == order
