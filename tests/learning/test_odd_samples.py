"""Discovery where the sampled pages mislead: a value is rare, threads are short, or other pages are among them."""

from dataclasses import replace

import pytest

from tests.learning.test_discovery import (
    WORDS,
    columns,
    discovered,
    grouped,
    name_of,
    page,
    phrase,
    post,
    product,
    rows_of,
    thread,
)
from webharvest.document.page import Page
from webharvest.learning.learner import learn
from webharvest.learning.teaching import Example, Teaching


def changed(each, old, new):
    return Page(each.name, each.html.replace(old, new, 1), each.url)


def test_a_threads_text_is_its_first_message_though_most_threads_have_no_other():
    def topic(n):
        return thread(n, least=1 - n % 3 + 3 * (n in (1, 2, 10, 13)))

    rules = discovered([topic(n) for n in range(16)])
    assert [row["body"] for row in rows_of(rules, [topic(2), topic(3)])] == [f"{phrase(9 * n, 30)}." for n in (2, 3)]


def test_a_forum_that_calls_all_its_messages_comments_has_the_first_for_its_text():
    def topic(n):
        comments = "".join(
            f'<div class="comment"><div><a href="/~{k}">{WORDS[(n + k) % 5]}</a> <i>{k + 1}h</i></div>'
            f'<div class="said"><p>{phrase(9 * n + k, 25 + 90 * (k == 2))}.</p></div></div>'
            for k in range(4)
        )
        return page(f"topic/{n}", name_of(n), f"<h1>{name_of(n)}</h1><div>{comments}</div>")

    [row] = rows_of(discovered([topic(n) for n in range(12)]), [topic(20)])
    assert row["description"] == f"{phrase(180, 25)}."


def test_indexes_that_show_posts_in_full_do_not_make_their_template_a_list():
    def article(n, heading):
        text = "".join(f"<p>{phrase(10 * n + part, 30)}.</p>" for part in range(2))
        return f'<article>{heading}<time>{n + 1} March 2024</time><div class="entry-content">{text}</div></article>'

    def index(first):
        shown = (article(n, f'<h1><a href="/blog/{n}">{name_of(n)}</a></h1>') for n in range(first, first + 4))
        return page(f"latest-{first}", "Blog", "".join(shown))

    posts = [page(f"blog/{n}", name_of(n), article(n, f"<h1>{name_of(n)}</h1>")) for n in range(12)]
    pages = [*posts, *map(index, (0, 3, 6, 8))]
    assert [row["_page"] for row in rows_of(discovered(pages), pages)] == [each.name for each in posts]


def test_the_pages_of_tags_are_lists_though_nearly_all_have_one_post():
    def tagged(k, numbers):
        entry = '<article><time>{0} March 2024</time><h3><a href="/blog/{1}">{2}</a></h3><i>{3} words</i></article>'
        entries = "".join(entry.format(n + 1, n, name_of(n), 300 + 7 * n) for n in numbers)
        return page(f"topics/{k}", WORDS[k], f"<h2>{WORDS[k]}</h2><div>{entries}</div>")

    tags = [tagged(k, range(k, k + 1 + 4 * (k == 0))) for k in range(16)]
    assert list(columns(discovered([post(n) for n in range(16)], tags))) == ["posts"]


def test_a_post_that_ends_in_a_listing_keeps_it_and_so_do_the_others():
    code = '<figure class="highlight"><pre>steep(leaves, minutes={}, water="just off the boil")</pre></figure></div>'
    pages = [changed(post(n), "</p></div>", f"</p>{code.format(n)}") for n in range(10)]
    assert all(f"minutes={n}" in row["body"] for n, row in enumerate(rows_of(discovered(pages), pages)))


def test_posts_of_one_tag_teach_those_of_several():
    def tagged(n, count):
        tags = "".join(f'<li><a href="/t/{tag}">{tag}</a></li>' for tag in WORDS[n % 5 :][:count])
        return changed(post(n), "</article>", f'<ul itemprop="keywords" class="tags">{tags}</ul></article>')

    [row] = rows_of(discovered([tagged(n, 1) for n in range(10)]), [tagged(10, 3)])
    assert row["tags"] == WORDS[:3]


