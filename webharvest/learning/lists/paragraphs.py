"""A record's text of several paragraphs with no box of its own. It is learned by one, and then read on."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise

from webharvest.document.page import Element
from webharvest.document.runs import is_built_like, run_from
from webharvest.document.text import STOPS, Node, is_sentence, outwards, text_of
from webharvest.learning.annotation import Annotation, Taught
from webharvest.learning.examples.passages import ELLIPSIS, letters
from webharvest.learning.lists.listings import ExamplePage, Listing, element_before
from webharvest.learning.lists.parts import template_tests, text_test
from webharvest.learning.markup.grids import MAX_SPAN
from webharvest.learning.markup.regions import within
from webharvest.learning.markup.selection import elements, holds, predicates
from webharvest.learning.teaching import Example
from webharvest.rows import Column
from webharvest.rules.rule import FieldRule
from webharvest.rules.xpath import select

_PARAGRAPHS = ("p", "dd", "div")
_OPENING = 6  # words

_Runs = Mapping[Element, Sequence[Node]]


def with_one_paragraph(example: Example, source: ExamplePage) -> Example:
    """Of each such text, the one next to the record's other values. A message in a box is learned whole, as a body."""
    kept = {}
    for name, text in example.fields.items():
        for run in _runs_of(text, source) if isinstance(text, str) and is_sentence(text) else ():
            first, byline = run[0], run[0].getprevious()
            if _is_signed_below(run[-1], [value for field, value in source.values(example) if field != name], source):
                kept[name] = text_of(run[-1])
            elif byline is not None and (
                _is_flat(byline, first) or (run == run_from(first, byline) and not Column(name).is_body)
            ):
                kept[name] = text_of(first)
    given = {name: str(example.fields[name]) for name in kept}
    return replace(example, fields={**example.fields, **kept}, whole_texts=given) if kept else example


def earlier_paragraphs(listing: Listing, records: Iterable[Element]) -> set[Element]:
    """Where an example has shown that texts run on to their signatures, only the last paragraph of each is a record."""
    signature, texts = listing.head.getnext(), (listing.example.fields[name] for name in listing.example.whole_texts)
    if signature is None or text_of(listing.head) not in texts:
        return set()
    return {each for each in records if (after := each.getnext()) is None or not is_built_like(after, signature)}


def read_on(
    field: FieldRule, others: Sequence[FieldRule], given: Sequence[Annotation], heads: Sequence[Element]
) -> FieldRule:
    """With the paragraphs beside the one that it reads, where the examples or the records show them to belong."""
    if field.many or field.source != "text" or not field.concept.takes_all:
        return field
    if not _is_text(next(filter(None, (select(field.path, head)[:1] for head in heads)), ())):
        return field
    taught = letters("".join(each.whole_text for each in given))
    way = -1 if field.path == "." and any(map(_is_last_paragraph, given)) else 1
    whole = replace(field, path=_longer(field.path, way, heads, taught), join=True, runners_up=())
    runs = {head: run[::way] for head in heads if (run := list(filter(_text, select(whole.path, head))))}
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


def _is_last_paragraph(given: Annotation) -> bool:
    return bool(given.whole_text) and not letters(given.whole_text).startswith(letters(given.text))


def _longer(path: str, way: int, heads: Sequence[Element], taught: str) -> str:
    """A path to bare text has all its lines. A run goes without the template's, unless they were taught."""
    if path.endswith("text()"):
        return path
    path = f"run({path})" if way > 0 else "run-above()"
    runs = {head: run[::way] for head in heads[::way] if (run := elements(path, head))}
    later = [part for run in runs.values() for part in run[1:]]
    # What stands beside different records at one end of several pages is the list's own.
    lasts = {head.getroottree().getroot(): run for head, run in runs.items()}.values()
    closing = Counter(text for _, text in sorted({(text_of(run[0]), text_of(p)) for run in lasts for p in run[1:]}))
    tests = [*template_tests(later, len(runs)), *(text_test(text) for text, count in closing.items() if count > 1)]
    kept = [part for part in later if taught and is_sentence(text := text_of(part)) and letters(text) in taught]
    tests = [test for test in dict.fromkeys(tests) if not any(holds(test, part) for part in kept)]
    return path + predicates(f"not({test})" for test in tests)


def _text(node: Node) -> str:
    return node.strip() if isinstance(node, str) else text_of(node)


def _is_text(run: Sequence[Node]) -> bool:
    """Paragraphs, or bare lines with a break between each two."""
    if run and not isinstance(run[0], str):
        return run[0].tag in _PARAGRAPHS
    breaks = (element_before(line) if isinstance(line, str) else None for line in run[1:])
    return bool(run) and all(each is not None and each.tag == "br" for each in breaks)


def _runs_of(text: str, source: ExamplePage) -> Iterator[list[Element]]:
    """The paragraphs that say this text, or start and end as an abridged one does."""
    start, *later = map(letters, ELLIPSIS.split(text))
    end = later[-1] if later else ""
    # A caption may stand between them.
    locations = source.locations(text) or source.locations(" ".join(text.split()[:_OPENING]))
    near = (
        each for at in locations if at.shown for each in (*outwards(at.node, 1), *at.node) if each.tag in _PARAGRAPHS
    )
    for first in dict.fromkeys(near):
        if (own := letters(text_of(first))) and (start.startswith(own) or own.startswith(start)):
            run = run_from(first, source.page.root)
            for size, said in enumerate(accumulate(letters(text_of(part)) for part in run), 1):
                if said == letters(text) or (end and said.startswith(start) and said.endswith(end)):
                    yield from [run[:size]] * (size > 1)
                    break


def _is_flat(one: Element, after: Element) -> bool:
    """Whether another record's like pair stands beside these two."""
    return (
        sum(later.tag == after.tag and is_built_like(each, one) for each, later in pairwise(outwards(one, 1)[-1])) > 1
    )


def _is_signed_below(last: Element, values: Sequence[Taught], source: ExamplePage) -> bool:
    """With all of the record's other values, in one of several such lines."""
    if (line := last.getnext()) is None or sum(is_built_like(each, line) for each in outwards(line, 1)[-1]) < 2:
        return False
    return bool(values) and all(any(within(at.node, line) for at in source.locations(value)) for value in values)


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
