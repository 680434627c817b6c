"""What a column has shown about how it is written."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from webharvest.values.locale import Locale

DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("DMY", "MDY", "YMD")


@dataclass(frozen=True)
class Convention:
    """How a column writes its numbers or dates. What is left empty is settled value by value, or not at all."""

    decimal: str = ""
    """The mark before a fraction. The other mark may only group digits."""
    date_order: str = ""
    """The order of a date that is written in digits alone."""
    currency: str = ""
    """The ISO 4217 code of amounts that do not name their currency beyond doubt."""
    cents: bool = False
    """Amounts without a decimal mark count hundredths: 1999 is 19.99."""
    ranges: bool = False
    """Some amounts are ranges, so their high ends have a column."""
    language: str = ""
    """That of the pages which showed all this, as a tag such as `en-us`."""

    def on(self, locale: Locale) -> Self:
        """What holds of it on a page. One in another language follows its own customs, where they differ."""
        if not (self.language and locale.language) or locale.tag == self.language:
            return self
        learned, own = Locale.parse(self.language), Locale.parse(locale.tag)
        return replace(
            self,
            decimal=self.decimal if own.decimal == learned.decimal else "",
            date_order=self.date_order if own.date_order in (learned.date_order, "") else "",
            currency=self.currency if own.region in (learned.region, "") else "",
        )


def consensus(votes: Iterable[str]) -> str:
    """What four in five say: a stray value does not unsettle a column, but a site in two languages does."""
    counts = Counter(votes)
    return next((vote for vote, count in counts.items() if count >= 0.8 * counts.total()), "")