def test_one_crumb_that_some_posts_have_is_no_category():
    trail = '<nav class="breadcrumbs"><a href="/">Home</a><a href="/welcome">Welcome</a></nav>'
    pages = [changed(post(n), "<h1>", trail * (n % 3 == 0) + "<h1>") for n in range(15)]
    assert columns(discovered(pages)) == {"posts": ["title", "date", "body"]}


def test_the_month_in_a_trail_is_no_category():
    trail = '<nav class="breadcrumbs"><a href="/">Home</a><a href="/news">News</a><a href="/news/{0}">{0}</a></nav><h1>'
    pages = [changed(post(n), "<h1>", trail.format(f"0{n % 4 + 1}")) for n in range(10)]
    assert {row["category"] for row in rows_of(discovered(pages), pages)} == {"News"}


def test_a_logo_in_every_heading_makes_no_post_a_subpage_of_the_home_page():
    def under_logo(each):
        return Page(each.name, each.html.replace("<body>", "<body><h1> <a href='/'>Site</a></h1>"), each.url)

    posts = [under_logo(post(n, at=f"{WORDS[n]}-note")) for n in range(12)]
    home = under_logo(page("", "Home", "<p>Welcome.</p>"))
    assert len(rows_of(discovered([home, *posts]), posts)) == len(posts)


def test_a_rare_sale_or_sell_out_gets_its_column_and_not_a_related_products():
    def offer(n):
        def state(k):
            return "<em>Out of stock</em>" if k % 9 == 4 else f"<del>${k + 40}.00</del>" * (k % 9 == 2)

        tiles = "".join(
            f'<article class="tile"><h4><a href="/item/{k}">{name_of(k)}</a></h4>{state(k)}'
            + f"<b>${k + 10}.50</b>" * (k % 9 != 4)
            + "</article>"
            for k in (n + 1, n + 3, n + 6)
        )
        own = f"<h1>{name_of(n)}</h1><div>{state(n)}<b>${n + 10}.50</b><button>Add to basket</button></div>"
        return page(
            f"item/{n}", name_of(n), f"<section>{own}</section><aside><h2>You may also like</h2>{tiles}</aside>"
        )

    pages = [offer(n) for n in range(20)]
    found = [(row["stock"], row["old_price"]) for row in rows_of(discovered(pages), pages)]
    assert found == [("Out of stock" if n % 9 == 4 else None, n + 40 if n % 9 == 2 else None) for n in range(20)]


def test_a_labelled_value_that_most_records_show_a_dash_for_keeps_its_column():
    pages = [product(n, facts={"Maker": WORDS[n] if n % 3 == 1 else "-", "Weight": f"{n + 3} g"}) for n in range(15)]
    rows = rows_of(discovered(pages), pages)
    assert [row["maker"] for row in rows] == [WORDS[n] if n % 3 == 1 else None for n in range(15)]


def test_a_placeholder_is_no_column_of_a_lone_page():
    lone = product(1, facts={"Maker": "{{ maker }}", "Weight": "4 g"})
    assert columns(discovered([lone])) == {"products": ["name", "price", "price_currency", "weight", "description"]}


def test_a_link_to_a_products_own_reviews_is_no_column():
    said = ("Be the first to review", "1 customer review", "Several customers have a view")
    links = (f'<p class="star-rating"><a href="/item/{n}/reviews/">{said[n % 3]}</a></p><table>' for n in range(12))
    pages = [changed(product(n), "<table>", link) for n, link in enumerate(links)]
    assert columns(discovered(pages)) == columns(discovered([product(n) for n in range(12)]))


def test_a_note_on_citing_a_post_is_no_part_of_it():
    note = "<div><div>{0}</div><div>http://site.example/blog/{1}?and=then-some-more-of-it</div></div></article>"
    pages = [post(n, at=f"blog/{n}?and=then-some-more-of-it") for n in range(10)]
    cited = [
        changed(changed(p, "</article>", note.format(name_of(n), n)), '"text"', '"x"') for n, p in enumerate(pages)
    ]
    cited = [changed(each, "<article>", '<article class="post-content">') for each in cited]
    assert rows_of(discovered(cited), cited) == rows_of(discovered(pages), pages)


