"""Fits the weights by which a page on which a detail rule fires is taken for a record's page, or shut out.

python -m benchmarks.fit_pages
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from benchmarks import fitting, reteaching
from benchmarks.fitting import Choice, Option
from benchmarks.reteaching import Task
from webharvest.errors import HarvestError
from webharvest.learning.gates.admission import Survey
from webharvest.learning.groups import spread
from webharvest.learning.learner import grouped
from webharvest.learning.taught import from_examples

_KINDS = ("details", "shops", "articles", "oneshot", "sites", "apps")
_FOR_A_PAGE = ("page", "same_kind")
_FAULT = 3.0
"""What a sign against a page weighs until the corpus says otherwise."""
_STIFFNESS = 1
_FROM_A_SITE = 12  # pages of either kind, or the large sites would decide alone
_PAGES = 4  # of each template


def choices(task: Task) -> Iterator[Choice]:
    """The pages that the learner has to judge, for the rule and for its first one and two fields."""
    groups, true = grouped(task.names, task.load, [task.example.page]), dict(task.truth)
    try:
        rule = from_examples([task.example], groups).rules[0]
    except HarvestError:
        return
    for fields in () if rule.is_list else dict.fromkeys([rule.fields, rule.fields[:2], rule.fields[:1]]):
        survey = Survey(replace(rule, fields=fields), groups, [task.example.page])
        for group in groups if survey.own else ():
            is_own = group.template in rule.templates
            seen = [each for each in survey.on(group) if not (is_own and survey.prototype.is_typical(each))]
            # A record's other addresses are neither right nor wrong.
            clear = [each for each in seen if each.page.name in true or not _is_alias(each.page.name, task)]
            for sighting in spread(clear, _PAGES):
                evidence = survey.prototype.evidence(sighting, survey.frame(but=group.template), is_own)
                is_record = sighting.page.name in true or task.kind not in ("sites", "apps")
                yield Choice(task.site, [Option({}, not is_record), Option(evidence, is_record)])


def _is_alias(name: str, task: Task) -> bool:
    return "?" in name or task.load(name).canonical in dict(task.truth)


def main() -> None:
    alike = defaultdict(list)
    for choice in (choice for kind in _KINDS for task in reteaching.tasks(kind, turns=2) for choice in choices(task)):
        alike[choice.site, choice.options[1].merit].append(choice)
    found = [choice for some in alike.values() for choice in spread(some, _FROM_A_SITE)]
    faults = found[0].options[1].features.keys() - _FOR_A_PAGE
    print(fitting.refit("pages", found, dict.fromkeys(faults, _FAULT), _STIFFNESS))


if __name__ == "__main__":
    main()
