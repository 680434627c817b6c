"""A rules file's content, checked key by key, so that a mistake shows before any page is read."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NoReturn, TypeVar

import regex

from webharvest.errors import HarvestError
from webharvest.rows import FieldType, child_table
from webharvest.rules.expression import compiled
from webharvest.rules.rule import (
    ANYTHING,
    BROWSER,
    LIBXML2,
    MAX_NESTING,
    PARSERS,
    WHOLE_PAGE,
    Concept,
    FieldRule,
    Rule,
    RuleSet,
)
from webharvest.rules.sources import JSON, NAMED_SOURCES
from webharvest.rules.xpath import mistake_in
from webharvest.values.convention import DATE_ORDERS, DECIMAL_MARKS, Convention

FORMAT = 2

T = TypeVar("T", str, bool)

_RULE_KEYS = "table gate json region address templates parser fields children".split()
_CHILD_KEYS = "name json region fields children".split()
_FIELD_KEYS = (
    "name type path join exclude unseen source lead value follow expression many required"
    " decimal date_order currency cents ranges language sample".split()
)


class _Section:
    """A TOML table that knows where it stands in its file."""

    def __init__(self, entries: Mapping[str, Any], place: str, keys: Collection[str]) -> None:
        self.entries = entries
        self.place = place
        for key in entries:
            if key not in keys:
                close = get_close_matches(key, keys, 1)
                self.fail(key, f"no such key; {f'did you mean {close[0]}?' if close else 'use ' + ', '.join(keys)}")

    def fail(self, key: str, problem: str) -> NoReturn:
        raise HarvestError(f"{self.place}: {key}: {problem}")

    def get(self, key: str, default: T) -> T:
        value = self.entries.get(key, default)
        if not isinstance(value, type(default)):
            self.fail(key, "this must be true or false" if isinstance(default, bool) else "this must be text in quotes")
        return value

    def name(self, key: str) -> str:
        name = self.get(key, "")
        if not name.strip():
            self.fail(key, "this is missing")
        if name.startswith("_"):
            self.fail(key, "names that start with _ are webharvest's own")
        return name

    def choice(self, key: str, choices: Collection[str]) -> str:
        value = self.get(key, "")
        if value and value not in choices:
            self.fail(key, f'"{value}" is not one of ' + ", ".join(f'"{choice}"' for choice in choices))
        return value

    def strings(self, key: str) -> tuple[str, ...]:
        values = self.entries.get(key, [])
        values = values if isinstance(values, list) else [values]
        if not all(isinstance(value, str) for value in values):
            self.fail(key, 'this must be a list of texts, as in ["…", "…"]')
        return tuple(values)

    def sections(self, key: str, header: str) -> list[Mapping[str, Any]]:
        sections = self.entries.get(key, [])
        if not isinstance(sections, list) or not all(isinstance(section, dict) for section in sections):
            self.fail(key, f"start each of these with [[{header}]]")
        return sections

    def xpath(self, key: str, path: str) -> str:
        if not path.strip():
            self.fail(key, "this is missing")
        if mistake := mistake_in(path):
            self.fail(key, f"{path} is not a valid XPath: {mistake}")
        return path

    def expression(self, key: str, default: str = "") -> str:
        expression = self.get(key, default)
        if "\b" in expression:
            self.fail(key, r"""in "double quotes" \b is a backspace; put the expression in 'single quotes'""")
        try:
            compiled(expression)
        except (regex.error, RecursionError) as error:
            self.fail(key, f"{expression} is not a valid regular expression: {error}")
        return expression


def rules_from(document: Mapping[str, Any], origin: str) -> RuleSet:
    format = document.get("format")
    if format not in (1, FORMAT):
        newer = isinstance(format, int) and format > FORMAT
        advice = (
            "a newer webharvest wrote this file; upgrade" if newer else f"a rules file starts with format = {FORMAT}"
        )
        raise HarvestError(f"{origin}: format: {advice}")
    sections = _Section(document, origin, ("format", "rules")).sections("rules", "rules")
    types: dict[tuple[str, str], FieldType] = {}
    rules = (_rule(entries, f"{origin}: rule {n}", types) for n, entries in enumerate(sections, 1))
    return RuleSet(tuple(rules if format == FORMAT else map(_from_format_1, rules)))


def _from_format_1(rule: Rule) -> Rule:
    """Its paths were written for libxml2's tree, and its expressions for a text with the unseen parts in it."""
    fields = tuple(replace(field, unseen=field.source == "text") for field in rule.fields)
    return replace(rule, fields=fields, parser=LIBXML2)


