"""Is a row that the run has not seen gone? Its own page must say so. One with no page of its own needs a sound list."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import Enum, auto

from webharvest.document.obstacles import Obstacle
from webharvest.run.causes import NO_RECORD
from webharvest.run.omissions import LIST_ENDED
from webharvest.store.ledger import UNLINKED, Entry, State
from webharvest.store.rows import Unseen
from webharvest.store.runs import Outcome, Run
from webharvest.store.statements import batches

GONE = (404, 410)
PERMANENT = (301, 308)

_OUTAGE = 5  # runs, for which pages that are still linked may answer 404 by mistake
_FEW = 10


class Answer(Enum):
    """What a page has said in this run."""

    NONE = auto()
    READ = auto()
    GONE = auto()
    UNREAD = auto()


class Absences:
    def __init__(
        self, run: Run, earlier: Sequence[Run], entries: Callable[[Iterable[str]], Mapping[str, Entry]], has_gaps: bool
    ) -> None:
        """`earlier` has the newest run first. With `has_gaps`, that no link led to a page says nothing."""
        self.unread: dict[str, Entry] = {}
        """The pages that had rows, and were asked for in vain."""
        self._run = run
        self._earlier = earlier
        self._last_judged = next((each.id for each in earlier if each.outcome is not Outcome.FAILED), 0)
        self._outage_began = outage_began(earlier)
        self._entries = entries
        self._has_gaps = has_gaps
        self._gone: list[Unseen] = []
        self._unlisted: defaultdict[str, list[Unseen]] = defaultdict(list)
        self._suspect: list[tuple[Unseen, Entry]] = []
        self._lists: dict[str, Entry] = {}

    def weigh(self, rows: Iterable[Unseen], pages_read: int) -> None:
        """`pages_read` have given rows in this run."""
        for batch in batches(rows):
            entries = dict(self._entries({url for row in batch for url in (row.page, row.address) if url}))
            entries |= self._entries({entry.leads_to for entry in entries.values() if entry.leads_to})
            for row in batch:
                self._weigh(row, entries, is_all_gone=not pages_read)
        # A site does not drop all its records at once, nor most of them and go on linking to them: it is broken.
        if len(self._suspect) > max(pages_read, _FEW):
            self.unread |= {entry.url: entry for _, entry in self._suspect}
        else:
            self._gone += (row for row, _ in self._suspect)

    def gone(self, seen_in: Collection[int], is_one_page: bool) -> list[Unseen]:
        """Lists speak only for the rows that were last seen in the runs `seen_in`, which crawled what this one has."""
        if self._has_gaps or self.unread.keys() & self._lists.keys():
            return self._gone
        gone = list(self._gone)
        previous = next((run.id for run in self._earlier if run.outcome is Outcome.COMPLETE), 0)
        for page, rows in self._unlisted.items():
            entry, lately = self._lists[page], sum(row.run >= previous for row in rows)
            # More are missing than were seen to leave: one may have slid to another page. The next run can tell.
            has_shifted = entry.state is State.DONE and lately > (entry.removed or 0) and not is_one_page
            gone += (row for row in rows if row.run in seen_in and not (has_shifted and row.run >= previous))
        return gone

    def _weigh(self, row: Unseen, entries: Mapping[str, Entry], is_all_gone: bool) -> None:
        entry = entries.get(row.page)
        answer = self._answer(entry, entries)
        if not row.listed:
            if entry and answer is Answer.GONE and (is_linked(entry) or is_all_gone) and self._is_recent(entry):
                self._suspect.append((row, entry))
            elif answer in (Answer.READ, Answer.GONE):
                self._gone.append(row)
        elif entry and answer is not Answer.NONE:
            self._lists[row.page] = entry
            if answer is Answer.GONE and is_linked(entry) and self._is_recent(entry):
                answer = Answer.UNREAD
        if entry and answer is Answer.UNREAD:
            self.unread[entry.url] = entry
        if row.listed:
            own = self._answer(entries.get(row.address or "") if row.address != row.page else None, entries)
            if own is Answer.GONE:
                self._gone.append(row)
            elif own is Answer.NONE and answer in (Answer.READ, Answer.GONE):
                self._unlisted[row.page].append(row)

    def _is_recent(self, entry: Entry) -> bool:
        return (entry.done_in or 0) >= self._outage_began

    def _answer(self, entry: Entry | None, entries: Mapping[str, Entry]) -> Answer:
        if entry is None or entry.run != self._run.id or entry.state in (State.QUEUED, State.HELD):
            return Answer.NONE
        if entry.state is State.DONE:
            return Answer.READ
        if entry.status in GONE:
            return Answer.GONE
        target = entries.get(entry.leads_to or "")
        leads_on = target is not None and target.run == entry.run and target.state is State.DONE
        if leads_on and entry.status in PERMANENT:
            return Answer.GONE  # or the row would have been seen there
        says_so = entry.cause == Obstacle.NOT_FOUND.cause
        if says_so or leads_on or entry.cause == NO_RECORD:
            # An error page can look like this, so it takes two signs.
            is_again = (entry.done_in or 0) < self._last_judged
            signs = says_so, not is_linked(entry) and not self._has_gaps, is_again
            return Answer.GONE if sum(signs) > 1 else Answer.UNREAD
        return Answer.NONE if entry.cause == "robots" else Answer.UNREAD


def is_linked(entry: Entry) -> bool:
    return entry.depth != UNLINKED and entry.cause != LIST_ENDED


def outage_began(earlier: Sequence[Run]) -> int:
    """The earliest run in which a page must have been read, for its failing to pass as an outage."""
    return earlier[_OUTAGE - 1].id if len(earlier) >= _OUTAGE else 0
