"""Simple Tree Matching (Yang, 1991), against which the clustering paper measures DSED."""

from typing import NamedTuple

from webharvest.document.page import Element


class Tree(NamedTuple):
    tag: str
    children: tuple[int, ...]
    size: int


class Forest:
    """Pages as trees of tags. Equal subtrees get one number, so that their matching can be remembered."""

    def __init__(self, remember: bool = True) -> None:
        self._trees: list[Tree] = []
        self._numbers: dict[Tree, int] = {}
        self._matched: dict[tuple[int, int], int] | None = {} if remember else None

    def add(self, element: Element) -> int:
        children = tuple(map(self.add, element))
        tree = Tree(element.tag, children, 1 + sum(self._trees[child].size for child in children))
        if tree not in self._numbers:
            self._numbers[tree] = len(self._trees)
            self._trees.append(tree)
        return self._numbers[tree]

    def distance(self, a: int, b: int) -> float:
        """1 less the matched nodes' share of the trees' mean size."""
        return 1 - 2 * self.matching(a, b) / (self._trees[a].size + self._trees[b].size)

    def matching(self, a: int, b: int) -> int:
        """The most pairs of nodes with one tag that keep their layer, their parents and their order."""
        one, other = self._trees[a], self._trees[b]
        if one.tag != other.tag:
            return 0
        if self._matched is not None and (known := one.size if a == b else self._matched.get((a, b))):
            return known
        above = [0] * (len(other.children) + 1)
        for child in one.children:
            row = [0]
            for column, partner in enumerate(other.children):
                row.append(max(row[-1], above[column + 1], above[column] + self.matching(child, partner)))
            above = row
        if self._matched is not None:
            self._matched[a, b] = above[-1] + 1
        return above[-1] + 1
