import random
from datetime import date
from decimal import Decimal
from itertools import chain, permutations

import pytest
import sqlalchemy as sa

from tests.support.stores import ORIGIN, Site, child, detail, entry, table, with_children
from webharvest.errors import HarvestError
from webharvest.store.database import Database

GOODS = with_children(table("goods", name="text"), variants={"size": "text", "sku": "text", "price": "money"})
THREADS = with_children(table("threads", title="text"), messages={"author": "text", "text": "text"})


@pytest.fixture
def shop():
    with Database("sqlite://") as database:
        yield Site(database)


def kettle(*variants, page="/kettle", **more):
    children = [child(size=size, sku=sku, price=price) for size, sku, price in variants]
    return detail(page, of=GOODS, name="Kettle", variants=children, **more)


def thread(*messages, page="/topic/7"):
    children = [each if isinstance(each, dict) else child(author=each[0], text=each[1:]) for each in messages]
    return detail(page, of=THREADS, title="Tea", messages=children)


def texts(site, **choice):
    [row] = site.rows(**choice)
    return [each["author"] + each["text"] for each in row["messages"]]


def assert_gathered(database, pages, wanted):
    """In every order, and again in its reverse."""
    for number, order in enumerate(permutations(pages)):
        site = Site(database, str(number))
        for run in (order, order[::-1]):
            site.crawl()
            for page in run:
                site.write(page)
            site.finish()
            assert texts(site, gone=True) == wanted
        assert site.changes() == []


def test_children_have_a_typed_table_and_come_back_nested(site):
    site.crawl(kettle(("1 l", "K-1", 19.9), ("2 l", None, None)), kettle(page="/other"))

    assert site.sql("select _parent, _position, size from goods_variants where price < 20") == [(1, 0, "1 l")]
    variants = [{"size": "1 l", "sku": "K-1", "price": Decimal("19.9")}, {"size": "2 l", "sku": None, "price": None}]
    assert site.values("variants") == [(variants,), ([],)]
    with site.database.read() as connection:
        [row] = site.store.on_pages(connection, [f"{ORIGIN}/kettle"])[f"{ORIGIN}/kettle"]
    assert (row["variants"], row.table) == (variants, GOODS)


def test_children_keep_their_rows_beside_a_new_sibling_and_have_a_history(site):
    site.crawl(kettle(("1 l", "K-1", 10), ("2 l", "K-2", 20), ("3 l", None, 30)))
    site.crawl(kettle(("½ l", "K-0", 10), ("1.0 l", "K-1", 10), ("3 l", None, 25)))
    site.crawl(kettle(("½ l", "K-0", 10), ("1.0 l", "K-1", 10), ("2 l", "K-2", 20), ("3 l", None, 25)))

    assert site.sql("select _id from goods_variants order by _position") == [(4,), (1,), (2,), (3,)]
    assert [(id_, field, bool(new)) for id_, field, _, new in site.changes()] == [
        (1, "size", True),
        (2, "_gone", True),
        (3, "price", True),
        (2, "_gone", False),
    ]


def test_a_child_keeps_the_value_of_a_column_that_its_rule_no_longer_reads(shop):
    for price, reads in ((5, None), (None, frozenset({"size", "sku"}))):
        row = kettle(("1 l", "K-1", price))
        row["variants"][0].reads = reads
        shop.crawl()
        shop.write(row)
        shop.finish()
    assert [each["price"] for each in shop.rows()[0]["variants"]] == [5]


def test_a_variant_in_another_size_is_another(shop):
    shop.crawl(kettle(("1 l", None, 10)))
    shop.crawl(kettle(("2 l", None, 10)))
    assert shop.sql("select size, _gone is null from goods_variants order by _id") == [("1 l", 0), ("2 l", 1)]


