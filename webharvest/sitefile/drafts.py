"""Writes a site file whose examples are the fields that were discovered, for the user to rename and trim."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.redaction import with_variables
from webharvest.rules import RuleSet

_HEADING = """\
# These examples were read from the site. Rename a field or a table as you like, in each of its
# examples, and delete those that you do not want. Then see the rows: webharvest try {path}

"""


def check_free(path: Path | None) -> None:
    if path and path.exists():
        raise HarvestError(f"{path} exists already. Name another file, or delete it.")


def write(path: Path, start_urls: Sequence[str], rules: RuleSet, pages: Iterable[Page]) -> None:
    from webharvest.learning.annotators.examples import examples_for, written

    sections = [tomli_w.dumps({"start_urls": list(map(with_variables, start_urls))})] if start_urls else []
    for example in examples_for(rules, pages):
        place = tomli_w.dumps({"page": with_variables(example.page), "table": example.table})
        fields = "".join(_line(name, value) for name, value in written(example).items())
        sections.append(f"[[examples]]\n{place}[examples.fields]\n{fields}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_HEADING.format(path=path) + "\n".join(sections), encoding="utf-8")


def _line(name: str, value: Any) -> str:
    """Children are inline tables. tomli_w would give long ones sections of their own, outside the example."""
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return tomli_w.dumps({name: value})
    children = (", ".join(_line(*field).rstrip() for field in child.items()) for child in value)
    lines = "".join(f"    {{ {child} }},\n" for child in children)
    return tomli_w.dumps({name: []}).removesuffix("]\n") + f"\n{lines}]\n"
