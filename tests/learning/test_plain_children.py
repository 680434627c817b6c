"""Children that are found with no example."""

import json
import tomllib
from datetime import date, datetime, time
from decimal import Decimal
from html import escape

import pytest

import webharvest
from tests.support.threads import PEOPLE, THINGS, framed, goods, remark, sentence, story
from webharvest.document.page import Page
from webharvest.learning.learner import learn_saved
from webharvest.rules import file
from webharvest.sitefile import drafts, site_from

COMMENTS = {
    "named": "<li class=comment><span class=comment-author>{author}</span> <time>{date}</time><p>{text}</p></li>",
    "bold": "<li><b>{author}</b> <small>{date}</small><div>{text}</div><a href=#reply>Reply</a></li>",
    "bare text": "<div class=c><cite>{author}</cite> <time>{date}</time><br>{text}</div>",
    "folded": "<li><b>{author}</b> <time>{date}</time><div><p>{text}</p><div><span>Read more</span></div></div></li>",
    "signed heading": "<div class=comment><h4>{author} <small>{date}</small></h4><p>{text}</p></div>",
    "with a poll": (
        "<li class=comment><b>{author}</b> <time>{date}</time><p>{text}</p>"
        "<div class=rating><form><label><input type=radio> 1</label><label><input type=radio> 2</label></form></div>"
    ),
    "date, then name": "<div class=comment><h6><span>{date:%b %d, %Y} - {author}</span></h6><div>{text}</div></div>",
    "name, then date": "<li class=comment><small>{author} on {date:%d %B %Y}</small><p>{text}</p></li>",
    "name and date": "<li class=comment><div>{author}, {date}</div><p>{text}</p></li>",
    "byline last": "<article><p>{text}</p><footer>By <a href='/users/{author}'>{author}</a>, {date}</footer></article>",
}
TEASER = "<div class=card><h3><a href=/p/{k}>{title}</a></h3>" + COMMENTS["byline last"] + "</div>"
LINKED = "<div class=card><a href=/p/{k}><p>{text}</p><span class=author>{author}</span> <i>{date}</i></a></div>"


def remarks(n):
    return [remark(10 * n + k) for k in range(n % 4)]


def comments(markup, n):
    return f"<section id=comments><ol>{''.join(markup.format(**each) for each in remarks(n))}</ol></section>"


def learned(page, more):
    return webharvest.learn({f"https://site.example/p/{n}": page(n, more(n)) for n in range(len(THINGS))})


@pytest.mark.parametrize("markup", COMMENTS.values(), ids=COMMENTS)
def test_a_posts_comments_are_found(markup):
    extractor = learned(story, lambda n: comments(markup, n))
    for n in (43, 44):
        [row] = extractor.extract(story(n, comments(markup, n)))
        assert row["comments"] == remarks(n)


def test_a_comments_date_may_have_its_year_after_its_time():
    markup = "<li class=comment><b>{author}</b> <span class=date>{date:%a %b %d} 17:49:00 {date:%Y}</span><p>{text}</p>"
    [row] = learned(story, lambda n: comments(markup, n)).extract(story(41, comments(markup, 41)))
    assert [each["date"] for each in row["comments"]] == [datetime.combine(remarks(41)[0]["date"], time(17, 49))]


def test_a_review_that_is_headed_by_its_product_keeps_its_writer():
    def page(n):
        item = "<article class=review><h3>{0}</h3><p>{text}</p><b>{author}</b> <time>{date}</time></article>"
        return goods(n, f"<section>{''.join(item.format(THINGS[n], **each) for each in remarks(n))}</section>")

    [row] = webharvest.learn({f"https://site.example/p/{n}": page(n) for n in range(12)}).extract(page(7))
    assert [each["author"] for each in row["reviews"]] == [each["author"] for each in remarks(7)]


def test_a_comment_keeps_its_time_of_day_whoever_wrote_it():
    markup = "<li class=comment><small>By <b>{author}</b> on {date:%B %d, %Y}, 5:49 p.m.</small><p>{text}</p></li>"
    extractor = learned(story, lambda n: comments(markup, n))
    [row] = extractor.extract(story(41, comments(markup.replace("{author}", "Simon 12"), 41)))
    assert [each["date"] for each in row["comments"]] == [datetime.combine(remarks(41)[0]["date"], time(17, 49))]


