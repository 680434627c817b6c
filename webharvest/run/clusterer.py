"""The first stage: the site's templates, and each page's place among them."""

from collections.abc import Mapping

from webharvest.run.states import Clustered, Fetched
from webharvest.templates import Measure, Signature, Templates


class Clusterer:
    def __init__(self, measure: Measure) -> None:
        self.measure = measure
        self.templates = Templates(measure)
        self._fitted: set[str] = set()

    def place(self, fetched: Fetched) -> Clustered:
        signature = self.measure.signature(fetched.page)
        return Clustered(fetched, signature, self.templates.assign(signature))

    def refit(self, signatures: Mapping[str, Signature]) -> dict[str, str]:
        """The template of each held page. If one is like none of them, they are fitted anew, and keep their ids."""
        assign = self.templates.assign
        if not all(map(assign, signatures.values())):
            new = (each for name, each in signatures.items() if name not in self._fitted or not assign(each))
            self.templates = self.templates.extended(new)
            self._fitted = set(signatures)
        return {name: template for name, each in signatures.items() if (template := self.templates.assign(each))}
