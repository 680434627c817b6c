"""The columns that were found, as annotations for the inducer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from webharvest.document.page import Element, Page
from webharvest.document.text import holder
from webharvest.learning.annotation import Annotation
from webharvest.learning.annotators.cells import Dress, Mention, dress_of
from webharvest.learning.annotators.columns import ESSENTIALS, FIRST, LAST, Columns, Values
from webharvest.learning.annotators.kinds import is_writing
from webharvest.learning.annotators.outline import MOST, PROSE
from webharvest.learning.annotators.record import Record, fingerprint
from webharvest.learning.fields.evidence import outermost_wrapper
from webharvest.learning.fields.trials import Bench
from webharvest.learning.groups import spread
from webharvest.learning.inducer import induce
from webharvest.rules.apply import read_field
from webharvest.rules.rule import FieldRule, Rule
from webharvest.rules.xpath import select

_ANNOTATED = 8  # records for each field
_UNLABELLED = 4  # pages
_SURE, _UNSURE = 0.9, 0.5


@dataclass(frozen=True)
class RecordLayout:
    """One way in which a site shows the records of a table."""

    table: str
    columns: Columns
    records: Sequence[Record]
    pages: Sequence[Page]
    """Those that are known to show such records, or may be taken to."""
    keys: Sequence[str]
    """A region that has none of these columns is no record."""
    peers: Sequence[Element] = ()
    strays: Sequence[Page] = ()
    """Pages of the template that show no such record."""

    @property
    def names(self) -> dict[str, str]:
        """The column for each of the table's fields."""
        other = {"title": "name", "full_title": "full_name", "body": "description"}
        if "body" in self.columns and "description" in self.columns:
            other |= {"description": "summary"} if self.table == "products" else {"body": "body"}
        if is_writing(self.table, self.columns):
            other = {}
        return {other.get(column, column): column for column in self.columns.names}

    def rule(self, table: str, names: Mapping[str, str]) -> Rule | None:
        """A few records teach each field. If its rule then misreads others, they teach it too."""
        rule = self._induced(table, names, {})
        if rule is None:
            return None
        fields = {field.name: field for field in rule.fields}
        missed = {name: self._misread(field, names[name]) for name, field in fields.items()}
        doubted = {name: names[name] for name in fields if missed[name]}
        again = self._induced(table, doubted, missed) if doubted else None
        for field in again.fields if again else ():
            if len(misread := self._misread(field, names[field.name])) < len(missed[field.name]):
                fields[field.name], missed[field.name] = field, misread
        fields = {name: field for name, field in fields.items() if self._is_sound(field, names[name], missed[name])}
        fields = self._without_repeats(fields, names)
        keys = [field for name, field in fields.items() if names[name] in self.keys]
        # A rule that misses the keys now and then must not cost those records their rows.
        doubtful = (
            record.region for field in keys for record in missed[field.name] if record.fields.keys() & self.keys
        )
        if not all(any(read_field(field, each.element, each.page) for field in keys) for each in doubtful):
            keys = []
        if len(keys) == 1:
            fields[keys[0].name] = replace(keys[0], required=True)
        elif keys:
            rule = replace(rule, gate=" or ".join(field.path for field in keys))
        return replace(rule, fields=tuple(fields.values()))

    def _induced(self, table: str, names: Mapping[str, str], also: Mapping[str, Sequence[Record]]) -> Rule | None:
        annotations = [each for name in names for each in self._annotations(name, names[name], also.get(name, ()))]
        return induce(table, annotations, spread(self.pages, _UNLABELLED * (2 if self.peers else 1)), self.peers)

    def _annotations(self, name: str, column: str, also: Sequence[Record]) -> Iterator[Annotation]:
        """All fields share their records where they can, since each further page costs every field a trial."""
        sample = spread(self.records, _ANNOTATED)
        records = [*sample, *(record for record in self.records if record not in sample)]
        values = {record: record.fields[column] for record in records if column in record.fields}
        many, most = any(value.many for value in values.values()), _ANNOTATED // (2 if column == "body" else 1)
        looks = Counter(value.look for value in values.values())
        # So few bodies are taught that they might not outvote a slip.
        first = sorted(values, key=lambda each: column == "body" and 2 * looks[values[each].look] <= len(values))
        for record in dict.fromkeys([*[each for each in also if each in values][: most // 2], *first[:most]]):
            locations = [location for location in values[record].locations if location.value]
            places = tuple(locations[:1]) if column != "body" else ()
            trust = 1 if column == "body" and record in also else _SURE  # or the same few would outvote it again
            yield Annotation(record.region, name, tuple(location.value for location in locations), places, many, trust)
        lacking = [each for each in dict.fromkeys([*also, *records]) if each not in values]
        for record in lacking[: most // 2] if column not in ("title", "body") else ():
            yield Annotation(record.region, name, (), (), many, _SURE if record in also else _UNSURE)

    def _without_repeats(self, fields: dict[str, FieldRule], names: Mapping[str, str]) -> dict[str, FieldRule]:
        """Two columns may lead to rules that read one place. The one with a known part to play stays."""
        bench, regions = Bench((), ()), [record.region for record in self.records]
        kept, read = set[str](), set[tuple[Element | None, str]]()
        for name in sorted(fields, key=lambda name: names[name] not in (*FIRST, *LAST)):
            readings = (bench.read(fields[name], region) for region in regions)
            found = (pair for each in readings for pair in zip(each.nodes, each.texts, strict=True))
            places = {(outermost_wrapper(node), text) for node, text in found}
            if names[name] in (*FIRST, *LAST) or 2 * len(places & read) < len(places):
                kept.add(name)
                read |= places
        return {name: field for name, field in fields.items() if name in kept}

    def _is_sound(self, field: FieldRule, column: str, missed: Sequence[Record]) -> bool:
        """It takes no other record's values. Nor the template's words, as where a slot varied only by its slips."""
        if sum(column not in record.fields for record in missed) > (1 - MOST) * len(self.records):
            return False
        found = (read_field(field, record.region.element, record.region.page) for record in self.records)
        return not missed or column in (*FIRST, *LAST) or len(set(map(str, filter(None, found)))) > 1

    def _misread(self, field: FieldRule, column: str) -> list[Record]:
        """Of a list or a body, little more is known here than whether the rule finds any."""
        values = self.columns[column]
        looks = Counter(value.look for value in values.values())
        are_own = all(value.is_own for value in values.values())
        slid = set() if column in (*ESSENTIALS, "body") else self._slid(field, values)

        def is_misread(record: Record) -> bool:
            if record in slid:
                return True
            if (value := values.get(record)) is None:
                nodes = select(field.path, record.region.element)[:1] if are_own and not field.join else []
                is_elsewhere = any(holder(node) in record.outline.other_records for node in nodes)
                return is_elsewhere and bool(read_field(field, record.region.element, record.region.page))
            found = read_field(field, record.region.element, record.region.page)
            is_other = isinstance(found, str) and (
                _runs_past(found, value) if column == "body" else fingerprint(found) != fingerprint(value.text)
            )
            # In a list, a value that stands where no other does is more likely a slip than a variant.
            return (not found or is_other) and (looks[value.look] > 1 or not self.peers)

        return list(filter(is_misread, self.records))

    def _slid(self, field: FieldRule, values: Values) -> set[Record]:
        """Those where the rule reads something that is dressed like none of the values that it reads rightly."""
        bench, right = Bench((), ()), set[Dress]()
        read = defaultdict[Record, set[Dress]](set)
        for record in self.records:
            reading = bench.read(field, record.region)
            known = fingerprint(values[record].text) if record in values else ""
            for node, text in islice(zip(reading.nodes, reading.texts, strict=True), None if field.many else 1):
                if (element := holder(node)) is not None:
                    (right if fingerprint(text) in known else read[record]).add(dress_of(element))
        return {record for record, dresses in read.items() if dresses - right}


def _runs_past(text: str, body: Mention) -> bool:
    """Whether it goes on with the replies, which the few pages that taught its rule may not have had."""
    if body.cell is None:
        return False
    outline = body.cell.outline
    own = {piece.text for piece in outline.pieces[body.cell.start : body.cell.end]}
    replies = {piece.text for piece in outline.pieces if piece.holder in outline.replies} - own
    return any(len(each) > PROSE / 2 and each in text for each in replies)
