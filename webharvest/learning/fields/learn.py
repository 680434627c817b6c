"""Learning fields from their annotations: a detail page and a list's record are both just regions here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

from webharvest.document.text import HEADINGS, outwards
from webharvest.learning.annotation import Annotation, Location, Region
from webharvest.learning.examples.locate import places_of
from webharvest.learning.fields.bodies import in_full, is_body, learn_body
from webharvest.learning.fields.evidence import Finding, is_anothers, is_chance, is_menu_entry
from webharvest.learning.fields.generalising import ready
from webharvest.learning.fields.linked import linked_or_not
from webharvest.learning.fields.search import Ranked, search
from webharvest.learning.fields.trials import Bench, Readout, is_evident
from webharvest.learning.fields.unions import unions
from webharvest.learning.groups import spread
from webharvest.rules.rule import FieldRule

NOTHING = "*[false()]"
"""The path of a field that stays empty."""

_MAX_ANNOTATIONS = 32
_MAX_SEEDS = 8
_NEAR = 3.0  # in cost, from the best rule


def learn_fields(by_field: Mapping[str, Sequence[Annotation]], regions: Sequence[Region] = ()) -> list[FieldRule]:
    """The fields that a rule reads regularly. Two that were given one text get a place each, if the page has two."""
    rules: dict[str, FieldRule] = {}
    taken: dict[object, list[Location]] = {}
    claims: list[Readout] = []
    evident = {name for name, annotations in by_field.items() if is_evident(annotations[:_MAX_SEEDS])}
    for name in sorted(by_field, key=lambda name: name not in evident):
        annotations = _sample(by_field[name])
        annotated = {annotation.record for annotation in annotations}
        unlabelled = [region for region in regions if region not in annotated]
        twins = taken.setdefault(tuple(annotation.values for annotation in annotations), [])
        if is_body(annotations) and (body := learn_body(annotations, unlabelled)):
            rules[name] = body
            continue
        seeds, bench = _seeds(annotations), Bench(annotations, unlabelled, () if name in evident else claims)
        if not (found := search(seeds, bench, twins)):
            continue
        best = min([found[0], *unions(found[0], seeds, bench)], key=lambda ranked: ranked.cost).finding
        best = linked_or_not(best, (each.finding for each in found))
        is_vouched = annotations[0].confidence == 1
        if is_anothers(best) or (is_vouched and is_menu_entry(best)):
            rules |= {name: replace(best.trial.rule, path=NOTHING)} if is_vouched else {}
        # Annotations that mostly contradict the best rule for them are no field, unless a user vouches for one.
        elif not is_chance(best) and bench.on_annotations(rule := ready(best, bench), 1 if is_vouched else 0.5):
            rule = _whole_message(rule, best, bench)
            rule = replace(rule, runners_up=_runners_up(best, found) if is_vouched else ())
            rules[name] = in_full(rule, annotations, unlabelled) if is_vouched else rule
            twins.append(best.candidate.location)
            claims += (*best.trial.taught, *best.alike) if is_vouched and name in evident else ()
    for name in by_field.keys() - rules.keys():
        rules |= {name: body} if (body := _message_as_body(_sample(by_field[name]), regions)) else {}
    return [rules[name] for name in by_field if name in rules]


def _message_as_body(annotations: Sequence[Annotation], regions: Sequence[Region]) -> FieldRule | None:
    """No cut ends several paragraphs where a writer's name follows them."""
    bench = Bench(annotations, [each for each in regions if all(each != given.record for given in annotations)])
    body = learn_body(annotations, bench.unlabelled) if annotations and bench.teaches_messages else None
    return body if body and bench.on_annotations(body, 0) else None


def _whole_message(rule: FieldRule, best: Finding, bench: Bench) -> FieldRule:
    """A message whose paragraphs have no box to themselves is a body: the next may have more of them."""
    location = best.candidate.location
    is_boxed = location.whole and location.node.tag != "p"
    if not (bench.teaches_messages and location.shown) or is_boxed or location.text_node is not None:
        return rule
    # Most messages have a text. A rule that says otherwise is no witness of which have none.
    with_text = [each for each in best.trial.untaught if each.texts]
    witnesses = with_text if 2 * len(with_text) < len(best.trial.untaught) else best.trial.untaught
    for whole in filter(None, (learn_body(bench.annotations, bench.unlabelled), replace(rule, join=location.whole))):
        in_step = (bool(bench.read(whole, each.region).texts) == bool(each.texts) for each in witnesses)
        if bench.on_annotations(whole, best.trial.error) and all(in_step):
            return whole
    return rule


def _runners_up(best: Finding, found: Sequence[Ranked]) -> tuple[FieldRule, ...]:
    near = (each.finding for each in found if each.cost <= found[0].cost + _NEAR)
    return tuple(each.trial.rule for each in near if each is not best and each.trial.error <= best.trial.error)


def _sample(annotations: Sequence[Annotation]) -> list[Annotation]:
    """The surest first, and whatever order they came in, the same."""
    ordered = sorted(annotations, key=lambda annotation: annotation.record.page.name)
    return sorted(spread(ordered, _MAX_ANNOTATIONS), key=lambda annotation: -annotation.confidence)


def _seeds(annotations: Sequence[Annotation]) -> list[Annotation]:
    """The annotations whose places suggest the rules, the most telling first."""
    placed = (replace(each, places=places) for each in annotations if (places := _without_echoes(places_of(each))))
    return sorted(islice(placed, _MAX_SEEDS), key=lambda seed: (-seed.confidence, -len(seed.values), len(seed.places)))


def _without_echoes(places: Sequence[Location]) -> tuple[Location, ...]:
    """A reply repeats its thread's title after "Re:", in the like of the heading that holds it alone."""

    def build(place: Location) -> tuple[str, ...]:
        return tuple(each.tag for each in outwards(place.node))

    whole = (build(place) for place in places if place.shown and place.whole)
    plain = {tags for tags in whole if any(tag in HEADINGS for tag in tags)}
    return tuple(place for place in places if not (place.lead.rstrip().endswith(":") and build(place) in plain))
