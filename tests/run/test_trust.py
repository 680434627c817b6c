"""What sites do overnight must put no wrong value in a table, and take no live row out of it."""

import random
import re
import shutil
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from tests.support.nights import Nights
from tests.support.teashop import (
    KINDS,
    SALES,
    SECOND_PRICES,
    STAND_INS,
    Tea,
    amount,
    example,
    framed,
    listing,
    product,
    redesigned,
)
from tests.support.threads import sentence
from webharvest.demo import Shop
from webharvest.store.database import Database

NUMBERS = range(1, 31)
FIELDS = ("name", "price", "code")
SHARES = {"one page": [8], "a few": [4, 9, 17, 23], "all": list(NUMBERS)}


@pytest.fixture
def database(sqlite_url):
    with Database(sqlite_url) as database:
        yield database


@pytest.fixture
def teas():
    return {n: Tea.numbered(n) for n in NUMBERS}


@pytest.fixture(scope="session")
def first_night(tmp_path_factory):
    file = tmp_path_factory.mktemp("first-night") / "harvest.db"
    with Database(f"sqlite:///{file}") as database:
        Nights(database, [example()]).crawl(site({n: Tea.numbered(n) for n in NUMBERS}))
    return file


@pytest.fixture
def nights(first_night, tmp_path):
    with Database(f"sqlite:///{shutil.copy(first_night, tmp_path)}") as database:
        yield Nights(database, [example()])


def site(teas, pages=None):
    return {"/": listing(teas)} | {f"/tea/{n}": (pages or {}).get(n) or product(tea) for n, tea in teas.items()}


def truth(teas):
    return sorted((tea.row for tea in teas.values()), key=str)


def cheaper(tea):
    return replace(tea, price=tea.price - Decimal("1.37"))


@pytest.mark.parametrize("share", SHARES)
@pytest.mark.parametrize("sale", SALES)
def test_a_sale_and_its_end_are_changes_of_value(nights, teas, sale, share):
    reduced = {n: cheaper(teas[n]) for n in SHARES[share]}
    pages = {n: product(tea, SALES[sale](teas[n].price, tea.price)) for n, tea in reduced.items()}
    for now, shown in ((teas | reduced, pages), (teas, {})):
        summary = nights.crawl(site(now, shown))
        assert (summary.errors, summary.warnings) == ([], [])
        assert nights.rows(*FIELDS) == truth(now)


@pytest.mark.parametrize("share", SHARES)
@pytest.mark.parametrize("second", SECOND_PRICES)
def test_a_second_price_is_never_stored_even_where_the_price_has_changed_too(nights, teas, second, share):
    now = teas | {n: cheaper(teas[n]) for n in (9, 12)}
    summary = nights.crawl(site(now, {n: product(now[n], SECOND_PRICES[second](now[n].price)) for n in SHARES[share]}))
    assert set(nights.rows(*FIELDS)) <= {*truth(teas), *truth(now)}
    assert nights.rows(*FIELDS) == truth(now) or summary.failed.get("broken_rule")


@pytest.mark.parametrize("offer", ["<em>£{new}</em><p>Alin hinta aiemmin: £{old}</p>", "<i>£{old}</i> <b>£{new}</b>"])
def test_two_prices_that_nothing_tells_apart_leave_the_row_as_it_was(nights, teas, offer):
    offer = offer.format(old=teas[8].price, new=teas[8].price - 3)
    summary = nights.crawl(site(teas, {8: product(teas[8], offer)}))
    assert (nights.rows(*FIELDS), summary.failed) == (truth(teas), {"broken_rule": 1})


def test_a_changed_price_behind_a_new_one_is_refused_and_told(nights, teas):
    page = product(teas[8], SECOND_PRICES["unexplained"](cheaper(teas[8]).price))
    summary = nights.crawl(site(teas, {8: page}))
    assert nights.rows(*FIELDS) == truth(teas)
    assert "price broke on a few pages" in summary.warnings[0]
    assert nights.outcome == "partial"


@pytest.mark.parametrize("moved", [[5, 6, 7], list(NUMBERS)])
def test_a_redesign_is_repaired_on_any_share_of_the_pages(nights, teas, moved):
    now = teas | {n: cheaper(teas[n]) for n in (6, 20)}
    for _ in range(2):
        summary = nights.crawl(site(now, {n: redesigned(now[n]) for n in moved}))
        assert nights.rows(*FIELDS) == truth(now)
    assert (summary.repairs, nights.outcome) == ([], "complete")


