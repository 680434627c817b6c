"""The signals that webharvest adds to Scrapy's."""

page_failed = object()
"""A page request ended with no page.

Arguments: `url`, as first requested; `cause`, a name from the module `failures` or `coverage`; and `status`, that of
the last response, or None. A request that is still waiting when the crawl stops sends nothing.
"""

page_moved = object()
"""A page request ended because it leads to a page that another request fetches, as by a redirect.

Arguments: `url`, as first requested; `target`; and `status`, such as 301 or 302.
"""
