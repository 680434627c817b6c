"""What stands in a body's container without being part of it: adverts, captions, teasers, sharing buttons."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, islice

from webharvest.document.page import Element
from webharvest.document.roles import any_named, below_body, has_name, heading_of_comments
from webharvest.document.text import BLOCKS, HEADINGS, text_of
from webharvest.document.vocabulary import words
from webharvest.learning.examples.passages import Letters, Passage
from webharvest.learning.markup.steps import PathStep, literal, steps, tag_test
from webharvest.rules.xpath import select

_BOILERPLATE_TAGS = frozenset("aside button form nav".split())
PROSE = frozenset("blockquote dd dl dt li ol p pre table tr ul".split()).union(HEADINGS)
_BOLD_LINK = ".//p[a//strong or .//strong//a][normalize-space()=normalize-space(.//strong)]"

_MAX_PROPOSALS = 60
_LINKED = 0.5
_SHORTEST_NOTICE = 12
_NOTICE_START = 40
_MOST_OF_A_BODY = 0.5


@dataclass(frozen=True)
class Body:
    """The elements that hold one page's body, and the user's passage in them if the page is an example."""

    elements: Sequence[Element]
    shown: Letters
    passage: Passage | None = None
    is_guess: bool = False
    """Whether an annotator chose the passage's ends."""
    _matches: dict[str, list[Element]] = field(default_factory=dict, init=False)

    @cached_property
    def size(self) -> int:
        return sum(self.shown.interval(element).size for element in self.elements)

    @cached_property
    def is_mixed(self) -> bool:
        """Whether only some of the elements stand in the article, in a comment or in a related record."""
        settings = {
            (any_named(around, "comments", "replies", "related"), any(each.tag == "article" for each in around))
            for around in map(below_body, self.elements)
        }
        return len(settings) > 1

    @cached_property
    def parts(self) -> list[Element]:
        """The elements inside that show any letters, in document order. Code is never taken apart."""
        inside = [part for element in self.elements for part in element.iterdescendants()]
        code = {
            part for element in self.elements for pre in element.iter("pre", "code") for part in pre.iterdescendants()
        }
        return [part for part in inside if self.shown.interval(part).size and part not in code]

    def matching(self, exclusion: str) -> list[Element]:
        if exclusion not in self._matches:
            found = (part for element in self.elements for part in select(exclusion, element))
            self._matches[exclusion] = [p for p in found if not isinstance(p, str) and self.shown.interval(p).size]
        return self._matches[exclusion]

    def includes(self, part: Element) -> bool | None:
        return self.passage.includes(part, self.shown) if self.passage else None


def exclusions(bodies: Sequence[Body], *, by_examples: bool = True) -> tuple[str, ...]:
    """Each source of evidence proposes XPaths. One is taken if it removes something new and nothing that is wanted."""
    bodies = [body for body in bodies if body.size]
    taken: list[str] = []
    removed: set[Element] = set()
    sources = [_left_out] * by_examples + [_by_its_name, _comments, _unseen, _link_boxes, _pointers, _notices]
    fresh = ((proposal for proposal in source(bodies) if proposal[0] not in removed) for source in sources)
    for part, candidates in chain.from_iterable(islice(proposals, _MAX_PROPOSALS) for proposals in fresh):
        for exclusion in candidates:
            found = [body.matching(exclusion) for body in bodies]
            if any(part in parts for parts in found) and _is_harmless(bodies, found):
                taken.append(exclusion)
                removed.update(inner for parts in found for outer in parts for inner in outer.iter())
                break
    return tuple(taken)


Proposals = Iterator[tuple[Element, Iterable[str]]]
"""An element that should go, and XPaths that would take it out, the best first."""


def _is_harmless(bodies: Sequence[Body], found: Sequence[Sequence[Element]]) -> bool:
    """It takes nothing that the user quoted, and does not take the bulk of a passage or of most other pages."""
    emptied = 0
    for body, parts in zip(bodies, found, strict=True):
        if any(map(body.includes, parts)):
            return False
        if body.passage:
            inner = sum(body.shown.interval(part).size for part in parts if body.includes(part) is None)
            if inner > _MOST_OF_A_BODY * body.passage.interval.size:
                return False
        else:
            emptied += sum(body.shown.interval(part).size for part in parts) > _MOST_OF_A_BODY * body.size
    taught_out = any(parts and body.passage for body, parts in zip(bodies, found, strict=True))
    return taught_out or emptied <= len(bodies) / 2


