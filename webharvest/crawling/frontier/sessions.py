"""Finds a session id of unknown name: a parameter whose value makes no difference to any of several pages."""

import re
from collections import defaultdict
from collections.abc import Sequence

from webharvest.crawling.navigation.fingerprints import MOMENT, texts_of
from webharvest.document.page import Page

MIN_PAGES = 3
"""How many different pages must each have come back the same under two values."""

_CANDIDATE = re.compile(r"[^=]+=(?=.*\d).{6,}|[^=]*(?:sess|sid|token|visit)[^=]*=.+", re.IGNORECASE)
_REMEMBERED_PAGES = 20_000


class SessionFinder:
    def __init__(self) -> None:
        self._contents: dict[int, tuple[str, int]] = {}
        self._unchanged: defaultdict[str, set[int]] = defaultdict(set)
        self._settled: set[str] = set()

    def revealed_by(self, url: str, pages: Sequence[Page]) -> set[str]:
        """The names of the parameters that this page proves to be session ids."""
        address, _, query = url.partition("?")
        parameters = sorted(query.split("&"))
        revealed = set()
        for parameter in filter(_CANDIDATE.fullmatch, parameters):
            name, _, value = parameter.partition("=")
            place = hash((address, name, *(other for other in parameters if other != parameter)))
            if name not in self._settled and self._is_proved(name, value, place, _content(pages, value)):
                revealed.add(name)
        self._settled |= revealed
        return revealed

    def _is_proved(self, name: str, value: str, place: int, content: int) -> bool:
        if len(self._contents) > _REMEMBERED_PAGES:
            self._contents.clear()
        first_value, first_content = self._contents.setdefault(place, (value, content))
        if first_value != value and first_content != content:
            self._settled.add(name)  # it chooses what is shown
        elif first_value != value:
            self._unchanged[name].add(content)
        return name not in self._settled and len(self._unchanged[name]) >= MIN_PAGES


def _content(pages: Sequence[Page], value: str) -> int:
    """What the pages show, any clock aside."""
    texts = (MOMENT.sub("", text) for page in pages for text in texts_of(page))
    images = (image.get("src", "").replace(value, "") for page in pages for image in page.root.iter("img"))
    return hash((*texts, *images))
