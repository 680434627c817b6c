"""What learning gives: rules, and what the user should know of them."""

from dataclasses import dataclass

from webharvest.rules.rule import RuleSet


@dataclass(frozen=True)
class Untaught:
    """A template that seems to hold records of `table`, but that no rule reads. `page` is one to teach it from."""

    template: str
    page: str
    table: str


@dataclass(frozen=True)
class Learned:
    rules: RuleSet
    warnings: tuple[str, ...] = ()
    untaught: tuple[Untaught, ...] = ()

    @property
    def advice(self) -> list[str]:
        untaught = (
            f"Template {each.template} may hold {each.table} too, but no rule reads it. "
            f"If it does, add an example from a page such as {each.page}"
            for each in self.untaught
        )
        return [*self.warnings, *untaught]