def _left_out(bodies: Sequence[Body]) -> Proposals:
    """The examples show it: it lies before the start, after the end, or in a gap of a text that was typed whole."""
    for body in bodies:
        for part in body.elements if body.passage else ():
            # One of several paragraphs, such as a link to the comments.
            if body.includes(part) is False and body.shown.interval(part).size:
                paths = chain(_by_name(part), _by_link(part), _by_kind(part, bodies))
                yield part, _of_the_template(map(_as_self, paths), body, bodies)
        for part in body.parts if body.passage else ():
            # The words of a paragraph go with it, or not at all.
            stands_alone = part.tag in BLOCKS or body.includes(next(part.iterancestors())) is not False
            if body.includes(part) is False and stands_alone:
                title = ["descendant::h1[1]"] * (part.tag == "h1")  # its id is made from its words
                yield part, _of_the_template(chain(title, _by_name(part), _by_kind(part, bodies)), body, bodies)


def _of_the_template(paths: Iterable[str], example: Body, bodies: Sequence[Body]) -> Iterator[str]:
    """A guessed end may cut off the writer's own block. Few pages have its like, and not always at an end."""
    for path in paths:
        found = [parts for body in bodies if (parts := body.matching(path))] if example.is_guess else []
        between = (select("self::*[preceding-sibling::p][following-sibling::p]", part) for part in chain(*found))
        if 2 * len(found) >= len(bodies) or not (len(found) == 1 or any(between)):
            yield path


def _by_its_name(bodies: Sequence[Body]) -> Proposals:
    """Its tag or its class says so. Pictures stay, for the types that keep them."""
    for part in (part for body in bodies for part in body.elements if body.elements[1:]):
        paths = (path for step in steps(part) if (path := _exclusion(step, True)))
        yield from ((part, [_as_self(path)]) for path in paths)
    for part in (part for body in bodies for part in body.parts):
        if part.tag in _BOILERPLATE_TAGS:
            yield part, [f".//{part.tag}"]
        elif part.tag == "figcaption":
            yield part, [".//figure[not(.//pre or .//table)]//figcaption"]
        elif part.attrib and part.tag not in (*HEADINGS, "a", "pre", "code"):
            yield from ((part, [path]) for step in steps(part) if (path := _exclusion(step, part.tag in BLOCKS)))


@lru_cache(maxsize=4096)
def _exclusion(step: PathStep, is_block: bool) -> str:
    test = step.xpath.partition("[")[2]
    is_insert = has_name(("insert",), test) and "@id=" not in test
    if is_block and (is_insert or (has_name(("comments",), test) and step.is_named)):
        return f".//{step.xpath}"
    return f".//{step.xpath}[not(.//img)]" if has_name(("caption",), test) else ""


def _comments(bodies: Sequence[Body]) -> Proposals:
    """It is the heading of the comments, or follows it."""
    for heading in (part for body in bodies for part in body.parts if part.tag in HEADINGS):
        if word := heading_of_comments(heading):
            path = f".//{heading.tag}[contains(., {literal(word)})]"
            yield heading, [f"{path} | {path}/following-sibling::*"]


def _link_boxes(bodies: Sequence[Body]) -> Proposals:
    """It is a box that, like all others of its name, is mostly links."""
    boxes = defaultdict(list)
    for body in bodies:
        for part in body.parts:
            if part.tag in BLOCKS and part.tag not in PROSE and (paths := _by_name(part, "@id=")):
                linked = sum(body.shown.interval(link).size for link in part.iter("a") if link.get("href"))
                boxes[paths[0]].append((part, linked > _LINKED * body.shown.interval(part).size))
    for name, parts in boxes.items():
        if all(is_linked for _, is_linked in parts):
            yield parts[0][0], [name]


