"""An amount of money as it looks on a page, and the words on either side. `values` reads what it is worth."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from webharvest.document.labels import Label, label_of
from webharvest.document.text import Node, holder, one_line

_LONGEST = 90  # characters of an amount with its wording
_MAX_PIECES = 16
_NUMBER = re.compile(r"(\d+(?:[ .,'’]\d{3})*)(?:[.,](\d\d?))?(?!\d)")
_COUNT = re.compile(
    r" ?(?:[%x×]|-?(?:day|tag|jour|día|giorni|dag|dn|payment|instal|interest|cuota|rate|[km]?[gl]\b))", re.I
)
_CODE_PREFIX = re.compile(r"[^\W\d_]-$")  # as in "TE-3091"
_LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W\d_]+\.?")
_LETTERED_SIGN = re.compile(r"\b(?:[A-Z]{1,2}\$|(?:R[psM]|kr|CHF|EUR|GBP|USD)\b\.?)")
_LONGEST_UNIT = 4  # letters, as in "руб."


class ShownAmount(NamedTuple):
    before: str
    size: float
    """Good for comparing two amounts that are written alike."""
    after: str

    @property
    def unit(self) -> str:
        signs = [character for character in self.before + self.after if unicodedata.category(character) == "Sc"]
        return next(iter(signs or _WORD.findall(self.after) or _WORD.findall(self.before)[-1:]), "")

    @property
    def is_signed(self) -> bool:
        """Such an amount changes a price, and is none."""
        return self.before.lstrip().startswith(("-", "−", "+"))

    @property
    def is_bare(self) -> bool:
        """Whether it has a currency and no other word."""
        return bool(self.unit) and len(_LETTER.findall(self.before + self.after)) <= _LONGEST_UNIT


@lru_cache(maxsize=64)  # each role asks about the same few nodes
def shown_amount(node: Node) -> ShownAmount | None:
    """The node's amount, if its text is short and holds just one. The 30 of "30 days" is none, nor is a code."""
    text = _short_text(node)
    numbers = [number for number in _NUMBER.finditer(text) if not _COUNT.match(text, number.end())]
    if len(numbers) != 1:
        return None
    [number] = numbers
    if not number[2] and _CODE_PREFIX.search(text, 0, number.start()):
        return None
    size = float(f"{''.join(filter(str.isdecimal, number[1]))}.{number[2] or 0}")
    return ShownAmount(text[: number.start()], size, text[number.end() :])


def words_before(node: Node, lead: str = "") -> Label | None:
    """What introduces an amount: the words in its own node, or else its label, unless that belongs to another."""
    amount = shown_amount(node)
    own = _NUMBER.split(lead)[-1] if shown_amount(lead) else lead or (amount.before if amount else "")
    own = _without_sign(own[-_LONGEST:])
    if _LETTER.search(own):
        return Label(own, own, node, own.endswith((":", "：")))
    label = None if shown_amount(lead) or not (amount or lead) else label_of(node, _LONGEST)
    if label is None or shown_amount(label.text) or "%" in label.text:
        return None
    return Label(_without_sign(label.text), label.node, label.before, label.marked)


def words_after(node: Node) -> str:
    """What follows an amount and its currency, in its own node or right after it."""
    amount, element = shown_amount(node), holder(node)
    if amount is None or element is None:
        return ""
    if after := amount.after.strip().removeprefix(amount.unit).strip(" *()"):
        return after
    for inner in islice((element, *element.iterancestors()), 2):
        following = inner.getnext()
        if after := one_line(inner.tail or "") or ("" if following is None else _short_text(following)):
            return "" if shown_amount(after) else after.strip(" *()")
        if following is not None:
            break
    return ""


def _without_sign(text: str) -> str:
    text = _LETTERED_SIGN.sub("", text)
    return "".join(character for character in text if unicodedata.category(character) != "Sc").strip()


def _short_text(node: Node) -> str:
    pieces = [node] if isinstance(node, str) else [str(piece) for piece in islice(node.itertext(), _MAX_PIECES + 1)]
    text = one_line("".join(pieces)) if len(pieces) <= _MAX_PIECES else ""
    return text if len(text) <= _LONGEST else ""
