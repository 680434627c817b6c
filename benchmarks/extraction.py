"""The extraction experiment of Zhang et al. (2011), on generated search pages and on the corpus's real lists.

Run `python -m benchmarks.extraction`. It prints both tables and draws docs/images/extraction.png.
"""

import json
import time
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import corpus
from benchmarks.extraction_published import Published, Record, common_path
from webharvest.demo import PaperSearch
from webharvest.demo.paper_themes import THEMES, Generation
from webharvest.demo.papers import FIELD
from webharvest.document.page import Page
from webharvest.learning.learner import learn_saved
from webharvest.learning.lists.layouts import layouts_of
from webharvest.learning.lists.listings import ExamplePage, holder_of
from webharvest.learning.markup.regions import within
from webharvest.learning.markup.selection import elements, has_class
from webharvest.learning.selectors import compile_features, learn_features
from webharvest.learning.teaching import Example, Features, Teaching
from webharvest.rules import extract
from webharvest.rules.rule import RuleSet

PLOT = Path(__file__).resolve().parents[1] / "docs" / "images" / "extraction.png"
SIZES = (20, 100, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 25_000)
FIELDS = ("title", "source", "abstract")
METHODS = ("published, no regions", "published, regions", "default")

Method = Callable[[Page], Iterable[Mapping[str, Any]]]
Key = tuple[str, ...]


@dataclass(frozen=True)
class Tally:
    right: int = 0
    given: int = 0
    wanted: int = 0

    @classmethod
    def of(cls, given: Counter[Key], wanted: Counter[Key]) -> "Tally":
        return cls((given & wanted).total(), given.total(), wanted.total())

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.right + other.right, self.given + other.given, self.wanted + other.wanted)

    @property
    def precision(self) -> float:
        return self.right / self.given if self.given else 0

    @property
    def recall(self) -> float:
        return self.right / self.wanted

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.given + self.wanted)


@dataclass(frozen=True)
class Point:
    """A method's result on the first `size` records."""

    size: int
    values: Tally = Tally()
    records: Tally = Tally()
    seconds: float = 0


def on_stand_in(generation: Generation, sizes: Sequence[int] = SIZES) -> dict[str, list[Point]]:
    """Every method learns from the first page of results alone, from the same features."""
    search = PaperSearch(max(sizes), generation)
    features = Features("papers", search.theme.record, {name: search.theme.fields[name] for name in FIELDS})
    first = Page("1", search.result_page(FIELD, 1))
    methods = _methods(_from_features(features, first), RuleSet(tuple(learn_features(features, [first]))))
    latest = dict.fromkeys(methods, Point(0))
    curves = defaultdict(list)
    for number in search.pages:
        page = Page(str(number), search.result_page(FIELD, number))
        wanted = [
            _key({name: getattr(paper, name) for name in FIELDS}, FIELDS) for paper in search.papers(FIELD, number)
        ]
        for name, method in methods.items():
            started = time.process_time()
            found = list(method(page))
            seconds = time.process_time() - started
            # The published form has no way to drop a label, and is not marked down for that.
            given = [tuple(value.removeprefix("摘要:") for value in _key(record, FIELDS)) for record in found]
            before = latest[name]
            latest[name] = Point(
                before.size + len(wanted),
                before.values + Tally.of(_values(given), _values(wanted)),
                before.records + Tally.of(Counter(given), Counter(wanted)),
                before.seconds + seconds,
            )
            if latest[name].size in sizes:
                curves[name].append(latest[name])
    return curves


def on_real_list(case: Path) -> dict[str, Tally]:
    """Whole records, as the corpus's scorer counts them: the two that were taught are left out."""
    pages = {page.name: page for page in corpus.pages(case)}
    truth = [json.loads(line) for line in (case / "truth.jsonl").read_text(encoding="utf-8").split("\n") if line]
    entries = tomllib.loads((case / "examples.toml").read_text(encoding="utf-8"))["examples"]
    examples = [
        Example(
            entry["page"], "records", {k: tuple(v) if isinstance(v, list) else v for k, v in entry["fields"].items()}
        )
        for entry in entries
    ]
    names = list(truth[0]["fields"])
    lists = {name for name in names if any(isinstance(row["fields"][name], list) for row in truth)}
    taught = Counter((example.page, *_key(example.fields, names, lists)) for example in examples)
    wanted = Counter((row["page"], *_key(row["fields"], names, lists)) for row in truth) - taught
    default = learn_saved(pages, pages.get, Teaching(tuple(examples))).rules
    tallies = {}
    for name, method in _methods(_from_examples(examples, pages), default).items():
        given = Counter((page.name, *_key(record, names, lists)) for page in pages.values() for record in method(page))
        tallies[name] = Tally.of(given - taught, wanted)
    return tallies


def _methods(published: Published, default: RuleSet) -> dict[str, Method]:
    def by_default(page: Page) -> Iterable[Mapping[str, Any]]:
        return extract(default, page, raw=True)

    return dict(zip(METHODS, (published.without_regions, published.with_regions, by_default), strict=True))


