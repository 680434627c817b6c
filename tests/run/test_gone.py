from dataclasses import replace

import pytest

from tests.support.nights import Nights
from tests.support.teashop import STAND_INS, Tea, amount, example, framed, listing, product, redesigned
from webharvest.store.database import Database

NUMBERS = list(range(1, 21))


@pytest.fixture
def database(sqlite_url):
    with Database(sqlite_url) as database:
        yield database


def numbers(nights):
    return sorted(int(name.rpartition(" ")[2]) - 10 for (name,) in nights.rows("name"))


@pytest.mark.parametrize(
    ("answer", "is_linked", "gone_after"),
    [
        (404, True, 1),
        ((301, "/"), True, 1),
        (STAND_INS["not_found"], False, 1),
        (STAND_INS["not_found"], True, 2),
        ((302, "/"), False, 2),
        (STAND_INS["no_record"], False, 2),
        (product(Tea.numbered(7)), False, None),
        ((302, "/"), True, None),
        (STAND_INS["no_record"], True, None),
        (STAND_INS["maintenance"], False, None),
        (503, False, None),
    ],
    ids=lambda value: str(value)[-60:],
)
def test_a_row_goes_when_its_own_page_says_so(database, answer, is_linked, gone_after):
    nights = Nights(database, [example()])
    site = {"/": listing(NUMBERS)} | {f"/tea/{n}": product(Tea.numbered(n)) for n in NUMBERS}
    nights.crawl(site)
    for night in (1, 2, 3):
        nights.crawl(site | {"/tea/7": answer}, unlinked=[] if is_linked else ["/tea/7"])
        assert numbers(nights) == [n for n in NUMBERS if n != 7 or night < (gone_after or 9)]
    nights.crawl(site)
    assert numbers(nights) == NUMBERS


@pytest.mark.parametrize("answer", [404, (301, "/")])
def test_a_site_that_has_lost_every_record_at_once_is_taken_to_be_down_for_five_runs(database, answer):
    nights, paths = Nights(database, [example()]), [f"/tea/{n}" for n in NUMBERS]
    nights.crawl({"/": listing(NUMBERS)} | {f"/tea/{n}": product(Tea.numbered(n)) for n in NUMBERS})
    for night in range(1, 7):
        nights.crawl({"/": framed("<h1>It works!</h1>")} | dict.fromkeys(paths, answer), unlinked=paths)
        assert (numbers(nights), nights.outcome == "failed") == ((NUMBERS, True) if night < 6 else ([], False))


def shop_at(folder, teas):
    entries = (
        f'<li><h2><a href="{folder}{n}">{tea.name}</a></h2>{amount(tea.price)}<p>{tea.code}' for n, tea in teas.items()
    )
    home = framed(f"<h1>Our teas</h1><ul>{''.join(entries)}</ul>")
    return {"/": home} | {f"{folder}{n}": product(tea) for n, tea in teas.items()}


@pytest.mark.parametrize(
    "answer", [404, (301, "/"), "the home page", STAND_INS["not_found"]], ids=lambda a: str(a)[:15]
)
def test_a_record_that_moves_without_a_redirect_keeps_its_row(database, answer):
    teas = {n: replace(Tea.numbered(n), code="-") for n in NUMBERS}  # a code would tell at once
    nights = Nights(database, [example() | {"fields": {"name": teas[1].name, "price": f"£{teas[1].price}"}}])
    nights.crawl(shop_at("/tea/", teas) | {"/tea/5/comment-page-1/": product(teas[5])})
    teas[3] = replace(teas[3], price=teas[3].price + 1)
    site = shop_at("/?p=", teas) | {"/?p=5&cpage=1": product(teas[5])}
    old = [*(f"/tea/{n}" for n in NUMBERS), "/tea/5/comment-page-1/"]
    summary = nights.crawl(site | dict.fromkeys(old, site["/"] if answer == "the home page" else answer), unlinked=old)
    assert nights.rows("name", "price") == sorted(((tea.name, tea.price) for tea in teas.values()), key=str)
    assert (nights.outcome, summary.failed, summary.change_count) == ("complete", {}, 1)


