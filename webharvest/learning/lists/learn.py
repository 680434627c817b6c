"""Rules for a list, from examples of its records: first the records' place, then the fields inside them."""

from collections.abc import Mapping, Sequence

from webharvest.document.page import Page
from webharvest.learning.examples.annotator import annotate, teach
from webharvest.learning.examples.diagnosis import ExampleNotFound, not_found
from webharvest.learning.lists.layouts import ListLayout, layouts_of
from webharvest.learning.lists.leads import lead_rules
from webharvest.learning.lists.listings import ExamplePage
from webharvest.learning.teaching import Example
from webharvest.rules.rule import Rule

_MAX_STORED_EXAMPLES = 24


def learn_list(
    table: str,
    examples: Sequence[Example],
    pages: Mapping[str, Page],
    unlabelled: Sequence[Page],
    *,
    tolerant: bool = False,
) -> tuple[list[Rule], tuple[str, ...]]:
    """A rule for each layout of the records, and warnings.

    `tolerant` is for examples taken from stored rows, some of which may have changed or left their page.
    """
    if tolerant:
        examples = examples[:: 1 + (len(examples) - 1) // _MAX_STORED_EXAMPLES]
    sources = {example.page: ExamplePage(pages[example.page]) for example in examples}
    layouts, lost = layouts_of(examples, sources, unlabelled, tolerant=tolerant)
    if lost and not (tolerant and layouts):
        source = sources[lost[0].page]
        raise not_found(*source.values(lost[0])[0], source.region)
    rules, warnings = [], []
    sample = list(dict.fromkeys([*(source.page for source in sources.values()), *unlabelled]))
    for layout in layouts:
        annotations = [
            annotation
            for member in layout.members
            for annotation in annotate(member.example, member.region, dict(member.found[::-1]), tolerant=tolerant)
        ]
        try:
            rule, found = teach(table, annotations, sample, layout.records)
        except ExampleNotFound as error:
            raise _outside_record(error, layout) or error from None
        rules.append(rule)
        warnings += found
    if not layouts:
        return [], ()
    # Where two rules find a record in one element the first has it, and a pinned item may have the others' class.
    return [*lead_rules(rules, layouts[0].members[0], sample), *rules], tuple(warnings)


def _outside_record(error: ExampleNotFound, layout: ListLayout) -> ExampleNotFound | None:
    """A truer message, if the value is on the page after all."""
    for listing in (member for member in layout.members if member.example.page == error.page):
        values = [value for name, value in listing.source.values(listing.example) if name == error.field]
        if values and error.field not in dict(listing.found) and all(map(listing.source.locations, values)):
            return ExampleNotFound(
                f"The example's {error.field}, {str(values[0])!r}, is on {error.page}, but not inside the record that"
                f" has its {listing.title}. Copy all of an example's values from one record.",
                error.page,
                error.field,
            )
    return None
