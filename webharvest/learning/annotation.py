"""What annotators say and the inducer learns from."""

from dataclasses import dataclass

from webharvest.learning.examples.lessons import Region, Taught
from webharvest.learning.examples.locate import Spot


@dataclass(frozen=True)
class Annotation:
    """This text is that field of that record. An annotator may be wrong now and then: the inducer outvotes it."""

    record: Region
    field: str
    values: tuple[Taught, ...]
    """Several for a list, and none if the record lacks the field."""
    places: tuple[Spot, ...] = ()
    """Where the first value stands. With none, the inducer looks for it in the record."""
    many: bool = False
    confidence: float = 1
    """1 for what a user has typed."""
