"""A record's text of several paragraphs with no box of its own. It is learned by its first, and then read on."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise

from webharvest.document.page import Element
from webharvest.document.runs import is_built_like, run_from
from webharvest.document.text import STOPS, Node, is_sentence, outwards, text_of
from webharvest.learning.annotation import Annotation
from webharvest.learning.examples.passages import ELLIPSIS, letters
from webharvest.learning.lists.listings import ExamplePage, element_before
from webharvest.learning.lists.parts import template_tests, text_test
from webharvest.learning.markup.grids import MAX_SPAN
from webharvest.learning.markup.selection import elements, holds, predicates
from webharvest.learning.teaching import Example
from webharvest.rows import Column
from webharvest.rules.rule import FieldRule
from webharvest.rules.xpath import select

_PARAGRAPHS = ("p", "dd", "div")
_OPENING = 6  # words

_Runs = Mapping[Element, Sequence[Node]]


def with_first_paragraphs(example: Example, source: ExamplePage) -> Example:
    """A message in a box with its byline stays whole, since that is learned as a body."""
    firsts = {
        name: text_of(first)
        for name, text in example.fields.items()
        for first in (islice(_openings(text, source), 1) if isinstance(text, str) and is_sentence(text) else ())
        if not Column(name).is_body or _is_flat(first)
    }
    given = {name: str(example.fields[name]) for name in firsts}
    return replace(example, fields={**example.fields, **firsts}, opened=given) if firsts else example


def read_on(
    field: FieldRule, others: Sequence[FieldRule], given: Sequence[Annotation], heads: Sequence[Element]
) -> FieldRule:
    """With the paragraphs that follow the one that it reads, where the examples or the records show them to belong."""
    if field.many or field.source != "text" or not field.concept.takes_all:
        return field
    if not _is_text(next(filter(None, (select(field.path, head)[:1] for head in heads)), ())):
        return field
    taught = letters("".join(each.opens for each in given))
    whole = replace(field, path=_longer(field.path, heads, taught), join=True, runners_up=())
    runs = {head: run for head in heads if (run := list(filter(_text, select(whole.path, head))))}
    rest = {head: run[1:] for head, run in runs.items() if run[1:]}
    if not runs or not all(map(_is_text, runs.values())) or _is_taken(rest, others, set(heads)):
        return field
    if taught:
        return whole
    if field.join and any(len(select(field.path, head)) > 1 for head in runs):
        return field
    if any(each.record.element in rest for each in given if each.values and each.is_known):
        return field
    if not rest:  # the next message may have more
        return whole if field.join and field.path.startswith("following") else field
    is_prose = all(_is_prose([run[0] for run in some.values()]) for some in (runs, rest))
    return whole if (field.join or (is_prose and len(rest) < len(runs))) and _are_enclosed(rest, heads) else field


def _longer(path: str, heads: Sequence[Element], taught: str) -> str:
    """A path to bare text has all its lines. A run goes without the template's, unless they were taught."""
    if path.endswith("text()"):
        return path
    runs = {head: run for head in heads if (run := elements(f"run({path})", head))}
    later = [part for run in runs.values() for part in run[1:]]
    # What follows different records at the end of several pages closes the list.
    lasts = {head.getroottree().getroot(): run for head, run in runs.items()}.values()
    closing = Counter(text for _, text in sorted({(text_of(run[0]), text_of(p)) for run in lasts for p in run[1:]}))
    tests = [*template_tests(later, len(runs)), *(text_test(text) for text, count in closing.items() if count > 1)]
    kept = [part for part in later if taught and is_sentence(text := text_of(part)) and letters(text) in taught]
    tests = [test for test in dict.fromkeys(tests) if not any(holds(test, part) for part in kept)]
    return f"run({path})" + predicates(f"not({test})" for test in tests)


def _text(node: Node) -> str:
    return node.strip() if isinstance(node, str) else text_of(node)


def _is_text(run: Sequence[Node]) -> bool:
    """Paragraphs, or bare lines with a break between each two."""
    if run and not isinstance(run[0], str):
        return run[0].tag in _PARAGRAPHS
    breaks = (element_before(line) if isinstance(line, str) else None for line in run[1:])
    return bool(run) and all(each is not None and each.tag == "br" for each in breaks)


def _openings(text: str, source: ExamplePage) -> Iterator[Element]:
    """The first of the paragraphs that say this text, or start and end as an abridged one does."""
    start, *later = map(letters, ELLIPSIS.split(text))
    # A caption may stand between them.
    locations = source.locations(text) or source.locations(" ".join(text.split()[:_OPENING]))
    for location in (location for location in locations if location.shown):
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
    sentences = {text for text in map(_text, paragraphs) if is_sentence(text) and text.endswith(STOPS)}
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
