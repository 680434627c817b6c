"""A name is a link only where its bearer has a page. The element around it reads the name, link or not."""

from collections.abc import Iterable

from webharvest.document.page import Element
from webharvest.document.text import Node, holder
from webharvest.document.vocabulary import words
from webharvest.learning.fields.evidence import Finding
from webharvest.learning.fields.trials import Readout
from webharvest.rules.xpath import select
from webharvest.urls import host_of


def linked_or_not(best: Finding, others: Iterable[Finding]) -> Finding:
    """In place of a rule for a link or a bare text, one for the element around it, if that reads both."""
    location = best.candidate.location
    is_link = location.text_node is None
    if best.trial.rule.many or (is_link and location.node.tag != "a"):
        return best
    ours = _readings(best)
    for wider in (each for each in others if each.trial.error <= best.trial.error):
        theirs = _readings(wider)
        if ours.keys() <= theirs.keys() and ((is_link and len(theirs) > len(ours)) or _may_change(best)):
            # Where the name is no link, a rule for the link may slide to the next one.
            pairs = [(ours[region], theirs[region]) for region in ours if _has_form(theirs[region], is_link)]
            if pairs and all(a.texts[0] == b.texts[0] and b.nodes[0] is _around(a.nodes[0]) for a, b in pairs):
                return wider
    return best


def _readings(finding: Finding) -> dict[object, Readout]:
    return {each.region: each for each in (*finding.trial.taught, *finding.alike) if each.nodes}


def _may_change(finding: Finding) -> bool:
    """The next comment's writer may be the first to give a home page, or to give none."""
    location, region = finding.candidate.location, finding.trial.taught[0].region
    is_home_page = host_of(location.node.get("href", "")) not in ("", host_of(region.page.base_url))
    is_writer = not region.is_page and bool(words("author").fullmatch(finding.trial.rule.name))
    return is_writer and (is_home_page or location.text_node is not None)


def _has_form(reading: Readout, is_link: bool) -> bool:
    box = holder(reading.nodes[0])
    texts = [] if box is None else select(".//a//text()" if is_link else "text()", box)
    return reading.texts[0] in " ".join(map(str, texts))


def _around(node: Node) -> Element | None:
    return holder(node) if isinstance(node, str) else node.getparent()
