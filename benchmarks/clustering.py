"""The clustering paper's experiments on real pages: `python -m benchmarks.clustering`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import mean
from time import process_time
from typing import TypeAlias, TypeVar

from matplotlib.figure import Figure

from benchmarks import corpus
from benchmarks.clustering_stm import Forest
from benchmarks.clustering_trials import BLOGS, MIXED, SHOPS, WITHIN, Trial, trials, within
from webharvest.document.page import Page
from webharvest.templates import Measure, Templates
from webharvest.templates.fitting import PageLayout, gather

T = TypeVar("T")
Curves: TypeAlias = dict[str, dict[str, list[float]]]
"""By panel and by method, the F-measure at each point of a sweep."""

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"
THRESHOLDS = [step / 20 for step in range(1, 17)]
EVERY_THRESHOLD = [0.01, 0.02, 0.03, *THRESHOLDS]  # the published form's best often lies below the paper's range
EXPONENTS = [0, 0.5, 1, 1.5, 2, 3]
DEPTHS = [2, 3, 4, 5, 6, 8, 10, 12, 16]
PANELS = [(kind, setting) for setting in (WITHIN, MIXED) for kind in (SHOPS, BLOGS)]
MEASURES = {"DSED": Measure.published(), "default": Measure()}
STYLES = {"STM": ("#8a8a8a", "^"), "DSED": ("#d9730d", "s"), "default": ("#1f63b5", "o")}


def main() -> None:
    every = list(trials())
    panels = {", ".join(key): [trial for trial in every if (trial.kind, trial.setting) == key] for key in PANELS}

    def sweep(scores: Callable[[Trial], Mapping[str, list[float]]]) -> Curves:
        results = {panel: list(map(scores, members)) for panel, members in panels.items()}
        return {
            panel: {method: list(map(mean, zip(*(r[method] for r in found), strict=True))) for method in found[0]}
            for panel, found in results.items()
        }

    by_threshold = sweep(lambda t: {"STM": stm_scores(t)} | {name: scores(t, m) for name, m in MEASURES.items()})
    by_x = sweep(lambda t: best_scores(t, lambda measure: [replace(measure, x=x) for x in EXPONENTS]))
    by_depth = sweep(lambda t: best_scores(t, lambda measure: [replace(measure, layers=n) for n in DEPTHS]))
    sweeps = [("threshold", THRESHOLDS, by_threshold), ("x", EXPONENTS, by_x), ("N", DEPTHS, by_depth)]
    for parameter, points, curves in sweeps:
        rows = {f"{panel}: {method}": row for panel, curve in curves.items() for method, row in curve.items()}
        print_table(f"F-measure by {parameter}", list(map(str, points)), rows)
    draw(sweeps, IMAGES / "clustering.png")
    print_table("Milliseconds of CPU", ["a page", "a pair"], timings([p for t in every for p in t.pages[:4]]), 3)
    print_whole_sites()


def scores(trial: Trial, measure: Measure, thresholds: Sequence[float] = THRESHOLDS) -> list[float]:
    signatures = {page.name: measure.signature(page) for page in trial.pages}
    fitted = (Templates(replace(measure, threshold=cut)).extended(signatures.values()) for cut in thresholds)
    return [trial.score({name: templates.assign(s) for name, s in signatures.items()}) for templates in fitted]


def best_scores(trial: Trial, variants: Callable[[Measure], list[Measure]]) -> dict[str, list[float]]:
    """x and N move the scale of the distance, so each variant is given its best threshold."""
    return {
        name: [max(scores(trial, m, EVERY_THRESHOLD)) for m in variants(measure)] for name, measure in MEASURES.items()
    }


def stm_scores(trial: Trial) -> list[float]:
    """The same linkage as DSED gets, over another distance."""
    forest = Forest()
    parts = [(forest.add(page.root), [PageLayout((page.name,), 1, ())]) for page in trial.pages]
    distance = cache(forest.distance)
    clusterings = (gather(parts, distance, None, threshold) for threshold in THRESHOLDS)
    return [
        trial.score({layout.layers[0]: number for number, group in enumerate(groups) for layout in group})
        for groups in clusterings
    ]


def timings(pages: Sequence[Page]) -> dict[str, list[float]]:
    """To prepare a parsed page, and to compare two prepared ones with nothing remembered from other pairs."""

    def timed(prepare: Callable[[Page], T], distance: Callable[[T, T], float]) -> list[float]:
        start = process_time()
        prepared = list(map(prepare, pages))
        middle = process_time()
        distances = [distance(a, b) for a, b in pairwise(prepared)]
        return [1000 * (middle - start) / len(pages), 1000 * (process_time() - middle) / len(distances)]

    def of(measure: Measure) -> list[float]:
        return timed(lambda page: measure.signature(page).layers, measure.distance)

    forest = Forest(remember=False)
    return {"STM": timed(lambda page: forest.add(page.root), forest.distance)} | {n: of(m) for n, m in MEASURES.items()}


def print_whole_sites() -> None:
    rows = {}
    for site in corpus.cases("sites"):
        trial = within(site)
        published, default = (scores(trial, m, [m.threshold, *EVERY_THRESHOLD]) for m in MEASURES.values())
        rows[site.name] = [published[0], max(published), default[0]]
    rows["mean"] = list(map(mean, zip(*rows.values(), strict=True)))
    print_table("F-measure on whole sites", ["DSED", "DSED at the site's best threshold", "default"], rows, 3)


def print_table(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[float]], digits: int = 2) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.{digits}f}' for value in values)} |")


def draw(sweeps: Sequence[tuple[str, Sequence[float], Curves]], path: Path) -> None:
    figure = Figure(figsize=(12, 8), layout="constrained")
    grid = figure.subplots(len(sweeps), len(PANELS), sharey=True)
    for row, (parameter, points, curves) in zip(grid, sweeps, strict=True):
        row[0].set_ylabel("F-measure")
        for axes, (panel, methods) in zip(row, curves.items(), strict=True):
            for method, values in methods.items():
                color, marker = STYLES[method]
                axes.plot(points, values, color=color, marker=marker, markersize=4, label=method)
            axes.set(title=panel, xlabel=parameter, ylim=(0, 1.03))
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="y", color="#e6e6e6")
    names = ["Simple Tree Matching", "DSED as published", "webharvest's default"]
    figure.legend(grid[0][0].lines, names, loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    main()
