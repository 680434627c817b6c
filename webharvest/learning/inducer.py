"""The one inducer: from annotations, whoever made them, to the rule that reads their like on every page."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from webharvest.document.grid import columns_of, has_spans
from webharvest.document.page import Element, Page
from webharvest.document.text import parse_fragment
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.examples.locate import places_of
from webharvest.learning.fields.learn import learn_fields
from webharvest.learning.groups import spread
from webharvest.learning.lists.listings import is_bare
from webharvest.learning.lists.paragraphs import read_on
from webharvest.learning.lists.parts import hop_down, hop_in_column, hop_to, hop_to_text, hop_up
from webharvest.learning.markup.regions import within
from webharvest.learning.markup.selection import Selection, elements, selection_of
from webharvest.learning.markup.strays import advert_marks, promotion_marks, total_marks
from webharvest.rules.apply import read_field
from webharvest.rules.rule import TELLING_FIELDS, FieldRule, Rule
from webharvest.rules.xpath import select

_MAX_PAGES = 24
_MAX_RECORDS = 48
_FEW_PAGES = 3
_MOST_PAGES = 0.7


def induce(
    table: str, annotations: Sequence[Annotation], pages: Sequence[Page], peers: Sequence[Element] = ()
) -> Rule | None:
    """The rule for one layout of a table's records, or None if it would read no field.

    The annotated records are all whole pages, or all entries of one list. `pages` are the template's samples, with
    annotations or without. On a page with annotations, a list's other records must be named among `peers`, by their
    first elements: the rule is made to pass over whatever else stands there.

    The fields come in the order of their first annotations. One that no rule reads regularly is left out.
    """
    if not annotations:
        return None
    pages = sorted({*pages, *(annotation.record.page for annotation in annotations)}, key=lambda page: page.name)
    by_field = defaultdict(list)
    for annotation in annotations:
        by_field[annotation.field].append(annotation)
    if annotations[0].record.is_page:
        fields = _page_fields(by_field, pages)
        return Rule(table, tuple(fields)) if fields else None
    annotated = list(dict.fromkeys(annotation.record.element for annotation in annotations))
    certain = [annotation.record.element for annotation in annotations if annotation.confidence == 1]
    selection = _selection(list(dict.fromkeys([*peers, *annotated])), certain, pages)
    records = [Region(page, match) for page in pages for match in elements(selection.path, page.root)]
    fields = _list_fields(by_field, records)
    return Rule(table, tuple(fields), _widest(selection, records, fields)) if fields else None


def _page_fields(by_field: dict[str, list[Annotation]], pages: Sequence[Page]) -> list[FieldRule]:
    """Pages of other kinds may share the template. They would favour any rule that finds something on them too."""
    sample = spread(pages, _MAX_PAGES)
    fields = learn_fields(by_field, list(map(Region.of, sample)))
    is_taught = all(annotations[0].confidence == 1 for annotations in by_field.values())
    if not is_taught or len(fields) < TELLING_FIELDS:
        return fields
    records = [page for page in sample if 2 * sum(bool(read_field(f, page.root, page)) for f in fields) > len(fields)]
    is_mixed = _FEW_PAGES <= len(records) < _MOST_PAGES * len(sample)
    return learn_fields(by_field, list(map(Region.of, records))) if is_mixed else fields


def _selection(records: Sequence[Element], certain: Sequence[Element], pages: Sequence[Page]) -> Selection:
    selection = selection_of(records, pages)
    # The path may reach templates whose containers differ, and adverts that only they show.
    matches = [match for page in pages for match in elements(selection.path, page.root)]
    marks = [*advert_marks(matches, certain), *total_marks(matches, certain)]
    # These come first, so that they replace a condition on a card's build, which a later record might have too.
    exact = promotion_marks([match for page in pages for match in elements(selection.place, page.root)], certain)
    conditions = (*(f"not({mark})" for mark in exact), *selection.conditions, *(f"not({mark})" for mark in marks))
    return selection._replace(conditions=conditions)


def _widest(selection: Selection, records: Sequence[Region], fields: Sequence[FieldRule]) -> str:
    """The path without the conditions that shut out only what has no value: they could cost a later page a record."""
    pages = dict.fromkeys(record.page for record in records)
    known = {record.element for record in records}
    for condition in reversed(selection.conditions):
        wider = selection._replace(conditions=tuple(kept for kept in selection.conditions if kept != condition))
        let_in = ((match, page) for page in pages for match in elements(wider.path, page.root) if match not in known)
        if not any(read_field(field, match, page) for match, page in let_in for field in fields):
            selection = wider
    return selection.path


def _list_fields(by_field: dict[str, list[Annotation]], records: Sequence[Region]) -> list[FieldRule]:
    """A record may cover several siblings. Each field is learned inside the sibling, cell or heading that holds it."""
    heads, sample = [record.element for record in records], spread(records, _MAX_RECORDS)
    by_hop: dict[str, dict[str, list[Annotation]]] = defaultdict(dict)
    for name, annotations in by_field.items():
        hop = hop_down(annotations) if annotations[0].record.downward else _hop(annotations, heads)
        by_hop[hop][name] = [part for annotation in annotations for part in _in_parts(hop, annotation)]
    learned = {
        field.name: _from_head(hop, field)
        for hop, fields in by_hop.items()
        for field in learn_fields(fields, list(dict.fromkeys(part for each in sample for part in _parts(hop, each))))
    }
    fields = [learned[name] for name in by_field if name in learned]
    return [
        read_on(field, [each for each in fields if each is not field], by_field[field.name], heads) for field in fields
    ]


def _hop(annotations: Sequence[Annotation], heads: Sequence[Element]) -> str:
    """The XPath from a record's first element to the block with the field; empty if that is the first itself."""
    held: list[tuple[Region, list[Element]]] = []
    is_grid = any(has_spans(head) for head in heads if head.tag == "tr")
    for annotation in annotations[:_MAX_RECORDS]:
        record = annotation.record
        if annotation.places and (hop := hop_in_column(annotation.places[0], record.element, heads)):
            return hop
        locations = places_of(annotation)[:1] if record.span > 1 or is_grid else annotation.places[:1]
        for location in locations:
            cells = columns_of(record.element).items() if is_grid else ()
            if column := next((column for column, cell in cells if within(location.node, cell)), None):
                return f"cell({column})"
            if location.text_node is not None and is_bare(location, record.element):
                return hop_to_text(location.text_node, record.elements, heads)
            if not any(within(location.node, part) or within(part, location.node) for part in record.elements):
                return hop_up(location, record.element, heads)
        if locations and record.span > 1:
            second = places_of(replace(annotation, values=annotation.values[1:2], places=()))
            locations += tuple(sorted(second, key=lambda location: not location.whole)[:1])
            if parts := [
                part for part in record.elements if any(within(location.node, part) for location in locations)
            ]:
                held.append((record, parts))
    if not held or held[0][1][0] is held[0][0].element:
        return ""
    record, parts = held[0]
    hop = hop_to([parts[0] for _, parts in held], record.elements.index(parts[0]), heads)
    return f"run({hop})" if any(len(parts) > 1 for _, parts in held) else hop


def _in_parts(hop: str, annotation: Annotation) -> list[Annotation]:
    parts = _parts(hop, annotation.record)
    if len(parts) > 1 and len(parts) == len(annotation.values):
        pairs = zip(parts, annotation.values, strict=True)
        return [replace(annotation, record=part, values=(value,), places=()) for part, value in pairs]
    return [
        replace(annotation, record=part, places=tuple(s for s in annotation.places if within(s.node, part.element)))
        for part in parts[:1]
    ]


def _parts(hop: str, record: Region) -> list[Region]:
    """A bare text is given an element to itself, so that it is learned as any other."""
    if not hop:
        return [record if record.span == 1 else Region(record.page, record.element)]
    parts = select(hop, record.element)
    return [Region(record.page, parse_fragment(escape(part)) if isinstance(part, str) else part) for part in parts]


def _from_head(hop: str, field: FieldRule) -> FieldRule:
    path = hop + field.path[1:] if field.path.startswith(".") else f"{hop}/{field.path}"
    runners_up = tuple(_from_head(hop, each) for each in field.runners_up)
    return replace(field, path=path, runners_up=runners_up) if hop else field