def _pointers(bodies: Sequence[Body]) -> Proposals:
    """It is a paragraph that leads to another article: "See also:" and a link, or a bold link where those are usual."""
    for body in bodies:
        for part in body.matching(".//p[.//a]"):
            if label := re.match(rf"{words('pointer').pattern} ?[:|]", text_of(part), re.IGNORECASE):
                yield part, [f".//p[.//a][starts-with(normalize-space(), {literal(label[0])})]"]
    bold = [parts for body in bodies if (parts := body.matching(_BOLD_LINK))]
    if len(bold) >= max(2, len(bodies) / 3):
        yield bold[0][0], [_BOLD_LINK]


def _unseen(bodies: Sequence[Body]) -> Proposals:
    """It is there for screen readers only, by a style and under no telling name: "opens in a new tab"."""
    for part in (part for body in bodies for part in body.parts if "clip:" in part.get("style", "")):
        yield part, [f".//{tag_test(part)}[contains(@style, 'clip:')]"]


def _notices(bodies: Sequence[Body]) -> Proposals:
    """It says the same on most pages. Headings and labels do that in any body with a fixed outline."""
    blocks = [
        {part: body.shown.of(part) for part in body.parts if part.tag in BLOCKS and part.tag not in PROSE - {"p"}}
        for body in bodies
    ]
    pages = Counter(text for texts in blocks for text in set(texts.values()))
    distinct = len({tuple(map(body.shown.of, body.elements)) for body in bodies})
    for body, texts in zip(bodies, blocks, strict=True) if distinct == len(bodies) else ():
        common = {part: text for part, text in texts.items() if pages[text] >= max(2, len(bodies) / 2)}
        if sum(len(text) for part, text in common.items() if part.tag == "p") > _MOST_OF_A_BODY * body.size:
            continue  # one story in two versions
        for part, text in common.items():
            if len(text) >= _SHORTEST_NOTICE and not text_of(part).endswith((":", "：")):
                alone = (name for name in _by_name(part) if all(len(each.matching(name)) <= 1 for each in bodies))
                yield part, chain(alone, _by_start(part))


def _as_self(path: str) -> str:
    return f"self::{path.removeprefix('.//')}"


def _by_name(part: Element, avoid: str = "@href") -> list[str]:
    """Ids come last: in a body they mostly belong to one page."""
    named = [f".//{step.xpath}" for step in steps(part) if "[" in step.xpath and avoid not in step.xpath]
    return sorted(named, key=lambda path: "@id=" in path)


def _by_link(part: Element) -> list[str]:
    anchors = (link.get("href", "") for link in part.iterchildren("a"))
    return [f".//{tag_test(part)}[a/@href={literal(anchor)}]" for anchor in anchors if anchor.startswith("#")]


def _by_start(part: Element, length: int = _NOTICE_START) -> list[str]:
    start = str(select("normalize-space()", part)[0])[:length]
    return [f".//{tag_test(part)}[starts-with(normalize-space(), {literal(start)})]"]


def _by_place(part: Element, bodies: Sequence[Body]) -> Iterator[str]:
    """Where all have its like beside their paragraphs, and most have as many: a title, a bold name, a date."""
    alike = [body.matching(f"./{tag_test(part)}") for body in bodies]
    for own in (own for own in alike if part in own and all(alike)):
        if sum(len(each) == len(own) for each in alike) > max(1, len(bodies) / 2):
            yield f"./{tag_test(part)}[{own.index(part) + 1}]"


def _by_kind(part: Element, bodies: Sequence[Body]) -> Iterator[str]:
    """For an element with no name: its tag if prose has no use for it, its place, or its text if another repeats it."""
    if part.tag in ("h1", "header", "footer", "time") or part.tag in _BOILERPLATE_TAGS:
        yield f".//{part.tag}"
    if part.tag in HEADINGS or part.tag not in BLOCKS:
        yield from _by_place(part, bodies)
    text = next(filter(None, (body.shown.of(part) for body in bodies)))[: _NOTICE_START // 2]
    if sum(text in body.shown.text for body in bodies) >= min(2, len(bodies)):
        # Further on, a notice may name its own page.
        starts = [*_by_start(part), *_by_start(part, _NOTICE_START // 2)]
        yield from sorted(starts, key=lambda path: -sum(bool(body.matching(path)) for body in bodies))
