"""Whether signed boxes are a list's entries and no messages. An entry has a title, which leads to its own page."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from webharvest.document.page import Element, Page
from webharvest.document.roles import below_body
from webharvest.document.text import HEADINGS, line_of
from webharvest.learning.annotators.message_fields import Boxes, BoxParts, MessageField, best_slot, date_offer
from webharvest.learning.annotators.outline import MessageValue, is_profile_link
from webharvest.learning.annotators.writers import is_writer
from webharvest.urls import is_front_page


def are_entries(boxes: Boxes, parts: BoxParts, columns: Mapping[str, MessageField], are_named: bool) -> bool:
    """What is named a comment or a review may have a title too, so only a heading that leads away tells."""
    dates = {offer.element for offer in columns["date"].values()}
    headed = {box: [*_heading_above(box, boxes), *parts[box]] for box in boxes}
    if 2 * sum(_is_teaser(page, set(headed[box]) - dates) for box, page in boxes.items()) > len(boxes):
        return True
    others = [column for name, column in columns.items() if name != "title"]
    return not are_named and (_have_own_subjects(columns["title"], boxes) or _are_titled(boxes, headed, others))


def _heading_above(box: Element, boxes: Boxes) -> Iterable[Element]:
    before = box.getprevious()
    is_own = before is not None and before.tag in HEADINGS and not any(each in boxes for each in box.itersiblings())
    return before.iter() if before is not None and is_own else ()


def _is_teaser(page: Page, parts: Iterable[Element]) -> bool:
    """Whether its heading leads to another record's page."""
    own = re.sub(r"(?:\.\w+)?(?:[?#].*)?$", "", page.base_url)
    links = (
        link for link in parts if link.tag == "a" and not is_profile_link(link) and "#" not in link.get("href", "#")
    )
    headings = (link for link in links if any(each.tag in HEADINGS for each in (*below_body(link, 1), *link)))
    return any(
        is_front_page(page.base_url) or not (page.absolute(link.get("href", "")) or "").startswith(own)
        for link in headings
    )


def _have_own_subjects(titles: MessageField, boxes: Boxes) -> bool:
    """A thread's messages share its subject or are headed by their writers, while a list's entries have one each."""
    subjects = {box: offer.text for box, offer in titles.items() if not any(map(is_writer, offer.element.iter()))}
    own = {(boxes[box], re.sub(r"\d", "", text)) for box, text in subjects.items()}
    return len(own) > max(0.7 * len(boxes), 3 * len(set(boxes.values())))


def _are_titled(boxes: Boxes, parts: BoxParts, columns: Sequence[MessageField]) -> bool:
    """Whether each has a link with words of its own to another page, as a board's list of topics has."""

    def titles(box: Element) -> Iterator[MessageValue]:
        fields = {column[box].element: column[box].text for column in columns if box in column}
        for link in (part for part in parts[box] if part.tag == "a" and "#" not in part.get("href", "#")):
            # A board's name may open the text that describes it.
            is_within = any(not fields[each].startswith(line_of(link)) for each in below_body(link) if each in fields)
            if not (is_within or is_profile_link(link) or date_offer(link, boxes[box], ())):
                yield MessageValue(re.sub(r"\d", "", line_of(link)), link)

    found = best_slot({box: titles(box) for box in boxes}, 0.7)
    writers = {re.sub(r"\d", "", offer.text) for column in columns for offer in column.values()}
    own = {(boxes[box], offer.text) for box, offer in found.items() if offer.text not in writers}
    return len(own) > 0.7 * len(boxes)
