"""The search for the cheapest rule. Candidates are tried in order of what is known against them already."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import inf
from statistics import fmean
from typing import NamedTuple

from webharvest.document.roles import is_former, is_teaser
from webharvest.document.text import HEADINGS, holder, outwards
from webharvest.document.vocabulary import names
from webharvest.learning.annotation import Annotation, Location, Region
from webharvest.learning.examples.locate import wrappers
from webharvest.learning.examples.matching import amounts_of
from webharvest.learning.fields import evidence
from webharvest.learning.fields.candidates import Candidate, candidates_for
from webharvest.learning.fields.cuts import Cut
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.guards import avoiding, guards_for
from webharvest.learning.fields.items import item_places
from webharvest.learning.fields.likeness import is_aside
from webharvest.learning.fields.trials import MAX_NODES, Bench
from webharvest.learning.weights import Evidence, cost, weights
from webharvest.rules.rule import FieldRule

_MAX_SEEDS = 3
_MAX_SPOTS = 24
_MAX_WITNESSES = 8
"""A location that cannot win is still tried a little, since its readings confirm or contradict another's."""
_BATCH = 40
_MOST_TRIES = 40
_TRIES_FOR_A_GUESS = 24
_FEWEST_TRIES = 5
_GLANCE = 0.25  # of a try, for a candidate that is dropped without one
_MAX_AHEAD = 3
_MAX_PARTS = 8
_MAX_SCOPES = 200
"""libxml2 takes quadratic time to look under many elements, and a name that common anchors nothing."""


class Ranked(NamedTuple):
    cost: float
    finding: Finding

    @property
    def holds(self) -> bool:
        """Running the rule showed so little against it that another annotation is unlikely to suggest a better one."""
        return weigh(evidence.in_trial(self.finding)) < _slack()


def weigh(features: Evidence) -> float:
    return round(cost("fields", features), 6)  # so that equal sums tie, and the first stays first


