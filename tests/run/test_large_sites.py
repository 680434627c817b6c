"""Sites of more pages than one round takes, whose later pages are unlike the first."""

import re

import pytest

from tests.support.nights import ORIGIN, Nights
from tests.support.teashop import Tea, example, framed, product
from tests.support.threads import WORDS, sentence
from webharvest.demo import Shop
from webharvest.document.page import Page
from webharvest.learning.groups import sample
from webharvest.rules import extract
from webharvest.run import checker
from webharvest.store.database import Database
from webharvest.store.schema import digest

TEAS = {n: Tea.numbered(n) for n in range(1, 101)}
ORIGINS = "Kenya Nepal Japan Yunnan Malawi".split()


@pytest.mark.parametrize("step", [1, -1])
def test_a_column_of_the_last_pages_is_found_as_if_they_had_come_first(monkeypatch, step):
    def origin(n):
        return ORIGINS[n % 5] if n > 50 else None

    def page(n):
        return product(TEAS[n]).replace("</dl>", f"<dt>Origin</dt><dd>{origin(n)}</dd></dl>" if origin(n) else "</dl>")

    monkeypatch.setattr(checker, "_ROUND", 30)
    with Database("sqlite://") as database:
        nights = Nights(database)
        nights.crawl({f"/tea/{n}": page(n) for n in list(TEAS)[::step]})
        assert set(nights.rows("name", "origin")) == {(tea.name, origin(n)) for n, tea in TEAS.items()}


def plain_page(word):
    text = f'<p class="notes">{sentence(word)}</p>'
    return framed(f'<article class="tea" id="{word}"><h1>{word}</h1><dl><dt>Since</dt></dl>{text}</article>', word)


def uncoded_goods(count):
    return {
        f"/shop/tea/{n}": re.sub("<dl>.*</dl>", "<dl><dt>Since</dt></dl>", product(TEAS[n])) for n in range(1, count)
    }


def test_a_shops_other_pages_give_no_row_though_they_come_later_and_are_many():
    others = [(f"/{word}", plain_page(word)) for word in WORDS]
    with Database("sqlite://") as database:
        nights = Nights(database)
        for some in (others[:1], others):
            nights.crawl(uncoded_goods(31) | dict(some))
            assert nights.rows("name") == sorted((TEAS[n].name,) for n in range(1, 31))


def test_nor_does_one_that_no_sample_has():
    goods = uncoded_goods(101)
    word = next(word for word in WORDS if f"/{word}" not in sample([*goods, f"/{word}"]))
    with Database("sqlite://") as database:
        nights = Nights(database)
        nights.crawl(goods | {f"/{word}": plain_page(word)})
        assert nights.rows("name") == sorted((tea.name,) for tea in TEAS.values())


def test_a_rule_from_the_first_pages_is_widened_for_later_ones():
    def page(n):
        code = f"<dd>{TEAS[n].code}</dd>"
        box = f'<div><b>Dry</b></div><div class="{"fresh" if n == 1 else "aged"}"><b>{TEAS[n].code}</b></div>'
        return product(TEAS[n]).replace(f"<dt>Code</dt>{code}", "").replace("</h1>", f"</h1>{box}")

    with Database("sqlite://") as database:
        nights = Nights(database, [example()])
        nights.crawl({"/tea/1": page(1)})
        narrow = nights.rules
        nights.crawl({f"/tea/{n}": page(n) for n in range(1, 21)})
        assert set(nights.rows("name", "price", "code")) == {TEAS[n].row for n in range(1, 21)}
        changed = set(nights.rules.rules[0].fields) - set(narrow.rules[0].fields)
        assert [field.name for field in changed] == ["code"]


def test_a_repair_for_one_page_is_tried_on_those_that_no_sample_has():
    def gift(n):
        return product(TEAS[n]).replace("<dl>", "<div class=gift>Wrapped</div><dl>")

    def uncoded(page):
        return re.sub("<dt>Code</dt><dd>.*?</dd>", "", page)

    unsampled = max(range(20, 101), key=lambda n: digest(f"{ORIGIN}/tea/{n}"))
    pages = {f"/tea/{n}": uncoded(product(tea)) if 2 < n < 20 else product(tea) for n, tea in TEAS.items()}
    pages |= {f"/tea/{n}": gift(n) for n in (2, unsampled)}
    with Database("sqlite://") as database:
        nights = Nights(database, [example()])
        nights.crawl(pages)
        pages["/tea/2"] = uncoded(gift(2)).replace("</h1>", f"</h1>{TEAS[2].code}")
        assert "repairs code" in str(nights.crawl(pages))
        for n in (2, unsampled):
            assert extract(nights.rules, Page("tea", pages[f"/tea/{n}"]))[0]["code"] == TEAS[n].code


def test_a_look_alike_that_a_later_run_first_meets_gives_no_row():
    def page(title, state):
        return framed(
            f'<div class="{state}"><h1>{title}</h1><p>Words about {title}, and more of them.</p></div>', title
        )

    pages = {f"/wiki?id={n}": page(TEAS[n].name, "shown") for n in range(1, 21)}
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "wiki?id=1", "fields": {"name": TEAS[1].name}}])
        nights.crawl(pages)
        nights.crawl(pages | {f"{path}&do=history": page("Old revisions", "listed") for path in list(pages)[:6]})
        assert set(nights.rows("name")) == {(TEAS[n].name,) for n in range(1, 21)}


