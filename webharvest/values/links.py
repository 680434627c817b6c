"""Links and image addresses."""

import re

from webharvest.document.page import Element, Page

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_IGNORED = re.compile(r"^[\x00-\x20]+|[\t\r\n]")  # by browsers, also in the middle of "javascript:"
_SAFE_SCHEMES = frozenset({"http", "https", "ftp", "ftps", "mailto", "tel", "magnet"})
# A lazy loader keeps the real address in one of these while `src` holds a placeholder.
_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc", "data-echo", "data-url")
_ADDRESSES = (*_LAZY, "data-srcset", "data-lazy-srcset", "src", "srcset")
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|\s*+(\d*+)[^,]*+)")


def read_link(text: str, page: Page) -> str | None:
    """The absolute URL; None if it is malformed, or would run a script or hold data instead of leading somewhere."""
    url = page.absolute(_IGNORED.sub("", text))
    if not url:
        return None
    scheme = _SCHEME.match(url)
    return url if scheme is None or scheme[1].lower() in _SAFE_SCHEMES else None


def image_address(image: Element) -> str:
    """What an `img` shows once it has been scrolled to, as the page words it; empty if it has only a placeholder."""
    addresses = (_largest(image.get(name, "")) if "srcset" in name else image.get(name, "") for name in _ADDRESSES)
    return next((address for address in map(str.strip, addresses) if address and not address.startswith("data:")), "")


def _largest(srcset: str) -> str:
    sizes = {match[1].rstrip(","): float(match[2] or 1) for match in _CANDIDATE.finditer(srcset.rstrip(", \t\n"))}
    return max(sizes, key=sizes.__getitem__, default="")
