"""All that the report says of one site, read from one state of the database. Every list in it is bounded."""

from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa

from webharvest.changes import Change
from webharvest.report.copies import StoredPages
from webharvest.report.pages import Gap, TemplateView, failures, rowless, template_views
from webharvest.report.revisions import Revision, revisions
from webharvest.report.tables import TableView, table_views
from webharvest.rules import RuleSet
from webharvest.run.causes import meaning_of
from webharvest.run.omissions import LEFT_OUT
from webharvest.run.summary import Summary, table_summaries
from webharvest.store import changes, focus, models, overview, runs
from webharvest.store.ledger import Ledger, State
from webharvest.store.models import Version
from webharvest.store.runs import Outcome, Run

_RUNS = 30
_CHANGES = 40


@dataclass(frozen=True)
class Findings:
    history: list[Run]
    """The latest runs, the oldest first."""
    summaries: list[Summary | None]
    """For each of those; None for an earlier run that was killed."""
    summary: Summary
    waiting: int
    """Pages that the run had queued or held when it stopped."""
    version: Version | None
    language: str
    templates: list[TemplateView]
    tables: list[TableView]
    changes: list[Change]
    change_count: int
    revisions: list[Revision]
    failures: list[Gap]
    rowless: list[Gap]
    plan: focus.Plan | None

    @property
    def run(self) -> Run:
        return self.history[-1]

    @property
    def is_saved(self) -> bool:
        """Whether the run read saved pages, and so has no ledger."""
        return not self.run.scope

    @property
    def failed_counts(self) -> list[int | None]:
        return [sum(summary.failed.values()) if summary else None for summary in self.summaries]

    @property
    def left_out(self) -> list[Gap]:
        return [Gap(cause, meaning_of(cause), count, []) for cause, count in self.summary.left_out.items()]

    @classmethod
    def of(cls, connection: sa.Connection, site: str) -> Self | None:
        history = runs.latest(connection, site, _RUNS)[::-1]
        if not history:
            return None
        *earlier, run = history
        yields, causes = overview.yields(connection, run), overview.failure_counts(connection, run)
        failed = {cause: count for cause, count in causes.items() if cause not in LEFT_OUT}
        is_open = run.outcome is Outcome.RUNNING or not run.summary
        summary = _so_far(connection, run, yields, failed) if is_open else Summary.from_json(run.summary)
        summaries = [*(Summary.from_json(each.summary) if each.summary else None for each in earlier), summary]
        model = models.load(connection, site)
        version = model.version if model else None
        rules = version.rules if version else RuleSet()
        stored = StoredPages(connection, site, rules)
        tables = table_views(connection, run, summaries, stored)
        return cls(
            history,
            summaries,
            summary,
            waiting=sum(Ledger(site).count(connection, run.id, state) for state in (State.QUEUED, State.HELD)),
            version=version,
            language=stored.language,
            templates=template_views(connection, run, yields, rules),
            tables=tables,
            changes=list(changes.of_runs(connection, site, [run.id], _CHANGES)),
            change_count=changes.count(connection, site, run.id),
            revisions=revisions(model.versions if model else ()),
            failures=failures(connection, run, failed),
            rowless=rowless(connection, run, yields, stored),
            plan=focus.load(connection, site, run.scope, run.teaching),
        )


def _so_far(connection: sa.Connection, run: Run, yields: list[overview.Yield], failed: dict[str, int]) -> Summary:
    """A run writes its summary when it ends. Until then, and after a kill, the ledger tells what it has done."""
    return Summary(
        pages=sum(each.pages for each in yields),
        rows=sum(each.rows for each in yields),
        templates={each.template: each.pages for each in yields},
        tables=table_summaries(connection, run),
        failed=failed,
    )
