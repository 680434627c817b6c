import pytest

from webharvest.document.page import Page
from webharvest.learning.lists.subjects import teaches_list
from webharvest.learning.teaching import Example

PRODUCTS = [("Oak Stool", "£40.00"), ("Pine Shelf", "£25.00"), ("Elm Table", "£310.00"), ("Ash Chair", "£85.00")]
CARDS = "".join(
    f'<li class="item"><h3><a href="/p/{at}">{name}</a></h3><span class="price">{price}</span></li>'
    for at, (name, price) in enumerate(PRODUCTS)
)
LISTING = f"<title>Furniture</title><h1>Furniture</h1><ul>{CARDS}</ul>"
DETAIL = f"""<title>Oak Stool | Shop</title>
<ol class="breadcrumb"><li><a href="/">Home</a></li><li><a href="/seats">Seating</a></li><li><a>Oak Stool</a></li></ol>
<div><h1>Oak Stool</h1><p class="price">£40.00</p></div>
<table><tr><th>Maker</th><td>Hill Works</td></tr><tr><th>Wood</th><td>White oak</td></tr>
<tr><th>Finish</th><td>Hard wax</td></tr><tr><th>Origin</th><td>Wales</td></tr></table>
<dl><dt>Delivery</dt><dd>Three days</dd><dt>Returns</dt><dd>Free of charge</dd><dt>Care</dt><dd>Oil yearly</dd></dl>
<div><p>A stool with three legs.</p><p>It stands on any floor.</p><p>It stacks, too.</p></div>
<div class="tags"><a href="/t/1">kitchen</a> <a href="/t/2">rustic</a> <a href="/t/3">small</a></div>
<ul class="related">{CARDS}</ul>"""


def is_list(html, *records):
    return teaches_list([Example("1", "things", fields) for fields in records], {"1": Page("1", html)})


@pytest.mark.parametrize("fields", [{"name": "Elm Table", "price": 310}, {"name": "Elm Table"}])
def test_an_example_in_a_repeated_record_teaches_a_list(fields):
    assert is_list(LISTING, fields)


def test_two_records_on_one_page_teach_a_list():
    assert is_list("<h1>Oak Stool</h1><p>Pine Shelf</p>", {"name": "Oak Stool"}, {"name": "Pine Shelf"})


def test_one_record_typed_in_two_pieces_teaches_no_list():
    assert not is_list(DETAIL, {"name": "Oak Stool"}, {"price": "£40.00"})


def test_a_search_for_the_example_is_still_a_list():
    assert is_list(LISTING.replace("Furniture", "Results for Elm Table"), {"name": "Elm Table", "price": "£310.00"})


def test_an_example_far_down_a_long_list_may_share_its_price_with_all_the_others():
    rows = "".join(f'<li><a href="/{at}">Stool number {at}</a> <b>£40.00</b></li>' for at in range(300))
    assert is_list(f"<ul>{rows}</ul>", {"name": "Stool number 290", "price": "£40.00"})


def test_an_abridged_text_stands_in_its_record():
    posts = "".join(f"<article><h2>Note {word}</h2><p>It began {word} and ended well.</p></article>" for word in "ABC")
    assert is_list(posts, {"title": "Note B", "text": "It began B … well."})


def test_the_paragraphs_of_a_body_are_no_list():
    text = "".join(f'<p>Part {word} tells of <a href="/{word}">{word}</a> at length.</p>' for word in "ABCDEFGH")
    assert not is_list(f"<div>{text}</div>", {"body": "Part A tells of A … of H at length."})


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "Oak Stool", "price": "£40.00"},
        {"name": "Oak Stool"},
        {"price": 40},
        {"category": "Seating"},
        {"maker": "Hill Works"},
        {"maker": "Hill Works", "wood": "White oak"},
        {"returns": "Free of charge"},
        {"delivery": "Three days", "returns": "Free of charge"},
        {"summary": "It stands on any floor."},
        {"tags": ("kitchen", "rustic", "small")},
    ],
    ids=" ".join,
)
def test_a_detail_page_is_no_list_for_what_it_repeats(fields):
    assert not is_list(DETAIL, fields)


def test_a_threads_title_with_its_first_author_is_no_list_of_messages():
    messages = "".join(
        f'<div class="post"><a href="/u">{who}</a><time>2024-03-1{n}</time><p>{"Oil it well. " * 9}</p></div>'
        for n, who in enumerate(["ida", "tom", "mei", "ann", "bob", "eve"])
    )
    thread = f"<title>Oak care</title><main><nav><b>Oak care</b></nav>{messages}</main>"
    assert not is_list(thread, {"title": "Oak care", "author": "ida", "date": "2024-03-10"})


def test_a_name_in_the_heading_and_in_the_captions_of_its_pictures_teaches_no_list():
    pictures = "".join(f'<li><img src="/{side}.jpg" alt="Oak Stool, {side}"></li>' for side in ("top", "side", "legs"))
    assert not is_list(f"<h1>Oak Stool</h1><ul>{pictures}</ul>", {"name": "Oak Stool"})


def test_a_list_is_not_aside_for_a_wrapper_that_is_named_for_its_sidebar():
    entry = '<li><time datetime="2024-03-1{0}T09:00">03-1{0}</time> <a href="/p/{0}">Note {0} on the weather</a>'.format
    side = "<aside>" + "We write about what we see from our windows. " * 9 + "</aside>"
    html = f'<div class="sidebar-right">{side}<main><ul>{"".join(map(entry, range(9)))}</ul></main></div>'
    assert is_list(html, {"title": "Note 3 on the weather", "link": "/p/3", "date": "2024-03-13"})
