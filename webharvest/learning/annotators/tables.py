"""From a site's templates to its few tables: one for each kind of record, however many templates show it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TypeAlias
from urllib.parse import urlsplit

from webharvest.document.page import Page
from webharvest.document.vocabulary import names
from webharvest.learning.annotation import Region
from webharvest.learning.annotators.columns import FIRST, LAST
from webharvest.learning.annotators.keys import keyed_rule
from webharvest.learning.annotators.kinds import UNNAMED
from webharvest.learning.annotators.layout import RecordLayout
from webharvest.learning.annotators.names import identifier
from webharvest.learning.annotators.outline import MOST, Outline
from webharvest.learning.annotators.template import Template
from webharvest.learning.examples.passages import letters
from webharvest.learning.gates.repeats import originals, views
from webharvest.learning.gates.sightings import sightings
from webharvest.learning.groups import PageGroup, form_of
from webharvest.learning.markup.naming import affinity
from webharvest.rules.extraction import records
from webharvest.rules.rule import Concept, Rule, RuleSet
from webharvest.rules.xpath import select
from webharvest.shapes import is_view, shape_of
from webharvest.urls import Aspect, view_of

Wanted: TypeAlias = Mapping[str, Sequence[str]]
"""The fields to find, by table. With none, every kind of record and all its fields are."""

MAX_TABLES = 5

_FEW = 3
"""Fewer pages than this are a site's odd pages, unless the site has nothing else."""
_ESSENTIALS = frozenset({"title", "name", "price", "date", "body", "link"})
_COUNTERPARTS = {"title": "name", "name": "title", "body": "description", "description": "body"}
_ENOUGH_FOR_COLUMNS = 8
_VAGUE = re.compile(r"(?:full_)?(?:title|name)|image|date|category|text|number|subtitle|summary")
_PROBES = 4
_TITLE_START = 16


@dataclass(frozen=True)
class Wrapper:
    """A discovered rule, and the templates that it reads."""

    rule: Rule
    groups: tuple[PageGroup, ...]
    strays: Sequence[Page] = ()
    """Pages of those templates that show no such record."""

    @property
    def size(self) -> int:
        return sum(group.size for group in self.groups)

    @property
    def has_links(self) -> bool:
        return any(field.name == "link" for field in self.rule.fields)

    @cached_property
    def pages(self) -> list[Page]:
        return [page for group in self.groups for page in group.pages]

    def without(self, strays: Sequence[Page], unknown: Collection[Page] = ()) -> "Wrapper":
        out = {*strays, *unknown}
        groups = tuple(replace(group, pages=[page for page in group.pages if page not in out]) for group in self.groups)
        return Wrapper(self.rule, groups, [*self.strays, *strays])

    @cached_property
    def hosts(self) -> set[str]:
        return set(map(_host, self.pages))

    @cached_property
    def rows(self) -> list[dict[str, str]]:
        return _rows(self.rule, self.pages[: 5 * _ENOUGH_FOR_COLUMNS])

    @cached_property
    def is_unlisted(self) -> bool:
        return all(page.is_unlisted for page in self.pages)

    @cached_property
    def has_subjects(self) -> bool:
        """Whether each of its pages has a title of its own. An index borrows its first entry's, or shares one."""
        seen = [each for each in sightings(self.rule, self.pages) if view_of(each.page.name).part == 1]
        title = self.rule.fields[0].name
        if self.rule.is_list or 2 * sum(bool(each.link_away(title)) for each in seen) > len(seen):
            return False
        distinct = {tuple(each.values.items()): each.values.get(title) for each in seen}
        own = sum(count for count in Counter(distinct.values()).values() if count <= _FEW)
        return min(len(seen), _FEW) <= len(distinct) < 2 * own

    @cached_property
    def titles(self) -> set[str]:
        is_table = self.rule.is_list and not any(field.name in ("title", "name") for field in self.rule.fields)
        texts = (text for row in self.rows for name, text in row.items() if is_table or name in ("title", "name"))
        return set(map(letters, texts)) - {""}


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
        wrapper for wrapper in adopted if wrapper.rule.is_list or not any(_copies(wrapper, other) for other in old)
    ]
    if site.is_watch_list:
        kept = found if wanted else _in_one_table(found, old)
    else:
        kept = _worth_keeping(found, old + adopted, sum(group.size for group in groups), is_named=bool(wanted))
    return [replace(s, rule=replace(s.rule, templates=tuple(g.template for g in s.groups))) for s in adopted + kept]


