"""What a text has gained that may be the template's, as a new plug-in's sharing buttons are.

Each is given as the place that it would have on other pages too, since only those can tell.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from webharvest.document.page import Element
from webharvest.document.text import BLOCKS, text_of, text_of_markup
from webharvest.drift.observations import Observation, is_long
from webharvest.drift.places import Place, Role, step_of
from webharvest.learning.examples.passages import letters
from webharvest.learning.fields.boilerplate import PROSE
from webharvest.learning.markup.naming import affinity
from webharvest.learning.markup.steps import literal
from webharvest.rows import FieldType

_OPENING = 40  # letters
_PARAGRAPH = 80
_MAX_PARTS = 20


def inserts(before: Observation, now: Observation) -> frozenset[Place]:
    if not (before.hit and now.hit) or now.values == before.values:
        return frozenset()
    is_text = now.field.concept.type is FieldType.TEXT and not now.field.many
    found = _in_text(before, now) if is_text or is_long(now.values[0], now.field) else ()
    return frozenset(found) or frozenset(_around_names(before, now))


def exclusion_of(insert: Place) -> str:
    """Empty unless it is a box with a class."""
    tag, _, name = "".join(insert.setting).partition(".")
    return f"descendant-or-self::{tag}[has-class({literal(name)})]" if name and not insert.label else ""


def is_kept_whole(before: Observation, now: Observation) -> bool:
    """Whether the new text has each of the old one's lines, in order."""
    new, at = letters(_text(now)), 0
    return all((at := new.find(line, at)) >= 0 for line in map(letters, _text(before).splitlines()))


def _around_names(before: Observation, now: Observation) -> Iterator[Place]:
    """The site's name after a title, or a count after each tag. A status may well grow on most pages at once."""
    field = now.field
    is_name = field.concept.type is FieldType.TEXT and (field.many or affinity(field.name, "title"))
    if is_name and len(before.values) == len(now.values):
        pairs = zip(map(str, before.values), map(str, now.values), strict=True)
        frames = {re.sub(r"\d+", "0", new.replace(old, "…", 1)) if old in new else "…" for old, new in pairs}
        yield from (Place(Role.OWN, frame, ()) for frame in frames if len(frames) == 1 and frame != "…")


def _in_text(before: Observation, now: Observation) -> Iterator[Place]:
    """A box by its name. Prose goes by its words too, since writers may all add a table or a section."""
    if before.region is None or not now.is_shown:
        return
    kinds = {step_of(each) for top in _elements(before) for each in top.iter()}
    tops, old, new = _elements(now), letters(_text(before)), letters(_text(now))
    lines = set(map(letters, _text(before).splitlines()))
    # A line may be replaced by the same words on most pages, as "In stock" is.
    parts = _new_parts(tops if is_long(now.values[0], now.field) else chain(*tops), lines, old, new)
    for part, text in islice(parts, _MAX_PARTS):
        unlinked = len(text) - sum(len(letters(text_of(link))) for link in part.iter("a"))
        step, is_prose = step_of(part), part.tag in PROSE or unlinked > _PARAGRAPH
        # A rule that has come to read more finds parts that the page always had.
        alike = (each for each in before.region.element.iter(part.tag) if step_of(each) == step)
        if (is_prose or step not in kinds) and text != new and text not in map(letters, map(text_of, alike)):
            yield Place(Role.OWN, re.sub(r"\d+", "0", text)[:_OPENING] * is_prose, (step,))


def _new_parts(elements: Iterable[Element], lines: set[str], old: str, new: str) -> Iterator[tuple[Element, str]]:
    """The outermost that have none of the old text's paragraphs."""
    for element in elements:
        if (text := letters(text_of(element))) in lines or text in old:
            continue
        pieces = (letters(str(piece)) for piece in element.itertext())
        if old[:_OPENING] in text or any(len(piece) > _OPENING / 2 and piece in old for piece in pieces):
            yield from _new_parts(element, lines, old, new)
        elif text in new and (element.tag in BLOCKS or element.get("class")):
            yield element, text


def _elements(seen: Observation) -> list[Element]:
    return [node for node in seen.hit.source.nodes if not isinstance(node, str)] if seen.hit else []


def _text(seen: Observation) -> str:
    text = seen.hit.text if seen.hit else ""
    return text_of_markup(text) if seen.field.source == "markup" else text
