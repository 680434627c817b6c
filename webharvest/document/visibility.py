"""What a page's own markup keeps from a reader's eye."""

import re
from functools import lru_cache
from itertools import islice

from lxml import etree

from webharvest.document.tree import Element, neighbours_of
from webharvest.document.vocabulary import names, says

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_PROSE = 80  # characters: no badge, key or label is so long
_PIECES_READ = 40
_CONTROL_REACH = 12  # siblings
_PERMALINKS = frozenset("#¶§⚓🔗")
_PANELS = frozenset({"dd", "div", "dl", "section", "table", "ul"})
_OPENERS = etree.XPath("descendant-or-self::*[self::button or @aria-expanded or @aria-controls][1]")


def hides(element: Element) -> bool:
    """Whether it is out of sight as the page opens."""
    return element.get("hidden") is not None or _hides(element.get("class"), element.get("style"))


def is_unseen(element: Element) -> bool:
    """Whether it is no part of the text around it: hidden for good, meant for screen readers, or a gloss on it."""
    if element.tag == "rt" or (element.tag == "sup" and element.find("a[@href]") is not None and _is_footnote(element)):
        return True
    if stands_for_folded(element):
        return True
    if not element.keys():
        return False
    classes = element.get("class")
    if _is_permalink(element) or _is_spoken(classes) or (_is_badge(classes) and _adorns_title(element)):
        return True
    return hides(element) and not _is_folded(element)


def is_understudy(element: Element) -> bool:
    """Whether it is unseen while a sibling of its kind shows, as "Sold out" is beside "In stock"."""
    if not hides(element) or _is_folded(element):
        return False
    kind = _kind(element)
    return any(o.tag == element.tag and not kind.isdisjoint(_kind(o)) and not hides(o) for o in neighbours_of(element))


def _kind(element: Element) -> set[str]:
    """Its classes, or for want of any, those of its children."""
    named = [element] if element.get("class") else element
    return {name for each in named for name in each.get("class", "").split()}


@lru_cache(maxsize=8192)
def _hides(classes: str | None, style: str | None) -> bool:
    if style and _HIDING_STYLE.search(style):
        return True
    by_class = any(map(names("hidden").search, (classes or "").split()))
    return by_class and not names("shown_on_some_screens").search(classes or "")


@lru_cache(maxsize=8192)
def _is_spoken(classes: str | None) -> bool:
    return any(names("spoken").search(name) and "not-" not in name for name in (classes or "").split())


@lru_cache(maxsize=8192)
def _is_badge(classes: str | None) -> bool:
    return bool(names("badge").search(classes or ""))


def _adorns_title(element: Element) -> bool:
    """A heading's, or at its end that of a list's entry, which may be a cell or in bold. A "price-tag" is none."""
    title = element.getparent()
    if title is None:
        return False
    if title.tag in ("h1", "h2", "h3", "h4"):
        return any(text and not text.isspace() for text in (title.text, *(child.tail for child in title)))
    if title.tag not in ("b", "strong", "td") or title[-1] is not element or (element.tail or "").strip():
        return False
    before = (title.text or "").strip() or (title.findtext("a", "").strip() if len(title) == 2 else "")
    return " " in before and not before.endswith(":") and not any(map(str.isdigit, _start_of(element)))


def _is_footnote(mark: Element) -> bool:
    return all(link.get("href", "").startswith("#") for link in mark.iter("a"))


def _is_permalink(link: Element) -> bool:
    """The sign that a heading shows under the pointer."""
    return link.tag == "a" and link.get("href", "").startswith("#") and _start_of(link) in _PERMALINKS


def stands_for_folded(element: Element) -> bool:
    """A click on "Read more" replaces these with the folded text: the control, the dots, or a shortened copy."""
    text = (element.text or "").rstrip()
    if element.tag in ("a", "button"):
        return any(map(hides, neighbours_of(element))) and says(text, "more")
    if not text.endswith(("…", "...")):
        return False
    folded = next(filter(hides, islice(element.itersiblings(), 2)), None)
    return folded is not None and _start_of(folded).startswith(" ".join(text.rstrip(".…").split())[:_PROSE])


def _is_folded(element: Element) -> bool:
    """A click shows it, as it does a closed tab or the rest of a text behind "Read more"."""
    if names("folded").search(" ".join(element.get(name, "") for name in ("class", "id", "role", "hidden"))):
        return True
    if len(_start_of(element)) >= _PROSE:
        return True
    before = element.getprevious()
    if before is not None and stands_for_folded(before):
        return True
    if element.tag in _PANELS and before is not None and _OPENERS(before):
        return True
    after = islice(element.itersiblings(), _CONTROL_REACH)
    return any(says(_start_of(control), "more") for control in after)


def _start_of(element: Element) -> str:
    return " ".join("".join(map(str, islice(element.itertext(), _PIECES_READ))).split())