class _Discovery:
    def __init__(self, groups: Sequence[PageGroup], wanted: Wanted) -> None:
        self._groups, self._wanted = groups, wanted
        self._templates: dict[str, Template] = {}
        hosts = Counter(_host(page) for group in groups for page in group.pages)
        self.is_watch_list = len(hosts) >= _FEW and hosts.total() <= _FEW * len(hosts)
        """Its pages are single ones on many hosts."""

    @cached_property
    def _elsewhere(self) -> frozenset[str]:
        """What most templates say tells a lone page's boilerplate from its content."""
        if len(self._groups) < _FEW or sum(group.size for group in self._groups) < 20:
            return frozenset()
        pages = [min(group.pages, key=lambda page: page.name) for group in self._groups[:8]]
        counts = Counter(text for page in pages for text in Outline(Region.of(page)).texts)
        return frozenset(text for text, count in counts.items() if count >= MOST * len(pages))

    def wrapper(self, group: PageGroup, others: Sequence[PageGroup]) -> Wrapper | None:
        """Templates that differ only in what the rule does not read share it. Small ones learn it again, together."""
        if group.pages[0].is_data:
            return self._keyed(group, others)
        wrapper = self._induced(self._template(group), (group,)) or self._reordered_list(group)
        self._templates.pop(group.template)
        if wrapper is None:
            return None
        pooled = replace(
            wrapper, groups=(*wrapper.groups, *(other for other in others if self.is_variant(other, wrapper)))
        )
        if group.size < min(_ENOUGH_FOR_COLUMNS, pooled.size):
            again = self._induced(Template(pooled.pages, self._elsewhere), pooled.groups)
            if again is not None and again.rule.is_list == wrapper.rule.is_list:
                pooled = again.without(wrapper.strays)
            elif again is not None and again.rule.is_list:  # a page or two of short lists may pass for records
                pooled = again
        return pooled if pooled.rule.is_list else pooled.without(views(pooled.pages))

    def _keyed(self, group: PageGroup, others: Sequence[PageGroup]) -> Wrapper | None:
        if (rule := keyed_rule(group.pages)) is None:
            return None
        for table, asked in islice(self._wanted.items(), 1):
            fields = {identifier(field.name): field for field in reversed(rule.fields)}
            found = {name: fields[identifier(name)] for name in asked if identifier(name) in fields}
            rule = Rule(table, tuple(replace(f, concept=Concept(name)) for name, f in found.items()), rule.region)
        wrapper = Wrapper(rule, (group,))
        return (
            replace(wrapper, groups=(group, *(other for other in others if _reads(wrapper, other))))
            if rule.fields
            else None
        )

    def is_variant(self, group: PageGroup, wrapper: Wrapper) -> bool:
        """A list's markup also serves for related items. A large template of details may have more to give."""
        if _host(group.pages[0]) not in wrapper.hosts:
            return False
        if group.pages[0].is_data:
            return _reads(wrapper, group)
        if wrapper.rule.is_list:
            return _reads(wrapper, group) and self._template(group).is_list
        are_numbered = all(view_of(page.name).aspect is Aspect.PART for page in group.pages)
        if (group.size >= _ENOUGH_FOR_COLUMNS and not are_numbered) or _is_home(group.pages):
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
        orders = {str(_rows(wrapper.rule, [page])) for page in pages}
        return wrapper if len(orders) > 1 else None