@pytest.mark.parametrize("shown", [">5m</i>", ">2 months ago</i>", ">5m</i> <u title='June 1, 2024'>edited 1m</u>"])
def test_a_date_that_is_shown_in_short_is_read_from_its_tooltip(shown):
    markup = "<li class=comment><b>{author}</b><div><i title='{date:%B %d, %Y}'>{date}</i></div><p>{text}</p></li>"
    extractor = learned(story, lambda n: comments(markup, n))
    [row] = extractor.extract(story(43, comments(markup.replace(">{date}</i>", shown), 43)))
    assert row["comments"] == remarks(43)


def test_comments_are_found_where_only_the_older_ones_show_their_date():
    def said(n):
        shown = "5m" if n % 8 == 3 else "{date:%d %b '%y}"
        when = f"<i title='{{date:%B %d, %Y}}, 6:32 a.m.'>{shown}</i>"
        return comments(f"<li class=comment><b>{{author}}</b>{when}<p>{{text}}</p></li>", n)

    [row] = learned(story, said).extract(story(43, said(43)))
    assert row["comments"] == [each | {"date": datetime.combine(each["date"], time(6, 32))} for each in remarks(43)]


def test_a_form_for_replies_is_no_comments_text():
    form = "<div><form><a>Reply</a><p>The editors thank {author} for this, and write back: {text}</p></form></div>"
    markup = COMMENTS["named"].replace("</li>", f"{form}</li>")
    [row] = learned(story, lambda n: comments(markup, n)).extract(story(43, comments(markup, 43)))
    assert row["comments"] == remarks(43)


def test_the_day_on_which_a_writer_joined_is_not_the_messages():
    def thread(n):
        return "".join(
            f"<div class=card><time>{each['date']}</time><div class=post><a href=/users/7>{each['author']}</a>"
            f"<i>2019-05-1{PEOPLE.index(each['author'])}</i><div class=content>{each['text']}</div></div></div>"
            for each in remarks(n)
        )

    [row] = learned(story, thread).extract(story(43, thread(43)))
    assert row["messages"] == remarks(43)


def test_the_rule_for_a_date_in_an_attribute_can_be_loaded_again():
    markup = COMMENTS["named"].replace("<time>{date}", "<time datetime={date}T10:00:00+00:00><a href=#c>{date}</a>")
    rules = learned(story, lambda n: comments(markup, n)).rules
    assert [field.source for field in rules.rules[0].children[0].fields if field.name == "date"] == ["@datetime"]
    assert file.loads(file.dumps(rules)) == rules


@pytest.mark.parametrize(
    "more",
    [
        lambda n: f"<div class=latest-comments>{comments(COMMENTS['named'], 3)}</div>",
        lambda n: comments("<li class=comment><b class=author>{author}</b><p>Size: {text}</p></li>", n),
        lambda n: "".join(TEASER.format(k=k, title=THINGS[k], **remark(k + 9 * n)) for k in range(n % 3, n % 3 + 3)),
        lambda n: "".join(LINKED.format(k=k, **remark(k + 9 * n)) for k in range(3)),
    ],
    ids=["the site's latest comments", "labelled values", "other posts", "cards that are links"],
)
def test_what_is_not_the_records_own_is_no_child(more):
    assert [rule.children for rule in learned(story, more).rules.rules if not rule.is_list] == [()]


def sizes(n):
    return [(size, f"K{n}-{size[0]}", Decimal(f"{n + 10 + k}.50")) for k, size in enumerate(["Small", "Tall", "Wide"])]


def as_json(n, price):
    return json.dumps([{"id": 9, "title": size, "sku": sku, "price": price(each)} for size, sku, each in sizes(n)])


VARIANTS = {
    "table": lambda n: (
        "<table><tr><th>Size<th>SKU<th>Price"
        + "".join("<tr><td>{}<td>{}<td>£{}".format(*v) for v in sizes(n))
        + "</table>"
    ),
    "list": lambda n: (
        "<ul class=variants>"
        + "".join("<li><b>{}</b> <i class=sku>{}</i> <span>£{}</span>".format(*each) for each in sizes(n))
        + "</ul>"
    ),
    "menu": lambda n: (
        "<select name=size><option value=''>Choose"
        + "".join("<option value={1}>{0} - £{2}".format(*each) for each in sizes(n))
        + "</select><select name=quantity><option>1<option>2</select>"
    ),
    "buttons": lambda n: (
        "<div class=variants>"
        + "".join("<label><input type=radio value={1}> {0} <span>£{2}</span></label>".format(*v) for v in sizes(n))
        + "</div>"
    ),
    "attribute": lambda n: f'<form data-variations="{escape(as_json(n, float))}"></form>',
    "cents": lambda n: f'<script>var item = {{"variants": {as_json(n, lambda price: int(100 * price))}}}</script>',
}


