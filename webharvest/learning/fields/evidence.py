"""The evidence against a field's candidate rule: named features, from 0 for none to about 1.

Their weights are the table `fields` of weights.toml, beside those of the traits of paths and cuts.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from math import sqrt

from webharvest.document.labels import column_header, label_of, text_nodes
from webharvest.document.page import Element
from webharvest.document.roles import (
    any_named,
    is_former,
    is_hidden,
    is_masked,
    is_side_amount,
    names_list_price,
)
from webharvest.document.text import Node, holder, outwards, text_of
from webharvest.document.visibility import is_unseen
from webharvest.document.vocabulary import names, words
from webharvest.learning.annotation import Location, Region
from webharvest.learning.examples.locate import DISTINCT
from webharvest.learning.examples.matching import amounts_of
from webharvest.learning.fields.candidates import Candidate
from webharvest.learning.fields.likeness import Likeness, essence, is_aside
from webharvest.learning.fields.trials import Bench, Readout, Trial
from webharvest.learning.markup.destinations import is_beside_headline
from webharvest.learning.markup.naming import affinity, is_price
from webharvest.learning.markup.regions import common_ancestor
from webharvest.learning.weights import Evidence
from webharvest.rules.sources import strings_of
from webharvest.values.money import find_amount
from webharvest.values.stars import DRAWN

_LONG_CONTEXT = 100
_RANGE_PARTS = 4
_MENU_REACH = 4  # ancestors
_FEW_VALUES = 4
_BY_NAME = 10  # votes, of a place that is labelled with the field's name


@dataclass(frozen=True)
class Finding:
    """A trial, with its readings of the unlabelled regions sorted by whether they look like the annotations'."""

    candidate: Candidate
    trial: Trial
    alike: Sequence[Readout]
    strays: Sequence[Readout]
    blanks: int = 0
    """The regions that have the label with nothing after it. They lack the value, and the rule is right."""

    @classmethod
    def of(cls, candidate: Candidate, trial: Trial, bench: Bench) -> "Finding":
        cell = candidate.path.labelled
        blanks = sum(_is_blank(each.region.select(cell)) for each in trial.untaught if cell and not each.texts)
        return cls(candidate, trial, *Likeness(candidate, trial, bench).sort(trial.untaught), blanks)

    @cached_property
    def values(self) -> list[str]:
        """The first of each annotated region, and of each other that reads like them."""
        return [reading.texts[0] for reading in (*self.trial.taught, *self.alike) if reading.texts]


def in_location(location: Location, field: str, taken: Collection[Location] = ()) -> Evidence:
    """What is known before there is a rule. `taken` has the places of other fields that were given the same text."""
    is_plain = location.shown or (location.source in ("image", "@href", "@datetime") and location.whole)
    is_declared = (
        location.node.tag == "meta" or "itemprop" in location.node.attrib or "ld+json" in location.node.get("type", "")
    )
    is_declared |= location.source in DRAWN
    wraps = (
        location.shown
        and location.whole
        and location.text_node is None
        and not any(map(str.strip, text_nodes(location.node)))
    )
    node, lead = location.node, location.lead
    return {
        # What a page shows is what its owner keeps right. Next best is what it declares to search engines.
        "hidden": location.shown and (is_hidden(location.node) or is_unseen(location.node)),
        "declared": is_declared and not is_plain,
        "in_code": not is_declared and not is_plain,
        # A node that holds the value alone was made for it. Inside a longer text, it may be a chance mention.
        "embedded": 0 if location.lines else min(1, (len(location.text) - len(location.value)) / _LONG_CONTEXT),
        # An element around the value's own may hold more on another page, and a link ends where its name does.
        "wrapping": wraps,
        "wrapping_link": wraps and location.node.find("a") is not None,
        # People copy from the place that they mean.
        "inexact": not location.exact,
        # Menus, breadcrumbs and strips of other records repeat a value, but not on every page.
        "aside": is_aside(location.node),
        # A former price, or one before tax, equals the price on some pages.
        "other_amount": is_price(field)
        and location.shown
        and (is_former(node, lead) or is_side_amount(node, lead) or bool(words("tax").search(lead))),
        "taken": any(each.node is node and _word_before(each) == _word_before(location) for each in taken),
    }


