"""Guards that keep a rule off the nodes which look like its value in every way but their role."""

from collections.abc import Sequence
from dataclasses import replace

from webharvest.document.roles import is_struck, names_list_price
from webharvest.document.vocabulary import names
from webharvest.learning.annotation import Location
from webharvest.learning.fields.trials import Bench
from webharvest.learning.markup.naming import is_price
from webharvest.rules.rule import FieldRule
from webharvest.values.currencies import signs_in

STRUCK, FORMER, SIDE_AMOUNT, REVISION = "is-struck()", "is-former()", "is-side-amount()", "is-revision()"


def guards_for(field: str, location: Location, bench: Bench) -> list[str]:
    """The tests for what a field must not read. A role that the example has is wanted."""
    tests = []
    if (
        bench.teaches_dates
        and (location.shown or location.attribute == "datetime")
        and not names("updated").search(field)
    ):
        tests = [REVISION]
    elif is_current_price(field, location, bench):
        tests = [STRUCK if names_list_price(field) or bench.passes(FORMER, location.node) else FORMER, SIDE_AMOUNT]
    return [test for test in tests if not bench.passes(test, location.node)]


def is_current_price(field: str, location: Location, bench: Bench) -> bool:
    is_money = bench.teaches_amounts and location.shown and (is_price(field) or bool(signs_in(location.text)))
    return is_money and not is_struck(location.node)


def avoiding(rule: FieldRule, above: Sequence[str], inside: Sequence[str] = ()) -> FieldRule:
    """Without the nodes that pass one of the tests `above`, and without their parts that pass one of those `inside`."""
    tests = [test for test in above if test not in rule.path]
    nodes = f"({rule.path})" if " | " in rule.path else rule.path
    path = f"{nodes}[not({' or '.join(tests)})]" if tests and rule.path != "." else rule.path
    exclude = {*rule.exclude, f".//*[{' or '.join(inside)}]"} if inside and rule.source == "text" else set(rule.exclude)
    return replace(rule, path=path, exclude=tuple(sorted(exclude)))
