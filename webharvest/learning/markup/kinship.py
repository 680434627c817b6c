"""Which elements of a site's pages play the same part as a given one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from webharvest.document.data import KEY
from webharvest.document.page import Element
from webharvest.document.roles import is_named_aside
from webharvest.document.text import HEADINGS
from webharvest.document.tree import neighbours_of
from webharvest.learning.markup.regions import route
from webharvest.learning.markup.steps import STATES, classes_of, is_generated, steps

_SECTIONS = frozenset({"dl", "ol", "section", "table", "tbody", "ul"})
_SHAPE_DEPTH = 3
_MANY_IDS = 6  # fewer words may be names, such as those of a picture's sizes


class Kinship:
    """Compares elements with those of one page."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._names: dict[Element, frozenset[str]] = {}

    def names(self, element: Element) -> frozenset[str]:
        """The classes that say what an element is. A hash counts if it recurs, since a record's number does not."""
        if element not in self._names:
            own = classes_of(element)
            lasting = {name for name in own if not is_generated(name) or self._uses[name] > 1} - STATES
            if lasting and all(name[-1].isdigit() for name in lasting):  # a stripe such as `bg1` names only some
                lasting.update(own)
            self._names[element] = frozenset(() if _is_filed_by_id(element) else lasting - STATES)
        return self._names[element]

    def alike(self, model: Element, other: Element) -> bool:
        if model.tag != other.tag:
            return False
        if model.tag in ("td", "th") and _column(model) == _column(other):
            return True  # a cell's class often says what state its row is in
        names = self.names(model)
        return model.tag in ("html", "body") or not names or not names.isdisjoint(classes_of(other))

    def follow(self, way: Sequence[Element], starts: Iterable[Element]) -> list[Element]:
        """Where a way like the given one leads from each start, child by child."""
        found = list(starts)
        for model in way:
            found = [child for parent in found for child in parent if self.alike(model, child)]
        return found

    def has_twin(self, record: Element, node: Element, other: Element) -> bool:
        """Whether `other` holds, at any depth, the very markup of the record's `node` from its heading or class on."""
        way = route(record, node)[-3:]
        headings = [at for at, step in enumerate(way) if step.tag in HEADINGS]
        starts = headings[:1] or [at for at, step in enumerate(way) if self.names(step)][-1:]
        if not starts:
            return False
        first, *rest = way[starts[0] :]
        names = self.names(first)
        twins = (
            each for each in other.iter(first.tag) if not names or 2 * len(names & {*classes_of(each)}) > len(names)
        )
        return bool(self.follow(rest, twins))

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(name for element in self._root.iterfind(".//*[@class]") for name in classes_of(element))


def same_place(one: Element, other: Element) -> bool:
    """Whether two elements lie in one container, or in two sections of one list. A sidebar is neither."""
    ours, theirs = list(one.iterancestors()), list(other.iterancestors())
    return len(ours) == len(theirs) and all(map(_same_section, ours[:-2], theirs[:-2]))


def surroundings(element: Element) -> set[str]:
    """The names of everything around an element."""
    return {name for above in list(element.iterancestors())[:-2] for name in (above.tag, *_words(above))}


def shape(element: Element) -> frozenset[str]:
    """The tags, classes and attributes in an element's upper levels."""
    traits = set()
    level = [("", element)]
    for depth in range(_SHAPE_DEPTH + 1):
        for path, node in level:
            traits.add(f"{path}/{node.tag}")
            traits |= {f"{path}/{node.tag}.{name}" for name in classes_of(node) if name not in STATES}
            traits |= {f"{path}/{node.tag}@{name!s}" for name in node.attrib if depth < 2}
        level = [(f"{path}/{node.tag}", child) for path, node in level for child in node]
    return frozenset(traits)


def resemblance(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other)


def is_array(element: Element) -> bool:
    """In JSON, also an object that files like objects under their ids."""
    if element.tag == "ul":
        return True
    some = list(islice(element, _MANY_IDS))
    are_ids = len(some) == _MANY_IDS or all(any(map(str.isdigit, each.get("class", ""))) for each in some)
    return len(some) > 1 and are_ids and all(map(_is_filed_by_id, some))


def _is_filed_by_id(element: Element) -> bool:
    """In JSON, a key that leads to an object like its neighbour's is an id and no name."""
    if KEY not in element.attrib or element.tag != "div" or len(element) < 2 or len(classes_of(element)) > 1:
        return False
    ours, *theirs = (frozenset(child.get("class", "") for child in each) for each in (element, *neighbours_of(element)))
    return any(resemblance(ours, keys) > 0.5 for keys in theirs)


def _column(cell: Element) -> tuple[int, int]:
    row = cell.getparent()
    return (0, 0) if row is None else (row.index(cell), len(row))


def _same_section(one: Element, other: Element) -> bool:
    if one is other or (one.tag == other.tag and _words(one) == _words(other)):
        return True
    if one.tag != other.tag or is_named_aside(one) != is_named_aside(other):
        return False
    names = [{step.xpath for step in steps(element) if step.is_named} for element in (one, other)]
    return bool(names[0] & names[1]) or (one.tag in _SECTIONS and classes_of(one) == classes_of(other))


def _words(element: Element) -> set[str]:
    names = (*classes_of(element), element.get("id", ""))
    return {name for name in names if name and not is_generated(name) and not name[-1].isdigit()} - STATES