def test_the_day_on_which_work_starts_is_not_the_date_though_it_is_the_same():
    def ticket(n):
        added = f'<p>Added <a title="2024-03-{n + 10} 18:07">{n + 2} months</a> ago</p>'
        facts = f"<table><tr><th>Start:<td>2024-03-{n + 10}<tr><th>Size:<td>{WORDS[n]}</table>"
        return changed(post(n, dated=False), "</h1>", f"</h1>{added}{facts}")

    [row] = rows_of(discovered([ticket(n) for n in range(10)]), [ticket(11)])
    assert str(row["date"]) == "2024-03-21 18:07:00"


def undated(n, site="club"):
    """Its comments stand in its footer, in a flat list with the replies set in."""
    comments = "".join(
        f'<div class="comment level-{k % 2}"><div class="top"><div class="comment-author">'
        f"<span>{phrase(n + k, 2)}</span><br><small>{n + k + 1} March 2024</small></div></div>"
        f'<div class="comment-body">{phrase(9 * n + k, 12)}</div></div>'
        for k in range(n % 5)
    )
    words = "".join(f'<a href="/{site}/search?about={WORDS[k]}">{WORDS[k]}</a>' for k in (n % 4, 4 + n % 3))
    article = (
        f'<h1>{name_of(n)}</h1><div class="text"><p>{phrase(n, 60)}.</p></div><div class="keywords-box">{words}</div>'
    )
    menu = "".join(f'<a href="/{site}/{path}">Go</a>' for path in ("", "amber/news", "birch/news"))
    html = f"<title>{name_of(n)}</title><nav>{menu}</nav><article>{article}<footer>{comments}</footer></article>"
    return Page(f"{site}/{WORDS[n % 3]}/note-{n}", html, f"http://site.example/{site}/{WORDS[n % 3]}/note-{n}")


def test_comments_in_an_articles_footer_are_children_and_their_date_is_not_the_articles():
    pages = [undated(n) for n in range(15)]
    rules = discovered(pages)
    assert columns(rules) == {"pages": ["title", "tags", "body"]}
    assert [len(row["comments"]) for row in rows_of(rules, pages)] == [n % 5 for n in range(15)]


def test_a_sites_odd_pages_do_not_join_its_undated_articles():
    def article(n):
        trail = f'<ol class="breadcrumb"><a href="/">Home</a><a href="/{WORDS[n % 3]}">{WORDS[n % 3]}</a></ol>'
        text = f'<div class="text"><p>{phrase(n, 60)}.</p></div><a rel="tag" href="/tag/{n % 4}">{WORDS[n % 4]}</a>'
        return page(f"{WORDS[n % 3]}/note-{n}", name_of(n), f"{trail}<h1>{name_of(n)}</h1>{text}")

    odd = [page(w, w, f'<h1>{w}</h1><div class="text"><p>{phrase(w, 60)}.</p></div>') for w in ("Help", "Map", "Terms")]
    assert rows_of(discovered([article(n) for n in range(12)], odd), odd) == []


def test_tags_that_are_filed_under_categories_are_one_column():
    def filed(n):
        tags = [WORDS[n % 4], WORDS[4 + n % 3]]
        links = "".join(f'<li><a rel="tag" href="/categories/{tag}/">{tag}</a>' for tag in tags)
        metas = "".join(f'<meta property="article:tag" content="{tag}">' for tag in tags)
        html = post(n).html.replace("<title>", f"{metas}<title>").replace("</article>", f"<ul>{links}</ul></article>")
        return Page(f"blog/{n}", html, f"http://site.example/blog/{n}")

    assert columns(discovered([filed(n) for n in range(10)])) == {"posts": ["title", "date", "tags", "body"]}


def test_neither_a_search_form_nor_the_way_to_the_next_record_names_a_column():
    def ticket(n):
        search = f'<div><form><label>Search:</label><input name="q"></form><div>{WORDS[n % 3]}</div></div>'
        ways = f'<div class="next-prev-links"><a href="{n + 1}">Next</a> <span class="position">{n} of 10</span></div>'
        return Page(f"blog/{n}", post(n).html.replace("<h1>", f"{search}{ways}<h1>"), f"http://site.example/blog/{n}")

    assert {"search", "position"}.isdisjoint(columns(discovered([ticket(n) for n in range(10)]))["posts"])


