"""Candidate XPaths from a region to a node: by its own name, under a named ancestor, after a label, by position."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, islice, product

from webharvest.document.labels import MAX_LABEL, Label, label_above, label_of, text_nodes
from webharvest.document.page import Element
from webharvest.document.text import BLOCKS, Node, holder, outwards, text_of
from webharvest.document.tree import neighbours_of
from webharvest.learning.annotation import LANDMARK, Region
from webharvest.learning.fields.anchors import anchors_in, heading_block
from webharvest.learning.markup.regions import route
from webharvest.learning.markup.steps import (
    NAMED,
    PathStep,
    Traits,
    cost_of,
    is_xml_name,
    literal,
    position_of,
    steps,
    tag_test,
)
from webharvest.rules.sources import strings_of
from webharvest.rules.xpath import select

_CHILD = ("child",)
_POSITION = ("position",)
_FIRST = ("first",)
_UNANCHORED = ("unanchored",)
"""A class that is unique on the examples may well mark a related item on another page."""
_LABEL = ("label",)
_UNMARKED_LABEL = ("unmarked_label",)
_STEM = ("stem",)

_LANDMARK = re.compile(f"(?<=/){LANDMARK}")
_FIGURE = re.compile(r"\s*\d[\d\s.,]*")
_NEXT_WORDS = "following-sibling::node()[normalize-space()][1]"
_WORDED = "[string-length(normalize-space())>1]"
_UNIT = re.compile(r"([^\W\d_]{2,12}?|[^\W\d_])s?[\s.,|·]*")
_AFTER_FIGURE = re.compile(r"^\d.*\d\s+([^\W\d_]\D*[:：])$")
_ONE_A_PAGE = ("h1", "title", "meta", "link", "script")
_MAX_CHAIN = 40
_MAX_TRAIL = 8  # links


@dataclass(frozen=True)
class Path:
    xpath: str
    traits: Traits
    label: Label | None = None
    named: bool = False
    """It finds the node by a name or a label, and so does not slide to a neighbour when the node is missing."""

    scope: str = "."
    """The path's start, up to the ancestor that it looks under."""
    labelled: str = ""
    """Its start up to the cell after a marked label."""
    words: str = ""
    """Those of the label by which it finds the node, wherever that stands."""

    @property
    def cost(self) -> float:
        return cost_of(self.traits)

    @property
    def is_positional(self) -> bool:
        return bool(re.search(r"\[(?:\d+|last\(\)(?:-1)?)\]", self.xpath))

    @property
    def landmarks(self) -> list[str]:
        """The steps that name an element. Where a page lacks one, the path finds nothing."""
        return _LANDMARK.findall(self.xpath)

    def then(self, xpath: str, traits: Traits = (), named: bool = False) -> "Path":
        return replace(self, xpath=self.xpath + xpath, traits=self.traits + traits, named=named or bool(self.label))


def paths_to(node: Node, region: Region, many: bool = False, attribute: str = "") -> list[Path]:
    """The cheapest first, and of equals the one under the nearest ancestor. Each selects the node, and maybe others.

    `many` asks for paths that take in the node's like; `attribute` is the one that holds the value, if any.
    """
    element = holder(node)
    way = [] if element is None else route(None, element)
    if not (line := list(dropwhile(lambda above: above not in region.elements, way))):
        return []
    start = _start(line[0], region)
    paths = list(_by_structure(start, line, many, attribute, region.is_page))
    if isinstance(node, str):
        paths = [path.then(step.xpath, step.traits) for path in paths for step in _text_steps(node, line[-1], many)]
    if (label := label_of(node)) and not (region.is_page and label_above(node)):
        paths += _by_label(start, line, label, node, many)
    if not isinstance(node, str) and len(line) > 1 and not many:
        paths += (*_by_unit(start, node), *_by_header(start, node))
    cheapest = {path.xpath: path for path in sorted(paths, key=lambda path: -path.cost)}
    nearness = {scope: order for order, scope in enumerate(dict.fromkeys(path.scope for path in paths))}
    ranked = sorted(cheapest.values(), key=lambda path: (path.cost, nearness[path.scope], len(path.xpath), path.xpath))
    return [replace(path, xpath=re.sub(r"^\./(?!/)", "", path.xpath)) for path in ranked]


def _start(top: Element, region: Region) -> Path:
    offset = region.elements.index(top)
    if offset == 0:
        return Path(".", (), named=True)
    # Counting every sibling keeps a record that lacks this part from borrowing the next record's.
    if all(element.tag == top.tag for element in region.elements):
        return Path(f"following-sibling::{tag_test(top)}[{offset}]", ())
    return Path(f"following-sibling::*[{offset}]/self::{tag_test(top)}", ())


