"""Whether two sightings show one record. It takes both related addresses and values that agree.

In doubt they are two: a double is a lesser harm than a loss.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TypeAlias

from webharvest.rows import Column
from webharvest.rules.traits import share_code, subpages_in, tell_apart
from webharvest.store.keys import comparable
from webharvest.store.records import StoredRow
from webharvest.store.roles import Roles
from webharvest.store.sightings import Sighting, title_of
from webharvest.store.sources import Tier, is_excerpt
from webharvest.urls import (
    Aspect,
    RecordView,
    address_of,
    end_of,
    host_of,
    is_queried,
    is_refiled,
    is_reslugged,
    is_within,
    names_record,
    place_of,
    view_of,
    view_of_record,
)

Seen: TypeAlias = Sighting | StoredRow

_TEASER = 80
"""A text of this length that another one starts with is its excerpt, even without an ellipsis."""

_PAGE_COUNT = re.compile(r"(?<=\w)\W{1,3}\d\d?/\d\d?\W?$")  # as in "Kettles (1/3)"


def are_one(one: Seen, other: Seen, roles: Roles) -> bool:
    """For two sightings of one time. What a record may become between runs is for matching.py to say."""
    if one.address is None or other.address is None:
        if one.address != other.address or one.listed != other.listed:
            return False
        is_reread = not one.listed and place_of(one.page) == place_of(other.page)
        return _are_equal(one, other, roles.name if is_reread else roles.telling)
    if not one.listed and not other.listed:
        return _are_pages_of_one(one, other, roles)
    if links_to(one, other) or links_to(other, one):  # each list words an entry in its own way
        return not conflict(one, other, roles.name)
    ours, theirs, name = address_of(one.address), address_of(other.address), title_of(one.values, roles)
    is_related = is_refiled(ours, theirs, name) and is_refiled(theirs, ours, name)
    return is_related and not conflict(one, other, roles.telling) and not are_namesakes(one, other)


def are_namesakes(one: Seen, other: Seen) -> bool:
    """Whether two addresses end alike, and their pages show different things, as `/men/mug` and `/women/mug` may."""
    ours, theirs = (address_of(seen.address or "") for seen in (one, other))
    return ours != theirs and end_of(ours) == end_of(theirs) and tell_apart(one.source.traits, other.source.traits)


def links_to(entry: Seen, other: Seen) -> bool:
    targets = (other.address,) if other.listed else (other.address, other.page)
    link = address_of(entry.address) if entry.listed and entry.address else None
    return any(url and address_of(url) == link for url in targets)


def is_view(seen: Seen) -> bool:
    view = seen.source.view
    return not seen.listed and view.aspect is not Aspect.WHOLE and view.is_certain


def conflict(one: Seen, other: Seen, fields: Iterable[str]) -> bool:
    """A text agrees with its own excerpt, and with no text at all."""
    for name in fields:
        short, full = _texts(one, other, name)
        if short and not _is_same_text(short, full) and not (len(short) >= _TEASER and full.startswith(short)):
            return True
    return False


def _are_pages_of_one(one: Seen, other: Seen, roles: Roles) -> bool:
    if place_of(one.page) == place_of(other.page):  # a page may change between two downloads
        return not conflict(one, other, roles.name)
    if Tier.SEQUEL in (one.source.tier, other.source.tier):
        return _home(one) == _home(other)
    shares_address = address_of(one.address or "") == address_of(other.address or "")
    name = min(title_of(seen.values, roles) for seen in (one, other))
    if not name and Tier.SUBPAGE in (one.source.tier, other.source.tier):
        are_alike = subpages_in(one.source.traits) == subpages_in(other.source.traits)
        return are_alike and one.source.tier == other.source.tier
    if not name:
        is_part = any(is_view(seen) and not title_of(seen.values, roles) for seen in (one, other))
        return (
            view_of(one.page).home == view_of(other.page).home if is_part else shares_address and one.mark == other.mark
        )
    names = " ".join(title_of(seen.values, roles) for seen in (one, other))
    if _is_same_article(one, other, roles):
        return True
    views = _view(one.page, other.page, names), _view(other.page, one.page, names)
    ours, theirs = (view.home for view in views)
    is_nested = is_within(ours, theirs) or is_within(theirs, ours)
    aspects = {view.aspect for view in views}
    if aspects == {Aspect.WHOLE, Aspect.REVISION} and not conflict(one, other, roles.name):
        own, revision = (ours, theirs) if views[0].aspect is Aspect.WHOLE else (theirs, ours)
        is_nested |= is_within(f"{own.partition('/')[0]}/{end_of(own)}", revision)  # a script may serve it
    # After a record is renamed or moved, its old address may still answer.
    if is_reslugged(ours, theirs) and not conflict(one, other, roles.name):
        is_nested |= aspects != {Aspect.WHOLE} or not tell_apart(one.source.traits, other.source.traits)
    if aspects != {Aspect.WHOLE} and (is_nested or shares_address):
        # Each page of a thread has another first author, and may add "Re:" or its number to the title.
        short, full = (_PAGE_COUNT.sub("", title) for title in _texts(one, other, roles.name[0]))
        is_named_alike = short in full if all(view.is_certain for view in views) else _is_numbered(short, full, views)
        if Aspect.REVISION in aspects:
            return is_named_alike or ours == theirs or shares_address
        is_named_alike |= aspects == {Aspect.WHOLE, Aspect.PART} and _are_chapters(one, other, views, roles)
        return is_named_alike and not conflict(one, other, roles.defining)
    is_related = shares_address or is_nested or is_refiled(ours, theirs, name) or is_refiled(theirs, ours, name)
    return is_related and not conflict(one, other, roles.telling) and not are_namesakes(one, other)


def _home(seen: Seen) -> str:
    """`/news/7` may be a record of its own, unless its page was read as a sequel."""
    view = seen.source.view
    return view.home if view.is_certain or seen.source.tier == Tier.SEQUEL else address_of(seen.page)


def _is_same_article(one: Seen, other: Seen, roles: Roles) -> bool:
    """With one name and one code, under any address. Only under a query may the price differ, as by its currency."""
    codes = [name for name in roles.codes if name not in roles.name and all(_texts(one, other, name))]
    if not (codes or share_code(one.source.traits, other.source.traits)) or conflict(one, other, (*roles.name, *codes)):
        return False
    if is_queried(one.page, other.page) or is_queried(other.page, one.page):
        return True
    is_plain = all(seen.source.view.aspect is Aspect.WHOLE for seen in (one, other))
    return is_plain and host_of(one.page) == host_of(other.page) and _are_equal(one, other, roles.telling)


def _view(page: str, beside: str, name: str) -> RecordView:
    """`/blog?page=2` may well be a record of its own, unless `/blog` is the very page that it is held against."""
    view = view_of_record(page, name)
    other = view_of_record(beside, name)
    is_trusted = view.home == address_of(beside) and (other.aspect is Aspect.WHOLE or not other.is_certain)
    return view if is_trusted or (view.is_certain and names_record(view.home, name)) else RecordView(address_of(page))


def _is_numbered(short: str, full: str, views: Iterable[RecordView]) -> bool:
    """Whether a title is the other, at most with its page's number added: "Kettles (2)"."""
    added = re.findall(r"\d+", full.removeprefix(short))[:1]
    return short == full or (full.startswith(short) and any(added == [str(v.part)] for v in views if v.part > 1))


def _are_chapters(one: Seen, other: Seen, views: Sequence[RecordView], roles: Roles) -> bool:
    """An article's later pages may have headings of their own. They keep its address, and its date or else the rest."""
    dates = [name for name in roles.stable if all(isinstance(seen.values.get(name), date) for seen in (one, other))]
    rest = [name for name in roles.stable[1:] if not Column(name).is_body]
    is_text = len(rest) < len(roles.stable[1:])
    first = next(seen for seen, view in zip((one, other), views, strict=True) if view.aspect is Aspect.WHOLE)
    is_own = all(view.is_certain and view.home == views[0].home for view in views)
    is_named = names_record(views[0].home, title_of(first.values, roles))
    return is_own and is_named and (bool(dates) or is_text) and not conflict(one, other, dates or rest)


def _are_equal(one: Seen, other: Seen, fields: Iterable[str]) -> bool:
    return all(_is_same_text(*_texts(one, other, name)) for name in fields)


def _is_same_text(short: str, full: str) -> bool:
    return short == full or is_excerpt(short, full) or is_excerpt(full, short)


def _texts(one: Seen, other: Seen, name: str) -> list[str]:
    """The shorter first."""
    return sorted((comparable(one.values.get(name)), comparable(other.values.get(name))), key=len)
