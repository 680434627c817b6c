"""What `webharvest try` does: learn from a few fetched pages, and show what they give."""

import sys
from collections.abc import Mapping, Sequence

from webharvest.api import NothingLearned, learn_rules
from webharvest.cli import samples
from webharvest.cli.targets import Crawl
from webharvest.cli.terminal import emit, say
from webharvest.cli.verdicts import aligned, quoted
from webharvest.document.obstacles import obstacle
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.middlewares.sampling import Sampling
from webharvest.rows import Row, Table
from webharvest.rules import RuleSet, tables
from webharvest.store.partial import joined, marked_rows

_ROWS_SHOWN = 20
_PAGES_NAMED = 5


def show(crawl: Crawl, overrides: Mapping[str, object], more: int) -> None:
    sampling = samples.fetch(crawl, overrides, more)
    rules = _rules(sampling)
    found = {page: marked_rows(rules, page) for page in sampling.pages.values()}
    rows = list(joined(row for page_rows in found.values() for row in page_rows))
    barren = [page for page, page_rows in found.items() if not page_rows]
    if not rows:
        raise HarvestError(f"The rules find no row.{_named(barren)}")
    if not sys.stdout.isatty():
        emit(rows)
    for table in tables(rules).values():
        _show_table(table, [row for row in rows if row.table.name == table.name])
    if barren:
        say(f"\nThese pages gave no row:{_named(barren)}")
    say(f"\nPages: {len(found):,}. Rows: {len(rows):,}. Nothing was stored; `webharvest crawl` harvests the site.")


def _rules(sampling: Sampling) -> RuleSet:
    site, pages = sampling.site, sampling.pages
    for url in () if site.rules else site.example_urls:
        if (name := sampling.name_of(url)) not in pages:
            cause = sampling.failures.get(name, "the crawl ended first").replace("_", " ")
            raise HarvestError(f"The example page {name} could not be fetched: {cause}.")
    if not pages:
        raise HarvestError("No page was fetched." + ("" if sampling.failures else " Give --pages 1 or more."))
    teaching = site.teaching(lambda page: sampling.name_of(site.url_of(page)))
    try:
        return site.rules or learn_rules(list(pages), pages.get, teaching)
    except NothingLearned as error:
        raise HarvestError(f"{error}{_named(list(pages.values()))}") from None


def _show_table(table: Table, rows: Sequence[Row]) -> None:
    """The table may be too wide for the terminal, so each field also gets a line."""
    say(f"\n{table.name}: {len(rows):,} row{'' if len(rows) == 1 else 's'}")
    if sys.stdout.isatty():
        from webharvest.cli.tables import show_rows

        show_rows(table, rows[:_ROWS_SHOWN])
        if len(rows) > _ROWS_SHOWN:
            say(f"  Those are the first {_ROWS_SHOWN}. A pipe or a file gets them all.\n")
    lines = []
    for column in table.columns:
        values = [row[column.name] for row in rows if row[column.name] is not None]
        unparsed = sum(column.name in texts for row in rows if isinstance(texts := row.get("_unparsed"), dict))
        filled = f"{len(values)} of {len(rows)}" + (f", {unparsed} unparsed" if unparsed else "")
        kind = f"{'list of ' * column.many}{column.type}"
        lines.append((f"  {column.name}", kind, filled, quoted(values[0]) if values else ""))
    say("\n".join(aligned(lines)))
    for child in table.children:
        _show_table(child.table, [each for row in rows for each in row.children(child.name)])


def _named(pages: Sequence[Page]) -> str:
    named = [page.name + (f" (it looks {kind.value})" if (kind := obstacle(page)) else "") for page in pages]
    if rest := len(named[_PAGES_NAMED:]):
        named[_PAGES_NAMED:] = [f"and {rest} more"]
    return "".join(f"\n  {name}" for name in named)
