import pytest

from webharvest.document.page import Page
from webharvest.document.text import joined_text, parse_fragment, storable, text_of
from webharvest.rules.xpath import select


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("  a \n\t b&nbsp; c ", "a b c"),
        ("<b>信息</b><em>安全</em> un<i>broken</i>", "信息安全 unbroken"),
        ("<div>one</div><div>two</div>three", "one\ntwo\nthree"),
        ("<h2>Head</h2><p>one</p><p> </p><div><p>two</p></div>", "Head\n\none\n\ntwo"),
        ("<br>one<br>two<br><br><br>three<br>", "one\ntwo\n\nthree"),
        ("<ul><li>a<li>b</ul>", "a\nb"),
        ("<table><tr><th>a</th><td>1</td><tr><th>b</th><td>2</td></table>", "a 1\nb 2"),
        ("a<script>x()</script><style>b{}</style><noscript>on</noscript><!-- c -->b", "ab"),
        ("<svg><title>icon</title></svg>Save", "Save"),
        ("<p>Run:</p><pre>\nif a:\n    <b>b</b>  c\n</pre>done", "Run:\n\nif a:\n    b  c\n\ndone"),
        ("$19<sup>99</sup>, 4<sup>th</sup>, m<sup>2</sup>", "$19 99, 4th, m2"),
        ("a&#27;[31m<i>b</i>", "a[31mb"),
    ],
)
def test_text_is_spaced_as_a_browser_shows_it(markup, text):
    assert text_of(parse_fragment(markup)) == text


def test_an_excluded_block_still_parts_the_words_around_it():
    body = parse_fragment("one<div>advert</div>two <i>and</i> three")
    assert text_of(body, {body[0], body[1]}) == "one\ntwo three"


def test_joined_nodes_are_glued_only_where_they_touch():
    root = Page("p", "<p>un<b>bro</b><b>ken</b>ly<i>x</i><b>next</b> word</p>").root
    assert joined_text(select("//p/node()[not(self::i)]", root)) == "unbrokenly next word"
    assert joined_text(select("//p/text()", root)) == "un ly word"


def test_the_deepest_page_needs_no_recursion():
    assert text_of(Page("p", "<div>" * 2000 + "deep").root) == "deep"


def test_what_a_database_refuses_is_dropped():
    assert storable("a\0b\ud83dc\n😀") == "abc\n😀"
