"""Examples age: prices change, and list rows move on. One that was once learned from must not fail later learning."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from webharvest.document.page import Page
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.examples.locate import locate
from webharvest.learning.examples.matching import matcher_for
from webharvest.learning.examples.passages import ELLIPSIS
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules import RuleSet, extract
from webharvest.run.wording import known_fields


def refreshed(teaching: Teaching, earlier: str, rules: RuleSet, pages: Mapping[str, Page]) -> Teaching:
    """The teaching without its stale values. Where that leaves a field untaught, the old rules supply an example."""
    kept = []
    for example in teaching.examples:
        stale = _stale(example, known_fields(example, earlier), rules, pages.get(example.page))
        if fields := {name: value for name, value in example.fields.items() if name not in stale}:
            kept.append(replace(example, fields=fields))
    kept += _read_by(rules, pages.values(), _taught(teaching.examples) - _taught(kept))
    return replace(teaching, examples=tuple(kept))


def _taught(examples: Iterable[Example]) -> set[tuple[str, str]]:
    return {(e.table, name) for e in examples for name, value in e.fields.items() if value not in ("", ())}


def _stale(example: Example, known: list[str], rules: RuleSet, page: Page | None) -> list[str]:
    if page is None:
        return known
    rows = [row for row in extract(rules, page, raw=True) if row.table.name == example.table]
    region = Region.of(page)
    annotations = {name: Annotation.of(region, name, example.fields[name]) for name in known}
    if len(rows) == 1 and not rows[0].listed:
        return [
            name
            for name, annotation in annotations.items()
            if not _stands(annotation) or _differs(annotation, rows[0].get(name))
        ]
    # Half a list row could be matched to another row.
    return [] if all(map(_stands, annotations.values())) else known


def _stands(annotation: Annotation) -> bool:
    parts = (
        part for value in annotation.values for part in (ELLIPSIS.split(value) if isinstance(value, str) else [value])
    )
    return all(locate(part, annotation.record) for part in parts)


def _differs(annotation: Annotation, reading: object) -> bool:
    """A former price may still stand on the page, struck out, and a value that was absent may have come."""
    if not isinstance(reading, str) or annotation.many:
        return False
    if not annotation.values:
        return True
    matcher = matcher_for(annotation.values[0], annotation.record.page)
    return bool(matcher.amounts) and not matcher.find(reading)


def _read_by(rules: RuleSet, pages: Iterable[Page], wanted: set[tuple[str, str]]) -> Iterator[Example]:
    for page in pages:
        if not wanted:
            return
        for row in extract(rules, page, raw=True):
            table = row.table.name
            fields = {
                name: tuple(map(str, value)) if isinstance(value, list) else str(value)
                for name, value in row.items()
                if value and (table, name) in wanted
            }
            if fields:
                wanted = wanted - {(table, name) for name in fields}
                yield Example(page.name, table, fields)
