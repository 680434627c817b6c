"""Teaching a detail page in a line, and reading other pages with what was learned."""

from dataclasses import dataclass

from webharvest.document.page import Page
from webharvest.learning.annotation import Region
from webharvest.learning.examples import annotator
from webharvest.learning.teaching import Example
from webharvest.rules.apply import read_field
from webharvest.rules.rule import Rule

SITE = "https://shop.example"


def page(body, head="", name="other"):
    html = f'<html lang="en"><head>{head}</head><body>{body}</body></html>'
    return Page(name, html, f"{SITE}/items/{name}")


def _named(given, name):
    return Page(name, given.html, f"{SITE}/items/{name}") if isinstance(given, Page) else page(given, name=name)


@dataclass
class Taught:
    rule: Rule
    warnings: tuple[str, ...]

    def read(self, given):
        """The raw values of a page, or of a page with this body."""
        other = _named(given, "other")
        return {field.name: read_field(field, other.root, other) for field in self.rule.fields}


def teach(*examples, unlabelled=(), tolerant=False):
    """Each example is a page or a body, and its fields."""
    pages = {f"example{n}": _named(given, f"example{n}") for n, (given, _) in enumerate(examples)}
    taught = [Example(name, "items", fields) for name, (_, fields) in zip(pages, examples, strict=True)]
    others = [_named(given, f"unlabelled{n}") for n, given in enumerate(unlabelled)]
    annotations = [a for e in taught for a in annotator.annotate(e, Region.of(pages[e.page]), tolerant=tolerant)]
    rule, warnings = annotator.teach("items", annotations, others)
    return Taught(rule, tuple(warnings))
