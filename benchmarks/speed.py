"""Prints the table of speed and memory, a row as soon as it is measured.

    python -m benchmarks.speed OUT ROW[=INPUT]...

  lecture=FILE    with speech recognition and narration
  captions=FILE   with the .vtt beside it
  1080p=FILE      the same, against the target for that size
  slides=FILE     a talk with slides, with which the next two rows are compared
  plain=PYTHON    plain_script.py, by a Python that has Sightsay and PySceneDetect
  peer=PROGRAM    video-analyzer 0.1.2, in an environment of its own with setuptools below 80
  tour=FILE       with --kind tour
  pictures=FOLDER pictures of one person each, in one batch
  clip=FILE       about ten seconds long
  memory=FILE     with the .vtt beside it if there is one; see lengthen.py for a long one
  avx2=FILE       as on a processor without bfloat16
  any=FILE        with no target
  start           `sightsay --help`, and `serve` until it answers

Each row is a whole command in a new process, with the models downloaded. Results stay in OUT.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import av
import httpx

from benchmarks.timing import SIGHTSAY, Run, measure

TARGETS = {
    "lecture": "20×",
    "captions": "35×",
    "1080p": "25×",
    "slides": "",
    "plain": "ours 4× faster",
    "peer": "ours 10× faster",
    "tour": "4×",
    "pictures": "4 s each",
    "clip": "20 s",
    "memory": "4 GB",
    "avx2": "",
    "any": "",
    "start": "0.3 s; 3 s",
}
# Each engine has its own switch.
AVX2 = {
    "SIGHTSAY_PRECISION": "float32",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "CT2_FORCE_CPU_ISA": "AVX2",
}
# The stages that decode the recording and hear it, which no saving on description can shorten.
FLOOR = ("pauses", "speech", "scan")
COLUMNS = ("Row", "Target", "Result", "Time", "CPU", "Peak", "Floor", "Seconds by stage")


class Table:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._talk: tuple[Path, Run, dict[str, Any]] | None = None

    def row(self, name: str, given: Path) -> list[str]:
        if name == "start":
            return [name, TARGETS[name], f"{help_seconds():.2f} s; {serve_seconds():.1f} s"]
        folder = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self._out))
        work = {"pictures": self._pictures, "plain": self._rival, "peer": self._rival}
        run, result, floor = work.get(name, self._recording)(name, given, folder)
        if run.status:
            result += f"; exit status {run.status}"
        costs = f"{run.seconds:.1f} s", f"{run.cpu_seconds:.0f} s", f"{run.gigabytes:.2f} GB"
        return [f"{name}: {given.name}", TARGETS[name], result, *costs, floor, run.by_stage()]

    def _recording(self, name: str, given: Path, folder: Path) -> tuple[Run, str, str]:
        # A link leaves behind the files beside the recording, which would be used by themselves.
        (link := folder / given.name).symlink_to(given)
        options: list[object] = ["--kind", "tour"] if name == "tour" else []
        captions = given.with_suffix(".vtt")
        if name in ("captions", "1080p") or (name == "memory" and captions.exists()):
            options = ["--captions", captions]
        command = [SIGHTSAY, "describe", link, "--out", folder / "out", *options]
        run = measure(command, AVX2 if name == "avx2" else None)
        if not (path := next(folder.glob("out/*/description.json"), None)):
            return run, "failed", ""
        found = json.loads(path.read_bytes())
        if name == "slides":
            self._talk = given, run, found
        length = found["duration"]
        counts = [f"{len(found[kind])} {kind}" for kind in ("slides", "people", "scenes")]
        floor = sum(run.stages[stage] for stage in FLOOR)
        return (
            run,
            f"{length / run.seconds:.1f}× on {length:.0f} s; {', '.join(counts)}",
            f"{floor:.0f} s; every frame decoded would be {length * decoding(given):.0f} s",
        )

    def _pictures(self, name: str, given: Path, folder: Path) -> tuple[Run, str, str]:
        run = measure([SIGHTSAY, "describe", given, "--out", folder])
        done = [when for when, line in run.lines if line.startswith(str(folder))]
        if len(done) < 2:
            return run, "needs two pictures", ""
        each = (done[-1] - done[0]) / (len(done) - 1)
        return run, f"{each:.1f} s each, after {done[0]:.0f} s for the first of {len(done)}", ""

    def _rival(self, name: str, given: Path, folder: Path) -> tuple[Run, str, str]:
        """A slide counts as found if a frame of it was looked at, whatever was made of it."""
        if self._talk is None:
            sys.exit(f"The row {name} needs the row slides before it.")
        talk, ours, found = self._talk
        if name == "peer":
            from benchmarks.peer import run_peer

            run, times, failed = run_peer(given, talk, folder)
        else:
            run = measure([given, Path(__file__).with_name("plain_script.py"), talk, folder])
            shots = [] if run.status else json.loads((folder / "shots.json").read_bytes())
            times, failed = [shot["time"] for shot in shots], run.status
        slides = found["slides"]
        seen = sum(any(s["start"] <= at < s["end"] for at in times) for s in slides)
        seeing = (
            f"{len(times)} frames, on {seen} of our {len(slides)} slides; {failed} failed calls"
        )
        return run, f"ours {run.seconds / ours.seconds:.1f}× faster; {seeing}", ""


def decoding(path: Path) -> float:
    """Seconds to decode all frames of one second, on all cores, from five places in the file."""
    spent = covered = 0.0
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        for share in (0.1, 0.3, 0.5, 0.7, 0.9):
            container.seek(int(share * (container.duration or 0)))
            began, times = time.perf_counter(), []
            for frame in container.decode(stream):
                times.append(frame.time)
                if times[-1] - times[0] >= 8:
                    break
            spent += time.perf_counter() - began
            covered += times[-1] - times[0] if times else 0
    return spent / covered if covered else 0.0


def help_seconds() -> float:
    return median(measure([SIGHTSAY, "--help"]).seconds for _ in range(5))


def serve_seconds() -> float:
    """With a new data folder, so its migrations are included."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as data, httpx.Client(trust_env=False) as client:
        command = [str(SIGHTSAY), "serve", "--data", data, "--port", str(port)]
        began = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
        ) as serve:
            try:
                while serve.poll() is None:
                    try:
                        if client.get(f"http://127.0.0.1:{port}/healthz").is_success:
                            return time.perf_counter() - began
                    except httpx.TransportError:
                        pass
                    time.sleep(0.05)
            finally:
                serve.terminate()
    return float("nan")


def main() -> None:
    rows = [word.partition("=")[::2] for word in sys.argv[2:]]
    if not rows or any(name not in TARGETS or not Path(given).exists() for name, given in rows):
        sys.exit(__doc__)
    (out := Path(sys.argv[1]).absolute()).mkdir(parents=True, exist_ok=True)
    table = Table(out)
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|", flush=True)
    for name, given in rows:
        print(f"| {' | '.join(table.row(name, Path(given).absolute()))} |", flush=True)


if __name__ == "__main__":
    main()
