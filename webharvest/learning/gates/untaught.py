"""Whether a template that a rule cannot read seems to hold its kind of record, and so is worth teaching."""

import re
from collections.abc import Collection, Sequence

from webharvest.document.page import Page
from webharvest.document.text import text_of
from webharvest.learning.gates.markers import kinds_declared, usual
from webharvest.learning.gates.sisters import Prototype

_PAGES_READ = 6
_MAX_LOOKALIKES = 3  # a page with more prices or dates than this lists records
_MAX_VALUE = 40
_RUN = re.compile(r"(\d+)|([^\W\d]+)|(\s+)|.", re.DOTALL)


class Lookout:
    """Looks for a kind of record by its values alone, whatever the markup."""

    def __init__(self, prototype: Prototype) -> None:
        own = [model.page for model in prototype.models[:_PAGES_READ]]
        self._shapes = [shape for texts in prototype.texts.values() if (shape := _shape(texts))]
        self._stock = usual([_lines(page) for page in own], 0.8) if self._shapes and len(own) > 1 else frozenset()
        self._types = prototype.declared

    def sees_it_on(self, pages: Sequence[Page]) -> bool:
        """Each page has something shaped like each price, date or code: a few, or any number if it says what it is."""
        pages = pages[:_PAGES_READ]
        most = 0
        for page in pages if self._shapes else ():
            lines = [line for line in _lines(page) - self._stock if len(line) <= 2 * _MAX_VALUE]
            counts = [sum(bool(shape.search(line)) for line in lines) for shape in self._shapes]
            if not all(counts):
                return False
            most = max(most, *counts)
        return 0 < most <= _MAX_LOOKALIKES or bool(
            self._types and all(self._types & kinds_declared(page) for page in pages)
        )


def _shape(texts: Collection[str]) -> re.Pattern[str] | None:
    """What short values with digits look like: `£51.77` gives `£\\d+\\.\\d+`. A bare number is too common to tell."""
    if all(len(text) <= _MAX_VALUE and re.search(r"\d", text) and not text.isdigit() for text in texts):
        return re.compile("|".join(sorted({_RUN.sub(_run_pattern, text) for text in texts})))
    return None


def _run_pattern(run: re.Match[str]) -> str:
    return r"\d++" if run[1] else r"[^\W\d]++" if run[2] else r"\s" if run[3] else re.escape(run[0])


def _lines(page: Page) -> set[str]:
    return set(text_of(page.root).splitlines())
