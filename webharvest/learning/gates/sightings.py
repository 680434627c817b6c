"""What a rule finds on a page if no gate stops it, and in what surroundings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from webharvest.document.page import Element, Page
from webharvest.document.text import holder, text_of
from webharvest.learning.gates.markers import Markers, markers_above, markers_in
from webharvest.rules.apply import Hit
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule
from webharvest.rules.xpath import select
from webharvest.urls import host_of, view_of

_RECORDS_READ = 5


@dataclass(frozen=True, eq=False)
class RuleSighting:
    rule: Rule
    page: Page
    regions: Sequence[Element]
    """The first few of the page's records."""
    hits: Mapping[str, Hit]
    """The first value of each field that has one."""

    @cached_property
    def values(self) -> dict[str, str]:
        return {name: hit.text for name, hit in self.hits.items()}

    @cached_property
    def elements(self) -> dict[str, Element]:
        found = {name: holder(hit.source.nodes[0]) for name, hit in self.hits.items()}
        return {name: element for name, element in found.items() if element is not None}

    @cached_property
    def settings(self) -> dict[str, frozenset[str]]:
        """The markers on the way down to each value. A list's cards look alike anywhere, so there it is the list's."""
        if self.rule.is_list:
            return {"": self.anchors}
        return {name: markers_above([element]) for name, element in self.elements.items()}

    @cached_property
    def container(self) -> Element:
        """The smallest part of the page that holds the record, or the list."""
        shown = [
            element for element in self.elements.values() if element.tag not in ("meta", "script", "title", "link")
        ]
        held = self.regions[:1] if self.rule.is_list else shown
        if not held:
            return self.page.root
        around = set.intersection(*(set(element.iterancestors()) for element in held))
        return next((ancestor for ancestor in held[0].iterancestors() if ancestor in around), self.page.root)

    @cached_property
    def anchors(self) -> frozenset[str]:
        """The markers of the container and above it, which stay whichever field a record lacks."""
        return markers_above([self.container])

    @cached_property
    def contents(self) -> Markers:
        return markers_in(self.container)

    @cached_property
    def in_texts(self) -> set[str]:
        long = (self.elements[field.name] for field in self.rule.fields if field.join and field.name in self.elements)
        return {marker for element in long for marker in markers_in(element)}

    @cached_property
    def markers(self) -> Markers:
        return markers_in(self.page.root)

    @cached_property
    def text_share(self) -> float:
        """How much of the page's text is in the container."""
        return _length(self.container) / _length(self.page.root)

    @cached_property
    def matches(self) -> dict[str, int]:
        """How many nodes the path of each single value selects in the first record."""
        single = (field for field in self.rule.fields if field.name in self.hits and not (field.many or field.join))
        return {field.name: len(select(field.path, self.regions[0])) for field in single}

    def link_away(self, field: str | None) -> str:
        """Where it leads, if all of the value is a link to another record's page on the site."""
        if (element := self.elements.get(field or "")) is None:
            return ""
        own = {view_of(url).home for url in (self.page.base_url, self.page.canonical) if url}
        links = (a for a in (*element.iter("a"), *element.iterancestors("a")) if text_of(a) == text_of(element))
        leads = ((self.page.absolute(link.get("href", "")) or "").partition("#")[0] for link in links)
        on_site = (url for url in leads if host_of(url) == host_of(self.page.base_url))
        return next((url for url in on_site if view_of(url).home not in own), "")


def sightings(rule: Rule, pages: Iterable[Page]) -> list[RuleSighting]:
    """One for each page on which the rule would give a row."""
    found = []
    for page in pages:
        if first := list(islice(records(rule, page), _RECORDS_READ)):
            hits = {name: values[0] for _, fields in reversed(first) for name, values in fields.items() if values}
            found.append(RuleSighting(rule, page, [region for region, _ in first], hits))
    return found


def _length(element: Element) -> int:
    return 1 + len(text_of(element))
