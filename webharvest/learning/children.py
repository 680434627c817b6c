"""Child records: each field that an example gives as a list of tables is learned as a list inside its record."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING

from lxml import etree

from webharvest.document.page import Element, Page
from webharvest.document.roles import names_list_price
from webharvest.document.text import outwards
from webharvest.learning.annotation import Region
from webharvest.learning.child_checks import ShownChild, agrees, check_apart, misread
from webharvest.learning.columns import type_columns
from webharvest.learning.examples.annotator import annotate
from webharvest.learning.examples.diagnosis import ExampleNotFound
from webharvest.learning.groups import PageGroup, spread
from webharvest.learning.inducer import induce
from webharvest.learning.lists.state import coverage, learn_records
from webharvest.learning.markup.selection import telling
from webharvest.learning.markup.steps import literal
from webharvest.learning.subpages import endings, examples_on, for_subpage, linked_by, named_by, without_subpages
from webharvest.learning.teaching import Example, Teaching
from webharvest.rows import FieldType, child_table
from webharvest.rules.apply import admits, read_field, regions
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule, RuleSet
from webharvest.rules.subpages import has_ending
from webharvest.rules.xpath import select

if TYPE_CHECKING:
    from webharvest.learning.annotators.messages import FoundChildren

_MAX_PARENTS = 40
_TAUGHT = 3  # pages, and children of each
_PARENT = "parent"


def with_children(
    rules: Sequence[Rule], groups: Sequence[PageGroup], teaching: Teaching, *, tolerant: bool = False
) -> tuple[tuple[Rule, ...], list[str]]:
    """The rules, each with the children that the examples on its pages show; and warnings."""
    trainer = _ChildTrainer(teaching, tolerant)
    nested = []
    for rule in rules:
        pages = {page.name: page for group in groups if group.template in rule.templates for page in group.pages}
        examples = [e for e in teaching.examples if e.table == rule.table and e.page in pages]
        nested.append(trainer.nest(rule, examples, pages))
    return tuple(nested), trainer.warnings


def with_plain_children(rules: Sequence[Rule], groups: Sequence[PageGroup], teaching: Teaching) -> tuple[Rule, ...]:
    """The rules, with the messages and the variants that their pages plainly show. A table's rules share them."""
    details = [
        rule for rule in rules if not rule.is_list and not rule.subpage and teaching.children_to_find(rule.table)
    ]
    found: dict[str, tuple[Rule, ...]] = {}
    for table in dict.fromkeys(rule.table for rule in details):
        own = [rule for rule in details if rule.table == table]
        read = [page for rule in own for page in _pages_of(rule, groups) if not page.is_data]
        pages = {page.name: page for page in without_subpages(read)}
        found[table] = own[0].children or tuple(_ChildTrainer(teaching, True).discover(own[0], pages))
    keeps_counts = not teaching.wanted
    return tuple(_with(rule, found[rule.table], groups, keeps_counts) if rule in details else rule for rule in rules)


def with_subpages(
    rules: Sequence[Rule], groups: Sequence[PageGroup], new: Collection[str], teaching: Teaching
) -> tuple[Rule, ...]:
    """The rules, and one for each subpage on which a table's children go on, if the templates `new` show any."""
    found = list(rules)
    for rule in (rule for rule in rules if rule in found and rule.children and not rule.is_list and not rule.subpage):
        own = [group for group in groups if group.template in rule.templates]
        named = named_by((group for group in groups if group.template in new), own, rule)
        pages = without_subpages(list({page.name: page for page in [*named, *_pages_of(rule, groups)]}.values()))
        for end in sorted(endings(pages) - {each.subpage for each in found if each.table == rule.table}):
            below = {p: g.template for g in groups if g.template in new for p in g.pages if has_ending(p, end)}
            apart = set(below.values()).difference(rule.templates)
            theirs = [each for each in found if each.templates and apart.issuperset(each.templates)]
            if taught := [each for each in theirs if each.table == rule.table in teaching.tables and each.children]:
                found = [for_subpage(each, end) if each in taught else each for each in found]
            elif below and (further := _further(rule, pages, linked_by(pages, rule, end, groups[0].follow))):
                # Discovery may have taken them for records of their own.
                found = [each for each in found if each not in theirs or each.table in teaching.tables]
                found.append(replace(for_subpage(further, end), templates=tuple(sorted(set(below.values())))))
    return tuple(found)


