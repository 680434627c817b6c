"""The last step of learning: each field's type, convention and sample, decided from its whole column."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice

from webharvest.document.page import Page
from webharvest.learning.examples.passages import abridged
from webharvest.learning.teaching import Teaching, Typed
from webharvest.rows import FieldType
from webharvest.rules.apply import Hit, admits, with_high_end
from webharvest.rules.extraction import records
from webharvest.rules.rule import FieldRule, Rule, RuleSet
from webharvest.values.convention import Convention, consensus
from webharvest.values.currencies import stated_currencies
from webharvest.values.inference import Known, infer_convention, infer_type
from webharvest.values.locale import Locale

_ENOUGH_RECORDS = 300
_SAMPLE_LENGTH = 80
_LINK_SOURCE = re.compile(r"(?:^image|@(?:[\w-]*-)?(?:href|src|url|link|original|poster))$")
_LINK_NAME = re.compile(r"(?:^|_)(?:url|link|href|image|img|photo|thumbnail)s?$", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class _ColumnTexts:
    """What one field of one rule read."""

    table: str
    field: FieldRule
    hits: list[Hit]
    locale: Locale
    multilingual: bool
    in_json: bool

    @cached_property
    def texts(self) -> list[str]:
        return list(dict.fromkeys(hit.text for hit in self.hits))


def type_columns(rules: RuleSet, pages: Iterable[Page], teaching: Teaching) -> RuleSet:
    """A type holds for a table's column, a convention for one rule: a list and a page's JSON may write differently."""
    taught = {example.page for example in teaching.examples}
    pages = sorted(pages, key=lambda page: page.name not in taught)
    columns = [_read_columns(rule, pages) for rule in rules.rules]
    alike: dict[tuple[str, str], list[_ColumnTexts]] = {}
    for column in (column for of_rule in columns for column in of_rule):
        alike.setdefault((column.table, column.field.name), []).append(column)
    types = {key: _type(group, teaching) for key, group in alike.items()}
    currency = _site_currency(pages) if FieldType.MONEY in types.values() else ""

    def typed(column: _ColumnTexts) -> FieldRule:
        field, type = column.field, types[column.table, column.field.name]
        convention = _convention(column, type, teaching)
        return replace(
            field,
            concept=replace(field.concept, type=type),
            convention=replace(convention, currency=currency if type is FieldType.MONEY else ""),
            sample=abridged(column.texts[0], _SAMPLE_LENGTH, _SAMPLE_LENGTH // 2) if column.texts else field.sample,
        )

    typed_fields = [tuple(map(typed, of_rule)) for of_rule in columns]
    return RuleSet(tuple(replace(rule, fields=fields) for rule, fields in zip(rules.rules, typed_fields, strict=True)))


def _read_columns(rule: Rule, pages: Sequence[Page]) -> list[_ColumnTexts]:
    read: dict[str, list[Hit]] = {field.name: [] for field in rule.fields}
    locales, count = set(), 0
    for page in pages:
        if count < _ENOUGH_RECORDS and admits(rule, page):
            locales.add(Locale.of(page))
            for _, found in islice(records(rule, page), _ENOUGH_RECORDS):
                count += 1
                for name, hits in found.items():
                    read[name] += hits or ()
    # On a site in several languages each page speaks for itself, when it is read.
    in_json = bool(rule.json) or any(page.is_data for page in pages)
    multilingual = len({(locale.decimal, locale.date_order) for locale in locales if locale.language}) > 1
    locale = locales.pop() if len(locales) == 1 else Locale(now=next((each.now for each in locales), None))
    return [_ColumnTexts(rule.table, field, read[field.name], locale, multilingual, in_json) for field in rule.fields]


def _type(columns: Sequence[_ColumnTexts], teaching: Teaching) -> FieldType:
    table, field, locale = columns[0].table, columns[0].field, columns[0].locale
    chosen = [teaching.types.get(table, {}).get(field.name)]
    chosen += [column.field.concept.type for column in columns if column.field.concept.type is not FieldType.TEXT]
    if type := next(filter(None, chosen), None):
        return type
    if any(_holds_links(column) for column in columns):
        return FieldType.URL
    texts = [text for column in columns for text in column.texts]
    known = [value for column in columns for value in _known(column, teaching)]
    typed = [str(value) for value in _typed(columns[0], teaching) if value != ""]
    return infer_type(field.name, texts, locale, known, is_worded=bool(typed) and not re.search(r"\d", "".join(typed)))


def _holds_links(column: _ColumnTexts) -> bool:
    field = column.field
    if field.concept.takes_all and (_LINK_SOURCE.search(field.source) or _LINK_SOURCE.search(field.path)):
        return True
    paths = [text for text in column.texts if re.fullmatch(r"\S*/\S*|\S+\.(?:html?|jpe?g|png|gif|webp)", text)]
    return bool(_LINK_NAME.search(field.name)) and 0 < len(paths) == len(column.texts)


def _convention(column: _ColumnTexts, type: FieldType, teaching: Teaching) -> Convention:
    texts = dict.fromkeys(with_high_end(hit).text for hit in column.hits) if type is FieldType.MONEY else column.texts
    convention = infer_convention(type, list(texts), column.locale, _known(column, teaching))
    is_data = (
        column.in_json or column.field.source not in ("text", "markup") or re.search(r"@[\w-]+$", column.field.path)
    )
    is_numeric = type in (FieldType.NUMBER, FieldType.MONEY)
    # Attributes and scripts are written for programs, whatever the page's language.
    if is_data and is_numeric and not convention.decimal and all(map(_PLAIN_NUMBER.fullmatch, column.texts)):
        return replace(convention, decimal=".")
    if column.multilingual:
        return Convention(cents=convention.cents, ranges=convention.ranges)
    is_customary = not is_data and (convention.decimal or convention.date_order or type is FieldType.MONEY)
    return replace(convention, language=column.locale.tag) if is_customary else convention


def _known(column: _ColumnTexts, teaching: Teaching) -> list[Known]:
    return [known for value in _typed(column, teaching) if (known := _meaning(value, column.texts)) is not None]


def _typed(column: _ColumnTexts, teaching: Teaching) -> list[Typed]:
    examples = (
        example.fields.get(column.field.name, ()) for example in teaching.examples if example.table == column.table
    )
    return [value for values in examples for value in (values if isinstance(values, tuple) else (values,))]


def _meaning(value: Typed, texts: Sequence[str]) -> Known | None:
    """A string that was copied from the page tells nothing; one that was rewritten plainly tells its value."""
    if isinstance(value, date):
        return value
    if not isinstance(value, str):
        return Decimal(str(value))
    if value in texts:
        return None
    if _PLAIN_NUMBER.fullmatch(value):
        return None if any(value in text for text in texts) else Decimal(value)
    with suppress(ValueError):
        return date.fromisoformat(value)
    return None


def _site_currency(pages: Sequence[Page]) -> str:
    """A shop's lists seldom name the currency that its product pages do."""
    stated = (stated_currencies(page) for page in pages)
    return consensus(code for codes in stated for code in codes)
