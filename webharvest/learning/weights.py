"""The weights of named features, as `benchmarks/fitting.py` writes them to weights.toml.

Each table of that file belongs to one decision. An option's cost is the sum of its features, each times its weight,
and the option that costs least is taken: a negative weight speaks for it.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import TypeAlias

Evidence: TypeAlias = Mapping[str, float]


@cache
def weights(decision: str) -> dict[str, float]:
    found: dict[str, float] = tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))[decision]
    return found


def cost(decision: str, features: Evidence) -> float:
    table = weights(decision)
    return sum(table[name] * value for name, value in features.items())
