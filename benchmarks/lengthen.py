"""Joins recordings that were encoded alike, and the .vtt beside each, into one of any length.

    python benchmarks/lengthen.py OUT.mp4 MINUTES RECORDING...

The last recording is repeated until the length is reached. Streams are copied, by ffmpeg.
"""

import subprocess
import sys
import tempfile
from itertools import chain, repeat
from pathlib import Path

from pipeline.description import Description
from pipeline.export.tracks import captions_vtt
from pipeline.media.recording import probe
from pipeline.settings import Settings
from pipeline.speech.captions import read_captions


def main() -> None:
    out, length, parts = Path(sys.argv[1]), 60 * float(sys.argv[2]), list(map(Path, sys.argv[3:]))
    joined = Description(kind="webinar", duration=length)
    listing, start = "", 0.0
    for part in chain(parts, repeat(parts[-1])):
        duration = probe(part, Settings()).duration
        listing += f"file '{part.absolute()}'\nduration {duration}\n"
        joined.speech += [
            said.model_copy(update={"start": start + said.start, "end": start + said.end})
            for said in read_captions(part.with_suffix(".vtt"))
            if said.end < min(duration, length - start)
        ]
        if (start := start + duration) >= length:
            break
    out.with_suffix(".vtt").write_text(captions_vtt(joined), encoding="utf-8")
    with tempfile.NamedTemporaryFile("w") as file:
        print(listing, file=file, flush=True)
        source = ["-f", "concat", "-safe", "0", "-i", file.name, "-t", str(length)]
        subprocess.run(["ffmpeg", "-v", "error", "-y", *source, "-c", "copy", out], check=True)


if __name__ == "__main__":
    main()
