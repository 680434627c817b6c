"""Where a value stands in a region: in its text, its attributes, its JSON and its scripts."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice

from webharvest.document.amounts import shown_amount
from webharvest.document.index import ShownText
from webharvest.document.labels import text_nodes
from webharvest.document.page import Element
from webharvest.document.roles import former_inside, is_former
from webharvest.document.text import BLOCKS, one_line, text_of
from webharvest.learning.annotation import WORDED, Annotation, Location, Region, Taught
from webharvest.learning.examples.matching import Matcher, Span, matcher_for
from webharvest.learning.markup.regions import route
from webharvest.learning.markup.structured import Leaf
from webharvest.rules.sources import JSON, plain_text, wording
from webharvest.values.dates import find_date, find_time
from webharvest.values.links import image_address
from webharvest.values.stars import DRAWN, may_be_rating

DISTINCT = 4
"""Characters from which a value seldom stands somewhere by chance."""

SEPARATOR = re.compile(r" [|·•–—-] ")
"""Between the values of one line."""

_MAX_SPOTS = 200
"""Of each kind. A value that stands more often than this is not told apart by looking further."""
_MAX_WRAPPERS = 3
_MAX_WRAPPED = 4  # children
_LONG = 1000  # characters of a container, where a text node of its own serves better
_MAX_IN_ONE_TEXT = 4
_MOST_STARS = 10

_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*+)"')
_ASSIGNED = re.compile(r"""[:=(,]\s*\\?["']?$""")


def locate(value: Taught, region: Region) -> list[Location]:
    """The locations in the text come first, in the order of the page."""
    matcher = matcher_for(value, region.page)
    searches = (_in_text, _in_attributes, _in_stars, _in_json, _in_scripts)
    found = [location for search in searches for location in islice(search(matcher, region), _MAX_SPOTS)]
    # A page may show only the day, and keep the time in its markup.
    has_time = isinstance(value, datetime) and value.time() != time()
    return [location for location in found if has_time and tells_time(location, value)] or found


def tells_time(location: Location, value: Taught) -> bool | None:
    """None if either has no time of day: a moment is located by its day. Zones differ by quarters of an hour."""
    if not isinstance(value, datetime) or (dated := find_date(location.value, "")) is None:
        return None
    clock = find_time(location.value, dated)
    return None if clock is None else (clock.minute - value.minute) % 15 == 0


def places_of(annotation: Annotation) -> tuple[Location, ...]:
    """Those that its annotator gave, or else every location of its first value."""
    if annotation.places or not annotation.values:
        return annotation.places
    return tuple(locate(annotation.values[0], annotation.record))


def is_shown(value: Taught, region: Region) -> bool:
    return any(location.shown for location in _in_text(matcher_for(value, region.page), region))


def _in_text(matcher: Matcher, region: Region) -> Iterator[Location]:
    shown = region.contents.shown
    holders = (each for clue in matcher.clues(shown.text) for each in _holders(clue, shown, bool(matcher.amounts)))
    for element in dict.fromkeys(element for element in holders if element is not None):
        found = list(_in_element(matcher, element))
        # A date's clue is its year, which may have an element to itself.
        parent = None if element in region.elements else element.getparent()
        if not found and matcher.days and parent is not None:
            found = list(_in_element(matcher, parent))
        yield from found


def _holders(clue: Span, shown: ShownText, is_amount: bool) -> Iterator[Element | None]:
    """An amount's clue takes in the zeros after it, which may be the next cell's."""
    yield (whole := shown.around(*clue))
    first = shown.around(clue.start, clue.start + 1) if is_amount else None
    if first is not None and any(each.tag in (*BLOCKS, "td") for each in route(whole, first)):
        yield first


def _in_element(matcher: Matcher, element: Element) -> Iterator[Location]:
    own = []
    for node in text_nodes(element) if len(element) else ():
        line = one_line(node)
        own += [_location(matcher, element, "text", line, span, text_node=node) for span in _spans(matcher, line)]
    text = text_of(element)
    spans = [] if own and len(text) > _LONG else _spans(matcher, text)
    yield from (_location(matcher, element, "text", text, span) for span in spans)
    if spans != [(0, len(text))]:
        yield from own


def wrappers(location: Location, value: Taught, region: Region) -> Iterator[Location]:
    """The elements around a location that add no more than a label. On another page the inner one may be missing."""
    if not location.shown or location.text_node is not None or location.lines:
        return
    matcher = matcher_for(value, region.page)
    inner = location.node
    is_price = bool(matcher.amounts) and (location.whole or shown_amount(inner) is not None) and not is_former(inner)
    for outer in islice(inner.iterancestors(), _MAX_WRAPPERS):
        if inner in region.elements or inner.tag == "time" or outer.tag == "body" or len(outer) > _MAX_WRAPPED:
            return
        # Off sale, a price often stands bare where the example has a new and a former one.
        former = former_inside(outer) if is_price else []
        text = text_of(outer, former)
        before, _, after = text.partition(location.text)
        is_apart = (len(outer) == 1 and not after) or (inner.tag == "a" and bool(SEPARATOR.match(after)))
        is_labelled = is_apart and before.rstrip().endswith((":", "："))
        if not (former or is_labelled or text == location.text or matcher.matches(text)):
            return
        yield from (_location(matcher, outer, "text", text, span) for span in _spans(matcher, text)[:1])
        inner = outer


def _in_attributes(matcher: Matcher, region: Region) -> Iterator[Location]:
    texts = region.contents.attribute_texts
    links = {value for value, text in texts.items() if ("." in text or "/" in text) and matcher.is_link(text)}
    likely = links.union(value for value, text in texts.items() if matcher.may_be_in(text))
    for element, name, value in (each for each in region.contents.attributes if each[2] in likely):
        text = texts[value]
        find = _spans if name in WORDED else _hidden_spans
        spans = [Span(0, len(text))] if value in links else find(matcher, text)
        if spans and element.tag == "img" and (address := image_address(element)) and matcher.matches(address):
            yield Location(element, "image", address, 0, len(address), exact=True)
        else:
            yield from (_location(matcher, element, f"@{name}", text, span, attribute=name) for span in spans)


def _in_stars(matcher: Matcher, region: Region) -> Iterator[Location]:
    if any(0 < amount <= _MOST_STARS for amount in matcher.amounts):
        boxes = (element for top in region.elements for element in top.iter() if may_be_rating(element))
        locations = (Location.of(element, source) for element in boxes for source in DRAWN)
        yield from (location for location in locations if location.text and matcher.matches(location.text))


def _in_json(matcher: Matcher, region: Region) -> Iterator[Location]:
    for element, attribute, leaves in region.contents.leaves:
        for leaf in leaves:
            if matcher.is_link(leaf.text):
                yield Location(element, JSON, leaf.text, 0, len(leaf.text), True, None, attribute, leaf)
            elif "&" in leaf.text or matcher.may_be_in(leaf.text):
                text = plain_text(leaf.text)
                for span in _hidden_spans(matcher, text):
                    yield _location(matcher, element, JSON, text, span, attribute=attribute, leaf=leaf)


def _in_scripts(matcher: Matcher, region: Region) -> Iterator[Location]:
    for script in region.contents.scripts:
        code = script.text or ""
        for span in matcher.find(code) if matcher.may_be_in(code) else ():
            if _is_telling(code, span):
                yield Location(script, "script", code, *span, exact=matcher.is_verbatim(code[span.start : span.end]))
        if "\\" in code and not matcher.amounts:
            for string in _STRING.finditer(code):
                if "\\" in string[1] and matcher.matches(wording(string[1], "script")):
                    yield Location(script, "script", code, *string.span(1), exact=True)


def _is_telling(code: str, span: Span) -> bool:
    """A short value turns up inside attributes and scripts by chance, so it must be all that a key is given."""
    before, after = code[max(0, span.start - 8) : span.start], code[span.end : span.end + 1]
    return span.end - span.start >= DISTINCT or (bool(_ASSIGNED.search(before)) and after in "\\\"',;})& \r\n")


def _hidden_spans(matcher: Matcher, text: str) -> list[Span]:
    return [
        span
        for span in _spans(matcher, text)
        if not matcher.amounts or span == (0, len(text)) or _is_telling(text, span)
    ]


def _spans(matcher: Matcher, text: str) -> list[Span]:
    spans = matcher.find(text)[:_MAX_IN_ONE_TEXT]
    return [Span(0, len(text))] if spans and matcher.fills(text, spans[0]) else spans


def _location(
    matcher: Matcher,
    element: Element,
    source: str,
    text: str,
    span: Span,
    text_node: str | None = None,
    attribute: str = "",
    leaf: Leaf | None = None,
) -> Location:
    exact = matcher.is_verbatim(text[span.start : span.end])
    return Location(element, source, text, *span, exact, text_node, attribute, leaf)
