"""Whether a run was healthy, and whether it saw the whole site."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import parse_qsl, urlsplit

from webharvest.document.obstacles import Obstacle
from webharvest.document.roles import names_list_price
from webharvest.rows import currency_column
from webharvest.run.causes import BROKEN_RULE, CONTRADICTED, NO_RECORD, meaning_of
from webharvest.run.events import Advised, Event, Failed
from webharvest.run.gone import GONE, is_linked
from webharvest.run.summary import TableSummary, counted
from webharvest.store.ledger import Entry, State
from webharvest.urls import view_of

_LEADS_AWAY = ("redirect_off_site", "redirect_denied")
_NEVER_A_PAGE = ("robots", "not_html", "empty", "too_large", "redirect_loop", *_LEADS_AWAY)
_WALLS = (Obstacle.BLOCKED.cause, Obstacle.MAINTENANCE.cause, "http_429", "http_503")
_MEMBERS_ONLY = (Obstacle.LOGIN.cause, Obstacle.CONSENT.cause, "http_401", "http_403")
_TRY_LATER = (408, 429)
_UNPRICED = 1 / 3


@dataclass(frozen=True)
class Failures:
    """Every site has links that have never led anywhere. Of the failures, only those that may hide records count."""

    troubled: Sequence[Entry]
    record_pages: Collection[str]
    """Some of the pages that have given rows."""
    lately: int
    """The run since which a page that has failed may be in an outage."""

    @cached_property
    def hiding(self) -> list[Entry]:
        return [entry for entry in self.troubled if entry.state is not State.DONE and self._may_hide_records(entry)]

    def gaps(self, crawlers: Collection[str]) -> set[str]:
        """With those of the crawler's gaps that are no page's failure."""
        return {entry.cause or "" for entry in self.hiding} | set(crawlers).difference(e.cause for e in self.troubled)

    def _may_hide_records(self, entry: Entry) -> bool:
        if entry.status in GONE or entry.cause in (Obstacle.NOT_FOUND.cause, NO_RECORD):
            # Its rows answer for it, unless it continues a record that another page has shown.
            is_part = bool(entry.row_count) and view_of(entry.url).part > 1 and (entry.done_in or 0) >= self.lately
            return is_part and is_linked(entry)
        if entry.template:  # it has been a page before
            return entry.cause not in _LEADS_AWAY
        if entry.cause in _MEMBERS_ONLY:
            return not self._sections or _section(entry.url) in self._sections
        is_refusal = entry.status is not None and 400 <= entry.status < 500 and entry.status not in _TRY_LATER
        return not is_refusal and entry.cause not in _NEVER_A_PAGE

    @cached_property
    def _sections(self) -> set[tuple[str, ...]]:
        return set(map(_section, self.record_pages))


def complaints(failures: Failures, unread: Collection[Entry], pages: int, record_pages: int) -> Iterator[Event]:
    """What makes a run unhealthy although nothing stopped it. `unread` are the pages whose rows it could not check."""
    walled = [entry for entry in failures.hiding if entry.cause in (*_WALLS, *_MEMBERS_ONLY)]
    unchecked = [entry for entry in unread if entry.cause != BROKEN_RULE]
    if unchecked and len(unchecked) >= record_pages:
        yield _mostly(unchecked, f"{len(unchecked):,} of the {len(unchecked) + record_pages:,} pages that have rows")
    elif walled and len(walled) >= (record_pages or pages):
        yield _mostly(walled, f"{len(walled):,} of {len(walled) + pages:,} pages")


def doubts(tables: Mapping[str, TableSummary], troubled: Sequence[Entry]) -> Iterator[Event]:
    """What the user should check, although the rules have read it as they were taught."""
    for name, table in tables.items():
        column = next((column for column in table.filled if currency_column(column) in table.filled), "")
        if (
            column
            and not names_list_price(column)
            and (missing := table.rows - table.filled[column]) > _UNPRICED * table.rows
        ):
            share = f"{missing / table.rows:.0%} of the {table.rows:,} rows of {name}"
            yield Advised(f"{column} is null in {share}. If their pages show one, teach it from such a page.")
    if differing := [entry.url for entry in troubled if entry.cause == CONTRADICTED]:
        pages = f"{counted(len(differing), 'page')}, such as {min(differing)},"
        yield Advised(f"On {pages} the price that was read contradicts the one that the page declares. Check it.")


def _mostly(entries: Sequence[Entry], how_many: str) -> Failed:
    cause, _ = min(Counter(entry.cause or "" for entry in entries).items(), key=lambda item: (-item[1], item[0]))
    url = min(entry.url for entry in entries if entry.cause == cause)
    return Failed(f"{how_many} could not be read, such as {url}. {meaning_of(cause)} No stored row was harmed.")


def _section(url: str) -> tuple[str, ...]:
    """What the addresses of one kind of page tend to share."""
    parts = urlsplit(url)
    folders = parts.path.strip("/").split("/")
    first = re.sub(r"\d+", "0", folders[0]) if len(folders) > 1 or parts.query else ""
    return first, str(len(folders)), *sorted(name for name, _ in parse_qsl(parts.query))
