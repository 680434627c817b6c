"""What one template's pages show, as annotations: a record each, a list of records, or nothing worth a table."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from urllib.parse import unquote, urlsplit

from webharvest.document.page import Element, Page
from webharvest.learning.annotation import Annotation, Region
from webharvest.learning.annotators.cells import Mention
from webharvest.learning.annotators.columns import Columns
from webharvest.learning.annotators.declared import ARTICLE
from webharvest.learning.annotators.lists import Run, main_run, purpose
from webharvest.learning.annotators.names import class_names, identifier, plural
from webharvest.learning.annotators.outline import MOST, PROSE, Outline, any_named, compared
from webharvest.learning.annotators.record import Record
from webharvest.learning.groups import spread
from webharvest.learning.inducer import induce
from webharvest.learning.markup.selection import place_of
from webharvest.learning.markup.steps import classes_of
from webharvest.learning.markup.structured import type_name
from webharvest.learning.weights import Evidence, cost
from webharvest.rules.apply import read_field
from webharvest.rules.rule import FieldRule, Rule

UNNAMED = ("articles", "pages", "records")
"""The tables of records that give no sign of what they are."""

_MAX_PAGES = 20
_MIN_PAGES = 8
_ELEMENTS = 24_000  # in all the pages that are compared, unless they are very few
_JUDGED = 5  # pages that say whether their template is a list
_MAX_ENTRIES = 60
_ANNOTATED = {"price": _MAX_PAGES, "title": _MAX_PAGES, "body": 4}
_SURE, _UNSURE = 0.9, 0.5
_KINDS = {"JobPosting": "jobs", "ProductGroup": "products", "Person": "people"}


class Template:
    """A sample of a template's pages, side by side. `elsewhere` are texts that the whole site repeats."""

    def __init__(self, pages: Sequence[Page], elsewhere: frozenset[str] = frozenset()) -> None:
        self.pages = sorted(pages, key=lambda page: page.name)
        outlines: list[Outline] = []
        for page in (page for start in range(3) for page in self.pages[start::3]):
            is_full = len(outlines) >= _MIN_PAGES and sum(len(outline.elements) for outline in outlines) >= _ELEMENTS
            if is_full or len(outlines) == _MAX_PAGES:
                break
            outlines.append(Outline(Region.of(page)))
        self._outlines = compared(outlines, elsewhere)
        self._runs: dict[Record, tuple[Run, Evidence] | None] = {}

    @cached_property
    def subjects(self) -> Columns:
        return Columns([Record(outline) for outline in self._outlines])

    @cached_property
    def is_list(self) -> bool:
        judged = spread(self.subjects.records, _JUDGED) if self._outlines else []
        return 2 * sum(map(self._is_there_for_list, judged)) > len(judged)

    def layout(self, wanted: Collection[str] = (), *, may_be_list: bool = True) -> "Layout | None":
        if not self._outlines:
            return None
        return (self._list(wanted) if may_be_list and self.is_list else None) or self._detail(wanted)

    def _main_run(self, page: Record) -> tuple[Run, Evidence] | None:
        if page not in self._runs:
            self._runs[page] = main_run(page.outline)
        return self._runs[page]

    def _is_there_for_list(self, page: Record) -> bool:
        main = self._main_run(page)
        return main is not None and cost("purpose", purpose(page, *main)) < 0

    def _list(self, wanted: Collection[str]) -> "Layout | None":
        """The kind of run that is the best on most of the pages."""
        runs = [main[0] for main in map(self._main_run, spread(self.subjects.records, _JUDGED)) if main]
        kinds = {run: (run.heads[0].tag, run.span, place_of(run.heads[0])[:2]) for run in runs}
        best = max(runs, key=lambda run: sum(other.size**0.5 for other in runs if kinds[other] == kinds[run]))
        regions = [region for run in runs if kinds[run] == kinds[best] for region in run.regions]
        outlines = compared(map(Outline, spread(regions, _MAX_ENTRIES)))
        if len(outlines) < 2:
            return None
        columns = Columns([Record(outline) for outline in outlines])
        columns.complete(wanted)
        texts = [name for name in columns.names if name not in ("link", "image")]
        is_menu = (
            len(texts) == 1 and "image" not in columns and fmean(len(v.text) for v in columns[texts[0]].values()) < 12
        )
        if not texts or len(columns.names) < 2 or is_menu:
            return None
        key = (
            "title"
            if "title" in columns
            else max(texts, key=lambda name: len({v.text for v in columns[name].values()}))
        )
        return Layout(_list_table(columns), columns, columns.records, self.pages, key, [r.element for r in regions])

    def _detail(self, wanted: Collection[str]) -> "Layout | None":
        columns = self.subjects
        if "title" not in columns:
            return None
        columns.complete(wanted)
        strays = [record.region.page for record in columns.records if self._is_stray(record)]
        strays = strays if 2 * len(strays) < len(columns.records) else []
        records = [record for record in columns.records if record.region.page not in strays]
        facts = [
            name
            for name in columns.names
            if len({each.text for each in columns[name].values()}) >= min(2, len(records))
        ]
        is_form = all(record.region.element.find(".//input[@type='password']") is not None for record in records)
        has_substance = not {"price", "body", "ingredients"}.isdisjoint(columns.names)
        if not records or not (has_substance or (len(facts) > 2 and not (is_form and len(records) < 3))):
            return None
        table = _detail_table(columns)
        # A blog's other pages often have a post's layout, less the date.
        is_dated = table == "posts" and len(columns["date"]) >= max(5, MOST * len(records))
        # Where some pages are strays, so may those be that were not looked at.
        pages = [record.region.page for record in records] if strays else self.pages
        return Layout(table, columns, records, pages, "date" * is_dated, strays=strays)

    def _is_stray(self, page: Record) -> bool:
        """An index or a login page may share the records' template. A record that lacks one field is no stray."""
        columns = self.subjects
        usual = [
            name
            for name in columns.names
            if name not in ("title", "category", "image")
            and sum(bool(value.cell) for value in columns[name].values()) > 0.6 * len(columns.records)
        ]
        if len(columns.records) < _JUDGED or len(usual) < 2:
            return False
        main = self._main_run(page)
        is_index = main is not None and all(main[1][name] > 0.6 for name in ("share", "long_link", "alike"))
        listed = main[0].places if main and is_index else set()
        if page.origin in listed and page.is_headed:  # the run is the page's own sections
            return False
        own = [name for name in usual if (cell := page.cell_of(name)) and not {cell.start, cell.end - 1} & listed]
        return not own or (is_index and 3 * len(own) <= len(usual) and {"price", "date"}.isdisjoint(own))


