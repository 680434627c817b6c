"""Works out what a pager's control would ask the site for, without running its script."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from w3lib.url import add_or_replace_parameter, safe_url_string

from webharvest.crawling.fetching.urls import normalised
from webharvest.crawling.navigation import endless, forms
from webharvest.crawling.navigation.forms import Submission
from webharvest.crawling.navigation.pagers import POSTBACK, next_button, page_field, script_of
from webharvest.document.page import Element, Page
from webharvest.document.text import text_of
from webharvest.document.vocabulary import names
from webharvest.shapes import PAGE_NUMBER

_USUAL_NAMES = ("page", "p")
_SCRIPT_REACH = 1500  # characters of a function

_ADDRESS = re.compile(r"(?:https?:/|\.{0,2})/\S*|[\w./-]*\?\S+|[\w/-]+\.(?:s?html?|php|aspx?|jsp)")
_QUOTED = re.compile(r"""["'`]([^"'`\s]+)["'`]""")
_CALL = re.compile(r"""([\w$]+)\(([^()]*)\)""")
_WITH_NUMBER = re.compile(
    r"""["'`]([^"'`\s]*[?/=_-][^"'`\s]*?)(?:["'`]\s*\+\s*[^+;"',]+(?:\+\s*["']([^"'\s]*)["'])?|\$\{[^}]*\}([^"'`\s]*))"""
)
_ASSIGNED = re.compile(r"""([\w$]+)["'\])]*\.(?:value\s*=|val\()""")
_PLACEHOLDER = re.compile(r"\{\{?\s*\w+\s*\}?\}|%d|__\w+__")


class Turn(NamedTuple):
    submission: Submission
    is_certain: bool = False
    """Whether the page spells the request out, so that an answer with nothing new is the list's end."""


def attempts(page: Page, control: Element, position: int, encoding: str) -> Iterator[Turn]:
    """The likeliest first. `position` counts the pages that the crawl has turned to get here, from 1."""
    seen = {Submission((page.url or "").partition("#")[0])}
    turner = _Turner(page, control, position, encoding)
    # A mere sign of more pages says nothing of the form around it, nor of the other addresses that it holds.
    ways = [turner.by_form, turner.by_address] if control is next_button(page) else [turner.by_sign]
    for way in (*ways, turner.by_script, turner.by_usual_name):
        with suppress(ValueError):  # it leads to no web address
            for attempt in way():
                if attempt.submission not in seen:
                    seen.add(attempt.submission)
                    yield attempt


def with_next_number(url: str, entries: int) -> str:
    """An offset grows by a page's entries, and a page's number by one."""
    found = PAGE_NUMBER.search(url)
    if not found:
        return url
    step = entries if re.match("start|offset|from|skip", found[0], re.IGNORECASE) else 1
    return f"{url[: found.start(1)]}{int(found[1]) + step}{url[found.end(1) :]}"


