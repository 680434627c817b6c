from webharvest.document.page import Page
from webharvest.learning.learner import learn_saved
from webharvest.learning.teaching import Example, Teaching
from webharvest.rules.extraction import matches
from webharvest.ui.uncertainty import UncertainCell, disagreements, gaps

TEAS = {"a": ("Acme", "Acme"), "b": ("Brew", "Brew"), "c": ("Cosy", "Acme"), "d": ("", ""), "e": ("Elm", "Elm")}
PAGES = {
    name: Page(name, f'<h1>Tea {name}</h1><p>By <b class="maker">{maker}</b></p><p>From <i class="seller">{seller}</i>')
    for name, (maker, seller) in TEAS.items()
}


def taught(**firms):
    teaching = Teaching(tuple(Example(at, "teas", {"name": f"Tea {at}", "firm": firm}) for at, firm in firms.items()))
    rules = learn_saved(PAGES, PAGES.get, teaching).rules
    return teaching, {name: matches(rules, page) for name, page in PAGES.items()}


def test_the_page_on_which_a_runner_up_reads_otherwise_is_offered_until_an_example_decides():
    teaching, found = taught(a="Acme")
    assert disagreements(teaching, PAGES, found) == [UncertainCell("teas", "firm", "c", 0)]
    teaching, found = taught(a="Acme", c="Cosy")
    assert disagreements(teaching, PAGES, found) == []


def test_an_empty_cell_is_offered_until_an_example_shows_that_the_field_is_optional():
    assert gaps(*taught(a="Acme")) == [UncertainCell("teas", "firm", "d", 0)]
    assert gaps(*taught(a="Acme", d="")) == []
