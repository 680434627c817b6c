import re

from benchmarks.extraction import METHODS, on_stand_in
from benchmarks.extraction_published import Published
from webharvest.document.page import Page


def test_regions_keep_a_sidebars_values_out_of_the_last_record():
    page = Page("1", '<ul class="hit"><li class="t">A</li></ul><ul><li class="by">sidebar</li></ul>')
    expressions = {name: re.compile(f'<li class="{name}">(.*?)</li>') for name in ("t", "by")}
    published = Published("//ul[@class='hit']", expressions)
    assert list(published.without_regions(page)) == [{"t": ["A"], "by": ["sidebar"]}]
    assert list(published.with_regions(page)) == [{"t": ["A"]}]


def test_precision_rises_with_region_selection_and_again_by_default():
    curves = on_stand_in("2010", sizes=(20, 40))
    without, with_regions, default = (curves[method][-1] for method in METHODS)
    assert without.values.precision < with_regions.values.precision < default.values.precision == 1
    assert (default.size, default.records.recall) == (40, 1)