@pytest.mark.parametrize(("old", "new"), [("It boils very fast.", "[deleted]"), ("烧水很快，值得推荐", "已删除")])
def test_an_edited_message_keeps_its_row(shop, old, new):
    shop.crawl(thread("A+1", f"B{old}", "A+1"))
    shop.crawl(thread("CFirst!", "A+1", f"B{new}", "A+1"))
    assert shop.changes() == [(2, "text", old, new)]
    assert texts(shop) == ["CFirst!", "A+1", f"B{new}", "A+1"]


def paged(*messages, size=3, pager="?page="):
    starts = range(0, len(messages), size)
    pages = [thread(*messages[at : at + size], page=f"/topic/7{pager}{at // size + 1}") for at in starts]
    for page in pages:
        page.is_partial = True
    return pages


def test_a_new_message_is_no_edit_of_its_writers_last_that_has_moved_on(shop):
    old, new = "BIt boils very fast.", "BMine came with a dent."
    shop.crawl(*paged("A1", "C2", old, "A3"), complete=True)
    shop.crawl(*paged(new, "A1", "C2", old, "A3"), complete=True)
    assert (texts(shop), shop.changes()) == ([new, "A1", "C2", old, "A3"], [])


@pytest.mark.parametrize("step", [1, -1])
def test_a_message_on_a_later_page_keeps_its_row_when_it_is_edited(shop, step):
    def read(*messages):
        shop.crawl()
        for page in [*paged(*messages[::-1], pager="?sort=new&page="), *paged(*messages)][::step]:
            shop.write(page)
        shop.finish()

    read("A1", "C2", "A3", "C4", "BIt boils very fast.", "A5")
    read("A1", "C2", "A3", "C4", "BIt boils really fast.", "A5")
    assert [change[1:] for change in shop.changes()] == [("text", "It boils very fast.", "It boils really fast.")]


def test_a_message_that_is_wholly_rewritten_keeps_its_row_once_all_pages_are_read(shop):
    old, new = "It boils very fast.", "Mine came with a dent."
    for text in (old, new):
        shop.crawl(*paged("A1", "C2", "A3", "C4", f"B{text}", "A5"), complete=True)
    assert [change[1:] for change in shop.changes()] == [("text", old, new)]


def test_a_message_that_slides_to_the_next_page_in_mid_crawl_counts_once(shop):
    messages = ["A1", "C2", "BIt boils very fast.", "A3"]
    shop.crawl(paged(*messages)[0], paged("DNew", *messages)[1], complete=True)
    assert texts(shop) == messages


def test_what_a_killed_run_has_read_is_stored_by_the_next(site):
    site.crawl(*paged("A1", "C2", "A3", "C4"))
    site.crawl(*paged("A1", "C2", "A3", "C4")[:1])
    site.finish(failed=[f"{ORIGIN}/topic/7?page=2"])
    assert (texts(site), site.sql("select page from webharvest_broods")) == (["A1", "C2", "A3", "C4"], [])


def test_children_that_wait_for_other_pages_keep_their_types(site):
    shape = with_children(table("goods", name="text"), offers={"price": "money", "day": "date", "tags": ["text"]})
    offers = [child(price=price, day=date(2024, 2, 29), tags=["new", "二手"]) for price in (1.5, 20)]
    pages = (detail(f"/kettle?page={n}", of=shape, name="Kettle", offers=[each]) for n, each in enumerate(offers, 1))
    site.crawl(*pages, complete=True)
    assert [{name: each[name] for name in offers[0]} for each in site.rows()[0]["offers"]] == offers


def test_a_deleted_twin_comes_back_by_its_id(shop):
    def page(*ids):
        row = thread("A1", *["C+"] * len(ids))
        for each, id_ in zip(row["messages"], ["first", *ids], strict=True):
            each.traits = id_
        return row

    for ids in ("xy", "y", "xy"):
        shop.crawl(page(*ids), complete=True)
    assert shop.sql("select _id, _gone from threads_messages order by _position") == [(1, None), (2, None), (3, None)]


