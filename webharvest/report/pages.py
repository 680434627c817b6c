"""A run's pages: by template, and by the cause for which they failed or gave no row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from webharvest.report.copies import StoredPages
from webharvest.report.patterns import patterns_of
from webharvest.rules import RuleSet
from webharvest.run.causes import meaning_of
from webharvest.store import overview
from webharvest.store.ledger import Ledger
from webharvest.store.overview import Yield
from webharvest.store.runs import Run

_TEMPLATES = 30
_CAUSES = 30
_SAMPLES = 3
_URLS_FOR_A_PATTERN = 200


@dataclass(frozen=True)
class TemplateView:
    counts: Yield
    tables: list[str]
    patterns: list[str]
    samples: list[str]


@dataclass(frozen=True)
class Gap:
    """Pages that are missing from the tables for one cause."""

    cause: str
    meaning: str
    count: int
    samples: list[str]
    is_expected: bool = False
    """Most sites have such pages: menus, logins, a page about the site."""


def template_views(connection: sa.Connection, run: Run, yields: Sequence[Yield], rules: RuleSet) -> list[TemplateView]:
    views = []
    for counts in yields[:_TEMPLATES]:
        urls = Ledger(run.site).sample(connection, counts.template, run.id, _URLS_FOR_A_PATTERN)
        tables = dict.fromkeys(rule.table for rule in rules.rules if counts.template in rule.templates)
        views.append(TemplateView(counts, list(tables), patterns_of(urls), sorted(urls[:_SAMPLES])))
    return views


def failures(connection: sa.Connection, run: Run, counts: Mapping[str, int]) -> list[Gap]:
    return [
        Gap(cause, meaning_of(cause), count, overview.failed_pages(connection, run, cause, _SAMPLES))
        for cause, count in list(counts.items())[:_CAUSES]
    ]


def rowless(connection: sa.Connection, run: Run, yields: Sequence[Yield], stored: StoredPages) -> list[Gap]:
    """The pages of each template that should have given rows, then all those that no rule is meant for."""
    read = stored.rules.templates
    unread = [each for each in yields if not each.rows and each.template not in read]
    gaps = []
    for counts in [each for each in yields if each.barren and (each.rows or each.template in read)][:_CAUSES]:
        count, samples = overview.barren_like_fruitful(connection, run, counts.template, _SAMPLES)
        samples = samples or overview.barren_pages(connection, run, counts.template, _SAMPLES)
        reason = stored.why_no_row(samples[0], counts.template)
        meaning = "A rule reads this template, and found no record here." + (
            reason and f" On the first page, {reason}."
        )
        if not count:
            meaning = "They look like a record's page, but their addresses are of another kind, as a review form's is."
        gaps.append(Gap(counts.template, meaning, count or counts.barren, samples, is_expected=not count))
    if unread:
        samples = [
            url for each in unread[:_SAMPLES] for url in overview.barren_pages(connection, run, each.template, 1)
        ]
        reason = stored.why_no_row(samples[0], unread[0].template)
        meaning = "No rule reads their templates. If one of them holds records, add an example from it."
        meaning += reason and f" As for the first page, {reason}."
        gaps.append(Gap("no rule", meaning, sum(each.pages for each in unread), samples, is_expected=True))
    return gaps
