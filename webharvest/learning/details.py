"""Learning a detail page, which is one region: the whole page."""

from collections.abc import Mapping, Sequence

from webharvest.document.page import Page
from webharvest.learning.examples.lessons import Lesson, Region
from webharvest.learning.fields.learn import learn_fields
from webharvest.learning.teaching import Example
from webharvest.rules.rule import Rule


def learn_detail(
    table: str,
    examples: Sequence[Example],
    pages: Mapping[str, Page],
    unlabelled: Sequence[Page],
    *,
    tolerant: bool = False,
) -> tuple[Rule, tuple[str, ...]]:
    """The rule, and warnings for the user. No field is required: a sold-out product is still a record.

    Raises ExampleNotFound for a value that is not on its page. With `tolerant`, a minority of a field's values may
    be missing or wrong, as they are when the examples are stored rows.
    """
    regions = {example.page: Region.of(pages[example.page]) for example in examples}
    lessons: dict[str, list[Lesson]] = {}
    for example in examples:
        for name, value in example.fields.items():
            lessons.setdefault(name, []).append(Lesson(regions[example.page], value, example.placements.get(name)))
    others = [Region.of(page) for page in unlabelled if page.name not in regions]
    learned = learn_fields(lessons, others, tolerant=tolerant)
    warnings = tuple(warning for field in learned for warning in field.warnings)
    return Rule(table, tuple(field.rule for field in learned)), warnings