def test_a_new_twin_with_its_own_id_does_not_stand_for_one_on_a_page_that_failed(shop):
    def read(*messages):
        children = [child(author=each[0], text=each[1:]) for each in messages]
        for number, each in enumerate(children):
            each.traits = f"n{number}"
        return paged(*children)

    shop.crawl(*read("A1", "B+1", "A2", "C3", "A4"), complete=True)
    shop.crawl(read("A1", "B+1", "A2", "C3", "A4", "B+1")[1])
    shop.settle()
    assert texts(shop) == ["A1", "B+1", "A2", "C3", "A4", "B+1"]


def liked(end, **likes):
    of = with_children(table("threads", title="text"), messages={"text": "text", "likes": "integer"})
    row = detail(f"/topic/7{end}", of=of, title="Tea", messages=[child(text=k, likes=n) for k, n in likes.items()])
    row.is_partial = True
    return row


THANKS = "select likes from threads_messages where text = 'thanks' order by likes"


@pytest.mark.parametrize("permalinks", [0, 1])
@pytest.mark.parametrize("first", [{"a": 0, "thanks": 9}, {"a": 0, "c": 0, "thanks": 9}])
def test_a_new_twin_does_not_write_over_one_on_a_page_that_failed(shop, first, permalinks):
    shop.crawl(liked("?page=1", **first), liked("?page=2", d=0, thanks=5), liked("?page=3", b=0), complete=True)
    shop.crawl(*[liked("?post=1", **first)] * permalinks, liked("?page=3", b=0, thanks=0))
    shop.settle()
    assert shop.sql(THANKS) == [(0,), (5,), (9,)]


def test_a_short_message_with_no_twin_keeps_its_row_when_it_moves_and_is_liked(shop):
    shop.crawl(liked("?page=1", a=0, b=0), liked("?page=2", thanks=0), complete=True)
    shop.crawl(liked("?page=1", b=0, thanks=1))
    shop.settle()
    assert shop.sql(THANKS) == [(1,)]


def test_a_twin_on_a_page_that_only_a_permalink_shows_is_kept(shop):
    shop.crawl(liked("", a=0, thanks=9, b=0), liked("?post=4", c=0, thanks=0, d=0))
    shop.settle()
    assert shop.sql(THANKS) == [(0,), (9,)]


def test_a_reply_knows_what_it_answers(site):
    question, other = child(author="A", text="Why?"), child(author="C", text="Hello")
    site.crawl(thread(question, child(0, author="B", text="Because.")))
    site.crawl(thread(other, question, child(1, author="B", text="Because.")))

    assert site.sql("select _id, _reply_to from threads_messages order by _position") == [(3, None), (1, None), (2, 1)]
    assert [each.reply_to for each in site.rows()[0]["messages"]] == [None, None, 1]


def test_children_go_and_come_back_with_their_parent(site):
    site.crawl(kettle(("1 l", "K-1", 10)))
    site.crawl(complete=True)
    assert site.sql("select count(*) from goods_variants where _gone is null") == [(0,)]
    site.crawl(kettle(("1 l", "K-1", 10)))
    assert site.sql("select _id from goods_variants where _gone is null") == [(1,)]


def test_the_pages_of_a_thread_are_gathered_in_order_however_they_come(shop):
    pages = [
        thread("AOne", "BThanks!"),
        thread("AOne", "CThree", "BThanks!", page="/topic/7?page=2"),
        thread("AOne", "DLast", page="/topic/7?page=10"),
        thread("AOne", "CThree", page="/topic/7?post=3"),
    ]
    assert_gathered(shop.database, pages, ["AOne", "BThanks!", "CThree", "BThanks!", "DLast"])


@pytest.mark.parametrize("step", [1, -1])
def test_two_pages_may_have_like_messages_in_one_position(shop, step):
    pages = [thread("AOne", "BThanks!"), thread("CThree", "BThanks!", page="/topic/7?page=2")]
    for run in (pages[::step], pages[::-step]):
        shop.crawl()
        for page in run:
            shop.write(page)
        shop.finish()
        assert texts(shop, gone=True) == ["AOne", "BThanks!", "CThree", "BThanks!"]


