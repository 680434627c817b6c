"""A page that React streams has its slow parts at the end, hidden until a script moves each to its place."""

import re
from collections.abc import Iterator

import turbohtml

_PLACE = re.compile(r"[BP](?=:[0-9a-f]+$)")  # the part for `B:1` or `P:1` is `S:1`


def place_streamed(document: turbohtml.Document) -> None:
    places = {_PLACE.sub("S", each.attr("id") or ""): each for each in document.select("template[id*=':']")}
    for part in document.select("[id*='S:']:not(template)") if places else ():
        place = places.pop(part.attr("id") or "", None)
        if place is not None and place.parent is not None and part not in place.ancestors:
            for node in list(_fallback(place)):
                node.extract()
            place.replace_with(part)
            part.unwrap()


def _fallback(place: turbohtml.Element) -> Iterator[turbohtml.Node]:
    """What shows while the part loads. It stands between the comments `$?` and `/$`, and may have such pairs inside."""
    depth = _nesting(place.previous_sibling) if "B:" in (place.attr("id") or "") else 0
    for node in place.next_siblings:
        if depth < 1 or (depth := depth + _nesting(node)) < 1:
            return
        yield node


def _nesting(node: turbohtml.Node | None) -> int:
    mark = node.data if isinstance(node, turbohtml.Comment) else ""
    return mark.startswith("$") - (mark == "/$")
