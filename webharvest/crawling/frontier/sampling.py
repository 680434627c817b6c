"""Which few of a site's links are the most likely to show records."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypeAlias
from urllib.parse import parse_qsl, urlsplit
from zlib import crc32

from webharvest.shapes import unpaged

Parts: TypeAlias = dict[int | str, str]
"""A URL's path steps by their positions, and its parameters by their names."""

_FAILURES = 2
_NUMBER = re.compile(r"\d+")
_FIXED = re.compile(r"[^\d-]*")


def next_links(
    candidates: Collection[str], fetched: Sequence[str], failed: Collection[str], example: str | None, most: int
) -> list[str]:
    """Several only if they all lead to records like the example. Any other page may bring better links."""
    chosen = [next_link(candidates, fetched, failed, example)]
    while example and len(chosen) < min(most, len(candidates)):
        following = next_link(set(candidates) - set(chosen), [*fetched, *chosen], failed, example)
        if not all(_is_sibling(_parts(url), _parts(example)) for url in (chosen[-1], following)):
            break
        chosen.append(following)
    return chosen


def next_link(candidates: Collection[str], fetched: Sequence[str], failed: Collection[str], example: str | None) -> str:
    """A link to another record like the example, unless links like it keep failing.

    Where there is none, a list must be found: above the example, or else in the families of like links, which get
    turns in proportion to their sizes.
    """
    model = _parts(example) if example else {}
    families = {url: _family(url) for url in candidates}
    turns = Counter(map(_family, fetched))
    sizes = Counter(families.values()) + turns
    failures = Counter(map(_family, failed))
    seen = [model, *({place: parts.get(place) for place in model} for parts in map(_parts, fetched))]

    def promise(url: str) -> tuple[bool, float, float, int]:
        family, parts = families[url], _parts(url)
        resemblance, share = _resemblance(parts, model), sizes[family] / (1 + turns[family])
        if example and unpaged(url) == unpaged(example) and not turns[family]:  # the example is a list
            kinship = 3.0
        elif model and _is_sibling(parts, model):
            is_repeat = {place: parts[place] for place in model} in seen
            kinship = -1 if is_repeat else 2 + resemblance
        else:
            kinship = bool(model) and parts.items() < model.items()  # a page above it
        scatter = crc32(repr(parts).encode())  # neighbours in a list are alike: all on sale, or all of one week
        return failures[family] < _FAILURES, kinship, share * (1 + resemblance), scatter

    return max(candidates, key=promise)


def _is_sibling(parts: Parts, model: Parts) -> bool:
    """Whether it differs only in what names a record, or in further parameters, such as the way to it."""
    return (
        _depth(parts) == _depth(model)
        and _fixed(model).items() <= parts.items()
        and all(place in parts and parts[place].isdigit() == model[place].isdigit() for place in model)
    )


def _resemblance(parts: Parts, model: Parts) -> float:
    pairs = [(parts[place], model[place]) for place in parts.keys() & model.keys()]
    return sum(1 if a == b else 0.5 * (_form(a) == _form(b)) for a, b in pairs) / max(len(parts | model), 1)


def _family(url: str) -> frozenset[tuple[int | str, str]]:
    parts = _parts(url)
    return frozenset(({place: _form(part) for place, part in parts.items()} | _fixed(parts)).items())


def _parts(url: str) -> Parts:
    split = urlsplit(url)
    return dict([*enumerate(filter(None, split.path.split("/"))), *parse_qsl(split.query)])


def _depth(parts: Parts) -> int:
    return sum(isinstance(place, int) for place in parts)


def _fixed(parts: Parts) -> Parts:
    """The plain words that tell the kind of a page. Where it has no parameters, its last step rather names it."""
    name = len(parts) - 1 if len(parts) == _depth(parts) else None
    return {place: part for place, part in parts.items() if place != name and _FIXED.fullmatch(part)}


def _form(step: str) -> str:
    """The same for all numbers, for all single words, and for all slugs, but with the file's ending."""
    stem, dot, ending = step.partition(".")
    is_numbered = _NUMBER.sub("", stem).strip("-_").isalpha() and stem[-1:].isdigit()
    if is_numbered:  # page-2 and item12 are told apart by their words
        return _NUMBER.sub("0", step)
    return ("0" if stem.isdigit() else "word" if stem.isalpha() else "slug") + dot + ending
