"""Installs Sightsay in a new environment outside the checkout, and runs `demo` and `serve` there.

With no argument it builds the wheel; otherwise it installs what is named, such as git+file:///PATH.
The libraries are borrowed from the environment that runs this, since they take minutes to install.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from pathlib import Path

import httpx

ROOT = Path(__file__).resolve().parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet"]
ALONE = ["--no-deps", "--no-build-isolation"]


def project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [Path(name) for name in names if (ROOT / name).is_file()]


def build(scratch: Path) -> str:
    """From a copy, since setuptools would ship whatever an earlier build left in build/."""
    for name in project_files():
        (scratch / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, scratch / "source" / name)
    subprocess.run([*PIP, "wheel", *ALONE, "--wheel-dir", scratch, scratch / "source"], check=True)
    shutil.rmtree(scratch / "source")
    return str(next(scratch.glob("*.whl")))


def install(what: str, home: Path) -> Path:
    """Returns the folder of packages."""
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    # A plain path: the .pth files in it are not read, so the checkout stays out of sight.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = ["--python", home / "bin" / "python"]
    subprocess.run([*PIP, *python, "install", *ALONE, "--ignore-installed", what], check=True)
    return packages


def check_files(packages: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    shipped = project["tool"]["importlinter"]["root_packages"]
    missing = [f for f in project_files() if f.parts[0] in shipped and not (packages / f).exists()]
    assert not missing, f"Not in the package: {', '.join(map(str, missing))}"


def check_serve(environment: dict[str, str]) -> None:
    command = ["sightsay", "serve", "--data", "data", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line for line in server.stdout or () if "Sign in" in line).split()[-1]
            with httpx.Client(base_url=httpx.URL(link).join("/"), trust_env=False) as client:
                client.timeout = httpx.Timeout(120)
                client.get("/healthz").raise_for_status()
                page = client.get(link).raise_for_status().text
                static = re.findall(r'"([^"]*/static/[^"]+)"', page)
                assert static, "The sign-in page names no style or script."
                for address in static:
                    client.get(address).raise_for_status()
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        check_files(install(sys.argv[1] if sys.argv[1:] else build(scratch), scratch / "venv"))
        os.chdir(scratch)
        # No ffmpeg, nor any other program, is on this PATH.
        environment = os.environ | {"PATH": str(scratch / "venv" / "bin"), "PYTHONPATH": ""}
        check_serve(environment)
        transcript = subprocess.check_output(["sightsay", "demo"], env=environment, text=True)
        assert "Talks for everyone" in transcript, transcript
        os.chdir(ROOT)
    print("The installed package serves its pages and describes the demo.")


if __name__ == "__main__":
    main()
