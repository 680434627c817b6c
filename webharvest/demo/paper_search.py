"""A sample search for Chinese papers, which is also the stand-in for Wanfang Data."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from webharvest.demo.paper_themes import THEMES, Generation, PaperTheme
from webharvest.demo.papers import FIELD, Paper, paper
from webharvest.demo.sample import Record, Reply, SampleSite, document, on_page, page_numbers

ADVERT_AFTER = 3
RESULTS_PATH = "/api/results"

# Today's page arrives empty. This fills it, and turns its pages without changing the address.
SCRIPT = f"""<script>
const app = document.getElementById("app");
const query = new URLSearchParams(location.search).get("q");
let page = 0;
async function turn() {{
  app.innerHTML = '<p class="loading">加载中…</p>';
  const response = await fetch("{RESULTS_PATH}?" + new URLSearchParams({{q: query, p: ++page}}));
  if (response.status === 403) location.assign("/verify");
  else app.innerHTML = await response.text();
}}
app.addEventListener("click", event => event.target.matches(".next") && turn());
turn();
</script>"""


@dataclass(frozen=True)
class PaperSearch(SampleSite):
    """Any query finds `results` papers, and any two queries share at least half of them."""

    results: int = 120
    generation: Generation = "2010"
    seed: int = 0

    name = "papers"
    table = "papers"
    robots = "Disallow: /account"

    @property
    def theme(self) -> PaperTheme:
        return THEMES[self.generation]

    @property
    def pages(self) -> range:
        return page_numbers(self.results, self.theme.per_page)

    def papers(self, query: str, page: int) -> list[Paper]:
        first = 1 if query == FIELD else 2 + zlib.crc32(query.encode()) % max(self.results // 2, 1)
        numbers = on_page(range(first, first + self.results), page, self.theme.per_page)
        return [paper(number, self.seed) for number in numbers]

    def records(self, query: str = FIELD) -> Iterator[Record]:
        for page in self.pages:
            for found in self.papers(query, page):
                fields = {name: getattr(found, name) for name in self.theme.fields}
                yield {"_page": self.theme.path(query, page), **fields}

    def teaching(self) -> dict[str, Any]:
        features = {"table": self.table, "record": self.theme.record, "fields": dict(self.theme.fields)}
        if self.generation == "today":
            render = {"wait_for": "div.normal-list", "click": ".bottom-pagination .next", "clicks": len(self.pages)}
            return {"tables": {self.table: {"key": "id"}}, "render": render, "features": [features]}
        return {"tables": {self.table: {"key": "link"}}, "features": [features]}

    def paths(self) -> Iterator[str]:
        """Result pages are left out, as a search site leaves them out of its sitemap."""
        yield from ("/", "/help")

    def respond(self, path: str, origin: str) -> Reply:
        if urlsplit(path).path == RESULTS_PATH and (search := _search(path)):
            return Reply(self._results(*search))
        return super().respond(path, origin)

    def html(self, path: str) -> str | None:
        if path == "/":
            link = f'<a href="{escape(self.theme.path(FIELD))}">{FIELD}</a>'
            return self._layout("首页", f'<div class="welcome"><h1>示例论文检索</h1><p>热门检索:{link}</p></div>')
        if path == "/help":
            return self._layout("帮助", "<dl><dt>这些论文是真的吗?</dt><dd>不是,全部由程序生成。</dd></dl>")
        search = _search(path)
        if not search or urlsplit(path).path != urlsplit(self.theme.path(FIELD)).path:
            return None
        if self.generation == "today":
            return self._layout(search[0], f'<div id="app"></div>{SCRIPT}')
        return self.result_page(*search)

    def result_page(self, query: str, page: int) -> str:
        """A page of results as a browser shows it, and so as a user would save it."""
        return self._layout(query, f'<div id="app">{self._results(query, page)}</div>')

    def _results(self, query: str, page: int) -> str:
        theme, papers = self.theme, self.papers(query, page)
        if not papers:
            return '<div class="no-results"><p>没有找到相关结果。</p></div>'
        ranked = enumerate(papers, start=(page - 1) * theme.per_page + 1)
        entries = [theme.result(found, rank, query) for rank, found in ranked]
        if page % 2:
            entries.insert(ADVERT_AFTER, theme.advert())
        popular = [paper(9_000_000 + page + place, self.seed) for place in range(3)]
        return f"""<div class="main"><p class="total">找到 {self.results} 条结果</p>
<div class="results">{"".join(entries)}</div>{theme.pager(query, page, self.pages)}</div>
<div class="sidebar">{theme.sidebar(popular)}</div>"""

    def _layout(self, title: str, main: str) -> str:
        body = f"""<div class="top"><a href="/">示例论文检索</a>
<a href="/help">帮助</a> <a href="/account">登录</a></div>
{main}
<div class="bottom">本站内容均为程序生成的示例数据。</div>"""
        return document("zh-CN", f"{escape(title)} - 示例论文检索", body)


def _search(path: str) -> tuple[str, int] | None:
    """The query and the page number that `path` asks for."""
    arguments = dict(parse_qsl(urlsplit(path).query))
    query, page = arguments.get("q"), arguments.get("p", "1")
    return (query, int(page)) if query and page.isdecimal() else None
