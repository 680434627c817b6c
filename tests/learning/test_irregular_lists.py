"""Lists whose entries differ in ways that mean nothing: stripes, links, bold type, badges and blanks."""

import json
import random
from datetime import date
from html import escape
from itertools import count, islice, starmap

import pytest

from tests.learning.test_discovery import WORDS, discovered, grouped, name_of, page, phrase, rows_of
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Example, Teaching

STRIPES = [("", ""), ("odd", "even"), ("row1", "row2"), ("", "shaded")]


def read(pages, example=None):
    if example is None:
        return rows_of(discovered(pages), pages)
    return rows_of(learn(grouped(pages), Teaching((Example(pages[0].name, "things", example),))).rules, pages)


def league(seed):
    """A page, and its records."""
    dice = random.Random(seed)
    columns, stripes = dice.sample(["name", "city", "points", "wins"], 4), dice.choice(STRIPES)
    heading = dice.choice(["<th>{}</th>", "<td><b>{}</b></td>"])
    header = "<tr>" + "".join(heading.format(column.title()) for column in columns) + "</tr>"
    records, rows = [], []
    for n in range(24):
        city = None if n % 7 == 3 else dice.choice(WORDS).title()
        records.append({"name": name_of(n), "city": city, "points": dice.randint(1, 3), "wins": dice.randint(1, 3)})
        name = f'<a href="/team/{n}">{name_of(n)}</a>' if dice.random() < 0.8 else name_of(n)
        cells = records[-1] | {"name": f"<b>{name}</b>" if dice.random() < 0.15 else name, "city": city or "-"}
        rows.append(f'<tr class="{stripes[n % 2]}">' + "".join(f"<td>{cells[each]}</td>" for each in columns) + "</tr>")
    rows.insert(12, header * dice.randrange(2))
    top = dice.choice(["{}", "<thead>{}</thead>"]).format(header)
    return page("league", "League", f"<h1>League</h1><table>{top}{''.join(rows)}</table>"), records


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("seed", range(20))
def test_every_row_of_a_table_is_read_whichever_is_the_example(seed, is_taught):
    table, records = league(seed)
    example = random.Random(seed).choice([each for each in records if each["city"]]) if is_taught else None
    assert [{name: row[name] for name in records[0]} for row in read([table], example)] == records


def job(n, badge="", summary=True):
    title = f'<h2>{badge}<a href="/job/{n}">{name_of(n)}</a></h2>'
    firm = f'<div><a href="/firm/{n % 5}">{WORDS[n % 5].title()}</a></div>'
    posted = f'<div class="date">Posted {n + 1} September 2024</div>'
    return title + firm + f'<p class="snippet">{phrase(n, 20)}.</p>' * summary + posted


def board(entries):
    return [page("jobs", "Jobs", f"<h1>Jobs</h1><ul>{''.join(entries)}</ul>")]


@pytest.mark.parametrize("stripes", STRIPES)
def test_stripes_do_not_halve_a_list(stripes):
    rows = read(board(f'<li class="{stripes[n % 2]}">{job(n)}</li>' for n in range(12)))
    assert [row["title"] for row in rows] == list(map(name_of, range(12)))


def test_a_badge_beside_a_link_is_no_part_of_its_title():
    entries = (f"<li>{job(n, '<span>new</span> ' * (n % 4 == 1))}</li>" for n in range(12))
    assert [row["title"] for row in read(board(entries), {"title": name_of(0)})] == list(map(name_of, range(12)))


def test_an_entry_with_no_summary_does_not_take_its_date_for_one():
    rows = read(board(f"<li>{job(n, summary=n % 4 > 0)}</li>" for n in range(24)))
    assert [row["description"] for row in rows] == [f"{phrase(n, 20)}." if n % 4 else None for n in range(24)]
    assert [row["date"] for row in rows] == [date(2024, 9, n + 1) for n in range(24)]


@pytest.mark.parametrize("is_taught", [True, False])
def test_a_list_field_ends_at_the_next_heading(is_taught):
    def recipe(n):
        items = [f"<li>{each}</li>" for each in needs[n]]
        parts = f"<h3>For the {WORDS[n]}</h3><ul>{items[0]}</ul><h3>To serve</h3><ul>{''.join(items[1:])}</ul>"
        notes = f"<h2>Notes</h2><ul><li>{phrase(n, 6)}</li></ul>" * (n % 3 == 1)
        text = f"<p>{phrase(n, 40)}.</p><h2>Ingredients</h2>{parts}{notes}"
        return page(f"recipes/{n}", name_of(n), f"<article><h1>{name_of(n)}</h1>{text}</article>")

    needs = [[f"{k + 1} tbsp {WORDS[n + k]}" for k in range(4)] for n in range(12)]
    example = {"title": name_of(0), "ingredients": tuple(needs[0])} if is_taught else None
    assert [row["ingredients"] for row in read(list(map(recipe, range(12))), example)] == needs


