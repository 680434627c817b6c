"""Examples as annotations, and what their author must be told: a value that is not there, or that no rule reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from webharvest.document.page import Element, Page
from webharvest.learning.annotation import Annotation, Location, Region
from webharvest.learning.examples.changes import as_stated, is_identified, is_outdated
from webharvest.learning.examples.diagnosis import ExampleNotFound, not_found, quoted
from webharvest.learning.examples.locate import locate
from webharvest.learning.examples.matching import matcher_for
from webharvest.learning.fields.bodies import is_body, is_quoted
from webharvest.learning.fields.learn import NOTHING
from webharvest.learning.fields.trials import Bench
from webharvest.learning.groups import spread
from webharvest.learning.inducer import induce
from webharvest.learning.markup.regions import within
from webharvest.learning.teaching import Example, Placement
from webharvest.rules.rule import Concept, FieldRule, Rule

STORED = 0.8
"""The confidence in a stored value, which may have changed since."""

_PROBES = 5


def annotate(
    example: Example, record: Region, found: Mapping[str, Location] | None = None, *, tolerant: bool = False
) -> Iterator[Annotation]:
    """A value that is not in the record has no places. `found` has the place by which a field's record was found."""
    for name, given in example.fields.items():
        annotation = Annotation.of(record, name, given, STORED if tolerant else 1)
        first = [found[name]] if found and name in found else []
        locations, placement = _locations(annotation), example.placements.get(name, Placement())
        if first and not placement.inside and not any(within(first[0].node, part) for part in record.elements):
            locations = first  # a bare text among the record's elements, or a heading above them
        elif is_outdated(annotation, locations):
            locations = []
        else:
            locations.sort(key=lambda location: (not location.whole, location not in first) if first else ())
        locations = [s for s in locations if s.shown >= placement.shown and (s.whole and s.exact) >= placement.whole]
        yield replace(annotation, places=tuple(locations), is_known=True, whole_text=example.whole_texts.get(name, ""))


def _locations(annotation: Annotation) -> list[Location]:
    """Of its first value that is there. One odd item does not sink a list, but most of a sample must be there."""
    found = [
        locations for value in spread(annotation.values, _PROBES) if (locations := locate(value, annotation.record))
    ]
    return found[0] if 2 * len(found) > min(len(annotation.values), _PROBES) else []


def teach(
    table: str, annotations: Iterable[Annotation], pages: Sequence[Page], peers: Sequence[Element] = ()
) -> tuple[Rule, list[str]]:
    """The rule, with every field, and warnings. No field is required: a sold-out product is still a record.

    Raises ExampleNotFound for a value that is not in its record, unless it was stored and most others are.
    """
    by_field = defaultdict(list)
    for annotation in annotations:
        by_field[annotation.field].append(annotation)
    standing = {name: _standing(given) for name, given in by_field.items()}
    rule = induce(table, list(chain(*standing.values())), pages, peers)
    learned = {field.name: field for field in rule.fields} if rule else {}
    fields, warnings = [], list[str]()
    for name, given in by_field.items():
        if name in learned:
            fields.append(learned[name])
            warnings += _warnings(learned[name], given, standing[name])
        elif valued := [annotation for annotation in given if annotation.values]:
            raise _not_found(valued[0])
        else:
            fields.append(FieldRule(Concept(name), NOTHING, many=any(annotation.many for annotation in given)))
            warnings.append(f"No example has a value for {name}, so it stays empty. Add an example that has.")
    return replace(rule or Rule(table, ()), fields=tuple(fields)), warnings


def missed_by(rule: Rule, annotations: Sequence[Annotation]) -> int:
    """A body has only to be there."""
    pairs = ((field, each) for field in rule.fields for each in annotations if each.field == field.name)
    marks = ((field, *mark) for field, each in pairs for mark in Bench([each], ()).marked(field))
    return sum(error == 1 and not (field.join and reading.texts) for field, reading, error in marks)


def _standing(given: Sequence[Annotation]) -> list[Annotation]:
    """Those that are on their pages. If none is, the values that the pages now state under the field's name."""
    is_long = is_body(given)
    placed = [annotation for annotation in given if annotation.places or (is_long and is_quoted(annotation))]
    placed = placed or [now for annotation in given if annotation.values and (now := as_stated(annotation))]
    return [*placed, *(annotation for annotation in given if not annotation.values)]


def _warnings(field: FieldRule, given: Sequence[Annotation], standing: Sequence[Annotation]) -> Iterator[str]:
    if field.path == NOTHING:
        yield f"The example's {field.name} is only in a menu or in another record's teaser, so the field stays empty."
        return
    lost = [annotation for annotation in given if annotation not in standing]
    if given[0].confidence < 1 and 2 * len(lost) < sum(bool(annotation.values) for annotation in given):
        return
    bench = Bench(given, ())
    for annotation, (reading, error) in zip(given, bench.marked(field), strict=True):
        page, texts = annotation.record.page.name, reading.texts[: None if field.many else 1]
        if annotation in lost:
            if not is_identified(annotation, reading):
                raise _not_found(annotation)
            yield (
                f"{page} now gives {field.name} as {texts[0]!r}, not {str(annotation.values[0])!r}."
                " The page identifies the field, so it was learned from the new value. Update the example."
            )
        elif error and annotation.confidence == 1 and not field.join and not is_body(given):
            yield _disagreement(annotation, texts)


def _disagreement(annotation: Annotation, texts: Sequence[str]) -> str:
    """Of a list, only the items on which they differ."""
    page, values = annotation.record.page, annotation.values
    matchers = [matcher_for(value, page) for value in values]
    surplus = [text for text in texts if not any(matcher.matches(text) for matcher in matchers)]
    missed = [str(value) for value, each in zip(values, matchers, strict=True) if not any(map(each.matches, texts))]
    gives, says = (", ".join(map(quoted, some[:_PROBES])) or "nothing" for some in (surplus, missed))
    return (
        f"No one rule fits every example of {annotation.field}: on {page.name} the best gives {gives},"
        f" and the example says {says}{', besides the items on which they agree' * (len(missed) < len(values))}."
    )


def _not_found(annotation: Annotation) -> ExampleNotFound:
    missing = (value for value in annotation.values if not locate(value, annotation.record))
    return not_found(annotation.field, next(missing, annotation.values[0]), annotation.record)
