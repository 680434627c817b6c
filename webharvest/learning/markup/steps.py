"""One step of an XPath: the ways to name an element, and how likely each is to hold on other pages."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from webharvest.document.page import Element
from webharvest.document.text import storable
from webharvest.learning.weights import cost

Traits: TypeAlias = tuple[str, ...]
"""What may make a path or a cut fail on another page. Each is a feature in the table `fields` of weights.toml."""

# The ways of naming an element.
DECLARED: Traits = ()
NAMED = ("named",)
STYLED = ("styled",)
BARE = ("bare",)
GENERATED = ("generated",)
_WEAK = (*STYLED, *BARE, *GENERATED)

_DECLARING = ("itemprop", "property")
_NAMING = (
    "id",
    "name",
    "rel",
    "data-testid",
    "data-test",
    "data-test-id",
    "data-qa",
    "data-cy",
    "data-hook",
    "data-th",
    "data-label",
)
_TELLING_TAGS = frozenset("address article blockquote del h1 ins main s strike time title".split())
_MAX_CLASSES = 6

STATES = frozenset("active alt current even first last odd selected".split())
"""Classes that some of a list's like items have."""

_XML_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_NUMBERED = re.compile(r"([A-Za-z][A-Za-z_-]{3,})\d+")  # such as `post_message_17`
_GENERATED = re.compile(
    r"\d{3}|\d[a-zA-Z]+\d|^(?:css|sc|jsx|svelte|ng)-|^_|[a-z]\d+[a-zA-Z]"
    r"|(?:^|[-_])(?=[a-zA-Z]{4,7}$)(?:[a-z]*[A-Z]{2,}[a-z]|[a-zA-Z]*[A-Z][a-z]?[A-Z])"
)
_STYLING = re.compile(
    r"(?:^|[-_])(?:col|cols|row|grid|span\d+|flex|clear|clearfix|left|right|center|bold|small|medium|large|xs|sm|md|lg"
    r"|xl|size|color|font|align|spacing|inline|block|hidden|active|selected|first|last|odd|even)(?:$|[-_\d])"
    r"|(?:in|out-?of)-?stock"
    r"|^(?:[mp][trblxy]?|[whd]|text|bg|is|has|no|fa)-|[:\[/]"
)


class PathStep(NamedTuple):
    xpath: str
    traits: Traits

    @property
    def is_named(self) -> bool:
        """Whether it says what the element is, rather than how it looks or where it stands."""
        return not any(trait in _WEAK for trait in self.traits)


@lru_cache(maxsize=4096)
def cost_of(traits: Traits) -> float:
    return round(cost("fields", Counter(traits)), 6)


def literal(text: str) -> str:
    """XPath 1.0 has no escapes, so a text with both kinds of quote is pieced together."""
    text = storable(text)
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('" + "', \"'\", '".join(text.split("'")) + "')"


def is_xml_name(name: str) -> bool:
    return bool(_XML_NAME.fullmatch(name))


@lru_cache(maxsize=2**14)
def is_generated(name: str) -> bool:
    """A hash or a serial number, which the next build or the next record will not have."""
    return bool(_GENERATED.search(name))


def is_styling(name: str) -> bool:
    """A class that says how an element looks or what state it is in, and not what it is."""
    return bool(_STYLING.search(name))


def tag_test(element: Element) -> str:
    return element.tag if is_xml_name(element.tag) else f"*[name()={literal(element.tag)}]"


def classes_of(element: Element) -> list[str]:
    return element.get("class", "").split()


def unstriped(name: str) -> str:
    """The same for `row`, `row1` and `row2`, which a list's entries have by turns."""
    return re.sub(r"(?<=[a-z])[12]$", "", name)


def position_of(element: Element) -> int:
    return 1 + sum(1 for _ in element.itersiblings(element.tag, preceding=True))


def steps(element: Element) -> list[PathStep]:
    """The cheapest first. Among equals, a longer class comes before a shorter, since it says more."""
    tag = tag_test(element)
    found = [
        PathStep(f"{tag}[@{attribute}={literal(value)}]", _naming(value, traits))
        for attributes, traits in ((_DECLARING, DECLARED), (_NAMING, NAMED))
        for attribute in attributes
        if (value := element.get(attribute)) and not (attribute == "rel" and value.startswith("no"))
    ]
    if element.tag in _TELLING_TAGS:
        found.append(PathStep(tag, NAMED))
    classes = sorted(classes_of(element), key=lambda name: (cost_of(_class_naming(name)), -len(name)))[:_MAX_CLASSES]
    found += [PathStep(f"{tag}[has-class({literal(name)})]", _class_naming(name)) for name in classes]
    if classes:
        # All the classes and no more: this tells `price` from `price old`.
        whole = max(map(_class_naming, classes_of(element)), key=cost_of) + NAMED
        found.append(PathStep(f"{tag}[@class={literal(element.get('class', ''))}]", whole))
    if stem := _NUMBERED.fullmatch(element.get("id", "")):
        found.append(PathStep(f"{tag}[starts-with(@id, {literal(stem[1])})]", _class_naming(stem[1])))
    if folder := re.search(r"(?<![/:])/[a-zA-Z_-]+/|[?&][a-zA-Z_]+=", element.get("href", "")):
        found.append(PathStep(f"{tag}[contains(@href, {literal(folder[0])})]", STYLED))
    if element.tag not in _TELLING_TAGS:
        found.append(PathStep(tag, BARE))
    return sorted(found, key=lambda step: cost_of(step.traits))


def _naming(name: str, traits: Traits) -> Traits:
    """`row2` is a position by another name."""
    if is_generated(name):
        return GENERATED
    return STYLED if re.search(r"\d$", name) else traits


@lru_cache(maxsize=2**14)
def _class_naming(name: str) -> Traits:
    return _naming(name, STYLED if is_styling(name) else NAMED)
