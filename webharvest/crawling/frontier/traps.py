"""Links that their URL alone shows to be no new page: actions, files, sort orders, session ids, runaway paths."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from webharvest.crawling.fetching.urls import FILE, origin_of
from webharvest.urls import SESSION, SESSION_IN_PATH, TRACKING

MAX_SEGMENTS = 30
MAX_REPEATS = 3

# An action is a whole path segment, parameter name or parameter value, so a post on "how-to-log-out" is none.
_LIST = r"(?:cart|basket|bag|wish_?list|wish-list|compare|favou?rites?)"
_ACTION = re.compile(
    r"(?<!/tag)(?<!/tags)(?<!/wiki)[/?&=](?:"
    r"(?:log|sign)[-_]?(?:out|off)|unsubscribe"
    rf"|(?:add|remove)[-_]?(?:to|from)?[-_]?{_LIST}|{_LIST}(?:[-_/]|%2F)(?:add|remove|delete|update|change|clear|empty)"
    r"|remove_item|replytocom|_wpnonce"
    r")(?:\.\w{2,4})?(?:$|[/?&=])"
    r"|[?&](?:action|act|do|op)=(?:add|buy|buy_now|delete|edit|remove|vote)(?:$|&)"
    rf"|/{_LIST}(?:\.\w{{2,4}}|/)?\?(?:[^&]*&)*?(?:add|remove|delete)=",
    re.IGNORECASE,
)

# Matched as name=value. Names that may mean something else (`order`, `dir`) count only with a telling value.
_SORT_ORDER = re.compile(
    r"_?(?:sort(?:[-_]?(?:by|order|dir|direction|field|asc|desc)|ing)?|order[-_]?(?:by|way))="
    r"|product_list_(?:order|dir|mode)="
    r"|(?:order|ordering|dir|direction)=(?:.*(?:asc|desc)|-?(?:name|title|price|date|newest|position|rating))$"
    r"|(?:view|mode|display|layout)=grid$",
    re.IGNORECASE,
)
# A link to a login says where it was followed from, and so is another on every page.
_WAY_BACK = re.compile(
    r"(?:next|came_from|destination|(?:back|redirect|return)[-_]?(?:to|ur[il])?)=(?:/|%2F|https?(?::|%3A))|returnto=",
    re.IGNORECASE,
)


class Traps:
    def __init__(self, start_urls: Iterable[str], ignored: Collection[str], max_length: int) -> None:
        self.session_names: set[str] = set()
        """The parameters that this site has shown to be session ids."""
        self._ignored = ignored
        self._max_length = max_length
        # A start URL's own sort order is kept, or its next pages would be those of another order.
        self._chosen = {parameter for url in start_urls for parameter in url.partition("?")[2].split("&")}

    def stripped(self, url: str) -> tuple[str, str | None]:
        """The URL without its needless parameters, and the cause if it had any."""
        address, _, query = url.partition("?")
        cause = None
        if "session_id" not in self._ignored and (bare := SESSION_IN_PATH.sub("", address)) != address:
            address, cause = bare, "session_id"
        kept: list[str] = []
        for parameter in filter(None, query.split("&")):
            found = "session_id" if parameter.partition("=")[0] in self.session_names else _needless(parameter)
            if kept[-1:] == [parameter] and not parameter.partition("=")[2].isdigit():  # numbers may be a pair
                found = "same_filter"
            if found and found not in self._ignored and parameter not in self._chosen:
                cause = found
            else:
                kept.append(parameter)
        return (f"{address}?{'&'.join(kept)}" if kept else address, cause) if cause else (url, None)

    def refusal(self, url: str) -> str | None:
        """Why the URL should not be requested, if it should not."""
        if self._max_length and len(url) > self._max_length:
            return "long_url"
        target = url[len(origin_of(url)) :]
        path, _, query = target.partition("?")
        found = {
            "file": FILE.search(path),
            "action": _ACTION.search(target),
            "deep_path": _runs_away(path.split("/")) or _runs_away(query.split("&")),
        }
        return next((cause for cause, holds in found.items() if holds and cause not in self._ignored), None)


def _needless(parameter: str) -> str | None:
    """Why the page lists the same records without this parameter, if it does."""
    patterns = {"session_id": SESSION, "tracking": TRACKING, "way_back": _WAY_BACK, "sort_order": _SORT_ORDER}
    return next((cause for cause, pattern in patterns.items() if pattern.match(parameter)), None)


def _runs_away(parts: list[str]) -> bool:
    """A relative link that a server answers at any depth repeats itself: /a/b/a/b/a/b/a/b."""
    if len(parts) <= MAX_REPEATS:
        return False
    repeats = Counter(part for part in parts if part and not part.isdigit())
    return len(parts) > MAX_SEGMENTS or max(repeats.values(), default=0) > MAX_REPEATS
