"""Small sites whose other pages look much like their records' pages."""

import re
from string import ascii_lowercase

import pytest

from tests.support.layouts import framed, words
from tests.support.teashop import Tea, product
from webharvest.document.page import Page
from webharvest.learning.groups import PageGroup
from webharvest.learning.learner import extend, learn, learn_saved
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import extract, file

SITE = "https://larder.example"
NUMBERS = range(12)


def title(n):
    return words(("title", n), 4)


def story(n):
    byline = f'<p class="meta"><time>2024-03-{n + 1:02}</time> by <span class="author">{words(n % 3, 2)}</span></p>'
    return f'{byline}<div class="entry-content"><p>{words(n, 60)}.</p><p>{words(-n, 50)}.</p></div>'


def post(n, address="/notes/a-note-{}"):
    return framed(SITE + address.format(n), title(n), f"<article><h1>{title(n)}</h1>{story(n)}</article>")


def tables(pages, teaching=None):
    """The pages that give rows, by table."""
    by_name, found = {page.name: page for page in pages}, {}
    rules = learn_saved(by_name, by_name.get, teaching or Teaching()).rules
    for row in (row for page in pages for row in extract(rules, page)):
        found.setdefault(row["_table"], []).append(row["_page"])
    return sorted(found.values())


def names(pages):
    return [page.name for page in pages]


def test_an_index_that_opens_with_a_post_in_full_is_not_that_posts_page():
    def index(n):
        lead = f'<h1><a href="/notes/a-note-{n}">{title(n)}</a></h1>{story(n)}<h3>{words(n + 50, 5)}</h3>'
        return framed(f"{SITE}/tag/t{n}", title(n), f'<aside id="lead"><div><section>{lead}</section></div></aside>')

    posts = [post(n) for n in NUMBERS]
    assert tables([*posts, *map(index, [*NUMBERS, 20, 21])]) == [names(posts)]


def test_a_days_archive_is_no_record_though_it_has_a_title_of_its_own_and_one_post():
    def entry(n):
        return f'<article><h2 class="entry-title"><a href="/notes/a-note-{n}">{title(n)}</a></h2>{story(n)}</article>'

    def day(n):
        heading = f"Archives of {words(n, 2)}"
        main = f"<section><div><h1>{heading}</h1>{entry(n % 12)}</div></section><table><tr><td><i>Calendar</i></table>"
        return framed(f"{SITE}/archive/2024/{n}/", heading, main)

    posts = [framed(f"{SITE}/notes/a-note-{n}", title(n), entry(n)) for n in NUMBERS]
    days = list(map(day, range(24)))
    groups = [PageGroup("t1", days, len(days)), PageGroup("t2", posts, len(posts), urls=lambda: names(posts))]
    rules = learn(groups, Teaching()).rules
    assert [row["_page"] for page in (*posts, *days) for row in extract(rules, page)] == names(posts)


def test_links_to_other_posts_are_no_column():
    def page(n):
        numbers = [k % 12 for k in range(n + 1, n + 3 + n % 2)]
        others = "".join(f'<li><a href="/notes/a-note-{k}">{words(k, 2)}</a></li>' for k in numbers)
        main = f"<article><h1>{title(n)}</h1>{story(n)}</article><div><h3>Random</h3><ul>{others}</ul></div>"
        return framed(f"{SITE}/notes/a-note-{n}", title(n), main)

    [rule] = learn([PageGroup("t1", list(map(page, NUMBERS)), 12)], Teaching()).rules.rules
    assert [field.name for field in rule.fields] == ["title", "date", "author", "body"]


