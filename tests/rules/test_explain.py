import pytest

from webharvest.document.page import Page
from webharvest.rows import FieldType
from webharvest.rules import Concept, FieldRule, Rule
from webharvest.rules.explain import RuleStep, excerpt, explain

PAGE = Page("p", "<ul><li><b>Lamp</b> costs <i>now £5 only</i> today</li><li><i>soon</i></li></ul>")
NAME = FieldRule(Concept("name"), "b", required=True)


@pytest.mark.parametrize(
    ("field", "step", "words"),
    [
        (FieldRule(Concept("x"), "//b"), None, "matched"),
        (FieldRule(Concept("x"), "//h1"), RuleStep.PATH, "//h1 selects nothing"),
        (FieldRule(Concept("x"), "//b", "@href"), RuleStep.SOURCE, "@href is missing"),
        (FieldRule(Concept("x", lead="ISBN"), "//b"), RuleStep.EXPRESSION, 'finds nothing in "Lamp"'),
        (FieldRule(Concept("x", FieldType.DATE), "//b"), RuleStep.TYPE, '"Lamp" cannot be read as date'),
    ],
)
def test_a_field_names_the_step_that_failed(field, step, words):
    [verdict] = explain(Rule("t", (field,)), PAGE).fields
    assert verdict.failed_at is step
    assert words in verdict.reason


def test_a_shut_gate_still_shows_what_the_fields_would_find():
    verdict = explain(Rule("t", (NAME,), "//li", gate="//table"), PAGE)
    assert (verdict.failed_at, verdict.rows, verdict.fields[0].value) == (RuleStep.GATE, 0, "Lamp")


def test_regions_that_are_missing_or_are_no_records_are_told_apart():
    assert "//tr selects nothing" in explain(Rule("t", (NAME,), "//tr"), PAGE).reason
    assert explain(Rule("t", (NAME,), "//li"), PAGE).reason == "1 of 2 regions are records: a record needs name"


def test_a_value_is_shown_in_its_surrounding_text():
    rule = Rule("t", (FieldRule(Concept("price", lead="now ", follow=" only"), "i"),), "//li")
    assert excerpt(rule, "price", PAGE) == ("Lamp costs now ", "£5", " only today soon")
    assert excerpt(rule, "price", Page("q", "<li>")) is None
