"""What varies between untaught pages and is still no column, no table and no row."""

import random

import pytest

import webharvest
from tests.support.layouts import framed, words
from webharvest.document.page import Page
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import extract

SITE = "https://larder.example"
NUMBERS = range(12)


def title(n):
    return words(("title", n), 4).capitalize()


def prose(n):
    return f'<div class="entry-content"><p>{words(n, 60)}.</p><p>{words(-n, 50)}.</p></div>'


def post(n, more="", after=""):
    main = f"<article><h1>{title(n)}</h1><time>2024-03-{n + 1:02}</time>{more}{prose(n + 1)}</article>{after}"
    return framed(f"{SITE}/notes/a-note-{n}", title(n), main)


def product(n, more="", priced=True):
    offer = f'<p class="price">£{n + 10}.50</p><button>Add to basket</button>' * priced
    return framed(f"{SITE}/goods/thing-{n}", title(n), f"<div><h1>{title(n)}</h1>{offer}{more}</div>{prose(n + 1)}")


def rows(*templates, teaching=None, later=()):
    groups = [PageGroup(f"t{n}", pages, len(pages)) for n, pages in enumerate(templates)]
    rules = learn(groups, teaching or Teaching()).rules
    return [row for pages in (*templates, later) for page in pages for row in extract(rules, page)]


def columns(pages):
    return [name for name in rows(pages)[0] if not name.startswith("_")]


@pytest.mark.parametrize(
    "line",
    [
        '<p class="onward"><a href="/notes/a-note-{next}">{next_title}</a></p>',
        '<p>Prev by date: <b><a href="/notes/a-note-{next}">{next_title}</a></b></p>',
        "<p><b>Link:</b> https://mirror.example/notes/a-note-{n}</p>",
        "<p><b>Retrieved from:</b> https://larder.example/show.php?version={next}</p>",
    ],
)
def test_a_pages_own_address_and_the_next_pages_title_are_no_columns(line):
    pages = [post(n, line.format(n=n, next=n + 1, next_title=title(n + 1))) for n in NUMBERS]
    assert columns(pages) == ["title", "date", "body"]


def test_a_labelled_link_to_another_record_is_a_column():
    pages = [post(n, f'<p><b>Follows:</b> <a href="/notes/a-note-{n + 1}">{title(n + 1)}</a></p>') for n in NUMBERS]
    assert "follows" in columns(pages)


@pytest.mark.parametrize(("count", "is_column"), [(2, False), (12, True)])
def test_a_few_pages_prove_no_column_that_they_do_not_name(count, is_column):
    found = rows([product(n, f"<div><i>{words(n + 40, 2)}</i></div>") for n in range(count)])
    assert (words(40, 2) in found[0].values()) == is_column


def test_a_shop_that_is_half_sold_out_has_prices():
    found = rows([product(n, priced=n % 2) for n in range(4)])
    assert [row["price"] and str(row["price"]) for row in found] == [None, "11.50", None, "13.50"]


def test_categories_may_be_filed_under_a_namespace():
    def filed(n):
        return f'<ul><li><a href="/wiki/Category:{words(n, 1)}">{words(n, 1)}</a></li></ul>'

    assert rows([post(n, after=filed(n)) for n in NUMBERS])[0]["category"] == words(0, 1)


def test_the_moment_in_every_pages_footer_is_no_records_date():
    def stamped(n):
        main = f"<h1>{title(n)}</h1>{prose(n + 1)}<div class='footer'>Made on 2024-03-04 10:{n + 10}</div>"
        return framed(f"{SITE}/notes/a-note-{n}", title(n), main)

    assert "date" not in columns(list(map(stamped, NUMBERS)))


def test_pages_that_hide_from_search_engines_get_no_table_beside_those_that_do_not():
    def backlinks(n):
        head = f'<title>Links to {words(n, 3)}</title><meta name="robots" content="noindex,nofollow">'
        return Page(f"{SITE}/backlinks/{n}", f"{head}<h1>Links to {words(n, 3)}</h1>{prose(n + 50)}")

    hidden = list(map(backlinks, NUMBERS))
    assert {row["_table"] for row in rows(list(map(post, NUMBERS)), hidden)} == {"posts"}
    assert len(rows(hidden)) == len(hidden)


def test_a_section_that_shares_the_products_menu_gives_no_row():
    def shop(path, name, main, crumb="shop"):
        trail = f'<ul class="breadcrumb"><li id="crumb-{crumb}">{crumb}</li></ul>'
        return framed(SITE + path, name, f"<div><h1>{name}</h1>{trail}</div>{main}")

    def offer(n):
        return f'<p class="price">£{n + 10}.50</p><form class="cart"><input id="amount"><button>Buy</button></form>'

    goods = [shop(f"/shop/thing-{n}", title(n), offer(n)) for n in NUMBERS]
    others = [shop(f"/about-{n}", title(n + 50), f"<{tag}>Hello</{tag}>", "about") for n, tag in enumerate("bisu")]
    teaching = Teaching((Example(goods[0].name, "products", {"name": title(0), "price": 10.5}),))
    found = rows(goods, others, teaching=teaching, later=[shop("/shop/", "Shop", "<p>Shop</p>")])
    assert [row["_page"] for row in found] == [page.name for page in goods]


def test_the_colon_after_a_labels_element_is_no_part_of_the_value():
    def letter(n):
        sender = f'{words(n + 70, 2)} &lt;<a href="mailto:m{n}@larder.example">m{n}@larder.example</a>&gt;'
        return post(n, f"<ul><li><em>Subject</em>: {title(n)}</li><li><em>Sender</em>: {sender}</li></ul>")

    found = rows(list(map(letter, NUMBERS)))
    assert [(row["title"], row["sender"]) for row in found] == [(title(n), words(n + 70, 2)) for n in NUMBERS]


