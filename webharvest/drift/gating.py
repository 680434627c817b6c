"""A gate drifts too. It may shut out pages that still hold their record, or let in quick views and teasers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from webharvest.document.page import Page
from webharvest.drift.comparison import Comparison, values_of
from webharvest.drift.diagnosis import scattered
from webharvest.learning.gates.learn import OPEN, learn_gate
from webharvest.learning.gates.sightings import sightings
from webharvest.rules import Rule, RuleSet, extract
from webharvest.rules.apply import admits

Load = Callable[[str], Page | None]

_USUALLY = 0.9


def intruders(barren: Sequence[Comparison], fruitful: Sequence[Comparison], sound: Counter[str]) -> list[Comparison]:
    """Of the pages that gave no row before, those that should give none now.

    One that has really gained a record looks like the pages that had one: their template, and their usual fields.
    """
    votes = sound + Counter(page.template for page in fruitful)
    votes.subtract(page.template for page in barren)
    rows = [row for page in fruitful for row in page.fresh]
    sizes = Counter(row.table.name for row in rows)
    filled = Counter((row.table.name, name) for row in rows for name, value in row.items() if value is not None)
    usual = [(table, name) for (table, name), count in filled.items() if count >= _USUALLY * sizes[table]]

    def lacks_a_field(page: Comparison) -> bool:
        found = (([row for row in page.fresh if row.table.name == table], name) for table, name in usual)
        return any(rows and not values_of(rows, name) for rows, name in found)

    return [page for page in barren if page.fresh and (votes[page.template] < 0 or lacks_a_field(page))]


def outcasts(rules: RuleSet, fruitful: Sequence[Comparison], load: Load) -> list[Comparison]:
    """Pages that give no row now, although without its gate a rule would read most of their stored values."""
    bare = _sampled([each for each in fruitful if not each.fresh], load)
    return [each for each, page in bare if any(_reads_most(rule, page, each) for rule in rules.rules)]


def regated(
    rules: RuleSet, let_in: Sequence[Comparison], put_out: Sequence[Comparison], rest: Sequence[Comparison], load: Load
) -> RuleSet:
    """The rules with new gates where they need them. The `rest` are to give the rows that they gave."""
    shut, intruding, others = _sampled(let_in, load), _sampled(put_out, load), _sampled(rest, load)

    def with_new_gate(rule: Rule) -> Rule:
        right = [page for comparison, page in shut if _reads_most(rule, page, comparison)]
        wrong = [page for _, page in intruding]
        if not right and not any(admits(rule, sighting.page) for sighting in sightings(rule, wrong)):
            return rule
        for comparison, page in others:
            is_its_own = comparison.within(rule.table, rule.is_list).stored and admits(rule, page)
            (right if is_its_own else wrong).append(page)
        seen = sightings(rule, right)
        if not seen:
            return rule
        closed = _templates(put_out) - _templates([each for each in (*let_in, *rest) if each.stored])
        templates = tuple(template for template in rule.templates if template not in closed)
        return replace(rule, gate=learn_gate(seen, sightings(rule, wrong)).xpath, templates=templates)

    return RuleSet(tuple(map(with_new_gate, rules.rules)))


def _reads_most(rule: Rule, page: Page, comparison: Comparison) -> bool:
    fresh = extract(RuleSet((replace(rule, gate=OPEN),)), page)
    stored = comparison.within(rule.table, rule.is_list).stored
    reads = [value in values_of(fresh, field.name) for field in rule.fields for value in values_of(stored, field.name)]
    return bool(reads) and 2 * sum(reads) >= len(reads)


def _templates(pages: Collection[Comparison]) -> set[str]:
    return {page.template for page in pages}


def _sampled(comparisons: Sequence[Comparison], load: Load) -> list[tuple[Comparison, Page]]:
    """Some pages of each template, with rows and without."""
    kinds = defaultdict(list)
    for each in comparisons:
        kinds[each.template, bool(each.stored)].append(each)
    return [(each, page) for kind in sorted(kinds) for each in scattered(kinds[kind]) if (page := load(each.page))]