@dataclass(frozen=True)
class Layout:
    """One way in which a site shows the records of a table."""

    table: str
    columns: Columns
    records: Sequence[Record]
    pages: Sequence[Page]
    """Those that are known to show such records, or may be taken to."""
    key: str
    """The field without which a region is no record, if there is one."""
    peers: Sequence[Element] = ()
    strays: Sequence[Page] = ()
    """Pages of the template that show no such record."""

    @property
    def names(self) -> dict[str, str]:
        """What is written has a title and a body; a product or a person has a name and a description."""
        kind, bodies = self.columns.kind, [body.cell for body in self.columns["body"].values() if body.cell]
        is_essay = (
            not kind
            and bool(bodies)
            and all(cell.end - cell.start > 5 and cell.size > 10 * PROSE for cell in bodies[:1])
        )
        is_written = self.table in ("posts", "pages", "jobs") or bool(ARTICLE.search(kind)) or is_essay
        if self.table == "products" or not (is_written or self.columns.is_list):
            other = {"title": "name", "full_title": "full_name", "body": "description"}
            other |= {"description": "summary"} if "body" in self.columns else {}
        else:
            other = {}
        plain = {other.get(name, name): name for name in reversed(self.columns.names)}
        return dict(reversed(plain.items()))

    def rule(self, table: str, names: dict[str, str]) -> Rule | None:
        """`names` has the column for each field of the rule."""
        annotations = [each for name, column in names.items() for each in self._annotations(name, column)]
        rule = induce(table, annotations, spread(self.pages, _MIN_PAGES), self.peers)
        if rule is None:
            return None
        return replace(rule, fields=tuple(replace(f, required=self._requires(names[f.name], f)) for f in rule.fields))

    def _requires(self, column: str, field: FieldRule) -> bool:
        """A rule that misses the key now and then must not cost those records their rows."""
        regions = (record.region for record in self.records if column in record.fields)
        return column == self.key and all(read_field(field, each.element, each.page) for each in regions)

    def _annotations(self, name: str, column: str) -> Iterator[Annotation]:
        """A few records are enough, but any one may be the only one to show a sale."""
        values = {record: record.fields[column] for record in self.records if column in record.fields}
        many, most = any(value.many for value in values.values()), _ANNOTATED.get(column, 8)
        for record, value in spread(list(values.items()), most):
            places = value.spots[:1] if column != "body" else ()
            yield Annotation(record.region, name, tuple(spot.value for spot in value.spots), places, many, _SURE)
        lacking = [record for record in self.records if record not in values and column not in ("title", "body")]
        for record in spread(lacking, most // 2):
            yield Annotation(record.region, name, (), (), many, _UNSURE)


def _detail_table(columns: Columns) -> str:
    kind, dates = columns.kind, list(columns["date"].values())
    if "price" in columns and not kind.endswith(("Event", "JobPosting")) and not ARTICLE.search(kind):
        return "products"
    if kind and not ARTICLE.search(kind):
        return _KINDS.get(kind) or plural(identifier(kind))
    folder, bodies = _folder([record.region.page for record in columns.records]), list(columns["body"].values())
    if dates and bodies and (kind or not folder or _speaks_of_posts(dates[0]) or _speaks_of_posts(bodies[0])):
        return "posts"
    return plural(folder) or ("articles" if kind else "pages" if bodies and len(columns.names) <= 3 else "records")


def _list_table(columns: Columns) -> str:
    head, dates = columns.records[0].region.element, list(columns["date"].values())
    if "price" in columns:
        return "products"
    kind = type_name(head.get("itemtype", ""))
    if ARTICLE.search(kind) or (dates and "title" in columns and _speaks_of_posts(dates[0])):
        return "posts"
    if any_named([head, *head.iterancestors()][:4], "result"):
        return _KINDS.get(kind, "results")
    # A class of several words says how the record looks or where it stands.
    noun = next(
        (name for name in class_names(head) if name in classes_of(head) and name.isalpha() and head.tag != "tr"), kind
    )
    return _KINDS.get(kind) or plural(identifier(noun)) or "records"


def _speaks_of_posts(value: Mention) -> bool:
    around = [value.spots[0].node, *value.spots[0].node.iterancestors()]
    return not value.cell or around[0].tag == "time" or any_named(around, "post")


def _folder(pages: Sequence[Page]) -> str:
    """The folder that the pages' addresses share, as in /authors/ann/: a plural if there is one, else the last."""
    paths = (unquote(urlsplit(page.base_url).path).removesuffix("index.html") for page in pages)
    folders = Counter(folder for path in paths for folder in dict.fromkeys(path.strip("/").split("/")[:-1]))
    shared = [name for name, count in folders.items() if count >= 0.7 * len(pages)]
    words = [identifier(name) for name in shared if re.fullmatch(r"(?!..[-_]..$)\D{3,}", name)]
    return max(reversed(words), key=lambda word: word.endswith("s"), default="")
