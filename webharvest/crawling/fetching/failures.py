"""Names the ways in which a request ends with no page."""

from scrapy import Request, exceptions
from scrapy.spidermiddlewares.httperror import HttpError


class NoPage(exceptions.IgnoreRequest):
    def __init__(self, cause: str, detail: str = "", status: int | None = None) -> None:
        super().__init__(detail or cause)
        self.cause = cause
        self.detail = detail
        self.status = status


class Moved(exceptions.IgnoreRequest):
    """The request leads to a page that another request fetches."""

    def __init__(self, target: str) -> None:
        super().__init__(target)
        self.target = target


class Postponed(exceptions.IgnoreRequest):
    """The crawl is stopping, and the request is left for the next run."""


_CAUSES: dict[type[Exception], str] = {
    exceptions.CannotResolveHostError: "dns",
    exceptions.DownloadCancelledError: "too_large",
    exceptions.DownloadConnectionRefusedError: "connection",
    exceptions.DownloadFailedError: "connection",
    exceptions.DownloadTimeoutError: "timeout",
    exceptions.ResponseDataLossError: "truncated",
    OSError: "connection",
}
_NETWORK_LIBRARIES = ("twisted.", "OpenSSL.", "service_identity.", "scrapy.core.downloader.")


def first_url(request: Request) -> str:
    """The URL that was asked for, before any redirect."""
    url: str = request.meta.get("redirect_urls", [request.url])[0]
    return url


def explained(error: BaseException) -> NoPage | None:
    """None if the error is no fault of the site or the network, but of a component."""
    if isinstance(error, NoPage):
        return error
    if isinstance(error, HttpError):
        return NoPage(f"http_{error.response.status}", status=error.response.status)
    if isinstance(error, exceptions.IgnoreRequest):
        return NoPage("redirect_loop" if "max redirections" in str(error) else "ignored", str(error))
    cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), None)
    if cause is None and not type(error).__module__.startswith(_NETWORK_LIBRARIES):
        return None
    detail = "; ".join(map(_innermost, getattr(error.__cause__, "reasons", ()))) or str(error)
    is_tls = any(word in detail for word in ("SSL", "certificate", "VerificationError"))
    return NoPage("tls" if is_tls and cause in (None, "connection") else cause or "connection", detail)


def _innermost(reason: object) -> str:
    """Twisted wraps the telling exception in a Failure."""
    error = getattr(reason, "value", reason)
    return f"{type(error).__name__}: {error}"
