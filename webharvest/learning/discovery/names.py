"""Names for columns and tables, from the page's own words, in a form that every database takes unquoted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import chain, count

from webharvest.document.labels import label_of
from webharvest.document.page import Element
from webharvest.document.text import HEADINGS
from webharvest.learning.discovery.cells import PROSE, Cell, Form, is_money
from webharvest.learning.discovery.slots import Slot
from webharvest.learning.markup.naming import split_words
from webharvest.learning.markup.steps import steps
from webharvest.values.dates import find_date

_MAX_BYTES = 50  # of 63, which leaves room for a number and `_currency`
_MAX_WORDS = 5
_HOOK = re.compile(r"(?:has-class\(|@id=|@data-[\w-]+=)'([^']+)'")
_SHAPE_WORDS = frozenset(
    "area base block body bottom box btn button caption card cell col column container content contents data detail"
    " details div el element entry field group holder icon info infos inner item items js label line link links list"
    " listing main meta module normal outer panel post primary product result results row search secondary section"
    " single small span standard style tab tabs top truncate txt ui unstyled val value view widget woocommerce wp wrap"
    " wrappable wrapper".split()
)
_FIELD_WORDS = frozenset(
    "abstract address age area artist author availability badge bedrooms brand byline capacity category categories"
    " channel city code color colour comments company condition count country cuisine date department description"
    " director discount distance domain duration email employer excerpt fax genre height isbn journal keywords"
    " language length likes locality location manufacturer mileage model msrp phone points position publisher quantity"
    " rank rating region reviews role salary score seller shipping size sku snippet source stars status stock subtitle"
    " summary tag tags team tel time topic type user username vendor venue version views votes website weight width"
    " year".split()
)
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
    "by": "author",
    "from": "source",
    "in": "category",
    "condition": "item_condition",
    "rank": "ranking",
    "date_created": "date",
    "tel": "phone",
    "user": "username",
    "date_published": "date",
    "published_time": "date",
    "date_modified": "updated",
    "modified_time": "updated",
    "rating_value": "rating",
    "article_section": "category",
    "article_body": "body",
    "keywords": "tags",
    "tag": "tags",
    "tagged": "tags",
    "posted_by": "author",
    "posted_in": "category",
}


def identifier(words: str) -> str:
    """`ISBN-13:` gives `isbn_13`, and `作者：` gives `作者`. Empty if there is no letter."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", words)).lower()
    kept = (char if unicodedata.category(char)[0] in "LMN" and char <= "\uffff" else " " for char in text)
    name = "_".join(list(dict.fromkeys("".join(kept).split()))[:_MAX_WORDS])
    if not any(map(str.isalpha, name)):
        return ""
    name = _SYNONYMS.get(name, name)
    name = name if name[0].isalpha() else f"n{name}"
    name = name.encode()[:_MAX_BYTES].decode(errors="ignore").rstrip("_")
    # A money column keeps its currency in NAME_currency.
    return f"{name}_value" if name in _RESERVED or name.endswith("_currency") else name


def unused(name: str, taken: Collection[str]) -> str:
    """MySQL does not tell `resume` from `résumé`."""
    used = set(map(_unaccented, taken))
    return next(free for free in chain([name], (f"{name}_{n}" for n in count(2))) if _unaccented(free) not in used)


def _unaccented(name: str) -> str:
    return unicodedata.normalize("NFKD", name).translate(dict.fromkeys(range(0x300, 0x370)))


def plural(name: str) -> str:
    if not name or not name.isascii() or name.endswith("s"):
        return name
    if re.search(r"[^aeiou]y$", name):
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("x", "ch", "sh")) else f"{name}s"


def given_name(slot: Slot) -> str:
    """What the page calls the slot: by microdata, a label, a column's header or a class. Empty if it does not say."""
    sources = (_property, lambda _: slot.label, _header, _field_class, _link_folder, _list_heading)
    return next(filter(None, (_voted(source, slot) for source in sources)), "")


def _voted(source: Callable[[Cell], str], slot: Slot) -> str:
    wording, votes = Counter(map(source, slot.sample)).most_common(1)[0]
    return identifier(wording) if 2 * votes > len(slot.sample) else ""