@pytest.mark.parametrize("step", [1, -1])
def test_a_renamed_record_whose_old_address_still_answers_keeps_its_one_row(database, teas, step):
    def at(n, tea):
        return f"/tea/{tea.name.split()[0].lower()}-{n}"

    def uncoded(tea):
        return re.sub("<dl>.*</dl>", "", product(tea))

    nights = Nights(
        database, [{"page": at(1, teas[1]), "fields": {"name": teas[1].name, "price": f"£{teas[1].price}"}}]
    )
    nights.crawl({at(n, tea): uncoded(tea) for n, tea in teas.items()})
    now = teas | {8: replace(teas[8], name="Yunnan Gold")}
    pages = {at(n, tea): uncoded(now[n]) for some in (now, teas) for n, tea in some.items()}
    for changes in (1, 0):
        summary = nights.crawl(dict([*pages.items()][::step]))
        assert (nights.rows("name", "price"), summary.change_count) == ([row[:2] for row in truth(now)], changes)


def in_a_second_design(tea, more=""):
    tables = "<table><tr><td><u>-</u></td></tr></table>" * 6
    return redesigned(tea).replace("<header>", tables + "<header>").replace("</section>", more + "</section>")


def notes(tea):
    return f"Picked for lot {tea.code[2:]}0 and dried slowly, which keeps it fresh."


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_page_that_passes_to_a_rule_without_a_column_has_its_value_only_while_it_shows_it(database, is_shown):
    teas, nights = {n: Tea.numbered(n) for n in range(1, 41)}, Nights(database)
    pages = {n: in_a_second_design(teas[n]) for n in range(25, 41)}
    nights.crawl(site(teas, pages))
    assert len(nights.rules.rules) == 2
    assert dict(nights.rows("name", "description"))[teas[5].name] == notes(teas[5])
    pages[5] = in_a_second_design(teas[5], f'<p class="about">{notes(teas[5])}</p>' * is_shown)
    for _ in range(2):
        nights.crawl(site(teas, pages))
        assert dict(nights.rows("name", "description"))[teas[5].name] == (notes(teas[5]) if is_shown else None)
        assert nights.outcome == "complete"


@pytest.mark.parametrize("moved", [[5, 6, 7], list(NUMBERS)])
def test_a_column_that_a_redesign_drops_keeps_its_values_only_if_no_page_has_it_left(database, teas, moved):
    nights = Nights(database)
    nights.crawl(site(teas))
    summary = nights.crawl(site(teas, {n: redesigned(teas[n]) for n in moved}))
    is_dropped = len(moved) == len(teas)
    expected = {tea.name: None if n in moved and not is_dropped else notes(tea) for n, tea in teas.items()}
    assert dict(nights.rows("name", "description")) == expected
    assert any("Its values stay" in warning for warning in summary.warnings) == is_dropped


@pytest.mark.parametrize(("layout", "few"), [("{0}{list}{1}", [1, 9, 17, 25]), ("{0}{1}{list}", [29])])
def test_a_repair_keeps_the_lists_that_a_few_texts_have(database, teas, layout, few):
    def text(n):
        listed = f"<div><ul><li>{sentence(-n, 5)}</li></ul></div>" * (n in few)
        return layout.format(*(f"<p>{sentence(9 * n + k, 30)}</p>" for k in range(2)), list=listed)

    def pages(frame):
        return {f"/tea/{n}": framed(frame.format(tea=tea, text=text(n)), tea.name) for n, tea in teas.items()}

    fields = {"name": teas[2].name, "body": re.sub("<.*?>", " ", text(2)).strip()}
    nights = Nights(database, [{"page": "tea/2", "fields": fields}])
    nights.crawl(pages('<h1>{tea.name}</h1><div class="story">{text}</div>'))
    before = nights.rows(*fields)
    nights.crawl(
        pages("<h1>{tea.name}</h1><section><b>{tea.code}</b>{text}<form><button>Buy</button></form></section>")
    )
    assert (nights.rows(*fields), nights.outcome) == (before, "complete")


