"""The best rule, made ready for what its examples did not show: a sale, an edit, a title cut short."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from webharvest.document.page import Element
from webharvest.document.roles import any_named, is_former, is_hidden, is_related, is_teaser
from webharvest.document.text import HEADINGS, Node, one_line, outwards, text_of
from webharvest.document.visibility import hides, is_unseen
from webharvest.document.vocabulary import names, words
from webharvest.learning.fields.anchors import before_next_post
from webharvest.learning.fields.cuts import escape
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.guards import REVISION, avoiding, guards_for
from webharvest.learning.fields.likeness import is_aside
from webharvest.learning.fields.trials import Bench
from webharvest.learning.groups import spread
from webharvest.learning.markup.naming import affinity
from webharvest.learning.markup.regions import same_cells
from webharvest.learning.markup.steps import literal, position_of, steps, tag_test
from webharvest.rules.rule import ANYTHING, FieldRule
from webharvest.rules.xpath import select

_NOT_THE_HEADING = "normalize-space()!=normalize-space(//h1)"
_MARK = re.compile(r"[^\W\d]{3,}|[$€£¥]")
_MOST_MARKS = 3
_OFTEN = 0.1
_ITEMS = 12  # of a list, that are looked at


def ready(finding: Finding, bench: Bench) -> FieldRule:
    """No change is kept that costs an example."""
    rule = finding.trial.rule
    for change in (
        _for_next_posts,
        _for_next_sections,
        _for_short_trails,
        _for_stand_ins,
        _for_missing_siblings,
        _for_bare_cells,
        _for_long_titles,
        _for_other_roles,
        _for_teasers,
        _for_hidden,
        _for_remarks,
        _for_revisions,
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


def _for_next_posts(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    return before_next_post(rule, finding.candidate.location.node, bench.unlabelled) if rule.many else rule


def _for_next_sections(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """Items stand under their heading. Those under one that only some pages have, such as "Notes", are others."""
    node, trial = finding.candidate.location.node, finding.trial
    for tag in HEADINGS[1:4] if rule.many and bench.annotations[0].record.is_page and " | " not in rule.path else ():
        heading = str(select(f"normalize-space(preceding::{tag}[1])", node)[0])
        test = f"preceding::{tag}[1][normalize-space()={literal(heading)}]"
        readings = (each for each in (*trial.taught, *trial.untaught) if heading and each.nodes)
        under = [[bench.passes(test, item) for item in spread(each.nodes[::-1], _ITEMS)] for each in readings]
        if all(map(any, under)) and not all(map(all, under)):
            return replace(rule, path=f"{rule.path}[{test}]")
    return rule


def _for_short_trails(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """A breadcrumb may end in the page's own name, which moves up where the trail has no category."""
    location = finding.candidate.location
    is_placed = location.shown and finding.candidate.path.is_positional
    is_crumb = is_placed and any_named(location.node.iterancestors(), "breadcrumb")
    return replace(rule, path=f"{rule.path}[{_NOT_THE_HEADING}]") if is_crumb and " | " not in rule.path else rule


