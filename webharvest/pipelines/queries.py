"""Adds to each row the search that found it. The store keeps those of earlier runs beside it."""

from dataclasses import replace
from typing import Any

from w3lib.url import url_query_parameter

from webharvest.rows import Column, Row, Scalar

QUERIES = Column("queries", many=True, accumulates=True)


class QueriesPipeline:
    def process_item(self, item: Any) -> Any:
        # From the page's address, not the spider: a run may release rows that an interrupted one held back.
        if isinstance(item, Row) and (query := url_query_parameter(str(item["_page"]), "q")):
            item[QUERIES.name] = list[Scalar]([query])
            item.table = replace(item.table, columns=(*item.table.columns, QUERIES))
            if item.reads is not None:
                item.reads |= {QUERIES.name}
        return item
