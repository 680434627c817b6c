"""The rules that could have given an annotation's value: every spot, by every path, with every cut."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge

from webharvest.document.labels import MAX_LABEL
from webharvest.document.state import FLIGHT
from webharvest.learning.annotation import Annotation, Region, Spot
from webharvest.learning.fields.cuts import LINES, Cut, cuts_for, list_cuts_for
from webharvest.learning.fields.items import foreign_parts
from webharvest.learning.fields.paths import Path, paths_to
from webharvest.learning.markup.steps import BARE, NAMED, PathStep, Traits, cost_of, is_generated, is_xml_name, literal
from webharvest.learning.markup.structured import is_linked_data, linked_data_path
from webharvest.rules.rule import FieldRule
from webharvest.rules.sources import JSON

_MAX_PATHS_TO_JSON = 2
_MAX_LABELLED = 4
_JSON_STEP = ("json_step",)

_OWN_LABEL = re.compile(r"([^\W\d][\w-]*)[\s.]*([:：#])?\W*$")


@dataclass(frozen=True, eq=False)
class Candidate:
    rule: FieldRule
    spot: Spot
    path: Path
    cut: Cut

    @property
    def traits(self) -> Traits:
        return self.path.traits + self.cut.traits


def candidates_for(spot: Spot, annotation: Annotation, many: bool, choosy: bool) -> Iterator[Candidate]:
    """The sturdiest first, and made only when asked for: a spot may have thousands.

    `choosy` asks for cuts that can refuse a whole text, for an amount or a field that may be absent.
    """
    cuts = cuts_for(spot, choosy) + (list_cuts_for(spot, annotation.values) if many else [])
    exclude = foreign_parts(spot.node, annotation.values) if spot.lines else ()
    cuts = [LINES] if spot.lines else cuts
    readings = sorted(_readings(spot, annotation.record, many), key=lambda reading: reading[0].cost)

    def with_cut(cut: Cut) -> Iterator[Candidate]:
        concept = cut.concept(annotation.field)
        # A script's own words find it, and the lead has one.
        in_script = [(_script_with(re.sub(r"\\.", " ", cut.lead), spot), "script")] if spot.source == "script" else []
        for path, source in in_script or readings:
            yield Candidate(FieldRule(concept, path.xpath, source, many, exclude=exclude), spot, path, cut)

    return merge(*map(with_cut, cuts), key=lambda candidate: cost_of(candidate.traits))


def _readings(spot: Spot, region: Region, many: bool) -> Iterator[tuple[Path, str]]:
    if spot.leaf:
        queries = [spot.leaf.query_for_all, *spot.leaf.queries] if many else spot.leaf.queries
        for order, query in enumerate(dict.fromkeys(queries)):
            traits = _JSON_STEP * (len(spot.leaf.keys) + order) + BARE * any(map(is_generated, spot.leaf.keys))
            yield from ((path.then("", traits, named=True), JSON + query) for path in _paths_to_json(spot, region))
    elif spot.source != "script":
        paths = paths_to(spot.text_node or spot.node, region, many, spot.attribute)
        paths += paths_to(spot.node, region) if spot.lines else ()
        if region.page.is_data:  # the order of an object's keys means nothing
            paths = [
                path for path in paths if not re.search(r"(?:div|ul)(?:\[(?:\d|last)|/|$)|sibling", path.xpath)
            ] or paths
        yield from ((path, spot.source) for path in (*paths, *_by_own_label(spot, paths)))


def _by_own_label(spot: Spot, paths: Sequence[Path]) -> Iterator[Path]:
    """In `<li>ISBN: 123</li>` the label is part of the node, and picks it out from the nodes like it."""
    label = _OWN_LABEL.search(spot.text[max(0, spot.start - MAX_LABEL) : spot.start])
    if label and spot.shown:
        unplaced = [path for path in paths if not path.is_positional and path.xpath != "."]
        for path in unplaced[:_MAX_LABELLED]:
            # After a colon it is as good as a name for the node.
            traits = tuple(trait for trait in path.traits if not label[2] or PathStep("", (trait,)).is_named)
            yield Path(f"{path.xpath}[contains(., {literal(label[1])})]", traits, named=True)


def _paths_to_json(spot: Spot, region: Region) -> list[Path]:
    assert spot.leaf
    if spot.attribute:
        paths = paths_to(spot.node, region, attribute=spot.attribute) if is_xml_name(spot.attribute) else []
        return [path.then(f"/@{spot.attribute}") for path in paths[:_MAX_PATHS_TO_JSON]]
    if is_linked_data(spot.node):
        path = Path(linked_data_path(spot.node, spot.leaf), (), named=True)
        return [
            path,
            path.then("[contains(., normalize-space(//h1))]", NAMED, named=True),
        ]  # others may be declared too
    return [_script_with(" ".join(spot.leaf.keys), spot)]


def _script_with(words: str, spot: Spot) -> Path:
    """A script has no place on a page to speak of, so it is found by its id or by a word of its own."""
    if (name := spot.node.get("id")) and not is_generated(name):
        return Path(f".//script[@id={literal(name)}]", (), named=True)
    is_pushed = spot.leaf and FLIGHT in (spot.node.text or "")
    word = FLIGHT if is_pushed else max(re.findall(r"[A-Za-z_]+", words), key=len, default="")
    return Path(f".//script[contains(., {literal(word)})]" if word else ".//script", NAMED, named=True)
