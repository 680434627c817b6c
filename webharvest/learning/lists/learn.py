"""Rules for a list, from examples of its records: first the records' place, then the fields inside them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape

from webharvest.document.page import Page
from webharvest.document.text import parse_fragment
from webharvest.learning.examples.diagnosis import ExampleNotFound, not_found
from webharvest.learning.examples.lessons import Lesson, Region
from webharvest.learning.fields.learn import LearnedField, learn_fields
from webharvest.learning.lists.layouts import Layout, Member, layouts_of
from webharvest.learning.lists.leads import lead_rules
from webharvest.learning.lists.listings import ExamplePage, is_bare
from webharvest.learning.lists.parts import hop_to, hop_to_text, run_from
from webharvest.learning.lists.subjects import teaches_list
from webharvest.learning.markup.selection import elements
from webharvest.learning.teaching import Example
from webharvest.rules.apply import read_field
from webharvest.rules.rule import FieldRule, Rule
from webharvest.rules.xpath import select

__all__ = ["learn_list", "teaches_list"]

_MAX_STORED_EXAMPLES = 24
_MAX_UNLABELLED = 48


def learn_list(
    table: str,
    examples: Sequence[Example],
    pages: Mapping[str, Page],
    unlabelled: Sequence[Page],
    *,
    tolerant: bool = False,
) -> tuple[list[Rule], tuple[str, ...]]:
    """A rule for each layout of the records, and warnings.

    `tolerant` is for examples taken from stored rows, some of which may have changed or left their page.
    """
    if tolerant:
        examples = examples[:: 1 + (len(examples) - 1) // _MAX_STORED_EXAMPLES]
    sources = {example.page: ExamplePage(pages[example.page]) for example in examples}
    layouts, lost = layouts_of(examples, sources, unlabelled, tolerant=tolerant)
    if lost and not (tolerant and layouts):
        source = sources[lost[0].page]
        raise not_found(*source.values(lost[0])[0], source.region)
    rules, warnings = [], []
    for layout in layouts:
        try:
            learned = _fields(layout, tolerant)
        except ExampleNotFound as error:
            raise _outside_record(error, layout) or error from None
        fields = tuple(field.rule for field in learned)
        rules.append(Rule(table, fields, _widest(layout, fields)))
        warnings += [warning for field in learned for warning in field.warnings]
    # Where two rules find a record in one element the first has it, and a pinned item may have the others' class.
    return [*lead_rules(rules, layouts), *rules], tuple(warnings)


def _outside_record(error: ExampleNotFound, layout: Layout) -> ExampleNotFound | None:
    """A truer message, if the value is on the page after all."""
    for listing in (member.listing for member in layout.members if member.example.page == error.page):
        values = [value for name, value in listing.source.values(listing.example) if name == error.field]
        if values and error.field not in dict(listing.found) and all(map(listing.source.spots, values)):
            return ExampleNotFound(
                f"The example's {error.field}, {str(values[0])!r}, is on {error.page}, but not inside the record that"
                f" has its {listing.title}. Copy all of an example's values from one record.",
                error.page,
                error.field,
            )
    return None


def _widest(layout: Layout, fields: Sequence[FieldRule]) -> str:
    """The path without the conditions that shut out only what has no value: they could cost a later page a record."""
    selection = layout.selection
    pages = dict.fromkeys(region.page for region in layout.regions)
    records = {region.element for region in layout.regions}
    for condition in reversed(selection.conditions):
        wider = selection._replace(conditions=tuple(kept for kept in selection.conditions if kept != condition))
        let_in = ((match, page) for page in pages for match in elements(wider.path, page.root) if match not in records)
        if not any(read_field(field, match, page) for match, page in let_in for field in fields):
            selection = wider
    return selection.path


def _fields(layout: Layout, tolerant: bool) -> list[LearnedField]:
    """Each field is learned inside the part of the record that holds it."""
    names = list(dict.fromkeys(name for member in layout.members for name in member.example.fields))
    by_hop = defaultdict(list)
    for name in names:
        by_hop[_hop(name, layout)].append(name)
    taught = {member.region.element for member in layout.members}
    others = _varied([region for region in layout.regions if region.element not in taught])
    learned: dict[str, LearnedField] = {}
    for hop, group in by_hop.items():
        lessons = {name: _lessons(name, hop, layout.members) for name in group}
        parts = [part for region in others for part in _parts(hop, region)]
        learned |= {
            field.rule.name: _from_head(hop, field) for field in learn_fields(lessons, parts, tolerant=tolerant)
        }
    return [learned[name] for name in names]


def _varied(records: Sequence[Region]) -> list[Region]:
    """An even sample, and one of each rarer build: the one record with a range of prices may decide a rule."""
    even = records[:: 1 + len(records) // _MAX_UNLABELLED]
    builds = {tuple(inner.tag for inner in record.element.iter()): record for record in (*records, *even)}
    return list(dict.fromkeys([*even, *builds.values()]))[: len(even) + _MAX_UNLABELLED // 2]


def _hop(name: str, layout: Layout) -> str:
    heads = [region.element for region in layout.regions]
    for listing in (member.listing for member in layout.members):
        for field, spot in listing.found:
            if field == name and spot.text_node is not None and is_bare(spot, listing.head):
                return hop_to_text(spot.text_node, listing.parts, heads)
    held = [(member, parts) for member in layout.members if (parts := member.parts_with(name))]
    if not held or held[0][1][0] is held[0][0].region.element:
        return ""
    member, parts = held[0]
    hop = hop_to([parts[0] for _, parts in held], member.listing.parts.index(parts[0]), heads)
    return run_from(hop) if any(len(parts) > 1 for _, parts in held) else hop


def _lessons(name: str, hop: str, members: Sequence[Member]) -> list[Lesson]:
    lessons = []
    for member in members:
        if name in member.example.fields:
            whole = Lesson(member.region, member.example.fields[name], member.example.placements.get(name))
            parts = _parts(hop, member.region)
            if len(parts) > 1 and len(parts) == len(whole.values):
                lessons += [Lesson(part, [value]) for part, value in zip(parts, whole.values, strict=True)]
            else:
                lessons += [Lesson(part, whole.value, whole.placement) for part in parts[:1]]
    return lessons


def _parts(hop: str, region: Region) -> list[Region]:
    """A bare text is given an element to itself, so that it is learned as any other."""
    if not hop:
        return [region]
    parts = select(hop, region.element)
    return [Region(region.page, parse_fragment(escape(part)) if isinstance(part, str) else part) for part in parts]


def _from_head(hop: str, field: LearnedField) -> LearnedField:
    if not hop:
        return field
    path = field.rule.path
    return replace(field, rule=replace(field.rule, path=hop + path[1:] if path.startswith(".") else f"{hop}/{path}"))
