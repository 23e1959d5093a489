"""The manual's examples run and print what it shows, and its links lead somewhere.

docs/contributing.md says how a page marks its blocks.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pyspark
import pytest

ROOT = Path(__file__).resolve().parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
OTHER_PAGES = [ROOT / "CHANGELOG.md", ROOT / "bench/README.md", *ROOT.glob("t*/*/README.md")]
BLOCK = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# For each language: what goes before a block, and the command that runs the file of both.
GO_IN_CHECKOUT = 'go() { command go -C "$CHECKOUT" "$@"; }\n'
RUNNERS = {
    "sh": (GO_IN_CHECKOUT, 'sh -e "$0"'),
    "sql": ("", 'firesteel sql --format table -f "$0"'),
    "python": ("import firesteel; spark = firesteel.session()\n", 'python "$0"'),
    "go": ("", 'go -C "$CHECKOUT" build -ldflags="-s -w" -o "$0.exe" "$0" && "$0.exe"'),
}

pytestmark = pytest.mark.skipif(pyspark.__version__.startswith("4.1."), reason="one client will do")


def page_name(page):
    return str(page.relative_to(ROOT))


def run(language, code, folder):
    """Returns what a block prints."""
    preamble, command = RUNNERS[language]
    env = os.environ | {
        "CHECKOUT": str(ROOT),
        "PATH": f"{ROOT / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "PYSPARK_PYTHON": sys.executable,
        "PYTHONPATH": str(ROOT / "python"),
        "PYTEST_PLUGINS": "firesteel.pytest_plugin",
        "CGO_ENABLED": "0",
        "TZ": "UTC",
    }
    with tempfile.TemporaryDirectory() as scripts:
        script = Path(scripts, "example.py" if language == "python" else f"example.{language}")
        script.write_text(preamble + code)
        result = subprocess.run(
            ["sh", "-c", command, script],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert result.returncode == 0, f"{code}\n{result.stdout}\n{result.stderr}"
    return result.stdout


@pytest.mark.parametrize("page", [p for p in MANUAL if BLOCK.search(p.read_text())], ids=page_name)
def test_examples(page, binary, tmp_path):
    for name in ("bin", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    subprocess.run([binary, "sample", "demo"], cwd=tmp_path, check=True)
    printed = ""
    for heading, code in BLOCK.findall(page.read_text()):
        language, *mark = shlex.split(heading)
        match "".join(mark).split("=", 1):
            case ["skip", reason]:
                assert reason
            case ["file", name]:
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(code)
            case ["from", name]:
                assert code in (ROOT / name).read_text()
            case ["output"]:
                shown = ".*".join(map(re.escape, code.strip().split("…")))
                assert re.fullmatch(shown, printed.strip(), re.DOTALL), f"It printed:\n{printed}"
            case [""] if language in RUNNERS:
                printed = run(language, code, tmp_path)
            case _:
                assert heading in ("text", "console", "yaml"), "an unknown language or mark"


def anchors(page):
    """Returns the names that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """Yields the file and the anchor of each relative link."""
    prose = re.sub(r"(`+).+?\1", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", MANUAL + sorted(OTHER_PAGES), ids=page_name)
def test_links(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), target


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert set(MANUAL) - {target for target, _ in links(index)} <= {index, ROOT / "README.md"}
