"""A page of search results in each of the three generations of Wanfang Data's markup.

Only the tags and classes of the results and the pager follow what is known of the site. The adverts and the sidebar
are made up, and borrow the results' classes so that a careless rule takes them for papers.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from html import escape
from types import MappingProxyType
from typing import ClassVar, Literal, TypeAlias
from urllib.parse import urlencode

from webharvest.demo.papers import JOURNALS, Paper
from webharvest.demo.sample import nearby

Generation: TypeAlias = Literal["2010", "2016", "today"]

ADVERT = ("示例广告:论文查重五折", "本条是广告,不是论文。")


class PaperTheme(ABC):
    per_page: ClassVar[int] = 10
    record: ClassVar[str]
    fields: ClassVar[Mapping[str, str]]
    """With `record`, the visual features that teach this markup."""

    def path(self, query: str, page: int = 1) -> str:
        return "/Paper.aspx?" + urlencode({"q": query, "p": page})

    @abstractmethod
    def result(self, paper: Paper, rank: int, query: str) -> str: ...

    @abstractmethod
    def advert(self) -> str: ...

    @abstractmethod
    def sidebar(self, popular: list[Paper]) -> str: ...

    @abstractmethod
    def pager(self, query: str, page: int, pages: range) -> str: ...

    def _page_links(self, query: str, page: int, pages: range) -> str:
        steps = [(page - 1, "上一页"), *((other, str(other)) for other in nearby(page, pages)), (page + 1, "下一页")]
        return " ".join(
            f"<b>{word}</b>"
            if other == page
            else f'<a class="page" href="{escape(self.path(query, other))}">{word}</a>'
            for other, word in steps
            if other in pages
        )


class Theme2010(PaperTheme):
    record = "ul.list_ul"
    fields = MappingProxyType(
        {
            "title": "li.title_li a:last-of-type",
            "source": "li.greencolor",
            "abstract": "li.greencolor + li",
            "link": "li.title_li a:last-of-type::attr(href)",
        }
    )

    def result(self, paper: Paper, rank: int, query: str) -> str:
        mark = '<font color="red">{}</font>'
        download = f'<a class="pdf" href="http://papers.example/{paper.code}.pdf">全文</a> ' if rank % 3 else ""
        abstract = f'<li class="summary">{_marked(paper.abstract, query, mark)}</li>' if paper.abstract else ""
        return f"""<ul class="list_ul">
<li class="title_li">{rank} {download}<a href="{paper.link}">{_marked(paper.title, query, mark)}</a></li>
<li class="greencolor">{_source(paper, "<span>{}</span>", "<span>{}</span>", "<i>{}</i>")}</li>{abstract}</ul>"""

    def advert(self) -> str:
        return f"""<ul class="advert"><li class="title_li"><a href="http://adverts.example/">{ADVERT[0]}</a></li>
<li class="greencolor">推广</li><li class="summary">{ADVERT[1]}</li></ul>"""

    def sidebar(self, popular: list[Paper]) -> str:
        titles = "".join(f'<li class="title_li"><a href="{paper.link}">{paper.title}</a></li>' for paper in popular)
        journals = "".join(f'<li class="greencolor">《{journal}》</li>' for journal in JOURNALS[:3])
        return f'<h3>热门论文</h3><ul class="list_ul">{titles}</ul><h3>相关期刊</h3><ul>{journals}</ul>'

    def pager(self, query: str, page: int, pages: range) -> str:
        return f'<p class="pager_space">{self._page_links(query, page, pages)}</p>'


class Theme2016(PaperTheme):
    record = "div.record-item"
    fields = MappingProxyType(
        {
            "title": "div.record-title a.title",
            "source": "div.record-subtitle",
            "abstract": "div.record-desc",
            "link": "div.record-title a.title::attr(href)",
        }
    )

    def result(self, paper: Paper, rank: int, query: str) -> str:
        mark = "<em>{}</em>"
        source = _source(paper, '<span class="creator">{}</span>', "<span>{}</span>", '<span class="core">{}</span>')
        abstract = f'<div class="record-desc">{_marked(paper.abstract, query, mark)}</div>' if paper.abstract else ""
        return f"""<div class="record-item"><div class="left-record">
