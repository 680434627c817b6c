"""A site's login form: finding it, filling it in, and telling from a page whether the site has us signed in."""

import re
from collections.abc import Mapping
from typing import Self
from urllib.parse import unquote

from lxml import etree

from webharvest.crawling.navigation import forms
from webharvest.crawling.navigation.forms import Submission
from webharvest.document.page import Element, Page
from webharvest.document.roles import wording
from webharvest.document.text import text_of
from webharvest.document.visibility import hides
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


class LoginForm:
    def __init__(self, page: Page, form: Element, password: Element) -> None:
        self._page, self._form, self._password = page, form, password
        self._part = forms.part_with(password, form)
        self._button = forms.button_for(password, self._part)
        self._texts = forms.text_inputs(self._part)
        self._passwords = forms.inputs(self._part, "password")

    @classmethod
    def on(cls, page: Page) -> Self | None:
        """The form with one password. One with two makes an account or changes a password, and so may a longer one."""
        found = (
            cls(page, form, password)
            for form in page.root.iter("form")
            for password in forms.inputs(form, "password")[: forms.MAX_TRIED]
            if password.get("autocomplete") != "new-password"
        )
        single = (login for login in found if len(login._passwords) == 1)
        return min(single, key=lambda login: (login._registers, len(login._texts)), default=None)

    @property
    def field_names(self) -> frozenset[str]:
        return frozenset(field.get("name", "") for field in (*self._texts, self._password))

    def filled_in(self, fields: Mapping[str, str], encoding: str, way_back: str) -> Submission:
        """Raises ValueError, with what is wrong.

        The site is asked to lead back to `way_back`: the dashboard that it would open may itself act for the user.
        """
        if self._registers:
            raise ValueError("its only form with a password makes a new account")
        own = self._part if forms.buttons(self._form)[1:] else self._form
        if names("captcha").search(etree.tostring(own, encoding="unicode")):
            raise ValueError("its form has a CAPTCHA, and webharvest gets around none. Give your browser's [cookies]")
        hidden = (field.get("name", "") for field in forms.inputs(self._form, "hidden"))
        values = dict.fromkeys(filter(_WAY_BACK.fullmatch, hidden), way_back)
        values |= {self._field_called(name): value for name, value in fields.items()}
        asked = (field.get("name", "") for field in self._texts if self._is_shown(field) and not field.get("value"))
        if len(open_ := [name for name in asked if name not in values]) > 1:
            raise ValueError(f"its form also asks for {', '.join(open_)}, as one for a new account does")
        return forms.submission(self._page, self._form, values, encoding, self._button, method="POST")

    @property
    def _registers(self) -> bool:
        """By its button, or by both the name and the address of its form. A login's may be under `/registration/`."""
        says = names("register").search
        return bool(
            says(forms.caption(self._button)) or (says(wording(self._form)) and says(self._form.get("action", "")))
        )

    def _field_called(self, name: str) -> str:
        """`username` and `password` stand for the form's own names."""
        controls = [control for control in self._form.iter("input", "select", "textarea") if control.get("name")]
        found = [control for key in ("name", "id") for control in controls if control.get(key) == name]
        if not found and name.lower() == "password":
            found = [self._password]
        elif not found and _USER.fullmatch(name):
            found = sorted(self._texts, key=lambda field: (not self._is_shown(field), not _is_for_user(field)))
        if not found:
            raise ValueError(f"its form has no field {name!r}; there are {', '.join(sorted(self.field_names))}")
        return found[0].get("name", "")

    def _is_shown(self, field: Element) -> bool:
        """Together with the password, which may be in a dialog that is closed. Other fields are traps for robots."""
        shared = set(self._password.iterancestors())
        return not any(hides(box) for box in (field, *field.iterancestors()) if box not in shared)


def offers_logout(page: Page) -> bool:
    controls = page.root.iter("a", "form")
    return any(names("logout").search(control.get("href") or control.get("action") or "") for control in controls)


def says_refused(page: Page) -> bool:
    return len(text := text_of(page.root)) < _SHORT and bool(words("wrong_password").search(text))


def _split(url: str) -> tuple[str, frozenset[str]]:
    address, _, query = url.partition("#")[0].partition("?")
    kept = (pair for pair in query.split("&") if pair and not _WAY_BACK.fullmatch(pair.partition("=")[0]))
    return address.partition("//")[2].removeprefix("www.").rstrip("/"), frozenset(map(unquote, kept))


def _is_for_user(field: Element) -> bool:
    return any(_USER.search(field.get(key, "").rpartition("$")[2]) for key in ("name", "type", "autocomplete"))
