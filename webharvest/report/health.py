"""Whether a run was healthy, and what to do next."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from webharvest.report.findings import Findings
from webharvest.report.tables import TableView
from webharvest.run.causes import CHOSEN_PAGES, meaning_of
from webharvest.run.session import RESUME_WITHIN
from webharvest.store.models import Origin
from webharvest.store.runs import Outcome

_MANY_GONE = 0.2
_MANY_FAILED = 0.2
_MANY_ROWLESS = 0.05
_STEPS = 12


class Level(IntEnum):
    GOOD = 0
    CHECK = 1
    BAD = 2


@dataclass(frozen=True)
class Advice:
    text: str
    command: str = ""
    section: str = ""
    """The part of the report that tells more."""


@dataclass(frozen=True)
class Health:
    level: Level
    headline: str
    steps: list[Advice]
    more_steps: int

    @classmethod
    def of(cls, findings: Findings, database: str | None) -> Self:
        """`database` is the URL that commands must name, without its password."""
        advisor = _Advisor(findings, database)
        steps = [*advisor.about_the_ending(), *advisor.about_the_rules(), *advisor.about_the_pages()]
        steps += (step for table in findings.tables for step in advisor.about_the_table(table))
        level, headline = _verdict(findings, bool(steps))
        steps = steps or [Advice("Nothing needs your attention. To take the rows out:", advisor.command("export"))]
        return cls(level, headline, steps[:_STEPS], len(steps[_STEPS:]))


def _verdict(findings: Findings, has_advice: bool) -> tuple[Level, str]:
    match findings.run.outcome:
        case Outcome.FAILED:
            return Level.BAD, "The run failed"
        case Outcome.RUNNING:
            return Level.CHECK, "The run has not finished"
        case Outcome.INTERRUPTED:
            return Level.CHECK, "The run was stopped early"
    if not findings.summary.rows:
        return Level.CHECK, "The run found no records"
    return (Level.CHECK, "The run finished, with things to check") if has_advice else (Level.GOOD, "The run is healthy")


@dataclass(frozen=True)
class _Advisor:
    findings: Findings
    database: str | None

    def command(self, name: str, *arguments: str) -> str:
        site = self.findings.run.site
        words = [site, *arguments] if name == "rules" else [*arguments, "--site", site]
        return shlex.join(["webharvest", name, *words, *(["--db", self.database] if self.database else [])])

    def about_the_ending(self) -> Iterator[Advice]:
        findings, summary = self.findings, self.findings.summary
        yield from map(Advice, summary.errors)
        waiting = f" Pages still waiting: {findings.waiting:,}." if findings.waiting else ""
        again = f"run the same command again within {RESUME_WITHIN.days} days. No stored row is lost.{waiting}"
        if findings.run.outcome is Outcome.RUNNING:
            yield Advice(f"It is still under way, or it was killed. If it no longer runs, {again}")
        elif findings.run.outcome is Outcome.INTERRUPTED:
            yield Advice(f"To finish it, {again}")
        elif not summary.errors:
            if not summary.rows:
                yield Advice("Show it one record: give `--example FIELD=VALUE` with the URL of that record's page.")
            if gaps := " ".join(meaning_of(gap) for gap in summary.gaps if gap != CHOSEN_PAGES):
                yield Advice(f"Pages may have been missed, and with them new records. {gaps}", section="pages")

    def about_the_rules(self) -> Iterator[Advice]:
        summary, version = self.findings.summary, self.findings.version
        for repair in summary.repairs:
            yield Advice(f"{repair} Look over the changed values.", section="rules")
        yield from map(Advice, summary.warnings)
        if version and version.origin is Origin.PROVISIONAL:
            yield Advice("The rules come from only a few pages. The next run learns them again.", section="rules")

    def about_the_pages(self) -> Iterator[Advice]:
        summary = self.findings.summary
        failed = sum(count for cause, count in summary.failed.items() if cause != "robots")
        if not summary.errors and failed > _MANY_FAILED * (summary.pages + failed):
            yield Advice(f"{failed:,} of {summary.pages + failed:,} pages failed.", section="pages")
        for gap in self.findings.rowless:
            pages = summary.templates.get(gap.cause, summary.pages)
            if not summary.rows or (not gap.is_expected and gap.count > _MANY_ROWLESS * pages):
                which = "" if gap.is_expected else f" of template {gap.cause}"
                text = f"No row came from {gap.count:,} of the {pages:,} pages{which}. To see why:"
                yield Advice(text, self.command("explain", gap.samples[0]))
        broken = next((gap for gap in self.findings.failures if gap.cause == "broken_rule"), None)
        if broken:
            yield Advice("To see which rules miss on the new pages:", self.command("explain", broken.samples[0]))

    def about_the_table(self, table: TableView) -> Iterator[Advice]:
        counts = table.counts
        if counts.gone > _MANY_GONE * (counts.rows + counts.gone):
            text = f"{counts.gone:,} of the {counts.rows + counts.gone:,} rows of {table.name} are gone. To list them:"
            yield Advice(text, self.command("changes", "--table", table.name))
        for field in table.fields if counts.rows else ():
            name, before = f"`{table.name}.{field.column.name}`", field.earlier_fill
            if field.has_dropped:
                yield Advice(f"{name} is filled in {field.fill:.0%} of rows, down from {before:.0%}.", section="tables")
            elif field.unparsed:
                text = f"{name} has values that are no {field.column.type}: {field.unparsed:,}."
                yield Advice(f"{text} Their text is kept in `_unparsed`.", section="tables")
            elif field.rules and not field.fill:
                yield Advice(f"{name} is empty in every row. Teach it from a page that has it.", section="tables")
