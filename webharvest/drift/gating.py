"""A gate drifts too: it may let in quick views and teasers that have come to look like records."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from webharvest.document.page import Page
from webharvest.learning.gates.learn import OPEN, learn_gate
from webharvest.learning.gates.sightings import sightings
from webharvest.rows import Row
from webharvest.rules import Rule
from webharvest.rules.apply import admits
from webharvest.rules.xpath import clauses_of

_USUALLY = 0.9


def is_intruder(rows: Sequence[Row], template: str, usual: Sequence[Row], votes: Mapping[str, int]) -> bool:
    """Whether a page that gave no row before should give none now.

    One that has really gained a record looks like those that had one: `votes` are for its template, and it has the
    fields that the `usual` rows have.
    """
    sizes = Counter(row.table.name for row in usual)
    filled = Counter((row.table.name, name) for row in usual for name, value in row.items() if value is not None)
    tables = {row.table.name for row in rows}
    wanted = {key for key, count in filled.items() if key[0] in tables and count >= _USUALLY * sizes[key[0]]}
    has = {(row.table.name, name) for row in rows for name, value in row.items() if value is not None}
    return votes[template] < 0 or not wanted <= has


def gated_like(rule: Rule, models: Iterable[Rule], pages: Sequence[Page]) -> Rule:
    """The rule, with those clauses of the models' gates that let all of the pages in."""
    clauses = dict.fromkeys(clause for model in models for clause in clauses_of(model.gate) if clause != OPEN)
    kept = [clause for clause in clauses if all(admits(replace(rule, gate=clause), page) for page in pages)]
    return replace(rule, gate=" and ".join(f"({each})" if " or " in each else each for each in kept) or OPEN)


def shutting_out(rule: Rule, wrong: Sequence[Page], right: Sequence[Page]) -> Rule:
    """The rule, with a gate that also keeps it off the `wrong` pages, as far as their markup tells them apart."""
    intruding, own = (sightings(rule, [page for page in pages if admits(rule, page)]) for pages in (wrong, right))
    gate = learn_gate(own, intruding).xpath
    if gate == OPEN:
        return rule
    return replace(rule, gate=gate if rule.gate == OPEN else f"({rule.gate}) and ({gate})")
