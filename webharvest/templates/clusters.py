"""A site's templates as a value that grows with a crawl."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Self

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.templates.fitting import PageLayout, fit, frame_of, size_of, without
from webharvest.templates.index import Index
from webharvest.templates.measure import Measure
from webharvest.templates.signature import Layers, Signature, Text

FORMAT = 2
MAX_LAYOUTS = 3000
_TEXTS_KEPT = 4  # pages of each layout: enough to see which of its text varies
_BATCH = 2000


@dataclass(frozen=True)
class Templates:
    measure: Measure = field(default_factory=Measure)
    layouts: tuple[PageLayout, ...] = ()
    frame: str = ""
    """The symbols that are left out of every comparison."""
    issued: int = 0
    """How many ids were ever given. None is given twice."""

    def extended(self, signatures: Iterable[Signature]) -> Self:
        """Fitted anew to the old pages and these, all of which `assign` then places.

        A template keeps its id. If it splits, its larger part does; if two merge, the larger one's id stays.
        """
        layouts = _with_pages(self.layouts, signatures)
        frame = "" if self.measure.plain else frame_of(layouts)
        groups = sorted(fit(layouts, frame, self.measure), key=size_of, reverse=True)
        ids, issued = _ids(groups, self.layouts), self.issued
        for number in range(len(groups)):
            if number not in ids:
                issued += 1
                ids[number] = f"t{issued}"
        kept = tuple(replace(layout, template=ids[number]) for number, layout in _most_telling(groups))
        return replace(self, layouts=kept, frame=frame, issued=issued)

    def assign(self, signature: Signature) -> str | None:
        """The template of the nearest known layout, those of its shape first. None if the page is like none."""
        if known := self._by_key.get(signature.key):
            return known
        layers = without(self._dropped, signature.layers)
        points, index = self._index
        distances = sorted((self.measure.distance(layers, points[n]), n) for n in index.candidates("".join(layers)))
        alike = [(d, n) for d, n in distances if d <= self._reach and self.layouts[n].shape == signature.shape]
        distance, nearest = next(iter(alike or distances), (1.0, 0))
        # Past the limit, layouts are forgotten. Calling their pages new would refit for ever.
        if self.layouts and (distance <= self._reach or len(self.layouts) >= MAX_LAYOUTS):
            return self.layouts[nearest].template
        return None

    def dumps(self) -> str:
        layouts = [list(vars(layout).values()) for layout in self.layouts]
        state = {"format": FORMAT, "measure": asdict(self.measure), "frame": self.frame, "issued": self.issued}
        return json.dumps(state | {"layouts": layouts}, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def loads(cls, text: str) -> Self:
        state = json.loads(text)
        if state["format"] > FORMAT:
            raise HarvestError(f"The stored templates are in format {state['format']}: upgrade webharvest.")
        layouts = tuple(
            PageLayout(tuple(layers), pages, tuple(tuple(map(Text._make, page)) for page in texts), *names)
            for layers, pages, texts, *names in state["layouts"]
        )
        return cls(Measure(**state["measure"]), layouts, state["frame"], state["issued"])

    @cached_property
    def _by_key(self) -> dict[tuple[Layers, str], str]:
        return {layout.key: layout.template for layout in self.layouts}

    @cached_property
    def _dropped(self) -> dict[int, None]:
        return dict.fromkeys(map(ord, self.frame))

    @cached_property
    def _reach(self) -> float:
        return self.measure.reach(size_of(self.layouts))

    @cached_property
    def _index(self) -> tuple[list[Layers], Index]:
        points, index = [without(self._dropped, layout.layers) for layout in self.layouts], Index()
        for point in points:
            index.add("".join(point))
        return points, index


def cluster(pages: Iterable[Page], measure: Measure | None = None) -> dict[str, str]:
    """The template of each page, by the page's name. No page is kept, so `pages` may stream."""
    measure = measure or Measure()
    return cluster_signatures(((page.name, measure.signature(page)) for page in pages), measure)


def cluster_signatures(signed: Iterator[tuple[str, Signature]], measure: Measure) -> dict[str, str]:
    templates = Templates(measure)
    distinct: dict[Signature, Signature] = {}
    layout_of: dict[str, Signature] = {}
    while batch := dict(islice(signed, _BATCH)):
        templates = templates.extended(batch.values())
        for name, signature in batch.items():
            bare = replace(signature, texts=())
            layout_of[name] = distinct.setdefault(bare, bare)
    return {name: template for name, layout in layout_of.items() if (template := templates.assign(layout))}


def _with_pages(layouts: Iterable[PageLayout], signatures: Iterable[Signature]) -> list[PageLayout]:
    known = {layout.key: layout for layout in layouts}
    for signature in signatures:
        old = known.get(signature.key) or PageLayout(signature.layers, 0, (), shape=signature.shape)
        texts = sorted({*old.texts, signature.texts}, key=_scattered)[:_TEXTS_KEPT]
        known[old.key] = replace(old, pages=old.pages + 1, texts=tuple(texts))
    return sorted(known.values(), key=lambda layout: layout.key)


def _scattered(texts: tuple[Text, ...]) -> int:
    """An order that has nothing to do with the order of the crawl, and is the same in every process."""
    return hash(tuple([text.digest for text in texts]))


def _ids(groups: Sequence[Sequence[PageLayout]], old: Iterable[PageLayout]) -> dict[int, str]:
    """Each old id goes to one group, the greatest overlaps first."""
    pages = {layout.key: layout.pages for layout in old}
    overlaps: Counter[tuple[int, str]] = Counter()
    for number, group in enumerate(groups):
        for layout in group:
            if layout.template:
                overlaps[number, layout.template] += pages[layout.key]
    ids: dict[int, str] = {}
    taken = set()
    for (number, template), _ in overlaps.most_common():
        if number not in ids and template not in taken:
            ids[number] = template
            taken.add(template)
    return ids


def _most_telling(groups: Sequence[Sequence[PageLayout]]) -> Iterator[tuple[int, PageLayout]]:
    """Up to the limit: every group's commonest layout, then every group's second, and so on."""
    ranked = [
        (rank, number, layout)
        for number, group in enumerate(groups)
        for rank, layout in enumerate(sorted(group, key=lambda layout: -layout.pages))
    ]
    ranked.sort(key=lambda entry: entry[:2])
    return ((number, layout) for _, number, layout in ranked[:MAX_LAYOUTS])