def _further(rule: Rule, pages: Sequence[Page], subpages: Mapping[Page, str]) -> Rule | None:
    examples, by_name = examples_on(subpages, rule, pages), {page.name: page for page in subpages}
    tables = RuleSet((rule,)).with_children()
    types = {each.table: {field.name: field.concept.type for field in each.fields} for each in tables}
    with suppress(ExampleNotFound):
        names = [each for e in examples for each in annotate(e, Region.of(by_name[e.page]), tolerant=True)]
        own = induce(rule.table, names, list(subpages)) if any(subpages.values()) else Rule(rule.table, ())
        if own and examples:
            trainer = _ChildTrainer(Teaching(tuple(examples), types=types), tolerant=True)
            return trainer.nest(own, examples, by_name)
    return None


def _pages_of(rule: Rule, groups: Sequence[PageGroup]) -> list[Page]:
    pages = (page for group in groups if group.template in rule.templates for page in group.pages)
    return sorted((page for page in pages if admits(rule, page)), key=lambda page: page.name)


def _with(rule: Rule, children: tuple[Rule, ...], groups: Sequence[PageGroup], keeps_counts: bool) -> Rule:
    """A column of the children's name is their count, or a poorer copy of them."""
    names = {child.table for child in children}
    rule = rule if rule.children else _without_variants_fields(replace(rule, children=children), groups)
    fields = (
        replace(field, concept=replace(field.concept, name=f"{field.name}_count")) if field.name in names else field
        for field in rule.fields
        if field.name not in names or (keeps_counts and field.concept.type is FieldType.INTEGER)
    )
    return replace(rule, fields=tuple(fields), children=children)


def _without_variants_fields(rule: Rule, groups: Sequence[PageGroup]) -> Rule:
    """One variant's stock or description is not the product's. Its price may be all that the product has."""
    variants, balance = [child for child in rule.children if child.table == "variants"], Counter[str]()
    for page in _pages_of(rule, groups) if variants else ():
        own = {region for child in variants for region in regions(child, page, page.root)}
        for _, found in records(rule, page):
            for name, hit in ((name, hits[0]) for name, hits in found.items() if hits):
                balance[name] += -1 if own.isdisjoint(outwards(hit.source.nodes[0])) else 1
    prices = [field.name for field in rule.fields if field.concept.type is FieldType.MONEY]
    kept = {*prices[:1], *filter(names_list_price, prices)}
    return replace(rule, fields=tuple(field for field in rule.fields if balance[field.name] <= 0 or field.name in kept))


