"""An example's price may change after it was typed. A typo looks the same, so the page must identify the field."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from webharvest.document.labels import MAX_LABEL, label_of, text_nodes
from webharvest.document.roles import is_struck
from webharvest.document.text import one_line
from webharvest.learning.annotation import Annotation, Location, Region
from webharvest.learning.examples.matching import amounts_of, matcher_for
from webharvest.learning.fields.trials import Readout
from webharvest.learning.markup.naming import affinity, words_of
from webharvest.learning.markup.structured import declared

_FILLERS = frozenset({"amount", "our", "your", "current"})


def stated_amount(annotation: Annotation) -> Annotation | None:
    """With the one amount that structured data or a label gives under the field's name, if there is one."""
    if not _is_amount(annotation):
        return None
    for statements in (_declared, _labelled):
        if texts := [text for text in statements(annotation.field, annotation.record) if amounts_of(text)]:
            agree = frozenset.intersection(*map(amounts_of, texts))
            return replace(annotation, values=(texts[0],), places=()) if agree else None
    return None


def is_outdated(annotation: Annotation, locations: Sequence[Location]) -> bool:
    """The typed amount is left only where it is struck out or means something else, and the page states another."""
    if (
        not locations
        or not _is_amount(annotation)
        or any(_may_be_current(annotation.field, location) for location in locations)
    ):
        return False
    now = stated_amount(annotation)
    return now is not None and not matcher_for(annotation.values[0], annotation.record.page).matches(now.text)


def is_identified(annotation: Annotation, reading: Readout) -> bool:
    """Whether a label or structured data vouches for what a rule read in place of the annotation's amount."""
    if not _is_amount(annotation) or reading.node is None or not (amounts := amounts_of(reading.texts[0])):
        return False
    label = label_of(reading.node)
    stated = [
        *_labelled(annotation.field, annotation.record),
        *(item.text for item in declared(annotation.record.page)),
    ]
    return bool(label and label.marked) or any(amounts & amounts_of(text) for text in stated)


def _is_amount(annotation: Annotation) -> bool:
    return not annotation.many and bool(matcher_for(annotation.values[0], annotation.record.page).amounts)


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


def _labelled(name: str, region: Region) -> Iterator[str]:
    for element in (element for top in region.elements for element in top.iter()):
        own = [element.text, *(child.tail for child in element)]
        if element.tag == "script" or not any(text and any(map(str.isdigit, text[:200])) for text in own):
            continue
        for node in text_nodes(element):
            before, colon, after = one_line(node).replace("：", ":").partition(":")
            if colon and _names(name, before):
                yield after.strip()
            elif amounts_of(before) and not is_struck(node) and (label := label_of(node)) and _names(name, label.text):
                yield before
