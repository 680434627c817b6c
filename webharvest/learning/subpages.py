"""Pages that go on with a record's children, as `/kettle/reviews/` does where `/kettle/` shows the first three."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from webharvest.document.page import Page
from webharvest.document.text import one_line
from webharvest.learning.examples.passages import letters
from webharvest.learning.gates.learn import OPEN
from webharvest.learning.teaching import Example, Typed
from webharvest.rows import NUMBERS, FieldType, child_table
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule
from webharvest.rules.subpages import bare, ending_beyond, name_field, worded_links
from webharvest.urls import names_record

_PROBES = 12  # pages
_EXAMPLES = 3  # pages, and children of each
_OPENING = 20  # letters


def endings(pages: Sequence[Page]) -> set[str]:
    """Of the links that are each one record's own: they lie below it, or it has just one, which no other has."""
    found, targets = set(), defaultdict[str, dict[str, set[str]]](dict)
    for page in pages:
        for url, end in _ways_on(page):
            targets[end].setdefault(bare(page.base_url), set()).add(bare(url))
            if _is_below(url, page.base_url):
                found.add(end)
    for end, by_record in targets.items():
        links = [link for own in by_record.values() for link in own]
        if ("*" in end or "=" in end) and len(set(links)) == len(links) == len(by_record):
            found.add(end)
    return found


def without_subpages(pages: Sequence[Page]) -> list[Page]:
    """Those below a record's, nor what lies below those, as the page of one review does."""
    ends = {end for page in pages for url, end in _ways_on(page) if _is_below(url, page.base_url)}
    return [page for page in pages if ends.isdisjoint(_path(page.url or page.base_url).split("/")[2:])]


def for_subpage(rule: Rule, end: str) -> Rule:
    """The address is its gate, and a page that does not name its record has none. With no `end`, it stays as it is."""
    fields = tuple(replace(field, required=field.required or field.name == name_field(rule)) for field in rule.fields)
    return replace(rule, subpage=end, gate=OPEN, fields=fields) if end else rule


def examples_on(subpages: Sequence[Page], rule: Rule, pages: Sequence[Page]) -> list[Example]:
    """The messages of the subpages, under the names that the rule has for those of the records' own pages."""
    from webharvest.learning.annotators.messages import messages  # most sites have no such pages

    further, field = messages(subpages[:_PROBES]), name_field(rule)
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


def _name_on(page: Page) -> str:
    """The record's name, as a link back words it: one to the page above, or else the first that the title shows."""
    own, title = page.url or page.base_url, one_line(page.root.findtext(".//title") or "")
    back = [(url, text) for url, text in worded_links(page) if text and bare(url) != bare(own)]
    back = [(url, text) for url, text in back if names_record(bare(url), text)]
    if above := Counter(text for url, text in back if _is_below(own, url)):
        return above.most_common(1)[0][0]
    return min((text for _, text in back if text in title), key=lambda text: (title.find(text), -len(text)), default="")


def _ways_on(page: Page) -> Iterator[tuple[str, str]]:
    """Each link, with its ending."""
    return ((url, end) for url, _ in worded_links(page) if (end := ending_beyond(url, page.base_url)))


def _is_below(url: str, record: str) -> bool:
    return _path(url).rpartition("/")[0] == _path(record)


def _path(url: str) -> str:
    return bare(url).partition("?")[0]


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
