"""Fits the weights by which one example is taken for a record of a list, or for its page's own record.

python -m benchmarks.fit_records
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from benchmarks import fitting, reteaching
from benchmarks.fitting import Choice, Option
from webharvest.learning.groups import sample, spread
from webharvest.learning.lists.subjects import evidence_for, lists_around

_KINDS = ("lists", "tables", "details", "shops", "oneshot", "sites", "apps")
_FOR_A_LIST = ("list", "linked", "table_row")
_FAULT = 2.0
"""What a sign against a list weighs until the corpus says otherwise."""
_STIFFNESS = 0.5


def choices() -> Iterator[Choice]:
    """A user may want fewer fields than were labelled, so each example is also tried with one or two of them."""
    for task in (task for kind in _KINDS for task in reteaching.tasks(kind, turns=2)):
        example, is_list = task.example, task.kind in ("lists", "tables")
        pages = {name: task.load(name) for name in sample(task.names, [example.page], 6)}
        wanted = sum(page == example.page for page, _ in task.truth)
        names = [name for name in example.fields if name != "body"]
        parts = [names, *spread([part for size in (1, 2) for part in combinations(names, size)], 4)]
        for part in dict.fromkeys(map(tuple, filter(None, parts))):
            options = [Option({}, not is_list)]
            for found in lists_around(replace(example, fields={name: example.fields[name] for name in part}), pages):
                counts = len(found.here), wanted
                options.append(Option(evidence_for(found), is_list and round(min(counts) / max(counts), 1)))
            if len(options) > 1:
                yield Choice(task.site, options)


def main() -> None:
    found = list(choices())
    faults = found[0].options[1].features.keys() - _FOR_A_LIST
    print(fitting.refit("records", found, dict.fromkeys(faults, _FAULT), _STIFFNESS))


if __name__ == "__main__":
    main()
