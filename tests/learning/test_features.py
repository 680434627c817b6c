import pytest

from webharvest.demo import PaperSearch
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.learning.selectors import learn_features
from webharvest.learning.teaching import Features
from webharvest.rules import extract
from webharvest.rules.rule import RuleSet


def learned(record, fields, *pages):
    return RuleSet(tuple(learn_features(Features("things", record, fields), [Page("1", html) for html in pages])))


def column(rules, html, name="value"):
    return [row[name] for row in extract(rules, Page("2", html), raw=True)]


def items(*insides):
    return "<main>" + "".join(f'<div class="item"><h3>name</h3>{inside}</div>' for inside in insides) + "</main>"


def values(selector, taught, later):
    return column(learned("div.item", {"name": "h3", "value": selector}, items(*taught)), items(*later))


@pytest.mark.parametrize("results", [1, 45])
@pytest.mark.parametrize("generation", ["2010", "2016", "today"])
def test_one_page_of_a_search_teaches_all_its_pages(generation, results):
    search, sample = PaperSearch(45, generation), PaperSearch(results, generation)
    rules = learned(search.theme.record, search.theme.fields, sample.result_page("信息安全", 1))
    pages = (Page(str(number), search.result_page("信息安全", number)) for number in search.pages)
    given = [[row[name] for name in search.theme.fields] for page in pages for row in extract(rules, page, raw=True)]
    assert given == [[record[name] for name in search.theme.fields] for record in search.records()]


def test_the_rule_has_a_region_a_path_and_a_concept():
    (rule,) = learned("ul", {"value": "li.green"}, '<ul><li>a</li><li class="green"><b>Year:</b> 2011</li></ul>').rules
    (field,) = rule.fields
    assert (rule.region, field.path) == ("//ul", ".//li[has-class('green')]")
    assert field.concept.expression == r"^(?:Year:\s*)?(.*?)$"


def test_other_classes_and_attributes_do_not_hide_a_value():
    later = ['<p id="x" class="new note wide">b</p>', '<p class="note-id">c</p>']
    assert values("p.note", ['<p class="note">a</p>'], later) == ["b", None]


def test_a_missing_value_is_not_taken_from_further_on():
    more = "<a>more</a>"
    assert values("p.by a", [f'<p class="by"><a>Ida</a></p>{more}'], [f'<p class="by">nobody</p>{more}']) == [None]


@pytest.mark.parametrize("seen", [True, False], ids=["while learning", "only later"])
def test_a_tag_that_nests_in_itself_does_not_cut_the_value(seen):
    nested = '<span class="t">web<span class="hit">harvest</span>ing &amp; more</span>'
    assert values("span.t", [nested if seen else '<span class="t">a</span>'], [nested]) == ["webharvesting & more"]


def test_a_field_that_the_sample_lacks_is_read_later():
    assert values("p.note", [""], ['<p class="note">a</p>', ""]) == ["a", None]


@pytest.mark.parametrize(
    ("selector", "markup", "value"),
    [
        ("a::attr(href)", '<a href="/x?a=1&amp;b=2">x</a>', "/x?a=1&b=2"),
        ("img::attr(src)", '<img src="data:image/gif;base64,R0" data-src="/real.png">', "/real.png"),
        ("p::text", "<p>own <b>bold</b></p>", "own"),
        ("h3 + p", "<p>next</p><p>last</p>", "next"),
        ("b, i", "<i>either</i>", "either"),
        ("P.Note", '<p class="Note">capitals</p>', "capitals"),
        ("a.tag", '<a class="tag">x</a><a class="tag">y</a>', ["x", "y"]),
        ("p", "<p><b>Abstract:</b> words</p>", "words"),
        ("p", "<p>Rome: a history</p>", "Rome: a history"),
    ],
)
def test_selectors_read_as_in_parsel(selector, markup, value):
    assert values(selector, [markup], [markup]) == [value]


def test_a_field_may_be_the_records_own_attribute():
    html = '<a class="hit" href="/1">one</a><a class="hit" href="/2">two</a>'
    assert column(learned("a.hit", {"value": "a::attr(href)"}, html), html) == ["/1", "/2"]


@pytest.mark.parametrize("record", ["div.item", "body div.item"])
def test_a_sidebar_with_every_field_and_more_text_gives_no_rows(record):
    html = items("<p>a</p>") + items("<p>longer text</p>", "<p>and more</p>").replace("main>", "aside>")
    assert column(learned(record, {"value": "p"}, html), html) == ["a"]


def test_records_in_several_sections_all_count():
    html = "".join(f'<section id="{name}">{items(f"<p>{name}</p>")}</section>' for name in ("hats", "bags"))
    assert column(learned("div.item", {"value": "p"}, html), html) == ["hats", "bags"]


def test_an_advert_with_the_records_class_gives_no_row():
    html = items("<p>a</p>", "<em>广告</em><p>buy</p>", "<p>b</p>")
    assert column(learned("div.item", {"value": "p"}, html), html) == ["a", "b"]


def test_each_alternative_of_the_record_counts():
    html = '<header class="lead"><p>a</p></header>' + items("<p>b</p>")
    assert column(learned("div.item, .lead", {"value": "p"}, html), html) == ["a", "b"]


def test_features_that_match_nothing_give_no_rule():
    assert learned("ul.old", {"value": "li"}, items("<p>a</p>")).rules == ()


@pytest.mark.parametrize(
    "selector", ["", "p..x", "p[", "p:hover-over", "p::before", "svg|a", "a::attr(href), p", "//p"]
)
def test_a_bad_selector_is_named(selector):
    with pytest.raises(HarvestError, match=r"features of things, the field value, .* is not a usable CSS selector"):
        learned("div.item", {"value": selector})


def test_a_record_must_be_an_element():
    with pytest.raises(HarvestError, match="must select elements"):
        learned("a::attr(href)", {"value": "a"})
