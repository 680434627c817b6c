"""From a site's templates to its few tables: one for each kind of record, however many templates show it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlsplit

from webharvest.document.page import Page
from webharvest.learning.annotation import Region
from webharvest.learning.discovery.drafts import are_for_list, draft, surveyed
from webharvest.learning.discovery.kinds import UNNAMED
from webharvest.learning.discovery.sheet import MOST
from webharvest.learning.discovery.survey import Outline
from webharvest.learning.examples.passages import letters
from webharvest.learning.groups import PageGroup
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule, RuleSet

MAX_TABLES = 5

_FEW = 3
"""Fewer pages than this are a site's odd pages, unless the site has nothing else."""
_ESSENTIALS = frozenset({"title", "name", "price", "date", "body"})
_ENOUGH_FOR_COLUMNS = 8
_NOTHING = RuleSet()
_VAGUE = re.compile(r"(?:full_)?(?:title|name)|image|date|(?:text|number|subtitle|summary)(?:_\d+)?")
_PROBES = 4
_TITLE_START = 16


@dataclass(frozen=True)
class _Source:
    """A rule, and the templates that it reads."""

    rule: Rule
    groups: tuple[PageGroup, ...]

    @property
    def size(self) -> int:
        return sum(group.size for group in self.groups)

    @cached_property
    def pages(self) -> list[Page]:
        return [page for group in self.groups for page in group.pages]

    @cached_property
    def rows(self) -> list[dict[str, str]]:
        return _rows(self.rule, self.pages)

    @cached_property
    def titles(self) -> set[str]:
        """Only their starts, since lists shorten them."""
        return {letters(row.get("title") or row.get("name", ""))[:_TITLE_START] for row in self.rows} - {""}


def discover(groups: Sequence[PageGroup], known: RuleSet = _NOTHING, new: Collection[str] | None = None) -> list[Rule]:
    """The rules to add to `known`, for the templates `new` (all of them by default)."""
    old = [_Source(rule, tuple(group for group in groups if group.template in rule.templates)) for rule in known.rules]
    pending = [group for group in groups if new is None or group.template in new]
    pending.sort(key=lambda group: (-group.size, group.template))
    elsewhere = _site_wide_texts(groups)
    adopted: list[_Source] = []
    found: list[_Source] = []
    while pending:
        group = pending.pop(0)
        if source := next((source for source in old if _is_variant(group, source, elsewhere)), None):
            # The copy gets a gate of its own.
            adopted.append(_Source(Rule(source.rule.table, source.rule.fields, source.rule.region), (group,)))
        elif source := _drafted(group, pending, elsewhere):
            found.append(source)
            pending = [other for other in pending if all(other is not own for own in source.groups)]
    adopted = [source for source in adopted if source.rule.is_list or not any(_copies(source, other) for other in old)]
    sources = adopted + _worth_keeping(found, old + adopted, sum(group.size for group in groups))
    return [replace(each.rule, templates=tuple(group.template for group in each.groups)) for each in sources]


def _site_wide_texts(groups: Sequence[PageGroup]) -> frozenset[str]:
    """What most templates say tells a lone page's furniture from its content."""
    if len(groups) < _FEW or sum(group.size for group in groups) < 20:
        return frozenset()
    largest = sorted(groups, key=lambda group: (-group.size, group.template))[:8]
    counts = Counter(text for group in largest for page in group.pages[:1] for text in Outline(Region.of(page)).texts)
    return frozenset(text for text, count in counts.items() if count >= MOST * len(largest))


def _drafted(group: PageGroup, others: Sequence[PageGroup], elsewhere: frozenset[str]) -> _Source | None:
    """Templates that differ only in what the rule does not read share it. Small ones learn it again, together."""
    rule = draft(surveyed(group.pages, elsewhere)) or _reordered_list(group.pages, elsewhere)
    if rule is None:
        return None
    source = _Source(rule, (group,))
    pooled = _Source(rule, (group, *(other for other in others if _is_variant(other, source, elsewhere))))
    if group.size < min(_ENOUGH_FOR_COLUMNS, pooled.size):
        again = draft(surveyed(pooled.pages, elsewhere))
        if again is not None and again.is_list == rule.is_list:
            return replace(pooled, rule=again)
    return pooled


def _reordered_list(pages: Sequence[Page], elsewhere: frozenset[str]) -> Rule | None:
    """Pages that list the same records in other orders have no text of their own, but any one of them is a list."""
    rule = draft(surveyed(pages[:1], elsewhere)) if len(pages) > 1 else None
    if rule is None or not rule.is_list:
        return None
    orders = {tuple(row[rule.fields[0].name] for row in _rows(rule, [page])) for page in pages[:_PROBES]}
    return rule if len(orders) > 1 else None


def _is_variant(group: PageGroup, source: _Source, elsewhere: frozenset[str]) -> bool:
    """A list's markup also serves for related items. A large template of details may have more to give."""
    if source.rule.is_list:
        return _reads(source, group) and are_for_list(
            surveyed(group.pages[: 2 * _PROBES], elsewhere), source.rule.region
        )
    return group.size < _ENOUGH_FOR_COLUMNS and not _is_home(group.pages) and _reads(source, group)