@pytest.mark.parametrize("is_taught", [False, True])
def test_the_history_of_each_page_is_no_record(is_taught):
    def history(n):
        edits = f'<form class="edits"><ol><li><b>{words(n + 9, 4)}</b></li></ol></form>'
        advice = f'<div class="entry-content"><p>{words(99, 40)}.</p></div>'
        main = f"<article><h1>History</h1>{story(n).partition('<div')[0]}{advice}{edits}</article>"
        return framed(f"{SITE}/wiki.php?id=page-{n}&do=history", f"page-{n}", main)

    articles = [post(n, "/wiki.php?id=page-{}") for n in NUMBERS]
    teaching = Teaching((Example(articles[0].name, "articles", {"title": title(0), "date": "2024-03-01"}),))
    assert tables([*articles, *map(history, NUMBERS)], teaching if is_taught else None) == [names(articles)]


def test_a_heading_alone_at_another_address_is_no_record():
    posts = [post(n) for n in NUMBERS]
    about = framed(
        f"{SITE}/about",
        "About",
        f'<article><h1>About</h1><div class="entry-content"><p>{words(77, 60)}.</p></div></article>',
    )
    fields = {"title": title(0), "date": "2024-03-01", "author": words(0, 2)}
    assert tables([*posts, about], Teaching((Example(posts[0].name, "posts", fields),))) == [names(posts)]


def test_two_kinds_of_numbered_page_get_two_tables():
    def ticket(n):
        facts = f"<dl><dt>Status</dt><dd>{words(n % 4, 1)}</dd><dt>Opened</dt><dd>2024-04-{n + 1:02}</dd></dl>"
        text = f'<div class="description"><p>{words(n + 30, 70)}.</p></div>'
        return framed(f"{SITE}/ticket{n}", title(n + 30), f"<section><h1>{title(n + 30)}</h1>{facts}{text}</section>")

    posts, tickets = [post(n) for n in NUMBERS], [ticket(n) for n in NUMBERS]
    assert tables([*posts, *tickets]) == [names(posts), names(tickets)]


def test_a_list_that_repeats_anothers_entries_without_their_links_gives_no_doubles():
    def entries(page, shown):
        return "".join(shown(n, title(n), f"£{n + 10}.50") for n in range(8 * page, 8 * page + 8))

    def card(n, name, price):
        return (
            f'<li class="card"><h3><a href="/wares/{n}">{name}</a></h3><b class="price">{price}</b><i>K-{n}7</i></li>'
        )

    def line(n, name, price):
        return f'<tr><td class="name">{name}</td><td class="price">{price}</td></tr>'

    shelves = [framed(f"{SITE}/shelf/{n}", "Wares", f"<ul>{entries(n, card)}</ul>") for n in range(4)]
    sheets = [framed(f"{SITE}/prices/{n}", "Prices", f"<table>{entries(n, line)}</table>") for n in range(3)]
    assert [set(pages) for pages in tables([*shelves, *sheets])] == [set(names(shelves))]


def test_an_index_in_the_posts_own_markup_is_known_by_the_name_that_all_indexes_share():
    def index(n):
        main = f'<article><h1>Larder notes</h1>{story(n)}</article><div class="pager"><a href="/">Older</a></div>'
        return framed(f"{SITE}/2024/{n + 1}", "Larder notes", main)

    posts, fields = [post(n) for n in NUMBERS], {"title": title(0), "date": "2024-03-01"}
    assert tables([*posts, *map(index, NUMBERS)], Teaching((Example(posts[0].name, "t", fields),))) == [names(posts)]


def test_a_template_that_is_met_later_keeps_to_its_tables_types():
    def timed(n):
        text = f'<div class="post-body"><p>{words(n, 90)}.</p></div>'
        head = f"<h1>{title(n)}</h1><small><time>2024-04-{n % 28 + 1:02} 10:30</time></small>"
        return framed(f"{SITE}/notes/a-note-{n}", title(n), f'<section class="post">{head}{text}</section>')

    old, new = PageGroup("t1", [post(n) for n in NUMBERS], 12), PageGroup("t2", [timed(n + 40) for n in NUMBERS], 12)
    rules = extend(learn([old], Teaching()).rules, [old, new], {"t2"}, Teaching()).rules
    [row] = extract(file.loads(file.dumps(rules)), timed(60))
    assert (row["_table"], str(row["date"])) == ("posts", "2024-04-05")