class _Turner:
    def __init__(self, page: Page, control: Element, position: int, encoding: str) -> None:
        self._page = page
        self._control = control
        self._encoding = encoding
        self._url = (page.url or "").partition("#")[0]
        self._script = script_of(control)
        self._calls = _CALL.findall(self._script.replace("void(0)", ""))
        current = int(found[1]) if (found := PAGE_NUMBER.search(self._url)) else position
        told = self._number_told()
        # A control may hold the current page's number, and count from 0 or from 1.
        self._numbers = [current + 1] if told is None else [told, told + 1]
        if told is not None and told < current:
            self._numbers = [current + 1]

    def by_form(self) -> Iterator[Turn]:
        form = forms.form_of(self._control)
        if postback := POSTBACK.search(self._script):
            if form is not None:
                yield self._submitted(form, {"__EVENTTARGET": postback[1], "__EVENTARGUMENT": postback[2]}, True)
            return
        is_submit = form is not None and forms.is_submit(self._control)
        if form is not None and is_submit and not self._calls:
            yield self._submitted(form, {}, is_certain=bool(self._control.get("name")), button=self._control)
        for other in [form] if form is not None and is_submit else self._page.root.iter("form"):
            # Only a form that the control is in, or that its script submits, is the pager's.
            if (name := self._page_field(other)) and (other is form or self._script_submits(other)):
                yield from (self._submitted(other, {name: str(number)}) for number in self._numbers)

    def by_address(self) -> Iterator[Turn]:
        values = [
            str(value).strip() for name, value in self._control.items() if str(name).startswith(("data-", "hx-g"))
        ]
        for address in filter(_ADDRESS.fullmatch, [*values, *_QUOTED.findall(self._script)]):
            if _PLACEHOLDER.search(address):
                yield from (self._got(_PLACEHOLDER.sub(str(number), address)) for number in self._numbers)
            elif address.endswith("="):
                yield from (self._got(f"{address}{number}") for number in self._numbers)
            elif not PAGE_NUMBER.search(address) and (carried := self._carried()):
                yield from (self._got(add_or_replace_parameter(address, *pair)) for pair in carried)
            else:
                yield self._got(address, is_certain=True)

    def by_sign(self) -> Iterator[Turn]:
        yield from (self._got(address, is_certain=True) for address in endless.named_next(self._control))

    def by_script(self) -> Iterator[Turn]:
        for start, *endings in _WITH_NUMBER.findall(self._source()):
            if PAGE_NUMBER.search(f"{start}1") or re.search(r"(?:page|index|list)\w*[=/_-]$", start, re.IGNORECASE):
                yield from (self._got(f"{start}{number}{''.join(endings)}") for number in self._numbers)

    def by_usual_name(self) -> Iterator[Turn]:
        yield from (self._got(add_or_replace_parameter(self._url, *pair)) for pair in self._carried())
        if found := PAGE_NUMBER.search(self._url):
            before, after = self._url[: found.start(1)], self._url[found.end(1) :]
            yield from (self._got(f"{before}{number}{after}") for number in self._numbers)
            return
        for name in _USUAL_NAMES:
            yield from (self._got(add_or_replace_parameter(self._url, name, str(n))) for n in self._numbers)

    def _carried(self) -> list[tuple[str, str]]:
        """The parameters that the control's data attributes stand for."""
        data = {str(name).removeprefix("data-"): str(value) for name, value in self._control.items()}
        pairs = [(name, data[name]) for name in ("offset", "start", "skip", "cursor", "after") if data.get(name)]
        is_numbered = any(names("page_number").fullmatch(name) for name in data)
        return pairs + [("page", str(number)) for number in self._numbers if is_numbered]

    def _number_told(self) -> int | None:
        held = (str(value) for name, value in self._control.items() if names("page_number").fullmatch(str(name)))
        arguments = (argument.strip(" '\"") for _, given in self._calls for argument in given.split(","))
        assigned = re.findall(r"""\.value\s*=\s*["']?(\d+)""", self._script)
        said = (*held, *arguments, *assigned, text_of(self._control).strip())
        return next((int(text) for text in said if text.isdecimal() and len(text) < 8), None)

    def _page_field(self, form: Element) -> str | None:
        if (field := page_field(form)) is not None:
            return field.get("name")
        assigned = set(_ASSIGNED.findall(self._script + self._source()))
        hidden = forms.inputs(form, "hidden")
        return next((field.get("name") for field in hidden if assigned & {field.get("name"), field.get("id")}), None)

    def _script_submits(self, form: Element) -> bool:
        """A form that a script in another file submits is the pager's if it asks nothing of the user."""
        source = self._script + self._source()
        is_named = any(name and name in source for name in (form.get("name"), form.get("id")))
        is_bare = not forms.buttons(form) and form.find(".//textarea") is None
        return ("submit" in source and (is_named or "forms[" in source)) or (is_bare and bool(self._calls))

    def _source(self) -> str:
        """The start of each function that the control calls, or of what the page's scripts do with its id."""
        scripts = "\n".join(script.text or "" for script in self._page.root.iter("script"))
        starts = [rf"function\s+{name}\b|\b{name}\s*[=:]" for name in (re.escape(name) for name, _ in self._calls)]
        starts += [rf"""["'#]{re.escape(name)}["']""" for name in self._control.get("id", "").split()]
        found = filter(None, (re.search(start, scripts) for start in starts))
        return "\n".join(scripts[match.start() : match.start() + _SCRIPT_REACH] for match in found)

    def _submitted(
        self, form: Element, values: dict[str, str], is_certain: bool = False, button: Element | None = None
    ) -> Turn:
        return Turn(forms.submission(self._page, form, values, self._encoding, button), is_certain)

    def _got(self, address: str, is_certain: bool = False) -> Turn:
        url = safe_url_string(self._page.absolute(address) or "", self._encoding)
        return Turn(Submission(normalised(url)), is_certain)
