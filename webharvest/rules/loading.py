"""What a rules file may say, so that a mistake shows before any page is read."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from webharvest.errors import HarvestError
from webharvest.rows import FieldType, child_table
from webharvest.rules.expression import compiled
from webharvest.rules.rule import ANYTHING, FORMAT, LIBXML2, MAX_NESTING, WHOLE_PAGE, Concept, FieldRule, Rule, RuleSet
from webharvest.rules.sources import JSON, NAMED_SOURCES
from webharvest.rules.xpath import mistake_in
from webharvest.values.convention import Convention

_MISSING = "this is missing"
_PLAIN_WORDS = {
    "missing": _MISSING,
    "string_type": "this must be text in quotes",
    "bool_type": "this must be true or false",
    "list_type": "start each of these with a heading in double brackets, as in [[rules.fields]]",
    "model_type": "start each of these with a heading in double brackets, as in [[rules.fields]]",
    "string_pattern_mismatch": 'this is not an ISO 4217 code such as "EUR"',
}
_SECTIONS = {"rules": "rule", "fields": "field", "children": "children"}


def _name(name: str) -> str:
    if not name.strip() or name.startswith("_"):
        raise ValueError("names that start with _ are webharvest's own" if name.strip() else _MISSING)
    return name


def _xpath(path: str) -> str:
    if mistake := path and mistake_in(path):
        raise ValueError(f"{path} is not a valid XPath: {mistake}")
    return path


def _required_xpath(path: str) -> str:
    if not path.strip():
        raise ValueError(_MISSING)
    return _xpath(path)


def _expression(expression: str) -> str:
    if "\b" in expression:
        raise ValueError(r"""in "double quotes" \b is a backspace; put the expression in 'single quotes'""")
    try:
        compiled(expression)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"{expression} is not a valid regular expression: {error}") from None
    return expression


def _without_bare_alternative(expression: str) -> str:
    depth = 0
    for token in regex.findall(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[()|]", expression):
        depth += (token == "(") - (token == ")")
        if token == "|" and depth == 0:
            raise ValueError(f"a | would split the whole expression; write (?:{expression})")
    return expression


def _source(source: str) -> str:
    if source.startswith(JSON):
        import jmespath  # most rules read no JSON

        try:
            jmespath.search(source.removeprefix(JSON), None)
        except jmespath.exceptions.JMESPathTypeError:
            pass  # only the empty document is at fault
        except jmespath.exceptions.JMESPathError as error:
            raise ValueError(f"this is not a valid JMESPath: {error}") from None
    elif source not in NAMED_SOURCES and not regex.fullmatch(r"@[^\s{}\p{C}]+", source):
        raise ValueError(f'"{source}" is not one of {", ".join(NAMED_SOURCES)}, @ATTRIBUTE, {JSON}JMESPATH')
    return source


_Name = Annotated[str, AfterValidator(_name)]
_XPath = Annotated[str, AfterValidator(_required_xpath)]
_OptionalXPath = Annotated[str, AfterValidator(_xpath)]
_Expression = Annotated[str, AfterValidator(_expression)]
_Context = Annotated[_Expression, AfterValidator(_without_bare_alternative)]
_ONE_OR_MORE = BeforeValidator(lambda value: tuple(value) if isinstance(value, list) else (value,))


class _StrictSection(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _FieldSection(_StrictSection):
    name: _Name
    type: Annotated[FieldType, Field(strict=False)] = FieldType.TEXT
    path: _XPath
    join: bool = False
    exclude: Annotated[tuple[_XPath, ...], _ONE_OR_MORE] = ()
    unseen: bool = False
    source: Annotated[str, AfterValidator(_source)] = "text"
    lead: _Context = ""
    value: _Expression = ANYTHING
    follow: _Context = ""
    expression: str | None = None
    many: bool = False
    required: bool = False
    decimal: Literal[".", ",", ""] = ""
    date_order: Literal["DMY", "MDY", "YMD", ""] = ""
    currency: Annotated[str, Field(pattern="^([A-Z]{3})?$")] = ""
    cents: bool = False
    ranges: bool = False
    language: Annotated[str, AfterValidator(str.lower)] = ""
    sample: str = ""

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        expression = _expression(Concept(**self._for(Concept)).expression)
        if self.expression not in (None, expression):
            raise ValueError(
                f"expression: lead, value and follow make {expression}, which differs from this. "
                "Put your change in those three, then delete this line or make it the same"
            )
        if self.exclude and self.source != "text":
            raise ValueError('exclude: this works only with source = "text"')
        return self

    def rule(self) -> FieldRule:
        concept, convention = Concept(**self._for(Concept)), Convention(**self._for(Convention))
        return FieldRule(concept, convention=convention, **self._for(FieldRule))

    def _for(self, target: Any) -> dict[str, Any]:
        return {field.name: vars(self)[field.name] for field in fields(target) if field.name in vars(self)}


class _RecordsSection(_StrictSection):
    json_: _OptionalXPath = Field("", alias="json")
    region: _XPath
    fields: list[_FieldSection] = []
    children: list["_ChildSection"] = []

    def named(self, name: str) -> Rule:
        children = tuple(child.named(child.name) for child in self.children)
        return Rule(name, tuple(field.rule() for field in self.fields), self.region, json=self.json_, children=children)


class _ChildSection(_RecordsSection):
    name: _Name


class _RuleSection(_RecordsSection):
    table: _Name
    gate: _XPath = "true()"
    region: _XPath = WHOLE_PAGE
    address: _OptionalXPath = ""
    templates: Annotated[tuple[str, ...], _ONE_OR_MORE] = ()
    subpage: str = ""
    parser: Literal["browser", "libxml2"] = "browser"

    def rule(self) -> Rule:
        return replace(
            self.named(self.table), **self.model_dump(include={"gate", "address", "templates", "parser", "subpage"})
        )


class _RulesFile(_StrictSection):
    format: int
    rules: list[_RuleSection] = []


def rules_from(document: Mapping[str, Any], origin: str) -> RuleSet:
    format = document.get("format")
    if format not in (1, FORMAT):
        newer = isinstance(format, int) and format > FORMAT
        advice = (
            "a newer webharvest wrote this file; upgrade" if newer else f"a rules file starts with format = {FORMAT}"
        )
        raise HarvestError(f"{origin}: format: {advice}")
    try:
        rules = [section.rule() for section in _RulesFile.model_validate(document).rules]
    except ValidationError as error:
        # A misspelt key is also a missing one.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise HarvestError(f"{origin}: {_place(document, fault['loc'])}: {_problem(fault)}") from None
    types: dict[tuple[str, str], FieldType] = {}
    for number, rule in enumerate(rules, 1):
        _check_columns(rule, rule.table, f"{origin}: rule {number}", types)
    return RuleSet(tuple(rules if format == FORMAT else map(_from_format_1, rules)))


def _from_format_1(rule: Rule) -> Rule:
    """Its paths were written for libxml2's tree, and its expressions for a text with the unseen parts in it."""
    return replace(rule, fields=tuple(replace(f, unseen=f.source == "text") for f in rule.fields), parser=LIBXML2)


