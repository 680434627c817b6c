"""Learning fields from their annotations: a detail page and a list's record are both just regions here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from webharvest.document.page import Element
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.examples.locate import places_of
from webharvest.learning.fields.bodies import is_body, learn_body
from webharvest.learning.fields.evidence import is_chance, is_irregular
from webharvest.learning.fields.foresight import ready
from webharvest.learning.fields.search import Ranked, search
from webharvest.learning.fields.trials import Bench
from webharvest.learning.fields.unions import search_union
from webharvest.learning.groups import spread
from webharvest.rules.rule import FieldRule

_MAX_ANNOTATIONS = 32
_MAX_SEEDS = 8


def learn_fields(by_field: Mapping[str, Sequence[Annotation]], regions: Sequence[Region] = ()) -> list[FieldRule]:
    """The fields that a rule reads regularly. Two that were given one text get a place each, if the page has two."""
    rules: list[FieldRule] = []
    taken: dict[object, list[Element]] = {}
    for annotations in by_field.values():
        annotations = _sample(annotations)
        annotated = {annotation.record for annotation in annotations}
        unlabelled = [region for region in regions if region not in annotated]
        twins = taken.setdefault(tuple(annotation.values for annotation in annotations), [])
        if is_body(annotations) and (body := learn_body(annotations, unlabelled)):
            rules.append(body)
            continue
        seeds = _seeds(annotations)
        bench = Bench(annotations, unlabelled)
        best = _best(seeds, bench, twins) if seeds else None
        if best and not is_chance(best.finding) and not is_irregular(best.finding):
            rules.append(ready(best.finding, bench))
            twins.append(best.finding.candidate.spot.node)
    return rules


def _sample(annotations: Sequence[Annotation]) -> list[Annotation]:
    """The surest first, and whatever order they came in, the same."""
    ordered = sorted(annotations, key=lambda annotation: annotation.record.page.name)
    return sorted(spread(ordered, _MAX_ANNOTATIONS), key=lambda annotation: -annotation.confidence)


def _seeds(annotations: Sequence[Annotation]) -> list[Annotation]:
    """The annotations whose places suggest the rules, the most telling first."""
    placed = (replace(annotation, places=places) for annotation in annotations if (places := places_of(annotation)))
    return sorted(islice(placed, _MAX_SEEDS), key=lambda seed: (-seed.confidence, -len(seed.values), len(seed.places)))


def _best(seeds: Sequence[Annotation], bench: Bench, taken: Collection[Element]) -> Ranked | None:
    best = search(seeds, bench, taken)
    if best is None or len(seeds) < 2:
        return best
    is_shown = all(any(spot.shown and spot.whole for spot in seed.places) for seed in seeds)
    if best.holds and (best.finding.candidate.spot.shown or not is_shown):
        return best
    union = search_union(seeds, bench)
    return union if union and union.doubt < best.doubt else best
