"""When two URLs are one page, and when they are likely to be one record."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

# Each of these matches a parameter, as `name=value`. Short names such as `sid` also stand for stories and searches,
# so they count as a session only with a value that looks like a token.
SESSION = re.compile(
    r"(?:phpsessid|jsessionid|aspsessionid\w*|oscsid|zenid|cfid|cftoken)="
    r"|(?:s|sid|sess|sessid|session|session[-_]?(?:id|key|token))=(?:REDACTED_LINK_|(?=[\w-]*\d|[a-f]+$)[\w-]{16,}$)",
    re.IGNORECASE,
)
TRACKING = re.compile(r"(?:utm_\w+|[gd]clid|fbclid|msclkid|srsltid|igshid|mc_[ce]id|_g[al]|spm)=", re.IGNORECASE)
_VISIT = re.compile(
    r"(?:ref(?:err?er|_\w*)?|from|source|src|via|campaign|aff(?:iliate)?(?:_?id)?|sort\w*|order(?:_?by)?|dir"
    r"|pos(?:ition)?|rank|sess(?:ion)?(?:_?id)?)=",
    re.IGNORECASE,
)
_IDENTIFIER = re.compile(r"(?!sid=)(?:(?:\w*id|p|v|no|num|key|code|sku|slug|item|product|variant)=|[^=]*=.*\d)", re.I)
_VARIANT = re.compile(r"v=|[^=]*(?:var(?:ia|_?id)|size|colou?r|option|attr|sku|combination|pack|qty)", re.IGNORECASE)

SESSION_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\(S\(\w{24}\)\)", re.IGNORECASE)

_URL = re.compile(r"(?:https?://(?:www\.)?([^/?#]*))?([^?#]*)\??([^#]*)#?(.*)", re.IGNORECASE | re.DOTALL)
_PORT = re.compile(r":\d+$")
_USUAL_PORT = re.compile(r":(?:80|443)$")
_INDEX = re.compile(r"(?:index|default)\.(?:html?|php|aspx?|jsp)", re.IGNORECASE)
_NAMES_A_RECORD = re.compile(r"\d|\w-\w")
_PART_OF_A_RECORD = re.compile(r"more(?:-\d+)?|comments?|respond|reviews?|top|main|content", re.IGNORECASE)

PAGE = r"(?:(?!per)[a-z]+[-_]|c)?(?:page[sd]?|pg|pn|seite|pagina|strona)(?:_?(?:no|nr|num|number|index))?"
"""The name of a page's number."""
_NO_DATE = r"(?<!\d\d/\d\d)(?<!/(?:19|20)\d\d)"  # neither a month nor a year comes before
_SCRIPT = re.compile(r"\.(?:s?html?|php|aspx?|jsp)$", re.IGNORECASE)
_CATEGORY = r"c|cat|categor(?:y|ies)|collections?|c?path|tags?|brand|manufacturer"
_FILED_UNDER = re.compile(rf"(?:{_CATEGORY})(?:_?id)?=|/(?:{_CATEGORY})/\d+(?=/.)", re.IGNORECASE)
_CODE = re.compile(r"[a-z]*\d[a-z\d]*", re.IGNORECASE)
_SLUGGED_NUMBER = re.compile(r"^(\d+)[-_.]|[-_.](\d+)$")
_WORD = re.compile(r"[^\W_]+")


FIRST = 10_000
"""The order of a record's first page."""


class Aspect(Enum):
    """How much of its record a URL shows."""

    WHOLE = auto()
    PART = auto()
    """One of its numbered pages."""
    COPY = auto()
    """A print view, all its pages in one, or the page on which one of its messages stands."""
    REVISION = auto()


class RecordView(NamedTuple):
    home: str
    """The address of the record's own page."""
    aspect: Aspect = Aspect.WHOLE
    part: int = 1
    is_certain: bool = True
    """False if the number that was taken for a page's might as well be a record's, as in `?p=2`."""

    @property
    def order(self) -> int | None:
        """Sorts the pages of one record: `/t/7` comes before `/t/7?page=2`, whatever its 7 is. None for a copy."""
        if self.aspect not in (Aspect.WHOLE, Aspect.PART):
            return None
        if self.is_certain:
            return max(self.part, 1) * FIRST
        # `/t/kettles/7/2` comes after `/t/kettles/7`, which may seem to be a seventh page.
        above = view_of(f"http://{self.home}")
        return FIRST + min(self.part + (0 if above.is_certain else above.part - 1), FIRST) - 1


