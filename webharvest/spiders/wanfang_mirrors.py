"""Where the wanfang spider searches: on the site, on a mirror or library proxy, or on the stand-in."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from webharvest.crawling.fetching.urls import normalised
from webharvest.demo.paper_themes import THEMES, Generation
from webharvest.errors import HarvestError
from webharvest.sitefile import Site
from webharvest.sitefile.site import QUERY

_TODAYS_PATH, _OLDER_PATH = "paper", "Paper.aspx"
_ARGUMENTS = ("query", "pages", "base_url", "sample")
_SAMPLES: Mapping[str, Generation | None] = {
    **dict.fromkeys(("0", "false", "no")),
    **dict.fromkeys(("1", "true", "yes"), "2010"),
    **{generation: generation for generation in THEMES},
}
_SAMPLE_SETTINGS = {"AUTOTHROTTLE_ENABLED": False, "DOWNLOAD_DELAY": 0, "HTTPPROXY_ENABLED": False}


def sample_in(arguments: Mapping[str, Any]) -> Generation | None:
    """The markup that the stand-in is to serve, if it takes the site's place."""
    # A misspelt `sample` must not send the run to the real site. scrapyd adds `_job`.
    if unknown := {key for key in arguments if key != "name" and key[:1] != "_"}.difference(_ARGUMENTS):
        raise HarvestError(f"-a {min(unknown)}: unknown argument; there are {', '.join(_ARGUMENTS)}")
    if (sample := str(arguments.get("sample", 0)).strip().lower()) not in _SAMPLES:
        raise HarvestError(f"-a sample: write 1, or one generation of markup: {', '.join(THEMES)}")
    if _SAMPLES[sample] and "base_url" in arguments:
        raise HarvestError("-a sample and -a base_url each name the site to search; give one of them")
    return _SAMPLES[sample]


def on_mirror(site: Site, base_url: str) -> Site:
    try:
        normalised(base_url)
    except ValueError:
        raise HarvestError(f"-a base_url: write the address in full, as in {site.start_urls[0]}") from None
    base = urlsplit(base_url)
    last = base.path.rpartition("/")[2].lower()
    path = base.path if last in (_TODAYS_PATH, _OLDER_PATH.lower()) else f"{base.path.rstrip('/')}/{_TODAYS_PATH}"
    # A library proxy may carry a ticket in the address; a pasted search has a query and a page of its own.
    kept = [pair for pair in base.query.split("&") if pair.partition("=")[0] not in ("", "q", "p")]
    query = "&".join([*kept, f"q={QUERY}", *["p=1"] * (last == _OLDER_PATH.lower())])
    assert site.search
    search = site.search.model_copy(update={"url": base._replace(path=path, query=query, fragment="").geturl()})
    return site.model_copy(update={"start_urls": (base_url,), "search": search})


def older_address(url: str) -> str | None:
    """That of the same search on a mirror of the older site."""
    address, _, query = url.partition("?")
    folder, _, last = address.rpartition("/")
    return f"{folder}/{_OLDER_PATH}?{query}&p=1" if last == _TODAYS_PATH else None


def on_stand_in(site: Site, url: str, sample: Generation) -> Site:
    """Under another name and in other tables, so that sample data stays apart. It gets no cookie or example."""

    def table_of(table: str | None) -> str:
        return f"{table or site.default_table}_sample"

    apart = Site(name=f"{site.name}_sample", path=site.path).model_copy(
        update={
            "search": site.search,
            "features": tuple(entry.model_copy(update={"table": table_of(entry.table)}) for entry in site.features),
            "tables": {table_of(table): entry for table, entry in site.tables.items()},
            "render": site.render if sample == "today" else None,
            "written_settings": site.written_settings | _SAMPLE_SETTINGS,
        }
    )
    return on_mirror(apart, url if sample == "today" else f"{url.rstrip('/')}/{_OLDER_PATH}")
