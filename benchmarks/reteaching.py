"""Teaches each corpus case again from one other labelled record, and scores the rest.

    python -m benchmarks.reteaching [KIND[:PART_OF_NAME]]...

A user may pick any record as the example. The corpus has picked one, so this shows what its scores hide.
"""

import json
import logging
import lzma
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import unquote, urljoin

from benchmarks import corpus
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.jsontext import to_json
from webharvest.learning.groups import spread
from webharvest.learning.learner import learn_saved
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import RuleSet, extract

KINDS = ("details", "shops", "articles", "oneshot", "lists", "tables", "sites", "apps")

_LISTS = ("lists", "tables")
_WHOLE_SITES = ("sites", "apps")
_RAW = ("details", "articles", *_LISTS)
_ORIGIN = "http://app.test"
_TURNS = 3

Fields = Mapping[str, Any]


@dataclass(frozen=True)
class Task:
    kind: str
    case: str
    names: Sequence[str]
    load: Callable[[str], Page]
    example: Example
    truth: Sequence[tuple[str, Fields]]

    @property
    def site(self) -> str:
        """Cases from one site, or from its national twins, are left out of a fit together."""
        name = re.sub(r"^(?:www\.|shop\.|search-|swde-[a-z]+-|fundus-|article-|recipe-|court-)", "", self.case)
        return re.split(r"[-.]", name)[0].lower()

    def learn(self) -> RuleSet:
        return learn_saved(self.names, self.load, Teaching((self.example,))).rules

    def rows(self, rules: RuleSet, names: Sequence[str] = ()) -> list[dict[str, Any]]:
        rows = (row for name in names or self.names for row in extract(rules, self.load(name), self.kind in _RAW))
        return [json.loads(to_json(row)) for row in rows]

    def score(self, rows: Sequence[Fields], fields: Sequence[str] = ()) -> float:
        """F1 over the fields, by default those that were taught."""
        scorer, fields = corpus.scorer(), fields or list(self.example.fields)
        if self.kind in _LISTS + _WHOLE_SITES:
            found, true = self._count([(row["_page"], row) for row in rows], fields), self._count(self.truth, fields)
            return float(scorer.overlap(found, true)[2])
        pages, hits, given, wanted = scorer.by_page(rows), 0.0, 0, 0
        for page, truth in self.truth:
            for name in (name for name in fields if name in truth):
                values = [row[name] for row in pages[page] if scorer.squash(row.get(name))]
                is_wanted = bool(scorer.squash(truth[name]))
                hits += self._credit(name, values[0], truth[name]) if values and is_wanted else 0
                given, wanted = given + len(values), wanted + is_wanted
        return float(scorer.f_score(hits, given, wanted)[2])

    def _count(self, rows: Sequence[tuple[str, Fields]], fields: Sequence[str]) -> Counter[object]:
        scorer = corpus.scorer()
        if self.kind in _LISTS:
            return Counter((page, *(scorer.squash(row.get(name)) for name in fields)) for page, row in rows)
        return Counter({tuple(scorer.cell(name, row.get(name)) for name in fields) for _, row in rows})

    def _credit(self, name: str, given: object, wanted: Any) -> float:
        if self.kind in ("details", "shops"):  # any of the labelled values counts
            return max(float(corpus.scorer().credit(name, given, one)) for one in wanted)
        return float(corpus.scorer().credit(name, given, wanted))


def tasks(kind: str, only: str = "", turns: int = _TURNS) -> Iterator[Task]:
    """For each case, a few of its fullest records as the one example. A case of one page is scored on that page."""
    for case in (case for case in corpus.cases(kind) if any(part in case.name for part in only.split(","))):
        names, load = _pages(kind, case)
        records = [(_name(page, names), fields) for page, fields in _records(kind, case)]
        fullest = max(sum(map(bool, fields.values())) for _, fields in records)
        models = [record for record in records if record[0] in names and sum(map(bool, record[1].values())) == fullest]
        for model in spread(models[1:] + models[:1], turns):
            fields = {name: typed(kind, name, value) for name, value in model[1].items() if value}
            is_kept = kind in _LISTS + _WHOLE_SITES or len(records) == 1
            truth = [record for record in records if is_kept or record is not model]
            yield Task(kind, case.name, names, load, Example(model[0], "records", fields), truth)


def _pages(kind: str, case: Path) -> tuple[list[str], Callable[[str], Page]]:
    if kind != "apps":
        return corpus.page_names(case), lru_cache(maxsize=200)(partial(corpus.page, case))
    with lzma.open(case / "recording.jsonl.xz", "rt") as lines:
        answers = [answer for answer in map(json.loads, lines) if answer["status"] == 200]
    html = {
        _ORIGIN + unquote(answer["path"]): answer["body"].replace("__ORIGIN__", _ORIGIN)
        for answer in answers
        if "html" in answer["headers"].get("content-type", "html")
    }
    return sorted(html), lru_cache(maxsize=400)(lambda name: Page(name, html[name], name))


def _name(page: str, names: Sequence[str]) -> str:
    return page if page in names else unquote(urljoin(_ORIGIN, page))


def _records(kind: str, case: Path) -> list[tuple[str, Fields]]:
    """The truth, and the corpus's own examples where the truth leaves their pages out."""
    records: list[tuple[str, Fields]] = corpus.scorer().truth_of(case)
    if kind in ("details", "shops", "oneshot"):
        for example in tomllib.loads((case / "examples.toml").read_text())["examples"]:
            fields = json.loads(to_json(example["fields"]))
            fields = {name: value for name, value in fields.items() if not (name == "body" and " … " in value)}
            if kind != "oneshot":
                fields = {
                    name: [float(v) if name == "price" and kind == "shops" else v] for name, v in fields.items() if v
                }
            records.append((example["page"], fields))
    return records


def typed(kind: str, name: str, value: Any) -> Any:
    """As a user would type it."""
    value = value[0] if kind in ("details", "shops") else value
    if isinstance(value, list):
        return tuple(value)
    if name == "body" and len(value.split()) > 30:
        return f"{' '.join(value.split()[:9])} … {' '.join(value.split()[-9:])}"
    is_day = name.endswith("date") and kind not in _RAW and re.fullmatch(r"\d{4}-\d\d-\d\d", str(value))
    return date.fromisoformat(value) if is_day else value


def main() -> None:
    logging.disable(logging.WARNING)
    for kind, _, only in (word.partition(":") for word in sys.argv[1:] or KINDS):
        scores = []
        for task in tasks(kind, only):
            try:
                scores.append(task.score(task.rows(task.learn())))
            except HarvestError:
                scores.append(0)
        print(f"{kind:10} {len(scores):4} tasks  F1 {fmean(scores):.3f}")


if __name__ == "__main__":
    main()