@pytest.mark.parametrize("markup", VARIANTS.values(), ids=VARIANTS)
def test_a_products_variants_are_found(markup):
    [row] = learned(goods, markup).extract(goods(40, markup(40)))
    found = [(each.get("size") or each["name"], each["price"]) for each in row["variants"]]
    assert found == [(size, price) for size, _, price in sizes(40)]


def test_rows_that_are_each_ordered_by_number_are_variants_and_keep_their_stock_to_themselves():
    def tickets(n):
        order = ("<strong>Sold out</strong>" if (n + k) % 3 == 0 else "<input type=number>" for k in range(9))
        rows = (f"<div class=line><h4>{size}</h4><p>£{price}</p>{next(order)}</div>" for size, _, price in sizes(n))
        return f"<form><h3>Tickets</h3>{''.join(rows)}</form>"

    [row] = learned(goods, tickets).extract(goods(41, tickets(41)))
    assert [(each["name"], each["price"]) for each in row["variants"]] == [(s, price) for s, _, price in sizes(41)]
    assert "Sold out" not in row.values()


@pytest.mark.parametrize(
    "menu",
    [
        "<select name=find_option><option value=1>This shop<option value=2>All shops</select>",
        "<select name=size><option value=-1>Choose<option value=1>Small (+£1)<option value=2>Tall (+£2)</select>",
    ],
    ids=["no prices", "a request to choose"],
)
def test_a_menu_that_lists_something_else_gives_no_variants(menu):
    assert [rule.children for rule in learned(goods, lambda _: menu).rules.rules] == [()]


def test_a_line_beside_the_writer_is_not_the_reviews_text():
    review = (
        "<div class=review><div class=review-head><b class=author>{author}</b> <time>{date}</time>"
        "<div><span>Written for the size</span> <span>{k}</span></div></div>"
        "<h3><a href=/said/{k}>Good</a></h3><p>{text}</p></div>"
    )

    def more(n):
        return "".join(review.format(k=10 * n + k, **each) for k, each in enumerate(remarks(n)))

    [row] = learned(goods, more).extract(goods(43, more(43)))
    assert [each["text"] for each in row.get("reviews", ())] in ([], [each["text"] for each in remarks(43)])


def test_the_written_site_file_teaches_the_same_children(tmp_path):
    review = "<div class=review><b>{author}</b> <time>{date}</time><p>{text}</p></div>"

    def more(n):
        return VARIANTS["table"](n) + "".join(review.format(**each) for each in remarks(n))

    pages = {f"https://site.example/p/{n}": goods(n, more(n)) for n in range(len(THINGS))}
    found = webharvest.learn(pages)
    drafts.write(tmp_path / "site.toml", (), found.rules, (Page(url, html, url) for url, html in pages.items()))
    taught = webharvest.learn(pages, tomllib.loads((tmp_path / "site.toml").read_text(encoding="utf-8"))["examples"])
    [ours], [theirs] = (each.extract(goods(43, more(43))) for each in (found, taught))
    assert (len(ours["variants"]), type(ours["reviews"][2]["date"])) == (3, date)
    assert (theirs["variants"], theirs["reviews"]) == (ours["variants"], ours["reviews"])


def test_a_reviews_title_may_share_its_heading_with_the_stars():
    review = (
        "<div class=review><h3><span class=rating><span class=score>{stars}</span></span> "
        "<a href=#r>Verdict {author}</a></h3><b class=author>{author}</b> <time>{date}</time><p>{text}</p></div>"
    )

    def more(n):
        return "".join(review.format(stars=1 + (n + k) % 5, **each) for k, each in enumerate(remarks(n)))

    [row] = learned(goods, more).extract(goods(43, more(43)))
    assert all(each["title"].endswith(f"Verdict {each['author']}") for each in row["reviews"])
    assert len(row["reviews"]) == len(remarks(43))


def test_a_comments_writer_is_not_the_one_whom_it_answers():
    named = "<a class=author href='/users/{0}'>{0}</a>".format
    pairs = [("Ann", None), ("Ann Lee", "Ann"), (None, "Ann Lee"), ("Bo Sun", "Bo")]

    def answers(n):
        item = "<li class=comment>{0} <span>to {1}</span><time>{date}</time><p>{text}</p></li>"
        names = ([named(name or PEOPLE[1 + (n + k) % 6]) for k, name in enumerate(pair)] for pair in pairs)
        return f"<ol>{''.join(item.format(*pair, **remark(10 * n + k)) for k, pair in enumerate(names))}</ol>"

    [row] = learned(story, answers).extract(story(43, answers(43)))
    assert [each["author"] for each in row["comments"]] == ["Ann", "Ann Lee", "Cy Park", "Bo Sun"]


