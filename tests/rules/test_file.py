import random
import re
from dataclasses import replace
from pathlib import Path

import pytest

from webharvest.document.page import Page
from webharvest.errors import HarvestError
from webharvest.rows import FieldType
from webharvest.rules import Concept, FieldRule, Rule, RuleSet, extract, file
from webharvest.values import Convention

PRICE = FieldRule(
    Concept("价格", FieldType.MONEY, lead=r"Price:\s*", follow="$", value=r"\S+"),
    ".//p[has-class('price')]",
    many=True,
    join=True,
    exclude=(".//del", './/i[@title="it\'s"]'),
    required=True,
    convention=Convention(",", "DMY", "EUR", cents=True),
    sample="1,50",
)
RULES = RuleSet((Rule("books", (PRICE, FieldRule(Concept("title"), "h2")), "//li", "//ul", "a/@href", ("t1", "t2")),))


def test_rules_come_back_from_their_file(tmp_path):
    file.save(RULES, tmp_path / "rules.toml")
    assert file.load(tmp_path / "rules.toml") == RULES
    assert file.loads(file.dumps(RuleSet())) == RuleSet()


def test_an_expression_reads_as_it_runs():
    assert r"expression = 'Price:\s*(\S+)$'" in file.dumps(RULES)


def test_any_sample_survives():
    generator = random.Random(1)
    for _ in range(300):
        sample = "".join(generator.choices("'''\"\\\n\r\t\x7f\x1b a#é\u2028😀", k=generator.randrange(8)))
        rules = RuleSet((Rule("t", (replace(PRICE, sample=sample),)),))
        assert file.loads(file.dumps(rules)) == rules


def test_a_windows_editor_changes_nothing(tmp_path):
    (tmp_path / "rules.toml").write_text(file.dumps(RULES), encoding="utf-8-sig", newline="\r\n")
    assert file.load(tmp_path / "rules.toml") == RULES


def test_an_edited_lead_runs_once_the_expression_is_deleted():
    edited = re.sub(r"(?m)^expression.*", "", file.dumps(RULES)).replace("Price:", "Preis:")
    assert file.loads(edited).rules[0].fields[0].concept.expression == r"Preis:\s*(\S+)$"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 3", "format: a newer webharvest"),
        ("format = 2", "", "format: a rules file starts with"),
        ("format = 2", "format = = 1", "not valid TOML"),
        ('table = "books"', "", "rule 1: table: this is missing"),
        ('"//li"', '"//li["', "rule 1: region: //li[ is not a valid XPath"),
        ('"//ul"', '"//ul[matches(., 1)]"', "gate: //ul[matches(., 1)] is not a valid XPath: matches()"),
        ('"h2"', '"h2[@a=$b]"', "field title: path: "),
        ('"h2"', "2", "field title: path: this must be text"),
        ('".//del"', '"del.old > b!"', "field 价格: exclude: "),
        ('"money"', '"cash"', 'field 价格: type: "cash" is not one of "text"'),
        ("many =", "meny =", "meny: no such key; did you mean many?"),
        ("many = true", 'many = "yes"', "many: this must be true or false"),
        ("lead = 'Price", "lead = '(Price", "lead: (Price:\\s* is not a valid regular expression"),
        ("lead = 'Price", "lead = 'Cost", r"expression: lead, value and follow make Cost:\s*(\S+)$"),
        ("'Price:", "'Cost|Price:", "lead: a | would split"),
        ('lead = ""', 'lead = "\\bA"', "field title: lead: in"),
        ('source = "text"', 'source = "href"', 'source: "href" is not one of'),
        ('source = "text"', 'source = "json:a.["', "source: this is not a valid JMESPath"),
        ('source = "text"', 'source = "markup"', "exclude: this works only"),
        ('decimal = ","', 'decimal = ";"', "decimal: "),
        ('"EUR"', '"€"', "currency: "),
        ('"title"', '"价格"', "name: this rule has two fields"),
        ('"title"', '"_page"', "name: names that start with _"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(old, new, message):
    with pytest.raises(HarvestError, match=rf"^my\.toml: .*{re.escape(message)}"):
        file.loads(file.dumps(RULES).replace(old, new), "my.toml")


def test_a_column_has_one_type():
    other = Rule("books", (FieldRule(Concept("title", FieldType.DATE), "h2"),))
    with pytest.raises(HarvestError, match="rule 2, field title: type"):
        file.loads(file.dumps(RuleSet((*RULES.rules, other))))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(HarvestError, match="nowhere"):
        file.save(RULES, tmp_path / "nowhere" / "rules.toml")


def test_the_manuals_example_runs():
    manual = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
    rules = file.loads(re.search(r"```toml\n(format.*?)```", manual, re.DOTALL)[1])
    [row] = extract(rules, Page("p", "<div class=product><h1>Attic</h1><p class=price>Price: £51.77</p></div>"))
    assert (row["title"], str(row["price"]), row["price_currency"]) == ("Attic", "51.77", "GBP")
