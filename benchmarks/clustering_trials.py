"""The sets of labelled pages that the clustering experiment runs on, and how a clustering of one is scored."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from math import sqrt
from pathlib import Path

from benchmarks import corpus
from webharvest.document.page import Page
from webharvest.learning.groups import sample

SHOPS, BLOGS = "shops", "blogs"
WITHIN, MIXED = "within a site", "sites mixed"

_WHOLE_SITES = {
    SHOPS: ("opencart-jwell", "woocommerce-mercantile"),
    BLOGS: ("hexo-iitii-zh", "hugo-0x0cqq-zh", "jekyll-ondataeng", "nikola-pypy"),
}
_PRODUCT_PAGES = ("swde-book-", "swde-camera-")
_RECORD_FAMILIES = {"product-product", "product", "post", "single"}
_PAGES_WITHIN = 60  # Simple Tree Matching is too slow for whole sites
_PAGES_MIXED = {SHOPS: 8, BLOGS: 20}


@dataclass(frozen=True)
class Trial:
    kind: str
    setting: str
    pages: list[Page]
    truths: list[dict[str, str]]
    """Each labels every page. Where there are two, the one that the clusters fit better counts."""

    def score(self, found: Mapping[str, Hashable]) -> float:
        return max(f_measure(found, truth) for truth in self.truths)


def f_measure(found: Mapping[str, Hashable], truth: Mapping[str, str]) -> float:
    """Each true template's F1 against its best cluster, weighted by the root of its size so that small ones count."""
    templates, clusters = Counter(truth.values()), Counter(found[page] for page in truth)
    best: dict[str, float] = {}
    for (template, cluster), shared in Counter((template, found[page]) for page, template in truth.items()).items():
        best[template] = max(best.get(template, 0), 2 * shared / (templates[template] + clusters[cluster]))
    weights = {template: round(sqrt(size)) for template, size in templates.items()}
    return sum(weights[template] * best[template] for template in templates) / sum(weights.values())


def trials() -> Iterator[Trial]:
    for kind, names in _WHOLE_SITES.items():
        sites = [corpus.root() / "sites" / name for name in names]
        for site in sites:
            yield within(site, kind, _PAGES_WITHIN)
        records = {site: _record_pages(site) for site in sites}
        if kind == SHOPS:
            shops = (case for case in corpus.cases("details") if case.name.startswith(_PRODUCT_PAGES))
            records |= {case: corpus.page_names(case) for case in shops}
        yield _mixed(records, kind)


def within(site: Path, kind: str = "", size: int | None = None) -> Trial:
    labels = corpus.template_labels(site)
    names = sample(labels, size=size or len(labels))
    truths = [{name: labels[name][level] for name in names} for level in ("template", "family")]
    return Trial(kind, WITHIN, [corpus.page(site, name) for name in names], truths)


def _record_pages(site: Path) -> list[str]:
    return [name for name, label in corpus.template_labels(site).items() if label["family"] in _RECORD_FAMILIES]


def _mixed(records: Mapping[Path, list[str]], kind: str) -> Trial:
    """As in the paper: pages of one template from each site, to be sorted by site."""
    pages, truth = [], {}
    for site, names in records.items():
        for name in sample(names, size=_PAGES_MIXED[kind]):
            pages.append(Page(f"{site.name}/{name}", corpus.page(site, name).html))
            truth[pages[-1].name] = site.name
    return Trial(kind, MIXED, pages, [truth])
