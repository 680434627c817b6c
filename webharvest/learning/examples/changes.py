"""An example's value may change after it was typed. A typo looks the same, so the page must identify the field."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from webharvest.document.labels import MAX_LABEL, label_of, text_nodes
from webharvest.document.page import Element
from webharvest.document.roles import is_struck
from webharvest.document.text import UNSHOWN, line_of, one_line
from webharvest.learning.annotation import Annotation, Location, Region
from webharvest.learning.examples.matching import amounts_of, matcher_for
from webharvest.learning.fields.trials import Readout
from webharvest.learning.markup.naming import affinity, words_of
from webharvest.learning.markup.selection import place_of
from webharvest.learning.markup.structured import declared

_FILLERS = frozenset({"amount", "our", "your", "current"})


def as_stated(annotation: Annotation) -> Annotation | None:
    """With the one amount that structured data or a label gives under the field's name, or with a revised text."""
    if not _is_amount(annotation):
        return replace(annotation, values=(text,), places=()) if (text := _revised(annotation)) else None
    for statements in (_declared, _labelled):
        if texts := [text for text in statements(annotation.field, annotation.record) if amounts_of(text)]:
            agree = frozenset.intersection(*map(amounts_of, texts))
            return replace(annotation, values=(texts[0],), places=()) if agree else None
    return None


def is_outdated(annotation: Annotation, locations: Sequence[Location]) -> bool:
    """The typed value is left only where it is struck out or means something else, and the page states another."""
    if not locations or not _is_amount(annotation):
        return bool(locations and _revised(annotation))
    if any(_may_be_current(annotation.field, location) for location in locations):
        return False
    now = as_stated(annotation)
    return now is not None and not matcher_for(annotation.values[0], annotation.record.page).matches(now.text)


def is_identified(annotation: Annotation, reading: Readout) -> bool:
    """Whether a label or structured data vouches for what a rule read in place of the annotation's value."""
    if reading.node is None or not _is_amount(annotation):
        return reading.node is not None and reading.texts[0] == _revised(annotation)
    if not (amounts := amounts_of(reading.texts[0])):
        return False
    label = label_of(reading.node)
    stated = [
        *_labelled(annotation.field, annotation.record),
        *(item.text for item in declared(annotation.record.page)),
    ]
    return bool(label and label.marked) or any(amounts & amounts_of(text) for text in stated)


def _is_amount(annotation: Annotation) -> bool:
    return not annotation.many and bool(matcher_for(annotation.values[0], annotation.record.page).amounts)


def _revised(annotation: Annotation) -> str:
    """The text that a label gives now, if a log leads to it from the typed one: `Status changed from New to Done`."""
    name, typed, region = annotation.field, annotation.text, annotation.record
    lines = (line for top in region.elements for line in top.iter("li", "p", "td")) if not annotation.many else ()
    entries = {line: line_of(line) for line in lines if _opens_with(name, line)}
    places = {place_of(line) for line, text in entries.items() if _says_more(text, name, typed)}
    log = {line: text for line, text in entries.items() if place_of(line) in places}
    stated = set(_labelled(name, region, {part for line in log for part in line.iter()})) if log else set()
    current = [text for text in stated if any(_says_more(entry, name, text) for entry in log.values())]
    return current[0] if len(current) == 1 and not any(typed in text for text in stated) else ""


def _opens_with(name: str, line: Element) -> bool:
    opening = next((text for text in map(str, line.itertext()) if text.strip()), "")
    return words_of(opening[:MAX_LABEL])[: len(words_of(name))] == words_of(name)


def _says_more(line: str, name: str, value: str) -> bool:
    return value != "" and value in line and len(words_of(line)) > len(words_of(f"{name} {value}"))


def _may_be_current(name: str, location: Location) -> bool:
    if location.shown:
        return not is_struck(location.node)
    keys = (
        location.leaf.keys[-1:]
        if location.leaf
        else [location.text[max(0, location.start - MAX_LABEL) : location.start]]
    )
    return affinity(name, " ".join([*keys, location.source, *map(str, location.node.values())])) > 0


def _names(name: str, wording: str) -> bool:
    return [word for word in words_of(wording) if word not in _FILLERS] == words_of(name)


def _declared(name: str, region: Region) -> Iterator[str]:
    return (item.text for item in declared(region.page) if region.is_page and _names(name, item.name))


def _labelled(name: str, region: Region, but: Container[Element] = ()) -> Iterator[str]:
    for element in (element for top in region.elements for element in top.iter() if element not in but):
        for node in text_nodes(element) if element.tag not in UNSHOWN else ():
            before, colon, after = one_line(node).replace("：", ":").partition(":")
            if colon and _names(name, before):
                yield after.strip()
            elif before and not is_struck(node) and (label := label_of(node)) and _names(name, label.text):
                yield before
