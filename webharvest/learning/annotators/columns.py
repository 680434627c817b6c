"""The columns of one layout: those with a known part to play first, then the other slots by what they are worth."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, median
from typing import TypeAlias

from webharvest.document.roles import is_masked
from webharvest.learning.annotators import facets
from webharvest.learning.annotators.bylines import author_of, date_of, group_date
from webharvest.learning.annotators.cells import Cell, Form, Mention, is_money
from webharvest.learning.annotators.facets import Annotator, declared, labelled, named, topics
from webharvest.learning.annotators.names import header, identifier, is_free, may_be, plain_names
from webharvest.learning.annotators.outline import MOST, PROSE, length
from webharvest.learning.annotators.prices import amount_of, old_price_of, own_prices, price_of
from webharvest.learning.annotators.prose import body_of, summary_of
from webharvest.learning.annotators.record import Record, fingerprint
from webharvest.learning.annotators.titles import full_title, labelled_title, title_of
from webharvest.learning.annotators.varying import ENOUGH_PAGES, Slot, slots_of
from webharvest.learning.markup.selection import place_of
from webharvest.learning.markup.structured import ARTICLE

Values: TypeAlias = Mapping[Record, Mention]

MAX_COLUMNS = 24
"""But for those that a table's header or a label names."""
FIRST = ("title", "price", "old_price", "date", "author", "sku", "brand", "category", "tags", "stock", "rating")
LAST = ("full_title", "ingredients", "description", "body", "image", "link")

_MAX_LABELLED = 200
_NEAR = 4  # values from the title
_FEW = 10  # records, which may well be of one category
_DOUBTFUL = 0.4  # a probability
_LEAST_WORTH = 0.25
_EASILY_READ = 12  # columns
ESSENTIALS = ("title", "price", "old_price", "date")
_WHOLES = ("price", "author", "tags", "category")
"""A page may show their parts again: the cents, an initial, one of the items."""
_DATES = ("date", "updated")
_RESERVED = frozenset({"title", "name", "body", "link", "image"})

# A field's annotators, the most trusted first.
_OF_PRODUCTS: dict[str, list[Annotator]] = {
    "sku": [labelled("sku"), facets.code, declared("sku"), named("sku")],
    "brand": [labelled("brand"), declared("brand"), named("brand")],
    "stock": [named("stock"), labelled("stock"), facets.stock_phrase, declared("availability")],
}
_OF_ALL: dict[str, list[Annotator]] = {
    "tags": [facets.linked_tags, topics("tags", aside=True), facets.plain_tags, facets.keywords],
    "category": [
        topics("category"),
        labelled("category"),
        declared("category"),
        declared("articleSection"),
        facets.breadcrumb,
        topics("category", aside=True),
    ],
    "rating": [declared("ratingValue"), facets.drawn_rating, facets.written_rating],
    "ingredients": [declared("recipeIngredient"), facets.listed_ingredients],
}


