"""A subpage shows more of a record's children, as `/kettle/reviews` and `/reviews?product=7` do.

It is known by its *ending*: its address from the first word that the record's lacks, with a star for each part that
varies. Those two have the endings `reviews` and `reviews?product=*`.
"""

import re
from collections.abc import Iterator

from webharvest.document.page import Page
from webharvest.document.text import one_line, text_of
from webharvest.rows import FieldType
from webharvest.rules.rule import Rule
from webharvest.urls import end_of, view_of

_WORDS = re.compile(r"[^\W\d]+(?:-[^\W\d]+)?")
_SEPARATOR = re.compile("([/?&=])")
_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp)(?=$|\?)", re.IGNORECASE)


def ending_beyond(url: str, record: str) -> str:
    """Empty if the address has no word of its own."""
    own, name = _SEPARATOR.split(bare(record)), end_of(bare(record))
    path = bare(url).partition("?")[0]
    parts = _SEPARATOR.split(path if name in path.split("/") else bare(url))
    start = next((index for index, part in enumerate(parts) if _WORDS.fullmatch(part) and part not in own), len(parts))
    return "".join(
        part if _SEPARATOR.fullmatch(part) or (_WORDS.fullmatch(part) and part != name) else "*"
        for part in parts[start:]
    )


def has_ending(page: Page, ending: str) -> bool:
    address = bare(page.url or page.base_url)
    pattern = re.escape(ending).replace(r"\*", "[^/?&=]+")
    return bool(re.search(f"[/?&=]{pattern}$", address if "=" in ending else address.partition("?")[0]))


def name_field(rule: Rule) -> str:
    texts = [field.name for field in rule.fields if field.concept.type is FieldType.TEXT and not field.many]
    return min(texts, key=lambda name: not re.search("name|title", name), default="")


def link_back(page: Page, name: str) -> str | None:
    """The address of the record that a subpage is about: the link that bears its name leads there."""
    own = bare(page.url or page.base_url)
    return next((url for url, text in worded_links(page) if text == name and bare(url) != own), None)


def worded_links(page: Page) -> Iterator[tuple[str, str]]:
    for link in page.root.iterfind(".//a[@href]"):
        if url := page.absolute(link.get("href", "")):
            yield url, one_line(text_of(link))


def bare(url: str) -> str:
    """Without its host, its page number and its file's suffix."""
    return _SUFFIX.sub("", re.sub(r"^[^/?]*|#.*", "", view_of(url).home))
