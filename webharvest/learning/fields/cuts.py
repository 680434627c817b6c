"""Candidate concepts: the lead, value and follow that cut a value out of its source.

No expression here repeats a group that can match one text in two ways, so none backtracks exponentially.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from webharvest.learning.annotation import Location
from webharvest.learning.markup.steps import Traits, cost_of
from webharvest.rules.expression import spans
from webharvest.rules.rule import ANYTHING, Concept

NUMBER = r"\d+(?:[.,'’]\d+|\s\d{2,3}(?!\d))*"

_HAS_NUMBER = r"(?:\D{0,8}[$€£¥])?\D{0,4}\d.*"
_NEXT_LABEL = r"\s+[^\W\d_]+[:：]"
_SPACE = r"\s*"

_CUT = ("cut",)
_WORD = ("word",)
_BY_SHAPE = ("by_shape",)
_LOOSE = ("loose",)
"""Nothing but punctuation says that this is the place."""

_MAX_FOR_A_LEAD = 3
_CONTEXT = 80
_MAX_LABEL = 40
_LONGEST_GAP = 5
SEPARATORS = ",;|/·•、，；\n"

_CJK = "\u2e80-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[{_CJK}]{{1,4}}|[^\W\d{_CJK}]+|\s+|.", re.DOTALL)
_SPECIAL = re.compile(r"[\\.^$*+?()\[\]{}|]")


@dataclass(frozen=True)
class Cut:
    lead: str = ""
    value: str = ANYTHING
    follow: str = ""
    traits: Traits = ()

    def concept(self, name: str) -> Concept:
        return Concept(name, lead=self.lead, value=self.value, follow=self.follow)


LINES = Cut(r"(?m:^)", r"[^\n]+", r"(?m:$)", (*_CUT, "lines"))


def cuts_for(location: Location, choosy: bool = False) -> list[Cut]:
    """The cheapest of the cuts that find the location's value in its own source."""
    value = location.value
    if location.whole:
        # The node that gives a price may say "sold out" on another page.
        return [Cut(), Cut(value=_HAS_NUMBER, traits=_CUT)] if choosy and re.match(_HAS_NUMBER, value) else [Cut()]
    before, after = location.lead, location.text[location.end :]
    cuts = _in_code(before, value, after) if location.source == "script" else _in_prose(before, value, after)
    found: list[Cut] = []
    for cut in sorted(set(cuts), key=lambda cut: (cost_of(cut.traits), cut.lead, cut.value, cut.follow)):
        # Any one lead may be this example's alone, so no lead takes all the places.
        if sum(other.lead == cut.lead for other in found) < _MAX_FOR_A_LEAD and _first(cut, location.text) == value:
            found.append(cut)
    return found


def list_cuts_for(location: Location, values: Sequence[object]) -> list[Cut]:
    """Cuts for values that share one text, as in `Tags: a, b and c`."""
    before, after = location.lead, location.text[location.end :]
    if len(before) > _MAX_LABEL or location.source == "script":
        return []
    opening = f"^{_pattern(before).removesuffix(_SPACE)}"
    if len(values) == 1:
        gaps = [] if location.is_name or after.strip() else [",", "\n"]
        gaps += [mark for mark in SEPARATORS if after.lstrip(" ").startswith(mark)]
    else:
        gaps = list(_gaps(after, values[1:]))
    if gaps == [" "]:
        return [Cut(rf"(?:{opening}|\s)\s*", r"\S+", r"(?!\S)", _CUT + _LOOSE)]
    if any(map(str.isalpha, "".join(gaps))):
        gaps.append(",")  # two names are joined by a word, and three by a comma too
    marks = (rf"\s{escape(gap)}\s" if gap.isalpha() or gap in "&+-–" else escape(gap) for gap in gaps if gap != " ")
    between = "|".join(dict.fromkeys(marks))
    return [Cut(rf"(?:{opening}|{between})\s*", follow=rf"(?={between}|$)", traits=_CUT)] if between else []


def _gaps(text: str, values: Sequence[object]) -> Iterator[str]:
    """What stands before each of the values, as far as they follow one another in the text."""
    for value in values:
        gap, found, text = text.partition(str(value))
        if not found or not gap or len(gap.strip()) > _LONGEST_GAP:
            yield from (mark for mark in SEPARATORS if gap.lstrip(" ").startswith(mark))
            return
        yield from gap.split() or ["\n" if "\n" in gap else " "]


def escape(text: str) -> str:
    """Less than `re.escape` does, for the sake of whoever reads the rule."""
    return _SPECIAL.sub(r"\\\g<0>", text).replace("\n", r"\n")


def _in_prose(before: str, value: str, after: str) -> Iterator[Cut]:
    shape = _shape(value)
    leads, follows = list(_leads(before)), list(_follows(after, shape == NUMBER))
    for (lead, of_lead), (follow, of_follow) in product(leads, follows):
        yield Cut(lead, ANYTHING, follow, _CUT + of_lead + of_follow)
    # In a line of labelled values, any of the others may be missing on another page.
    if re.match(_NEXT_LABEL, after) and (label := re.search(r"^$|[^\W\d_]+[:：]\s*$", before)):
        yield Cut(_pattern(label[0]), ANYTHING, f"(?:{_NEXT_LABEL}|$)", _CUT + _LOOSE * (not label[0]))
    if shape:
        is_number = shape == NUMBER  # which says exactly where it ends
        first = [(r"^[^\d-]*", _BY_SHAPE)] * is_number  # whatever words, such as "from", come before it
        # A count that opens a sentence may be spelled out on another page, and a later number is then no count.
        is_count = is_number and not before and value.isdigit() and len(after.split()) > 2
        for lead, traits in leads if is_count else [*leads, *first, (r"(?<![\d.,])", _LOOSE)]:
            yield Cut(lead, shape, r"(?!\d)", _CUT + traits + (_WORD if is_number else _LOOSE))
        for follow, traits in follows:
            yield Cut(r"(?<![\w.,])", shape, follow, _CUT + traits + _BY_SHAPE)


