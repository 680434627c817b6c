import gc
import os

import pytest

from webharvest.crawling.engine.garbage import collect_seldom

pytest_plugins = ["tests.support.browser", "tests.support.databases"]

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # Scrapy's cookie middleware would download that list


def pytest_configure():
    collect_seldom()


def pytest_xdist_auto_num_workers():
    """More than the cores, since many tests wait: for a delay, a poll or a browser."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores + 1


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that something went missing."""
    report = yield
    if report.skipped and os.environ.get("WEBHARVEST_SKIP_NOTHING"):
        report.outcome = "failed"
    return report
