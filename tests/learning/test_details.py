"""The right value, or none, on pages that differ from the examples."""

import random

import pytest

from tests.support.teaching import page, teach


def product(name, price="", related=()):
    strip = "".join(f'<div class="card"><a href="/x">{n}</a><span class="price">{p}</span></div>' for n, p in related)
    offer = f'<span class="price">{price}</span>' if price else "<em>Sold out</em>"
    return f'<div class="product"><h1>{name}</h1>{offer}</div><section class="more">{strip}</section>'


def specs(**rows):
    cells = "".join(f"<tr><td>{key}</td><td>{value}</td></tr>" for key, value in rows.items())
    return f"<h1>Item</h1><table>{cells}</table>"


@pytest.mark.parametrize("seen", [True, False], ids=["sampled", "unseen"])
@pytest.mark.parametrize(
    "strip", [(), [("Mug", "$4.00"), ("Jug", "$7.00")]], ids=["bare example", "example with strip"]
)
def test_a_sold_out_product_does_not_get_a_related_price(strip, seen):
    sold_out = product("Pan", related=[("Lid", "$3.00")])
    unlabelled = [product("Pot", "$9.00", strip), sold_out] if seen else []
    taught = teach((product("Kettle", "$20.00", strip), {"name": "Kettle", "price": "$20.00"}), unlabelled=unlabelled)
    assert taught.read(sold_out) == {"name": "Pan", "price": None}
    assert taught.read(product("Wok", "$31.50", [("Lid", "$3.00")]))["price"] == "$31.50"


def test_a_sample_of_only_sold_out_products_does_not_lure_the_rule_to_the_strip():
    sold_out = product("Pan", related=[("Lid", "$3.00")])
    taught = teach((product("Kettle", "$20.00"), {"price": "$20.00"}), unlabelled=[sold_out])
    assert taught.read(sold_out) == {"price": None}


def test_a_stale_price_in_structured_data_does_not_stand_in_for_a_sold_out_one():
    def item(name, shown, stated):
        return page(product(name, shown), f'<meta property="product:price:amount" content="{stated}">')

    others = [item("Pot", "$9.00", "9.00"), item("Wok", "$8.00", "8.00"), item("Pan", "", "5.00")]
    taught = teach((item("Kettle", "$20.00", "20.00"), {"price": 20}), unlabelled=others)
    assert taught.read(others[-1]) == {"price": None}


def offer(inner):
    return f'<div class="product"><h1>Item</h1><p class="price">{inner}</p></div>'


@pytest.mark.parametrize(
    ("plain", "sale"),
    [
        ("{0}", "<del>{1}</del> {0}"),
        (
            '<span class="amount">{0}</span>',
            '<del><span class="amount">{1}</span></del><ins><span class="amount">{0}</span></ins>',
        ),
        ("<b>{0}</b>", "<s><b>{1}</b></s> <b>{0}</b>"),
    ],
)
def test_a_sale_that_no_sampled_page_showed_gives_the_current_price(plain, sale):
    taught = teach((offer(plain.format("$20.00")), {"price": "$20.00"}))
    assert taught.read(offer(sale.format("$7.00", "$9.00"))) == {"price": "$7.00"}


@pytest.mark.parametrize("mark", ['class="amount was"', 'class="amount" style="text-decoration: line-through"'])
def test_a_price_struck_out_by_style_is_passed_over(mark):
    def sale(now, before):
        return offer(f'<span {mark}>{before}</span> <span class="amount">{now}</span>')

    taught = teach((offer('<span class="amount">$20.00</span>'), {"price": 20}), unlabelled=[sale("$5.00", "$6.00")])
    assert taught.read(sale("$7.00", "$9.00")) == {"price": "$7.00"}


def test_current_and_struck_out_prices_stay_apart():
    def sale(now, before):
        return offer(f'<del><span class="amount">{before}</span></del> <ins><span class="amount">{now}</span></ins>')

    plain = offer('<span class="amount">$12.00</span>')
    taught = teach((sale("$5.00", "$6.00"), {"price": 5, "old_price": 6}), unlabelled=[plain, sale("$1.00", "$2.00")])
    assert taught.read(sale("$7.00", "$9.00")) == {"price": "$7.00", "old_price": "$9.00"}
    assert taught.read(plain) == {"price": "$12.00", "old_price": None}


