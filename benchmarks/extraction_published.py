"""The extraction method of Zhang et al. (2011) as published, with none of the product's departures from it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, Self

from webharvest.document.page import Element, Page
from webharvest.learning.markup.regions import route, shared_classes
from webharvest.learning.markup.selection import elements
from webharvest.rules.sources import strings_of, wording

Record = dict[str, list[str]]


class Tag(NamedTuple):
    tag: str
    classes: Sequence[str]

    @property
    def opening(self) -> str:
        """An expression for the opening tag with the first of the classes, whatever else it has."""
        named = "".join(rf'[^>]* class="(?:[^"]* )?{re.escape(name)}[ "]' for name in self.classes[:1])
        return rf"<{re.escape(self.tag)}\b{named}[^>]*>"


def common_path(routes: Sequence[Sequence[Element]]) -> list[Tag]:
    """The last steps that the ways from several regions down to a field share, each with the classes that all have."""
    levels = zip(*map(reversed, routes), strict=False)
    shared = takewhile(lambda alike: len({element.tag for element in alike}) == 1, levels)
    return [Tag(alike[0].tag, shared_classes(alike)) for alike in shared][::-1]


@dataclass(frozen=True)
class Published:
    record: str
    """The visual feature of a record, as an XPath. Every element that has it is a region."""
    expressions: Mapping[str, re.Pattern[str]]

    @classmethod
    def learn(cls, record: str, samples: Mapping[str, Sequence[tuple[Element, Element]]]) -> Self:
        """`samples` has, for each field, some regions with the field's element in them."""
        routes = {name: [route(region, node) or [node] for region, node in pairs] for name, pairs in samples.items()}
        paths = {name: common_path(found) for name, found in routes.items()}
        return cls(record, {name: _expression(path) for name, path in paths.items() if path})

    def with_regions(self, page: Page) -> Iterator[Record]:
        for region in elements(self.record, page.root):
            record: Record = {}
            for _, name, value in self._matches(region):
                record.setdefault(name, []).append(value)
            if record:
                yield record

    def without_regions(self, page: Page) -> Iterator[Record]:
        """The paper's baseline: the expressions run over the page, and the order of the values divides the records."""
        first = next(iter(self.expressions), None)
        record: Record = {}
        for _, name, value in sorted(self._matches(page.root)):
            if name == first and first in record:
                yield record
                record = {}
            record.setdefault(name, []).append(value)
        if record:
            yield record

    def _matches(self, element: Element) -> Iterator[tuple[int, str, str]]:
        (markup,) = strings_of(element, "markup")
        for name, expression in self.expressions.items():
            for match in expression.finditer(markup):
                if value := wording(match[1], "markup"):
                    yield match.start(1), name, value


def _expression(path: Sequence[Tag]) -> re.Pattern[str]:
    """`lead(.*?)follow`. The atomic groups change no match, and keep a long lead from backtracking."""
    first, *rest = (step.opening for step in path)
    lead = first + "".join(f"(?>.*?{opening})" for opening in rest)
    return re.compile(f"{lead}(.*?)</{re.escape(path[-1].tag)}>", re.DOTALL)
