"""Which pages give rows. Groups are mostly made by hand here, so that clustering's mistakes can be staged."""

import random

import pytest

from tests.support.layouts import framed, gift, listing, name_of, notice, post, price_of, product, words
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.learning.gates.learn import learn_gate
from webharvest.learning.gates.sightings import sightings
from webharvest.learning.groups import PageGroup, sample
from webharvest.learning.learned import Untaught
from webharvest.learning.learner import extend, learn, learn_saved
from webharvest.learning.teaching import Example, Features, Teaching
from webharvest.rules import extract
from webharvest.rules.rule import Concept, FieldRule, Rule
from webharvest.rules.xpath import evaluate

PRODUCTS = [product(n, related=n % 2) for n in range(12)]
SHELVES = [listing(n) for n in range(6)]
POSTS = [post(n) for n in range(6)]
NOTICES = [notice("About"), notice("Terms")]
GIFTS = [gift(n) for n in range(40, 44)]


def example(number, page=None, table="products"):
    return Example(page or f"p{number}", table, {"name": name_of(number), "price": price_of(number)})


TAUGHT = Teaching((example(1), example(2)))
TAUGHT_LIST = Teaching((example(10, "shelf1"), example(11, "shelf1")))


def groups(**templates):
    return [PageGroup(template, pages, len(pages)) for template, pages in templates.items()]


def read(learned, pages):
    return [(row["_page"], row["name"], row["price"]) for p in pages for row in extract(learned.rules, p, raw=True)]


def rows_of(pages, sold_out=False):
    numbers = {page.name: int(page.name.lstrip("pgift")) for page in pages}
    return [(name, name_of(n), None if sold_out else price_of(n)) for name, n in numbers.items()]


def test_saved_pages_give_rows_on_the_taught_template_alone():
    pages = {page.name: page for page in [*PRODUCTS, *SHELVES, *POSTS, *NOTICES]}
    learned = learn_saved([*pages, "unreadable"], pages.get, TAUGHT)
    assert read(learned, pages.values()) == rows_of(PRODUCTS)
    assert (learned.warnings, learned.untaught) == ((), ())
    assert learn_saved(reversed(pages), pages.get, TAUGHT) == learned


def test_the_gate_is_open_when_nothing_needs_shutting_out():
    assert learn(groups(a=PRODUCTS), TAUGHT).rules.rules[0].gate == "true()"


def test_the_gate_names_what_holds_the_record_and_admits_an_unseen_sold_out_product():
    learned = learn(groups(a=PRODUCTS, b=SHELVES, c=NOTICES), Teaching((Example("p1", "t", {"name": name_of(1)}),)))
    assert len(learned.rules.rules[0].gate) < 80
    assert [bool(extract(learned.rules, page)) for page in (product(90, sold_out=True), listing(90))] == [True, False]


@pytest.mark.parametrize("together", [True, False])
def test_sold_out_products_keep_their_rows_however_they_were_clustered(together):
    gone = [product(n, sold_out=True, related=True) for n in (20, 21, 22)]
    own = {"a": PRODUCTS + gone} if together else {"a": PRODUCTS, "gone": gone}
    learned = learn(groups(**own, b=SHELVES, c=POSTS, d=NOTICES), TAUGHT)
    assert read(learned, gone + NOTICES) == rows_of(gone, sold_out=True)


@pytest.mark.parametrize("seed", range(6))
def test_any_split_of_the_template_gives_the_same_rows(seed):
    rng, parts = random.Random(seed), {}
    for page in PRODUCTS:
        parts.setdefault(f"part{rng.randrange(6)}", []).append(page)
    learned = learn(groups(**parts, b=SHELVES, c=POSTS), TAUGHT)
    assert read(learned, PRODUCTS + SHELVES + POSTS) == rows_of(PRODUCTS)


