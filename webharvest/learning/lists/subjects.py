"""Whether examples teach a list, or the one record that their page is about."""

from collections.abc import Mapping, Sequence
from itertools import combinations, islice
from statistics import median

from webharvest.document.page import Element, Page
from webharvest.document.text import text_of
from webharvest.learning.annotation import Spot
from webharvest.learning.lists.levels import listings
from webharvest.learning.lists.listings import NAMING, ExamplePage, Listing, holder_of, is_bare
from webharvest.learning.markup.kinship import resemblance, shape
from webharvest.learning.markup.regions import common_ancestor, route, taking_turns, within
from webharvest.learning.teaching import Example

_EXAMPLES = 3
_OTHER_PAGES = 16
_COMPARED = 20
_MAIN_SHARE = 0.1
"""Links with less of their page's text than this are a breadcrumb, a byline or a row of tags."""


def teaches_list(examples: Sequence[Example], pages: Mapping[str, Page]) -> bool:
    """Two records on one page teach a list, and so do examples that each stand in one of many like records."""
    by_page: dict[str, list[Example]] = {}
    for example in examples:
        by_page.setdefault(example.page, []).append(example)
    if any(_differ(*pair) for together in by_page.values() for pair in combinations(together[:_EXAMPLES], 2)):
        return True
    return all(_is_listed(example, pages) for example in examples[:_EXAMPLES])


def _differ(one: Example, other: Example) -> bool:
    return any(other.fields.get(name, value) != value for name, value in one.fields.items())


def _is_listed(example: Example, pages: Mapping[str, Page]) -> bool:
    if example.page not in pages:
        return False
    source = ExamplePage(pages[example.page])
    others = list(islice((page for page in pages.values() if page is not source.page), _OTHER_PAGES))
    found = [listing for listing in listings(example, source, others) if _is_list(listing)]
    return bool(found) and not _is_subject(example, source, found)


def _is_list(listing: Listing) -> bool:
    """Taking a detail page for a list costs every row, so one example must show all the signs."""
    if len(listing.records) < 2 or not (listing.is_complete and _is_named(listing) and _is_regular(listing)):
        return False
    aligned = {name: (spot.node, spot.start) for name, spot in listing.found if _is_aligned(listing, spot)}
    return listing.title in aligned and (len(set(aligned.values())) > 1 or _is_content(listing))


def _is_named(listing: Listing) -> bool:
    """The record shows words of its own, or its list fills the page. A price and a code recur in every offer."""
    spots = (spot for _, spot in listing.found if spot.worded)
    texts = (spot.text[spot.start : spot.end] for spot in spots)
    return any(sum(map(str.isalpha, text)) > sum(map(str.isdigit, text)) for text in texts) or _share(listing) > 0.5


def _share(listing: Listing) -> float:
    """Of its page's text."""
    return sum(len(text_of(record)) for record in listing.here) / max(1, len(text_of(listing.source.page.root)))


def _is_regular(listing: Listing) -> bool:
    """The records are built alike, as the blocks that make up a page are not."""
    if len(listing.parts) > 1 and not any(is_bare(spot, listing.head) for _, spot in listing.found):
        group = taking_turns(common_ancestor(listing.parts))
        if group is None or group.span < len(listing.parts) or listing.head not in group.heads:
            return False
    look, others = shape(listing.head), _others(listing)
    if listing.head.find(".//h1") is not None and all(other.find(".//h1") is None for other in others):
        return False  # the block with the page's heading
    is_results = len(listing.here) > 4 and _is_link(listing.title_spot.node)  # a search engine varies the rest
    return is_results or median(resemblance(look, shape(other)) for other in others) >= 0.5


def _is_aligned(listing: Listing, spot: Spot) -> bool:
    """Most of the other records have something where the value stands, and not all the same thing."""
    node, others = holder_of(spot), _others(listing)
    if not within(node, listing.head):
        return True  # the record's parts take turns
    way = route(listing.head, node)
    likes = [like for other in others for like in listing.source.kinship.follow(way, [other])[:1]]
    return 2 * len(likes) > len(others) and (not spot.shown or bool(set(map(text_of, likes)) - {"", text_of(node)}))


def _is_content(listing: Listing) -> bool:
    """A lone field may as well be a row of specifications, a paragraph, a breadcrumb or a commenter's name."""
    spot = listing.title_spot
    if len(listing.here) < 2 or not spot.whole or _is_navigation(listing.head):
        return False
    node, text = holder_of(spot), text_of(listing.head)
    is_titled = any(step.tag in NAMING for step in (listing.head, *route(listing.head, node), *node.iterdescendants()))
    is_labelled = not text.startswith(spot.text) and text.endswith(spot.text) and not is_titled
    is_loose = node is listing.head and node.tag in ("dd", "p")
    is_card = is_titled and listing.head.find(".//img") is not None and len(listing.here) > 3
    return (
        not is_labelled
        and not is_loose
        and not _has_label_cell(listing)
        and (is_card or _share(listing) >= _MAIN_SHARE)
    )


def _has_label_cell(listing: Listing) -> bool:
    first = listing.head[0] if len(listing.head) > 1 else None
    if first is None or within(listing.anchor.node, first):
        return False
    return first.tag in ("dt", "th") or text_of(first).endswith((":", "："))


def _others(listing: Listing) -> list[Element]:
    return [record for record in listing.records if record is not listing.head][:_COMPARED]


def _is_navigation(element: Element) -> bool:
    around = route(None, element)[2:]
    return any(above.tag == "nav" or "crumb" in f"{above.get('class')} {above.get('id')}".lower() for above in around)


def _is_subject(example: Example, source: ExamplePage, found: Sequence[Listing]) -> bool:
    """Whether the page is about the example's record, which its related items or its breadcrumb only repeat."""
    listed = {record for listing in found for record in listing.records}
    values = [source.spots(value) for _, value in source.values(example)]
    apart = [[spot for spot in spots if listed.isdisjoint(route(None, spot.node))] for spots in values]
    in_title = [any(spot.node.tag == "title" for spot in spots) for spots in values]
    for spots, titled in zip(apart, in_title, strict=True):
        whole = [spot for spot in spots if spot.shown and spot.whole]
        headed = any(above.tag == "h1" for spot in whole for above in route(None, spot.node))
        if all(apart) and (headed or (titled and any(not _is_link(spot.node) for spot in whole))):
            return True
    # The page's own block may look like the blocks around it, but an entry of a list leads somewhere.
    is_entry = any(_is_link(spot.node) for listing in found for _, spot in listing.found)
    stands_apart = all(any(spot.shown and spot.whole for spot in spots) for spots in apart)
    return not is_entry and (any(in_title) or stands_apart)


def _is_link(element: Element) -> bool:
    return any(node.get("href") for node in (*element.iterancestors("a"), *element.iter("a")))
