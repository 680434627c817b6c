"""A shown page's styles, images and fonts. The browser asks only the app, which asks the site's crawler."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urljoin

from webharvest.errors import HarvestError
from webharvest.ui.fetching import Asset

PREFIX = "/assets/"
"""Outside the token's path, since a page's styles can read the addresses in its markup."""

_TYPES = re.compile(r"text/css|image/.+|font/.+|application/(?:.*font.*|octet-stream)")
_CSS_URL = re.compile(
    r"""url\(\s*+(?:"([^"]{0,2000})"|'([^']{0,2000})'|([^\s"'()]++))\s*+\)|(?<=@import)\s*+["']([^"']{0,2000})["']""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Assets:
    url: str
    """The app's, for the files of one draft."""

    def address(self, reference: str, base: str) -> str:
        """Where the browser is to ask for it."""
        try:
            url = urljoin(base, reference.strip())
        except ValueError:
            return ""
        is_inline = reference.isprintable() and reference.strip().startswith(("data:", "#"))
        return reference if is_inline else f"{self.url}?url={quote(url, safe='')}"

    def restyled(self, css: str, base: str) -> str:
        """A reference that this misses is stopped by the frame's content security policy."""

        def proxied(found: re.Match[str]) -> str:
            reference = next(group for group in found.groups() if group is not None)
            address = self.address(reference, base)
            return found[0] if address == reference else f' url("{address}")'

        return _CSS_URL.sub(proxied, css)

    def body(self, asset: Asset) -> bytes:
        kind = asset.content_type.partition(";")[0].strip().lower()
        if not _TYPES.fullmatch(kind):
            raise HarvestError("This is no style, image or font.")
        # Latin-1 gives back every byte as it came.
        return (
            self.restyled(asset.body.decode("latin-1"), asset.url).encode("latin-1")
            if kind == "text/css"
            else asset.body
        )
