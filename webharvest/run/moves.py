"""A relaunch may give records new addresses. A record's new page then takes over the past of its old one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from webharvest.document.obstacles import Obstacle, titles_of
from webharvest.run.causes import NO_RECORD
from webharvest.run.gone import GONE, PERMANENT
from webharvest.run.inspection import Inspector
from webharvest.store.ledger import Entry, State
from webharvest.store.matching import CROWD
from webharvest.store.roles import roles_of
from webharvest.urls import Aspect, view_of


def follow_moves(inspector: Inspector, held: Collection[str]) -> dict[str, str]:
    """Tells the inspector which held pages have moved. Returns, by old page, the moves that no redirect has shown."""
    session, inspector.moved_from = inspector.session, {}
    with session.database.read() as connection:
        asked = session.ledger.of_run(connection, session.run.id, State.REDIRECTED, State.FAILED, State.HELD)
        had_rows = [entry.url for entry in asked if entry.row_count]
    if not (olds := inspector.pasts(had_rows)):
        return {}
    new = set(held) - {name for name, past in inspector.pasts(held).items() if past.row_count}
    redirected = _sole(_redirects(inspector, olds.values(), new))
    left = {url: old for url, old in olds.items() if url not in redirected and (url in held or _is_vacated(old))}
    silent = _sole(_reappearances(inspector, left, new - set(redirected.values())))
    inspector.moved_from = {name: url for url, name in (redirected | silent).items()}
    return silent


def _redirects(inspector: Inspector, olds: Iterable[Entry], new: Collection[str]) -> Iterator[tuple[str, str]]:
    for old in (old for old in olds if old.state is State.REDIRECTED and old.status in PERMANENT):
        if (name := old.leads_to or "") in new and _shows_record(inspector, name, old):
            yield old.url, name


def _reappearances(inspector: Inspector, olds: Mapping[str, Entry], new: Collection[str]) -> Iterator[tuple[str, str]]:
    """With no redirect, the new page must be headed by the record's name, and keep all that tells it from others."""

    def titles(name: str) -> set[str]:
        return set(titles_of(page)) if (page := inspector.cache.latest(name)) else set()

    if not olds or not new:
        return
    headed = defaultdict(list)
    for name in sorted(new):
        for title in titles(name):
            headed[title, _part_of(name)].append(name)
    with inspector.session.database.read() as connection:
        stored = inspector.session.rows.on_pages(connection, [url for url, old in olds.items() if old.row_count == 1])
    for url, (row, *_) in stored.items():
        roles, old = roles_of(row.table.columns), olds[url]
        title = "".join(str(row[field]) for field in roles.name)
        named = [] if row.listed else headed.get((title, _part_of(url)), [])
        if 0 < len(named) <= CROWD and not (old.state is State.HELD and title in titles(url)):
            pages = [name for name in named if _shows_record(inspector, name, old, roles.stable)]
            if len({view_of(name).home for name in pages}) == 1:
                yield url, min(pages, key=len)


def _shows_record(inspector: Inspector, name: str, old: Entry, unchanged: Collection[str] = ()) -> bool:
    """A field that the rules now misread may still be `unchanged`."""
    if not (page := inspector.cache.latest(name)):
        return False
    seen = inspector.inspect(page, old).comparison
    if seen.lacks_record or any(row.listed for row in seen.now.rows):
        return False
    own = (pair.changes for pair in seen.pairs if pair.now and not pair.now.parent)
    changes = (each[field] for each in own for field in unchanged if field in each)
    return all(change.doubt or change.is_confirmed or not change.before.values for change in changes)


def _sole(moves: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Where several lead to one page, it may be what the site shows in place of a record."""
    targets = dict(moves)
    sources = Counter(targets.values())
    return {old: new for old, new in targets.items() if sources[new] == 1}


def _part_of(url: str) -> tuple[Aspect, int]:
    view = view_of(url)
    return view.aspect, view.part


def _is_vacated(entry: Entry) -> bool:
    says_so = entry.status in GONE or entry.cause in (NO_RECORD, Obstacle.NOT_FOUND.cause)
    return says_so or entry.state is State.REDIRECTED
