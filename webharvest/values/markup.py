"""A body as HTML or Markdown: its structure, links, images and code, and nothing that runs or styles."""

import re
from collections.abc import Container, Iterable
from html import escape

from lxml import etree

from webharvest.document.page import Element, Page
from webharvest.document.text import BLOCKS, UNSHOWN, Node, spaced, storable
from webharvest.document.visibility import is_unseen
from webharvest.values.links import image_address, read_link

# Any other element leaves only its content.
_KEPT = frozenset(
    "a abbr b blockquote br caption cite code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img"
    " ins kbd li mark ol p pre q s samp small strong sub summary sup table tbody td tfoot th thead tr u ul var".split()
)
_VOID = frozenset({"br", "hr", "img"})
_ATTRIBUTES = ("alt", "title", "colspan", "rowspan", "start")
_EMPTY = re.compile(r"<(?!t[dh]\b)(\w++)[^>]*+>(\s*+)</\1>")
_MARKDOWN_SYNTAX = re.compile(r"&lt;|[\\`\[\]]")
_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]+)")
# Converters to Markdown recurse, and nothing that a person reads nests deeper.
_MAX_DEPTH = 60


def html_of(
    nodes: Iterable[Node],
    page: Page,
    exclude: Container[Element] = (),
    keep: slice = slice(None),
    *,
    unseen: bool = False,
) -> str:
    """`keep` cuts the text at either end, counting the characters that are not white space."""
    writer = _HtmlWriter(page, keep, unseen)
    for node in spaced(nodes):
        if isinstance(node, str):
            writer.write(node)
        elif node not in exclude:
            writer.add(node, exclude)
    html, emptied = storable("".join(writer.parts)), 1
    while emptied:  # by exclusions, or by the cut
        html, emptied = _EMPTY.subn(r"\2", html)
    return html.strip()


def markdown_of(html: str) -> str:
    from markdownify import markdownify  # slow to import

    # The wrapper keeps a text that is only a URL from being taken for a mistake.
    markdown: str = markdownify(
        f"<div>{_escaped_for_markdown(html)}</div>",
        heading_style="ATX",
        bullets="-",
        code_language_callback=_code_language,
        keep_inline_images_in=["td", "th", "a", "h1", "h2", "h3", "h4", "h5", "h6"],
    )
    return markdown.strip()


def _escaped_for_markdown(html: str) -> str:
    """Outside code, Markdown would take the text `<script>` for a tag and `[a](javascript:b)` for a link."""
    pieces = re.split(r"(<[^>]*>)", html)
    in_code = 0
    for index, piece in enumerate(pieces):
        if tag := re.match(r"<(/?)(?:pre|code|kbd|samp)\b", piece):
            in_code += -1 if tag[1] else 1
        elif not in_code:
            pieces[index] = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", piece)
    return "".join(pieces)


def _code_language(pre: object) -> str:
    match = _LANGUAGE.search(str(pre)[:120])
    return match[1] if match else ""


class _HtmlWriter:
    def __init__(self, page: Page, keep: slice, unseen: bool) -> None:
        self.parts: list[str] = []
        self._page = page
        self._keep = keep
        self._unseen = unseen
        self._read = 0

    def add(self, top: Element, exclude: Container[Element]) -> None:
        closing: list[str] = []
        depth = 0
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                self.parts.append(closing.pop())
                depth -= self.parts[-1].startswith("</")
                if element is not top:
                    self.write(element.tail or "")
            elif (
                element.tag in UNSHOWN
                or element in exclude
                or (not self._unseen and element is not top and is_unseen(element))
            ):
                walk.skip_subtree()
                closing.append(" " * (element.tag in BLOCKS))
            else:
                opening, end = self._tags(element) if depth < _MAX_DEPTH else (" ", " ")
                opening = "" if element.tag in _VOID and not self._is_within_cut() else opening
                self.parts.append(opening)
                closing.append(end)
                depth += end.startswith("</")
                self.write(element.text or "")

    def write(self, text: str) -> None:
        if self._keep != slice(None):
            text = self._kept(text)
        self.parts.append(escape(text, quote=False))

    def _is_within_cut(self) -> bool:
        return self._keep == slice(None) or self._keep.start <= self._read <= self._keep.stop

    def _kept(self, text: str) -> str:
        kept = []
        for character in text:
            if self._keep.start <= self._read < self._keep.stop:
                kept.append(character)
            self._read += not character.isspace()
        return "".join(kept)

    def _tags(self, element: Element) -> tuple[str, str]:
        tag = element.tag if element.tag in _KEPT else "div" if element.tag in BLOCKS else ""
        attributes = {name: element.get(name) for name in _ATTRIBUTES}
        if tag == "a":
            attributes["href"] = self._link(element.get("href", ""))
        elif tag == "img":
            attributes["src"] = self._link(image_address(element))
        elif tag in ("pre", "code") and (language := _LANGUAGE.search(element.get("class", ""))):
            attributes["class"] = f"language-{language[1]}"
        if not tag or (tag in ("a", "img") and not (attributes.get("href") or attributes.get("src"))):
            return "", ""
        written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)
        return f"<{tag}{written}>", "" if tag in _VOID else f"</{tag}>"

    def _link(self, href: str) -> str | None:
        url = read_link(href, self._page) if href.strip() else None
        # These would end the address early in Markdown.
        return url and re.sub(r"[\s()<>`]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), url)