FLAT = {
    "headings": ("{}", "<h3>{title}</h3><p class=meta>{day} by {who}</p>", "<p>{}</p>"),
    "terms": ("<dl>{}</dl>", "<dt>{title}</dt><dd>{day} by {who}</dd>", "<dd>{}</dd>"),
    "ruled": ("{}", "<hr><h3>{title}</h3><small>{day}</small> <i>{who}</i>", "<p>{}</p>"),
    "rows": ("<table>{}</table>", "<tr><td class=t>{title}<tr><td class=m>{who} | {day}", "<tr><td class=s>{}"),
    "lines": ("{}", "<p><b>{title}</b><br>{who}, {day}", "<br>{}"),
    "items": ("<ol>{}</ol>", "<li><cite>{who}</cite>. {title}. <span>{day}</span>", "<p>{}</p>"),
}


def news(layout, lacks=lambda n: False):
    """Pages with a word before their entries and a pager after them, and the records."""
    frame, entry, more = FLAT[layout]
    records = [
        {"title": name_of(n), "author": f"{WORDS[n % 7].title()} Lee", "date": date(2024, 1 + n % 12, 13 + n % 15)}
        | {"summary": None if lacks(n) else f"{phrase(n + 300, 14)}."}
        for n in range(40)
    ]
    entries = [
        entry.format(title=f'<a href="/news/{n}">{each["title"]}</a>', day=each["date"], who=each["author"])
        + more.format(each["summary"]) * bool(each["summary"])
        for n, each in enumerate(records)
    ]
    top = "<h1>News</h1><p>All our news, with the latest first.</p>"
    lists = (frame.format("".join(entries[at : at + 10])) for at in range(0, 40, 10))
    pages = [
        page(f"news?page={n}", "News", f'{top}{each}<p><a href="?page={n + 1}">Older</a></p>')
        for n, each in enumerate(lists, 1)
    ]
    return pages, records


@pytest.mark.parametrize("lacks", [lambda n: False, lambda n: n % 5 == 4], ids=["whole", "some without a summary"])
@pytest.mark.parametrize("layout", FLAT)
def test_entries_with_no_box_or_no_class_are_taught_by_one(layout, lacks):
    pages, records = news(layout, lacks)
    assert [{name: row[name] for name in records[0]} for row in read(pages, records[1])] == records


@pytest.mark.parametrize("layout", ["headings", "ruled", "rows"])
def test_entries_with_no_box_are_discovered_each_with_its_own_parts(layout):
    pages, records = news(layout)
    assert [(row["title"], row["date"]) for row in read(pages)] == [(each["title"], each["date"]) for each in records]


def test_a_date_before_a_colon_is_no_label_of_the_title():
    entries = (f'<li>{n + 1} May 2024: <a href="/job/{n}">{name_of(n)}</a></li>' for n in range(12))
    assert [row["title"] for row in read(board(entries), {"title": name_of(0)})] == list(map(name_of, range(12)))


def test_a_count_does_not_take_the_place_of_a_missing_text():
    makers = [WORDS[n].title() if n % 4 < 3 else None for n in range(16)]
    boxes = (
        f"<div>{maker}</div>" * bool(maker) + f"<div>{n + 5} reviews</div>" * (n % 3 < 2)
        for n, maker in enumerate(makers)
    )
    entries = (f'<li><a href="/item/{n}">{name_of(n)}</a>{each}</li>' for n, each in enumerate(boxes))
    assert [
        row["maker"] for row in read(board(entries), {"name": name_of(0), "maker": makers[0], "count": 5})
    ] == makers


def goods(first, size):
    return [{"name": name_of(n), "price": n + 10.5, "tag": WORDS[n % 5]} for n in range(first, first + size)]


HOLDERS = {
    "script": lambda state: f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(state)}</script>',
    "literal": lambda state: f"<script>window.STATE = {json.dumps(state)};</script>",
    "attribute": lambda state: f'<div id="app" data-page="{escape(json.dumps(state))}"></div>',
}


def shells(holder, state_of):
    """The first has one record."""
    sizes = ((0, 1), (1, 6), (7, 6), (13, 6))
    return [page(f"shop?page={n}", "Shop", HOLDERS[holder](state_of(goods(*size)))) for n, size in enumerate(sizes, 1)]


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("holder", HOLDERS)
def test_a_list_that_only_a_script_would_show_needs_one_example_or_none(holder, is_taught):
    rows = read(shells(holder, lambda found: {"data": {"products": found}}), goods(0, 1)[0] if is_taught else None)
    assert [{name: row[name] for name in ("name", "price", "tag")} for row in rows] == goods(0, 19)


def test_a_menu_in_a_pages_state_is_no_table():
    menu = [{"name": word, "date": "2024-03-04"} for word in ("Tables", "Chairs", "Lamps")]
    assert read(shells("script", lambda _: {"menu": menu})) == []


