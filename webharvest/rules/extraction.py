"""Rules applied to a page give rows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from webharvest.document.page import Element, Page
from webharvest.rows import Child, Column, FieldType, Row, Table, child_table, currency_column, high_column
from webharvest.rules.apply import Hit, admits, hits, read_address, read_field, regions, root_of, worded
from webharvest.rules.copies import shown_again
from webharvest.rules.reader import ValueReader
from webharvest.rules.rule import FieldRule, Rule, RuleSet
from webharvest.rules.subpages import link_back, name_field
from webharvest.rules.threads import Thread, answered, outer_records
from webharvest.rules.xpath import select
from webharvest.urls import view_of_record
from webharvest.values.links import read_link

GAVE_UP = "(the expression took too long on this page)"
MAX_CHILDREN = 100_000
TOO_MANY = f"(a record may have {MAX_CHILDREN:,} of these, and this one has more)"


_Records: TypeAlias = Iterator[tuple[Element, dict[str, list[Hit] | None]]]
_Finder: TypeAlias = Callable[[Rule, Page, Element | None], _Records]


class Match(NamedTuple):
    """A row, and where on its page it was read."""

    row: Row
    rule: Rule
    region: Element
    hits: Mapping[str, list[Hit] | None]
    children: Mapping[str, Sequence["Match"]]


def extract(rules: RuleSet, page: Page, raw: bool = False) -> list[Row]:
    """The page's rows in document order. With `raw`, each value is as the page words it."""
    return [match.row for match in matches(rules, page, raw)]


def matches(rules: RuleSet, page: Page, raw: bool = False) -> list[Match]:
    reader = None if raw else ValueReader(page)

    def read(chosen: Sequence[Rule], find: _Finder) -> list[Match]:
        shapes = {rule.table: _table(rule.table, _of_table(rule.table, rules.rules), raw) for rule in chosen}
        # A list shows what it likes of a record, but its own page answers for all that such pages give.
        whole = [rule for rule in rules.rules if not (rule.is_list or rule.subpage)] if find is records else []
        return _matches(chosen, shapes, page, reader, whole, find=find)

    admitting = [rule for rule in rules.rules if admits(rule, page)]
    # A subpage may look so much like its record that no gate keeps the record's rule off it.
    found = read([rule for rule in admitting if rule.subpage], records) or read(admitting, records)
    if all(match.rule.is_list for match in found) and _is_later(page):
        for match in read(rules.rules, sequels):
            match.row.is_sequel = True
            found.append(match)
    for row, rule, region, *_ in found:
        fields = dict(row)
        row.clear()
        row.update(_page=page.name, _table=rule.table, **fields)
        row.address, row.listed = read_address(rule, region, page), rule.is_list
        row.subpage = rule.subpage
        if rule.subpage and (name := row.get(name_field(rule))):
            row.address = link_back(page, str(name)) or row.address
    return [] if _is_skeleton(found, page) else found


def tables(rules: RuleSet) -> dict[str, Table]:
    return {
        name: _table(name, _of_table(name, rules.rules)) for name in dict.fromkeys(rule.table for rule in rules.rules)
    }


def records(rule: Rule, page: Page, parent: Element | None = None) -> _Records:
    """The regions that have every required field and some value, with what each field found (None: it gave up).

    A subpage's rule may have no fields, and then it takes a child.
    """
    given_up = set()
    candidates = regions(rule, page, parent)
    thread = thread_of(rule, candidates, page)
    for region in candidates:
        found: dict[str, list[Hit] | None] = {}
        for field in rule.fields:
            try:
                found[field.name] = None if field.name in given_up else hits(field, region, thread)
            except TimeoutError:
                given_up.add(field.name)  # or a page of many regions could cost the time limit for each
                found[field.name] = None
            if field.required and not found[field.name]:
                break
        else:
            if any(found.values() if found else _children(rule, page, region)):
                yield region, found


def _children(rule: Rule, page: Page, region: Element) -> Iterator[dict[str, list[Hit] | None]]:
    return (found for child in rule.children for _, found in records(child, page, region))


def thread_of(rule: Rule, candidates: Sequence[Element], page: Page) -> Thread | None:
    """None unless the regions nest. An inner one with few of the fields is a mere part of its record."""
    inner = {region for region, outer in outer_records(candidates) if outer is not None} if len(candidates) > 1 else ()
    parts = {r for r in inner if 2 * sum(bool(read_field(field, r, page)) for field in rule.fields) < len(rule.fields)}
    return Thread([region for region in candidates if region not in parts]) if inner else None


def sequels(rule: Rule, page: Page, parent: Element | None = None) -> _Records:
    """A record's later page, if it has more children or more of the body. It may lack all that the gate asks for."""
    if rule.is_list or rule.subpage or not _is_later(page):
        return
    bodies = {field.name for field in rule.fields if Column(field.name, field.concept.type, field.many).is_body}
    for region in regions(rule, page, parent) if bodies or rule.children else ():
        shown = {field.name for field in rule.fields if read_field(field, region, page)} - {name_field(rule)}
        # An index has a date or an author beside each text, and a thread has them beside its first reply.
        texts = {f.name: hits(f, region) for f in rule.fields if f.name in shown <= bodies and _is_one_text(f, region)}
        children = _children(rule, page, region)
        if texts or any(2 * sum(map(bool, found.values())) > max(len(found), 2) for found in children):
            yield region, {field.name: texts.get(field.name, []) for field in rule.fields}


