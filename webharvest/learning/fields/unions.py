"""A field that stands in two places, as a deal price and a plain one, gets a path to each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from webharvest.learning.annotation import Annotation
from webharvest.learning.fields import evidence
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.likeness import essence
from webharvest.learning.fields.search import Ranked, search, weigh
from webharvest.learning.fields.trials import Bench


def unions(found: Sequence[Ranked], seeds: Sequence[Annotation], bench: Bench) -> Iterator[Ranked]:
    """`found` is what the search gave for all the seeds at once."""
    best = found[0].finding
    yield from (_joined(best, other, bench) for _, other in found[1:] if _fills_gaps(other, best))
    is_shown = all(any(spot.shown and spot.whole for spot in seed.places) for seed in seeds)
    if len(seeds) > 1 and not (found[0].holds and (best.candidate.spot.shown or not is_shown)):
        yield from _by_seeds(seeds, bench)


def _fills_gaps(other: Finding, best: Finding) -> bool:
    """Whether another place of the value agrees with the best wherever both are filled, and is filled elsewhere."""
    ours, theirs = best.trial.rule, other.trial.rule
    if ours.many or (ours.source, ours.concept) != (theirs.source, theirs.concept) or other.strays or other.trial.error:
        return False
    known = {reading.region: essence(reading.texts[0]) for reading in best.trial.untaught if reading.texts}
    agreements = [known[each.region] == essence(each.texts[0]) for each in other.alike if each.region in known]
    return all(agreements) and len(agreements) < len(other.alike)


def _by_seeds(seeds: Sequence[Annotation], bench: Bench) -> Iterator[Ranked]:
    """The best rule for the first seed, joined with the best for the seeds where that finds nothing."""
    absent = [annotation for annotation in bench.annotations if not annotation.values]
    for _, first in search(seeds[:1], bench.narrowed([seeds[0], *absent], bench.unlabelled))[:1]:
        rule = first.trial.rule
        others = [
            replace(seed, places=tuple(spot for spot in seed.places if spot.source == rule.source))
            for seed in seeds
            if not bench.read(rule, seed.record).texts
        ]
        unfilled = [region for region in bench.unlabelled if not bench.read(rule, region).texts]
        for _, second in search(others, bench.narrowed([*others, *absent], unfilled))[:1]:
            if not any(evidence.in_trial(finding)["unproven"] for finding in (first, second)):
                yield from (_joined(first, second, bench), _joined(second, first, bench))


def _joined(main: Finding, other: Finding, bench: Bench) -> Ranked:
    """The two paths under the main one's concept. What was alike for either is alike for both."""
    rule = main.trial.rule
    path = " | ".join(sorted({rule.path, other.trial.rule.path}))
    exclude = tuple(sorted({*rule.exclude, *other.trial.rule.exclude}))
    trial = bench.on_annotations(replace(rule, path=path, exclude=exclude), allowed=1)
    assert trial
    trial = bench.on_unlabelled(trial)
    sound = {(reading.region, reading.texts[0]) for reading in (*main.alike, *other.alike)}
    alike = [reading for reading in trial.untaught if reading.texts and (reading.region, reading.texts[0]) in sound]
    finding = Finding(main.candidate, trial, alike, [r for r in trial.untaught if r.texts and r not in alike])
    both = (main.candidate, other.candidate)
    dearer = max(weigh({**evidence.in_spot(each.spot, rule.name), **evidence.in_rule(each)}) for each in both)
    return Ranked(dearer + weigh({"union": 1, **evidence.in_trial(finding)}), finding)
