"""A subpage shows more of a record's children, as `/kettle/reviews` and `/reviews?product=7` do.

It is known by its *ending*: its address from the first word that the record's lacks, with a star for each part that
varies. Those two have the endings `reviews` and `reviews?product=*`.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile

from webharvest.document.page import Page
from webharvest.document.roles import is_related
from webharvest.document.text import line_of
from webharvest.rows import FieldType
from webharvest.rules.rule import Rule
from webharvest.shapes import unpaged
from webharvest.urls import address_of, end_of, is_within, place_of

_WORDS = re.compile(r"[^\W\d]+(?:-[^\W\d]+)?")
_SEPARATOR = re.compile("([/?&=])")
_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp)(?=$|\?)", re.IGNORECASE)


def ending_beyond(url: str, record: str) -> str:
    """Empty if the address has no word of its own. The query counts only where the path does not tell enough."""
    own, name = _SEPARATOR.split(bare(record)), end_of(address_of(record))

    def tail(address: str) -> str:
        parts = dropwhile(lambda part: part in own or not _WORDS.fullmatch(part), _SEPARATOR.split(address))
        return "".join(p if _SEPARATOR.fullmatch(p) or (_WORDS.fullmatch(p) and p != name) else "*" for p in parts)

    path = bare(url).partition("?")[0]
    is_enough = "*" in tail(path) or (tail(path) and name in path.split("/"))
    return tail(path if is_enough else bare(url))


def has_ending(page: Page, ending: str) -> bool:
    return bool(subpage_at(page.url or page.base_url, ending))


def subpage_at(url: str, ending: str) -> str:
    """The same for all numbered pages of one subpage, and empty for an address without the ending."""
    address = bare(url) if "=" in ending else bare(url).partition("?")[0]
    pattern = re.escape(ending).replace(r"\*", "[^/?&=]+")
    return address if re.search(f"[/?&=]{pattern}$", address) else ""


def own_subpages(page: Page, ending: str) -> set[str]:
    """Those that a record links to and whose address holds its own, or else the only one that it links to."""
    links = ((link, page.absolute(link.get("href", ""))) for link in page.root.iterfind(".//a[@href]"))
    found = {url: at for link, url in links if url and (at := subpage_at(url, ending)) and not is_related(link)}
    within = {at for url, at in found.items() if is_within(address_of(page.url or page.base_url), address_of(url))}
    return within or (set(found.values()) if "*" in ending and len(set(found.values())) == 1 else set())


def name_field(rule: Rule) -> str:
    texts = [field.name for field in rule.fields if field.concept.type is FieldType.TEXT and not field.many]
    return min(texts, key=lambda name: not re.search("name|title", name), default="")


def link_back(page: Page, name: str) -> str | None:
    """The address of the record that a subpage is about, if a link bears its name."""
    own = bare(page.url or page.base_url)
    return next((url for url, text in worded_links(page) if text == name and bare(url) != own), None)


def worded_links(page: Page) -> Iterator[tuple[str, str]]:
    for link in page.root.iterfind(".//a[@href]"):
        if url := page.absolute(link.get("href", "")):
            yield url, line_of(link)


def bare(url: str) -> str:
    """Without its host, its page number and its file's suffix."""
    return _SUFFIX.sub("", re.sub(r"^[^/?]*|#.*", "", unpaged(place_of(url))))
