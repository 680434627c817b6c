"""Site files: what they may say, where they are found, and how they are read."""

from webharvest.sitefile.catalog import load_site, site_names, users_site
from webharvest.sitefile.reading import read_site, read_teaching, site_from
from webharvest.sitefile.site import Render, Search, Site

__all__ = [
    "Render",
    "Search",
    "Site",
    "load_site",
    "read_site",
    "read_teaching",
    "site_from",
    "site_names",
    "users_site",
]
