"""The best rule, made ready for what its examples did not show: a sale, a range of prices, a title cut short."""

from collections.abc import Iterable
from dataclasses import replace

from webharvest.document.roles import is_related, is_struck, wording
from webharvest.document.text import text_of
from webharvest.document.vocabulary import names
from webharvest.learning.fields.anchors import before_next_post
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.items import narrowed
from webharvest.learning.fields.trials import Bench
from webharvest.learning.markup.naming import affinity, is_price
from webharvest.learning.markup.struck import avoiding_related, ready_for_sales
from webharvest.rules.rule import FieldRule
from webharvest.values.currencies import signs_in

_DASH = "node()[normalize-space()='–' or normalize-space()='-']"
_NOT_THE_HEADING = "normalize-space()!=normalize-space(//h1)"
_OFTEN = 0.1


def ready(finding: Finding, bench: Bench) -> FieldRule:
    """No change is kept that costs an example."""
    rule = finding.trial.rule
    for change in (
        _for_surplus_items,
        _for_next_posts,
        _for_short_trails,
        _for_long_titles,
        _for_ranges,
        _for_sales,
        _for_related,
    ):
        changed = change(rule, finding, bench)
        if changed != rule and bench.on_annotations(changed, finding.trial.error):
            rule = changed
    return rule


def _tooltips_complete(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether the texts are often cut short, and each is the start of the tooltip that it is paired with."""
    starts = [(text.removesuffix("...").removesuffix("…").rstrip(), tip, text) for text, tip in pairs]
    cut = sum(start != text != tip for start, tip, text in starts)
    return cut > _OFTEN * len(starts) and all(tip.startswith(start) for start, tip, _ in starts)


def _for_surplus_items(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    return narrowed(rule, bench) if rule.many and finding.trial.error else rule


def _for_next_posts(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    return before_next_post(rule, finding.candidate.spot.node, bench.unlabelled) if rule.many else rule


def _for_short_trails(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """A breadcrumb may end in the page's own name, which moves up where the trail has no category."""
    spot = finding.candidate.spot
    is_crumb = (
        spot.shown
        and finding.candidate.path.is_positional
        and any(names("breadcrumb").search(wording(above)) for above in spot.node.iterancestors())
    )
    return replace(rule, path=f"{rule.path}[{_NOT_THE_HEADING}]") if is_crumb and " | " not in rule.path else rule


def _for_long_titles(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    if rule.source != "text" or rule.many or not rule.concept.takes_all:
        return rule
    tooltip = replace(rule, source="@title")
    pairs = ((each.texts[0], "".join(bench.read(tooltip, each.region).texts[:1])) for each in finding.alike)
    return tooltip if _tooltips_complete(pairs) else rule


def _for_ranges(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """An amount that is alone in a box for the price is one end of a range elsewhere. Then the box is read."""
    spot = finding.candidate.spot
    box = spot.node.getparent()
    if box is None or rule.many or " | " in rule.path or not (spot.whole and _is_current_price(finding, bench)):
        return rule
    is_box = affinity("price", box.get("class", "")) and text_of(box) == spot.text
    is_end = spot.text_node is None and spot.node.tag == "span" and rule.path != "."
    return replace(rule, path=f"{rule.path} | {rule.path}/parent::*[{_DASH}]") if is_box and is_end else rule


def _for_sales(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    return ready_for_sales(rule, [finding.candidate.spot.node]) if _is_current_price(finding, bench) else rule


def _for_related(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """Where a page lacks the amount, a path that also reaches related products would read theirs."""
    spot, trial = finding.candidate.spot, finding.trial
    if rule.many or not (bench.teaches_amounts and spot.shown and signs_in(spot.text)) or is_related(spot.node):
        return rule
    nodes = (node for each in (*trial.taught, *trial.untaught) if each.region.is_page for node in each.nodes)
    return avoiding_related(rule) if any(map(is_related, nodes)) else rule


def _is_current_price(finding: Finding, bench: Bench) -> bool:
    spot = finding.candidate.spot
    is_money = bool(signs_in(spot.text)) or is_price(finding.trial.rule.name)
    return bench.teaches_amounts and spot.shown and is_money and not is_struck(spot.node)