def _from_features(features: Features, page: Page) -> Published:
    record, selectors = compile_features(features)
    regions = elements(record.path, page.root)
    samples = {
        name: [(region, node) for region in regions for node in elements(selector.path, region)]
        for name, selector in selectors.items()
    }
    return Published.learn(record.path, samples)


def _from_examples(examples: Sequence[Example], pages: Mapping[str, Page]) -> Published:
    """Real lists come with no features, so they are read off the example records: a tag and a shared class."""
    sources = {example.page: ExamplePage(pages[example.page]) for example in examples}
    (layout, *_), _ = layouts_of(examples, sources, [], tolerant=False)
    samples = defaultdict(list)
    for member in layout.members:
        for name, location in member.found:
            samples[name].append(
                (next((p for p in member.parts if within(location.node, p)), member.head), holder_of(location))
            )
    (step,) = common_path([[member.head] for member in layout.members])
    return Published.learn(f"//{step.tag}" + "".join(f"[{has_class(name)}]" for name in step.classes[:1]), samples)


def _key(record: Mapping[str, Any] | Record, names: Sequence[str], lists: Iterable[str] = ()) -> Key:
    """A record without its spacing. A field that is no list takes its first value."""
    given = (record.get(name) or "" for name in names)
    values = [[value] if isinstance(value, str) else value for value in given]
    kept = (found if name in lists else found[:1] for name, found in zip(names, values, strict=True))
    return tuple("\x1f".join(map(_squashed, found)) for found in kept)


def _squashed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split()).strip(":|,·")


def _values(records: Iterable[Key]) -> Counter[Key]:
    return Counter((name, value) for record in records for name, value in zip(FIELDS, record, strict=True) if value)


def print_tables(generated: Mapping[str, Mapping[str, list[Point]]], real: Sequence[Mapping[str, Tally]]) -> None:
    print(f"Generated pages, {max(SIZES):,} records\n")
    print("| Markup | Method | Precision | Recall | Whole records, F1 | µs a record |\n|---|---|---|---|---|---|")
    for generation, curves in generated.items():
        for method, (*_, last) in curves.items():
            scores = " | ".join(
                f"{score:.3f}" for score in (last.values.precision, last.values.recall, last.records.f1)
            )
            print(f"| {generation} | {method} | {scores} | {1e6 * last.seconds / last.size:.0f} |")
    print(f"\nReal lists, the mean of {len(real)} cases\n")
    print("| Method | Precision | Recall | F1 | Cases with no fault |\n|---|---|---|---|---|")
    for method in METHODS:
        scores = " | ".join(f"{_mean(real, method, measure):.3f}" for measure in ("precision", "recall", "f1"))
        print(f"| {method} | {scores} | {sum(case[method].f1 == 1 for case in real)} |")


def draw(generated: Mapping[str, Mapping[str, list[Point]]], real: Sequence[Mapping[str, Tally]], path: Path) -> None:
    from matplotlib.figure import Figure

    styles = dict(zip(METHODS, (("#D55E00", "s", 8), ("#0072B2", "^", 6), ("#009E73", "o", 4)), strict=True))
    figure = Figure(figsize=(12, 5.4), layout="constrained")
    grid = figure.subplots(2, len(generated) + 1, sharey=True)
    for (*panels, bars), measure in zip(grid, ("precision", "recall"), strict=True):
        for axes, (generation, curves) in zip(panels, generated.items(), strict=True):
            for method, points in curves.items():
                colour, marker, size = styles[method]
                scores = [getattr(point.values, measure) for point in points]
                axes.plot([p.size for p in points], scores, color=colour, marker=marker, markersize=size, label=method)
            axes.set(xscale="log", ylim=(0, 1.1), xlabel="records", title=f"Generated: {generation} markup")
            axes.grid(alpha=0.3)
        panels[0].set_ylabel(measure)
        heights = [_mean(real, method, measure) for method in METHODS]
        drawn = bars.bar(["no regions", "regions", "default"], heights, color=[styles[name][0] for name in METHODS])
        bars.bar_label(drawn, fmt="%.2f")
        bars.set_title(f"Real: {len(real)} lists, whole records")
    figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=len(METHODS))
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)


def _mean(real: Sequence[Mapping[str, Tally]], method: str, measure: str) -> float:
    """A case in which a method gave nothing has no precision."""
    tallies = (case[method] for case in real)
    return float(mean(getattr(tally, measure) for tally in tallies if tally.given or measure != "precision"))


def main() -> None:
    real = [on_real_list(case) for case in corpus.cases("lists")]
    generated: dict[str, dict[str, list[Point]]] = {generation: on_stand_in(generation) for generation in THEMES}
    print_tables(generated, real)
    draw(generated, real, PLOT)


if __name__ == "__main__":
    main()
