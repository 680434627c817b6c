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


@pytest.mark.parametrize("end", ['}("K\\u002F1 (a)",null,{},Array(2)));', '})("K\\u002F1 (a)",null,{},Array(2))'])
def test_the_call_that_nuxt_2_writes_is_read_without_running_it(end):
    body = (
        'c.id=7;c["full name"]=a;c.self=c;d[0]=c;d[1]=-.5;return {sku:a,"a":b,12:void 0,all:d,at:new Date(0),ok:true}'
    )
    assert state_in(f"window.__NUXT__=(function(a,b,c,d){{{body}{end}") == {
        "sku": "K/1 (a)",
        "a": None,
        "12": None,
        "all": [{"id": 7, "full name": "K/1 (a)", "self": None}, -0.5],
        "at": "1970-01-01T00:00:00+00:00",
        "ok": True,
    }


def test_a_call_that_is_no_data_or_unpacks_without_end_gives_none():
    names = [f"v{n}" for n in range(40)]
    doubling = "".join(f"v{n}.a=v{n + 1};v{n}.b=v{n + 1};" for n in range(39))
    for body in ("alert(1);return {}", "return {a:v1+v2}", "for(;;){}", f"{doubling}return v0"):
        assert state_in(f"__NUXT__=(function({','.join(names)}){{{body}}}({','.join(['{}'] * 40)}))") is None
