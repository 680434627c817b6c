import json
import random
from datetime import date
from decimal import Decimal
from html import escape
from itertools import count

import pytest

import webharvest
from webharvest.document.page import Page
from webharvest.rules import extraction, tables
from webharvest.rules.explain import explain
from webharvest.rules.file import dumps, loads

PEOPLE = ["Ann Lee", "Bo Sun", "Cy Park", "Di Roy", "Ed Fox", "Flo Kay", "Gus Ito"]
THINGS = ["Kettle", "Teapot", "Ladle", "Whisk", "Grater", "Sieve"]


def page(title, body):
    return f"<html lang=en><title>{title}</title><nav><a href=/>Home</a></nav><main><h1>{title}</h1>{body}</main>"


def said(number):
    return {"author": PEOPLE[number % 7], "text": f"Remark number {number} is about the weather."}


def comment(number):
    return "<b class=who>{author}</b><p class=text>{text}</p>".format(**said(number))


MARKUPS = {
    "inside": lambda own, replies: f"<li class=comment>{own}{replies and f'<ul class=replies>{replies}</ul>'}</li>",
    "wrapped": lambda own, replies: f"<li><div class=comment>{own}</div>{replies and f'<ul>{replies}</ul>'}</li>",
    "after": lambda own, replies: f"<div class=comment>{own}</div>{replies and f'<div class=replies>{replies}</div>'}",
}


def thread(markup, dice, depth):
    """A page of comments, and each one's number and the index of the one that it answers."""
    numbers, truth = count(dice.randrange(500)), []

    def level(answers, size, depth):
        html = ""
        for _ in range(size):
            truth.append((number := next(numbers), answers))
            html += markup(comment(number), level(len(truth) - 1, dice.randrange(3), depth - 1) if depth else "")
        return html

    return f"<ul id=comments>{level(None, 3, depth)}</ul>", truth


@pytest.mark.parametrize("depth_in_samples", [0, 2])
@pytest.mark.parametrize("markup", MARKUPS.values(), ids=MARKUPS)
def test_replies_at_any_depth_are_found_from_top_level_examples(markup, depth_in_samples):
    dice = random.Random(3)
    samples = {name: thread(markup, dice, depth_in_samples) for name in THINGS}
    taught = [said(number) for number, answers in samples["Kettle"][1] if answers is None][:2]
    example = {"page": "Kettle", "fields": {"title": "Kettle", "comments": taught}}
    extractor = webharvest.learn({name: page(name, html) for name, (html, _) in samples.items()}, [example])
    for _ in range(10):
        html, truth = thread(markup, dice, 5)
        [row] = extractor.extract(page("Pan", html))
        assert [(child, child.reply_to) for child in row["comments"]] == [(said(n), answers) for n, answers in truth]


@pytest.mark.parametrize("taught", [(0, 1, 2), (1,), (2,), (1, 2), (2, 3)], ids=str)
@pytest.mark.parametrize("markup", MARKUPS.values(), ids=MARKUPS)
def test_an_example_may_be_a_reply(markup, taught, caplog):
    def html(n):
        deep = markup(comment(n), markup(comment(n + 1), markup(comment(n + 2), "")))
        return f"<ul id=comments>{deep}{markup(comment(n + 3), '')}</ul>"

    pages = {name: page(name, html(4 * n)) for n, name in enumerate(THINGS)}
    example = {"page": "Kettle", "fields": {"title": "Kettle", "comments": list(map(said, taught))}}
    [row] = webharvest.learn(pages, [example]).extract(page("Pan", html(50)))
    assert (row["comments"], caplog.messages) == ([said(n) for n in range(50, 54)], [])


INDENTS = {
    "class": "<li class='comment depth-{1}'>{0}</li>",
    "margin": "<li class=comment style='margin-left: {2}px'>{0}</li>",
    "attribute": "<li data-depth={1}>{0}</li>",
    "wrapper": "<li style='padding-left:{1}.5em'><div class=comment>{0}</div></li>",
    "spacer": "<li class=comment><span indent={1}></span>{0}</li>",
}