def test_pages_that_clustering_merged_into_the_template_give_no_rows():
    def page(number, dated):
        title = f"<h1>Notes on {words(number, 3)}</h1>"
        byline = f'<time>2024-03-{number + 1:02}</time><a class="share">Share</a><form class="reply"><input></form>'
        kind, rest = ("entry", byline) if dated else ("static", "")
        return framed(f"n{number}", "Notes", f'<article class="{kind}">{title}{rest}</article>')

    pages = [page(n, dated=n < 10) for n in range(12)]
    teaching = Teaching((Example("n1", "notes", {"title": f"Notes on {words(1, 3)}", "date": "2024-03-02"}),))
    rules = learn(groups(merged=pages), teaching).rules
    assert [page.name for page in pages if extract(rules, page)] == [f"n{n}" for n in range(10)]


def test_an_index_merged_with_its_posts_gives_no_rows():
    def entry(n, kind):
        return f'<article class="{kind}"><h1>Notes {words(n, 3)}</h1><time>2024-03-{n + 1:02}</time></article>'

    posts = [framed(f"n{n}", "Notes", entry(n, "full")) for n in range(9)]
    index = framed("index", "Notes", f'<div class="feed">{"".join(entry(n, "teaser") for n in range(9))}</div>')
    teaching = Teaching((Example("n1", "notes", {"title": f"Notes {words(1, 3)}", "date": "2024-03-02"}),))
    rules = learn(groups(merged=[*posts, index]), teaching).rules
    assert [page for page in (*posts, index) if extract(rules, page)] == posts


def test_a_sister_template_with_the_same_fields_is_taken():
    bundles = [product(n, wrapper="bundle", reviews=True) for n in range(30, 34)]
    learned = learn(groups(a=PRODUCTS, sister=bundles, b=SHELVES, c=NOTICES), TAUGHT)
    assert read(learned, bundles + SHELVES + NOTICES) == rows_of(bundles)
    assert learned.rules.rules[0].templates == ("a", "sister")


def test_a_sister_in_other_markup_is_named_and_can_then_be_taught():
    site = groups(a=PRODUCTS, gifts=GIFTS, b=SHELVES, c=POSTS, d=NOTICES)
    learned = learn(site, TAUGHT)
    assert read(learned, GIFTS) == []
    assert learned.untaught == (Untaught("gifts", "gift40", "products"),)

    learned = learn(site, Teaching((*TAUGHT.examples, example(40, "gift40"))))
    assert read(learned, PRODUCTS + GIFTS + SHELVES + POSTS + NOTICES) == rows_of(PRODUCTS + GIFTS)
    assert learned.untaught == ()


def test_a_quick_view_of_the_same_records_is_neither_taken_nor_named():
    def quick_view(n):
        summary = f'<div class="summary"><h1>{name_of(n)}</h1><p class="price">{price_of(n)}</p></div>'
        return Page(f"quick{n}", f'<body class="popup"><section class="modal"><span class="pane">{summary}</span>')

    views = [quick_view(n) for n in range(12)]
    learned = learn(groups(a=PRODUCTS, quick=views), TAUGHT)
    assert (read(learned, views), learned.untaught) == ([], ())


def test_a_list_is_read_on_its_sisters_but_not_from_a_strip_of_related_items():
    results, last = [listing(n, wrapper="results") for n in (7, 8)], listing(9, size=1)
    learned = learn(groups(a=PRODUCTS, b=SHELVES, search=results, last=[last]), TAUGHT_LIST)
    assert [len(read(learned, pages)) for pages in (SHELVES, results, [last], PRODUCTS)] == [36, 12, 1, 0]


def test_two_tables_keep_to_their_own_templates():
    titles = Example("post1", "posts", {"title": f"Notes on {words(1, 3)}"})
    names = Example("p1", "products", {"name": name_of(1)})
    rules = learn(groups(a=PRODUCTS, b=POSTS, c=SHELVES), Teaching((titles, names))).rules
    tables = [[row["_table"] for row in extract(rules, page)] for page in (product(50), post(50), listing(50))]
    assert tables == [["products"], ["posts"], []]


def test_one_table_is_taught_on_a_list_and_on_a_detail_page():
    learned = learn(groups(a=PRODUCTS, b=SHELVES), Teaching(TAUGHT.examples + TAUGHT_LIST.examples))
    assert read(learned, PRODUCTS) == rows_of(PRODUCTS)
    assert len(read(learned, SHELVES)) == 36


