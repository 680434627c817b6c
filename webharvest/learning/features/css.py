"""A visual feature's CSS selector, checked and turned into XPath."""

import re
from dataclasses import dataclass

import cssselect
from cssselect.xpath import XPathExpr

from webharvest.document.page import Element, Page
from webharvest.errors import HarvestError
from webharvest.learning.markup.selection import has_class
from webharvest.rules.xpath import select

_COMPOUND = r"[a-z][a-z0-9]*(?:\.[\w-]+)?"
_CHAIN = re.compile(rf"(?:\.[\w-]+ |{_COMPOUND} )*{_COMPOUND}")
_ALTERNATIVES = re.compile(r"([a-z][a-z0-9]*)\.[\w-]+(?:, ?\1\.[\w-]+)+")
_ATTRIBUTE = re.compile(r"[A-Za-z_][\w:.-]*")


@dataclass(frozen=True)
class Selector:
    css: str
    paths: tuple[str, ...]
    """An XPath for each of the selector's comma-separated alternatives."""
    tag: str | None
    """The tag of every element that it can select, if it names one."""
    attribute: str | None = None
    """From `::attr(NAME)`."""
    own_text: bool = False
    """From `::text`: the elements' own text, without their children's."""

    @property
    def path(self) -> str:
        return " | ".join(path + "/text()" * self.own_text for path in self.paths)

    @property
    def classes(self) -> list[str]:
        return re.findall(r"\.([\w-]+)", self.css)

    @property
    def is_plain(self) -> bool:
        """Whether opening tags can say all of it: it has only tags and classes, one inside the other."""
        return bool(_CHAIN.fullmatch(self.css) or _ALTERNATIVES.fullmatch(self.css))


class _Translator(cssselect.HTMLTranslator):
    """Writes classes and descendants as the other learned paths do."""

    def xpath_class(self, class_selector: cssselect.parser.Class) -> XPathExpr:
        return self.xpath(class_selector.selector).add_condition(has_class(class_selector.class_name))

    def xpath_descendant_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return left.join("//", right)


def compile_selector(css: str, role: str, prefix: str) -> Selector:
    """`role` names the selector in the error, and `prefix` is the XPath that leads to where it applies."""
    try:
        parsed = cssselect.parse(css)
        paths = tuple(f"{prefix}{_Translator().xpath(one.parsed_tree)}" for one in parsed)
        select(" | ".join(paths), _empty_element())
        endings = {_ending(one) for one in parsed}
        if len(endings) > 1:
            raise ValueError("its alternatives must all end in the same ::attr(NAME) or ::text, or in none")
    except (cssselect.SelectorError, HarvestError, ValueError, RecursionError) as error:
        raise HarvestError(f"{role}, {css!r}, is not a usable CSS selector: {str(error).rstrip('.')}.") from error
    tags = {_last_tag(one.parsed_tree) for one in parsed}
    return Selector(" ".join(css.split()), paths, tags.pop() if len(tags) == 1 else None, *endings.pop())


def _ending(selector: cssselect.Selector) -> tuple[str | None, bool]:
    match selector.pseudo_element:
        case None:
            return None, False
        case "text":
            return None, True
        case cssselect.FunctionalPseudoElement(name="attr", arguments=[name]) if _ATTRIBUTE.fullmatch(str(name.value)):
            return str(name.value).lower(), False
    raise ValueError("it may end only in ::attr(NAME) or ::text")


def _last_tag(tree: object) -> str | None:
    while not isinstance(tree, cssselect.parser.Element):
        tree = tree.subselector if isinstance(tree, cssselect.parser.CombinedSelector) else tree.selector  # type: ignore[attr-defined]
    return tree.element and tree.element.lower()


def _empty_element() -> Element:
    return Page("", "<p>").root