def _by_structure(start: Path, line: Sequence[Element], many: bool, attribute: str, is_page: bool) -> Iterator[Path]:
    target = line[-1]
    if len(line) == 1:
        yield start
        return
    own = steps(target)
    if attribute.startswith("data-") and is_xml_name(attribute):
        own.append(PathStep(f"{tag_test(target)}[@{attribute}]", NAMED))
    # A count links to what it counts, as `12` does to /forks.
    if (end := re.search(r"[/#][a-z]+$", target.get("href", ""))) and _FIGURE.fullmatch(text_of(target)):
        own.append(PathStep(f"a[contains(@href, {literal(end[0])})]", NAMED))
    for step in own:
        loose = is_page and "[@id=" not in step.xpath and target.tag not in _ONE_A_PAGE
        yield start.then(f"//{step.xpath}", step.traits + loose * (_UNANCHORED + step.traits), step.is_named)
    yield from _chains(start.then("", NAMED), line[1:], many)
    for depth, above in _scopes(start, line, is_page):
        yield from (above.then(f"//{step.xpath}", step.traits, step.is_named) for step in own[:3] + own[-1:])
        if target.tag == "a" and not many:  # the first of several genres or authors
            yield above.then(f"/descendant::{own[0].xpath}[1]", own[0].traits + _POSITION, own[0].is_named)
            links = list(islice(line[depth].iter("a"), _MAX_TRAIL + 1))
            is_trail = len(links) <= _MAX_TRAIL and len(text_of(line[depth])) <= _MAX_TRAIL * MAX_LABEL
            if is_trail and target in links[1:][-2:]:  # the end of a breadcrumb, which is not "Home"
                place = "last()" if target is links[-1] else "last()-1"
                yield above.then(f"/descendant::a[position()>1][{place}]", _CHILD + _POSITION)
        yield from _chains(above, line[depth + 1 :], many)


def _scopes(start: Path, line: Sequence[Element], is_page: bool) -> Iterator[tuple[int, Path]]:
    """Paths to the ancestors that have a name, with their depths."""
    anchors = anchors_in(line)
    for depth, anchor in anchors:
        # An element that only wraps the node goes wherever the node goes, so it anchors nothing.
        wraps = is_page and "[@id=" not in anchor.xpath and all(len(element) == 1 for element in line[depth:-1])
        loose = wraps and line[depth].tag not in _ONE_A_PAGE
        yield depth, _under(start, anchor).then("", loose * _UNANCHORED)
    if anchors:
        depth, nearest = anchors[0]
        for outer in [step for above, step in anchors if above < depth][:3]:
            yield depth, _under(start, outer).then(f"//{nearest.xpath}", nearest.traits)
    block = heading_block(line)
    for outer in [step for depth, step in anchors if depth == block][:1]:
        inner = ((depth, step) for depth, step in anchors if block and depth > block and step.is_named)
        yield from ((depth, _under(start, outer).then(f"//{step.xpath}", step.traits)) for depth, step in inner)


def _under(start: Path, anchor: PathStep) -> Path:
    xpath = f"{start.xpath}//{anchor.xpath}"
    return Path(xpath, start.traits + anchor.traits, scope=xpath)


def _chains(start: Path, line: Sequence[Element], many: bool) -> Iterator[Path]:
    """From parent to child all the way down: by tags, with the last one's name, and by positions."""
    if not line:
        yield start
        return
    if len(line) > _MAX_CHAIN:
        return
    plain = [PathStep(tag_test(element), _CHILD) for element in line]
    placed = [_placed(element) for element in line]
    yield _along(start, plain)
    for step in steps(line[-1])[:2]:
        yield _along(start, plain[:-1]).then(f"/{step.xpath}", step.traits, step.is_named)
    for index in range(len(line)):
        if many:  # the values are siblings, or cousins, at one level
            yield _along(start, [*placed[:index], *plain[index:]])
        elif placed[index] != plain[index]:
            yield _along(start, [*plain[:index], placed[index], *plain[index + 1 :]])
            if next(line[index].itersiblings(line[index].tag), None) is None:
                last = PathStep(f"{plain[index].xpath}[last()]", placed[index].traits)
                yield _along(start, [*plain[:index], last, *plain[index + 1 :]])
    if not many:
        yield _along(start, placed)
    elif len(line) > 1 and placed[-1] != plain[-1] and _has_twin(line[-2]):
        yield _along(start, [*plain[:-1], placed[-1]])  # the same part of each item, such as a tag without its count


def _has_twin(element: Element) -> bool:
    return any((each.tag, each.get("class")) == (element.tag, element.get("class")) for each in neighbours_of(element))


def _along(start: Path, chain: Sequence[PathStep]) -> Path:
    return start.then("".join(f"/{step.xpath}" for step in chain), sum((step.traits for step in chain), ()))


def _placed(element: Element) -> PathStep:
    position = position_of(element)
    is_alone = position == 1 and next(element.itersiblings(element.tag), None) is None
    if is_alone or element.tag == "meta":  # each page has those that it has a value for
        return PathStep(tag_test(element), _CHILD)
    is_first = position == 1 and element.tag != "li"  # any item may open a list
    return PathStep(f"{tag_test(element)}[{position}]", _CHILD + (_FIRST if is_first else _POSITION))


def _text_steps(node: str, element: Element, many: bool) -> Iterator[PathStep]:
    yield PathStep("/text()", _CHILD)
    filled = [text for text in text_nodes(element) if text.strip(" \t\r\n")]
    if len(filled) > 1 and not many and node in filled:
        yield PathStep(f"/text()[normalize-space()][{filled.index(node) + 1}]", _CHILD + _POSITION)