@pytest.mark.parametrize(
    ("pages", "wanted"),
    [
        (["A1 B2", "C+ D3", "C+ E4"], "A1 B2 C+ D3 C+ E4"),
        (["A1 B2", "C+ D3", "C+"], "A1 B2 C+ D3 C+"),
        (["C+ B2", "C+ D3", "C+ E4"], "C+ B2 D3 E4"),
        (["A1 B2", "C+ D3", "C+ D3"], "A1 B2 C+ D3"),
        (["A1 B2", "C+", "C+"], "A1 B2 C+"),
        (["A1 B2", "C+ D3", "C+", "C+"], "A1 B2 C+ D3 C+"),
        (["C+ B2", "C+ D3", "E4"], "C+ B2 C+ D3 E4"),
        (["A1 B2", "C+ D3", "C+ E4", "C+ F5"], "A1 B2 C+ D3 C+ E4 C+ F5"),
        (["A1 B2", "C+ C+ D3", "C+ C+"], "A1 B2 C+ C+ D3 C+ C+"),
        (["P0 C+ A1", "P0 C+ B2", "P0 D3"], "P0 C+ A1 C+ B2 D3"),
        (["P0 A1", "P0 B2", "P0 B2"], "P0 A1 B2"),
        (["A1 B2", "C3 D4", "C3 D4 E5"], "A1 B2 C3 D4 E5"),
        (["A1 B2", "C+ D+ E5", "C+ D+ F6"], "A1 B2 C+ D+ E5 C+ D+ F6"),
        (["A1 B2 C3", "B2 C3 D4"], "A1 B2 C3 D4"),
    ],
)
def test_like_messages_on_several_pages_are_twins_unless_pinned_or_on_a_copy(shop, pages, wanted):
    pages = [thread(*page.split(), page=f"/topic/7?page={n}") for n, page in enumerate(pages, 1)]
    assert_gathered(shop.database, pages, wanted.split())


@pytest.mark.parametrize(
    ("pages", "wanted"),
    [
        ({"?page=1": "A1 C+ B2", "": "D3 C+"}, "A1 C+ B2 D3 C+"),
        ({"?page=1": "A1 B2 C3", "": "N0 A1 B2"}, "N0 A1 B2 C3"),
        ({"": "A1 C+", "?page=1": "B2 C+", "?page=2": "D3"}, "A1 C+ B2 C+ D3"),
        ({"": "A1 C+", "?order=asc&page=2": "B2 C+"}, "A1 C+ B2 C+"),
        ({"": "A1 C+", "?page=2": "B2 C+", "?sort=new": "C+ B2", "?sort=new&page=2": "C+ A1"}, "A1 C+ B2 C+"),
        ({"": "A1 B2", "?page=2": "C3 D4", "?only=good": "D4 B2"}, "A1 B2 C3 D4"),
    ],
)
def test_pages_are_gathered_by_the_pager_that_they_share(shop, pages, wanted):
    pages = [thread(*page.split(), page=f"/topic/7{end}") for end, page in pages.items()]
    assert_gathered(shop.database, pages, wanted.split())


@pytest.mark.parametrize("seed", range(20))
def test_no_message_is_lost_among_many_like_ones(shop, seed):
    chance = random.Random(seed)
    pages = [[chance.choice(["C+", "C+", f"A{n}/{m}"]) for m in range(3)] + [f"B{n}"] for n in range(3)]
    pages.insert(chance.randrange(4), ["D1", "D2", "D3", "D4"])
    pinned = chance.sample(["P0", "Q0"], chance.randrange(3))
    shown = [thread(*pinned, *page, page=f"/topic/7?page={n}") for n, page in enumerate(pages, 1)]
    for _ in range(2):
        shop.crawl()
        for page in chance.sample(shown, len(shown)):
            shop.write(page)
        shop.finish()
        assert texts(shop, gone=True) == [*pinned, *chain(*pages)]


