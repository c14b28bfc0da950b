"""Links that open a recording or a collection with no account. Only a link's hash is kept."""

import secrets
import time

from sqlalchemy import JSON, or_, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.columns import Base, Created, Id, part_of
from storage.users import secret_digest


class Share(Base):
    __tablename__ = "shares"

    id: Mapped[Id]
    owner_id: Mapped[str] = part_of("users")
    # One of these two is set.
    recording_id: Mapped[str | None] = part_of("recordings")
    collection_id: Mapped[str | None] = part_of("collections")
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    created: Mapped[Created]
    expires: Mapped[float | None]
    # Of a link to chosen moments: the start and end of each. It then opens nothing else.
    spans: Mapped[list[list[float]] | None] = mapped_column(JSON(none_as_null=True))
    # Ids of the tags that it gives: those that its owner was told of, and no later one.
    tags: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))

    @property
    def clip(self) -> str:
        """The file that a link to chosen moments plays."""
        return f"recordings/{self.recording_id}/analysis/excerpts/{self.id}.mp4"


def add_share(session: Session, share: Share) -> str:
    """Returns the secret, which cannot be had again."""
    secret = secrets.token_hex(24)
    share.digest = secret_digest(secret)
    session.add(share)
    session.flush()
    return secret


def find_share(session: Session, secret: str) -> Share | None:
    fresh = or_(Share.expires.is_(None), Share.expires > time.time())
    return session.scalar(select(Share).where(Share.digest == secret_digest(secret), fresh))


def list_shares(session: Session, **of: str) -> list[Share]:
    """Newest first. `of` gives a `recording_id` or a `collection_id`."""
    return list(session.scalars(select(Share).filter_by(**of).order_by(Share.created.desc())))