@pytest.mark.parametrize("depth_in_samples", [0, 2])
@pytest.mark.parametrize("markup", INDENTS.values(), ids=INDENTS)
def test_replies_in_a_flat_list_are_known_by_their_indent(markup, depth_in_samples):
    def flat(depth):
        _, truth = thread(MARKUPS["inside"], dice, depth)
        levels = []
        for _, answers in truth:
            levels.append(1 if answers is None else levels[answers] + 1)
        items = (markup.format(comment(n), level, 20 * level - 20) for (n, _), level in zip(truth, levels, strict=True))
        return f"<ul id=comments>{''.join(items)}</ul>", truth

    dice = random.Random(3)
    samples = {name: flat(depth_in_samples) for name in THINGS}
    taught = [said(number) for number, answers in samples["Kettle"][1] if answers is None][:2]
    example = {"page": "Kettle", "fields": {"title": "Kettle", "comments": taught}}
    extractor = webharvest.learn({name: page(name, html) for name, (html, _) in samples.items()}, [example])
    html, truth = flat(5)
    [row] = extractor.extract(page("Pan", html))
    assert [(child, child.reply_to) for child in row["comments"]] == [(said(n), answers) for n, answers in truth]


def test_a_child_that_lacks_a_field_does_not_take_its_replys():
    markup = MARKUPS["inside"]
    pages = {
        name: page(name, f"<ul id=c>{markup(comment(n), '')}{markup(comment(n + 9), '')}</ul>")
        for n, name in enumerate(THINGS)
    }
    extractor = webharvest.learn(pages, [{"page": "Kettle", "fields": {"title": "Kettle", "comments": [said(0)]}}])
    [row] = extractor.extract(
        page("Pan", f"<ul id=c>{markup('<p class=text>No name</p>', markup(comment(1), ''))}</ul>")
    )
    assert row["comments"] == [{"author": None, "text": "No name"}, said(1)]
    assert extractor.extract(page("Pan", ""))[0]["comments"] == []


def variants(n):
    return [
        {"sku": f"K{n}-{size}", "size": size, "price": 10.5 + n + i}
        for i, size in enumerate(["small", "large", "huge"])
    ]


def table_of(items):
    rows = "".join(
        "<tr><td>{size}</td><td class=sku>{sku}</td><td class=price>£{price:.2f}</td></tr>".format(**item)
        for item in items
    )
    return f"<table class=sizes><tr><th>Size<th>Code<th>Price</tr>{rows}</table>"


def nuxt(items):
    values = [["ShallowReactive", 1], {"variants": 2}, []]
    for item in items:
        values[2].append(len(values))
        values += [{key: len(values) + 1 + i for i, key in enumerate(item)}, *item.values()]
    return f"<script id=__NUXT_DATA__ type=application/json>{json.dumps(values)}</script>"


def nuxt_2(items):
    objects = ",".join(f'{{sku:"{item["sku"]}",size:{"abc"[n]},price:{item["price"]}}}' for n, item in enumerate(items))
    call = f'(function(a,b,c){{return {{data:[{{variants:[{objects}]}}]}}}}("small","large","huge"))'
    return f"<script>window.__NUXT__={call};</script>"


def flight(items):
    markup = ["$", "div", None, {"children": ["$", "$L1", None, {"variants": items}]}]
    stream = f'1:I[5,[],""]\n2:T3,abc3:{json.dumps(markup)}\n'
    return "".join(
        f"<script>self.__next_f.push([1,{json.dumps(stream[at : at + 70])}])</script>"
        for at in range(0, len(stream), 70)
    )