def test_a_message_that_its_records_page_repeats_keeps_its_twin_on_a_subpage(shop):
    more = [thread("A1", "C+", "B2", page="/topic/7/all"), thread("C+", "D3", page="/topic/7/all?page=2")]
    for page in more:
        page.subpage, page.address = "all", f"{ORIGIN}/topic/7"
    assert_gathered(shop.database, [thread("A1", "C+"), *more], ["A1", "C+", "B2", "C+", "D3"])


@pytest.mark.parametrize("reviews", [["A1", "C+", "B2"], ["A1", "C+", "C+"], ["C+", "A1", "B2"]])
def test_a_subpage_in_another_order_doubles_no_short_review(shop, reviews):
    for number, order in enumerate(permutations([*reviews, "D3"])):
        site, more = Site(shop.database, str(number)), thread(*order, page="/topic/7/all")
        more.subpage, more.address = "all", f"{ORIGIN}/topic/7"
        for end in (site.finish, site.settle, site.finish):
            site.crawl(thread(*reviews), more)
            end()
            assert texts(site, gone=True) == [*reviews, "D3"]


def test_a_reply_stays_with_the_twin_on_its_page(site):
    later = (
        thread("C+", child(0, author=who, text="Why?"), page=f"/topic/7?page={n}") for n, who in ((2, "D"), (3, "E"))
    )
    site.crawl(thread("A1"), *later, complete=True)
    assert [each.reply_to for each in site.rows()[0]["messages"]] == [None, None, 1, None, 3]


@pytest.mark.parametrize(
    ("first", "second"), [("/t/tea-time/17", "/t/tea-time/17?page=2"), ("/tea-time/", "/tea-time/2/")]
)
def test_a_number_in_a_path_may_be_a_threads_or_a_pages(shop, first, second):
    shop.crawl(thread("CThree", page=second), thread("AOne", "BTwo", page=first), complete=True)
    assert texts(shop) == ["AOne", "BTwo", "CThree"]


def test_a_renamed_thread_keeps_the_later_pages_that_have_its_old_title(shop):
    for title in ("Tea", "Brewing"):
        first = thread("AOne")
        first["title"] = title
        shop.crawl()
        shop.write(first)
        shop.write(thread("BTwo", page="/topic/7?page=2"))
        shop.finish()
    assert texts(shop) == ["AOne", "BTwo"]


def test_a_thread_that_answers_under_two_forums_is_one(shop):
    topics = with_children(table("threads", title="text", author="text"), messages={"author": "text", "text": "text"})
    pages = [
        detail(f"/{forum}/tea-7/{end}", of=topics, title="Tea", author=who, messages=[child(author=who, text=text)])
        for forum in ("chat", "help")
        for end, who, text in (("", "A", "One"), ("?page=2", "B", "Two"))
    ]
    for run in (pages[:2], pages):
        shop.crawl()
        for page in run:
            shop.write(page)
        shop.finish()
        assert texts(shop) == ["AOne", "BTwo"]


def test_a_thread_is_not_cut_short_by_a_page_that_was_not_read(site):
    site.crawl(thread("A3", "A2"), thread("A1", page="/topic/7?page=2"), complete=True)
    site.crawl(thread("A4", "A3"))
    site.settle()
    assert sorted(texts(site)) == ["A1", "A2", "A3", "A4"]

    site.crawl(thread("A4", "A3"), thread("A2", page="/topic/7?page=2"), complete=True)
    assert texts(site) == ["A4", "A3", "A2"]
    assert site.sql("select _position from threads_messages where _gone is null order by _id") == [(1,), (2,), (0,)]


def test_a_thread_keeps_its_order_while_only_a_permalink_shows_one_of_its_pages(shop):
    pages = [thread(*page.split(), page=f"/topic/7?page={n}") for n, page in enumerate(["P0 A1", "P0 B2", "P0 C3"], 1)]
    shop.crawl(*pages, complete=True)
    shop.crawl(thread("P0", "B2", page="/topic/7?post=2"), pages[2])
    shop.settle()
    assert texts(shop) == ["P0", "A1", "B2", "C3"]


