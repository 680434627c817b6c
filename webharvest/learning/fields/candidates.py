"""The rules that could have given an annotation's value: every location, by every path, with every cut."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge

from webharvest.document.labels import MAX_LABEL
from webharvest.learning.annotation import Annotation, Location, Region
from webharvest.learning.examples.matching import amounts_of
from webharvest.learning.fields.cuts import LINES, Cut, cuts_for, list_cuts_for
from webharvest.learning.fields.items import foreign_parts
from webharvest.learning.fields.paths import Path, paths_to
from webharvest.learning.markup.steps import BARE, NAMED, PathStep, Traits, cost_of, is_generated, is_xml_name, literal
from webharvest.learning.markup.structured import is_linked_data, linked_data_path, script_paths
from webharvest.rules.rule import FieldRule
from webharvest.rules.sources import JSON
from webharvest.values.currencies import signs_in

_MAX_PATHS_TO_JSON = 2
_MAX_LABELLED = 4
_JSON_STEP = ("json_step",)

_OWN_LABEL = re.compile(r"([^\W\d][\w-]*)[\s.]*([:：#])?\W*$")


@dataclass(frozen=True, eq=False)
class Candidate:
    rule: FieldRule
    location: Location
    path: Path
    cut: Cut

    @property
    def traits(self) -> Traits:
        return self.path.traits + self.cut.traits


def candidates_for(location: Location, annotation: Annotation, many: bool, choosy: bool) -> Iterator[Candidate]:
    """The sturdiest first, and made only when asked for: a location may have thousands.

    `choosy` asks for cuts that can refuse a whole text, for an amount or a field that may be absent.
    """
    cuts = cuts_for(location, choosy) + (list_cuts_for(location, annotation.values) if many else [])
    exclude = foreign_parts(location.node, annotation.values) if location.lines else ()
    cuts = [LINES] if location.lines else cuts
    readings = sorted(_readings(location, annotation.record, many), key=lambda reading: reading[0].cost)

    def with_cut(cut: Cut) -> Iterator[Candidate]:
        concept = cut.concept(annotation.field)
        # A script's own words find it, and the lead has one.
        in_script = (
            [(_script_with(re.sub(r"\\.", " ", cut.lead), location), "script")] if location.source == "script" else []
        )
        for path, source in in_script or readings:
            yield Candidate(FieldRule(concept, path.xpath, source, many, exclude=exclude), location, path, cut)

    return merge(*map(with_cut, cuts), key=lambda candidate: cost_of(candidate.traits))


def _readings(location: Location, region: Region, many: bool) -> Iterator[tuple[Path, str]]:
    if location.leaf:
        queries = [location.leaf.query_for_all, *location.leaf.queries] if many else location.leaf.queries
        for order, query in enumerate(dict.fromkeys(queries)):
            traits = _JSON_STEP * (len(location.leaf.keys) + order) + BARE * any(map(is_generated, location.leaf.keys))
            yield from ((path.then("", traits, named=True), JSON + query) for path in _paths_to_json(location, region))
    elif location.source != "script":
        paths = paths_to(location.text_node or location.node, region, many, location.attribute)
        paths += paths_to(location.node, region) if location.lines else ()
        if region.page.is_data:  # the order of an object's keys means nothing
            paths = [
                path for path in paths if not re.search(r"(?:div|ul)(?:\[(?:\d|last)|/|$)|sibling", path.xpath)
            ] or paths
        yield from ((path, location.source) for path in (*paths, *_by_own_label(location, paths)))


def _by_own_label(location: Location, paths: Sequence[Path]) -> Iterator[Path]:
    """In `<li>ISBN: 123</li>` the label is part of the node, and picks it out from those like it. So may a currency."""
    label = _OWN_LABEL.search(location.text[max(0, location.start - MAX_LABEL) : location.start])
    unplaced = [path for path in paths if not path.is_positional and path.xpath != "."] if location.shown else []
    if label:
        for path in unplaced[:_MAX_LABELLED]:
            # After a colon it is as good as a name for the node.
            traits = tuple(trait for trait in path.traits if not label[2] or PathStep("", (trait,)).is_named)
            yield Path(f"{path.xpath}[contains(., {literal(label[1])})]", traits, named=True)
    elif not any(path.named for path in paths[:1]) and amounts_of(location.text):
        signs = (literal(location.text[sign.start : sign.end]) for sign in signs_in(location.text)[:1])
        yield from (path.then(f"[contains(., {sign})]", BARE) for sign in signs for path in unplaced[:_MAX_LABELLED])


def _paths_to_json(location: Location, region: Region) -> list[Path]:
    assert location.leaf
    if location.attribute:
        paths = paths_to(location.node, region, attribute=location.attribute) if is_xml_name(location.attribute) else []
        return [path.then(f"/@{location.attribute}") for path in paths[:_MAX_PATHS_TO_JSON]]
    if is_linked_data(location.node):
        path = Path(linked_data_path(location.node, location.leaf), (), named=True)
        return [
            path,
            path.then("[contains(., normalize-space(//h1))]", NAMED, named=True),
        ]  # others may be declared too
    return [_script_with(" ".join(location.leaf.keys), location)]


def _script_with(wording: str, location: Location) -> Path:
    xpath = script_paths(location.node, re.findall(r"[A-Za-z_]+", wording), is_data=bool(location.leaf))[0]
    return Path(f".{xpath}", () if "[@id=" in xpath else NAMED, named=True)