def _asked_for(layout: RecordLayout, wanted: Wanted) -> tuple[str, dict[str, str]]:
    """The table of whose fields the layout has the largest share, if that is over half, and the column for each."""

    def column_for(field: str) -> str:
        name, columns = identifier(field), layout.names
        same = columns.get(name) or columns.get(_COUNTERPARTS.get(name, ""))
        return same or next(
            (columns[other] for other in columns if affinity(field, other) == 1 and name not in FIRST), ""
        )

    found = {table: {f: column for f in fields if (column := column_for(f))} for table, fields in wanted.items()}
    table = max(wanted, key=lambda table: len(found[table]) / len(wanted[table]))
    # Many records have a title, but only a product has a price.
    is_met = 2 * len(found[table]) > len(wanted[table]) or {"title", "price"} <= set(found[table].values())
    return table, found[table] if is_met else {}


def _first_pages(pages: Sequence[Page]) -> Sequence[Page]:
    """On a thread's later pages, replies stand where its text does on the first."""
    firsts = [page for page in pages if (view := view_of(page.name)).part == 1 or not view.is_certain]
    return firsts if len(firsts) >= _ENOUGH_FOR_COLUMNS else pages


def _shows_several(rule: Rule, page: Page) -> bool:
    """Whether the place of the record's title holds several, as on an index that shows its posts in full."""
    return len(select(rule.fields[0].path, page.root)) > 1 or not any(
        letters(row.get(rule.fields[0].name, "")) in letters(page.root.findtext(".//title", ""))
        for row in _rows(rule, [page])
    )


def _reads(wrapper: Wrapper, group: PageGroup) -> bool:
    """Whether the rule finds on the template's pages what it nearly always finds on its own."""
    pages = group.pages[:_PROBES]
    rows = _rows(wrapper.rule, pages)
    if len(rows) < MOST * len(pages) or not rows or not wrapper.rows:
        return False
    ours, theirs = (Counter(name for row in some for name in row) for some in (wrapper.rows, rows))
    usual = {name for name, count in ours.items() if count >= MOST * len(wrapper.rows)}
    present = {name for name in ours if 2 * theirs[name] >= len(rows)}
    needed = {name for name in _ESSENTIALS if 2 * ours[name] > len(wrapper.rows)}
    if not wrapper.rule.is_list and {form_of(page.name) for page in wrapper.pages}.isdisjoint(
        form_of(p.name) for p in pages
    ):
        needed |= usual  # any page has a heading and a text
    return needed <= present and len(usual & present) >= max(min(2, len(usual)), 0.6 * len(usual))


def _rows(rule: Rule, pages: Sequence[Page]) -> list[dict[str, str]]:
    found = (fields for page in pages for _, fields in islice(records(rule, page), 200))
    return [{name: hits[0].text for name, hits in fields.items() if hits} for fields in found]


def _filled(rule: Rule, pages: Sequence[Page]) -> Counter[str]:
    return Counter(name for row in _rows(rule, pages) for name in row)


def _host(page: Page) -> str:
    return urlsplit(page.url or page.canonical or "").netloc.removeprefix("www.")


def _in_one_table(found: Sequence[Wrapper], known: Sequence[Wrapper]) -> list[Wrapper]:
    """The pages of a watch list are records of one kind. Its columns are the usual ones, which any site may have."""
    votes = Counter(wrapper.rule.table for wrapper in known or found)
    table = min(votes, key=lambda table: (table in UNNAMED, -votes[table], table), default="")
    kin = [field.name for wrapper in (*known, *found) if wrapper.rule.table == table for field in wrapper.rule.fields]
    usual = {name for name in kin if name in (*FIRST, *LAST, "name") or 2 * kin.count(name) > max(2, votes[table])}
    renamed = (_renamed(wrapper, table, usual) for wrapper in found)
    return [
        replace(s, rule=replace(s.rule, fields=tuple(f for f in s.rule.fields if f.name in usual))) for s in renamed
    ]