def test_a_redesign_that_the_rules_survive_loses_no_row_to_a_page_of_the_old_design(database, teas):
    def reframed(tea):
        facts = f"<dl><dt>Code</dt><dd>{tea.code}</dd></dl>"
        offer = f'<aside class="buy"><div class="offer">{amount(tea.price)}</div></aside>'
        inner = f'<section class="sheet"><header class="top"><h1>{tea.name}</h1></header>{offer}{facts}</section>'
        return (
            f'<html lang="en-GB"><body class="new"><table><tr><td><form>{inner}</form></td></tr></table></body></html>'
        )

    nights, now = Nights(database, [example()]), teas | {4: cheaper(teas[4])}
    nights.crawl({path: page for path, page in site(teas).items() if path != "/"})
    nights.crawl({f"/tea/{n}": reframed(tea) if n > 6 or n == 4 else product(tea) for n, tea in now.items()})
    assert nights.rows(*FIELDS) == truth(now)


def test_a_gate_that_shuts_out_its_own_pages_is_learned_again(database, teas):
    nights = Nights(database, [example()])
    others = {f"/about/{n}": framed(f'<section class="story"><h1>Our story, part {n}</h1></section>') for n in range(5)}
    nights.crawl(site(teas) | others)
    now = teas | {4: cheaper(teas[4])}
    nights.crawl(
        {path: html.replace("article", "div").replace('"tea"', '"x"') for path, html in site(now).items()} | others
    )
    assert (nights.rows(*FIELDS), nights.outcome) == (truth(now), "complete")


def test_the_records_of_one_table_give_no_row_to_another_when_its_gate_gives_way(database, teas):
    def note(n, more):
        said = f"<header><h1>Note {n} on brewing</h1><time>{n} March 2024</time></header>"
        return framed(f'<section class="story">{said}<table><tr><td><u>-</u></td></tr></table></section>{more}')

    taught = {"page": "note/1", "table": "notes", "fields": {"title": "Note 1 on brewing", "date": "1 March 2024"}}
    nights = Nights(database, [example(), taught])
    for more in ("", f'<article class="tea"><div class="offer">{amount(5)}</div></article>'):
        summary = nights.crawl(site(teas) | {f"/note/{n}": note(n, more) for n in range(1, 13)})
        assert (nights.rows(*FIELDS), nights.outcome) == (truth(teas), "complete")
    assert summary.change_count == 0


def test_repair_keeps_the_rules_that_still_read_the_right_value(nights, teas):
    before = {field.name: field for field in nights.rules.rules[0].fields}
    nights.crawl(site(teas, {n: product(tea, f'<output class="due">£{tea.price}</output>') for n, tea in teas.items()}))
    after = {field.name: field for field in nights.rules.rules[0].fields}
    assert [name for name in before if before[name] != after[name]] == ["price"]


def test_a_redesign_is_repaired_from_stored_rows_where_no_page_is_kept(database, teas):
    nights = Nights(database, [example()], storage=0)
    nights.crawl(site(teas))
    now = teas | {6: cheaper(teas[6])}
    nights.crawl(site(now, {n: redesigned(tea) for n, tea in now.items()}))
    assert nights.rows(*FIELDS) == truth(now)


@pytest.mark.parametrize("has_headers", [True, False])
@pytest.mark.parametrize("rise", [0, 3])
def test_columns_that_trade_places_keep_their_names(database, teas, has_headers, rise):
    def rates(order, rise=0):
        rows = [(tea.name, f"£{tea.price + rise}", f"£{tea.price + 50 + rise}") for tea in teas.values()]
        cells = [("th", ("Tea", "Trade", "Retail"))] * has_headers + [("td", row) for row in rows]
        lines = ("<tr>" + "".join(f"<{tag}>{row[k]}</{tag}>" for k in order) + "</tr>" for tag, row in cells)
        return {"/": framed(f"<h1>Rates</h1><table>{''.join(lines)}</table>")}

    fields = [
        {"name": tea.name, "trade": f"£{tea.price}", "retail": f"£{tea.price + 50}"} for tea in (teas[1], teas[2])
    ]
    nights = Nights(database, [{"page": "/", "table": "rates", "fields": each} for each in fields])
    nights.crawl(rates((0, 1, 2)))
    rise *= has_headers  # or nothing on the page could tell
    nights.crawl(rates((0, 2, 1), rise))
    assert nights.rows("trade", "retail") == sorted(
        ((t.price + rise, t.price + 50 + rise) for t in teas.values()), key=str
    )


