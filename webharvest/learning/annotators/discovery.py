"""From a site's templates to rules, with no example. Templates that one rule reads are pooled under it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TypeAlias
from urllib.parse import urlsplit

from webharvest.document.page import Page
from webharvest.learning.annotation import Region
from webharvest.learning.annotators.columns import FIRST
from webharvest.learning.annotators.keys import keyed_rule, state_rule
from webharvest.learning.annotators.layout import RecordLayout
from webharvest.learning.annotators.names import identifier
from webharvest.learning.annotators.outline import MOST, Outline
from webharvest.learning.annotators.tables import COUNTERPARTS, copies, in_one_table, worth_keeping
from webharvest.learning.annotators.template import Template
from webharvest.learning.annotators.wrappers import ENOUGH_FOR_COLUMNS, FEW, Wrapper, host, is_home, texts_read
from webharvest.learning.examples.passages import letters
from webharvest.learning.gates.repeats import are_members, originals, views
from webharvest.learning.groups import PageGroup, form_of
from webharvest.learning.markup.naming import affinity
from webharvest.learning.teaching import PLAIN_CHILDREN
from webharvest.rules.rule import Concept, Rule, RuleSet
from webharvest.rules.xpath import select
from webharvest.shapes import is_view, shape_of
from webharvest.urls import Aspect, view_of

Wanted: TypeAlias = Mapping[str, Sequence[str]]
"""The fields to find, by table. With none, every kind of record and all its fields are."""

_ESSENTIALS = frozenset({"title", "name", "price", "date", "body", "link"})
_PROBES = 4


def discover(groups: Sequence[PageGroup], known: RuleSet, new: Collection[str], wanted: Wanted) -> list[Wrapper]:
    """The rules to add to `known`, for the templates `new`."""
    groups = sorted((group for group in groups if group.pages), key=lambda g: (-g.size, min(p.name for p in g.pages)))
    old = [Wrapper(rule, tuple(group for group in groups if group.template in rule.templates)) for rule in known.rules]
    site = _Discovery(groups, wanted)
    pending = [group for group in groups if group.template in new]
    adopted: list[Wrapper] = []
    found: list[Wrapper] = []
    while pending:
        group = pending.pop(0)
        if wrapper := next((wrapper for wrapper in old if site.is_variant(group, wrapper)), None):
            # The copy gets a gate of its own.
            adopted.append(Wrapper(replace(wrapper.rule, gate="true()", address=""), (group,)))
        elif (wrapper := site.wrapper(group, pending)) and not site.is_view(wrapper):
            found.append(wrapper)
            pooled = {own.template for own in wrapper.groups}
            pending = [other for other in pending if other.template not in pooled]
    adopted = [
        wrapper for wrapper in adopted if wrapper.rule.is_list or not any(copies(wrapper, other) for other in old)
    ]
    if site.is_watch_list:
        kept = found if wanted else in_one_table(found, old)
    else:
        kept = worth_keeping(found, old + adopted, sum(group.size for group in groups), is_named=bool(wanted))
    return [replace(s, rule=replace(s.rule, templates=tuple(g.template for g in s.groups))) for s in adopted + kept]


class _Discovery:
    def __init__(self, groups: Sequence[PageGroup], wanted: Wanted) -> None:
        self._groups, self._wanted = groups, wanted
        self._templates: dict[str, Template] = {}
        hosts = Counter(host(page) for group in groups for page in group.pages)
        self.is_watch_list = len(hosts) >= FEW and hosts.total() <= FEW * len(hosts)
        """Its pages are single ones on many hosts."""

    @cached_property
    def _elsewhere(self) -> frozenset[str]:
        """What most templates say tells a lone page's boilerplate from its content."""
        if len(self._groups) < FEW or sum(group.size for group in self._groups) < 20:
            return frozenset()
        pages = [min(group.pages, key=lambda page: page.name) for group in self._groups[:8]]
        counts = Counter(text for page in pages for text in Outline(Region.of(page)).texts)
        return frozenset(text for text, count in counts.items() if count >= MOST * len(pages))

    def wrapper(self, group: PageGroup, others: Sequence[PageGroup]) -> Wrapper | None:
        """Templates that differ only in what the rule does not read share it. Small ones learn it again, together."""
        if group.pages[0].is_data:
            return self._keyed(keyed_rule(group.pages), group, others)
        wrapper = self._induced(self._template(group), (group,)) or self._reordered_list(group)
        self._templates.pop(group.template)
        if wrapper is None:
            return self._keyed(state_rule(group.pages), group, others)
        pooled = replace(
            wrapper, groups=(*wrapper.groups, *(other for other in others if self.is_variant(other, wrapper)))
        )
        if group.size < min(ENOUGH_FOR_COLUMNS, pooled.size):
            again = self._induced(Template(pooled.pages, self._elsewhere), pooled.groups)
            if again is not None and again.rule.is_list == wrapper.rule.is_list:
                pooled = again.without(wrapper.strays)
            elif again is not None and again.rule.is_list:  # a page or two of short lists may pass for records
                pooled = again
        return pooled if pooled.rule.is_list else pooled.without(views(pooled.pages))

    def _keyed(self, rule: Rule | None, group: PageGroup, others: Sequence[PageGroup]) -> Wrapper | None:
        if rule is None:
            return None
        for table, asked in islice(self._wanted.items(), 1):
            fields = {identifier(field.name): field for field in reversed(rule.fields)}
            found = {name: fields[identifier(name)] for name in asked if identifier(name) in fields}
            named = tuple(replace(field, concept=Concept(name)) for name, field in found.items())
            children = tuple(child for child in rule.children if child.table in asked)
            rule = replace(rule, table=table, fields=named, children=children)
        wrapper = Wrapper(rule, (group,))
        return (
            replace(wrapper, groups=(group, *(other for other in others if _reads(wrapper, other))))
            if rule.fields
            else None
        )

    def is_variant(self, group: PageGroup, wrapper: Wrapper) -> bool:
        """A list's markup also serves for related items. A large template of details may have more to give."""
        if host(group.pages[0]) not in wrapper.hosts:
            return False
        if group.pages[0].is_data:
            return _reads(wrapper, group)
        if wrapper.rule.is_list:
            return _reads(wrapper, group) and self._template(group).is_list
        are_numbered = all(view_of(page.name).aspect is Aspect.PART for page in group.pages)
        if (group.size >= ENOUGH_FOR_COLUMNS and not are_numbered) or is_home(group.pages):
            return False
        if are_members(group.pages, wrapper.pages):
            return False
        if not _reads(wrapper, group) or set(group.pages) <= set(views([*wrapper.pages, *group.pages])):
            return False
        return not _shows_several(wrapper.rule, group.pages[0]) or not self._template(group).is_list

    def is_view(self, wrapper: Wrapper) -> bool:
        """Whether its pages are other templates' under a query: a page's history, or a list filtered to nothing."""
        own = [urlsplit(page.name) for page in wrapper.pages]
        if wrapper.rule.is_list or 2 * sum(bool(each.query) for each in own) <= len(own):
            return False
        templates = {group.template for group in wrapper.groups}
        others = [page.name for group in self._groups if group.template not in templates for page in group.pages]
        paths = {urlsplit(name).path for name in others} if len({each.path for each in own}) > 1 else set()
        shapes = set(map(shape_of, others))
        return 2 * sum(each.path in paths or is_view(each.geturl(), shapes) for each in own if each.query) > len(own)

    def _template(self, group: PageGroup) -> Template:
        """All pages have a say in whether it is a list: a month's archive may have one entry, and no further page."""
        if group.template not in self._templates:
            pages = originals(group.pages)
            firsts, template = _first_pages(pages), Template(pages, self._elsewhere)
            is_kept = len(firsts) == len(pages) or template.is_list
            self._templates[group.template] = template if is_kept else Template(firsts, self._elsewhere)
        return self._templates[group.template]

    def _induced(self, template: Template, groups: tuple[PageGroup, ...]) -> Wrapper | None:
        asked = {identifier(name) for fields in self._wanted.values() for name in fields}
        layout = template.layout(asked, may_be_list=not self.is_watch_list)
        if layout is None:
            return None
        table, names = _asked_for(layout, self._wanted) if self._wanted else (layout.table, layout.names)
        rule = layout.rule(table, names)
        if rule is None:
            return None
        return Wrapper(rule, groups).without(layout.strays, set(template.pages) - set(layout.pages))

    def _reordered_list(self, group: PageGroup) -> Wrapper | None:
        """Pages that list the same records in other orders have no text of their own, but any one of them is a list."""
        pages = sorted(group.pages, key=lambda page: page.name)[:_PROBES]
        template = Template(pages[:1], self._elsewhere)
        wrapper = self._induced(template, (group,)) if len(pages) > 1 and template.is_list else None
        if wrapper is None or not wrapper.rule.is_list:
            return None
        orders = {str(texts_read(wrapper.rule, [page])) for page in pages}
        return wrapper if len(orders) > 1 else None