HOLDERS = {
    "table": table_of,
    "attribute": lambda items: f'<form data-variants="{escape(json.dumps(items))}"></form>',
    "next_data": lambda items: f"<script id=__NEXT_DATA__>{json.dumps({'props': {'variants': items}})}</script>",
    "literal": lambda items: f"<script>var cart = {{}}; var product = {{variants: {items!r},}};</script>",
    "parsed": lambda items: (
        f"<script>window.state = JSON.parse({json.dumps(json.dumps({'variants': items}))})</script>"
    ),
    "nuxt": nuxt,
    "nuxt_2": nuxt_2,
    "flight": flight,
}


def shop(holder):
    pages = {name: page(name, holder(variants(n))) for n, name in enumerate(THINGS)}
    return webharvest.learn(
        pages, [{"page": "Kettle", "table": "products", "fields": {"name": "Kettle", "variants": variants(0)[:2]}}]
    )


def test_variants_come_from_the_state_though_the_page_shows_the_first_ones_values_here_and_there():
    def product(n, name):
        first = variants(n)[0]
        shown = f"<header><i>{first['sku']}</i></header><main><h1>{name}</h1><b>{first['price']}</b></main>"
        return f"<title>{name}</title><body>{shown}<aside>{first['size']}</aside>{HOLDERS['next_data'](variants(n))}"

    example = {"page": "Kettle", "table": "products", "fields": {"name": "Kettle", "variants": variants(0)[:1]}}
    extractor = webharvest.learn({name: product(n, name) for n, name in enumerate(THINGS)}, [example])
    [row] = extractor.extract(product(40, "Pan"))
    assert [{name: child[name] for name in ("sku", "size", "price")} for child in row["variants"]] == variants(40)


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_variants_are_typed_rows_wherever_the_page_keeps_them(holder):
    extractor = shop(holder)
    [row] = extractor.extract(page("Pan", holder(variants(40))))
    assert [{name: child[name] for name in ("sku", "size", "price")} for child in row["variants"]] == variants(40)
    assert isinstance(row["variants"][0]["price"], Decimal)
    assert row["variants"][0].table == tables(extractor.rules)["products"].children[0].table
    assert row["variants"][0].table.name == "products_variants"
    assert loads(dumps(extractor.rules)) == extractor.rules


@pytest.mark.parametrize("holder", ["nuxt", "nuxt_2", "flight", "literal", "parsed"])
def test_a_list_of_values_is_read_from_a_pages_state(holder):
    pages = {name: page(name, HOLDERS[holder](variants(n))) for n, name in enumerate(THINGS)}
    example = {"page": "Kettle", "fields": {"name": "Kettle", "skus": [item["sku"] for item in variants(0)]}}
    [row] = webharvest.learn(pages, [example]).extract(page("Pan", HOLDERS[holder](variants(40)[:2])))
    assert row["skus"] == ["K40-small", "K40-large"]


def test_a_pages_own_records_may_stand_only_in_its_state():
    pages = {name: page("Sizes", flight(variants(n))) for n, name in enumerate(THINGS)}
    extractor = webharvest.learn(pages, [{"page": "Kettle", "fields": item} for item in variants(0)[:2]])
    assert [row["sku"] for row in extractor.extract(page("Sizes", flight(variants(9))))] == [
        "K9-small",
        "K9-large",
        "K9-huge",
    ]


def test_each_entry_of_a_list_has_its_own_children():
    cards = "".join(
        f"<div class=card><h2><a href=/{name}>{name}</a></h2>{table_of(variants(n))}</div>"
        for n, name in enumerate(THINGS)
    )
    examples = [{"name": "Teapot", "variants": variants(1)[:2]}, {"name": "Ladle"}]
    extractor = webharvest.learn(
        {"all": page("All", cards)}, [{"page": "all", "fields": fields} for fields in examples]
    )
    rows = extractor.extract(page("All", cards))
    assert [[child["sku"] for child in row["variants"]] for row in rows] == [
        [v["sku"] for v in variants(n)] for n in range(6)
    ]


