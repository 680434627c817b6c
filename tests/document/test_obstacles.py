import pytest

from webharvest.document.obstacles import Obstacle, breaks_off, stand_in
from webharvest.document.page import Page

MENU = "<nav>" + "".join(f'<a href="/{n}">Department {n}</a>' for n in range(9)) + "</nav>"
PASSWORD = '<form><input name="user"><input type="password"></form>'


def framed(body, title="Tea House"):
    return Page("p", f"<html><head><title>{title}</title></head><body>{MENU}{body}</body></html>")


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        (framed("<h1>Sorry, that tea was not found</h1>"), Obstacle.NOT_FOUND),
        (framed("<h1>Tee</h1>", "Seite nicht gefunden – Teehaus am alten Markt in Aachen"), Obstacle.NOT_FOUND),
        (framed("<h1>We are down for maintenance</h1>"), Obstacle.MAINTENANCE),
        (framed("<p>系统维护中，请稍后再试。</p>"), Obstacle.MAINTENANCE),
        (framed(f"<h1>Sign in</h1>{PASSWORD}"), Obstacle.LOGIN),
        (framed(f"<h1>Green tea</h1><p>Please log in to see our prices.</p>{PASSWORD}"), Obstacle.LOGIN),
        (Page("p", f"<h1>Tea House</h1>{PASSWORD}"), Obstacle.LOGIN),
        (framed("<h1>We value your privacy</h1><button>Accept</button>"), Obstacle.CONSENT),
        (framed("<h1>Are you a robot?</h1>"), Obstacle.BLOCKED),
        (framed("<h1>Maintenance</h1><p>Oils and brushes.</p>"), None),
        (framed("<h1>Why my printer is not found after every update of its driver</h1>"), None),
        (framed(f"<h1>Green tea</h1><p>£4.00</p>{PASSWORD}<div><h2>We use cookies</h2></div>"), None),
        (framed("<h1>Write to us</h1><form><label>Captcha</label></form>"), None),
        (framed(f"<h1>Not found</h1><p>{'A novel of some length. ' * 90}</p>"), None),
    ],
)
def test_a_page_that_stands_in_for_another_is_known_by_its_words(page, kind):
    assert stand_in(page) is kind


@pytest.mark.parametrize(
    ("html", "is_cut"),
    [
        ("<html><body><div><b>£4", True),
        ("<html><body><div><b>£4</b>", True),
        ("<html><body><div><b>£4</b></body></html>" + "<!-- cached -->" * 200, False),
        ("<!doctype html><title>Tea</title><div><p>£4</div>\n", False),
    ],
)
def test_markup_that_breaks_off_is_told_from_markup_without_closing_tags(html, is_cut):
    assert breaks_off(Page("p", html)) is is_cut