def _asked_for(layout: RecordLayout, wanted: Wanted) -> tuple[str, dict[str, str]]:
    """The table of whose fields the layout has the largest share, if that is over half, and the column for each."""

    def column_for(field: str) -> str:
        name, columns = identifier(field), layout.names
        same = columns.get(name) or columns.get(COUNTERPARTS.get(name, ""))
        return same or next(
            (columns[other] for other in columns if affinity(field, other) == 1 and name not in FIRST), ""
        )

    found = {table: {f: column for f in fields if (column := column_for(f))} for table, fields in wanted.items()}
    shares = {table: len(found[table]) / max(len(set(fields) - PLAIN_CHILDREN), 1) for table, fields in wanted.items()}
    table = max(shares, key=shares.__getitem__)
    # Many records have a title, but only a product has a price.
    is_met = shares[table] > 0.5 or {"title", "price"} <= set(found[table].values())
    return table, found[table] if is_met else {}


def _first_pages(pages: Sequence[Page]) -> Sequence[Page]:
    """On a thread's later pages, replies stand where its text does on the first."""
    firsts = [page for page in pages if (view := view_of(page.name)).part == 1 or not view.is_certain]
    return firsts if len(firsts) >= ENOUGH_FOR_COLUMNS else pages


def _shows_several(rule: Rule, page: Page) -> bool:
    """Whether the place of the record's title holds several, as on an index that shows its posts in full."""
    return len(select(rule.fields[0].path, page.root)) > 1 or not any(
        letters(row.get(rule.fields[0].name, "")) in letters(page.root.findtext(".//title", ""))
        for row in texts_read(rule, [page])
    )


def _reads(wrapper: Wrapper, group: PageGroup) -> bool:
    """Whether the rule finds on the template's pages what it nearly always finds on its own."""
    pages = group.pages[:_PROBES]
    rows = texts_read(wrapper.rule, pages)
    if len(rows) < MOST * len(pages) or not rows or not wrapper.rows:
        return False
    ours, theirs = (Counter(name for row in some for name in row) for some in (wrapper.rows, rows))
    usual = {name for name, count in ours.items() if count >= MOST * len(wrapper.rows)}
    present = {name for name in ours if 2 * theirs[name] >= len(rows)}
    needed = {name for name in _ESSENTIALS if 2 * ours[name] > len(wrapper.rows)}
    forms = {form_of(page.name) for page in wrapper.pages}
    if not wrapper.rule.is_list and all(form_of(page.name) not in forms for page in pages):
        needed |= usual  # any page has a heading and a text
    return needed <= present and len(usual & present) >= max(min(2, len(usual)), 0.6 * len(usual))