def test_a_form_of_address_is_not_the_writers_name():
    markup = "<li class=comment><span class=author>Dr <span itemprop=name>{author}</span></span> <time>{date}</time>"
    page = story(0, comments(markup + "<p>{text}</p></li>", 3))
    [row] = webharvest.learn({"https://site.example/p/0": page}).extract(page)
    assert row["comments"] == remarks(3)


def test_a_late_review_that_is_built_unlike_the_first_ones_keeps_all_its_text():
    said = [remark(n, 30) for n in range(8)]
    texts = [each["text"] if n < 6 else f"Updated.<br>{each['text']}" for n, each in enumerate(said)]
    boxes = (
        f"<article><div><b>{each['author']}</b></div>{text}</article>" for each, text in zip(said, texts, strict=True)
    )
    page = story(0, f"<section id=reviews>{''.join(boxes)}</section>")
    [row] = webharvest.learn({"https://site.example/p/0": page}).extract(page)
    assert [each["text"].split() for each in row["reviews"]] == [text.replace("<br>", " ").split() for text in texts]


def test_a_lone_thread_is_one_record_with_its_messages():
    said = [remark(n, 20) for n in range(6)]
    item = (
        "<div class=post><a href=/users/{author}>{author}</a> <time>{date}</time><div class=content>{text}</div></div>"
    )
    page = framed("Which kettle?", "<h1>Which kettle?</h1>" + "".join(item.format(**each) for each in said))
    [row] = webharvest.learn({"https://site.example/t/7": page}).extract(page)
    assert (row["title"], row["messages"]) == ("Which kettle?", said)


def test_a_front_pages_signed_teasers_are_a_list_and_no_thread():
    cards = (TEASER.format(k=n, title=f"On the {thing}", **remark(n, 20)) for n, thing in enumerate(THINGS))
    page = framed("Latest", f"<h1>Latest</h1>{''.join(cards)}")
    rows = webharvest.learn({"https://site.example/": page}).extract(page)
    assert [row["title"] for row in rows] == [f"On the {thing}" for thing in THINGS]


def test_a_forums_boards_are_no_messages_of_their_last_writers():
    row = "<tr><td class=info><a href=/board/{n}>{name}s</a> {text}<td class=last><a href=/users/7>{author}</a> {date}"
    rows = "".join(row.format(n=n, name=thing, **remark(n, 20)) for n, thing in enumerate(THINGS))
    page = framed("Forum", f"<h1>Forum</h1><table>{rows}</table>")
    assert len(webharvest.learn({"https://site.example/": page}).extract(page)) == len(THINGS)


def test_signed_entries_with_a_heading_each_are_a_list_though_they_link_nowhere():
    card = (
        "<div class=offer><h3>{name}s at half price</h3><p>{text}</p><a href=/users/7>{author}</a> <i>{date}</i></div>"
    )
    page = framed("Offers", "".join(card.format(name=thing, **remark(n, 20)) for n, thing in enumerate(THINGS)))
    assert len(webharvest.learn({"https://site.example/": page}).extract(page)) == len(THINGS)


@pytest.mark.parametrize("fields", [["name", "variants"], ["name", "price", "reviews"], ["name", "price"]])
def test_a_table_of_named_fields_has_the_children_that_it_names(fields):
    def page(n):
        rows = "".join(f"<tr><td>{size}<td>K-{n}{size}<td>£{20 + n + k}.00" for k, size in enumerate("SML"))
        reviews = comments(COMMENTS["bold"], n).replace("comments", "reviews")
        return goods(n, f"<table class=variants><tr><th>Size<th>SKU<th>Price</tr>{rows}</table>{reviews}")

    pages = {f"https://site.example/p/{n}": page(n) for n in range(len(THINGS))}
    teaching = site_from("site", {"tables": {"offers": {"fields": fields}}}).teaching()
    learned = learn_saved(pages, lambda url: Page(url, pages[url], url), teaching)
    [rule] = learned.rules.rules
    assert [*(field.name for field in rule.fields), *(child.table for child in rule.children)] == fields
    assert not learned.warnings


def review(each, text="<p class=text>{text}</p>", more=""):
    said = text.format(text=each["text"], start=each["text"][:40], rest=each["text"][40:])
    return f"<div class=review><b class=author>{each['author']}</b> <time>{each['date']}</time>{said}{more}</div>"


