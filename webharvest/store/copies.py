"""The ledger's stored pages: the latest copy of each, compressed, with the validators that it came with."""

import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Self

import sqlalchemy as sa

from webharvest.document.page import Page
from webharvest.store.ledger import PAGES
from webharvest.store.schema import DIGEST, LONG_BYTES, LONG_TEXT, NAME, digest, metadata
from webharvest.store.statements import batches, upsert

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

COPIES = sa.Table(
    "webharvest_copies",
    metadata,
    sa.Column("_site", NAME, primary_key=True),
    sa.Column("id", DIGEST, primary_key=True),
    sa.Column("etag", LONG_TEXT),
    sa.Column("last_modified", LONG_TEXT),
    sa.Column("body", LONG_BYTES, nullable=False),
    sa.Column("variant", LONG_TEXT),
    sa.Column("encoding", NAME),
    sa.Column("link", LONG_TEXT),
    sa.Column("fetched", NAME),
)


@dataclass(frozen=True)
class Validators:
    """What it takes to ask whether a page has changed, and to stand in for it if it has not."""

    etag: str | None = None
    last_modified: str | None = None
    variant: str | None = None
    """Describes the requests that the copy answers."""
    encoding: str | None = None
    """The page's own, in which a browser sends the queries of its links."""
    link: str | None = None
    """The `Link` header."""
    fetched: str | None = None
    """When the site sent it, in ISO 8601. Its "3 days ago" counts from then."""


_ONE_COPY = sa.select(COPIES.c.body, *(COPIES.c[field.name] for field in fields(Validators))).where(
    COPIES.c._site == sa.bindparam("site"), COPIES.c.id == sa.bindparam("id")
)


@dataclass(frozen=True)
class Copy:
    name: str
    body: bytes
    validators: Validators = Validators()

    @classmethod
    def of(cls, page: Page, validators: Validators) -> Self:
        return cls(page.name, zstd.compress(page.html.encode(errors="replace"), 1), validators)

    @property
    def utf8(self) -> bytes:
        return zstd.decompress(self.body)

    def page(self) -> Page:
        fetched = datetime.fromisoformat(self.validators.fetched) if self.validators.fetched else None
        return Page(self.name, self.utf8.decode(), self.name if "://" in self.name else None, fetched)


@dataclass(frozen=True)
class Copies:
    site: str

    def put(self, connection: sa.Connection, copies: Iterable[Copy]) -> None:
        rows = {
            digest(copy.name): {"_site": self.site, "id": digest(copy.name), "body": copy.body, **vars(copy.validators)}
            for copy in copies
        }
        upsert(connection, COPIES, [rows[id_] for id_ in sorted(rows)])

    def get(self, connection: sa.Connection, name: str) -> Copy | None:
        found = connection.execute(_ONE_COPY, {"site": self.site, "id": digest(name)}).first()
        return Copy(name, found.body, Validators(*found[1:])) if found else None

    def drop(self, connection: sa.Connection, names: Iterable[str]) -> None:
        for ids in batches(map(digest, names)):
            connection.execute(COPIES.delete().where(self._own, COPIES.c.id.in_(ids)))

    def hold(self, connection: sa.Connection, copies: Iterable[Copy]) -> None:
        """Beside the copy of its last visit, which a held page is to be compared with."""
        self.put(connection, (replace(copy, name=_held(copy.name)) for copy in copies))

    def get_held(self, connection: sa.Connection, name: str) -> Copy | None:
        copy = self.get(connection, _held(name))
        return copy and replace(copy, name=name)

    def drop_held(self, connection: sa.Connection, names: Iterable[str]) -> None:
        self.drop(connection, map(_held, names))

    def release(self, connection: sa.Connection, names: Iterable[str]) -> int:
        """Let held copies take the place of the earlier ones. Returns by how many bytes those have grown."""
        growth, size = 0, sa.select(COPIES.c.id, sa.func.length(COPIES.c.body)).where(self._own)
        for batch in batches(names):
            ids = {digest(_held(name)): digest(name) for name in batch}
            sizes = dict(connection.execute(size.where(COPIES.c.id.in_([*ids, *ids.values()]))).all())
            if moves := [{"held": held, "own": own} for held, own in ids.items() if held in sizes]:
                connection.execute(COPIES.delete().where(self._own, COPIES.c.id.in_([move["own"] for move in moves])))
                moving = COPIES.update().where(self._own, COPIES.c.id == sa.bindparam("held"))
                connection.execute(moving.values(id=sa.bindparam("own")), moves)
                growth += sum(sizes[move["held"]] - sizes.get(move["own"], 0) for move in moves)
        return growth

    def drop_unseen(self, connection: sa.Connection, since_run: int, keep: Collection[str]) -> None:
        """Drop the copies of the pages that no run has met since that one."""
        unseen = sa.select(PAGES.c.id).where(PAGES.c._site == self.site, PAGES.c.run < since_run)
        kept = COPIES.c.id.in_([digest(name) for name in keep])
        connection.execute(COPIES.delete().where(self._own, COPIES.c.id.in_(unseen), ~kept))

    def bytes_used(self, connection: sa.Connection) -> int:
        return int(connection.scalar(sa.select(sa.func.sum(sa.func.length(COPIES.c.body))).where(self._own)) or 0)

    @property
    def _own(self) -> sa.ColumnElement[bool]:
        return COPIES.c._site == self.site


def _held(name: str) -> str:
    return f"held {name}"
