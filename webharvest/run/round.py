"""A round: the held pages are judged together, and the rules are repaired or extended where those call for it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache

from webharvest.drift.extraction import Extraction
from webharvest.run.causes import TWO_PRICES
from webharvest.run.extension import Extension, PageProfile
from webharvest.run.held import HeldPages
from webharvest.run.inspection import Inspector
from webharvest.run.states import Checked, Held, Recorded, Redirected, Refused

ENOUGH_PAGES = 10
"""Of a template, to learn its rules or to judge them, while more may come."""

_ALIKE = 3  # pages of one template that break off, from which that is how it is written


class Round:
    def __init__(
        self,
        inspector: Inspector,
        held: Mapping[str, str],
        final: bool,
        profiles: set[PageProfile],
    ) -> None:
        """`held` gives each page's template. The `profiles` of the pages that are checked are added to."""
        self._trainer = inspector.trainer
        self._cache = inspector.cache
        sizes = self._cache.sizes(held)
        ripe = {template for template, size in sizes.items() if final or size >= ENOUGH_PAGES}
        ripe |= self._trainer.model.studied
        self._pages = HeldPages(inspector, {name: template for name, template in held.items() if template in ripe})
        self._final = final
        self._profiles = profiles
        self._outdated: set[str] = set()

    def settle(self, are_rules_new: bool) -> list[Recorded]:
        """Rules that are new were learned from these very pages. A page that is held anew needs another round."""
        pages, trainer = self._pages, self._trainer
        if trainer.is_due:  # it has nothing to learn from
            return [Refused(name, cause) for name in pages.templates if self._final and (cause := pages[name].obstacle)]
        refusals = self._cut_short()
        refusals |= self._review(refusals)
        reviewed, extension = trainer.rules, Extension(pages, refusals, self._profiles)
        if are_rules_new:
            extension.fit_gates()
        else:
            extension.extend()
        if trainer.rules != reviewed:  # a new gate may shut out pages that have rows
            refusals |= self._review(refusals)
        refusals = self._contested() | refusals
        states: list[Recorded] = [Redirected(*move, None) for move in pages.moves.items()]
        states += map(Held, filter(None, map(self._cache.last_copy, sorted(self._outdated))))
        for name, template in pages.templates.items():
            result = pages[name]
            if refused := Refused(name, result.obstacle) if result.obstacle else refusals.get(name):
                states.append(refused)
            elif self._final or not (result.assessment and result.assessment.has_lost_a_value):
                # Only the whole site can tell a few sold-out products from a rule that has stopped working.
                states.append(Checked(result.entry, result.rows, was_held=True, is_new=name not in pages.pasts))
                self._profiles.add(PageProfile.of(name, template, result.outline))
        checked = {pages.templates[state.url] for state in states if isinstance(state, Checked)}
        trainer.model = replace(trainer.model, studied=trainer.model.studied | checked)
        return states

    def _review(self, refused: Collection[str]) -> dict[str, Refused]:
        if not any(past.row_count or self._pages[name].rows for name, past in self._pages.pasts.items()):
            return {}
        from webharvest.run.review import Review  # which brings the whole learner with it

        review = Review(self._pages, refused)
        refusals = review.refusals()
        self._outdated.update(review.outdated())
        return refusals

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
            done = filter(None, map(self._cache.last_done, self._cache.done_names(template)))
            found = [Extraction.of(self._trainer.rules, page).contested for page in done]
            return frozenset().union(*found) if found else None

        for name, template in pages.templates.items():
            result = pages[name]
            if result.contested and (known := usual(template)) is not None and (odd := result.contested - known):
                rows = [row.without(field for table, field in odd if table == row.table.name) for row in result.rows]
                refusals[name] = Refused(name, TWO_PRICES, rows=rows)
        return refusals
