"""A record's text of several paragraphs with no box of its own. It is learned by its first, and then read on."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from webharvest.document.page import Element
from webharvest.document.runs import is_built_like, run_from
from webharvest.document.text import is_sentence, joined_text, outwards, text_of
from webharvest.learning.annotation import Annotation
from webharvest.learning.examples.passages import ELLIPSIS, letters
from webharvest.learning.lists.listings import ExamplePage
from webharvest.learning.markup.grids import MAX_SPAN
from webharvest.learning.markup.selection import elements
from webharvest.learning.teaching import Example
from webharvest.rows import Column
from webharvest.rules.rule import FieldRule
from webharvest.rules.xpath import select

_PARAGRAPHS = ("p", "dd")


def with_first_paragraphs(example: Example, source: ExamplePage) -> Example:
    """A message in a box with its byline stays whole, since that is learned as a body."""
    firsts = {
        name: text_of(first)
        for name, text in example.fields.items()
        for first in (islice(_openings(text, source), 1) if isinstance(text, str) and is_sentence(text) else ())
        if not Column(name).is_body or _is_flat(first)
    }
    return replace(example, fields={**example.fields, **firsts}, opened=frozenset(firsts)) if firsts else example


def read_on(
    field: FieldRule, others: Sequence[FieldRule], given: Sequence[Annotation], heads: Sequence[Element]
) -> FieldRule:
    """With the paragraphs that follow the one that it reads, where the examples or the records show them to belong."""
    if field.many or field.source != "text" or not field.concept.takes_all:
        return field
    whole = replace(field, path=f"run({field.path})", join=True, runners_up=())
    runs = {head: run for head in heads if (run := elements(whole.path, head))}
    rest = {head: run[1:] for head, run in runs.items() if run[1:]}
    if not runs or any(run[0].tag not in _PARAGRAPHS for run in runs.values()) or _is_taken(rest, others, set(heads)):
        return field
    if any(each.opens_text for each in given):
        return whole
    if field.join and any(len(select(field.path, head)) > 1 for head in runs):
        return field
    if any(each.record.element in rest for each in given if each.values and each.is_known):
        return field
    if not rest:  # the next message may have more
        return whole if field.join and field.path.startswith("following") else field
    is_prose = all(_is_prose([run[0] for run in some.values()]) for some in (runs, rest))
    return whole if (field.join or (is_prose and len(rest) < len(runs))) and _are_enclosed(rest, heads) else field


def _openings(text: str, source: ExamplePage) -> Iterator[Element]:
    """The first of the paragraphs that say this text, or start and end as an abridged one does."""
    start, *later = map(letters, ELLIPSIS.split(text))
    for location in (location for location in source.locations(text) if location.shown):
        for first in (*outwards(location.node, 1), *location.node):
            if first.tag in _PARAGRAPHS and (before := first.getprevious()) is not None:
                own = letters(text_of(first))
                if own and (start.startswith(own) or own.startswith(start)) and (run := run_from(first, before))[1:]:
                    said = letters(joined_text(run))
                    is_abridged = bool(later) and said.startswith(start) and said.endswith(later[-1] or " ")
                    yield from [first] * (said == letters(text) or is_abridged)


def _is_flat(first: Element) -> bool:
    """Whether another byline and its paragraphs stand beside this one's."""
    byline, pairs = first.getprevious(), pairwise(outwards(first, 1)[-1])
    return (
        byline is not None and sum(after.tag == first.tag and is_built_like(each, byline) for each, after in pairs) > 1
    )


def _is_taken(rest: dict[Element, list[Element]], others: Sequence[FieldRule], heads: Collection[Element]) -> bool:
    """By another field, or as the next record."""

    def claimed(head: Element) -> set[Element]:
        return {above for other in others for node in select(other.path, head)[:1] for above in outwards(node)}

    return any(part in heads or part in claimed(head) for head, parts in rest.items() for part in parts[:MAX_SPAN])


def _is_prose(paragraphs: Sequence[Element]) -> bool:
    """And no remark that several records have, such as "Sold out"."""
    return 2 * len(set(filter(is_sentence, map(text_of, paragraphs)))) > len(paragraphs)


def _are_enclosed(rest: dict[Element, list[Element]], heads: Sequence[Element]) -> bool:
    """What only ever follows a list's last record may be the page's own."""
    known = set(heads)
    return any(
        parts[-1].getparent() is not head.getparent()
        or not known.isdisjoint(islice(parts[-1].itersiblings(), MAX_SPAN))
        for head, parts in rest.items()
    )
