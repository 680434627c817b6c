"""What one template's pages show: a record each, a list of records, or nothing worth a table."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from webharvest.document.page import Page
from webharvest.learning.annotation import Region
from webharvest.learning.discovery.columns import take_essentials, take_rest
from webharvest.learning.discovery.kinds import detail_table, is_writing, list_table
from webharvest.learning.discovery.names import unused
from webharvest.learning.discovery.purpose import is_about_one_thing
from webharvest.learning.discovery.records import MainList, main_list
from webharvest.learning.discovery.schema import declared_kind
from webharvest.learning.discovery.sheet import MOST, Finding, Sheet
from webharvest.learning.discovery.survey import Outline, Survey, survey
from webharvest.rules.rule import WHOLE_PAGE, Rule

_MAX_PAGES = 20
_MIN_PAGES = 10
_ELEMENTS = 24_000  # in all the pages that are compared, unless they are very few
_MAX_RECORDS = 80


def surveyed(pages: Sequence[Page], elsewhere: frozenset[str]) -> list[Survey]:
    """Long pages are compared in smaller numbers."""
    outlines: list[Outline] = []
    for page in (page for start in range(3) for page in list(pages)[start::3]):
        is_full = len(outlines) >= _MIN_PAGES and sum(len(outline.elements) for outline in outlines) >= _ELEMENTS
        if is_full or len(outlines) == _MAX_PAGES:
            break
        outlines.append(Outline(Region.of(page)))
    return survey(outlines, elsewhere)


def draft(surveys: Sequence[Survey]) -> Rule | None:
    """A rule whose table is named for what the records are."""
    if not surveys:
        return None
    kind, listed = declared_kind([each.outline.region.page for each in surveys]), main_list(surveys)
    records = [listed.regions(each) for each in surveys] if listed else []
    subject = Sheet(surveys)
    take_essentials(subject)
    is_list = listed is not None and not is_about_one_thing(subject, records, kind)
    rule = _list_rule(listed, [region for some in records for region in some]) if listed and is_list else None
    return rule or _detail_rule(subject, kind)


def are_for_list(surveys: Sequence[Survey], region: str) -> bool:
    """Whether the records at `region` are what the pages are there to show."""
    records = [MainList(region, 1).regions(each) for each in surveys]
    heads = ((each, record.element) for each, some in zip(surveys, records, strict=True) for record in some)
    if not any(head in each.outline.extents and each.data_in(head) for each, head in heads):
        return False
    subject = Sheet(surveys)
    take_essentials(subject)
    return not is_about_one_thing(subject, records, declared_kind([region.page for region in subject.regions]))


def _detail_rule(sheet: Sheet, kind: str) -> Rule | None:
    if sheet.get("title") is None:
        return None
    findings = take_rest(sheet, kind)
    table = detail_table(sheet, kind)
    is_form = all(region.element.find(".//input[@type='password']") is not None for region in sheet.regions)
    if sheet.get("price", "body") is None and (len(findings) < 3 or (is_form and len(sheet.regions) < 3)):
        return None
    date = sheet.get("date")
    # A blog's other pages often have a post's layout, less the date.
    if table == "posts" and date is not None and len(date.values) >= max(_MIN_PAGES / 2, MOST * len(sheet.regions)):
        findings = _requiring(findings, date)
    return _rule(table, findings, WHOLE_PAGE, is_written=is_writing(table, kind))


def _requiring(findings: Sequence[Finding], key: Finding | None) -> list[Finding]:
    return [replace(each, rule=replace(each.rule, required=each is key)) for each in findings]


def _list_rule(listed: MainList, regions: Sequence[Region]) -> Rule | None:
    surveys = survey(map(Outline, regions[:: 1 + len(regions) // _MAX_RECORDS]))
    if len(surveys) < 2:
        return None
    sheet = Sheet(surveys)
    take_essentials(sheet)
    findings = take_rest(sheet)
    texts = [finding for finding in findings if finding.name not in ("link", "image")]
    is_menu = len(findings) == 2 and len(texts) == 1 and fmean(map(len, texts[0].values.values())) < 12
    if not texts or len(findings) < 2 or is_menu:
        return None
    key = sheet.get("title") or max(texts, key=lambda finding: len(set(finding.values.values())))
    findings.sort(key=lambda finding: finding is not key)
    table = list_table(sheet)
    return _rule(table, _requiring(findings, key), listed.path, is_written=table != "products")


def _rule(table: str, findings: Sequence[Finding], region: str, *, is_written: bool) -> Rule:
    """What is written has a title and a body; a product or a person has a name and a description."""
    names = {} if is_written else {"title": "name", "full_title": "full_name", "body": "description"}
    taken = {finding.name for finding in findings}
    if "body" in taken:
        names["description"] = unused("summary", taken)
    return Rule(table, tuple(finding.named(names.get(finding.name, finding.name)).rule for finding in findings), region)
