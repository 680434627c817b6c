import json
import random
from dataclasses import replace

import pytest

from tests.support.teaching import teach
from webharvest.document.page import Page
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.annotators.prose import bodies
from webharvest.learning.annotators.template import Template
from webharvest.learning.examples.diagnosis import ExampleNotFound
from webharvest.learning.examples.passages import Letters
from webharvest.learning.fields.bodies import is_body, learn_body, quotes
from webharvest.learning.fields.boilerplate import Body, exclusions
from webharvest.rules.apply import read_field


def prose(seed, count=3):
    generator = random.Random(seed)
    words = "river stone market winter lantern harbour engine letter orchard signal copper meadow".split()
    return [" ".join(generator.choices(words, k=25)).capitalize() + "." for _ in range(count)]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def region(content):
    return Region.of(Page("p", f"<body><nav><a href=/>Home</a></nav><main>{content}</main><footer>Imprint</footer>"))


def abridged(texts):
    return f"{texts[0][:50]} … {texts[-1][-50:]}"


def taught_by_first(layout, typed=abridged):
    """Teaches by one page, and gives a function that reads any other."""
    regions = [region(layout(prose(seed))) for seed in range(4)]
    rule = learn_body([Annotation.of(regions[0], "body", typed(prose(0)))], regions[1:])

    def read(content):
        other = region(content)
        return read_field(rule, other.element, other.page)

    return read


LAYOUTS = {
    "plain": lambda t: f"<h1>{t[1][:20]}</h1><div class=text>{paragraphs(t)}</div>",
    "teaser with the same start": lambda t: f"<p class=teaser>{t[0]}</p><div class=text>{paragraphs(t)}</div>",
    "title and byline inside": lambda t: f"<h1>{t[1][:20]}</h1><p class=by>{t[2][9:30]}</p>{paragraphs(t)}",
    "line breaks": lambda t: f"<table><tr><td>Menu</td><td>{'<br><br>'.join(t)}</td></tr></table>",
    "chunks": lambda t: "".join(f"<div class=chunk><p>{p}</p></div><div class=ad>Buy {p[:9]}</div>" for p in t),
    "between headings": lambda t: (
        f"<p>{t[1][::-1]}</p><h2>Description</h2>{paragraphs(t)}<h2>Reviews ({ord(t[0][0])})</h2><p>{t[2][::-1]}</p>"
    ),
    "after a label": lambda t: f"<div class=text>Abstract: {'<br><br>'.join(t)}<br>Tags: {t[1][:12]}</div>",
    "a link to the comments first": lambda t: (
        f"<h1>{t[1][:20]}</h1><p>(<a href=#comments>{t[2][9::-1]}</a>)</p>{paragraphs(t)}"
        f"<div><h4>{t[0][9::-1]}</h4><p>{t[0][::-1]} {t[1][::-1]}</p></div>"
    ),
    "the first of a thread": lambda t: "".join(
        f"<div class=post><p>By: {each[0][:9]}</p><div class=said>{paragraphs(each)}</div></div>"
        for each in (t, prose(t[0]), prose(t[1]))
    ),
    "notice at the end": lambda t: f"<div class=text>{paragraphs(t)}<p>All rights are reserved.</p></div>",
    "boilerplate in the middle": lambda t: (
        f"<div class=text><p>{t[0]}<span class=sr-only>opens a tab</span></p><aside>{t[1][30::-1]}</aside>"
        f"<figure><img src=a.png><figcaption>{t[2][30::-1]}</figcaption></figure><p>{t[1]}</p>"
        f"<div class=x1><a href=/b>{t[0][::-1]}</a></div><p>Get our letter every week.</p>"
        f"<p>Read more: <a href=/c>{t[1][::-1]}</a></p>{paragraphs(t[2:])}</div>"
    ),
}