def guided(numbers, bare):
    """Only a guide tells a tea's page from the pages of a sale, which each show one tea. The `bare` have none."""
    guide = "<section class=guide><h2>Brewing</h2><ol><li><b>Warm the pot</b><li><b>Wait</b></ol></section>"
    teas = {f"/tea/{n}": product(TEAS[n]).replace("</main>", guide * (n not in bare) + "</main>") for n in numbers}
    sale = {n: product(Tea.numbered(n)).replace("<h1>", f"<h1><a href=/tea/{n}>") for n in range(201, 207)}
    return teas | {f"/sale?page={n}": page for n, page in sale.items()}


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_gate_from_a_few_records_opens_to_later_ones_that_lack_what_those_all_had(count):
    fields = dict(list(example()["fields"].items())[:count])
    with Database("sqlite://") as database:
        nights = Nights(database, [example() | {"fields": fields}])
        nights.crawl(guided(range(1, 9), bare=()))
        nights.crawl(guided(range(1, 12), bare=(9, 10, 11)))
        assert set(nights.rows(*fields)) == {TEAS[n].row[:count] for n in range(1, 12)}


def test_a_gate_that_shuts_a_changed_record_out_is_widened_and_its_fields_stay():
    with Database("sqlite://") as database:
        nights = Nights(database, [example()])
        nights.crawl(guided(range(1, 13), bare=()))
        (before,) = nights.rules.rules
        nights.crawl(guided(range(1, 13), bare=[5]))
        (after,) = nights.rules.rules
        assert after.fields == before.fields
        assert after.gate != before.gate
        assert set(nights.rows("name", "price", "code")) == {TEAS[n].row for n in range(1, 13)}


def test_a_repair_lets_in_no_look_alike_that_its_run_did_not_fetch():
    def moved(page):
        return re.sub("<dt>Code</dt><dd>(.*?)</dd>(.*)</dl>", r"\2</dl><kbd>\1</kbd>", page)

    pages = guided(range(1, 13), bare=())
    with Database("sqlite://") as database:
        nights = Nights(database, [example()])
        nights.crawl(pages)
        assert nights.crawl({path: moved(page) for path, page in pages.items() if "sale" not in path}).repairs
        assert not extract(nights.rules, Page("sale", moved(pages["/sale?page=201"])))


def test_a_gate_from_a_sample_opens_to_the_few_records_that_lack_what_it_all_had():
    shop = Shop(products=302)  # the last two have no related products
    with Database("sqlite://") as database:
        nights = Nights(database)
        nights.crawl({path: shop.html(path) for path in shop.paths()})
        assert len(nights.rows("name")) == 302


def test_a_gate_that_is_narrowed_for_new_look_alikes_loses_no_new_record():
    with Database("sqlite://") as database:
        nights = Nights(database, [example()])
        nights.crawl({path: page for path, page in guided(range(1, 9), bare=()).items() if "sale" not in path})
        nights.crawl(guided(TEAS, bare=(77,)))
        assert set(nights.rows("name")) == {(tea.name,) for tea in TEAS.values()}


def test_a_template_with_two_rules_keeps_the_pages_of_each_when_it_is_extended():
    def page(n, is_moved=False):
        name, code = TEAS[n].name, TEAS[n].code
        cells = f"<b>{ORIGINS[n % 5]}</b><b>{code}</b><hr>" if is_moved else f"<b>{code}</b><b>{ORIGINS[n % 5]}</b>"
        return re.sub("<dl>.*</dl>", f"<div>{cells}</div>", product(TEAS[n])).replace(code[2:] + "0", name)

    with Database("sqlite://") as database:
        nights = Nights(database, [example()])
        nights.crawl({f"/tea/{n}": page(n) for n in range(1, 21)})
        nights.crawl({f"/tea/{n}": page(n, n % 4 == 0) for n in range(1, 21)})
        assert len(nights.rules.rules) == 2
        nights.crawl({f"/{'tea' if n < 21 else 'new'}/{n}": page(n, n % 4 == 0) for n in range(1, 31)})
        assert set(nights.rows("name", "price", "code")) == {TEAS[n].row for n in range(1, 31)}


def test_the_forms_below_records_stay_shut_out_when_a_gate_is_learned_again():
    form = "<form><textarea></textarea></form></main>"
    pages = {f"/tea/{n}": product(TEAS[n]) for n in range(1, 21)}
    pages |= {f"{path}/add": page.replace("</main>", form).replace("Tin", "Box") for path, page in pages.items()}
    with Database("sqlite://") as database:
        nights = Nights(database)
        for more in ({}, {"/tea/new/21": product(TEAS[21])}):
            nights.crawl(pages | more)
            assert not extract(nights.rules, Page(ORIGIN + "/tea/3/add", pages["/tea/3/add"]))