def _reads(source: _Source, group: PageGroup) -> bool:
    """Whether the rule finds on the template's pages what it nearly always finds on its own."""
    pages = group.pages[:_PROBES]
    rows = _rows(source.rule, pages)
    if len(rows) < MOST * len(pages) or not rows or not source.rows:
        return False
    ours, theirs = (Counter(name for row in some for name in row) for some in (source.rows, rows))
    usual = {name for name, count in ours.items() if count >= MOST * len(source.rows)}
    present = {name for name in usual if 2 * theirs[name] >= len(rows)}
    return usual & _ESSENTIALS <= present and len(present) >= max(min(2, len(usual)), 0.6 * len(usual))


def _rows(rule: Rule, pages: Sequence[Page]) -> list[dict[str, str]]:
    found = (fields for page in pages for _, fields in records(rule, page))
    return [{name: hits[0].text for name, hits in fields.items() if hits} for fields in found]


def _worth_keeping(found: Sequence[_Source], known: Sequence[_Source], pages: int) -> list[_Source]:
    """Detail pages before lists and the richer first, so that what is left out is the poorer copy."""
    kept: list[_Source] = []
    for source in sorted(found, key=lambda each: (each.rule.is_list or each.size < _FEW, -_richness(each))):
        others = [*known, *kept]
        tables = {other.rule.table for other in others}
        if any(_copies(source, other) for other in others):
            continue
        if source.rule.table == "articles" and all(other.rule.table != "posts" for other in (*found, *known)):
            source = replace(source, rule=replace(source.rule, table="posts"))  # they declare a date, but show none
        source = _joined(source, others)
        if others and not source.rule.is_list and _is_home(source.pages):
            continue
        if source.rule.table in tables or not others or (len(tables) < MAX_TABLES and _merits_table(source, pages)):
            kept.append(source)
    return sorted(kept, key=lambda source: -source.size)


def _is_home(pages: Sequence[Page]) -> bool:
    """A home page that shows the latest post is not that post's page."""
    addresses = (urlsplit(page.url or page.name) for page in pages)
    return all(not each.query and re.fullmatch(r"/?(?:index\.\w+)?", each.path) for each in addresses)


def _merits_table(source: _Source, pages: int) -> bool:
    """Beside a site's main records stand its terms, its galleries and its index of tags."""
    is_plain = source.rule.table in UNNAMED
    if source.rule.is_list:
        distinct = {tuple(row.values()) for row in source.rows}
        return len(distinct) >= 10 and len(source.rule.fields) >= 3 and (not is_plain or source.size >= _FEW)
    filled = Counter(name for row in source.rows for name in row)
    facts = {name for name, count in filled.items() if 2 * count > len(source.rows) and not _VAGUE.fullmatch(name)}
    has_substance = len(facts) >= 2 or not facts.isdisjoint({"price", "body", "description"})
    enough = max(4 * _FEW, pages / (10 if len(facts) >= _FEW else 5)) if is_plain else _FEW
    return has_substance and source.size >= enough


def _richness(source: _Source) -> float:
    return source.size * len(source.rule.fields)


def _joined(source: _Source, others: Sequence[_Source]) -> _Source:
    """The source under the names of the table that already has its kind of record, if one does."""
    kin = next((other for other in others if other.rule.table == source.rule.table), None)
    kin = kin or next((other for other in others if other.rule.is_list and _overlap(source, other)), None)
    if kin is None:
        return source
    theirs = {field.name: field for field in kin.rule.fields}
    ours = {_counterpart(field.name, theirs): field for field in source.rule.fields}
    fields = {name: replace(field, concept=replace(field.concept, name=name)) for name, field in ours.items()}
    if not source.rule.is_list and not kin.rule.is_list:
        found = Counter(name for row in _rows(kin.rule, source.pages) for name in row)
        shared = {name: field for name, field in theirs.items() if 2 * found[name] > len(source.pages)}
        # A few pages cannot tell a new column from chance.
        new = fields if source.size >= _ENOUGH_FOR_COLUMNS else {}
        fields = {name: field for name in theirs | new if (field := fields.get(name) or shared.get(name))}
    return replace(source, rule=replace(source.rule, table=kin.rule.table, fields=tuple(fields.values())))


def _counterpart(name: str, known: Collection[str]) -> str:
    other = {"title": "name", "name": "title"}.get(name, name)
    return other if other in known and name not in known else name


def _copies(source: _Source, other: _Source) -> bool:
    """Whether its records are those that detail pages give in full: a category's list, or a quick view."""
    if other.rule.is_list or other.size < _FEW:
        return False
    if source.rule.is_list and source.rule.table == other.rule.table:
        return True
    return (source.rule.is_list or len(source.rule.fields) <= len(other.rule.fields)) and _overlap(source, other)


def _overlap(source: _Source, other: _Source) -> bool:
    """Whether they have many titles in common, given that the other's pages are a sample."""
    expected = len(source.titles) * len(other.pages) / max(1, other.size)
    return len(source.titles & other.titles) >= max(1, 0.4 * min(expected, len(other.titles)))
