"""Pages that go on with a record's children, as `/kettle/reviews/` does where `/kettle/` shows the first three."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from webharvest.document.page import Element, Page
from webharvest.document.text import one_line, text_of
from webharvest.learning.examples.passages import letters
from webharvest.learning.gates.learn import OPEN
from webharvest.learning.teaching import Example, Typed
from webharvest.rows import NUMBERS, FieldType, child_table
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule
from webharvest.urls import address_of, names_record, subpage_of

_PROBES = 12  # pages
_EXAMPLES = 3  # pages, and children of each
_OPENING = 20  # letters


def endings(pages: Sequence[Page]) -> set[str]:
    """The words by which the links of records' pages go on from their addresses."""
    below = ((page, subpage_of(url)) for page in pages for url, _ in _links(page))
    return {end for page, (above, end) in below if end and above == _path(page.base_url)}


def without_subpages(pages: Sequence[Page]) -> list[Page]:
    """Nor what lies below those, as the page of one review does."""
    ends = endings(pages)
    return [page for page in pages if ends.isdisjoint(_path(page.url or page.base_url).split("/")[2:])]


def for_subpage(rule: Rule, end: str) -> Rule:
    """The address is its gate, and a page that does not name its record has none. With no `end`, it stays as it is."""
    fields = tuple(replace(field, required=field.required or field.name == _name_field(rule)) for field in rule.fields)
    return replace(rule, subpage=end, gate=OPEN, fields=fields) if end else rule


def examples_on(subpages: Sequence[Page], rule: Rule, pages: Sequence[Page]) -> list[Example]:
    """The messages of the subpages, under the names that the rule has for those of the records' own pages."""
    from webharvest.learning.annotators.messages import messages  # most sites have no such pages

    further, field = messages(subpages[:_PROBES]), _name_field(rule)
    for child in rule.children if further and field else ():
        known = messages([page for page in pages if next(records(child, page, page.root), None)][:_PROBES])
        names = _counterparts(child, known.on) if known else {}
        # Without all of its texts and dates, a child could not be told to be the one that the record's page shows.
        if further and names and all(each.name in names or each.concept.type in NUMBERS for each in child.fields):
            named = [(page, name) for page in further.on if (name := _name_on(page))]
            named.sort(key=lambda each: len(further.on[each[0]]) < 2)
            table = child_table(rule.table, child.table)
            return [
                Example(page.name, rule.table, {field: name}, children={child.table: tuple(children)})
                for page, name in named[:_EXAMPLES]
                if (children := [_renamed(page, table, each, names) for each in further.on[page][:_EXAMPLES]])
            ]
    return []


def _renamed(page: Page, table: str, values: Mapping[str, Typed], names: Mapping[str, str]) -> Example:
    return Example(page.name, table, {ours: values[theirs] for ours, theirs in names.items() if theirs in values})


def _name_field(rule: Rule) -> str:
    texts = [field.name for field in rule.fields if field.concept.type is FieldType.TEXT and not field.many]
    return min(texts, key=lambda name: not re.search("name|title", name), default="")


def _name_on(page: Page) -> str:
    """The record's name, as the links back to its page word it."""
    above = subpage_of(page.url or page.base_url)[0]
    texts = Counter(one_line(text_of(link)) for url, link in _links(page) if _path(url) == above)
    return max((text for text in texts if text and names_record(above, text)), key=texts.__getitem__, default="")


def _links(page: Page) -> Iterator[tuple[str, Element]]:
    return ((url, link) for link in page.root.iterfind(".//a[@href]") if (url := page.absolute(link.get("href", ""))))


def _path(url: str) -> str:
    return re.sub(r"(?:\.\w+)?(?:[?#].*)?$", "", address_of(url))


def _counterparts(child: Rule, annotated: Mapping[Page, Sequence[Mapping[str, Typed]]]) -> dict[str, str]:
    """For each of the rule's fields, the annotator's name for it."""
    dates = {field.name for field in child.fields if field.concept.type in (FieldType.DATE, FieldType.DATETIME)}
    votes, total = Counter[tuple[str, str]](), 0
    for page, found in annotated.items():
        for (_, hits), values in zip(records(child, page, page.root), found, strict=False):
            total += 1
            read = {name: letters(each[0].text)[:_OPENING] for name, each in hits.items() if each}
            votes.update(
                (ours, theirs)
                for ours, text in read.items()
                for theirs, value in values.items()
                if (theirs == "date" if ours in dates else text == letters(str(value))[:_OPENING])
            )
    return {ours: theirs for (ours, theirs), count in reversed(votes.most_common()) if 2 * count > total}
