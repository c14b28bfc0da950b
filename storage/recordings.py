"""Recordings, the files that go with them, and uploads that are under way.

A transaction that changes a recording and its jobs locks the recording first, by `lock_recording`.
"""

from pathlib import PurePosixPath

from sqlalchemy import ForeignKey, Index, delete, select, tuple_
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from storage import search, trash
from storage.collections import Membership
from storage.columns import Base, Created, Id, Json, part_of
from storage.erasure import erase_later
from storage.jobs import Job
from storage.reactions import detach_reactions
from storage.results import Result, add_result

# The kind of the one job that every recording has, and whose status is the recording's.
DESCRIBE = "describe"
# How long a replaced result's files stay, for requests that have just looked them up.
_READERS_SECONDS = 60


class Attachment(Base):
    """A recording's or an upload's "captions" or "speakers" file."""

    __tablename__ = "attachments"

    id: Mapped[Id]
    recording_id: Mapped[str | None] = part_of("recordings")
    upload_id: Mapped[str | None] = part_of("uploads")
    kind: Mapped[str]
    suffix: Mapped[str]
    data: Mapped[bytes] = mapped_column(deferred=True)


class Recording(Base):
    __tablename__ = "recordings"
    __table_args__ = (Index(None, "owner_id", "created", "id"), Index(None, "owner_id", "sha256"))

    id: Mapped[Id]
    owner_id: Mapped[str] = part_of("users", index=False)
    name: Mapped[str]
    size: Mapped[int]
    sha256: Mapped[str]
    duration: Mapped[float]
    options: Mapped[Json]
    created: Mapped[Created]

    job: Mapped[Job] = relationship(
        primaryjoin=f"and_(Job.recording_id == Recording.id, Job.kind == '{DESCRIBE}')",
        lazy="joined",
        viewonly=True,
    )
    result: Mapped[Result | None] = relationship(lazy="joined", viewonly=True)
    attachments: Mapped[list[Attachment]] = relationship(lazy="selectin", viewonly=True)

    @property
    def title(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def folder(self) -> str:
        return f"recordings/{self.id}"

    @property
    def source(self) -> str:
        return f"{self.folder}/source"

    @property
    def analysis(self) -> str:
        return f"{self.folder}/analysis"


class Upload(Base):
    """A resumable upload. The bytes so far lie in the data folder, under its id."""

    __tablename__ = "uploads"

    id: Mapped[Id]
    owner_id: Mapped[str] = part_of("users")
    collection_id: Mapped[str | None] = mapped_column(
        ForeignKey("collections.id", ondelete="SET NULL"), index=True
    )
    # Set once the upload is whole and accepted.
    recording_id: Mapped[str | None] = part_of("recordings")
    name: Mapped[str]
    size: Mapped[int]
    options: Mapped[Json]
    # Where the client gave it: the bytes are checked against it, and the upload is found by it.
    sha256: Mapped[str | None]
    expires: Mapped[float]


def lock_recording(session: Session, recording_id: str) -> Recording | None:
    """The recording as it is now; no other transaction changes it until this one ends."""
    session.execute(select(Recording.id).where(Recording.id == recording_id).with_for_update())
    return session.get(Recording, recording_id, populate_existing=True)


def list_recordings(
    session: Session,
    owner_id: str,
    limit: int | None = None,
    *,
    before: tuple[float, str] | None = None,
    status: str | None = None,
    collection_id: str | None = None,
    sha256: str | None = None,
) -> list[Recording]:
    """Newest first. `before` is the `created` and `id` of the previous page's last."""
    found = select(Recording).where(Recording.owner_id == owner_id)
    if before is not None:
        found = found.where(tuple_(Recording.created, Recording.id) < before)
    if status is not None:
        found = found.where(Recording.job.has(Job.status == status))
    if collection_id is not None:
        found = found.join(Membership).where(Membership.collection_id == collection_id)
    if sha256 is not None:
        found = found.where(Recording.sha256 == sha256)
    newest_first = found.order_by(Recording.created.desc(), Recording.id.desc())
    return list(session.scalars(newest_first.limit(limit)))


def list_tours(session: Session, owner_id: str, limit: int | None = None) -> list[Recording]:
    """Newest first."""
    found = select(Recording).filter_by(owner_id=owner_id).where(Recording.result.has(kind="tour"))
    return list(session.scalars(found.order_by(Recording.created.desc()).limit(limit)))


def attach(session: Session, to: Recording | Upload, kind: str, suffix: str, data: bytes) -> bool:
    """Returns whether this changed anything."""
    holder = {"recording_id" if isinstance(to, Recording) else "upload_id": to.id}
    attachment = session.scalar(select(Attachment).filter_by(kind=kind, **holder))
    if attachment is None:
        session.add(Attachment(kind=kind, suffix=suffix, data=data, **holder))
    elif attachment.data == data:
        return False
    else:
        attachment.suffix, attachment.data = suffix, data
    return True


def replace_result(
    session: Session, recording: Recording, result: Result, description: Json
) -> None:
    """Make `result`, whose files are stored, the current one of a locked recording."""
    if recording.result is not None:
        trash.discard(session, recording.result.folder, _READERS_SECONDS)
        session.execute(delete(Result).where(Result.id == recording.result.id))
    add_result(session, result, description)
    search.index(session, recording.owner_id, recording.id, description)
    trash.keep(session, result.folder)


def delete_recording(session: Session, recording: Recording, lease: float) -> None:
    """The caller removes the folder afterwards. It is removed once more when leases have ended."""
    detach_reactions(session, recording.id)
    session.execute(delete(Recording).where(Recording.id == recording.id))
    erase_later(session)
    trash.discard(session, recording.folder, 2 * lease)
