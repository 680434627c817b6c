"""Names for columns and tables, from the page's own words, in a form that every database takes unquoted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from webharvest.document.labels import column_header, label_of
from webharvest.document.page import Element
from webharvest.document.text import HEADINGS
from webharvest.document.vocabulary import names, words
from webharvest.learning.annotators.cells import CONTROLS, Cell, Mention, is_money
from webharvest.learning.annotators.outline import PROSE, length
from webharvest.learning.markup.naming import split_words
from webharvest.learning.markup.steps import classes_of, is_generated, is_styling
from webharvest.values.dates import find_date

_T = TypeVar("_T")

_MAX_BYTES = 50  # of 63, which leaves room for `_currency`
_MAX_WORDS = 5
_HASH = re.compile(r"\d[A-Za-z]|[A-Z][a-z]?[A-Z]|[a-z][A-Z][a-z]?(?![a-z])")
_LABELLED = ("author", "date", "updated", "tags", "category", "stock", "sku", "brand", "rating", "ingredients", "price")
_FORMS = {
    "price": re.compile(r".*\d.*", re.DOTALL),
    "sku": re.compile(r".*\d.*|[A-Z]{3,}|\w+(?:[-_./]\w+)+"),
    "rating": re.compile(r"\D{0,9}\d\d?(?:[.,]\d+)?(?: ?/ ?\d+|\W*)"),
}
_RESERVED = frozenset(
    "add all and any as asc between both by call case cast change check column condition create cross database"
    " default delete desc distinct do drop else end exists for foreign from full function grant group groups having if"
    " in index inner insert interval into is join key keys left like limit lines load lock long match natural not null"
    " of offset on only option or order out outer primary range rank read references release replace return right row"
    " rows schema select set show system table then to trigger union unique update usage use user using values when"
    " where window with write".split()
)
_SYNONYMS = {
    "desc": "description",
    "about": "category",
    "from": "source",
    "in": "category",
    "condition": "item_condition",
    "rank": "ranking",
    "tel": "phone",
    "user": "username",
    "where": "location",
    "date_created": "date",
    "date_modified": "updated",
    "rating_value": "rating",
    "article_section": "category",
    "article_body": "body",
}


@lru_cache(maxsize=4096)
def field_called(label: str) -> str:
    """The usual field that a label names, in any language: `Artikelnummer:` is `sku`. Empty if it is another."""
    said = label.strip(" :：.#")
    found = (field for field in _LABELLED if words(field).fullmatch(said))
    return next(found, "author" * bool(words("by").fullmatch(said)))


def may_be(field: str, text: str) -> bool:
    """Whether a text has the form of one of the usual fields. Most of them have none."""
    return field not in _FORMS or bool(_FORMS[field].fullmatch(text))


def identifier(wording: str) -> str:
    """`ISBN-13:` gives `isbn_13`, and `来源：` gives `来源`. Empty if there is no letter."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", wording)).lower()
    kept = (char if unicodedata.category(char)[0] in "LMN" and char <= "\uffff" else " " for char in text)
    name = "_".join(list(dict.fromkeys("".join(kept).split()))[:_MAX_WORDS])
    if not any(map(str.isalpha, name)):
        return ""
    name = _SYNONYMS.get(name) or field_called(name.replace("_", " ")) or name
    name = name if name[0].isalpha() else f"n{name}"
    name = name.encode()[:_MAX_BYTES].decode(errors="ignore").rstrip("_")
    # A money column keeps its currency in NAME_currency.
    return f"{name}_value" if name in _RESERVED or name.endswith("_currency") else name


def is_free(name: str, taken: Collection[str]) -> bool:
    """MySQL does not tell `resume` from `résumé`."""
    return _unaccented(name) not in map(_unaccented, taken)


def _unaccented(name: str) -> str:
    return unicodedata.normalize("NFKD", name).translate(dict.fromkeys(range(0x300, 0x370)))


def plural(name: str) -> str:
    if not name or not name.isascii() or name.endswith("s"):
        return name
    if re.search(r"[^aeiou]y$", name):
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("x", "ch", "sh")) else f"{name}s"


def given_names(values: Sequence[Mention]) -> Iterator[str]:
    """What the page calls a column's values: by a header, a label, microdata, a class or a link's folder."""
    yield from _voted(lambda value: header(value.cell) if value.cell else "", values)
    yield from _voted(lambda value: value.label, values)
    for source in (_property, _counted, _datum_class, _link_folder, _list_heading):
        yield from _voted(source, [value.cell for value in values if value.cell])


