"""Child records: each field that an example gives as a list of tables is learned as a list inside its record."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from webharvest.document.page import Element, Page
from webharvest.learning.annotation import Region
from webharvest.learning.columns import type_columns
from webharvest.learning.groups import PageGroup, spread
from webharvest.learning.lists.state import coverage, learn_records
from webharvest.learning.teaching import Example, Teaching
from webharvest.rows import child_table
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule, RuleSet

_MAX_PARENTS = 40
_PARENT = "parent"


def with_children(
    rules: Sequence[Rule], groups: Sequence[PageGroup], teaching: Teaching, *, tolerant: bool = False
) -> tuple[tuple[Rule, ...], list[str]]:
    """The rules, each with the children that the examples on its pages show; and warnings."""
    trainer = _Trainer(teaching, tolerant)
    nested = []
    for rule in rules:
        pages = {page.name: page for group in groups if group.template in rule.templates for page in group.pages}
        examples = [e for e in teaching.examples if e.table == rule.table and e.page in pages]
        nested.append(trainer.nest(rule, examples, pages))
    return tuple(nested), trainer.warnings


class _Trainer:
    def __init__(self, teaching: Teaching, tolerant: bool) -> None:
        self.warnings: list[str] = []
        self._teaching = teaching
        self._tolerant = tolerant

    def nest(self, rule: Rule, examples: Sequence[Example], pages: Mapping[str, Page]) -> Rule:
        names = dict.fromkeys(name for example in examples for name in example.children)
        if not names:
            return self._with_typed_children(rule, pages) if rule.children else rule
        parents, homes = _parents(rule, [example for example in examples if example.children], pages)
        children: list[Rule] = []
        for name in names:
            taught = [replace(child, page=home) for e, home in homes for child in e.children.get(name, ())]
            children += (replace(child, table=name) for child in self._learn(taught, parents)) if taught else ()
        fields = tuple(field for field in rule.fields if field.name not in names)  # one name is one thing
        return replace(rule, fields=fields, children=tuple(children))

    def _with_typed_children(self, rule: Rule, pages: Mapping[str, Page]) -> Rule:
        """For those that discovery has found."""
        whole = (
            replace(child, table=child_table(rule.table, child.table), region=f"{rule.region}/{child.region}")
            for child in rule.children
        )
        typed = type_columns(RuleSet(tuple(whole)), pages.values(), self._teaching).rules
        return replace(
            rule,
            children=tuple(
                replace(child, fields=each.fields) for child, each in zip(rule.children, typed, strict=True)
            ),
        )

    def _learn(self, examples: Sequence[Example], parents: Mapping[str, Page]) -> Iterator[Rule]:
        taught = {example.page for example in examples}
        others = [page for name, page in parents.items() if name not in taught]
        rules, warnings = learn_records(
            examples[0].table, examples, parents, others, tolerant=self._tolerant, replies=True
        )
        self.warnings += warnings
        teaching = replace(self._teaching, examples=tuple(examples))
        for rule in type_columns(RuleSet(tuple(rules)), parents.values(), teaching).rules:
            rule = self.nest(_without_prompt(rule), examples, parents)
            yield (
                replace(rule, json=_relative(rule.json)) if rule.json else replace(rule, region=_relative(rule.region))
            )


def _parents(
    rule: Rule, examples: Sequence[Example], pages: Mapping[str, Page]
) -> tuple[dict[str, Page], list[tuple[Example, str]]]:
    """A page for each of the rule's records, by name, and the name of each example's."""
    if not rule.is_list:
        return dict(pages), [(example, example.page) for example in examples]
    found = [(page, region) for page in pages.values() for region, _ in records(rule, page)]
    own = {}
    for index, example in enumerate(examples):
        here = [(page, region) for page, region in found if page.name == example.page]
        if here:
            own[index] = max(here, key=lambda each: coverage([example], Region(*each)))
    names = {
        each: f"{each[0].name} (record {n})"
        for n, each in enumerate(dict.fromkeys([*own.values(), *spread(found, _MAX_PARENTS)]), 1)
    }
    parents = {
        name: page.showing(_alone(region), name, is_data=bool(rule.json)) for (page, region), name in names.items()
    }
    return parents, [(examples[index], names[each]) for index, each in own.items()]


def _without_prompt(rule: Rule) -> Rule:
    """An option with no value asks for a choice, and is none."""
    return replace(rule, region=f"{rule.region}[not(@value='')]") if rule.region.endswith("/option") else rule


def _alone(region: Element) -> Element:
    """A tree whose body is what the region holds, so that no path leads through anything outside it."""
    root = etree.Element("html")
    etree.SubElement(root, "head")
    etree.SubElement(root, "body", {"id": _PARENT}).extend(map(deepcopy, region))
    return root


def _relative(path: str) -> str:
    """A path from a page's root, as one from its parent's region."""
    opening = path[: len(path) - len(path.lstrip("("))]
    path = path.removeprefix(opening)
    for start in (f"//body[@id='{_PARENT}']", "/html"):
        path = path.removeprefix(start) if path.startswith(f"{start}/") else path
    return f"{opening}.{path}" if path.startswith("/") else opening + path