def _by_label(start: Path, line: Sequence[Element], label: Label, node: Node, many: bool) -> Iterator[Path]:
    parent = holder(label.node) if label.element is None else label.element.getparent()
    if parent not in line or not (label.marked or _may_label(label)):
        return
    depth = line.index(parent)
    if not (label.marked or depth) and line[0].tag == "tr":  # the cell before is the row's own, however alike so far
        return
    kind = _LABEL if label.marked else _UNMARKED_LABEL
    anchors = [anchor for _, anchor in anchors_in(line[: depth + 2])[:3]]
    scopes = [start.then("//", kind), *(_under(start, step).then("//", kind) for step in anchors)]
    for scope, test in product(scopes, _label_tests(label, many)):
        for hop in _hops(label, test.xpath, many):
            xpath, traits = scope.xpath + hop.xpath, scope.traits + test.traits + hop.traits
            after = Path(xpath, traits, label, True, scope.scope, xpath if label.marked else "", label.text)
            yield from _below_label(after, line[depth + 2 :], node, label, many)


def _may_label(label: Label) -> bool:
    """A figure, an initial or a link is a value of its own, as "Home" is at the start of a breadcrumb."""
    is_link = label.element is not None and next(label.element.iter("a"), None) is not None
    return not (is_link or re.search(r"\d|^[A-Za-z]$", label.text))


def _by_unit(start: Path, element: Element) -> Iterator[Path]:
    """In `<b>3</b> beds` the label follows the number. Any value may have its label under it, in a tile of two."""
    is_figure = not len(element) and bool(_FIGURE.fullmatch(element.text or ""))
    # Among more blocks, the next one labels the next value.
    is_followed = len(outwards(element, 1)[-1]) == 2 if element.tag in BLOCKS else is_figure
    for after in select(_NEXT_WORDS, element) if is_followed else ():
        if unit := _UNIT.fullmatch(strings_of(after, "text")[0]):
            test = f"starts-with(normalize-space({_NEXT_WORDS}), {literal(unit[1])})"
            traits = (_LABEL if is_figure else _UNMARKED_LABEL) + _CHILD
            yield replace(start.then(f"//{tag_test(element)}[{test}]", traits, named=True), words=unit[1])


def _by_header(start: Path, element: Element) -> Iterator[Path]:
    """Each record has the columns that it needs."""
    if element.tag == "td" and (label := label_above(element)):
        named = f"th[normalize-space()={literal(label)}]"
        place = f"count(ancestor::table[1]//{named}/preceding-sibling::th) + 1"
        yield replace(start.then(f"//table[.//{named}]//td[{place}]", _LABEL, named=True), words=label)


def _hops(label: Label, test: str, many: bool) -> Iterator[PathStep]:
    """From a label to the sibling that holds the value."""
    found = f"text()[{test}]" if label.element is None else f"{tag_test(label.element)}[{test}]"
    kind = "text()[normalize-space()]" if isinstance(label.before, str) else tag_test(label.before)
    yield PathStep(f"{found}/following-sibling::{kind}[1]", _STEM * many)
    if many and label.element is not None:  # up to the next label
        labels = tag_test(label.element) + _WORDED * (label.element.tag == "span")  # a comma may have a span too
        yield PathStep(f"{kind}[preceding-sibling::{labels}[1][{test}]]", ())
    elif many:
        yield PathStep(f"{found}/following-sibling::{kind}", ())


def _below_label(after: Path, line: Sequence[Element], node: Node, label: Label, many: bool) -> Iterator[Path]:
    for path in _chains(after, line, many):
        yield path.then("/text()", _CHILD) if isinstance(node, str) and label.before is not node else path


def _label_tests(label: Label, many: bool) -> Iterator[PathStep]:
    """`Author:` becomes `Authors:` on a page with two."""
    text = label.node if isinstance(label.node, str) else "".join(map(str, label.node.itertext()))
    spaced = re.sub(r"[ \t\r\n]+", " ", text).strip(" ")  # as XPath does it, which keeps a no-break space
    # The text of every div of a page is slow to gather, and a label's own is enough.
    is_leaf_div = label.element is not None and label.element.tag == "div" and len(label.element) == 0
    wording = "normalize-space(text())" if is_leaf_div else "normalize-space()"
    if after_figure := _AFTER_FIGURE.search(spaced):  # another field comes first, as in `2024-03-04 Source:`
        yield PathStep(f"contains({wording}, {literal(after_figure[1])})", ())
        return
    by_stem = many or spaced != label.text  # a no-break space in a rule would puzzle its reader
    yield PathStep(f"{wording}={literal(spaced)}", _STEM * by_stem)
    stem = re.match(r"\s*[^\W\d_][\w ]{2,}?(?=s?\b[\s:：]*$|\()", spaced)
    if stem and label.marked:
        yield PathStep(f"starts-with({wording}, {literal(stem[0])})", _STEM * (not by_stem))