@pytest.mark.parametrize("typed", [abridged, " ".join], ids=["abridged", "whole"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_example_teaches_the_body_and_nothing_else(layout, typed):
    assert taught_by_first(LAYOUTS[layout], typed)(LAYOUTS[layout](prose(9, 4))) == "\n\n".join(prose(9, 4))


def test_an_example_may_be_typed_loosely():
    read = taught_by_first(LAYOUTS["plain"], lambda t: f"“{t[0][:50].upper()} ... {t[-1][-50:-1].replace(' ', '  ')}")
    assert read(LAYOUTS["plain"](prose(9))) == "\n\n".join(prose(9))


def test_headings_lists_and_code_are_kept_though_the_example_has_none():
    read = taught_by_first(lambda t: f"<div class=text>{paragraphs(t)}<div class=share>Share</div></div>")
    content = "<h2>Use</h2><ul><li><a href=/a>Docs</a></ul><div class=code><pre><b class=comment># go</b></pre></div>"
    assert read(f"<div class=text>{content}<div class=share>Share</div></div>") == "Use\n\nDocs\n\n# go"


def test_an_example_of_one_paragraph_teaches_all_paragraphs():
    regions = [region(LAYOUTS["chunks"](prose(seed, count))) for seed, count in enumerate((1, 3, 4))]
    rule = learn_body([Annotation.of(regions[0], "body", abridged(prose(0, 1)))], regions[1:])
    assert read_field(rule, regions[2].element, regions[2].page) == "\n\n".join(prose(2, 4))


def test_a_short_description_teaches_the_long_ones():
    def goods(texts):
        return f"<h1>{texts[0][:9]}</h1><div>{paragraphs(texts)}<b>£{len(texts[0])}</b><form>Buy</form></div>"

    short = prose(0)[0][:90]
    taught = teach((goods([short]), {"description": short}), unlabelled=[goods(prose(n, 1 + n % 2)) for n in range(4)])
    assert taught.read(goods(prose(9))) == {"description": "\n\n".join(prose(9))}


def test_a_page_without_the_body_gives_null():
    assert taught_by_first(LAYOUTS["plain"])("<h1>Gone</h1><p>Sorry, nothing here.</p>") is None
    assert taught_by_first(LAYOUTS["between headings"])("<p>Specs</p><h2>Reviews (1)</h2><p>Good</p>") is None


def test_a_body_that_only_structured_data_holds():
    def layout(texts):
        data = json.dumps({"@type": "Article", "articleBody": " ".join(texts)})
        return f"<script type='application/ld+json'>{data}</script>"

    assert taught_by_first(layout)(layout(prose(9))) == " ".join(prose(9))


def test_a_text_that_is_not_on_its_page_gives_no_rule():
    assert learn_body([Annotation.of(region(paragraphs(prose(0))), "body", abridged(prose(1)))]) is None


def test_a_second_example_that_is_not_on_its_page_is_an_error_unless_stale_ones_are_expected():
    examples = [(paragraphs(prose(page)), {"body": abridged(prose(text))}) for page, text in ((0, 0), (1, 2), (3, 3))]
    with pytest.raises(ExampleNotFound, match="body"):
        teach(*examples)
    assert teach(*examples, tolerant=True).rule.fields


def test_a_snippet_with_an_ellipsis_of_its_own_is_no_body():
    assert not is_body(
        [Annotation.of(region("<p>Lamps for sale ... from £5</p>"), "body", "Lamps for sale ... from £5")]
    )


def test_what_counts_as_a_body_and_as_its_text():
    page = region("")
    values = ["start … end", "开头…结尾", "x" * 301, "Wait… what", 5]
    assert [is_body([Annotation.of(page, "body", value)]) for value in values] == [True, True, True, False, False]
    assert quotes(abridged(prose(0)), "\n".join(prose(0)))
    assert not quotes(abridged(prose(0)), "\n".join(prose(0) + prose(1)))


def test_boilerplate_is_found_with_no_example():
    pages = [region(LAYOUTS["notice at the end"](prose(seed)) + "<form>Mail</form>") for seed in range(3)]
    mains = [page.element.xpath("//main") for page in pages]
    found = exclusions([Body(main, Letters(main)) for main in mains])
    assert found == (".//form", ".//p[starts-with(normalize-space(), 'All rights are reserved.')]")


@pytest.mark.parametrize(
    ("more", "stays"),
    [
        ("<p>Pages: <span>1</span> <a href=2/>2</a></p>", False),
        ("<ul><li><a href=../>Page 1</a><li>Page 2<li><a href=../3/>Page 3</a><li><a href=../3/>Next</a></ul>", False),
        ("<p>See <a href=#a>1</a> and <a href=#b>2</a></p>", True),
        ("<p>Mix 1 cup of <a href=/flour>flour</a> with 2 cups of cold water.</p>", True),
    ],
)
def test_a_pager_that_no_sample_had_is_no_part_of_a_body(more, stays):
    read = taught_by_first(LAYOUTS["plain"])
    assert (read(f"<h1>A</h1><div class=text>{paragraphs(prose(9))}{more}</div>") != "\n\n".join(prose(9))) == stays


@pytest.mark.parametrize("other", ["review", "comment", "related"])
def test_a_path_that_also_finds_other_records_on_other_pages_is_no_fuller(other):
    def product(seed, more=""):
        facts = "".join(f"<tr><td>{fact}" for fact in prose(seed + 20))
        own = f"<div><h1>Mug {seed}</h1><p>In stock</p></div>{paragraphs(prose(seed))}<table>{facts}</table>"
        return f"<article class=product>{own}<section>{more}</section></article>"

    block = f"<article class={other}>{paragraphs(prose(50))}</article>"
    regions = [region(product(seed, block * seed)) for seed in range(4)]
    rule = learn_body([Annotation.of(regions[0], "body", abridged(prose(0)))], regions[1:])
    assert read_field(rule, regions[2].element, regions[2].page) == "\n\n".join(prose(2))


def test_paragraphs_with_no_container_keep_a_list_that_no_sample_had():
    def product(seed, more=""):
        facts = "".join(f"<tr><td>{fact}" for fact in prose(seed + 20))
        text = f"{paragraphs(prose(seed))}{more}<ul class=tags><li>Tag {seed}</ul>"
        return region(f"<article><div><h1>Mug {seed}</h1></div>{text}<table>{facts}</table></article>")

    first, later = product(0), product(5, "<ul><li>Holds a pint</ul>")
    rule = learn_body([Annotation.of(first, "body", abridged(prose(0)))], [product(seed) for seed in (1, 2, 3)])
    assert read_field(rule, later.element, later.page) == "\n\n".join([*prose(5), "Holds a pint"])


@pytest.mark.parametrize(("confidence", "is_outvoted"), [(0.9, True), (1, False)])
def test_a_passage_in_an_odd_place_is_outvoted_unless_a_user_gave_it(confidence, is_outvoted):
    def product(seed):
        offer = f"<div><h1>Mug {seed}</h1>{paragraphs(prose(seed + 20))}{paragraphs(prose(seed + 40))}</div>"
        return region(f"<main>{offer}<div class=about>{paragraphs(prose(seed))}</div></main>")

    regions, quoted = [product(seed) for seed in range(4)], (0, 1, 2, 23)
    annotations = [
        replace(Annotation.of(each, "body", abridged(prose(seed))), confidence=confidence)
        for each, seed in zip(regions, quoted, strict=True)
    ]
    text = read_field(learn_body(annotations), regions[3].element, regions[3].page)
    assert (text == "\n\n".join(prose(3))) == is_outvoted


def test_an_annotators_passage_that_stops_short_does_not_narrow_the_path():
    def post(seed, more=""):
        return region(f"<h1>On {seed}</h1><div class=text>{paragraphs(prose(seed))}{more}</div>")

    regions = [post(0, f"<blockquote>{paragraphs(prose(20))}</blockquote>"), post(1), post(2), post(3)]
    annotations = [Annotation.of(each, "body", abridged(prose(seed))) for seed, each in enumerate(regions)]
    rule = learn_body([replace(each, confidence=0.9) for each in annotations])
    assert read_field(rule, regions[0].element, regions[0].page) == "\n\n".join([*prose(0), *prose(20)])


def test_a_page_with_no_description_does_not_widen_the_path_to_its_other_text():
    def product(seed, text):
        facts = "".join(f"<tr><td>{fact}" for fact in [*prose(seed + 20), *prose(seed + 40), *prose(seed + 60)])
        return region(f"<article class=product><h1>Mug {seed}</h1>{text}<table class=facts>{facts}</table></article>")

    first, *others = (product(seed, paragraphs(prose(seed)) * (seed < 2)) for seed in range(4))
    rule = learn_body([Annotation.of(first, "body", abridged(prose(0)))], others)
    later = product(9, "<div>Sold out</div>")
    assert not read_field(rule, later.element, later.page)


def test_one_paragraph_of_several_is_not_offered_as_the_body():
    (page,) = Template([region(f"<h1>On tea</h1><div class=text>{paragraphs(prose(0))}</div>").page]).subjects.records
    assert {mention.locations[0].node.tag for mention in bodies(page)} == {"body", "main", "div"}


def test_a_notice_that_goes_on_to_name_its_own_page_is_left_out_of_every_page():
    def layout(texts):
        return (
            f"<article>{paragraphs(texts[:1])}<div>Please cite this page as: {texts[1][:40]}</div>{texts[2]}</article>"
        )

    read = taught_by_first(layout, lambda texts: f"{texts[0]} {texts[2]}")
    assert read(layout(prose(9))) == "\n\n".join(prose(9)[::2])
