"""What a page's own markup keeps from a reader's eye. Style sheets are not read."""

import re
from functools import lru_cache

from webharvest.document.page import Element
from webharvest.document.vocabulary import names

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def hides(element: Element) -> bool:
    return element.get("hidden") is not None or _hides(element.get("class", ""), element.get("style", ""))


@lru_cache(maxsize=8192)
def _hides(classes: str, style: str) -> bool:
    by_class = any(map(names("hidden").search, classes.split())) and not names("shown_on_some_screens").search(classes)
    return by_class or bool(_HIDING_STYLE.search(style))
