"""Which fields are filled in, and which button is pressed, in a login or search form."""

from urllib.parse import parse_qsl

import pytest

from webharvest.crawling.navigation.login import LoginForm
from webharvest.crawling.navigation.searchbox import search_by_form
from webharvest.document.page import Page

LOGIN = '<input name="u"><input type="password" name="p"><input type="submit" name="in" value="Enter">'
SEARCH = '<div><input name="q"><input type="image" name="go"></div>'
SHOP = '<h1>Lamp</h1><a href="/">Home</a><div><input type="submit" name="buy" value="Add to cart"></div>'
JOIN = '<p><input name="new"><input type="password" name="p1"><input type="password" name="p2"><button>OK</button></p>'


def page(form):
    return Page("form", f'<form method="post" action="/a">{form}</form>', "http://shop.example/")


def signed_in(form):
    sent = LoginForm.on(page(form)).filled_in({"username": "ann", "password": "pw"}, "utf-8", "/")
    return dict(parse_qsl(sent.body.decode()))


def searched(form):
    return dict(parse_qsl(search_by_form(page(form), "lamp", "utf-8").body.decode()))


@pytest.mark.parametrize(
    "form",
    [
        f"{SEARCH}{SHOP}<div>{LOGIN}</div>",
        f"{JOIN}<div>{LOGIN}</div>",
        f'<div>{LOGIN}</div><div><textarea></textarea><input name="captcha"><button>Send</button></div>',
        f'<p style="display: none"><input name="email"></p>{LOGIN}',
        f'<div hidden><input name="email" hidden>{LOGIN}</div>',
        LOGIN.replace('value="Enter"', 'value="Enter" title="Sign in here, or register below"'),
    ],
    ids=["whole page", "beside a sign-up", "another's captcha", "honeypot", "closed dialog", "tooltip"],
)
def test_a_login_uses_its_own_fields_and_button(form):
    assert signed_in(form) == {"u": "ann", "p": "pw", "in": "Enter"}


def test_a_form_that_asks_for_a_person_s_details_is_no_login():
    with pytest.raises(ValueError, match="also asks for first, last"):
        signed_in('<input name="first"><input name="last"><input name="mail"><input type="password" name="p">')


@pytest.mark.parametrize(
    ("form", "pressed"),
    [
        (f'{SHOP}<div><input name="q"><button name="go" value="1">Go</button></div>', {"go": "1"}),
        (f'<div>{LOGIN}</div><div><input name="q"><button name="go" value="1">Go</button></div>', {"go": "1"}),
        (
            '<input name="q"><button name="more">Add a room</button><button name="go" value="1">Search</button>',
            {"go": "1"},
        ),
        (f'<input name="q"><a href="javascript:find()">Go</a>{SHOP}', {}),
    ],
    ids=["whole page", "beside a login", "two buttons", "sent by a script"],
)
def test_a_search_presses_no_button_but_its_own(form, pressed):
    assert searched(form) == {"q": "lamp"} | pressed


def test_a_search_form_may_open_inside_a_table_and_follow_one_that_needs_a_script():
    markup = """<form action="javascript:void(0)" role="search"><input name="q"></form>
    <table><form action="/find"><tr><td><input name="p_keyword"></td></tr></form></table>"""
    assert search_by_form(Page("form", markup, "http://shop.example/"), "lamp", "utf-8").url.endswith(
        "/find?p_keyword=lamp"
    )


def test_a_sign_up_is_known_by_its_form_whatever_its_button_says():
    markup = f'<form id="sign-up-form" action="/signup" method="post">{LOGIN}</form>'
    with pytest.raises(ValueError, match="makes a new account"):
        LoginForm.on(Page("form", markup, "http://shop.example/")).filled_in({"password": "pw"}, "utf-8", "/")


def test_a_captcha_may_follow_the_button():
    with pytest.raises(ValueError, match="CAPTCHA"):
        signed_in(f'<div>{LOGIN}</div><div><input name="captcha"></div>')


def test_a_field_whose_name_only_has_a_word_of_time_in_it_takes_the_query():
    assert searched('<input name="creator"><button>Search</button>') == {"creator": "lamp"}


@pytest.mark.parametrize("name", ["arrival_date", "startdate", "datum", "pickup_time"])
def test_a_query_is_not_typed_into_a_date(name):
    with pytest.raises(ValueError, match="no search form"):
        searched(f'<input name="{name}"><button>Search</button>')
