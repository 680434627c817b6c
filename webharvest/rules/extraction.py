"""Rules applied to a page give rows."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from webharvest.document.page import Element, Page
from webharvest.rows import Column, FieldType, Row, Table, currency_column, high_column
from webharvest.rules.apply import Hit, admits, hits, read_address, regions, root_of, worded
from webharvest.rules.reader import Reader
from webharvest.rules.rule import Rule, RuleSet

GAVE_UP = "(the expression took too long on this page)"


class Match(NamedTuple):
    """A row, and where on its page it was read."""

    row: Row
    rule: Rule
    region: Element
    hits: Mapping[str, list[Hit] | None]


def extract(rules: RuleSet, page: Page, raw: bool = False) -> list[Row]:
    """The page's rows in document order. With `raw`, each value is as the page words it."""
    return [match.row for match in matches(rules, page, raw)]


def matches(rules: RuleSet, page: Page, raw: bool = False) -> list[Match]:
    admitted = [rule for rule in rules.rules if admits(rule, page)]
    reader = None if raw else Reader(page)
    # Where two rules of a table find a record in one region, the first has it.
    matched: dict[tuple[str, Element], Match] = {}
    for rule in admitted:
        table = _table(rule.table, rules, raw)
        reads = frozenset(column.name for column in _table(rule.table, RuleSet((rule,)), raw).columns)
        for region, found in records(rule, page):
            if (rule.table, region) not in matched:
                row = _row(table, page, rule, found, reader)
                row.address, row.reads = read_address(rule, region, page), reads
                matched[rule.table, region] = Match(row, rule, region, found)
    if len(admitted) == 1 or len(matched) < 2:
        return list(matched.values())
    roots = {root_of(rule, page) for rule in admitted}
    position = {element: index for root in roots for index, element in enumerate(root.iter())}
    return sorted(matched.values(), key=lambda match: position[match.region])


def tables(rules: RuleSet) -> dict[str, Table]:
    return {name: _table(name, rules) for name in dict.fromkeys(rule.table for rule in rules.rules)}


def records(rule: Rule, page: Page) -> Iterator[tuple[Element, dict[str, list[Hit] | None]]]:
    """The regions that have every required field and some value, with what each field found (None: it gave up)."""
    given_up = set()
    for region in regions(rule, page):
        found: dict[str, list[Hit] | None] = {}
        for field in rule.fields:
            try:
                found[field.name] = None if field.name in given_up else hits(field, region)
            except TimeoutError:
                given_up.add(field.name)  # or a page of many regions could cost the time limit for each
                found[field.name] = None
            if field.required and not found[field.name]:
                break
        else:
            if any(found.values()):
                yield region, found


def _table(name: str, rules: RuleSet, raw: bool = False) -> Table:
    fields = [field for rule in rules.rules if rule.table == name for field in rule.fields]
    names, lists = {field.name for field in fields}, {field.name for field in fields if field.many}
    columns: dict[str, Column] = {}
    for field in fields:
        type = FieldType.TEXT if raw else field.concept.type
        columns.setdefault(field.name, Column(field.name, type, field.name in lists))
        if type is FieldType.MONEY and (currency := currency_column(field.name)) not in names:
            columns[currency] = Column(currency)
        if type is FieldType.MONEY and field.convention.ranges and (high := high_column(field.name)) not in names:
            columns[high] = Column(high, FieldType.NUMBER)
    own = {field.name for rule in rules.rules if rule.table == name and not rule.is_list for field in rule.fields}
    own |= {*map(currency_column, own), *map(high_column, own)}
    return Table(name, tuple(columns.values()), detailed=tuple(column for column in columns if column in own))


def _row(table: Table, page: Page, rule: Rule, found: Mapping[str, list[Hit] | None], reader: Reader | None) -> Row:
    row = Row(_page=page.name, _table=table.name, **dict.fromkeys(column.name for column in table.columns))
    row.table, row.listed = table, rule.is_list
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
