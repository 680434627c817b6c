"""What stands among a list's records and looks like one, but is not: adverts, promotions, header rows and totals."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from math import isclose

from webharvest.document.amounts import shown_amount
from webharvest.document.page import Element
from webharvest.document.text import line_of
from webharvest.document.vocabulary import names, words
from webharvest.learning.markup.destinations import kind_of
from webharvest.learning.markup.kinship import shape
from webharvest.learning.markup.naming import split_words
from webharvest.learning.markup.selection import elements, has_class, holds
from webharvest.learning.markup.steps import classes_of, is_xml_name, literal
from webharvest.rules.xpath import select

_HOST = re.compile("(?:https?:)?//([^/]*)")
_TOKEN = re.compile("[a-z][A-Za-z_-]{1,30}")
_LABEL_TAGS = frozenset({"b", "div", "em", "font", "i", "p", "small", "span", "strong"})
_COMPARED = 20
_SMALL = 20
_FEW_STRAYS = 0.2  # of the records


def advert_marks(records: Sequence[Element], taught: Sequence[Element] = ()) -> list[str]:
    """XPath conditions that are true of the paid entries among the records.

    A mark on a taught record or on most of them is no mark: that is a list of adverts, as on a classifieds site.
    A sponsored product or job that leads where the others do is a true record, only placed higher.
    """
    hosts = Counter(host for record in records for host in _hosts(record))
    own = {host for host, count in hosts.items() if 2 * count > len(records)}
    marks = [
        dict.fromkeys(
            mark for mark in _paid_signs(record) if not (names("promoted").search(mark) and _leads_to(own, record))
        )
        for record in records
    ]
    counts = Counter(mark for found in marks for mark in found)
    usable = {
        mark
        for mark, count in counts.items()
        if 2 * count <= len(records) and not any(holds(mark, record) for record in taught)
    }
    chosen: list[str] = []
    for found in marks:
        if not any(mark in found for mark in chosen):
            chosen += [mark for mark in found if mark in usable][:1]
    return chosen


def promotion_marks(records: Sequence[Element], taught: Sequence[Element] = ()) -> list[str]:
    """XPath conditions that are true of the cards among products that invite to something else, such as a club.

    A product may have no price, an odd address or a part of its own, but not all three. The mark is the card's link.
    """
    links = {record: link.get("href", "") for record in records for link in islice(record.iterfind(".//a[@href]"), 1)}
    kinds = Counter(map(kind_of, links.values()))
    usual = {kind for kind, count in kinds.items() if count > _FEW_STRAYS * len(records)}
    odd = [record for record, link in links.items() if kind_of(link) not in usual and record not in taught]
    others = [record for record in records if record not in odd][:_COMPARED]
    if not odd or len(odd) > _FEW_STRAYS * len(records) or not all(map(_has_price, others)):
        return []
    parts = frozenset().union(*map(shape, others))
    strays = (record for record in odd if not _has_price(record) and not shape(record) <= parts)
    return list(dict.fromkeys(f".//a/@href={literal(links[record])}" for record in strays))


def _has_price(record: Element) -> bool:
    return any((amount := shown_amount(each)) and amount.is_bare for each in record.iter())


def total_marks(records: Sequence[Element], taught: Sequence[Element] = ()) -> list[str]:
    """XPath conditions that are true of a table's last row, if that sums up a column of the others."""
    sections = defaultdict(list)
    for row in (record for record in records if record.tag == "tr"):
        sections[row.getparent()].append(row)
    tables = {tuple(map(line_of, rows[-2:])): rows for rows in sections.values()}  # a page may have copies
    labels = Counter[str]()
    for *rows, last in tables.values():
        if last not in taught and _sums_up(last, rows):
            # A set of three may cost as much as its parts, but no other table ends in it, and it is built as they are.
            is_set_apart = all(_build(row) != _build(last) for row in rows)
            labels[str(select("normalize-space(*[1])", last)[0])] += 1 + is_set_apart
    sure = (label for label, signs in labels.items() if signs > 1 and label[:1].isalpha())
    return [f"normalize-space(*[1])={literal(label)}" for label in sure]


def _build(row: Element) -> list[object]:
    return [(each.tag, each.get("colspan")) for each in row.iter("td", "th", "b", "strong")]


def _sums_up(total: Element, rows: Sequence[Element]) -> bool:
    def figure(row: Element, back: int) -> float:
        amount = shown_amount(row[-back]) if len(row) >= back else None
        return amount.size if amount else 0

    columns = ((figure(total, back), back) for back in range(1, len(total)))
    parts = ((whole, [figure(row, back) for row in rows]) for whole, back in columns if whole)
    # Small counts add up by chance.
    return any(sum(map(bool, some)) > 2 and whole > _SMALL and isclose(sum(some), whole) for whole, some in parts)


