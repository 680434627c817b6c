"""Whether a run was healthy, and whether it saw the whole site."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from webharvest.run.job import Job
from webharvest.store.ledger import Entry, State
from webharvest.store.runs import Outcome

GONE = (404, 410)

_LEADS_AWAY = ("redirect_off_site", "redirect_denied")
_NEVER_A_PAGE = ("robots", "not_html", "empty", "too_large", "redirect_loop", *_LEADS_AWAY)
_TRY_LATER = (408, 429)


@dataclass(frozen=True)
class Ending:
    """How the crawl ended, as only the crawler can tell."""

    interrupted: bool = False
    gaps: Collection[str] = ()
    """The causes for which it may not have seen the whole site."""
    errors: Sequence[str] = ()
    left_out: Mapping[str, int] = field(default_factory=dict)

    def outcome(self, errors: Sequence[str], gaps: Sequence[str]) -> Outcome:
        if errors:
            return Outcome.FAILED
        if self.interrupted:
            return Outcome.INTERRUPTED
        return Outcome.PARTIAL if gaps else Outcome.COMPLETE


def complaints(job: Job, rows: int, pages: int, troubled: Sequence[Entry]) -> list[str]:
    """What makes a run unhealthy although nothing stopped it."""
    lost = [entry for entry in troubled if entry.state is State.FAILED and entry.template]
    blocked = [entry for entry in lost if entry.cause == "blocked"]
    if blocked and (len(blocked) >= pages or not rows):
        advice = "The stored rows are unchanged. Crawl again later, or more slowly (DOWNLOAD_DELAY)."
        return [f"The site answered {len(blocked)} pages, such as {blocked[0].url}, with a block page. {advice}"]
    has_emptied = any(entry.row_count and entry.status in GONE for entry in lost)
    if not rows and (job.teaching or job.pinned) and not has_emptied:
        return [f"No row was found on {pages} pages. `webharvest explain URL` shows why a page gave none."]
    return []


def gaps_of(ending: Ending, troubled: Sequence[Entry]) -> list[str]:
    """Every site has links that have never led anywhere. Of the failures, only those that may hide records count."""
    hiding = {entry.cause for entry in troubled if entry.cause and _may_hide_records(entry)}
    return sorted(hiding | (set(ending.gaps) - {entry.cause for entry in troubled}))


def _may_hide_records(entry: Entry) -> bool:
    if entry.status in GONE:
        return False
    if entry.template:  # it has been a page before
        return entry.cause not in _LEADS_AWAY
    is_refusal = entry.status is not None and 400 <= entry.status < 500 and entry.status not in _TRY_LATER
    return not is_refusal and entry.cause not in _NEVER_A_PAGE
