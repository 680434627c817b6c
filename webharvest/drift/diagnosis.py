"""Judges each table's fields against their stored values, template by template."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from statistics import fmean

from webharvest.document.page import Page
from webharvest.drift.comparison import Comparison, values_of
from webharvest.drift.standing import Witness
from webharvest.learning.groups import sample
from webharvest.rules import FieldRule, RuleSet

_FEW = 3
"""Values, below which a fault may be chance."""
_MANY = 1 / 3
"""Enough to look for a better rule. On the night of a redesign, many values may really change too."""
_MOST = 0.6
_NEARLY_ALL = 0.8


class Symptom(Enum):
    UNREAD = "the rules find no record on pages that still show one"
    MOVED = "the rules no longer find it, though its stored values still stand on their pages"
    DEAD = "it was usually filled, and is now empty or of another kind on nearly every page"
    OUSTED = "the rules read another value, though the stored ones still stand on their pages"
    EMPTY = "pages that held records now hold none, as error or block pages would"


@dataclass(frozen=True)
class Drift:
    table: str
    template: str
    symptoms: dict[str, Symptom]
    """By field."""
    pages: Sequence[Comparison]
    witness: Witness

    @property
    def is_certain(self) -> bool:
        """Changed values that leave their old ones on the page may be chance, until a rule reads the old ones."""
        return set(self.symptoms.values()) != {Symptom.OUSTED}

    @property
    def listed(self) -> bool:
        return self.pages[0].stored[0].listed


@dataclass(frozen=True)
class Sound:
    """The pages with rows that the run has already let through: how many of each template, and a sample of them."""

    counts: Counter[str]
    sample: Sequence[Comparison]

    def showing(self, template: str, field: str) -> float:
        """About how many have a value in the field. One that had none and has none says nothing of its rule."""
        pages = [page for page in self.sample if page.template == template and page.stored]
        share = fmean(bool(values_of(page.stored, field)) for page in pages) if pages else 1
        return share * self.counts[template]


@dataclass(frozen=True)
class _Case:
    """The held pages that had rows in one table, on some of its templates."""

    pages: Sequence[Comparison]
    templates: Collection[str]
    sound: Sound
    witness: Witness

    @property
    def size(self) -> int:
        return len(self.pages) + sum(self.sound.counts[template] for template in self.templates)

    def showing(self, field: str) -> float:
        """How many pages had a value in the field."""
        held = sum(bool(values_of(page.stored, field)) for page in self.pages)
        return held + sum(self.sound.showing(template, field) for template in self.templates)


def diagnose(
    rules: RuleSet, comparisons: Sequence[Comparison], sound: Sound, load: Callable[[str], Page | None]
) -> Iterator[Drift]:
    """The largest first."""
    cases: defaultdict[tuple[str, bool], defaultdict[str, list[Comparison]]] = defaultdict(lambda: defaultdict(list))
    for comparison in comparisons:
        for table, listed in {(row.table.name, row.listed) for row in comparison.stored}:
            cases[table, listed][comparison.template].append(comparison.within(table, listed))
    for (table, listed), by_template in sorted(cases.items()):
        witness, fields = Witness(load, listed), fields_of(rules, table, listed)
        own = (rule for rule in rules.rules if (rule.table, rule.is_list) == (table, listed))
        templates = {template for rule in own for template in rule.templates} | by_template.keys()
        whole = _Case([page for pages in by_template.values() for page in pages], templates, sound, witness)
        for template, pages in sorted(by_template.items(), key=lambda item: (-len(item[1]), item[0])):
            if symptoms := _symptoms(fields, _Case(pages, [template], sound, witness), whole):
                yield Drift(table, template, symptoms, pages, witness)


def fields_of(rules: RuleSet, table: str, listed: bool) -> list[FieldRule]:
    own = [rule for rule in rules.rules if rule.table == table and rule.is_list == listed]
    fields: dict[str, FieldRule] = {}
    for field in (field for rule in own for field in rule.fields):
        fields.setdefault(field.name, field)
    return list(fields.values())


def scattered(pages: Sequence[Comparison]) -> list[Comparison]:
    chosen = set(sample(page.page for page in pages))
    return [page for page in pages if page.page in chosen]


def _symptoms(fields: Sequence[FieldRule], case: _Case, whole: _Case) -> dict[str, Symptom]:
    names = [field.name for field in fields if any(values_of(page.stored, field.name) for page in case.pages)]
    bare = [page for page in case.pages if not page.fresh]
    unread = [page for page in scattered(bare) if _shows_record(page, fields, case.witness)]
    if sum(len(page.stored) for page in unread) >= min(_FEW, whole.size):
        return dict.fromkeys(names, Symptom.UNREAD)
    all_bare = sum(not page.fresh for page in whole.pages)
    if bare and all_bare >= _FEW and 2 * all_bare >= whole.size:
        return dict.fromkeys(names, Symptom.EMPTY)
    found = {field.name: _symptom(field, case, whole) for field in fields if field.name in names}
    return {name: symptom for name, symptom in found.items() if symptom}


def _symptom(field: FieldRule, case: _Case, whole: _Case) -> Symptom | None:
    name = field.name
    lost = [page for page in case.pages if page.fresh and (page.lost(name) or page.misshapen(name))]
    moved = _standing(lost, field, case.witness, as_current=False)
    if lost and moved >= _MOST * len(lost) and (moved * _rows_a_page(lost) >= _FEW or 2 * moved >= whole.size):
        return Symptom.MOVED
    if lost and _is_dead(name, whole):
        return Symptom.DEAD
    changed = [page for page in case.pages if page.fresh and page.missed(name)]
    if len(changed) >= _MOST * case.showing(name):
        ousted = _standing(changed, field, case.witness, as_current=True)
        if ousted >= _MANY * len(changed) and ousted * _rows_a_page(changed) >= _FEW:
            return Symptom.OUSTED
    return None


def _is_dead(name: str, whole: _Case) -> bool:
    """Judged on the whole table: sold-out products may have a template to themselves, and no price.

    When a sale ends, the former prices are lost but not missed, since they are the prices again.
    """
    failing = [page for page in whole.pages if (page.lost(name) or page.misshapen(name)) and page.missed(name)]
    values = sum(len(values_of(page.stored, name)) for page in failing)
    showing = whole.showing(name)
    return len(failing) >= _NEARLY_ALL * showing and 2 * showing >= whole.size and values >= 2 * _FEW


def _standing(pages: Sequence[Comparison], field: FieldRule, witness: Witness, as_current: bool) -> float:
    """On about how many of the pages most of the missed values stand."""
    looked_at = scattered(pages)
    count = 0
    for page in looked_at:
        values = page.missed(field.name)[:_FEW]
        count += 2 * sum(witness.stands(value, field, page.page, as_current=as_current) for value in values) > len(
            values
        )
    return count * len(pages) / len(looked_at) if looked_at else 0


def _shows_record(page: Comparison, fields: Sequence[FieldRule], witness: Witness) -> bool:
    values = [(value, field) for field in fields for value in values_of(page.stored, field.name)[:_FEW]]
    return 2 * sum(witness.stands(value, field, page.page) for value, field in values) >= max(len(values), 1)


def _rows_a_page(pages: Sequence[Comparison]) -> float:
    return sum(len(page.stored) for page in pages) / max(len(pages), 1)