def test_the_children_of_one_page_follow_its_new_order_though_more_pages_might_come(shop):
    for messages in (["A1", "B2"], ["B2", "A1"]):
        page = thread(*messages)
        page.is_partial = True
        shop.crawl(page, complete=True)
        assert texts(shop) == messages


def test_neither_a_list_nor_an_old_revision_replaces_the_children_of_a_records_page(shop):
    teaser = entry("/all", of=THREADS, address="/topic/7", title="Tea", messages=[child(author="A", text="…")])
    shop.crawl(thread("AOne", "BTwo"), teaser, thread("ADraft", page="/topic/7?rev=1"))
    assert texts(shop, gone=True) == ["AOne", "BTwo"]


def test_children_go_on_after_their_parents_page_has_moved(site):
    site.crawl(kettle(("1 l", "K-1", 10), ("2 l", "K-2", 20)))
    site.crawl(kettle(("1 l", "K-1", 9), ("3 l", "K-3", 30), page="/p/7"))
    site.settle({"/kettle": "/p/7"})
    site.finish()

    live = site.sql("select _parent, sku, _id < 3 from goods_variants where _gone is null order by _position")
    assert live == [(1, "K-1", True), (1, "K-3", False)]
    assert [change[:2] for change in site.changes()] == [(1, "price"), (2, "_gone")]


def test_children_may_have_children(shop):
    reviews = with_children(table("goods_reviews", day="date"), photos={"title": "text"})
    goods = with_children(table("goods", name="text"), reviews=reviews)
    rows = [child(day=date(2024, 3, n), photos=[child(title=f"Photo {n}")]) for n in (1, 2)]
    shop.crawl(detail("/kettle", of=goods, name="Kettle", reviews=rows))
    assert shop.values("reviews") == [(rows,)]

    shop.crawl(detail("/kettle", of=goods, name="Kettle", reviews=rows[1:]))
    assert shop.sql("select title from goods_reviews_photos where _gone is null") == [("Photo 2",)]


def test_a_flat_table_may_gain_children(shop):
    shop.crawl(detail("/kettle", of=table("goods", name="text"), name="Kettle"))
    shop.crawl(kettle(("1 l", "K-1", 10)))
    assert [len(variants) for (variants,) in shop.values("variants")] == [1]


def test_children_may_not_take_the_name_of_another_table(shop):
    shop.crawl(detail("/x", of=table("goods_variants", name="text"), name="X"))
    with pytest.raises(HarvestError, match="both named goods_variants"):
        shop.crawl(kettle(("1 l", "K-1", 10)))


def test_a_page_of_a_long_thread_reads_no_more_rows_than_one_of_a_short_thread(shop, monkeypatch):
    pages = [thread(*(f"A{n}/{m}" for m in range(5)), page=f"/topic/7?page={n}") for n in range(1, 41)]
    shop.crawl(*pages, complete=True)
    read = []
    monkeypatch.setattr(sa.CursorResult, "all", lambda self, all_=sa.CursorResult.all: _noted(read, all_(self)))
    shop.crawl(pages[20])
    assert max(read) <= 5


def _noted(counts, rows):
    counts.append(len(rows))
    return rows


@pytest.mark.parametrize("seed", range(3))
def test_a_changing_thread_is_followed_message_for_message(shop, seed):
    """Messages come at either end, go, and slide between pages, which arrive in any order."""
    chance, messages, ids = random.Random(seed), [], {}
    for day in range(5):
        messages = [each for each in messages if chance.random() < 0.85]
        for number in range(6):
            messages.insert(chance.choice([0, len(messages)]), f"{chance.choice('ABC')}{day}/{number}")
        pages = [
            thread(*messages[at : at + 4], page=f"/topic/7?page={at // 4 + 1}") for at in range(0, len(messages), 4)
        ]
        shop.crawl()
        for page in chance.sample(pages, len(pages)):
            shop.write(page)
        shop.finish()

        assert texts(shop) == messages
        for id_, text in shop.sql("select _id, text from threads_messages"):
            assert ids.setdefault(text, id_) == id_
