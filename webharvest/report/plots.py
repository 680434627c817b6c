"""Where the bars and lines of small plots stand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple, Self

_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d+)?")
_WIDEST_BAR = 14
_FLAT = 1.5  # the height of a zero, which must not look like a run with no figure


class Bar(NamedTuple):
    index_of_run: int
    value: float
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Plot:
    """Bars rise from zero, so a small change looks small."""

    width: ClassVar[int] = 180
    height: ClassVar[int] = 36
    bars: list[Bar]

    @classmethod
    def of(cls, values: Sequence[float | None], top: float = 0) -> Self:
        """A run with no value leaves a gap. By default the largest value fills the height."""
        top = top or max(filter(None, values), default=1)
        step = min(cls.width / len(values), _WIDEST_BAR)
        bars = []
        for index, value in enumerate(values):
            if value is not None:
                height = max(cls.height * value / top, _FLAT)
                box = (index * step, cls.height - height, 0.75 * step, height)
                bars.append(Bar(index, value, *(round(length, 1) for length in box)))
        return cls(bars)


@dataclass(frozen=True)
class StepPlot:
    """A number over time. It stays level until it is seen to change, and the line breaks where it had no value."""

    width: ClassVar[int] = 600
    height: ClassVar[int] = 120
    path: str
    low: str
    high: str
    start: datetime
    end: datetime

    @classmethod
    def of(cls, values: Sequence[tuple[datetime, str | None]], until: datetime) -> Self | None:
        """None for a number that has never changed."""
        texts = {float(text): text for _, text in values if text and _NUMBER.fullmatch(text)}
        if len(texts) < 2:
            return None
        low, high, start, end = min(texts), max(texts), values[0][0], max(until, values[-1][0])
        xs = [0.95 * cls.width * ((moment - start) / (end - start or timedelta(1))) for moment, _ in values]
        path, pen = "", "M"
        for (_, text), x, next_x in zip(values, xs, [*xs[1:], cls.width], strict=True):
            if text and _NUMBER.fullmatch(text):
                path, pen = (
                    f"{path}{pen}{x:.1f} {cls.height * (high - float(text)) / (high - low):.1f}H{next_x:.1f}",
                    "L",
                )
            else:
                pen = "M"
        return cls(path, texts[low], texts[high], start, end)
