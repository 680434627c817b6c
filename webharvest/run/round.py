"""A round: the held pages are judged together, and the rules are repaired or extended where those call for it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Self

from webharvest.drift.extraction import Extraction
from webharvest.rules import RuleSet
from webharvest.rules.extraction import matches
from webharvest.run.causes import TWO_PRICES
from webharvest.run.held import HeldPages
from webharvest.run.inspection import Inspector
from webharvest.run.states import Checked, Refused
from webharvest.shapes import shape_of

ENOUGH_PAGES = 10
"""Of a template, to learn its rules or to judge them, while more may come."""

_NEW_IN_FULL = 10  # of a round's new templates get full samples, however many the site has
_ALIKE = 3  # pages of one template that break off, from which that is how it is written


class Outline(NamedTuple):
    """A new page is like those that were checked if it has the outline of one."""

    template: str
    fields: frozenset[tuple[str, str]]
    shape: str
    """Of its address, if it gives rows: a record's history may fill the same fields as the record."""

    @classmethod
    def of(cls, name: str, template: str, fields: frozenset[tuple[str, str]]) -> Self:
        return cls(template, fields, shape_of(name) if fields else "")


class Round:
    def __init__(
        self,
        inspector: Inspector,
        held: Mapping[str, str],
        final: bool,
        outlines: set[Outline],
    ) -> None:
        """`held` gives each page's template. The `outlines` of the pages that are checked are added to."""
        self._trainer = inspector.trainer
        self._cache = inspector.cache
        self._teaching = inspector.session.job.teaching
        sizes = self._cache.sizes(held)
        ripe = {template for template, size in sizes.items() if final or size >= ENOUGH_PAGES}
        ripe |= self._trainer.model.studied
        self._pages = HeldPages(inspector, {name: template for name, template in held.items() if template in ripe})
        self._final = final
        self._outlines = outlines

    def settle(self, are_rules_new: bool) -> list[Checked | Refused]:
        """Rules that are new were learned from these very pages."""
        pages, trainer = self._pages, self._trainer
        if trainer.is_due:  # it has nothing to learn from
            return [Refused(name, cause) for name in pages.templates if self._final and (cause := pages[name].obstacle)]
        refusals = self._cut_short()
        refusals |= self._review(refusals)
        if not are_rules_new:
            reviewed = trainer.rules
            self._extend({name: template for name, template in pages.templates.items() if name not in refusals})
            if trainer.rules != reviewed:  # a new gate may shut out pages that have rows
                refusals |= self._review(refusals)
        refusals = self._contested() | refusals
        states: list[Checked | Refused] = []
        for name, template in pages.templates.items():
            result = pages[name]
            if refused := Refused(name, result.obstacle) if result.obstacle else refusals.get(name):
                states.append(refused)
            elif self._final or not (result.assessment and result.assessment.has_lost_a_value):
                # Only the whole site can tell a few sold-out products from a rule that has stopped working.
                states.append(Checked(result.entry, result.rows, was_held=True, is_new=name not in pages.pasts))
                self._outlines.add(Outline.of(name, template, result.outline))
        checked = {pages.templates[state.url] for state in states if isinstance(state, Checked)}
        trainer.model = replace(trainer.model, studied=trainer.model.studied | checked)
        return states

    def _review(self, refused: Collection[str]) -> dict[str, Refused]:
        if not any(past.row_count or self._pages[name].rows for name, past in self._pages.pasts.items()):
            return {}
        from webharvest.run.review import Review  # which brings the whole learner with it

        return Review(self._pages, refused).refusals()

    def _cut_short(self) -> dict[str, Refused]:
        """A page that has no earlier copy is held against its template and its site."""
        pages = self._pages
        unsure = {name: template for name, template in pages.templates.items() if pages[name].is_cut is None}
        counts, sizes = Counter(unsure.values()), self._cache.sizes(pages.templates)
        habits = {template for template, count in counts.items() if count >= _ALIKE and 2 * count > sizes[template]}
        if 2 * len(unsure) > sizes.total() or habits & self._trainer.rules.templates:
            unsure = {}
        cut = [name for name in pages.templates if pages[name].is_cut or unsure.get(name) not in (None, *habits)]
        return {name: Refused(name, "truncated") for name in cut}

    def _contested(self) -> dict[str, Refused]:
        """A new page that shows two prices where its template has shown one gives a row without the price."""
        pages, refusals = self._pages, {}

        @cache
        def usual(template: str) -> frozenset[tuple[str, str]] | None:
            found = [Extraction.of(self._trainer.rules, page).contested for page in self._cache.done_sample(template)]
            return frozenset().union(*found) if found else None

        for name, template in pages.templates.items():
            result = pages[name]
            if result.contested and (known := usual(template)) is not None and (odd := result.contested - known):
                rows = [row.without(field for table, field in odd if table == row.table.name) for row in result.rows]
                refusals[name] = Refused(name, TWO_PRICES, rows=rows)
        return refusals

    def _extend(self, held: Mapping[str, str]) -> None:
        """To new templates, and to new pages that are unlike those of their template."""
        pages, trainer = self._pages, self._trainer
        held = {name: template for name, template in held.items() if not pages[name].obstacle}
        sizes, known = Counter(held.values()), Counter(held[name] for name in pages.pasts if name in held)
        is_discovered = bool(trainer.rules.rules) and not self._teaching
        # Discovery would take a redesigned list of links for a new kind of record.
        redesigned = {template for template in known if 2 * known[template] >= sizes[template] and is_discovered}
        new = sizes.keys() - trainer.model.studied - redesigned
        outlines = {name: Outline.of(name, template, pages[name].outline) for name, template in held.items()}
        usual = self._outlines | {outlines[name] for name in pages.pasts if name in held}
        new |= {outline.template for outline in outlines.values() if outline not in usual} - redesigned
        if new and not trainer.is_pinned:
            largest = sorted(new, key=lambda template: (-sizes[template], template))[:_NEW_IN_FULL]
            entries = trainer.example_entries(final=True) or {}
            examples = {e.url: e.template for e in entries.values() if e.template and e.row_count}
            groups = self._cache.groups(examples | held, trainer.rules.templates.union(largest), examples)
            groups = [group for group in groups if group.template in trainer.model.studied | new]
            trainer.extend(self._following(held), groups, new)
            if self._lacks_a_field(name for name in held if name not in pages.pasts and outlines[name] not in usual):
                trainer.widen([group for group in groups if group.template in trainer.rules.templates], entries)

    def _lacks_a_field(self, names: Iterable[str]) -> bool:
        """A new record may do so only because the rule was learned from too few."""
        rows = (row for name in names for row in self._pages[name].rows)
        lacking = {(row.table.name, name) for row in rows for name in row.reads or () if row[name] is None}
        return any((example.table, name) in lacking for example in self._teaching.examples for name in example.fields)

    def _following(self, held: Mapping[str, str]) -> RuleSet:
        """The rules, with the templates that their records have moved to in a redesign that did not break them."""
        pages, rules = self._pages, self._trainer.rules
        known = (name for name in held if name in pages.pasts and pages.pasts[name].row_count and pages[name].rows)
        moved = {held[name]: name for name in known if held[name] not in rules.templates}
        reached = defaultdict(list)
        for template, name in sorted(moved.items()):
            for rule in {
                match.rule for page in filter(None, [self._cache.latest(name)]) for match in matches(rules, page)
            }:
                reached[rule].append(template)
        return RuleSet(tuple(replace(rule, templates=(*rule.templates, *reached[rule])) for rule in rules.rules))