class Columns:
    """What is taken is kept in each record's `fields`. No text is taken twice."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        self.names: list[str] = []
        self.is_list = not records[0].region.is_page
        self.has_header = self.is_list and any(map(header, records[0].cells))
        if not self.has_header:
            self._take_essentials()

    def __getitem__(self, name: str) -> Values:
        return {record: record.fields[name] for record in self.records if name in record.fields}

    def __contains__(self, name: str) -> bool:
        return name in self.names

    @property
    def kind(self) -> str:
        """The type that most of the pages declare for their subject."""
        kinds = [record.declared.kind for record in self.records]
        return next((kind for kind in kinds if 2 * kinds.count(kind) > len(kinds)), "")

    def varies(self, values: Values) -> bool:
        return len({value.text for value in values.values()}) >= min(2, len(self.records))

    def _take_essentials(self) -> None:
        """Enough to tell what the layout shows."""
        self._take("title", [title_of], 0.5)
        if not self.is_list and len(self.records) > 1 and _only_number(self["title"]):
            stated = {record: title for record in self.records if (title := labelled_title(record))}
            if len(stated) >= MOST * len(self.records) and not _only_number(stated):
                self._drop("title")
                self._add("title", stated)
        if self._take("price", [price_of], 0.5 if self.is_list or len(self.records) < 3 else 0.4):
            self._take("old_price", [old_price_of], 0)
        # A product has many dates, and none of them is its own.
        if "price" not in self or ARTICLE.search(self.kind):
            self._take_byline("date", date_of, 0.5)
            self._take_byline("author", author_of, 0.25)
        if self.is_list and "date" not in self:
            self._take("date", [group_date], MOST, varying=True)
        if not self.is_list:
            # A description is known by where it stands from the price, so a product without one is a poor guide.
            is_priced = 2 * len(self["price"]) > len(self.records)
            self._take("body", [lambda each: None if is_priced and "price" not in each.fields else body_of(each)], 0.3)

    def _take_byline(self, name: str, annotator: Callable[[Record, str], Mention | None], coverage: float) -> None:
        """A doubtful value on every other page is a review's. One that all pages have may be today's date."""

        def found(but: str) -> Values:
            values = {record: value for record in self.records if (value := annotator(record, but))}
            return _only_own(_in_one_place(_with_doubtful(values, self.records)))

        values = found("")
        if sum(record.sureness for record in values) <= coverage * len(self.records):
            return
        usual, *others = {fingerprint(value.text) for value in values.values()}
        rivals = {record: record.rivals for record in values}
        again = found(usual) if len(values) > 3 and not others else {}
        # The site's owner may be one of its writers, and is then named where the others are.
        looks = {value.look for value in again.values()}
        again = {**{record: each for record, some in rivals.items() for each in some if each.look in looks}, **again}
        if len(again) >= MOST * len(self.records) and len({fingerprint(value.text) for value in again.values()}) > 1:
            values = again
        elif name == "date" and len(values) > 1 and not others and not any(each.is_own for each in values.values()):
            return
        if self._is_free(values):
            self._add(name, values)

    def complete(self, wanted: Collection[str] = ()) -> None:
        """Takes the other columns, and puts all in the order in which a reader wants them."""
        if not self.has_header:
            for name, annotators in (_OF_PRODUCTS if "price" in self else {}).items():
                self._take(name, annotators, 0 if name == "stock" else 0.1)  # a shop may only say what is sold out
            for name, annotators in _OF_ALL.items():
                self._take(
                    name, annotators, 0.1, varying=name != "category" or self.is_list or len(self.records) > _FEW
                )
            self._take("full_title", [full_title], 0.5)
            if self.is_list:
                self._take_summary()
        slots = slots_of(self.records)
        if self.is_story:
            slots = [slot for slot in slots if slot.is_beside_body]
        slots.sort(key=lambda slot: -slot.worth / (1 + slot.looseness / 3))
        for slot in (slot for slot in slots if slot.is_labelled):
            self._make_room(slot)
            self._take_slot(slot, is_wanted=any(name in wanted for name in slot.names))
        self._drop_box_of_facts()
        self._take_declared()
        for slot in (slot for slot in slots if not slot.is_labelled):
            self._take_slot(slot)
        self._take("image", [declared("image"), facets.picture], 0.6, varying=True)
        if self.is_list:
            self._take("link", [facets.link], 0.6, varying=True)
        self.names.sort(key=self._place)

    @property
    def is_story(self) -> bool:
        """A ticket or a job is dated too, and has facts all over its page. A few pages do not show which they are."""
        bodies = [body.cell for body in self["body"].values() if body.cell]
        if not bodies or "date" not in self or "price" in self or (self.kind and not ARTICLE.search(self.kind)):
            return False
        is_declared = bool(self.kind) or all(record.declared.is_article for record in self.records)
        return (is_declared or len(self.records) < ENOUGH_PAGES) and median(body.size for body in bodies) > 10 * PROSE

    def _take(self, name: str, annotators: Sequence[Annotator], coverage: float, varying: bool = False) -> bool:
        """From the first annotator that finds it in over that share of the records, unless another does far more."""
        found: list[dict[Record, Mention]] = []
        for annotator in annotators:
            values = {record: value for record in self.records if (value := annotator(record))}
            values = own_prices(_with_doubtful(values, self.records)) if name == "price" else values
            values = _only_own(_in_one_place(values) if name in ("title", "body") else values)
            # One tag or one rating says something of the few records that have it. One crumb is the template's.
            is_fixed = varying and not self.varies(values) and (name == "category" or values.keys() >= self._whole)
            is_apart = name in ("body", "full_title") or (self._is_free(values) and not self._are_tags(values))
            if len(values) > coverage * len(self.records) and is_apart and not is_fixed:
                found.append(values)
                if len(values) >= MOST * len(self.records):
                    break
        for values in (values for values in found if 2 * len(values) > max(map(len, found))):
            self._add(name, values)
            return True
        return False

    def _are_tags(self, values: Values) -> bool:
        """A site may declare as tags what it files under categories."""
        pairs = [(value, record.fields["tags"]) for record, value in values.items() if "tags" in record.fields]
        items = [[{each.value for each in mention.locations} for mention in pair] for pair in pairs]
        return any(ours.many for ours, _ in pairs) and sum(a == b for a, b in items) >= MOST * len(values)

    @property
    def _whole(self) -> set[Record]:
        """Those that have the price or the date, if records do. A shop's other pages may share their template."""
        marks = {"price", "date"}.intersection(self.names)
        return {record for record in self.records if record.fields.keys() >= marks}

    def _take_summary(self) -> None:
        """In a list of short values, none is a description."""
        found = _in_one_place({record: value for record in self.records if (value := summary_of(record))})
        found = {record: value for record, value in found.items() if not _is_the_date(record, value)}
        texts = {value.text for value in found.values()}
        if len(texts) > max(1, 0.2 * len(self.records)) and fmean(map(length, texts)) > PROSE / 4:
            self._add("description", found)

    def _make_room(self, slot: Slot) -> None:
        """A label that most titles have inside them ends the title, as in `A quote. Author: Ann`."""
        for record, value in slot.values.items() if slot.coverage >= MOST and len(self.records) > 1 else ():
            title = record.fields.get("title")
            if title and title.cell and value.name and title.overlaps(value) and not title.cell.own_label:
                record.fields["title"] = title.cell.parts({value.name})[0]

    def _take_slot(self, slot: Slot, is_wanted: bool = False) -> None:
        # Each column makes a table harder to read, so a late one needs a label or more worth.
        crowding = 1 if slot.is_labelled else max(1, len(self.names) / _EASILY_READ)
        room = _MAX_LABELLED if self.has_header and slot.is_labelled else MAX_COLUMNS
        is_worthy = slot.varies and slot.worth >= _LEAST_WORTH * crowding and len(self.names) < room
        # A line that nearly all pages label alike is the template's, also where it stands in the body.
        is_usual = "date" not in self or (len(self.records) > 1 and slot.coverage >= MOST)
        is_specification = slot.is_labelled and slot.size < PROSE and is_usual
        if not (is_worthy or is_wanted) or not self._is_free(slot.values, in_body=is_specification):
            return
        own = {record: value for record, value in slot.values.items() if not _is_in_column(record, value)}
        if not is_wanted and not self.varies(own):  # it varied only where it slid onto a neighbour
            return
        twins = self._twins(slot.values)
        if twins and (not slot.is_labelled or not {*ESSENTIALS, *_DATES, *slot.names[:1]}.isdisjoint(twins)):
            return  # an author who is the publisher too is two facts, so what the page labels otherwise is kept
        taken = {*self.names, *(() if self.has_header else _RESERVED)}
        # A class may name the box of a count of reviews, and a label may stand before a price that a script fills in.
        doubted = ("price",) if slot.is_labelled else ("rating", "sku")
        judge = any if slot.is_labelled else all
        taken |= {name for name in doubted if not judge(may_be(name, text) for text in slot.texts)}
        best, *rest = *slot.names, *plain_names(slot.sample)
        choices = best, *(name for name in rest if name != "text")  # under which it would only repeat the other
        if name := next((name for name in choices if is_free(name, taken)), ""):
            self._add(name, slot.values)

    def _take_declared(self) -> None:
        """The subject's other properties, unless the page shows them."""
        for key in sorted({key for record in self.records if record.declared.kind for key in record.declared.subject}):
            name = identifier(key.removeprefix("recipe"))
            values = {record: found[0] for record in self.records if (found := record.declared.subject.get(key))}
            is_column = 2 * len(values) > len(self.records) and self.varies(values) and len(self.names) < MAX_COLUMNS
            is_new = name and is_free(name, {*self.names, *_RESERVED, *ESSENTIALS, "author", "tags", "ingredient"})
            if is_column and is_new and not self._twins(values):
                self._add(name, values)

    def _add(self, name: str, values: Values) -> None:
        values = {record: value for record, value in values.items() if not is_masked(value.text)}
        self.names += [name] * bool(values)
        many = name in ("tags", "ingredients") or any(len(value.locations) > 1 for value in values.values())
        for record, value in values.items():
            record.fields[name] = replace(value, many=many)

    def _drop(self, name: str) -> None:
        self.names = [each for each in self.names if each != name]
        for record in self.records:
            record.fields.pop(name, None)

    def _drop_box_of_facts(self) -> None:
        """A body that has nothing but labelled columns' values is none."""

        def is_used_up(record: Record, body: Cell) -> bool:
            cells = {each.cell for name, each in record.fields.items() if name != "body" and each.cell and each.label}
            inside = [cell.size for cell in cells if body.start <= cell.start and cell.end <= body.end]
            return sum(inside) >= MOST * body.size

        bodies = [(record, body.cell) for record, body in self["body"].items() if body.cell]
        if 2 * sum(is_used_up(*pair) for pair in bodies) > len(bodies):
            self._drop("body")

    def _is_free(self, values: Values, in_body: bool = True) -> bool:
        def is_taken(record: Record, value: Mention) -> bool:
            return _is_in_column(record, value) or (not in_body and self._is_in_body(record, value))

        return sum(is_taken(*pair) for pair in values.items()) <= 0.3 * len(values)

    def _is_in_body(self, record: Record, value: Mention) -> bool:
        """The body of an undated page may be a box that has its facts too."""
        if "body" not in record.fields or not value.overlaps(record.fields["body"]):
            return False
        body = record.cell_of("body")
        is_running = body is not None and body.size > PROSE / 2 * (body.end - body.start)
        return "date" in self or is_running or len(value.text) >= PROSE

    def _twins(self, values: Values) -> list[str]:
        """The columns that say the same, or more; and the title, if these only reword it, as in `Reviews of …`."""
        ours = {record: fingerprint(value.text) for record, value in values.items()}

        def repeats(name: str) -> bool:
            theirs = {record: _wording(value) for record, value in self[name].items() if record in ours}
            pairs = [(ours[record], text) for record, text in theirs.items()]
            same = sum(
                (ours[record] in text if name in _WHOLES else _repeats(ours[record], text))
                or _restates(values[record], name, record)
                for record, text in theirs.items()
            )
            frames = [
                one.replace(other, "") for one, other in pairs if name.endswith("title") and other and other in one
            ]
            return same >= MOST * len(ours) or (len(frames) >= MOST * len(ours) and len(set(frames)) <= len(frames) / 3)

        return list(filter(repeats, self.names))

    def _place(self, name: str) -> tuple[int, float, str]:
        if name in LAST or (name in FIRST and not self.has_header):
            return (2, LAST.index(name), "") if name in LAST else (0, FIRST.index(name), "")
        return (
            1,
            median(record.distance(value.cell) if value.cell else 10**6 for record, value in self[name].items()),
            name,
        )


