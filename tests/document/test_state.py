import json

import pytest

from webharvest.document.page import Page
from webharvest.document.state import state_in
from webharvest.rules.sources import strings_of


@pytest.mark.parametrize(
    ("code", "state"),
    [
        ("var n = 1; window['shop'] = {sku: 'K-1', sizes: [1, 2,],};", {"shop": {"sku": "K-1", "sizes": [1, 2]}}),
        ("layer = layer || []; layer.push({sku: 'K-1'})", {"push": {"sku": "K-1"}}),
        (json.dumps({"inner": json.dumps({"sku": "K-1"})}), {"inner": {"sku": "K-1"}}),
        ('[["Reactive",1],{"self":1,"day":2},["Date","2024-03-04"]]', {"self": None, "day": "2024-03-04"}),
        ('[["Reactive",9]]', None),
        ("if (a) { go() }", None),
    ],
)
def test_state_is_unpacked_without_running_a_script(code, state):
    assert state_in(code) == state


def test_values_that_are_shared_over_and_over_do_not_fill_the_memory():
    assert state_in(json.dumps([["Reactive", 1], *([n + 1, n + 1] for n in range(1, 60)), "leaf"])) is None


def test_a_query_may_be_for_the_data_as_it_is_written():
    script = Page("p", '<script>var shop = {"sku": "K-1"}</script>').root.find(".//script")
    assert strings_of(script, "json:shop.sku") == strings_of(script, "json:sku") == ["K-1"]