def test_a_log_whose_entries_reword_the_records_titles_is_no_table():
    def log(member):
        entries = "".join(
            f'<li class="event"><h3><a href="/item/{n}#change-{member}">'
            f"Change {7 * n + member} to item: {name_of(n)}</a></h3>"
            f'<time>{n + 1} March 2024</time><p class="summary">{phrase(n + 20 * member, 20)}.</p></li>'
            for n in range(12)
        )
        return page(f"log/{member}", "Activity", f"<h1>Activity</h1><ul>{entries}</ul>")

    products = [product(n) for n in range(12)]
    groups = grouped(products, [log(member) for member in range(4)])
    groups[0] = replace(groups[0], urls=lambda: [each.url for each in products])
    assert list(columns(learn(groups, Teaching()).rules)) == ["products"]


def taught_from(pages, **fields):
    return rows_of(learn(grouped(pages), Teaching((Example(pages[0].name, "things", fields),))).rules, pages)


@pytest.mark.parametrize("line", ["Code: {}", "Colour: {c} | Code: {}", "{c} [{}]", "{c} · {} · 2 March 2024"])
@pytest.mark.parametrize(
    "values",
    [
        ["42", "M", "2XL", "One size", "S", "10.5", "XL", "38/40"],
        ["3M", "Bosch", "Miele", "Le Creuset", "Tefal", "Braun", "Smeg", "WMF"],
        ["X99", "AB-1207", "7731-B", "KT_220", "00918", "ZQ.18.4", "55012", "MUG-RED"],
        ["5 min", "1 h 20 min", "45 min", "2 h", "1 day", "90 s", "3 h 5 min", "10 min"],
    ],
    ids=lambda values: values[0],
)
def test_the_shape_of_an_example_neither_bars_other_values_nor_slices_them(line, values):
    lines = (line.format(value, c=WORDS[n % 5]) for n, value in enumerate(values))
    pages = [page(f"item/{n}", name_of(n), f"<h1>{name_of(n)}</h1><p>{each}</p>") for n, each in enumerate(lines)]
    assert [row["code"] for row in taught_from(pages, title=name_of(0), code=values[0])] == values


def test_a_translation_below_its_original_is_no_tab_of_it():
    def place(n, language):
        at = f"places/{WORDS[n]}{'/de' * (language == 'de')}"
        main = f'<h1>{name_of(n)}</h1><div class="text {language}"><p>{phrase(f"{n}{language}", 60)}.</p></div>'
        return changed(page(at, name_of(n), main), "lang='en'", f"lang='{language}'")

    pages = [place(n, language) for language in ("en", "de") for n in range(8)]
    assert len(taught_from(pages, title=name_of(0), body=f"{phrase('0en', 60)}.")) == len(pages)


def shelf(card):
    return [page("shop", "Shop", "<h1>Shop</h1><ul>" + "".join(f"<li>{card(n)}</li>" for n in range(16)) + "</ul>")]


def linked(n):
    return f'<h3><a href="/item/{n}">{name_of(n)}</a></h3>'


def test_a_hashed_class_tells_a_value_from_the_one_that_takes_its_place():
    brands = [WORDS[n].title() if n % 5 < 4 else None for n in range(16)]
    boxes = [f'<div class="css-1x9f2k7">{brand}</div>' * bool(brand) for brand in brands]
    pages = shelf(lambda n: f'{linked(n)}{boxes[n]}<div class="css-8h3d0q1">{phrase(n, 2)}</div>')
    assert [row["maker"] for row in taught_from(pages, name=name_of(0), maker=brands[0])] == brands


@pytest.mark.parametrize("first", [1, 7])
def test_a_count_is_read_before_its_unit_in_the_singular_and_the_plural(first):
    counts = [first, *[12, 1, 340] * 5]
    lines = [
        "<div>3M</div>" * (n % 2) + f"<div>{count} review{'s' * (count > 1)}</div>" for n, count in enumerate(counts)
    ]
    pages = shelf(lambda n: linked(n) + lines[n])
    assert [row["opinions"] for row in taught_from(pages, name=name_of(0), opinions=first)] == counts


