"""Which rows are only a part of their record, so that a feed or a listing must wait for the rest."""

import re
from collections.abc import Iterable, Iterator

from webharvest.document.page import Page
from webharvest.rows import Row
from webharvest.rules import RuleSet
from webharvest.rules.extraction import Match, matches
from webharvest.rules.traits import with_traits
from webharvest.store.roles import roles_of
from webharvest.urls import Aspect, host_of, is_web, is_within, place_of, view_of, view_of_record

NOWHERE = "http://saved.invalid/"
"""Where saved pages are taken to lie, so that their paths are read as addresses are."""

_NUMBERED = re.compile(r"(?:[=/_,-]|%2C|page)\d{1,2}(?:/|\.\w+)?(?:[&#]|$)|(?:start|offset)=|^\d{1,2}/", re.IGNORECASE)


def for_store(match: Match, page: Page, rules: RuleSet) -> Row:
    row = with_traits(match, page, rules)
    row.is_partial = _is_partial(row, page, rules)
    return row


def marked_rows(rules: RuleSet, page: Page, raw: bool = False, stored: bool = False) -> list[Row]:
    """As `extract`, for `joined`. With `stored`, all of them are made ready for a database."""
    found = matches(rules, page, raw)
    for row in (for_store(m, page, rules) for m in found if stored or _is_partial(m.row, page, rules)):
        if row.is_partial and not row.listed and not page.url and is_web(page.base_url):
            row.address = row.address or page.base_url
    return [match.row for match in found]


def joined(rows: Iterable[Row]) -> Iterator[Row]:
    """One row a record. Those that were in parts come last."""
    parts = []
    for row in rows:
        if row.is_partial:
            parts.append(row)
        else:
            yield row
    if len(parts) > 1:
        from webharvest.store.joining import whole_rows  # most rows need no database

        parts = whole_rows(parts)
    yield from parts


def located(name: str) -> str:
    return name if is_web(name) else NOWHERE + name.lstrip("/")


def _is_partial(row: Row, page: Page, rules: RuleSet) -> bool:
    if row.is_sequel or len({(rule.is_list, rule.subpage) for rule in rules.rules if rule.table == row.table.name}) > 1:
        return True
    may_go_on = bool(row.table.children) or any(column.is_body for column in row.table.columns)
    return not row.listed and (_is_alias(page, row) or (may_go_on and _has_pages(page, row)))


def _is_alias(page: Page, row: Row) -> bool:
    """Whether its address or its canonical link says that the record has a page of its own elsewhere on the site."""
    if not page.url:
        return False
    view, own = view_of(page.url), row.address or page.url
    is_elsewhere = host_of(own) == host_of(page.url) and place_of(own) != place_of(page.url)
    return is_elsewhere or (view.aspect is not Aspect.WHOLE and view.is_certain)


def _has_pages(page: Page, row: Row) -> bool:
    """Whether it is a numbered page, or leads to one of its own."""
    title = " ".join(str(row[name] or "") for name in roles_of(row.table.columns).name)
    if any(view_of_record(located(url), title).part > 1 for url in (page.name, page.base_url)):
        return True
    own = view_of(located(page.base_url), any_word=True)
    hrefs = (link.get("href", "") for link in page.root.iter("a", "link"))
    urls = filter(None, map(page.absolute, hrefs if own.part > 1 else filter(_NUMBERED.search, hrefs)))
    others = (view for url in urls if (view := view_of(located(url), any_word=True)).part != own.part)
    # `/products/2` leads to `/products` too, and the store will tell them apart.
    return any(view.home == own.home or (view.part > 1 and is_within(view.home, own.home)) for view in others)
