"""What a long text has gained that may be the template's, as a new plug-in's sharing buttons are."""

from collections.abc import Iterable, Iterator

from webharvest.document.page import Element
from webharvest.document.text import BLOCKS, text_of, text_of_markup
from webharvest.drift.observations import Observation, is_long
from webharvest.drift.places import Place, Role, step_of
from webharvest.learning.examples.passages import letters
from webharvest.learning.fields.boilerplate import PROSE

_OPENING = 40  # letters


def inserts(before: Observation, now: Observation) -> frozenset[Place]:
    """The new blocks, as other pages would have them too: a box by its name, and a plain paragraph by its words."""
    if not (before.hit and now.hit and before.region and now.is_shown and is_long(now.values[0], now.field)):
        return frozenset()
    tops, olds = ([node for node in hit.source.nodes if not isinstance(node, str)] for hit in (now.hit, before.hit))
    kinds = {step_of(each) for node in olds for each in node.iter(*BLOCKS)}
    found = set()
    for block, text in _new_blocks(tops, letters(_text(before)), letters(_text(now))):
        step, is_plain = step_of(block), block.tag in PROSE and not block.get("class")
        # A rule that has come to read more finds blocks that the page always had.
        alike = (each for each in before.region.element.iter(block.tag) if step_of(each) == step)
        if (is_plain or step not in kinds) and text not in map(letters, map(text_of, alike)):
            found.add(Place(Role.OWN, text[:_OPENING] * is_plain, (step,)))
    return frozenset(found)


def is_kept_whole(before: Observation, now: Observation) -> bool:
    new = letters(_text(now))
    return all(letters(line) in new for line in _text(before).splitlines())


def _new_blocks(elements: Iterable[Element], old: str, new: str) -> Iterator[tuple[Element, str]]:
    """The outermost that have none of the old text's paragraphs."""
    for element in elements:
        text = letters(text_of(element))
        if text in old or element.tag not in BLOCKS:
            continue
        inner = (letters(text_of(each)) for each in element.iterdescendants(*BLOCKS))
        if old[:_OPENING] in text or any(len(each) > _OPENING and each in old for each in inner):
            yield from _new_blocks(element, old, new)
        elif text in new:
            yield element, text


def _text(seen: Observation) -> str:
    text = seen.hit.text if seen.hit else ""
    return text_of_markup(text) if seen.field.source == "markup" else text
