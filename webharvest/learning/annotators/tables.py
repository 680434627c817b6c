"""From discovered rules to a site's few tables: one for each kind of record, however many templates show it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from webharvest.document.page import Page
from webharvest.learning.annotators.columns import FIRST, LAST
from webharvest.learning.annotators.kinds import UNNAMED
from webharvest.learning.annotators.wrappers import ENOUGH_FOR_COLUMNS, FEW, Wrapper, is_home, texts_read
from webharvest.learning.gates.repeats import are_members
from webharvest.learning.gates.sightings import sightings
from webharvest.learning.groups import spread
from webharvest.rules.rule import Rule
from webharvest.urls import view_of

MAX_TABLES = 5
COUNTERPARTS = {"title": "name", "name": "title", "body": "description", "description": "body"}

_VAGUE = re.compile(r"(?:full_)?(?:title|name)|image|date|category|text|number|subtitle|summary")
_TITLE_START = 16


def in_one_table(found: Sequence[Wrapper], known: Sequence[Wrapper]) -> list[Wrapper]:
    """The pages of a watch list are records of one kind. Its columns are the usual ones, which any site may have."""
    votes = Counter(wrapper.rule.table for wrapper in known or found)
    table = min(votes, key=lambda table: (table in UNNAMED, -votes[table], table), default="")
    kin = [field.name for wrapper in (*known, *found) if wrapper.rule.table == table for field in wrapper.rule.fields]
    usual = {name for name in kin if name in (*FIRST, *LAST, "name") or 2 * kin.count(name) > max(2, votes[table])}
    renamed = (_renamed(wrapper, table, usual) for wrapper in found)
    return [
        replace(s, rule=replace(s.rule, fields=tuple(f for f in s.rule.fields if f.name in usual))) for s in renamed
    ]


def worth_keeping(found: Sequence[Wrapper], known: Sequence[Wrapper], pages: int, is_named: bool) -> list[Wrapper]:
    """Detail pages before lists and the richer first, so that what is left out is the poorer copy."""
    kept: list[Wrapper] = []
    if any(wrapper.size >= FEW and wrapper.has_subjects for wrapper in (*known, *found)):
        found = [wrapper for wrapper in found if wrapper.rule.is_list or wrapper.has_subjects]
    details = (wrapper for wrapper in (*known, *found) if wrapper.size >= FEW and not wrapper.rule.is_list)
    largest = sorted(details, key=lambda wrapper: -wrapper.size)[:MAX_TABLES]
    found = [wrapper for wrapper in found if not any(_is_archive(wrapper, other) for other in largest)]
    for wrapper in sorted(found, key=lambda each: (each.rule.is_list or each.size < FEW, -_richness(each))):
        others = [*known, *kept]
        tables = {other.rule.table for other in others}
        if any(copies(wrapper, other) or _stands_apart(wrapper, other) for other in others):
            continue
        if others and not wrapper.rule.is_list and is_home(wrapper.pages):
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


def _filled(rule: Rule, pages: Sequence[Page]) -> Counter[str]:
    return Counter(name for row in texts_read(rule, pages) for name in row)


def _pooled(wrappers: Sequence[Wrapper]) -> list[Wrapper]:
    """Two rules that read the same would need gates against each other, which could only rest on chance."""
    pooled: dict[tuple[Rule, frozenset[str]], Wrapper] = {}
    for wrapper in wrappers:
        key = replace(wrapper.rule, templates=()), frozenset(wrapper.hosts)
        if first := pooled.get(key):
            wrapper = Wrapper(first.rule, first.groups + wrapper.groups, [*first.strays, *wrapper.strays])
        pooled[key] = wrapper
    return list(pooled.values())


def _merits_table(wrapper: Wrapper, pages: int) -> bool:
    """Beside a site's main records stand its terms, its galleries and its index of tags."""
    is_plain = wrapper.rule.table in UNNAMED
    if wrapper.rule.is_list:
        distinct = {tuple(row.values()) for row in wrapper.rows}
        return len(distinct) >= 10 and len(wrapper.rule.fields) >= 3 and (not is_plain or wrapper.size >= FEW)
    filled = Counter(name for row in wrapper.rows for name in row)
    facts = {name for name, count in filled.items() if 2 * count > len(wrapper.rows) and not _VAGUE.fullmatch(name)}
    facts = {name for name in facts if len({row[name] for row in wrapper.rows if name in row}) > 1}
    has_substance = not facts.isdisjoint({"price", "body", "description"})
    # A few lists differ in their first entries' facts.
    enough = FEW if has_substance else 4 * FEW
    enough_if_plain = max(4 * FEW, pages / (10 if len(facts) >= FEW else 5))
    return (has_substance or len(facts) >= 2) and wrapper.size >= (enough_if_plain if is_plain else enough)


