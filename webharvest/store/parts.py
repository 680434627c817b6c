"""A text that runs over a record's numbered pages is stored whole, with a note of which stretch each page gave."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from webharvest.document.text import is_sentence
from webharvest.rows import Value
from webharvest.store.keys import comparable
from webharvest.store.schema import digest

_GAP = "\n\n"
_COMPARED = 2000
_ALIKE = 80  # per cent, from which a text is the first page's again, perhaps in an older wording


class TextPart(NamedTuple):
    part: int
    run: int
    head: str
    """A digest of each of the page's other fields. A thread's next page starts with another message, and differs."""
    length: int


Piece = tuple[TextPart, str]


def head_of(values: Iterable[Value]) -> str:
    return ",".join("" if value is None else digest(comparable(value))[:8] for value in values)


def pieces_of(text: str, stretches: Iterable[TextPart]) -> list[Piece]:
    pieces, start = [], 0
    for stretch in stretches:
        pieces.append((stretch, text[start : start + stretch.length]))
        start += stretch.length and stretch.length + len(_GAP)
    return pieces


def joined(pieces: Iterable[Piece]) -> str | None:
    return _GAP.join(text for _, text in pieces if text) or None


def with_piece(pieces: Sequence[Piece], new: Piece) -> list[Piece]:
    """In order, without the pages that do not go on from the first: those that repeat it or differ in more."""
    by_part = {piece[0].part: piece for piece in pieces}
    was_known = new[0].part in by_part
    by_part[new[0].part] = new
    (first, opening), *rest = (by_part[part] for part in sorted(by_part))
    kept = [(first, opening)]
    for stretch, text in rest:
        # Until both have been read in one run, an edit of the title or date may have reached only one of them.
        is_undecided = stretch.run != first.run and (was_known or stretch is not new[0])
        if (
            text[:_COMPARED] not in opening
            and fuzz.ratio(text[:_COMPARED], opening[:_COMPARED]) < _ALIKE
            and (_agrees(stretch.head, first.head) or is_undecided)
        ):
            own = _without_lead(text, opening)
            kept.append((stretch._replace(length=len(own)), own))
    return kept


def _without_lead(text: str, opening: str) -> str:
    """Each page may repeat the paragraph that opens the first."""
    lead = opening.partition(_GAP)[0]
    return text.removeprefix(lead + _GAP) if is_sentence(lead) else text


def _agrees(later: str, first: str) -> bool:
    """A later page need not repeat the date or the author."""
    return all(ours in ("", theirs) for ours, theirs in zip(later.split(","), first.split(","), strict=False))
