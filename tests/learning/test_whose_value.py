"""Values that stand for several rows, and texts and pages that only look like a record's."""

import pytest

from tests.support.teaching import SITE, teach
from webharvest.document.page import Page
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import extract

NAMES = [f"{wood} {thing}" for wood in ("Oak", "Elm", "Ash") for thing in ("stool", "shelf", "bench", "desk")]


def harvest(bodies, fields, later=None):
    """The first page is the example's. Gives the rows of all, and of the `later` ones that no sample had."""
    pages = [Page(path, f"<body><main>{body}</main>", SITE + path) for path, body in (bodies | (later or {})).items()]
    group = PageGroup("t1", pages[: len(bodies)], len(bodies))
    rules = learn([group], Teaching((Example(pages[0].name, "things", fields),))).rules
    return [tuple(row[name] for name in fields) for each in pages for row in extract(rules, each, raw=True)]


def entries(names):
    return "".join(f'<div class="entry"><h3><a href="/{x}">{x}</a></h3><b>£{len(x)}.50</b></div>' for x in names)


@pytest.mark.parametrize("group", ["<h2>{}</h2>{}", "<section><h2>{}</h2><div>{}</div></section>"])
@pytest.mark.parametrize("taught", [0, 5])
def test_a_groups_heading_belongs_to_each_record_under_it(group, taught):
    rooms = ["Kitchen things", "Garden things", "Study things"]
    body = "".join(group.format(room, entries(NAMES[4 * n : 4 * n + 4])) for n, room in enumerate(rooms))
    wanted = [(name, f"£{len(name)}.50", rooms[n // 4]) for n, name in enumerate(NAMES)]
    assert harvest({"/": body}, dict(zip(("name", "price", "room"), wanted[taught], strict=True))) == wanted


@pytest.mark.parametrize("taught", [0, 4])
def test_a_cell_that_spans_rows_belongs_to_each(taught):
    wanted = [(name, f"Works {'ABCD'[n // 3]}", str(1960 + n)) for n, name in enumerate(NAMES)]
    rows = "".join(
        "<tr>" + f'<td rowspan="3">{maker}</td>' * (n % 3 == 0) + f"<td>{name}</td><td>{year}</td></tr>"
        for n, (name, maker, year) in enumerate(wanted)
    )
    fields = dict(zip(("name", "maker", "year"), wanted[taught], strict=True))
    assert harvest({"/": f"<table>{rows}</table>"}, fields) == wanted


def test_a_short_breadcrumb_gives_no_category():
    def product(name, *trail):
        crumbs = "".join(f'<li><a href="/">{crumb}</a></li>' for crumb in ("Home", *trail, name))
        return f'<ul class="breadcrumb">{crumbs}</ul><h1>{name}</h1>'

    bodies = {f"/{n}": product(name, ["Seats", "Tables"][n % 2]) for n, name in enumerate(NAMES[:4])}
    rows = harvest(bodies, {"name": NAMES[0], "category": "Seats"}, {"/x": product("Yew box")})
    assert [category for _, category in rows] == ["Seats", "Tables", "Seats", "Tables", None]


def post(name, heading="h1"):
    text = f"<p>The {name} took a week to make.</p><p>Now the {name} stands by the door.</p>"
    day = f"<time>2024-03-1{len(name) % 9}</time>"
    return f'<article><{heading}>{name}</{heading}>{day}<div class="text">{text}</div></article>'


def test_a_body_ends_before_the_next_article():
    bodies = {f"/{n}": post(name) + post(NAMES[-n], "h2") * (n % 2) for n, name in enumerate(NAMES[:6])}
    rows = harvest(bodies, {"title": NAMES[0], "body": "The Oak stool took … by the door."})
    assert [body.count("took a week") for _, body in rows] == [1] * 6


@pytest.mark.parametrize("heading", ["h1", "h2"])
def test_an_index_of_full_posts_gives_no_row_though_no_sample_showed_one(heading):
    bodies = {f"/{n}": post(name) for n, name in enumerate(NAMES[:6])}
    index = {"/": "".join(post(name, heading) for name in NAMES[:3])}
    rows = harvest(bodies, {"title": NAMES[0], "date": "2024-03-10"}, index)
    assert [title for title, _ in rows] == NAMES[:6]


def test_a_review_form_is_not_its_product_again():
    bodies = {f"/p{n}/": f'<h1>{name}</h1><p class="price">£{n + 5}.00</p>' for n, name in enumerate(NAMES)}
    forms = {
        f"{path}reviews/add/": f'{body}<form id="review"><textarea></textarea></form>' for path, body in bodies.items()
    }
    assert [name for name, _ in harvest(bodies | forms, {"name": NAMES[0], "price": "£5.00"})] == NAMES


@pytest.mark.parametrize(
    ("four", "other", "rating"),
    [
        ('<i class="icon stars-4"></i>', '<i class="icon stars-3-5"></i>', "3.5"),
        (
            '<i class="fa-star"></i>' * 4 + '<i class="fa-star-o"></i>',
            '<i class="fa-star"></i><i class="fa-star-o"></i>',
            "1",
        ),
        (
            '<i class="star on"></i>' * 4 + '<i class="star"></i>',
            '<i class="star on"></i><i class="star half"></i>',
            "1.5",
        ),
    ],
)
def test_a_rating_that_is_only_drawn_is_read(four, other, rating):
    pages = [f'<h1>Stool</h1><div class="rating">{stars}</div>' for stars in (four, other)]
    assert teach((pages[0], {"rating": 4}), unlabelled=pages[1:]).read(pages[1]) == {"rating": rating}


def test_the_grey_stars_of_an_unrated_product_are_no_rating():
    icons = '<i class="fa-star"></i>' * 5
    five, two, unrated = (f'<h1>Stool</h1><p class="star-rating {word}">{icons}</p>' for word in ("Five", "Two", ""))
    taught = teach((five, {"name": "Stool", "rating": 5}), unlabelled=[two, unrated])
    assert [taught.read(each).get("rating") for each in (two, unrated)] == ["2", None]


def test_a_count_that_is_spelled_out_is_not_a_number_from_the_title():
    pages = [
        f'<h3 id="replies">{count} to “{title}”</h3>'
        for count, title in (("3 replies", "Elm"), ("One reply", "9 oaks"))
    ]
    assert teach((pages[0], {"replies": 3}), unlabelled=pages[1:]).read(pages[1]) == {"replies": None}


def test_a_badge_in_the_markup_of_the_price_is_passed_over():
    def product(price, badge=""):
        return "<h1>Stool</h1>" + "".join(
            f'<div><b class="text-lg">{text}</b></div>' for text in (badge, price) if text
        )

    others = [product("$20.00"), product("$31.00", "New"), product("$12.00")]
    assert teach((product("$35.00"), {"price": 35}), unlabelled=others).read(others[1]) == {"price": "$31.00"}


def test_a_lone_dash_is_no_value():
    assert teach(('<p class="maker">Acme</p>', {"maker": "Acme"})).read('<p class="maker">–</p>') == {"maker": None}


def test_a_former_price_is_not_read_from_the_related_products():
    def item(own):
        return f'<h1>Stool</h1><div><p>{own}</p></div><div class="related"><div><p><del>$77.00</del></p></div></div>'

    sale, plain = item("<del>$30.00</del> $20.00"), item("$25.00")
    taught = teach((sale, {"name": "Stool", "old_price": "$30.00"}), unlabelled=[plain])
    assert not taught.read(plain).get("old_price")


def test_a_path_that_cannot_tell_related_products_apart_is_kept_off_them():
    def item(own, other):
        return f'<h1>Stool</h1>{own}<div class="related"><p><del>{other}</del></p></div>'

    first = item("<div><p><del>$30.00</del> $20.00</p></div>", "$77.00")
    second = item("<section><div><b><del>$40.00</del> $35.00</b></div></section>", "$66.00")
    taught = teach(
        (first, {"name": "Stool", "old_price": "$30.00"}), (second, {"name": "Stool", "old_price": "$40.00"})
    )
    assert not taught.read(item("<div><p>$25.00</p></div>", "$55.00")).get("old_price")


def teasers(*amounts):
    return "".join(
        f'<div><a href="/x">Other</a><p><s>{amount}</s> <b class="price">$9.00</b></p></div>' for amount in amounts
    )


def test_a_price_is_not_read_from_teasers_that_no_sample_showed():
    taught = teach(('<main><h1>Stool</h1><p><b class="price">$20.00</b></p></main>', {"price": 20}))
    assert taught.read(f"<main><h1>Desk</h1><div>{teasers('$11', '$12')}</div></main>") == {"price": None}


def test_a_teaser_that_has_the_examples_amount_by_chance_is_not_its_place():
    def item(own, other):
        return f"<main><h1>Stool</h1><div><span>{own}</span></div></main><aside>{teasers(other, other)}</aside>"

    others = [item("$25.00", f"${n}0.00") for n in (4, 5, 6)]
    taught = teach((item("<s>$30.00</s> $20.00", "$30.00"), {"old_price": 30}), unlabelled=others)
    assert taught.read(others[0]) == {"old_price": None}


def test_a_class_that_names_the_state_of_the_stock_is_not_relied_on():
    item = '<h1>Stool</h1><p>Oak</p><p class="{} availability">{}</p>'.format
    taught = teach((item("instock", "In stock"), {"stock": "In stock"}))
    assert taught.read(item("outofstock", "Sold out")) == {"stock": "Sold out"}


def test_an_entry_of_a_menu_that_every_page_has_is_no_value():
    menu = "<ul>" + "".join(f'<li><a href="/{room}">{room}</a></li>' for room in ("Hall", "Study", "Yard")) + "</ul>"
    first, *others = (f"<h1>{name}</h1><div>{menu}</div>" for name in NAMES)
    taught = teach((first, {"name": NAMES[0], "room": "Study"}), unlabelled=others)
    assert taught.read(others[0]) == {"name": NAMES[1], "room": None}
    assert "only in a menu" in taught.warnings[0]


def ticket(name, owner, author):
    cells = {"Title": name, "Status": "open", "Given to": owner, "Watchers": f"ida, {author}"}
    return (
        "<table>" + "".join(f"<tr><th>{label}</th><td>{text}</td></tr>" for label, text in cells.items()) + "</table>"
    )


def test_a_label_with_nothing_after_it_is_not_held_against_its_rule():
    others = [ticket(name, "tom" * (n == 1), name[:3]) for n, name in enumerate(NAMES)]
    taught = teach((ticket("Leak", "mei", "mei"), {"owner": "mei"}), unlabelled=others)
    assert [taught.read(each)["owner"] for each in others[:2]] == [None, "tom"]


def test_other_pages_of_the_template_do_not_choose_a_fields_place():
    by = "<p>Author: {}</p>".format
    tickets = [ticket(name, "tom", "ann") + by(name[:3]) for name in NAMES[:4]]
    fields = {"title": "Leak", "status": "open", "owner": "mei"}
    taught = teach((ticket("Leak", "mei", "ann") + by("mei"), fields), unlabelled=[*tickets, *map(by, NAMES)])
    assert taught.read(tickets[0])["owner"] == "tom"


def test_a_breadcrumb_of_one_category_teaches_the_deepest():
    def item(*trail):
        crumbs = "".join(f'<li><a href="/c/{crumb.lower()}">{crumb}</a></li>' for crumb in trail)
        return f'<ol class="breadcrumb"><li><a href="/">Home</a></li>{crumbs}</ol>'

    others = [item("Seats", "Stools"), item("Tables", "Desks"), item("Boxes", "Crates")]
    assert teach((item("Lamps"), {"category": "Lamps"}), unlabelled=others).read(others[0]) == {"category": "Stools"}


def test_a_user_name_with_digits_is_no_figure():
    item = '<div><i>{0[0]}</i><p class="by"><a>{0}</a></p></div>'.format
    others = list(map(item, ["ray77", "tom", "rex42", "ida", "ron99"]))
    assert teach((item("rob81"), {"who": "rob81"}), unlabelled=others).read(others[1]) == {"who": "tom"}


def test_the_cells_of_a_tables_only_row_are_no_list():
    def table(*names):
        rows = ([name, name[::-1], name.replace(" ", "_x")[2:], "Hall", "Yard", "Shed"] for name in names)
        cells = ("".join(f'<td class="str">{cell}</td>' for cell in row) for row in rows)
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"

    pages = [Page(name, table(name)) for name in NAMES[:8]]
    groups = [PageGroup("one", pages, 8), PageGroup("all", [Page("all", table(*NAMES))], 1)]
    example = Example(NAMES[0], "things", {"name": NAMES[0], "maker": "loots kaO", "code": "k_xstool"})
    rules = learn(groups, Teaching((example,))).rules
    assert [row["name"] for row in extract(rules, pages[1])] == [NAMES[1]]


def test_replies_that_are_taught_from_the_second_message_leave_out_the_opening_one():
    def thread(name):
        ids = {"ida": "", "tom": "id=m100", "mei": "id=m200"}
        messages = (f'<div class="m" {id}><b>{who}</b><p>{who} on {name}</p></div>' for who, id in ids.items())
        return Page(name, f"<title>{name}</title><h1>{name}</h1><main>{''.join(messages)}</main>")

    pages = list(map(thread, NAMES[:4]))
    reply = Example(NAMES[0], "threads_replies", {"author": "tom", "text": f"tom on {NAMES[0]}"})
    example = Example(NAMES[0], "threads", {"title": NAMES[0]}, children={"replies": (reply,)})
    [row] = extract(learn([PageGroup("t", pages, 4)], Teaching((example,))).rules, pages[1])
    assert [reply["author"] for reply in row["replies"]] == ["tom", "mei"]


@pytest.mark.parametrize("heading", ["<h1>{}</h1>", '<div class="top">{}</div>'])
def test_a_title_that_is_a_number_teaches_titles(heading):
    titles = ["1984", *NAMES[:5]]
    bodies = {f"/{n}": f"{heading.format(title)}<p>£{n + 5}.99</p>" for n, title in enumerate(titles)}
    assert [title for title, _ in harvest(bodies, {"title": "1984", "price": 5.99})] == titles


@pytest.mark.parametrize(
    "teaser", ['<h3><a href="/7">Elm desk</a></h3>{}', '<a href="/7"><img src="/7.jpg">Elm desk{}</a>']
)
def test_a_sold_out_product_does_not_take_the_price_of_a_lone_teaser(teaser):
    price = '<span class="price">£{}.99</span>'.format
    bodies = {f"/{n}": f"<div><h1>{name}</h1>{price(n + 5)}</div>" for n, name in enumerate(NAMES[:6])}
    later = {"/8": f"<div><h1>Yew box</h1><p>Sold out</p></div><div>{teaser.format(price(77))}</div>"}
    assert harvest(bodies, {"name": NAMES[0], "price": 5.99}, later)[-1] == ("Yew box", None)
