"""What a page's other children say of which stored row one of them is."""

from collections import Counter
from collections.abc import Sequence

from webharvest.store.records import StoredRow
from webharvest.store.sightings import Sighting
from webharvest.urls import FIRST


class Neighbours:
    """The witnesses are the children that only one row can be. One that is pinned says nothing of its page."""

    def __init__(self, children: Sequence[Sighting], stored: Sequence[StoredRow]) -> None:
        self._counts = Counter(record.key for record in stored)
        single = {record.key: record for record in stored if not self.has_twin(record)}
        pairs = [(child, single[child.key]) for child in children if child.key in single]
        self._witnesses = [pair for pair in pairs if _start(*pair, step=1)]
        starts = {step: Counter(_start(*pair, step) for pair in self._witnesses) for step in (1, -1)}
        self._step = min(starts, key=lambda step: len(starts[step]))  # -1 on a page in reverse order
        self._starts = starts[self._step] or Counter([0])
        self._renumbered = {child for child, record in pairs if child.source.traits != record.source.traits}
        self._stored_ids, self._shown_ids = ({each.source.traits for each in some} for some in (stored, children))

    def has_twin(self, record: StoredRow) -> bool:
        return self._counts[record.key] > 1

    def votes(self, child: Sighting, record: StoredRow) -> int:
        """How many witnesses were as far from the row as they are from the child."""
        return self._starts[_start(child, record, self._step)]

    def is_in_place(self, child: Sighting, record: StoredRow) -> bool:
        """One witness against others may be a twin."""
        if not _start(child, record, step=1):
            is_on_top = not self._witnesses or child.source.fullness > self._witnesses[0][0].source.fullness
            return is_on_top and record.source.directness == -FIRST
        return bool(self._witnesses) and self.votes(child, record) >= min(2, len(self._witnesses))

    def has_other_id(self, child: Sighting, record: StoredRow) -> bool:
        """Ids that count a page's entries, or are made anew for each request, would change for the others too."""
        ours, theirs = child.source.traits, record.source.traits
        are_unlike = bool(ours and theirs) and ours not in self._stored_ids and theirs not in self._shown_ids
        return are_unlike and self._renumbered <= {child} and any(each is not child for each, _ in self._witnesses)


def _start(child: Sighting, record: StoredRow, step: int) -> int:
    """The position at which the child's page starts, if it is that row."""
    return (record.position or 0) + step * child.source.fullness