def is_advert(element: Element) -> bool:
    return any(_paid_signs(element))


def headings(records: Sequence[Element], fields: Collection[str] = ()) -> set[Element]:
    """The rows that name the others' columns, wherever they recur, and those that divide a table into sections."""
    known = set(records)
    parents = dict.fromkeys(parent for record in records if (parent := record.getparent()) is not None)
    families = {parent: [child for child in parent if child in known] for parent in parents}
    firsts = Counter(line_of(first) for first, *_ in families.values())
    headers = {
        line_of(first)
        for first, *rest in families.values()
        if 2 * firsts[line_of(first)] > len(families) and is_header(first, rest[:_COMPARED], fields)
    }
    headers |= {
        line_of(row) for first, *_ in families.values() for row in elements("ancestor::table[1]/thead/tr", first)
    }
    dividers = {record for record in records if len(record) == 1 and record.find("td[@colspan]") is not None}
    found = {record for record in records if headers and line_of(record) in headers}
    return found | dividers if 2 * len(dividers) < len(records) else found


def is_header(row: Element, records: Sequence[Element], fields: Collection[str] = ()) -> bool:
    """Whether a row names the columns of the other records.

    It may be made of `th`s, or have the fields' names in its cells. Or it lacks all that marks the others' columns,
    their figures and links: a record that lacks one value still has the rest.
    """
    if row.tag == "tr" and row.find("th") is not None and row.find("td") is None:
        return True
    texts = [line_of(cell).casefold() for cell in row]
    if len(row) < 2 or not all(texts[1:]):
        return False
    if sum(name.casefold().replace("_", " ") in texts for name in fields) >= min(max(len(fields), 1), 2):
        return True
    others = [record for record in records if len(record) == len(row) and line_of(record) != line_of(row)]
    if len(others) < 2 or elements("preceding-sibling::tr[th][not(td)] | ../../thead", row):
        return False
    if _is_bold(row) and not any(map(_is_bold, others)):
        return True
    expected = set.intersection(*(set(_contents(record)) for record in others))
    is_cells = row.tag == "tr" or len(expected) > 1  # a first entry that is "Sold out" has no figure either
    return is_cells and bool(expected) and expected.isdisjoint(_contents(row)) and not _has_details(row)


def _hosts(record: Element) -> set[str]:
    """A relative link has the host ""."""
    links = (_HOST.match(link.get("href", "")) for link in record.iter("a"))
    return {link[1] if link else "" for link in links}


def _leads_to(hosts: set[str], record: Element) -> bool:
    return set() < _hosts(record) <= hosts


def _is_bold(row: Element) -> bool:
    """A cell may name two things, as `Name / Date` does."""
    return all(len(cell) and all(part.tag in ("b", "strong") for part in cell) for cell in row)


def _has_details(row: Element) -> bool:
    return any(map(str.isdigit, line_of(row))) or row.find(".//img") is not None


def _paid_signs(record: Element) -> Iterator[str]:
    yield from (has_class(name) for name in classes_of(record) if _says_paid(name))
    for name, value in ((str(name), str(value)) for name, value in record.items()):
        if name.startswith("data-") and is_xml_name(name) and _TOKEN.fullmatch(value) and _says_paid(value):
            yield f"@{name}={literal(value)}"
    parent = record.getparent()
    if parent is not None:
        yield from (f"parent::*[{has_class(name)}]" for name in classes_of(parent) if _says_paid(name))
    for label in elements(".//*[not(*)][string-length(normalize-space()) < 16]", record):
        # In a cell, a link or a heading the word is a value; and AD is a country or an era.
        word = line_of(label).strip("[]()·: ")
        is_tag = any(link.get("href", "").rstrip("/").endswith(f"/{word}") for link in label.iterancestors("a"))
        if label.tag in _LABEL_TAGS and words("advert").fullmatch(word) and word != "AD" and not is_tag:
            yield f".//{label.tag}[normalize-space()={literal(line_of(label))}]"


def _says_paid(name: str) -> bool:
    # WordPress writes a post's tags and categories among its classes.
    if name.startswith(("tag-", "category-")) or any(map(str.isdigit, name)):
        return False
    return any(map(names("paid").fullmatch, split_words(name)))


def _contents(row: Element) -> Iterator[tuple[int, str]]:
    for column, cell in enumerate(row):
        if any(map(str.isdigit, line_of(cell))):
            yield column, "figure"
        if cell.find(".//a[@href]") is not None:
            yield column, "link"
