"""The rules that a user's teaching gives, each with the templates that it was learned on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.learning.annotation import Region
from webharvest.learning.examples.annotator import annotate, missed_by, teach
from webharvest.learning.gates.markers import kinds_declared, markers_in, usual
from webharvest.learning.gates.repeats import originals
from webharvest.learning.groups import PageGroup
from webharvest.learning.lists.state import is_listed_in_state, learn_records
from webharvest.learning.lists.subjects import is_entry, teaches_list
from webharvest.learning.selectors import learn_features
from webharvest.learning.teaching import Example, Features
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule
from webharvest.shapes import shape_of

_FEW_PAGES = 5
_TWINS_TRIED = 8
_TWIN_SHARE = 0.9


class Induced(NamedTuple):
    rules: list[Rule]
    warnings: list[str]


def from_examples(examples: Sequence[Example], groups: Sequence[PageGroup], *, tolerant: bool = False) -> Induced:
    """The rules of every table."""
    site = _Samples(groups, tolerant)
    for example in examples:
        if example.page not in site.pages:
            raise HarvestError(f"The example page {example.page} is not among the pages, or cannot be read as HTML.")
    outcomes = []
    for of_table in _grouped(examples, lambda example: example.table):
        listed, detailed = site.by_kind(of_table)
        outcomes += [site.lists(listed)] if listed else []
        outcomes += site.details(detailed) if detailed else []
    rules = [rule for outcome in outcomes for rule in outcome.rules]
    return Induced(rules, [warning for outcome in outcomes for warning in outcome.warnings])


def from_features(features: Sequence[Features], groups: Sequence[PageGroup]) -> list[Rule]:
    pages = [page for group in groups for page in group.pages]
    return [reaching(rule, groups) for entry in features for rule in learn_features(entry, pages)]


def reaching(rule: Rule, groups: Sequence[PageGroup]) -> Rule:
    """Selectors say for themselves where they apply, so their rule admits every template that has such a record."""
    found = (group.template for group in groups if any(next(records(rule, page), None) for page in group.pages))
    return replace(rule, templates=tuple(dict.fromkeys([*rule.templates, *found])))


class _Samples:
    def __init__(self, groups: Sequence[PageGroup], tolerant: bool) -> None:
        self.pages = {page.name: page for group in groups for page in group.pages}
        self._group_of = {page.name: group for group in groups for page in group.pages}
        self._groups = groups
        self._tolerant = tolerant

    def by_kind(self, examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
        """Those that teach a list and those that teach a detail page. One table may have both."""
        batches, has_list = self._by_template(examples), self._teach_list(examples)

        def is_list(batch: Sequence[Example]) -> bool:
            others = [example for example in examples if example not in batch]
            return (has_list and self._teach_list(batch)) or is_entry(batch[0], others, self.pages)

        listed = [example for batch in batches if len(batches) > 1 and is_list(batch) for example in batch]
        listed = listed or list(examples) * has_list
        return listed, [example for example in examples if example not in listed]

    def lists(self, examples: Sequence[Example]) -> Induced:
        templates, unlabelled = self._around(examples)
        rules, warnings = learn_records(examples[0].table, examples, self.pages, unlabelled, tolerant=self._tolerant)
        return Induced([replace(rule, templates=templates) for rule in rules], list(warnings))

    def details(self, examples: Sequence[Example]) -> list[Induced]:
        """One rule if it can read all the examples' templates, and else a rule for each."""
        batches = self._by_template(examples)
        together, missed = self._detail(examples)
        apart = [self._detail(batch) for batch in batches] if missed and len(batches) > 1 else []
        return [each for each, _ in apart] if apart and sum(missed for _, missed in apart) < missed else [together]

    def _teach_list(self, examples: Sequence[Example]) -> bool:
        return teaches_list(examples, self.pages) or is_listed_in_state(examples[0], self.pages)

    def _detail(self, examples: Sequence[Example]) -> tuple[Induced, int]:
        """With the number of the examples' values that the rule does not find."""
        templates, unlabelled = self._around(examples)
        regions = {example.page: Region.of(self.pages[example.page]) for example in examples}
        annotations = [each for e in examples for each in annotate(e, regions[e.page], tolerant=self._tolerant)]
        rule, warnings = teach(examples[0].table, annotations, unlabelled)
        return Induced([replace(rule, templates=templates)], list(warnings)), missed_by(rule, annotations)

    def _by_template(self, examples: Iterable[Example]) -> list[list[Example]]:
        return _grouped(examples, lambda example: self._group_of[example.page].template)

    def _around(self, examples: Iterable[Example]) -> tuple[tuple[str, ...], list[Page]]:
        """The examples' templates, and other pages to check a rule on."""
        labelled = dict.fromkeys(example.page for example in examples)
        groups = {self._group_of[name].template: self._group_of[name] for name in labelled}
        pages = [page for group in groups.values() for page in group.pages]
        others = [page for page in originals(pages) if page.name not in labelled]
        rest = [group for group in self._groups if group.template not in groups]
        if len(others) >= _FEW_PAGES:
            # Long texts may have a template of their own. Pages of all kinds stand at the top of a site.
            shapes = {shape for shape in map(shape_of, labelled) if "?" in shape or shape.count("/") > 1}
            rest = [replace(g, pages=[page for page in g.pages if shape_of(page.name) in shapes]) for g in rest]
        return tuple(groups), others + self._twins([self.pages[name] for name in labelled], rest)

    def _twins(self, pages: Sequence[Page], among: Iterable[PageGroup]) -> list[Page]:
        """Pages that clustering has put elsewhere, with nearly all the markup of these or their kind of record."""
        strangers = sorted((group for group in among if group.pages), key=lambda group: -group.size)
        shared = usual([markers_in(page.root) for page in pages], 1) if strangers else frozenset()
        kinds = usual([kinds_declared(page) for page in pages], 1) if strangers else frozenset()
        return [
            page
            for group in strangers[:_TWINS_TRIED]
            if len(shared & markers_in(group.pages[0].root).keys()) >= _TWIN_SHARE * len(shared)
            or (kinds and kinds & kinds_declared(group.pages[0]))
            for page in group.pages[:_FEW_PAGES]
        ]


def _grouped(examples: Iterable[Example], key: Callable[[Example], str]) -> list[list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[key(example)].append(example)
    return list(groups.values())
