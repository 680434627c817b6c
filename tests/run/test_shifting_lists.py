"""New entries push the old ones down a list, and onto its next page. That is no change of the site's design."""

import json

import pytest

from tests.support.nights import Nights
from tests.support.teashop import Tea, amount, framed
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
