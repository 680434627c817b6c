"""A rule for a long text, taught whole or as "its start … its end": a choice of elements, less their boilerplate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from math import inf
from statistics import fmean
from typing import NamedTuple

from webharvest.document.page import Element
from webharvest.document.roles import below_body, is_boilerplate, is_named
from webharvest.document.text import BLOCKS, HEADINGS, RUNNING_TEXT
from webharvest.document.vocabulary import names
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.examples.passages import ELLIPSIS, Interval, Letters, Passage, Quotation, find_passage, letters
from webharvest.learning.fields.anchors import before_next_post
from webharvest.learning.fields.boilerplate import PROSE, Body, exclusions
from webharvest.learning.fields.paths import Path, paths_to
from webharvest.learning.groups import spread
from webharvest.learning.markup.steps import steps
from webharvest.learning.markup.structured import declared, linked_data_path
from webharvest.rows import Column
from webharvest.rules.apply import outermost, read_field
from webharvest.rules.rule import Concept, FieldRule
from webharvest.rules.xpath import select

_LONG = 300
_SENTENCE = 60
_PAGERS = "descendant-or-self::*[a or li/a][is-pager()]"
_NOTICE = "self::p[@class][not(../form or following-sibling::p)]"
_LISTS = " or ".join(f"self::{tag}" for tag in RUNNING_TEXT if tag != "p")
_SUBHEADING = "(self::h2 or self::h3) and following-sibling::*[1][self::p]"
_PARAGRAPH_OR_LIST = (
    f"*[self::p or ({_LISTS} or {_SUBHEADING}) and not(@class or @id)"
    " and preceding-sibling::*[not(self::figure)][1][self::p]]"
)
_WRITTEN = (
    f"self::*[{' or '.join(f'self::{tag}' for tag in HEADINGS[1:])}"
    " or (self::ul or self::ol or self::dl or descendant-or-self::table) and not(.//a) or descendant-or-self::pre]"
)
_SEPARATOR_LINE = re.compile(r"\A[,|·•–—:() -]+\n|\n[,|·•–—:() -]+\Z")
"""What is left of a byline when its name and date are taken out."""
_MAX_PASSAGES = 4
_MAX_UNLABELLED = 16
_LEVELS = 4  # of containers tried, from the closest outward
_SHORTLIST = 6
_MOST = 0.75  # of a text
_SNUG = 0.95
_LONGEST_MARK = 40


class _Sample(NamedTuple):
    region: Region
    shown: Letters
    passage: Passage | None = None
    is_guess: bool = False


@dataclass(frozen=True)
class _BodyPath:
    """A path, and what it selects: in the examples first, then in the other regions."""

    path: Path
    bodies: Sequence[Body]

    @cached_property
    def snugness(self) -> float:
        """The share of what it selects in the examples that lies within their passages."""
        return fmean(_share_within(body, body.passage.interval) for body in self.bodies if body.passage)

    @cached_property
    def sizes(self) -> list[int]:
        """How much of each region's body it finds. With another record's text in it, that is none."""

        def is_mixed(body: Body) -> bool:
            has_label_twice = self.path.label is not None and len({each.getparent() for each in body.elements}) > 1
            return has_label_twice or body.is_mixed

        return [0 if not body.passage and is_mixed(body) else body.size for body in self.bodies]


def is_body(annotations: Sequence[Annotation]) -> bool:
    """An example is abridged, or is a page's long text. A snippet's own ellipsis does not make it a body."""
    return any(_is_long(each) or _is_abridged(each.text, each.record) for each in annotations)


def _is_long(annotation: Annotation) -> bool:
    """One description may be a line, and the next several paragraphs. Structured data has either in one place."""
    if not annotation.record.is_page or len(annotation.text) <= _SENTENCE:
        return False
    return len(annotation.text) > _LONG or (_is_called_so(annotation) and not _from_data([annotation]))


def _is_called_so(annotation: Annotation) -> bool:
    is_named = names("body").search(annotation.field) or Column(annotation.field).is_body
    is_placed_guess = annotation.places and annotation.confidence < 1  # a label may have given it that name
    return bool(is_named and annotation.text and annotation.record.is_page and not is_placed_guess)


def in_full(rule: FieldRule, annotations: Sequence[Annotation], unlabelled: Sequence[Region]) -> FieldRule:
    """A short example is all that a summary or a first paragraph says. On other pages, that is where a body starts."""
    if not _is_called_so(annotations[0]) or not (body := learn_body(annotations, unlabelled)):
        return rule
    texts = ([letters(_read(each, region)) for each in (rule, body)] for region in spread(unlabelled, _MAX_UNLABELLED))
    starts = [whole.startswith(part[:_SENTENCE]) and len(part) < len(whole) for part, whole in texts if part != whole]
    return body if 2 * sum(starts) > len(starts) else rule


def is_quoted(annotation: Annotation) -> bool:
    """Whether a body's text is on its page, or in the page's structured data."""
    return bool(_taught(annotation).passage or _from_data([annotation]))


def learn_body(annotations: Sequence[Annotation], unlabelled: Sequence[Region] = ()) -> FieldRule | None:
    """None if no annotation's text is on its page."""
    name, located = annotations[0].field, (_taught(annotation) for annotation in annotations if annotation.text)
    taught = list(islice((sample for sample in located if sample.passage), _MAX_PASSAGES))
    if not taught:
        return _from_data(annotations)
    quoted = {sample.region for sample in taught}
    unlabelled = [*unlabelled, *(each.record for each in annotations if each.values and each.record not in quoted)]
    others = unlabelled[:: len(unlabelled) // _MAX_UNLABELLED + 1]
    samples = taught + [_Sample(region, Letters(region.elements)) for region in others]
    fit = partial(_fit, taught=taught, empty=[each.record for each in annotations if not each.values])
    choices = _choices(samples)
    sure = {annotation.record for annotation in annotations if annotation.confidence == 1}
    if slips := [region for region in _outliers(samples, choices) if region not in sure]:
        return learn_body([each for each in annotations if each.record not in slips], [*unlabelled, *slips])
    choices = _holding_most(choices)
    choices = list(filter(_selects_chunks, choices)) or choices
    promises = {choice.path: _promise(choice, choices) for choice in choices}
    best, best_score = None, -inf
    for choice in sorted(choices, key=lambda choice: -promises[choice.path])[:_SHORTLIST]:
        for rule in _rules(name, choice, samples) if promises[choice.path] + 1 > best_score else ():  # 1: a perfect fit
            if (score := promises[choice.path] + fit(rule)) > best_score:
                best, best_score = rule, score
    if best and (nodes := _selection(best.path, taught[0].region)):
        best = max(before_next_post(best, nodes[0], others), best, key=fit)
        # Paragraphs beside a form stand in the page's column, where a notice may take the form's place.
        if all(select("self::*[not(@class)]/../form", node) for node in nodes) and nodes[0].tag == "p":
            best = replace(best, exclude=(*best.exclude, _NOTICE))
    # Any article may come to have several pages.
    return replace(best, exclude=(*best.exclude, _PAGERS)) if best and taught[0].region.is_page else best


def quotes(typed: str, text: str) -> bool:
    """Whether a text is what the user quoted, give or take a few words at its ends."""
    found = letters(text)
    intervals = (quotation.within(found) for quotation in Quotation.readings(typed))
    return any(interval and interval.size >= 0.8 * len(found) for interval in intervals)


def _is_abridged(typed: str, region: Region) -> bool:
    return bool(ELLIPSIS.search(typed)) and letters(typed) not in letters(region.contents.shown.text)


def _taught(annotation: Annotation) -> _Sample:
    shown = Letters(annotation.record.elements)
    passage = find_passage(annotation.text, shown)
    is_abridged = passage is not None and not passage.quotation.whole
    return _Sample(annotation.record, shown, passage, is_abridged and annotation.confidence < 1)


def _choices(samples: Sequence[_Sample]) -> list[_BodyPath]:
    """The cheapest path to each distinct selection."""
    paths = sorted((path for sample in samples for path in _paths(sample)), key=lambda path: path.cost)
    choices: dict[tuple[tuple[Element, ...], ...], _BodyPath] = {}
    for xpath, path in {path.xpath: path for path in reversed(paths)}.items():
        selections = tuple(_selection(xpath, sample.region) for sample in samples)
        if selections not in choices or path.cost <= choices[selections].path.cost:
            pairs = zip(selections, samples, strict=True)
            bodies = [Body(each, sample.shown, sample.passage, sample.is_guess) for each, sample in pairs]
            choices[selections] = _BodyPath(path, bodies)
    return list(choices.values())


def _holding_most(choices: Sequence[_BodyPath]) -> list[_BodyPath]:
    held = {choice.path: sum(map(_holds_passage, choice.bodies)) for choice in choices}
    return [choice for choice in choices if held[choice.path] == max(*held.values(), 1)]


def _selects_chunks(choice: _BodyPath) -> bool:
    """Where a guessed passage runs over several boxes that are named for the body, what lies between is none of it."""
    taught = [body for body in choice.bodies if body.passage]
    if choice.snugness < _SNUG or not any(body.elements[1:] for body in taught):
        return False

    def is_chunked(body: Body) -> bool:
        boxes = {box for each in body.elements for box in below_body(each, 1) if is_named(box, "body")}
        is_all = len(boxes) >= len(body.elements) and not _skips_a_block(body)
        return body.is_guess and is_all and not _are_paragraphs(body.elements)

    return all(map(is_chunked, taught))


def _outliers(samples: Sequence[_Sample], choices: Sequence[_BodyPath]) -> list[Region]:
    """Those whose passage is not what the fullest path selects, of the paths that fit most passages."""

    def fits(body: Body) -> bool:
        return body.passage is not None and _holds_passage(body) and body.passage.interval.size >= _MOST * body.size

    taught = sum(sample.passage is not None for sample in samples)
    snug = [choice for choice in choices if 2 * sum(map(fits, choice.bodies)) > taught]
    if (fullest := max(snug, key=lambda choice: sum(choice.sizes), default=None)) is None:
        return []
    return [each.region for each, body in zip(samples, fullest.bodies, strict=True) if each.passage and not fits(body)]


def _paths(sample: _Sample) -> Iterator[Path]:
    """To the containers of the passage, and to the like of those that hold its start: a body may come in chunks."""
    if sample.passage is None:
        return
    interval = sample.passage.interval
    whole = sample.shown.around(interval)
    chunks = [
        element for element in sample.shown.around(Interval(interval.start, interval.start + 1)) if element not in whole
    ]
    wider = [element for element in whole[1:_LEVELS] if element.tag not in ("body", "html")]
    for element in [*whole[:1], *wider, *chunks[-_LEVELS * 2 :]]:
        for path in paths_to(element, sample.region, many=True)[:10]:
            if path.xpath.endswith("/p") and not path.xpath.endswith("//p"):
                # Paragraphs that have no container of their own may have a list among them on the next page.
                yield replace(path, xpath=path.xpath.removesuffix("p") + _PARAGRAPH_OR_LIST)
            yield path
        if element in whole:
            yield from paths_to(element, sample.region)[:10]
            yield from _as_first(element, sample.region)
            yield from _by_its_paragraphs(element, sample.region)


def _as_first(element: Element, region: Region) -> Iterator[Path]:
    """A thread's text is built like its replies, which may have nothing but their order to tell them from it."""
    for step in (step for step in steps(element)[:2] if step.is_named):
        alike = region.select(f"descendant::{step.xpath}")
        if alike[:1] == [element] and not all(map(is_boilerplate, alike[1:])):
            yield Path(f"descendant::{step.xpath}[1]", (*step.traits, "first"), named=True)


def _by_its_paragraphs(element: Element, region: Region) -> Iterator[Path]:
    """A box with no name changes its position where a subtitle comes before it."""
    paths = paths_to(element, region)[:10] if element.find("p") is not None and not steps(element)[0].is_named else []
    return (path.then("[p]") for path in paths if path.xpath.endswith(f"/{element.tag}"))


def _selection(xpath: str, region: Region) -> tuple[Element, ...]:
    return tuple(node for node in outermost(region.select(xpath)) if not isinstance(node, str))


def _holds_passage(body: Body) -> bool:
    if body.passage is None:
        return False
    start, end = body.passage.interval
    intervals = [body.shown.interval(element) for element in body.elements]
    return all(any(own.start <= at < own.end for own in intervals) for at in (start, end - 1))


def _promise(choice: _BodyPath, choices: Sequence[_BodyPath]) -> float:
    """What a path shows before any boilerplate is taken out. With `_fit`, this is where all evidence is weighed."""
    rivals = [rival for rival in choices if rival.snugness >= choice.snugness - 0.001]
    fullest = [max(sizes) for sizes in zip(*(rival.sizes for rival in rivals), strict=True)]
    # Where a path that is as snug on the examples finds far more, this one misses a chunk or the whole page.
    sized = zip(choice.bodies, choice.sizes, fullest, strict=True)
    complete = fmean(size >= _MOST * most and not _skips_a_block(body) for body, size, most in sized)
    # A path that selects mostly other text in the examples finds some on any page.
    filled = fmean(bool(body.size) for body in choice.bodies) * min(1, 2 * choice.snugness)
    # Choosing the paragraphs one by one would lose the lists and the code that the next article may have.
    narrow = any(_are_paragraphs(body.elements) for body in choice.bodies if body.elements)
    # A box in which a form follows the text is the page's column, and will have the page's notices too.
    wide = all(_has_a_form_after(body) for body in choice.bodies if body.passage)
    sturdiness = 2 * choice.path.named - choice.path.cost + choice.path.xpath.endswith(_PARAGRAPH_OR_LIST) / 10
    return 0.3 * complete + 0.3 * filled + 0.15 * choice.snugness - 0.03 * (narrow or wide) + 0.001 * sturdiness


def _share_within(body: Body, passage: Interval) -> float:
    own = map(body.shown.interval, body.elements)
    return sum(max(0, min(end, passage.end) - max(start, passage.start)) for start, end in own) / max(1, body.size)


def _skips_a_block(body: Body) -> bool:
    """A subheading, list, table or listing just before a later paragraph, or before the section that this opens."""
    starts = (each if each.getprevious() is not None else each.getparent() for each in body.elements[1:])
    before = (start.getprevious() for start in starts if start is not None)
    blocks = (each for each in before if each is not None and select(_WRITTEN, each))
    return any(each not in body.elements and body.includes(each) is not False for each in blocks)


def _has_a_form_after(body: Body) -> bool:
    forms = (form for element in body.elements for form in element.iter("form"))
    return any(body.includes(form) is False for form in forms)


def _are_paragraphs(elements: Sequence[Element]) -> bool:
    if len(elements) > 1 and all(next(element.iterdescendants(*BLOCKS), None) is None for element in elements):
        return True
    return all(element.tag in PROSE for element in elements)


def _fit(rule: FieldRule, taught: Sequence[_Sample], empty: Sequence[Region]) -> float:
    """How closely the finished rule gives the examples back."""
    scores = [float(not _read(rule, region)) for region in empty]
    for region, _, passage, _ in taught:
        found = letters(text := _read(rule, region))
        interval = passage.quotation.within(found) if passage else None
        wanted = min(len(passage.quotation.whole) or interval.size, interval.size) if passage and interval else 0
        share = wanted / max(len(found), len(passage.quotation.whole)) if passage and wanted else 0
        scores.append(share * (0.9 if _SEPARATOR_LINE.search(text) else 1))
    return fmean(scores) - 0.0005 * (len(rule.exclude) + (not rule.concept.takes_all))


def _rules(name: str, choice: _BodyPath, samples: Sequence[_Sample]) -> Iterator[FieldRule]:
    """What lies beyond a passage's ends can go by exclusions, or by a lead and a follow."""
    rule = FieldRule(Concept(name), choice.path.xpath, join=True, exclude=exclusions(choice.bodies))
    yield rule
    if choice.snugness < 1:
        yield _with_bounds(rule, samples)
        yield _with_bounds(replace(rule, exclude=exclusions(choice.bodies, by_examples=False)), samples)


def _with_bounds(rule: FieldRule, samples: Sequence[_Sample]) -> FieldRule:
    """Cut at the heading or label just before the passages, and just after them: "Description", "Tags:"."""
    texts = [_read(rule, sample.region) for sample in samples]
    margins = [_margins(text, sample.passage) for text, sample in zip(texts, samples, strict=True) if sample.passage]
    others = [text for text, sample in zip(texts, samples, strict=True) if text and not sample.passage]
    leads = {_mark(before.rstrip().rpartition("\n")[2]) for before, _ in margins}
    follows = {_mark(after.lstrip().partition("\n")[0]) for _, after in margins if after.strip()}

    def shared(marks: set[str]) -> str:
        mark = marks.pop() if len(marks) == 1 else ""
        return mark if 2 * sum(bool(re.search(mark, text)) for text in others) >= len(others) else ""

    follow = shared(follows)
    return replace(rule, concept=replace(rule.concept, lead=shared(leads), follow=follow and f"(?:{follow}|$)"))


def _margins(text: str, passage: Passage) -> tuple[str, str]:
    """The text before and after a passage, without the punctuation that belongs to it."""
    opening, closing = (
        r"[\W_]*+".join(map(re.escape, part)) for part in (passage.quotation.opening, passage.quotation.closing)
    )
    start = re.search(opening, text, re.IGNORECASE)
    ends = list(re.finditer(rf"{closing}[^\w\s]*", text, re.IGNORECASE))
    return text[: start.start()].rstrip("\"“‘'(«„") if start else "", text[ends[-1].end() :] if ends else ""


def _mark(line: str) -> str:
    """An expression for the label that opens a line, or for all of a short line. Counts in it may change."""
    label = re.match(rf"[^:：]{{1,{_LONGEST_MARK}}}[:：]", line)
    if not label and not 0 < len(line) <= _LONGEST_MARK:
        return ""
    words = re.sub(r"\d+", r"\\d++", re.escape(label[0] if label else line).replace("\\ ", " "))
    return f"(?m:^{words}{'' if label else '$'})"


def _from_data(annotations: Sequence[Annotation]) -> FieldRule | None:
    """A text that the page does not show may be in its structured data."""
    for annotation in annotations:
        for item in declared(annotation.record.page) if annotation.record.is_page and annotation.text else ():
            if not quotes(annotation.text, item.text):
                continue
            path = linked_data_path(item.node, item.leaf) if item.leaf else f".//{steps(item.node)[0].xpath}"
            rule = FieldRule(Concept(annotation.field), path, item.source + (item.leaf.queries[0] if item.leaf else ""))
            if quotes(annotation.text, _read(rule, annotation.record)):
                return rule
    return None


def _read(rule: FieldRule, region: Region) -> str:
    return str(read_field(rule, region.element, region.page) or "")
