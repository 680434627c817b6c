"""A list's rules, from the page's markup or else from the data that it keeps for its scripts."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from webharvest.document.page import Page
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.examples.diagnosis import ExampleNotFound
from webharvest.learning.examples.locate import locate
from webharvest.learning.examples.matching import matcher_for
from webharvest.learning.lists.learn import learn_list
from webharvest.learning.lists.listings import ExamplePage
from webharvest.learning.lists.replies import lifted, with_replies
from webharvest.learning.lists.subjects import lists_around, most_on_a_page, names_page
from webharvest.learning.markup.state import holders_of, state_at
from webharvest.learning.teaching import Example
from webharvest.rules.apply import regions
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule

_MAX_HOLDERS = 3
_CHECKED = 8  # examples, or pages

_Learned = tuple[list[Rule], tuple[str, ...]]
_Teacher = Callable[[Sequence[Example], Mapping[str, Page]], _Learned]


def learn_records(
    table: str,
    examples: Sequence[Example],
    pages: Mapping[str, Page],
    unlabelled: Sequence[Page],
    *,
    tolerant: bool = False,
    replies: bool = False,
) -> _Learned:
    """As `learn_list`. With `replies`, the rules are made ready for replies that no sample shows."""

    def learned(pages: Mapping[str, Page], unlabelled: Sequence[Page]) -> _Learned:
        sample = list(dict.fromkeys([*(pages[example.page] for example in examples), *unlabelled]))

        def taught_by(some: Sequence[Example], shown: Mapping[str, Page]) -> _Learned:
            rules, warnings = learn_list(table, some, shown, unlabelled, tolerant=tolerant)
            return [with_replies(rule, sample, expected=replies) for rule in rules], warnings

        return _from_replies(examples, pages, sample, taught_by, tolerant) if replies else taught_by(examples, pages)

    shown: _Learned | ExampleNotFound
    try:
        shown = learned(pages, unlabelled)
        # Values that stand here and there on the page make one record of its body, which is no list.
        tops = (top for rule in shown[0] for top in regions(rule, pages[examples[0].page]))
        is_list = any(top.tag != "body" for top in tops)
        if is_list and _reads(shown[0], examples, pages) and not is_listed_in_state(examples[0], pages):
            return shown
    except ExampleNotFound as error:
        shown = error
    for holder in _holders(examples, pages):
        data = {
            page.name: tree
            for page in (*(pages[e.page] for e in examples), *unlabelled)
            if (tree := state_at(holder, page))
        }
        with suppress(ExampleNotFound):
            rules, warnings = learned(data, [data[page.name] for page in unlabelled if page.name in data])
            if _reads(rules, examples, data):
                return [replace(rule, json=holder) for rule in rules], warnings
    if isinstance(shown, ExampleNotFound):
        raise shown
    return shown


def _from_replies(
    examples: Sequence[Example], pages: Mapping[str, Page], sample: Sequence[Page], teach: _Teacher, tolerant: bool
) -> _Learned:
    """A reply among the examples is taken for a part of the one that it answers. One at the top leads to all."""

    def in_place() -> _Learned:
        firsts = list({example.page: example for example in reversed(examples)}.values())
        if len(firsts) == len(examples):
            return teach(examples, pages)
        with suppress(ExampleNotFound):
            if not (found := teach(examples, pages))[1]:
                return found
        found = teach(firsts, pages)
        return found if _reads(found[0], examples, pages) else teach(examples, pages)

    def merit(found: _Learned) -> tuple[bool, int, int]:
        count = sum(1 for rule in found[0] for page in sample for _ in records(rule, page))
        return _reads(found[0], examples, pages), count, -len(found[1])

    best, first = in_place(), examples[0]
    for page in () if tolerant else lifted(first, pages[first.page]):
        with suppress(ExampleNotFound):
            best = max(best, teach([first], {first.page: page}), key=merit)
    for other in () if tolerant or _reads(best[0], examples, pages) else examples[1:2]:
        with suppress(ExampleNotFound):
            best = max(best, teach([other], pages), key=merit)
    return best


def is_listed_in_state(example: Example, pages: Mapping[str, Page]) -> bool:
    """Whether its page keeps it only for a script, as one of several like objects. A menu may show its tag or brand."""
    page = pages[example.page]
    source = ExamplePage(page)
    values = sorted((value for _, value in source.values(example)), key=lambda value: -len(str(value)))
    if not values or page.is_data or names_page(example, source):
        return False
    places = source.locations(values[0])
    if any(each.shown or each.node.tag in ("meta", "link") or (each.whole and not each.leaf) for each in places):
        return False
    some = [page, *islice((other for other in pages.values() if other is not page), _CHECKED)]
    for holder in _holders([example], pages):
        states = {each.name: state for each in some if (state := state_at(holder, each))}
        if any(most_on_a_page(listing) > 2 and not listing.shared for listing in lists_around(example, states)):
            return True
    return False


def coverage(examples: Sequence[Example], region: Region) -> int:
    """How many of the examples' fields have their value in the region."""
    given = (Annotation.of(region, *field) for example in examples for field in example.fields.items())
    return sum(bool(locate(annotation.values[0], region)) for annotation in given if annotation.values)


def _reads(rules: Sequence[Rule], examples: Sequence[Example], pages: Mapping[str, Page]) -> bool:
    """Whether each example is a record of its own, as its first value shows, with something for each of the others."""
    for example in examples[:_CHECKED]:
        page = pages[example.page]
        given = (Annotation.of(Region.of(page), *field) for field in example.fields.items())
        values = {annotation.field: annotation.values[0] for annotation in given if annotation.values}
        exact = [(name, matcher_for(value, page)) for name, value in values.items() if len(str(value)) < 80]
        if not any(
            all(found.get(name) for name in values)
            and all(
                any(matcher.find(hit.text) or matcher.is_link(hit.text) for hit in found[name] or ())
                for name, matcher in exact
            )
            for rule in rules
            for _, found in records(rule, page)
        ):
            return False
    return True


def _holders(examples: Sequence[Example], pages: Mapping[str, Page]) -> list[str]:
    """XPaths to the scripts and attributes whose data has the most of the examples' values."""
    page = pages[examples[0].page]
    here = [example for example in examples[:_CHECKED] if example.page == page.name]
    values = {str(value) for example in here for value in example.fields.values()}
    scores = {
        path: coverage(here, Region.of(data))
        for path in holders_of(page, values)
        if all(state_at(path, pages[example.page]) for example in examples) and (data := state_at(path, page))
    }
    return sorted(filter(scores.__getitem__, scores), key=lambda path: -scores[path])[:_MAX_HOLDERS]