def plain_name(slot: Slot) -> str:
    """For a slot that the page does not name: what its values look like, or the words that go with their numbers."""
    texts = [cell.text for cell in slot.sample]
    is_heading = slot.sample[0].element.tag in HEADINGS
    shapes = (
        (_voted(_any_class, slot) or "tags", slot.key.form is Form.ITEMS),
        ("amount", all(map(is_money, texts))),
        ("date", all(len(text) < 40 and find_date(text, "") for text in texts)),
        ("url", all(re.match(r"https?://|www\.", text) for text in texts)),
        ("year", all(re.fullmatch(r"\W*(?:19|20)\d\d\W*", text) for text in texts)),
        ("author", all(re.match(r"(?i:by) \D", text) for text in texts)),
        (_unit(texts), not is_heading),
        ("description", slot.size >= PROSE),
        (_voted(_any_class, slot), True),
        ("number", not any(map(str.isalpha, "".join(texts)))),
        ("subtitle", is_heading),
    )
    return next((name for name, fits in shapes if name and fits), "text")


def _unit(texts: Sequence[str]) -> str:
    """The words that most of the texts have beside a number: `reviews`, or `ago` of `2 hours ago` and `1 day ago`."""
    figures = [text for text in texts if len(text) < PROSE and any(map(str.isdigit, text))]
    counts = Counter(word for text in figures for word in dict.fromkeys(re.findall(r"[^\W\d_]+", text)))
    return identifier(" ".join([word for word, count in counts.items() if 2 * count > len(texts)][:3]))


def class_names(element: Element) -> list[str]:
    """The last telling words of each class or id: `born_date` of `author-born-date`, and none of `col-4 wrapper`."""
    hooks = (_HOOK.search(step.xpath) for step in steps(element) if step.is_named) if element.attrib else ()
    words = (split_words(hook[1].rpartition("__")[2].partition("--")[0]) for hook in hooks if hook)
    telling = ([word for word in some if word not in _SHAPE_WORDS and len(word) > 2] for some in words)
    return ["_".join(some[-2:]) for some in telling if some]


def _property(cell: Cell) -> str:
    names = [name for element in cell.wrappers for name in element.get("itemprop", "").split()[:1]]
    return next((name for name in names if name not in ("name", "url", "item")), "")


def _header(cell: Cell) -> str:
    """The heading of the column of a table in which the record is a row."""
    row = cell.survey.outline.region.element
    box = next((box for box in (cell.element, *cell.element.iterancestors("td", "th")) if box.getparent() is row), None)
    table = next(row.iterancestors("table"), None)
    top = None if table is None else table.find(".//tr")
    if box is None or top is None or top is row or len(top) != len(row):
        return ""
    is_header = top.find("th") is not None or next(top.iterancestors("thead"), None) is not None
    return "".join(map(str, top[row.index(box)].itertext())) if is_header else ""


def _classes_around(cell: Cell) -> list[str]:
    around = [*cell.wrappers, cell.element, cell.anchor]
    return [name for element in dict.fromkeys(around) for name in class_names(element)]


def _field_class(cell: Cell) -> str:
    """A class that has a word which sites use for their data. Most others name a look."""
    named = (name for name in _classes_around(cell) if not _FIELD_WORDS.isdisjoint(name.split("_")))
    first, _, last = next(named, "").rpartition("_")
    return last if last in _FIELD_WORDS and last not in ("count", "code", "type", "time") else f"{first}_{last}"


def _any_class(cell: Cell) -> str:
    return next((name for name in _classes_around(cell) if len(name) > 4), "")


def _link_folder(cell: Cell) -> str:
    """A link to /author/ann names an author."""
    link = next((element for element in (cell.element, *cell.wrappers) if element.tag == "a"), None)
    folders = [] if link is None else re.findall(r"(?<=/)[a-z]+(?=/.)", link.get("href", ""))
    return next((folder for folder in folders if folder in _FIELD_WORDS and folder != "comments"), "")


def _list_heading(cell: Cell) -> str:
    """The lines of a short list share the heading above it."""
    line = cell.wrappers[-1]
    first = line.getparent()[0] if line.tag == "li" else None  # type: ignore[index]
    label = None if first is None or line.find(".//a") is not None else label_of(first)
    is_heading = label is not None and label.element is not None and not cell.survey.is_data(label.text)
    return label.text if label and is_heading else ""