def in_rule(candidate: Candidate) -> Evidence:
    """Positions, generated names and loose expressions break, or worse, slide to another value."""
    rule = candidate.rule
    said = f"{rule.path} {rule.source} {rule.concept.lead}"
    is_revised = bool(names("updated").search(said)) and not names("updated").search(rule.name)
    return {
        **Counter(candidate.traits),
        "unnamed": _unnamed(candidate),
        # A list price equals the price until a sale, and a post's last change equals its date until an edit.
        "coinciding": names_list_price(said) if is_price(rule.name) else is_revised,
    }


def in_trial(finding: Finding) -> Evidence:
    """What running the rule shows."""
    trial, label = finding.trial, finding.candidate.path.label
    filled = [reading for reading in (*trial.taught, *trial.untaught) if reading.texts]
    several = 0 if trial.rule.many else sum(map(_is_ambiguous, filled))
    others = max(len(trial.untaught), 1)
    is_unmarked = label is not None and not label.marked and not affinity(trial.rule.name, label.text)
    return {
        **shortfall(trial.error, (len(trial.untaught) - len(finding.alike) - finding.blanks) / others),
        # Where a rule matches several values, the first is right by luck, and a related item's takes its place.
        "ambiguous": sqrt(several / max(len(filled), 1)),
        # It finds things that are unlike the examples, or stand elsewhere: worse than finding nothing.
        "straying": sqrt(len(finding.strays) / others),
        # Words before a value that are not marked as a label, and were seen only once, may be a neighbour's value.
        "unproven": is_unmarked and len(finding.values) < 2,
        "constant": _is_constant(finding) * (1 - 1 / max(len(finding.values), 1)),
    }


def shortfall(wrong: float, missing: float) -> Evidence:
    """Some records lack a field, but a rule that fails on most of them fits only the examples."""
    return {"wrong": wrong, "missing": missing, "mostly_missing": missing**2}


def dissents(findings: Sequence[Finding]) -> list[float]:
    """A page says its true value in several places, and they agree on the other pages too.

    A list price or a default that equals the example by chance parts from them there.
    """
    votes = _votes(findings)

    def dissent(finding: Finding) -> float:
        readings = [reading for reading in (*finding.alike, *finding.strays) if reading.region in votes]
        support = [votes[r.region][essence(r.texts[0])] / max(votes[r.region].values()) for r in readings]
        return 1 - sum(support) / len(support) if support else 0

    return list(map(dissent, findings))


def is_chance(finding: Finding) -> bool:
    """A price that has changed may be found by chance: short, not shown, and backed by no name and no other page."""
    location = finding.candidate.location
    is_faint = not location.shown and len(location.value) <= DISTINCT and location.value.isdigit()
    is_unbacked = is_faint and _unnamed(finding.candidate) == 1 and len(set(finding.values)) < 2
    return is_unbacked and bool(affinity("price", finding.trial.rule.name))


def is_menu_entry(finding: Finding) -> bool:
    """A list of all categories has the example's, but says the same on every page. A breadcrumb may, by chance."""
    around = outwards(finding.candidate.location.node, _MENU_REACH)
    menu = next((above for above in around if above.tag == "ul"), None)
    is_listed = menu is not None and len(menu.findall("li/a")) > 2 and finding.candidate.path.is_positional
    is_crumb = any_named(around, "breadcrumb")
    return is_listed and not is_crumb and len(finding.values) > _FEW_VALUES and len(set(finding.values)) == 1