def reviews_of(n):
    return [remark(10 * n + k, 12 + 5 * k) for k in range(2 + n % 4)]


def listed(n, *arguments):
    """Only the long ones are folded."""
    return "".join(review(each, *arguments * (k > 1)) for k, each in enumerate(reviews_of(n)))


REVIEWS = {
    "for each screen": lambda n: (
        f"<div class=d-md-none>{listed(n)}</div><div class='d-none d-md-block'>{listed(n)}</div>"
    ),
    "one featured": lambda n: f"<section class=best>{review(reviews_of(n)[1])}</section><section>{listed(n)}</section>",
    "the rest folded": lambda n: listed(
        n, "<p class=text>{start}<span>...</span><span style=display:none>{rest}</span> <a href=#>Read more</a></p>"
    ),
    "short and in full": lambda n: listed(
        n, "<p class=text>{start}… <a href=#>Read more</a></p><p class=text hidden>{text}</p>"
    ),
    "a blank for a script": lambda n: (
        listed(n) + review({name: f"{{{{{name}}}}}" for name in ("author", "date", "text")}).replace(">", " hidden>", 1)
    ),
}


@pytest.mark.parametrize("is_taught", [True, False])
@pytest.mark.parametrize("shown", REVIEWS.values(), ids=REVIEWS)
def test_each_review_is_read_once_and_whole(shown, is_taught):
    pages = {f"https://site.example/p/{n}": goods(n, f"<div id=reviews>{shown(n)}</div>") for n in range(len(THINGS))}
    example = {"page": "https://site.example/p/4", "fields": {"name": THINGS[4], "reviews": reviews_of(4)}}
    extractor = webharvest.learn(pages, [example] * is_taught)
    assert [extractor.extract(page)[0]["reviews"] for page in pages.values()] == list(
        map(reviews_of, range(len(pages)))
    )


def test_equal_reviews_in_one_list_are_two_though_each_has_a_wrapper():
    def shown(n):
        said = [*reviews_of(n), reviews_of(n)[0]]
        return "".join(
            f"<div id=r{k} class={('odd', 'even')[k % 2]}>{review(each)}</div>" for k, each in enumerate(said)
        )

    [row] = learned(goods, shown).extract(goods(1, shown(1)))
    assert row["reviews"] == [*reviews_of(1), reviews_of(1)[0]]


def test_reviews_are_found_though_the_shop_answers_some():
    answer = "<div class=response><b>From the shop</b> <time>2024-12-01</time><p>{}</p></div>"

    def shown(n):
        said = (
            review(each, "<p>{text}</p>", answer.format(sentence(n)) * (k == 1)) for k, each in enumerate(reviews_of(n))
        )
        return f"<div id=reviews>{''.join(said)}</div>"

    [row] = learned(goods, shown).extract(goods(1, shown(1)))
    assert [each for each in row["reviews"] if each.reply_to is None] == reviews_of(1)


def test_comments_that_only_a_heading_names_are_children_and_no_columns():
    def shown(n):
        return "<h3>Comments</h3>" + "".join(
            "<h4>{author} on {date}</h4><p>{text}</p>".format(**e) for e in reviews_of(n)
        )

    [row] = learned(story, shown).extract(story(1, shown(1)))
    assert list(row)[2:] == ["title", "date", "body", "comments"]
    assert row["comments"] == [{name: each[name] for name in ("author", "date", "text")} for each in reviews_of(1)]


def sizes_of(n):
    return [{"size": size, "price": Decimal(f"{20 + n + 3 * k}.50")} for k, size in enumerate("SMLX"[: 2 + n % 3])]


def sizes_read(shown, is_taught):
    pages = {f"https://site.example/p/{n}": goods(n, shown(n)) for n in range(len(THINGS))}
    variants = [{"size": each["size"], "price": float(each["price"])} for each in sizes_of(4)[:2]]
    example = {"page": "https://site.example/p/4", "fields": {"name": THINGS[4], "variants": variants}}
    extractor = webharvest.learn(pages, [example] * is_taught)
    rows = (extractor.extract(page)[0] for page in pages.values())
    return [[{"size": v.get("size") or v.get("name"), "price": v["price"]} for v in row["variants"]] for row in rows]


def each_size(markup, n):
    return "".join(markup.format(**each) for each in sizes_of(n))


