import random

import pytest
import turbohtml

from webharvest.document.index import ShownText
from webharvest.document.page import Page
from webharvest.document.text import text_of
from webharvest.rows import FieldType
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract
from webharvest.rules.file import dumps, loads

TAGS = "a b i p div span h1 ul li dl dt dd pre form table><tr><td source wbr br center small section button".split()


def outline(element):
    return element.tag, [outline(child) for child in element]


def browsers_outline(element):
    children = [child for child in element.children if isinstance(child, turbohtml.Element)]
    rows = [
        row
        for child in children
        for row in (browsers_outline(child)[1] if child.tag == "tbody" else [browsers_outline(child)])
    ]
    return element.tag, rows


@pytest.mark.parametrize(("around", "lines", "is_shown"), [(0, 40, True), (0, 3, False), (80, 40, False)])
def test_a_fallback_for_readers_without_scripts_is_shown_if_it_is_the_page(around, lines, is_shown):
    html = f"<body><div id=app>{'<p>Drawn</p>' * around}</div><noscript>{'<p>Kettle</p>' * lines}</noscript>"
    assert ("Kettle" in text_of(Page("p", html).root)) == is_shown


def test_any_tag_soup_gives_the_tree_of_the_html_standard():
    chance = random.Random(7)
    for _ in range(500):
        html = "<!doctype html>" + "".join(
            f"<{'/' * (chance.random() < 0.3)}{chance.choice(TAGS)}>x" for _ in range(14)
        )
        assert outline(Page("p", html).root) == browsers_outline(turbohtml.parse(html).root), html


def test_a_page_without_a_body_tag_has_its_content_in_the_body():
    root = Page("p", "<title>Shop</title><header>Top</header><main>Kettle</main></body></html><p>After").root
    assert text_of(root.find("body")) == "Top\nKettle\n\nAfter"


def test_a_tbody_is_there_only_if_the_page_wrote_it():
    root = Page("p", "<table><tr><td>1</table><table><tbody><tr><td>2</table>").root
    assert [table[0].tag for table in root.iter("table")] == ["tr", "tbody"]


def test_rules_of_format_1_read_the_tree_and_the_text_that_they_were_written_for():
    old = loads(
        'format = 1\n[[rules]]\ntable = "t"\n[[rules.fields]]\nname = "n"\npath = "head/main/p"\nlead = "Name: "\n'
    )
    page = Page("p", "<title>Shop</title><main><p><i class=sr-only>Name: </i>Kettle</p></main>")
    assert [row["n"] for row in extract(old, page)] == ["Kettle"]
    assert loads(dumps(old)) == old


@pytest.mark.parametrize(
    ("markup", "seen"),
    [
        ("<i style='display:none'>007</i>28,607", "28,607"),
        ("<i class=sortkey>Lee</i>Ann Lee", "Ann Lee"),
        ("<ruby>海<rp>(</rp><rt>うみ</rt></ruby>の日", "海の日"),
        ("Manual<i class=visually-hidden> (opens a new tab)</i>", "Manual"),
        ("A <i class='hidden sm:inline'>big</i> pot", "A big pot"),
        ("Boils <i id=more hidden>fast</i>", "Boils fast"),
        ("Boils <i hidden>fast</i> <a>Read more</a>", "Boils fast"),
        ("<i role=tabpanel hidden>Steel</i>", "Steel"),
        ("<a>[email\u00a0protected]</a>", None),
    ],
)
def test_a_value_is_what_a_reader_sees(markup, seen):
    assert read(".//p", f"<p>{markup}</p>") == seen


def test_of_several_nodes_the_one_that_shows_is_read():
    badges = "<b class='badge in' hidden>In stock</b><b class='badge out'>Sold out</b>"
    assert read(".//b", badges) == "Sold out"
    assert read(".//b[has-class('in')]", badges) is None
    assert read(".//b", "<div hidden><b>A-100</b></div>") == "A-100"


def test_the_index_finds_a_text_across_an_unseen_part_and_that_part_too():
    text = ShownText([Page("p", "<p>12<i hidden>key</i>34</p>").root]).text
    assert text.split() == ["1234", "key"]


def test_a_hidden_variants_former_price_is_not_the_products():
    rules = RuleSet((Rule("t", (FieldRule(Concept("old", type=FieldType.MONEY), ".//s"),)),))
    shown, other = "<li><b class=price>$90</b></li>", "<li hidden><s>$100</s> <b class=price>$95</b></li>"
    assert not extract(rules, Page("p", f"<ul>{shown}{other}</ul>"))
    assert extract(rules, Page("p", f"<ul>{other}</ul>"))[0]["old"] == 100


def read(path, html):
    rows = extract(RuleSet((Rule("t", (FieldRule(Concept("v"), path),)),)), Page("p", html))
    return rows[0]["v"] if rows else None


def test_records_whose_end_tag_was_forgotten_stand_side_by_side_and_closed_ones_stay_nested():
    opened = "".join(f"<div class=hit><h3>{n}</h3>" for n in range(3))
    assert [text_of(hit) for hit in Page("p", f"<section>{opened}</section>").root.find(".//section")] == [
        "0",
        "1",
        "2",
    ]
    assert len(Page("p", f"<section>{opened}{'</div>' * 3}</section>").root.find(".//section")) == 1


def test_a_tracking_pixel_does_not_end_the_head():
    root = Page("p", "<head><noscript><img src=pixel></noscript><title>Shop</title></head><p>Kettle").root
    assert root.findtext("head/title") == "Shop"


def test_a_login_form_that_opens_inside_a_table_has_its_fields():
    root = Page("p", "<table><form><tr><td><input name=user><input type=password name=key></tr></form></table>").root
    assert root.xpath("//form//input/@name") == ["user", "key"]


def test_the_parts_of_a_streamed_page_take_the_places_of_their_fallbacks():
    page = Page(
        "streamed",
        """<main><h1>Kettle</h1><!--$?--><template id="B:0"></template><p>Loading</p><!--$--><p>More</p><!--/$-->
        <!--/$--><p>End</p></main>
        <div hidden id="S:0"><p>£19</p><table><tbody><template id="P:a"></template></tbody></table></div>
        <table hidden><tbody id="S:a"><tr><td>1 l</td></tr></tbody></table>
        <div hidden id="S:2"><template id="B:2"></template>In itself</div>""",
    )
    assert text_of(page.root.find(".//main")).split() == ["Kettle", "£19", "1", "l", "End"]


def test_no_tangle_of_streamed_parts_fails_or_loses_the_text_before_it():
    marks = ["<!--$?-->", "<!--/$-->", "</div>", "<p>x"]
    marks += [f'<template id="{kind}:{n}"></template>' for kind in "BP" for n in range(3)]
    marks += [f'<div hidden id="S:{n}">' for n in range(3)]
    for seed in range(500):
        tangle = "".join(random.Random(seed).choices(marks, k=16))
        assert text_of(Page("tangle", f"<p>Kettle</p>{tangle}").root).startswith("Kettle")
