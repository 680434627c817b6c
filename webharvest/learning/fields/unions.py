"""A field that stands in two places, as a deal price and a plain one, gets a path to each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from webharvest.learning.annotation import Annotation
from webharvest.learning.fields import evidence
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.search import Ranked, search, weigh
from webharvest.learning.fields.trials import Bench


def unions(best: Ranked, seeds: Sequence[Annotation], bench: Bench) -> Iterator[Ranked]:
    """If the best single rule falls short: the first seed's, joined with that for the seeds which it misses."""
    is_shown = all(any(location.shown and location.whole for location in seed.places) for seed in seeds)
    if len(seeds) < 2 or (best.holds and (best.finding.candidate.location.shown or not is_shown)):
        return
    absent = [annotation for annotation in bench.annotations if not annotation.values]
    for _, first in search(seeds[:1], bench.narrowed([seeds[0], *absent], bench.unlabelled))[:1]:
        rule = first.trial.rule
        others = [
            replace(seed, places=tuple(location for location in seed.places if location.source == rule.source))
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
    dearer = max(weigh({**evidence.in_location(each.location, rule.name), **evidence.in_rule(each)}) for each in both)
    return Ranked(dearer + weigh({"union": 1, **evidence.in_trial(finding)}), finding)
