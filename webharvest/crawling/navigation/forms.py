"""Fills in a form as a browser would. Only login, search and pager forms are ever given to it."""

from collections.abc import Mapping
from copy import deepcopy
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from form2request import form2request
from lxml import etree
from parsel import Selector
from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.document.page import Element, Page
from webharvest.document.text import text_of

MAX_TRIED = 20
"""The fields of one form that are tried as a password or a search box."""

_URLENCODED = "application/x-www-form-urlencoded"
_TYPED_INTO = ("text", "search", "email", "tel")


class Submission(NamedTuple):
    url: str
    body: bytes | None = None
    """None for a GET."""

    def request(self, referrer: str = "", **meta: object) -> Request:
        """For a component's own use: its answer goes to no callback."""
        headers = {"Referer": referrer.partition("#")[0]} if referrer else {}
        if self.body is None:
            return Request(self.url, NO_CALLBACK, headers=headers, meta=meta)
        headers |= {"Content-Type": _URLENCODED, "Origin": origin_of(referrer)}  # checks against forgery want it
        return Request(self.url, NO_CALLBACK, "POST", headers, self.body, meta=meta)


def submission(
    page: Page,
    form: Element,
    values: Mapping[str, str],
    encoding: str,
    button: Element | None = None,
    method: str | None = None,
) -> Submission:
    """With its hidden fields and defaults. Raises ValueError if the form leads to no web address."""
    filled = deepcopy(form)
    # A disabled field is not sent, and the other buttons are not pressed.
    for control in list(filled.iter("input", "select", "textarea")):
        if "disabled" in control.attrib or control.get("type", "").lower() in ("button", "file"):
            control.set("name", "")
    if button is not None:
        filled.attrib.update({key: value for key in ("action", "method") if (value := button.get(f"form{key}"))})
        if name := button.get("name"):
            values = {name: button.get("value", ""), **values}
    filled.set("action", page.absolute(action) or "" if (action := filled.get("action")) else page.url or "")
    markup = etree.tostring(filled, method="html", encoding="unicode", with_tail=False)
    parsed = Selector(markup, type="html", base_url=page.base_url).css("form")
    posted = form2request(parsed, [*values.items()], click=False, method="POST", enctype=_URLENCODED)
    pairs = parse_qsl(posted.body.decode(), keep_blank_values=True)
    query, url = urlencode(pairs, encoding=encoding, errors="xmlcharrefreplace"), normalised(posted.url)
    if (method or filled.get("method", "")).strip().upper() == "POST":
        return Submission(url, query.encode())
    return Submission(f"{url.partition('?')[0]}?{query}")


def form_of(control: Element) -> Element | None:
    if owner := control.get("form"):
        return next((form for form in control.getroottree().iter("form") if form.get("id") == owner), None)
    return next(control.iterancestors("form"), None)


def inputs(form: Element, *types: str) -> list[Element]:
    return [field for field in form.iter("input") if field.get("name") and field.get("type", "text").lower() in types]


def text_inputs(form: Element) -> list[Element]:
    return inputs(form, *_TYPED_INTO)


def is_submit(control: Element) -> bool:
    default = "submit" if control.tag == "button" else ""
    return control.tag in ("button", "input") and control.get("type", default).lower() in ("submit", "image")


def buttons(part: Element) -> list[Element]:
    return list(filter(is_submit, part.iter("button", "input")))


def part_with(field: Element, form: Element) -> Element:
    """What a user takes for the field's form. Some frameworks put one `<form>` around the whole page."""
    part, controls = field, 0
    for part_above in field.iterancestors():
        typed, pressed = len(text_inputs(part_above)), len(buttons(part_above))
        if controls and typed + pressed > controls:
            break
        part, controls = part_above, typed + pressed if typed and pressed else 0
        if part is form:
            break
    return part


def button_for(field: Element, part: Element) -> Element | None:
    """The first after the field, or else the first before it."""
    controls = [control for control in part.iter("button", "input") if control is field or is_submit(control)]
    place = controls.index(field)
    return next(iter(controls[place + 1 :] or controls[:place]), None)


def caption(button: Element | None) -> str:
    if button is None:
        return ""
    shown = text_of(button) or button.get("value") or button.get("alt") or button.get("title", "")
    return f"{button.get('name', '')} {shown}"