def _check_columns(rule: Rule, table: str, place: str, types: dict[tuple[str, str], FieldType], depth: int = 0) -> None:
    if depth > MAX_NESTING:
        raise HarvestError(f"{place}: name: children nest {MAX_NESTING} deep at most")
    if not rule.fields and not (rule.subpage and rule.children):
        raise HarvestError(f"{place}: fields: a rule needs at least one field")
    names = set()
    for field in rule.fields:
        if field.name in names or any(child.table == field.name for child in rule.children):
            raise HarvestError(f"{place}, field {field.name}: name: this rule has two fields of that name")
        names.add(field.name)
        if (type := types.setdefault((table, field.name), field.concept.type)) is not field.concept.type:
            problem = f'an earlier rule of the table {table} has "{type}"; a column has one type'
            raise HarvestError(f"{place}, field {field.name}: type: {problem}")
    for child in rule.children:
        _check_columns(child, child_table(table, child.table), f"{place}, children {child.table}", types, depth + 1)


def _place(section: Any, steps: Sequence[str | int]) -> str:
    """As in `rule 1, field price: path`."""
    names = []
    while len(steps) > 1 and steps[0] in _SECTIONS and isinstance(inner := section[steps[0]][steps[1]], dict):
        names.append(f"{_SECTIONS[str(steps[0])]} {inner.get('name') or int(steps[1]) + 1}")
        section, steps = inner, steps[2:]
    return ": ".join(filter(None, [", ".join(names), *map(str, steps[:1])]))


def _problem(fault: ErrorDetails) -> str:
    if fault["type"] == "extra_forbidden":
        sections: dict[str, Any] = {"fields": _FieldSection, "children": _ChildSection, "rules": _RuleSection}
        section = sections[str(fault["loc"][-3])] if fault["loc"][1:] else _RulesFile
        keys = [field.alias or key for key, field in section.model_fields.items()]
        close = get_close_matches(str(fault["loc"][-1]), keys, 1)
        return f"no such key; {f'did you mean {close[0]}?' if close else 'use ' + ', '.join(keys)}"
    if choices := fault.get("ctx", {}).get("expected"):
        return f'"{fault["input"]}" is not one of ' + str(choices).replace("'", '"')
    return _PLAIN_WORDS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
