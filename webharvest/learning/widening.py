"""A path that fitted every page when it was learned may be too narrow for pages that come later."""

from collections.abc import Sequence
from dataclasses import replace

from webharvest.document.page import Page
from webharvest.rules.apply import admits, read_field, regions
from webharvest.rules.rule import FieldRule, Rule, RuleSet


def widened(rules: RuleSet, relearned: RuleSet, pages: Sequence[Page]) -> RuleSet:
    """The rules, with each relearned field that reads all that the old one reads on these pages, and more."""
    return RuleSet(tuple(_widened(rule, relearned, pages) for rule in rules.rules))


def _widened(rule: Rule, relearned: RuleSet, pages: Sequence[Page]) -> Rule:
    records = [(region, page) for page in pages if admits(rule, page) for region in regions(rule, page)]
    offers = [field for other in relearned.rules if _place(other) == _place(rule) for field in other.fields]

    def is_wider(new: FieldRule, old: FieldRule) -> bool:
        if (new.name, new.concept.type, new.many) != (old.name, old.concept.type, old.many):
            return False
        readings = [(read_field(old, *record), read_field(new, *record)) for record in records]
        return {bool(before) for before, now in readings if before != now} == {False}

    def widest(old: FieldRule) -> FieldRule:
        new = next((new for new in offers if is_wider(new, old)), old)
        return replace(new, required=old.required, convention=old.convention)

    return replace(rule, fields=tuple(map(widest, rule.fields)))


def _place(rule: Rule) -> tuple[str, ...]:
    return rule.table, rule.region, rule.json, rule.subpage, rule.parser
