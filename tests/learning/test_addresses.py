from webharvest.document.page import Page
from webharvest.learning.addresses import with_addresses
from webharvest.rules import extract
from webharvest.rules.rule import Concept, FieldRule, Rule, RuleSet

ORIGIN = "https://site.example"
DETAIL = Rule("posts", (FieldRule(Concept("title"), ".//h1"),))
LIST = Rule("posts", (FieldRule(Concept("title"), ".//b"), FieldRule(Concept("note"), ".//i")), region="//li")


def addresses(rule, *documents):
    pages = [Page(f"{ORIGIN}/page/{n}", html, f"{ORIGIN}/page/{n}") for n, html in enumerate(documents)]
    rules = with_addresses(RuleSet((rule,)), pages)
    return [row.address and row.address.removeprefix(ORIGIN) for page in pages for row in extract(rules, page)]


def post(title, canonical):
    return f'<head><link rel="canonical" href="{canonical}"></head><h1>{title}</h1>'


def listing(entry, numbers):
    return "<ul>" + "".join(f"<li>{entry.format(n=n)}</li>" for n in numbers) + "</ul>"


def test_a_detail_page_lives_at_its_canonical_url():
    assert addresses(DETAIL, post("A", "/a"), post("A", "/a"), post("B", "/b")) == ["/a", "/a", "/b"]


def test_a_canonical_link_is_found_after_a_head_that_ended_early():
    assert addresses(DETAIL, "<p>stray</p>" + post("A", "/a")) == ["/a"]


def test_a_canonical_url_that_all_records_share_is_not_used():
    assert addresses(DETAIL, post("A", "/"), post("B", "/"), post("C", "/")) == [None] * 3


def test_an_entry_lives_where_its_title_leads():
    entry = (
        '<a href="/by/{n}"><i>A{n}</i></a><h2><a href="/post/{n}"><b>Title {n}</b></a></h2><a href="/buy/{n}">Buy</a>'
    )
    assert addresses(LIST, listing(entry, range(3))) == ["/post/0", "/post/1", "/post/2"]


def test_an_entry_may_lie_inside_its_link():
    html = "".join(f'<a href="/post/{n}"><div><b>Title {n}</b></div></a>' for n in range(2))
    assert addresses(Rule("posts", LIST.fields, region="//div"), html) == ["/post/0", "/post/1"]


def test_the_link_may_stand_in_a_records_second_row():
    rule = Rule("posts", (FieldRule(Concept("title"), "following-sibling::dd[1]//b"),), region="//dt")
    html = "".join(f'<dt>{n}.</dt><dd><a href="/post/{n}"><b>Title {n}</b></a></dd>' for n in range(2))
    assert addresses(rule, f"<dl>{html}</dl>") == ["/post/0", "/post/1"]


def test_a_link_holds_when_two_lists_give_a_record_different_prices():
    pages = (listing(f'<a href="/p/{{n}}"><b>Product {{n}}</b></a><i>${price}</i>', range(2)) for price in (1, 2))
    assert addresses(LIST, *pages) == ["/p/0", "/p/1"] * 2


def test_a_link_that_records_share_is_not_their_own():
    assert addresses(LIST, listing('<b>Quote {n}</b><a href="/author"><i>Wilde</i></a>', range(4))) == [None] * 4


def test_a_link_that_shows_no_value_needs_many_records_to_be_believed():
    entry = '<b>Title {n}</b><a href="/{n}">more</a>'
    assert addresses(LIST, listing(entry, range(5))) == [None] * 5
    assert addresses(LIST, listing(entry, range(25))) == [f"/{n}" for n in range(25)]


def test_a_link_that_depends_on_the_list_is_not_used():
    pages = (listing(f'<a href="/{shelf}-{{n}}"><b>Product {{n}}</b></a>', range(4)) for shelf in ("new", "cheap"))
    assert addresses(LIST, *pages) == [None] * 8


def test_a_link_may_lead_through_the_category_of_its_list():
    pages = (listing(f'<a href="/{shelf}/{{n}}"><b>Product {{n}}</b></a>', range(4)) for shelf in ("new", "cheap"))
    assert addresses(LIST, *pages) == [f"/{shelf}/{n}" for shelf in ("new", "cheap") for n in range(4)]
