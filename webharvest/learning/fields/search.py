"""The search for the least doubtful rule. Candidates are tried in order of what is known against them already."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from itertools import chain
from math import inf
from typing import NamedTuple, TypeVar

from webharvest.document.page import Element
from webharvest.document.roles import is_struck
from webharvest.document.text import holder
from webharvest.learning.annotation import Annotation, Region, Spot
from webharvest.learning.examples.locate import wrappers
from webharvest.learning.fields import evidence
from webharvest.learning.fields.candidates import Candidate, candidates_for
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.items import item_places
from webharvest.learning.fields.trials import MAX_NODES, Bench, Trial
from webharvest.learning.markup.struck import avoiding_struck
from webharvest.rules.rule import FieldRule

_T = TypeVar("_T")
_Weighed = TypeVar("_Weighed", bound=tuple[float, object])

_HOLDS = 0.5

_MAX_SEEDS = 3
_MAX_SPOTS = 24
_MAX_WITNESSES = 8
"""A spot that cannot win is still tried a little, since its readings confirm or contradict another's."""
_MOST_TRIES = 40
_TRIES_FOR_A_GUESS = 24
_FEWEST_TRIES = 5
_GLANCE = 0.25  # of a try, for a candidate that is dropped without one
_MAX_AHEAD = 3
_MAX_SCOPES = 200
"""libxml2 takes quadratic time to look under many elements, and a name that common anchors nothing."""


class Ranked(NamedTuple):
    doubt: float
    finding: Finding

    @property
    def holds(self) -> bool:
        """Running the rule raised so little doubt that another annotation is unlikely to suggest a better one."""
        return evidence.doubt_in_trial(self.finding) < _HOLDS


class _Prospect(NamedTuple):
    """A spot's candidates with their doubts, the least doubtful first."""

    doubt: float
    candidates: Iterator[tuple[float, Candidate]]


def search(seeds: Sequence[Annotation], bench: Bench, taken: Collection[Element] = ()) -> Ranked | None:
    """The best of the rules that the seeds suggest; None if none of them gives any annotation's value."""
    found: list[Ranked] = []
    for seed in seeds[:_MAX_SEEDS]:
        for order, prospect in enumerate(_prospects(seed, bench, taken)):
            if prospect.doubt >= _least(found) and order >= _MAX_WITNESSES:
                break
            tries = max(_FEWEST_TRIES, (_TRIES_FOR_A_GUESS if bench.is_guess else _MOST_TRIES) // (order + 1))
            found += _best_of(prospect, seed.record, bench, _least(found) + evidence.UNCONFIRMED, tries)
        if found and min(found, key=_doubt).holds:
            break
    found.sort(key=_doubt)
    dissents = evidence.dissents([finding for _, finding in found])
    weighed = (Ranked(doubt + dissent, finding) for (doubt, finding), dissent in zip(found, dissents, strict=True))
    return min(weighed, key=_doubt, default=None)


def _prospects(seed: Annotation, bench: Bench, taken: Collection[Element]) -> Iterator[_Prospect]:
    spots = (each for spot in item_places(seed) for each in (spot, *wrappers(spot, seed.values[0], seed.record)))
    doubts = sorted(((evidence.doubt_in_spot(spot, taken), spot) for spot in spots), key=_doubt)

    def weigh(least: float, spot: Spot) -> _Prospect:
        candidates = candidates_for(spot, seed, bench.many, bench.teaches_absence)
        floors = ((least + evidence.fragile(candidate), candidate) for candidate in candidates)
        ordered = _in_order(floors, lambda _, candidate: (least + evidence.doubt_in_rule(candidate), candidate))
        first = next(ordered, None)
        return _Prospect(first[0], chain([first], ordered)) if first else _Prospect(inf, ordered)

    return _in_order(doubts[:_MAX_SPOTS], weigh)


def _in_order(floors: Iterable[tuple[float, _T]], weigh: Callable[[float, _T], _Weighed]) -> Iterator[_Weighed]:
    """By rising doubt. The items come by rising floor, the least doubt each can have, so few need to be weighed."""
    waiting: list[tuple[float, int, _Weighed]] = []
    for order, (floor, item) in enumerate(floors):
        while waiting and waiting[0][0] <= floor:
            yield heappop(waiting)[2]
        weighed = weigh(floor, item)
        heappush(waiting, (_doubt(weighed), order, weighed))
    yield from (weighed for _, _, weighed in sorted(waiting))


def _best_of(prospect: _Prospect, region: Region, bench: Bench, bound: float, tries: float) -> list[Ranked]:
    """The spot's one best rule, if it has any."""
    found: list[Ranked] = []
    for order, (doubt, candidate) in enumerate(prospect.candidates):
        limit = min(bound, _least(found))
        if (tries <= 0 and (limit < inf or bench.is_guess)) or (doubt >= limit and (found or order >= _FEWEST_TRIES)):
            break
        if _is_hopeless(candidate, bench, limit - doubt) or not _reaches(candidate, region, bench):
            tries -= _GLANCE
            continue
        trial = _try(candidate, bench, allowed=max(limit - doubt, 0) / evidence.ON_TRIAL[evidence.wrong])
        tries -= _GLANCE if bench.many and (trial is None or trial.error) else 1
        if trial:
            finding = Finding.of(candidate, trial, bench)
            found.append(Ranked(doubt + evidence.doubt_in_trial(finding), finding))
    return sorted(found, key=_doubt)[:1]


def _is_hopeless(candidate: Candidate, bench: Bench, room: float) -> bool:
    return room < inf and evidence.foreseen_in_trial(candidate, bench) > max(room, 0)


def _reaches(candidate: Candidate, region: Region, bench: Bench) -> bool:
    """A path that selects many other nodes ahead of the spot's would be slow to read, and in vain."""
    spot = candidate.spot
    if len(bench.nodes(candidate.path.scope, region)) > _MAX_SCOPES:
        return False
    if candidate.rule.many or spot.node.tag == "script":
        return True
    nodes = bench.nodes(candidate.rule.path, region)
    return len(nodes) <= MAX_NODES and spot.node in map(holder, nodes[: MAX_NODES if spot.text_node else _MAX_AHEAD])


def _try(candidate: Candidate, bench: Bench, allowed: float) -> Trial | None:
    """`allowed` is the share of the annotations, by confidence, that the rule may fail and still win."""
    taught = [annotation.record for annotation in bench.annotations]
    trial = bench.on_annotations(_guarded(candidate, bench, taught), allowed)
    if trial is None or not any(r.texts and error < 1 for r, error in zip(trial.taught, trial.errors, strict=True)):
        return None
    return bench.on_unlabelled(replace(trial, rule=_guarded(candidate, bench, [*taught, *bench.unlabelled])))


def _guarded(candidate: Candidate, bench: Bench, regions: Sequence[Region]) -> FieldRule:
    rule, spot = candidate.rule, candidate.spot
    if not (spot.shown and bench.teaches_amounts) or is_struck(spot.node):
        return rule
    return avoiding_struck(rule, (node for region in regions for node in bench.nodes(rule.path, region)[:_MAX_AHEAD]))


def _doubt(pair: tuple[float, object]) -> float:
    return round(pair[0], 6)  # so that equal sums tie, and the first stays first


def _least(found: Sequence[Ranked]) -> float:
    return min((doubt for doubt, _ in found), default=inf)