class _ChildTrainer:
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

    def discover(self, rule: Rule, pages: Mapping[str, Page]) -> Iterator[Rule]:
        # A taught site never needs these.
        from webharvest.learning.annotators.messages import messages
        from webharvest.learning.annotators.variants import variants

        sample = spread(list(pages.values()), _MAX_PARENTS)
        is_product = bool(self._teaching.wanted) or any(field.name == "price" for field in rule.fields)
        for sources in (variants(sample) if is_product else (), filter(None, [messages(sample)])):
            asked = (shown for shown in sources if shown.name in self._teaching.children_to_find(rule.table))
            yield from next(filter(None, (self._taught_by(rule.table, shown, sample) for shown in asked)), ())

    def _taught_by(self, table: str, shown: "FoundChildren", pages: Sequence[Page]) -> list[Rule]:
        """No rules unless they find about as many children as the annotator, also on the pages that have none.

        A few children teach. If the rules then misread others, those teach too.
        """
        fullest = sorted(shown.on, key=lambda page: (len(shown.on[page]) < 2, -max(map(len, shown.on[page]))))
        first = [
            (page, values)
            for page in fullest[:_TAUGHT]
            for values in ([each for each in shown.on[page] if each not in shown.replies] or shown.on[page])[:_TAUGHT]
        ]

        def taught(children: Sequence[ShownChild]) -> list[Rule]:
            examples = [Example(page.name, child_table(table, shown.name), values) for page, values in children]
            with suppress(ExampleNotFound):
                return [replace(rule, table=shown.name) for rule in self._learn(examples, {p.name: p for p in pages})]
            return []

        rules = taught(first)
        missed = misread(rules, shown)
        if rules and (more := [each for each in missed if each not in first and each[1] not in shown.replies]):
            again = taught([*first, *more[:_TAUGHT]])
            if len(still := misread(again, shown)) < len(missed):
                rules, missed = again, still
        if 10 * len(missed) > sum(map(len, shown.on.values())):
            return []
        agreeing = [found for page in pages if (found := agrees(rules, page, len(shown.on.get(page, ())))) is not None]
        return rules if sum(agreeing) >= 0.7 * len(agreeing) else []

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
        if not self._tolerant:
            check_apart(rules, examples, parents)
        self.warnings += warnings
        teaching = replace(self._teaching, examples=tuple(examples))
        rules = [_without_opening(_of_taught_menus(rule, examples, parents), examples, parents) for rule in rules]
        distinct = {(rule.json, rule.region, *(field.path for field in rule.fields)): rule for rule in rules}
        for rule in type_columns(RuleSet(tuple(distinct.values())), parents.values(), teaching).rules:
            rule = self.nest(rule, examples, parents)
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


def _of_taught_menus(rule: Rule, examples: Sequence[Example], pages: Mapping[str, Page]) -> Rule:
    """An option with no value asks for a choice, and is none. Nor are those of the page's other menus."""
    if not rule.region.endswith("/option"):
        return rule
    menus = [
        (menu.get("name", ""), coverage([example], Region(pages[example.page], menu)))
        for example in examples
        for menu in select(f"{rule.region}/..", pages[example.page].root)
        if not isinstance(menu, str)
    ]
    others = sorted({name for name, _ in menus if name} - {name for name, count in menus if count})
    tests = ["@value=''", *(f"../@name={literal(name)}" for name in others)]
    return replace(rule, region=f"{rule.region}[not({' or '.join(tests)})]")


def _without_opening(rule: Rule, examples: Sequence[Example], pages: Mapping[str, Page]) -> Rule:
    """Children that are taught from the second on leave out a first that the markup sets apart, if it is none of them.

    That holds of replies, and of a first that has the page's heading or never has one of their fields.
    """
    home = pages[examples[0].page]
    threads = {page: found for page in pages.values() if not rule.json and (found := regions(rule, page))}
    usual = (field for field in rule.fields if all(field.name in example.fields for example in examples))
    lacks_a_field = len(threads) > 2 and any(
        not any(read_field(field, found[0], page) for page, found in threads.items()) for field in usual
    )
    taught = [coverage(examples[:1], Region(home, message)) for message in threads.get(home, ())[:2]]
    is_passed_over = len(taught) == 2 and taught[0] < taught[1] >= len(examples[0].fields)
    are_replies = examples[0].table.endswith(("replies", "answers"))
    is_subject = is_passed_over and (are_replies or threads[home][0].find(".//h1") is not None)
    if len(taught) < 2 or not (lacks_a_field or is_subject):
        return rule
    conditions = telling([each for found in threads.values() for each in found[1:]], threads[home][:1])
    is_by_markup = conditions and "normalize-space" not in conditions[0]
    return replace(rule, region=f"{rule.region}[{conditions[0]}]") if is_by_markup else rule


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
    path = re.sub(r"^//?body\[[^\]]*\]", "//body", path)  # its classes may differ on the record's later pages
    return f"{opening}.{path}" if path.startswith("/") else opening + path
