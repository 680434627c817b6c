"""The entries of `vocabulary.toml`, as patterns."""

import re
import tomllib
from functools import cache
from importlib.resources import files

ARROWS = "›»>→❯⟩"
"""Those that point onward."""

_MARKUP = "markup"
_UNSPACED = frozenset({"ja", "ko", "th", "zh"})


@cache
def names(*keys: str) -> re.Pattern[str]:
    """Finds what the keys name in a tag, a class or an id."""
    return _any_of([entry for key in keys for entry in _sections()[_MARKUP][key]])


@cache
def literals(key: str) -> list[re.Pattern[str]]:
    """One by one and in their own case, which is many times faster than `names` over a whole page's markup."""
    return list(map(re.compile, _sections()[_MARKUP][key]))


@cache
def words(*keys: str) -> re.Pattern[str]:
    """Finds the keys' words in a text of any language."""
    by_language = {
        language: "|".join(entry for key in keys for entry in section.get(key, ()))
        for language, section in _sections().items()
        if language != _MARKUP
    }
    spaced = "|".join(entries for language, entries in by_language.items() if entries and language not in _UNSPACED)
    unspaced = [entries for language, entries in by_language.items() if entries and language in _UNSPACED]
    return _any_of([rf"(?<![^\W\d_])(?:{spaced})(?![^\W\d_])"] * bool(spaced) + unspaced)


def says(label: str, *keys: str) -> bool:
    """Whether a link or a button is labelled with just those words, but for its arrows and dots."""
    return bool(words(*keys).fullmatch(label.strip(f" .…+‹«<←{ARROWS}")))


def _any_of(entries: list[str]) -> re.Pattern[str]:
    if not entries:
        raise KeyError("no language in the vocabulary has this key")
    return re.compile(f"(?:{'|'.join(entries)})", re.IGNORECASE)


@cache
def _sections() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