def test_an_option_that_asks_for_a_choice_is_no_child():
    def choices(n):
        return f"<select name=size><option value=''>Choose…<option value=1>Small {n}<option value=2>Large {n}</select>"

    pages = {name: page(name, choices(n)) for n, name in enumerate(THINGS)}
    example = {"page": "Kettle", "fields": {"name": "Kettle", "sizes": [{"size": "Small 0"}, {"size": "Large 0"}]}}
    [row] = webharvest.learn(pages, [example]).extract(page("Pan", choices(7)))
    assert row["sizes"] == [{"size": "Small 7"}, {"size": "Large 7"}]


def test_explain_tells_of_the_children():
    [verdict] = explain(shop(table_of).rules.rules[0], Page("p", page("Pan", table_of(variants(3))))).children
    assert (verdict.rule.table, verdict.rows, verdict.fields[0].value) == ("variants", 3, "K3-small")


def test_too_many_children_are_refused_and_the_record_stays(monkeypatch):
    extractor = shop(table_of)
    monkeypatch.setattr(extraction, "MAX_CHILDREN", 2)
    [row] = extractor.extract(page("Pan", table_of(variants(3))))
    assert (row["name"], row["variants"], list(row["_unparsed"])) == ("Pan", None, ["variants"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "Kettle", "variants": [{"sku": "Nowhere"}]}, "'Nowhere', is not on Kettle"),
        ({"name": "Kettle", "variants": {"sku": "K0-small"}}, "as a list"),
        ({"name": "Kettle", "variants": [{"sku": "K0-small"}, "large"]}, "each child record is a table"),
        ({"name": "Kettle", "variants": [{"_id": date(2024, 1, 1)}]}, "underscore"),
        ({"variants": [{"sku": "K0-small"}]}, "a field of its own"),
    ],
)
def test_a_mistake_in_the_children_is_named(fields, message):
    with pytest.raises(webharvest.HarvestError, match=message):
        webharvest.learn({"Kettle": page("Kettle", table_of(variants(0)))}, [{"page": "Kettle", "fields": fields}])


def test_a_later_review_under_its_pages_heading_teaches_every_review():
    def reviews(n):
        return f"<ol>{''.join(f'<li class=review>{comment(10 * n + k)}</li>' for k in range(2 + n % 2))}</ol>"

    pages = {name: page(name, reviews(n)) for n, name in enumerate(THINGS)}
    extractor = webharvest.learn(pages, [{"page": "Kettle", "fields": {"product": "Kettle", **said(1)}}])
    rows = extractor.extract(page("Pan", reviews(7)))
    assert [(row["product"], row["text"]) for row in rows] == [("Pan", said(n)["text"]) for n in (70, 71, 72)]


def test_an_example_is_the_message_and_not_the_quotation_of_it():
    def html(first):
        quote = "<blockquote><cite><a href=/who>{author}</a></cite> <span>{text}</span></blockquote>"
        own = "<a href=/who>{author}</a><div class=text>{quote}<span>{text}</span></div>"
        messages = (
            own.format(**said(n), quote=quote.format(**said(n + 1)) * (n % 2 == 0)) for n in range(first, first + 4)
        )
        return "".join(f"<div class=post>{each}</div>" for each in messages)

    pages = {name: page(name, html(4 * n)) for n, name in enumerate(THINGS)}
    example = {"page": "Kettle", "fields": {"title": "Kettle", "comments": [said(1)]}}
    [row] = webharvest.learn(pages, [example]).extract(page("Pan", html(50)))
    assert [each["author"] for each in row["comments"]] == [said(n)["author"] for n in range(50, 54)]