@pytest.mark.parametrize("labels", [("<th>Size", "<th>Price"), ("", "")], ids=["labelled", "bare"])
def test_a_table_may_have_a_variant_in_each_column(labels):
    def shown(n):
        sizes, prices = each_size("<th>{size}", n), each_size("<td>£{price}", n)
        return f"<table class=sizes><tr>{labels[0]}{sizes}<tr>{labels[1]}{prices}</table>"

    assert sizes_read(shown, True) == list(map(sizes_of, range(len(THINGS))))


@pytest.mark.parametrize("is_taught", [True, False])
def test_another_priced_list_does_not_stand_in_for_variants(is_taught):
    def shown(n):
        sizes = each_size("<li><span class=size>{size}</span> <span class=price>£{price}</span>", n)
        delivery = (
            "<li><span>Post</span> <span class=price>£3.00</span><li><span>Van</span> <span class=price>£7.00</span>"
        )
        return f"<ul class=delivery>{delivery}</ul>" if n % 2 else f"<ul class=variants>{sizes}</ul>"

    assert sizes_read(shown, is_taught) == [[] if n % 2 else sizes_of(n) for n in range(len(THINGS))]


def with_unit_prices(n):
    unit = "<span class='price unit'>£1.10 / kg</span> " * (n % 2)
    sizes = each_size(f"<li><span class=size>{{size}}</span> {unit}<span class=price>£{{price}}</span>", n)
    return f"<ul class=variants>{sizes}</ul>"


def in_attributes(n):
    options = each_size("<option value={size} data-price={price}>{size}", n)
    return f"<select name=size><option value=''>Choose{options}</select><p>From £{20 + n}.50</p>"


@pytest.mark.parametrize("shown", [with_unit_prices, in_attributes])
def test_each_variants_own_price_is_found(shown):
    assert sizes_read(shown, False) == list(map(sizes_of, range(len(THINGS))))


@pytest.mark.parametrize(("first", "cause"), [(11.5, "not each in an element"), (24.5, "no rule can read it there")])
def test_variants_whose_values_lie_in_two_lists_are_refused_and_not_made_one(first, cause):
    variants = [{"size": "Small", "price": first}, {"size": "Medium", "price": 27.5}]
    options = [{"label": each["size"], "products": [f"{100 + k}"]} for k, each in enumerate(variants)]
    prices = {f"{100 + k}": {"final": {"amount": each["price"]}} for k, each in enumerate(variants)}
    data = json.dumps({"options": options, "prices": prices})
    page = goods(1, f"<script type=application/json>{data}</script>")
    with pytest.raises(webharvest.HarvestError, match=cause):
        webharvest.learn({"a": page}, [{"page": "a", "fields": {"name": THINGS[1], "variants": variants}}])


def test_a_variant_with_a_long_name_keeps_its_price():
    def page(sizes):
        lines = "".join(f"<li>{size} <span class=price>£{21 + k}.50</span>" for k, size in enumerate(sizes))
        return framed("Mug", f"<h1>Mug</h1><p><span class=price>£20.50</span></p><ul class=variants>{lines}</ul>")

    variants = [{"size": "Small", "price": 21.5}, {"size": "Large", "price": 22.5}]
    example = {"page": "a", "fields": {"name": "Mug", "variants": variants}}
    [row] = webharvest.learn({"a": page(["Small", "Large"])}, [example]).extract(page(["Small", "Tall and very wide"]))
    assert [each["price"] for each in row["variants"]] == [Decimal("21.50"), Decimal("22.50")]


def test_what_an_option_adds_is_not_its_price():
    menu = "<select name=size><option value=1 data-price=2.00>Large<option value=2 data-price=4.00>Huge</select>"
    [row] = learned(goods, lambda n: menu).extract(goods(1, menu))
    assert "variants" not in row


@pytest.mark.parametrize(
    "button",
    [
        "<label><input type=radio name=size value={size}> {size} <span class=price>£{price}</span></label>",
        "<input type=radio name=size id=is-{size}><label for=is-{size}>{size} – £{price}</label>",
        "<div><label><input type=radio name='option[3]'> {size} (£{price})</label></div>",
        "<p><input type=radio name=size id={size}><label for={size}><b>{size}</b> <span>£{price}</span></label>",
    ],
)
def test_radio_buttons_are_variants_and_no_columns_of_the_product(button):
    def shown(n):
        post = "<label><input type=radio name=delivery> Post (£3.00)</label><label><input type=radio name=delivery> Van"
        return f"<form><fieldset>{each_size(button, n)}</fieldset><div>{post} (£7.00)</label></div></form>"

    assert sizes_read(shown, False) == list(map(sizes_of, range(len(THINGS))))
    [row] = learned(goods, shown).extract(goods(5, shown(5)))
    assert [name for name, value in row.items() if isinstance(value, Decimal)] == ["price"]


