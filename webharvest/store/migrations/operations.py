"""Alembic's operations, made safe to repeat. MySQL keeps what a script did before it was cut short."""

from collections.abc import Callable
from typing import Any

import alembic.op
from sqlalchemy.exc import DBAPIError

_DONE_BEFORE = (1050, 1060, 1061, 1091)  # the table, the column or the index is there, or the column is not


class _Repeatable:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        def operation(*arguments: Any, **options: Any) -> Any:
            try:
                return getattr(alembic.op, name)(*arguments, **options)
            except DBAPIError as error:
                if error.orig is None or error.orig.args[0] not in _DONE_BEFORE:
                    raise

        return operation


op = _Repeatable()