def test_messages_with_no_class_keep_their_replies_and_not_their_signatures():
    def message(n, replies=""):
        signature = f"<div>Sent by {PEOPLE[n % 7]} from a phone</div>" * (n % 2)
        return f"<div><div><span>{said(n)['author']}</span></div><div>{texts[n]}</div>{signature}{replies}</div>"

    def html(n):
        return f"<section>{message(n)}{message(n + 1)}{message(n + 2, f'<div>{message(n + 3)}</div>')}</section>"

    texts = ["+1" if n % 2 else said(n)["text"] for n in range(40)]
    example = {"page": "Kettle", "fields": {"title": "Kettle", "comments": [said(0)]}}
    extractor = webharvest.learn({name: page(name, html(4 * n)) for n, name in enumerate(THINGS)}, [example])
    [row] = extractor.extract(page("Pan", html(32)))
    assert [(each["text"], each.reply_to) for each in row["comments"]] == list(
        zip(texts[32:36], [None] * 3 + [2], strict=True)
    )


def kettles_children(bodies, name, taught):
    """Those of the last page, as the first one teaches them."""
    pages = {thing: page(thing, body) for thing, body in zip(THINGS, bodies, strict=True)}
    extractor = webharvest.learn(pages, [{"page": "Kettle", "fields": {"title": "Kettle", name: taught}}])
    return extractor.extract(pages[THINGS[-1]])[0][name]


def menu(*options):
    choices = "".join(f"<option value={n}>{each}</option>" for n, each in enumerate(options, 1))
    return f"<select name=size><option value=''>Choose</option>{choices}</select>"


def test_a_pages_second_option_teaches_its_first_too():
    bodies = [menu("Small", f"Large (+${n + 2}.50)") for n in range(6)]
    found = kettles_children(bodies, "options", [{"size": "Large", "extra": 2.5}])
    assert [each["size"] for each in found] == ["Small", "Large"]


def test_words_that_are_taught_stay_text_beside_others_with_a_surcharge():
    bodies = [menu("Small", "Large"), *(menu("Small", f"Large (+${n}.50)") for n in range(1, 6))]
    assert kettles_children(bodies, "options", [{"size": "Small"}, {"size": "Large"}])[0]["size"] == "Small"


def test_a_childs_date_in_a_tooltip_is_not_its_parents():
    def body(n):
        notes = (f'<li>{comment(3 * n + k)}<a title="{13 + n * k}/05/2023 08:30">long ago</a></li>' for k in range(3))
        return f"<div class=facts><b>Start:</b> <i>13/05/2023</i></div><ul>{''.join(notes)}</ul>"

    found = kettles_children(map(body, range(6)), "notes", [said(k) | {"date": "2023-05-13"} for k in range(2)])
    assert [each["date"].day for each in found] == [13, 18, 23]


@pytest.mark.parametrize("replies", [0, 3])
def test_an_opening_message_is_no_heading_that_its_replies_or_their_writers_share(replies):
    def message(number, more=""):
        head = "<div class=head><b class=who>{author}</b> <i>4 March 2024</i></div>".format(**said(number))
        return f"<div class='mail{more}'>{head}<div class=text><p>{said(number)['text']}</p></div></div>"

    def mails(first, *rest):
        answers = "".join(f"<div>{message(number)}</div>" for number in rest)
        people = "".join(f"<li>{said(number)['author']}</li>" for number in (first, *rest))
        return f"<div id=all>{message(first, ' first')}<div class=replies>{answers}</div></div><ul>{people}</ul>"

    threads = {name: [n, n + 1, n + 7, n + 2][: 4 if n else 1 + replies] for n, name in enumerate(THINGS)}
    pages = {name: page(name, mails(*numbers)) for name, numbers in threads.items()}
    example = {"page": "Kettle", "fields": {"title": "Kettle", "mails": [said(0) | {"date": "4 March 2024"}]}}
    extractor = webharvest.learn(pages, [example])
    for name, numbers in threads.items():
        [row] = extractor.extract(pages[name])
        assert [{key: each[key] for key in said(0)} for each in row["mails"]] == list(map(said, numbers))
