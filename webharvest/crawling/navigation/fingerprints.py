"""What a page says, apart from what changes with its URL or the time of day."""

import re
from collections.abc import Collection

from lxml import etree

from webharvest.document.page import Page

MOMENT = re.compile(
    r"(?<!\d)(?:\d{4}(?:[-/年]\d\d?(?:[-/月]\d\d?)?|\.\d\d?\.\d\d?)"
    r"|(?:\d\d?[-/.]){1,2}\d{4}|\d\d?:\d\d(?::\d\d)?)(?!\d)"
    r"|(?:\d\d? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? (?:\d\d?,? )?\d{4}",
    re.IGNORECASE,
)
WORD = re.compile(r"[^\W_]+")

_TEXTS = etree.XPath("//text()", smart_strings=False)


def texts_of(page: Page) -> list[str]:
    code = {element.text for element in page.root.iter("script", "style")}
    return [text for text in _TEXTS(page.root) if text not in code]  # type: ignore[union-attr, misc]


def fingerprint(text: str, echoes: Collection[str]) -> tuple[str, ...]:
    """The words of a text, less dates, times and `echoes`."""
    return tuple(word for word in WORD.findall(MOMENT.sub("", text).lower()) if word not in echoes)