def _stands_apart(wrapper: Wrapper, other: Wrapper) -> bool:
    """A blog's "About" may have a date and a writer. But it stands at the top, where none of the many posts does."""
    ours, theirs = ({urlsplit(page.url or "").path.strip("/").count("/") for page in w.pages} for w in (wrapper, other))
    is_post = wrapper.rule.table == other.rule.table == "posts" and wrapper.hosts == other.hosts
    return is_post and wrapper.size < ENOUGH_FOR_COLUMNS <= other.size / 2 and ours == {0} and 0 not in theirs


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
    new = ours if wrapper.size >= ENOUGH_FOR_COLUMNS else {}
    fields = (field for name in theirs | new if (field := ours.get(name) or shared.get(name)))
    return replace(wrapper, rule=replace(wrapper.rule, fields=tuple(fields)))


def _renamed(wrapper: Wrapper, table: str, known: Collection[str]) -> Wrapper:
    """A title joins a column of names, and a body one of descriptions."""
    own = {field.name for field in wrapper.rule.fields}
    names = {
        name: other
        for name, other in COUNTERPARTS.items()
        if other in known and not {other} & own and name not in known
    }
    fields = (replace(f, concept=replace(f.concept, name=names.get(f.name, f.name))) for f in wrapper.rule.fields)
    return replace(wrapper, rule=replace(wrapper.rule, table=table, fields=tuple(fields)))


def copies(wrapper: Wrapper, other: Wrapper) -> bool:
    """Whether its records are those that the other gives in full: a category's list, or a quick view."""
    if other.size < FEW or wrapper.hosts.isdisjoint(other.hosts):
        return False
    if other.rule.is_list:  # entries are known again by their links, so those without one would be doubles
        return wrapper.rule.is_list and other.has_links and not wrapper.has_links and _overlap(wrapper, other)
    is_kin = wrapper.rule.table == other.rule.table
    shows_writings = is_kin or any(field.name == "author" for field in wrapper.rule.fields)
    if (is_kin and wrapper.rule.is_list) or (shows_writings and are_members(wrapper.pages, other.pages)):
        return True
    if wrapper.rule.is_list and _leads_to(wrapper.rule, wrapper, other):
        return True
    return (wrapper.rule.is_list or len(wrapper.rule.fields) <= len(other.rule.fields)) and _overlap(wrapper, other)


def _is_archive(wrapper: Wrapper, other: Wrapper) -> bool:
    """A day's archive has a title of its own, and one post in full under a headline that leads to the post's page."""
    is_kin = wrapper is not other and wrapper.rule.table == other.rule.table and not wrapper.rule.is_list
    return is_kin and _leads_to(other.rule, wrapper, other)


def _leads_to(rule: Rule, wrapper: Wrapper, other: Wrapper) -> bool:
    """Whether the titles that the rule reads link to the other's pages, however they are worded: "Bug 7: …"."""
    pages = spread(wrapper.pages, ENOUGH_FOR_COLUMNS)
    targets = [view_of(each.link_away("title")).home for each in sightings(rule, pages)]
    homes = {view_of(url).home for group in other.groups for url in group.urls()} if any(targets) else set()
    return 2 * sum(target in homes for target in targets) > len(pages)


def _overlap(wrapper: Wrapper, other: Wrapper) -> bool:
    """Whether they have many titles in common, given that the other's pages are a sample."""
    expected = min(len(wrapper.titles), len(wrapper.rows)) * len(other.pages) / max(1, other.size)
    start = _TITLE_START if wrapper.rule.is_list or other.rule.is_list else None  # lists shorten them
    ours, theirs = ({title[:start] for title in each.titles} for each in (wrapper, other))
    return len(ours & theirs) >= max(1, 0.4 * min(expected, len(other.titles)))
