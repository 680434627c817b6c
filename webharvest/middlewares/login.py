"""Signs in before the first page, and again when the site has signed the crawl out."""

import asyncio
import logging
from collections import Counter
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from webharvest.crawling.engine import outcome
from webharvest.crawling.fetching.failures import NoPage, Postponed, explained, first_url
from webharvest.crawling.fetching.responses import NOT_A_PAGE, encoding_of, page_in, pages_of
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.crawling.navigation import login
from webharvest.crawling.navigation.forms import Submission
from webharvest.document.obstacles import Obstacle, stand_in
from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.middlewares.robots import EXEMPT
from webharvest.spiders.site import SiteSpider, site_spider

logger = logging.getLogger(__name__)

_SIGNING_IN = "webharvest_signing_in"
_SESSION = "webharvest_session"
"""The meta key that holds the number of the sign-in under which a request was sent."""
_RENEWALS = "webharvest_renewals"
_MAX_RENEWALS = 3  # that one request may cause
_FUTILE = 2  # false alarms in a row, after which a sign of being signed out is not by itself a cause to sign in
_FAINT = ("form", "link")  # signs that some sites show to everyone
_CAPTCHA = "it asks for a CAPTCHA, and webharvest gets around none. Give your browser's [cookies]"


class SignIn:
    """Stands on the engine's side of redirects, so it sees each hop go out and only the last one's answer."""

    def __init__(self, crawler: Crawler, spider: SiteSpider) -> None:
        assert spider.site.login
        self._crawler = crawler
        self._scope = spider.frontier.scope
        self._url = normalised(spider.site.url_of(spider.site.login.url))
        self._way_back = normalised((spider.site.start_urls or spider.site.urls)[0])
        self._fields = spider.site.login_fields
        self._pages = login.LoginPages(self._way_back)
        self._pages.add(self._url)
        self._form: frozenset[str] = frozenset()
        self._session = 0
        self._gate = asyncio.Lock()
        """No request starts while the session is being checked or renewed."""
        self._has_failed = self._is_proved = False
        self._for_members: str | None = None
        """A page that has been seen to need the session."""
        self._last_served: str | None = None
        self._futile: Counter[str] = Counter()
        if not self._scope.owns(origin_of(self._url)):
            raise HarvestError(f"{spider.site.origin}: login.url: it is on another host; add that host to start_urls")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        spider = site_spider(crawler)
        if not spider.site.login:
            raise NotConfigured
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise HarvestError(f"{spider.site.origin}: login: staying signed in takes COOKIES_ENABLED")
        return cls(crawler, spider)

    async def process_request(self, request: Request) -> Request | None:
        if not self._needs_session(request):
            return None
        if "redirect_urls" in request.meta:
            is_sent_to_login = request.url in self._pages and first_url(request) not in self._pages
            return await self._again(request, "wall") if is_sent_to_login and _is_watched(request) else None
        async with self._gate:
            if not self._session or self._has_failed:
                await self._sign_in()
        request.meta[_SESSION] = self._session
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if not _is_watched(request) or first_url(request) in self._pages:
            return response
        response.request = response.request or request  # its meta says how to parse, and Scrapy sets it only later
        if sign := self._sign_of_being_out(response):
            return await self._again(request, sign) or response
        if pages_of(response):
            self._is_proved = True
            self._last_served = response.url if request.method == "GET" else self._last_served
        return response

    def _needs_session(self, request: Request) -> bool:
        if request.meta.get(_SIGNING_IN) or request.meta.get("dont_obey_robotstxt"):
            return False
        return self._scope.owns(origin_of(normalised(request.url))) and not request.url.endswith("/robots.txt")

    def _sign_of_being_out(self, response: Response) -> str | None:
        if response.status in (401, 403, 419, 440):
            return f"http_{response.status}"
        page = next(iter(pages_of(response)), None)
        if page is None or login.offers_logout(page):
            return None
        if (form := login.LoginForm.on(page)) is not None and form.field_names == self._form:
            return "wall" if stand_in(page) is Obstacle.LOGIN else "form"
        return "link" if self._pages.are_linked_from(page) else None

    async def _again(self, request: Request, sign: str) -> Request | None:
        """The request once more, under a new sign-in. None if its answer is what the site shows to this user."""
        meta = {key: value for key, value in request.meta.items() if not key.startswith("redirect_")}
        again = request.replace(url=first_url(request), meta=meta, dont_filter=True)
        if sign in _FAINT and self._futile[sign] >= _FUTILE:
            return None
        async with self._gate:
            if meta[_SESSION] != self._session:
                return again
            again.meta[_RENEWALS] = meta.get(_RENEWALS, 0) + 1
            # A sign-in that has never been seen to work is not repeated: its password may be wrong.
            if self._is_proved and again.meta[_RENEWALS] <= _MAX_RENEWALS and await self._renew(again, sign):
                del self._futile[sign]
                return again
            self._futile[sign] += 1
        if sign == "wall":
            raise NoPage(Obstacle.LOGIN.cause, "it asks for a login, although [login] was sent")
        return None

    async def _renew(self, refused: Request, sign: str) -> bool:
        """Returns whether the session had run out. If not, this user may not see the page."""
        is_doubted = self._futile[sign] >= _FUTILE
        if known := self._for_members or (self._last_served if is_doubted else None):
            if (answer := await self._try(Request(known))) and answer.status < 400:
                return False
        elif is_doubted:
            return False
        logger.info("The site seems to have signed the crawl out. Signing in again.")
        await self._sign_in()
        answer = await self._try(refused)
        self._for_members = refused.url if answer and refused.method == "GET" else None
        if known:  # it may be gone for good, and must not cause a sign-in at every page
            self._last_served = None
        return answer is not None

    async def _try(self, request: Request) -> Response | None:
        """Alone, so that no other request uses the session up. None if the answer is one for a stranger."""
        meta = {_SIGNING_IN: True, EXEMPT: True, "dont_cache": True}
        answer = await self._crawler.engine.download_async(request.replace(callback=NO_CALLBACK, meta=meta))
        return None if answer.url in self._pages or self._sign_of_being_out(answer) else answer

    async def _sign_in(self) -> None:
        """Ends the crawl if it fails."""
        if self._has_failed:
            raise Postponed
        self._session, self._has_failed = self._session + 1, True
        try:
            await self._submit()
        except Postponed:
            raise
        except Exception as error:
            failure = explained(error)
            if failure is None and not isinstance(error, ValueError):
                outcome.fail(self._crawler, error)
            cause = str(failure or error).rstrip(".")
            outcome.fail(self._crawler, HarvestError(f"Cannot sign in at {self._url}: {cause}."))
            raise Postponed from None
        self._has_failed = False
        self._crawler.stats.inc_value("webharvest/logins")

    async def _submit(self) -> None:
        response = await self._send(Submission(self._url))
        page = page_in(response)
        form = login.LoginForm.on(page) if page else None
        if form is None:
            if page and response.status == 200 and (self._session > 1 or login.offers_logout(page)):
                return  # it has no form for those who are signed in
            raise ValueError(_no_form(response, page))
        self._form = form.field_names
        self._pages.add(response.url)
        filled = form.filled_in(self._fields, encoding_of(response), self._way_back)
        if not self._scope.owns(origin_of(filled.url)):
            raise ValueError(f"its form would send the password to {origin_of(filled.url)}, which is not in start_urls")
        self._judge(await self._send(filled, referrer=response.url))

    def _judge(self, answer: Response) -> None:
        page = page_in(answer)
        if page and login.offers_logout(page):
            self._is_proved = True
            return
        is_direct = not (answer.request and "redirect_urls" in answer.request.meta)
        form = login.LoginForm.on(page) if page else None
        asks_again = form is not None and form.field_names == self._form
        if asks_again or (page and login.says_refused(page)) or (is_direct and answer.status in (400, 401, 403, 422)):
            raise ValueError("the site refused the user name or password, which were tried once")
        if is_direct and answer.status >= 400:
            raise ValueError(f"it answers {answer.status}")
        if page and stand_in(page) is Obstacle.BLOCKED:
            raise ValueError(_CAPTCHA)

    async def _send(self, submission: Submission, referrer: str = "") -> Response:
        meta = {_SIGNING_IN: True, EXEMPT: True, "dont_cache": True, "dont_retry": submission.body is not None}
        return await self._crawler.engine.download_async(submission.request(referrer, **meta))


def _no_form(response: Response, page: Page | None) -> str:
    if response.status >= 400:
        return f"it answers {response.status}"
    if page and stand_in(page) is Obstacle.BLOCKED:
        return _CAPTCHA
    return "it has no form with a password. If a script makes the form, give your browser's [cookies] instead"


def _is_watched(request: Request) -> bool:
    return _SESSION in request.meta and not request.meta.get(NOT_A_PAGE)