<div class="record-title"><span class="index">{rank}.</span>
<a class="title" href="{paper.link}">{_marked(paper.title, query, mark)}</a></div>
<div class="record-subtitle">{source}</div>{abstract}</div></div>"""

    def advert(self) -> str:
        return f"""<div class="advert">{self._title("http://adverts.example/", ADVERT[0])}
<div class="record-subtitle">推广</div><div class="record-desc">{ADVERT[1]}</div></div>"""

    def sidebar(self, popular: list[Paper]) -> str:
        titles = "".join(f'<div class="record-item">{self._title(paper.link, paper.title)}</div>' for paper in popular)
        journals = "".join(f'<div class="record-subtitle">《{journal}》</div>' for journal in JOURNALS[:3])
        return f"<h3>热门论文</h3>{titles}<h3>相关期刊</h3>{journals}"

    def pager(self, query: str, page: int, pages: range) -> str:
        return f'<p class="pager">{self._page_links(query, page, pages)}</p>'

    def _title(self, link: str, title: str) -> str:
        return f'<div class="record-title"><a class="title" href="{link}">{title}</a></div>'


class ThemeToday(PaperTheme):
    per_page = 20
    record = "div.normal-list"
    fields = MappingProxyType(
        {
            "title": "span.title",
            "source": "div.author-area",
            "abstract": "div.abstract-area",
            "id": "span.title-id-hidden",
        }
    )

    def path(self, query: str, page: int = 1) -> str:
        return "/paper?" + urlencode({"q": query}) + (f"#page={page}" if page > 1 else "")

    def result(self, paper: Paper, rank: int, query: str) -> str:
        mark = '<span class="highlight">{}</span>'
        source = _source(
            paper, '<span class="authors">{}</span>', '<span class="periodical-title">{}</span>', "<span>{}</span>"
        )
        text = paper.abstract and _marked(paper.abstract, query, mark)
        abstract = f'<div class="abstract-area"><span>摘要：</span><span>{text}</span></div>' if text else ""
        return f"""<div class="normal-list"><div class="title-area"><span class="index">{rank}.</span>
<span class="title">{_marked(paper.title, query, mark)}</span>
<span class="title-id-hidden" style="display: none">{paper.id}</span></div>
<div class="author-area">{source}</div>{abstract}</div>"""

    def advert(self) -> str:
        return f"""<div class="advert"><span class="title">{ADVERT[0]}</span>
<div class="author-area">推广</div><div class="abstract-area">{ADVERT[1]}</div></div>"""

    def sidebar(self, popular: list[Paper]) -> str:
        titles = "".join(
            f'<div class="normal-list"><span class="title">{paper.title}</span></div>' for paper in popular
        )
        journals = "".join(f'<div class="author-area">《{journal}》</div>' for journal in JOURNALS[:3])
        return f"<h3>热门论文</h3>{titles}<h3>相关期刊</h3>{journals}"

    def pager(self, query: str, page: int, pages: range) -> str:
        hidden = "" if page + 1 in pages else ' style="display: none"'
        return f"""<div class="bottom-pagination"><span class="page-number">{page} / {len(pages)}</span>
<span class="next"{hidden}>下一页</span></div>"""


THEMES: Mapping[Generation, PaperTheme] = MappingProxyType(
    {"2010": Theme2010(), "2016": Theme2016(), "today": ThemeToday()}
)


def _marked(text: str, query: str, mark: str) -> str:
    """The text as markup, with the query highlighted."""
    return mark.format(escape(query)).join(map(escape, text.split(query)))


def _source(paper: Paper, author: str, journal: str, index: str) -> str:
    authors, indexes = map(author.format, paper.authors), map(index.format, paper.indexes)
    return " ".join(["[期刊论文]", *authors, journal.format(f"《{paper.journal}》"), *indexes, paper.issue])
