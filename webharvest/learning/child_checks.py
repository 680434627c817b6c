"""Whether the rules for child records read what the examples, or an annotator, have shown."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from webharvest.document.page import Page
from webharvest.learning.examples.diagnosis import ExampleNotFound
from webharvest.learning.examples.passages import letters
from webharvest.learning.teaching import Example, Typed
from webharvest.rules.copies import shown_again
from webharvest.rules.extraction import records
from webharvest.rules.rule import Rule

if TYPE_CHECKING:
    from webharvest.learning.annotators.messages import FoundChildren

ShownChild: TypeAlias = tuple[Page, Mapping[str, Typed]]
"""A child that an annotator has found, with its page."""

_MAX_READ = 200  # children of a page
_COMPARED = 200  # characters
_MANY = 8


def check_apart(rules: Sequence[Rule], examples: Sequence[Example], pages: Mapping[str, Page]) -> None:
    """A rule that makes one child of several would store one's values and lose the rest."""
    taught = Counter(page for page, _ in {(example.page, repr(example.fields)) for example in examples})
    for name, count in sorted(taught.items()):
        if len({region for rule in rules for region, _ in records(rule, pages[name])}) < count:
            raise ExampleNotFound(
                f"The examples of {examples[0].table} are on {name}, but not each in an element or an object of its"
                " own. Leave out the fields that stand apart from the others.",
                name,
                examples[0].table,
            )


def agrees(rules: Sequence[Rule], page: Page, shown: int) -> bool | None:
    """Whether they find as many children; None if neither finds any. The annotator misses those that are unsigned."""
    read = (record for rule in rules for record in records(rule, page, page.root))
    said = {region: {name: hits[0].text for name, hits in fields.items() if hits} for region, fields in read}
    found = said.keys() - shown_again(said)
    signed = sum("author" in said[region] for region in found)
    counts = (len(found), signed) if 2 * signed >= len(found) else (len(found),)
    return any(min(count, _MANY) == min(shown, _MANY) for count in counts) if found or shown else None


def misread(rules: Sequence[Rule], shown: "FoundChildren") -> list[ShownChild]:
    """The messages of whose text the rules read little or nothing, and the variants whose price they do not read."""
    name, least = ("price", 100) if shown.name == "variants" else ("text", 70)
    missed = []
    for page, children in shown.on.items():
        if not (said := [(each, text) for each in children if isinstance(text := each.get(name), str)]):
            continue
        found = (fields for rule in rules for _, fields in islice(records(rule, page, page.root), _MAX_READ))
        read = [_compared(hit.text, name) for fields in found for hit in fields.get(name) or ()]
        missed += [
            (page, each)
            for each, text in said
            if not extractOne(_compared(text, name), read, scorer=ratio, score_cutoff=least)
        ]
    return missed


def _compared(text: str, name: str) -> str:
    return re.sub(r"\D", "", text).strip("0") if name == "price" else letters(text[:_COMPARED])
