import os

import pytest

pytest_plugins = ["tests.support.browser", "tests.support.databases"]

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # Scrapy's cookie middleware would download that list


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something went missing."""
    report = yield
    if report.skipped and os.environ.get("WEBHARVEST_SKIP_NOTHING"):
        report.outcome = "failed"
    return report