def test_objects_that_are_filed_by_type_and_id_are_a_list_of_that_type():
    def cache(found):
        products = {f"Product:{each['name'][-2:].strip()}": {"__typename": "Product", **each} for each in found}
        return {"cache": products | {f"Shelf:{n}": {"__typename": "Shelf", "name": f"Top {n}"} for n in range(3)}}

    assert [row["name"] for row in read(shells("script", cache), goods(0, 1)[0])] == list(map(name_of, range(19)))


GROUPS = {
    "heading": lambda room, rows: f"<h2>{room}</h2>" + "".join(f"<div><h3>{a}</h3><b>{b}</b></div>" for a, b in rows),
    "term": lambda room, rows: f"<dt>{room}</dt>" + "".join(f"<dd><h3>{a}</h3><b>{b}</b></dd>" for a, b in rows),
    "divider": lambda room, rows: f"<tr><td colspan=3>{room}" + "".join(f"<tr><td>{a}<td>{b}<td>Free" for a, b in rows),
    "body": lambda room, rows: (
        f"<tbody><tr><th colspan=3>{room}" + "".join(f"<tr><td>{a}<td>{b}<td>Free" for a, b in rows)
    ),
    "span": lambda room, rows: f"<tr><td rowspan={len(rows)}>{room}" + "<tr>".join(f"<td>{a}<td>{b}" for a, b in rows),
}


@pytest.mark.parametrize("taught", [0, 1, 2, 3])
@pytest.mark.parametrize("group", GROUPS)
def test_any_entry_of_a_group_teaches_its_heading_though_none_has_a_link(group, taught):
    sizes, numbers = (1, 2, 1, 4, 3), count()
    rooms = {
        f"{WORDS[k].title()} hall": [(name_of(n), f"{WORDS[n].title()} Lee") for n in islice(numbers, size)]
        for k, size in enumerate(sizes)
    }
    frame = {"heading": "{}", "term": "<dl>{}</dl>"}.get(group, "<table>{}</table>")
    talks = page("talks", "Talks", "<h1>Talks</h1>" + frame.format("".join(starmap(GROUPS[group], rooms.items()))))
    records = [{"room": room, "title": a, "speaker": b} for room, rows in rooms.items() for a, b in rows]
    assert [{name: row[name] for name in records[0]} for row in read([talks], records[taught])] == records


def test_the_sections_of_a_table_are_not_its_records():
    def section(k):
        rows = [(f'<a href="/talk/{n}">{name_of(n)}</a>', WORDS[n % 7]) for n in range(k * k, (k + 1) ** 2)]
        return GROUPS["body"](f"{WORDS[k].title()} hall", rows)

    header = "<thead><tr><th>Title<th>Topic<th>Fee</thead>"
    talks = page("talks", "Talks", f"<h1>Talks</h1><table>{header}{''.join(map(section, range(4)))}</table>")
    assert [row["title"] for row in read([talks])] == list(map(name_of, range(16)))


@pytest.mark.parametrize("sign", ["<h1>{name}</h1>", '<link rel="alternate" href="/item/{name} in a box">'])
def test_a_page_that_names_the_example_is_about_it_though_its_state_lists_others_too(sign):
    def product(n):
        state = {"products": [each | {"code": f"{each['name']} in a box"} for each in goods(n, 4)]}
        return page(f"item/{n}", "Shop", sign.format(name=name_of(n)) + HOLDERS["script"](state))

    rows = read(list(map(product, range(6))), {"name": name_of(0), "code": f"{name_of(0)} in a box"})
    assert [row["name"] for row in rows] == list(map(name_of, range(6)))


def test_objects_that_are_filed_by_their_slugs_are_a_list():
    pages = shells("script", lambda found: {"byId": {each["name"].lower().replace(" ", "-"): each for each in found}})
    assert [row["name"] for row in read(pages[::-1], goods(14, 1)[0])[:6]] == list(map(name_of, range(13, 19)))


def test_a_lone_example_with_a_hash_and_a_stripe_teaches_both_stripes():
    entries = [f'<li class="Item__8e23Z bg{n % 2 + 1}"><a href="/job/{n}">{name_of(n)}</a></li>' for n in range(13)]
    pages = [
        page(f"jobs?page={n}", "Jobs", f"<ul>{''.join(each)}</ul>") for n, each in enumerate((entries[:1], entries[1:]))
    ]
    assert [row["title"] for row in read(pages, {"title": name_of(0)})] == list(map(name_of, range(13)))


def test_an_amount_is_found_in_its_cell_though_the_next_cell_starts_with_a_zero():
    rows = "".join(f"<tr><td>{name_of(n)}<td>{WORDS[n] * (n % 2 == 0)}<td>{n + 10}.5<td>{n % 3}" for n in range(9))
    found = read([page("all", "All", f"<table>{rows}</table>")], {"name": name_of(0), "size": 10.5})
    assert [row["size"] for row in found] == [n + 10.5 for n in range(9)]
