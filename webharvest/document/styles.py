"""What a page's own `<style>` elements hide or strike out, written onto the elements as if it were their own style.

A whole cascade would cost ten times the page's parsing. So only plain rules count, and a doubt leaves a text shown.
"""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import turbohtml
from turbohtml.cssom import StyleSheet

_SHEETS = "style:not([media]), style[media=''], style[media=all], style[media=screen]"
_HIDES = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SHOWS = re.compile(r"display\s*:|visibility\s*:", re.IGNORECASE)
_BY_NAMES = re.compile(r"(?:[a-z\d]*+[.#][A-Za-z_][\w-]*+[ >]*+){1,4}(?<![ >])")
_NAME = re.compile(r"[.#][A-Za-z_][\w-]*")
_MAX_SELECTORS = 1000  # of each kind; every one is tried on every element


class _Selectors(NamedTuple):
    striking: str
    hiding: str
    showing: str
    """Those that may overrule a hiding one: they come later, or say more."""


def inline_styles(document: turbohtml.Document) -> None:
    css = "\n".join(sheet.text for sheet in document.select(_SHEETS))
    if "line-through" not in css and not _HIDES.search(css):
        return
    striking, hiding, showing = _selectors(css)
    for element in document.select(f":is({striking})"):  # `:is` passes over a faulty selector, as a browser does
        _prepend_style(element, "text-decoration:line-through")
    # What holds the heading is hidden only until the page has loaded.
    loading = [] if (heading := document.select_one("h1")) is None else [heading, *heading.ancestors]
    for element in document.select(f":is({hiding}):not(:is({showing}))"):
        if element not in loading:
            _prepend_style(element, "display:none")


@lru_cache(maxsize=16)  # a site's pages share their sheets
def _selectors(css: str) -> _Selectors:
    rules = StyleSheet(css).rules
    # The library passes over `@media`, so a name that the sheet has more often than its rules may show again there.
    unread = Counter(_NAME.findall(css)) - Counter(_NAME.findall(",".join(rule.selector_text for rule in rules)))
    striking, hiding, showing = list[str](), list[str](), list[str]()
    for rule, style in ((rule, rule.style.text) for rule in rules):
        if "line-through" not in style and not _SHOWS.search(style):
            continue
        for selector in filter(_BY_NAMES.fullmatch, map(str.strip, rule.selector_text.split(","))):
            names = _NAME.findall(selector)
            is_sure = not unread[names[-1]] and ".no-js" not in names
            striking += [selector] * (is_sure and "line-through" in style)
            if _HIDES.search(style):
                hiding += [selector] * is_sure
            elif _SHOWS.search(style) and (hiding or len(names) > 1):
                showing.append(selector)
    hiding = hiding if len(showing) <= _MAX_SELECTORS else []
    return _Selectors(*(",".join(each[:_MAX_SELECTORS]) for each in (striking, hiding, showing)))


def _prepend_style(element: turbohtml.Element, style: str) -> None:
    """Unless the element's own style speaks of the same, which outranks the sheet."""
    own = element.attr("style") or ""
    if style.partition(":")[0] not in own.lower():
        element.attrs["style"] = f"{style};{own}"
