"""The latest versions of a site's rules, each with how it differs from the one before."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from webharvest.rules import RuleSet
from webharvest.store.models import Version

_VERSIONS = 8
_EDITS = 12


@dataclass(frozen=True)
class Edit:
    subject: str
    removed: list[str]
    added: list[str]


@dataclass(frozen=True)
class Revision:
    version: Version
    edits: list[Edit]
    more_edits: int


def revisions(versions: Sequence[Version]) -> list[Revision]:
    """The newest first."""
    found = []
    for version in reversed(versions[-_VERSIONS:]):
        edits = _edits(versions[version.number - 2].rules, version.rules) if version.number > 1 else []
        found.append(Revision(version, edits[:_EDITS], len(edits[_EDITS:])))
    return found


def _edits(before: RuleSet, after: RuleSet) -> list[Edit]:
    old, new = _parts(before), _parts(after)
    return [
        Edit(subject, sorted(old[subject] - new[subject]), sorted(new[subject] - old[subject]))
        for subject in new | old
        if old[subject] != new[subject]
    ]


def _parts(rules: RuleSet) -> defaultdict[str, set[str]]:
    """What the rules say of each field, region and gate, in a form that can be compared and shown."""
    parts = defaultdict(set)
    for rule in rules.with_children():
        for field in rule.fields:
            source = "" if field.source == "text" else f"  {field.source}"
            expression = "" if field.concept.takes_all else f"  {field.concept.expression}"
            parts[f"{rule.table}.{field.name}"].add(f"{field.path}{source}{expression}")
        if rule.is_list:
            parts[f"{rule.table}, region"].add(rule.region)
        parts[f"{rule.table}, gate"].add(rule.gate)
    return parts
