"""Fetches the pages that no link leads to. Such a page is named by the way to it, as in /shop#page=3.

So the name alone is enough to get there again: in a resumed run, in another worker, or in the next run.
"""

import re
from collections import Counter
from html import escape
from itertools import islice
from urllib.parse import unquote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from webharvest.crawling.engine import internals, outcome
from webharvest.crawling.fetching.failures import Moved, NoPage, Postponed
from webharvest.crawling.fetching.responses import ORIGINAL_ENCODING, encoding_of, page_in
from webharvest.crawling.fetching.urls import STEPS, key_of, next_name, normalised, origin_of
from webharvest.crawling.frontier.search import RESULTS
from webharvest.crawling.navigation.apis import confirm
from webharvest.crawling.navigation.forms import Submission
from webharvest.crawling.navigation.listing import ListPage, PagedList, is_whole_page
from webharvest.crawling.navigation.pagers import next_control
from webharvest.crawling.navigation.searchbox import search_by_form
from webharvest.crawling.navigation.turning import Turn, attempts
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.middlewares.base import SiteMiddleware
from webharvest.run.omissions import LIST_ENDED
from webharvest.shapes import shape_of, unpaged

_MAX_ATTEMPTS = 6
_MAX_FAILURES = 3  # lists of one shape on which no attempt worked, after which none is made


class StepsMiddleware(SiteMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._turnable: set[int] = set()
        self._failures: Counter[str] = Counter()

    async def process_request(self, request: Request) -> Response | None:
        if "#" not in request.url or request.callback != self._spider.parse or not (steps := STEPS.search(request.url)):
            return None
        turned = await self._reach(request.url, request.url[: steps.start()], steps["query"], int(steps["page"] or 1))
        name = request.url
        if turned.is_new_address:
            if turned.url in self._spider.frontier and RESULTS not in request.meta:
                raise Moved(turned.url)
            request.meta["redirect_urls"], name = [request.url], turned.url
            internals.rewrite(request, name)
        self._spider.open_lists.keep(name, turned)
        request.meta[ORIGINAL_ENCODING] = turned.encoding
        headers = {"Content-Type": "text/html; charset=utf-8"}
        html = turned.html if turned.url == name.partition("#")[0] else _based(turned.html, turned.url)
        return HtmlResponse(name, headers=headers, body=html.encode(errors="replace"), request=request)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status < 500 and response.status != 429:  # such a failure may pass
            confirm(request.meta, lambda: page_in(response) if response.status == 200 else None)
        return response

    async def _reach(self, name: str, address: str, query: str | None, number: int) -> ListPage:
        if number > 1 and (turned := self._spider.open_lists.take(next_name(name, -1))):
            return await self._turn(turned, number - 1)
        turned = self._whole(await self._download(Submission(address)))
        if query is not None:
            turned = await self._search(turned, unquote(query))
        for position in range(1, number):
            turned = await self._turn(turned, position)
        return turned

    async def _search(self, form_page: ListPage, query: str) -> ListPage:
        try:
            submission = search_by_form(Page(form_page.url, form_page.html, form_page.url), query, form_page.encoding)
            if not self._spider.frontier.scope.owns(origin_of(submission.url)):
                raise ValueError(f"its form leads to {origin_of(submission.url)}, which is not in start_urls")
        except ValueError as error:
            outcome.fail(self._crawler, HarvestError(f"Cannot search at {form_page.url}: {error}."))
            raise Postponed from None
        results = self._whole(await self._download(submission, referrer=form_page.url))
        results.is_new_address = submission.body is None
        return results

    async def _turn(self, current: ListPage, position: int) -> ListPage:
        page, shape = Page(current.url, current.html, current.url), shape_of(current.url)
        control, frontier = next_control(page), self._spider.frontier
        if control is None or not (listing := PagedList(page, control)):
            raise NoPage(LIST_ENDED, status=404)
        seen, list_key = current.seen | listing.fingerprints(), key_of(unpaged(current.url))
        is_proved = position > 1 or list_key in self._turnable
        is_hopeless = self._spider.site.render or (self._failures[shape] >= _MAX_FAILURES and not is_proved)
        ways = () if is_hopeless else filter(self._is_allowed, attempts(page, control, position, current.encoding))
        has_ended = is_proved
        for attempt in islice(ways, _MAX_ATTEMPTS):
            if (
                attempt.is_certain
                and attempt.submission.body is None
                and attempt.submission.url in frontier
                and not self._spider.searches
            ):
                raise Moved(attempt.submission.url)
            response = await self._download(attempt.submission, referrer=current.url, certain=attempt.is_certain)
            following = response and self._following(current, listing, attempt, response)
            if following and listing.fingerprints(Page(following.url, following.html, following.url)) - seen:
                self._turnable.add(list_key)
                self._failures[shape], following.seen = 0, seen
                return following
            is_data = bool(response and not following and _is_data(response))
            has_ended = not is_data and (has_ended or attempt.is_certain)
            if has_ended and (attempt.is_certain or not following):
                break
        if has_ended:
            raise NoPage(LIST_ENDED, status=404)
        self._failures[shape] += 1
        raise NoPage("list_goes_on")

    def _following(self, current: ListPage, listing: PagedList, attempt: Turn, response: Response) -> ListPage | None:
        page = page_in(response)
        if page and is_whole_page(page.html):
            turned = self._whole(response)
            turned.is_new_address = attempt.submission.body is None
            return turned
        html = page and listing.whole(page.html)
        return ListPage(current.url, html, current.encoding) if html else None

    def _whole(self, response: Response | None) -> ListPage:
        if response is None:
            raise NoPage("http_404", status=404)
        if not (page := page_in(response)):
            raise NoPage("empty")
        return ListPage(normalised(response.url), page.html, encoding_of(response))

    def _is_allowed(self, attempt: Turn) -> bool:
        frontier, url = self._spider.frontier, attempt.submission.url
        return frontier.scope.owns(origin_of(url)) and not (frontier.scope.denies(url) or frontier.traps.refusal(url))

    async def _download(self, submission: Submission, referrer: str = "", certain: bool = True) -> Response | None:
        """None if there is no such page. A failure that may pass is raised, unless the request was a guess."""
        request = submission.request(referrer)
        try:
            response = await self._crawler.engine.download_async(request)
        except NoPage:
            if certain:
                raise
            return None
        if response.status in (404, 410) or (not certain and 400 <= response.status < 500 and response.status != 429):
            return None
        if response.status >= 300:
            raise NoPage(f"http_{response.status}", status=response.status)
        return response


def _is_data(response: Response) -> bool:
    """Whether it is JSON with a list of records, from which only the page's script can make entries."""
    return response.body.lstrip()[:1] in (b"{", b"[") and bool(re.search(rb"\[\s*\{", response.body))


def _based(html: str, url: str) -> str:
    """With its links still relative to the address that it came from."""
    if re.search(r"<base\s", html, re.IGNORECASE):
        return html
    head = re.search(r"<head\b[^>]*>|<html\b[^>]*>(?!\s*<head)|<!doctype[^>]*>(?!\s*<h)", html, re.IGNORECASE)
    end = head.end() if head else 0
    return f'{html[:end]}<base href="{escape(url)}">{html[end:]}'
