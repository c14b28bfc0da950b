"""Review: edits take effect at once, and are applied again whenever the recording runs again."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel

from api.access import OwnRecording, TheArchive
from api.making import State, render_state
from api.results import current_result
from api.views import Page
from pipeline.review.edit import Edit, Wish
from storage import edits
from storage.edits import StoredEdit
from worker import revisions

router = APIRouter(tags=["edits"])


class EditView(BaseModel):
    id: str
    created: datetime
    # False when a later run has nothing that is surely what the edit was made to.
    matched: bool
    edit: Edit


def own_edit(edit_id: str, recording: OwnRecording, archive: TheArchive) -> StoredEdit:
    with archive.database.read() as session:
        edit = session.get(StoredEdit, edit_id)
    if edit is None or edit.recording_id != recording.id:
        raise HTTPException(404, "There is no such edit.")
    return edit


OwnEdit = Annotated[StoredEdit, Depends(own_edit)]


def view_edit(row: StoredEdit) -> EditView:
    fields = {"id": row.id, "created": row.created, "matched": row.matched, "edit": row.content}
    return EditView.model_validate(fields)


@router.post("/recordings/{recording_id}/edits", status_code=201)
def make_edit(recording: OwnRecording, archive: TheArchive, wish: Wish) -> EditView:
    """Texts and search have the edit when this answers. See `/narration` for the sound."""
    current_result(recording)
    return view_edit(revisions.make_edit(archive, recording.id, wish))


@router.get("/recordings/{recording_id}/edits")
def list_edits(recording: OwnRecording, archive: TheArchive) -> Page[EditView]:
    """Oldest first."""
    with archive.database.read() as session:
        return Page(items=[view_edit(row) for row in edits.list_edits(session, recording.id)])


@router.delete("/recordings/{recording_id}/edits/{edit_id}", status_code=204)
def undo_edit(edit: OwnEdit, archive: TheArchive) -> None:
    revisions.undo_edit(archive, edit.recording_id, edit.id)


@router.get("/recordings/{recording_id}/narration")
def get_narration(recording: OwnRecording, archive: TheArchive) -> State:
    """Whether the cues and the described sound have been made again since the last edit."""
    return render_state(archive, recording)