def is_anothers(finding: Finding) -> bool:
    """The next post's teaser may have the example's category or author by chance."""
    is_usual = any(words(name).fullmatch(finding.trial.rule.name) for name in ("author", "brand", "category", "tags"))
    read = [each for each in finding.trial.taught if each.nodes and each.region.is_page]
    is_asked = is_usual and finding.candidate.location.shown and bool(read)
    return is_asked and all(is_beside_headline(each.nodes[0], each.region.page) for each in read)


def _unnamed(candidate: Candidate) -> float:
    """0 if a label, header, class or key has the field's name. That also parts two fields that were given one text."""
    rule, location = candidate.rule, candidate.location
    heading = "title name" * any(element.tag == "h1" for element in (location.node, *location.node.iterancestors()))
    own = " ".join(location.node.get(attribute, "") for attribute in ("class", "id", "itemprop"))
    path = re.sub(r"has-class|text\(\)|name\(\)|@(?:name|id)\b", "", rule.path)
    unit = rule.concept.follow if location.value[-1:].isdigit() else ""
    cut = re.sub(r"\\[a-z]", " ", f"{rule.concept.lead} {unit}")
    return 1 - affinity(rule.name, f"{path} {rule.source} {cut} {heading} {own} {column_header(location.node)}")


def _is_blank(nodes: Sequence[Node]) -> bool:
    return len(nodes) == 1 and is_masked(strings_of(nodes[0], "text")[0])


def _is_ambiguous(reading: Readout) -> bool:
    """The two ends of a range are one value."""
    if len(set(map(essence, reading.texts))) < 2:
        return False
    ends = [element for node in reading.nodes if (element := holder(node)) is not None]
    if len(set(ends)) != 2 or not all(map(amounts_of, reading.texts)):
        return True
    box = common_ancestor(ends)
    return len(box) > _RANGE_PARTS or not ((amount := find_amount(text_of(box))) and amount.high)


def _is_constant(finding: Finding) -> bool:
    """A text that is the same on every page belongs to the template, unless it is named: the one author of a blog."""
    return len(set(finding.values)) == 1 and not (finding.candidate.location.whole and _unnamed(finding.candidate) < 1)


def _votes(findings: Sequence[Finding]) -> dict[Region, Counter[object]]:
    votes: dict[Region, Counter[object]] = defaultdict(Counter)
    least = min((finding.trial.error for finding in findings), default=0)
    heard: set[object] = set()
    for finding in findings:
        weight = _BY_NAME if _has_own_label(finding.candidate) else 1
        for reading in () if _is_constant(finding) or finding.trial.error > least else finding.alike:
            places = outermost_wrapper(reading.node), outermost_wrapper(finding.candidate.location.node)
            voter = {(reading.region, finding.trial.rule.source, place, weight) for place in places}
            if voter.isdisjoint(heard):
                heard |= voter
                votes[reading.region][essence(reading.texts[0])] += weight
    # Prices that were equal in the example part at a sale, and the lower is what a buyer pays.
    for counts in votes.values() if findings and is_price(findings[0].trial.rule.name) else ():
        if amounts := [value for value in counts if isinstance(value, Decimal) and value]:
            counts[min(amounts)] *= 2
    return votes


def _word_before(location: Location) -> str:
    """It tells apart two like values in one element."""
    label = None if location.text_node is None else label_of(location.text_node)
    return "".join(f"{label.text if label else ''} {location.lead}".split()[-1:])


def _has_own_label(candidate: Candidate) -> bool:
    """But "Price" may label a list price."""
    name, said = candidate.rule.name, candidate.path.words or _word_before(candidate.location)
    return candidate.location.shown and not is_price(name) and affinity(name, said) == 1


def outermost_wrapper(node: Node | None) -> Element | None:
    """A node and the elements that say no more are one place, with one vote: on the example's page, or on another."""
    element = None if node is None else holder(node)
    while element is not None and (parent := element.getparent()) is not None and _only_wraps(parent, element):
        element = parent
    return element


def _only_wraps(parent: Element, child: Element) -> bool:
    return len(parent) == 1 or (len(parent) <= _RANGE_PARTS and "" != text_of(child) == text_of(parent))
