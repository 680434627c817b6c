"""Pages that arrive with status 200 and without their content."""

import re
from enum import Enum
from itertools import islice

from lxml import etree

from webharvest.document.page import Element, Page
from webharvest.document.roles import any_named
from webharvest.document.text import UNSHOWN, one_line, text_of
from webharvest.document.vocabulary import literals, words

_SHORT = 1500  # characters of text: a real page that only mentions a CAPTCHA has more
_EMPTY = 200
_FEW_LINKS = 5
_OTHER_WORDS = 4  # in a heading, as in "Sorry, that product was not found"

_NOT_ITS_OWN = UNSHOWN | {"a", "aside", "footer", "nav", "select"}
_TITLE_PARTS = re.compile(r" [-–—|·•»«‹›] |[|｜_]")
_NEEDS_SCRIPTS = re.compile(r"(?:enable|requires?|turn on|activate|启用|开启)\W*javascript", re.IGNORECASE)
_ALL_WELL = frozenset({"0", "false", "none", "ok", "success"})
_PASSWORD = ".//input[@type='password']"
_MOUNT_POINTS = ("app", "root", "__next", "__nuxt")
_CLOSING = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_CONTAINER = re.compile(r"<(/?)(?:article|div|main|section|span|table|ul)\b", re.IGNORECASE)


class Obstacle(Enum):
    """Each value completes "the page looks …"."""

    BLOCKED = "blocked"
    LOGIN = "like a login wall"
    CONSENT = "like a cookie wall"
    MAINTENANCE = "like a maintenance or error page"
    NOT_FOUND = 'like a "not found" page'
    SCRIPTED = "rendered by JavaScript"

    @property
    def cause(self) -> str:
        """Its name in the ledger, and in the vocabulary."""
        return self.name.lower()


def obstacle(page: Page) -> Obstacle | None:
    """A judgement by looks, for explaining why a page gave nothing. Do not ask it of a page that gave its record."""
    return stand_in(page) or (Obstacle.SCRIPTED if needs_scripts(page) else None)


def stand_in(page: Page) -> Obstacle | None:
    """What the site seems to have sent in place of the page."""
    text = _own_text(page.root)
    if len(text) >= _SHORT:
        return None
    if page.is_data:
        return _api_error(page)
    if any(sign.search(page.html) for sign in literals("challenge")):
        return Obstacle.BLOCKED
    heading = page.root.find(".//h1")
    titles = titles_of(page)
    # A comment form has a CAPTCHA too, and a shop a cookie banner. Other words count only on a page with no subject.
    is_bare = len(list(islice(page.root.iter("a"), _FEW_LINKS))) < _FEW_LINKS
    remarks = text if len(text) < 2 * _EMPTY and (is_bare or heading is None) else ""
    for kind in (Obstacle.BLOCKED, Obstacle.MAINTENANCE, Obstacle.NOT_FOUND):
        if _is_titled(kind, titles) or words(kind.cause).search(remarks):
            return kind
    has_password = page.root.find(_PASSWORD) is not None
    if words("members_only").search(text if has_password else remarks) or _is_titled(Obstacle.LOGIN, titles):
        return Obstacle.LOGIN
    if has_password and is_bare and len(text) < 2 * _EMPTY:
        return Obstacle.LOGIN
    return Obstacle.CONSENT if _is_titled(Obstacle.CONSENT, titles) else None


def titles_of(page: Page) -> list[str]:
    """What its title and its heading say, whole and in their parts, of which one is often the site's name."""
    texts = [one_line(text_of(element))[:_EMPTY] for element in islice(page.root.iter("title", "h1"), 3)]
    return [*texts, *(part for text in texts for part in _TITLE_PARTS.split(text))]


def asks_password(element: Element) -> bool:
    """Whether a place that should hold a text has a few words and a field for a password."""
    box = parent if element.tag == "p" and (parent := element.getparent()) is not None else element
    return box.find(_PASSWORD) is not None and len(_own_text(box)) < _EMPTY


def signs_of_login(page: Page) -> int:
    """How often it asks for a password, or says that something is for members."""
    return len(words("members_only").findall(text_of(page.root))) + len(page.root.findall(_PASSWORD))


def breaks_off(page: Page) -> bool:
    """Whether its markup ends in mid-sentence. Some sites write every page so, and only their others can tell."""
    html = page.html.rstrip()
    if page.is_data or _CLOSING.search(html, max(len(html) - _SHORT, 0)) or _CLOSING.search(html):
        return False
    return not html.endswith(">") or sum(-1 if tag[1] else 1 for tag in _CONTAINER.finditer(html)) > 0


def is_start_of(page: Page, whole: Page) -> bool:
    """Whether it stops before the other's footer. A template that fails halfway may still close its tags."""
    own, theirs = (list(each.root.iter()) for each in (page, whole))
    is_start = len(own) < len(theirs) and all(a.tag == b.tag for a, b in zip(own, theirs, strict=False))
    return is_start and any_named(theirs[len(own) :], "footer")


def _api_error(page: Page) -> Obstacle | None:
    """Many APIs answer 200, and say under a key that they have failed."""
    said = " ".join(text_of(key) for key in page.root[0] if key.get("class") in ("error", "errors"))
    if {*said.lower().split()} <= _ALL_WELL:
        return None
    return Obstacle.NOT_FOUND if words("not_found").search(said) else Obstacle.MAINTENANCE


def _is_titled(kind: Obstacle, titles: list[str]) -> bool:
    found = (words(kind.cause).subn(" ", title) for title in titles)
    return any(count and len(rest.split()) <= _OTHER_WORDS for rest, count in found)


def _own_text(root: Element) -> str:
    """Less its links and the site's frame, and no more than shows that the page is not short."""
    text = ""
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start" and element.tag in _NOT_ITS_OWN:
            walk.skip_subtree()
        elif piece := ((element.text if event == "start" else element.tail) or "").strip():
            text += f" {one_line(piece)}"
            if len(text) >= _SHORT:
                break
    return text


def needs_scripts(page: Page) -> bool:
    if page.root.find(".//script") is None:
        return False
    mounts = (element for element in page.root.iter("div", "main") if element.get("id") in _MOUNT_POINTS)
    if any(not _own_text(mount) and not text_of(mount) for mount in mounts):
        return True
    body = page.root.find("body")
    if body is not None and len(_own_text(body)) >= _SHORT:  # which is known long before all of it is read
        return False
    text = "" if body is None else text_of(body)
    asks = len(text) < _SHORT and _NEEDS_SCRIPTS.search(page.html)
    return bool(asks) or (len(text) < _EMPTY and page.root.find(".//h1") is None)
