"""Scrapy's feeds, for rows: money is a number, and children are nested. Other items are left to Scrapy."""

from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from typing import Any

from scrapy import exporters
from scrapy.utils.serialize import ScrapyJSONEncoder

from webharvest.jsontext import shown, to_json, to_text
from webharvest.rows import Row


class _RowEncoder(ScrapyJSONEncoder):
    def encode(self, o: Any) -> str:
        return to_json(o)


class _Json(exporters.BaseItemExporter):
    encoder: Any

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._encoders = {False: self.encoder, True: _RowEncoder()}

    def get_serialized_fields(self, item: Any, *args: Any, **kwargs: Any) -> Iterable[tuple[str, Any]]:
        self.encoder = self._encoders[isinstance(item, Row)]
        return super().get_serialized_fields(item, *args, **kwargs)


class JsonItemExporter(_Json, exporters.JsonItemExporter):
    pass


class JsonLinesItemExporter(_Json, exporters.JsonLinesItemExporter):
    pass


class _Converting(exporters.BaseItemExporter):
    """Turns a row's values into what its format can hold."""

    @staticmethod
    def convert(value: Any) -> Any:
        return _nested(value, to_text)

    def get_serialized_fields(self, item: Any, *args: Any, **kwargs: Any) -> Iterable[tuple[str, Any]]:
        item = {name: self.convert(value) for name, value in item.items()} if isinstance(item, Row) else item
        return super().get_serialized_fields(item, *args, **kwargs)


class XmlItemExporter(_Converting, exporters.XmlItemExporter):
    pass


class CsvItemExporter(_Converting, exporters.CsvItemExporter):
    @staticmethod
    def convert(value: Any) -> Any:
        is_nested = isinstance(value, dict) or (isinstance(value, list) and any(isinstance(v, Row) for v in value))
        return to_json(value) if is_nested else _nested(value, to_text)


class MarshalItemExporter(_Converting, exporters.MarshalItemExporter):
    @staticmethod
    def convert(value: Any) -> Any:
        return _nested(value, _marshalled)


def _nested(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, list):
        return [_nested(item, convert) for item in value]
    if isinstance(value, dict):
        return {name: _nested(item, convert) for name, item in shown(value).items()}
    return "" if value is None and convert is to_text else convert(value)


def _marshalled(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else value.isoformat() if isinstance(value, date) else value