def plain_names(values: Sequence[Mention]) -> Iterator[str]:
    """For values that the page does not name: what they look like, and the words and classes near them."""
    texts, cells = [value.text for value in values], [value.cell for value in values if value.cell]
    is_heading = cells[0].anchor.tag in HEADINGS
    is_prose = sum(map(length, texts)) >= 0.6 * PROSE * len(texts)
    shapes = (
        ("heading", cells[0].anchor.tag == "h1"),
        ("amount", all(map(is_money, texts))),
        ("date", all(len(text) < 40 and find_date(text, "") for text in texts)),
        ("time", all(re.fullmatch(r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]\.?m\.?)?", text.lower()) for text in texts)),
        ("url", all(re.match(r"https?://|www\.|\S+\.[a-z]{2,3}(?:$|[/ ])", text) for text in texts)),
        ("year", all(re.fullmatch(r"\W*(?:19|20)\d\d\W*", text) for text in texts)),
        ("phone", all(re.fullmatch(r"(?![\d.]*$)\+?[\d ()/.-]{7,}\d{4}", text) for text in texts)),
        ("author", all(words("by").match(text) for text in texts)),
        (_unit(texts), not is_heading or all(text[:1].isdigit() for text in texts)),
        ("description", is_prose and not values[0].many),
    )
    yield from (name for name, fits in shapes if name and fits)
    for depth in range(3):
        yield from _voted(lambda cell, depth=depth: "".join(_classes_around(cell)[depth : depth + 1]), cells)  # type: ignore[misc]
    yield from _voted(_caption, cells)
    if values[0].many:
        items = [location.value for value in values for location in value.locations]
        yield "tags" if 2 * sum(" " in item for item in items) < len(items) else "items"
    elif not any(map(str.isalpha, "".join(texts))):
        yield "number"
    else:
        yield from ["subtitle"] * is_heading + ["summary"] * is_prose + ["text"]


def _voted(source: Callable[[_T], str], among: Sequence[_T]) -> Iterator[str]:
    for wording, votes in Counter(map(source, among)).most_common(1):
        if 2 * votes > len(among) and (name := identifier(wording)):
            yield name


def _unit(texts: Sequence[str]) -> str:
    """The words that most of the texts have beside a number: `reviews`, or `ago` of `2 hours ago` and `1 day ago`."""
    figures = [text for text in texts if len(text) < PROSE and any(map(str.isdigit, text))]
    counts = Counter(word for text in figures for word in dict.fromkeys(re.findall(r"[^\W\d_]+", text)))
    usual = [word for word, count in counts.items() if 2 * count > len(texts)]
    return identifier(" ".join(usual[:3])) if counts.total() <= (len(usual) + 1) * len(texts) else ""


def class_names(element: Element) -> list[str]:
    """The last telling words of each class or id: `born_date` of `author-born-date`, and none of `col-4 wrapper`."""
    hooks = (*classes_of(element), element.get("id", ""), element.get("data-testid", ""))
    chosen = (hook for hook in hooks if hook and not (is_generated(hook) or is_styling(hook) or _HASH.search(hook)))
    parts = (split_words(hook.rpartition("__")[2].partition("--")[0]) for hook in chosen)
    telling = ([word for word in some if len(word) > 2 and not names("layout").fullmatch(word)] for some in parts)
    return ["_".join(some[-2:]) for some in telling if some]


def header(cell: Cell) -> str:
    """The heading of the cell's column, where its record is a row of a table."""
    row = cell.outline.region.element
    box = next((box for box in (cell.anchor, *cell.anchor.iterancestors()) if box.getparent() is row), None)
    return column_header(box) if box is not None and (row.find("td") is not None or row.get("role") == "row") else ""


def _property(cell: Cell) -> str:
    found = [name for element in cell.wrappers for name in element.get("itemprop", "").split()[:1]]
    return next((name for name in found if name not in ("name", "url", "item")), "")


def _counted(cell: Cell) -> str:
    """A figure may have its label under it, in a box that has nothing else."""
    pieces = cell.outline.pieces_in(box) if (box := cell.wrappers[-1].getparent()) is not None else []
    is_figure = len(pieces) == 2 and pieces[0].text == cell.text and re.fullmatch(r"[\d.,]+[kKM]?", cell.text)
    return pieces[1].text if is_figure and not any(map(str.isdigit, pieces[1].text)) else ""


def _classes_around(cell: Cell) -> list[str]:
    around = dict.fromkeys([*cell.wrappers, cell.anchor, *cell.around])
    return [name for element in around for name in class_names(element) if len(name) > 3]


def _datum_class(cell: Cell) -> str:
    """A class that has a word which sites use for their data. Most others name a look."""
    own = (name for element in (*cell.wrappers, cell.anchor) for name in class_names(element))
    name = next((name for name in own if any(map(names("datum").fullmatch, name.split("_")))), "")
    last = name.rpartition("_")[2]
    return last if names("datum").fullmatch(last) and last not in ("count", "code", "type", "time") else name


def _link_folder(cell: Cell) -> str:
    """A link to /author/ann names an author."""
    address = next((element.get("href", "") for element in cell.wrappers if element.tag == "a"), "")
    folders = re.findall(r"(?<=/)[a-z]+(?=/.)", address)
    return next((folder for folder in folders if names("datum").fullmatch(folder) and folder != "comments"), "")


def _list_heading(cell: Cell) -> str:
    """The lines of a short list share the heading above it."""
    line = cell.wrappers[-1]
    first = line.getparent()[0] if line.tag == "li" else None  # type: ignore[index]
    label = None if first is None or line.find(".//a") is not None else label_of(first)
    is_heading = label is not None and label.element is not None and not cell.outline.is_data(label.text)
    return label.text if label and is_heading else ""


def _caption(cell: Cell) -> str:
    """The template's last words before it, if they are few."""
    before = cell.outline.pieces[cell.start - 1]
    is_caption = cell.start > 0 and before.holder.tag not in CONTROLS and not cell.outline.is_data(before.text)
    return before.text if is_caption and len(before.text.split()) <= 3 else ""
