"""A gate: the XPath that keeps a rule off the pages where it would fire wrongly.

It must also be true on pages that were never seen. So it rests on the markers least likely to change with a record:
the names of the elements that hold the record, or that hold the wrong match.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webharvest.document.roles import is_named
from webharvest.learning.gates.markers import markers_in, usual
from webharvest.learning.gates.sightings import RuleSighting

OPEN = "true()"

_MAX_CLAUSES = 8
_BEYOND_DOUBT = 0.8

# How far a clause is trusted, by where its marker stands.
_HOLDS_RECORD = 1.0
_HOLDS_WRONG_MATCH = 0.7
_BESIDE_RECORD = 0.4  # it may be optional, like a button that a sold-out product lacks
_BESIDE_WRONG_MATCH = 0.15  # an unseen record may have one too
_IN_PASSING = 0.05  # in a field it goes when the field does, and a breadcrumb says where a page is, not what


class Gate(NamedTuple):
    xpath: str
    leaks: list[RuleSighting]
    """The wrong sightings that no marker tells from the right ones."""


class _Clause(NamedTuple):
    marker: str
    demanded: bool
    """Whether a page must have the marker, or must not."""
    trust: float
    shuts: frozenset[RuleSighting]


def learn_gate(right: Sequence[RuleSighting], wrong: Sequence[RuleSighting]) -> Gate:
    """True on every page of `right`, and false on as many of `wrong` as a few clauses can make it."""
    if not right or not wrong:
        return Gate(OPEN, list(wrong))
    clauses = [*_demands(right, wrong), *_bans(right, wrong)]
    left, parts = frozenset(wrong), list[str]()
    while len(parts) < _MAX_CLAUSES and (clauses := [clause for clause in clauses if clause.shuts & left]):
        best = max(clauses, key=lambda clause: (clause.trust * len(clause.shuts & left), _is_quick(clause.marker)))
        parts.append(_either(best, clauses, left) if best.demanded else f"not({best.marker})")
        left -= best.shuts
    if len(parts) > 1:
        parts = [f"({part})" if " or " in part else part for part in parts]
    return Gate(" and ".join(parts) or OPEN, [sighting for sighting in wrong if sighting in left])


def _demands(right: Sequence[RuleSighting], wrong: Sequence[RuleSighting]) -> Iterator[_Clause]:
    always = usual([sighting.markers for sighting in right], 1)
    anchors = usual([sighting.anchors for sighting in right], 0.5)
    passing = {marker for sighting in right for markers in sighting.settings.values() for marker in markers}
    passing.update(marker for sighting in right for marker in sighting.in_texts)
    trails = (each for each in right[0].page.root.iterfind("body//*") if is_named(each, "breadcrumb"))
    passing.update(marker for trail in trails for crumb in trail.iterfind("li") for marker in markers_in(crumb))
    certainty = len(right) / (len(right) + 1)  # that what every page so far had, the next one has
    for marker, sureness in right[0].markers.items():
        if marker in always:
            place = _HOLDS_RECORD if marker in anchors else _IN_PASSING if marker in passing else _BESIDE_RECORD
            shuts = frozenset(sighting for sighting in wrong if marker not in sighting.markers)
            yield _Clause(marker, True, place * sureness * certainty, shuts)


def _bans(right: Sequence[RuleSighting], wrong: Sequence[RuleSighting]) -> Iterator[_Clause]:
    ever = {marker for sighting in right for marker in sighting.markers}
    around = Counter(marker for sighting in wrong for marker in sighting.anchors.union(*sighting.settings.values()))
    foreign = {
        marker: sureness for sighting in wrong for marker, sureness in sighting.markers.items() if marker not in ever
    }
    holders = defaultdict(list)
    for sighting in wrong:
        for marker in sighting.markers:
            holders[marker].append(sighting)
    for marker, sureness in foreign.items():
        shuts = frozenset(holders[marker])
        place = _HOLDS_WRONG_MATCH if 2 * around[marker] >= len(shuts) else _BESIDE_WRONG_MATCH
        yield _Clause(marker, False, place * sureness, shuts)


def _either(best: _Clause, clauses: Sequence[_Clause], left: frozenset[RuleSighting]) -> str:
    """A doubtful demand is met by any of a few markers, from different parts of the page, that do the same work."""
    if best.trust > _BEYOND_DOUBT:
        return best.marker
    work = best.shuts & left
    others = [clause for clause in clauses if clause.demanded and clause is not best and work <= clause.shuts]
    trust = max((clause.trust for clause in others), default=0)
    equals = [clause.marker for clause in others if clause.trust == trust >= best.trust / 3]
    return " or ".join(dict.fromkeys([best.marker, *equals[:1], *equals[-1:]]))


def _is_quick(marker: str) -> bool:
    return not marker.startswith("//")