@pytest.mark.parametrize("cause", STAND_INS)
def test_a_page_that_stands_in_overwrites_nothing_and_most_of_them_fail_the_run(nights, teas, cause):
    for numbers, outcome in (([3, 14], "partial"), (NUMBERS[2:], "failed"), (NUMBERS[2:], "failed")):
        summary = nights.crawl(site(teas, dict.fromkeys(numbers, STAND_INS[cause])))
        assert nights.rows(*FIELDS) == truth(teas)
        assert (summary.failed, nights.outcome) == ({cause: len(numbers)}, outcome)


@pytest.mark.parametrize("cause", sorted(STAND_INS.keys() - {"no_record"}))
@pytest.mark.parametrize("examples", [[example()], []], ids=["taught", "bare"])
def test_a_page_that_stands_in_gives_no_row_on_a_first_crawl(database, teas, cause, examples):
    nights = Nights(database, examples)
    summary = nights.crawl(site(teas, dict.fromkeys(NUMBERS[20:], STAND_INS[cause])))
    assert nights.rows("name") == sorted(((teas[n].name,) for n in NUMBERS[:20]), key=str)
    assert summary.failed == {cause: 10}


@pytest.mark.parametrize("cause", STAND_INS)
def test_a_watch_list_of_one_page_is_guarded_too(database, teas, cause):
    nights = Nights(database, [example()])
    nights.crawl({"/tea/1": product(teas[1])})
    nights.crawl({"/tea/1": STAND_INS[cause]})
    assert (nights.rows(*FIELDS), nights.outcome) == ([teas[1].row], "failed")


def test_a_site_that_was_down_on_its_first_crawl_is_learned_on_the_next(database, teas):
    nights = Nights(database)
    nights.crawl(dict.fromkeys(site(teas), framed("<h1>Huoltokatko</h1>")))
    nights.crawl(site(teas))
    assert nights.rows("name") == sorted(((tea.name,) for tea in teas.values()), key=str)


def test_a_page_that_breaks_off_overwrites_nothing(database, teas):
    whole = product(teas[8])
    cut = {8: whole[: whole.index("£") + 2]}
    nights = Nights(database, [example()])
    for pages, rows in ((cut, 29), ({}, 30), (cut, 30)):
        summary = nights.crawl(site(teas, pages))
        assert len(set(nights.rows(*FIELDS)) & set(truth(teas))) == len(nights.rows(*FIELDS)) == rows
        assert summary.failed == ({"truncated": 1} if pages else {})


def test_a_page_that_stops_early_and_closes_its_tags_overwrites_nothing(nights, teas):
    cut = product(cheaper(teas[8])).partition("<dl>")[0] + "</article></main></body></html>"
    footless = re.sub("<footer>.*</footer>", "", product(cheaper(teas[9])))
    summary = nights.crawl(site(teas, {8: cut, 9: footless}))
    assert (nights.rows(*FIELDS), summary.failed) == (truth(teas | {9: cheaper(teas[9])}), {"truncated": 1})


@pytest.mark.parametrize(("shown", "price"), [("1.005,00 €", 1005), ("€1,005.50", Decimal("1005.50"))])
def test_a_price_with_both_marks_is_not_bound_by_the_columns_decimal_mark(nights, teas, shown, price):
    nights.crawl(site(teas, {8: product(teas[8], f'<span class="cost">{shown}</span>')}))
    assert dict(nights.rows("name", "price"))[teas[8].name] == price


@pytest.mark.parametrize("blanks", [["Loading…"], ["Betöltés"] * 6])
def test_the_blanks_of_a_list_that_is_not_filled_in_give_no_row(database, teas, blanks):
    def cards(entries):
        items = (
            f'<li class="card"><h3><a href="{to}">{name}</a></h3><p>{offer}</p></li>' for to, name, offer in entries
        )
        return framed(f"<h1>Teas</h1><ul>{''.join(items)}</ul>")

    first = {"/": cards((f"/tea/{n}", tea.name, amount(tea.price)) for n, tea in teas.items())}
    fields = {"name": teas[1].name, "price": f"£{teas[1].price}"}
    nights = Nights(database, [{"page": "/", "table": "teas", "fields": fields}])
    nights.crawl(first)
    nights.crawl(first | {"/?page=2": cards(("#", blank, "") for blank in blanks)})
    assert nights.rows("name", "price") == [row[:2] for row in truth(teas)]


def test_a_site_that_never_closes_its_tags_is_read(database, teas):
    nights = Nights(database, [example()])
    for now in (teas, teas | {4: cheaper(teas[4])}):
        nights.crawl({path: html.partition("</main>")[0] for path, html in site(now).items()})
        assert nights.rows(*FIELDS) == truth(now)


