"""Signs in before the first page, and again when the site has signed the crawl out."""

import asyncio
import logging
from collections import Counter
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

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
_RENEWED_FOR = "webharvest_renewed_for"
"""The meta key that holds the signs for which a request has caused a new sign-in."""
_FUTILE = 3  # sign-ins in a row that change nothing, after which that sign of being signed out is no longer believed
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
        self._signing_in: asyncio.Task[bool] | None = None
        self._is_proved = False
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
            return self._again(request, "wall") if is_sent_to_login and _is_watched(request) else None
        self._signing_in = self._signing_in or asyncio.create_task(self._sign_in())
        while not (task := self._signing_in).done():
            await asyncio.shield(task)
        if not task.result():
            raise Postponed
        request.meta[_SESSION] = self._session
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if not _is_watched(request) or first_url(request) in self._pages:
            return response
        if sign := self._sign_of_being_out(response):
            return self._again(request, sign) or response
        if pages_of(response):
            self._is_proved = True
            self._futile.pop(request.meta.get(_RENEWED_FOR, [""])[-1], None)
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
        if (form := login.login_form(page)) is not None and login.field_names(form) == self._form:
            return "wall" if stand_in(page) is Obstacle.LOGIN else "form"
        return "link" if self._pages.are_linked_from(page) else None

    def _again(self, request: Request, sign: str) -> Request | None:
        """The request once more, under a new sign-in. None if its answer is what the site shows to this user."""
        meta = {key: value for key, value in request.meta.items() if not key.startswith("redirect_")}
        renewals = meta.get(_RENEWED_FOR, [])
        if meta[_SESSION] == self._session and self._signing_in and self._signing_in.done():
            # Other requests may have used up the first new session, so a page that is lost otherwise gets two.
            is_futile = len(renewals) >= (2 if sign == "wall" else 1)
            self._futile[sign] += is_futile
            # A sign-in that has never been seen to work is not repeated: its password may be wrong.
            if is_futile or self._futile[sign] >= _FUTILE or not self._is_proved:
                if sign == "wall":
                    raise NoPage(Obstacle.LOGIN.cause, "it asks for a login, although [login] was sent")
                return None
            logger.info("The site seems to have signed the crawl out. Signing in again.")
            meta[_RENEWED_FOR], self._signing_in = [*renewals, sign], asyncio.create_task(self._sign_in())
        return request.replace(url=first_url(request), meta=meta, dont_filter=True)

    async def _sign_in(self) -> bool:
        """Ends the crawl if it fails."""
        self._session += 1
        try:
            await self._submit()
        except Postponed:
            return False
        except Exception as error:
            failure = explained(error)
            if failure is None and not isinstance(error, ValueError):
                outcome.fail(self._crawler, error)
            cause = str(failure or error).rstrip(".")
            outcome.fail(self._crawler, HarvestError(f"Cannot sign in at {self._url}: {cause}."))
            return False
        self._crawler.stats.inc_value("webharvest/logins")
        return True

    async def _submit(self) -> None:
        response = await self._send(Submission(self._url))
        page = page_in(response)
        form = login.login_form(page) if page else None
        if page is None or form is None:
            if page and response.status == 200 and (self._session > 1 or login.offers_logout(page)):
                return  # it has no form for those who are signed in
            raise ValueError(_no_form(response, page))
        self._form = login.field_names(form)
        self._pages.add(response.url)
        filled = login.filled_in(page, form, self._fields, encoding_of(response), self._way_back)
        if not self._scope.owns(origin_of(filled.url)):
            raise ValueError(f"its form would send the password to {origin_of(filled.url)}, which is not in start_urls")
        self._judge(await self._send(filled, referrer=response.url))

    def _judge(self, answer: Response) -> None:
        page = page_in(answer)
        if page and login.offers_logout(page):
            self._is_proved = True
            return
        is_direct = not (answer.request and "redirect_urls" in answer.request.meta)
        form = login.login_form(page) if page else None
        asks_again = form is not None and login.field_names(form) == self._form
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
