"""Learning one field from lessons: a detail page and a list's record are both just regions here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from webharvest.document.page import Element
from webharvest.learning.examples.diagnosis import ExampleNotFound, not_found
from webharvest.learning.examples.lessons import Lesson, Region
from webharvest.learning.examples.locate import locate
from webharvest.learning.fields.bodies import is_body, learn_body
from webharvest.learning.fields.changes import is_identified, is_outdated, stated_amount
from webharvest.learning.fields.evidence import is_chance
from webharvest.learning.fields.foresight import ready
from webharvest.learning.fields.search import Located, Ranked, search
from webharvest.learning.fields.trials import Bench
from webharvest.learning.fields.unions import search_union
from webharvest.rules.rule import Concept, FieldRule

_MAX_UNLABELLED_PAGES = 24
_MAX_UNLABELLED_RECORDS = 120
_NOTHING = "*[false()]"


@dataclass(frozen=True)
class LearnedField:
    rule: FieldRule
    warnings: tuple[str, ...] = ()
    nodes: tuple[Element, ...] = ()
    """Where the rule's value stood in the lesson that suggested it."""


def learn_fields(
    lessons: Mapping[str, Sequence[Lesson]], unlabelled: Sequence[Region] = (), *, tolerant: bool = False
) -> list[LearnedField]:
    """Two fields that were taught one text get a place each, where the page has two."""
    learned: list[LearnedField] = []
    for name, its_lessons in lessons.items():
        values = [lesson.values for lesson in its_lessons]
        twins = [field for field in learned if [lesson.values for lesson in lessons[field.rule.name]] == values]
        taken = [node for twin in twins for node in twin.nodes]
        learned.append(learn_field(name, its_lessons, unlabelled, tolerant=tolerant, taken=taken))
    return learned


def learn_field(
    name: str,
    lessons: Sequence[Lesson],
    unlabelled: Sequence[Region] = (),
    *,
    tolerant: bool = False,
    taken: Collection[Element] = (),
) -> LearnedField:
    """Raises ExampleNotFound for a value that is not in its region, unless `tolerant` and most of the others are."""
    if not any(lesson.values for lesson in lessons):
        rule = FieldRule(Concept(name), _NOTHING, many=any(lesson.many for lesson in lessons))
        return LearnedField(rule, (f"No example has a value for {name}, so it stays empty. Add an example that has.",))
    if is_body(lessons) and (body := learn_body(name, lessons, unlabelled, tolerant=tolerant)):
        return LearnedField(body)

    seeds, lost = _seeds(name, lessons, tolerant)
    standing = [*(seed.lesson for seed in seeds), *(lesson for lesson in lessons if not lesson.values)]
    bench = Bench(standing, _sample(unlabelled))
    best = _best(name, seeds, bench, taken)
    if best is None or is_chance(best.finding):
        raise _not_found(name, seeds[0].lesson)
    rule = ready(best.finding, bench)
    warnings = [_changed(rule, lesson, bench) for lesson in lost]
    if not tolerant:
        missed = (lesson for lesson, error in zip(standing, best.finding.trial.errors, strict=True) if error)
        warnings += [_disagreement(rule, lesson, bench) for lesson in missed]
    return LearnedField(rule, tuple(warnings), (best.finding.candidate.spot.node,))


def _seeds(name: str, lessons: Sequence[Lesson], tolerant: bool) -> tuple[list[Located], list[Lesson]]:
    """The lessons to learn from, the most telling first, and those whose absence must still be explained."""
    located = [_located(name, lesson) for lesson in lessons if lesson.values]
    seeds = [seed for seed in located if seed.spots]
    lost = [lesson for lesson, spots in located if not spots]
    if tolerant and len(lost) < len(seeds):
        lost = []
    if not seeds:
        seeds = [_located(name, now) for lesson in lost if (now := stated_amount(name, lesson))]
    if not seeds:
        raise _not_found(name, lost[0])
    return sorted(seeds, key=lambda seed: (-len(seed.lesson.values), len(seed.spots))), lost


def _located(name: str, lesson: Lesson) -> Located:
    spots = locate(lesson.values[0], lesson.region)
    if not all(locate(value, lesson.region) for value in lesson.values[1:]) or is_outdated(name, lesson, spots):
        spots = []
    if placement := lesson.placement:
        spots = [s for s in spots if s.shown >= placement.shown and (s.whole and s.exact) >= placement.whole]
    return Located(lesson, spots)


def _not_found(name: str, lesson: Lesson) -> ExampleNotFound:
    value = next((value for value in lesson.values if not locate(value, lesson.region)), lesson.values[0])
    return not_found(name, value, lesson.region)


def _sample(regions: Sequence[Region]) -> list[Region]:
    limit = _MAX_UNLABELLED_PAGES if regions and regions[0].is_page else _MAX_UNLABELLED_RECORDS
    count = min(limit, len(regions))
    return [regions[index * len(regions) // count] for index in range(count)]


def _best(name: str, seeds: Sequence[Located], bench: Bench, taken: Collection[Element]) -> Ranked | None:
    best = search(name, seeds, bench, taken)
    if best is None or len(seeds) < 2:
        return best
    is_shown = all(any(spot.shown and spot.whole for spot in seed.spots) for seed in seeds)
    if best.holds and (best.finding.candidate.spot.shown or not is_shown):
        return best
    union = search_union(name, seeds, bench)
    return union if union and union.doubt < best.doubt else best


def _changed(rule: FieldRule, lesson: Lesson, bench: Bench) -> str:
    """The warning for an amount that is no longer on its page. Anything else that is not there may be a typo."""
    reading = bench.read(rule, lesson.region)
    if not is_identified(rule.name, lesson, reading):
        raise _not_found(rule.name, lesson)
    return (
        f"{lesson.region.page.name} now gives {rule.name} as {reading.texts[0]!r}, not {str(lesson.values[0])!r}."
        " The page identifies the field, so it was learned from the new value. Update the example."
    )


def _disagreement(rule: FieldRule, lesson: Lesson, bench: Bench) -> str:
    texts = bench.read(rule, lesson.region).texts[: None if rule.many else 1]
    given, wanted = (", ".join(repr(str(value)) for value in values) or "nothing" for values in (texts, lesson.values))
    return (
        f"No one rule fits every example of {rule.name}: on {lesson.region.page.name} the best gives {given},"
        f" and the example says {wanted}."
    )
