"""A record's labelled facts, of which each page has some, in any order."""

import random

import pytest

from tests.learning.test_discovery import WORDS, name_of, page, phrase
from tests.learning.test_irregular_lists import read


def in_turn(frame, each):
    return lambda facts: frame.format("".join(each.format(*pair) for pair in facts.items()))


def across(facts):
    labels, values = ("".join(f"<{tag}>{x}" for x in row) for tag, row in (("th", facts), ("td", facts.values())))
    return f"<table><tr>{labels}<tr>{values}</table>"


LAYOUTS = {
    "table": in_turn("<table>{}</table>", "<tr><th>{}<td>{}"),
    "items": in_turn("<ul>{}</ul>", "<li>{}: {}"),
    "bold lines": in_turn("<p>{}</p>", "<b>{}:</b> {}<br>"),
    "one line": in_turn("<p>{}</p>", "{}: {} | "),
    "tiles": in_turn("<div>{}</div>", "<div><div class=v>{1}</div><div class=k>{0}</div></div>"),
    "across": across,
}


def flats(layout):
    """The first has as many rooms as its storey's number."""
    dice, pages, records = random.Random(1), [], []
    for n in range(14):
        facts = {"Town": WORDS[n % 6].title(), "Rooms": 2 + n % 3, "Storey": 2 + n % 5}
        records.append(facts | {name: None for name, period in (("Town", 5), ("Rooms", 3)) if n % period == 1})
        shown = {name: value for name, value in dice.sample(list(records[-1].items()), 3) if value}
        main = f"<h1>{name_of(n)}</h1>{LAYOUTS[layout](shown)}<div class=description><p>{phrase(n, 50)}.</p></div>"
        pages.append(page(f"flats/{n}", name_of(n), main))
    return pages, [tuple(each.values()) for each in records]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_fact_is_read_by_its_label_though_two_are_equal_in_the_example(layout):
    pages, records = flats(layout)
    example = dict(zip(("place", "rooms", "floor"), records[0], strict=True))
    assert [tuple(map(row.get, example)) for row in read(pages, {"title": name_of(0), **example})] == records


def test_facts_under_a_row_of_labels_are_discovered():
    pages, records = flats("across")
    assert [(row["town"], row["rooms"], row["storey"]) for row in read(pages)] == records


def test_the_first_of_several_tiles_is_no_column():
    assert all(row.get("text") is None for row in read(flats("tiles")[0]))


def test_a_labelled_value_is_read_where_it_has_no_link():
    agents = [f"{WORDS[n % 5].title()} Lee" for n in range(12)]
    shown = (each if n % 4 == 3 else f'<a href="/agent/{n % 5}">{each}</a>' for n, each in enumerate(agents))
    mains = (f"<h1>{name_of(n)}</h1><ul><li>Rooms: {n}<li>Contact: {each}</ul>" for n, each in enumerate(shown))
    pages = [page(f"flats/{n}", name_of(n), main) for n, main in enumerate(mains)]
    assert [row["agent"] for row in read(pages, {"title": name_of(0), "agent": agents[0]})] == agents


def test_a_word_that_the_examples_title_has_too_is_read_from_its_own_place():
    def inn(n):
        menu = f"<p><b><i>{kinds[n]}</i></b> <b><i>Lunch</i></b></p>" * bool(kinds[n])
        return page(
            f"inns/{n}", "Eat", f"<h1>{names[n]}</h1><div><p><b><i>Open</i></b> {phrase(n, 30)}</p>{menu}</div>"
        )

    kinds = [None if n % 4 == 3 else f"Fine {WORDS[n % 5]}" for n in range(12)]
    names = [f"{kinds[0]} Cuisine II", *map(name_of, range(1, 12))]
    assert [row["kind"] for row in read(list(map(inn, range(12))), {"kind": kinds[0], "name": names[0]})] == kinds
