"""Lists whose records have no box of their own: runs of cells in a row or down a column, and lines."""

from decimal import Decimal

import pytest

import webharvest
from tests.learning.test_junk import SITE, title
from tests.support.layouts import framed


def link(n):
    return f'<a href="/goods/thing-{n}">{title(n)}</a>'


def picture(n):
    return f'<a href="/goods/thing-{n}"><img src="/{n}.jpg" width="200"></a>'


def price(n):
    return f"£{10 + 3 * n}.50"


def table(rows, header=()):
    head = f"<tr>{''.join(f'<th>{label}' for label in header)}" * bool(header)
    return f"<table>{head}{''.join('<tr>' + ''.join(f'<td>{cell}' for cell in row) for row in rows)}</table>"


def batches(numbers, size):
    return [numbers[start : start + size] for start in range(0, len(numbers), size)]


def in_pairs(numbers, header=()):
    return table(([part(n) for n in pair for part in (link, price)] for pair in batches(numbers, 2)), header)


def in_bands(numbers, parts=(link, price)):
    return table(map(part, band) for band in batches(numbers, 3) for part in parts)


def cards(numbers, odd=""):
    items = [f'<li class="card"><h3>{link(n)}</h3><span class="price">{price(n)}</span></li>' for n in numbers]
    return f"<ul>{''.join(items[:4])}{odd}{''.join(items[4:])}</ul>"


def flat(numbers):
    cells = ["Name", "Price", *(part(n) for n in numbers for part in (link, price))]
    return f"<div>{''.join(f'<div>{cell}</div>' for cell in cells)}</div>"


PROMOTION = '<li class="card"><h3><a href="/club">Join our club</a></h3><p>A tenth off</p></li>'
LAYOUTS = {
    "two in a row": in_pairs,
    "two in a row, under a header": lambda numbers: in_pairs(numbers, ["Name", "Price"] * 2),
    "names over prices": in_bands,
    "pictures over names over prices": lambda numbers: in_bands(numbers, (picture, link, price)),
    "a flat grid": flat,
    "lines": lambda numbers: f"<p>{''.join(f'{link(n)} - {price(n)}<br>' for n in numbers)}</p>",
    "cards around a promotion": lambda numbers: cards(numbers, PROMOTION),
}


def listed(markup, number=1):
    page = framed(f"{SITE}/all?page={number}", "Wares", f"<h1>Wares</h1>{markup}")
    return page.name, page.html


def learned(pages, is_taught, tmp_path):
    """As it comes back from the rules file."""
    examples = [{"page": next(iter(pages)), "fields": {"name": title(1), "price": 13.5}}] * is_taught
    webharvest.learn(pages, examples).save(tmp_path / "rules.toml")
    return webharvest.load(tmp_path / "rules.toml")


def offers(rules, pages):
    return [(row["name"], row["price"]) for url, html in pages.items() for row in rules.extract(html, url=url)]


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_record_is_a_row_with_its_own_price(layout, is_taught, tmp_path):
    parts = batches(range(29), 12)
    pages = dict(listed(LAYOUTS[layout](part), number) for number, part in enumerate(parts, 1))
    assert offers(learned(pages, is_taught, tmp_path), pages) == [(title(n), Decimal(price(n)[1:])) for n in range(29)]


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize(("header", "folder"), [((), "sellers"), (("Name", "Price", "Goes with", "Both"), "goods")])
def test_a_row_with_two_links_and_two_amounts_may_be_one_record(header, folder, is_taught, tmp_path):
    rows = ([link(n), price(n), f'<a href="/{folder}/{n}">{title(n + 50)}</a>', price(n + 50)] for n in range(12))
    pages = dict([listed(table(rows, header))])
    assert [name for name, _ in offers(learned(pages, is_taught, tmp_path), pages)] == list(map(title, range(12)))


@pytest.mark.parametrize("is_taught", [True, False])
def test_a_later_product_that_is_built_like_a_promotion_is_still_a_row(is_taught, tmp_path):
    rules = learned(dict([listed(cards(range(12), PROMOTION))]), is_taught, tmp_path)
    sold_out = f'<li class="card"><h3>{link(99)}</h3><p>Back soon</p></li>'
    assert (title(99), None) in offers(rules, dict([listed(cards(range(12), sold_out))]))


def test_rules_for_a_table_with_a_record_in_each_column_come_back_from_their_file(tmp_path):
    pages = dict([listed(table([["2 kg"] * 4, map(price, range(4))], list(map(title, range(4)))))])
    examples = [{"page": next(iter(pages)), "fields": {"name": title(n), "price": price(n)}} for n in (0, 1)]
    webharvest.learn(pages, examples).save(tmp_path / "rules.toml")
    assert "column()" in (tmp_path / "rules.toml").read_text()
    assert offers(webharvest.load(tmp_path / "rules.toml"), pages)[3] == (title(3), Decimal("19.50"))
