"""Likes and dislikes. A user's weights are fitted to them, and are not stored."""

from sqlalchemy import select, update
from sqlalchemy.orm import Mapped, Session

from storage.columns import Base, Created, Id, Json, part_of


class StoredReaction(Base):
    __tablename__ = "reactions"

    id: Mapped[Id]
    owner_id: Mapped[str] = part_of("users")
    liked: Mapped[bool]
    # The object's three scores as they were then: all that the weights need.
    interest: Mapped[Json]
    # What it was made to. All four are None once that tour is deleted.
    recording_id: Mapped[str | None] = part_of("recordings")
    time: Mapped[float | None]
    label: Mapped[str | None]
    direction: Mapped[str | None]
    created: Mapped[Created]


def list_reactions(session: Session, recording_id: str) -> list[StoredReaction]:
    rows = select(StoredReaction).filter_by(recording_id=recording_id)
    return list(session.scalars(rows.order_by(StoredReaction.created)))


def verdicts(session: Session, owner_id: str) -> list[tuple[bool, Json]]:
    """Each of the user's reactions, as `liked` and `interest`."""
    rows = select(StoredReaction.liked, StoredReaction.interest).filter_by(owner_id=owner_id)
    return [(liked, interest) for liked, interest in session.execute(rows)]


def detach_reactions(session: Session, recording_id: str) -> None:
    """So that deleting a tour leaves nothing of it, and yet does not change the user's weights."""
    nothing = dict.fromkeys(("recording_id", "time", "label", "direction"))
    session.execute(update(StoredReaction).filter_by(recording_id=recording_id).values(**nothing))
