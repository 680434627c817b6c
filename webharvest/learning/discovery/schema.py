"""What a page declares about its subject in JSON-LD, microdata and Open Graph."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from webharvest.document.page import Page
from webharvest.learning.discovery.names import identifier
from webharvest.learning.discovery.sheet import Finding, Sheet
from webharvest.learning.markup.structured import LINKED_DATA, leaves_in, linked_data_path
from webharvest.rules.rule import Concept, FieldRule
from webharvest.rules.sources import JSON

_NO_SUBJECTS = frozenset(
    "AggregateOffer AggregateRating Blog Brand BreadcrumbList CollectionPage Comment ContactPoint EntryPoint"
    " ImageObject ItemList ItemPage ListItem Offer Organization Person PostalAddress Rating Review SearchAction"
    " SearchResultsPage SiteNavigationElement Thing VideoObject WebPage WebSite WPFooter WPHeader WPSideBar".split()
)
_PARTS = frozenset("address aggregateRating baseSalary jobLocation location offers priceSpecification".split())
"""Their properties are the subject's own: an offer's price is the product's."""
_NOISE = frozenset(
    "bestRating worstRating commentCount wordCount inLanguage isAccessibleForFree itemCondition mainEntityOfPage"
    " priceCurrency priceValidUntil publisher seller thumbnailUrl url sameAs validThrough isPartOf".split()
)
_METAS = {
    "og:image": "image",
    "product:price:amount": "price",
    "og:price:amount": "price",
    "product:brand": "brand",
    "article:published_time": "date",
    "article:section": "category",
}


def declared_kind(pages: Sequence[Page]) -> str:
    """The schema.org type of what most of the pages are about, such as `Product`; empty if they do not say."""
    kinds = Counter(max(_kinds(page), key=lambda kind: kind == "Product", default="") for page in pages)
    return next((kind for kind, count in kinds.most_common(1) if 2 * count > len(pages)), "")


def _kinds(page: Page) -> Iterator[str]:
    linked = (leaf.kind for script in _scripts(page) for leaf in leaves_in(script) if len(leaf.keys) <= 2)
    yield from (kind for kind in linked if kind[:1].isupper() and kind not in _NO_SUBJECTS)
    # A type that a page has several times is that of a list's records.
    scoped = Counter(scope.get("itemtype", "").rpartition("/")[2] for scope in page.root.iterfind(".//*[@itemtype]"))
    yield from (
        kind for kind, count in scoped.items() if count == 1 and kind[:1].isupper() and kind not in _NO_SUBJECTS
    )
    if page.root.find(".//meta[@property='og:type'][@content='product']") is not None:
        yield "Product"


def _scripts(page: Page) -> list[str]:
    return [script.text or "" for script in page.root.iterfind(f".//script[@type='{LINKED_DATA}']")]


def declared_findings(sheet: Sheet, kind: str) -> list[Finding]:
    """The subject's properties that differ from page to page."""
    rules: dict[str, Counter[FieldRule]] = defaultdict(Counter)
    for region in sheet.regions:
        for rule in dict.fromkeys(_rules(region.page, kind)):
            rules[rule.name][rule] += 1
    findings = (sheet.read(counts.most_common(1)[0][0]) for name, counts in rules.items() if name)
    pages = len(sheet.regions)
    return [
        finding
        for finding in findings
        if 2 * len(finding.values) > pages and len(set(finding.values.values())) >= min(2, pages)
    ]


def _rules(page: Page, kind: str) -> Iterator[FieldRule]:
    for leaves in map(leaves_in, _scripts(page)):
        for leaf in leaves:
            keys = [key for key in leaf.keys if key != "@graph"]
            own = [key for key in keys if key not in _PARTS]
            own = own[:1] if own[1:] == ["name"] or own == ["image", "url"] else own
            is_subjects = leaf.kind == kind if len(keys) == 1 else any(other.kind == kind for other in leaves)
            if kind and is_subjects and len(own) == 1 and own[0] not in _NOISE and not own[0].startswith("@"):
                many = not isinstance(leaf.trail[-1], str) and own != ["image"]
                lead = r"^(?:https?://schema\.org/)?+" if "//schema.org/" in leaf.text else ""
                yield FieldRule(
                    Concept(identifier(own[0]), lead=lead), linked_data_path(leaf), JSON + leaf.queries[0], many=many
                )
    for meta in page.root.iterfind(".//meta[@property][@content]"):
        if name := _METAS.get(key := meta.get("property", "")):
            yield FieldRule(Concept(name), f".//meta[@property='{key}']", "@content")
    for name in ("price", "sku"):
        if len(page.root.findall(path := f".//*[@itemprop='{name}'][@content]")) == 1:
            yield FieldRule(Concept(name), path, "@content")
