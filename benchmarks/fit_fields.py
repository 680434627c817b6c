"""Fits the weights by which one of a field's candidate rules is chosen.

    python -m benchmarks.fit_fields

Each corpus case is taught from one record. A candidate's merit is how much of the rest of the truth it reads.
"""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from statistics import fmean
from unittest.mock import patch

from benchmarks import corpus, fitting, reteaching
from benchmarks.fitting import Choice, Option
from benchmarks.reteaching import Task
from webharvest.errors import HarvestError
from webharvest.learning.annotation import Annotation, Location
from webharvest.learning.fields import evidence, learn, search
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.generalising import ready
from webharvest.learning.fields.trials import Bench
from webharvest.learning.groups import spread

# The corpus shows some features too seldom to weigh them. It moves each weight from here as far as it has cause.
PRIOR = {
    "named": 0.4,
    "styled": 1.4,
    "bare": 1.6,
    "generated": 2.4,
    "child": 0.4,
    "first": 0.5,
    "position": 1,
    "unanchored": 0.8,
    "json_step": 0.12,
    "label": 0.48,
    "unmarked_label": 1.6,
    "stem": 0.2,
    "cut": 0.6,
    "word": 0.12,
    "by_shape": 0.48,
    "loose": 0.6,
    "lines": 0.8,
    "hidden": 1.9,
    "declared": 1.9,
    "in_code": 3.2,
    "embedded": 0.8,
    "wrapping": 0.3,
    "wrapping_link": 0.6,
    "inexact": 1.6,
    "aside": 2,
    "other_amount": 3,
    "taken": 1.2,
    "unnamed": 1.6,
    "coinciding": 2,
    "wrong": 40,
    "missing": 3.6,
    "mostly_missing": 8.4,
    "ambiguous": 3.2,
    "straying": 2.4,
    "unproven": 4,
    "constant": 2,
    "dissent": 2.4,
    "union": 2.8,
}
_STIFFNESS = 10
_PAGES = 10
_SPOTS = 7
_CANDIDATES = 16
_NULL = 0.3
"""The merit of a null where there is a value: it is better than a wrong value."""


def choices() -> Iterator[Choice]:
    for task in (task for kind in reteaching.KINDS if kind != "articles" for task in reteaching.tasks(kind)):
        pages = [page for page in dict(task.truth) if page in task.names]
        yield from _choices(replace(task, names=sorted({task.example.page, *spread(pages, _PAGES)})))


def _choices(task: Task) -> list[Choice]:
    found = []

    def record(seeds: Sequence[Annotation], bench: Bench, taken: Collection[Location]) -> list[search.Ranked]:
        if len(seeds) == 1 and bench.unlabelled:
            found.append(Choice(task.site, _options(task, seeds[0], bench, taken)))
        return []

    with patch.object(learn, "search", record), suppress(HarvestError):
        task.learn()
    return [choice for choice in found if choice.options]


def _options(task: Task, seed: Annotation, bench: Bench, taken: Collection[Location]) -> list[Option]:
    findings: list[Finding] = []
    for _, location in search.locations_of(seed, taken)[:_SPOTS]:
        candidates = islice(search.candidates_at(location, seed, bench), 4 * _CANDIDATES)
        trials = (search.tried(candidate, seed.record, bench, 0.5) for _, candidate in candidates)
        findings += islice(filter(None, trials), _CANDIDATES)
    options = []
    for finding, dissent in zip(findings, evidence.dissents(findings), strict=True):
        candidate = finding.candidate
        features = {**evidence.in_location(candidate.location, seed.field, taken), **evidence.in_rule(candidate)}
        features |= {**evidence.in_trial(finding), "dissent": dissent}
        options.append(Option({name: value for name, value in features.items() if value}, _merit(task, finding, bench)))
    return options


def _merit(task: Task, finding: Finding, bench: Bench) -> float:
    rule, scorer = ready(finding, bench), corpus.scorer()
    if not bench.unlabelled[0].is_page:
        readings = (bench.read(rule, region).texts[: None if rule.many else 1] for region in bench.unlabelled)
        given = Counter(scorer.squash(list(texts)) for texts in readings if texts)
        true = Counter(scorer.squash(fields[rule.name]) for _, fields in task.truth)
        return round(
            (given & true).total() * (1 - _NULL) / len(bench.unlabelled)
            - _NULL * (given - true).total() / len(bench.unlabelled),
            2,
        )
    truth, merits = dict(task.truth), []
    for region in (region for region in bench.unlabelled if rule.name in truth.get(region.page.name, ())):
        value = truth[region.page.name][rule.name]
        answers = (value or [None]) if task.kind in ("details", "shops") else [value]
        typed = [reteaching.typed("", rule.name, answer) if answer else None for answer in answers]
        error = min(
            error for _, error in Bench([Annotation.of(region, rule.name, each) for each in typed], ()).marked(rule)
        )
        merits.append(_NULL if error and not bench.read(rule, region).texts else 1 - error)
    return round(fmean(merits or [0]), 2)


def main() -> None:
    logging.disable(logging.WARNING)
    print(fitting.refit("fields", list(choices()), PRIOR, _STIFFNESS))


if __name__ == "__main__":
    main()