def alone(main):
    page = framed(f"{SITE}/notices/", "Notices", f"<h1>Notices</h1>{main}")
    return webharvest.learn({page.name: page.html}).extract(page.html, page.name)


def test_a_few_headlines_are_a_list_and_no_menu():
    headlines = [words(n, 7).capitalize() for n in range(4)]
    items = (f"<li><a href=/notices/{n}>{text}</a></li>" for n, text in enumerate(headlines))
    assert [row["title"] for row in alone(f"<ul>{''.join(items)}</ul>")] == headlines


def test_a_few_records_are_no_layout_for_one_being_far_longer():
    def course(n):
        topics = "".join(f"<li>{words((n, k), 3)}</li>" for k in range(30 if n == 1 else 2))
        return (
            f"<div class=course><a href=/c/{n}>{title(n)}</a><span class=price>£1{n}.00</span><ul>{topics}</ul></div>"
        )

    assert [row["price"] for row in alone("".join(map(course, range(4))))] == [10, 11, 12, 13]


def test_a_pages_many_unlike_blocks_are_no_list_beside_the_one_that_they_hold():
    cards = (f"<li><a href=/p/{n}><img src={n}.jpg>{title(n)}</a><b class=price>£1{n}.00</b></li>" for n in range(20))
    block = "<div><{0} class=a{0}><a class=b{0} href=/{0}>{1}</a> <span class=c{0}>{2}</span></{0}></div>".format
    others = (block(tag, words(tag, 9), words((tag, 1), 9)) for tag in "b h3 em i u q s h4 small cite code".split())
    assert len(alone(f"{''.join(others)}<div><ul>{''.join(cards)}</ul></div>")) == 20


@pytest.mark.parametrize("seed", [3, 8, 17, 35])
def test_a_box_that_some_records_lack_does_not_lend_its_place_to_the_next(seed):
    chance = random.Random(seed)
    shelves = [[words((n, k), 1) for k in range(chance.choice([0, 0, 0, 1, 2]))] for n in range(40)]
    houses = [words(("house", n), 1) if chance.random() < 0.8 else None for n in range(40)]

    def book(n):
        lookup = f"<a class='btn btn-success' href='https://books.example/isbn/{n}'>ISBN</a>"
        boxes = {
            "rating": "<span class='star good'></span>" * chance.choice([0, 0, 2, 5]),
            "languages": "<span class=label>Language: English</span>",
            "identifiers": lookup * (chance.random() < 0.85),
            "tags": " ".join(f"<a class='btn btn-info' href='/category/{each}'>{each}</a>" for each in shelves[n]),
            "publishers": houses[n] and f"<span>Publisher: <a href='/house/{n}'>{houses[n]}</a></span>",
        }
        shown = "".join(f"<div class={name}><p>{inner}</p></div>" for name, inner in boxes.items() if inner)
        return framed(f"{SITE}/book/{n}", title(n), f"<div class=meta><h1>{title(n)}</h1>{shown}{prose(n + 1)}</div>")

    found = rows([book(n) for n in range(40)])
    assert "ISBN" not in str(found)
    assert [row["publisher"] for row in found] == houses
    assert [row["category"] or [] for row in found] == shelves


def test_a_lone_item_stands_in_the_place_of_its_list():
    marks = [[words((n, k), 1) + "s" * k for k in range((2, 1, 3, 1, 2)[n % 5])] for n in range(20)]
    chips = ["".join(f"<span class='round grey'>{each}</span>" for each in some) for some in marks]
    found = rows([product(n, f"<div class='flex wrap'>{chips[n]}</div>") for n in range(20)])
    assert marks in [[row[name] for row in found] for name in found[0]]


def test_a_link_to_the_comments_is_no_column_though_some_posts_have_none():
    def tools(n):
        link = f"<a href='#comments'>{n + 2} comments</a>" if n % 2 else "<a href='/write?to=note'>Comment</a>"
        return f"<div class=actions><ul><li><a href='/edit'>Edit</a></li><li>{link}</li></ul></div>"

    assert all("omment" not in str(row) for row in rows([post(n, tools(n)) for n in NUMBERS]))


def test_a_letter_keeps_its_senders_whole_address_and_has_no_column_of_its_neighbours():
    def subject(n):
        return "Re: " * bool(n % 3) + words(("subject", n // 3), 2).capitalize()

    def sender(n):
        return f"{words(('name', n), 2).title()} <w{n}@post.example>"

    def letter(n):
        facts = {"Subject": subject(n), "From": sender(n).replace("<", "&lt;"), "Date": f"{n + 1} March 2024"}
        head = "".join(f"<li><em>{label}</em>: {value}</li>" for label, value in facts.items())
        kin = f"<ul><li><strong>{'Answers' if n % 3 else 'Answered by'}</strong>: <ul><li>a letter</li></ul></li></ul>"
        way = f"<ul><li>Next by date: <strong><a href='msg{n + 1:03}.html'>{subject(n + 1)}</a></strong></li></ul>"
        main = f"<h1>{subject(n)}</h1><ul>{head}</ul><pre>{words(n, 80)}.</pre>{kin}{way}"
        return framed(f"{SITE}/list/msg{n:03}.html", subject(n), main)

    found = rows([letter(n) for n in range(24)])
    assert [(row["name"], row["source"]) for row in found] == [(subject(n), sender(n)) for n in range(24)]
    assert {name for name in found[0] if name[0] != "_"} == {"name", "date", "source", "description"}
