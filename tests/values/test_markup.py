import pytest

from webharvest.document.page import Page
from webharvest.rows import FieldType
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract
from webharvest.values.links import read_link

BODY = """<article class=post onclick="x()"><h2 id=a>Set-up</h2>
<p style="color:red">See <a href="../docs (new)" onmouseover="x()">the <em>docs</em></a>.</p>
<img src="data:image/gif;base64,R0" data-src="/a.png" alt="A chart" onerror="x()">
<pre class="language-python"><code>if a &lt; b:\n    <span class=k>go</span>()</code></pre>
<p><a href=" JaVa&#9;Script:x()">Click</a><script>x()</script><iframe src="/x"></iframe></p></article>"""


def body(markup, type, raw=False, path="//article", lead="", follow="", **options):
    field = FieldRule(Concept("body", FieldType(type), lead, follow), path, **options)
    [row] = extract(RuleSet((Rule("t", (field,)),)), Page("p", markup, "https://a.example/blog/post/"), raw)
    return row["body"]


def test_html_keeps_links_images_and_code_and_nothing_that_runs():
    assert body(BODY, "html") == (
        "<div><h2>Set-up</h2>\n"
        '<p>See <a href="https://a.example/blog/docs%20%28new%29">the <em>docs</em></a>.</p>\n'
        '<img alt="A chart" src="https://a.example/a.png">\n'
        '<pre class="language-python"><code>if a &lt; b:\n    go()</code></pre>\n'
        "<p>Click</p></div>"
    )


def test_markdown_keeps_the_same():
    assert body(BODY, "markdown").split("\n\n") == [
        "## Set-up",
        "See [the *docs*](https://a.example/blog/docs%20%28new%29).",
        "![A chart](https://a.example/a.png)",
        "```python\nif a < b:\n    go()\n```",
        "Click",
    ]


def test_raw_gives_the_text():
    assert body(BODY, "html", raw=True).startswith("Set-up\n\nSee the docs.")


def test_text_does_not_become_markup_in_markdown():
    markup = r"<article>&lt;script> \&lt;b> [a](javascript:x) <code>&lt;i></code><img src=/a alt='](javascript:x)'>"
    assert (
        body(markup, "markdown")
        == r"\<script> \\\<b> \[a\](javascript:x) `<i>`![\](javascript:x)](https://a.example/a)"
    )


def test_exclusions_lead_and_follow_apply():
    markup = "<article><img src=/0><h3>About</h3><p>A <a href=/l>lamp</a>.</p><nav>Ad</nav>"
    markup += "<h3>Reviews</h3><p>Good<img src=/1>"
    html = body(markup, "html", lead="About", follow="Reviews", exclude=("nav",))
    assert html == '<div><p>A <a href="https://a.example/l">lamp</a>.</p> </div>'


def test_html_in_json_is_cleaned_too():
    markup = r'<script>{"text": "<p onclick=x()>A <a href=\"/l\">lamp</a></p>"}</script>'
    assert (
        body(markup, "html", path="//script", source="json:text") == '<p>A <a href="https://a.example/l">lamp</a></p>'
    )


def test_the_deepest_page_converts():
    assert body("<article>" + "<div>" * 2000 + "deep", "markdown") == "deep"


@pytest.mark.parametrize(
    ("image", "address"),
    [
        ("src=/a.png", "a.png"),
        ("src=/blank.gif data-original=/a.png", "a.png"),
        ("src='data:,' srcset='/s.png 320w, /w_9,h_9/l.png 900w,/m.png 640w'", "w_9,h_9/l.png"),
        ("src=/blank.gif data-srcset='/a.png 1x, /b.png 2x'", "b.png"),
    ],
)
def test_an_image_gives_the_address_that_it_would_load(image, address):
    assert body(f"<img {image}>", "url", path="//img", source="image") == f"https://a.example/{address}"


@pytest.mark.parametrize(
    "href", ["javascript:x()", "\x01java\nscript:x()", "data:text/html,x", "file:///a", "http://[bad"]
)
@pytest.mark.parametrize("url", ["https://a.example/", None])
def test_a_link_that_leads_nowhere_is_none(href, url):
    assert read_link(href, Page("saved.html", "<p>", url)) is None
