"""Where a rule may fire: its own templates and their sisters are admitted, and a gate shuts out the rest."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from webharvest.learning.gates.learn import OPEN, learn_gate
from webharvest.learning.gates.markers import Markers, markers_in, usual
from webharvest.learning.gates.sightings import RuleSighting, sightings
from webharvest.learning.gates.sisters import Prototype
from webharvest.learning.gates.untaught import Lookout
from webharvest.learning.groups import PageGroup
from webharvest.learning.teaching import Teaching
from webharvest.rules.apply import admits
from webharvest.rules.rule import Rule
from webharvest.rules.xpath import evaluate
from webharvest.shapes import shape_of
from webharvest.urls import place_of, view_of

_FRAME_TEMPLATES = 8
_NAMESAKES = 4  # records


@dataclass(frozen=True)
class Admission:
    rule: Rule
    """With its gate, and the templates that it admits."""
    leaks: tuple[str, ...] = ()
    """Pages of other templates that the gate cannot tell from its own."""
    to_teach: tuple[PageGroup, ...] = ()
    """Templates that are shut out, though they seem to hold the record."""


def admit(
    rule: Rule, groups: Sequence[PageGroup], undecided: Collection[str], rules: Iterable[Rule], teaching: Teaching
) -> Admission:
    """Judge the templates `undecided`. On the others, the gate stays true or false as it was.

    It takes nothing from the site's other `rules`. An untaught rule takes no sisters, since discovery judges each
    template: a list's markup may be only related items there.
    """
    # A list of reviews and their product's page are no rivals.
    rivals = [each for each in rules if not each.subpage and (each.table == rule.table or each.is_list == rule.is_list)]
    survey = Survey(rule, groups, {example.page for example in teaching.examples})
    judged = [group for group in groups if group.template in undecided]
    if not (teaching or any(map(survey.on, judged))) or not survey.own:
        return Admission(rule)
    right: list[RuleSighting] = []
    wrong: list[RuleSighting] = []
    sisters, to_teach = [], []
    for group in judged:
        holders = [each for each in rivals if group.template in each.templates]
        seen, is_open = survey.on(group), not holders
        may_be_sister = is_open and rule.table in teaching.tables
        if group.template in rule.templates or (may_be_sister and survey.are_records(seen, group)):
            sisters.append(group.template)
            # After a redesign of some of its pages, a template has two rules.
            theirs = [each for each in holders if each.table == rule.table and each.is_list == rule.is_list]
            welcome = [s for s in seen if admits(rule, s.page) or not any(admits(each, s.page) for each in theirs)]
        else:
            welcome = survey.misfiled(group) if is_open else []
            to_teach += [group] if teaching and is_open and not welcome and survey.is_worth_teaching(group) else []
        for sighting in seen:
            (right if sighting in welcome and not survey.is_stray(sighting) else wrong).append(sighting)
    leaks = []
    if not all(admits(rule, s.page) for s in right) or any(admits(rule, s.page) for s in wrong):
        for group in (group for group in groups if group.template not in undecided):
            for sighting in survey.on(group):
                (right if admits(rule, sighting.page) else wrong).append(sighting)
        gate = learn_gate([s for s in right if not survey.prototype.is_aside(s)], wrong)
        # The store joins a view of a record with the record.
        names = (sighting.page.name for sighting in gate.leaks)
        rule, leaks = replace(rule, gate=gate.xpath), [n for n in names if view_of(n).home == place_of(n)]
    if (
        (test := survey.prototype.one_post())
        and test not in rule.gate
        and all(evaluate(test, s.page.root) for s in right)
    ):
        rule = replace(rule, gate=test if rule.gate == OPEN else f"({rule.gate}) and ({test})")
    templates = tuple(dict.fromkeys([*rule.templates, *sisters]))
    return Admission(replace(rule, templates=templates), tuple(leaks), tuple(to_teach))


class Survey:
    """One rule's sightings over a site, each made once and only when needed."""

    def __init__(self, rule: Rule, groups: Sequence[PageGroup], examples: Collection[str]) -> None:
        self._rule, self._groups, self._examples = rule, groups, examples
        self._sightings: dict[str, list[RuleSighting]] = {}

    @cached_property
    def own(self) -> list[RuleSighting]:
        return [sighting for sighting in self._at_home if admits(self._rule, sighting.page)]

    @cached_property
    def _at_home(self) -> list[RuleSighting]:
        return [each for group in self._groups if group.template in self._rule.templates for each in self.on(group)]

    def on(self, group: PageGroup) -> list[RuleSighting]:
        if group.template not in self._sightings:
            self._sightings[group.template] = sightings(self._rule, group.pages)
        return self._sightings[group.template]

    def misfiled(self, group: PageGroup) -> list[RuleSighting]:
        """Records that lack a block, and so were clustered with pages of another kind. Their addresses tell them."""
        if self._rule.is_list:
            return []
        # The shape of a record's address may name its section, of which the samples have only some.
        known = [each for each in self.on(group) if shape_of(each.page.name) in self.prototype.shapes]
        akin = [each for each in self.on(group) if each not in known and not self.prototype.is_elsewhere(each)]
        return [each for seen in (known, akin) if self.are_records(seen, group) for each in seen]

    def are_records(self, seen: Sequence[RuleSighting], group: PageGroup) -> bool:
        """Most of these pages of another template must hold such records."""
        if not seen or self.prototype.is_copied_by(seen):
            return False
        frame = self.frame(but=group.template)
        holding = [each for each in seen if self.prototype.holds_on(each, frame)]
        return 2 * len(holding) > len(seen) and 2 * sum(map(self.is_stock, holding)) < len(holding)

    def is_stray(self, sighting: RuleSighting) -> bool:
        if self.prototype.is_copy(sighting) or (self.prototype.is_elsewhere(sighting) and self.is_stock(sighting)):
            return True
        # Any page has a heading, so one field proves little.
        is_unproven = len(self.prototype.fields) == 1 and self.prototype.is_elsewhere(sighting)
        is_doubtful = is_unproven or not self.prototype.is_typical(sighting)
        return is_doubtful and self.prototype.is_stray(sighting, self.frame())

    def is_stock(self, sighting: RuleSighting) -> bool:
        """Whether what stands in the name's place is said by many pages, as "Blog" or "History" is."""
        pages, shape = self._pages_by_name[self.prototype.name_on(sighting)], shape_of(sighting.page.name)
        # One command gives one name to any record's page, which two of them show.
        return len(pages) > _NAMESAKES or (self.prototype.is_view(sighting) and list(pages.values()).count(shape) > 1)

    def is_worth_teaching(self, group: PageGroup) -> bool:
        seen, are_later_pages = self.on(group), all(view_of(page.name).part > 1 for page in group.pages)
        if are_later_pages and not self._rule.is_list:
            return False
        if not group.pages or self.prototype.is_copied_by(seen) or 2 * sum(map(self.is_stock, seen)) > len(seen):
            return False
        if 2 * sum(map(self.prototype.is_suggested_by, seen)) > len(group.pages):
            return True
        is_list = self._rule.is_list or any(map(self.prototype.is_crowded, seen))
        return not is_list and self._lookout.sees_it_on(group.pages)

    def frame(self, but: str = "") -> frozenset[str]:
        """The markers that most templates have, of those that do not hold the record."""
        return usual([markers for template, markers in self._others.items() if template != but], 0.5)

    @cached_property
    def prototype(self) -> Prototype:
        return Prototype(self.own, self._examples, [each for each in self._at_home if each not in self.own])

    @cached_property
    def _pages_by_name(self) -> defaultdict[str | None, dict[str, str]]:
        """Each with its address's shape."""
        pages = defaultdict[str | None, dict[str, str]](dict)
        for each in (each for group in self._groups for each in self.on(group)):
            if name := self.prototype.name_on(each):
                pages[name][each.page.canonical or view_of(each.page.name).home] = shape_of(each.page.name)
        return pages

    @cached_property
    def _lookout(self) -> Lookout:
        return Lookout(self.prototype)

    @cached_property
    def _others(self) -> dict[str, Markers]:
        others = (group for group in self._groups if group.template not in self._rule.templates and group.pages)
        largest = sorted(others, key=lambda group: -group.size)[:_FRAME_TEMPLATES]
        return {
            group.template: markers_in(group.pages[0].root)
            for group in largest
            if not any(map(self.prototype.is_typical, sightings(self._rule, [group.pages[0]])))
        }
