"""Comments with no box of their own: bylines and texts take turns as siblings, as in a `<dl>` or in a table's rows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from itertools import chain, filterfalse, islice, pairwise, takewhile

from webharvest.document.page import Element, Page
from webharvest.document.roles import below_body, heading_of_comments
from webharvest.document.text import HEADINGS, line_of
from webharvest.learning.annotators.discussions import LINE, REACH, discussion_of, is_dated
from webharvest.learning.annotators.names import field_called
from webharvest.learning.annotators.writers import LABEL, MOST_WRITERS, writers_on

_Run = list[Element]


def with_boxes(pages: Sequence[Page]) -> list[Page]:
    """Each page, or a copy that has a box around each such comment. A lone one is known by its like on other pages."""
    holders = {page: _holders_of_writers(page) for page in pages}
    several = ((page, *each) for page in pages for each in holders[page].items() if len(set(each[1])) > 1)
    flat = {_kind(parent) for page, parent, signed in several if len(_runs(signed, page)) > 1}

    def runs_on(page: Page) -> Iterator[_Run]:
        for parent, signed in holders[page].items():
            yield from _runs(signed, page) if _kind(parent) in flat else ()

    found = {page: runs for page in pages if (runs := list(runs_on(page)))}
    # A note above or below them all, which most of the pages have, is no part of the one beside it.
    bylines = {each for page in found for signed in holders[page].values() for each in signed}
    ends = (
        {line_of(each) for run in runs if run[2:] for each in {run[0], run[-1]} - bylines} for runs in found.values()
    )
    notes = {line for line, count in Counter(chain(*ends)).items() if count > max(1, len(found) / 2)}
    return [_boxed(page, found[page], notes) if page in found else page for page in pages]


def _holders_of_writers(page: Page) -> dict[Element, list[Element]]:
    """By their parents."""
    found = defaultdict(list)
    for writer in filterfalse(heading_of_comments, islice(writers_on(page), MOST_WRITERS)):
        for holder, parent in pairwise(below_body(writer, REACH)):
            found[parent].append(holder)
    return found


def _runs(signed: Sequence[Element], page: Page) -> list[_Run]:
    """Each byline with the texts below it, or else above it. None unless every byline has some."""
    bylines = {each for each in signed if _kind(each) == _kind(signed[0])}
    if not all(_is_byline(each, page) for each in bylines):
        return []
    before = takewhile(_is_in_section, signed[0].itersiblings("*", preceding=True))
    after = takewhile(lambda part: part in bylines or _is_in_section(part), signed[0].itersiblings("*"))
    parts = list(filter(line_of, [*reversed(list(before)), signed[0], *after]))
    way = 1 if bylines.isdisjoint(parts[-1:]) else -1
    starts = [place for place, part in enumerate(parts[::way]) if part in bylines]
    runs = [parts[::way][start:end][::way] for start, end in pairwise([*starts, len(parts)])]
    return runs if all(len(run) > 1 for run in runs) else []


def _kind(element: Element) -> tuple[object, ...]:
    return element.tag, *element.get("class", "").split()[:1]


def _is_byline(part: Element, page: Page) -> bool:
    """Not a label, as the facts within one comment have, nor the heading of the form for the next."""
    if part.tag in HEADINGS and not any(is_dated(each, page) for each in part.iter()):
        return False
    line = line_of(part)
    return len(line) < LINE and not (LABEL.fullmatch(line) or field_called(line)) and bool(discussion_of(part, page))


def _is_in_section(part: Element) -> bool:
    return part.tag not in (*HEADINGS, "form")


def _boxed(page: Page, runs: Sequence[_Run], notes: Collection[str]) -> Page:
    boxed = page.showing(deepcopy(page.root), page.name)
    copies = dict(zip(page.root.iter(), boxed.root.iter(), strict=True))
    for run in runs:
        copies[run[0]].addprevious(box := boxed.root.makeelement("div"))
        box.extend(copies[part] for part in run if line_of(part) not in notes)
    return boxed
