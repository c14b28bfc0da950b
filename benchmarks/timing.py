"""Runs a command to its end, and measures it."""

import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

SIGHTSAY = Path(sys.executable).with_name("sightsay")


@dataclass
class Run:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    # Resident at the peak, mapped files included, in units of 10⁹ bytes.
    gigabytes: float = 0.0
    status: int = 0
    # Seconds from each line of progress, such as "Speech...", to the next.
    stages: Counter[str] = field(default_factory=Counter)
    # Every other line, and when it came.
    lines: list[tuple[float, str]] = field(default_factory=list)

    def by_stage(self) -> str:
        return ", ".join(
            f"{name} {spent:.0f}" for name, spent in self.stages.items() if spent > 0.5
        )


def measure(
    command: Sequence[object], settings: Mapping[str, str] | None = None, folder: Path | None = None
) -> Run:
    run, stage, since = Run(), "start", 0.0
    began = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env={**os.environ, **(settings or {})},
        cwd=folder,
    ) as process:
        for line in process.stdout or []:
            now = time.perf_counter() - began
            if line.endswith("...\n"):
                run.stages[stage] += now - since
                stage, since = line[:-4].lower(), now
            else:
                run.lines.append((now, line.rstrip()))
        _, status, usage = os.wait4(process.pid, 0)
        run.status = process.returncode = os.waitstatus_to_exitcode(status)
    run.seconds = time.perf_counter() - began
    run.stages[stage] += run.seconds - since
    run.cpu_seconds, run.gigabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9
    if run.status:
        print(*(line for _, line in run.lines[-10:]), sep="\n", file=sys.stderr)
    return run
