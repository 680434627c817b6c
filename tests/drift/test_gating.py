from collections import Counter
from dataclasses import replace

from webharvest.document.page import Page
from webharvest.drift.gating import gated_like, is_intruder, shutting_out
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract

PRODUCTS, PREVIEWS = (
    [Page(f"{kind}/{n}", f'<div class="{kind}"><h1>Lamp {n}</h1></div>') for n in range(8)]
    for kind in ("product", "preview")
)
OPEN = Rule("products", (FieldRule(Concept("name"), ".//h1"),))


def rows(rule, pages):
    return [row for page in pages for row in extract(RuleSet((rule,)), page)]


def test_intruders_are_shut_out_with_their_like():
    assert is_intruder(rows(OPEN, PREVIEWS[:1]), "preview", rows(OPEN, PRODUCTS), Counter(preview=-4, product=8))
    gated = shutting_out(OPEN, PREVIEWS[4:], PRODUCTS)
    assert rows(gated, PRODUCTS + PREVIEWS) == rows(OPEN, PRODUCTS)


def test_a_page_that_gains_a_record_like_its_templates_is_no_intruder():
    assert not is_intruder(rows(OPEN, PRODUCTS[7:]), "product", rows(OPEN, PRODUCTS[:7]), Counter(product=6))


def test_a_gate_keeps_the_clauses_that_hold_whatever_their_brackets_and_quotes():
    gate = "((//h1 or //h2) and not(//p and //h1)) and (//i[. = ') and ('] and //div[@class and h1])"
    kept = gated_like(OPEN, [replace(OPEN, gate=gate)], PRODUCTS).gate
    assert kept == "(//h1 or //h2) and not(//p and //h1) and //div[@class and h1]"