def _is_in_column(record: Record, value: Mention) -> bool:
    return any(value.overlaps(other) for name, other in record.fields.items() if name != "body")


def _only_number(titles: Values) -> bool:
    """Whether most differ in nothing else, as `Item 6` and `Item 7`."""
    return 0 < len({re.sub(r"\d", "", title.text) for title in titles.values()}) <= max(1, len(titles) / 3)


def _is_the_date(record: Record, value: Mention) -> bool:
    """It may be the longest line of an entry that has no summary."""
    return "date" in record.fields and record.fields["date"].overlaps(value) and length(value.text) < PROSE / 2


def _restates(value: Mention, name: str, record: Record) -> bool:
    """A part of the date, the price with a unit, or the title after a word that passes for a label, as `Re:` does."""
    known = record.fields[name]
    if name in _DATES:
        return record.region.is_page and _is_part_of_date(value, known)
    if name == "price":
        return is_money(value.text) and amount_of(value) == amount_of(known)
    return name == "title" and fingerprint(value.name + value.text) == fingerprint(known.text)


def _is_part_of_date(value: Mention, whole: Mention) -> bool:
    """Such as `07/15` or `06:26`, or all its figures in an order that is in doubt."""
    ours, theirs = ([figure.lstrip("0") for figure in re.findall(r"\d+", each.text)] for each in (value, whole))
    return len(ours) > 1 and set(ours) <= set(theirs) and not any(map(str.isalpha, value.text))


