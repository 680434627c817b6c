"""Whether examples teach a list, or the one record that their page is about; and which of its lists they teach."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, islice, pairwise
from statistics import fmean, median

from webharvest.document.page import Element, Page
from webharvest.document.roles import asides, is_boilerplate
from webharvest.document.text import text_of
from webharvest.learning.annotation import Location
from webharvest.learning.examples.locate import DISTINCT
from webharvest.learning.lists.levels import listings
from webharvest.learning.lists.listings import ExamplePage, Listing, holder_of
from webharvest.learning.markup.kinship import is_array, resemblance, shape
from webharvest.learning.markup.naming import affinity
from webharvest.learning.markup.regions import route, within
from webharvest.learning.teaching import Example
from webharvest.learning.weights import Evidence, cost
from webharvest.shapes import shape_of

_EXAMPLES = 3
_OTHER_PAGES = 16
_COMPARED = 20


def teaches_list(examples: Sequence[Example], pages: Mapping[str, Page]) -> bool:
    """Two records on one page teach a list, and so do examples that each stand in one of many like records."""
    by_page: dict[str, list[Example]] = {}
    for example in examples:
        by_page.setdefault(example.page, []).append(example)
    if any(_differ(*pair) for together in by_page.values() for pair in combinations(together[:_EXAMPLES], 2)):
        return True
    return all(
        _is_in_array(example, pages[example.page])
        if pages[example.page].is_data
        else any(cost_of(found) < 0 or _is_picked_out(found) for found in lists_around(example, pages))
        for example in examples[:_EXAMPLES]
    )


def is_entry(example: Example, others: Collection[Example], pages: Mapping[str, Page]) -> bool:
    """Whether it is a list's link to a record like those of its table's `others`, which are on other templates."""
    page = pages[example.page]
    shapes = {shape_of(pages[other.page].base_url) for other in others} - {shape_of(page.base_url)}
    for listing in lists_around(example, pages) if others and not page.is_data else ():
        targets = [page.absolute(link.get("href", "")) for link in _links_at(listing.title_location.node)]
        if any(url and (shape_of(url) in shapes or cost_of(listing) < 0) for url in targets):
            return True
    return False


def _is_in_array(example: Example, page: Page) -> bool:
    """JSON leaves no doubt: the record is an item of an array if one item has all its values."""
    source = ExamplePage(page)
    items = [
        {item for location in source.locations(value) for item in _items_around(location.node)}
        for _, value in source.values(example)
    ]
    return any(items) and bool(set.intersection(*filter(None, items)))


def _items_around(node: Element) -> Iterator[Element]:
    return (item for item, holder in pairwise(node.iterancestors()) if is_array(holder))


def _is_picked_out(listing: Listing) -> bool:
    """Who quotes a later review or message under its page's heading means them all. The first may be the page's own.

    Under a heading that is not the page's, any one does.
    """
    own = [
        location for name, location in listing.found if name not in listing.shared and location.shown and location.whole
    ]
    is_later = any(record in listing.here for record in listing.head.itersiblings(preceding=True))
    is_message = is_later and any(len(location.value.split()) > 5 for location in own)
    is_headed = bool(listing.shared) and len(own) > 1 and most_on_a_page(listing) > 2
    return is_headed and (is_message or not names_page(listing.example, listing.source))


def names_page(example: Example, source: ExamplePage) -> bool:
    """Whether one of its values is in its page's heading, or opens the title."""
    places = (each for _, value in source.values(example) for each in source.locations(value))
    return any(_in_heading(each) or _opens_title(each) for each in places if len(each.value) >= DISTINCT)


def most_on_a_page(listing: Listing) -> int:
    return max(Counter(record.getroottree().getroot() for record in listing.records).values())


def lists_around(example: Example, pages: Mapping[str, Page]) -> list[Listing]:
    """The lists in which the example may stand, with each of its values in its record or above it."""
    source = ExamplePage(pages[example.page])
    others = list(islice((page for page in pages.values() if page is not source.page), _OTHER_PAGES))
    found = listings(example, source, others)
    return [listing for listing in found if len(listing.records) > 1 and listing.is_complete and not _is_fact(listing)]


def cost_of(listing: Listing) -> float:
    """Of taking this for the example's list. Taking its page for its record costs 0."""
    return cost("records", evidence_for(listing))


def evidence_for(listing: Listing) -> Evidence:
    source, head = listing.source, listing.head
    own = [(name, location) for name, location in listing.found if name not in listing.shared]
    others = [record for record in listing.records if record is not head][:_COMPARED]
    listed = {part for record in listing.records for part in listing.region_of(record).elements}
    here = (part for part in listed if part.getroottree().getroot() is source.page.root)
    values = [source.locations(value) for name, value in source.values(listing.example) if name not in listing.shared]
    # If the record's name is the page's, its first message only adds an author and a date.
    naming = [source.locations(value) for name, value in source.values(listing.example) if affinity(name, "title")]
    apart = [
        [s for s in locations if s.shown and s.whole and listed.isdisjoint(route(None, s.node))] for locations in values
    ]
    return {
        "list": 1,
        # How the records look.
        "few": 1 / most_on_a_page(listing),
        "small": 1 - min(1, sum(len(text_of(part)) for part in here) / source.text_size) ** 0.5,
        "irregular": 1 - median([resemblance(shape(head), shape(other)) for other in others] or [0]),
        "aside": is_boilerplate(head) or asides(head) > 0,
        "linked": any(_links_at(location.node) for _, location in own if location.shown),
        "table_row": head.tag == "tr" and len(head) > 2,
        # How the example's values stand in theirs.
        "only_lists": all(isinstance(listing.example.fields[name], tuple | list) for name, _ in own),
        "embedded": fmean(not (location.whole and location.worded) for _, location in own),
        "shared": len(listing.shared) / len(listing.example.fields),
        "wordless": not any(
            location.worded and sum(map(str.isalpha, location.value)) > len(location.value) / 2 for _, location in own
        ),
        # Whether the page is about the example, which its related items or its breadcrumb only repeat.
        "in_heading": any(_in_heading(location) for _, location in listing.found) and not _all_have_headings(listing),
        "repeats_heading": any(_in_heading(location) for locations in apart for location in locations),
        "in_title": any(_opens_title(location) for locations in naming + values for location in locations),
        "also_apart": all(apart),
    }


def _differ(one: Example, other: Example) -> bool:
    return any(other.fields.get(name, value) != value for name, value in one.fields.items())


def _is_fact(listing: Listing) -> bool:
    """Whether the record is only a row of specifications, or a paragraph."""
    head, node = listing.head, holder_of(listing.title_location)
    if len(head) == 2 and not any(within(location.node, head[0]) for _, location in listing.found):
        return head[0].tag in ("dt", "th") or text_of(head[0]).endswith((":", "："))
    return len(listing.found) == 1 and node is head and node.tag in ("dd", "p") and node.find(".//a") is None


def _opens_title(location: Location) -> bool:
    """Not as in `Results for …`."""
    return location.node.tag == "title" and not location.lead.rstrip()[-1:].isalnum()


def _in_heading(location: Location) -> bool:
    return any(above.tag == "h1" for above in route(None, location.node))


def _all_have_headings(listing: Listing) -> bool:
    return all(next(record.iter("h1"), None) is not None for record in listing.records[:_COMPARED])


def _links_at(element: Element) -> list[Element]:
    return [node for node in (*element.iterancestors("a"), *element.iter("a")) if node.get("href")]