@pytest.mark.parametrize(
    ("around", "markup"),
    [
        ("dl", "<dt><b>{author}</b> <time>{date}</time><dd><p>{text}</p>"),
        (
            "dl",
            "<dt class=comment-author><a href='/profile/{author}'>{author}</a> said..."
            "<dd class=comment-body><p>{text}</p><dd class=comment-footer><a href=#top>{date}</a>",
        ),
        ("div", "<h4>{author} <small>{date}</small></h4><p>{text}</p>"),
        ("div", "<div class=head><span class=author>{author}</span> <time>{date}</time></div><div>{text}</div>"),
        ("div", "<p><b>{author}</b> on {date}</p><p>{text}</p><hr>"),
        ("div", "<blockquote>{text}</blockquote><p class=by>by <b>{author}</b>, {date}</p>"),
        ("table", "<tr class=head><td><b>{author}</b><td>{date}<tr><td colspan=2>{text}"),
    ],
)
def test_comments_may_have_no_box_of_their_own(around, markup):
    def shown(n):
        return comments(markup, n).replace("ol>", f"{around}>")

    extractor = learned(story, shown)
    assert [extractor.extract(story(n, shown(n)))[0]["comments"] for n in range(40, 44)] == list(
        map(remarks, range(40, 44))
    )


def test_a_short_value_in_another_array_of_the_pages_data_is_not_said_to_be_missing():
    state = {key: [{key: str(each[key])} for each in sizes_of(5)] for key in ("size", "price")}
    page = goods(5, f"<script type=application/json>{json.dumps(state)}</script>")
    fields = {"name": THINGS[5], "variants": [{"size": "S", "price": 25.5}, {"size": "M", "price": 28.5}]}
    with pytest.raises(webharvest.HarvestError, match=r"(?:is|are) on sieve\.html"):
        webharvest.learn({"sieve.html": page}, [{"page": "sieve.html", "fields": fields}])


@pytest.mark.parametrize("opening", ["Submitted on", "{date:%A},", "Reviewed in {author} Town on", "{date:%a} -"])
def test_the_words_before_a_comments_date_are_not_always_its_writer(opening):
    markup = f"<li class=comment><div>{opening} {{date:%d %B %Y}}</div><p>{{text}}</p></li>"
    [row] = learned(story, lambda n: comments(markup, n)).extract(story(43, comments(markup, 43)))
    assert not any(each.get("author") for each in row.get("comments", ()))


def test_a_question_is_not_among_its_answers():
    byline = "<a href='/users/{author}'>{author}</a> <i>{date}</i>"
    box = "<div class='post {kind}'>{head}<div class=text><p>{text}</p></div>" + byline + "</div>"

    def question(n, _=None):
        asked = box.format(kind="question", head=f"<h1>Which {THINGS[n % 12]}?</h1>", **remark(500 + n, 60))
        answers = "".join(box.format(kind="answer", head="", **each) for each in remarks(n))
        return framed(f"Which {THINGS[n % 12]}?", asked + answers)

    [row] = learned(question, str).extract(question(43))
    assert row["messages"] == remarks(43)


def test_a_heading_that_counts_the_comments_is_their_count():
    def more(n):
        return f"<div><h4>{len(remarks(n))} comments</h4>{comments(COMMENTS['named'], n)}</div>"

    [row] = learned(story, more).extract(story(43, more(43)))
    assert "subtitle" not in row


def test_a_writer_after_a_date_is_read_however_the_date_ends():
    markup = "<div class=comment><span>{date:%B %d, %Y}, 6:38 p.m. - {author}</span><p>{text}</p></div>"
    extractor = learned(story, lambda n: comments(markup, n))
    [row] = extractor.extract(story(43, comments(markup.replace("6:38 p.m.", "noon"), 43)))
    assert [each["author"] for each in row["comments"]] == [each["author"] for each in remarks(43)]


