"""Which few of a site's links are the most likely to show records."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest
from urllib.parse import parse_qsl, urlsplit

_FAILURES = 2
_NUMBER = re.compile(r"\d+")


def next_link(candidates: Collection[str], fetched: Sequence[str], failed: Collection[str], example: str | None) -> str:
    """The link that looks most like the example page's, unless links like it keep failing.

    Among equals, and with no example, the families of like links get turns in proportion to their sizes.
    """
    families = {url: _family(url) for url in candidates}
    turns = Counter(map(_family, fetched))
    sizes = Counter(families.values()) + turns
    failures = Counter(map(_family, failed))

    def promise(url: str) -> tuple[bool, float, float]:
        family, resemblance = families[url], _resemblance(url, example) if example else 0
        return failures[family] < _FAILURES, resemblance, sizes[family] / (1 + turns[family])

    return max(candidates, key=promise)


def _resemblance(url: str, example: str) -> float:
    pairs = list(zip_longest(_steps(url), _steps(example)))
    alike = sum(1 if a == b else 0.5 * (_form(a) == _form(b)) for a, b in pairs if a and b)
    return alike / max(len(pairs), 1)


def _family(url: str) -> tuple[str, ...]:
    steps = _steps(url)
    return (*steps[: len(steps) > 1], *map(_form, steps))


def _steps(url: str) -> list[str]:
    parts = urlsplit(url)
    parameters = (step for pair in sorted(parse_qsl(parts.query)) for step in pair)
    return [*filter(None, parts.path.split("/")), *parameters]


def _form(step: str) -> str:
    """The same for all numbers, for all single words, and for all slugs, but with the file's ending."""
    stem, dot, ending = step.partition(".")
    is_numbered = _NUMBER.sub("", stem).strip("-_").isalpha() and stem[-1:].isdigit()
    if is_numbered:  # page-2 and item12 are told apart by their words
        return _NUMBER.sub("0", step)
    return ("0" if stem.isdigit() else "word" if stem.isalpha() else "slug") + dot + ending
