"""Whether what a rule finds on an unlabelled page is the same kind of thing, in the same place, as the examples."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice, takewhile

from rapidfuzz.distance import LCSseq

from webharvest.document.labels import label_of
from webharvest.document.page import Element
from webharvest.document.roles import any_named, below_body, is_struck
from webharvest.document.text import BLOCKS, Node, holder, text_of
from webharvest.learning.annotation import Region
from webharvest.learning.examples.matching import amounts_of
from webharvest.learning.fields.candidates import Candidate
from webharvest.learning.fields.cuts import SEPARATORS
from webharvest.learning.fields.trials import Bench, Readout, Trial
from webharvest.learning.markup.destinations import follows_link_to_peer
from webharvest.learning.markup.naming import affinity, is_price, words_of
from webharvest.learning.markup.steps import classes_of, is_generated, is_styling
from webharvest.rules.sources import strings_of
from webharvest.values.currencies import signs_in
from webharvest.values.dates import dates_in
from webharvest.values.money import current_amount, find_amount

_LENGTH_RATIO = 10
_PROSE = 40  # characters
_LINEAGE = 30  # ancestors that are compared
_STAND_INS = 2
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")


class Likeness:
    def __init__(self, candidate: Candidate, trial: Trial, bench: Bench) -> None:
        self._bench = bench
        self._candidate = candidate
        right = [reading for reading, error in zip(trial.taught, trial.errors, strict=True) if error < 1]
        self._taught = [reading for reading in right if reading.node is not None]
        self._texts = [text for reading in right for text in reading.texts[: None if trial.rule.many else 1]]
        self._nodes = [node for reading in right for node in reading.nodes[: None if trial.rule.many else 1]]

    def sort(self, readings: Iterable[Readout]) -> tuple[list[Readout], list[Readout]]:
        """The readings that are like the examples, and the strays. Empty ones are neither."""
        found = [reading for reading in readings if reading.node is not None]
        found = [reading for reading in found if not (self._are_amounts and _is_qualified(reading.texts[0]))]
        # "42" may be one of few sizes with a digit. A stand-in for a figure, such as "N/A", has few wordings.
        words = {reading.texts[0] for reading in found if not any(map(str.isdigit, reading.texts[0]))}
        takes_words = len(words) > _STAND_INS and not self._is_money and not self._candidate.path.is_positional
        alike = [each for each in found if (takes_words or self._same_kind(each.texts[0])) and self._holds_for(each)]
        alike = [each for each in alike if not self._is_misread(each)]
        if not (self._candidate.path.named or self._is_money):  # a sale has a style of its own
            alike = self._in_one_style(alike)
        if self._is_shown_price:
            # If no other page shows it, the example may be the exception.
            alike = [reading for reading in alike if self._bench.shows(reading.texts[0], reading.region)] or alike
        regions = {reading.region for reading in alike}
        return alike, [reading for reading in found if reading.region not in regions]

    def _in_one_style(self, readings: list[Readout]) -> list[Readout]:
        """A hash or a style names nothing. But where others have the example's, a different one marks another thing."""
        taught = set(map(_style, self._nodes))
        same = [reading for reading in readings if any(style <= _style(reading.nodes[0]) for style in taught)]
        is_nameless = all(style and all(is_generated(name) or is_styling(name) for name in style) for style in taught)
        return same if is_nameless and len(same) >= max(2, len(readings) / 5) else readings

    def _holds_for(self, reading: Readout) -> bool:
        if self._bench.is_claimed(reading) and not any(map(self._bench.is_claimed, self._taught)):
            return False
        ends = reading.nodes[:: max(len(reading.nodes) - 1, 1)] if self._candidate.rule.many else reading.nodes[:1]
        if self._candidate.rule.many and len(self._texts) == len(self._taught) and self._has_several(reading):
            return False
        if self._candidate.rule.many and len(self._boxes) == 1 and self._boxes < set(map(_box, ends)):
            return False  # a badge that is styled like the tags, or the tags after the categories
        is_alike = self._same_length(reading) and self._same_flanks(reading) and not self._outgrows_link(reading)
        return is_alike and all(self._same_place(end, reading.region) for end in ends)

    def _is_misread(self, reading: Readout) -> bool:
        """A price where the examples have words, or a date in a language that the page does not declare."""
        text = reading.texts[0]
        if self._bench.teaches_dates:
            return bool(_YEAR.search(text)) and not any(dates_in(text, reading.region.page.language))
        are_words = not self._is_money and not any(map(str.isdigit, "".join(self._texts)))
        return are_words and bool(amounts_of(line := text.partition("\n")[0]) and signs_in(line))

    def _same_kind(self, text: str) -> bool:
        if self._are_amounts and (not _is_amount(text) or (signs_in(text) and not self._is_money)):
            return False
        return self._bench.teaches_names or not all(map(_is_numeric, self._texts)) or any(map(str.isdigit, text))

    def _same_length(self, reading: Readout) -> bool:
        """A message may be of any length, and the example may be the one with a single paragraph."""
        nodes, lengths = (self._candidate.location.node, reading.nodes[0]), list(map(len, self._texts))
        have_paragraphs = all(not isinstance(node, str) and node.find("p") is not None for node in nodes)
        if self._bench.teaches_messages or have_paragraphs:
            return True
        return bool(lengths) and min(lengths) / _LENGTH_RATIO <= len(reading.texts[0]) <= max(lengths) * _LENGTH_RATIO

    def _same_flanks(self, reading: Readout) -> bool:
        """Else the cut has taken a slice of the value, or of its neighbour. A price or a date shows its own ends."""
        if self._candidate.rule.many or self._is_money or self._bench.teaches_dates:
            return True
        taught = [each.flanks for each in self._taught]
        return all(not flank or flank in (each[side] for each in taught) for side, flank in enumerate(reading.flanks))

    def _outgrows_link(self, reading: Readout) -> bool:
        """A link ends where its name does. The heading around it may have a badge too."""
        links = _link_texts(reading.nodes[0]) if self._is_link else []
        return len(links) == 1 and links[0] != reading.texts[0]

    def _has_several(self, reading: Readout) -> bool:
        """The examples have one item each, so only another page shows that a rule takes several for one."""
        links, marks = _link_texts(reading.nodes[0]), set(reading.texts[0]).difference(*self._texts)
        is_parted = not self._candidate.location.is_name and not marks.isdisjoint(SEPARATORS)
        return is_parted or (len(links) > 1 and self._candidate.rule.concept.takes_all)

    def _same_place(self, node: Node, region: Region) -> bool:
        path = self._candidate.path
        if is_struck(node) not in self._struck:
            return False
        is_odd_price = self._is_money and region.is_page and _lineage(node, region) not in self._lineages
        if is_odd_price and follows_link_to_peer(node, region.page):
            return False
        if path.label:  # related items have the same labels
            return is_aside(node) in self._aside
        if not self._candidate.location.shown and path.named:
            return True
        if path.is_positional and self._is_in_named_box and not self._is_named_for_field(node):
            return False
        if not path.named and not (self._same_label(node) and self._same_classes(node)):
            return False
        if re.search(r"\[@id=(?!.*//)", path.xpath):  # a way down from an id leads to one place only
            return True
        if is_aside(node) not in self._aside:
            return False
        # A page has one heading, and an entry one snippet, wherever they stand. A word or an amount may be another.
        is_sole = _is_heading(node) if region.is_page else min(map(len, self._texts)) >= _PROSE
        return is_sole or any(_is_near(_lineage(node, region), taught) for taught in self._lineages)

    def _is_named_for_field(self, node: Node) -> bool:
        return any(affinity(self._candidate.rule.name, each.get("class", "")) == 1 for each in below_body(node, 1))

    def _same_label(self, node: Node) -> bool:
        """A position that holds another label's value is a row that has moved."""
        return len(self._labels) != 1 or "" in self._labels or self._label(node) in self._labels

    def _label(self, node: Node) -> str:
        location = self._candidate.location
        if location.lead.rstrip().endswith((":", "：")):  # the label is in the node's own text
            return re.split("[:：]", strings_of(node, "text")[0])[0]
        label = label_of(node)
        said = label.text if label and (label.marked or self._is_called_by_label) else ""
        return re.split(r"\d", said)[-1].strip(" :：")  # a date before a colon is a value

    def _same_classes(self, node: Node) -> bool:
        """`price` may stand in for `price-new`, but not for the `price-old` of a field named `old_price`."""
        theirs, name = _class_words(node), set(words_of(self._candidate.rule.name))
        if not theirs and len(name) == 1 and not self._candidate.path.is_positional:
            return True  # the plain form of a node that the examples show in a special one
        return any(not ours or (ours & name <= theirs if ours & name else ours & theirs) for ours in self._class_words)

    @cached_property
    def _are_amounts(self) -> bool:
        # A bare whole number may be a code, and the next code may have letters.
        return all(map(amounts_of, self._texts)) and not all(map(str.isdigit, self._texts))

    @cached_property
    def _is_in_named_box(self) -> bool:
        """Where a record lacks that box, its position holds something else. A sale renames a price's."""
        return not self._is_money and all(map(self._is_named_for_field, self._nodes))

    @cached_property
    def _is_link(self) -> bool:
        location = self._candidate.location
        return (
            location.shown and location.whole and not self._is_money and _link_texts(location.node) == [location.text]
        )

    @cached_property
    def _is_money(self) -> bool:
        return bool(affinity("price", self._candidate.rule.name)) or any(map(signs_in, self._texts))

    @cached_property
    def _is_shown_price(self) -> bool:
        """A sold-out product's data keeps its last price, which the page no longer shows."""
        if self._candidate.location.shown or not (self._bench.teaches_amounts and is_price(self._candidate.rule.name)):
            return False
        return all(self._bench.shows(reading.texts[0], reading.region) for reading in self._taught)

    @cached_property
    def _aside(self) -> set[bool]:
        return set(map(is_aside, self._nodes))

    @cached_property
    def _boxes(self) -> set[frozenset[str]]:
        return set(map(_box, self._nodes))

    @cached_property
    def _struck(self) -> set[bool]:
        return set(map(is_struck, self._nodes))

    @cached_property
    def _is_called_by_label(self) -> bool:
        label = label_of(self._candidate.location.node)
        rule = self._candidate.rule
        return label is not None and not rule.many and affinity(rule.name, label.text) == 1

    @cached_property
    def _labels(self) -> set[str]:
        # The first cell of a row that is a record is one of its values.
        in_rows = any(reading.region.element.tag in ("tr", "tbody") for reading in self._taught)
        return set() if in_rows else set(map(self._label, self._nodes))

    @cached_property
    def _class_words(self) -> set[frozenset[str]]:
        return set(map(_class_words, self._nodes))

    @cached_property
    def _lineages(self) -> set[tuple[str, ...]]:
        return {
            _lineage(node, reading.region)
            for reading in self._taught
            for node in reading.nodes[:_LINEAGE]
            if node in self._nodes
        }


