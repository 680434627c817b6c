from collections import Counter

from webharvest.document.page import Page
from webharvest.drift.comparison import Comparison
from webharvest.drift.gating import intruders, outcasts, regated
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract

PAGES = {
    f"{kind}/{n}": Page(f"{kind}/{n}", f'<div class="{kind}"><h1>Lamp {n}</h1></div>')
    for kind in ("product", "preview")
    for n in range(8)
}


def rules(gate):
    return RuleSet((Rule("products", (FieldRule(Concept("name"), ".//h1"),), gate=gate, templates=("product",)),))


RIGHT = rules("//div[@class='product']")


def compared(now, kind, numbers):
    pages = [PAGES[f"{kind}/{n}"] for n in numbers]
    return [Comparison(page.name, kind, extract(RIGHT, page), extract(now, page)) for page in pages]


def pages_read_by(rule_set):
    return [name for name, page in PAGES.items() if extract(rule_set, page)]


def test_intruders_are_shut_out_although_their_like_passed_before_the_gate_opened():
    now = rules("true()")
    products, passed_earlier = compared(now, "product", range(8)), compared(RIGHT, "preview", range(4))
    found = intruders(compared(now, "preview", range(4, 8)), products, Counter())
    assert len(found) == 4
    assert pages_read_by(regated(now, [], found, products + passed_earlier, PAGES.get)) == pages_read_by(RIGHT)


def test_a_gate_that_shuts_out_its_own_pages_is_widened_to_them_alone():
    now = rules("//div[@id='renamed']")
    found = outcasts(now, compared(now, "product", range(8)), PAGES.get)
    assert pages_read_by(regated(now, found, [], compared(now, "preview", range(8)), PAGES.get)) == pages_read_by(RIGHT)


def test_a_page_that_gains_a_record_like_its_templates_is_no_intruder():
    new = Comparison("product/7", "product", [], extract(RIGHT, PAGES["product/7"]))
    assert intruders([new], compared(RIGHT, "product", range(7)), Counter()) == []
