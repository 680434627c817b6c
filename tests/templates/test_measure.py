import random
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support.layouts import listing, post, product
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.templates import Measure
from webharvest.templates.signature import MAX_SYMBOLS

MEASURES = [Measure(), Measure.published()]


def distance(measure, a, b):
    return measure.distance(*(measure.signature(Page("", html)).layers for html in (a, b)))


def random_html(rng, depth=5):
    tags = rng.choices(["div", "span", "section", "em", "aside"], k=rng.randint(1, 3)) if depth else []
    return "".join(f"<{tag}>{random_html(rng, rng.randrange(depth))}</{tag}>" for tag in tags) or "text"


def test_published_form_on_an_example_worked_on_paper():
    a = "<head></head><body><div><h1></h1><p></p></div><div><ul><li></li><li></li></ul></div></body>"
    b = "<head></head><body><div><h1></h1></div><form><ul><li></li></ul></form><p></p></body>"
    # layer  a           b             edits  mean length  weight
    # 1      head body   head body     0      2            1/2
    # 2      div div     div form p    2      2.5          1/3
    # 3      h1 p ul     h1 ul         1      2.5          1/4
    # 4      li li       li            1      1.5          1/5
    # (0 + 4/15 + 1/10 + 2/15) / (77/60) = 30/77
    assert distance(Measure.published(), a, b) == pytest.approx(30 / 77)
    assert distance(replace(Measure.published(), layers=2), a, b) == pytest.approx((4 / 15) / (5 / 6))
    assert distance(replace(Measure.published(), x=0), a, b) == pytest.approx((4 / 5 + 2 / 5 + 2 / 3) / 4)


def test_a_layer_counts_at_most_once_and_an_empty_one_not_at_all():
    assert distance(Measure.published(), "<body></body>", "<body><hr><hr></body>") == pytest.approx((1 / 3) / (5 / 6))


@pytest.mark.parametrize("measure", MEASURES)
def test_distance_is_symmetric_bounded_and_zero_on_itself(measure):
    rng = random.Random(1)
    for _ in range(200):
        a, b = random_html(rng), random_html(rng)
        assert 0 <= distance(measure, a, b) == distance(measure, b, a) <= 1
        assert distance(measure, a, a) == 0


def test_the_outline_ignores_a_lists_length_and_an_articles_markup():
    layers = [Measure().signature(page).layers for page in (listing(1, 1), listing(2, 40), post(1), post(3))]
    assert layers[0] == layers[1] != layers[2] == layers[3]


def test_the_body_class_counts_without_its_serial_number():
    assert distance(Measure(), '<body class="item-7 wide"><hr>', '<body class="item-812"><hr>') == 0
    assert distance(Measure(), '<body class="item-7"><hr>', '<body class="cart"><hr>') > 0


def test_signatures_are_the_same_in_another_process():
    code = (
        "import sys; from webharvest.document.page import Page; from webharvest.templates import *;"
        "print(ascii(Measure().signature(Page('p1', sys.stdin.buffer.read().decode()))))"
    )
    page = product(1, related=True)
    printed = subprocess.check_output([sys.executable, "-c", code], input=page.html.encode())
    assert printed.decode().strip() == ascii(Measure().signature(page))


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    "html",
    ["<div>" * 2000, "".join(f"<t{n}>x</t{n}>" for n in range(5000)), "<frameset></frameset>", "<o:p>文</o:p>"],
    ids=["deep", "wide", "no body", "prefixed"],
)
def test_odd_pages_have_bounded_signatures(measure, html):
    layers = measure.signature(Page("", html)).layers
    assert len(layers) == measure.layers
    assert 0 < max(map(len, layers)) <= MAX_SYMBOLS


@pytest.mark.parametrize(("setting", "cause"), [("layers", "layers"), ("x", "exponent"), ("threshold", "threshold")])
def test_a_setting_out_of_range_is_named(setting, cause):
    with pytest.raises(HarvestError, match=cause):
        Measure(**{setting: -1})