def essence(text: str) -> object:
    """What two wordings of one value have in common."""
    return max(amounts_of(text), default=None) or re.sub(r"\W", "", text).casefold()


def is_aside(node: Node) -> bool:
    """Whether it stands in a menu, a breadcrumb or a strip of other records."""
    return any_named(below_body(node, _LINEAGE), "navigation", "related")


def _link_texts(node: Node) -> list[str]:
    return [] if isinstance(node, str) else [text for link in node.iter("a") if (text := text_of(link))]


def _is_near(lineage: tuple[str, ...], taught: tuple[str, ...]) -> bool:
    """Wrappers may come or go, and one may change its class. More than that is another part of the page."""
    shared = LCSseq.similarity(lineage, taught)
    gained, lost = len(lineage) - shared, len(taught) - shared
    return gained * lost <= 1


def _is_heading(node: Node) -> bool:
    return any(above.tag == "h1" for above in below_body(node, 2))


def _is_amount(text: str) -> bool:
    """It may be a range, or follow a former price."""
    amount = find_amount(text)
    return bool(amounts_of(text) or (amount and amount.high) or current_amount(text))


def _is_qualified(text: str) -> bool:
    """A price after a word such as "from" neither bears a rule out nor speaks against it."""
    amount = find_amount(text)
    return bool(amount and amount.currencies and amount.words == 1 and not amount.high)


def _is_numeric(text: str) -> bool:
    """A user's name, such as `robert81`, is not."""
    return sum(map(str.isdigit, text)) >= len(text) / 4 and not re.match(r"[a-z_.]{3,}\d+[a-z]*$", text)


def _style(node: Node) -> frozenset[str]:
    element = holder(node)
    return frozenset(() if element is None else classes_of(element))


def _box(item: Node) -> frozenset[str]:
    """The classes of the block that holds a list's item."""
    around = (each for each in below_body(item, _LINEAGE)[1:] if each.tag in BLOCKS and each.tag != "li")
    return frozenset(_stable_classes(next(around, None)))


def _stable_classes(element: Element | None) -> Iterable[str]:
    return () if element is None else (name for name in classes_of(element) if not is_generated(name))


def _class_words(node: Node) -> frozenset[str]:
    return frozenset(word for name in _stable_classes(holder(node)) for word in words_of(name))


def _lineage(node: Node, region: Region) -> tuple[str, ...]:
    inside = takewhile(lambda element: element is not region.element, below_body(node, _LINEAGE))
    return tuple(f"{element.tag}.{next(iter(_stable_classes(element)), '')}" for element in islice(inside, 1, None))
