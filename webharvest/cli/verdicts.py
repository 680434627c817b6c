"""What `webharvest explain` prints: the page's template, then each rule's verdict, field by field."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len

from webharvest.document.obstacles import obstacle
from webharvest.jsontext import to_json
from webharvest.redaction import printable
from webharvest.rows import Value
from webharvest.rules.explain import FieldVerdict, RuleStep, Verdict, explain

if TYPE_CHECKING:
    from webharvest.cli.cases import Case

_LONGEST_VALUE = 60


def show(case: "Case") -> None:
    sys.stdout.buffer.writelines(f"{printable(line)}\n".encode(errors="replace") for line in _lines(case))
    sys.stdout.buffer.flush()


def aligned(lines: Sequence[Sequence[str]]) -> Iterator[str]:
    """Cells in columns, in which a Chinese character takes two places."""
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        yield "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()


def quoted(value: Value) -> str:
    text = to_json(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _lines(case: "Case") -> Iterator[str]:
    verdicts = [explain(rule, case.page) for rule in case.rules.rules]
    has_rows = any(verdict.rows for verdict in verdicts)
    facts = [("Page", f"{case.page.name} ({case.page_origin})"), ("Rules", case.rules_origin)]
    facts.append(("Template", _template(case)))
    if (entry := case.stored.entry) and entry.cause:
        facts.append(("Last run", f"{entry.state} in run {entry.run}, with the cause {entry.cause}"))
    if not has_rows and (kind := obstacle(case.page)):
        facts.append(("Warning", f"the page looks {kind.value}"))
    yield from aligned(facts)
    if not verdicts:
        yield "\nThere are no rules: no records were found on this site. Show one as an example."
    for number, verdict in sorted(enumerate(verdicts, 1), key=lambda pair: pair[1].failed_at is RuleStep.GATE):
        yield ""
        yield from _rule_lines(number, verdict, in_full=not has_rows or verdict.failed_at is not RuleStep.GATE)


def _template(case: "Case") -> str:
    if case.stored.model is None:
        return "unknown: no crawl of this site is in the database"
    templates = case.stored.model.templates
    template = templates.assign(templates.measure.signature(case.page))
    former = case.stored.entry and case.stored.entry.template
    change = f"; it was {former} when it was last read" if former and former != template else ""
    if template is None:
        return f"like none that the crawls have met{change}"
    tables = " and ".join(dict.fromkeys(rule.table for rule in case.rules.rules if template in rule.templates))
    return f"{template}, which holds {tables}{change}" if tables else f"{template}, which no rule is for{change}"


def _rule_lines(number: int, verdict: Verdict, in_full: bool) -> Iterator[str]:
    rule = verdict.rule
    rows = {0: "no row", 1: "1 row"}.get(verdict.rows, f"{verdict.rows:,} rows")
    yield f"Rule {number}, for {'a list' if rule.is_list else 'a page'} of {rule.table}: {rows}"
    if verdict.failed_at is not RuleStep.GATE:
        yield f"  The gate {rule.gate} is true here."
    yield f"  {verdict.reason[0].upper()}{verdict.reason[1:]}."
    if verdict.fields and in_full:
        if verdict.failed_at is RuleStep.GATE:
            yield "  If it were true:"
        yield from aligned([cells for field in verdict.fields for cells in _field_lines(field, verdict)])
    yield from _children_lines(verdict)


def _children_lines(parent: Verdict) -> Iterator[str]:
    for verdict in parent.children:
        yield f"  Its {verdict.rule.table}: {verdict.reason}."
        yield from aligned([cells for field in verdict.fields for cells in _field_lines(field, verdict)])
        yield from (f"  {line}" for line in _children_lines(verdict))


def _field_lines(verdict: FieldVerdict, of_rule: Verdict) -> Iterator[tuple[str, str, str]]:
    field = verdict.field
    count = f"{verdict.matched} of {of_rule.regions}" if of_rule.rule.is_list else "yes" if verdict.matched else "no"
    if not verdict.matched:
        yield f"    {field.name}", count, verdict.reason
        return
    source = "" if field.source == "text" else f", {field.source}"
    expression = "" if field.concept.takes_all else f", cut by {field.concept.expression}"
    yield f"    {field.name}", count, quoted(verdict.value)
    yield "", "", f"from {field.path}{source}{expression}"
    if verdict.failed_at:
        yield "", "", f"where it is missing, {verdict.reason}"
