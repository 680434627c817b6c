"""A shown page's styles, images and fonts. The browser asks only the app, which fetches what the crawl may reach."""

import asyncio
import re
from collections.abc import Callable, Sequence
from email.message import Message
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import AbstractHTTPHandler, BaseHandler, Request, build_opener

from webharvest import settings
from webharvest.crawling.fetching.reach import Reach
from webharvest.crawling.fetching.scope import Scope
from webharvest.crawling.fetching.urls import normalised, origin_of
from webharvest.errors import HarvestError
from webharvest.urls import is_web

PREFIX = "/assets/"
"""Outside the token's path, since a page's styles can read the addresses in its markup."""

_REFUSAL = "A page of this site may not send the crawler there."
_LARGEST = 8 * 2**20
_SECONDS = 8
_TYPES = re.compile(r"text/css|image/.+|font/.+|application/(?:.*font.*|octet-stream)")
_CSS_URL = re.compile(
    r"""url\(\s*+(?:"([^"]{0,2000})"|'([^']{0,2000})'|([^\s"'()]++))\s*+\)|(?<=@import)\s*+["']([^"']{0,2000})["']""",
    re.IGNORECASE,
)


class Assets:
    def __init__(self, key: str, start_urls: Sequence[str]) -> None:
        self.path = PREFIX + key
        self._scope = Scope(start_urls)
        self._reach = Reach(self._scope.origins)

    def address(self, reference: str, base: str) -> str:
        """Where the browser is to ask for it."""
        try:
            url = urljoin(base, reference.strip())
        except ValueError:
            return ""
        is_inline = reference.isprintable() and reference.strip().startswith(("data:", "#"))
        return reference if is_inline else f"{self.path}?url={quote(url, safe='')}"

    def restyled(self, css: str, base: str) -> str:
        """A reference that this misses is stopped by the frame's content security policy."""

        def proxied(found: re.Match[str]) -> str:
            reference = next(group for group in found.groups() if group is not None)
            address = self.address(reference, base)
            return found[0] if address == reference else f' url("{address}")'

        return _CSS_URL.sub(proxied, css)

    def get(self, url: str) -> tuple[bytes, str]:
        """The body and its type. None of the site's cookies or headers is sent."""
        try:
            request = Request(self._checked(url), headers={"User-Agent": settings.USER_AGENT})
            with build_opener(_Handler(self._open)).open(request, timeout=_SECONDS) as response:
                headers: Message = response.headers
                body, url = response.read(_LARGEST + 1), response.url
        except (OSError, ValueError, HTTPException) as error:
            raise HarvestError(f"This file could not be fetched: {error}.") from None
        kind = headers.get_content_type()
        if len(body) > _LARGEST or not _TYPES.fullmatch(kind):
            raise HarvestError("This is no style, image or font, or it is too large.")
        if kind == "text/css":  # Latin-1 gives back every byte as it came
            return self.restyled(body.decode("latin-1"), url).encode("latin-1"), headers["Content-Type"]
        return body, kind

    def _checked(self, url: str) -> str:
        if is_web(url):
            url = normalised(url)
            if self._is_own(url) or asyncio.run(self._reach.includes(url)):
                return url
        raise HarvestError(_REFUSAL)

    def _is_own(self, url: str) -> bool:
        return self._scope.owns(origin_of(url))

    def _open(self, request: Request) -> HTTPResponse:
        """Every request passes here, a redirected one too."""
        url = self._checked(request.full_url)
        is_direct = request.host == urlsplit(request.full_url).netloc

        def connection(host: str, **options: Any) -> HTTPConnection:
            made = (HTTPSConnection if request.type == "https" else HTTPConnection)(host, **options)
            if is_direct and not self._is_own(url):  # a name may lead elsewhere than it did when it was checked
                made.connect()
                peer = made.sock.getpeername()[0]
                if not asyncio.run(self._reach.includes(f"//[{peer}]" if ":" in peer else f"//{peer}")):
                    made.close()
                    raise HarvestError(_REFUSAL)
            return made

        return AbstractHTTPHandler().do_open(connection, request)


class _Handler(BaseHandler):
    def __init__(self, opener: Callable[[Request], HTTPResponse]) -> None:
        self._opener = opener

    def http_open(self, req: Request) -> HTTPResponse:
        return self._opener(req)

    https_open = ftp_open = http_open
    handler_order = 400  # before urllib's own, and after its proxies'