def _rule(entries: Mapping[str, Any], place: str, types: dict[tuple[str, str], FieldType]) -> Rule:
    section = _Section(entries, place, _RULE_KEYS)
    name, address = section.name("table"), section.get("address", "")
    return replace(
        _records(section, name, name, "rules", types),
        gate=section.xpath("gate", section.get("gate", "true()")),
        address=address and section.xpath("address", address),
        templates=section.strings("templates"),
        parser=section.choice("parser", PARSERS) or BROWSER,
    )


def _records(section: _Section, name: str, table: str, header: str, types: dict[tuple[str, str], FieldType]) -> Rule:
    """What a rule and a child's rule have in common."""
    place, json = section.place, section.get("json", "")
    fields: dict[str, FieldRule] = {}
    for number, field_entries in enumerate(section.sections("fields", f"{header}.fields"), 1):
        field_section = _Section(field_entries, f"{place}, field {field_entries.get('name') or number}", _FIELD_KEYS)
        field = _field(field_section)
        if fields.setdefault(field.name, field) is not field:
            field_section.fail("name", "this rule has two fields of that name")
        if (type := types.setdefault((table, field.name), field.concept.type)) is not field.concept.type:
            field_section.fail("type", f'an earlier rule of the table {table} has "{type}"; a column has one type')
    if not fields:
        section.fail("fields", f"a rule needs at least one [[{header}.fields]]")
    children = []
    for number, entries in enumerate(section.sections("children", f"{header}.children"), 1):
        child = _Section(entries, f"{place}, children {entries.get('name') or number}", _CHILD_KEYS)
        if (field_name := child.name("name")) in fields:
            child.fail("name", "this rule has a field of that name")
        if header.count(".") >= MAX_NESTING:
            child.fail("name", f"children nest {MAX_NESTING} deep at most")
        children.append(_records(child, field_name, child_table(table, field_name), f"{header}.children", types))
    region = section.xpath("region", section.get("region", WHOLE_PAGE if header == "rules" else ""))
    return Rule(
        name, tuple(fields.values()), region, json=json and section.xpath("json", json), children=tuple(children)
    )


def _field(section: _Section) -> FieldRule:
    field = FieldRule(
        _concept(section),
        path=section.xpath("path", section.get("path", "")),
        source=_source(section),
        many=section.get("many", False),
        join=section.get("join", False),
        exclude=tuple(section.xpath("exclude", path) for path in section.strings("exclude")),
        unseen=section.get("unseen", False),
        required=section.get("required", False),
        convention=_convention(section),
        sample=section.get("sample", ""),
    )
    if field.exclude and field.source != "text":
        section.fail("exclude", 'this works only with source = "text"')
    return field


def _concept(section: _Section) -> Concept:
    concept = Concept(
        section.name("name"),
        FieldType(section.choice("type", list(FieldType)) or FieldType.TEXT),
        lead=section.expression("lead"),
        follow=section.expression("follow"),
        value=section.expression("value", ANYTHING),
    )
    if section.expression("expression", concept.expression) != concept.expression:
        section.fail(
            "expression",
            f"lead, value and follow make {concept.expression}, which differs from this. "
            "Put your change in those three, then delete this line or make it the same",
        )
    for key, part in (("lead", concept.lead), ("follow", concept.follow)):
        if _has_bare_alternative(part):
            section.fail(key, f"a | would split the whole expression; write (?:{part})")
    return concept


def _has_bare_alternative(expression: str) -> bool:
    depth = 0
    for token in regex.findall(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[()|]", expression):
        depth += (token == "(") - (token == ")")
        if token == "|" and depth == 0:
            return True
    return False


def _source(section: _Section) -> str:
    source = section.get("source", "text")
    if source.startswith(JSON):
        import jmespath  # most rules read no JSON

        try:
            jmespath.search(source.removeprefix(JSON), None)
        except jmespath.exceptions.JMESPathTypeError:
            pass  # only the empty document is at fault
        except jmespath.exceptions.JMESPathError as error:
            section.fail("source", f"this is not a valid JMESPath: {error}")
    elif source not in NAMED_SOURCES and not regex.fullmatch(r"@[^\s{}\p{C}]+", source):
        section.fail("source", f'"{source}" is not one of {", ".join(NAMED_SOURCES)}, @ATTRIBUTE, {JSON}JMESPATH')
    return source


def _convention(section: _Section) -> Convention:
    currency = section.get("currency", "")
    if not regex.fullmatch("([A-Z]{3})?", currency):
        section.fail("currency", f'"{currency}" is not an ISO 4217 code such as "EUR"')
    decimal, date_order = section.choice("decimal", DECIMAL_MARKS), section.choice("date_order", DATE_ORDERS)
    return Convention(
        decimal,
        date_order,
        currency,
        section.get("cents", False),
        section.get("ranges", False),
        section.get("language", "").lower(),
    )
