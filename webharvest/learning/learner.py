"""From samples of a site's templates to its rules: the order in which the other modules work."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from webharvest.document.page import Page
from webharvest.learning.addresses import with_addresses
from webharvest.learning.children import with_children, with_plain_children, with_subpages
from webharvest.learning.columns import type_columns
from webharvest.learning.gates.admission import Admission, admit
from webharvest.learning.gates.learn import OPEN
from webharvest.learning.groups import PageGroup, sample, sample_sizes
from webharvest.learning.learned import Learned, Untaught
from webharvest.learning.subpages import look_alikes
from webharvest.learning.taught import from_examples, from_features, reaching
from webharvest.learning.teaching import Teaching
from webharvest.rules.extraction import tables
from webharvest.rules.rule import Rule, RuleSet
from webharvest.templates import Measure, cluster
from webharvest.urls import place_of


def learn(groups: Sequence[PageGroup], teaching: Teaching, *, tolerant: bool = False) -> Learned:
    """The rules that the teaching gives, or with no teaching, those that the pages suggest.

    `tolerant` is for examples taken from stored rows, a few of which may no longer be true.
    """
    rules, warnings = from_examples(teaching.examples, groups, tolerant=tolerant)
    templates = {group.template for group in groups}
    admissions = [admit(rule, groups, templates, rules, teaching) for rule in rules]
    rules = [admission.rule for admission in admissions] + from_features(teaching.features, groups)
    rules += _discovered(groups, RuleSet(), templates - RuleSet(tuple(rules)).templates, teaching)
    nested, more = with_children(_finished(rules, groups, teaching), groups, teaching, tolerant=tolerant)
    nested = with_plain_children(nested, groups, teaching)
    warnings += _unfound(nested, teaching)
    return _reported(RuleSet(with_subpages(nested, groups, templates, teaching)), admissions, [*warnings, *more])


def extend(rules: RuleSet, groups: Sequence[PageGroup], new: Collection[str], teaching: Teaching) -> Learned:
    """The rules, made ready for the templates `new`. `groups` also holds the older ones, whose rows stay the same."""
    fresh = [group for group in groups if group.template in new]
    by_features = {entry.table for entry in teaching.features} - {example.table for example in teaching.examples}
    admissions = [
        Admission(reaching(rule, fresh))
        if rule.table in by_features
        else Admission(rule)
        if rule.subpage
        else admit(rule, groups, new, rules.rules, teaching)
        for rule in rules.rules
    ]
    known = tuple(admission.rule for admission in admissions)
    unread = [group for group in fresh if not any(group.template in rule.templates for rule in known)]
    added = from_features(teaching.features, unread)
    untaught = RuleSet(tuple(rule for rule in known if rule.table not in teaching.tables))
    added += _discovered(groups, untaught, {group.template for group in unread}, teaching)
    # A new rule may fill a column that has its type.
    types = {name: {each.name: each.type for each in table.columns} for name, table in tables(rules).items()}
    whole = known + _finished(added, groups, replace(teaching, types={**teaching.types, **types}))
    if added:
        whole = with_plain_children(whole, groups, teaching)
    return _reported(RuleSet(with_subpages(whole, groups, new, teaching)), admissions)


def learn_saved(
    names: Iterable[str], load: Callable[[str], Page | None], teaching: Teaching, measure: Measure | None = None
) -> Learned:
    """Cluster any number of saved pages, and learn from a sample of each template."""
    return learn(grouped(names, load, {example.page for example in teaching.examples}, measure), teaching)


def grouped(
    names: Iterable[str], load: Callable[[str], Page | None], examples: Collection[str], measure: Measure | None = None
) -> list[PageGroup]:
    members, urls = defaultdict(list), dict[str, str]()

    def noted(page: Page) -> Page:
        urls[page.name] = page.url or page.base_url
        return page

    for name, template in cluster(map(noted, filter(None, map(load, names))), measure or Measure()).items():
        members[template].append(name)
    by_place = {place_of(url): name for name, url in urls.items()}

    def follow(url: str) -> Page | None:
        return load(name) if (name := by_place.get(place_of(url))) else None

    def group(template: str, own: Sequence[str], size: int) -> PageGroup:
        pages = list(filter(None, map(load, sample(own, examples, size))))
        return PageGroup(template, pages, len(own), follow, lambda: (urls[name] for name in own))

    taught = {template for template, pages in members.items() if any(name in examples for name in pages)}
    sizes = sample_sizes({template: len(pages) for template, pages in members.items()}, taught)
    return [group(template, own, sizes[template]) for template, own in members.items()]


def _discovered(groups: Sequence[PageGroup], known: RuleSet, new: Collection[str], teaching: Teaching) -> list[Rule]:
    """For the tables that nothing teaches. Discovery has weighed every template, so its rules take no sisters."""
    if not new or (teaching and not teaching.wanted):
        return []
    from webharvest.learning.annotators.discovery import discover  # a taught site never needs it

    rules, subpages = [], look_alikes(groups)
    rest = (
        [replace(g, pages=[page for page in g.pages if page not in subpages]) for g in groups] if subpages else groups
    )
    wrappers = discover(rest, known, new, teaching.wanted)
    taken = ("", *known.templates, *(template for wrapper in wrappers for template in wrapper.rule.templates))
    for wrapper in wrappers:
        # Its strays are shut out as another template would be.
        others = (group for group in rest if group.template not in wrapper.rule.templates)
        strays = [*wrapper.strays, *subpages]
        apart = [*wrapper.groups, *others, PageGroup("", strays, len(strays))]
        templates = {group.template for group in apart}
        rule = admit(wrapper.rule, apart, templates, [replace(wrapper.rule, templates=taken)], Teaching()).rule
        is_kept = wrapper.rule.gate == OPEN or wrapper.rule.gate in rule.gate
        rules.append(rule if is_kept else replace(rule, gate=f"({wrapper.rule.gate}) and ({rule.gate})"))
    return rules


def _unfound(rules: Sequence[Rule], teaching: Teaching) -> list[str]:
    found = {(rule.table, field.name) for rule in rules for field in rule.fields}
    found |= {(rule.table, child.table) for rule in rules for child in rule.children}
    unfound = {table: [n for n in names if (table, n) not in found] for table, names in teaching.wanted.items()}
    return [
        f"No page plainly shows {', '.join(names)} for {table}. Teach the table by an example instead."
        for table, names in unfound.items()
        if names
    ]


def _finished(rules: Sequence[Rule], groups: Sequence[PageGroup], teaching: Teaching) -> tuple[Rule, ...]:
    """With each record's address and each field's type."""
    if not rules:
        return ()
    templates = {template for rule in rules for template in rule.templates}
    pages = [page for group in groups if group.template in templates for page in group.pages]
    pages.sort(key=lambda page: page.name)
    return type_columns(with_addresses(RuleSet(tuple(rules)), pages), pages, teaching).rules


def _reported(rules: RuleSet, admissions: Sequence[Admission], warnings: Sequence[str] = ()) -> Learned:
    read = {(template, rule.table) for rule in rules.rules for template in rule.templates}
    untaught = [
        Untaught(group.template, group.pages[0].name, admission.rule.table)
        for admission in admissions
        for group in admission.to_teach
        if (group.template, admission.rule.table) not in read
    ]
    leaks = [
        f"Pages such as {admission.leaks[0]} look like another kind of page, but no markup tells them from those of "
        f"{admission.rule.table}, so they give rows too."
        for admission in admissions
        if admission.leaks
    ]
    return Learned(rules, tuple(dict.fromkeys([*warnings, *leaks])), tuple(dict.fromkeys(untaught)))
