"""The paper's steps from regions to a concept: the path that they have in common, as a lead and a follow."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from webharvest.document.page import Element
from webharvest.learning.markup.regions import shared_classes
from webharvest.rules.rule import Concept


class Tag(NamedTuple):
    tag: str
    classes: tuple[str, ...] = ()
    """The element has one of these."""

    @property
    def opening(self) -> str:
        """A regular expression for the opening tag, whatever other classes and attributes it has."""
        if not self.classes:
            return rf"<{re.escape(self.tag)}\b[^>]*>"
        names = "|".join(re.escape(name).replace(r"\-", "-") for name in self.classes)
        names = f"(?:{names})" if len(self.classes) > 1 else names
        return rf'<{re.escape(self.tag)}\b[^>]* class="(?:[^"]* )?{names}[ "][^>]*>'

    @property
    def closing(self) -> str:
        return f"</{re.escape(self.tag)}>"


def common_path(routes: Sequence[Sequence[Element]]) -> list[Tag]:
    """The last steps that the ways from several regions down to a field share, each with the classes that all have."""
    path = []
    for alike in zip(*map(reversed, routes), strict=False):
        if len({element.tag for element in alike}) > 1:
            break
        path.append(Tag(alike[0].tag, tuple(shared_classes(alike))))
    return path[::-1]


def concept_of(name: str, path: Sequence[Tag]) -> Concept:
    """The lead is the path's opening tags and the follow is its last closing tag.

    The lead does not run past an outer step's end, so a missing value is not taken from further on.
    """
    outer = "".join(f"{step.opening}(?:(?!{step.closing}).)*?" for step in path[:-1])
    return Concept(name, lead=outer + path[-1].opening, follow=path[-1].closing)
