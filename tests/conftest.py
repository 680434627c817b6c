import gc
import os

import pytest

from webharvest.crawling.engine.garbage import collect_seldom

pytest_plugins = ["tests.support.browser", "tests.support.databases"]

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # Scrapy's cookie middleware would download that list


def pytest_configure():
    collect_seldom()


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something went missing."""
    report = yield
    if report.skipped and os.environ.get("WEBHARVEST_SKIP_NOTHING"):
        report.outcome = "failed"
    return report
