"""Why a rule and each of its fields did or did not match on a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from webharvest.document.page import Element, Page
from webharvest.document.text import holder, one_line, text_of
from webharvest.rows import Value
from webharvest.rules.apply import Hit, admits, hits, regions, sources
from webharvest.rules.extraction import records, sequels, thread_of
from webharvest.rules.reader import ValueReader
from webharvest.rules.rule import FieldRule, Rule
from webharvest.rules.subpages import has_ending
from webharvest.rules.threads import Thread
from webharvest.rules.xpath import select

_CONTEXT = 60
_LONGEST_VALUE = 160


class RuleStep(StrEnum):
    """The steps from a page to a value, in order."""

    GATE = "gate"
    REGION = "region"
    PATH = "path"
    SOURCE = "source"
    EXPRESSION = "expression"
    TYPE = "type"


class Excerpt(NamedTuple):
    """A value in its surrounding text, each part on one line and cut short."""

    before: str
    value: str
    after: str


@dataclass(frozen=True)
class FieldVerdict:
    field: FieldRule
    matched: int
    """In how many regions the field has a value."""
    value: Value
    """The first of them."""
    failed_at: RuleStep | None
    """Where it stopped in the first region without a value; None if there is no such region."""
    reason: str


@dataclass(frozen=True)
class Verdict:
    rule: Rule
    regions: int
    rows: int
    failed_at: RuleStep | None
    """GATE or REGION, if the rule gives no row."""
    reason: str
    fields: tuple[FieldVerdict, ...]
    """Also for a page that the gate shuts out: they tell whether widening the gate would be enough."""
    children: tuple["Verdict", ...] = ()


def explain(rule: Rule, page: Page) -> Verdict:
    return _verdict(rule, page, [None])


def _verdict(rule: Rule, page: Page, parents: Sequence[Element | None]) -> Verdict:
    found = [region for parent in parents for region in regions(rule, page, parent)]
    fields = (
        tuple(_field_verdict(field, found, page, thread_of(rule, found, page)) for field in rule.fields)
        if found
        else ()
    )
    if rule.subpage and not has_ending(page, rule.subpage):
        return Verdict(rule, len(found), 0, RuleStep.GATE, f"it reads only a record's subpage {rule.subpage}", ())
    if parents == [None] and not (admits(rule, page) and any(records(rule, page))) and any(sequels(rule, page)):
        children = tuple(_verdict(child, page, found) for child in rule.children)
        return Verdict(rule, 1, 1, None, "the page goes on with the record of an earlier one", (), children)
    if not admits(rule, page):
        return Verdict(rule, len(found), 0, RuleStep.GATE, f"the gate {rule.gate} is false here", fields)
    if not found:
        data = f" in the data of {rule.json}" if rule.json else ""
        return Verdict(rule, 0, 0, RuleStep.REGION, f"the region {rule.region} selects nothing{data}", fields)
    kept = [region for parent in parents for region, _ in records(rule, page, parent)]
    rows, children = len(kept), tuple(_verdict(child, page, kept) for child in rule.children if kept)
    reason = (
        f"{rows} of {len(found)} regions are records" if rule.is_list else f"the page is {'a' if rows else 'no'} record"
    )
    if rows < len(found):
        lacking = [each.field.name for each in fields if each.field.required and each.failed_at]
        reason += f": a record needs {', '.join(lacking) or 'at least one value'}"
    return Verdict(rule, len(found), rows, None if rows else RuleStep.REGION, reason, fields, children)


def excerpt(rule: Rule, name: str, page: Page) -> Excerpt | None:
    """The field's first value on the page, in the text around it."""
    field = next((field for field in rule.fields if field.name == name), None)
    hit = next((found[0] for _, record in records(rule, page) if (found := record.get(name))), None)
    if field is None or hit is None:
        return None
    string = hit.source.string
    before, after = string[: hit.start], string[hit.end :]
    if field.source == "text":
        outside = _text_around(hit)
        before, after = outside[0] + before, after + outside[1]
    # The marks keep the space, or the lack of one, at the value's edges.
    before, after = one_line(f"{before[-4 * _CONTEXT :]}|")[:-1], one_line(f"|{after[: 4 * _CONTEXT]}")[1:]
    before = before if len(before) <= _CONTEXT else f"…{before[-_CONTEXT:]}"
    return Excerpt(
        before, _short(hit.text, _LONGEST_VALUE), after if len(after) <= _CONTEXT else f"{after[:_CONTEXT]}…"
    )


def _text_around(hit: Hit) -> tuple[str, str]:
    """What the nearest element that has enough to say shows before and after the source."""
    element = holder(hit.source.nodes[0])
    around = ("", "")
    for container in () if element is None else (element, *element.iterancestors())[:5]:
        before, found, after = text_of(container).partition(hit.source.string)
        if not found:
            break
        around = (before, after)
        if len(before) + len(after) >= _CONTEXT:
            break
    return around


def _field_verdict(field: FieldRule, found: Sequence[Element], page: Page, thread: Thread | None) -> FieldVerdict:
    reader = ValueReader(page)
    values, failures = [], []
    for region in found:
        try:
            reading = reader.read(field, hits(field, region, thread))
        except TimeoutError:
            failures.append((RuleStep.EXPRESSION, f"the expression {field.concept.expression} took too long"))
            break
        if reading.value is not None:
            values.append(reading.value)
        elif not failures:
            failures.append(_type_failure(field, reading.unparsed) if reading.unparsed else _miss(field, region))
    step, reason = failures[0] if failures else (None, "matched")
    return FieldVerdict(field, len(values), values[0] if values else None, step, reason)


def _type_failure(field: FieldRule, text: str) -> tuple[RuleStep, str]:
    convention = field.convention
    form = f' with the decimal mark "{convention.decimal}"' if convention.decimal else ""
    form += f" in the order {convention.date_order}" if convention.date_order else ""
    return RuleStep.TYPE, f'"{_short(text, _CONTEXT)}" cannot be read as {field.concept.type}{form}'


def _miss(field: FieldRule, region: Element) -> tuple[RuleStep, str]:
    if not select(field.path, region):
        return RuleStep.PATH, f"the path {field.path} selects nothing"
    string = next((source.string for source in sources(field, region) if source.string.strip()), None)
    if string is None:
        return RuleStep.SOURCE, f"the path selects a node, but its {field.source} is missing or empty"
    return (
        RuleStep.EXPRESSION,
        f'the expression {field.concept.expression} finds nothing in "{_short(string, _CONTEXT)}"',
    )


def _short(text: str, length: int) -> str:
    text = one_line(text)
    return text if len(text) <= length else f"{text[:length]}…"
