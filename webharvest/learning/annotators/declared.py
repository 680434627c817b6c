"""What a page declares about its subject, in JSON-LD, microdata and `meta` tags."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from webharvest.document.page import Element, Page
from webharvest.learning.annotation import Spot
from webharvest.learning.annotators.cells import Mention
from webharvest.learning.markup.structured import Leaf, leaves_in, linked_scripts, property_source, type_name
from webharvest.rules.sources import JSON, plain_text

ARTICLE = re.compile(r"Article|BlogPosting|Report$")

_PAGES = frozenset("AboutPage CollectionPage ItemPage ProfilePage SearchResultsPage WebPage".split())
_NO_SUBJECTS = _PAGES | frozenset(
    "AggregateOffer AggregateRating Blog Brand BreadcrumbList Comment ContactPoint Corporation CreativeWork EntryPoint"
    " FAQPage ImageObject ItemList ListItem NewsMediaOrganization Offer OnlineStore Organization Person PostalAddress"
    " Rating Review SearchAction SiteNavigationElement Store Table Thing VideoObject WebSite WPFooter WPHeader"
    " WPSideBar".split()
)
_HOLDERS = frozenset({"@graph", "mainEntity"})
"""The subject may stand under these keys."""
_PARTS = frozenset("address aggregateRating baseSalary jobLocation location offers priceSpecification".split())
"""Their properties are the subject's own: an offer's price is the product's."""
_NOISE = frozenset(
    "bestRating worstRating commentCount wordCount inLanguage isAccessibleForFree itemCondition mainEntityOfPage"
    " priceCurrency priceType priceValidUntil publisher seller thumbnailUrl url sameAs validFrom validThrough isPartOf"
    " breadcrumb potentialAction review comment hasVariant isVariantOf isRelatedTo isSimilarTo offerCount"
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
    "articleSection": r"article:section",
    "author": r"(?:.*[.:_-])?(?:author|creator|byl)",
    "dateModified": r".*(?:modified|updated).*",
    "datePublished": r".*(?:publish|pub_?date|issued|created).*|(?:.*[.:_-])?date",
}


class _Item(NamedTuple):
    """One thing that is described, and its properties, each by the keys that lead to it."""

    kind: str
    properties: Sequence[tuple[Sequence[str], Spot]]


class Declarations:
    """Properties go by their names at schema.org, whatever form the page gives them in."""

    def __init__(self, page: Page | None) -> None:
        """An entry of a list has no page of its own, and so declares nothing."""
        self._tags = page.root.findall(".//meta[@content]") if page else []
        self._items = [*_linked_data(page), *_microdata(page)] if page else []

    @cached_property
    def kind(self) -> str:
        """The type of the page's subject, such as `Product`; empty if it does not say."""
        counts = Counter(item.kind for item in self._items if item.kind not in _NO_SUBJECTS)
        # A type that a page has many times is that of a list's records.
        kinds = [kind for kind, count in counts.items() if count <= 3 and kind[:1].isupper()]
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
        return _by_name([item for item in self._items if item.kind == self.kind])

    @cached_property
    def others(self) -> dict[str, list[Mention]]:
        """Those of the page itself, and of an article around a recipe or a product."""
        kinds = {item.kind for item in self._items if item.kind in _PAGES or ARTICLE.search(item.kind)} - {self.kind}
        return _by_name([item for item in self._items if item.kind in kinds][:3])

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
            if name and (spot := Spot.of(meta, "@content")).text:
                found[name].append(Mention((spot,), name=key))
        return found


def _by_name(items: Sequence[_Item]) -> dict[str, list[Mention]]:
    found = defaultdict(list)
    for item in items:
        spots = defaultdict(list)
        for keys, spot in item.properties:
            if name := _name(keys):
                spots[name, *keys].append(spot)
        for (name, *keys), some in spots.items():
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


def _linked_data(page: Page) -> Iterator[_Item]:
    for script in linked_scripts(page):
        objects: dict[tuple[object, ...], list[Leaf]] = defaultdict(list)
        leaves = leaves_in(script.text or "")
        for leaf in leaves:
            objects[leaf.places[:-1]].append(leaf)
        by_id = {leaf.text: own for own in objects.values() for leaf in own if leaf.keys[-1:] == ["@id"] and own[1:]}
        described: dict[tuple[object, ...], list[tuple[Sequence[str], Spot]]] = defaultdict(list)
        for leaf in leaves:
            depth = next((n for n, step in enumerate(leaf.trail) if isinstance(step, str) and step not in _HOLDERS), 0)
            keys = [step for step in leaf.trail[depth:] if isinstance(step, str)]
            beside = objects[leaf.places[:-1]]
            if keys[-1:] == ["price"] and any(_marks_former(other) for other in beside):
                keys = ["oldPrice"]
            elif keys[1:] == ["@id"] and len(beside) == 1:  # it refers to a node that stands elsewhere in the graph
                named = (other for other in by_id.get(leaf.text, ()) if other.keys[-1] == "name")
                keys, leaf = [keys[0], "name"], next(named, leaf._replace(text="", trail=()))
                described[beside[0].places[:depth]].append((keys, _spot(script, leaf)))
                continue
            described[leaf.places[:depth]].append((keys, _spot(script, leaf)))
        for properties in described.values():
            kinds = [type_name(spot.text) for keys, spot in properties if keys == ["@type"]]
            kind = next((kind for kind in kinds if kind not in _NO_SUBJECTS), "".join(kinds[:1]))
            yield _Item(kind, [(keys, spot) for keys, spot in properties if keys and spot.text])


def _marks_former(leaf: Leaf) -> bool:
    return leaf.keys[-1] == "priceType" and type_name(leaf.text) != "SalePrice"


def _spot(script: Element, leaf: Leaf) -> Spot:
    text = plain_text(leaf.text)
    return Spot(script, JSON, text, _term_start(text), len(text), True, leaf=leaf)


def _term_start(text: str) -> int:
    """`https://schema.org/InStock` says `InStock`."""
    return len(text) - len(type_name(text)) if "//schema.org/" in text else 0


def _microdata(page: Page) -> Iterator[_Item]:
    described: dict[Element, list[tuple[Sequence[str], Spot]]] = defaultdict(list)
    for node in page.root.xpath("(.//*[@itemprop][not(@itemscope)])[position() <= 500]"):  # type: ignore[union-attr]
        assert isinstance(node, Element)
        keys = node.get("itemprop", "").split()[:1]
        for scope in (above for above in node.iterancestors() if above.get("itemscope") is not None):
            key = "".join(scope.get("itemprop", "").split()[:1])
            is_top = type_name(scope.get("itemtype", "")) not in _NO_SUBJECTS and ARTICLE.search(
                scope.get("itemtype", "")
            )
            if not key or key in _HOLDERS or is_top:
                spot = Spot.of(node, property_source(node))
                described[scope].append((keys, replace(spot, start=_term_start(spot.text))))
                break
            keys = [key, *keys]
    for scope, properties in described.items():
        yield _Item(
            type_name(scope.get("itemtype", "")), [(keys, spot) for keys, spot in properties if keys and spot.text]
        )
