"""Rules from visual features, by the paper's steps: regions, their common paths, concepts, regular expressions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from webharvest.document.page import Element, Page
from webharvest.document.roles import asides
from webharvest.document.text import text_of
from webharvest.errors import HarvestError
from webharvest.learning.features.concepts import Tag, common_path, concept_of
from webharvest.learning.features.css import Selector, compile_selector
from webharvest.learning.markup.kinship import same_place
from webharvest.learning.markup.regions import route
from webharvest.learning.markup.selection import elements, holds, place_of, predicates, region_path
from webharvest.learning.markup.strays import advert_marks
from webharvest.learning.teaching import Features
from webharvest.rules.apply import hits
from webharvest.rules.rule import Concept, FieldRule, Rule

# Any record that was not sampled may nest one of these in itself, which would end `(.*?)</div>` early.
_NESTING = frozenset({"div", "span", "font", "ul", "ol", "table", "section", "blockquote"})
_ANYWHERE = "descendant-or-self::"
_LABEL = re.compile(r"[^\W\d][^\d:：]{0,14}[:：](?!//)")


def learn_features(features: Features, pages: Sequence[Page]) -> list[Rule]:
    """The features' rule, or none if no page has such a record. Raises HarvestError for a bad selector."""
    record, selectors = compile_features(features)
    chosen = [choose_regions(path, selectors, pages) for path in record.paths]
    regions = [region for _, found in chosen for region in found]
    if not regions:
        return []
    fields = [_field(name, selector, regions) for name, selector in selectors.items()]
    return [Rule(features.table, tuple(fields), " | ".join(path for path, _ in chosen))]


def compile_features(features: Features) -> tuple[Selector, dict[str, Selector]]:
    """The selectors of the record and of each field."""
    role = f"In the features of {features.table}, the"
    record = compile_selector(features.record, f"{role} record", "//")
    if record.attribute or record.own_text:
        raise HarvestError(f"{role} record, {features.record!r}, must select elements: leave out the part after '::'.")
    return record, {
        name: compile_selector(css, f"{role} field {name}", _ANYWHERE) for name, css in features.fields.items()
    }


def choose_regions(path: str, selectors: Mapping[str, Selector], pages: Sequence[Page]) -> tuple[str, list[Element]]:
    """The true records among the matches of the record's selector, and a path that selects those alone.

    The records of a list lie in one place. Matches elsewhere on the same pages, with fewer of the fields, the name of
    an aside or less text, are a sidebar that borrows the records' classes.
    """
    filled = {
        match: count
        for page in pages
        for match in elements(path, page.root)
        if (count := sum(bool(_nodes(selector, match)) for selector in selectors.values()))
    }
    places: dict[object, list[Element]] = defaultdict(list)
    for match in filled:
        places[place_of(match)].append(match)

    def weight(matches: list[Element]) -> tuple[int, ...]:
        return max(map(filled.__getitem__, matches)), -asides(matches[0]), sum(map(len, set(map(text_of, matches))))

    regions: list[Element] = []
    taken: set[Element] = set()
    for matches in sorted(places.values(), key=weight, reverse=True):
        roots = {match.getroottree().getroot() for match in matches}
        if taken.isdisjoint(roots) or same_place(regions[0], matches[0]):
            regions += matches
            taken |= roots
    if len(regions) < len(filled):
        step = path.removeprefix("//")
        path = region_path(regions, pages, step if holds(f"self::{step}", regions[0]) else "")
    marks = advert_marks(regions)
    regions = [region for region in regions if not any(holds(mark, region) for mark in marks)]
    return path + predicates(f"not({mark})" for mark in marks), regions


def _field(name: str, selector: Selector, regions: Sequence[Element]) -> FieldRule:
    """The first of the paper's forms that reads every region as the selector does; else the selector's own reading."""
    inside = replace(selector, paths=tuple(path.replace(_ANYWHERE, ".//", 1) for path in selector.paths))
    if all(_nodes(inside, region) == _nodes(selector, region) for region in regions):
        selector = inside
    literal = FieldRule(Concept(name), selector.path, _source(selector), many=True)
    if selector.own_text:
        return replace(literal, many=False, join=True)
    readings = [_read(literal, region) for region in regions]
    literal = replace(literal, many=any(len(set(values)) > 1 for values in readings))
    if selector.attribute:
        return literal
    if label := _label([node for region in regions for node in _nodes(selector, region)]):
        return replace(literal, concept=Concept(name, lead=rf"^(?:{re.escape(label)}\s*)?"))
    for form in _published_forms(literal, selector, regions):
        if all(_read(form, region) == _read(literal, region) for region in regions):
            return form
    return literal


def _published_forms(literal: FieldRule, selector: Selector, regions: Sequence[Element]) -> Iterator[FieldRule]:
    """Expressions on markup: the whole region's, and else that of the nodes that the selector finds."""
    nodes = [(region, node) for region in regions for node in _nodes(selector, region)]
    if (
        not nodes
        or not selector.tag
        or any(next(node.iterdescendants(node.tag), None) is not None for _, node in nodes)
    ):
        return
    path = common_path([[region, *route(region, node)] for region, node in nodes])
    if selector.is_plain and selector.tag not in _NESTING:
        yield replace(literal, concept=concept_of(literal.name, _named(path, selector)), path=".", source="markup")
    last = Tag(selector.tag)
    yield replace(literal, concept=Concept(literal.name, lead=last.opening, follow=f"{last.closing}$"), source="markup")


def _named(path: Sequence[Tag], selector: Selector) -> list[Tag]:
    """The steps that bear the features. A class that the sample has by chance may be missing from the next record."""
    if len(selector.paths) > 1:
        return [Tag(path[-1].tag, tuple(selector.classes))]
    steps = [Tag(step.tag, tuple(name for name in step.classes if name in selector.classes)[:1]) for step in path]
    bare = selector.css.split()
    return [step for step in steps[:-1] if step.classes or step.tag in bare] + steps[-1:]


def _label(nodes: Sequence[Element]) -> str | None:
    """The words, up to a colon, that open every value. Few values prove it only if it has an element to itself."""
    texts = {text for node in nodes if (text := text_of(node))}
    labels = {found and found[0] for found in map(_LABEL.match, texts)}
    label = labels.pop() if len(labels) == 1 else None
    set_apart = all(len(node) and text_of(node[0]) == label for node in nodes)
    return label if len(texts) > 2 or set_apart else None


def _source(selector: Selector) -> str:
    if (selector.tag, selector.attribute) == ("img", "src"):
        return "image"  # a lazy image's `src` is a placeholder
    return f"@{selector.attribute}" if selector.attribute else "text"


def _nodes(selector: Selector, region: Element) -> list[Element]:
    return elements(" | ".join(selector.paths), region)


def _read(field: FieldRule, region: Element) -> list[str]:
    try:
        return [hit.text for hit in hits(field, region)]
    except TimeoutError:
        return []
