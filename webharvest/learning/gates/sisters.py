"""On which pages a rule finds the kind of record that it was taught, and on which it only happens to fire.

Clustering may split a template or merge two, so pages are judged one by one, by the table `pages` of weights.toml.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from statistics import median

from webharvest.document.text import HEADINGS
from webharvest.learning.gates.markers import kinds_declared, usual
from webharvest.learning.gates.repeats import are_members, ending_of, subpages
from webharvest.learning.gates.sightings import RuleSighting
from webharvest.learning.groups import form_of
from webharvest.learning.markup.destinations import PageKind, usual_kind
from webharvest.learning.markup.naming import is_price
from webharvest.learning.weights import Evidence, cost
from webharvest.rows import FieldType
from webharvest.rules.rule import TELLING_FIELDS
from webharvest.rules.subpages import worded_links
from webharvest.rules.xpath import evaluate
from webharvest.shapes import is_view, shape_of
from webharvest.urls import Aspect, view_of
from webharvest.values.inference import infer_type
from webharvest.values.locale import Locale

_USUALLY = 0.8
_ENOUGH_MODELS = 5


class Prototype:
    """What a rule's records are usually like on its own templates."""

    def __init__(
        self, own: Sequence[RuleSighting], examples: Collection[str], shut: Sequence[RuleSighting] = ()
    ) -> None:
        """`shut` are those on its templates that its gate keeps out."""
        taught = [sighting for sighting in own if sighting.page.name in examples]
        self._seen, plain = [*own, *shut], {shape_of(sighting.page.name) for sighting in taught}
        # A record's history and its backlinks may share its template, and outnumber it there.
        own = [s for s in own if s in taught or not is_view(s.page.name, plain)]
        # With no example, a price shows which pages are records. Any other in their template has a name and a text.
        priced = [sighting for sighting in own if any(map(is_price, sighting.hits))]
        known = own if taught or len(priced) < _ENOUGH_MODELS else priced
        taught = taught or list(known)
        self.fields = usual([s.hits for s in known], 0.5) & usual([s.hits for s in taught], _USUALLY)
        self._matches = {name: max(s.matches.get(name, 0) for s in taught) for name in self.fields}
        self._taught_forms = {form_of(each.page.name) for each in taught}
        if len(self.fields) == 1:  # any page has a heading, and on a small site the others may outnumber the records
            own = [s for s in own if form_of(s.page.name) in self._taught_forms or _is_set_like(s, taught)]
        self.models = [sighting for sighting in own if self.is_typical(sighting)] or own
        self.texts = {name: [m.hits[name].text for m in self.models if name in m.hits] for name in self.fields}
        self._taught, self._examples = taught, examples
        self._forms = Counter(form_of(model.page.name) for model in self.models)
        self.shapes = {shape_of(model.page.name) for model in self.models}

    def is_typical(self, sighting: RuleSighting) -> bool:
        return self.fields <= sighting.hits.keys() and not self.is_crowded(sighting)

    def evidence(self, sighting: RuleSighting, frame: Collection[str], is_own: bool) -> Evidence:
        """Against a detail page. `frame` holds the markers that other templates have too, and so prove nothing."""
        found, missing = self._found(sighting)
        # The button to buy goes when the price does, so a sold-out product is known by the rest of its page.
        # So is a record of one field, whose company is little more than its tags.
        is_whole = self._prices <= sighting.hits.keys() and len(self.fields) > 1
        company = (self._company if is_whole else self._company_on_page).difference(frame)
        declared, few = kinds_declared(sighting.page), 1 - min(1, len(found) / TELLING_FIELDS)
        lacking = max(few, 1 - len(found) / max(1, len(self.fields)))
        has_only_a_name = len(found) < min(2, len(self.fields))
        unknown = 0.5 if is_own else (1 + lacking) / 2
        return {
            "page": 1,
            "other_template": not is_own,
            "few_fields": few,
            "missing": len(missing) / max(1, len(found) + len(missing)),
            "nameless": self._name in missing,
            # Where a page of its own has one record, this one has several: it is a list of teasers.
            "crowded": self.is_crowded(sighting) or (has_only_a_name and self._lists_records(sighting)),
            # The markup on the way down to the values, and what else usually stands around them.
            "other_setting": 1 - self._setting(sighting),
            "other_company": len(company - sighting.markers.keys()) / len(company) if company else unknown,
            # A whole record may stand anywhere. One with few fields, at an unusual address, is another kind of page.
            "other_address": self._oddness(sighting) * (1 if missing else lacking),
            "other_kind": bool(self.declared - declared),
            "same_kind": bool(self.declared & declared),
        }

    def holds_on(self, sighting: RuleSighting, frame: Collection[str]) -> bool:
        """Whether a page of another template has such records."""
        if not sighting.rule.is_list:
            return cost("pages", self.evidence(sighting, frame, is_own=False)) < 0
        setting = self._setting(sighting)
        is_main = setting >= _USUALLY or (setting >= 0.3 and self._prominence(sighting) >= _USUALLY)
        return is_main and not self._found(sighting)[1]

    def is_stray(self, sighting: RuleSighting, frame: Collection[str]) -> bool:
        """Whether a page that clustering put with the rule's own is of another template after all."""
        is_unproven = len(self.fields) > 1 and len(self.models) < _ENOUGH_MODELS and self._oddness(sighting) < 0.5
        if is_unproven or sighting.page.name in self._examples:
            return False
        if not sighting.rule.is_list:
            is_login = _asks_password(sighting) and not any(map(_asks_password, self.models))
            return is_login or cost("pages", self.evidence(sighting, frame, is_own=True)) > 0
        is_apart = self._leads_elsewhere(sighting) or self._setting(sighting) < _USUALLY
        return is_apart and bool(self._found(sighting)[1])

    def is_suggested_by(self, sighting: RuleSighting) -> bool:
        """Whether there is enough of a record to ask the user to teach it."""
        if sighting.rule.is_list:
            return self._prominence(sighting) >= 0.5
        found, missing = self._found(sighting)
        return len(found) > max(1, len(missing)) and not self.is_crowded(sighting)

    def is_copied_by(self, sightings: Sequence[RuleSighting]) -> bool:
        """Whether a template shows the same records again in other markup, as a quick view or a print view does."""
        if len(sightings) < 2 or sightings[0].rule.is_list:
            return False
        return are_members([each.page for each in sightings], [each.page for each in self.models]) or any(
            len(sighting.hits) > 1
            and any(sighting.values.items() <= model.values.items() for model in self.models)
            and self._setting(sighting) < _USUALLY
            for sighting in sightings
        )

    def is_elsewhere(self, sighting: RuleSighting) -> bool:
        """Whether its address is unlike the examples', or adds a command to a record's."""
        return form_of(sighting.page.name) not in self._taught_forms or self.is_view(sighting)

    def is_aside(self, sighting: RuleSighting) -> bool:
        """Whether it is elsewhere and kept from search engines. It may be a record, but no gate is widened for it."""
        return sighting.page.is_unlisted and not self._taught[0].page.is_unlisted and self.is_elsewhere(sighting)

    def is_view(self, sighting: RuleSighting) -> bool:
        return is_view(sighting.page.name, self.shapes)

    def name_on(self, sighting: RuleSighting) -> str | None:
        return None if sighting.rule.is_list else sighting.values.get(self._name or "")

    def one_post(self) -> str:
        """A test against an index of full posts, which has their template and may be too rare to be among the samples.

        A post's page has one name, or else one of something more. Empty where that does not hold of all that were seen.
        """
        model = self.models[0]
        if model.rule.is_list or self._name not in model.elements:
            return ""
        paths = {f.name: f.path for f in model.rule.fields if f.source == "text" and f.name in model.matches}
        name, *others = [paths.pop(self._name, "."), *(path for each, path in paths.items() if each in self.fields)]
        test = f"count({name}) = 1 or count({min(others, key=len)}) = 1" if others else f"count({name}) > 0"
        is_post = next(model.elements[self._name].iterancestors("article"), None) is not None
        return test if is_post and name != "." and all(evaluate(test, each.page.root) for each in self.models) else ""

    def is_copy(self, sighting: RuleSighting) -> bool:
        """Whether the page only repeats a record that has its own: above a form, or in an index of full posts."""
        if sighting.rule.is_list or sighting.page.name in self._examples:
            return False
        is_teaser = not self._names_link and bool(sighting.link_away(self._name))
        return is_teaser or ending_of(sighting.page) in self._endings

    @cached_property
    def _endings(self) -> set[str]:
        """Those of its subpages, but for pages that may go on with the record's children."""
        # Under a record's name, each of its tabs has a text of its own.
        bodies = {field.name for field in self.models[0].rule.fields if field.join and self._name}
        facts = {each.page: {each.values[name] for name in each.values.keys() - bodies} for each in self._seen}
        found = subpages(facts, self._examples)
        return {ending_of(page) for page in found if view_of(page.base_url).aspect is not Aspect.PART}

    @cached_property
    def _names_link(self) -> bool:
        return 2 * sum(bool(each.link_away(self._name)) for each in self._taught) >= len(self._taught)

    @cached_property
    def _name(self) -> str | None:
        """The first heading, or else field in words alone, that nearly every record has its own value of."""
        fields = (field.name for field in self.models[0].rule.fields if field.name in self.fields and not field.many)
        headings = {name for name, element in self.models[0].elements.items() if element.tag in HEADINGS}
        ranked = sorted(fields, key=lambda name: name not in headings)
        worded = (name for name in ranked if name in headings or not all(map(_has_digit, self.texts[name])))
        return next((name for name in worded if 2 * len(set(self.texts[name])) > len(self.texts[name]) > 1), None)

    @cached_property
    def declared(self) -> frozenset[str]:
        """The kinds of record that its pages say they are about."""
        return usual([kinds_declared(model.page) for model in self.models[:_ENOUGH_MODELS]], _USUALLY)

    def _found(self, sighting: RuleSighting) -> tuple[set[str], frozenset[str]]:
        """The usual fields that are there and look as usual, and those that are not. Any product may lack a price."""
        found = {name for name in self.fields & sighting.hits.keys() if self._looks_usual(name, sighting.values[name])}
        return found, self.fields - found - self._prices

    def _oddness(self, sighting: RuleSighting) -> float:
        """A new form of address says little where many a record has a form to itself."""
        alone = sum(count == 1 for count in self._forms.values())
        return 0 if form_of(sighting.page.name) in self._forms else 1 - alone / (len(self.models) + 1)

    def _prominence(self, sighting: RuleSighting) -> float:
        """A list's share of its page's text, against the usual share. Related items have little."""
        return sighting.text_share / self._text_share

    def is_crowded(self, sighting: RuleSighting) -> bool:
        crowded = [count > self._matches.get(name, count) for name, count in sighting.matches.items()]
        return not sighting.rule.is_list and 2 * sum(crowded) > len(crowded)

    def _lists_records(self, sighting: RuleSighting) -> bool:
        """Whether it links to far more records than a record's own page does."""
        return self._records_linked(sighting) > 2 * self._most_records_linked + 2

    def _records_linked(self, sighting: RuleSighting) -> int:
        return len({url for url, _ in worded_links(sighting.page) if form_of(url) in self._forms})

    @cached_property
    def _most_records_linked(self) -> int:
        return max(map(self._records_linked, self.models[:_ENOUGH_MODELS]))

    def _leads_elsewhere(self, sighting: RuleSighting) -> bool:
        kind = usual_kind(sighting.regions, sighting.page)
        return len(self._destinations) == 1 and kind is not None and kind not in self._destinations

    def _looks_usual(self, name: str, text: str) -> bool:
        return _has_digit(text) or not all(map(_has_digit, self.texts[name]))

    def _setting(self, sighting: RuleSighting) -> float:
        wanted = frozenset().union(*(self._settings.get(name, ()) for name in sighting.settings))
        had = frozenset().union(*sighting.settings.values())
        return len(wanted & had) / max(1, len(wanted) + len(had - self._ever_in_setting))

    @cached_property
    def _settings(self) -> Mapping[str, frozenset[str]]:
        names = {name for model in self.models for name in model.settings}
        return {name: usual([m.settings[name] for m in self.models if name in m.settings], _USUALLY) for name in names}

    @cached_property
    def _destinations(self) -> frozenset[PageKind]:
        return frozenset(filter(None, (usual_kind(model.regions, model.page) for model in self.models)))

    @cached_property
    def _ever_in_setting(self) -> frozenset[str]:
        return frozenset(marker for model in self.models for markers in model.settings.values() for marker in markers)

    @cached_property
    def _company(self) -> frozenset[str]:
        """What stands inside a long text comes and goes with it, as a table of contents does."""
        around = [model.contents.keys() - model.in_texts for model in self.models]
        return usual(around, _USUALLY) - self._ever_in_setting

    @cached_property
    def _company_on_page(self) -> frozenset[str]:
        return usual([model.markers for model in self.models], _USUALLY) - self._ever_in_setting

    @cached_property
    def _prices(self) -> frozenset[str]:
        locale = Locale.of(self.models[0].page)
        return frozenset(
            name for name, texts in self.texts.items() if infer_type(name, texts, locale) is FieldType.MONEY
        )

    @cached_property
    def _text_share(self) -> float:
        return median(model.text_share for model in self.models)


def _is_set_like(sighting: RuleSighting, taught: Sequence[RuleSighting]) -> bool:
    had, *wanted = (frozenset().union(*each.settings.values()) for each in (sighting, *taught))
    return any(len(had & each) >= _USUALLY * len(each) for each in wanted)


def _asks_password(sighting: RuleSighting) -> bool:
    return sighting.page.root.find(".//input[@type='password']") is not None


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