def _worth_keeping(found: Sequence[Wrapper], known: Sequence[Wrapper], pages: int, is_named: bool) -> list[Wrapper]:
    """Detail pages before lists and the richer first, so that what is left out is the poorer copy."""
    kept: list[Wrapper] = []
    if any(wrapper.size >= _FEW and wrapper.has_subjects for wrapper in (*known, *found)):
        found = [wrapper for wrapper in found if wrapper.rule.is_list or wrapper.has_subjects]
    for wrapper in sorted(found, key=lambda each: (each.rule.is_list or each.size < _FEW, -_richness(each))):
        others = [*known, *kept]
        tables = {other.rule.table for other in others}
        if any(_copies(wrapper, other) for other in others):
            continue
        if others and not wrapper.rule.is_list and _is_home(wrapper.pages):
            continue
        if wrapper.is_unlisted and any(not (other.is_unlisted or other.rule.is_list) for other in (*known, *found)):
            continue
        if is_named:
            kept.append(wrapper)
            continue
        if wrapper.rule.table == "articles" and all(other.rule.table != "posts" for other in (*found, *known)):
            wrapper = replace(wrapper, rule=replace(wrapper.rule, table="posts"))  # they declare no date
        if wrapper.rule.table in UNNAMED and any(_is_other_kind(wrapper, other) for other in others):
            continue
        wrapper = _joined(wrapper, others)
        if wrapper.rule.table in tables or not others or (len(tables) < MAX_TABLES and _merits_table(wrapper, pages)):
            kept.append(wrapper)
    return sorted(_pooled(kept), key=lambda wrapper: -wrapper.size)


def _pooled(wrappers: Sequence[Wrapper]) -> list[Wrapper]:
    """Two rules that read the same would need gates against each other, which could only rest on chance."""
    pooled: dict[tuple[Rule, frozenset[str]], Wrapper] = {}
    for wrapper in wrappers:
        key = replace(wrapper.rule, templates=()), frozenset(wrapper.hosts)
        if first := pooled.get(key):
            wrapper = Wrapper(first.rule, first.groups + wrapper.groups, [*first.strays, *wrapper.strays])
        pooled[key] = wrapper
    return list(pooled.values())


def _is_home(pages: Sequence[Page]) -> bool:
    """A home page that shows the latest post is not that post's page."""
    addresses = (urlsplit(page.url or page.name) for page in pages)
    return all(not each.query and re.fullmatch(r"/?(?:index\.\w+)?", each.path) for each in addresses)


def _merits_table(wrapper: Wrapper, pages: int) -> bool:
    """Beside a site's main records stand its terms, its galleries and its index of tags."""
    is_plain = wrapper.rule.table in UNNAMED
    if wrapper.rule.is_list:
        distinct = {tuple(row.values()) for row in wrapper.rows}
        return len(distinct) >= 10 and len(wrapper.rule.fields) >= 3 and (not is_plain or wrapper.size >= _FEW)
    filled = Counter(name for row in wrapper.rows for name in row)
    facts = {name for name, count in filled.items() if 2 * count > len(wrapper.rows) and not _VAGUE.fullmatch(name)}
    facts = {name for name in facts if len({row[name] for row in wrapper.rows if name in row}) > 1}
    has_substance = not facts.isdisjoint({"price", "body", "description"})
    # A few lists differ in their first entries' facts.
    enough = _FEW if has_substance else 4 * _FEW
    enough_if_plain = max(4 * _FEW, pages / (10 if len(facts) >= _FEW else 5))
    return (has_substance or len(facts) >= 2) and wrapper.size >= (enough_if_plain if is_plain else enough)


def _is_other_kind(wrapper: Wrapper, other: Wrapper) -> bool:
    """Records that give no sign of what they are share a table only if they have its columns."""
    ours, theirs = ({field.name for field in each.rule.fields} - {"link"} for each in (wrapper, other))
    return wrapper.rule.table == other.rule.table and 2 * len(ours & theirs) <= len(ours | theirs)


def _richness(wrapper: Wrapper) -> float:
    return wrapper.size * len(wrapper.rule.fields)


