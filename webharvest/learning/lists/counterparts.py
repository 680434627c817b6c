"""The values that a block in other markup has for the fields of a taught record."""

from collections.abc import Iterator
from dataclasses import replace

from webharvest.document.page import Element
from webharvest.document.roles import is_struck
from webharvest.document.text import HEADINGS, text_of
from webharvest.learning.annotation import Location, Region
from webharvest.learning.examples.matching import amounts_of, days_of
from webharvest.learning.lists.listings import Listing, holder_of
from webharvest.learning.markup.naming import words_of
from webharvest.learning.markup.regions import route
from webharvest.learning.markup.steps import classes_of
from webharvest.rules.apply import read_field
from webharvest.rules.rule import FieldRule, Rule

_PROSE = 30  # characters


def counterparts(rule: Rule, model: Listing, block: Region) -> dict[str, str | list[str]]:
    """A field with no clear counterpart is left out. No element serves two fields that had one each."""
    locations = dict(reversed(model.found))
    fields = [field for field in rule.fields if field.name in locations]
    values: dict[str, str | list[str]] = {}
    used: dict[Element, Element] = {}
    for sign in (_same_name, _same_role):
        for field in fields:
            location = locations[field.name]
            for nodes in () if field.name in values else sign(field, location, model, block.element):
                free = [node for node in nodes if used.get(node, location.node) is location.node or not location.shown]
                read = filter(None, (read_field(replace(field, path="."), node, block.page) for node in free))
                texts = [text for found in read for text in ([found] if isinstance(found, str) else found)]
                if texts and (field.many or len(set(texts)) == 1):
                    values[field.name] = texts if field.many else texts[0]
                    used |= dict.fromkeys(free if location.shown else (), location.node)
                    break
    return values


def _same_name(field: FieldRule, location: Location, model: Listing, block: Element) -> Iterator[list[Element]]:
    """The elements with the value's own class, and then those named after it or after the field, as `lead-title`."""
    node, inside = (
        holder_of(location),
        [inner for inner in block.iterdescendants() if is_struck(inner) == is_struck(location.node)],
    )
    names = {*classes_of(node), node.get("itemprop")} - {None}
    yield [inner for inner in inside if names & {*classes_of(inner), inner.get("itemprop")}]
    if location.shown:
        words = {*words_of(field.name), *(word for name in classes_of(node) for word in words_of(name)[-1:])}
        named = [
            inner for inner in inside if words & {word for name in classes_of(inner) for word in words_of(name)[-1:]}
        ]
        yield [leaf for inner in named for leaf in inner.iter(node.tag)] if field.many else named


def _same_role(field: FieldRule, location: Location, model: Listing, block: Element) -> Iterator[list[Element]]:
    """A heading for a heading, an amount for an amount, a date for a date, and prose for prose."""
    node, text = holder_of(location), location.text[location.start : location.end]
    headings = list(block.iter(*HEADINGS))
    leaves = [inner for inner in block.iterdescendants() if len(inner) == 0 and is_struck(inner) == is_struck(node)]
    if not location.shown:
        yield [inner for heading in headings for inner in heading.iter(node.tag)]
        yield list(block.iter(node.tag))
    elif field.many:
        return
    elif amounts_of(text):
        yield [leaf for leaf in leaves if amounts_of(text_of(leaf))]
    elif days_of(text):
        yield [leaf for leaf in leaves if days_of(text_of(leaf))]
    elif any(above.tag in (*HEADINGS, "a") for above in route(model.head, node)):
        if field.name == model.title:
            yield [heading for heading in headings if heading.find(".//a") is not None] or headings
            yield list(block.iter("a"))
    else:
        yield [
            inner for inner in block.iter("p") if len(text_of(inner)) >= min(_PROSE, len(text) / 2) and node.tag == "p"
        ]
        yield [inner for inner in block.iter("p") if min(len(text_of(inner)), len(text)) >= _PROSE]
