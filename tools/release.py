"""Builds a wheel and an archive for each platform, and their checksums.

    python3 -m tools.release [--output FOLDER] [PLATFORM ...]

The wheel's build makes the binary and its licences; the archive takes them from it.
"""

import argparse
import functools
import gzip
import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORMS = ["linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"]
MOST_BYTES = 60_000_000
COMPLETIONS = {"bash": "firesteel.bash", "zsh": "_firesteel", "fish": "firesteel.fish"}


def run(*command: str | Path, **env: str) -> bytes:
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | env)


def common_files(work: Path) -> dict[str, bytes]:
    """Returns what every archive holds."""
    names = ["README.md", "CHANGELOG.md", "LICENSE", "NOTICE"]
    names += sorted(str(page.relative_to(ROOT)) for page in (ROOT / "docs").rglob("*.*"))
    files = {name: (ROOT / name).read_bytes() for name in names}
    system, processor = run("go", "env", "GOHOSTOS", "GOHOSTARCH").decode().split()
    binary = work / "firesteel"
    binary.write_bytes(built_files(build_wheel(system, processor, work))["firesteel"])
    binary.chmod(0o755)
    for shell, name in COMPLETIONS.items():
        files[f"completions/{name}"] = run(binary, "completion", shell)
    return files


@functools.cache
def build_wheel(system: str, processor: str, work: Path) -> Path:
    folder = work / f"{system}-{processor}"
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ".", GOOS=system, GOARCH=processor)
    (wheel,) = folder.iterdir()
    return wheel


def built_files(wheel: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(wheel) as contents:
        paths = {path.rpartition("/")[2]: path for path in contents.namelist()}
        return {name: contents.read(paths[name]) for name in ("firesteel", "THIRD_PARTY_LICENSES")}


def write_archive(path: Path, files: dict[str, bytes]) -> None:
    """Records no owner, and no time but the commit's."""
    committed = int(run("git", "log", "-1", "--format=%ct"))
    with gzip.GzipFile(path, "wb", mtime=0) as packed, tarfile.open(None, "w", packed) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"{path.name.removesuffix('.tar.gz')}/{name}")
            entry.size, entry.mtime = len(content), committed
            entry.mode = 0o755 if name == "firesteel" else 0o644
            archive.addfile(entry, io.BytesIO(content))


def release(platforms: list[str], output: Path, work: Path) -> None:
    """Leaves nothing in output unless every platform succeeds."""
    common, made = common_files(work), []
    for platform in platforms:
        system, processor = platform.split("/")
        wheel = build_wheel(system, processor, work)
        built = built_files(wheel)
        size = len(built["firesteel"])
        print(f"{platform}: the binary is {size / 1e6:.1f} MB")
        if size > MOST_BYTES:
            sys.exit(f"That is over the limit of {MOST_BYTES / 1e6:.0f} MB.")
        version = wheel.name.split("-")[1]
        archive = work / f"firesteel-{version}-{system}-{processor}.tar.gz"
        write_archive(archive, built | common)
        made += [wheel, archive]
    sums = "".join(f"{hashlib.sha256(p.read_bytes()).hexdigest()}  {p.name}\n" for p in made)
    output.mkdir(parents=True, exist_ok=True)
    for path in made:
        print(shutil.move(path, output / path.name))
    (output / "SHA256SUMS").write_text(sums)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("platforms", nargs="*", help=f"default: {' '.join(PLATFORMS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.platforms) - set(PLATFORMS):
        parser.error(f"no such platform: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as work:
        release(sorted(set(arguments.platforms)) or PLATFORMS, arguments.output, Path(work))


if __name__ == "__main__":
    main()
