"""What a page's own `<style>` elements hide or strike out, written onto the elements as if it were their own style."""

import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache

import turbohtml
from turbohtml.cssom import StyleSheet, computed_style

_EFFECT = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_BY_NAMES = re.compile(r"(?:[a-z\d]*+[.#][A-Za-z_][\w-]*+[ >]*+)+(?<![ >])")
_NAME = re.compile(r"[.#][A-Za-z_][\w-]*")
_SHEETS = "style:not([media]), style[media=''], style[media=all], style[media=screen]"
_MAX_STYLED = 2000  # elements; each costs a cascade


def inline_styles(document: turbohtml.Document) -> None:
    css = "\n".join(sheet.text for sheet in document.select(_SHEETS))
    hiding, striking = _selectors(css) if _EFFECT.search(css) else ("", "")
    with suppress(ValueError, RecursionError):  # a sheet that no browser would read either
        styles = [(each, "text-decoration:line-through") for each in _matching(document, striking)]
        styles += [(each, "display:none") for each in _matching(document, hiding) if _stays_hidden(each)]
        for element, style in styles:
            element.attrs["style"] = f"{style};{element.attr('style') or ''}"


@lru_cache(maxsize=16)  # a site's pages share their sheets
def _selectors(css: str) -> tuple[str, str]:
    """Those that hide and those that strike, by classes and ids alone, and on every screen."""
    rules = StyleSheet(css).rules
    # The library passes over `@media`, so a name that the sheet has more often than its rules may show again there.
    unread = Counter(_NAME.findall(css)) - Counter(name for rule in rules for name in _NAME.findall(rule.selector_text))
    hiding, striking = list[str](), list[str]()
    for rule in rules:
        for effect in _EFFECT.findall(rule.style.text):
            (striking if effect.lower() == "line-through" else hiding).extend(
                selector
                for selector in map(str.strip, rule.selector_text.split(","))
                if _BY_NAMES.fullmatch(selector) and "no-js" not in selector and not unread[_NAME.findall(selector)[-1]]
            )
    return ",".join(hiding), ",".join(striking)


def _matching(document: turbohtml.Document, selectors: str) -> list[turbohtml.Element]:
    return document.select(selectors)[:_MAX_STYLED] if selectors else []


def _stays_hidden(element: turbohtml.Element) -> bool:
    """Another rule may show it again. And what holds the heading is only hidden until the page has loaded."""
    style = computed_style(element)
    return (style["display"] == "none" or style["visibility"] == "hidden") and element.select_one("h1") is None
