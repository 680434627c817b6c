"""Rules from visual features. A user's CSS selectors are paths already, so only their regions and leads are learned."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cssselect
from cssselect.xpath import XPathExpr

from webharvest.document.page import Element, Page
from webharvest.document.roles import asides
from webharvest.document.text import parse_fragment, text_of
from webharvest.errors import HarvestError
from webharvest.learning.markup.kinship import same_place
from webharvest.learning.markup.selection import elements, has_class, holds, place_of, predicates, selection_of
from webharvest.learning.markup.strays import advert_marks
from webharvest.learning.teaching import Features
from webharvest.rules.apply import hits
from webharvest.rules.rule import Concept, FieldRule, Rule
from webharvest.rules.xpath import select

_ANYWHERE = "descendant-or-self::"
_ATTRIBUTE = re.compile(r"[A-Za-z_][\w:.-]*")
_LABEL = re.compile(r"[^\W\d][^\d:：]{0,14}[:：](?!//)")


@dataclass(frozen=True)
class Selector:
    paths: tuple[str, ...]
    """An XPath for each of the selector's comma-separated alternatives."""
    attribute: str | None = None
    """From `::attr(NAME)`."""
    own_text: bool = False
    """From `::text`: the elements' own text, without their children's."""

    @property
    def path(self) -> str:
        return " | ".join(path + "/text()" * self.own_text for path in self.paths)

    def nodes(self, region: Element) -> list[Element]:
        return elements(" | ".join(self.paths), region)


def learn_features(features: Features, pages: Sequence[Page]) -> list[Rule]:
    """The features' rule, or none if no page has such a record. Raises HarvestError for a bad selector."""
    record, selectors = compile_features(features)
    chosen = [_regions(path, selectors, pages) for path in record.paths]
    regions = [region for _, found in chosen for region in found]
    if not regions:
        return []
    fields = [_field(name, selector, regions) for name, selector in selectors.items()]
    return [Rule(features.table, tuple(fields), " | ".join(path for path, _ in chosen))]


def compile_features(features: Features) -> tuple[Selector, dict[str, Selector]]:
    """The selectors of the record and of each field."""
    role = f"In the features of {features.table}, the"
    record = _compiled(features.record, f"{role} record", "//")
    if record.attribute or record.own_text:
        raise HarvestError(f"{role} record, {features.record!r}, must select elements: leave out the part after '::'.")
    return record, {name: _compiled(css, f"{role} field {name}", _ANYWHERE) for name, css in features.fields.items()}


def _regions(path: str, selectors: Mapping[str, Selector], pages: Sequence[Page]) -> tuple[str, list[Element]]:
    """The true records among the matches of the record's selector, and a path that selects those alone.

    The records of a list lie in one place. Matches elsewhere on the same pages, with fewer of the fields, the name of
    an aside or less text, are a sidebar that borrows the records' classes.
    """
    filled = {
        match: count
        for page in pages
        for match in elements(path, page.root)
        if (count := sum(bool(selector.nodes(match)) for selector in selectors.values()))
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
        path = selection_of(regions, pages, step if holds(f"self::{step}", regions[0]) else "").path
    marks = advert_marks(regions)
    regions = [region for region in regions if not any(holds(mark, region) for mark in marks)]
    return path + predicates(f"not({mark})" for mark in marks), regions


def _field(name: str, selector: Selector, regions: Sequence[Element]) -> FieldRule:
    nodes = [node for region in regions for node in selector.nodes(region)]
    if set(regions).isdisjoint(nodes):
        selector = replace(selector, paths=tuple(path.replace(_ANYWHERE, ".//", 1) for path in selector.paths))
    if selector.own_text:
        return FieldRule(Concept(name), selector.path, join=True)
    if selector.attribute == "src" and all(node.tag == "img" for node in nodes):
        rule = FieldRule(Concept(name), selector.path, "image", many=True)  # a lazy image's `src` is a placeholder
    elif selector.attribute:
        rule = FieldRule(Concept(name), selector.path, f"@{selector.attribute}", many=True)
    else:
        rule = FieldRule(Concept(name, lead=_lead(nodes)), selector.path, many=True)
    return replace(rule, many=any(len({hit.text for hit in hits(rule, region)}) > 1 for region in regions))


def _lead(nodes: Sequence[Element]) -> str:
    """The words, up to a colon, that open every value. Few values prove it only if it has an element to itself."""
    texts = {text for node in nodes if (text := text_of(node))}
    labels = {found and found[0] for found in map(_LABEL.match, texts)}
    label = labels.pop() if len(labels) == 1 else None
    set_apart = all(len(node) and text_of(node[0]) == label for node in nodes)
    return rf"^(?:{re.escape(label)}\s*)?" if label and (len(texts) > 2 or set_apart) else ""


class _Translator(cssselect.HTMLTranslator):
    """Writes classes and descendants as the other learned paths do."""

    def xpath_class(self, class_selector: cssselect.parser.Class) -> XPathExpr:
        return self.xpath(class_selector.selector).add_condition(has_class(class_selector.class_name))

    def xpath_descendant_combinator(self, left: XPathExpr, right: XPathExpr) -> XPathExpr:
        return left.join("//", right)


def _compiled(css: str, role: str, prefix: str) -> Selector:
    """`role` names the selector in the error, and `prefix` is the XPath that leads to where it applies."""
    try:
        parsed = cssselect.parse(css)
        paths = tuple(f"{prefix}{_Translator().xpath(one.parsed_tree)}" for one in parsed)
        select(" | ".join(paths), parse_fragment(""))
        endings = {_ending(one) for one in parsed}
        if len(endings) > 1:
            raise ValueError("its alternatives must all end in the same ::attr(NAME) or ::text, or in none")
    except (cssselect.SelectorError, HarvestError, ValueError, RecursionError) as error:
        raise HarvestError(f"{role}, {css!r}, is not a usable CSS selector: {str(error).rstrip('.')}.") from error
    return Selector(paths, *endings.pop())


def _ending(selector: cssselect.Selector) -> tuple[str | None, bool]:
    match selector.pseudo_element:
        case None:
            return None, False
        case "text":
            return None, True
        case cssselect.FunctionalPseudoElement(name="attr", arguments=[name]) if _ATTRIBUTE.fullmatch(str(name.value)):
            return str(name.value).lower(), False
    raise ValueError("it may end only in ::attr(NAME) or ::text")
