"""A range in a start URL, written as in a shell: {1..50}, {01..12} or {0..200..20}."""

import re

MAX_URLS = 100_000

_RANGE = re.compile(r"(?<!\$)\{(\d{1,18})\.\.(\d{1,18})(?:\.\.(\d{1,18}))?\}")


def urls_in_range(url: str) -> list[str]:
    """Raises ValueError."""
    found = _RANGE.search(url)
    if not found:
        return [url]
    first, last, step = int(found[1]), int(found[2]), int(found[3] or 1)
    if not step or last < first:
        raise ValueError(f"{found[0]} is no range; write {{FIRST..LAST}} or {{FIRST..LAST..STEP}}, counting up")
    numbers, endings = range(first, last + 1, step), urls_in_range(url[found.end() :])
    if len(numbers) * len(endings) > MAX_URLS:
        raise ValueError(f"{found[0]} makes over {MAX_URLS:,} URLs")
    width = len(found[1]) if found[1].startswith("0") else 0
    return [f"{url[: found.start()]}{number:0{width}}{ending}" for number in numbers for ending in endings]
