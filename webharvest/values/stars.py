"""A rating that a page draws and does not write: as a class such as `stars-4-5`, or as a row of icons."""

import re
from itertools import islice

from webharvest.document.page import Element

_NUMBERS = ("zero", "one", "two", "three", "four", "five")
_IN_CLASS = re.compile(r"(?:stars?|rating|rated)[-_]*(\d)(?:[-_.](\d)|([05]))?(?!\S)", re.IGNORECASE)
_EMPTY = re.compile(r"star-o(?![a-z])|empty|outline|border|inactive|regular|(?<![a-z])(?:off|far)(?![a-z])")
_FILLED = re.compile(r"fill|full|(?<![a-z])(?:on|active|checked|selected)(?![a-z])")
_MOST_ICONS = 10


def stars_of(element: Element) -> str:
    """The number of stars, such as `4.5`; empty if the element draws none."""
    classes = element.get("class", "").lower()
    if number := _IN_CLASS.search(classes):
        tenths = (number[2] or number[3] or "").rstrip("0")
        return f"{number[1]}.{tenths}" if tenths else number[1]
    if "star" in classes and (word := next((name for name in classes.split() if name in _NUMBERS), None)):
        return str(_NUMBERS.index(word))
    icons = [child.get("class", "").lower() for child in islice(element, _MOST_ICONS + 1)]
    icons = [icon for icon in icons if "star" in icon]
    if not 0 < len(icons) <= _MOST_ICONS or any(map(_IN_CLASS.search, icons)):
        return ""
    halves = sum("half" in icon for icon in icons)
    whole = [icon for icon in icons if "half" not in icon and not _EMPTY.search(icon)]
    return f"{len(list(filter(_FILLED.search, whole)) or whole) + halves / 2:g}"
