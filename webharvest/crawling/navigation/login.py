"""A site's login form: finding it, filling it in, and telling from a page whether the site has us signed in."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from lxml import etree

from webharvest.crawling.navigation import forms
from webharvest.crawling.navigation.forms import Submission
from webharvest.document.page import Element, Page
from webharvest.document.text import text_of
from webharvest.document.vocabulary import names, words

_USER = re.compile(r"user(?:_?name)?|e?_?mail|login|name", re.IGNORECASE)
_WAY_BACK = re.compile(r"_?(?:next|redirect|return|back|came_from|destination|target_path|goto)\w*", re.IGNORECASE)
_SHORT = 3000  # characters of text


class LoginPages:
    """The addresses of the form, whatever way back a link to it names."""

    def __init__(self, start_url: str) -> None:
        self._start_url = start_url
        self._known: set[tuple[str, frozenset[str]]] = set()

    def add(self, url: str) -> None:
        """A form on the start page does not make that a page to which one is turned away."""
        path, parameters = _split(url)
        start_path, start_parameters = _split(self._start_url)
        if path != start_path or not parameters <= start_parameters:
            self._known.add((path, parameters))

    def __contains__(self, url: str) -> bool:
        path, parameters = _split(url)
        return any(path == known and needed <= parameters for known, needed in self._known)

    def are_linked_from(self, page: Page) -> bool:
        hrefs = {link.get("href", "") for link in page.root.iter("a")}
        likely = (href for href in hrefs if any(path.rpartition("/")[2] in href for path, _ in self._known))
        return any(url in self for url in map(page.absolute, likely) if url)


def login_form(page: Page) -> Element | None:
    """The form with one password. One with two makes an account or changes a password, and so may a longer one."""
    candidates = [
        form
        for form in page.root.iter("form")
        if len(passwords := forms.inputs(form, "password")) == 1 and passwords[0].get("autocomplete") != "new-password"
    ]
    return min(candidates, key=lambda form: (_registers(form), len(forms.text_inputs(form))), default=None)


def filled_in(page: Page, form: Element, fields: Mapping[str, str], encoding: str, way_back: str) -> Submission:
    """Raises ValueError, with what is wrong.

    The site is asked to lead back to `way_back`: the dashboard that it would open may itself act for the user.
    """
    if _registers(form):
        raise ValueError("its only form with a password makes a new account")
    if names("captcha").search(etree.tostring(form, encoding="unicode")):
        raise ValueError("its form has a CAPTCHA, and webharvest gets around none. Give your browser's [cookies]")
    hidden = (field.get("name", "") for field in forms.inputs(form, "hidden"))
    values = dict.fromkeys(filter(_WAY_BACK.fullmatch, hidden), way_back)
    values |= {_field_called(form, name): value for name, value in fields.items()}
    return forms.submission(page, form, values, encoding, forms.default_button(form), method="POST")


def offers_logout(page: Page) -> bool:
    controls = page.root.iter("a", "form")
    return any(names("logout").search(control.get("href") or control.get("action") or "") for control in controls)


def says_refused(page: Page) -> bool:
    return len(text := text_of(page.root)) < _SHORT and bool(words("wrong_password").search(text))


def field_names(form: Element) -> frozenset[str]:
    return frozenset(field.get("name", "") for field in (*forms.text_inputs(form), *forms.inputs(form, "password")))


def _split(url: str) -> tuple[str, frozenset[str]]:
    address, _, query = url.partition("#")[0].partition("?")
    kept = (pair for pair in query.split("&") if pair and not _WAY_BACK.fullmatch(pair.partition("=")[0]))
    return address.partition("//")[2].removeprefix("www.").rstrip("/"), frozenset(map(unquote, kept))


def _registers(form: Element) -> bool:
    button = forms.default_button(form)
    said = "" if button is None else f"{button.get('name', '')} {button.get('value', '')} {text_of(button)}"
    return bool(names("register").search(said))


def _field_called(form: Element, name: str) -> str:
    """`username` and `password` stand for the form's own names."""
    controls = [control for control in form.iter("input", "select", "textarea") if control.get("name")]
    found = [control for key in ("name", "id") for control in controls if control.get(key) == name]
    if not found and name.lower() == "password":
        found = forms.inputs(form, "password")
    elif not found and _USER.fullmatch(name):
        found = forms.text_inputs(form)
    if not found:
        raise ValueError(f"its form has no field {name!r}; there are {', '.join(sorted(field_names(form)))}")
    return found[0].get("name", "")