def test_an_old_price_is_not_borrowed_from_a_related_item():
    def item(old):
        struck = f'<span class="price-old">{old}</span>' if old else ""
        cards = '<div class="card"><p><span class="price-old">$99.00</span></p></div>' * 2
        return f'<div id="content"><ul class="buy"><li>{struck}</li></ul><div class="more">{cards}</div></div>'

    taught = teach((item("$6.00"), {"old_price": 6}), unlabelled=[item(""), item(""), item("$2.00")])
    assert [taught.read(item(old))["old_price"] for old in ("", "$3.00")] == [None, "$3.00"]


def test_an_example_on_sale_teaches_the_plain_price_too():
    sale = offer('<span class="price-new">$5.00</span> <span class="price-old">$6.00</span>')
    taught = teach((sale, {"price": 5}), unlabelled=[offer("$12.00"), offer("$13.00")])
    assert [taught.read(body)["price"] for body in (sale, offer("$7.00"))] == ["$5.00", "$7.00"]


def test_a_list_price_that_equals_the_example_is_outvoted():
    def item(now, listed):
        body = f'<div id="buy"><b class="a">€{listed}</b><b class="b">€{now}</b></div>'
        return page(body, f'<meta property="og:amount" content="{now}"><meta name="twitter:data1" content="{now}">')

    taught = teach((item("20.00", "20.00"), {"cost": 20}), unlabelled=[item("5.00", "8.00"), item("6.00", "9.00")])
    assert taught.read(item("1.00", "2.00")) == {"cost": "€1.00"}


def test_of_two_prices_that_part_at_a_sale_the_lower_is_the_price():
    body = '<div id="buy"><b class="a">€{}</b><b class="b">€{}</b></div>'
    taught = teach((body.format("20.00", "20.00"), {"price": 20}), unlabelled=[body.format("8.00", "5.00")])
    assert taught.read(body.format("2.00", "1.00")) == {"price": "€1.00"}


def test_a_price_named_as_the_former_one_is_passed_over():
    body = '<script>item = {{"list_price": {}, "net": {{"price": {}}}}}</script>'
    assert teach((body.format(20, 20), {"price": 20})).read(body.format(9, 7)) == {"price": "7"}


def test_a_specification_row_is_found_by_its_label():
    taught = teach((specs(Colour="Red", Weight="2 kg", Origin="Peru"), {"weight": "2 kg"}))
    assert taught.read(specs(Weight="5 kg", Origin="Chad", Colour="Blue")) == {"weight": "5 kg"}
    assert taught.read(specs(Colour="Blue", Volume="3 l")) == {"weight": None}


def test_a_label_is_trusted_although_a_position_fills_more_pages():
    others = [specs(Farbe="Blau", Inhalt=f"{n} l") for n in range(3)] + [specs(Farbe="Grün", Gewicht="1 kg")]
    taught = teach((specs(Farbe="Rot", Gewicht="2 kg"), {"weight": "2 kg"}), unlabelled=others)
    assert [taught.read(other)["weight"] for other in others] == [None, None, None, "1 kg"]


@pytest.mark.parametrize(
    "row",
    [
        "<tr><th>{}</th><td>{}</td></tr>",
        "<dt>{}</dt><dd><a href='/x'>{}</a></dd>",
        "<li>{}: {}</li>",
        "<b>{}:</b> {}<br>",
        "{}：<span>{}</span>",
        "<div><div><span>{}&nbsp;:</span></div><div><i>{}</i></div></div>",
        "{}: {}<br>",
    ],
)
def test_labels_in_any_markup_survive_shuffled_and_missing_rows(row):
    dice = random.Random(1)

    def record(keys):
        return {key: f"{dice.choice('ABCDEF')}{dice.randrange(10**5)}" for key in keys}

    def body(values):
        tag = "table" if row.startswith("<tr") else "div"
        return f'<{tag} class="facts">{"".join(row.format(*pair) for pair in values.items())}</{tag}>'

    keys = ["Model", "Model year", 'Maker\'s "mark"', "型号"]
    first = record(keys)
    names = {key: f"field{n}" for n, key in enumerate(keys)}
    others = [record(dice.sample(keys, dice.randint(2, 4))) for _ in range(12)]
    taught = teach((body(first), {names[key]: first[key] for key in keys}), unlabelled=map(body, others[:4]))
    for other in others:
        assert taught.read(body(other)) == {names[key]: other.get(key) for key in keys}


