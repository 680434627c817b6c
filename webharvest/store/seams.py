"""Where one page of a record's children ends and the next begins.

If children come or go between the two fetches, one there is shown twice or not at all. Only the site can tell that from
a twin or a deletion, so such pages are read again.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import sqlalchemy as sa

from webharvest.store.broods import PARENTS_AT_ONCE, Staging
from webharvest.store.gathering import Page, labels_of, overlap, series_of
from webharvest.store.layout import Layout
from webharvest.store.records import Records, StoredRow
from webharvest.store.statements import batches


def pages_in_doubt(connection: sa.Connection, layout: Layout, run: int) -> Iterator[str]:
    """Of those whose children wait for a table."""
    staging = Staging(connection, layout)
    for parents in batches(staging.parents().get(run, ()), PARENTS_AT_ONCE):
        stored = Records(connection, layout).under(parents)
        for parent, broods in staging.under(parents, run).items():
            yield from _in_doubt([brood.children(layout) for brood in broods], stored.get(parent, []))


def _in_doubt(pages: Sequence[Page], stored: Sequence[StoredRow]) -> Iterator[str]:
    missing = Counter(row.key for row in stored) - Counter(child.key for child in chain(*pages))
    before_gap = {row.key for row, after in pairwise(stored) if after.key in missing}
    for series in (each.pages for each in series_of(pages, stored)):
        labels = labels_of(series)
        shown = ([labels[child] for child in page] for page in series)
        is_doubled = any(overlap(one, other, is_telling=bool) for one, other in pairwise(shown))
        if is_doubled or any(page[-1].key in before_gap for page in series[:-1]):
            yield from (page[0].page for page in series)
