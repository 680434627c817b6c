"""A lead story or a pinned item that no example showed: a record of the list, in markup of its own.

It stands at the list's start, is named for what it is or has a headline that leads to the records' kind of page, and
has counterparts of most of their fields.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from webharvest.document.page import Element, Page
from webharvest.document.roles import is_named, is_named_aside
from webharvest.document.text import HEADINGS
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.inducer import induce
from webharvest.learning.lists.counterparts import counterparts
from webharvest.learning.lists.listings import Listing
from webharvest.learning.markup.destinations import headlines_of, kind_of, links_of, usual_kind
from webharvest.learning.markup.regions import route
from webharvest.learning.markup.steps import classes_of
from webharvest.learning.markup.strays import is_advert
from webharvest.rules.apply import regions
from webharvest.rules.rule import Rule

_LEVELS = 3  # how far above the list its lead may stand
_BEFORE = 4  # and how many siblings before it
_PAGES = 32
_GUESSED = 0.1  # the confidence in a counterpart


def lead_rules(rules: Sequence[Rule], model: Listing, pages: Sequence[Page]) -> list[Rule]:
    """The first of `rules` is the list's own, and `model` is one of its examples."""
    rule, title = rules[0], model.title
    by_page = {page: records for page in pages if (records := regions(rule, page))}
    if sum(map(len, by_page.values())) < 2:
        return []
    read = {record for each in rules for page in pages for record in regions(each, page)}
    holding = {above for record in read for above in route(None, record)}
    kinds: dict[tuple[str, ...], list[tuple[Region, dict[str, str | list[str]]]]] = defaultdict(list)
    for page, records in islice(by_page.items(), _PAGES):
        for block in _leads(page, [record for record in records if record in read], holding):
            values = counterparts(rule, model, Region(page, block))
            if title in values and 2 * len(values) > len(dict(model.found)):
                kinds[block.tag, *classes_of(block)[:1]].append((Region(page, block), values))
    return [lead for found in kinds.values() if (lead := _rule(rule, title, found))]


def _rule(main: Rule, title: str, found: Sequence[tuple[Region, dict[str, str | list[str]]]]) -> Rule | None:
    annotations = [Annotation.of(region, *field, _GUESSED) for region, values in found for field in values.items()]
    order = [field.name for field in main.fields]
    rule = induce(main.table, sorted(annotations, key=lambda annotation: order.index(annotation.field)), ())
    if rule is None or all(field.name != title for field in rule.fields):
        return None
    return replace(rule, fields=tuple(replace(field, required=field.name == title) for field in rule.fields))


def _leads(page: Page, records: Sequence[Element], holding: set[Element]) -> Iterator[Element]:
    """The blocks that may be a record themselves. `holding` has every element that is or holds a known one."""
    listed = {link for record in records for link in links_of(record, page)}
    kind = usual_kind(records, page)
    for block in _beside(records[0]) if records else ():
        if block in holding or is_named_aside(block) or is_advert(block):
            continue
        is_lead = is_named(block, "leading")
        inner = block.iterdescendants("article", "li") if is_lead else ()
        entries = [entry for entry in inner if next(entry.iter(*HEADINGS), None) is not None]
        for entry in entries if 1 < len(entries) <= _BEFORE else [block]:
            links = set(links_of(entry, page))
            akin = {link for link in links if kind_of(link) == kind}
            is_new = len(akin) == 1 and akin.isdisjoint(listed) if kind else links.isdisjoint(listed)
            if is_new and (is_lead or akin & headlines_of(entry, page)):
                yield entry


def _beside(first: Element) -> Iterator[Element]:
    """What stands just before a list's first record, and what is named as featured further down."""
    for level in route(None, first)[:1:-1][: _LEVELS + 1]:
        yield from islice(level.itersiblings(preceding=True), _BEFORE)
    yield from (block for block in first.itersiblings() if is_named(block, "leading"))
