"""The wanfang spider's arguments, and the site that they make of its site file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

from w3lib.url import add_or_replace_parameter

from webharvest.crawling.fetching.urls import normalised
from webharvest.demo.paper_markup import MARKUPS, Generation
from webharvest.errors import HarvestError
from webharvest.sitefile import Search, Site
from webharvest.sitefile.site import QUERY

DEFAULT_QUERY = "信息安全"
TODAYS_PATH, OLDER_PATH = "paper", "Paper.aspx"

_ARGUMENTS = ("query", "pages", "base_url", "sample")
_SAMPLES: Mapping[str, Generation | None] = {
    **dict.fromkeys(("0", "false", "no")),
    **dict.fromkeys(("1", "true", "yes"), "2010"),
    **{generation: generation for generation in MARKUPS},
}
_SAMPLE_SETTINGS = {"AUTOTHROTTLE_ENABLED": False, "DOWNLOAD_DELAY": 0, "HTTPPROXY_ENABLED": False}


@dataclass(frozen=True)
class Arguments:
    query: str
    pages: int | None
    base_url: str | None
    sample: Generation | None
    """The markup that the stand-in is to serve, if it takes the site's place."""

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        # A misspelt `sample` must not send the run to the real site. scrapyd adds `_job`.
        given = {key: str(value).strip() for key, value in arguments.items() if key != "name" and key[:1] != "_"}
        if unknown := given.keys() - _ARGUMENTS:
            raise HarvestError(f"-a {min(unknown)}: unknown argument; there are {', '.join(_ARGUMENTS)}")
        query, pages, sample = given.get("query", DEFAULT_QUERY), given.get("pages"), given.get("sample", "0").lower()
        if not query:
            raise HarvestError(f"-a query: give the words to search for, as in -a query={DEFAULT_QUERY}")
        if pages is not None and not (pages.isdecimal() and int(pages) > 0):
            raise HarvestError(f"-a pages: {pages!r} is not a whole number above 0")
        if sample not in _SAMPLES:
            raise HarvestError(f"-a sample: write 1, or one generation of markup: {', '.join(MARKUPS)}")
        if _SAMPLES[sample] and "base_url" in given:
            raise HarvestError("-a sample and -a base_url each name the site to search; give one of them")
        return cls(query, int(pages) if pages else None, given.get("base_url"), _SAMPLES[sample])

    def of_site(self, site: Site) -> Site:
        """Its start URLs are the addresses to try in turn, since a mirror may have either generation's."""
        base_url = site.start_urls[0] if self.base_url is None else self.base_url
        try:
            normalised(base_url)
        except ValueError:
            raise HarvestError(f"-a base_url: write the address in full, as in {site.start_urls[0]}") from None
        folder, _, last = urlsplit(base_url).path.rpartition("/")
        paths = [f"{folder}/{last}"]
        if last.lower() not in (TODAYS_PATH, OLDER_PATH.lower()):
            paths = [f"{paths[0].rstrip('/')}/{name}" for name in (TODAYS_PATH, OLDER_PATH)]
        return self._starting_at(site, base_url, paths)

    def of_stand_in(self, site: Site, url: str) -> Site:
        """Under another name and in other tables, so that sample data stays apart. It gets no cookie or example."""

        def table_of(table: str | None) -> str:
            return f"{table or site.default_table}_sample"

        apart = Site(name=f"{site.name}_sample", path=site.path).model_copy(
            update={
                "features": tuple(entry.model_copy(update={"table": table_of(entry.table)}) for entry in site.features),
                "tables": {table_of(table): entry for table, entry in site.tables.items()},
                "render": site.render if self.sample == "today" else None,
                "written_settings": site.written_settings | _SAMPLE_SETTINGS,
            }
        )
        return self._starting_at(apart, url, [f"/{TODAYS_PATH if self.sample == 'today' else OLDER_PATH}"])

    def _starting_at(self, site: Site, base_url: str, paths: list[str]) -> Site:
        base, urls = urlsplit(base_url), []
        for path in paths:
            search = {"q": self.query} | ({} if path.lower().endswith(TODAYS_PATH) else {"p": "1"})
            # A library proxy may carry a ticket in the address; a pasted search has a query and a page of its own.
            kept = [pair for pair in base.query.split("&") if pair.partition("=")[0] not in ("", "q", "p")]
            urls.append(base._replace(path=path, query="&".join([*kept, urlencode(search)]), fragment="").geturl())
        render = site.render
        if render and self.pages:
            render = render.model_copy(update={"clicks": self.pages - 1})
        pattern = add_or_replace_parameter(urls[0], "q", "QUERY").replace("q=QUERY", f"q={QUERY}")
        changes = {"start_urls": tuple(urls), "search": Search(url=pattern, queries=(self.query,), ranks=False)}
        return site.model_copy(update=changes | {"render": render})