# The marks of a view, in a path's end or as a parameter. A group named `page` counts from 1, and `offset` from 0.
_MARKS = [
    (re.compile(pattern, re.IGNORECASE), aspect, is_certain)
    for pattern, aspect, is_certain in (
        (r"^(?:rev|revision|oldid|diff)(?:_?id)?=.*|/(?:revisions?|history)/\w+$", Aspect.REVISION, True),
        (r"(?<=/wiki/)(?P<kept>[^/]+)/\d{1,4}$", Aspect.REVISION, True),
        (rf"^{PAGE}=(?P<page>\d{{1,9}})$", Aspect.PART, True),
        (rf"/{PAGE}[-/]?(?P<page>\d{{1,9}})(?:\.html?)?$", Aspect.PART, True),
        (r"(?:-page-|^(?P<kept>\d[^=]*)/page)(?P<page>\d{1,9})(?=(?:\.html?)?$)", Aspect.PART, True),
        (r"(?P<kept>/thread-\d+)-(?P<page>\d{1,9})-\d+(?=\.html$)", Aspect.PART, True),
        (r"^(?P<kept>topic=\d+)\.(?P<offset>\d{1,9})$", Aspect.PART, True),
        (r"^(?:start=|offset=|page=0(?:,|%2C))(?P<offset>\d{1,9})$", Aspect.PART, True),
        (rf"^(?:{PAGE}|pagewanted)=all$|^(?:showall|single_?page)=.*", Aspect.COPY, True),
        (
            r"^(?:print\w*|amp)(?:=.*)?$|^\w+=print(?:able)?$|/(?:print|amp)$|/print(?:\w*\.\w+$|(?=/))",
            Aspect.COPY,
            True,
        ),
        (r"^(?:post|comment|msg|replytocom|version)=\d+$|^cur(?:r|rency)?(?:_?code)?=[a-z]{3}$", Aspect.COPY, True),
        (r"(?:^p=|/p(?=\d\d?$))(?P<page>\d{1,9})$", Aspect.PART, False),
        (r"(?<=\d{3})(?<!\D(?:19|20)\d\d)-(?P<page>[1-9]\d?)(?=\.s?html?$)", Aspect.PART, False),
        (rf"(?:{_NO_DATE}/|_(?=\d+\.))(?P<page>[1-9]\d?)(?=(?:\.s?html?)?$)", Aspect.PART, False),
    )
]


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


@lru_cache(maxsize=1024)
def place_of(url: str) -> str:
    """The same for all spellings of one page's URL. It leaves out only what never changes a page's content."""
    host, path, parameters, fragment = _split(url)
    return _joined(_USUAL_PORT.sub("", host), path, parameters, fragment)


@lru_cache(maxsize=4096)
def address_of(url: str) -> str:
    """The same for the URLs that probably lead to one record. Only the records' values can confirm it."""
    return _address(*_split(url))


@lru_cache(maxsize=4096)
def view_of(url: str, any_word: bool = False) -> RecordView:
    """Which view of which record a URL probably is: `/topic/7?page=2` is the second part of `/topic/7`.

    One word before a number is more often a section, as in `/products/2`, and names a record only with `any_word`.
    """
    host, path, parameters, _ = _split(url)
    pieces = [path, *parameters]
    is_named = _has_slug(path) or (any_word and path.count("/") > 1)
    marks: list[tuple[Aspect, int, bool]] = []
    for pattern, aspect, is_certain in _MARKS if host else ():
        for index, piece in enumerate(pieces):
            is_plausible = not marks and (is_named or (index > 0 and sum(p[-1:].isdigit() for p in pieces) > 1))
            if (is_certain or is_plausible) and (match := pattern.search(piece)):
                numbers = match.groupdict("")
                marks.append((aspect, int(numbers.get("page", 1)) + int(numbers.get("offset", 0)), is_certain))
                pieces[index] = piece[: match.start()] + numbers.get("kept", "") + piece[match.end() :]
    if not marks or not any(pieces):
        return RecordView(address_of(url))
    return RecordView(_address(host, pieces[0], list(filter(None, pieces[1:])), ""), *marks[0])


def view_of_record(url: str, name: str) -> RecordView:
    """`/kettle/2/` is a part if the record is a kettle."""
    view = view_of(url, any_word=True)
    return view if view.is_certain or names_record(view.home, name) else view_of(url)


def unpaged(url: str) -> str:
    """The same for the pages of one pager. Unlike an address, it keeps their order and their filters."""
    host, path, parameters, _ = _split(url)
    marks = [pattern for pattern, aspect, is_certain in _MARKS if aspect is Aspect.PART and is_certain]
    unmarked = (path.replace(found[0], found.groupdict().get("kept") or "") for p in marks if (found := p.search(path)))
    rest = [each for each in parameters if not any(mark.match(each) for mark in marks)]
    return _joined(host, next(unmarked, path), rest, "")


