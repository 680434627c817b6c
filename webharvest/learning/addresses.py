"""Where each rule finds a record's own URL: a detail page's canonical link, or the link of an entry in a list."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from webharvest.document.page import Element, Page
from webharvest.document.text import one_line
from webharvest.learning.annotation import Region
from webharvest.learning.fields.paths import paths_to
from webharvest.rules.apply import admits, read_address
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule, RuleSet
from webharvest.rules.xpath import select
from webharvest.urls import address_of, end_of, is_refiled, names_record

# The first is far quicker, but a stray tag ends a page's head early.
_CANONICAL = ("head/link[@rel='canonical']/@href", ".//link[@rel='canonical']/@href")
_SIBLING = re.compile(r"following-sibling::[\w*-]+\[(\d+)\]")

_MAX_PAGES = 12
_MAX_RECORDS = 30  # of each page
_MAX_LINKS = 12  # of each record
_MODELS = 3
"""The records whose links are tried as paths."""
_ENOUGH_RECORDS = 20
"""Among fewer, even the links to their authors may all happen to differ."""


@dataclass(frozen=True)
class _SampleRecord:
    region: Region
    texts: tuple[str, ...]
    """Each field's first value, or an empty text."""


def with_addresses(rules: RuleSet, pages: Iterable[Page]) -> RuleSet:
    """The rules, each with an `address` if the pages show one that tells its records apart."""
    sample = list(pages)
    return RuleSet(tuple(rule if rule.address else _addressed(rule, sample) for rule in rules.rules))


def _addressed(rule: Rule, pages: Sequence[Page]) -> Rule:
    found = list(_records(rule, pages))
    if not found:
        return rule
    return replace(rule, address=_own_link(rule, found) if rule.is_list else _canonical(rule, found))


def _records(rule: Rule, pages: Sequence[Page]) -> Iterator[_SampleRecord]:
    span = 1 + max((int(match[1]) for field in rule.fields if (match := _SIBLING.match(field.path))), default=0)
    read = ((page, list(islice(records(rule, page), _MAX_RECORDS))) for page in pages if admits(rule, page))
    for page, shown in islice(((page, shown) for page, shown in read if shown), _MAX_PAGES):
        for element, found in shown:
            texts = tuple(one_line(hits[0].text) if hits else "" for hits in found.values())
            yield _SampleRecord(Region(page, element, span), texts)


def _canonical(rule: Rule, found: Sequence[_SampleRecord]) -> str:
    """The store parts the variants that share a canonical URL. One that most records share is of no use at all."""
    addresses = {path: _addresses(rule, path, found) for path in _CANONICAL}
    path = max(addresses, key=lambda path: len(addresses[path]))
    return path if _distinctness(addresses[path]) > 0.5 else ""


def _own_link(rule: Rule, found: Sequence[_SampleRecord]) -> str:
    """Of the links that tell the records apart, the one that is worded most like its record."""
    link_fields = [field.path for field in rule.fields if field.source == "@href" and not field.many]
    merits = {}
    for path in dict.fromkeys([*link_fields, *_link_paths(found)]):
        addresses = _addresses(rule, path, found)
        coverage = len(addresses) / len(found)
        if coverage < 0.75 or _distinctness(addresses) < 0.9 or not _is_constant(addresses):
            continue
        wording = sum(_wording(path, record) for record, _ in addresses) / len(addresses)
        if wording or path in link_fields or _needs_no_wording(addresses):
            merits[path] = (round(coverage, 1), round(wording), path in link_fields)
    return max(merits, key=merits.__getitem__, default="")


def _link_paths(found: Sequence[_SampleRecord]) -> Iterator[str]:
    for record in found[:: max(1, len(found) // _MODELS)][:_MODELS]:
        links = (link for element in record.region.elements for link in element.iter("a") if link.get("href"))
        for link in islice(links, _MAX_LINKS):
            yield from (path.xpath for path in paths_to(link, record.region)[:3])
        yield "ancestor::a"


def _addresses(rule: Rule, path: str, found: Sequence[_SampleRecord]) -> list[tuple[_SampleRecord, str]]:
    trial = replace(rule, address=path)
    urls = ((record, read_address(trial, record.region.element, record.region.page)) for record in found)
    return [(record, address_of(url)) for record, url in urls if url]


def _distinctness(addresses: Sequence[tuple[_SampleRecord, str]]) -> float:
    """1 if no two records share an address. Two lists may price one record differently, but word it alike."""
    sharing = defaultdict(list)
    for record, address in addresses:
        sharing[address].append(record)
    return len(sharing) / sum(map(_count_differing, sharing.values())) if sharing else 0


def _count_differing(found: Sequence[_SampleRecord]) -> int:
    on_pages = Counter(page for page, _ in {(record.region.page.name, record.texts) for record in found})
    longest_texts = {max(record.texts, key=len) for record in found}
    return max(len(longest_texts), *on_pages.values())


def _is_constant(addresses: Sequence[tuple[_SampleRecord, str]]) -> bool:
    """False for a link that changes with the page around it, as a link back to that page does."""
    sightings = defaultdict(list)
    for record, address in addresses:
        sightings[record.texts].append(address)
    repeated = [
        all(_may_be_own(first, address, " ".join(texts)) for address in others)
        for texts, (first, *others) in sightings.items()
        if others
    ]
    return len(repeated) < 3 or 2 * sum(repeated) > len(repeated)


def _may_be_own(one: str, other: str, words: str) -> bool:
    """For the links of two entries that read alike: one record's, or namesakes' such as `/mug` and `/mug-2`."""
    ends = {end_of(address.partition("?")[0]) for address in (one, other)}
    are_named = all(end.isdigit() or names_record("/" + re.sub(r"\d", "", end), words) for end in ends)
    return one == other or is_refiled(one, other, words) or (len(ends) > 1 and are_named)


def _wording(path: str, record: _SampleRecord) -> int:
    """The length of the longest of the record's values that the link shows."""
    link = select(path, record.region.element)[0]
    shown = "" if isinstance(link, str) else _label(link)
    return max((len(text) for text in record.texts if text and text in shown), default=0)


def _label(link: Element) -> str:
    parts = [link.get("title", ""), *(image.get("alt", "") for image in link.iter("img"))]
    return one_line(" ".join(["".join(map(str, link.itertext())), *parts]))


def _needs_no_wording(addresses: Sequence[tuple[_SampleRecord, str]]) -> bool:
    """A "read more" link will do. One with several parameters is more likely an action, with a token that changes."""
    return len(addresses) >= _ENOUGH_RECORDS and not any("&" in address for _, address in addresses)
