"""Replies: records that are set inside or under others of their list. Rules are learned at the top, and widened."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import islice

from webharvest.document.page import Element, Page
from webharvest.document.text import outwards
from webharvest.learning.lists.listings import ExamplePage
from webharvest.learning.markup.kinship import Kinship, shape
from webharvest.learning.markup.regions import route, shared_classes
from webharvest.learning.markup.selection import has_class, predicates, selection_of
from webharvest.learning.markup.steps import is_generated, tag_test
from webharvest.learning.teaching import Example
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule
from webharvest.rules.threads import answered, indent_of
from webharvest.rules.xpath import select

_MAX_CLASSES = 6
_WRAPPERS = 3  # elements around a reply's values, one of which is its record
_MOST = 0.7


def with_replies(rule: Rule, pages: Sequence[Page], *, expected: bool = False) -> Rule:
    """The rule stays as it is unless the pages show replies, or they are `expected` and its records have a class."""
    known = [{region: _filled(found) for region, found in records(rule, page)} for page in pages]
    heads = [region for regions in known for region in regions]
    if not heads or not (expected or any(map(_may_have_replies, heads))):
        return rule
    gains = {wider: gain for wider in _wider(rule, heads, pages) if (gain := _gain(wider, pages, known)) is not None}
    best = max(gains, key=gains.__getitem__, default=rule)
    return best if gains.get(best) or (expected and best.region.endswith("]")) else rule


def lifted(example: Example, page: Page) -> Iterator[Page]:
    """If the example may be a reply: copies of its page in which it stands for the message that opens its branch."""
    source = ExamplePage(page)
    located = [[each.node for each in source.locations(value) if each.shown] for _, value in source.values(example)]
    rarest = min(filter(None, located), key=len, default=[])
    holders = [{above for node in nodes for above in outwards(node)} for nodes in located if nodes]
    records = [above for node in rarest[:1] for above in outwards(node) if all(above in each for each in holders)]
    for reply in records[:_WRAPPERS]:
        if (top := _opener(reply, source.kinship)) is not None:
            root = deepcopy(page.root)
            copies = dict(zip(page.root.iter(), root.iter(), strict=True))
            next(copies[top].iterancestors()).replace(copies[top], copies[reply])
            yield page.showing(root, page.name)


def _opener(reply: Element, kinship: Kinship) -> Element | None:
    """The outermost element of its build that holds it, or comes right before something that does."""
    look = shape(reply)
    for above in route(None, reply)[2:-1]:
        for other in (above, *islice(above.itersiblings(preceding=True), 1)):
            if kinship.alike(reply, other) and len(look & shape(other)) >= _MOST * len(look):
                return other
    return None


def _filled(found: Mapping[str, object]) -> int:
    return sum(map(bool, found.values()))


def _may_have_replies(head: Element) -> bool:
    after = head.getnext()
    if after is not None and after.tag == head.tag and indent_of(after) > indent_of(head):
        return True
    holders = (
        [head]
        if after is None or (after.tag == head.tag and after.get("class") == head.get("class"))
        else [head, after]
    )
    return any(
        bool(set(inner.get("class", "").split()) & set(head.get("class", "").split())) or inner.attrib == head.attrib
        for holder in holders
        for inner in holder.iterdescendants(head.tag)
    )


def _wider(rule: Rule, heads: Sequence[Element], pages: Sequence[Page]) -> Iterator[Rule]:
    """The same container, and the records at any depth in it. A class such as `depth-1` names one depth only.

    With no class, a record is what has the parts that hold its fields.
    """
    marker = "record"
    container = selection_of(heads, pages, marker).place.removesuffix(marker).rstrip("/")
    container = container[: container.rfind("]") + 1] or container
    names = [name for name in shared_classes(heads) if not is_generated(name) and not name[-1].isdigit()]
    by_parts = [field.path for field in rule.fields if all(select(field.path, head) for head in heads)]
    for tests in (*([has_class(name)] for name in names[:_MAX_CLASSES]), [], *[by_parts] * (not names)):
        yield replace(rule, region=f"{container}//{tag_test(heads[0])}{predicates(tests)}")


def _gain(wider: Rule, pages: Sequence[Page], known: Sequence[dict[Element, int]]) -> int | None:
    """How many replies it adds; None if it loses a record, or adds what is no reply or has few of the fields."""
    gain = robbed = 0
    for page, had in zip(pages, known, strict=True):
        found = {region: _filled(hits) for region, hits in records(wider, page)}
        if not had.keys() <= found.keys():
            return None
        for (region, filled), answers in zip(found.items(), answered(list(found)), strict=True):
            if region not in had and (answers is None or 2 * filled <= len(wider.fields)):
                return None
        gain += len(found) - len(had)
        robbed += sum(found[region] < filled for region, filled in had.items())
    # A part of each record, such as its byline, would pass for a reply and take its fields.
    return None if 2 * robbed > sum(map(len, known)) else gain
