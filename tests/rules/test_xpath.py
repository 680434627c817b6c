import random

import parsel
import pytest

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.rules.xpath import select

PREDICATES = [
    *("", "[1]", "[last()]", "[position()>1]", "[@class and position()=1]", "[count(b)]", "[@n+0]", "[@n div 1]"),
    *("[@class='x']", "[has-class('x')]", "[has-class('x', 'y')][2]", "[b[1]]", "[.//b][1]", "[not(.//p[1])]"),
    *("[@n - 1]", "[not(@class='//p]')]", "[normalize-space()][1]", "[(1)]", "[.5+.5]", " [ 2 ]", "[text() * 1]"),
]


def tree(generator, depth=4):
    tag, names = generator.choice(["div", "b"]), generator.choice(["x", "x y", " y\tx", "xy", ""])
    children = "".join(tree(generator, depth - 1) for _ in range(generator.randint(1, 3))) if depth else ""
    return f"<{tag} class='{names}' n={generator.randint(1, 3)}>{generator.randint(1, 2)}{children}</{tag}>"


def test_a_path_selects_what_parsel_would():
    generator = random.Random(1)
    root = Page("p", tree(generator) + tree(generator)).root
    for _ in range(600):
        tests = generator.choices(["div", "b", "*", "following-sibling::b"], k=generator.randint(1, 2))
        path = "." + "".join(f"//{test}{generator.choice(PREDICATES)}" for test in tests)
        assert select(path, root) == [found.root for found in parsel.Selector(root=root).xpath(path)], path


def test_a_class_may_hold_both_kinds_of_quote():
    root = Page("p", '<p class="a\'&quot;b c">x').root
    assert select("""//p[has-class(concat('a', "'", '"b'))]/text()""", root) == ["x"]


def test_a_path_that_fails_on_a_page_is_named():
    with pytest.raises(HarvestError, match=r"//p\[contains"):
        select("//p[contains(.)]", Page("p", "<p>x").root)
