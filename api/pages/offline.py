"""The player as a folder that needs no server."""

from fastapi import Response
from fastapi.responses import StreamingResponse
from zipstream import ZipStream

from api.bundles import folder_names, stored_content
from api.downloads import disposition
from api.making import clips_of, options_of
from api.pages.programme import player_context
from api.pages.rendering import STATIC, render
from api.results import current_result, read_description
from storage.archive import Archive
from storage.recordings import Recording
from worker.playback import clip_name, playable_key, read_formats

_SCRIPTS_AND_STYLES = (
    *("page.js", "voice.js", "playback.js", "questions.js", "player.js"),
    *("site.css", "player.css", "icon.svg"),
)


def offline_zip(archive: Archive, recording: Recording) -> Response:
    result, description = current_result(recording), read_description(archive, recording)
    # The described video would double the size, and the player does the same.
    exports = {
        n: size for n, size in result.files.items() if n not in ("described.mp4", "described.vtt")
    }
    index = render(
        "player.html",
        **player_context(description, recording.id, options_of(recording).detail),
        **dict.fromkeys(("back", "copy", "narration", "start")),
        offline=True,
        shared=True,
        base=".",
        files=exports,
        picture=read_formats(archive, recording).picture,
    )
    clips = clips_of(recording, [cue.text for cue in description.cues])
    stored = {
        "media.mp4": playable_key(recording),
        **{f"files/{name}": f"{result.folder}/{name}" for name in exports},
        **{f"voice/{clip_name(text)}.wav": key for key, text in clips.items()},
    }
    [folder] = folder_names([description.title])
    stream = ZipStream(sized=True)
    stream.add(index.encode(), f"{folder}/index.html")
    for name in _SCRIPTS_AND_STYLES:
        stream.add_path(STATIC / name, f"{folder}/static/{name}")
    for name, key in stored.items():
        size = archive.files.size(key) or 0
        stream.add(stored_content(archive.files, key, size), f"{folder}/{name}", size=size)
    headers = disposition(f"{folder}.zip") | {"Content-Length": str(len(stream))}
    return StreamingResponse(stream, headers=headers, media_type="application/zip")