def test_an_opening_post_that_has_no_comments_text_is_no_comment():
    def comments(n):
        return [{"author": words((n, k), 1), "text": words((n, k, "said"), 12)} for k in range(2 + n % 3)]

    def topic(n):
        box = '<div class="box {kind}"><span class="who"><small>{author}</small></span>{text}</div>'
        boxes = [box.format(kind="", author=words(n, 1), text=f"<h3>{title(n)}</h3><div>{words(n, 20)}</div>")]
        boxes += [
            box.format(kind="answer", author=each["author"], text=f'<p class="said">{each["text"]}</p>')
            for each in comments(n)
        ]
        return framed(f"{SITE}/topics/a-topic-{n}", title(n), f"<section>{''.join(boxes)}</section>")

    pages = {page.name: page for page in map(topic, NUMBERS)}
    name = topic(1).name
    children = {"comments": tuple(Example(name, "topics_comments", each) for each in comments(1)[:2])}
    rules = learn_saved(
        pages, pages.get, Teaching((Example(name, "topics", {"title": title(1)}, children=children),))
    ).rules
    assert extract(rules, topic(20))[0]["comments"] == comments(20)


def test_a_shelf_of_products_is_no_sold_out_product_though_it_has_their_frame_and_form_of_address():
    def page(heading, inside):
        side = '<ul class="side"><li><a href="/help.html">Help</a></li></ul>'
        return f"<div class=top><h1>{heading}</h1></div><div class=wide>{side}<div class=stage>{inside}</div></div>"

    def tile(n):
        return f"<div class=tile><a href=/item{n}.html><b>{title(n)}</b><span class=price>${n}.50</span></a></div>"

    offer = '<p>{}</p><ol id="offers"><li><span class="price">${}.50</span></li></ol><form id="buy"></form>'
    html = {f"/item{n}.html": page(title(n), offer.format(words(n, 20), n)) for n in range(1, 17)}
    html |= {f"/shelf{k}.html": page(words(90 + k, 1), "".join(map(tile, range(8 * k + 1, 8 * k + 9)))) for k in (0, 1)}
    pages = {SITE + path: Page(SITE + path, text, SITE + path) for path, text in html.items()}
    example = Example(f"{SITE}/item3.html", "products", {"name": title(3), "price": "$3.50"})
    rules = learn_saved(pages, pages.get, Teaching((example,))).rules
    assert [row["name"] for page in pages.values() for row in extract(rules, page)] == list(map(title, range(1, 17)))


def test_records_that_lack_a_block_are_not_lost_with_the_look_alikes_that_they_resemble():
    def short(n, more=""):
        return re.sub('<p class="notes">.*?</p>', more, product(Tea.numbered(n)))

    votes = {f"{n}/votes/{n * 7}": re.sub("<dl>.*</dl>", "", short(n, "<form></form>")) for n in range(1, 21)}
    whole, lacking = {n: product(Tea.numbered(n)) for n in range(1, 21)}, {n: short(n) for n in range(21, 25)}
    groups = [group("t1", votes, 22), group("t2", whole), group("t3", lacking)]
    rules = learn(groups, Teaching()).rules
    assert [sum(len(extract(rules, page)) for page in each.pages) for each in groups] == [0, 20, 4]


def group(template, pages, size=None):
    urls = {f"http://shop.test/tea/{path}": html for path, html in pages.items()}
    return PageGroup(template, [Page(url, html, url) for url, html in urls.items()], size or len(pages))


