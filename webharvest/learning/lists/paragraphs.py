"""A record's text of several paragraphs with no box of its own. It is learned by its first, and then read on."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise

from webharvest.document.page import Element
from webharvest.document.runs import is_built_like, run_from
from webharvest.document.text import Node, is_sentence, outwards, text_of
from webharvest.learning.annotation import Annotation
from webharvest.learning.examples.passages import ELLIPSIS, letters
from webharvest.learning.lists.listings import ExamplePage, element_before
from webharvest.learning.markup.grids import MAX_SPAN
from webharvest.learning.markup.selection import elements, predicates
from webharvest.learning.markup.steps import literal
from webharvest.learning.teaching import Example
from webharvest.rows import Column
from webharvest.rules.rule import FieldRule
from webharvest.rules.xpath import select

_PARAGRAPHS = ("p", "dd", "div")
_STOPS = (".", "!", "?", "。")
_OPENING = re.compile(r"\w+ ?[:：]|\w+ \w+[ :：]")  # many texts open with "The"
_USUAL = 0.8
_FEW = 3

_Runs = Mapping[Element, Sequence[Node]]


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
    whole = replace(field, path=_longer(field.path, heads), join=True, runners_up=())
    runs = {head: run for head in heads if (run := list(filter(_text, select(whole.path, head))))}
    rest = {head: run[1:] for head, run in runs.items() if run[1:]}
    if not runs or not all(map(_is_text, runs.values())) or _is_taken(rest, others, set(heads)):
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


def _longer(path: str, heads: Sequence[Element]) -> str:
    """A path to bare text has all its lines. A run goes without the template's lines, such as "Posted by Ann"."""
    if path.endswith("text()"):
        return path
    runs = [run for head in heads if (run := elements(f"run({path})", head))]
    counts = Counter(found[0] for run in runs for part in run[1:] if (found := _OPENING.match(text_of(part))))
    usual = (opening for opening, count in counts.items() if count >= max(_FEW, _USUAL * len(runs)))
    return f"run({path})" + predicates(f"not(starts-with(normalize-space(), {literal(each)}))" for each in usual)


def _text(node: Node) -> str:
    return node.strip() if isinstance(node, str) else text_of(node)


def _is_text(run: Sequence[Node]) -> bool:
    if not isinstance(run[0], str):
        return run[0].tag in _PARAGRAPHS
    return all(isinstance(line, str) and getattr(element_before(line), "tag", "") == "br" for line in run[1:])


def _openings(text: str, source: ExamplePage) -> Iterator[Element]:
    """The first of the paragraphs that say this text, or start and end as an abridged one does."""
    start, *later = map(letters, ELLIPSIS.split(text))
    for location in (location for location in source.locations(text) if location.shown):
        for first in (*outwards(location.node, 1), *location.node):
            if first.tag in _PARAGRAPHS and (before := first.getprevious()) is not None:
                own = letters(text_of(first))
                if own and (start.startswith(own) or own.startswith(start)) and (run := run_from(first, before))[1:]:
                    said = list(accumulate(letters(text_of(part)) for part in run))[1:]
                    said = said if _is_flat(first) else said[-1:]  # other fields may follow
                    is_abridged = any(
                        each.startswith(start) and each.endswith(end) for each in said for end in later[-1:] if end
                    )
                    yield from [first] * (letters(text) in said or is_abridged)


def _is_flat(first: Element) -> bool:
    """Whether another byline and its paragraphs stand beside this one's."""
    byline, pairs = first.getprevious(), pairwise(outwards(first, 1)[-1])
    return (
        byline is not None and sum(after.tag == first.tag and is_built_like(each, byline) for each, after in pairs) > 1
    )


def _is_taken(rest: _Runs, others: Sequence[FieldRule], heads: Collection[Element]) -> bool:
    """By another field, or as the next record."""

    def claimed(head: Element) -> set[Node]:
        nodes = [node for other in others for node in select(other.path, head)[:1]]
        return {*nodes, *(above for node in nodes for above in outwards(node))}

    return any(part in heads for parts in rest.values() for part in parts) or any(
        not claimed(head).isdisjoint(parts) for head, parts in rest.items()
    )


def _is_prose(paragraphs: Sequence[Node]) -> bool:
    """Unlike titles, and a remark that several records have."""
    sentences = {text for text in map(_text, paragraphs) if is_sentence(text) and text.endswith(_STOPS)}
    return 2 * len(sentences) > len(paragraphs)


def _are_enclosed(rest: _Runs, heads: Sequence[Element]) -> bool:
    """What only ever follows a list's last record may be the page's own."""
    known, lasts = set(heads), ((head, parts[-1]) for head, parts in rest.items())
    return any(
        isinstance(last, str)
        or last.getparent() is not head.getparent()
        or not known.isdisjoint(islice(last.itersiblings(), MAX_SPAN))
        for head, last in lasts
    )
