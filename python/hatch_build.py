"""Builds the command with Go, and puts it in the wheel."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary links no C library, so one Linux wheel suits every distribution.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
}


class GoBuild(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise SystemExit(
                "Building Firesteel from source needs Go 1.26 or later on the PATH. Install it "
                "from https://go.dev/dl, or with `brew install go` or `conda install -c "
                "conda-forge go`. A Firesteel wheel needs no Go."
            )
        target = "/".join(self.run("go", "env", "GOOS", "GOARCH").decode().split())
        if target not in PLATFORMS:
            raise SystemExit(f"Firesteel runs on {', '.join(PLATFORMS)}, and not on {target}.")
        self.folder = tempfile.TemporaryDirectory()
        binary, licenses = Path(self.folder.name, "firesteel"), Path(self.folder.name, "licenses")
        # gRPC's tracing runs Go templates, for which the linker must keep every exported method.
        flags = ["-trimpath", "-buildvcs=false", "-tags=grpcnotrace", "-ldflags=-s -w"]
        self.run("go", "build", *flags, "-o", str(binary), "./cmd/firesteel")
        licenses.write_bytes(self.run("sh", "tools/licenses"))
        build_data["tag"] = f"py3-none-{PLATFORMS[target]}"
        build_data["pure_python"] = False
        # A script, so that the command starts without Python.
        build_data["shared_scripts"][str(binary)] = "firesteel"
        build_data["extra_metadata"][str(licenses)] = "THIRD_PARTY_LICENSES"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()

    def run(self, *command: str) -> bytes:
        env = os.environ | {"CGO_ENABLED": "0"}
        return subprocess.check_output(command, cwd=self.root, env=env)