def test_a_second_template_in_the_same_design_shares_the_rule_and_gets_no_description_from_other_prose():
    def page(n, notes):
        about = f"<div class=about><p>{words(n, 40)}.</p><p>{words(-n, 30)}.</p></div>" * notes
        said = f"<section><p>{words(('said', n), 25)}.</p></section>"
        return re.sub('<p class="notes">.*?</p>', about + said, product(Tea.numbered(n)))

    whole, lacking = {n: page(n, True) for n in range(1, 21)}, {n: page(n, False) for n in range(21, 31)}
    groups = [group("t1", whole), group("t2", lacking)]
    rules = learn(groups, Teaching()).rules
    assert [rule.templates for rule in rules.rules] == [("t1", "t2")]
    assert [row["description"] for page in groups[1].pages for row in extract(rules, page)] == [None] * 10


def test_pages_whose_facts_never_differ_get_no_table_beside_the_records():
    def empty(n):
        facts = "<dl><dt>Basket total</dt><dd>£0.00</dd><dt>Results</dt><dd>0 found</dd></dl>"
        menu = "".join(f"<a href=/shelves/{each}>{title(each)}</a>" for each in range(6))
        return f"<title>{title(n)}</title><nav>{menu}</nav><h1>{title(n)}</h1><time>2024-03-10</time>{facts}"

    shelves = {f"shelves/{words(n, 1)}-{n}": empty(n) for n in range(6)}
    groups = [group("t1", {n: product(Tea.numbered(n)) for n in range(1, 21)}), group("t2", shelves)]
    assert [rule.table for rule in learn(groups, Teaching()).rules.rules] == ["products"]


def test_categories_marked_as_tags_do_not_take_the_column_of_the_few_real_tags():
    def page(n):
        filed = ", ".join(f"<a href=/category/{k}/ rel=tag>{words(k, 1)}</a>" for k in range(n % 3, 4)[: 1 + n % 2])
        tagged = ", ".join(f"<a href=/tag/{k}/ rel=tag>{words(k, 1)}</a>" for k in (n + 10, n + 30)) * (n % 4 == 0)
        return f"<title>{title(n)}</title><h1>{title(n)}</h1>{story(n)}<div>{filed}</div><div class=on>{tagged}</div>"

    posts = group("t1", {n: page(n) for n in range(20)})
    rules = learn([posts], Teaching()).rules
    assert [bool(row["tags"]) for each in posts.pages for row in extract(rules, each)] == [True, *[False] * 3] * 5


@pytest.mark.parametrize("numbers", [NUMBERS, range(1), range(2)], ids=["many", "one", "two"])
def test_a_heading_alone_makes_no_record_of_a_page_that_was_clustered_with_them(numbers):
    facts = "".join(f'<p class="{each}"><i class="{each}">{each}</i></p>' for each in "abcdef")
    goods = (f'<article class="goods"><h1>{title(n)}</h1>{facts}</article>' for n in numbers)
    pages = [framed(f"{SITE}/goods/a-thing-{n}", title(n), main) for n, main in zip(numbers, goods, strict=True)]
    for name in ("Basket", "Offers", "Help"):
        pages.append(framed(f"{SITE}/{name}", name, f'<div class="head"><h1>{name}</h1></div><p>It is empty.</p>'))
    teaching = Teaching((Example(pages[0].name, "goods", {"name": title(0)}),))
    rules = learn([PageGroup("t1", pages, len(pages))], teaching).rules
    assert [row["name"] for page in pages for row in extract(rules, page)] == list(map(title, numbers))


def test_a_record_of_one_field_is_known_in_a_template_that_lacks_what_stood_beside_it():
    def item(n):
        chips = "".join(
            f'<li class="{each}"><b class="{each}">{each}</b>' for each in "oak new small light hard".split()
        )
        chips = f'<ul class="chips">{chips}</ul>' * (n < 6)
        facts = "".join(f'<p class="{each}"><i class="{each}">{each}</i></p>' for each in ascii_lowercase)
        main = f'<div class="panel"><header><h1>{title(n)}</h1>{chips}</header>{facts}</div>'
        return framed(f"{SITE}/goods/a-thing-{n}", title(n), main)

    pages = list(map(item, NUMBERS))
    groups = [PageGroup("t1", pages[:6], 6), PageGroup("t2", pages[6:], 6)]
    rules = learn(groups, Teaching((Example(pages[0].name, "goods", {"name": title(0)}),))).rules
    assert [row["name"] for page in pages for row in extract(rules, page)] == list(map(title, NUMBERS))