def test_a_neighbours_value_is_not_taken_for_a_label():
    taught = teach(("<div><p>Ida Brandt</p><p>£12.50</p></div>", {"price": "£12.50"}))
    assert taught.read("<div><p>Omar Said</p><p>£3.00</p></div>") == {"price": "£3.00"}


def test_generated_class_names_are_not_relied_on():
    body = '<main><h2 class="sc-{0} kXbQzW">{1}</h2><div class="_{0}">Maker: <b class="x{0}">{2}</b></div></main>'
    taught = teach((body.format("1a2b3c", "Kettle", "Acme"), {"name": "Kettle", "maker": "Acme"}))
    assert taught.read(body.format("9z8y7x", "Pot", "Zenith").replace("kXbQzW", "pLmNoQ")) == {
        "name": "Pot",
        "maker": "Zenith",
    }


def test_the_heading_is_preferred_to_the_breadcrumb_and_the_title():
    def item(crumb, title, heading):
        return page(
            f'<nav><a href="/">Home</a><span class="here">{crumb}</span></nav><h1>{heading}</h1>',
            f"<title>{title}</title>",
        )

    taught = teach((item("Kettle", "Kettle", "Kettle"), {"name": "Kettle"}))
    assert taught.read(item("A very…", "Buy a pot", "A very large pot")) == {"name": "A very large pot"}


@pytest.mark.parametrize(
    ("body", "other"),
    [
        ('<nav><b id="here">{0}</b></nav><p id="what">{1}</p>', "Green tea"),
        ('<b id="slug">{0}</b><p id="what">{1}</p>', "green tea"),
        ('<b id="top">{0}</b><p id="kind">{1}</p>', "Green tea"),
    ],
    ids=["outside the menus", "as it was typed", "under the field's name"],
)
def test_of_two_like_places_the_likelier_is_taken(body, other):
    taught = teach((body.format(other, "Green tea"), {"kind": "Green tea"}))
    assert taught.read(body.format("Other", "Coffee")) == {"kind": "Coffee"}


def test_null_is_better_than_a_value_of_another_shape():
    body = '<b id="note">{}</b><div class="buy">{}</div>'
    example = body.format("$5.00", '<i class="due">$5.00</i>')
    other = body.format("3 left, order soon", "")
    assert teach((example, {"price": 5}), unlabelled=[other]).read(other) == {"price": None}


@pytest.mark.parametrize("labels", [("Author", "Publisher"), ("作者", "出版社")])
def test_one_text_may_teach_two_fields(labels):
    def book(*values):
        return (
            "<dl>"
            + "".join(f"<dt>{key}</dt><dd>{value}</dd>" for key, value in zip(labels, values, strict=True))
            + "</dl>"
        )

    taught = teach((book("Ida Brandt", "Ida Brandt"), {"author": "Ida Brandt", "publisher": "Ida Brandt"}))
    assert taught.read(book("Omar Said", "Owl Press")) == {"author": "Omar Said", "publisher": "Owl Press"}


def test_a_field_that_never_varies_is_still_learned():
    def post(n):
        return f'<h1>Post {n}</h1><p class="byline">Ida Brandt</p><div class="text"><p>By Ida Brandt, on {n}</p></div>'

    others = [post(n).replace("By Ida Brandt,", f"By chance{n},") for n in range(4)]
    assert teach((post(9), {"author": "Ida Brandt"}), unlabelled=others).read(others[0]) == {"author": "Ida Brandt"}


def test_a_menu_entry_that_equals_the_example_is_not_the_field():
    def item(kind):
        return f'<div id="menu"><a id="top">Tea</a><a>Coffee</a></div><div id="main"><p>Item</p><p>{kind}</p></div>'

    taught = teach((item("Tea"), {"kind": "Tea"}), unlabelled=[item("Coffee"), item("Cocoa")])
    assert taught.read(item("Juice")) == {"kind": "Juice"}


def test_examples_that_show_a_field_in_two_places_teach_both():
    deal, plain = '<div><b id="deal">{}</b></div><p>$1.00</p>', '<p>$1.00</p><h3><i id="ours">{}</i></h3>'
    taught = teach((deal.format("$5.00"), {"price": 5}), (plain.format("$6.00"), {"price": 6}))
    assert [taught.read(body.format("$7.00"))["price"] for body in (deal, plain)] == ["$7.00", "$7.00"]
    assert not taught.warnings


