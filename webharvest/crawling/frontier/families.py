"""Endless families of URLs: calendars, combinations of filters, pagers with no last page.

A URL cannot tell a calendar from a blog's archive, nor an endless pager from a shop's 900 pages. What tells them apart
is that real pages keep showing something new. So a family is given up once too many of its pages in a row have not.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import unquote_plus

from webharvest.crawling.fetching.urls import origin_of
from webharvest.crawling.navigation.fingerprints import WORD, fingerprint, texts_of
from webharvest.document.page import Page
from webharvest.shapes import PAGE_NUMBER, shape_of, unpaged

TrapKind: TypeAlias = Literal["calendar", "filters", "pager", "repetition"]

PATIENCE: dict[str, int] = {"calendar": 100, "filters": 30, "pager": 20, "repetition": 100}
"""How many pages in a row may show nothing new."""
NEW_TEXTS = 2
"""How many texts make a page new. One may be a clock."""
FIRST_YEAR = 1901
YEARS_AHEAD = 10
_REMEMBERED_TEXTS = 100_000
_FINGERPRINTS_A_PAGE = 50  # a page with more is new beyond doubt, and reading on is costly

_YEAR = r"(?:19|2[01])\d\d"
_DATE = re.compile(
    rf"(?<![a-z\d]){_YEAR}(?:(?:[-/_.]|%2f)w?\d\d?){{1,2}}(?![a-z\d])"
    rf"|(?<![a-z\d])(?:\d\d?(?:[-_.]|%2f)){{1,2}}{_YEAR}(?![a-z\d])"
    r"|(?:(?<=[?&_-])(?:y|yr|year|m|mo|month|day|week|date|ym)=|calendar/)[\d/-]+"
)
_YEAR_IN_DATE = re.compile(rf"(?:^|^(?:y|yr|year|date)=|[-_./]){_YEAR}")
_RECORD_ID = re.compile(r"(?:id|sku|pid|(?:id_)?(?:prod|product|item|article|post)s?(?:[-_]?id)?)=")
_ALL_BUT_LAST_VALUE = re.compile(r"(.*)(?:,|%2C|\||%7C)")
_SETTINGS_IN_PATH = re.compile(r"(?:/[a-z_-]+:[^/]+){2,}/?$")
_ONE_OF_SEVERAL = re.compile(r"(?:[,+]|%2[BC])[\w.-]+|(?<=[/:])[\w.-]+(?:[,+]|%2[BC])")
_NUMBER = re.compile(r"\d+")


class UrlFamily(NamedTuple):
    kind: TrapKind
    pattern: str


def family_of(url: str, is_known: Callable[[str], bool]) -> UrlFamily:
    """`is_known` says whether the crawl has met a URL."""
    lower = url.lower()
    address, parameters = _conditions(url)
    if _refines(address, parameters, is_known):
        return UrlFamily("filters", address)
    if shelf := _refined_in_path(url, is_known):
        return UrlFamily("filters", shelf)
    if _DATE.search(lower):
        return UrlFamily("calendar", _DATE.sub(lambda found: _NUMBER.sub("0", found[0]), lower))
    if PAGE_NUMBER.search(lower):
        return UrlFamily("pager", PAGE_NUMBER.sub("", lower))
    origin = origin_of(address)
    section = "".join(address[len(origin) :].split("/", 2)[1:-1])
    section = f"{origin}/{'0' if _NUMBER.search(section) else section}"
    return UrlFamily("repetition", f"{section}?{'&'.join(sorted({p.partition('=')[0] for p in parameters}))}")


def is_out_of_time(url: str) -> bool:
    """Whether the URL's date is one that only a generated calendar would reach."""
    years = (int(year[0][-4:]) for found in _DATE.findall(url.lower()) if (year := _YEAR_IN_DATE.search(found)))
    return any(not FIRST_YEAR <= year <= date.today().year + YEARS_AHEAD for year in years)


def keeps_filters(url: str, link: str) -> bool:
    """Whether a link shows the same list under most of the same conditions, as in another order or format."""
    (address, ours), (other, theirs) = _conditions(url), _conditions(link)
    is_same_list = other.startswith(f"{address}.") or other == address
    return is_same_list and not _names_record(theirs) and 2 * len(set(ours).intersection(theirs)) > len(ours)


