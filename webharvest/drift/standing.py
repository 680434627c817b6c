"""Whether a stored value still stands on its page. If it does and the rules miss it, the page has moved it."""

import re
from collections.abc import Callable
from functools import cache

from webharvest.document.page import Page
from webharvest.document.roles import is_former, is_in_card
from webharvest.document.text import text_of
from webharvest.learning.annotation import Region, Spot, Taught
from webharvest.learning.examples.locate import locate
from webharvest.learning.examples.passages import letters
from webharvest.rows import FieldType, Scalar
from webharvest.rules import FieldRule

_LONG = 300  # characters, past which a text is known by its two ends
_END = 60
_MARKDOWN = re.compile(r"!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|^```.*$|^\s*\d+\. ", re.MULTILINE)


class Witness:
    """Looks for the values of one kind of record on pages, and remembers what it has found."""

    def __init__(self, load: Callable[[str], Page | None], listed: bool) -> None:
        self.page = cache(load)
        self._listed = listed
        self._region = cache(Region.of)
        self._spots = cache(self._find)

    def stands(
        self, value: Scalar, field: FieldRule, name: str, *, as_current: bool = False, whole: bool = False
    ) -> bool:
        """With `as_current`, a struck-out price does not count. `whole` is as in a Placement."""
        page = self.page(name)
        if page is None:
            return False
        if is_long(value, field):
            text = letters(self._region(page).contents.shown.text)
            return all(letters(end) in text for end in str(as_taught(value, field)).split(" … "))
        spots = (spot for spot in self._spots(value, field, page) if (spot.whole and spot.exact) or not whole)
        return any(not (as_current and is_former(spot.node, spot.text[: spot.start])) for spot in spots)

    def _find(self, value: Scalar, field: FieldRule, page: Page) -> list[Spot]:
        spots = locate(value, self._region(page))
        if is_shown(field):  # hidden data may lag behind what the page shows
            spots = [spot for spot in spots if spot.shown]
        if field.concept.type is FieldType.MONEY and not self._listed:
            spots = [spot for spot in spots if not is_in_card(spot.node)]
        return spots


def as_taught(value: Scalar, field: FieldRule) -> Taught:
    """A stored value as a user would type it in an example."""
    if not isinstance(value, str) or not is_long(value, field):
        return value
    if field.concept.type is FieldType.HTML:
        value = text_of(Page("", f"<div>{value}</div>").root)
    elif field.concept.type is FieldType.MARKDOWN:
        value = _MARKDOWN.sub("", value)
    text = " ".join(value.split())
    return f"{text[:_END]} … {text[-_END:]}" if len(text) > 2 * _END else text


def is_shown(field: FieldRule) -> bool:
    return field.source in ("text", "markup")


def is_long(value: Scalar, field: FieldRule) -> bool:
    return field.join or field.concept.type in (FieldType.HTML, FieldType.MARKDOWN) or len(str(value)) > _LONG