def test_a_redesign_is_repaired_when_the_old_addresses_are_not_found(database):
    nights, teas = Nights(database, [example()]), {n: Tea.numbered(n) for n in NUMBERS}
    nights.crawl(shop_at("/tea/", teas))
    teas[3] = replace(teas[3], price=teas[3].price + 1)
    site = shop_at("/?p=", teas) | {f"/?p={n}": redesigned(tea) for n, tea in teas.items()}
    old = [f"/tea/{n}" for n in NUMBERS]
    summary = nights.crawl(site | dict.fromkeys(old, 404), unlinked=old)
    assert nights.rows("name", "price", "code") == sorted((tea.row for tea in teas.values()), key=str)
    assert (nights.outcome, summary.change_count) == ("complete", 1)


def test_a_namesake_at_a_new_address_does_not_take_over_the_row(database):
    nights, teas = Nights(database, [example()]), {n: Tea.numbered(n) for n in NUMBERS}
    nights.crawl(shop_at("/tea/", teas))
    teas[77] = replace(teas.pop(7), code="T-1")
    table = nights.crawl(shop_at("/tea/", teas) | {"/tea/7": 404}, unlinked=["/tea/7"]).tables["teas"]
    assert (table.new, table.changed, table.gone) == (1, 0, 1)


def cards(numbers):
    teas = map(Tea.numbered, numbers)
    return framed(f"<h1>Teas</h1><ul>{''.join(f'<li><h2>{t.name}</h2>{amount(t.price)}</li>' for t in teas)}</ul>")


def paged(numbers):
    return {f"/?page={at // 8 + 1}" if at else "/": cards(numbers[at : at + 8]) for at in range(0, len(numbers), 8)}


@pytest.fixture
def listed(database):
    fields = ({"name": tea.name, "price": f"£{tea.price}"} for tea in map(Tea.numbered, (1, 2)))
    nights = Nights(database, [{"page": "/", "table": "teas", "fields": each} for each in fields])
    nights.crawl(paged(NUMBERS))
    return nights


@pytest.mark.parametrize("removed", [[1], [4, 13], [20], [17, 18, 19, 20]])
def test_an_entry_goes_on_the_word_of_a_sound_list(listed, removed):
    left = [n for n in NUMBERS if n not in removed]
    listed.crawl({"/?page=3": 404} | paged(left), unlinked=["/?page=3"] * (len(left) <= 16))
    assert numbers(listed) == left


def test_an_entry_that_may_have_slid_to_a_page_already_read_waits_for_the_next_run(listed):
    listed.crawl(paged(NUMBERS[1:]) | {"/": cards(NUMBERS[:8])})
    assert numbers(listed) == NUMBERS
    left = [n for n in NUMBERS if n != 9]
    listed.crawl(paged(left))
    assert numbers(listed) == left


@pytest.mark.parametrize("answer", [404, 500, (302, "/"), STAND_INS["maintenance"], STAND_INS["no_record"]], ids=str)
def test_no_entry_goes_while_a_page_of_its_list_fails(listed, answer):
    for _ in range(3):
        listed.crawl(paged(NUMBERS) | {"/?page=2": answer})
        assert (numbers(listed), listed.outcome) == (NUMBERS, "partial")


def test_a_list_does_not_speak_for_what_a_crawl_of_another_scope_saw(listed):
    listed.job = replace(listed.job, scope="narrower")
    listed.crawl(paged([n for n in NUMBERS if n != 4]))
    assert numbers(listed) == NUMBERS


def test_most_pages_that_answer_404_while_they_are_linked_are_an_outage_for_some_runs(database):
    nights = Nights(database, [example()])
    site = {"/": listing(NUMBERS)} | {f"/tea/{n}": product(Tea.numbered(n)) for n in NUMBERS}
    nights.crawl(site)
    for night in range(6):
        nights.crawl(site | {f"/tea/{n}": 404 for n in NUMBERS[3:]})
        assert (numbers(nights), nights.outcome) == ((NUMBERS, "failed") if night < 5 else (NUMBERS[:3], "complete"))
