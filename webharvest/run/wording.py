"""A teaching as it is stored with its rules, to tell later whether it has changed, and where."""

import json

from webharvest.learning.teaching import Example, Teaching


def wording_of(teaching: Teaching) -> str:
    facts = [_fact(example, name) for example in teaching.examples for name in example.fields]
    facts += [[e.page, e.table, name, repr(given)] for e in teaching.examples for name, given in e.children.items()]
    features = [vars(features) for features in teaching.features]
    wanted = {"fields": teaching.wanted} if teaching.wanted else {}
    return json.dumps({"examples": facts, "features": features, "types": teaching.types, **wanted}, ensure_ascii=False)


def known_fields(example: Example, earlier: str) -> list[str]:
    """The example's fields that stood just so in an earlier wording."""
    facts = json.loads(earlier).get("examples", [])
    return [name for name in example.fields if _fact(example, name) in facts]


def _fact(example: Example, name: str) -> list[str]:
    return [example.page, example.table, name, repr(example.fields[name])]