@pytest.mark.parametrize("is_taught", [True, False])
def test_a_price_with_no_name_and_no_fixed_place_is_known_by_its_currency(is_taught):
    prices = [None if n % 7 == 6 else n + 20 for n in range(16)]

    def card(n):
        facts = (
            f"<div>{n + 2} reviews</div>" * (n % 3 > 0)
            + f"<div>{f'{prices[n]},00 €' if prices[n] else 'Sold out'}</div>"
        )
        return linked(n) + facts + "<div>Free delivery over 50,00 €</div>" * (n % 2 == 0)

    pages = shelf(card)
    rows = taught_from(pages, name=name_of(0), price=20) if is_taught else rows_of(discovered(pages), pages)
    assert [row["price"] for row in rows] == prices


def test_an_example_of_one_short_paragraph_teaches_messages_of_several():
    texts = [
        [phrase(n, 5)] if n % 4 == 0 else [phrase(9 * n + k, 40) for k in range(1 + (n % 4 == 1))] for n in range(16)
    ]
    pages = shelf(lambda n: f"{linked(n)}<div class=said>{''.join(f'<p>{each}</p>' for each in texts[n])}</div>")
    assert [row["text"].split("\n\n") for row in taught_from(pages, name=name_of(0), text=texts[0][0])] == texts


def test_an_advert_between_the_chunks_of_a_body_is_no_part_of_it():
    def story(n):
        chunks = (f"<div class=css-1x9f2k7><p>{each}</p><h2>{WORDS[n]}</h2></div>" for each in texts[n])
        body = '<div class="ad">Advertisement</div>'.join(chunks)
        return page(f"blog/{n}", name_of(n), f"<article><header><h1>{name_of(n)}</h1>May</header>{body}</article>")

    texts = [[f"{phrase(10 * n + k, 40)}." for k in range(2 - n % 2)] for n in range(9)]
    rows = taught_from(list(map(story, range(9))), title=name_of(0), body=f"{texts[0][0][:50]} … {texts[0][1][-50:]}")
    assert [[line for line in row["body"].splitlines() if len(line) > 9] for row in rows] == texts


@pytest.mark.parametrize("reduced", range(0, 30, 4))
def test_one_sale_among_many_products_gets_its_column(reduced):
    def offer(n):
        former = f"<s>${n + 40}.00</s>" * (n == reduced)
        own = f"<h1>{name_of(n)}</h1><div>{former}<b>${n + 10}.50</b><button>Add to basket</button></div>"
        return page(f"item/{n}", name_of(n), f"<section>{own}</section>")

    pages = [offer(n) for n in range(30)]
    found = [row["old_price"] for row in rows_of(discovered(pages), pages)]
    assert found == [n + 40 if n == reduced else None for n in range(30)]


@pytest.mark.parametrize(("cents", "columns"), [(50, []), (25, ["amount"])])
def test_the_price_again_with_a_unit_is_no_further_column(cents, columns):
    def offer(n):
        each = f"<span class='small text-muted'>${n + 10}.{cents}/box</span>"
        own = f"<h1>{name_of(n)}</h1><p class=price>${n + 10}.50</p><button>Add to basket</button><div>{each}</div>"
        return page(f"item/{n}", name_of(n), f"<section>{own}</section>")

    [rule] = discovered([offer(n) for n in range(12)]).rules
    assert [field.name for field in rule.fields] == ["name", "price", *columns]


def test_an_accounts_forms_are_no_records_where_the_site_shows_none():
    def form(title, advice, kind):
        fields = f"<label>Name</label><input name=who><input type={kind}><button>Send</button>"
        return page(kind, title, f"<main><h1>{title}</h1><p>{advice}</p><form method=post>{fields}</form></main>")

    pages = [
        form("Recover your password", "You can recover your password with either your name or address.", "email"),
        form("Registration", "Choose a name of 150 characters or fewer, with letters and digits only.", "password"),
    ]
    assert discovered(pages).rules == ()
