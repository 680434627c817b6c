"""What a node is to a reader, whatever its text says. Learning, applying a rule and drift all ask here."""

import re
from itertools import islice

from webharvest.document.labels import label_of
from webharvest.document.page import Element
from webharvest.document.text import Node, holder

_STRIKING_TAGS = ("del", "s", "strike")
_STRIKING_CLASS = re.compile(
    r"strike|line-?through|crossed|(?<![a-z])(?:old|was)(?:(?![a-z])|price)|price(?:old|was)|compare[-_]?at",
    re.IGNORECASE,
)
_HOLDS_BOTH = re.compile(r"(?<![a-z])(?:has|with|no)[-_]")
_FORMERLY = re.compile(
    r"\b(?:was|before|regular|original|list price|retail|rrp|msrp|uvp|statt|vorher|avant|antes|prima)\b"
    r"|原价|定价|市场价",
    re.IGNORECASE,
)
_RELATED = re.compile(r"related|recommend|similar|upsell|cross-?sell|carousel|recently")
_BOILERPLATE = re.compile(r"^(?:aside|nav|footer) |crumb")
_REACH = 3  # ancestors


def is_hidden(node: Node) -> bool:
    """Whether a reader does not see it."""
    return any(
        "hidden" in element.attrib or "display:none" in element.get("style", "").replace(" ", "")
        for element in _outwards(node)
    )


def is_struck(node: Node) -> bool:
    """Whether it is drawn or named as crossed out."""
    return any(map(strikes, _outwards(node)[: _REACH + 1]))


def is_former(node: Node, lead: str = "") -> bool:
    """Whether an amount is a former or reference price. `lead` is the text before it in its own node."""
    label = label_of(node)
    return is_struck(node) or bool(_FORMERLY.search(f"{label.text if label else ''} {lead}"))


def is_boilerplate(node: Node) -> bool:
    """Whether it belongs to the site's frame: a menu, a breadcrumb, a sidebar or a footer."""
    return any(_BOILERPLATE.search(_wording(element)) for element in _outwards(node)[:-2])


def is_related(node: Node) -> bool:
    """Whether it belongs to another record than the page's own, as in a strip of similar products."""
    return any(_RELATED.search(_wording(element)) for element in _outwards(node)[:-2])


def strikes(element: Element) -> bool:
    return element.tag in _STRIKING_TAGS or "line-through" in element.get("style", "") or bool(striking_class(element))


def striking_class(element: Element) -> str:
    names = element.get("class", "").split() if _STRIKING_CLASS.search(element.get("class", "")) else ()
    return next((name for name in names if _STRIKING_CLASS.search(name) and not _HOLDS_BOTH.search(name)), "")


def _outwards(node: Node) -> list[Element]:
    element = holder(node)
    return [] if element is None else [element, *islice(element.iterancestors(), 64)]


def _wording(element: Element) -> str:
    return f"{element.tag} {element.get('class', '')} {element.get('id', '')}".lower().replace("_", "-")
