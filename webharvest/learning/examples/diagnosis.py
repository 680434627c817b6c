"""Telling a user why an example was not found on its page."""

from rapidfuzz import fuzz, process, utils
from rapidfuzz.distance import Prefix

from webharvest.document.obstacles import Obstacle, obstacle
from webharvest.document.text import text_of
from webharvest.errors import HarvestError
from webharvest.learning.annotation import Region, Taught
from webharvest.learning.examples.locate import locate
from webharvest.learning.examples.matching import amounts_of, matcher_for
from webharvest.learning.examples.passages import ELLIPSIS, Letters, find_passage

_MAX_SHOWN = 100
_JSON_MARKS = "\"',:{}[] "
_ADVICE = {
    Obstacle.BLOCKED: "The page looks blocked: the site sent a refusal or a CAPTCHA in its place."
    " Save the page from your own browser and learn from that, or ask the site for access.",
    Obstacle.SCRIPTED: "The page looks rendered by JavaScript: set `render = true` in the site file, or pass --render.",
}


class ExampleNotFound(HarvestError):
    """An example's value is not on its page."""

    def __init__(self, message: str, page: str, field: str) -> None:
        super().__init__(message)
        self.page = page
        self.field = field


def not_found(field: str, value: Taught, region: Region) -> ExampleNotFound:
    page = region.page
    nearest = _nearest(value, region)
    is_quoted = bool(ELLIPSIS.search(str(value)) and find_passage(str(value), Letters(region.elements)))
    is_said = str(value).strip() in (nearest, nearest.strip(_JSON_MARKS))
    is_whole = any(location.whole for location in locate(value, region))
    if is_quoted or is_whole or (nearest and (is_said or matcher_for(value, page).matches(nearest))):
        message = (
            f"The example's {field}, {quoted(str(value))}, is on {page.name}, but no rule can read it there."
            " Give all the text of its element, or take another record as the example."
        )
        return ExampleNotFound(message, page.name, field)
    if quoted(nearest) == quoted(str(value)):  # they part only beyond what is shown
        start = max(0, Prefix.similarity(nearest, str(value)) - _MAX_SHOWN // 2)
        value, nearest = f"…{str(value)[start:]}", f"…{nearest[start:]}"
    sentences = [
        f"The example's {field}, {quoted(str(value))}, is not on {page.name}.",
        f"The nearest text is {quoted(nearest)}." if nearest else "The page has no text.",
        _advice(obstacle(page)),
    ]
    return ExampleNotFound(" ".join(sentences), page.name, field)


def _nearest(value: Taught, region: Region) -> str:
    """For an amount, the closest amount; for a text, the likest stretch of text."""
    lines = [line for element in region.elements for line in text_of(element).splitlines() if line]
    pieces = [*lines, *(" ".join(piece.split()) for piece in region.contents.shown.pieces if piece.strip())]
    if wanted := matcher_for(value, region.page).amounts:
        gaps = {text: abs(amount - min(wanted)) for text in pieces for amount in sorted(amounts_of(text))}
        if gaps:
            return min(gaps, key=gaps.__getitem__)
    typed = str(value)[:_MAX_SHOWN]
    stretches = [_stretch(typed, text) for text in dict.fromkeys(pieces)]
    match = process.extractOne(typed, stretches, scorer=fuzz.ratio, processor=utils.default_process)
    return match[0] if match else ""


def _stretch(typed: str, text: str) -> str:
    if len(text) <= 2 * len(typed) or not (place := fuzz.partial_ratio_alignment(typed, text, processor=str.lower)):
        return text
    start, end = text.rfind(" ", 0, place.dest_start + 1) + 1, text.find(" ", place.dest_end - 1)
    return text[max(start, place.dest_start - 15) : min(end if end > 0 else len(text), place.dest_end + 15)]


def quoted(text: str) -> str:
    """`repr` keeps a page's control characters out of the terminal."""
    return repr(text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}…")


def _advice(kind: Obstacle | None) -> str:
    if kind is None:
        return "Copy the value as the page shows it now."
    return _ADVICE.get(kind, f"The page looks {kind.value}.")