def _for_stand_ins(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """Another field may take a missing value's place. It is known by a word that no value has."""
    right = " ".join(finding.values)
    wrong = [each.texts[0] for each in finding.strays if bench.is_claimed(each) and not bench.teaches_messages]
    marks = (_MARK.findall(text) for text in wrong if rule.concept.takes_all and rule.source == "text")
    telling = {mark.removesuffix("s") for found in marks for mark in found[:1] if mark.removesuffix("s") not in right}
    tests = [f"contains(., {literal(mark)})" for mark in sorted(telling)]
    return avoiding(rule, tests) if len(tests) <= _MOST_MARKS else rule


def _for_missing_siblings(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """Where a record lacks the value, the next one takes its position."""
    path, siblings = finding.candidate.path, f"../{tag_test(finding.candidate.location.node)}"
    if path.named or not (finding.strays and path.is_positional) or " | " in rule.path:
        return rule
    strays = [each for each in finding.strays if bench.read(rule, each.region).texts]
    right, wrong = (
        [len(select(siblings, each.node)) for each in readings if isinstance(each.node, Element)]
        for readings in ((*finding.trial.taught, *finding.alike), strays)
    )
    is_told = right and wrong and max(wrong) < min(right)
    return replace(rule, path=f"{rule.path}[{siblings}[{min(right)}]]") if is_told else rule


def _for_bare_cells(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """A column's values may be linked, or bold, in only some rows."""
    location, rows = finding.candidate.location, {each.record.element for each in bench.annotations}
    cell = next((above for above in location.node.iterancestors("td") if above.getparent() in rows), None)
    if cell is None or rule.source != "text" or rule.many or text_of(cell) != location.text:
        return rule
    whole = replace(rule, path=f"td[{position_of(cell)}]")
    missed = (each.region for each in finding.trial.untaught if not each.texts)
    is_needed = any(same_cells(outwards(cell, 1)[-1], row.element) and bench.read(whole, row).texts for row in missed)
    is_same = all(bench.read(whole, each.region).texts[:1] == each.texts[:1] for each in finding.alike)
    return whole if is_needed and is_same else rule


def _for_long_titles(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    if rule.source != "text" or rule.many or not rule.concept.takes_all:
        return rule
    tooltip = replace(rule, source="@title")
    pairs = ((each.texts[0], "".join(bench.read(tooltip, each.region).texts[:1])) for each in finding.alike)
    return tooltip if _tooltips_complete(pairs) else rule


def _for_other_roles(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """No sampled page may show a sale, an instalment or an edit, yet next week's will.

    And off sale, the price may stand where the former one did.
    """
    location = finding.candidate.location
    if names("struck", "former").search(rule.name) and location.shown and is_former(location.node):
        is_shared = not all(is_former(node) for node in _nodes(rule, bench))
        return avoiding(rule, ["not(is-former())"]) if is_shared else rule
    tests = guards_for(rule.name, location, bench)
    return avoiding(rule, tests, tests if len(location.node) or REVISION not in tests else ())


def _for_teasers(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """Where a page lacks the value, a path that also reaches related products would read theirs."""
    is_open = bench.annotations[0].record.is_page and "[@id=" not in rule.path.rpartition("/")[2]
    if rule.many or not (is_open and finding.candidate.location.shown):
        return rule
    others = [node for node in _nodes(rule, bench) if is_aside(node) and is_teaser(node)]
    taught = (each.node for each, error in zip(finding.trial.taught, finding.trial.errors, strict=True) if not error)
    alike = (each.node for each in finding.alike if each.node is not None and not is_related(each.node))
    right = [node for node in (*taught, *(each for each in alike if each not in others)) if node is not None]
    is_needed = (bench.teaches_amounts or others) and not any(map(is_teaser, right))
    return avoiding(rule, ["is-teaser()"]) if is_needed else rule


def _for_hidden(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """What the examples show and another page hides does not hold there, as "In stock" does not."""
    location = finding.candidate.location
    if not location.shown or rule.many or is_hidden(location.node):
        return rule
    hidden = (above for node in _nodes(rule, bench) for above in outwards(node, 2) if hides(above))
    return avoiding(rule, ["is-hidden()"]) if any(map(is_unseen, hidden)) else rule


def _for_remarks(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """Some records add the same words to a value, set apart from it: "Sponsored", "[PDF]"."""
    location = finding.candidate.location
    if not (location.shown and location.whole) or len(location.node) or rule.many:
        return rule
    remarks = defaultdict(list)
    for node in (node for node in _nodes(rule, bench) if not isinstance(node, str) and (node.text or "").strip()):
        for part in (part for part in node if (part.text or "").strip()):
            is_apart = part.get("class") or any(before.tag == "br" for before in part.itersiblings(preceding=True))
            is_remark = (
                is_apart and part is node[-1] and not (part.tail or "").strip() and part.tag not in ("a", "em", "mark")
            )
            remarks[steps(part)[0].xpath].append((node.text, part.text if is_remark else None))
    constant = (
        f"{step}[normalize-space()={literal(one_line(said))}]"
        for step, found in remarks.items()
        if (said := found[0][1]) and all(each == said for _, each in found) and len(dict(found)) > 1
    )
    return replace(rule, exclude=(*rule.exclude, *constant))


def _for_revisions(rule: FieldRule, finding: Finding, bench: Bench) -> FieldRule:
    """A byline that ends in the name may go on after an edit: "by Ann (updated 4 May)"."""
    concept = rule.concept
    if not concept.lead or concept.follow or concept.value != ANYTHING or not affinity(rule.name, "author"):
        return rule
    note = re.compile(rf" ?[,(|·•–—-] ?(?:{words('updated').pattern})", re.IGNORECASE)
    found = sorted({match[0] for each in finding.alike if (match := note.search(each.texts[0]))})
    follow = f"(?:{'|'.join(map(escape, found))}|$)"
    return replace(rule, concept=replace(concept, follow=follow)) if found else rule


def _nodes(rule: FieldRule, bench: Bench) -> Iterator[Node]:
    """Those that give the rule a value, in all the regions."""
    regions = [*(annotation.record for annotation in bench.annotations), *bench.unlabelled]
    return (node for region in regions for node in bench.read(rule, region).nodes)
