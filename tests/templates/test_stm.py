import pytest

from benchmarks.clustering_stm import Forest
from webharvest.document.page import Page


@pytest.mark.parametrize("remember", [True, False])
def test_the_benchmarks_tree_matching_keeps_order_and_layers(remember):
    forest = Forest(remember)
    a = forest.add(Page("a", "<div><b></b><i></i></div><p><u></u></p>").root)
    b = forest.add(Page("b", "<div><i></i><b></b></div><u></u><p></p>").root)
    assert forest.matching(a, b) == 6  # html, head, body, div, one of b and i, p
    assert forest.distance(a, b) == pytest.approx(1 - 6 / 8)
    assert forest.distance(a, a) == 0
