"""Examples for a repair: the values that are known to stand on pages that have changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from webharvest.document.text import text_of
from webharvest.drift.changes import FieldChange
from webharvest.drift.comparison import Comparison, Pair
from webharvest.drift.extraction import Extract, RecordKind
from webharvest.drift.observations import as_taught, is_long
from webharvest.drift.places import Place
from webharvest.learning.examples.passages import letters
from webharvest.learning.teaching import Example, Placement, Typed
from webharvest.rows import FieldType, child_table
from webharvest.urls import is_web

_EXAMPLES = 8
_RECORDS_A_PAGE = 4


def examples_of(pages: Sequence[Comparison], kind: RecordKind) -> list[Example]:
    """Those records are taken first that show the fields with the fewest examples so far."""
    found = {each: _by_parent(each, kind) for each in pages}
    changes: defaultdict[tuple[RecordKind, str], list[FieldChange]] = defaultdict(list)
    for pair in (pair for by_parent in found.values() for pairs in by_parent.values() for pair in pairs):
        for name, change in pair.changes.items():
            changes[pair.before.kind, name] += [change] if change.expected else []
    placements: defaultdict[RecordKind, dict[str, Placement]] = defaultdict(dict)
    for (its_kind, name), known in changes.items():
        placements[its_kind][name] = _placement(known) if known else Placement()

    inserts = Counter(place for known in changes.values() for change in known for place in change.inserts)
    lone = {place for place, count in inserts.items() if count == 1}  # which the text's writer has added

    def example(page: Comparison, pair: Pair) -> Example:
        children = defaultdict(list)
        for child in found[page].get(pair.before, ()):
            if any((taught := example(page, child)).fields.values()):
                children[child.before.kind.path[-1]].append(taught)
        where, nested = placements[pair.before.kind], {name: tuple(some) for name, some in children.items()}
        return Example(page.page.name, table_of(pair.before.kind), _taught(pair, where, lone), where, nested)

    rest = [example(page, pair) for page in pages for pair in found[page].get(None, ())]
    rest, chosen, served = list(filter(_teaches, rest)), list[Example](), Counter[str]()
    while rest and len(chosen) < _EXAMPLES:
        worth = [sum(4.0 ** -served[name] for name in set(_names(each))) for each in rest]
        chosen.append(rest.pop(worth.index(max(worth))))
        served.update(set(_names(chosen[-1])))
    return chosen


def with_shifted(pages: Sequence[Comparison]) -> list[Comparison]:
    """New entries push a list's old ones on to other pages, which are then held against those that had them."""
    texts = {each: letters(text_of(each.page.root)) for each in pages}
    found = list(pages)
    for source in pages[:_EXAMPLES]:
        said = (map(str, record.row.values()) for record in source.before.records if record.kind.is_list)
        marks = [letters(max((text for text in row if not is_web(text)), key=len, default="")) for row in said]
        target = max(pages, key=lambda each: (sum(mark in texts[each] for mark in marks), each is source))
        if target is not source:
            found.append(Comparison(target.rules, source.before, target.page, target.now))
    return found


def without(field: str, examples: Sequence[Example]) -> tuple[Example, ...]:
    """The examples less a field of that name, at any depth."""
    fewer = (
        replace(
            each,
            fields={name: value for name, value in each.fields.items() if name != field},
            children={name: without(field, children) for name, children in each.children.items()},
        )
        for each in examples
    )
    return tuple(filter(_teaches, fewer))


def table_of(kind: RecordKind) -> str:
    return reduce(child_table, kind.path, kind.table)


def _teaches(example: Example) -> bool:
    """A subpage may have only children."""
    return any((example.fields or example.children).values())


def _by_parent(page: Comparison, kind: RecordKind) -> dict[Extract | None, list[Pair]]:
    """A few of the records that the page still shows, the misread ones if it has any."""
    found, counts = defaultdict(list), Counter[tuple[Extract | None, RecordKind]]()
    shown = [pair for pair in page.pairs if pair.before.kind.top == kind and (pair.now or pair.is_unread)]
    chosen = set[Extract]()
    for pair in sorted(shown, key=lambda pair: not any(change.doubt for change in pair.changes.values())):
        counts[key := (pair.before.parent, pair.before.kind)] += 1
        chosen |= {pair.before} if counts[key] <= _RECORDS_A_PAGE else set()
    for pair in (pair for pair in shown if pair.before in chosen):
        found[pair.before.parent].append(pair)
    return found


def _names(example: Example) -> Iterator[str]:
    yield from (f"{example.table}.{name}" for name, value in example.fields.items() if value)
    yield from (name for children in example.children.values() for child in children for name in _names(child))


def _placement(changes: Sequence[FieldChange]) -> Placement:
    """A value may also stand in a hidden copy that the site never updates, or in a text that has been edited."""
    field = changes[0].before.field
    found = [_stands(change, Placement(True, field.concept.type is FieldType.TEXT)) for change in changes]
    shown = changes[0].before.is_shown and 2 * sum(_stands(change, Placement(True)) for change in changes) > len(
        changes
    )
    is_whole = shown and field.concept.type is FieldType.TEXT and 2 * sum(found) > len(changes)
    return Placement(shown, is_whole, inside=changes[0].before.is_price and not field.path.startswith(".."))


def _stands(change: FieldChange, placement: Placement) -> bool:
    if is_long(change.expected[0], change.before.field):
        return not placement.whole
    locations = change.now.locations(change.expected[0])
    return any(
        location.shown >= placement.shown and (location.whole and location.exact) >= placement.whole
        for location in locations
    )


def _taught(pair: Pair, placements: Mapping[str, Placement], lone: set[Place]) -> dict[str, Typed | tuple[Typed, ...]]:
    taught: dict[str, Typed | tuple[Typed, ...]] = {}
    is_unchanged = all(change.expected == change.before.values for change in pair.changes.values())
    for name, change in pair.changes.items():
        field = change.before.field
        if change.expected and lone.isdisjoint(change.inserts) and _stands(change, placements[name]):
            values = _same_words(change) or tuple(as_taught(value, field) for value in change.expected)
            taught[name] = values if field.many else values[0]
        elif is_unchanged and not change.now.values and not change.before.values and not pair.before.hit(name):
            taught[name] = () if field.many else ""
    return taught


def _same_words(change: FieldChange) -> tuple[Typed, ...]:
    """A value in its old words, where the page still has those.

    Sought by its day, a time would do rounded as well. Known by its ends, a body would do without its subheadings.
    """
    hit, field, region = change.before.hit, change.before.field, change.now.region
    if hit is None or region is None or change.expected != change.before.values[:1]:
        return ()
    if field.join:
        return (hit.text,) if change.inserts or letters(hit.text) in letters(region.contents.shown.text) else ()
    is_time = field.concept.type is FieldType.DATETIME
    return (hit.text,) if is_time and any(each.text == hit.text for each in change.now.locations(hit.text)) else ()
