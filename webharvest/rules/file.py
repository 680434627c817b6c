"""The rules file: TOML that shows exactly what runs."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from webharvest.errors import HarvestError
from webharvest.rules.rule import ANYTHING, BROWSER, FORMAT, FieldRule, Rule, RuleSet
from webharvest.textfile import read_toml

_HEADER = """\
# webharvest rules. To use them as they are, put rules = "THIS FILE" in the site file.
# On a page where `gate` is true, each `region` is a record. A field's `path` leads from there to its nodes,
# and `expression`, which is lead(value)follow, cuts the value out of their `source`.
# After changing `lead`, `value` or `follow`, change `expression` to match, or delete it.
"""


def dumps(rules: RuleSet) -> str:
    sections = (section for rule in rules.rules for section in _sections(rule, "rules"))
    return "\n".join([f"{_HEADER}format = {FORMAT}\n", *sections])


def loads(text: str, origin: str = "rules") -> RuleSet:
    """`origin` names the text in errors."""
    try:
        return _rules_from(tomllib.loads(text.removeprefix("\ufeff")), origin)
    except tomllib.TOMLDecodeError as error:
        raise HarvestError(f"{origin}: this is not valid TOML: {error}") from None


def load(path: str | Path) -> RuleSet:
    return _rules_from(read_toml(Path(path)), str(path))


def save(rules: RuleSet, path: str | Path) -> None:
    try:
        Path(path).write_text(dumps(rules), encoding="utf-8")
    except OSError as error:
        raise HarvestError(f"{path}: {error.strerror or error}") from None


def _rules_from(document: dict[str, Any], origin: str) -> RuleSet:
    from webharvest.rules.loading import rules_from  # pydantic is slow to import, and most commands read no rules

    return rules_from(document, origin)


def _sections(rule: Rule, header: str) -> Iterator[str]:
    named = {"table": rule.table, "gate": rule.gate} if header == "rules" else {"name": rule.table}
    rest = _if_set(
        subpage=rule.subpage,
        address=rule.address,
        templates=rule.templates,
        parser=rule.parser != BROWSER and rule.parser,
    )
    yield _section(header, named | _if_set(json=rule.json) | {"region": rule.region} | rest)
    yield from (_section(f"{header}.fields", _field_entries(field)) for field in rule.fields)
    for child in rule.children:
        yield from _sections(child, f"{header}.children")


def _field_entries(field: FieldRule) -> dict[str, Any]:
    concept = field.concept
    return {
        "name": concept.name,
        "type": concept.type.value,
        "path": field.path,
        **_if_set(join=field.join, exclude=field.exclude, unseen=field.unseen),
        "source": field.source,
        "lead": concept.lead,
        **({} if concept.value == ANYTHING else {"value": concept.value}),
        "follow": concept.follow,
        "expression": concept.expression,
        **_if_set(many=field.many, required=field.required, **asdict(field.convention)),
        "sample": field.sample,
    }


def _if_set(**entries: Any) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


def _section(name: str, entries: dict[str, Any]) -> str:
    return f"[[{name}]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in entries.items())


def _toml(value: str | bool | tuple[str, ...]) -> str:
    """Unlike a general writer, this one keeps an expression's backslashes single, so that it reads as it runs."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple):
        line = ", ".join(map(_toml, value))
        return f"[{line}]" if len(line) < 100 else "[\n" + "".join(f"    {_toml(item)},\n" for item in value) + "]"
    if value.isprintable() and re.search(r'["\\]', value) and "'''" not in value:
        return f"'''{value}'''" if "'" in value else f"'{value}'"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