def test_an_example_whose_page_is_missing_is_an_error():
    with pytest.raises(HarvestError, match="example page p1 "):
        learn(groups(b=SHELVES), TAUGHT)


def test_a_crawl_admits_or_shuts_out_each_template_that_it_meets():
    bundles = [product(n, wrapper="bundle") for n in range(30, 34)]
    met = {"a": PRODUCTS}
    learned = learn(groups(**met), TAUGHT)
    for template, pages in {"b": SHELVES, "c": NOTICES, "sister": bundles, "d": POSTS, "gifts": GIFTS}.items():
        met[template] = pages
        learned = extend(learned.rules, groups(**met), {template}, TAUGHT)
        seen = [page for pages in met.values() for page in pages]
        assert read(learned, seen) == rows_of(PRODUCTS + met.get("sister", []))
    assert learned.untaught == (Untaught("gifts", "gift40", "products"),)


def test_features_that_match_only_a_later_template_give_their_rule_then():
    teaching = Teaching(features=(Features("products", "section.shelf li.card", {"name": "h3", "price": ".price"}),))
    learned = learn(groups(c=POSTS), teaching)
    assert learned.rules.rules == ()
    learned = extend(learned.rules, groups(c=POSTS, b=SHELVES), {"b"}, teaching)
    learned = extend(learned.rules, groups(c=POSTS, b=SHELVES, more=[listing(9)]), {"more"}, teaching)
    assert [rule.templates for rule in learned.rules.rules] == [("b", "more")]
    assert len(read(learned, SHELVES)) == 36


def test_an_untaught_crawl_discovers_later_templates_and_leaves_earlier_rows_alone():
    before = learn(groups(a=PRODUCTS), Teaching()).rules
    after = extend(before, groups(a=PRODUCTS, c=POSTS), {"c"}, Teaching()).rules
    assert [extract(after, page) for page in PRODUCTS] == [extract(before, page) for page in PRODUCTS]
    tables = [[row["_table"] for row in extract(after, page)] for page in (product(1), post(1))]
    assert len(tables[0]) == len(tables[1]) == 1
    assert tables[0] != tables[1]


@pytest.mark.parametrize("seed", range(40))
def test_a_gate_is_true_on_every_right_page_and_false_on_every_wrong_one_that_it_does_not_report(seed):
    rng = random.Random(seed)
    names = ["a", "b", "it's", 'say"so', "x]or[y", "名", "item-7"]

    def tree(depth):
        tag, name = rng.choice(["div", "section", "o:p"]), rng.choice(names).replace('"', "&quot;")
        inside = "".join(tree(depth - 1) for _ in range(rng.randrange(3))) if depth else ""
        return f'<{tag} {rng.choice(["class", "id"])}="{name}">{inside}<h1>x</h1></{tag}>'

    rule = Rule("t", (FieldRule(Concept("title"), ".//h1"),))
    right, wrong = (sightings(rule, [Page("", tree(2)) for _ in range(rng.randint(1, 5))]) for _ in range(2))
    gate = learn_gate(right, wrong)
    assert all(evaluate(gate.xpath, sighting.page.root) for sighting in right)
    assert [sighting for sighting in wrong if evaluate(gate.xpath, sighting.page.root)] == gate.leaks


@pytest.mark.parametrize("tabs", [("/history", "/files/all", "/source"), ("?tab=notes", "?tab=changes")])
def test_a_sample_has_mostly_records_and_each_kind_of_tab_beside_its_record(tabs):
    names = [f"https://site.example/note-{n}{ending}" for n in range(200) for ending in ("", *tabs)]
    chosen = sample(names)
    assert sum(name.endswith(tabs) for name in chosen) == len(chosen) / 3
    assert all(any(name + tab in chosen for name in chosen) for tab in tabs)
    assert sample(reversed(names)) == chosen


def test_a_sample_has_every_example_and_does_not_depend_on_order():
    names = [f"page{n}" for n in range(500)]
    chosen = sample(names, {"page7"}, size=10)
    assert len(chosen) == 11
    assert "page7" in chosen
    assert sample(reversed(names), {"page7"}, size=10) == chosen
