"""The signs by which an element names the writer of a comment, a review or a message."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from webharvest.document.page import Element, Page
from webharvest.document.roles import any_named, below_body, is_boilerplate, is_named, is_related, wording
from webharvest.document.text import HEADINGS, is_sentence, line_of, one_line
from webharvest.document.vocabulary import names, words
from webharvest.learning.annotators.discussions import LINE, REACH, discussion_of, is_dated
from webharvest.learning.annotators.names import field_called
from webharvest.learning.annotators.outline import YEAR, is_profile_link
from webharvest.learning.examples.locate import SEPARATOR
from webharvest.learning.markup.steps import classes_of
from webharvest.values import cldr
from webharvest.values.dates import dates_in

BOLD = ("b", "strong", "cite")
LABEL = re.compile(r"\w{1,12} ?[:：]")
MOST_WRITERS = 144  # on a page, of those that a sample looks at

_BESIDE = 3  # elements, with a dot or a badge between a name and its date
_NAME_FIRST = re.compile(r"(.+?)(?:,| [|·•–—-]|(?: [a-zé]+){1,2})")


def writers_on(page: Page) -> Iterator[Element]:
    signs = (_stands_out_in_comment, stands_by_date, signed_name)
    named = (
        each for each in page.root.iter() if is_writer(each) or opens_comment(each) or any(s(each, page) for s in signs)
    )
    # A comment's own byline is often a `footer`.
    return (each for each in named if not is_related(each) and not is_boilerplate(below_body(each, REACH - 2)[-1]))


def is_writer(element: Element) -> bool:
    if element.tag in ("html", "body") or not element.attrib:
        return False
    if element.get("itemprop") == "name":  # a review's name is its title
        return is_profile_link(element) or bool(names("author", "commenter").search(wording(element)))
    return is_profile_link(element) or is_named(element, "author", "commenter")


def may_be_name(text: str, is_stated: bool = False) -> bool:
    """Beside a name stand counts and links, such as `349 fans` and `View profile`. One that is stated is no link."""
    is_action = not is_stated and words("action").match(text)
    is_other = is_action or re.search(r"//|^\d+[ %]", text) or words("author").search(text)
    return any(map(str.isalpha, text)) and not is_other


def is_about_writer(element: Element) -> bool:
    """Whether its box is named for something that the writer has, as `author-location` is."""
    box = next((each for each in below_body(element, 1) if classes_of(each)), element)
    lasts = (re.split("[-_]", name)[-1] for name in classes_of(box) if names("author").search(name))
    others = [last for last in lasts if not names("author", "commenter").search(last)]
    caption = "" if box is element else (box.text or "").strip()
    is_captioned = any(map(str.isalpha, caption)) and field_called(caption) != "author"
    return any(is_captioned or names("datum").fullmatch(last) for last in others)


def _stands_out_in_comment(element: Element, page: Page) -> bool:
    """A review's heading is its title, but a comment has none."""
    kinds = ("review", "comment") if element.tag in BOLD else ("comment",) if element.tag in HEADINGS[2:] else ()
    return bool(kinds) and discussion_of(element, page) in kinds


def stands_by_date(element: Element, page: Page) -> bool:
    """Whether it is a name in an element of its own, next to the date of a comment or a review."""
    pieces = [text for each in islice(element.itertext(), REACH) if (text := str(each).strip())]
    if len(pieces) != 1 or len(pieces[0]) > LINE / 2 or _is_phrase(pieces[0]) or not discussion_of(element, page):
        return False
    *_, own = takewhile(lambda box: line_of(box) == line_of(element), below_body(element))
    near = (*islice(own.itersiblings(preceding=True), _BESIDE), *islice(own.itersiblings(), _BESIDE))
    return any(is_dated(part, page) for each in near for part in islice(each.iter(), _BESIDE))


def opens_comment(element: Element) -> bool:
    """Whether its own text is the first of a comment, and too short to be what that says."""
    text = (element.text or "").strip()
    if not 1 < len(text) < LINE / 2 or is_sentence(text) or element.tag in ("a", "p"):
        return False
    opened = takewhile(lambda box: _first_text(box) == text, below_body(element, REACH)[1:])
    return any_named(opened, "comment") and not is_named_title(element)


def heads_comment(element: Element, page: Page) -> bool:
    """Whether it is a comment's heading, with a name for its own text and then the date."""
    is_heading = element.tag in HEADINGS and _stands_out_in_comment(element, page)
    return is_heading and not _is_phrase(one_line(element.text or "")) and any(is_dated(each, page) for each in element)


def is_named_title(element: Element) -> bool:
    return bool(re.search("title|subject", element.get("class", "")))


def _first_text(box: Element) -> str:
    return next(filter(None, (str(text).strip() for text in box.itertext())), "")


def signed_name(line: Element, page: Page) -> str:
    """The name, with its "by", in a comment's `By Ann | 4 May`, `4 May 2024 - Ann` or `Ann on 4.5.2024`."""
    text = one_line(line.text) if line.text and len(line.text) < 2 * LINE else ""
    by = words("by").match(text)
    if not (by or YEAR.search(text)) or len(text) > LINE or not discussion_of(line, page):
        return ""
    signature, *rest = SEPARATOR.split(line_of(line))
    if by and rest:
        return signature
    name = _beside_date(text[by.end() :] if by else text, page.language[:2])
    return f"{by[0]} {name}" if by and name else name


def _beside_date(line: str, language: str) -> str:
    """The word, or the capitalised words, at one end of a line that has little else but a date."""
    start, end, _ = next(dates_in(line, language), (0, 0, None))
    before, after = line[:start].strip(" :："), SEPARATOR.split(line[end:])[1:]
    found = _NAME_FIRST.fullmatch(before) if before else None
    name = found[1] if found else after[0] if end and not before and len(after) == 1 else ""
    return "" if _is_phrase(name) or field_called(name) or cldr.is_weekday(name, language) else name


def _is_phrase(text: str) -> bool:
    return " " in text and not all(word[0].isupper() for word in text.split())