def test_a_version_in_the_footer_makes_no_posts_of_a_few_forms():
    def form(name):
        main = f"<h1>{name}</h1><p>{words(name, 30)}.</p><form><input name=a></form>"
        page = f"<html lang=en><title>{name}</title>{main}<footer><p>Powered by Lists version 1.3.12.</p></footer>"
        return Page(f"{SITE}/{name.lower()}", page)

    posts, forms = list(map(post, NUMBERS)), list(map(form, ["Enter", "Join", "Reset"]))
    groups = [PageGroup("t1", posts, len(posts)), PageGroup("t2", forms, len(forms))]
    assert [rule.templates for rule in learn(groups, Teaching()).rules.rules] == [("t1",)]


def test_a_byline_is_found_among_the_boxes_of_a_sidebar():
    def page(n):
        own = f"<h2>2024-03-{n + 10}</h2><ul><li><a href=/author/{n % 3}>{words(n % 3, 2).title()}</a></li></ul>"
        links = (f"<h2>{each}</h2><ul><li><a href=/{each}/all>All of the {each}</a></li></ul>" for each in "xyz")
        boxes = "".join(f"<div class=box>{each}</div>" for each in (own, *links))
        main = f"<div class=sidebar>{boxes}</div><article><h1>{title(n)}</h1><p>{words(n, 60)}.</p></article>"
        return framed(f"{SITE}/notes/a-note-{n}", title(n), main)

    pages = list(map(page, NUMBERS))
    rules = learn([PageGroup("t1", pages, len(pages))], Teaching()).rules
    found = [(row["date"].day, row["author"]) for each in pages for row in extract(rules, each)]
    assert found == [(n + 10, words(n % 3, 2).title()) for n in NUMBERS]


def wiki_page(name, heading, inside):
    slug = heading.replace(" ", "_")
    return framed(
        f"{SITE}/wiki.php?id={name}", heading, f'<div class="page"><h1 id="{slug}">{heading}</h1>{inside}</div>'
    )


def wiki_rules(*templates):
    example = Example(templates[0][0].name, "notes", {"title": title(0), "date": "2024-03-01"})
    groups = [PageGroup(f"t{n}", pages, len(pages)) for n, pages in enumerate(templates)]
    return learn(groups, Teaching((example,))).rules


@pytest.mark.parametrize("heading", ["more similar things", "related"])
def test_a_headings_id_that_spells_the_title_does_not_say_what_it_is(heading):
    teaser = '<div><div class="related"><h2>Elsewhere</h2></div></div>'
    notes = [wiki_page(f"garden:{'abcdefghijkl'[n]}", title(n), story(n) + teaser) for n in NUMBERS]
    rules = file.loads(file.dumps(wiki_rules(notes)).replace('h1"', 'h1[not(is-teaser())]"'))
    assert "is-teaser" in file.dumps(rules)
    assert [row["title"] for row in extract(rules, wiki_page("garden:z", heading, story(1)))] == [heading]


def test_a_record_of_another_section_that_was_clustered_with_the_sites_tools_is_read():
    notes = [wiki_page(f"garden:{'abcdefghijkl'[n]}", title(n), story(n)) for n in NUMBERS]
    tools = [wiki_page(f"garden:{letter}&do=links", "Links here", "<ul><li>None</li></ul>") for letter in "abcdef"]
    other = wiki_page("work:desk", title(20), story(20))
    rules = wiki_rules(notes, [*tools, other])
    assert [row["title"] for page in (*tools, other) for row in extract(rules, page)] == [title(20)]