def keeps_subject(url: str, link: str) -> bool:
    """Whether both are views of what their first parameter names, as `?id=7&do=history` and `?id=7&do=files` are.

    A further page of the same view is not.
    """
    if shape_of(url) == shape_of(link) or unpaged(url) == unpaged(link):
        return False
    (address, ours), (other, theirs) = _conditions(url), _conditions(link)
    return address == other and min(len(ours), len(theirs)) > 1 and ours[0] == theirs[0]


def _conditions(url: str) -> tuple[str, list[str]]:
    """Its address, and its parameters but for the page's number. A path may end in some, as `/in:all/tag:red/` does."""
    address, _, query = url.partition("?")
    if ":" in address[6:] and (settings := _SETTINGS_IN_PATH.search(address)):
        address, query = address[: settings.start()], f"{settings[0].replace('/', '&').replace(':', '=')}&{query}"
    return address, [p for p in query.split("&") if p and not PAGE_NUMBER.search(f"?{p.lower()}")]


def _names_record(parameters: Iterable[str]) -> bool:
    return any(_RECORD_ID.match(parameter.lower()) for parameter in parameters)


def _refines(address: str, parameters: list[str], is_known: Callable[[str], bool]) -> bool:
    """Whether the query adds one more condition to a query that is already known."""
    if _names_record(parameters):
        return False
    for index, parameter in enumerate(parameters):
        other_values = _ALL_BUT_LAST_VALUE.match(parameter)
        rest = [*parameters[:index], other_values[1] if other_values else "", *parameters[index + 1 :]]
        if any(rest) and is_known(f"{address}?{'&'.join(filter(None, rest))}"):
            return True
    return False


def _refined_in_path(url: str, is_known: Callable[[str], bool]) -> str | None:
    """The list that it narrows, if its path adds one more value to a known one, as `/hats/red+wool` to `/hats/red`."""
    path, mark, query = url.partition("?")
    for value in _ONE_OF_SEVERAL.finditer(path):
        if is_known(f"{path[: value.start()]}{path[value.end() :]}{mark}{query}"):
            address = _conditions(url)[0]
            return address if address != path else path[: value.start() + 1].rpartition("/")[0]
    return None


class Novelty:
    """Keeps, for each family, how many of its pages in a row have shown nothing new."""

    def __init__(self) -> None:
        self._barren: Counter[UrlFamily] = Counter()
        self._shown: set[int] = set()

    def is_exhausted(self, family: UrlFamily) -> bool:
        return self._barren[family] >= PATIENCE[family.kind]

    def judge(self, family: UrlFamily, url: str, pages: Iterable[Page], new_links: Iterable[UrlFamily]) -> bool:
        """Whether the page is new to its family: by a new link that leads out of it, or by its text."""
        if len(self._shown) > _REMEMBERED_TEXTS:
            self._shown.clear()
        is_new = self._leads_out(family, new_links) or self._has_new_texts(family, url, pages)
        if is_new:
            self._barren.pop(family, None)
        else:
            self._barren[family] += 1
        return is_new

    def _leads_out(self, family: UrlFamily, new_links: Iterable[UrlFamily]) -> bool:
        others = set(new_links) - {family}
        # Each dated post has a pattern of its own, while the days of a calendar share one.
        dated = {hash(other) for other in others if other.kind == "calendar"} - self._shown
        self._shown |= dated
        return bool(dated) or any(other.kind == "repetition" for other in others)

    def _has_new_texts(self, family: UrlFamily, url: str, pages: Iterable[Page]) -> bool:
        texts = [text for page in pages for text in texts_of(page) if hash((family, text)) not in self._shown]
        self._shown.update(hash((family, text)) for text in texts)
        echoes = _echoes(family, url)
        if family.kind == "calendar":
            texts = [_NUMBER.sub("", text) for text in texts]
        # A number by itself is a pager's or a calendar's own.
        keys = (hash((family, fingerprint(text, echoes))) for text in texts if not text.strip().isdigit())
        new = list(islice((key for key in keys if key not in self._shown), _FINGERPRINTS_A_PAGE))
        self._shown.update(new)
        return len(new) >= NEW_TEXTS


def _echoes(family: UrlFamily, url: str) -> set[str]:
    """The words that a page may merely repeat from its URL. A record's number is not among them."""
    url = unquote_plus(url).lower()
    words = WORD.findall(url)
    return {word for word in words if family.kind == "filters" or not word.isdigit()} | {*PAGE_NUMBER.findall(url)}
