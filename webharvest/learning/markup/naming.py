"""Whether a page's own word for something is the user's name for a field."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_SYNONYMS = (
    frozenset({"title", "name", "headline", "heading"}),
    frozenset({"sku", "code", "asin", "mpn", "ref", "reference", "id", "productid"}),
    frozenset({"brand", "manufacturer"}),
    frozenset({"phone", "tel", "telephone"}),
    frozenset({"author", "byline"}),
)


@lru_cache(maxsize=8192)
def split_words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def words_of(name: str) -> list[str]:
    """`oldPrices`, `old_price` and `Old price:` all give `old`, `price`."""
    return [re.sub("ies?$", "y", word).removesuffix("s") if len(word) > 3 else word for word in split_words(name)]


def is_price(field: str) -> bool:
    """Whether the field is what a buyer pays, and not an `old_price` or the like."""
    return set(words_of(field)) - {"current", "sale"} == {"price"}


@lru_cache(maxsize=1024)
def affinity(field: str, wording: str) -> float:
    """The share of the field's name that the wording has. A synonym counts for half."""
    theirs = set(words_of(wording))
    run_together = wording.lower()

    def share(word: str) -> float:
        if word in theirs or (len(word) > 4 and word in run_together):
            return 1
        return 0.5 * any(word in group and not group.isdisjoint(theirs) for group in _SYNONYMS)

    ours = words_of(field)
    return sum(map(share, ours)) / len(ours) if ours else 0
