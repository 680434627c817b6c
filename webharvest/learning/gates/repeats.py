"""Pages that repeat a record above a form, on a tab or for print, such as `…/kettle/reviews/add/`."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence, Set
from urllib.parse import urlsplit

from webharvest.document.page import Page
from webharvest.document.text import line_of
from webharvest.document.vocabulary import names
from webharvest.learning.gates.markers import usual
from webharvest.learning.groups import form_of
from webharvest.shapes import is_view, shape_of

_MOST_ADDRESSES = 0.7
_MOST_NAMESAKES = 8  # pages


def originals(pages: Sequence[Page]) -> list[Page]:
    """Those to learn from. A record's text would pass for the template's, were its page there again under a query."""
    repeats, known = views(pages), {page.name for page in pages}

    def is_again(name: str) -> bool:
        plain = re.sub(r"[?&][^?&]*$", "", name)
        return plain in known and is_view(name, [shape_of(plain)])

    return [page for page in pages if page not in repeats and not is_again(page.name)]


def views(pages: Sequence[Page]) -> list[Page]:
    """With no rule to go by: those below a page of their heading, and commands that are kept from search engines."""
    headlines = {page: {headline(page)} - {""} for page in pages}
    logos = usual(list(headlines.values()), 0.5) if len(pages) > _MOST_NAMESAKES else frozenset()
    below = subpages({page: own - logos for page, own in headlines.items()})
    shapes = {shape_of(page.name) for page in pages if not page.is_unlisted}
    return [page for page in pages if page in below or (page.is_unlisted and is_view(page.name, shapes))]


def subpages(values: Mapping[Page, Set[str]], examples: Collection[str] = ()) -> set[Page]:
    """They are known by the words in which their addresses end. `values` are what each page shows of its record."""
    paths = {page: _path(page) for page in values}
    by_ending = defaultdict(list)
    for page in values:
        by_ending[ending_of(page)].append(page)

    def repeats(page: Page) -> bool:
        """A translation is a record of its own, though a name reads the same in it."""
        above = (other for other in values if paths[page].startswith(f"{paths[other]}/"))
        kin = (other for other in above if other.language == page.language)
        return bool(values[page]) and any(values[page] <= values[other] for other in kin)

    def are_forms(pages: Collection[Page]) -> bool:
        """A sample may hold none of the pages that they repeat."""
        others = [page for page in values if page not in pages]
        are_several = len({frozenset(values[page]) for page in pages}) > 1
        return are_several and all(map(_has_form, pages)) and 2 * sum(map(_has_form, others)) < len(others)

    return {
        page
        for ending, pages in by_ending.items()
        if re.fullmatch(r"\D+", ending)
        and len({paths[page] for page in pages}) <= _MOST_ADDRESSES * len(set(paths.values()))
        and all(page.name not in examples for page in pages)
        and (any(map(repeats, pages)) or are_forms(pages))
        for page in pages
    }


def are_members(pages: Sequence[Page], records: Sequence[Page]) -> bool:
    """Whether the pages are members' and the records' are not. A member's page repeats what they wrote elsewhere."""
    ours, theirs = (all(names("profile").search(page.name) for page in some) for some in (pages, records))
    return ours and not theirs and {form_of(page.name) for page in records}.isdisjoint(form_of(p.name) for p in pages)


def headline(page: Page) -> str:
    return " ".join(map(line_of, page.root.iter("h1"))).strip()


def ending_of(page: Page) -> str:
    return _path(page).rpartition("/")[2]


def _path(page: Page) -> str:
    return re.sub(r"/*(?:index\.\w+|\.html?)?$", "", urlsplit(page.url or page.name).path)


def _has_form(page: Page) -> bool:
    return page.root.find(".//textarea") is not None
