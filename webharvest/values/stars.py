"""A rating that a page draws and does not write: held in a class, in a bar's width, or in a row of stars."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from webharvest.document.tree import Element
from webharvest.document.vocabulary import names

_STARS = 5
_MAX_PARTS = 40
_WORDS = "zero one two three four five".split()
_LONGEST_ALT = 40
_NAMED = r"(?:stars?|sterne?|sterren|etoiles?|estrellas?|stelle|rating|rated|rate)"
_FIGURE = r"(?P<whole>10(?![\d_.-])|\d)(?:[-_.]?(?P<tenths>\d|half))?"
_IN_CLASS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (rf".*{_NAMED}(?:[-_]+(?:mini|small|medium|large))?[-_]*{_FIGURE}", rf"{_FIGURE}[-_]?stars?")
]
_IN_ATTRIBUTE = re.compile(r"-(?:rating|score|stars|rate|average)(?:-value)?:\s*([0-5](?:\.\d+)?)\s*(?:;|$)")
_WIDTH = re.compile(r"(?<![-\w])width\s*:\s*(\d{1,3}(?:\.\d+)?)%")
_GLYPHS = re.compile(r"([★⭐]*)(½?)([☆✩]*)")


def may_be_rating(element: Element) -> bool:
    """Whether it or its first part is named as stars are, or it is a row of star characters."""
    return any(map(_is_named, (element, *islice(element, 1)))) or (element.text or "").strip().startswith(
        ("★", "⭐", "☆")
    )


def stars_of(element: Element) -> str:
    """The figure in an attribute, a class or a bar's width, as a program writes it; empty if there is none."""
    return _read(element, _by_attribute, _by_class, _by_width)


def icons_of(element: Element) -> str:
    """The number of filled stars. Where a figure says how many to colour, the icons are all alike and say nothing."""
    return "" if stars_of(element) else _read(element, _by_icons, _by_glyphs)


DRAWN = {"stars": stars_of, "icons": icons_of}
"""By the name of their source. A rule keeps to one, so an unrated record's five grey icons are not five stars."""


def _read(element: Element, *readers: Callable[[Sequence[Element]], Decimal | None]) -> str:
    parts = list(islice(element.iter(), _MAX_PARTS + 1))
    if len(parts) > _MAX_PARTS:
        return ""
    for read in readers:
        if (stars := read(parts)) is not None:
            return f"{stars.normalize():f}"
    return ""


def _is_named(element: Element) -> bool:
    get = element.get
    picture = f"{_file_name(element)} {get('alt', '')[:_LONGEST_ALT]}" if element.tag == "img" else ""
    return _says_star(f"{get('class', '')} {get('id', '')} {picture}") or get("data-rating") is not None


@lru_cache(maxsize=8192)
def _says_star(wording: str) -> bool:
    return bool(names("star").search(wording))


def _file_name(element: Element) -> str:
    return element.get("src", "").rpartition("/")[2].rpartition(".")[0][:_LONGEST_ALT]


def _by_attribute(parts: Sequence[Element]) -> Decimal | None:
    """A script or a style sheet draws it from there."""
    box = parts[0]
    found = _IN_ATTRIBUTE.search(" ".join(f"{name!s}:{value!s};" for name, value in box.items()))
    return Decimal(found[1]) if found and box.tag not in ("a", "input", "label", "li") else None


def _by_class(parts: Sequence[Element]) -> Decimal | None:
    """Where several parts have a figure, they are the numbered stars of a form."""
    named = ([*part.get("class", "").split(), _file_name(part)] for part in filter(_is_named, parts))
    found = {stars for classes in named for stars in _in_classes(classes)}
    return found.pop() if len(found) == 1 else None


def _in_classes(classes: Sequence[str]) -> Iterator[Decimal]:
    for name in classes:
        if name.lower() in _WORDS:
            yield Decimal(_WORDS.index(name.lower()))
        elif figure := next(filter(None, (pattern.fullmatch(name) for pattern in _IN_CLASS)), None):
            stars = Decimal(f"{figure['whole']}.{(figure['tenths'] or '0').replace('half', '5')}")
            # Two digits run together may be tenths of five stars, or a percentage.
            if stars <= _STARS or not (figure["tenths"] or figure["whole"] == "10"):
                yield stars


def _by_width(parts: Sequence[Element]) -> Decimal | None:
    widths = [Decimal(width[1]) for part in parts if (width := _WIDTH.search(part.get("style", "")))]
    return round(widths[0] * _STARS / 100, 2) if len(widths) == 1 and widths[0] <= 100 else None


def _by_icons(parts: Sequence[Element]) -> Decimal | None:
    icons = [child for child in parts[0] if child.tag in ("i", "span", "svg", "img", "li") and not _has_words(child)]
    looks = [_look(icon) for icon in icons]
    if len(icons) == 1 and len(icons[0]) > 2:  # it is the row, and no star
        return _by_icons(icons)
    fewest = 2 if _has_words(parts[0]) else 1  # one star beside words only says what they are about
    if not fewest <= len(icons) <= 2 * _STARS or not all(names("star").search(look) or "svg" in look for look in looks):
        return None
    # Either the empty stars are marked, or the full ones are.
    is_marked = [bool(names("full_star").search(look)) for look in looks]
    stars = [
        Decimal("0.5")
        if names("half_star").search(look)
        else Decimal(marked or not (any(is_marked) or _is_empty(look)))
        for look, marked in zip(looks, is_marked, strict=True)
    ]
    is_told_apart = len(set(stars)) > 1 or len(set(looks)) == 1
    return sum(stars, Decimal()) if is_told_apart and stars == sorted(stars, reverse=True) else None


def _by_glyphs(parts: Sequence[Element]) -> Decimal | None:
    row = _GLYPHS.fullmatch(re.sub(r"[\s\ufe0f]", "", "".join(map(str, parts[0].itertext()))))
    is_plain = len({part.get("class") for part in parts[1:]}) <= 1 or bool(row and row[3])
    return len(row[1]) + Decimal("0.5") * len(row[2]) if row and row[0] and is_plain else None


def _look(icon: Element) -> str:
    """Themes stack a full star on an empty one, so the empty one's class counts only if it is alone."""
    layers = [" ".join([part.tag, *(part.get(name, "") for name in ("class", "src", "href"))]) for part in icon.iter()]
    stars = [layer for layer in layers if names("star").search(layer)]
    return (
        next((layer for layer in stars if not _is_empty(layer)), " ".join(layers))
        if len(stars) > 1
        else " ".join(layers)
    )


def _is_empty(look: str) -> bool:
    return bool(names("empty_star").search(look))


def _has_words(element: Element) -> bool:
    return any(character.isalnum() for text in element.itertext() for character in str(text))