def _leads(before: str) -> Iterator[tuple[str, Traits]]:
    if not before.strip():
        yield "", ()
        return
    mark = before.rstrip(" ")[-1]
    # What stands before a comma or a bar is more often another value than a label. So is a figure before a dash.
    is_after_value = mark in SEPARATORS or re.search(r"\d.* [–—-] $", before[-_CONTEXT:])
    by_word, by_mark = (_LOOSE, _WORD) if is_after_value else ((), _LOOSE)
    if len(before) <= _MAX_LABEL:
        yield f"^{_pattern(before)}", by_word
        if len(before.split()) == 1:  # such as "from", which other pages may not say
            yield f"^(?:{_pattern(before)})?", by_word + _LOOSE
    for words, tail in enumerate(_tails(before, 2), 1):
        yield _edge(before.removesuffix(tail)[-1:], tail[0]) + _pattern(tail), by_word + _WORD * words
    if not mark.isalnum():
        count, stop = before.count(mark), escape(mark)
        part = f"[^{stop}]*{stop}"
        yield (rf"^{part}\s*" if count == 1 else rf"^(?:{part}){{{count}}}\s*"), by_mark + _LOOSE * min(count - 1, 3)
        yield rf"^.*{stop}\s*", by_mark + _WORD


def _follows(after: str, is_unit: bool) -> Iterator[tuple[str, Traits]]:
    if not after.strip():
        yield "", ()
        return
    tokens = _TOKEN.findall(after[:_CONTEXT])
    ends = [index + 1 for index, token in enumerate(tokens) if token != " "]
    for count, end in enumerate(ends[:3]):
        head = "".join(tokens[:end])
        # `-` may be inside a value where ` - ` is not.
        follow = {" ": r"\s", "\n": r"\n"}.get(head[0], "") + _pattern(head.lstrip())
        if is_unit and count == 0 and re.fullmatch(r" ?[a-z]{3,}", head):  # one review, and two reviews
            follow = f"{follow.removesuffix('s')}s?"
        follow += _edge(after[len(head) : len(head) + 1], head[-1])
        # A word that follows only this example says that the text is about something else.
        yield f"(?:{follow}|$)", _WORD * (count + 1) + 3 * _LOOSE * head.lstrip()[:1].isalpha()
        if any(map(str.isalpha, head)):
            yield follow, _WORD * (count + 1)
    if len(after.strip()) == 1:
        yield rf"\s*{escape(after.strip())}?$", ()


def _in_code(before: str, value: str, after: str) -> Iterator[Cut]:
    quote = before[-1:]
    if quote in ("'", '"') and after.startswith(quote):
        shape, follow = rf"(?:[^{quote}\\]|\\.)*", quote
    elif shape := _shape(value).replace(NUMBER, r"\d+(?:[.,]\d+)*"):
        follow = r"(?!\d)"
    else:
        shape, follow = ANYTHING, escape(after[:1])
    for words, tail in enumerate(_tails(before, 4), 1):
        yield Cut(_pattern(tail), shape, follow, _CUT + _WORD * words + _LOOSE * (shape == ANYTHING))


def _tails(text: str, count: int) -> Iterator[str]:
    """The text's end, from its last word on, then from its last but one, and so on."""
    tokens = _TOKEN.findall(text[-_CONTEXT:])
    starts = [index for index, token in enumerate(tokens) if token[0].isalpha() or token[0] == "_"]
    for start in starts[::-1][:count]:
        opening_quote = start > 0 and tokens[start - 1] in "\"'"
        yield "".join(tokens[start - opening_quote :])


def _edge(outside: str, inside: str) -> str:
    """The `on` that leads to a date is not the end of `Simon`."""
    return r"\b" if re.match(rf"[^\W\d{_CJK}]", inside) and not re.match(r"\w", outside) else ""


def _pattern(context: str) -> str:
    """The words as they are, but any spacing and any number."""
    return "".join(
        _SPACE if token.isspace() else r"[\d.,]+" if token[0].isdigit() else escape(token)
        for token in _TOKEN.findall(context)
    )


def _shape(value: str) -> str:
    """An expression for values that look like this one; empty for words, which have no shape."""
    if re.fullmatch(NUMBER, value):
        return NUMBER
    if not re.search(r"\d", value) or len(value) > _MAX_LABEL:
        return ""
    if re.fullmatch(r"[A-Za-z0-9]+", value):
        return "[A-Za-z0-9]+"
    return "".join(
        r"\d+(?:[.,]\d+)*" if token[0].isdigit() else r"\p{L}+" if token[0].isalpha() else _pattern(token)
        for token in re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+|\s+|.", value)
    )


def _first(cut: Cut, text: str) -> str | None:
    try:
        return next((text[start:end].strip() for start, end in spans(cut.concept(""), text)), None)
    except TimeoutError:
        return None
