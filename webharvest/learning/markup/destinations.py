"""What kind of page a list's records lead to, as far as their links show it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import TypeAlias
from urllib.parse import unquote, urlsplit

from webharvest.document.page import Element, Page
from webharvest.document.roles import below_body, is_teaser
from webharvest.document.text import HEADINGS, Node, holder
from webharvest.shapes import parameters_in
from webharvest.urls import host_of, is_front_page

PageKind: TypeAlias = tuple[object, ...]

_CARD_REACH = 3  # ancestors


def usual_kind(records: Sequence[Element], page: Page) -> PageKind | None:
    """None if the records have no links or, like a search engine's, lead anywhere."""
    kinds = Counter(kind_of(link) for record in records for link in links_of(record, page)[:1])
    return next((kind for kind, count in kinds.items() if kind and count >= 0.7 * len(records)), None)


def links_of(element: Element, page: Page) -> list[str]:
    """The headlines come first, since those are a record's own."""
    return [*sorted(headlines_of(element, page)), *_addresses(element.iter("a"), page)]


def headlines_of(element: Element, page: Page) -> set[str]:
    """The links that are in a heading, or around one."""
    headings = element.iter(*HEADINGS)
    anchors = (anchor for heading in headings for anchor in (*heading.iter("a"), *heading.iterancestors("a")))
    return set(_addresses(anchors, page))


def is_beside_headline(node: Node, page: Page) -> bool:
    """Whether it stands in a teaser, beside the one headline that leads to another page like this one."""
    card = next((block for block in _blocks_around(node) if headlines_of(block, page)), None)
    links = set() if card is None or card.tag in ("a", *HEADINGS) else headlines_of(card, page) - {page.base_url}
    return [kind_of(link) for link in links] == [kind_of(page.base_url)] and is_teaser(node)


def follows_link_to_peer(node: Node, page: Page) -> bool:
    """Whether it shares a box with no button, after a link to one other page like this one: "Try X (£12) instead"."""
    box = next((block for block in _blocks_around(node) if links_of(block, page)), None)
    if box is None or next(box.iter("button", "input"), None) is not None:
        return False
    own = holder(node)
    before = _addresses((each for each in takewhile(lambda each: each is not own, box.iter()) if each.tag == "a"), page)
    is_one = len(set(links_of(box, page))) == 1
    return is_one and any(link != page.base_url and kind_of(link) == kind_of(page.base_url) for link in before)


def leads_home(link: Element, page: Page) -> bool:
    href = link.get("href", "").partition("#")[0]
    url = page.absolute(href) if href else None
    return url is not None and is_front_page(url) and host_of(url) == host_of(page.base_url)


def leads_nowhere(link: Element) -> bool:
    """A script makes it a button."""
    return bool(re.match(r"\s*(?:$|#|javascript:)", link.get("href", ""), re.IGNORECASE))


def kind_of(link: str) -> PageKind:
    """What the addresses of one template's pages share. A redirect to anywhere is of no kind."""
    url = urlsplit(link)
    folders = url.path.strip("/").split("/")
    query = {name: value for name, value in parameters_in(url.query) if value}
    if any("//" in unquote(value) for value in query.values()):
        return ()
    return url.netloc, re.sub(r"\d+", "0", folders[0]) if len(folders) > 1 else "", len(folders), *sorted(query)


def _blocks_around(node: Node) -> Iterator[Element]:
    """Outwards, as far as they may be a card."""
    return takewhile(lambda block: block.find(".//h1") is None, below_body(node, _CARD_REACH))


def _addresses(anchors: Iterable[Element], page: Page) -> list[str]:
    hrefs = (anchor.get("href", "").partition("#")[0] for anchor in anchors)
    return [link for href in hrefs if href and (link := page.absolute(href))]
