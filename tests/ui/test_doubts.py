from webharvest.document.page import Page
from webharvest.learning.learner import learn_saved
from webharvest.learning.teaching import Example, Features, Teaching
from webharvest.rules.extraction import matches
from webharvest.ui.doubts import Doubt, disagreements, gaps

PAGES = {
    name: Page(name, f'<h1>Tea {name}</h1><p>Maker: <b class="maker">{maker}</b></p><footer>{seller}</footer>')
    for name, maker, seller in [("a", "Acme", "Acme"), ("b", "Brew", "Brew"), ("c", "Cosy", "Acme"), ("d", "", "")]
}


def found_with(maker):
    rules = learn_saved(
        PAGES, PAGES.get, Teaching(features=(Features("teas", "html", {"name": "h1", "maker": maker}),))
    )
    return {name: matches(rules.rules, page) for name, page in PAGES.items()}


def taught(*examples):
    return Teaching(tuple(Example(page, "teas", {"name": f"Tea {page}", "maker": maker}) for page, maker in examples))


def test_the_page_on_which_two_rules_for_one_example_part_is_offered():
    assert disagreements(taught(("a", "Acme")), PAGES, found_with("footer")) == [Doubt("teas", "maker", "c", 0)]
    assert disagreements(taught(("a", "Acme")), PAGES, found_with(".maker")) == []


def test_an_empty_cell_is_offered_until_an_example_shows_that_the_field_is_optional():
    assert gaps(taught(("a", "Acme")), found_with(".maker")) == [Doubt("teas", "maker", "d", 0)]
    assert gaps(taught(("a", "Acme"), ("d", "")), found_with(".maker")) == []
