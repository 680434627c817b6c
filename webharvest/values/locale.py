"""What a page's language and address say about how it writes numbers and dates."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Self

from lxml import etree

from webharvest.document.page import Page
from webharvest.values import cldr

_YEAR_FIRST_LANGUAGES = frozenset("hu ja ko lt mn zh".split())
# Domains that are sold as words, whatever country they belong to.
_STATELESS_DOMAINS = frozenset("ai cc co eu fm gg io ly me sh so to tv ws".split())

_META_LANGUAGE = etree.XPath(
    "string(head/meta[@property='og:locale' or translate(@http-equiv, 'CL', 'cl')='content-language']/@content)"
)
_EAST_ASIAN = re.compile("[\\u3040-\\u9fff\\uac00-\\ud7a3]{2}")
_DOMAIN = re.compile(r"https?://[^/?#]*\.([a-z]{2})(?:[:/?#]|$)")


@dataclass(frozen=True)
class Locale:
    """All in lower case, and empty where the page does not say."""

    language: str = ""
    region: str = ""
    """The country in the language tag."""
    domain: str = ""
    """The country of the top-level domain."""
    is_east_asian: bool = False
    """By the script of its title. Such pages seldom declare their language, and all of them write the year first."""
    now: datetime | None = field(default=None, compare=False)
    """When the page was fetched."""

    @classmethod
    def parse(cls, tag: str, url: str = "") -> Self:
        language, *subtags = re.split("[-_]", tag.strip().lower())
        region = next((subtag for subtag in subtags if len(subtag) == 2), "")
        match = _DOMAIN.match(url)
        domain = match[1] if match and match[1] not in _STATELESS_DOMAINS else ""
        return cls(language, region, "gb" if domain == "uk" else domain)

    @classmethod
    def of(cls, page: Page) -> Self:
        locale = cls.parse(page.language or str(_META_LANGUAGE(page.root)), page.base_url)
        is_east_asian = not locale.language and bool(_EAST_ASIAN.search(page.root.findtext("head/title", "")))
        return replace(locale, is_east_asian=is_east_asian, now=page.fetched)

    @property
    def country(self) -> str:
        """Themes declare en-US wherever they are installed, so that region yields to the domain."""
        return self.domain or self.region if self.region in ("", "us") else self.region

    @property
    def decimal(self) -> str:
        # English is written the English way, wherever its site stands.
        return cldr.decimal_mark(self.language, self.region if self.language == "en" else self.country)

    @property
    def tag(self) -> str:
        return "-".join(filter(None, (self.language, self.region))) if self.language else ""

    @property
    def date_order(self) -> str:
        """Empty where both orders are in use: English of no known country, Canada and the Philippines."""
        if self.is_east_asian or self.language in _YEAR_FIRST_LANGUAGES:
            return "YMD"
        if self.country == "us":
            return "MDY" if self.language in ("", "en") else ""
        if self.region == "us" or self.country in ("ca", "ph"):
            return ""
        return "DMY" if self.language not in ("", "en") or (self.language and self.country) else ""