def test_a_pipeline_that_edits_values_is_no_drift(database, teas):
    nights = Nights(database, [example()])
    nights.pipeline = lambda row: row.update(name=row["name"].split(" No.")[0])
    nights.crawl(site(teas))
    summary = nights.crawl(site(teas | {n: cheaper(teas[n]) for n in NUMBERS[10:]}))
    assert (summary.repairs, summary.tables["teas"].changed) == ([], 20)


def test_prices_that_are_often_null_or_contradicted_are_told(nights, teas):
    declared = '<script type="application/ld+json">{"@type": "Product", "offers": {"price": "3.00"}}</script>'
    now = teas | {n: replace(teas[n], price=None) for n in NUMBERS[:13]}
    unpriced, contradicted = nights.crawl(site(now, {20: product(teas[20], head=declared)})).warnings
    assert "price is null in 43% of the 30 rows" in unpriced
    assert "/tea/20" in contradicted


def test_the_declared_price_tells_of_a_sale_that_leaves_the_old_price_in_its_place(database, teas):
    def declaring(tea, offer=None):
        data = f'{{"@type": "Product", "offers": {{"price": "{tea.price}"}}}}'
        return product(tea, offer, f'<script type="application/ld+json">{data}</script>')

    nights = Nights(database, [example()])
    pages = {n: declaring(tea) for n, tea in teas.items()}
    nights.crawl(site(teas, pages))
    now = teas | {8: cheaper(teas[8])}
    nights.crawl(
        site(now, pages | {8: declaring(now[8], f"{amount(teas[8].price)}<p>Today <b>£{now[8].price}</b></p>")})
    )
    assert nights.rows(*FIELDS) == truth(now)


@pytest.mark.parametrize("examples", [[example()], []], ids=["taught", "bare"])
def test_the_order_of_the_pages_makes_no_difference(tmp_path, teas, examples):
    results = []
    for seed in range(3):
        with Database(f"sqlite:///{tmp_path}/{seed}.db") as database:
            nights = Nights(database, examples)
            for pages in ({}, {n: redesigned(cheaper(teas[n]) if n % 5 == 0 else teas[n]) for n in NUMBERS[8:]}):
                answers = list(site(teas, pages).items())
                nights.crawl(dict(random.Random(seed).sample(answers, len(answers))))
            results.append((nights.rules, nights.rows("name", "price")))
    assert results[0] == results[1] == results[2]


def test_a_site_of_many_rounds_is_learned_and_repaired_as_it_goes(database, teas):
    nights = Nights(database, [example()], learn_after=12)
    nights.crawl(site(teas))
    now = teas | {25: cheaper(teas[25]), 31: Tea.numbered(31)}
    summary = nights.crawl(site(now, {n: redesigned(tea) for n, tea in now.items()}))
    assert (nights.rows(*FIELDS), len(summary.repairs)) == (truth(now), 1)


def test_children_are_checked_and_repaired_like_their_parents(database, teas):
    def tins(tea):
        return [{"size": f"{grams} g", "price": tea.price + grams} for grams in (50, 125, 250)]

    def pages(teas, row):
        table = {n: "".join(row.format(**tin) for tin in tins(tea)) for n, tea in teas.items()}
        return {n: product(tea).replace("</dl>", f'</dl><ul class="tins">{table[n]}</ul>') for n, tea in teas.items()}

    taught = example()
    taught["fields"]["tins"] = [tin | {"price": f"£{tin['price']}"} for tin in tins(teas[1])[:2]]
    nights = Nights(database, [taught])
    nights.crawl(site(teas, pages(teas, "<li><b>{size}</b> <span>£{price}</span></li>")))
    now = teas | {9: cheaper(teas[9])}
    summary = nights.crawl(site(now, pages(now, "<li><b>{size}</b> <span>£1.10</span> <span>£{price}</span></li>")))
    assert "tins.price of teas" in summary.repairs[0]
    stored = {name: [child["price"] for child in children] for name, children in nights.rows("name", "tins")}
    assert stored == {tea.name: [tin["price"] for tin in tins(tea)] for tea in now.values()}


