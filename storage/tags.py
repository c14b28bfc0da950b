"""A traveller's notes and voice tags. Each is pinned to a time, so it outlives a result."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage import search, trash
from storage.columns import Base, Created, Id, part_of


class StoredTag(Base):
    __tablename__ = "tags"

    id: Mapped[Id]
    recording_id: Mapped[str] = part_of("recordings")
    time: Mapped[float]
    # None until a voice tag has been written down.
    text: Mapped[str | None]
    voice: Mapped[bool] = mapped_column(default=False)
    created: Mapped[Created]

    @property
    def folder(self) -> str:
        return f"recordings/{self.recording_id}/tags/{self.id}"

    @property
    def source(self) -> str:
        """A voice tag as it was sent. No route gives it: a phone notes in it where it was."""
        return f"{self.folder}/source"


def list_tags(session: Session, recording_id: str) -> list[StoredTag]:
    rows = select(StoredTag).filter_by(recording_id=recording_id)
    return list(session.scalars(rows.order_by(StoredTag.time, StoredTag.created)))


def word_tag(session: Session, owner_id: str, tag: StoredTag, text: str) -> None:
    tag.text = text
    search.index_tag(session, owner_id, tag.recording_id, tag.id, tag.time, text)


def delete_tag(session: Session, owner_id: str, tag: StoredTag, lease: float) -> None:
    """The caller removes the folder afterwards. It is removed once more when leases have ended."""
    search.index_tag(session, owner_id, tag.recording_id, tag.id, tag.time, "")
    session.execute(delete(StoredTag).filter_by(id=tag.id))
    trash.discard(session, tag.folder, 2 * lease)
