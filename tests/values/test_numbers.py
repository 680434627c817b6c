import random
from decimal import Decimal

import pytest

from webharvest.values import Convention
from webharvest.values.locale import Locale
from webharvest.values.numbers import numbers_in, read_integer, read_number


def read(text, language="", **convention):
    number = read_number(text, Convention(**convention), Locale.parse(language))
    return None if number is None else str(number)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("12", "12"),
        ("-3,5", "-3.5"),
        ("−0.125", "-0.125"),
        (".5", "0.5"),
        ("1,234.50", "1234.50"),
        ("1.234.567", "1234567"),
        ("1\u202f299,00", "1299.00"),
        ("1’299.95", "1299.95"),
        ("12,34,567", "1234567"),
        ("１２３", "123"),
        ("٤٥", "45"),
        ("(17 reviews)", "17"),
        ("No.5", "5"),
        ("1.2k", "1200"),
        ("3.5万", "35000"),
        ("5 km", "5"),
    ],
)
def test_a_number_that_can_be_read_one_way_needs_no_convention(text, number):
    assert read(text) == number


@pytest.mark.parametrize(
    "text", ["6-5", "002.937.72", "0123", "1.2.3", "4.5 out of 5", "1e5", "n/a", "9" * 40, "3.350"]
)
def test_anything_else_is_not_guessed(text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("language", "number"), [("de", "3350"), ("en", "3.350"), ("de-CH", "3.350"), ("es-MX", "3.350")]
)
def test_the_language_settles_what_the_number_leaves_open(language, number):
    assert read("3.350", language) == number


def test_the_column_outranks_the_language_and_refuses_what_contradicts_it():
    assert read("3.350", "en", decimal=",") == "3350"
    assert read("3.35", "en", decimal=",") is None


@pytest.mark.parametrize("text", ["4.5", str(2**63)])
def test_an_integer_is_never_rounded_or_too_large_to_store(text):
    assert read_integer(text, Convention(), Locale()) is None


def test_a_search_gives_every_reading():
    assert list(numbers_in("ab 3.350 € 7.600,-")) == [(3, 8, {Decimal("3.35"), 3350}), (11, 18, {7600})]


@pytest.mark.parametrize(("group", "decimal"), [(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")])
def test_any_number_is_read_back_under_its_convention(group, decimal):
    generator = random.Random(1)
    for _ in range(300):
        number = Decimal(generator.randint(-(10**9), 10**9) // 10 ** generator.randrange(9)).scaleb(
            -generator.randrange(4)
        )
        text = f"{number:,f}".translate({ord(","): group, ord("."): decimal})
        assert read(text, decimal=decimal) == str(number)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("2 1/2 cups", "2.5"),
        ("1½", "1.5"),
        ("3/4", "0.75"),
        ("१२३", "123"),
        ("4/5", None),
        ("3/4/2024", None),
        ("1½ or 2", None),
    ],
)
def test_fractions_and_other_digits(text, number):
    assert read_number(text, Convention(), Locale()) == (number and Decimal(number))
