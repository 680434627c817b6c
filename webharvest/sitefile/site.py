"""What a site file may say."""

import os
import re
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urljoin, urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from webharvest.errors import HarvestError
from webharvest.learning.teaching import Example, Features, Teaching, Typed
from webharvest.redaction import VARIABLE, Tokens
from webharvest.rows import FieldType, child_table
from webharvest.rules import file as rules_file
from webharvest.rules.rule import MAX_NESTING, RuleSet
from webharvest.sitefile.alerts import AlertEntry
from webharvest.sitefile.ranges import urls_in_range
from webharvest.textfile import read_text

QUERY = "{query}"

_URL_PASSWORD = re.compile(r"://[^/:@]*:(?!\$\{\w+\}@)[^/]+@")
_ORIGIN = re.compile(r"^\s*https?://[^/?#]*", re.IGNORECASE)
_HOST = re.compile(r"[^\s<>^|\\]+")
_LONGEST_NAME = 63  # bytes, PostgreSQL's limit


def _web_address(text: str) -> str:
    url = text.strip()
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not _HOST.fullmatch(parts.hostname or "") or parts.port == 0:
        raise ValueError(f"{text!r} is not a web address; write it in full, as in https://shop.example/")
    urls_in_range(url)
    return url


def _regular_expression(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from None
    return text


def _sql_name(name: str) -> str:
    if not name.strip() or name.startswith("_") or len(name.encode()) > _LONGEST_NAME:
        raise ValueError(f"a name has 1 to {_LONGEST_NAME} bytes and does not start with an underscore")
    return name


def _typed_value(value: Any) -> Typed | tuple[Typed, ...]:
    items: list[Typed] = value if isinstance(value, list) else [value]
    if any(isinstance(item, bool) or not isinstance(item, str | int | float | Decimal | date) for item in items):
        raise ValueError("write the value as the page shows it: text in quotes, a number, a date, or a list of these")
    return tuple(items) if isinstance(value, list) else items[0]


def _taught_value(value: Any, depth: int = 0) -> Any:
    """A value, a list of values, or a list of tables, which are child records."""
    if isinstance(value, dict):
        raise ValueError('write child records as a list, as in [{ size = "1 l", price = 19.9 }]')
    if not (isinstance(value, list) and any(isinstance(item, dict) for item in value)):
        return _typed_value(value)
    if depth >= MAX_NESTING:
        raise ValueError(f"child records nest {MAX_NESTING} deep at most")
    if not all(isinstance(item, dict) and item for item in value):
        raise ValueError("each child record is a table with at least one field")
    return [
        _with_own_field({_sql_name(str(k)): _taught_value(v, depth + 1) for k, v in item.items()}) for item in value
    ]


def _with_own_field(fields: dict[str, Any]) -> dict[str, Any]:
    if fields and all(isinstance(value, list) for value in fields.values()):
        raise ValueError("give the record a field of its own beside its children, such as its name")
    return fields


def _example(page: str, table: str, fields: Mapping[str, Any]) -> Example:
    children = {
        name: tuple(_example(page, child_table(table, name), child) for child in value)
        for name, value in fields.items()
        if isinstance(value, list)
    }
    return Example(page, table, {name: fields[name] for name in fields if name not in children}, children=children)


_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Name = Annotated[str, AfterValidator(_sql_name)]
_Patterns = Annotated[tuple[Annotated[str, AfterValidator(_regular_expression)], ...], _OneOrMore]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, coerce_numbers_to_str=True)


class ExampleEntry(_Strict):
    page: str
    table: _Name | None = None
    fields: Annotated[dict[_Name, Annotated[Any, PlainValidator(_taught_value)]], AfterValidator(_with_own_field)] = (
        Field(min_length=1)
    )


class FeaturesEntry(_Strict):
    table: _Name | None = None
    record: str
    fields: dict[_Name, str] = Field(min_length=1)

    @model_validator(mode="after")
    def _selectors_compile(self) -> Self:
        from webharvest.learning.selectors import compile_features

        try:
            compile_features(Features(self.table or "", self.record, self.fields))
        except HarvestError as error:
            raise ValueError(str(error)) from None
        return self


class TableEntry(_Strict):
    key: Annotated[tuple[str, ...], _OneOrMore] = ()
    types: dict[str, FieldType] = {}
    fields: Annotated[tuple[_Name, ...], _OneOrMore] = ()
    """To be found with no example."""