def search(seeds: Sequence[Annotation], bench: Bench, taken: Collection[Location] = ()) -> list[Ranked]:
    """The best rule for each of the seeds' better locations, the cheapest first. Each gives some annotation's value."""
    found: list[Ranked] = []
    for seed in islice(_in_turn(seeds, found), _MAX_SEEDS - bench.is_guess):
        for order, (floor, location) in enumerate(locations_of(seed, taken)):
            if floor >= _least(found) and order >= _MAX_WITNESSES:
                break
            tries = max(_FEWEST_TRIES, (_TRIES_FOR_A_GUESS if bench.is_guess else _MOST_TRIES) // (order + 1))
            found += _best_at(location, floor, seed, bench, _least(found) + _slack(), tries)
        if found and min(found, key=_cost).holds:
            break
    dissents = evidence.dissents([finding for _, finding in found])
    pairs = zip(found, dissents, strict=True)
    return sorted((each._replace(cost=each.cost + weigh({"dissent": dissent})) for each, dissent in pairs), key=_cost)


def locations_of(seed: Annotation, taken: Collection[Location] = ()) -> list[tuple[float, Location]]:
    """With their costs, the cheapest first."""
    places = list(item_places(seed))
    if names("struck", "former").search(seed.field):  # elsewhere the same amount is the price, once the sale is over
        places = [each for each in places if each.shown and is_former(each.node, each.lead)] or places
    if seed.record.is_page and any(each.shown and not _is_anothers(each) for each in places):
        places = [each for each in places if not _is_anothers(each)]
    if seed.is_message:  # a subject may be made from a message's first words
        places = [each for each in places if each.shown and not _is_in_heading(each)] or places
    locations = (each for location in places for each in (location, *wrappers(location, seed.values[0], seed.record)))
    # A list of one item has that item's text, but another record's has more.
    locations = (each for each in locations if not (seed.many and each.node.tag in ("ol", "ul") and not each.lines))
    costed = ((weigh(evidence.in_location(location, seed.field, taken)), location) for location in locations)
    return sorted(costed, key=_cost)[:_MAX_SPOTS]


def candidates_at(location: Location, seed: Annotation, bench: Bench) -> Iterator[tuple[float, Candidate]]:
    """With their costs. They come by their traits, and all else is weighed a batch at a time."""
    candidates = candidates_for(location, seed, bench.many, bench.teaches_absence or bench.teaches_amounts)
    while batch := list(islice(candidates, _BATCH)):
        yield from sorted(((weigh(evidence.in_rule(candidate)), candidate) for candidate in batch), key=_cost)


def tried(candidate: Candidate, region: Region, bench: Bench, allowed: float) -> Finding | None:
    """None if the rule fails more than the `allowed` share of the annotations, or all. `region` holds its location."""
    if not _reaches(candidate, region):
        return None
    if bench.is_guess and not bench.gives(_guarded(candidate, bench, [region]), region):
        return None
    taught = [annotation.record for annotation in bench.annotations]
    trial = bench.on_annotations(_guarded(candidate, bench, taught), allowed)
    if trial is None or not any(r.texts and error < 1 for r, error in zip(trial.taught, trial.errors, strict=True)):
        return None
    rule = _guarded(candidate, bench, [*taught, *bench.unlabelled])
    return Finding.of(candidate, bench.on_unlabelled(replace(trial, rule=rule)), bench)


def _in_turn(seeds: Sequence[Annotation], found: Sequence[Ranked]) -> Iterator[Annotation]:
    """One that the best rule so far misreads has the most to teach. `found` grows meanwhile."""
    left = list(seeds)
    while left:
        trials = [each.finding.trial for each in sorted(found, key=_cost)[:1]]
        missed = {each.region for t in trials for each, error in zip(t.taught, t.errors, strict=True) if error}
        yield left.pop(next((index for index, seed in enumerate(left) if seed.record in missed), 0))


def _is_in_heading(location: Location) -> bool:
    return any(each.tag in HEADINGS for each in outwards(location.node, 1))


def _is_anothers(location: Location) -> bool:
    """A related item may cost the same by chance, and a rule for its price would fill every page."""
    return bool(amounts_of(location.value)) and is_aside(location.node) and is_teaser(location.node)


def _best_at(
    location: Location, floor: float, seed: Annotation, bench: Bench, bound: float, tries: float
) -> list[Ranked]:
    """The location's one best rule, if it has any."""
    found: list[Ranked] = []
    barren: set[Cut] = set()
    for order, (in_rule, candidate) in enumerate(candidates_at(location, seed, bench)):
        if candidate.cut in barren:
            continue
        room = min(bound, _least(found)) - floor - in_rule
        if (tries <= 0 and (room < inf or bench.is_guess)) or (room <= 0 and (found or order >= _FEWEST_TRIES)):
            break
        is_hopeless = room < inf and _foreseen(candidate, bench) > max(room, 0)
        allowed = max(room, 0) / weights("fields")["wrong"]
        finding = None if is_hopeless else tried(candidate, seed.record, bench, allowed)
        is_glance = finding is None or (bench.many and finding.trial.error)
        tries -= _GLANCE if is_glance and not (bench.many and bench.is_guess) else 1
        if finding:
            found.append(Ranked(floor + in_rule + weigh(evidence.in_trial(finding)), finding))
            barren |= {candidate.cut} if _fails_by_its_cut(finding) else set()
    return sorted(found, key=_cost)[:1]


def _fails_by_its_cut(finding: Finding) -> bool:
    """As one does that asks for the "Now" of a sale. With other paths, it would use up the location's tries."""
    trial = finding.trial
    missed = (each for each in trial.untaught if not each.texts and each.region.select(trial.rule.path))
    return not trial.rule.concept.takes_all and 2 * sum(1 for _ in missed) > len(trial.untaught)


def _foreseen(candidate: Candidate, bench: Bench) -> float:
    """The least that a trial can cost, known from the regions that lack a part of the path."""
    landmarks = candidate.path.landmarks

    def lacks(region: Region) -> bool:
        return region.span == 1 and not all(region.select(f".//{landmark}") for landmark in landmarks)

    wrong = fmean(bool(each.values) and lacks(each.record) for each in bench.annotations)
    missing = fmean([lacks(region) for region in bench.unlabelled] or [0])
    return weigh(evidence.shortfall(wrong, missing))


def _reaches(candidate: Candidate, region: Region) -> bool:
    """A path that selects many other nodes ahead of the location's would be slow to read, and in vain."""
    location = candidate.location
    if len(region.select(candidate.path.scope)) > _MAX_SCOPES:
        return False
    if candidate.rule.many or location.node.tag == "script":
        return True
    nodes = region.select(candidate.rule.path)
    return len(nodes) <= MAX_NODES and location.node in map(
        holder, nodes[: MAX_NODES if location.text_node else _MAX_AHEAD]
    )


def _guarded(candidate: Candidate, bench: Bench, regions: Sequence[Region]) -> FieldRule:
    """With its guards, if it meets a node that they are for. Most candidates meet none, and run faster without."""
    rule, tests = candidate.rule, guards_for(candidate.rule.name, candidate.location, bench)
    nodes = [node for region in regions for node in region.select(rule.path)[:_MAX_AHEAD]] if tests else []
    parts = (part for node in nodes if not isinstance(node, str) for part in islice(node.iter(), _MAX_PARTS))
    is_needed = any(bench.passes(test, node) for node in (*nodes, *parts) for test in tests)
    return avoiding(rule, tests, tests) if is_needed else rule


def _slack() -> float:
    """The most by which the other locations' readings can move a rule's cost."""
    return weights("fields")["dissent"]


def _cost(pair: tuple[float, object]) -> float:
    return round(pair[0], 6)


def _least(found: Sequence[Ranked]) -> float:
    return min(map(_cost, found), default=inf)
