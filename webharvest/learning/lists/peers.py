"""Which elements are records of the same list as an example's record."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from webharvest.document.page import Element
from webharvest.document.roles import asides, is_named_aside
from webharvest.document.runs import opens_bare
from webharvest.document.text import HEADINGS, text_of
from webharvest.learning.lists.listings import Listing, holder_of
from webharvest.learning.markup.kinship import resemblance, same_place, shape, surroundings
from webharvest.learning.markup.regions import homes_of, route, same_cells, within
from webharvest.learning.markup.selection import elements
from webharvest.learning.markup.steps import tag_test


def heads_among(listing: Listing, kin: Sequence[Element]) -> list[Element]:
    """Of the elements that hold the anchor's like, those in the list's place that are no later part of a record."""
    head, kinship = listing.head, listing.source.kinship
    parents = {record.getparent(): record for record in kin}
    near = {parent for parent, record in parents.items() if same_place(head, record)}
    kin = [record for record in dict.fromkeys(kin) if record.getparent() in near and kinship.alike(head, record)]
    tails = [shape(part) for part in listing.parts[1:]]
    if not tails:
        return kin
    own, heads = shape(head), []
    covered: set[Element] = set()
    for record in kin:
        look = shape(record)
        lead = resemblance(look, own) - max(resemblance(look, tail) for tail in tails)
        if lead > 0 or (lead == 0 and record not in covered):
            heads.append(record)
            covered = set(islice(record.itersiblings(), len(tails)))
    return heads


def completed(listing: Listing) -> Listing:
    """With the records that the way down to the anchor does not find."""
    return _without_paragraphs(_without_other_tables(_with_incomplete(_with_deeper(_unwrapped(listing)))))


def _without_paragraphs(listing: Listing) -> Listing:
    """Where a line in bold heads each text, a paragraph with a bold word in it heads none."""
    if [part.tag for part in listing.parts[:2]] != ["p", "p"] or opens_bare(listing.head):
        return listing
    return replace(listing, records=tuple(each for each in listing.records if not opens_bare(each)))


def _unwrapped(listing: Listing) -> Listing:
    """A bare `li` around a named card says less than the card does."""
    head, kinship = listing.head, listing.source.kinship
    card = head
    while not kinship.names(card) and len(card) == 1 and card[0].tag in ("article", "div"):
        card = card[0]
    cards = kinship.follow(route(head, card), listing.records)
    is_all = len(listing.parts) == 1 and len(cards) == len(listing.records) and text_of(head) == text_of(card)
    return replace(listing, parts=(card,), records=tuple(cards)) if is_all and kinship.names(card) else listing


def _with_deeper(listing: Listing) -> Listing:
    """Add the records of the very same markup that lie at another depth, as in a shelf among the results."""
    head, kinship = listing.head, listing.source.kinship
    way = route(head, holder_of(listing.anchor))
    if len(listing.parts) > 1 or not kinship.names(head) or not any(map(kinship.names, way)):
        return listing
    known, place = set(listing.records), surroundings(head)
    deeper = [
        other
        for home in homes_of(listing.records)
        for other in home.getroottree().iter(head.tag)
        if other not in known
        and kinship.alike(head, other)
        and kinship.follow(way, [other])
        and known.isdisjoint(other.iterancestors())
        and ((within(other, home) and asides(other) <= asides(head)) or surroundings(other) <= place)
    ]
    return replace(listing, records=(*listing.records, *deeper))


def _with_incomplete(listing: Listing) -> Listing:
    """Add the siblings that have the title at another depth, or in the same heading under another name."""
    head, kinship, title = listing.head, listing.source.kinship, holder_of(listing.title_location)
    look, tails = shape(head), [shape(part) for part in listing.parts[1:]]
    nodes = [holder_of(location) for _, location in listing.found if within(location.node, head)]
    known, way = set(listing.records), route(head, title)
    headline = "/".join(map(tag_test, way)) if len(listing.parts) == 1 and any(s.tag in HEADINGS for s in way) else ""

    def is_record(other: Element) -> bool:
        if other in known or other.tag != head.tag or not within(title, head):
            return False
        is_row = not tails and same_cells(head, other)
        if is_row and 2 * sum(bool(text_of(cell)) for cell in other) > len(other):
            return True  # whichever of its values are linked or bold
        its = shape(other)
        if any(resemblance(tail, its) >= resemblance(look, its) for tail in tails):
            return False
        if not kinship.alike(head, other):
            return bool(headline and elements(headline, other)) and not is_named_aside(other)
        # A record may lack much of what the example has, but has little that the example lacks.
        is_sparse = len(its & look) >= 0.7 * len(its)
        has_twin = any(kinship.has_twin(head, node, other) for node in (nodes if is_sparse else [title]))
        return has_twin or (is_sparse and not is_row and _is_built_alike(listing, other))

    parents = dict.fromkeys(parent for record in listing.records if (parent := record.getparent()) is not None)
    return replace(
        listing, records=(*listing.records, *(other for each in parents for other in each if is_record(other)))
    )


def _is_built_alike(listing: Listing, other: Element) -> bool:
    """But for its links. Where no part has a name, a record's build is all that shows it."""
    parts = zip(listing.parts[:2], (other, other.getnext()), strict=False)
    builds = [[_unlinked(part) for part in pair] for pair in parts]
    return sum(len(ours) for ours, _ in builds) > 1 and all(resemblance(*pair) > 0.6 for pair in builds)


def _unlinked(part: Element | None) -> frozenset[str]:
    return frozenset(trait for trait in (() if part is None else shape(part)) if not re.search(r"/a\b", trait))


def _without_other_tables(listing: Listing) -> Listing:
    """A table under other headers has other columns."""

    def headers(row: Element) -> list[str]:
        return list(map(text_of, elements("ancestor::table[1]/descendant::tr[th][not(td)][1]/th", row)))[1:]

    ours = headers(listing.head) if listing.head.tag == "tr" else []
    sections = {record.getparent(): record for record in listing.records} if ours else {}
    foreign = {
        section
        for section, row in sections.items()
        if (theirs := headers(row)) and 2 * len(set(theirs) & set(ours)) < len(ours)
    }
    return replace(listing, records=tuple(record for record in listing.records if record.getparent() not in foreign))
