"""A field that the examples show in two places, as a deal price and a plain one, gets a path to each."""

from collections.abc import Sequence
from dataclasses import replace

from webharvest.learning.annotation import Annotation
from webharvest.learning.fields import evidence
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.search import Ranked, search
from webharvest.learning.fields.trials import Bench


def search_union(seeds: Sequence[Annotation], bench: Bench) -> Ranked | None:
    """The best rule for the first seed, joined with the best for the seeds where that finds nothing."""
    absent = [annotation for annotation in bench.annotations if not annotation.values]
    first = search(seeds[:1], bench.narrowed([seeds[0], *absent], bench.unlabelled))
    if first is None:
        return None
    rule = first.finding.trial.rule
    others = [
        replace(seed, places=tuple(spot for spot in seed.places if spot.source == rule.source))
        for seed in seeds
        if not bench.read(rule, seed.record).texts
    ]
    unfilled = [region for region in bench.unlabelled if not bench.read(rule, region).texts]
    second = search(others, bench.narrowed([*others, *absent], unfilled))
    if second is None or evidence.unproven(first.finding) or evidence.unproven(second.finding):
        return None
    unions = [_joined(first.finding, second.finding, bench), _joined(second.finding, first.finding, bench)]
    return min(unions, key=lambda union: union.doubt)


def _joined(main: Finding, other: Finding, bench: Bench) -> Ranked:
    """The two paths under the main one's concept."""
    rule = main.trial.rule
    path = " | ".join(sorted({rule.path, other.trial.rule.path}))
    exclude = tuple(sorted({*rule.exclude, *other.trial.rule.exclude}))
    trial = bench.on_annotations(replace(rule, path=path, exclude=exclude), allowed=1)
    assert trial
    finding = Finding.of(main.candidate, bench.on_unlabelled(trial), bench)
    doubt = max(evidence.doubt_in_spot(c.spot) + evidence.doubt_in_rule(c) for c in (main.candidate, other.candidate))
    return Ranked(doubt + evidence.UNION + evidence.doubt_in_trial(finding), finding)
