"""What a stored page depended on."""

import sqlalchemy as sa
from alembic import op

from webharvest.store.schema import LONG_TEXT, NAME

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("webharvest_copies", sa.Column("variant", LONG_TEXT))
    op.add_column("webharvest_copies", sa.Column("encoding", NAME))
    op.add_column("webharvest_copies", sa.Column("link", LONG_TEXT))
