"""The evidence against a candidate rule, and the one place where it is weighed.

Each source gives a doubt: 0 for none, about 1 for as much as it can have. The rule with the least doubt wins.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import sqrt
from statistics import fmean

from webharvest.document.labels import text_nodes
from webharvest.document.page import Element
from webharvest.document.roles import is_hidden, names_list_price
from webharvest.document.text import Node, holder
from webharvest.learning.annotation import Region, Spot
from webharvest.learning.examples.locate import DISTINCT
from webharvest.learning.fields.candidates import Candidate
from webharvest.learning.fields.likeness import Likeness, essence, is_aside
from webharvest.learning.fields.trials import Bench, Reading, Trial
from webharvest.learning.markup.naming import affinity, is_price

_REVISED = re.compile(r"updated|modified|edited", re.IGNORECASE)
_LONG_CONTEXT = 100


@dataclass(frozen=True)
class Finding:
    """A trial, with its readings of the unlabelled regions sorted by whether they look like the annotations'."""

    candidate: Candidate
    trial: Trial
    alike: Sequence[Reading]
    strays: Sequence[Reading]
    is_certain: bool
    """A user has vouched for one of the annotations."""

    @classmethod
    def of(cls, candidate: Candidate, trial: Trial, bench: Bench) -> "Finding":
        is_certain = any(annotation.confidence == 1 for annotation in bench.annotations)
        return cls(candidate, trial, *Likeness(candidate, trial, bench).sort(trial.untaught), is_certain)


# Evidence in the spot, known before anything is run.


def hidden(spot: Spot) -> float:
    """What a page shows is what its owner keeps right. Next best is what it declares to search engines."""
    if spot.shown and is_hidden(spot.node):
        return 0.6
    if spot.shown or (spot.source in ("image", "@href", "@datetime") and spot.whole):
        return 0
    if spot.source == "stars":
        return 0.3
    is_declared = spot.node.tag == "meta" or "itemprop" in spot.node.attrib or "ld+json" in spot.node.get("type", "")
    return 0.6 if is_declared else 1


def embedded(spot: Spot) -> float:
    """A node that holds the value alone was made for it. Inside a longer text, it may be a chance mention."""
    return 0 if spot.whole or spot.lines else min(1, (len(spot.text) - spot.end + spot.start) / _LONG_CONTEXT)


def wrapping(spot: Spot) -> float:
    """An element around the value's own may hold more on another page."""
    is_element = spot.source == "text" and spot.whole and spot.text_node is None
    if not is_element or any(map(str.strip, text_nodes(spot.node))):
        return 0
    return 1 if spot.node.find("a") is not None else 0.6  # a link ends where its subject's name does


def inexact(spot: Spot) -> float:
    """People copy from the place that they mean."""
    return float(not spot.exact)


def aside(spot: Spot) -> float:
    """Menus, breadcrumbs and strips of other records repeat a value, but not on every page and not always whole."""
    return float(is_aside(spot.node))


# Evidence in the rule.


def fragile(candidate: Candidate) -> float:
    """Positions, generated names and loose expressions break, or worse, slide to another value."""
    return candidate.cost


def unnamed(candidate: Candidate) -> float:
    """A label, class or key that has the field's name. It also parts two fields that were taught one text."""
    rule, spot = candidate.rule, candidate.spot
    heading = "title name" * any(element.tag == "h1" for element in (spot.node, *spot.node.iterancestors()))
    own = " ".join(spot.node.get(attribute, "") for attribute in ("class", "id", "itemprop"))
    path = re.sub(r"has-class|text\(\)|name\(\)|@(?:name|id)\b", "", rule.path)
    return 1 - affinity(rule.name, f"{path} {rule.source} {rule.concept.lead} {heading} {own}")


def coinciding(candidate: Candidate) -> float:
    """A list price equals the price until a sale, and a post's last change equals its date until an edit."""
    rule = candidate.rule
    wording = f"{rule.path} {rule.source} {rule.concept.lead}"
    if is_price(rule.name):
        return float(names_list_price(wording))
    return float(bool(_REVISED.search(wording)) and not _REVISED.search(rule.name))


# Evidence from running the rule.


def wrong(finding: Finding) -> float:
    """The share of the annotations that it fails."""
    return finding.trial.error


def ambiguous(finding: Finding) -> float:
    """Where a rule matches several values, the first is right by luck, and a related item's takes its place."""
    if finding.trial.rule.many:
        return 0
    readings = [reading for reading in (*finding.trial.taught, *finding.trial.untaught) if reading.texts]
    share = sum(len(set(map(essence, reading.texts))) > 1 for reading in readings) / max(len(readings), 1)
    return sqrt(share)


def missing(finding: Finding) -> float:
    """Some records lack a field, but a rule that fails on most of them fits only the examples."""
    return _shortfall(len(finding.trial.untaught) - len(finding.alike), len(finding.trial.untaught))


def straying(finding: Finding) -> float:
    """It finds things that are unlike the examples, or stand elsewhere: worse than finding nothing."""
    return sqrt(len(finding.strays) / max(len(finding.trial.untaught), 1))