def _wording(value: Mention) -> str:
    """A body's own text is abridged."""
    cell = value.cell if value.cell and value.cell.form is Form.CONTAINER else None
    return fingerprint(
        "".join(each.text for each in cell.outline.pieces[cell.start : cell.end]) if cell else value.text
    )


def _repeats(one: str, other: str) -> bool:
    return one == other or (len(one) > 24 and one[:-3][:100] in other)


def _with_doubtful(values: dict[Record, Mention], records: Sequence[Record]) -> dict[Record, Mention]:
    """A value that just fails on its own page is sure where several others are, or where most stand by the title."""
    best = {record: values.get(record) or record.rivals[0] for record in records if record.rivals}
    looks = Counter(value.look for record, value in best.items() if record.sureness > _DOUBTFUL)
    sure = Counter(value.look for value in values.values())
    for record, value in best.items():
        if value.cell and value.cell.is_own:
            is_usual = record.distance(value.cell) < _NEAR and 2 * looks[value.look] > max(2, len(records))
            if is_usual or (sure[value.look] > 2 and record.region.is_page):
                record.sureness = max(record.sureness, MOST)
    return {record: value for record, value in best.items() if record.sureness > 0.5}


def _only_own(values: dict[Record, Mention]) -> dict[Record, Mention]:
    """A record that lacks a value which most others have must not take a comment's or a related item's."""
    own = {record: value for record, value in values.items() if value.is_own}
    places = {place_of(value.locations[0].node) for value in own.values()}
    if 2 * len(own) <= len(values):
        return values
    return {record: value for record, value in values.items() if place_of(value.locations[0].node) in places}


def _in_one_place(values: dict[Record, Mention]) -> dict[Record, Mention]:
    """Where most records have their value in one place, the others' are taken from there too, if they have it."""
    looks = Counter(value.look for value in values.values())
    for usual in (look for look, count in looks.most_common(1) if 2 * count >= len(values) > 2):
        return {
            record: value
            if value.look == usual or value.locations[0].source == "@title"
            else next((each for each in record.rivals[:8] if each.look == usual), value)
            for record, value in values.items()
        }
    return values
