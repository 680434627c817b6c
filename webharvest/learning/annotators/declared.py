"""What a page declares about its subject, in JSON-LD, microdata and `meta` tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from webharvest.document.page import Page
from webharvest.document.text import one_line
from webharvest.learning.annotation import Location
from webharvest.learning.annotators.cells import Mention
from webharvest.learning.markup.structured import ARTICLE, NO_SUBJECTS, PAGES, Declared, Thing, things, type_name

_PARTS = frozenset("address aggregateRating baseSalary jobLocation location offers priceSpecification".split())
"""Their properties are the subject's own: an offer's price is the product's."""
_NOISE = frozenset(
    "bestRating worstRating commentCount wordCount inLanguage isAccessibleForFree itemCondition mainEntityOfPage"
    " priceCurrency priceType priceValidUntil publisher seller thumbnailUrl url sameAs validFrom validThrough isPartOf"
    " breadcrumb potentialAction review comment hasVariant isVariantOf isRelatedTo isSimilarTo offerCount"
    " discussionUrl logo itemListElement itemOffered additionalProperty"
    " highPrice valueAddedTaxIncluded copyrightHolder copyrightYear primaryImageOfPage video".split()
)
_SYNONYMS = {"headline": "name", "lowPrice": "price", "creator": "author", "ingredients": "recipeIngredient"}
_METAS = {
    "name": r"(?:og|twitter):title|dc\.title|citation_title",
    "siteName": r"og:site_name|application-name",
    "type": r"og:type",
    "image": r"og:image",
    "description": r"(?:og:)?description",
    "price": r"(?:og|product):(?:sale_)?price(?::amount)?",
    "brand": r"(?:og|product):brand",
    "keywords": r"article:tag",
    "articleSection": r"article:section",
    "author": r"(?:.*[.:_-])?(?:author|creator|byl)",
    "dateModified": r".*(?:modified|updated).*",
    "datePublished": r".*(?:publish|pub_?date|issued|created).*|(?:.*[.:_-])?date",
}


class Declarations:
    """Properties go by their names at schema.org, whatever form the page gives them in."""

    def __init__(self, page: Page | None) -> None:
        """An entry of a list has no page of its own, and so declares nothing."""
        self._tags = page.root.findall(".//meta[@content]") if page else []
        self._heading = one_line(page.root.findtext(".//h1", "")) if page else ""
        self._items = things(page) if page else []

    @cached_property
    def kind(self) -> str:
        """The type of the page's subject, such as `Product`; empty if it does not say."""
        counts = Counter(item.kind for item in self._items if item.kind and item.kind not in NO_SUBJECTS)
        # A type that a page has many times is that of a list's records.
        kinds = [kind for kind, count in counts.items() if count <= 3 and kind[0].isupper()]
        if "product" in "".join(mention.text for mention in self.metas("type")).lower():
            kinds.append("Product")
        # An article may describe the products that it speaks of.
        ranks, article = {"Recipe": 5, "ProductGroup": 3, "Product": 3, "JobPosting": 2}, 4 if self.is_article else 1
        return max(kinds, key=lambda kind: ranks.get(kind, article * bool(ARTICLE.search(kind))), default="")

    @property
    def is_article(self) -> bool:
        """By Open Graph, where many sites say so of every page."""
        return any("article" in mention.text for mention in self.metas("type"))

    @cached_property
    def subject(self) -> dict[str, list[Mention]]:
        """The properties of the subject, from each place that describes it."""
        offers = [item for item in self._items if item.kind in ("Offer", "AggregateOffer")]
        own = [item for item in self._items if item.kind == self.kind]
        own.sort(
            key=lambda item: not any(each.name == "name" and each.text == self._heading for each in item.properties)
        )
        # A lone offer that stands apart is for the subject, whichever of the two refers to the other.
        terms = [each for item in offers for each in item.properties if len(offers) == 1 and each.name != "name"]
        return _by_name([*own, Thing("Offer", terms)])

    @cached_property
    def others(self) -> dict[str, list[Mention]]:
        """Those of the page itself, and of an article around a recipe or a product."""
        kinds = {item.kind for item in self._items if item.kind in PAGES or ARTICLE.search(item.kind or "")}
        return _by_name([item for item in self._items if item.kind in kinds - {self.kind}][:3])

    def metas(self, name: str) -> list[Mention]:
        return self._metas.get(name, [])

    def all(self, name: str) -> list[Mention]:
        """The most trusted first."""
        return [*self.subject.get(name, ()), *self.others.get(name, ()), *self.metas(name)]

    @cached_property
    def _metas(self) -> dict[str, list[Mention]]:
        found = defaultdict(list)
        for meta in self._tags:
            key = (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower()
            name = next((name for name, keys in _METAS.items() if re.fullmatch(keys, key)), "")
            if name and (location := Location.of(meta, "@content")).text:
                found[name].append(Mention((location,), name=key))
        return found


def _by_name(items: Sequence[Thing]) -> dict[str, list[Mention]]:
    found = defaultdict(list)
    for item in items:
        locations = defaultdict(list)
        for each in item.properties:
            # Open Graph speaks of the page, also where the whole page is marked as a product.
            if (name := _name(each.keys)) and not each.node.get("property", "").startswith(("og:", "fb:")):
                locations[name, *each.keys].append(_location(each))
        for (name, *keys), some in locations.items():
            # Offers and pictures are alternatives, of which the first is shown.
            many = len(some) > 1 and name != "image" and _PARTS.isdisjoint(keys) and keys[0] != "hasVariant"
            found[name].append(Mention(tuple(some if many else some[:1]), name=keys[-1], many=many))
    return found


def _name(keys: Sequence[str]) -> str:
    """`offers.price` is the price and `brand.name` the brand, but `brand.logo` is no property of the subject."""
    own = [key for key in (keys[1:] if keys[:2] == ["hasVariant", "offers"] else keys) if key not in _PARTS]
    if own[1:] in (["name"], ["text"], ["@value"]) or own == ["image", "url"]:
        own = own[:1]
    if len(own) != 1 or own[0] in _NOISE or own[0].startswith("@") or (own[0] == "name" and len(keys) > 1):
        return ""
    return _SYNONYMS.get(own[0], own[0])


def _location(declared: Declared) -> Location:
    """`https://schema.org/InStock` says `InStock`."""
    _, text, node, source, leaf = declared
    start = len(text) - len(type_name(text)) if "//schema.org/" in text else 0
    return Location(node, source, text, start, len(text), True, None, source[1:] * source.startswith("@"), leaf)
