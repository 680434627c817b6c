"""The inducer, fed by annotators that are sometimes wrong."""

import random

from tests.support.teaching import page
from webharvest.learning.annotation import Annotation, Location, Region
from webharvest.learning.inducer import induce
from webharvest.rules import RuleSet, extract

NAMES = [f"{wood} {thing}" for wood in ("Oak", "Elm", "Ash") for thing in ("stool", "shelf", "bench", "desk")]
PAGES = [
    page(
        f'<h1>{name}</h1><p class="maker">Works {n}</p><p class="room">Room {n * 7}</p><i>No. {n}</i>', name=f"p{n:02}"
    )
    for n, name in enumerate(NAMES)
]


def at(on, field, path, confidence=0.6):
    return Annotation.at(Region.of(on), field, Location.of(on.root.xpath(path)[0]), confidence)


def column(rule, field, pages=PAGES):
    return [row[field] for each in pages for row in extract(RuleSet((rule,)), each, raw=True)]


def test_slips_are_outvoted_in_whatever_order_they_come():
    annotations = [at(each, "name", "//h1" if n % 4 else "//i") for n, each in enumerate(PAGES)]
    shuffle, rules = random.Random(1).shuffle, set()
    for _ in range(4):
        pages = list(PAGES)
        shuffle(annotations)
        shuffle(pages)
        rules.add(induce("things", annotations, pages))
    (rule,) = rules
    assert column(rule, "name") == NAMES


def test_a_sure_annotation_outweighs_several_guesses():
    annotations = [at(PAGES[0], "name", "//h1", 1), *(at(each, "name", "//i", 0.2) for each in PAGES[1:4])]
    assert column(induce("things", annotations, PAGES), "name") == NAMES


def test_a_field_that_no_rule_reads_regularly_is_dropped():
    places = ["//h1", "//p[1]", "//p[2]", "//i"]
    noise = [at(each, "noise", places[n % 4]) for n, each in enumerate(PAGES)]
    rule = induce("things", [*noise, *(at(each, "name", "//h1") for each in PAGES)], PAGES)
    assert [field.name for field in rule.fields] == ["name"]
    assert induce("things", noise, PAGES) is None


def test_two_annotated_records_and_their_peers_give_the_whole_list():
    listing = page("<ul>" + "".join(f'<li><b>{name}</b> <a href="/{n}">more</a></li>' for n, name in enumerate(NAMES)))
    records = listing.root.xpath("//li")
    annotations = [Annotation.of(Region(listing, records[n]), "name", NAMES[n], 0.5) for n in (1, 5)]
    assert column(induce("things", annotations, [listing], records), "name", [listing]) == NAMES
