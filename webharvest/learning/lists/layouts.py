"""The layouts that a list's records come in: for each, its records and the examples that stand in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from webharvest.document.page import Element, Page
from webharvest.learning.lists.levels import listings
from webharvest.learning.lists.listings import ExamplePage, Listing
from webharvest.learning.lists.paragraphs import earlier_paragraphs
from webharvest.learning.lists.subjects import cost_of
from webharvest.learning.markup.regions import within
from webharvest.learning.markup.strays import headings
from webharvest.learning.teaching import Example

_OTHER_PAGES = 16


@dataclass(frozen=True)
class ListLayout:
    members: tuple[Listing, ...]
    records: tuple[Element, ...]
    """The first element of each of its records on the sampled pages."""


def layouts_of(
    examples: Sequence[Example], sources: Mapping[str, ExamplePage], unlabelled: Sequence[Page], *, tolerant: bool
) -> tuple[list[ListLayout], list[Example]]:
    """The layouts, and the examples of which no value is on their page."""
    pages = list(dict.fromkeys([*(source.page for source in sources.values()), *unlabelled]))
    readings, lost = [], []
    for example in examples:
        source = sources[example.page]
        found = listings(example, source, [page for page in pages if page is not source.page][:_OTHER_PAGES])
        if found and not (tolerant and _has_left(example, source)):
            readings.append(found)
        elif source.values(example):
            lost.append(example)
    groups: list[list[Listing]] = []
    while readings:
        together = _best_list(readings)
        readings = [found for found in readings if not any(listing.example is found[0].example for listing in together)]
        if not tolerant or not groups or all(listing.is_complete for listing in together):
            groups.append(together)
    layouts: list[ListLayout] = []
    for together in groups:
        rivals = {record for others in groups if others is not together for record in others[0].records}
        layouts.append(_layout(together, rivals))
    return layouts, lost


def _has_left(example: Example, source: ExamplePage) -> bool:
    """A stored row whose longest text is gone has left the page, though another record may share its price."""
    texts = [value for _, value in source.values(example) if isinstance(value, str) and "//" not in value]
    return bool(texts) and not source.locations(max(texts, key=len))


def _best_list(readings: Sequence[Sequence[Listing]]) -> list[Listing]:
    """One reading each of the examples that stand in the best list. The others are in another layout."""

    def company(listing: Listing) -> list[Listing]:
        records = set(listing.records)
        fellows = ([_rehoused(other, records) for other in found] for found in readings)
        others = [max(filter(None, found), key=lambda other: len(other.found), default=None) for found in fellows]
        return [listing, *(other for other in others if other and other.example is not listing.example)]

    def merit(together: list[Listing]) -> tuple[float, ...]:
        own = [location for listing in together for name, location in listing.found if name not in listing.shared]
        found = sum(len(listing.found) for listing in together)
        return (
            len({listing.head for listing in together}) > 1 and sum(location.shown for location in own),
            found,
            len(together[0].records) > 1,
            -cost_of(together[0]),
        )

    return max((company(listing) for found in readings for listing in found), key=merit)


def _rehoused(listing: Listing, records: set[Element]) -> Listing | None:
    """The reading as one of these records, if its example stands in one."""
    if listing.head in records:
        return listing
    record = next((above for above in listing.anchor.node.iterancestors() if above in records), None)
    if record is None:
        return None
    found = tuple((name, location) for name, location in listing.found if within(location.node, record))
    return replace(listing, parts=(record,), found=found, records=(record,), shared=frozenset())


def _layout(together: Sequence[Listing], rivals: set[Element]) -> ListLayout:
    taught = [listing.head for listing in together]
    known = list(dict.fromkeys(record for listing in together for record in listing.records))
    earlier = (earlier_paragraphs(listing, known) for listing in together)
    left_out = rivals.union(headings(known, together[0].example.fields), *earlier).difference(taught)
    return ListLayout(tuple(together), tuple(record for record in known if record not in left_out))
