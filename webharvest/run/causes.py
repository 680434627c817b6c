"""The ledger's causes of failure, in words."""

from http import HTTPStatus

from webharvest.run.omissions import LEFT_OUT

BROKEN_RULE = "broken_rule"
NO_RECORD = "no_record"
TWO_PRICES = "two_prices"
REDIRECTED = "redirected"
SITEMAP = "sitemap"
CONTRADICTED = "contradicted"
"""No failure: the page is done, but declares another price than the one that was read."""
CHOSEN_PAGES = "chosen_pages"
"""The gap of a run that was never meant to see the whole site: a watch list, a search, or only what is new."""

_SLOW_DOWN = "Crawl again later, or raise `DOWNLOAD_DELAY`."
_LOGIN = "If these pages need a login, give [login], or its headers or cookies, in the site file."

_MEANINGS = {
    "bad_compression": "The body could not be decompressed.",
    "bad_redirect": "It redirects to a malformed address.",
    "blocked": f"The site sent a block page or a CAPTCHA. {_SLOW_DOWN}",
    BROKEN_RULE: "The rules no longer fit the page, and were not repaired.",
    "consent": "The site sent a cookie wall. Give the cookie that it sets on consent in the site file.",
    "browser": "The browser could not show the page.",
    "connection": "The connection was refused or broke off.",
    "dns": "The host's name was not found.",
    "empty": "The page is empty.",
    "login": f"The site sent a login wall. {_LOGIN}",
    "maintenance": "The site sent a maintenance or error page. Crawl again later.",
    "nested_too_deeply": "The markup is nested too deeply to be read.",
    NO_RECORD: "The page no longer shows its record. It may be an error or block page sent with status 200.",
    "not_found": 'The page says "not found", though its status is 200: a soft 404.',
    "not_html": "It is no HTML page.",
    "redirect_denied": "It redirects to an address that the crawl leaves out.",
    "redirect_loop": "Its redirects never end.",
    "redirect_off_site": "It redirects to another site.",
    REDIRECTED: "It redirects to a page that does not show its record.",
    "robots": "The site's robots.txt forbids it.",
    "robots_unreadable": "The site's robots.txt could not be read, so nothing was asked of it.",
    SITEMAP: "A sitemap of the site could not be read.",
    "start": "A start page could not be read.",
    "timeout": "The site did not answer within `DOWNLOAD_TIMEOUT`.",
    "tls": "The site's certificate could not be verified.",
    "too_large": "The page is larger than the limit.",
    "too_many_links": "The page has more links than the limit.",
    "truncated": "The body was cut short.",
    TWO_PRICES: "The page shows two prices that nothing tells apart, so its row has none. Teach it from this page.",
    "wait_for": "The element that `wait_for` names did not appear.",
}
_ADVICE_BY_STATUS = {401: _LOGIN, 403: _LOGIN, 429: _SLOW_DOWN, 503: _SLOW_DOWN}


def meaning_of(cause: str) -> str:
    if cause in LEFT_OUT:
        what, remedy = LEFT_OUT[cause]
        return f"{what[0].upper()}{what[1:]}. {remedy} to follow them."
    if (status := cause.removeprefix("http_")).isdecimal():
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == int(status)), "")
        return f"The site answered {status}{phrase}. {_ADVICE_BY_STATUS.get(int(status), '')}".strip()
    return _MEANINGS.get(cause, f"{cause.replace('_', ' ').capitalize()}.")