@pytest.mark.parametrize("is_taught", [False, True])
@pytest.mark.parametrize("byline", ["<h4>{author} <small>{date}</small></h4>", "<p><b>{author}</b> on {date}</p>"])
def test_a_comment_with_no_box_has_all_its_paragraphs(byline, is_taught):
    def said(n):
        texts = ([sentence(f"{n} {k} {p}") for p in range([2, 3, 1, 12][(n + k) % 4])] for k in range(4))
        return [each | {"text": "\n\n".join(text)} for each, text in zip(remarks(n), texts, strict=False)]

    def page(n):
        shown = "".join(byline.format(**each) + "<p>" + each["text"].replace("\n\n", "<p>") for each in said(n))
        form = "<h3>Leave a reply</h3><p>Your address will not be published.</p><form><textarea></textarea></form>"
        return story(n, f"<section id=comments><h2>Comments</h2>{shown}{form}</section>")

    example = {"page": "https://site.example/p/3", "fields": {"title": "On the Whisk", "comments": said(3)[:2]}}
    extractor = webharvest.learn({f"https://site.example/p/{n}": page(n) for n in range(12)}, [example] * is_taught)
    assert [extractor.extract(page(n))[0]["comments"] for n in range(40, 48)] == list(map(said, range(40, 48)))


@pytest.mark.parametrize("is_taught", [False, True])
@pytest.mark.parametrize(
    "signature", ["<div class=by>by <b>{author}</b>, {date}</div>", "<p><b>{author}</b>, {date}</p>"]
)
def test_a_comment_may_be_signed_under_its_paragraphs(signature, is_taught):
    def said(n):
        texts = ([sentence(f"{n} {k} {p}") for p in range([2, 3, 1][(n + k) % 3])] for k in range(4))
        return [each | {"text": "\n\n".join(text)} for each, text in zip(remarks(n), texts, strict=False)]

    def page(n):
        shown = "".join("<p>" + each["text"].replace("\n\n", "<p>") + signature.format(**each) for each in said(n))
        return story(n, f"<section id=comments><h2>Comments</h2><p>Please be kind to one another.</p>{shown}</section>")

    example = {"page": "https://site.example/p/3", "fields": {"title": "On the Whisk", "comments": said(3)[1:]}}
    extractor = webharvest.learn({f"https://site.example/p/{n}": page(n) for n in range(12)}, [example] * is_taught)
    assert [extractor.extract(page(n))[0]["comments"] for n in range(40, 48)] == list(map(said, range(40, 48)))


@pytest.mark.parametrize("is_taught", [False, True])
@pytest.mark.parametrize("length", [10, 90])
@pytest.mark.parametrize(
    "byline", ["<span>{author}</span> <span>{date}</span>", "<cite>{author}</cite>, <em>{date}</em>"]
)
def test_a_byline_with_no_name_is_no_part_of_the_paragraphs_before_it(byline, length, is_taught):
    def said(n):
        texts = ([sentence(f"{n} {k} {p}", length) for p in range(1 + (n + k) % 3)] for k in range(4))
        return [each | {"text": "\n\n".join(text)} for each, text in zip(remarks(n), texts, strict=False)]

    def page(n):
        boxes = ("<p>" + each["text"].replace("\n\n", "<p>") + "</p>" + byline.format(**each) for each in said(n))
        return story(n, f"<section id=comments>{''.join(f'<div class=comment>{box}</div>' for box in boxes)}</section>")

    example = {"page": "https://site.example/p/3", "fields": {"title": "On the Whisk", "comments": said(3)[:2]}}
    extractor = webharvest.learn({f"https://site.example/p/{n}": page(n) for n in range(12)}, [example] * is_taught)
    assert [extractor.extract(page(n))[0]["comments"] for n in range(40, 48)] == list(map(said, range(40, 48)))


def test_a_writer_who_has_all_of_a_pages_comments_is_not_their_subject():
    def said(n):
        return [remark(10 * n + k) | {"author": PEOPLE[n % len(PEOPLE)]} for k in range(2 if n < 2 else 1)]

    def page(n):
        item = "<div class=comment><h4>{author}</h4><time>{date}</time><p>{text}</p></div>"
        return story(n, f"<section id=comments>{''.join(item.format(**each) for each in said(n))}</section>")

    extractor = webharvest.learn({f"https://site.example/p/{n}": page(n) for n in range(12)})
    assert [extractor.extract(page(n))[0]["comments"] for n in range(12)] == list(map(said, range(12)))


def test_the_byline_of_one_who_answers_on_every_page_is_no_note():
    def said(n):
        return [remark(10 * n), remark(10 * n + 1) | {"author": "Mira Holt"}, remark(10 * n + 2)]

    def page(n):
        item = "<p class=author>{author}</p><p class=date>{date}</p><p>{text}</p>"
        return story(n, f"<section id=comments>{''.join(item.format(**each) for each in said(n))}</section>")

    extractor = webharvest.learn({f"https://site.example/p/{n}": page(n) for n in range(12)})
    assert extractor.extract(page(40))[0]["comments"] == said(40)