@pytest.mark.parametrize("share", ["one page", "all"])
@pytest.mark.parametrize(
    "edit",
    [
        ("<article", '<div class="promo"><h1>Tea of the week</h1></div><article'),
        ("<article", f'<article class="tea"><div class="offer">{amount(2)}</div></article><article'),
        ("<h1>", '<h1><span class="flag">New</span> '),
    ],
    ids=["another heading", "a block of the same build", "a badge"],
)
def test_what_comes_to_stand_before_a_value_does_not_replace_it(nights, teas, edit, share):
    summary = nights.crawl(site(teas, {n: product(teas[n]).replace(*edit) for n in SHARES[share]}))
    assert (nights.rows(*FIELDS), summary.failed) == (truth(teas), {})


@pytest.mark.parametrize(
    "offer", ['</div><div class="extra">Strainer {}', '<p>Try <a href="/tea/2">this one</a> {}</p>']
)
def test_another_things_price_does_not_take_the_place_of_one_that_has_gone(nights, teas, offer):
    nights.crawl(site(teas, {8: product(teas[8], offer.format(amount(3)))}))
    assert dict(nights.rows("name", "price"))[teas[8].name] in (None, teas[8].price)


def test_a_rating_that_has_gone_is_not_found_again_in_a_teaser(teas):
    def stars(n):
        return f'<p class="star-rating {["One", "Two", "Three", "Four", "Five"][n % 5]}"></p>'

    def page(n, rating, more=""):
        return product(teas[n]).replace("</h1>", f"</h1>{rating}").replace("</main>", f"<ul>{more}</ul></main>")

    seen = "".join(f"<li><div>{stars(n)}<h3><a href=/tea/{n}>{teas[n].name}</a></h3></div>" for n in (3, 4))
    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "tea/1", "fields": {"name": teas[1].name, "rating": 2}}])
        pages = {f"/tea/{n}": page(n, stars(n)) for n in teas}
        nights.crawl(pages)
        summary = nights.crawl(pages | {"/tea/8": page(8, "", seen)})
        assert (dict(nights.rows("name", "rating"))[teas[8].name], summary.failed) == (None, {})


def test_a_second_category_is_a_change_and_no_badge(teas):
    def page(n, *more):
        links = ", ".join(f"<a href=/in/{each}>{each}</a>" for each in (KINDS[n % 3 + 3], *more))
        return product(teas[n]).replace("<dl>", f"<div class=filed>{links}</div><dl>")

    with Database("sqlite://") as database:
        nights = Nights(database, [{"page": "tea/1", "fields": {"name": teas[1].name, "filed": "Rooibos, Gifts"}}])
        pages = {f"/tea/{n}": page(n) for n in teas} | {"/tea/1": page(1, "Gifts")}
        nights.crawl(pages)
        summary = nights.crawl(pages | {"/tea/8": page(8, "Gifts")})
        assert (dict(nights.rows("name", "filed"))[teas[8].name], summary.failed) == ("Matcha, Gifts", {})


