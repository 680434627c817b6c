"""A round: the held pages are judged together, and the rules are repaired or extended where those call for it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from typing import TypeAlias

from webharvest.drift.extraction import Extraction
from webharvest.rules import RuleSet
from webharvest.rules.extraction import matches
from webharvest.run.causes import TWO_PRICES
from webharvest.run.held import HeldPages
from webharvest.run.inspection import Inspector
from webharvest.run.states import Checked, Refused

ENOUGH_PAGES = 10
"""Of a template, to learn its rules or to judge them, while more may come."""
Outlines: TypeAlias = set[tuple[str, frozenset[tuple[str, str]]]]
"""By template, the sets of fields that checked pages have filled."""

_NEW_IN_FULL = 10  # of a round's new templates get full samples, however many the site has
_ALIKE = 3  # pages of one template that break off, from which that is how it is written


class Round:
    def __init__(
        self,
        inspector: Inspector,
        held: Mapping[str, str],
        final: bool,
        outlines: Outlines,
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
                self._outlines.add((template, result.outline))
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
        """To new templates, and to new pages that fill other fields than their template's have."""
        pages, trainer = self._pages, self._trainer
        held = {name: template for name, template in held.items() if not pages[name].obstacle}
        sizes, known = Counter(held.values()), Counter(held[name] for name in pages.pasts if name in held)
        is_discovered = bool(trainer.rules.rules) and not self._teaching
        # Discovery would take a redesigned list of links for a new kind of record.
        redesigned = {template for template in known if 2 * known[template] >= sizes[template] and is_discovered}
        new = sizes.keys() - trainer.model.studied - redesigned
        usual = self._outlines | {(held[name], pages[name].outline) for name in pages.pasts if name in held}
        new |= {
            template for name, template in held.items() if (template, pages[name].outline) not in usual
        } - redesigned
        if new and not trainer.is_pinned:
            largest = sorted(new, key=lambda template: (-sizes[template], template))[:_NEW_IN_FULL]
            groups = self._cache.groups(held, trainer.rules.templates.union(largest))
            groups = [group for group in groups if group.template in trainer.model.studied | new]
            trainer.extend(self._following(held), groups, new)
            self._widen({name: template for name, template in held.items() if template in new})

    def _widen(self, held: Mapping[str, str]) -> None:
        """A new record may lack a field only because the rule was learned from too few."""
        pages, trainer = self._pages, self._trainer
        rows = (row for name in held if name not in pages.pasts for row in pages[name].rows)
        lacking = {(row.table.name, name) for row in rows for name in row.reads or () if row[name] is None}
        if any((example.table, name) in lacking for example in self._teaching.examples for name in example.fields):
            entries, templates = trainer.example_entries(final=True) or {}, trainer.rules.templates
            examples = {entry.url: entry.template for entry in entries.values() if entry.template}
            groups = self._cache.groups(examples | dict(held), templates, [entry.url for entry in entries.values()])
            done = [page for template in sorted(templates) for page in self._cache.done_sample(template)]
            trainer.widen([group for group in groups if group.template in templates], entries, done)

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