def _is_later(page: Page) -> bool:
    return view_of_record(page.name, "").part > 1


def _is_one_text(field: FieldRule, region: Element) -> bool:
    nodes = select(field.path, region)
    parents = {node.getparent() for node in nodes if not isinstance(node, str)}
    return len(nodes) == 1 or (field.join and len(parents) == 1)


def _is_skeleton(found: Sequence[Match], page: Page) -> bool:
    """Whether they are the blanks of a list that a script is still to fill: all alike, with links that lead nowhere."""
    nowhere = (None, read_link("#", page))
    return len(found) > 1 and all(m.rule.address and m.row.address in nowhere and m.row == found[0].row for m in found)


def _matches(
    rules: Sequence[Rule],
    shapes: Mapping[str, Table],
    page: Page,
    reader: ValueReader | None,
    peers: Sequence[Rule],
    parent: Element | None = None,
    find: _Finder = records,
) -> list[Match]:
    """Where two rules of a table find a record in one region, the first has it.

    A rule among the `peers` gives null for a column that only others of them read.
    """
    matched: dict[tuple[str, Element], Match] = {}
    for rule in rules:
        table, alike = shapes[rule.table], _of_table(rule.table, peers) if rule in peers else [rule]
        reads = frozenset(_table(rule.table, alike, reader is None).names)
        below = [child for each in alike for child in each.children]
        for region, found in find(rule, page, parent):
            if (rule.table, region) not in matched:
                row = _row(table, rule, found, reader)
                row.reads = reads
                children = {
                    child.name: _add_children(
                        row, child, _of_table(child.name, rule.children), below, page, reader, region
                    )
                    for child in table.children
                }
                matched[rule.table, region] = Match(row, rule, region, found, children)
    if len(rules) == 1 or len(matched) < 2:
        return list(matched.values())
    tops = [parent] if parent is not None else dict.fromkeys(root_of(rule, page) for rule in rules)
    position = {element: index for top in tops for index, element in enumerate(top.iter())}
    return sorted(matched.values(), key=lambda match: position.get(match.region, len(position)))


def _add_children(
    row: Row,
    child: Child,
    rules: Sequence[Rule],
    peers: Sequence[Rule],
    page: Page,
    reader: ValueReader | None,
    region: Element,
) -> list[Match]:
    """Null, unlike an empty list, says nothing about them."""
    row[child.name] = None
    if sum(len(regions(rule, page, region)) for rule in rules) > MAX_CHILDREN:
        unparsed = row.pop("_unparsed", None)
        row["_unparsed"] = (unparsed if isinstance(unparsed, dict) else {}) | {child.name: TOO_MANY}
    elif rules:
        found = _matches(rules, {child.name: child.table}, page, reader, peers, region)
        copies = shown_again({match.region: match.row for match in found})
        found = [match for match in found if match.region not in copies]
        for match, answers in zip(found, answered([match.region for match in found]), strict=True):
            match.row.reply_to = answers
        row[child.name] = [match.row for match in found]
        return found
    return []


def _of_table(name: str, rules: Sequence[Rule]) -> list[Rule]:
    return [rule for rule in rules if rule.table == name]


def _table(name: str, rules: Sequence[Rule], raw: bool = False) -> Table:
    fields = [field for rule in rules for field in rule.fields]
    names, lists = {field.name for field in fields}, {field.name for field in fields if field.many}
    columns: dict[str, Column] = {}
    for field in fields:
        type = FieldType.TEXT if raw else field.concept.type
        columns.setdefault(field.name, Column(field.name, type, field.name in lists))
        if type is FieldType.MONEY and (currency := currency_column(field.name)) not in names:
            columns[currency] = Column(currency)
        if type is FieldType.MONEY and field.convention.ranges and (high := high_column(field.name)) not in names:
            columns[high] = Column(high, FieldType.NUMBER)
    own = {field.name for rule in rules if not rule.is_list for field in rule.fields}
    own |= {*map(currency_column, own), *map(high_column, own)}
    below = [child for rule in rules for child in rule.children]
    children = tuple(
        Child(field, _table(child_table(name, field), _of_table(field, below), raw))
        for field in dict.fromkeys(child.table for child in below)
    )
    return Table(name, tuple(columns.values()), children, detailed=tuple(column for column in columns if column in own))


def _row(table: Table, rule: Rule, found: Mapping[str, list[Hit] | None], reader: ValueReader | None) -> Row:
    row = Row(dict.fromkeys(table.names))
    row.table = table
    unparsed = {}
    for field in rule.fields:
        name, field_hits = field.name, found[field.name]
        if field_hits is None:
            unparsed[name] = GAVE_UP
        elif reader is None:
            row[name] = worded(field, field_hits)  # type: ignore[assignment]
        elif field_hits:
            reading = reader.read(field, field_hits)
            row[name], unparsed[name] = reading.value, reading.unparsed
            beside = {currency_column(name): reading.currency, high_column(name): reading.high}
            row.update({column: value for column, value in beside.items() if value and column in row.keys() - found})
            if reading.high and high_column(name) not in row:
                unparsed[high_column(name)] = field_hits[0].text
            if reading.span:
                row.spans = {**row.spans, name: reading.span}
    for column in table.columns:
        # Another rule of the table may have made the column a list.
        if column.many and not isinstance(value := row[column.name], list | dict | None):
            row[column.name] = [value]
    if any(unparsed.values()):
        row["_unparsed"] = {name: text for name, text in unparsed.items() if text}
    return row
