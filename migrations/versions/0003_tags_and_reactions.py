"""Tags, reactions, links to chosen moments, and the list of erasures that are due."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "tags",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("recording_id", sa.Text, nullable=False),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("text", sa.Text, nullable=True),
        sa.Column("voice", sa.Boolean, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(None, "tags", ["recording_id"])
    op.create_table(
        "reactions",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("owner_id", sa.Text, nullable=False),
        sa.Column("liked", sa.Boolean, nullable=False),
        sa.Column("interest", sa.JSON, nullable=False),
        sa.Column("recording_id", sa.Text, nullable=True),
        sa.Column("time", sa.Double, nullable=True),
        sa.Column("label", sa.Text, nullable=True),
        sa.Column("direction", sa.Text, nullable=True),
        sa.Column("created", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["users.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["recording_id"], ["recordings.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    for column in ("owner_id", "recording_id"):
        op.create_index(None, "reactions", [column])
    op.add_column("shares", sa.Column("spans", sa.JSON, nullable=True))
    op.add_column("shares", sa.Column("tags", sa.JSON, nullable=True))
    erasures = op.create_table(
        "erasures", sa.Column("id", sa.Text, nullable=False), sa.PrimaryKeyConstraint("id")
    )
    # What earlier releases deleted is still in the index.
    op.bulk_insert(erasures, [{"id": revision}])