def _joined(wrapper: Wrapper, others: Sequence[Wrapper]) -> Wrapper:
    """The wrapper under the names of the table that already has its kind of record, if one does."""
    kin = next((other for other in others if other.rule.table == wrapper.rule.table), None)
    kin = kin or next((other for other in others if other.rule.is_list and _overlap(wrapper, other)), None)
    if kin is None:
        return wrapper
    theirs = {field.name: field for field in kin.rule.fields}
    wrapper = _renamed(wrapper, kin.rule.table, theirs)
    if wrapper.rule.is_list or kin.rule.is_list:
        return wrapper
    ours = {field.name: field for field in wrapper.rule.fields}
    found, own = _filled(kin.rule, wrapper.pages * (wrapper.hosts <= kin.hosts)), _filled(wrapper.rule, wrapper.pages)
    shared = {name: field for name, field in theirs.items() if 2 * found[name] > len(wrapper.pages)}
    if "price" in shared and all(found[name] >= own[name] for name, field in theirs.items() if not field.join):
        # The same design: a description that is not in its place is missing, and what both show has been judged.
        judged = _filled(wrapper.rule, kin.pages)
        ours = theirs | {name: field for name, field in ours.items() if name not in theirs and not judged[name]}
    # A few pages cannot tell a new column from chance.
    new = ours if wrapper.size >= _ENOUGH_FOR_COLUMNS else {}
    fields = (field for name in theirs | new if (field := ours.get(name) or shared.get(name)))
    return replace(wrapper, rule=replace(wrapper.rule, fields=tuple(fields)))


def _renamed(wrapper: Wrapper, table: str, known: Collection[str]) -> Wrapper:
    """A title joins a column of names, and a body one of descriptions."""
    own = {field.name for field in wrapper.rule.fields}
    names = {
        name: other
        for name, other in _COUNTERPARTS.items()
        if other in known and not {other} & own and name not in known
    }
    fields = (replace(f, concept=replace(f.concept, name=names.get(f.name, f.name))) for f in wrapper.rule.fields)
    return replace(wrapper, rule=replace(wrapper.rule, table=table, fields=tuple(fields)))


def _copies(wrapper: Wrapper, other: Wrapper) -> bool:
    """Whether its records are those that the other gives in full: a category's list, or a quick view."""
    if other.size < _FEW or wrapper.hosts.isdisjoint(other.hosts):
        return False
    if other.rule.is_list:  # entries are known again by their links, so those without one would be doubles
        return wrapper.rule.is_list and other.has_links and not wrapper.has_links and _overlap(wrapper, other)
    if wrapper.rule.table == other.rule.table and (wrapper.rule.is_list or _of_members(wrapper) > _of_members(other)):
        return True
    if wrapper.rule.is_list and _leads_to(wrapper, other):
        return True
    return (wrapper.rule.is_list or len(wrapper.rule.fields) <= len(other.rule.fields)) and _overlap(wrapper, other)


def _leads_to(entries: Wrapper, other: Wrapper) -> bool:
    """Whether their titles link to the other's pages, however they are worded there: "Bug 7: …", or "Re: …"."""
    seen = sightings(entries.rule, entries.pages[:_ENOUGH_FOR_COLUMNS])
    targets = [view_of(each.link_away("title")).home for each in seen]
    homes = {view_of(url).home for group in other.groups for url in group.urls()} if any(targets) else set()
    return 2 * sum(target in homes for target in targets) > len(targets)


def _of_members(wrapper: Wrapper) -> bool:
    """A member's page repeats what they wrote elsewhere."""
    return all(names("profile").search(page.name) for page in wrapper.pages)


def _overlap(wrapper: Wrapper, other: Wrapper) -> bool:
    """Whether they have many titles in common, given that the other's pages are a sample."""
    expected = min(len(wrapper.titles), len(wrapper.rows)) * len(other.pages) / max(1, other.size)
    start = _TITLE_START if wrapper.rule.is_list or other.rule.is_list else None  # lists shorten them
    ours, theirs = ({title[:start] for title in each.titles} for each in (wrapper, other))
    return len(ours & theirs) >= max(1, 0.4 * min(expected, len(other.titles)))
