"""DSED, the distance between two pages: a weighted sum of the edit distances between their layers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from rapidfuzz.distance import Levenshtein

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.shapes import shape_of, unpaged
from webharvest.templates.signature import Layers, Signature, outline, tag_layers
from webharvest.urls import is_web

MAX_LAYERS = 64


@dataclass(frozen=True)
class Measure:
    layers: int = 12
    """N: how many layers below the root are compared."""
    x: float = 1.0
    """Layer i weighs 1 / (i + 1)^x."""
    threshold: float = 0.37
    """The greatest distance, from 0 to 1, between a page and its template."""
    plain: bool = False
    """Compare plain strings of tags, and learn nothing about the site, as the paper does."""

    def __post_init__(self) -> None:
        if not 1 <= self.layers <= MAX_LAYERS:
            raise HarvestError(f"Clustering compares 1 to {MAX_LAYERS} layers, not {self.layers}.")
        if not 0 <= self.x <= 10:
            raise HarvestError(f"The clustering exponent x must be from 0 to 10, not {self.x}.")
        if not 0 <= self.threshold <= 1:
            raise HarvestError(f"The clustering threshold must be from 0 to 1, not {self.threshold}.")

    @classmethod
    def published(cls) -> Self:
        """The form and the N and x of Li, Zeng and Zhou (2010), who leave the threshold open."""
        return cls(layers=4, x=1.0, threshold=0.05, plain=True)

    def signature(self, page: Page) -> Signature:
        if self.plain:
            return tag_layers(page.root, self.layers)
        address = page.name.partition("#")[0] if is_web(page.name) else f"/{page.name}"
        return replace(outline(page.root, self.layers), shape=shape_of(unpaged(address)))

    def distance(self, a: Layers, b: Layers) -> float:
        """From 0 to 1: each layer's term is capped at 1, and the sum is divided by the non-empty layers' weights."""
        total = weights = 0.0
        for weight, s, t in zip(self._weights, a, b, strict=True):
            if s or t:
                weights += weight
                if s != t:
                    total += weight * min(1.0, 2 * Levenshtein.distance(s, t) / (len(s) + len(t)))
        return total / weights if weights else 0.0

    def reach(self, pages: int) -> float:
        """The threshold on a site of which `pages` were seen. Few pages cannot show that a difference is a rule."""
        return self.threshold if self.plain else self.threshold + 0.8 / max(pages, 1)

    @cached_property
    def _weights(self) -> tuple[float, ...]:
        return tuple((i + 1) ** -self.x for i in range(1, self.layers + 1))
