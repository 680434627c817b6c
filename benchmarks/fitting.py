"""Fits the weights of one decision, checks them on sites left out, and writes them to learning/weights.toml.

The model is a conditional logit: an option is chosen with a probability that falls exponentially with its cost.
A yes-or-no decision is a choice between an option with features, one of them constant, and an option with none.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import exp, sqrt
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

FILE = Path(__file__).resolve().parents[1] / "webharvest" / "learning" / "weights.toml"

_CONTENDERS = 10
_ROUNDS_A_PICK = 8

Weights = dict[str, float]


class Option(NamedTuple):
    features: Mapping[str, float]
    merit: float
    """How right it is, from 0 to 1."""


class Choice(NamedTuple):
    site: str
    options: Sequence[Option]


def fit(
    choices: Sequence[Choice],
    prior: Mapping[str, float] | None = None,
    *,
    stiffness: float = 0.1,
    faults: Collection[str] = (),
    rounds: int = 80,
) -> Weights:
    """The weights under which the best options are likeliest, by Adam.

    `stiffness` pulls each weight towards its `prior`, or towards 0. The weights of `faults` stay at or above 0.
    """
    prior = prior or {}
    names = sorted({*prior, *(name for choice in choices for option in choice.options for name in option.features)})
    weights = {name: prior.get(name, 0.0) for name in names}
    telling = [choice for choice in choices if len({option.merit for option in choice.options}) > 1]
    mean, square = dict.fromkeys(names, 0.0), dict.fromkeys(names, 0.0)
    for step in range(1, rounds + 1):
        if step % _ROUNDS_A_PICK == 1:
            contenders = [_contenders(choice, weights) for choice in telling]
        slopes = {name: stiffness * (weights[name] - prior.get(name, 0)) for name in names}
        for choice in contenders:
            _add_slopes(choice, weights, slopes)
        for name, slope in slopes.items():
            mean[name] = 0.8 * mean[name] + 0.2 * slope
            square[name] = 0.99 * square[name] + 0.01 * slope**2
            pace = 0.3 * (1 - step / (rounds + 1)) / (sqrt(square[name] / (1 - 0.99**step)) + 1e-9)
            weights[name] -= pace * mean[name] / (1 - 0.8**step)
            if name in faults:
                weights[name] = max(weights[name], 0)
    return weights


def score(choices: Sequence[Choice], weights: Mapping[str, float]) -> float:
    """The mean merit of the cheapest options."""
    return fmean(cheapest(choice, weights).merit for choice in choices)


def cheapest(choice: Choice, weights: Mapping[str, float]) -> Option:
    return min(choice.options, key=lambda option: _cost(option, weights))


def folds(choices: Sequence[Choice], count: int = 5) -> list[tuple[list[Choice], list[Choice]]]:
    """Pairs of choices to fit on and choices to check on, with no site in both."""
    parts = defaultdict(list)
    for choice in choices:
        parts[zlib.crc32(choice.site.encode()) % count].append(choice)
    return [([c for other, part in parts.items() if other != key for c in part], parts[key]) for key in sorted(parts)]


def cross_validate(
    choices: Sequence[Choice],
    prior: Mapping[str, float] | None = None,
    *,
    stiffness: float = 0.1,
    faults: Collection[str] = (),
) -> float:
    """The score of each site under weights that were fitted without it."""
    scores = [
        len(left_out) * score(left_out, fit(rest, prior, stiffness=stiffness, faults=faults))
        for rest, left_out in folds(choices)
    ]
    return sum(scores) / len(choices)


def refit(decision: str, choices: Sequence[Choice], prior: Mapping[str, float], stiffness: float) -> str:
    """Fit, check and save. The features that have a prior are faults. Gives the remark that is saved too."""
    left_out = cross_validate(choices, prior, stiffness=stiffness, faults=prior)
    weights = fit(choices, prior, stiffness=stiffness, faults=prior)
    sites = len({choice.site for choice in choices})
    remark = (
        f"{len(choices)} choices on {sites} sites: {score(choices, weights):.3f}, and {left_out:.3f} on sites left out."
    )
    save(decision, weights, remark)
    return remark


def save(decision: str, weights: Mapping[str, float], remark: str) -> None:
    """Replace the decision's table. `remark` says what it was fitted on and how it scored."""
    header, *tables = re.split(r"\n+(?=\[)", FILE.read_text().strip())
    lines = [f"[{decision}]", f"# {remark}", *(f"{name} = {weight:.2f}" for name, weight in weights.items())]
    tables = [table for table in tables if not table.startswith(lines[0])] + ["\n".join(lines)]
    FILE.write_text("\n\n".join([header, *sorted(tables)]) + "\n")


def _cost(option: Option, weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in option.features.items())


def _contenders(choice: Choice, weights: Mapping[str, float]) -> Choice:
    """The cheapest few of the best options and of the others, by the weights so far. The rest hardly count."""
    best = max(option.merit for option in choice.options)
    ranked = sorted(choice.options, key=lambda option: _cost(option, weights))
    good, bad = ([option for option in ranked if (option.merit == best) == side] for side in (True, False))
    return Choice(choice.site, good[:_CONTENDERS] + bad[:_CONTENDERS])


def _add_slopes(choice: Choice, weights: Mapping[str, float], slopes: Weights) -> None:
    """Of minus the logarithm of the expected merit, counted from the worst option's and favouring the best."""
    costs = [_cost(option, weights) for option in choice.options]
    merits = [option.merit for option in choice.options]
    least, worst, best = min(costs), min(merits), max(merits)
    odds = [exp(max(least - cost, -60)) for cost in costs]
    good = [odd * ((merit - worst) / (best - worst)) ** 8 for odd, merit in zip(odds, merits, strict=True)]
    all_odds, all_good = sum(odds), sum(good)
    for option, odd, share in zip(choice.options, odds, good, strict=True):
        pull = share / all_good - odd / all_odds
        if abs(pull) > 1e-6:
            for name, value in option.features.items():
                slopes[name] += pull * value