def unproven(finding: Finding) -> float:
    """Words before a value that are not marked as a label, and were seen only once, may be a neighbour's value."""
    path, readings = finding.candidate.path, (*finding.trial.taught, *finding.alike)
    if not path.label or path.label.marked or affinity(finding.trial.rule.name, path.label.text):
        return 0
    return float(sum(bool(reading.texts) for reading in readings) < 2)


ON_SPOT: dict[Callable[[Spot], float], float] = {hidden: 0.8, embedded: 0.2, wrapping: 0.13, inexact: 0.4, aside: 0.5}
ON_RULE: dict[Callable[[Candidate], float], float] = {fragile: 1, unnamed: 0.4, coinciding: 0.5}
ON_TRIAL: dict[Callable[[Finding], float], float] = {
    wrong: 10,
    ambiguous: 0.8,
    missing: 3,
    straying: 0.6,
    unproven: 1,
}
UNCONFIRMED = 0.6
"""For readings that the value's other spots contradict: see `dissents`."""
UNION = 0.7
"""For two paths in place of one."""
TAKEN = 0.3
"""For the spot of another field that was taught the same text."""


def doubt_in_spot(spot: Spot, taken: Collection[Element] = ()) -> float:
    return sum(weight * source(spot) for source, weight in ON_SPOT.items()) + TAKEN * (spot.node in taken)


def doubt_in_rule(candidate: Candidate) -> float:
    return sum(weight * source(candidate) for source, weight in ON_RULE.items())


def doubt_in_trial(finding: Finding) -> float:
    return sum(weight * source(finding) for source, weight in ON_TRIAL.items())


def foreseen_in_trial(candidate: Candidate, bench: Bench) -> float:
    """The least doubt that a trial can raise, known from the regions that lack a part of the path."""
    landmarks = candidate.path.landmarks
    failed = fmean(
        bool(annotation.values) and bench.lacks(landmarks, annotation.record) for annotation in bench.annotations
    )
    lacking = sum(bench.lacks(landmarks, region) for region in bench.unlabelled)
    return ON_TRIAL[wrong] * failed + ON_TRIAL[missing] * _shortfall(lacking, len(bench.unlabelled))


def dissents(findings: Sequence[Finding]) -> list[float]:
    """A page says its true value in several places, and they agree on the other pages too.

    A list price or a default that equals the example by chance parts from them there. `findings` has the best first.
    """
    votes = _votes(findings)

    def dissent(finding: Finding) -> float:
        readings = [reading for reading in (*finding.alike, *finding.strays) if reading.region in votes]
        support = [votes[r.region][essence(r.texts[0])] / max(votes[r.region].values()) for r in readings]
        return 1 - fmean(support) if support else 0

    return [UNCONFIRMED * dissent(finding) for finding in findings]


def _votes(findings: Sequence[Finding]) -> dict[Region, Counter[object]]:
    votes: dict[Region, Counter[object]] = defaultdict(Counter)
    heard = set()
    for finding in findings:
        for reading in () if _is_constant(finding) or wrong(finding) else finding.alike:
            voter = reading.region, finding.trial.rule.source, _outermost(reading.node)
            if voter not in heard:
                heard.add(voter)
                votes[reading.region][essence(reading.texts[0])] += 1
    # Prices that were equal in the example part at a sale, and the lower is what a buyer pays.
    for counts in votes.values() if findings and is_price(findings[0].trial.rule.name) else ():
        if amounts := [value for value in counts if isinstance(value, Decimal) and value]:
            counts[min(amounts)] *= 2
    return votes


def is_chance(finding: Finding) -> bool:
    """A price that has changed may be found by chance: short, not shown, and backed by no name and no other page."""
    if not affinity("price", finding.trial.rule.name):
        return False
    spot, readings = finding.candidate.spot, (*finding.trial.taught, *finding.alike)
    is_faint = not spot.shown and spot.end - spot.start <= DISTINCT and spot.text[spot.start : spot.end].isdigit()
    return is_faint and unnamed(finding.candidate) == 1 and len({r.texts[0] for r in readings if r.texts}) < 2


def is_irregular(finding: Finding) -> bool:
    """Annotations that mostly contradict the best rule for them are no field."""
    return not finding.is_certain and finding.trial.error > 0.5


def _is_constant(finding: Finding) -> bool:
    """A text that is the same on every page belongs to the template, and equals the example by chance."""
    texts = {reading.texts[:1] for reading in (*finding.trial.taught, *finding.alike) if reading.texts}
    is_named = finding.candidate.spot.whole and unnamed(finding.candidate) < 1  # the one author of a blog
    return len(texts) == 1 and not is_named


def _shortfall(count: int, total: int) -> float:
    share = count / max(total, 1)
    return 0.3 * share + 0.7 * share**2


def _outermost(node: Node | None) -> Element | None:
    """A node and the elements that only wrap it are one place, with one vote."""
    element = None if node is None else holder(node)
    while element is not None and (parent := element.getparent()) is not None and len(parent) == 1:
        element = parent
    return element
