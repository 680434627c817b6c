"""Lists: new entries push the old ones onto the next page, and each entry leads to its record's own."""

import json
from dataclasses import replace

import pytest

from tests.support.nights import Nights
from tests.support.teashop import Tea, amount, framed, product
from webharvest.store.database import Database

TEAS = {n: Tea.numbered(n) for n in range(1, 41)}


def paged(numbers, page):
    return {f"/teas?page={start // 6 + 1}": page(numbers[start : start + 6]) for start in range(0, len(numbers), 6)}


def answer(numbers):
    constant = {"status": "live", "kind": "tea", "format": "tin", "locked": False}
    varying = ({"id": n, "name": TEAS[n].name, "maker": 1 + n % 3, "tags": [n % 5, 30 - n % 7]} for n in numbers)
    return json.dumps([each | constant for each in varying])


def cards(numbers, aside=(), ranged=()):
    def card(n):
        price = amount(TEAS[n].price) + f" – {amount(TEAS[n].price + 9)}" * (n in ranged)
        return f"<li class=card><h3><a href=/tea/{n}>{TEAS[n].name}</a></h3><p>{price}</p><i>In stock</i></li>"

    best = "".join(f"<div><a href=/tea/{n}>{TEAS[n].name}</a> <b>£{TEAS[n].price}</b></div>" for n in aside)
    return framed(f"<h1>Teas</h1><ul>{''.join(map(card, numbers))}</ul><div id=best><h2>Best</h2>{best}</div>")


PAGES = {
    "an API": answer,
    "cards": cards,
    "cards beside the best sellers": lambda numbers: cards(numbers, aside=(25, 19, 13)),
    "cards of which a new one has a range": lambda numbers: cards(numbers, ranged=(31, 34)),
}


@pytest.mark.parametrize("kind", PAGES)
def test_a_list_that_shifts_gains_its_new_entries_and_changes_no_other(kind):
    fields = {"name": TEAS[30].name, "price": f"£{TEAS[30].price}", "stock": "In stock"}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "teas?page=1", "fields": fields}] * (kind != "an API"))
        nights.crawl(paged(range(30, 0, -1), PAGES[kind]))
        rules = nights.rules
        for before, newest in ((30, 31), (31, 34), (34, 40)):
            summary = nights.crawl(paged(range(newest, 0, -1), PAGES[kind]))
            assert (summary.errors, summary.failed, summary.change_count) == ([], {}, newest - before)
        assert (nights.rows("name"), nights.rules) == (sorted((tea.name,) for tea in TEAS.values()), rules)


def test_one_example_on_a_list_adds_its_heading_to_the_records_that_it_links_to():
    """Every fourth tea has a namesake, and each card has its shelf among its classes."""
    shelves = {"Green": range(1, 13), "Black": range(9, 25)}
    teas = {n: replace(TEAS[n], name=TEAS[n - (n % 4 == 0)].name) for n in range(1, 25)}
    paths = {n: f"/tea/{tea.name.lower().replace(' ', '-')}" + "-2" * (n % 4 == 0) for n, tea in teas.items()}
    on = {n: sorted(shelf for shelf in shelves if n in shelves[shelf]) for n in teas}

    def shelf(name):
        card = "<li class='card {}'><h3><a href={}>{}</a></h3></li>"
        items = (card.format(" ".join(f"on-{s.lower()}" for s in on[n]), paths[n], teas[n].name) for n in shelves[name])
        return framed(f"<h1>Shelf: <span>{name}</span></h1><ul>{''.join(items)}</ul>", f"{name} | Tea House")

    pages = {paths[n]: product(tea) for n, tea in teas.items()} | {f"/shelf/{name}": shelf(name) for name in shelves}
    examples = [
        {"page": paths[1], "fields": {"name": teas[1].name, "code": teas[1].code}},
        {"page": "/shelf/Green", "fields": {"name": teas[1].name, "shelves": ["Green"]}},
    ]
    with Database("sqlite://") as database:
        nights = Nights(database, examples)
        nights.crawl(pages)
        assert nights.rows("code", "shelves") == [(tea.code, on[n]) for n, tea in teas.items()]


def test_an_entry_of_an_api_that_is_renamed_as_it_slides_keeps_its_row():
    with Database("sqlite://") as database:
        nights = Nights(database)
        nights.crawl(paged(range(30, 0, -1), answer))
        summary = nights.crawl(paged(range(34, 0, -1), lambda page: answer(page).replace(TEAS[20].name, "Renamed")))
        [table] = summary.tables.values()
        assert (table.rows, table.new, table.changed) == (34, 4, 1)
        assert ("20", "Renamed") in nights.rows("id", "name")