def test_an_empty_example_rules_out_what_would_fill_it():
    body = '<div class="buy"><span>{}</span></div>'
    taught = teach((body.format("$5.00"), {"price": "$5.00"}), (body.format("Sold out"), {"price": ""}))
    assert [taught.read(body.format(text))["price"] for text in ("$8.00", "Ask us")] == ["$8.00", None]
    assert not taught.warnings


def test_a_field_that_no_example_has_stays_empty_and_says_so():
    taught = teach((product("Kettle"), {"name": "Kettle", "price": ""}))
    assert taught.read(product("Pot", "$9.00")) == {"name": "Pot", "price": None}
    assert "price" in taught.warnings[0]


def test_a_field_left_out_of_an_example_says_nothing():
    taught = teach((product("Kettle", "$2.00"), {"price": 2}), (product("Pot", "$3.00"), {"name": "Pot"}))
    assert taught.read(product("Wok", "$4.00")) == {"price": "$4.00", "name": "Wok"}


def test_examples_that_contradict_each_other_are_reported():
    taught = teach(*[(product(name, "$2.00"), {"price": price}) for name, price in [("A", 2), ("B", 2), ("C", "")]])
    assert "example2" in taught.warnings[0]


LISTS = {
    "links": lambda tags: (
        '<p class="meta"><a href="/about">About</a></p><p class="tags">'
        + " ".join(f"<a href='/t/{t}'>{t}</a>" for t in tags)
        + "</p>"
    ),
    "items": lambda tags: (
        "<ul><li>Home</li></ul><ul id='topics'>" + "".join(f"<li><b>{t}</b></li>" for t in tags) + "</ul>"
    ),
    "definitions": lambda tags: (
        "<dl>"
        + (f"<dt>Topic{'s' * (len(tags) > 1)}</dt>" if tags else "")
        + "".join(f"<dd>{t}</dd>" for t in tags)
        + "<dt>Year</dt><dd>1999</dd></dl>"
    ),
    "one text": lambda tags: "<p>Hello, reader</p>" + (f"<p>Tags: {', '.join(tags)}</p>" if tags else ""),
}


@pytest.mark.parametrize("markup", LISTS)
@pytest.mark.parametrize("example", [("tea", "green tea", "pots"), ("tea",)], ids=["three", "one"])
def test_a_list_teaches_several_values_one_or_none(markup, example):
    body = LISTS[markup]
    taught = teach((body(example), {"tags": example}), unlabelled=[body(["a b", "cd"]), body(["ef"])])
    for tags in (["x", "y z", "w", "v"], ["only"], []):
        assert taught.read(body(tags)) == {"tags": tags or None}
    assert not taught.warnings


def test_a_list_may_be_typed_in_another_order_or_in_part():
    body = LISTS["links"]
    for example in [("pots", "tea", "cups"), ("tea", "pots")]:
        assert teach((body(["tea", "cups", "pots"]), {"tags": example})).read(body(["x", "y"])) == {"tags": ["x", "y"]}


def test_learning_is_deterministic_and_its_rules_read_well():
    body = "<div><h1>Kettle</h1><table><tr><th>Maker</th><td>Acme</td></tr></table><p>ISBN: 12-34</p></div>"
    first, second = (teach((body, {"name": "Kettle", "maker": "Acme", "isbn": "12-34"})).rule for _ in range(2))
    assert first == second
    name, maker, isbn = first.fields
    assert name.path == ".//h1"
    assert maker.path == ".//th[normalize-space()='Maker']/following-sibling::td[1]"
    assert isbn.concept.expression == r"^ISBN:\s*(.*?)$"


def test_a_deeply_nested_value_is_learned():
    body = "<div>" * 2000 + "<i>x</i><b>{}</b>"
    assert teach((body.format("Kettle"), {"name": "Kettle"})).read(body.format("Pot")) == {"name": "Pot"}


def test_odd_tags_and_quotes_stay_text_in_the_xpath():
    body = """<o:p class="a'b&quot;c"><fb:x id="']|//*['">{}</fb:x><fb:x>other</fb:x></o:p>"""
    assert teach((body.format("Kettle"), {"name": "Kettle"})).read(body.format("Pot")) == {"name": "Pot"}
