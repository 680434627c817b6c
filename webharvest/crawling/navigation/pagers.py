"""Pagers: telling their links, and finding the control that leads on where no link does."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from webharvest.crawling.navigation import endless, forms
from webharvest.document.page import Element, Page
from webharvest.document.roles import is_hidden, wording
from webharvest.document.text import one_line
from webharvest.document.vocabulary import ARROWS, names, says, words
from webharvest.shapes import PAGE_NUMBER

POSTBACK = re.compile(r"""(?:__doPostBack\(|WebForm_PostBackOptions\()\s*["']([^"']*)["']\s*,\s*["']([^"']*)["']""")

_REACH = 5  # ancestors that may name a pager
_SCRIPTED = frozenset(("onclick", "data-page", "data-href", "data-next", "data-next-url", "hx-get"))
_PAGE_IN_SCRIPT = re.compile(r"page\w*\W{1,4}\d|pag(?:e|inat)\w*\(", re.IGNORECASE)


def is_pager_link(anchor: Element) -> bool:
    if {"next", "prev"} & set(anchor.get("rel", "").lower().split()):
        return True
    label = _label(anchor)
    return says(label, "next_page") or ((label.isdigit() or not label.strip(ARROWS)) and _pager_of(anchor) is not None)


def leads_to_page(anchor: Element, number: int) -> bool:
    """Whether a link on the page before that one leads on to it."""
    label = _label(anchor)
    if (
        "next" in anchor.get("rel", "").lower().split()
        or says(label, "next_page")
        or words("load_more").fullmatch(label)
    ):
        return True
    is_paged = _pager_of(anchor) is not None or bool(PAGE_NUMBER.search(anchor.get("href", "")))
    return is_paged and (label in (str(number), "›", ">", "→") or _is_named_next(anchor, label))


def next_control(page: Page) -> Element | None:
    """What is pressed for a list's next page, or else a sign of that page. None if a link leads there."""
    if (button := next_button(page)) is not None:
        return None if _has_real_link(page, button) else button
    sign = endless.sign_of_more(page)
    return sign if sign is not None and not _is_slide(sign) and not _links_to_pages(page) else None


def next_button(page: Page) -> Element | None:
    """It may also be a scripted link, or an entry of a menu."""
    labels = {control: _label(control) for control in _controls(page)}
    by_word = (control for control, label in labels.items() if _leads_on(control, label))
    by_number = (control for control, label in labels.items() if label.isdecimal() and _follows_current(control, label))
    return next(filter(_is_usable, chain(by_word, by_number, _next_options(page))), None)


def script_of(control: Element) -> str:
    return f"{control.get('onclick', '')} {control.get('href', '')}"


def page_field(form: Element) -> Element | None:
    fields = forms.inputs(form, "hidden", "text", "number")
    return next((field for field in fields if names("page_number").fullmatch(field.get("name", ""))), None)


def _controls(page: Page) -> Iterator[Element]:
    for element in page.root.iter("a", "button", "input"):
        if element.tag == "a":
            if not _is_real(element):
                yield element
        elif element.tag == "button" or element.get("type") in ("submit", "button", "image"):
            yield element
    for box in page.root.iter("span", "li", "div"):
        if not _SCRIPTED.isdisjoint(box.keys()):
            yield box


def _next_options(page: Page) -> Iterator[Element]:
    """In each menu of page numbers, the one after the chosen one."""
    for menu in (menu for menu in page.root.iter("select") if names("page_number").fullmatch(menu.get("name", ""))):
        options = menu.findall("option")
        if all(_label(option) == str(number) for number, option in enumerate(options, 1)):
            chosen = next((at for at, option in enumerate(options) if "selected" in option.attrib), 0)
            yield from options[chosen + 1 : chosen + 2]


def _leads_on(control: Element, label: str) -> bool:
    """Carousels and wizards have a Next too, and a long text a "Show more". Those need a sign of turning pages."""
    if words("load_more").fullmatch(label):
        return True
    if says(label, "next_page") or (label and not label.strip(ARROWS)) or _is_named_next(control, label):
        return _pager_of(control) is not None or _turns_pages(control)
    is_sentinel = not label and control.get("hx-trigger", "").startswith(("revealed", "intersect"))
    says_more = words("more").fullmatch(label) or names("load_more").search(wording(control))
    return bool(is_sentinel or says_more) and _turns_pages(control)


def _is_named_next(control: Element, label: str) -> bool:
    return not any(map(str.isalnum, label)) and bool(names("next").search(wording(control)))


def _turns_pages(control: Element) -> bool:
    attributes = " ".join(f"{name!s}={value!s}" for name, value in control.items())
    if _PAGE_IN_SCRIPT.search(attributes) or re.search(r"(?:offset|cursor|after|before|start|skip)=", attributes):
        return True
    form = forms.form_of(control)
    is_paged = names("page_number").fullmatch(control.get("name", "")) or "Page$" in attributes
    return bool(is_paged) or (form is not None and page_field(form) is not None)


def _follows_current(control: Element, label: str) -> bool:
    """Whether it is the number after the one that its pager shows as the current page."""
    pager = _pager_of(control)
    if pager is None and _turns_pages(control):
        pager = next((box for box in islice(control.iterancestors(), 3) if len(box) > 1), None)
    if pager is None or len(label) > 7:
        return False
    numbers = [element for element in islice(pager.iter(), 200) if (element.text or "").strip().isdecimal()]
    current = next(((element.text or "") for element in numbers if _is_current(element, pager)), None)
    if current is None:  # it may be bare text between the others
        current = next(
            (text for text in (pager.text, *(c.tail for c in pager)) if (text or "").strip().isdecimal()), ""
        )
    return (current or "").strip() == str(int(label) - 1)


def _is_current(number: Element, pager: Element) -> bool:
    outwards = list(_up_to(number, pager))
    is_marked = any(
        "aria-current" in element.attrib
        or "disabled" in element.attrib
        or _has_class(element, "active|current|selected|on")
        for element in outwards
    )
    return is_marked or not any(e.tag in ("a", "button") or {"onclick", "data-page"} & set(e.keys()) for e in outwards)


def _up_to(element: Element, ancestor: Element) -> Iterator[Element]:
    for step in (element, *element.iterancestors()):
        if step is ancestor:
            return
        yield step


def _is_usable(control: Element) -> bool:
    around = [control, *islice(control.iterancestors(), 1)]
    if any("disabled" in e.attrib or e.get("aria-disabled") == "true" or _has_class(e, "disabled") for e in around):
        return False
    return not _is_slide(control) and not is_hidden(control) and (control.tag != "a" or bool(control.keys()))


def _is_slide(control: Element) -> bool:
    around = [control, *islice(control.iterancestors(), _REACH)]
    return any(names("slides").search(wording(element)) for element in around if element.tag != "body")


def _links_to_pages(page: Page) -> bool:
    links = filter(_is_real, page.root.iter("a", "link"))
    return any(is_pager_link(link) or leads_to_page(link, 2) or _label(link) == "2" for link in links)


def _has_real_link(page: Page, control: Element) -> bool:
    if page.root.find("head/link[@rel='next']") is not None and _pager_of(control) is not None:
        return True
    pager = _pager_of(control)
    near = [*control.iterancestors("a"), *control.iter("a")] if pager is None else pager.iter("a")
    links = filter(_is_real, near)
    return any(pager is None or says(_label(link), "next_page") or _label(link).isdecimal() for link in links)


def _is_real(link: Element) -> bool:
    return not (link.get("href") or "#").startswith(("#", "javascript"))


def _pager_of(control: Element) -> Element | None:
    """The outermost of the near elements that are named as a pager."""
    around = (element for element in islice(control.iterancestors(), _REACH) if element.tag not in ("body", "html"))
    named = [element for element in around if names("pager").search(f"{wording(element)} {element.get('aria-label')}")]
    return named[-1] if named else None


def _label(control: Element) -> str:
    text = control.get("value", "") if control.tag == "input" else " ".join(map(str, islice(control.itertext(), 8)))
    text = one_line(text[:200]).strip(" .…[]")
    said = control.get("aria-label") or control.get("title") or control.get("alt")
    return one_line(said) if said and not any(map(str.isalnum, text)) else text


def _has_class(element: Element, pattern: str) -> bool:
    return bool(re.search(rf"(?:^|[\s_-])(?:{pattern})(?:\s|$)", element.get("class", "")))
