"""A site's search form: finding its box among the page's other fields, and sending a query."""

from contextlib import suppress

from webharvest.crawling.navigation import forms
from webharvest.crawling.navigation.forms import Submission
from webharvest.document.page import Element, Page
from webharvest.document.roles import is_boilerplate, wording
from webharvest.document.vocabulary import names
from webharvest.sitefile.site import QUERY


def search_by_form(page: Page, query: str, encoding: str) -> Submission:
    """Raises ValueError if the page has no search form."""
    # A form that opens between a table's tags owns its fields, but only libxml2 puts them inside it.
    on_page = [form for root in (page.root, page.libxml2_root) for form in root.iter("form")]
    boxes = (_Box(form, field) for form in on_page for field in forms.text_inputs(form)[: forms.MAX_TRIED])
    for box in sorted((box for box in boxes if box.likeness), key=lambda box: -box.likeness):
        with suppress(ValueError):  # only a script sends it
            return forms.submission(page, box.form, {box.field.get("name", ""): query}, encoding, box.button)
    raise ValueError(f"it has no search form. Write the address of its results, as in /search?q={QUERY}")


class _Box:
    def __init__(self, form: Element, field: Element) -> None:
        self.form, self.field = form, field
        self._part = forms.part_with(field, form)
        searching = (button for button in forms.buttons(self._part) if _says_search(forms.caption(button)))
        self._button = next(searching, forms.button_for(field, self._part))
        self._form_says = _says_search(f"{wording(form)} {form.get('role', '')} {form.get('action', '')}")
        self.likeness = self._likeness()

    @property
    def button(self) -> Element | None:
        """None if it may be another form's, such as "Add to cart" under a box that a script sends."""
        is_own = _says_search(forms.caption(self._button)) or self._part.find(".//a[@href]") is None
        return self._button if is_own or (self._form_says and self._part.find(".//h1") is None) else None

    def _likeness(self) -> int:
        """How many signs there are of a search box. A page's own search counts for more than the one in its menu."""
        if forms.inputs(self._part, "password", "email") or self._part.find(".//textarea") is not None:
            return 0
        name = self.field.get("name", "")
        is_named = self.field.get("type") == "search" or _says_search(name) or bool(names("query").fullmatch(name))
        # `creator` and `publisher` only start like the words for a date.
        is_date = any(not names("published").fullmatch(word) for word in names("date").findall(name))
        if is_date and not is_named:
            return 0
        signs = 2 * is_named + self._form_says + _says_search(self.field.get("placeholder", ""))
        signs += _says_search(forms.caption(self._button))
        is_in_menu = is_boilerplate(self._part) or next(self._part.iterancestors("header"), None) is not None
        return signs and signs + 3 * (not is_in_menu)


def _says_search(text: str) -> bool:
    return bool(names("search").search(text))