class Render(_Strict):
    wait_for: str | None = None
    click: str | None = None
    clicks: int = Field(default=50, ge=0)
    scrolls: int = Field(default=0, ge=0)

    @property
    def turns_pages(self) -> bool:
        return bool(self.click or self.scrolls)


class Login(_Strict):
    url: str
    fields: dict[str, str] = Field(min_length=1, repr=False)


class Search(_Strict):
    url: str
    queries: Annotated[tuple[str, ...], _OneOrMore] = ()
    queries_file: str | None = None
    pages: int | None = Field(default=None, ge=1)
    """The most pages of results to read for each query."""
    ranks: bool = True


class Site(_Strict):
    name: str
    path: Path | None = None
    """The file, for messages and for the files that it names."""

    start_urls: Annotated[tuple[Annotated[str, AfterValidator(_web_address)], ...], _OneOrMore] = ()
    allow: _Patterns = ()
    deny: _Patterns = ()
    follow: bool = True
    urls_file: str | None = None
    render: Annotated[Render | None, BeforeValidator(lambda v: {} if v is True else None if v is False else v)] = None
    login: Login | None = None
    search: Search | None = None
    schedule: str | None = None
    schedule_new: str | None = None
    rules_path: str | None = Field(default=None, alias="rules")
    examples: tuple[ExampleEntry, ...] = ()
    features: tuple[FeaturesEntry, ...] = ()
    tables: dict[_Name, TableEntry] = {}
    alerts: tuple[AlertEntry, ...] = ()
    # Kept as written, so that a file can be listed and learned from without its secrets.
    written_headers: dict[str, str] = Field(default={}, alias="headers", repr=False)
    written_cookies: dict[str, str] = Field(default={}, alias="cookies", repr=False)
    written_settings: dict[str, Any] = Field(default={}, alias="settings", repr=False)

    @model_validator(mode="after")
    def _tables_name_taught_fields(self) -> Self:
        taught = self._taught_fields()
        if both := [table for table, entry in self.tables.items() if entry.fields and table in taught]:
            raise ValueError(f"tables.{both[0]}: its examples or features name its fields already; delete `fields`")
        taught |= {table: set(entry.fields) for table, entry in self.tables.items() if entry.fields}
        for table, entry in self.tables.items() if taught else ():
            if table not in taught:
                raise ValueError(f"tables.{table}: nothing teaches that table; there is {', '.join(taught)}")
            if unknown := sorted({*entry.key, *entry.types} - taught[table]):
                raise ValueError(f"tables.{table}: {unknown[0]!r} is not among {', '.join(sorted(taught[table]))}")
        return self

    @model_validator(mode="after")
    def _settings_hold_no_password(self) -> Self:
        for key in ("WEBHARVEST_DB", "WEBHARVEST_REDIS"):
            if _URL_PASSWORD.search(str(self.written_settings.get(key, ""))):
                raise ValueError(f"settings.{key}: keep the password in the environment, and write ${{NAME}} here")
        return self

    @property
    def origin(self) -> str:
        return str(self.path or self.name)

    @property
    def default_table(self) -> str:
        """The site's name, as SQL takes it without quotes."""
        name = re.sub(r"\W+", "_", self.name).strip("_").lower() or "records"
        name = f"site_{name}" if name[0].isdigit() else name
        return name.encode()[:_LONGEST_NAME].decode(errors="ignore")

    @property
    def keys(self) -> dict[str, tuple[str, ...]]:
        return {table: entry.key for table, entry in self.tables.items() if entry.key}

    @property
    def example_urls(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.url_of(example.page) for example in self.examples))

    @cached_property
    def headers(self) -> dict[str, str]:
        return self._from_environment("headers", self.written_headers)

    @cached_property
    def cookies(self) -> dict[str, str]:
        return self._from_environment("cookies", self.written_cookies)

    @cached_property
    def login_fields(self) -> dict[str, str]:
        return self._from_environment("login.fields", self.login.fields if self.login else {})

    @cached_property
    def alert_urls(self) -> tuple[str, ...]:
        return tuple(self._expanded("alerts.to", alert.to) for alert in self.alerts)

    @cached_property
    def settings(self) -> dict[str, Any]:
        return self._from_environment("settings", self.written_settings)

    @cached_property
    def urls(self) -> tuple[str, ...]:
        """The watch list: a URL a line, with blank lines and `#` comments passed over."""
        if self.urls_file is None:
            return ()
        path = self._beside(self.urls_file)
        urls = []
        for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
            try:
                if line and not line.startswith("#"):
                    urls.append(_web_address(self.url_of(line) if line.startswith("/") else line))
            except ValueError as error:
                raise HarvestError(f"{path}, line {number}: {error}") from None
        return tuple(dict.fromkeys(urls))

    @cached_property
    def queries(self) -> tuple[str, ...]:
        """Those of `[search]`, and of its file: a query a line, with blank lines passed over."""
        if self.search is None:
            return ()
        lines = read_text(self._beside(self.search.queries_file)).splitlines() if self.search.queries_file else ()
        queries = tuple(dict.fromkeys(filter(None, map(str.strip, (*self.search.queries, *lines)))))
        if not queries:
            raise HarvestError(f"{self.origin}: search.queries: name a query here, in queries_file or with -a query=")
        return queries

    @cached_property
    def rules(self) -> RuleSet | None:
        """The pinned rules."""
        return rules_file.load(self._beside(self.rules_path)) if self.rules_path else None

    @cached_property
    def tokens(self) -> Tokens:
        """Those in the site's URLs."""
        searched = [self.search.url] if self.search else []
        urls = (*self.start_urls, *(example.page for example in self.examples), *self.urls, *searched)
        variables = (found for url in urls for found in VARIABLE.finditer(_ORIGIN.sub("", url)))
        return Tokens(urls, {found[1]: self._expanded("URLs", found[0]) for found in variables})

    def without_tokens(self) -> Self:
        """The site as a crawl knows it, with stand-ins for its `tokens`."""

        def hidden(url: str) -> str:
            origin = found[0] if (found := _ORIGIN.match(url)) else ""
            return self._expanded("URLs", origin) + self.tokens.hide_in(url[len(origin) :])

        changes: dict[str, object] = {
            "tokens": self.tokens,
            "start_urls": tuple(map(hidden, chain.from_iterable(map(urls_in_range, self.start_urls)))),
            "urls": tuple(map(hidden, self.urls)),
            "examples": tuple(example.model_copy(update={"page": hidden(example.page)}) for example in self.examples),
        }
        if self.search:
            changes["search"] = self.search.model_copy(update={"url": hidden(self.search.url)})
        return self.model_copy(update=changes)

    def url_of(self, page: str) -> str:
        return urljoin(self.start_urls[0] if self.start_urls else "", page.strip())

    def teaching(self, locate: Callable[[str], str] | None = None) -> Teaching:
        """`locate` turns an example's `page` into the name of a Page; by default, into its URL."""
        locate = locate or self.url_of
        # An empty list of children says nothing, unlike an empty list of values.
        nested = {(e.table, name) for e in self.examples for name, value in e.fields.items() if isinstance(value, list)}
        given = [{k: v for k, v in e.fields.items() if v or (e.table, k) not in nested} for e in self.examples]
        return Teaching(
            tuple(
                _example(locate(e.page), e.table or self.default_table, fields)
                for e, fields in zip(self.examples, given, strict=True)
            ),
            tuple(Features(f.table or self.default_table, f.record, f.fields) for f in self.features),
            {table: entry.types for table, entry in self.tables.items() if entry.types},
            wanted={table: tuple(dict.fromkeys(entry.fields)) for table, entry in self.tables.items() if entry.fields},
        )

    def _taught_fields(self) -> dict[str, set[str]]:
        entries: tuple[ExampleEntry | FeaturesEntry, ...] = (*self.examples, *self.features)
        taught: dict[str, set[str]] = {}
        for entry in entries:
            taught.setdefault(entry.table or self.default_table, set()).update(entry.fields)
        examples = list(self.teaching(str).examples)
        for example in examples:
            taught.setdefault(example.table, set()).update(example.fields)
            examples += (child for children in example.children.values() for child in children)
        return taught

    def _beside(self, name: str) -> Path:
        return (self.path.parent if self.path else Path()) / Path(name).expanduser()

    def _from_environment(self, section: str, values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: self._expanded(f"{section}.{key}", value) if isinstance(value, str) else value
            for key, value in values.items()
        }

    def _expanded(self, key: str, text: str) -> str:
        try:
            return VARIABLE.sub(lambda match: os.environ[match[1]], text)
        except KeyError as unset:
            raise HarvestError(f"{self.origin}: {key}: set {unset} in the environment") from None
