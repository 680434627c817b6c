"""Rules are extended to new templates, and to new pages that are unlike those which they were learned from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from statistics import median
from typing import NamedTuple, Self

from webharvest.drift.extraction import Extraction
from webharvest.learning.groups import sample
from webharvest.rules import Rule, RuleSet
from webharvest.rules.extraction import matches
from webharvest.rules.rule import TELLING_FIELDS
from webharvest.run.held import HeldPages
from webharvest.shapes import shape_of

_NEW_IN_FULL = 10  # of a round's new templates get full samples, however many the site has
_SHUT_OUT_SAMPLED = 8


class PageProfile(NamedTuple):
    """A new page is like those that were checked if it has the profile of one."""

    template: str
    fields: frozenset[tuple[str, str]]
    shape: str
    """Of its address: a record's history may fill the same fields as the record."""

    @classmethod
    def of(cls, name: str, template: str, fields: frozenset[tuple[str, str]]) -> Self:
        return cls(template, fields, shape_of(name))


class Extension:
    def __init__(self, pages: HeldPages, refused: Collection[str], checked: Collection[PageProfile]) -> None:
        self._pages = pages
        self._trainer, self._cache = pages.inspector.trainer, pages.inspector.cache
        self._teaching = pages.inspector.session.job.teaching
        self._held = {n: t for n, t in pages.templates.items() if n not in refused and not pages[n].obstacle}
        self._profiles = {name: PageProfile.of(name, t, pages[name].outline) for name, t in self._held.items()}
        self._usual = {*checked, *(profile for name, profile in self._profiles.items() if name in pages.pasts)}
        self._unusual = [name for name, profile in self._profiles.items() if profile not in self._usual]
        self._judged: dict[str, str] = {}
        self._sampled: list[str] = []

    def extend(self) -> None:
        rules = self._trainer.rules
        self._extend(self._shut_out(self._held, self._usual), self._new_templates(), self._unusual)
        if self._trainer.rules != rules:
            self.fit_gates()

    def fit_gates(self) -> None:
        """For gates that were just learned from a sample of these pages."""
        if let_in := self._let_in():
            self._extend(let_in, set(), ())
        # The gate that lets some in is learned anew, and may shut out others.
        while shut_out := self._shut_out(self._held.keys() - self._judged.keys(), self._profiles.values()):
            self._extend(shut_out, set(), ())

    def _extend(self, shut_out: Mapping[str, str], templates: set[str], unusual: Iterable[str]) -> None:
        self._judged |= shut_out
        self._sampled += sample(shut_out, size=_SHUT_OUT_SAMPLED)
        trainer, held, new = self._trainer, self._held | self._judged, templates.union(self._judged.values())
        if trainer.is_pinned or not new:
            return
        sizes, entries = Counter(held.values()), trainer.example_entries(final=True) or {}
        largest = sorted(new, key=lambda template: (-sizes[template], template))[:_NEW_IN_FULL]
        examples = {entry.url: entry.template for entry in entries.values() if entry.template and entry.row_count}
        sampled = [*(entry.url for entry in entries.values()), *self._sampled]
        groups = self._cache.groups(examples | held, trainer.rules.templates.union(largest), sampled)
        groups = [group for group in groups if group.template in trainer.model.studied | new]
        trainer.extend(self._following(), groups, new)
        if self._lacks_a_field(unusual):
            trainer.widen([group for group in groups if group.template in trainer.rules.templates], entries)

    def _new_templates(self) -> set[str]:
        held, trainer = self._held, self._trainer
        sizes, known = Counter(held.values()), Counter(held[name] for name in self._pages.pasts if name in held)
        new = (sizes.keys() - trainer.model.studied).union(held[name] for name in self._unusual)
        is_discovered = bool(trainer.rules.rules) and not self._teaching
        # Discovery would take a redesigned list of links for a new kind of record.
        return {template for template in new if not is_discovered or 2 * known[template] < sizes[template]}

    def _shut_out(self, names: Iterable[str], usual: Iterable[PageProfile]) -> dict[str, str]:
        """Those new pages that would be like usual records but for a gate, each with the template to judge it in.

        A gate from a few records may ask for what they all happened to have. One or two fields may be found on any
        page, so with so few the page stays in its own template.
        """
        pages, rules = self._pages, self._trainer.rules
        ungated = RuleSet(tuple(replace(rule, gate=Rule.gate) for rule in rules.rules if not rule.is_list))
        own = sorted((each for each in usual if each.fields and each.template in rules.templates), key=_fullness)
        fullest = {each.shape: each for each in own}
        rowless = (name for name in names if name not in pages.pasts and not pages[name].rows)
        found = {}
        for page in filter(None, (self._cache.latest(name) for name in rowless if shape_of(name) in fullest)):
            model, filled = fullest[shape_of(page.name)], Extraction.of(ungated, page).outline
            if 2 * len(filled) > len(model.fields):
                found[page.name] = model.template if len(filled) >= TELLING_FIELDS else self._held[page.name]
        return found

    def _let_in(self) -> dict[str, str]:
        """Those new pages that give a meagre row, at an address like no fuller one's. A shop's home page has a name."""
        read = {name: each for name, each in self._profiles.items() if each.fields and name not in self._pages.pasts}
        sizes = defaultdict(list)
        for each in read.values():
            sizes[each.template].append(len(each.fields))
        usual = {template: median(own) for template, own in sizes.items()}
        shapes = {each.shape for each in read.values() if 2 * len(each.fields) > usual[each.template]}
        return {name: each.template for name, each in read.items() if each.shape not in shapes}

    def _lacks_a_field(self, names: Iterable[str]) -> bool:
        """A new record may do so only because the rule was learned from too few."""
        rows = (row for name in names for row in self._pages[name].rows)
        lacking = {(row.table.name, name) for row in rows for name in row.reads or () if row[name] is None}
        return any((example.table, name) in lacking for example in self._teaching.examples for name in example.fields)

    def _following(self) -> RuleSet:
        """The rules, with the templates that their records have moved to in a redesign that did not break them."""
        pages, rules, held = self._pages, self._trainer.rules, self._held
        known = (name for name in held if name in pages.pasts and pages.pasts[name].row_count and pages[name].rows)
        moved = {held[name]: name for name in known if held[name] not in rules.templates}
        reached = defaultdict(list)
        for template, name in sorted(moved.items()):
            page = self._cache.latest(name)
            for rule in {match.rule for match in matches(rules, page)} if page else ():
                reached[rule].append(template)
        return RuleSet(tuple(replace(rule, templates=(*rule.templates, *reached[rule])) for rule in rules.rules))


def _fullness(profile: PageProfile) -> tuple[int, str]:
    return len(profile.fields), profile.template