def test_a_field_that_a_repair_misreads_everywhere_fills_no_row_that_had_none(teas):
    def tags(n):
        return [f"{KINDS[n % 7]} lovers", f"Lot {n}", f"Shelf {n}"] * (n % 2)

    def page(n, is_new):
        filed = [f"<a href=/in/{each}>{each}</a>" for each in ["Loose", "Gifts"][: 1 + n % 3 // 2]]
        tagged = [f"<a href=/in/{len(each)}>{each}</a>" for each in tags(n)]
        if is_new:
            return redesigned(teas[n]).replace("</header>", f"</header><p>{''.join(sorted(filed + tagged))}</p>")
        return product(teas[n]).replace("<dl>", f"<p>{''.join(filed)}</p><div class=tags>{''.join(tagged)}</div><dl>")

    with Database("sqlite://") as database:
        nights = Nights(database, [example() | {"fields": example()["fields"] | {"tags": tags(1)}}])
        nights.crawl({f"/tea/{n}": page(n, False) for n in teas})
        for _ in range(2):
            assert "tags broke" in nights.crawl({f"/tea/{n}": page(n, True) for n in teas}).errors[0]
            assert dict(nights.rows("name", "tags")) == {tea.name: tags(n) or None for n, tea in teas.items()}


def test_a_price_behind_a_login_and_a_page_that_is_not_filled_in_overwrite_nothing(nights, teas):
    walled = product(teas[8], '<a href="/login">Sign in to see the price</a>')
    unfilled = product(teas[9], "{{ price }}").replace(f"<h1>{teas[9].name}", "<h1>{{ title }}")
    summary = nights.crawl(site(teas, {8: walled, 9: unfilled}))
    assert (nights.rows(*FIELDS), summary.failed) == (truth(teas), {"login": 1, "no_record": 1})


@pytest.mark.parametrize("keys", [{}, {"teas": ("code",)}], ids=["no key", "the key"])
def test_a_redesign_that_drops_a_field_is_repaired_for_the_others(database, teas, keys):
    nights = Nights(database, [example()], keys=keys)
    nights.crawl(site(teas))
    now = teas | {6: cheaper(teas[6])}
    for _ in range(2):
        summary = nights.crawl(site(now, {n: redesigned(tea).replace(tea.code, "") for n, tea in now.items()}))
        assert nights.rows(*FIELDS) == truth(teas if keys else now)
        assert "code broke" in summary.errors[0]


def test_a_page_that_says_its_record_is_gone_is_no_failure(nights, teas):
    del teas[8]
    summary = nights.crawl(site(teas) | {"/tea/8": 404}, unlinked=["/tea/8"])
    assert (summary.tables["teas"].gone, summary.failed) == (1, {})


@pytest.mark.parametrize("is_usual", [False, True])
def test_a_new_page_with_two_prices_gives_a_row_with_none_unless_the_site_always_shows_two(database, teas, is_usual):
    def pages(numbers):
        return {n: product(teas[n], amount(teas[n].price) + amount(teas[n].price * 2)) for n in numbers}

    nights = Nights(database, [example()])
    nights.crawl(site(teas, pages(teas if is_usual else ())))
    teas[31] = Tea.numbered(31)
    for _ in range(2):
        summary = nights.crawl(site(teas, pages(teas if is_usual else [31])))
        assert nights.rows(*FIELDS) == truth(teas if is_usual else teas | {31: replace(teas[31], price=None)})
        assert summary.failed == ({} if is_usual else {"two_prices": 1})


def test_a_lists_new_entry_with_two_prices_gives_a_row_with_none(database, teas):
    def cards(numbers):
        offers = {n: amount(2) * (n == 13) + amount(teas[n].price) for n in numbers}
        entries = (f'<li class="card"><a href="/tea/{n}">{teas[n].name}</a><p>{offers[n]}</p></li>' for n in numbers)
        return {"/": framed(f"<h1>Teas</h1><ul>{''.join(entries)}</ul>")}

    fields = [{"name": teas[n].name, "price": f"£{teas[n].price}"} for n in (1, 2)]
    nights = Nights(database, [{"page": "/", "table": "teas", "fields": each} for each in fields])
    nights.crawl(cards(range(1, 13)))
    nights.crawl(cards(range(1, 14)))
    expected = {teas[n].name: teas[n].price if n < 13 else None for n in range(1, 14)}
    assert dict(nights.rows("name", "price")) == expected


@pytest.mark.parametrize(
    ("left", "is_kept"),
    [
        ("{start}…", True),
        ('{start} <a href="/login">Sign in</a>', True),
        ('This is protected.<input type="password">', True),
        ("{start}", False),
    ],
    ids=["trails off", "asks to sign in", "asks for a password", "was edited"],
)
def test_a_text_that_goes_behind_a_wall_is_kept(database, teas, left, is_kept):
    def story(n):
        return " ".join(f"In year {n + year} the {teas[year].name} was picked by hand." for year in range(1, 15))

    def pages(stories):
        return {n: product(teas[n]).replace("</dl>", f'</dl><div class="story">{stories[n]}</div>') for n in teas}

    taught, stories = example(), {n: story(n) for n in teas}
    taught["fields"]["story"] = story(1)
    nights = Nights(database, [taught])
    nights.crawl(site(teas, pages(stories)))
    start = story(8).partition(" In year 12")[0]
    nights.crawl(site(teas, pages(stories | {8: left.format(start=start)})))
    assert dict(nights.rows("name", "story"))[teas[8].name] == (story(8) if is_kept else start)


@pytest.mark.parametrize("first", [3, 14], ids=["few in the first round", "many"])
def test_a_price_that_vanishes_everywhere_is_kept_in_whatever_rounds_its_pages_come(database, teas, first):
    nights = Nights(database, [example()], learn_after=12)
    nights.crawl(site(teas))
    nights.job = replace(nights.job, pinned=nights.rules)
    nights.crawl(site(teas))
    # On some pages it still stands somewhere, so those are in doubt for another reason.
    offers = {
        n: f"<i>£{tea.price}</i> <i>£{tea.price + 1}</i>" if n % 4 == 0 else "<x-price/>" for n, tea in teas.items()
    }
    pages = [(f"/tea/{n}", product(teas[n], offer)) for n, offer in offers.items()]
    notes = [(f"/note/{n}", framed(f"<h1>Note {n}</h1>")) for n in range(16 - first)]
    nights.crawl(dict(pages[:first] + notes + pages[first:]))
    assert nights.rows(*FIELDS) == truth(teas)


def test_a_price_that_vanishes_is_not_repaired_onto_the_struck_one_that_is_left(database):
    shop = Shop(48)
    pages = {f"/product/{n}": shop.html(f"/product/{n}") for n in range(1, 49)}
    nights = Nights(database, shop.teaching()["examples"])
    nights.crawl(pages)
    before = nights.rows("name", "price")
    on_sale = {
        path: re.sub(r'<span class="price">.*?</span>', "", html) for path, html in pages.items() if "<del" in html
    }
    assert nights.crawl(on_sale).repairs == []
    assert {row for row in nights.rows("name", "price") if row[1]} <= set(before)


@pytest.mark.parametrize("share", ["a few", "all"])
def test_dates_that_come_to_be_written_in_another_order_keep_their_meaning(database, teas, share):
    days = {n: date(2025, 1, 2) + timedelta(11 * n) for n in teas}

    def pages(numbers, form):
        return {n: product(teas[n]).replace("<dl>", f'<p class="packed">{days[n]:{form}}</p><dl>') for n in numbers}

    taught = example()
    taught["fields"]["packed"] = days[1]
    nights = Nights(database, [taught])
    nights.crawl(site(teas, pages(teas, "%d/%m/%Y")))
    nights.crawl(site(teas, pages(teas, "%d/%m/%Y") | pages(SHARES[share], "%m/%d/%Y")))
    assert dict(nights.rows("name", "packed")) == {teas[n].name: day for n, day in days.items()}


def test_a_time_is_repaired_onto_its_exact_attribute_and_not_onto_the_words_that_round_it(database, teas):
    def pages(page, end, words):
        times = {n: datetime(2025, 3, n, 9, 10, n, tzinfo=UTC) for n in teas}
        tags = {n: f'<time datetime="{time.isoformat()}">{time:{words}}</time>' for n, time in times.items()}
        return times, {n: page(teas[n]).replace(end, end + tags[n]) for n in teas}

    taught, (times, before) = example(), pages(product, "</dl>", "%B %d, %Y")
    taught["fields"]["packed"] = times[1].isoformat()
    nights = Nights(database, [taught])
    nights.crawl(site(teas, before))
    summary = nights.crawl(site(teas, pages(redesigned, "</ul>", "%B %d, %Y at %H:%M")[1]))
    assert (summary.errors, dict(nights.rows("name", "packed"))) == ([], {teas[n].name: times[n] for n in teas})


def test_a_list_price_whose_label_changes_is_not_taken_for_the_start_of_a_sale(database, teas):
    def pages(label):
        offers = {
            n: f"<del>£{tea.price + 5}</del> {amount(tea.price)}" if n % 2 == 0 else None for n, tea in teas.items()
        }
        facts = {n: f"<dt>{label}</dt><dd>£{tea.price + 5 * (n % 2 == 0)}</dd></dl>" for n, tea in teas.items()}
        return {n: product(tea, offers[n]).replace("</dl>", facts[n]) for n, tea in teas.items()}

    taught = example(2)
    taught["fields"]["trade"] = f"£{teas[2].price + 5}"
    other = example(3)
    other["fields"]["trade"] = f"£{teas[3].price}"
    nights = Nights(database, [taught, other])
    nights.crawl(site(teas, pages("Trade")))
    before = nights.rows("name", "price", "trade")
    summary = nights.crawl(site(teas, pages("Handel")))
    assert (nights.rows("name", "price", "trade"), summary.errors) == (before, [])


@pytest.mark.parametrize("moved", [[5, 6, 7], list(NUMBERS)])
def test_a_redesign_that_comes_with_new_addresses_is_repaired_and_its_rows_go_on(nights, teas, moved):
    now = teas | {6: cheaper(teas[6])}
    pages = site(now, {n: (301, f"/shop/{now[n].code}") for n in moved})
    summary = nights.crawl(pages | {f"/shop/{now[n].code}": redesigned(now[n]) for n in moved})
    assert (nights.rows(*FIELDS), nights.outcome, summary.change_count) == (truth(now), "complete", 1)
