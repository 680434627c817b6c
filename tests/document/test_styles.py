import pytest

from webharvest.document.page import Page
from webharvest.document.text import text_of


def shown(style, body='<p>Oak <span class="x y" id="z">99</span></p>'):
    return " ".join(text_of(Page("p", f"{style}<main>{body}</main>").root.find(".//main")).split())


@pytest.mark.parametrize(
    "css", [".x{display:none}", "#z { DISPLAY: none !important }", ".y{display:inline}p>i,span.x{display:none}"]
)
def test_a_rule_for_a_class_or_an_id_hides_a_text(css):
    assert shown(f"<style>{css}</style>") == "Oak"


@pytest.mark.parametrize(
    "style",
    [
        "<style>.x{display:none} .x.y{display:inline}</style>",
        "<style>.x{display:none} @media (min-width: 40em) { .x{display:inline} }</style>",
        "<style>.x.y{display:inline} .x{display:none}</style>",
        "<style>.x{display:none} .y{display:inline}</style>",
        "<style>.q{display:none} 9.a,.b > > .c{display:block;text-decoration:line-through}</style>",
        "<style>@media print { .x{display:none} }</style>",
        "<style media=print>.x{display:none}</style>",
        "<noscript><style>.x{display:none}</style></noscript>",
        "<style>/* .x{display:none} */ .x:not(:hover){display:none} }{ .-9{display:none}</style>",
    ],
)
def test_a_text_that_some_reader_sees_stays(style):
    assert shown(style) == "Oak 99"


@pytest.mark.parametrize(
    "body",
    [
        '<button>Care</button><div class="x">Wash by hand</div>',
        '<h3><a aria-expanded="false">Care</a></h3><ul class="x"><li>Wash by hand</ul>',
        '<b>Care</b><div class="x" role="tabpanel">Wash by hand</div>',
        '<div class="x"><h1>Care</h1>Wash by hand</div>',
    ],
)
def test_what_a_script_opens_is_read(body):
    assert shown("<style>.x{display:none}</style>", body) == "Care Wash by hand"


def test_an_elements_own_style_outranks_the_sheet():
    assert shown("<style>.x{display:none}</style>", '<p>Oak <i class="x" style="display:inline">99</i></p>') == "Oak 99"
