"""Everything in a region that can hold a value, indexed once for all the values that are looked for."""

from collections.abc import Sequence
from functools import cached_property

from webharvest.document.index import ShownText
from webharvest.document.page import Element
from webharvest.document.state import code_of
from webharvest.document.text import one_line
from webharvest.learning.markup.structured import Leaf, leaves_in

# These say how an element is drawn or what it is for, and their short values match examples by chance.
_NOT_DATA = frozenset(
    "align border cellpadding cellspacing cols colspan d fill height itemprop itemtype maxlength name points property"
    " rel role rows rowspan size sizes tabindex target transform type viewbox width x y".split()
)


class Contents:
    def __init__(self, elements: Sequence[Element]) -> None:
        self._elements = elements

    @cached_property
    def shown(self) -> ShownText:
        return ShownText(self._elements)

    @cached_property
    def attributes(self) -> list[tuple[Element, str, str]]:
        return [
            (element, str(name), str(value))
            for top in self._elements
            for element in top.iter()
            for name, value in element.items()
            if value and name not in _NOT_DATA and not str(name).startswith("{")  # lxml would read a namespace there
        ]

    @cached_property
    def attribute_texts(self) -> dict[str, str]:
        """Each distinct value on one line. Most are classes, which a page repeats many times."""
        return {value: one_line(value) for value in {value for _, _, value in self.attributes}}

    @cached_property
    def scripts(self) -> list[Element]:
        return [script for top in self._elements for script in top.iter("script") if script.text]

    @cached_property
    def leaves(self) -> list[tuple[Element, str, list[Leaf]]]:
        """The JSON in scripts and attributes: its element, the attribute's name if any, and its scalars."""
        texts = [(script, "", code_of(script)) for script in self.scripts]
        texts += [(element, name, value) for element, name, value in self.attributes if value.startswith(("{", "[{"))]
        return [(element, name, leaves) for element, name, text in texts if (leaves := leaves_in(text))]
