"""Children that one page shows twice, as its most helpful review, or in a second list for small screens."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from webharvest.document.page import Element
from webharvest.document.text import is_sentence, outwards

_ENTRIES = ("article", "li", "tr")


def shown_again(children: Mapping[Element, Mapping[str, object]]) -> set[Element]:
    """Of equal messages in unlike boxes, all but those in the fullest box. In one list, equal messages are twins."""
    equal = defaultdict(list)
    for region, row in children.items():
        if any(isinstance(value, str) and is_sentence(value) for value in row.values()):
            equal[repr(dict(row))].append(region)
    pairs = [pair for regions in equal.values() for pair in pairwise(regions)]
    held = Counter(box for region in children for box in outwards(region)) if pairs else Counter()
    copies = set()
    for pair in pairs:
        ways = [outwards(region)[::-1] for region in pair]
        if any(above in children for way in ways for above in way[:-1]):  # a reply may repeat another
            continue
        boxes = next(boxes for boxes in zip(*ways, strict=False) if boxes[0] is not boxes[1])
        # With one child in each, they may be no more than their children's wrappers.
        are_lists = max(held[box] for box in boxes) > 1 or (len(children) == 2 and children.keys().isdisjoint(boxes))
        if are_lists and boxes[0].tag not in _ENTRIES and _name(boxes[0]) != _name(boxes[1]):
            copies.add(pair[held[boxes[0]] >= held[boxes[1]]])
    return copies


def _name(box: Element) -> str:
    return re.sub(r"\d|odd|even", "", f"{box.get('class')} {box.get('id')}")