def is_queried(url: str, plain: str) -> bool:
    """Whether a URL is the other with more parameters, none of which chooses a variant."""
    (*ours, more, _), (*theirs, fewer, _) = _split(url), _split(plain)
    return ours == theirs and set(fewer) < set(more) and not any(map(_VARIANT.match, set(more) - set(fewer)))


def is_front_page(url: str) -> bool:
    _, path, parameters, _ = _split(url)
    return not (path or parameters)


def host_of(url: str) -> str:
    return _split(url)[0]


def is_within(address: str, other: str) -> bool:
    """Whether the other address says all that this one does: `/topic/7` is within `/topic/7-title/reviews`."""
    return _stand_in(_terms(address), address, other)


def is_refiled(address: str, other: str, name: str) -> bool:
    """Whether the other address leads through other categories to the same end, which stands for the record `name`."""
    terms = _terms(address)
    folders = len(terms) - 1 - len(_parameters(address))
    kept = [term for index, term in enumerate(terms) if index >= folders or _CODE.fullmatch(term)]
    return names_record(address, name) and _stand_in(kept, address, other)


def is_reslugged(address: str, other: str) -> bool:
    """Whether both end in one number with a slug, as `/kettle-7` and `/blue-kettle-7` do. Few sites read the slug."""
    ours, theirs = (_spellings(end_of(each))[1:] for each in (address, other))
    return bool(ours) and ours == theirs and _host(address) == _host(other)


def end_of(address: str) -> str:
    return "".join(_terms(address)[-1:])


def names_record(address: str, name: str) -> bool:
    """Whether an address ends in a number or in a word of the record's name, unlike `/news` or `/7/details`."""
    last = end_of(address)
    return bool(re.search(r"\d", last) or set(_WORD.findall(last.casefold())) & set(_WORD.findall(name.casefold())))


def _has_slug(path: str) -> bool:
    """Whether a path names a record even without its last number."""
    unnumbered = path.rstrip("0123456789").removesuffix("/p").rstrip("/")
    return bool(_NAMES_A_RECORD.search(unnumbered.rpartition("/")[2]))


@lru_cache(maxsize=4096)
def _terms(address: str) -> tuple[str, ...]:
    """What an address says, in order: its path's segments, its parameters' values and its fragment."""
    path = _SCRIPT.sub("", _FILED_UNDER.sub("", re.split("[?#]", address)[0]))
    return tuple(filter(None, [*path.split("/")[1:], *_parameters(address).values(), address.partition("#")[2]]))


def _parameters(address: str) -> dict[str, str]:
    query = address.partition("#")[0].partition("?")[2]
    pairs = (part.partition("=") for part in query.split("&") if part and not _FILED_UNDER.match(part))
    return {name: value or name for name, _, value in pairs}


def _stand_in(terms: Sequence[str], address: str, other: str) -> bool:
    ours, theirs = _parameters(address), _parameters(other)
    if _host(address) != _host(other):
        return False
    if not terms or (theirs and not ours.items() <= theirs.items()):
        return False
    rest = iter(_terms(other))
    return all(any(term in _spellings(each) for each in rest) for term in terms)


def _host(address: str) -> str:
    return re.split("[/?#]", address)[0]


def _spellings(term: str) -> tuple[str | None, ...]:
    """A number with a slug, `7-title`, also goes by its number."""
    match = _SLUGGED_NUMBER.search(term)
    return (term, *match.groups()) if match else (term,)


def _address(host: str, path: str, parameters: list[str], fragment: str) -> str:
    parameters = [parameter for parameter in parameters if not _VISIT.match(parameter)]
    if "=" in path:
        path = "/".join(segment for segment in path.split("/") if not _VISIT.match(segment))
    if parameters and _NAMES_A_RECORD.search(path.rpartition("/")[2]):
        parameters = list(filter(_IDENTIFIER.match, parameters))
    return _joined(_PORT.sub("", host), path, parameters, "" if _PART_OF_A_RECORD.fullmatch(fragment) else fragment)


def _split(url: str) -> tuple[str, str, list[str], str]:
    match = _URL.match(url)
    assert match is not None  # every part is optional
    host, path, query, fragment = match.groups("")
    if ";" in path or "(" in path:
        path = SESSION_IN_PATH.sub("", path)
    folder, _, file = path.rpartition("/")
    parameters = [part for part in query.split("&") if part and not TRACKING.match(part) and not SESSION.match(part)]
    return host.lower(), (folder if _INDEX.fullmatch(file) else path).rstrip("/"), parameters, fragment


def _joined(host: str, path: str, parameters: list[str], fragment: str) -> str:
    query = "&".join(sorted(parameters))
    text = host + path + (query and f"?{query}") + (fragment and f"#{fragment}")
    # Escapes that are not UTF-8, such as GBK's, must not all become one replacement character.
    return unquote(text, errors="backslashreplace") or "/"
